"""Tests of which missing targets are excused because a build may add them, and of how a snapshot settles them."""

import pytest

from mdsel_ext import check, load

SHORTCODES = r"""
import re

def on_page_markdown(markdown, **_):
    markdown = markdown.replace("PRODUCT", "Kiln")
    return re.sub(r"<!-- md:(\w+) (.*?) -->", lambda match: f"[a](index.md){{ #{match[2]} }}", markdown)
"""
READER = """
from pathlib import Path

def on_page_markdown(markdown, page, **_):
    if page.file.src_uri == "named.md":
        return Path("CHANGES.md").read_text()
    return markdown.replace("<!-- changes -->", Path("CHANGES.md").read_text())
"""
FOOTER = "def on_page_markdown(markdown, **_):\n    return markdown + '\\n\\n## Send feedback'"
HOOK = "hooks: [hook.py]"


def state(link):
    return "unverified" if link.get("unverified") else link["status"]


@pytest.mark.parametrize(
    ("config", "hook", "page", "excused", "broken"),
    [
        (HOOK, SHORTCODES, "<!-- md:option search.lang -->", ["search.lang", "lang"], ["search", "usage"]),
        (HOOK, SHORTCODES, "<!-- search.lang -->\n\n`<!-- md:option search.lang -->`", [], ["search.lang"]),
        (HOOK, SHORTCODES, "## All about PRODUCT", ["all-about-kiln"], ["all-about-glazes", "kiln"]),
        (HOOK, READER, "<!-- changes -->", ["anything"], []),
        (HOOK, READER, "<!-- TODO -->\n\n```\n<!-- changes -->\n```", [], ["anything"]),
        (HOOK, READER + "FORMAT = 'JSON'", "It reads JSON.\n\nJSON", [], ["anything"]),
        (HOOK, READER + "MARKER = 'CHANGE_LOG'", "See CHANGE_LOG.", ["anything"], []),
        ("markdown_extensions: [markdown_include_variants]", "", "{* a.py *}", ["__tabbed_1_2"], ["usage"]),
        (HOOK, FOOTER, "Text.", ["send-feedback"], ["usage"]),
        (HOOK, "def on_post_build(config): '<!-- changes -->'", "<!-- changes -->", [], ["changes"]),
        (HOOK, "def unfinished(", "<!-- changes -->", ["anything"], []),
        ("plugins: [mkdocstrings]", "", "::: pkg.Kiln", ["pkg.Kiln", "pkg.Kiln.fire"], ["pkg.Kilns", "usage"]),
        ("plugins: [mkdocstrings]", "", "::: kiln\n    handler: shell", ["anything"], []),
        ("plugins: [macros]", "", "{{ table() }}", ["anything"], []),
        ("plugins: [macros]", "", "This is {{ version }}.\n\n<!-- TODO -->", [], ["anything"]),
        ("plugins: [kiln-tables]", "", "<!-- kiln -->", ["anything"], []),
        ("theme: {name: material, custom_dir: o}", "", "---\ntemplate: home.html\n---\n", ["anything"], []),
        ("theme: material", "", "Text.", ["__comments"], ["__tabbed_1_1"]),
    ],
)
def test_an_anchor_is_excused_only_if_something_on_its_page_could_make_it(write, config, hook, page, excused, broken):
    links = " ".join(f"[x](b.md#{id})" for id in excused + broken)
    write({"mkdocs.yml": f"site_name: s\n{config}", "hook.py": hook, "docs/a.md": links, "docs/b.md": page})
    assert list(map(state, load().links())) == ["unverified"] * len(excused) + ["broken"] * len(broken)


@pytest.mark.parametrize("module", ["lib.py", "lib/__init__.py"])
def test_the_modules_that_a_hook_imports_are_read_too(write, module):
    hook = "from lib import fill\n\ndef on_page_markdown(markdown, **_):\n    return fill(markdown)"
    files = {"hook.py": hook, module: "fill = lambda text: text.replace('<!-- options -->', '## Verbose')"}
    write({"mkdocs.yml": HOOK, "docs/a.md": "<!-- options -->\n\n[x](#verbose) [y](#quiet)", **files})
    assert list(map(state, load().links())) == ["unverified", "broken"]


def test_a_hook_that_writes_files_excuses_only_a_new_folder(write):
    hook = "def on_pre_build(config):\n    open('docs/guide/' + name, 'w').write(open('api/' + name))"
    write({"mkdocs.yml": HOOK, "hook.py": hook, "docs/guide/a.md": "[x](../api/b.md) [y](b.md)"})
    assert list(map(state, load().links())) == ["unverified", "broken"]


def test_a_hook_that_names_a_page_may_fill_it(write):
    pages = {"docs/a.md": "[x](named.md#v1) [y](other.md#v1)", "docs/named.md": "", "docs/other.md": ""}
    write({"mkdocs.yml": f"site_name: s\n{HOOK}", "hook.py": READER, **pages})
    assert list(map(state, load().links())) == ["unverified", "broken"]


@pytest.mark.parametrize(
    ("hook", "expected"),
    [
        ("def on_files(files, config):\n    files.append(File.generated(config, name))", "unverified"),
        ("from maker import on_files\nfrom mkdocs.structure.files import File\nFile", "unverified"),
        ("from maker import *", "unverified"),
        ("def on_pre_build(config):\n    open('docs/new.md', 'w').write('')", "unverified"),
        ("def on_pre_build(config):\n    open('docs/other.md', 'w').write('')", "broken"),
        ("def on_pre_build(config):\n    open('log', 'w').write(str(config.x == 'new.md'))", "broken"),
        ("def on_files(files, config):\n    files.remove(files[0])", "broken"),
        ('"""on_files could append a File."""\n# on_files', "broken"),
    ],
)
def test_a_missing_file_is_excused_only_if_a_hook_could_add_it(write, hook, expected):
    write({"mkdocs.yml": f"site_name: s\n{HOOK}", "hook.py": hook, "docs/a.md": "[x](new.md)"})
    assert list(map(state, load().links())) == [expected]
    assert list(map(state, load(host="zensical").links())) == ["broken"]  # Zensical runs no hooks.


def test_every_unverified_link_is_listed_on_request(write, mdsel):
    page = "[x](#one) [y](#two)\n\n<!-- md:option one -->\n<!-- md:option two -->"
    write({"mkdocs.yml": f"site_name: s\n{HOOK}", "hook.py": SHORTCODES, "docs/a.md": page})
    assert "This link and 1 more were not verified" in check(links=True).warnings[0]
    assert mdsel("check", "--unverified").json["warnings"] == [
        "docs/a.md:1: The link #one was not verified, because the hook hook.py may add this id at a.md:3.",
        "docs/a.md:1: The link #two was not verified, because the hook hook.py may add this id at a.md:4.",
        "docs/a.md:3: Any links that the hook hook.py adds here and at 1 more line of this page were not verified.",
    ]


def test_a_dead_anchor_in_a_hook_gets_a_warning(write):
    hook = "LINKS = ['a.md#kept', 'a.md#gone', 'other.md#x']\ndef on_page_markdown(markdown, **_): ..."
    write({"mkdocs.yml": f"site_name: s\n{HOOK}", "hook.py": hook, "docs/a.md": "# Kept"})
    (warning,) = check(links=True).warnings
    assert warning.startswith("hook.py:1: This hook may make a link to a.md#gone")


BUILDER = """
from pathlib import Path
from mkdocs.structure.files import File

def on_files(files, config):
    files.append(File.generated(config, "made.txt", content="x"))
    files.append(File.generated(config, "made.html", content="<p id=there>"))

def on_page_markdown(markdown, **_):
    return markdown.replace("<!-- more -->", Path("more.txt").read_text())

def on_page_content(html, **_):
    return html.replace('"alias.md"', '"../b/"').replace('id="removed"', "")
"""


@pytest.mark.host
def test_a_snapshot_verifies_every_link_and_needs_no_other_files(write, shell):
    working = [
        *("[1](b.md#made)", "[2](made.txt)", '<a href="../made.html#there">3</a>', "[4](alias.md)", "[5](#top)"),
        *('<img src="../p.png">', "[7](private.md#secret)", "[8](/old/#made)", "[9](/llms.txt)", "[10][made]"),
    ]
    dead = [
        *("[11](b.md#never)", "[12](never.txt)", '<a href="../made.html#never">13</a>', '<img src="../no.png">'),
        *("[15](private.md#never)", "[16](/old/#never)", "[17](b.md#removed)", "[18](https://example.org/never/)"),
    ]
    config = f"site_name: s\nsite_url: https://example.org/\n{HOOK}\n"
    write(
        {
            "mkdocs.yml": config + "plugins: [autorefs, {redirects: {redirect_maps: {old.md: b.md}}}]",
            "hook.py": BUILDER,
            "more.txt": "## Made\n\n[from the hook](gone.md)",
            "docs/a.md": "\n\n".join([*working, *dead, "[19][never]"]),
            "docs/b.md": "## Removed\n\n<!-- more -->",
            "docs/private.md": "---\nmdsel: false\n---\n## Secret",
            "docs/p.png": "",
        }
    )
    assert "not verified" in str(check(links=True).warnings)
    assert shell("mdsel build --out ../snapshot").status == 0
    report = check("../snapshot/mdsel.json", unverified=True)
    lines = [2 * number + 1 for number in range(len(working), len(working) + len(dead))]
    assert [(error.file, error.line) for error in report.errors] == [*(("a.md", line) for line in lines), ("b.md", 3)]
    assert [warning.partition(" is not")[0] for warning in report.warnings] == ["a.md:37: The reference [never]"]


@pytest.mark.host
def test_links_in_content_that_zensical_generates_are_published_correctly(write, shell):
    fence = '```python exec="on"\nprint("See [the kiln](b.md#kiln) and ![a pot](p.png).")\n```'
    config = "site_name: s\nsite_url: https://example.org/\nplugins: [markdown-exec]"
    write({"zensical.yml": config, "docs/g/a.md": f"# A\n\n{fence}", "docs/g/b.md": "# Kiln", "docs/g/p.png": ""})
    assert shell("mdsel build").status == 0
    links = load("site/mdsel.json").links()
    assert [(state(link), link.get("to")) for link in links] == [("ok", "g/b::#kiln"), ("ok", None)]
    assert "(https://example.org/g/p.png)" in shell("cat site/g/a/index.md").out


@pytest.mark.host
def test_a_snapshot_is_not_misled_by_code_or_a_password_field_and_reveals_nothing(write, shell):
    page = """\
`<a id="shown">` [1](#shown) [2](https://example.org/%2e%2e/secret.html#id) [3](/a%2F..%2F..%2Fsecret.html#id)

[4][cool <!-- hidden -->] [5][kiln]

    [5][kiln]

<input type="password">
"""
    config = "site_name: s\nsite_url: https://example.org/\nplugins: [autorefs]"
    write({"mkdocs.yml": config, "docs/a.md": page, "docs/b.md": "# Kiln", "secret.html": "<p id=id>"})
    assert shell("mkdocs build && mdsel export --out site").status == 0
    assert shell("""grep -rE '"(id|shown)","found"|hidden' site/mdsel-pages/*.links.txt""").out == ""
    assert shell("mdsel build").status == 0
    report = check("site/mdsel.json", links=True)
    assert [error.message.split()[2] for error in report.errors][:1] == ["#shown"] and not report.warnings


@pytest.mark.host
def test_a_file_that_mdsel_cannot_add_does_not_fail_a_strict_build(write, shell):
    write({"mkdocs.yml": "site_name: s\nstrict: true", "docs/index.md": "# A", "docs/llms.txt": "The site's own."})
    ran = shell("mdsel build --out ../snapshot")
    assert ran.status == 0 and "llms.txt was not written" in ran.json["warnings"][0]
