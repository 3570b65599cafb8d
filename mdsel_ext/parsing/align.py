"""Step two of finding source lines: where each line that the block parser gets stands in the source.

Preprocessors change whitespace, and swap fences and raw HTML for placeholders. So the source is read
with its spaces and tabs taken out, and each placeholder is read as what it replaced. Where an unknown
preprocessor rewrote the text, lines that are unique on both sides bring the reading back on course.
"""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import accumulate
from xml.etree.ElementTree import Element

from markdown.util import HTML_PLACEHOLDER_RE

from mdsel_ext.parsing import critic
from mdsel_ext.text.margins import FENCE
from mdsel_ext.text.sequences import anchors

Span = tuple[int, int]

_FENCE = re.compile(FENCE)
_TAG_REST = re.compile(r"""(?:"[^"]*"|'[^']*'|[^'">])*+>|[^>]*>""")
_CONTROLS = re.compile("[\x01-\x04]")
# How far ahead to look for text after a mismatch, so that many mismatches stay cheap.
_REACH = 5_000


class Sheet:
    """A text that the block parser gets, with the source span of each line; None for a blank or foreign one."""

    def __init__(self, lines: Sequence[str]) -> None:
        self.lines = lines
        self.spans: list[Span | None] = []


class Alignment:
    def __init__(
        self, source: list[str], lines: list[str], stash: Sequence[str | Element], critic_mode: str | None, tab: int
    ) -> None:
        self.fences: dict[int, Span | None] = {}  # by their slot in the stash
        self.raw_html: dict[int, Span | None] = {}
        self.elements: dict[Element, Span] = {}  # those that md_in_html built
        self.verbatim: set[Element] = set()  # of them, those that hold no Markdown
        self.sheets: dict[Element, Sheet] = {}
        self.foreign = False  # whether the parser got text that the source lacks

        self._stash = stash
        self._tab = tab
        self._critic = critic_mode is not None
        self._source = critic.as_parsed(source, critic_mode) if critic_mode else source
        self._keys = _squeezed_lines(self._source)
        self._text = "".join(self._keys)
        self._starts = [0, *accumulate(map(len, self._keys))]
        self._at = 0
        self._in_verbatim = False
        self._anchors: list[tuple[int, int]] | None = None
        self.page = Sheet(lines)
        self._read(self.page)

    def source_lines(self, first: int, last: int) -> Sheet | None:
        sheet = Sheet(self._source[first : last + 1])
        sheet.spans = [(index, index) for index in range(first, last + 1)]
        return sheet if first >= 0 else None

    def _line_at(self, offset: int) -> int:
        return bisect_right(self._starts, offset) - 1

    def _read(self, sheet: Sheet) -> Span | None:
        for line in sheet.lines:
            if "\x02" not in line:
                sheet.spans.append(self._literal(line, whole_line=True) if line else None)
                continue
            parts = HTML_PLACEHOLDER_RE.split(critic.PLACEHOLDER.sub(critic.MARK, line) if self._critic else line)
            spans = []
            for index, part in enumerate(parts):
                spans.append(self._placeholder(int(part)) if index % 2 else self._literal(part, len(parts) == 1))
            sheet.spans.append(_cover(spans))
        return _cover(sheet.spans)

    def _literal(self, text: str, whole_line: bool) -> Span | None:
        key = text.replace(" ", "")
        if not key:
            return None
        start = self._at
        if not self._text.startswith(key, start):
            anchor, limit = self._next_anchor()
            start = (
                limit if anchor and whole_line else self._text.find(key, start, min(limit, start + _REACH) + len(key))
            )
            if start < 0 or (start == limit and not anchor):
                self.foreign = True
                return self._rewritten(key, limit) if whole_line else None
        self._at = start + len(key)
        first = bisect_right(self._starts, start) - 1
        return first, first if self._at <= self._starts[first + 1] else self._line_at(self._at - 1)

    def _next_anchor(self) -> tuple[bool, int]:
        """Whether the page's line being read is an anchor, and the offset of the next anchor."""
        if self._anchors is None:
            self._anchors = anchors(_squeezed_lines(self.page.lines), self._keys)
        reading = len(self.page.spans)
        place = bisect_left(self._anchors, (reading, 0))
        if place == len(self._anchors):
            return False, len(self._text)
        return self._anchors[place][0] == reading, self._starts[self._anchors[place][1]]

    def _rewritten(self, key: str, limit: int) -> Span | None:
        """Take the next source line for a rewritten form of this one, if they are alike."""
        line = self._line_at(self._at)
        if self._at >= limit or SequenceMatcher(None, key[:80].lower(), self._keys[line][:80].lower()).ratio() < 0.5:
            return None
        self._at = self._starts[line + 1]
        return line, line

    def _placeholder(self, slot: int) -> Span | None:
        stashed = self._stash[slot] if slot < len(self._stash) else ""
        if not isinstance(stashed, str):
            return self._element(stashed)
        key = _squeezed_lines([stashed[:60].partition("\x02")[0]])[0]
        if not self._text.startswith(key or "<", self._at):
            limit = min(self._next_anchor()[1], self._at + _REACH) if not self._at_fence() else self._at + 1
            if not key or self._text.find(key, self._at, limit) < 0:
                self.fences[slot] = self._fence(limit)
                return self.fences[slot]
        span = self._read(Sheet(stashed.split("\n")))
        if not self._in_verbatim:
            self.raw_html[slot] = span
        return span

    def _at_fence(self) -> bool:
        return self._text.startswith(("```", "~~~"), self._at)

    def _fence(self, limit: int) -> Span | None:
        for first in range(self._line_at(self._at), min(self._line_at(limit - 1) + 1, len(self._source))):
            if opening := _FENCE.match(self._source[first]):
                width = self._width(opening[0])
                for last in range(first + 1, len(self._source)):
                    if self._keys[last].lstrip(">") == opening[1] and self._width(self._source[last]) == width:
                        self._at = self._starts[last + 1]
                        return first, last
        self.foreign = True
        return None

    def _width(self, line: str) -> int:
        return len(_CONTROLS.sub("", line).rstrip().expandtabs(self._tab))

    def _element(self, element: Element) -> Span | None:
        tag, start = f"<{element.tag}", self._at
        if self._text[start : start + len(tag)].lower() != tag:
            start = self._text.find(tag, start, start + _REACH)
        opening = _TAG_REST.match(self._text, start) if start >= 0 else None
        if not opening:
            self.foreign = True
            return None
        self._at = opening.end()
        outer, self._in_verbatim = self._in_verbatim, element.get("markdown") not in ("block", "span")
        if self._in_verbatim:
            self.verbatim.add(element)
        self.sheets[element] = Sheet((element.text or "").split("\n"))
        self._read(self.sheets[element])
        for child in element:
            self._element(child)
            self._read(Sheet((child.tail or "").split("\n")))
        self._in_verbatim = outer
        closing = f"</{element.tag}>"
        if self._text[self._at : self._at + len(closing)].lower() == closing:
            self._at += len(closing)
        self.elements[element] = self._line_at(start), self._line_at(self._at - 1)
        return self.elements[element]


def _squeezed_lines(lines: Sequence[str]) -> list[str]:
    text = "\n".join(lines)
    for character in " \t\x01\x02\x03\x04":
        text = text.replace(character, "")
    return text.split("\n")


def _cover(spans: Sequence[Span | None]) -> Span | None:
    found = [span for span in spans if span]
    return (found[0][0], found[-1][1]) if found else None
