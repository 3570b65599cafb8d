"""Arrange the content's elements in the ways that Markdown can nest them.

In the result, a container such as a list item has only blocks, and a paragraph, heading, term, title or cell has only
inline content. Elements that Markdown has no syntax for are replaced by their content. "Bare" text is text that was not
in a `<p>`.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

from mdsel_ext.parsing.html.content import PageContent
from mdsel_ext.parsing.html.footnotes import FOOTNOTE_TAG
from mdsel_ext.parsing.html.furniture import UNSEEN_TAG
from mdsel_ext.parsing.html.idioms import ADMONITION_TAG, TAB_TAG, TITLE_TAG, WRAPPER_TAG
from mdsel_ext.parsing.html.tree import Element, plain_text, raw_text
from mdsel_ext.parsing.html_syntax import VERBATIM_TAG
from mdsel_ext.text.html import HEADING_TAGS

MATH_TAG = "mdsel-math"

_LISTS = ("ul", "ol")
_LEAVES = frozenset({"p", "dt", TITLE_TAG, *HEADING_TAGS})
_CONTAINERS = frozenset({*_LISTS, "blockquote", "table", ADMONITION_TAG, TAB_TAG, WRAPPER_TAG, FOOTNOTE_TAG})
_BLOCKS = frozenset(
    {
        *(*_LEAVES, *_CONTAINERS, "li", "dl", "dd", "tr", "td", "th", "caption", "pre", "hr", "div", "section"),
        *("article", "aside", "header", "footer", "main", "figure", "figcaption", "form", "fieldset", "legend"),
        *("address", "center", "summary", "hgroup", "menu", "dialog", "body", "textarea"),
    }
)
# The inline elements that are kept, and the tag that each gets.
_INLINE = {
    **{tag: tag for tag in ("a", "em", "strong", "code", "del", "ins", "mark", "sub", "sup")},
    "i": "em",
    "b": "strong",
    "s": "del",
    "strike": "del",
    "kbd": "code",
    "samp": "code",
    "tt": "code",
}
_PLAYERS = ("iframe", "video", "audio", "embed")
# The attributes of blocks that the converter reads. The second row has those that the earlier steps added.
_ATTRIBUTES = frozenset(
    {
        *("class", "start", "colspan", "rowspan", "style", "align"),
        *("language", "title", "marker", "kind", "label", "tag"),
    }
)


@dataclass(slots=True, eq=False)
class Nested:
    """An element of the arranged tree."""

    tag: str
    attributes: dict[str, str] = field(default_factory=dict)
    children: list["Nested | str"] = field(default_factory=list)
    id: str = ""
    anchors: list[str] = field(default_factory=list)  # The other ids that lead to this block.

    def text(self) -> str:
        return "".join(child if isinstance(child, str) else child.text() for child in self.children)

    def elements(self) -> list["Nested"]:
        return [child for child in self.children if not isinstance(child, str)]

    def walk(self) -> Iterator["Nested"]:
        """Yield this element and its descendants, in document order."""
        waiting = [self]
        while waiting:
            yield (element := waiting.pop())
            waiting += reversed(element.elements())

    def last(self, *tags: str) -> "Nested | None":
        """Return the last child, if it has one of these tags."""
        child = self.children[-1] if self.children else ""
        return child if isinstance(child, Nested) and child.tag in tags else None

    def is_blank(self) -> bool:
        return all(child.isspace() if isinstance(child, str) else child.tag == "br" for child in self.children)


class Nester:
    """The builder of the arranged tree, which is its `root`.

    With `is_flat`, a container inside another is replaced by its content. Python-Markdown parses that without fail.
    """

    def __init__(self, content: PageContent, is_flat: bool = False) -> None:
        self.root = Nested("div")
        self._is_mkdocs, self._is_flat = content.is_mkdocs, is_flat
        self._open = [self.root]  # The containers around the current position.
        self._bare: Nested | None = None  # The paragraph that collects bare text, until the next block.
        self._anchors: list[str] = []  # The ids that wait for the next block.
        self._link = ""  # The URL of a link around blocks, which waits for the first text inside it.
        self._ids = {element.get("id") for element in content.element.iter("input")}
        self._has_blocks: set[Element] = set()
        for block in content.element.iter(*_BLOCKS):
            parent = block.getparent()
            while parent is not None and parent not in self._has_blocks:
                self._has_blocks.add(parent)
                parent = parent.getparent()
        self._read_blocks(content.element)
        self._end_bare()
        self.root.anchors = self._anchors
        self.root.children = [*reversed(list(_without_needless_unseen(self.root.elements())))]

    def _read_blocks(self, element: Element) -> None:
        """Add the element's content to the innermost open container."""
        self._add_bare(element.text)
        for child in element:
            if child.tag in _BLOCKS:
                self._end_bare()
                self._read_block(child)
                self._end_bare()
            elif child.tag == VERBATIM_TAG and (child.text or "").startswith(("$$", "\\[")):
                self._end_bare()
                self._add(Nested(MATH_TAG, {"tex": raw_text(child).strip()[2:-2]}))
            elif child.tag == UNSEEN_TAG and not self._bare and len(self._open) == 1:
                self.root.children.append(Nested(UNSEEN_TAG))
            elif child in self._has_blocks:
                self._anchors += _ids_of(child)
                self._read_around_blocks(child)
            else:
                self._bare = self._bare or Nested("p", {"bare": ""})
                self._read_inline(child, self._bare, self._bare)
            self._add_bare(child.tail)

    def _read_around_blocks(self, element: Element) -> None:
        """Read an inline element that contains blocks. If it is a link, such as a card, its first text gets the URL."""
        if element.tag != "a" or not _is_kept(element, self._open[-1]):
            self._read_blocks(element)
            return
        self._end_bare()
        self._link = element.get("href", "")
        self._read_blocks(element)
        self._end_bare()
        self._link = ""

    def _add_bare(self, text: str | None) -> None:
        if text and (self._bare or not text.isspace()):
            self._bare = self._bare or Nested("p", {"bare": ""})
            self._bare.children.append(text)

    def _end_bare(self) -> None:
        bare, self._bare = self._bare, None
        if bare and bare.is_blank():
            self._anchors += bare.anchors
        elif bare:
            self._add(bare)

    def _read_block(self, element: Element) -> None:
        tag, parent = str(element.tag), self._open[-1]
        attributes = {name: value for name, value in element.items() if name in _ATTRIBUTES}
        block = Nested(tag, attributes, id=element.get("id", ""))
        if tag == "hr" or (tag == "pre" and (f"{element.text or ''}{element.get('title', '')}").strip()):
            block.attributes["code"] = element.text or ""
            self._add(block)
        elif tag in _LEAVES and not (tag == "p" and element in self._has_blocks):
            self._read_leaf(element, block)
        elif tag in ("td", "th") and parent.tag in ("tr", "table") and "has-blocks" not in parent.attributes:
            self._read_content(element, block, block)
            self._add(block)
        elif self._is_container(element, parent):
            self._read_container(element, block)
        else:
            self._anchors += _ids_of(element)
            if tag == "p":  # The text before the first block is an ordinary paragraph.
                self._bare = Nested("p")
            self._read_blocks(element)

    def _read_leaf(self, element: Element, block: Nested) -> None:
        parent = self._open[-1]
        is_title = block.tag == TITLE_TAG and parent.tag in (ADMONITION_TAG, TAB_TAG) and not parent.children
        if (block.tag == TITLE_TAG and not is_title) or (block.tag == "dt" and not self._may_be_term(element)):
            block.tag = "p"
        self._read_content(element, block, block)
        # A block that has only an anchor or an icon still counts in the selectors of the source.
        is_counted = self._is_mkdocs and (block.id or any(block.tag != "p" or e.tag != UNSEEN_TAG for e in element))
        if is_title or is_counted or not block.is_blank():
            self._add(block)
        else:
            self._anchors += [*_ids_of(element), *block.anchors]

    def _may_be_term(self, term: Element) -> bool:
        """Return whether a definition can start here. In a list item, Python-Markdown allows it only one block."""
        if self._is_flat or self._open[-1].tag != "li":
            return not self._is_flat or len(self._open) == 1
        description = term.getnext()
        if description is None or not (blocks := list(islice(description.iterdescendants(*_BLOCKS), 2))):
            return True
        return len(blocks) == 1 and blocks[0].tag == "p" and plain_text(blocks[0]) == plain_text(description)

    def _is_container(self, element: Element, parent: Nested) -> bool:
        tag = element.tag
        if tag == "li":
            return parent.tag in _LISTS
        if tag in ("tr", "td", "th"):
            return parent.tag == "table" or (parent.tag == "tr" and tag != "tr")
        if tag == "table":
            return parent.tag not in ("table", "tr")
        if tag == "dd":
            return bool(parent.last("dt", "dd")) or _is_in_open_description(element, parent)
        return tag in _CONTAINERS and not (self._is_flat and len(self._open) > 1)

    def _read_container(self, element: Element, block: Nested) -> None:
        parent = self._open[-1]
        if block.tag == "table":
            # Markdown's tables cannot have code blocks or headings. HTML's can, but only outside other containers.
            has_blocks = next(element.iter("pre", *HEADING_TAGS), None) is not None
            if has_blocks and len(self._open) == 1 and not self._is_flat:
                block.attributes["has-blocks"] = ""
        elif block.tag == "tr":
            block.attributes = parent.attributes
        elif block.tag == TAB_TAG and element.get("button") in self._ids:
            block.id = element.get("button", block.id)
        if block.tag == "dd" and _is_in_open_description(element, parent):
            self._open[-2].children.append(block)
        else:
            parent = self._add(block)
        self._open.append(block)
        self._read_blocks(element)
        self._end_bare()
        self._open.pop()
        if not block.children and block.tag in (*_LISTS, "blockquote", "table", "tr") and parent.last(block.tag):
            parent.children.pop()
            self._anchors += filter(None, [block.id, *block.anchors])

    def _add(self, block: Nested) -> Nested:
        """Add a block to the innermost container that may have it, and return that container."""
        parent = self._open[-1]
        if block.tag not in ("tr", *_LISTS, TITLE_TAG) or len(self._open) == 1:
            block.anchors[:0], self._anchors = self._anchors, []
        if self._link and block.tag in _LEAVES and not block.is_blank():
            if not any(inner.tag == "a" for inner in block.walk()):
                block.children = [Nested("a", {"href": self._link}, block.children)]
            self._link = ""
        if parent.tag in _LISTS and block.tag != "li":
            parent = _last_or_new(parent, "li")
        elif parent.tag == "table" and block.tag in ("td", "th"):
            table, parent = parent, _last_or_new(parent, "tr")
            parent.attributes = table.attributes
        elif parent.tag in ("table", "tr") and block.tag not in ("tr", "td", "th"):
            # A caption goes before its table, and so does anything else that is outside the cells.
            parent = next(outer for outer in reversed(self._open) if outer.tag not in ("table", "tr"))
            parent = _last_or_new(parent, "li") if parent.tag in _LISTS else parent
            parent.children.insert(-1, block)
            return parent
        parent.children.append(block)
        return parent

    def _read_content(self, element: Element, parent: Nested, leaf: Nested) -> None:
        """Add the element's content to `parent`, which is the block `leaf` or an inline element inside it."""
        if element.text:
            parent.children.append(element.text)
        for child in element:
            self._read_inline(child, parent, leaf)
            if child.tail:
                parent.children.append(child.tail)

    def _read_inline(self, element: Element, parent: Nested, leaf: Nested) -> None:
        tag, children = str(element.tag), parent.children
        if tag == "input":
            self._read_checkbox(element, leaf)
            return
        leaf.anchors += _ids_of(element)
        if tag in _BLOCKS or tag == "br":
            self._read_as_lines(element, parent, leaf)
        elif tag == VERBATIM_TAG:
            children += [Nested(tag, children=[text])] if (text := raw_text(element)) else []
        elif tag == "img":
            attributes = {name: element.get(name, "") for name in ("src", "alt", "title")}
            children.append(Nested(tag, attributes) if attributes["src"] else attributes["alt"])
        elif tag in _PLAYERS and (url := next((e.get("src") for e in element.iter() if e.get("src")), None)):
            children.append(Nested("a", {"href": url}, [element.get("title") or url]))
            if tag == "embed":  # libxml2 takes what follows this element for its content.
                self._read_content(element, parent, leaf)
        elif _INLINE.get(tag) in ("em", "strong") and (previous := parent.last(_INLINE[tag])):
            self._read_content(element, previous, leaf)  # Sphinx emphasises each word of a type on its own.
        elif tag in _INLINE and _is_kept(element, parent):
            inline = Nested(_INLINE[tag], {"href": element.get("href", "")} if tag == "a" else {})
            self._read_content(element, inline, leaf)
            children += inline.children if inline.is_blank() else [inline]
        else:
            self._read_content(element, parent, leaf)

    def _read_as_lines(self, element: Element, parent: Nested, leaf: Nested) -> None:
        """Add a line break, or a block in a place that allows only inline content."""
        gap = Nested("br") if leaf.tag in ("p", "td", "th") and parent.tag != "code" else " "
        parent.children.append(gap)
        if element.tag == "pre":
            for line in filter(str.strip, [element.get("title", ""), *(element.text or "").split("\n")]):
                parent.children += Nested("code", children=[line]), gap
        elif element.tag != "br":
            self._read_content(element, parent, leaf)
            parent.children.append(gap)

    def _read_checkbox(self, element: Element, leaf: Nested) -> None:
        item = self._open[-1]
        if element.get("type") == "checkbox" and item.tag == "li" and not item.children and leaf.is_blank():
            item.attributes["task"] = "[ ]" if element.get("checked") is None else "[x]"


def _without_needless_unseen(blocks: list[Nested]) -> Iterator[Nested]:
    """Yield the blocks in reverse. An unseen one is kept only if it counts in the selector of a later wrapper."""
    is_counted = False
    for block in reversed(blocks):
        if block.tag == WRAPPER_TAG or block.tag in HEADING_TAGS:
            is_counted = block.tag == WRAPPER_TAG
        if is_counted or block.tag != UNSEEN_TAG:
            yield block


def _ids_of(element: Element) -> list[str]:
    """Return the names by which a link can target the element."""
    names = (element.get("id"), element.get("name") if element.tag == "a" else None)
    return [name for name in names if name]


def _is_kept(element: Element, parent: Nested) -> bool:
    """Return whether an inline element has any effect that Markdown can express."""
    if element.tag == "a":
        return parent.tag != "a" and bool(re.match(r"(?i)\s*+(?!javascript:)\S", element.get("href", "")))
    return parent.tag not in ("code", _INLINE[str(element.tag)])


def _is_in_open_description(element: Element, parent: Nested) -> bool:
    """Return whether a `<dd>` is inside the one before it. libxml2 does that if the end tag was omitted."""
    return parent.tag == "dd" and (outer := element.getparent()) is not None and outer.tag == "dd"


def _last_or_new(parent: Nested, tag: str) -> Nested:
    if not (child := parent.last(tag)):
        parent.children.append(child := Nested(tag))
    return child
