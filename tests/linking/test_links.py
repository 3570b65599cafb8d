import pytest

from mdsel_ext import check, load

CONFIG = "site_url: https://example.org/d/\nmarkdown_extensions: [attr_list, footnotes]\nexclude_docs: /old.md\n"
TARGET = (
    "---\naliases: {former: setup}\n---\n# B\n\n<a id='legacy'></a>\n## Setup\n\n"
    "## Version 1.2\n\nText[^n].\n{#note}\n\n[^n]: N"
)


def site(write, text, config="", **files):
    write({"mkdocs.yml": CONFIG + config, "docs/g/a.md": text, "docs/g/b.md": TARGET, "docs/img/p.png": "", **files})
    write({"docs/old.md": "# Old", "docs/h/index.md": "# H"})


@pytest.mark.parametrize(
    ("written", "status", "to"),
    [
        ("[x](b.md)", "ok", "g/b::document"),
        ("[x](b.md#version-12)", "ok", "g/b::#version-1.2"),
        ("[x](b.md?q=1#legacy)", "ok", "g/b::#setup"),
        ("[x](b.md#note)", "ok", "g/b::#version-1.2/block:paragraph[0]"),
        ("[x](b.md#fnref:n)", "ok", "g/b::document"),
        ("[x](b.md#mdsel=%23setup)", "ok", "g/b::#setup"),
        ("[x](../b/#setup)", "ok", "g/b::#setup"),
        ("[x](/d/h/)", "ok", "h/index::document"),
        ('<a href="../b/#setup">x</a>', "ok", "g/b::#setup"),
        ("![x](../img/p.png#only-dark)", "ok", None),
        ('<video poster="../../img/p.png"></video>', "ok", None),
        ("[x](https://example.org/d/g/b/#setup)", "external", "g/b::#setup"),
        ("[x](/elsewhere/)", "external", None),
        ("<a@example.org>", "external", None),
    ],
)
def test_a_working_link_has_the_same_target_in_sources_and_snapshot(write, mdsel, written, status, to):
    site(write, written)
    mdsel("export", "--out", "out")
    for path in (".", "docs/g/a.md", "out/mdsel.json"):
        assert [(link["status"], link.get("to")) for link in load(path).links()] == [(status, to)]


@pytest.mark.parametrize(
    ("written", "cause", "suggestion"),
    [
        ("[x](b.md#version-1.2)", "has no id version-1.2", "b.md#version-12"),
        ("[x](b.md#former)", "has no id former", "b.md#setup"),
        ("[x](b.md#Setup)", "has no id Setup", "b.md#setup"),
        ("[x][r]\n\n[r]: ../b.md#setpu", "defined at line 3", "b.md#setup"),
        ("[x](B.md)", "no file g/B.md", "b.md"),
        ("[x](../h/)", "no page or file exists at /d/g/h/", "../h/index.md"),
        ("[x](../old.md)", "left out", None),
        ("[x](../../mkdocs.yml)", "out of the docs folder", None),
        ("![x](../../img/p.png)", "out of the docs folder", "../img/p.png"),
        ('<a href="b.md">x</a>', "no page or file exists at /d/g/a/b.md", "../b/"),
        ('<img src="../img/p.png">', "no page or file exists at /d/g/img/p.png", "../../img/p.png"),
        ("[x](a%00b.md)", "no file", None),
    ],
)
def test_a_broken_link_has_a_cause_and_a_suggestion(write, written, cause, suggestion):
    site(write, written)
    (error,) = check(links=True).errors
    assert (error.code, error.file, error.line) == ("BROKEN_LINK", "docs/g/a.md", 1) and cause in error.message
    assert suggestion is None or suggestion in error.suggestions[:2]


@pytest.mark.parametrize(
    ("config", "written"),
    [
        ("plugins: [mkdocstrings]", "[x](api.md#package.function)"),
        ("plugins: [gen-files]", "[x](../reference/package.md)"),
        ("plugins: [blog]", "[x](../blog/archive/2024.md)"),
        ("plugins: [macros]", "[x]({{ repository }}/issues)"),
        ("hooks: [hook.py]", "[x](api.md#made)"),
    ],
)
def test_a_link_that_only_a_build_can_resolve_is_unverified(write, config, written):
    hook = "def on_page_markdown(text, **_):\n    return text.replace('<!-- made -->', '## Made')"
    files = {"docs/g/api.md": "::: package\n\n<!-- made -->", "hook.py": hook}
    site(write, written, config, **files)
    report = check(links=True)
    assert not report.errors and any("This link was not verified" in warning for warning in report.warnings)
    site(write, written)
    assert check(links=True).errors


@pytest.mark.host
def test_a_snapshot_verifies_links_to_generated_ids(write, shell, mdsel):
    hook = "def on_page_markdown(text, **_):\n    return text.replace('<!-- made -->', '## Made')"
    files = {"hook.py": hook, "docs/g/api.md": "<!-- made -->"}
    site(
        write,
        "[x](api.md#made) [y](api.md#never) [z](no.md) <a href='../b.html'>b</a>",
        "site_name: s\nhooks: [hook.py]",
        **files,
    )
    assert shell("mdsel build").status == 0
    assert [link["status"] for link in mdsel("links", "site/mdsel.json").data["links"]] == ["ok", *["broken"] * 3]


def test_outside_a_site_every_link_names_a_file(write):
    write({"README.md": '[a](src/) [b](LICENSE) <img src="g/p.png"> [c](g/a.md#a) [d](g/no.md)', "LICENSE": ""})
    write({"src/x.py": "", "g/p.png": "", "g/a.md": "# A"})
    assert [link["status"] for link in load("README.md").links()] == ["ok", "ok", "ok", "ok", "broken"]


def test_to_and_from_filter_the_links(write):
    table = "| k |\n|---|\n| [1](b.md#setup) |\n| [2](b.md#note) |"
    site(
        write,
        f'# A\n\n{table}\n\n## More\n\n[3](b.md#gone)\n\n--mdsel-- "g/c.md#c"',
        **{"docs/g/c.md": "# C\n\n[4](b.md)"},
    )

    def urls(**options):
        return [link["url"] for link in load().links(**options)]

    assert urls(to="g/b") == ["b.md#setup", "b.md#note", "b.md#gone", "b.md"]
    assert urls(to="g/b#version-1.2") == urls(from_="g/a::row[1]") == ["b.md#note"]
    assert urls(from_="g/a#more") == ["b.md#gone", "g/c.md#c"]
    assert load().links(to="g/c") == [
        {"kind": "embed", "from": "g/a::#more", "file": "docs/g/a.md", "line": 12}
        | {"url": "g/c.md#c", "to": "g/c::#c", "status": "ok"}
    ]
