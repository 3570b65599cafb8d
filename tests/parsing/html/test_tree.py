import time

import pytest

from mdsel_ext import MdselError
from tests.parsing.html.reading import in_main, markdown


@pytest.mark.parametrize("tags", ["<div>" * 300, "<div>" * 100_000, "<b>x" * 5_000, "<blockquote>" * 120])
def test_deep_nesting_is_an_error(tags):
    with pytest.raises(MdselError) as caught:
        in_main(f"{tags}text")
    assert caught.value.code == "TOO_DEEP"


def test_control_characters_are_removed():
    assert in_main("<p>a\x00b\x01 c&#2;d&#x1f;e\uffff<pre>\x010\x02</pre>").text == "ab c d e\n\n0"


def test_a_huge_attribute_loses_no_text():
    assert in_main(f'<p data-x="{"x" * 11_000_000}">Before<p>After').text == "Before\n\nAfter"


def test_end_tags_may_be_omitted():
    page = in_main(
        "<p>a<details class=tip><summary>b</summary><p>c</details><ul><li>d<li>e</ul>"
        f"<dl><dt>f<dd>g<dd>h</dl><table><tr><th>i<tr><td>j</table><p>{'k<wbr>' * 300}"
    )
    blocks = ["a", '??? tip "b"', "    c", "- d\n- e", "f\n:   g\n:   h", "| i |\n| --- |\n| j |", "k" * 300]
    assert markdown(page) == "\n\n".join(blocks)


def test_a_title_ends_at_the_next_block():
    page = in_main("<div class=admonition><p class=admonition-title>a<details><summary>b</summary></details>c</div>")
    assert markdown(page) == '!!! note "a"\n\n    ??? "b"\n\n    c'


@pytest.mark.parametrize(("start", "item"), [("<ol>", "<li>a"), ("<table>", "<tr><td>a<td>b")])
def test_time_grows_linearly(start, item):
    def seconds(count):
        before = time.process_time()
        assert in_main(start + item * count).text.count("a") == count
        return time.process_time() - before

    assert seconds(8_000) < 30 * seconds(800)
