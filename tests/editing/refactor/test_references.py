"""`rename` and `mv`."""

import contextlib
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mdsel_ext import MdselError, check, links, load, mv, rename
from mdsel_ext.text.urls import relative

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


def test_a_rename_mends_embeds_their_pins_and_the_ids_of_their_copies(write):
    write({"mkdocs.yml": CONFIG, "docs/a.md": "## Old\n\nText.\n\n## See\n\n[a](#old)"})
    pins = [load().select_one(f"a::#{name}").pin for name in ("old", "see")]
    embeds = [f"a.md#old?pin={pins[0]}", f"a::#see?pin={pins[1]}", "a::section[title=old]/block", "./a.md#old/block[0]"]
    write({"docs/b.md": "".join(f'--mdsel-- "{embed}"\n\n' for embed in embeds)})
    write({"docs/c.md": f'--mdsel-- "b::#old?pin={load().select_one("b::#old").pin}"\n\n[b](b.md#old)'})
    assert rename("a#old", "New one").files == ["docs/a.md", "docs/b.md", "docs/c.md"]
    assert "section[title=New one]/block" in read("docs/b.md") and "./a.md#new-one/block[0]" in read("docs/b.md")
    report = check(links=True)
    assert not report.errors and not report.warnings and "b.md#new-one" in read("docs/c.md")


@pytest.mark.parametrize(
    ("written", "mended"),
    [
        ("[x](./b.md?q=1#b 'T')", "[x](../n%20w/c.md?q=1#b 'T')"),
        ("[x](../b/#b)", "[x](../../n%20w/c/#b)"),
        ("<a href='../b'>x</a>", "<a href='../../n%20w/c'>x</a>"),
        ("[x](/d/g/b/) <https://example.org/d/g/b/#b>", "[x](/d/n%20w/c/) <https://example.org/d/n%20w/c/#b>"),
        ('--mdsel-- "g/b::#b"\n\n--mdsel-- "./b.md"', '--mdsel-- "n w/c::#b"\n\n--mdsel-- "../n w/c.md"'),
        ('--mdsel-- "g/b#b"', '--mdsel-- "n w/c#b"'),
        ('--8<-- "docs/g/b.md"', '--8<-- "docs/n w/c.md"'),
        ("`[x](b.md)` [y](a.md)", "`[x](b.md)` [y](a.md)"),
    ],
)
def test_links_to_a_page_that_moves(write, written, updated):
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
    assert read("base.yml") == nav.replace("g/", "x/y/", 3) and "base.yml:6: it names /g/b.md" in outcome.unmended[0]
    assert read("docs/x/y/a.md") == page.replace("(../", "(../../").replace(": ../", ": ../../")
    assert (read("README.md"), read("docs/index.md")) == ("[a](docs/x/y/a.md)", "![p](x/y/p.png)")


def test_the_navigation_of_zensical(write):
    config = '[project]\nnav = [{"a.md" = "a.md"}]  # "a.md"\n'
    write({"zensical.toml": config, "docs/a.md": "# A"})
    mv("a.md", "g/")
    assert read("zensical.toml") == config.replace('= "a.md"', '= "g/a.md"')


def test_a_snippet_is_mended_if_all_its_pages_agree_and_is_listed_otherwise(write, mdsel):
    config = "markdown_extensions: [{pymdownx.snippets: {auto_append: [links.txt]}}]"
    write({"mkdocs.yml": config, "part.txt": "> [a](a.md#a)\r\n", "links.txt": "[a]: a.md#a", "docs/a.md": "# A"})
    write({"docs/b.md": '--8<-- "part.txt"', "docs/c.md": '- c\n\n    --8<-- "part.txt"'})
    assert mdsel("rename", "a#a", "New", "docs/a.md").data["unmended"] == []
    assert (read("part.txt"), read("links.txt")) == ("> [a](a.md#new)\r\n", "[a]: a.md#new")
    ran = mdsel("mv", "b.md", "g/b.md")
    assert "docs/b.md:1: this page needs ../a.md#new" in "".join(ran.data["unmended"]) and "part.txt" in "".join(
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


FILES = ["index.md", "a.md", "g/index.md", "g/b.md", "g/h/c.md"]
link_forms = st.tuples(st.sampled_from(FILES), st.sampled_from(["", "#use", "#use_1", "#end"]), st.integers(0, 3))


def written(holder, target, anchor, form, number):
    def url(file):
        return file.replace("index.md", "").replace(".md", "/")

    by_file = relative(target, holder) + anchor
    return [
        f"[x]({by_file})",
        f"[x][{number}]\n\n[{number}]: {by_file}",
        f'<a href="{relative(url(target), url(holder))}{anchor}">x</a>',
        f"[x](/d/{url(target)}{anchor})",
    ][form]


@given(
    st.lists(st.lists(link_forms, max_size=4), min_size=5, max_size=5),
    st.sampled_from(FILES),
    st.sampled_from(["n.md", "x/index.md", "x/y/n.md", "g/n.md", 0, 1, 2]),
    st.sampled_from(["Use", "End", "New"]),
)
def test_a_change_and_its_reverse_restore_every_link(forms, file, change, title):
    def targets():
        return sorted((load().select_one(link["to"]).lines, link["status"], link["line"]) for link in links())

    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        Path("mkdocs.yml").write_text(CONFIG)
        for holder, own in zip(FILES, forms, strict=True):
            Path("docs", holder).parent.mkdir(parents=True, exist_ok=True)
            body = "\n\n".join(written(holder, *form, number) for number, form in enumerate(own))
            Path("docs", holder).write_text(f"## Use\n\n## Use\n\n## End\n\n{body}\n")
        before, leading = links(), targets()
        if isinstance(change, str):
            mv(file, change)
            assert targets() == leading
            mv(change, file)
        else:
            selector = f"{file}/heading[{change}]"
            old = load().select_one(selector).title
            rename(selector, title)
            assert targets() == leading
            rename(selector, old)
        assert [{**link, "url": ""} for link in links()] == [{**link, "url": ""} for link in before]


def test_a_page_that_is_a_snippet_too(write):
    write({"mkdocs.yml": CONFIG, "docs/a.md": "![i](i.png)", "docs/i.png": "", "docs/b.md": '--8<-- "docs/a.md"'})
    assert not mv("i.png", "j.png").unmended
    assert "docs/b.md:1: this page needs j.png" in mv("a.md", "g/a.md").unmended[0]


def test_a_link_by_its_html_and_a_url_that_is_taken(write):
    write({"mkdocs.yml": "use_directory_urls: false", "docs/a.md": "## U", "docs/g/README.md": "[a](../a.html#u)"})
    with pytest.raises(MdselError, match=r"same URL as g/README\.md"):
        mv("a.md", "g/index.md")
    mv("a.md", "g/b.md")
    rename("g/b#u", "V")
    assert read("docs/g/README.md") == "[a](b.html#v)"
