"""Running selectors on an ElementTree without its page, using `data-mdsel` attributes that describe each node.

`describe` and `describe_parts` write the attributes, and `AnnotatedTree` reads them back. A "part" is a row, cell, link
or image. The "root" is the content before the first heading, not the tree's top element.
"""

from __future__ import annotations

import json
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from itertools import takewhile
from typing import NamedTuple
from xml.etree.ElementTree import Element, ElementTree

from mdsel_ext.errors import bad_argument
from mdsel_ext.model.block import PART_TYPES, Block, Part, PartContent, heading_level, link_blocks
from mdsel_ext.model.page import Page
from mdsel_ext.model.source import Source
from mdsel_ext.parts.in_tree import elements_of_parts
from mdsel_ext.parts.index import PartIndex, PartList
from mdsel_ext.selectors.addresses import read_selector
from mdsel_ext.selectors.lookup import OnePage, find
from mdsel_ext.selectors.pins import pin_of
from mdsel_ext.selectors.syntax import Selector

_PLAIN_FIELDS = ("type", "title", "id", "lang", "kind")


class _NodeData(NamedTuple):
    """The JSON array in a `data-mdsel-node` attribute. All but `pin` are fields of `Block`."""

    number: int
    stop: int
    text_start: int
    text_end: int
    pin: str
    names: Sequence[tuple[int, str]]


def describe(page: Page, tree: Element, elements: dict[int, Element]) -> None:
    """Add the attributes that `AnnotatedTree` reads to a page's tree.

    `elements` maps block numbers to each block's first element.
    """
    for number, element in elements.items():
        block = page.blocks[number]
        element.attrib.update({"data-mdsel": block.path, "data-mdsel-words": str(block.word_count)})
        values = {field: getattr(block, field) for field in _PLAIN_FIELDS}
        element.attrib.update({f"data-mdsel-{field}": value for field, value in values.items() if value is not None})
        element.set("data-mdsel-node", _pack(page, block))
    tree.set("data-mdsel-namespace", page.namespace)
    tree.set("data-mdsel-text", page.text)
    tree.set("data-mdsel-node", _pack(page, page.blocks[0]))
    if "root" in page.numbers:
        tree.set("data-mdsel-root", _pack(page, page.blocks[1]))


def describe_parts(page: Page, tree: Element) -> None:
    """Add attributes for rows, cells, links and images to a tree that `describe` has already annotated."""
    for part, element in elements_of_parts(page, tree).items():
        _, *content = part.content  # The Markdown is not stored.
        fields = [part.type, part.ordinal, part.number, part.path, part.title, pin_of(page, part), *content]
        element.set("data-mdsel-part", json.dumps(fields, ensure_ascii=False))


def _pack(page: Page, block: Block) -> str:
    """Return the JSON for a block's `data-mdsel-node` attribute."""
    data = _NodeData(block.number, block.stop, block.text_start, block.text_end, pin_of(page, block), block.names)
    return json.dumps(data, ensure_ascii=False)


class AnnotatedTree:
    """A page rebuilt from nothing but the attributes of its tree, with the element of each node.

    `page` has blocks, text and pins, which is enough to resolve selectors, but it has no Markdown.
    """

    def __init__(self, tree: Element) -> None:
        namespace = tree.get("data-mdsel-namespace")
        if namespace is None:
            raise bad_argument("This tree has no selectors. Pass the whole `tree` of a Document, or a copy of it.")
        self.tree = tree
        self._positions = {child: (parent, index) for parent in tree.iter() for index, child in enumerate(parent)}
        packed = [(text, element) for element in tree.iter() if (text := element.get("data-mdsel-node"))]
        if root := tree.get("data-mdsel-root"):  # The root has no element of its own, so it gets a stand-in.
            packed.append((root, Element("root", {"data-mdsel-type": "root", "data-mdsel": "root"})))
        described = [(_NodeData(*json.loads(text)), element) for text, element in packed]
        described.sort(key=lambda pair: pair[0].number)
        # This maps each block's number in the original page to its number in `self.page`.
        self.numbers = {data.number: number for number, (data, _) in enumerate(described)}
        self._elements = [element for _, element in described]

        # Blocks are renumbered because the caller may have removed some elements from the tree.
        old_numbers = list(self.numbers)
        rows = []  # The values of `STORED_FIELDS` for each block. The word count is left at 0.
        for (_, stop, text_start, text_end, _, names), element in described:
            type, title, id, lang, kind = (element.get(f"data-mdsel-{field}") for field in _PLAIN_FIELDS)
            path, stop = element.get("data-mdsel", "document"), bisect_left(old_numbers, stop)
            rows.append([type or "document", stop, names, path, text_start, text_end, 0, title, id, lang, kind])
        source = Source.of_text(namespace, f"{namespace}.md", "", "")
        pins = {number: data.pin for number, (data, _) in enumerate(described)}
        self.page = Page(source, link_blocks(rows), tree.get("data-mdsel-text", ""), stored_pins=pins)
        self.part_elements: dict[str, Element] = {}  # The element of each part, by the part's path.
        self._read_parts()

    def _read_parts(self) -> None:
        """Fill the page's part index from the tree's attributes, since there is no Markdown to scan."""
        described = [
            (json.loads(text), element) for element in self.tree.iter() if (text := element.get("data-mdsel-part"))
        ]
        # Sort by the first two fields, type and ordinal, so that a row is made before its cells.
        described.sort(key=lambda pair: (PART_TYPES.index(pair[0][0]), pair[0][1]))
        known = self.page.derived(PartIndex).known
        known.update({type: PartList() for type in PART_TYPES})
        parts: dict[str, Part] = {}
        for (type, ordinal, block_number, path, title, pin, text, start, end, url), element in described:
            if (number := self.numbers.get(block_number)) is not None:
                parent = parts.get(path.rpartition("/")[0]) or self.page.blocks[number]
                part = parts[path] = Part(number, parent, type, number, path=path, title=title)
                known[type].add(part.with_content(PartContent("", text, tuple(start), tuple(end), url), ordinal))
                part.stored_pin, self.part_elements[path] = pin, element

    def elements(self, number: int) -> list[Element]:
        """Return the elements of the block with this number in `self.page`.

        A section or definition consists of its first element and some of the siblings that follow it.
        """
        block, element = self.page.blocks[number], self._elements[number]
        if block.type == "document":
            return list(self.tree)
        if block.type == "root":
            return _leading_members(self.tree, "heading:h6")  # Like an h6 section, the root ends at any heading.
        if not (block.is_section or block.type == "block:definition"):
            return [element]
        parent, index = self._positions[element]
        return [element, *_leading_members((parent[at] for at in range(index + 1, len(parent))), block.type)]


def _leading_members(siblings: Iterable[Element], type: str) -> list[Element]:
    """Return the leading siblings that belong to a section or definition of this type.

    A section ends at the next heading of the same or a higher level, and a definition at the next definition. The
    generated list of footnotes belongs to neither.
    """

    def belongs(element: Element) -> bool:
        other = element.get("data-mdsel-type", "")
        if type == "block:definition":
            return other != type
        return not 0 < heading_level(other) <= heading_level(type)

    members = takewhile(belongs, siblings)
    return [element for element in members if element.get("class") != "footnote" or element.get("data-mdsel")]


def select_elements(tree: Element | ElementTree[Element], selector: str | Selector) -> list[Element]:
    """Return the elements of the nodes that the selector matches.

    `tree` must be the `tree` of a Document, or a copy of it. Any other tree raises BadArgument.
    """
    annotated = AnnotatedTree(tree.getroot() if isinstance(tree, ElementTree) else tree)
    pages = OnePage(annotated.page)
    selector = read_selector(pages, selector)
    elements = []
    for _, node, _ in find(pages, selector._replace(heading=None)):
        of_node = [annotated.part_elements[node.path]] if isinstance(node, Part) else annotated.elements(node.number)
        elements += without_heading_element(of_node) if selector.heading else of_node
    return list(dict.fromkeys(elements))


def without_heading_element(elements: list[Element]) -> list[Element]:
    """Return the elements without the first one, if that is a heading."""
    return elements[1:] if elements and heading_level(elements[0].get("data-mdsel-type", "")) else elements
