import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from llms_txt import parse_llms_file

from mdsel_ext import load


def everything(folder="out"):
    return {
        str(path.relative_to(folder)): path.read_text("utf-8") for path in Path(folder).rglob("*") if path.is_file()
    }


@pytest.mark.parametrize(
    ("config", "files"),
    [
        ("", {"docs/s/a.md": "secret", "docs/s/.meta.yml": "mdsel: false"}),
        ("", {"docs/s/a.md": "secret", "docs/s/.meta.yml": "mdsel: ["}),
        ("plugins: [{meta: {meta_file: m.yml}}]", {"docs/s/a.md": "secret", "docs/s/m.yml": "mdsel: false"}),
        ("plugins: [{search: {'': m.yml}}]", {"docs/s/a.md": "secret", "docs/s/.meta.yml": "mdsel: false"}),
        ("", {"docs/a.md": "---\npassword: x\n---\nsecret", "docs/b.md": '--mdsel-- "a.md"'}),
        ("plugins: [encryptcontent]", {"docs/a.md": "---\nlevel: staff\n---\nsecret"}),
        ("plugins: [{encryptcontent: {global_password: x}}]", {"docs/a.md": "secret"}),
        ("plugins: [{group: {enabled: true, plugins: [{mdsel: {exclude: [a.md]}}]}}]", {"docs/a.md": "secret"}),
        ("plugins: [{exclude: {glob: [s/*]}}]", {"docs/s/a.md": "secret"}),
        ("plugins: [blog]", {"docs/blog/posts/a.md": "secret"}),
        (
            "plugins: [macros]",
            {"docs/a.md": "{% if no %}\n\n# S\nsecret\n\n# E\n{% endif %}", "docs/b.md": '--mdsel-- "a.md#s"'},
        ),
        (
            "",
            {"docs/a.md": "a <!-- secret --> b\n\n<!--\n\nsecret\n-->\n\n- <!-- secret -->c\n\n[x]: /secret"},
        ),
    ],
)
def test_without_a_built_site_private_content_is_detected_from_the_sources(write, mdsel, config, files):
    write({"mkdocs.yml": config, "docs/index.md": "---\npassword: ''\n---\nopen `<!-- code -->`", **files})
    assert mdsel("export", "--out", "out").status == 0
    assert "secret" not in "".join(everything().values()) and "open `<!-- code -->`" in everything()["index.md"]


def test_a_warning_names_the_plugins_that_did_not_run(write, mdsel):
    write({"mkdocs.yml": "plugins: [search, macros, {group: {plugins: [off]}}]\nhooks: [h.py]", "docs/a.md": "a"})
    (warning,) = mdsel("export", "--out", "out").json["warnings"]
    assert "are unknown: macros, h.py." in warning


def test_the_html_of_a_page_that_opts_out_is_not_read(write, mdsel, monkeypatch):
    pages = {"docs/a.md": "open", "docs/b.md": "---\nmdsel: false\n---\nsecret"}
    write({"mkdocs.yml": "", **pages, "site/a/index.html": "<p>open</p>", "site/b/index.html": "<p>secret</p>"})
    read, read_text = [], Path.read_text
    monkeypatch.setattr(Path, "read_text", lambda path, *args: read.append(path.as_posix()) or read_text(path, *args))
    assert mdsel("export", "--out", "site").status == 0
    assert "site/a/index.html" in read and "site/b/index.html" not in read


def test_a_built_site_s_html_decides_what_is_published(write, shell):
    config = '[project]\nsite_name = "s"\n[project.plugins.macros]\n[project.plugins.exclude]\nregex = ["^b"]'
    page = "# A\n\nSum {{ 6 * 7 }}.\n\n{% if false %}\nsecret\n{% endif %}\n\n*Kept*  as written."
    write({"zensical.toml": config, "docs/index.md": page, "docs/b.md": "secret"})
    assert shell("zensical build && mdsel export --out site").status == 0
    assert Path("site/index.md").read_text() == "# A\n\nSum 42.\n\n*Kept*  as written.\n"
    assert shell("grep -rl secret site").out == ""


@pytest.mark.parametrize(
    ("config", "urls"),
    [
        ("", {"a/index": "a/", "b/index": "b/", "soon": "soon/"}),
        (
            "draft_docs: soon.md\nplugins: [offline]",
            {"a": "a.html", "a/index": "a/index.html", "b/index": "b/index.html"},
        ),
    ],
)
def test_no_false_url_in_the_index_or_in_chunks(write, mdsel, config, urls):
    pages = ("a", "a/index", "b/README", "b/index", "soon")
    write({"mkdocs.yml": f"site_url: https://example.org/\n{config}", **{f"docs/{name}.md": "x" for name in pages}})
    mdsel("export", "--out", "out")
    expected = {name: f"https://example.org/{url}" for name, url in urls.items()}
    assert {page["namespace"]: page["url"] for page in json.loads(everything()["mdsel.json"])["documents"]} == expected
    assert {chunk["selector"][:-6]: chunk["url"] for chunk in load().chunks() if "url" in chunk} == expected


@pytest.mark.parametrize(
    ("setting", "link"), [("", "/a.md"), ("validation: {absolute_links: relative_to_docs}", "/d/a/index.md")]
)
def test_absolute_links_follow_the_host_s_setting(write, mdsel, setting, link):
    write(
        {"mkdocs.yml": f"site_url: https://example.org/d/\n{setting}", "docs/index.md": "[a](/a.md)", "docs/a.md": "a"}
    )
    mdsel("export", "--out", "out")
    assert everything()["index.md"] == f"# Home\n\n[a](https://example.org{link})\n"


@pytest.mark.parametrize(
    ("page", "start"),
    [
        ("![logo](l.png)\n\nTitle\n===\n\nText", "Title\n===\n\n![logo](l.png)\n\nText"),
        ("## B\n\n# C", "# C\n\n## B"),
    ],
)
def test_a_page_starts_with_its_title(write, mdsel, page, start):
    write({"docs/a-b.md": page})
    mdsel("export", "docs", "--out", "out")
    assert everything()["a-b.md"].startswith(start)


def test_the_reference_parser_gets_every_page(write, mdsel):
    nav = "nav: [{'x[0]': a.md}, {G: [b (1).md]}, c.md, {G: [d.md]}]\nplugins: [{mdsel: {preamble: '## Read me'}}]"
    write({"mkdocs.yml": nav, **{f"docs/{name}.md": "x" for name in ("a", "b (1)", "c", "d")}})
    mdsel("export", "--out", "out")
    sections = parse_llms_file(everything()["llms.txt"]).sections
    assert {name: [link.url for link in links] for name, links in sections.items()} == {
        "Pages": ["a/index.md", "c/index.md"],
        "G": ["b%20%281%29/index.md", "d/index.md"],
    }


def test_sections_take_the_place_of_the_navigation(write, mdsel):
    sections = "{Start: [{/z.md: Read this.}, 'g/*', '!g/old.md'], Optional: ['*', gone.md]}"
    write(
        {
            "mkdocs.yml": f"plugins: [{{mdsel: {{sections: {sections}}}}}]",
            **{f"docs/{n}.md": "x" for n in ("g/a", "g/old", "z")},
        }
    )
    assert "gone.md" in mdsel("export", "--out", "out").json["warnings"][0]
    assert everything()["llms.txt"].endswith(
        "## Start\n\n- [Z](z/index.md): Read this.\n- [A](g/a/index.md)\n\n## Optional\n\n- [Old](g/old/index.md)\n"
    )


def test_without_an_index_export_still_distinguishes_its_files_from_the_user_s(write, mdsel):
    write(
        {"mkdocs.yml": "plugins: [{mdsel: {index: false}}]", "docs/index.md": "x", "docs/a.md": "old", "docs/b.md": "b"}
    )
    write({"out/index.md": "mine"})
    mdsel("export", "--out", "out")
    write({"docs/a.md": "new", "docs/b.md": "---\nmdsel: false\n---\nb"})
    mdsel("export", "--out", "out")
    assert {name: text for name, text in everything().items() if name.endswith(".md")} == {
        "index.md": "mine",
        "a/index.md": "# A\n\nnew\n",
    }


def test_a_page_that_fails_stays_as_it_was_published(write, mdsel):
    write({"docs/a.md": "# A\n\n[r]\n\n[r]: /a", "docs/b.md": "# B\n\n[r]\n\n[r]: /b"})
    mdsel("export", "docs", "--out", "out")
    before = everything()
    write({"docs/a.md": b"\xff"})
    assert mdsel("export", "docs", "--out", "out").status == 4 and everything() == before


def test_what_a_killed_run_wrote_is_updated_or_removed(write, mdsel):
    write({f"docs/{name}.md": "secret" for name in "abc"})
    program = (
        "import os, signal, mdsel_ext.publish.publisher as p, mdsel_ext.cli.main as cli\n"
        "p.title_from_name = lambda file: os.kill(os.getpid(), signal.SIGKILL) if file == 'c.md' else 'T'\n"
        "cli.run(['export', 'docs', '--out', 'out'])"
    )
    assert subprocess.run([sys.executable, "-c", program]).returncode == -signal.SIGKILL and "b.md" in everything()
    write({"docs/a.md": "open", "docs/b.md": "---\nmdsel: false\n---\n", "docs/c.md": "open"})
    assert "warnings" not in mdsel("export", "docs", "--out", "out").json
    names = sorted(name.partition("/")[0] for name in everything())
    assert names == ["a.md", "c.md", "llms-full.txt", "llms.txt", *["mdsel-pages"] * 3, "mdsel.json"]
    assert "secret" not in "".join(everything().values())


def test_a_file_of_the_user_s_among_the_drafts_stays(write, mdsel):
    root = write({"docs/a.md": "# A", "out/.mdsel-drafts/mine.txt": "mine"})
    mdsel("export", "docs", "--out", "out")
    assert (root / "out/a.md").exists() and (root / "out/.mdsel-drafts/mine.txt").read_text() == "mine"


def test_a_name_too_long_to_write_is_a_warning(write, mdsel):
    write({f"docs/{'x' * 250}/{'y' * 250}.md": "long", "docs/a.md": "a"})
    out = os.path.join("out", *["z" * 200] * 18)
    ran = mdsel("export", "docs", "--out", out)
    assert ran.status == 0 and "too long" in ran.json["warnings"][0] and "a.md" in ran.data["files"]
