"""The HTML and the tree of a page, for a snapshot whose reader could not make them again."""

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from mdsel_ext.model.block import Block
from mdsel_ext.model.page import Page

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element


def stored_rendering(page: Page) -> dict[str, Any]:
    """The tree is a row for each element: its parent's number, its tag, attributes, text and tail."""
    tree = page.rendering.tree()
    numbers = {element: number for number, element in enumerate(tree.iter())}
    parents = {child: numbers[parent] for parent in numbers for child in parent}
    return {
        "html": [re.sub(r"(?s)<!--.*?-->", "<!-- -->", page.rendering.html(block)) for block in page.blocks],
        "tree": [
            [parents.get(element, -1), element.tag, list(element.items()), element.text or "", element.tail or ""]
            for element in numbers
        ],
    }


class StoredRendering:
    def __init__(self, stored: Mapping[str, Any]) -> None:
        self._html: list[str] = stored["html"]
        self._rows = stored["tree"]

    def html(self, block: Block) -> str:
        return self._html[block.number]

    def tree(self) -> "Element":
        from xml.etree.ElementTree import Element

        elements: list[Element] = []
        for parent, tag, attributes, text, tail in self._rows:
            element = Element(tag, dict(attributes))
            element.text, element.tail = text or None, tail or None
            if elements:
                elements[parent].append(element)
            elements.append(element)
        return elements[0]
