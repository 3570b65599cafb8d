import pytest

from mdsel_ext import MdselError, load

PAGE = """# Guide
## Rigging
The mast is running. Call `getUserName` or `max_depth`.
## Masts
Tall.
!!! note
    ### Inner
    Barnacles in the café.
## 設定
依存関係を追加します。
## Other
The depth is at its max. It is.
"""


@pytest.mark.parametrize(
    ("query", "names"),
    [
        ("mast", ["masts", "inner", "rigging"]),
        ("runs", ["rigging"]),
        ("user name", ["rigging"]),
        ("GETUSERNAME", ["rigging"]),
        ("max_depth", ["rigging", "other"]),
        ("barnacle cafe", ["inner"]),
        ("関係", ["設定"]),
        ("設", ["設定"]),
        ('tall" OR NEAR(words:* ^\0', ["masts"]),
        ("it", ["other"]),
        ("?!", []),
        ("", []),
    ],
)
def test_a_query_finds_its_sections_in_order(write, query, names):
    write({"a.md": PAGE})
    assert [hit.node.selector for hit in load().search(query)] == [f"a::#{name}" for name in names]


def test_the_index_follows_edits(write):
    root = write({"a.md": "# One\n\nanchor", "b.md": "# Two\n\nanchor"})
    assert len(load().search("anchor")) == 2
    write({"a.md": "new\n\n# One\n\nrope", "c.md": "# Three\n\nanchor"})
    (root / "b.md").unlink()
    assert [hit.node.selector for hit in load().search("anchor rope")] == ["a::#one", "c::#three"]


def test_a_collection_is_searched_as_it_was_read(write):
    write({"a.md": "# One\n\nanchor"})
    site = load()
    node = site.select_one("#one")
    write({"a.md": "# Two\n\nrope"})
    assert load().search("rope") and [hit.node for hit in site.search("anchor")] == [node]


def test_a_hit_has_a_score_a_snippet_and_an_outline(write):
    write({"a.md": "# A\n\n" + "filler " * 99 + "the anchor holds " + "filler " * 99})
    (hit,) = load().search("anchors", include_content="markdown", max_content_length=100)
    assert hit.score > 0 and "the anchor holds" in hit.snippet and len(hit.snippet) < 210
    assert hit.result["content_properties"]["content_truncated"]
    with pytest.raises(MdselError, match="1 to 150"):
        load().search("a", max_results=151)


def first(query, **options):
    return load().search(query, **options)[0].node.selector


@pytest.mark.parametrize(
    ("query", "selector"),
    [
        ("wintering", "cold::root"),
        ("frost", "cold::root"),
        ("plumbing", "cold::root"),
        ("hibernation", "cold::root"),
        ("heron", "a::#pictures"),
        ("otter", "a::#pictures"),
        ("C++", "a::#c[1]"),
        ("c#", "a::#c[2]"),
        ("C", "a::#c"),
        ("KILN_SERVER_NAME", "a::#start"),
        ("set KILN_SERVER_NAME", "a::#start"),
        ("--server-name", "a::#flags"),
        ("ตลาด", "a::#thai"),
        ("ຕະຫຼາດ", "a::#lao"),
        ("restore backups", "a::#how"),
        ("backups", "a::#how"),
    ],
)
def test_the_best_hit_comes_first(write, query, selector):
    sections = {
        "Pictures": '![A grey *heron*](h.png) <img src="o.png" alt="An otter">',
        "C": "A header.",
        "C++": "A class.",
        "C#": "An assembly.",
        "Kiln server name": "Set the kiln server name.",
        "Start": "Several variables are read at the start, and one of them is `KILN_SERVER_NAME`.",
        "Flags": "Several flags are read at the start, and one of them is `--server-name`.",
        "Thai": "วันนี้เราไปตลาดซื้อผลไม้",
        "Lao": "ມື້ນີ້ພວກເຮົາໄປຕະຫຼາດ",
        "Backups": "### How\n\nTo restore backups, stop the server and unpack them.",
    }
    write(
        {
            "mkdocs.yml": "nav: [{Hibernation: cold.md}]",
            "docs/a.md": "# A\n\n" + "".join(f"## {title} ##\n\n{text}\n\n" for title, text in sections.items()),
            "docs/cold.md": "---\ntitle: Wintering\ndescription: Against frost.\ntags: [plumbing]\n---\nDrain it.",
        }
    )
    assert first(query) == selector


def test_the_index_follows_a_changed_navigation_title(write):
    write({"mkdocs.yml": "nav: [{Heron: a.md}]", "docs/a.md": "# A"})
    assert first("heron") == "a::#a"
    write({"mkdocs.yml": "nav: [{Otter: a.md}]"})
    assert not load().search("heron") and first("otter") == "a::#a"


def test_a_snapshot_is_searched_by_its_titles_and_the_tags_that_its_site_shows(write, mdsel):
    write({"docs/a.md": "---\ntags: [plumbing]\n---\n# A"})
    for plugins, count in (("[]", 0), ("[tags]", 1)):
        write({"mkdocs.yml": f"nav: [{{Heron: a.md}}]\nplugins: {plugins}"})
        mdsel("export", "--out", "out")
        site = load("out/mdsel.json")
        assert site.search("heron") and len(site.search("plumbing")) == count
        assert not any(mdsel("diff", ".", "out/mdsel.json").data.values())


@pytest.mark.parametrize(
    ("query", "unmatched", "respelled"),
    [
        ("lockfile Zeppelin", ["Zeppelin"], {}),
        ("lokcfile", ["lokcfile"], {"lokcfile": "lockfile"}),
        ("olckfile pins", ["olckfile"], {"olckfile": "lockfile"}),
        ("lockfile_pins pinned_lockfile", ["pinned_lockfile"], {}),
        ("the lockfile pins versions, and relics", ["relics"], {}),
    ],
)
def test_unknown_words_are_reported_and_respelled(write, query, unmatched, respelled):
    write({"a.md": "# A\n\nThe lockfile pins versions, and relies on it."})
    hits = load().search(query)
    assert (len(hits), hits.unmatched_terms, hits.respelled) == (1, unmatched, respelled)


@pytest.mark.parametrize(
    ("query", "names"),
    [("NO BUILD", ["one"]), ("-build`", ["two"]), ("straße", ["strasse", "one"]), ("%", []), ('"', []), (" ", [])],
)
def test_exact_search(write, query, names):
    write({"a.md": "## One\n\nThere is no\nbuild in the Straße.\n\n## Two\n\nPass `--no-build`.\n\n## Strasse"})
    assert [hit.node.selector for hit in load().search(query, exact=True)] == [f"a::#{name}" for name in names]


def test_patterns_choose_pages(write, mdsel):
    write({"a.md": "# tide", "news/b.md": "# tide", "news/old/c.md": "# tide"})
    patterns = ("--include", "news/", "--exclude", "old")
    assert [hit["file"] for hit in mdsel("search", "tide", *patterns).data["results"]] == ["news/b.md"]
    assert [page["namespace"] for page in mdsel("index", *patterns).data["documents"]] == ["news/b"]
    assert [chunk["file"] for chunk in load().chunks(exclude="news/")] == ["a.md"]
    assert "No page matches 'docs/'" in mdsel("chunks", "--include", "docs/").err


@pytest.mark.parametrize("pattern", ["!", "[z-a]"])
def test_an_invalid_pattern_is_named(write, mdsel, pattern):
    write({"a.md": "# tide"})
    ran = mdsel("index", "--include", "a.md", "--include", pattern)
    assert ran.status == 2 and f"the pattern '{pattern}' does not follow the syntax of .gitignore" in ran.err
