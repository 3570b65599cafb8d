"""Building an element tree from elements and pieces of raw HTML, whichever parser they come from."""

import re
from xml.etree.ElementTree import Element, SubElement

from mdsel_ext.text.html import HTML_TAG, VOID_TAGS, attributes_of, unescape

_TAG = re.compile(HTML_TAG)
# A tag, a comment, a declaration or a processing instruction.
_MARKUP = re.compile(rf"(?s){HTML_TAG}|<!--.*?(?:-->|\Z)|<[!?][^<>]*>")


class TreeBuilder:
    """A builder of the content of `top`. Unbalanced raw HTML cannot affect anything outside its own element."""

    def __init__(self, top: Element) -> None:
        self._open = [top]  # The open elements, outermost first.
        self._floors = [1]  # Raw HTML may close only the elements of `_open` from the last of these indexes on.

    def begin(self, tag: str, attributes: dict[str, str]) -> Element:
        """Open an element, which only `end` can close."""
        self._open.append(SubElement(self._open[-1], tag, attributes))
        self._floors.append(len(self._open))
        return self._open[-1]

    def begin_tag(self, html: str) -> Element:
        """Open the element of the first tag in some HTML, as `begin` does."""
        tag = _TAG.search(html)
        assert tag, "The HTML comes from the parser's own renderer."
        return self.begin(tag["name"], _attributes(tag))

    def end(self) -> None:
        """Close the element that `begin` opened, and any raw HTML left open inside it."""
        del self._open[self._floors.pop() - 1 :]

    def end_wrapper(self, kept: Element | None = None) -> Element:
        """Close an element that wraps raw HTML, and return it. If it has only one element, that takes its place.

        The element `kept` never takes its place.
        """
        self.end()
        parent = self._open[-1]
        wrapper = parent[-1]
        if len(wrapper) == 1 and not wrapper.text and not wrapper[0].tail and wrapper[0] is not kept:
            parent[-1] = wrapper[0]
        return parent[-1]

    def add_code(self, code: str, lang: str | None, id: str | None) -> Element:
        """Add a code block as plain `<pre><code>`, without highlighting, and return the `<pre>`."""
        pre = SubElement(self._open[-1], "pre", {"id": id} if id else {})
        SubElement(pre, "code", {"class": f"language-{lang}"} if lang else {}).text = code
        return pre

    def add_html(self, html: str) -> None:
        """Parse raw HTML into the open element, dropping comments and declarations."""
        done = 0
        for match in _MARKUP.finditer(html):
            self._add_text(html[done : match.start()])
            done = match.end()
            tag = (match["name"] or "").lower()
            if tag and not match["slash"]:
                element = SubElement(self._open[-1], tag, _attributes(match))
                if tag not in VOID_TAGS and not match["attributes"].endswith("/"):
                    self._open.append(element)
            elif tag:
                # Close the innermost element with this tag, and those inside it. Ignore a tag that closes nothing.
                for depth in reversed(range(self._floors[-1], len(self._open))):
                    if self._open[depth].tag == tag:
                        del self._open[depth:]
                        break
        self._add_text(html[done:])

    def _add_text(self, html: str) -> None:
        """Unescape text and append it to the open element."""
        parent = self._open[-1]
        if html and len(parent):
            parent[-1].tail = (parent[-1].tail or "") + unescape(html)
        elif html:
            parent.text = (parent.text or "") + unescape(html)


def _attributes(tag: re.Match[str]) -> dict[str, str]:
    return {name: unescape(value) for name, value, _ in attributes_of(tag)}
