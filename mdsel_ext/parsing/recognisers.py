"""The table that maps HTML elements to block types, and the functions that read each type.

A read function fills in a draft, which is a block under construction. The draft's `content` is a list of visible text
and child drafts, and its `anchors` collect the ids found in that text. A GROUP draft only contains other blocks.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple, Protocol
from xml.etree.ElementTree import Element

from mdsel_ext.assembling.draft import GROUP, Draft
from mdsel_ext.parsing.visible import TextReader
from mdsel_ext.text.html import HEADING_TAGS


class TreeReader(Protocol):
    """The methods of `structure.Structure` that the read functions use."""

    text: TextReader

    def draft(self, type: str, element: Element) -> Draft:
        """Return an empty draft for the element, with its source position."""

    def content(self, element: Element, draft: Draft, title: Element | None = None) -> list[str | Draft]:
        """Return the text and blocks inside the element. The child `title` is read as text, not as a block."""

    def block(self, element: Element) -> list[Draft]:
        """Return the drafts for a block element. Their content may be filled in later."""


Read = Callable[[TreeReader, Draft, Element], None]


def _read_leaf(reader: TreeReader, draft: Draft, element: Element) -> None:
    """Read an element that contains only text."""
    draft.content = [reader.text.inside(element, draft.anchors)]


def _read_container(reader: TreeReader, draft: Draft, element: Element) -> None:
    """Read an element that can contain both text and blocks."""
    draft.content += reader.content(element, draft)


def _read_nothing(reader: TreeReader, draft: Draft, element: Element) -> None:
    """Leave the draft empty, because the element has no visible text."""


def _read_heading(reader: TreeReader, draft: Draft, element: Element) -> None:
    draft.type, draft.level = f"heading:{element.tag}", int(element.tag[1])
    draft.title = " ".join(reader.text.inside(element, draft.anchors).split())
    draft.content = [draft.title]


def _read_table(reader: TreeReader, draft: Draft, element: Element) -> None:
    """Read a table's cells as text. The cells of a table that was written as HTML can contain blocks too."""
    # A row is either a child of the table, or a child of its `<thead>`, `<tbody>` or `<tfoot>`.
    rows = [row for child in element for row in ([child] if child.tag == "tr" else child) if row.tag == "tr"]
    draft.rows = [[reader.text.inside(cell, draft.anchors) for cell in row] for row in rows]
    if draft.from_html:
        _read_container(reader, draft, element)
    else:
        draft.content = ["\n".join("\t".join(row) for row in draft.rows).strip()]


def _read_admonition(reader: TreeReader, draft: Draft, element: Element) -> None:
    draft.kind = next((name for name in classes_of(element) if name != "admonition"), None)
    titles = (child for child in element[:1] if child.tag == "summary" or "admonition-title" in classes_of(child))
    title = next(titles, None)
    if title is not None:
        draft.title = reader.text.inside(title, [])
    # A title in a `<p>` must not become a paragraph block. A `<summary>` never becomes a block.
    title_paragraph = title if title is not None and title.tag == "p" else None
    draft.content = reader.content(element, draft, title_paragraph)


def _read_tab_set(reader: TreeReader, draft: Draft, element: Element) -> None:
    """Read each tab of a set as a block. If the labels do not pair up with the bodies, read the set as HTML."""
    # With `alternate_style`, the labels share one wrapper and the bodies another. Otherwise all are direct children.
    label_parent = next((child for child in element if "tabbed-labels" in classes_of(child)), element)
    labels = label_parent.findall("label")
    bodies = [child for child in element if "tabbed-content" in classes_of(child)]
    if "tabbed-alternate" in classes_of(element):
        bodies = [body for wrapper in bodies for body in wrapper]
    if len(labels) != len(bodies) or not bodies:
        draft.type = "block:html"
        _read_container(reader, draft, element)
        return
    for label, body in zip(labels, bodies, strict=True):
        tab = reader.draft("block:tab", body)
        tab.title = reader.text.inside(label, tab.anchors)
        tab.id, tab.id_is_given = label.get("for"), False
        tab.markup.insert(0, label)
        tab.content = [tab.title, *reader.content(body, tab)]
        draft.content.append(tab)


def _read_definitions(reader: TreeReader, draft: Draft, element: Element) -> None:
    """Read a `<dl>`, making one block from each run of terms and the descriptions after them."""
    definition, terms, has_description = None, list[str](), False
    for child in element:
        if definition is None and child.tag not in ("dt", "dd"):
            draft.content += reader.block(child)
            continue
        if definition is None or (child.tag == "dt" and has_description):
            definition, terms = reader.draft("block:definition", child), []
            # The block goes on after this child, so keep only its start. `content[0]` is reserved for the terms' text.
            definition.markup, definition.content, definition.inner_starts = [], [""], []
            definition.last = definition.inner_last = None
            draft.content.append(definition)
        definition.markup.append(child)
        has_description = child.tag != "dt"
        if child.tag == "dt":
            # The parser treats a fence just above a term as another term, so a term can contain blocks.
            parts = reader.content(child, definition)
            terms += [part for part in parts if isinstance(part, str)]
            definition.content += [part for part in parts if not isinstance(part, str)]
            definition.title, definition.content[0] = next(iter(terms), None), "\n".join(terms)
        else:
            definition.content += reader.block(child)


class Recogniser(NamedTuple):
    """A rule that gives matching elements a block type and a function that reads them."""

    type: str
    read: Read
    tags: tuple[str, ...] = ()  # the tags that it matches; empty for any tag
    needs_class: str | None = None


# The first matching row wins, and the last row matches every element.
RECOGNISERS = (
    Recogniser("block:math", _read_leaf, needs_class="arithmatex"),
    Recogniser("block:paragraph", _read_leaf, ("p",)),
    Recogniser("block:item", _read_container, ("li",)),
    Recogniser("block:list", _read_container, ("ul", "ol")),
    Recogniser("heading", _read_heading, HEADING_TAGS),
    Recogniser("block:table", _read_table, ("table",)),
    Recogniser("block:blockquote", _read_container, ("blockquote",)),
    Recogniser("block:admonition", _read_admonition, ("details",)),
    Recogniser("block:admonition", _read_admonition, ("div",), "admonition"),
    Recogniser(GROUP, _read_tab_set, ("div",), "tabbed-set"),
    Recogniser(GROUP, _read_definitions, ("dl",)),
    Recogniser(GROUP, _read_container, ("dd", "summary", "figcaption", "thead", "tbody", "tfoot", "tr", "th", "td")),
    Recogniser("block:other", _read_leaf, ("hr",)),
    Recogniser("block:html", _read_nothing, ("script", "style")),
    Recogniser("block:html", _read_container),
)


def recognise(element: Element) -> Recogniser:
    """Return the first recogniser that matches the element."""
    return _recognise(element.tag, element.get("class") or "")


@lru_cache(maxsize=256)
def _recognise(tag: str, class_attribute: str) -> Recogniser:
    classes = class_attribute.split()
    for_tag = (row for row in RECOGNISERS if tag in row.tags or not row.tags)
    return next(row for row in for_tag if row.needs_class is None or row.needs_class in classes)


def classes_of(element: Element) -> list[str]:
    return (element.get("class") or "").split()
