"""Storing a page's HTML and element tree in a snapshot, for pages that cannot be rendered again from it."""

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from mdsel_ext.model.block import Block
from mdsel_ext.model.page import Page

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element


def stored_rendering(page: Page) -> dict[str, Any]:
    """Return the `html` and `tree` fields of a stored page.

    `html` has each block's HTML, with comments emptied. `tree` has a row for each element: its parent's row number
    (-1 for the root), tag, attributes, text and tail.
    """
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
    """A Rendering that reads the fields written by `stored_rendering`."""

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
            if elements:  # The first element is the root, which has no parent.
                elements[parent].append(element)
            elements.append(element)
        return elements[0]
