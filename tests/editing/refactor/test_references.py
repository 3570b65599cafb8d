"""Tests of how `rename` and `mv` update references, and of what they refuse or report."""

from pathlib import Path

import pytest

from mdsel_ext import MdselError, check, load, mv, rename

CONFIG = "site_url: https://example.org/d/\nmarkdown_extensions: [attr_list, pymdownx.snippets]\n"


def read(name):
    return Path(name).read_bytes().decode()


@pytest.mark.parametrize(
    ("before", "title", "after"),
    [
        ("## Old ##\n", "New", "## New ##\n"),
        ("## Old { #own .c }\n\n[x](#own)", "New", "## New { #own .c }\n\n[x](#own)"),
        ('## <a id="own"></a> Old\n', "C#", '## <a id="own"></a> C\\#\n'),
        ("> Old\r\n> ---\r\n\r\n[x](#old)", "Newer", "> Newer\r\n> -----\r\n\r\n[x](#newer)"),
        ("## Old\n\n[x](#old:~:text=a%20b)", "New", "## New\n\n[x](#new:~:text=a%20b)"),
        ("## Use\n\n## Use\n\n[a](#use) [b](#use_1)", "New", "## New\n\n## Use\n\n[a](#new) [b](#use)"),
        ("## Old\n\n## Use\n\n[a](#old) [b](#use)", "Use", "## Use\n\n## Use\n\n[a](#use) [b](#use_1)"),
        ('## Old\n\n<a href="#old">a</a>\n\n[unused]: #old', "N", '## N\n\n<a href="#n">a</a>\n\n[unused]: #n'),
        (
            "## Old\n\n[a](#mdsel=%23old%2Fblock%3Aparagraph%5B0%5D)",
            "N",
            "## N\n\n[a](#mdsel=%23n%2Fblock%3Aparagraph%5B0%5D)",
        ),
    ],
)
def test_a_rename_within_a_page(write, before, title, after):
    write({"mkdocs.yml": CONFIG, "docs/a.md": before})
    outcome = rename("a::heading[0]", title)
    assert read("docs/a.md") == after and load().select_one(outcome.selector).title == title


def test_braces_are_part_of_a_title_without_attr_list(write):
    write({"mkdocs.yml": "", "docs/a.md": "## GET /users {id}\n"})
    rename("a::heading", "Users")
    assert read("docs/a.md") == "## Users\n"


def test_braces_in_a_title_must_not_turn_the_attribute_list_into_text(write):
    write({"mkdocs.yml": CONFIG, "docs/a.md": "## Three { #three }\n"})
    with pytest.raises(MdselError, match="attribute list would become part of its title"):
        rename("a#three", "Use {name}")
    assert rename("a#three", r"Use \{name}").warnings == []
    assert load().select_one("a#three").title == "Use {name}"


def test_braces_that_the_site_hides_get_a_warning(write):
    write({"mkdocs.yml": CONFIG, "docs/a.md": "## Three\n"})
    assert any("The site reads {name} as attributes" in text for text in rename("a#three", "Use {name}").warnings)


def test_a_title_may_repeat_the_marks_of_its_level(write):
    write({"a.md": "## Old\n"})
    assert rename("#old", "## New").selector == "a::#new" and read("a.md") == "## New\n"


def test_a_rename_works_in_a_project_without_a_docs_folder(write):
    write({"mkdocs.yml": "site_name: s", "README.md": "# Old\n\n[a](#old)"})
    rename("#old", "New", "README.md", config="mkdocs.yml")
    assert read("README.md") == "# New\n\n[a](#new)"


@pytest.mark.parametrize(
    ("before", "old", "new", "after"),
    [
        ("| [a](g/a_b.md) | x |\n|-|-|", "g/a_b.md", "x|y.md", "| [a](x%7Cy.md) | x |\n|-|-|"),
        ("[a](g/a\\_b.md) [a](<g/a%5Fb.md>)", "g", "h", "[a](h/a\\_b.md) [a](<h/a%5Fb.md>)"),
        ("[a](./g/../g/a_b.md) [i](./index.md)", "index.md", "i.md", "[a](./g/../g/a_b.md) [i](./i.md)"),
    ],
)
def test_a_link_changes_no_more_than_it_must(write, before, old, new, after):
    write({"mkdocs.yml": "", "docs/index.md": before, "docs/g/a_b.md": ""})
    mv(old, new)
    assert read("docs/i.md" if old == "index.md" else "docs/index.md") == after


def test_a_rename_updates_embeds_their_pins_and_links_to_embedded_headings(write):
    write({"mkdocs.yml": f"{CONFIG}plugins: [mdsel]", "docs/a.md": "## Old\n\nText.\n\n## See\n\n[a](#old)"})
    pins = [load().select_one(f"a::#{name}").pin for name in ("old", "see")]
    embeds = [f"a.md#old?pin={pins[0]}", f"a::#see?pin={pins[1]}", "a::section[title=old]/block", "./a.md#old/block[0]"]
    write({"docs/b.md": "".join(f'--mdsel-- "{embed}"\n\n' for embed in embeds)})
    write({"docs/c.md": f'--mdsel-- "b::#old?pin={load().select_one("b::#old").pin}"\n\n[b](b.md#old)'})
    assert rename("a#old", "New one").files == ["docs/a.md", "docs/b.md", "docs/c.md"]
    assert "section[title=New one]/block" in read("docs/b.md") and "./a.md#new-one/block[0]" in read("docs/b.md")
    report = check(links=True)
    assert not report.errors and not report.warnings and "b.md#new-one" in read("docs/c.md")


@pytest.mark.parametrize(
    ("written", "updated"),
    [
        ("[x](./b.md?q=1#b 'T')", "[x](../n%20w/c.md?q=1#b 'T')"),
        ("[x](../b/#b)", "[x](../../n%20w/c/#b)"),
        ("<a href='../b'>x</a>", "<a href='../../n%20w/c'>x</a>"),
        ("[x](/d/g/b/) <https://example.org/d/g/b/#b>", "[x](/d/n%20w/c/) <https://example.org/d/n%20w/c/#b>"),
        ('--mdsel-- "g/b::#b"\n\n--mdsel-- "./b.md"', '--mdsel-- "n w/c::#b"\n\n--mdsel-- "../n w/c.md"'),
        ('--mdsel-- "g/b#b"', '--mdsel-- "n w/c#b"'),
        ('--8<-- "docs/g/b.md"', '--8<-- "docs/n w/c.md"'),
        ("[x](../g/b.md) [y](../g/a.md)", "[x](../n%20w/c.md) [y](../g/a.md)"),
    ],
)
def test_a_move_updates_each_link_in_its_own_style(write, written, updated):
    write({"mkdocs.yml": CONFIG, "docs/g/a.md": written, "docs/g/b.md": "# B"})
    assert not mv("g/b.md", "n w/c.md").unmended
    assert read("docs/g/a.md") == updated and not check(links=True).errors


def test_a_folder_moves_with_its_images_and_the_config_keeps_its_layout(write):
    nav = "nav:  # top\n  - 'g/a.md'   # first\n  - {B: g/b.md#b}\nextra_css: [g/s.css]\nnot_in_nav: |\n  /g/b.md\n"
    page = '![p](p.png) <img src="../p.png"> [i](../index.md) [r](../../README.md)\n\n[gone]: ../no.md'
    write({"mkdocs.yml": "INHERIT: base.yml", "base.yml": nav, "README.md": "[a](docs/g/a.md)"})
    write(
        {
            "docs/index.md": "![p](g/p.png)",
            "docs/g/a.md": page,
            "docs/g/b.md": "# B",
            "docs/g/p.png": "",
            "docs/g/s.css": "",
        }
    )
    outcome = mv("docs/g", "docs/x/y")
    assert (
        read("base.yml") == nav.replace("g/", "x/y/", 3) and "base.yml:6: This line has /g/b.md" in outcome.unmended[0]
    )
    assert read("docs/x/y/a.md") == page.replace("(../", "(../../").replace(": ../", ": ../../")
    assert (read("README.md"), read("docs/index.md")) == ("[a](docs/x/y/a.md)", "![p](x/y/p.png)")


def test_a_move_updates_the_values_but_not_the_keys_of_a_toml_config(write):
    config = '[project]\nnav = [{"a.md" = "a.md"}]  # "a.md"\n'
    write({"zensical.toml": config, "docs/a.md": "# A"})
    mv("a.md", "g/")
    assert read("zensical.toml") == config.replace('= "a.md"', '= "g/a.md"')


def test_a_snippet_is_updated_if_all_its_pages_agree_and_is_reported_otherwise(write, mdsel):
    config = "markdown_extensions: [{pymdownx.snippets: {auto_append: [links.txt]}}]"
    write({"mkdocs.yml": config, "part.txt": "> [a](a.md#a)\r\n", "links.txt": "[a]: a.md#a", "docs/a.md": "# A"})
    write({"docs/b.md": '--8<-- "part.txt"', "docs/c.md": '- c\n\n    --8<-- "part.txt"'})
    assert mdsel("rename", "a#a", "New", "docs/a.md").data["unmended"] == []
    assert (read("part.txt"), read("links.txt")) == ("> [a](a.md#new)\r\n", "[a]: a.md#new")
    ran = mdsel("mv", "b.md", "g/b.md")
    assert "docs/g/b.md:1: This page needs ../a.md#new" in "".join(ran.data["unmended"]) and "part.txt" in "".join(
        ran.json["warnings"]
    )


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [("a.md", "b.md", "EDIT_CONFLICT"), ("no.md", "c.md", "FILE_NOT_FOUND"), ("a.md", "c", "BAD_ARGUMENT")],
)
def test_a_move_that_is_refused(write, old, new, code):
    write({"a.md": "", "b.md": ""})
    with pytest.raises(MdselError) as caught:
        mv(old, new)
    assert caught.value.code == code


def test_a_page_that_is_also_a_snippet_is_updated_for_its_own_location(write):
    write({"mkdocs.yml": CONFIG, "docs/a.md": "![i](i.png)", "docs/i.png": "", "docs/b.md": '--8<-- "docs/a.md"'})
    assert not mv("i.png", "j.png").unmended
    assert "docs/b.md:1: This page needs j.png" in mv("a.md", "g/a.md").unmended[0]


def test_an_embed_in_a_snippet_is_updated_there(write):
    write(
        {
            "mkdocs.yml": CONFIG,
            "docs/a.md": "## Old",
            "part.txt": '--mdsel-- "a.md#old"',
            "docs/b.md": '--8<-- "part.txt"',
        }
    )
    assert not rename("a#old", "New").unmended and not mv("a.md", "g/").unmended
    assert read("part.txt") == '--mdsel-- "g/a.md#new"'


def test_a_link_to_a_folder_s_url_gets_a_file_name_only_if_it_needs_one(write):
    write({"mkdocs.yml": "use_directory_urls: false", "docs/g/index.md": "", "docs/a.md": "[g](g/)"})
    assert not mv("g", "h").unmended and read("docs/a.md") == "[g](h/)"
    (warning,) = mv("h/index.md", "b.md").unmended  # MkDocs warns of this link.
    assert warning.startswith("docs/a.md:1: ") and read("docs/a.md") == "[g](b.html)"


def test_a_link_to_an_html_file_is_updated_and_a_url_collision_is_refused(write):
    write({"mkdocs.yml": "use_directory_urls: false", "docs/a.md": "## U", "docs/g/README.md": "[a](../a.html#u)"})
    with pytest.raises(MdselError, match=r"same URL as g/README\.md"):
        mv("a.md", "g/index.md")
    mv("a.md", "g/b.md")
    rename("g/b#u", "V")
    assert read("docs/g/README.md") == "[a](b.html#v)"


@pytest.mark.parametrize(
    ("text", "title", "reason"),
    [
        # `## New` is a heading by itself, so the underline would become a paragraph.
        ("Old\n===\n", "## New", "no longer be a heading of this level"),
        # A heading of level 1 would take the next section away from its parent.
        ("# Top\n\nOld\n---\n\n## Next\n", "# New", "no longer be a heading of this level"),
        ("Old\n===\n\nText.\n", "title: New", "no longer be a heading"),
        # The heading and its underline would become one block of HTML, and the page has no other node to change.
        ("Old\n===\n", "<div>", "would no longer be a heading of this level"),
    ],
)
def test_a_rename_that_would_change_the_structure_is_refused(write, text, title, reason):
    write({"mkdocs.yml": CONFIG, "docs/a.md": text, "docs/b.md": "[a](a.md#old)"})
    with pytest.raises(MdselError, match=reason) as caught:
        rename("a#old", title)
    assert (caught.value.code, read("docs/a.md"), read("docs/b.md")) == ("EDIT_SPILLS", text, "[a](a.md#old)")
    # The title is refused only where it does harm.
    write({"docs/a.md": "### Old\n"})
    assert rename("a#old", title).files == ["docs/a.md", "docs/b.md"] and read("docs/a.md") == f"### {title}\n"


@pytest.mark.parametrize(
    ("in_a", "selector", "title"), [("Use", "b#use", "Run"), ("Other", "b#use", "Other"), ("Other", "a#other", "Use")]
)
def test_an_autorefs_reference_is_only_listed_if_another_page_has_the_id(write, in_a, selector, title):
    write(
        {
            "mkdocs.yml": "plugins: [autorefs]",
            "docs/a.md": f"## {in_a}",
            "docs/b.md": "## Use",
            "docs/c.md": "[it][use]",
        }
    )
    (warning,) = rename(selector, title).unmended
    assert warning.startswith("docs/c.md:1: ") and read("docs/c.md") == "[it][use]"


@pytest.mark.parametrize("path", [".", "content"])
def test_the_docs_folder_may_be_a_symlink(write, path):
    write(
        {
            "mkdocs.yml": "nav: [a.md]",
            "content/a.md": "# A",
            "content/b.md": "[a](a.md)",
            "README.md": "[a](content/a.md)",
        }
    )
    Path("docs").symlink_to("content")
    assert mv("a.md", "k.md", path).unmended == []
    assert (read("docs/b.md"), read("mkdocs.yml"), read("README.md")) == (
        "[a](k.md)",
        "nav: [k.md]",
        "[a](content/k.md)",
    )


def test_an_undefined_reference_is_left_alone_without_autorefs(write):
    write({"mkdocs.yml": CONFIG, "docs/a.md": "## Old", "docs/b.md": "[text][old]"})
    assert rename("a#old", "New").files == ["docs/a.md"]


@pytest.mark.parametrize(
    ("snippet", "embed", "is_repinned"),
    [
        ("[a](a.md#old)", "b.md#b?pin={b}", True),
        ("[a](a.md#old)", "b.md#b", False),
        ("[a](a.md#old)", "other.md#other?pin={other}", False),
        ("[a](a.md)", "b.md#b?pin={b}", False),
        ("[a]\n\n[a]: a.md#old", "b.md#b?pin={b}", False),
    ],
    ids=["pinned", "no pin", "another page", "unchanged snippet", "a definition is in no pin"],
)
def test_updating_a_snippet_updates_the_pins_that_it_makes_stale(write, snippet, embed, is_repinned):
    write({"mkdocs.yml": CONFIG, "part.txt": snippet, "docs/a.md": "# Old", "docs/other.md": "# Other"})
    write({"docs/b.md": '# B\n\n--8<-- "part.txt"'})
    pins = {name: load().select_one(f"{name}::#{name}").pin for name in ("b", "other")}
    write({"docs/c.md": f'Text.\n\n--mdsel-- "{embed.format(**pins)}"'})
    outcome = rename("a#old", "New")
    assert read("part.txt") == snippet.replace("#old", "#new")
    assert (outcome.unmended, check().errors, "docs/c.md" in outcome.files) == ([], [], is_repinned)


@pytest.mark.parametrize("name", [".pages", ".nav.yml"])
def test_a_navigation_file_that_no_plugin_reads_is_only_listed(write, name):
    write({"mkdocs.yml": CONFIG, "docs/g/a.md": "", "docs/h/b.md": "", f"docs/g/{name}": "nav: [a.md]"})
    assert not mv("h/b.md", "h/c.md").unmended
    (warning,) = mv("g/a.md", "d.md").unmended
    assert warning.startswith(f"docs/g/{name}:1: ") and "a.md" in warning


def test_the_links_of_an_excluded_page_are_updated_when_it_moves(write):
    write({"mkdocs.yml": "exclude_docs: /hidden/", "docs/a.md": "# A", "docs/hidden/b.md": "[a](../a.md#a)"})
    mv("hidden/b.md", "hidden/g/b.md")
    assert read("docs/hidden/g/b.md") == "[a](../../a.md#a)"
    mv("hidden/g/b.md", "b.md")
    assert read("docs/b.md") == "[a](a.md#a)"


def test_a_move_keeps_a_readme_s_full_urls(write):
    write(
        {"mkdocs.yml": CONFIG, "docs/a.md": "## Use", "README.md": "[a](https://example.org/d/a/#use) [b](docs/a.md)"}
    )
    mv("a.md", "b.md")
    assert Path("README.md").read_text() == "[a](https://example.org/d/b/#use) [b](docs/b.md)"


def test_a_move_keeps_the_slash_of_a_link_to_a_folder(write):
    write({"mkdocs.yml": "plugins: [literate-nav]", "docs/SUMMARY.md": "- [Guide](guide/)", "docs/guide/a.md": ""})
    mv("guide", "manual")
    assert Path("docs/SUMMARY.md").read_text() == "- [Guide](manual/)"


def test_a_change_to_one_language_reports_what_it_breaks_in_another(write):
    config = "plugins: [{i18n: {languages: [{locale: en}, {locale: fr}]}}]"
    write({"mkdocs.yml": config, "docs/a.md": "## Use", "docs/a.fr.md": "## Use", "docs/b.md": "[a](a.md#use)"})
    for page in ("a.md", "a.fr.md"):
        (unmended,) = rename(f"{page}#use", "Usage", dry_run=True).unmended
        assert unmended.startswith("docs/b.md:1: The fr site shows this page untranslated")
    assert "no longer a translation of a.fr.md" in str(mv("a.md", "c.md").unmended)
