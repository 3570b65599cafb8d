"""Extract the visible text and the anchors (the ids that a link can target) from the tree, or from raw HTML.

Text in the tree can contain placeholders, which start with the control character STX and stand for HTML that
Python-Markdown has set aside. `Stash.restore` puts that HTML back.
"""

import re
from collections.abc import Iterable
from xml.etree.ElementTree import Element

from mdsel_ext.parsing.stash import Stash
from mdsel_ext.text.html import (
    BREAK,
    DECORATION_LINK_CLASSES,
    EMOJI_CLASSES,
    HTML_TAG,
    anchors_of,
    collapsed,
    escape,
    unescape,
    without_invisible,
)

_TAG = re.compile(HTML_TAG)
_UNSEEN_CLASSES = frozenset({*DECORATION_LINK_CLASSES, "linenos"})


class TextReader:
    """A reader of visible text. A method that accepts `anchors` appends the ids that it finds to that list."""

    def __init__(self, stash: Stash, permalink_class: str) -> None:
        self._stash = stash
        # The toc option `permalink_class` may list several classes. One is enough to recognise a permalink.
        self._unseen_classes = _UNSEEN_CLASSES.union(permalink_class.split()[:1])

    def of_tree(self, pieces: Iterable[Element | str], anchors: list[str]) -> str:
        """Return the text of a sequence of strings and elements, ignoring the elements' tails."""
        parts: list[str] = []
        for piece in pieces:
            if isinstance(piece, str):
                parts.append(piece)
            else:
                self._collect(piece, parts, anchors)
        text = "".join(parts)
        return self.of_html(escape(text), anchors) if "\x02" in text else collapsed(unescape(text))

    def inside(self, element: Element, anchors: list[str]) -> str:
        """Return the text inside an element, without recording the element's own id."""
        return self.of_tree(pieces_of(element), anchors)

    def of_html(self, markup: str, anchors: list[str]) -> str:
        """Return the text of raw HTML."""

        def replace(tag: re.Match[str]) -> str:
            """Record the tag's anchors, and return the whitespace that replaces the tag."""
            anchors.extend(anchors_of(tag))
            return self._gap(tag["name"].lower())

        markup = without_invisible(self._stash.restore(markup))
        if "headerlink" in markup:
            markup = re.sub(r'<a [^<>]*class="headerlink"[^<>]*>[^<]*</a>', "", markup)
        return collapsed(unescape(_TAG.sub(replace, markup)))

    def of_attribute(self, value: str) -> str:
        """Return an attribute's value with its placeholders and entities resolved."""
        return unescape(self._stash.restore(value))

    def of_code(self, markup: str) -> str:
        """Return the body of a rendered code block, keeping its whitespace."""
        markup = self._stash.restore(markup)
        body = markup[max(markup.rfind("<pre"), 0) :]  # A title, or a `<pre>` of line numbers, may come first.
        body = re.sub(r'<span class="linenos[^"]*">[^<]*</span>', "", body)
        return unescape(_TAG.sub("", body)).strip("\n")

    def _gap(self, tag: str) -> str:
        """Return the separator that a tag puts in the text: a line break, a space or nothing."""
        if tag == "br":
            return BREAK
        return " " if self._stash.is_block_tag(tag) else ""

    def _collect(self, element: Element, parts: list[str], anchors: list[str]) -> None:
        """Append the element's visible text to `parts`, and its ids to `anchors`."""
        tag = element.tag
        if element.attrib:
            classes = (element.get("class") or "").split()
            if not self._unseen_classes.isdisjoint(classes):
                return
            anchor = element.get("id") or (element.get("name") if tag == "a" else None)
            if anchor and not anchor.startswith("fnref"):  # Skip the generated ids of references to footnotes.
                anchors.append(self.of_attribute(anchor))
            if tag == "img" and not EMOJI_CLASSES.isdisjoint(classes):
                parts.append(element.get("alt") or "")
        if tag in ("script", "style") or not isinstance(tag, str):  # A comment's tag is a function.
            return
        gap = self._gap(tag)
        parts.append(gap + (element.text or ""))
        for child in element:
            self._collect(child, parts, anchors)
            parts.append(child.tail or "")
        parts.append(gap.strip(BREAK))  # A block has a space on both sides, but a `<br>` breaks the line only once.


def pieces_of(element: Element) -> list[Element | str]:
    """Return the element's text, children and children's tails, in document order."""
    pieces: list[Element | str] = [element.text or ""]
    for child in element:
        pieces += child, child.tail or ""
    return pieces
