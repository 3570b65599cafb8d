import re
import tempfile
from pathlib import Path
from xml.etree.ElementTree import Element, tostring

import markdown
import pytest
from hypothesis import given
from markdown.treeprocessors import Treeprocessor

from mdsel_ext import MdselError, parse
from tests.generate import EXTENSIONS, pages_with_snippets


def rendered(node):
    # Highlighted blocks and sets of tabs are numbered by their Markdown instance.
    html = re.sub(r"__(tabbed|codelineno|span)[-_]\d+", "", node.excerpt(format="html", full=True).content)
    return node.selector, node.markdown, html, [tostring(element) for element in node.elements]


@given(pages_with_snippets())
def test_html_and_elements_are_those_of_the_live_conversion(generated):
    page, files, expanded = generated
    with tempfile.TemporaryDirectory() as folder:
        for name, text in files.items():
            Path(folder, name).write_text(text, "utf-8")
        options = {
            "extensions": [*EXTENSIONS, "pymdownx.snippets", "mdsel"],
            "extension_configs": {"pymdownx.snippets": {"base_path": folder}},
        }
        md, doc = markdown.Markdown(**options), parse(page, **options)
        md.convert(page)
    assert doc.select_one("document").markdown == expanded and doc.warnings == []
    assert [*map(rendered, doc.walk())] == [*map(rendered, md.mdsel.walk())]
    for node in doc.select("block:paragraph"):
        assert " ".join("".join(node.elements[0].itertext()).split()) == node.text


def test_only_a_block_missing_from_the_second_parse_fails_to_render():
    runs = []

    class Fickle(markdown.Extension, Treeprocessor):
        def extendMarkdown(self, md):
            md.treeprocessors.register(self, "fickle", 15)

        def run(self, root):
            runs.append(root)
            if len(runs) > 1:
                root[0] = Element("hr")

    doc = parse("one\n\ntwo", extensions=[Fickle()])
    assert doc.excerpt("block[1]", format="html").content == "<p>two</p>"
    for ask in (lambda: doc.excerpt("block[0]", format="html"), lambda: doc.tree):
        with pytest.raises(MdselError, match="differently a second time"):
            ask()
