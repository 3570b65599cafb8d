"""Snapshots in a folder."""

import json
import shutil
from pathlib import Path

import jsonschema
import pytest
from hypothesis import given

import mdsel_ext
from mdsel_ext.model.page import Provenance
from mdsel_ext.selectors.pins import pin_of
from mdsel_ext.site.layout import Layout
from mdsel_ext.snapshot.extensions import portable_extensions
from mdsel_ext.snapshot.page_format import check_stored, from_stored
from mdsel_ext.snapshot.writer import page_json
from mdsel_ext.text.hashing import digest
from tests.generate import EXTENSIONS, pages

FROZEN = Path(__file__).with_name("format-1")
DOCS = Path(__file__).parents[3] / "docs"


@pytest.fixture
def copy(write):
    shutil.copytree(FROZEN, write({}), dirs_exist_ok=True)
    return json.loads(Path("mdsel.json").read_text())


def test_a_snapshot_of_format_1_is_still_fully_readable():
    site = mdsel_ext.load(FROZEN / "mdsel.json")
    page = site["guide/glazes"]
    assert page.title == "Glazes" and page.select_one("block:table").rows == [["cone", "heat"], ["6", "1222"]]
    code = page.select_one("#dip/block:code")
    assert (code.text, code.lang, code.lines, code.pin) == ("fire --cone 6", "sh", (16, 18), "7413a6c83b66")
    tip = site.select_one("guide/glazes::#dip/block:admonition[0]?pin=b4594af37ec0")
    assert "[home]: https://example.org/kiln/\n" in tip.excerpt(portable=True).content
    assert '<p class="admonition-title">Twice</p>' in tip.excerpt(format="html").content
    assert [element.tag for element in mdsel_ext.select_elements(page.tree, "block:table")] == ["table"]
    assert next(iter(site.chunks()))["url"].startswith("https://example.org/kiln/")


@given(pages)
def test_a_stored_page_has_the_same_selectors_pins_and_text(source):
    def described(page):
        return [(page.selector_of(b), pin_of(page, b), page.text_of(b), tuple(b.lines)) for b in page.blocks]

    page = mdsel_ext.parse(source, extensions=EXTENSIONS)._page
    stored = json.loads(page_json(page, Layout("."), "T"))
    check_stored(stored)
    assert described(from_stored(stored, Provenance())) == described(page)


def test_a_snapshot_matches_its_schemas_and_has_nothing_that_the_html_lacks(write, mdsel):
    page = "---\nowner: secret\n---\n# A\n\nb <!-- secret --> [c] D\n\n<!--\nsecret\n-->\n\n"
    page += "[c]: /c\n[d]: /secret\n*[E]: secret"
    config = "site_name: s\nmarkdown_extensions: [abbr, {pymdownx.snippets: {url_request_headers: {a: secret}}}]"
    write({"mkdocs.yml": config, "docs/a.md": page})
    mdsel("export", "--out", "o")
    (stored,) = Path("o/mdsel-pages").glob("*.json")
    (links,) = Path("o/mdsel-pages").glob("*.links.txt")
    schemas = ["mdsel.schema.json", "mdsel-page.schema.json", "mdsel-links.schema.json"]
    for path, schema in zip([Path("o/mdsel.json"), stored, links], schemas, strict=True):
        jsonschema.validate(json.loads(path.read_text()), json.loads((DOCS / schema).read_text()))
        assert "secret" not in path.read_text()
    assert '<a href="/c">c</a>' in mdsel("select", "a.md", "o/mdsel.json", "-f", "html").out
    assert mdsel("diff", ".", "o/mdsel.json").data["changed"] == []


def test_two_snapshots_can_be_diffed_and_outdated_page_files_are_removed(write, mdsel):
    write({"docs/a.md": "# A\n\nold words here"})
    mdsel("export", "docs", "--out", "one")
    shutil.copytree("one", "two")
    write({"docs/a.md": "# A\n\nnew words here"})
    mdsel("export", "docs", "--out", "two")
    changed = mdsel("diff", "one/mdsel.json", "two/mdsel.json").data["changed"]
    assert "a::#a/block:paragraph[0]" in [change["new"] for change in changed]
    assert len(list(Path("two/mdsel-pages").glob("*.json"))) == 1


def test_an_index_without_a_snapshot_is_read_from_its_markdown(write, mdsel):
    config = "site_name: s\nsite_url: https://example.org/d/\nplugins: [{mdsel: {snapshot: false}}]"
    write({"mkdocs.yml": config, "docs/g/a.md": "# A\n\nb"})
    mdsel("export", "--out", "o")
    ran = mdsel("select", "g/a.md#a/block", "o/mdsel.json", "-f", "text")
    assert ran.out == "b\n" and "is a guess" in ran.err and not Path("o/mdsel-pages").exists()


@pytest.mark.parametrize(
    ("change", "code", "cause"),
    [
        (lambda index: index["snapshot"].update(format=2), "BAD_SNAPSHOT", "Upgrade"),
        (lambda index: index.update(documents=3), "BAD_SNAPSHOT", "wrong type"),
        (lambda index: index.clear(), "BAD_SNAPSHOT", "the field 'format' is missing"),
        (lambda index: index["documents"][0]["snapshot"].update(path="../x.json"), "OUTSIDE_PROJECT", "outside"),
        (lambda index: index["documents"][0]["snapshot"].update(path="/x.json"), "OUTSIDE_PROJECT", "outside"),
        (lambda index: index["documents"][0]["snapshot"].update(digest="0" * 32), "BAD_SNAPSHOT", "does not match"),
    ],
)
def test_the_error_for_a_bad_index_names_the_cause(copy, mdsel, change, code, cause):
    change(copy)
    Path("mdsel.json").write_text(json.dumps(copy))
    for command in (["select", "index.md"], ["search", "kiln"], ["index"]):
        ran = mdsel(*command, "mdsel.json")
        assert ran.codes == [code] and cause in ran.json["errors"][0]["message"]


@pytest.mark.parametrize("change", [{"lines": 1}, {"blocks": []}, {"blocks": [{"type": "document", "stop": 9}]}])
def test_a_malformed_page_is_a_bad_snapshot(copy, mdsel, change):
    entry = copy["documents"][0]["snapshot"]
    text = json.dumps({**json.loads(Path(entry["path"]).read_text()), **change})
    Path(entry["path"]).write_text(text)
    entry["digest"] = digest(text)
    Path("mdsel.json").write_text(json.dumps(copy))
    assert mdsel("select", "index.md", "mdsel.json").codes == ["BAD_SNAPSHOT"]


@pytest.mark.parametrize(
    "stored", [None, [], {"rendered": [[9, "link", "a", "markdown"]]}, {"rendered": [], "built": [1]}]
)
def test_damaged_links_fail_only_the_commands_that_need_them(write, mdsel, stored):
    write({"docs/a.md": "[x](gone.md)"})
    mdsel("export", "docs", "--out", "o")
    index = json.loads(Path("o/mdsel.json").read_text())
    entry = index["documents"][0]["snapshot"]["links"]
    Path("o", entry["path"]).unlink()
    if stored is not None:
        entry["digest"] = digest(json.dumps(stored))
        write({f"o/{entry['path']}": json.dumps(stored), "o/mdsel.json": json.dumps(index)})
    assert mdsel("check", "--links", "o/mdsel.json").codes == ["FILE_NOT_FOUND" if stored is None else "BAD_SNAPSHOT"]
    assert mdsel("select", "a.md", "o/mdsel.json").status == 0


def test_the_links_of_format_1_are_still_followed():
    links = mdsel_ext.load(FROZEN / "mdsel.json").links()
    assert links and all(link["status"] == "ok" and link["to"] for link in links)


def test_a_snapshot_s_extensions_cannot_run_code_or_read_files():
    named = {
        "pymdownx.b64": {},
        "pymdownx.snippets": {},
        "mdx_include": {},
        "toc": {"slugify": {"!": "!!python/name:os.system"}, "permalink": True},
    }
    assert portable_extensions(named) == {"toc": {"permalink": True}}


def test_a_snapshot_cannot_be_exported(copy, mdsel):
    assert mdsel("export", "mdsel.json", "--out", "o").status == 2


def test_a_folder_with_a_snapshot_gets_a_warning_that_names_the_index(copy, mdsel):
    assert "To read its snapshot, pass ./mdsel.json" in mdsel("index", ".").json["warnings"][0]
