import pytest

from mdsel_ext.text.html import visible_text

LISTING = (
    '<details class="mkdocstrings-source"><summary>Source code in <code>boat.py</code></summary>'
    '<div class="highlight"><pre><span class="linenos">7</span>def row(): ...</pre></div></details>'
)


@pytest.mark.parametrize(
    ("heading", "content", "expected"),
    [
        ("", LISTING, "Source code in boat.pydef row(): ..."),
        ("<h2>row</h2>", LISTING, "row"),
        ("", f"<p>Row.</p>{LISTING}", "Row."),
        ("", f"{LISTING}<div>Members</div>", "Members"),
    ],
)
def test_a_source_listing_is_text_only_if_its_reference_has_nothing_else(heading, content, expected):
    html = f'<div class="doc doc-object">{heading}<div class="doc doc-contents">{content}</div></div>'
    assert visible_text(html) == expected
