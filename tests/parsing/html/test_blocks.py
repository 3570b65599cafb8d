import pytest

from mdsel_ext.parsing.html import page as page_module
from tests.parsing.html.reading import in_main, in_material, markdown


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<ul><li><p>a</p><ul><li><p>b</p></ul><li><p>c</p></ul>", "- a\n    - b\n- c"),
        ("<ol start=3><li>a<li>b</ol><ol><li>c</ol>", "3. a\n4. b\n\n<!-- -->\n\n1. c"),
        ("<ul>a<li>b</li><ul><li>c</ul></ul>", "- a\n- b\n    - c"),
        ("<table><caption>T</caption><tr><td>a<td>b|c</table>", "T\n\n|  |  |\n| --- | --- |\n| a | b\\|c |"),
        (
            "<table><tr><th colspan=2>a<tr><td rowspan=2><p>b<p>c<td>d<tr><td>e</table>",
            "| a |  |\n| --- | --- |\n| b<br>c | d |\n|  | e |",
        ),
        (
            "<ul role=tablist><li role=tab>A<li role=tab>B</ul><div><div role=tabpanel>a</div>"
            "<div role=tabpanel hidden>b</div></div>",
            '=== "A"\n\n    a\n\n=== "B"\n\n    b',
        ),
        ("<div class='tip custom-block'><p class=custom-block-title>TIP</p><p>a</div>", '!!! tip "TIP"\n\n    a'),
        (
            "<p><span class=katex><math><mi>x</mi><annotation encoding=application/x-tex>x_1</annotation></math>"
            "<span class=katex-html>x1</span></span>",
            "$x_1$",
        ),
        (
            "<p>a<sup><a href=#user-content-fn-n data-footnote-ref>1</a></sup><section class=footnotes><ol>"
            "<li id=user-content-fn-n><p>b <a href=#r data-footnote-backref>↩</a></ol></section>",
            "a[^n]\n\n[^n]: b",
        ),
        ("<p><code>list[<a href=u>Boat</a>]</code><iframe src=v title=Film></iframe>", r"list\[[`Boat`](u)\][Film](v)"),
        ("<p>(<em>str</em><em> | </em><em>None</em>)", "(*str | None*)"),
        ("<p><mdsel-verbatim>*a*</mdsel-verbatim>", r"\*a\*"),
    ],
)
def test_markdown(html, expected):
    assert markdown(in_main(html)) == expected


def test_a_table_keeps_the_code_blocks_in_its_cells():
    page = in_main("<table><tr><th>Use<tr><td><p>Run:</p><pre class=language-sh>a\n  b</pre></table>")
    (code,) = page.blocks_of("block:code")
    assert (code.path, code.lang, page.text_of(code)) == ("root/block:table[0]/block:code[0]", "sh", "a\n  b")


def test_nesting_that_the_parser_cannot_read_is_flattened():
    page = in_material("<ul><li><div><dl><dt id=t>a<dd><p>b<p>c</dl></div></ul>")
    assert (page.text.split(), page.warnings) == (["a", "b", "c"], [])
    assert "block:code" not in page.numbers
    assert "t" in page.named


def test_lost_text_is_reported(monkeypatch):
    monkeypatch.setattr(page_module.BlockConverter, "convert_p", lambda *args, **kwargs: "")
    assert "some text could not be converted" in in_main("<p>Lost</p>").warnings[0]


def test_the_tabs_asides_and_details_of_other_generators():
    tabs = "".join(f'<li><a role=tab href="#p{name}">{name}</a></li>' for name in "ab")
    page = in_main(
        f"<div><div><ul role=tablist>{tabs}</ul></div><div role=tabpanel>1</div><div role=tabpanel hidden>2</div></div>"
        "<aside class='starlight-aside starlight-aside--danger'><p class=starlight-aside__title>Care</p>3</aside>"
        "<details class='details_lb9f alert alert--info'><summary>More</summary>4</details>"
    )
    found = [(block.type, block.kind, block.title) for block in page.blocks[2:] if block.type != "block:paragraph"]
    assert found == [
        ("block:tab", None, "a"),
        ("block:tab", None, "b"),
        ("block:admonition", "danger", "Care"),
        ("block:admonition", "info", "More"),
    ]
