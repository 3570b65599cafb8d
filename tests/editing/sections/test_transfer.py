"""Where moved text goes, how its headings and definitions change, and which moves are refused."""

import os
import subprocess
from pathlib import Path

import pytest

from mdsel_ext import load, mv
from tests.editing.sections.conftest import files_in

A = "# A\n\n## One\n\n1\n\n### Sub\n\ns\n\n## Two\n\n2\n"
B = "# B\n\n## Three\n\n3\n\n## Four\n\n4\n"
WITHOUT_ONE = "# A\n\n## Two\n\n2\n"
ONE = "## One\n\n1\n\n### Sub\n\ns\n"


@pytest.mark.parametrize(
    ("new", "options", "expected"),
    [
        ("c.md", {}, {"c.md": "# One\n\n1\n\n## Sub\n\ns\n"}),
        ("g/", {}, {"g/one.md": "# One\n\n1\n\n## Sub\n\ns\n"}),
        ("b.md", {}, {"b.md": f"{B}\n{ONE}"}),
        ("b", {}, {"b.md": f"{B}\n{ONE}"}),
        ("b.md#three", {}, {"b.md": B.replace("## Four", "### One\n\n1\n\n#### Sub\n\ns\n\n## Four")}),
        ("b::heading:h2[0]", {"after": True}, {"b.md": B.replace("## Four", f"{ONE}\n## Four")}),
        ("b#three", {"before": True}, {"b.md": B.replace("## Three", f"{ONE}\n## Three")}),
        ("a.md#two", {"after": True}, {"a.md": f"{WITHOUT_ONE}\n{ONE}"}),
        ("a.md", {}, {"a.md": f"{WITHOUT_ONE}\n{ONE}"}),
        ("a.md#two", {"before": True}, {"a.md": A}),
    ],
)
def test_a_section_goes_where_new_says(moved, new, options, expected):
    assert moved({"a.md": A, "b.md": B}, "a.md#one", new, **options) == {"a.md": WITHOUT_ONE, "b.md": B} | expected


def test_a_subsection_can_become_its_parents_sibling(moved):
    assert moved({"a.md": A}, "a.md#sub", "a.md#one", after=True) == {"a.md": A.replace("### Sub", "## Sub")}


@pytest.mark.parametrize(
    ("page", "section"),
    [
        ("# B\n\n## C\n", "## B\n\n### C\n"),
        ("---\ntitle: B\n---\n# B\n", "## B\n"),
        ("---\ntitle: 1 < *2*\n---\nText.\n\n### C\n", "## 1 &lt; \\*2\\*\n\nText.\n\n### C\n"),
        ("Text.\n\n## C\n", "## My page\n\nText.\n\n### C\n"),
        ("A badge.\n\n# B\nText.\n", "## B\n\nA badge.\n\nText.\n"),
        ("# B\n\n## C\n\n# D\n", "## B\n\n### C\n\n### D\n"),
        ("B\n===\n\nC#\n---\n\n!!! note\n    ## D ##\n", "B\n---\n\n### C\\#\n\n!!! note\n    ### D ###\n"),
    ],
)
def test_a_merged_page_becomes_one_section(moved, page, section):
    assert moved({"a.md": "# A\n", "g/my-page.md": page}, "g/my-page.md", "a.md#a") == {"a.md": f"# A\n\n{section}"}
    assert not os.path.exists("docs/g")


def test_the_outcome_has_the_new_section_and_a_patch_that_git_applies(site):
    site({"a.md": A, "b.md": B})
    subprocess.run(["git", "init", "-q"], check=True)
    for old, new in [("a.md#one", "g/c.md"), ("b.md", "a.md#two")]:
        before, outcome = files_in(), mv(old, new, dry_run=True)
        assert files_in() == before
        subprocess.run(["git", "apply"], input=outcome.patch.encode(), check=True)
        assert load().select_one(outcome.selector).pin == outcome.pin
    assert (outcome.selector, outcome.files) == ("a::#b", ["docs/a.md", "docs/b.md"])
    assert sorted(files_in("docs")) == ["a.md", "g/c.md"]


def test_paths_may_start_at_the_working_directory(moved):
    assert sorted(moved({"a.md": A}, "docs/a.md#one", "docs/c.md")) == ["a.md", "c.md"]


def test_a_file_with_a_hash_in_its_name_is_still_moved_as_a_file(moved):
    assert moved({"c#.md": A, "b.md": B}, "c#.md", "b#x.md") == {"b#x.md": A, "b.md": B}


def test_files_keep_their_line_ends_and_byte_order_marks(moved):
    pages = {"a.md": "\ufeff" + A.replace("\n", "\r\n"), "b.md": "# B"}
    assert moved(pages, "a.md#two", "c.md")["c.md"] == "# Two\r\n\r\n2\r\n"
    mv("a.md#one", "b.md")
    assert files_in("docs") == {"a.md": "\ufeff# A\r\n", "b.md": f"# B\n\n{ONE.strip()}", "c.md": "# Two\r\n\r\n2\r\n"}


def test_anchors_above_a_heading_go_with_it(moved):
    page = '# A\n\n<a id="x"></a>\n\n## One\n\n<a id="y"></a>\n## Two\n\n[x](#x) [y](#y)\n'
    pages = moved({"a.md": page}, "a.md#one", "c.md")
    assert pages == {"a.md": '# A\n\n<a id="y"></a>\n## Two\n\n[x](c.md#x) [y](#y)\n', "c.md": '# <a id="x"></a>One\n'}


def test_an_emptied_page_gets_a_warning(site):
    site({"a.md": A})
    assert "docs/a.md has no text left" in mv("a.md#a", "c.md").warnings[0]


def test_definitions_go_stay_or_are_copied(moved):
    page = (
        "# A\n\n[stays], [both] API[^1]\n\n## One\n\n[goes], [both] HTML[^2]\n\n[stays]: s.md\n[goes]: s.md#s\n"
        "[both]: #a\n[unused]: s.md\n\n[^1]: First.\n[^2]: See [inner].\n\n    More.\n\n[inner]: s.md\n"
        "*[API]: An interface\n*[HTML]: A language\n"
    )
    pages = moved({"a.md": page, "s.md": "# S\n"}, "a.md#one", "g/c.md")
    assert (
        pages["a.md"]
        == "# A\n\n[stays], [both] API[^1]\n\n[stays]: s.md\n[both]: #a\n\n[^1]: First.\n\n*[API]: An interface\n"
    )
    assert pages["g/c.md"] == (
        "# One\n\n[goes], [both] HTML[^2]\n\n[goes]: ../s.md#s\n[both]: ../a.md#a\n[unused]: ../s.md\n\n"
        "[^2]: See [inner].\n\n    More.\n\n[inner]: ../s.md\n*[HTML]: A language\n"
    )


def test_labels_that_clash_are_changed_and_equal_definitions_are_not_repeated(moved):
    first = (
        "# A\n\n## One [X]\n\n[a][x] [x][] ![x], [same], [plain],[^1][^n] `[x]`\n\n## Two\n\n[x]\n\n"
        "[X]: https://a.example\n[same]: https://s.example\n[plain]: https://p.example\n[^1]: A1\n[^n]: An\n"
    )
    second = "# B\n\n[x], [same], [plain],[^1][^2][^n]\n\n[x]: https://b.example\n[same]: https://s.example\n"
    second += "[^1]: B1\n[^2]: B2\n[^n]: Bn\n"
    pages = moved({"a.md": first, "b.md": second}, "a::heading:h2[0]", "b.md")
    assert pages["a.md"] == "# A\n\n## Two\n\n[x]\n\n[X]: https://a.example\n"
    assert pages["b.md"] == second + (
        "\n## One [X][x-2]\n\n[a][x-2] [x][x-2] ![x][x-2], [same], [plain][plain-2],[^3][^n-2] `[x]`\n\n"
        "[X-2]: https://a.example\n[plain-2]: https://p.example\n\n[^3]: A1\n[^n-2]: An\n"
    )


def test_a_snippet_of_definitions_is_included_in_both_pages(moved, write):
    write({"abbr.md": "*[API]: An interface\n*[HTML]: A language\n"})
    include = '--8<-- "abbr.md"\n'
    pages = moved({"a.md": f"# A\n\nAPI\n\n## One\n\nHTML\n\n## Two\n\nAPI\n\n{include}"}, "a.md#one", "c.md")
    assert pages["c.md"] == f"# One\n\nHTML\n\n{include}"
    mv("a.md#two", "d.md")
    assert files_in("docs") == pages | {"a.md": f"# A\n\nAPI\n\n{include}", "d.md": f"# Two\n\nAPI\n\n{include}"}


@pytest.mark.parametrize(
    ("pages", "old", "new", "code", "cause"),
    [
        ({"b.md": "##### B\n"}, "a.md#one", "b.md#b", "NOT_EDITABLE", "a.md:7: The heading Sub would become level 7"),
        ({"b.md": "---\ntags: [x]\n---\n# B\n"}, "b.md", "a.md#a", "NOT_EDITABLE", "in its front matter: tags."),
        ({"b.md": "---\ntitle: X\n---\n# B\n"}, "b.md", "a.md#a", "NOT_EDITABLE", "in its front matter: title."),
        ({"a.md": f"---\naliases: {{old: sub}}\n---\n{A}"}, "a#one", "c.md", "NOT_EDITABLE", "would be lost: old."),
        ({"b.md": '# B\n\n--8<-- "docs/a.md"\n'}, "b.md#one", "c.md", "NOT_EDITABLE", "not written in the page's own"),
        (
            {"b.md": '# B\n\n## C\n\n--8<-- "docs/a.md:7:9"\n'},
            "b#c",
            "c.md",
            "NOT_EDITABLE",
            "Sub would have to become",
        ),
        ({"b.md": "!!! note\n    ## C\n"}, "a.md#one", "b.md#c", "NOT_EDITABLE", "is inside a block:admonition"),
        ({}, "a.md#one/block:paragraph[0]", "c.md", "NOT_EDITABLE", "is not a section"),
        ({}, "a.md#one", "a.md#sub", "NOT_EDITABLE", "into or beside itself"),
        ({}, "a.md", "a.md#two", "NOT_EDITABLE", "into or beside itself"),
        ({}, "a.md#a", "a.md", "NOT_EDITABLE", "cannot be moved below itself"),
        ({}, "a.md#one", "nothing", "BAD_ARGUMENT", "end its path with .md"),
        ({}, "a.md#none", "c.md", "NO_MATCH", "#none"),
        ({}, "a::heading:h2", "c.md", "NOT_ONE_MATCH", "2 matches"),
        ({}, "a.md#one", "../c.md", "OUTSIDE_PROJECT", "not a path below the docs folder"),
        ({}, "a.md#one", "a/index.md", "EDIT_CONFLICT", "the same URL as a.md"),
        ({}, "a.md#one", ".hidden/c.md", "EDIT_SPILLS", "would not build"),
        ({"b.md": B}, "b.md", "a.md", "EDIT_CONFLICT", "To merge the pages"),
        ({"b.md": "# B\n\n[1]: a.md\n", "a.md": "## X\n\n[1]\n"}, "a#x", "b.md", "EDIT_SPILLS", "1 link, and not 0"),
        ({"b.md": "# B {#x}\n", "a.md": "## X {#x}\n"}, "a#x", "b.md", "EDIT_SPILLS", "the id x twice"),
        ({"b.md": "*[X]: 1\n", "a.md": "## X\n\n*[X]: 2\n"}, "a#x", "b.md", "NOT_EDITABLE", "X has another meaning"),
        ({"b.md": "# B\n\n<div>\n"}, "a.md#one", "b.md", "EDIT_SPILLS", "a::#one would be lost"),
        ({"b.md": "# B\n\n<div markdown>\n"}, "a.md#one", "b.md", "EDIT_SPILLS", "a::#one would"),
        ({"b.md": '--8<-- "docs/a.md:13:13"\n'}, "a.md#one", "c.md", "EDIT_SPILLS", "would include other text"),
        ({"b.md": '--8<-- "docs/c.md"\n', "c.md": "# C\n"}, "c.md", "a#a", "EDIT_SPILLS", "would include other text"),
    ],
)
def test_a_move_that_cannot_be_made_names_its_cause(site, refused, pages, old, new, code, cause):
    site({"a.md": A} | pages)
    error = refused(old, new)
    assert (error.code, cause in str(error)) == (code, True), str(error)


def test_before_and_after_need_a_section(site, refused):
    site({"a.md": A, "b.md": B})
    for old, new in [("a.md#one", "b.md"), ("a.md#one", "c.md"), ("a.md", "c.md")]:
        assert "--before needs a section as NEW" in refused(old, new, before=True).message
    assert "not both" in refused("a.md#one", "b.md#four", before=True, after=True).message


def test_a_read_only_page_stops_the_move_and_leaves_no_new_folder(site, refused):
    site({"a.md": A})
    Path("docs/a.md").chmod(0o444)
    assert refused("a.md#one", "g/h/c.md").code == "WRITE_FAILED"
    assert os.listdir("docs") == ["a.md"]


def test_moving_private_text_to_a_public_page_gets_a_warning(site):
    site({"a.md": f"---\npassword: x\n---\n{A}", "b.md": B})
    assert any("makes private content public" in warning for warning in mv("a.md#one", "b.md").warnings)


@pytest.mark.parametrize("old, new", [("g/a.md#one", "b.md"), ("g/a.md#one", "c.md"), ("g/a.md", "c.md")])
def test_moving_text_out_of_a_folder_that_is_hidden_from_search_gets_a_warning(site, old, new):
    pages = {"g/a.md": A, "g/.meta.yml": "search:\n  exclude: true\n", "b.md": B}
    site(pages, "theme: material\nplugins: [meta]\n")
    assert not any("search.exclude" in text for text in mv(old, "g/c.md", dry_run=True).warnings)
    assert any(f"so the site's search finds {new}." in text for text in mv(old, new).warnings)


def test_a_new_page_gets_the_front_matter_that_its_text_relies_on(moved, refused):
    needed = "search:\n  exclude: true\nversion: 4.2  # Latest\npassword: x\n"
    page = f"---\ntitle: A\n{needed}tags:\n- t\n---\n" + A.replace("\n1", "\n{{ version }}").replace(
        "\n2", "\n{{ version }}"
    )
    pages = moved({"a.md": page, "b.md": B}, "a#one", "docs/c.md")
    assert pages["c.md"] == f"---\n{needed}---\n\n# One\n\n{{{{ version }}}}\n\n## Sub\n\ns\n"
    assert "b.md differs in this front matter: version." in refused("a#two", "b.md").message


def test_a_page_that_stands_in_for_a_file_has_that_file_changed(site, write, shell):
    stub = '---\ntitle: Help\n---\n\n--8<-- "HELP.md"\n'
    site({"help.md": stub, "b.md": f"{B}\n[s](help.md#sub)\n"})
    write(
        {
            "HELP.md": A.replace("\n2", "\n[s](#sub)").replace("\n", "\r\n"),
            "README.md": "[s](HELP.md#sub) [t](HELP.md#two)\n",
        }
    )
    shell("git init -q")
    outcome = mv("help.md#one", "c.md")
    assert (outcome.files, outcome.lost_urls) == (["HELP.md", "docs/b.md", "docs/c.md"], ["/help/#one", "/help/#sub"])
    assert "is written in HELP.md" in "".join(outcome.warnings)
    assert [item.partition(" is broken")[0] for item in outcome.unmended] == [
        "HELP.md:5: On GitHub, the link c.md#sub",
        "README.md:1: On GitHub, the link HELP.md#sub",
    ]
    mv("b.md#three", "help.md#two", before=True)
    assert files_in()["HELP.md"] == "# A\n\n## Three\n\n3\n\n## Two\n\n[s](c.md#sub)\n".replace("\n", "\r\n")
    assert files_in("docs")["help.md"] == stub


def test_a_file_that_two_pages_include_is_not_changed(site, write, refused):
    site({"a.md": '--8<-- "HELP.md"', "b.md": '--8<-- "HELP.md"'})
    write({"HELP.md": A})
    assert "is not written in the page's own file" in refused("a.md#one", "c.md").message


def test_a_page_that_has_a_second_name_is_not_changed(site, refused):
    site({"a.md": A, "b.md": B})
    Path("docs/l.md").symlink_to("a.md")
    for new in ("l.md", "b.md"):
        assert "are one file, because of a symlink" in refused("a.md#one", new).message


def test_a_definition_inside_a_list_is_copied(moved):
    page = "# A\n\n- item\n\n    [r]: https://a.example\n"
    pages = moved({"a.md": f"{page}\n## One\n\n[r]\n"}, "a#one", "c.md")
    assert pages == {"a.md": page, "c.md": "# One\n\n[r]\n\n[r]: https://a.example\n"}


def test_new_may_be_outside_the_passed_path_and_a_named_source_keeps_its_name(site, mdsel):
    site({"a.md": A, "b.md": B})
    assert mv("a.md#one", "b.md#four", "docs/a.md").selector == "b::#one"
    assert mdsel("mv", "s/a#two", "s/b", "s=.").data["selector"] == "s/b::#two"


def test_the_advice_for_merging_two_pages_works(site, refused):
    site({"a.md": A, "b.md": B})
    assert mv("a.md", refused("a.md", "b.md").message.split()[-1].rstrip(".")).selector == "b::#a"
