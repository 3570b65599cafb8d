"""Resolve the placeholders that extensions leave in the tree's text to the HTML that they represent.

Python-Markdown keeps finished HTML, such as raw HTML or a rendered fence, in a list called the "stash". An index in
that list is a "slot". The tree has only a "placeholder", a marker with the slot's number between the control characters
STX and ETX. Escaped characters and some extensions use placeholders too, without a slot.
"""

import re
from xml.etree.ElementTree import Element

from markdown import Markdown
from markdown.extensions.footnotes import FN_BACKLINK_TEXT, NBSP_PLACEHOLDER
from markdown.util import AMP_SUBSTITUTE, HTML_PLACEHOLDER

from mdsel_ext.upstream import PLACEHOLDER, critic_marks

_FIRST_TAG = re.compile(r"</?([^ >]+)")


class Stash:
    """A copy of one conversion's stashed HTML, taken before attributes are added. It survives `Markdown.reset()`."""

    def __init__(self, md: Markdown) -> None:
        self._slots: list[object] = list(md.htmlStash.rawHtmlBlocks)
        self._serialize = md.serializer
        self._block_tags = frozenset(md.block_level_elements)
        # The HTML of the placeholders that have no slot.
        self._others = {AMP_SUBSTITUTE: "&", NBSP_PLACEHOLDER: "&#160;", FN_BACKLINK_TEXT: "&#8617;"}
        self._others.update(critic_marks(md))

    def html(self, slot: int) -> str:
        """Return a slot's HTML, which may contain more placeholders. An unknown slot is empty."""
        stashed = self._slots[slot] if slot < len(self._slots) else ""
        return self._serialize(stashed) if isinstance(stashed, Element) else str(stashed)

    def add(self, html: object) -> int:
        """Store any object whose `str()` is HTML, and return its slot."""
        self._slots.append(html)
        return len(self._slots) - 1

    def is_block_tag(self, tag: object) -> bool:
        return tag in self._block_tags

    def is_block(self, html: str) -> bool:
        """Return whether the HTML is block-level, so that Python-Markdown removes a `<p>` that contains only it."""
        tag = _FIRST_TAG.match(html)
        # A comment, `<?php`, `<@` and `<%` count as block-level.
        return tag is not None and (tag[1][0] in "!?@%" or tag[1].lower().rstrip("/") in self._block_tags)

    def restore(self, html: str) -> str:
        """Replace every placeholder with its HTML, recursively. Unknown placeholders are removed."""
        return PLACEHOLDER.sub(self._restored, html) if "\x02" in html else html

    def _restored(self, match: re.Match[str]) -> str:
        slot, code_point = match.groups()
        if slot:
            return self.restore(self.html(int(slot)))
        return f"&#{code_point};" if code_point else self._others.get(match[0], "")


def placeholder(slot: int) -> str:
    """Return the placeholder for a slot of the stash."""
    return HTML_PLACEHOLDER % slot
