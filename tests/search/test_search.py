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
        ("mast", ["masts", "rigging"]),
        ("runs", ["rigging"]),
        ("user name", ["rigging"]),
        ("GETUSERNAME", ["rigging"]),
        ("max_depth", ["rigging", "other"]),
        ("barnacle cafe", ["inner"]),
        ("関係", ["設定"]),
        ("設", ["設定"]),
        ('tall" OR NEAR(words:* ^\0', ["masts", "rigging"][:1]),
        ("it", ["other"]),
        ("?!", []),
        ("", []),
    ],
)
def test_search(write, query, names):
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


def test_a_hit(write):
    write({"a.md": "# A\n\n" + "filler " * 99 + "the anchor holds " + "filler " * 99})
    (hit,) = load().search("anchors", include_content="markdown", max_content_length=100)
    assert hit.score > 0 and "the anchor holds" in hit.snippet and len(hit.snippet) < 210
    assert hit.result["content_properties"]["content_truncated"]
    with pytest.raises(MdselError, match="1 to 150"):
        load().search("a", max_results=151)
