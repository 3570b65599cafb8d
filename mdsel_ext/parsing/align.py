"""Step two of finding source lines: where each line that the block parser gets stands in the source.

Preprocessors change whitespace, and swap fences and raw HTML for placeholders. So the source is read
with its spaces and tabs taken out, and each placeholder is read as what it replaced. Where an unknown
preprocessor rewrote the text, `detours.py` brings the reading back on course.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate
from xml.etree.ElementTree import Element

from markdown.util import HTML_PLACEHOLDER_RE

from mdsel_ext.parsing import critic
from mdsel_ext.parsing.resync import Resync
from mdsel_ext.text.html import TAG, unescape
from mdsel_ext.text.margins import FENCE
from mdsel_ext.upstream import CRITIC_PLACEHOLDER

LineSpan = tuple[int, int]

_FENCE = re.compile(FENCE)
_TAG_REST = re.compile(r"""(?:"[^"]*"|'[^']*'|[^'">])*+>|[^>]*>""")
# The HTML parser completes `&#60`, and ends every comment in `-->`.
_NORMALISED = re.compile(r"(&#(?:[0-9]+|[xX][0-9a-fA-F]+));|(--)!(?=>)")
_CONTROLS = re.compile("[\x01-\x04]")
# How far ahead to look for text after a mismatch, so that many mismatches stay cheap.
_LOOKAHEAD = 5_000


class ParserInput:
    """A text that the block parser gets, with the source span of each line; None for a blank or foreign one."""

    def __init__(self, lines: Sequence[str]) -> None:
        self.lines = lines
        self.spans: list[LineSpan | None] = []


class Alignment:
    def __init__(
        self, source: Sequence[str], lines: list[str], stash: Sequence[str | Element], critic_mode: str | None, tab: int
    ) -> None:
        self.fences: dict[int, LineSpan | None] = {}  # by their slot in the stash
        self.raw_html: dict[int, LineSpan | None] = {}
        self.elements: dict[Element, LineSpan] = {}  # those that md_in_html built
        self.verbatim: set[Element] = set()  # of them, those that hold no Markdown
        self.inputs: dict[Element, ParserInput] = {}
        self.has_foreign_text = False  # whether the parser got text that the source lacks
        self.skipped_lines: set[int] = set()  # those of the source that it never got

        self._stash = stash
        self._tab = tab
        self._has_critic = critic_mode is not None
        self._source = critic.as_parsed(source, critic_mode) if critic_mode else source
        self._keys = _squeezed_lines(self._source)
        self._text = "".join(self._keys)
        self._starts = [0, *accumulate(map(len, self._keys))]
        self._cursor = 0
        self._in_verbatim = False
        self._is_lost = False  # After a line of unknown origin, the next text in the source may be what it replaced.
        self.page = ParserInput(lines)
        self._read(self.page)
        self._skip_to(len(self._text))

    def source_lines(self, first: int, last: int) -> ParserInput | None:
        text = ParserInput(self._source[first : last + 1])
        text.spans = [(index, index) for index in range(first, last + 1)]
        return text if first >= 0 else None

    def _line_at(self, offset: int) -> int:
        return bisect_right(self._starts, offset) - 1

    @cached_property
    def _resync(self) -> Resync:
        return Resync(_squeezed_lines(self.page.lines), self._keys)

    def _skip_to(self, offset: int) -> None:
        first_whole_line = bisect_left(self._starts, self._cursor)
        self.skipped_lines.update(line for line in range(first_whole_line, self._line_at(offset)) if self._keys[line])
        self._cursor = offset

    def _search_limit(self) -> int:
        """The offset up to which what is being read may stand."""
        anchor = self._resync.next_anchor(len(self.page.spans))[1]
        return min(self._starts[anchor], self._cursor + _LOOKAHEAD)

    def _find_unique(self, key: str) -> int | None:
        """The offset of text that is not where it was expected, unless it stands twice."""
        limit = self._search_limit()
        start = self._text.find(key, self._cursor, limit)
        return start if start >= 0 and self._text.find(key, start + 1, limit) < 0 else None

    def _is_next(self, tag: str) -> bool:
        return self._text[self._cursor : self._cursor + len(tag)].lower() == tag

    def _read(self, text: ParserInput) -> LineSpan | None:
        for line in text.lines:
            span = self._read_with_placeholders(line) if "\x02" in line else self._read_line(line, text is self.page)
            text.spans.append(span)
        return _overall_span(text.spans)

    def _read_with_placeholders(self, line: str) -> LineSpan | None:
        parts = HTML_PLACEHOLDER_RE.split(CRITIC_PLACEHOLDER.sub(critic.MARK, line) if self._has_critic else line)
        spans = []
        for index, part in enumerate(parts):
            spans.append(self._read_slot(int(part)) if index % 2 else self._read_text(_squeezed(part)))
        return _overall_span(spans)

    def _read_line(self, line: str, is_page_line: bool) -> LineSpan | None:
        if not line:
            return None
        expected = self._line_at(self._cursor)
        is_as_written = expected < len(self._source) and line == self._source[expected]
        if is_as_written and self._cursor == self._starts[expected] and not self._is_lost:
            self._cursor = self._starts[expected + 1]
            return expected, expected
        key = _squeezed(line)
        if not key:
            return None
        parsed_line = len(self.page.spans)
        is_expected = not (self._is_lost and is_page_line) and self._text.startswith(key, self._cursor)
        if is_expected and self._cursor + len(key) == self._starts[expected + 1]:
            self._cursor += len(key)
            return expected, expected
        if is_expected and (not is_page_line or self._may_end_a_line(self._cursor + len(key))):
            return self._read_text(key)
        line_end = self._starts[min(expected + 1, len(self._keys))]
        if self._cursor > self._starts[expected] and self._text.endswith(key, self._cursor, line_end):
            start: int | None = line_end - len(key)  # The parser holds back an entity that follows raw HTML.
        elif is_page_line:
            original = self._resync.find_in_source(key, parsed_line, bisect_left(self._starts, self._cursor))
            start = None if original is None else self._starts[original]
        else:
            start = self._find_unique(key)
        if start is not None:
            self._skip_to(start)
            self._is_lost = False
            return self._read_text(key)
        self.has_foreign_text = True
        if self._is_lost or not self._resync.is_rewritten(key, parsed_line, expected):
            self._is_lost = is_page_line or self._is_lost
            return None
        self._cursor = self._starts[expected + 1]
        return expected, expected

    def _may_end_a_line(self, end: int) -> bool:
        """The parser ends a line early only before raw HTML or an entity."""
        return self._starts[bisect_left(self._starts, end)] == end or self._text[end] in "<&"

    def _read_text(self, key: str) -> LineSpan | None:
        if not key:
            return None
        if not self._text.startswith(key, self._cursor):
            self.has_foreign_text = True
            if (start := self._find_unique(key)) is None:
                return None
            self._skip_to(start)
        first = self._line_at(self._cursor)
        self._cursor += len(key)
        return first, first if self._cursor <= self._starts[first + 1] else self._line_at(self._cursor - 1)

    def _read_slot(self, slot: int) -> LineSpan | None:
        stashed = self._stash[slot] if slot < len(self._stash) else ""
        if not isinstance(stashed, str):
            return self._read_element(stashed)
        key = _squeezed_lines([stashed[:60].partition("\x02")[0]])[0]
        if self._text.startswith(key or "<", self._cursor):
            span = self._read(ParserInput(stashed.split("\n")))
        elif stashed.startswith("<hr") and self._is_next("<hr"):
            span = self._read_opening_tag("hr")  # md_in_html writes it anew, without the attribute `markdown`.
        elif key and not self._text.startswith(("```", "~~~"), self._cursor) and self._find_unique(key) is not None:
            span = self._read(ParserInput(stashed.split("\n")))
        else:
            span = self._read_fence(stashed)
            if span or "<pre" in stashed:
                self.fences[slot] = span
                return span
        if not self._in_verbatim:
            self.raw_html[slot] = span
        return span

    def _read_fence(self, html: str) -> LineSpan | None:
        """The fence on the next line, or else the only one within reach whose body is in this HTML."""
        line = self._line_at(self._cursor)
        span = self._fence_at(line)
        if span is None:
            self.has_foreign_text = True
            rendered = "".join(_squeezed_lines([unescape(re.sub(TAG, "", html))]))
            candidates, stop = [], self._line_at(self._search_limit() - 1) + 1
            while line < stop:
                fence = self._fence_at(line)
                if fence and all(key.lstrip(">") in rendered for key in self._keys[fence[0] + 1 : fence[1]]):
                    candidates.append(fence)
                line = (fence[1] if fence else line) + 1
            if len(candidates) != 1:
                return None
            span = candidates[0]
            self._skip_to(self._starts[span[0]])
        self._cursor = self._starts[span[1] + 1]
        return span

    def _fence_at(self, first: int) -> LineSpan | None:
        opening = _FENCE.match(self._source[first]) if first < len(self._source) else None
        if opening:
            width = self._width(opening[0])
            for last in range(first + 1, len(self._source)):
                if self._keys[last].lstrip(">") == opening[1] and self._width(self._source[last]) == width:
                    return first, last
        return None

    def _width(self, line: str) -> int:
        return len(_CONTROLS.sub("", line).rstrip().expandtabs(self._tab))

    def _read_opening_tag(self, name: str) -> LineSpan | None:
        tag = f"<{name}"
        start = self._cursor if self._is_next(tag) else self._find_unique(tag)
        opening = None if start is None else _TAG_REST.match(self._text, start)
        if not opening:
            self.has_foreign_text = True
            return None
        self._skip_to(opening.start())
        self._cursor = opening.end()
        return self._line_at(opening.start()), self._line_at(self._cursor - 1)

    def _read_element(self, element: Element) -> LineSpan | None:
        opening = self._read_opening_tag(element.tag)
        if opening is None:
            return None
        outer, self._in_verbatim = self._in_verbatim, element.get("markdown") not in ("block", "span")
        if self._in_verbatim:
            self.verbatim.add(element)
        self.inputs[element] = ParserInput((element.text or "").split("\n"))
        self._read(self.inputs[element])
        for child in element:
            self._read_element(child)
            self._read(ParserInput((child.tail or "").split("\n")))
        self._in_verbatim = outer
        closing = f"</{element.tag}>"
        if self._is_next(closing):
            self._cursor += len(closing)
        self.elements[element] = opening[0], self._line_at(self._cursor - 1)
        return self.elements[element]


def _squeezed(text: str) -> str:
    if "&#" in text or "--!" in text:
        text = _NORMALISED.sub(r"\1\2", text)
    return text.replace(" ", "")


def _squeezed_lines(lines: Sequence[str]) -> list[str]:
    text = _squeezed("\n".join(lines))
    for character in "\t\x01\x02\x03\x04":
        text = text.replace(character, "")
    return text.split("\n")


def _overall_span(spans: Sequence[LineSpan | None]) -> LineSpan | None:
    known = [span for span in spans if span]
    return (known[0][0], known[-1][1]) if known else None
