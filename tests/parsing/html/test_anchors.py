import json
import subprocess
import sys

import pytest

from mdsel_ext.api.document import Document
from mdsel_ext.model.page import Provenance
from mdsel_ext.model.record import from_record, to_record
from mdsel_ext.selectors.elements import select_elements
from tests.parsing.html.reading import ids, in_main, markdown, parser

HTML = """
<h1>No id</h1><h2 id="v12">V1.2</h2><p id="first">A <a name="inner"></a>b</p><span id="old"></span>
<section id="given"><span id="label"></span><h2>Title<a href="#given">#</a></h2>
<dl><dt id="Boat.__init__">a<dt id="second">b<dd>c</dl><table><tr id="row"><td>d</table>
<div class="tabbed-set"><label>Tab</label><div class="tabbed-content">e</div></div></section>
"""


def test_blocks_have_only_the_ids_of_the_html():
    page = in_main(HTML)
    assert ids(page) == {
        "#v1.2": "v12",
        "#v1.2/block:paragraph[0]": "first",
        "#given": "given",
        "#given/block:definition[0]": "Boat.__init__",
    }
    assert [line for line in markdown(page).split("\n") if "#" in line] == ["# No id", "## V1.2", "## Title {#given}"]
    assert "__tabbed_1_1" not in page.named


@pytest.mark.parametrize(
    ("name", "path"),
    [
        ("v12", "#v1.2"),
        ("inner", "#v1.2/block:paragraph[0]"),
        ("old", "#given"),
        ("label", "#given"),
        ("second", "#given/block:definition[0]"),
        ("row", "#given/block:table[0]"),
    ],
)
def test_a_name_finds_its_block_in_a_stored_page_and_in_its_tree(name, path):
    record = json.loads(json.dumps(to_record(in_main(HTML))))
    document = Document(from_record(record, Provenance(parser().render)))
    assert document.select_one(f"#{name}").selector == f"page::{path}"
    assert select_elements(document.tree, f"#{name}")[0].get("data-mdsel") == path


def test_html_excerpts_can_be_rendered():
    excerpt = Document(in_main(HTML)).select_one("#first").excerpt(format="html")
    assert excerpt.content == "<p>A b</p>"


def test_the_extensions_can_be_imported_without_a_parser():
    code = "import sys, mdsel_ext.parsing.html.extensions; print({'lxml', 'bs4', 'markdown'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
