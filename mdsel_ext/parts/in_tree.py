"""Matching a page's parts (its rows, cells, links and images) with their elements in its annotated HTML tree."""

import copy
import json
from collections import defaultdict, deque
from collections.abc import Iterator
from xml.etree.ElementTree import Element, tostring

from mdsel_ext.errors import MdselError
from mdsel_ext.model.block import Block, Part
from mdsel_ext.model.page import Page
from mdsel_ext.parts.index import parts_of
from mdsel_ext.text.html import DECORATION_LINK_CLASSES

_GENERATED_LINK_CLASSES = frozenset({*DECORATION_LINK_CLASSES, "toclink"})
_URL_ATTRIBUTES = {"a": "href", "img": "src"}


def elements_of_parts(page: Page, tree: Element) -> dict[Part, Element]:
    """Return the element of each part. A part is left out if an extension has turned it into something else.

    Rows and cells are matched by position. Links and images are matched by URL, in order.
    """
    # A block's element has this attribute, which is a JSON list that starts with the block's number.
    by_number = {json.loads(data)[0]: element for element in tree.iter() if (data := element.get("data-mdsel-node"))}
    elements: dict[Part, Element] = {}
    for table in page.blocks_of("block:table"):
        body = by_number[table.number].iterfind(".//tbody/tr") if table.number in by_number else ()
        for row, element in zip(_parts_under(page, "row", table), body, strict=False):
            elements[row] = element
            elements.update(zip(_parts_under(page, "cell", row), element, strict=False))
    # The tree does not keep footnotes in source order, so the links in each footnote are matched separately.
    notes = page.blocks_of("block:footnote")
    footnote_starts = {by_number[note.number]: note.first for note in notes if note.number in by_number}
    # The elements that no part has claimed yet, by tag, URL and the first line index of their footnote.
    unmatched: dict[tuple[str, str, int | None], deque[Element]] = defaultdict(deque)
    for element, footnote in _link_elements(tree, footnote_starts):
        unmatched[element.tag, element.get(_URL_ATTRIBUTES[element.tag], ""), footnote].append(element)
    for type, tag in (("link", "a"), ("image", "img")):
        for part in sorted(parts_of(page, type).all, key=lambda part: part.content.start):
            if candidates := unmatched[tag, part.content.url or "", part.footnote_start()]:
                elements[part] = candidates.popleft()
    return elements


def html_of(page: Page, part: Part) -> str:
    """Return the HTML of a part, or raise CONVERSION_FAILED if the tree has no element for it."""
    element = page.derived(_rendered_elements).get(part)
    if element is None:
        message = f"{page.selector_of(part)} has no HTML because an extension rewrote it. Request it as Markdown."
        raise MdselError("CONVERSION_FAILED", message)
    detached = copy.deepcopy(element)
    detached.tail = None
    return tostring(detached, "unicode", method="html")


def _rendered_elements(page: Page) -> dict[Part, Element]:
    return elements_of_parts(page, page.rendering.tree())


def _parts_under(page: Page, type: str, scope: Block) -> Iterator[Part]:
    parts, indexes = parts_of(page, type).under(scope)
    return (parts[index] for index in indexes)


def _link_elements(tree: Element, footnote_starts: dict[Element, int]) -> Iterator[tuple[Element, int | None]]:
    """Yield each link and image element in document order, with the first line index of its footnote or None.

    Links that extensions generate, such as permalinks and the table of contents, are skipped.
    """
    stack: list[tuple[Element, int | None]] = [(tree, None)]
    while stack:
        element, footnote = stack.pop()
        footnote, classes = footnote_starts.get(element, footnote), element.get("class", "").split()
        if element.tag in _URL_ATTRIBUTES and _GENERATED_LINK_CLASSES.isdisjoint(classes):
            yield element, footnote
        if "toc" not in classes:
            stack += ((child, footnote) for child in reversed(element))
