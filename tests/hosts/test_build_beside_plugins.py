"""`mdsel build` publishes what the host and its plugins have decided."""

import json
from pathlib import Path

import pytest

pytestmark = pytest.mark.host
PAGES = {"docs/index.md": "# Home\n\n*  Loose   [link](g/a.md)", "docs/g/a.md": "# A", "docs/g/b é.md": "# B"}
CONFIG = "site_name: s\nsite_url: https://e.org/d/\ntheme: material\n"
I18N = "{i18n: {languages: [{locale: en, name: E, default: true}, {locale: fr, name: F}]}}"


def read(path):
    return Path(path).read_text("utf-8")


@pytest.mark.parametrize("host", ["mkdocs", "zensical"])
def test_out_gets_mdsel_s_files_although_another_plugin_writes_the_same_names(write, shell, host):
    llmstxt = "{llmstxt: {full_output: llms-full.txt, sections: {Theirs: ['*.md']}}}"
    write({"mkdocs.yml": f"{CONFIG}plugins: [{llmstxt}]", **PAGES})
    ran = shell(f"mdsel build --host {host} --out o")
    assert ran.status == 0 and "warnings" not in ran.json
    assert read("o/index.md") == "# Home\n\n*  Loose   [link](https://e.org/d/g/a/index.md)\n"
    assert "## Pages" in read("o/llms.txt") and "*  Loose" in read("o/llms-full.txt")
    # In the site itself, the other plugin's files stay.
    assert "llms.txt was not written" in shell(f"mdsel build --host {host}").out
    assert "## Theirs" in read("site/llms.txt") and "*  Loose" not in read("site/index.md")


def test_zensical_decides_the_navigation_and_the_version_s_url(write, shell):
    navigation = {
        "docs/.nav.yml": "nav: [g, {'\"Start\"': index.md}, {Other: 'https://x.org/'}]",
        "docs/g/.nav.yml": "title: <b>Guide</b>\nnav: [{Bee: b é.md}, a.md]",
    }
    write({"mkdocs.yml": f"{CONFIG}plugins: [awesome-nav]", **PAGES, **navigation, "docs/z.md": "# Z"})
    assert shell("MIKE_DOCS_VERSION=1.0 mdsel build --host zensical").status == 0
    assert read("site/llms.txt").replace("https://e.org/d/1.0/", "~/").split("\n\n")[2:] == [
        *("## Guide", "- [Bee](~/g/b%20%C3%A9/index.md)\n- [A](~/g/a/index.md)"),
        *("## Pages", '- ["Start"](~/index.md)'),
        *("## Other pages", "- [Z](~/z/index.md)\n"),
    ]
    assert "(https://e.org/d/1.0/g/a/index.md)" in read("site/index.md")
    assert json.loads(read("site/mdsel.json"))["snapshot"]["site_url"] == "https://e.org/d/1.0/"
    assert {path.name for path in Path("site").glob("mdsel*")} == {"mdsel.json", "mdsel-pages"}


def test_an_old_zensical_is_refused(write, mdsel, monkeypatch):
    metadata = {"old/zensical-0.0.9.dist-info/METADATA": "Name: zensical\nVersion: 0.0.9\n"}
    monkeypatch.syspath_prepend(write({"zensical.toml": '[project]\nsite_name = "s"', **PAGES, **metadata}) / "old")
    [error] = mdsel("build").json["errors"]
    assert error["code"] == "MISSING_EXTRA" and not Path("site").exists()
    assert all(text in error["message"] for text in ("0.0.9 is", "0.0.58 or later", "pip install --upgrade zensical"))


def test_the_plugin_may_be_in_a_group_that_is_loaded_again_for_each_language(write, shell):
    group = "{group: {enabled: true, plugins: [mdsel]}}"
    write({"mkdocs.yml": f"{CONFIG}plugins: [{group}, {I18N}]", **PAGES, "docs/index.fr.md": "# Accueil"})
    ran = shell("mdsel build --out o")
    assert ran.status == 0 and "WARNING -" not in ran.err
    assert "[Home]" in read("o/llms.txt") and "[Accueil]" in read("o/fr/llms.txt")
