"""Step two of finding source lines: match each line that the block parser receives with its lines in the source.

The two texts differ, because preprocessors change whitespace and replace fences and raw HTML with placeholders. The
HTML goes into a list, Python-Markdown's "stash", and the placeholder has its index there, the "slot". For example:

    source          parser input        span in the source
    0  Intro        Intro               (0, 0)
    1  ```py        <placeholder 0>     (1, 3)
    2  x = 1
    3  ```
    4  End          End                 (4, 4)

The source is "squeezed": its spaces and tabs are removed, and its lines are joined into one string. A cursor moves
through that string. Each line of parser input is squeezed too, which makes its "key", and the key should be the next
text at the cursor. Reading the key moves the cursor, and the source lines that the cursor passes are the line's span. A
placeholder is read as the fence or HTML that it replaced.

If a key is not at the cursor, an unknown preprocessor has changed the text. `resync.py` then finds where to continue.
Parser input that the source lacks is called "foreign text".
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
from mdsel_ext.text.html import HTML_TAG, unescape
from mdsel_ext.text.margins import FENCE
from mdsel_ext.upstream import CRITIC_PLACEHOLDER

LineSpan = tuple[int, int]  # the indexes of a first and a last source line

_FENCE = re.compile(FENCE)
# Matches up to the `>` that ends a tag. It skips quoted values if the quotes are balanced.
_TAG_REST = re.compile(r"""(?>(?:"[^"]*"|'[^']*'|[^'">])*)>|[^>]*>""")
# The HTML parser adds the missing `;` to `&#60`, and turns the comment ending `--!>` into `-->`.
_NORMALISED = re.compile(r"(&#(?:[0-9]+|[xX][0-9a-fA-F]+));|(--)!(?=>)")
_CONTROLS = re.compile("[\x01-\x04]")
# How many characters to search after a mismatch. The limit keeps a page with many mismatches fast.
_LOOKAHEAD = 5_000


class ParserInput:
    """The lines of a text that the block parser receives, and the source span of each."""

    def __init__(self, lines: Sequence[str]) -> None:
        self.lines = lines
        self.spans: list[LineSpan | None] = []  # None for a blank or foreign line


class Alignment:
    """The source position of everything that the block parser receives. The constructor does all the work.

    `source` has the source's lines, and `lines` has the parser input.

    Each `_read...` method moves the cursor past one thing, and returns that thing's span in the source, or None if it
    is blank or was not found.
    """

    def __init__(
        self, source: Sequence[str], lines: list[str], stash: Sequence[str | Element], critic_mode: str | None, tab: int
    ) -> None:
        self.fences: dict[int, LineSpan | None] = {}  # the span of each fence, by stash slot
        self.raw_html: dict[int, LineSpan | None] = {}  # the span of each piece of raw HTML, by stash slot
        self.elements: dict[Element, LineSpan] = {}  # the span of each element that md_in_html built
        self.verbatim: set[Element] = set()  # the md_in_html elements whose content is not Markdown
        self.inputs: dict[Element, ParserInput] = {}  # the leading text of each md_in_html element
        self.has_foreign_text = False  # whether the parser received text that the source lacks
        self.skipped_lines: set[int] = set()  # the source lines that the parser never received

        self._stash = stash
        self._tab = tab
        self._has_critic = critic_mode is not None
        self._source = critic.as_parsed(source, critic_mode) if critic_mode else source
        self._keys = _squeezed_lines(self._source)
        self._text = "".join(self._keys)  # the squeezed source
        self._starts = [0, *accumulate(map(len, self._keys))]  # the offset of each source line in `_text`
        self._cursor = 0
        self._in_verbatim = False
        # True after a foreign line. The text at the cursor may be what that line replaced, so a match is not trusted.
        self._is_lost = False
        self.page = ParserInput(lines)
        self._read(self.page)
        self._skip_to(len(self._text))

    def source_lines(self, last: int, count: int) -> ParserInput | None:
        """Return the `count` source lines that end at line `last` as a ParserInput, or None if there are fewer."""
        first = last + 1 - count
        text = ParserInput(self._source[first : last + 1])
        text.spans = [(index, index) for index in range(first, last + 1)]
        return text if first >= 0 else None

    def _line_at(self, offset: int) -> int:
        """Return the source line that contains this offset of the squeezed source."""
        return bisect_right(self._starts, offset) - 1

    @cached_property
    def _resync(self) -> Resync:
        return Resync(_squeezed_lines(self.page.lines), self._keys)

    def _skip_to(self, offset: int) -> None:
        """Move the cursor forward, and record the whole non-blank lines that it passes as skipped."""
        first_whole_line = bisect_left(self._starts, self._cursor)
        self.skipped_lines.update(line for line in range(first_whole_line, self._line_at(offset)) if self._keys[line])
        self._cursor = offset

    def _search_limit(self) -> int:
        """Return the offset at which a search must stop: the next line that is unique in both texts, if it is near."""
        _, anchor = self._resync.next_anchor(parsed_line=len(self.page.spans))
        return min(self._starts[anchor], self._cursor + _LOOKAHEAD)

    def _find_unique(self, key: str) -> int | None:
        """Search ahead of the cursor for `key`. Return its offset if it occurs exactly once, else None."""
        limit = self._search_limit()
        start = self._text.find(key, self._cursor, limit)
        return start if start >= 0 and self._text.find(key, start + 1, limit) < 0 else None

    def _is_next(self, tag: str) -> bool:
        """Return whether this lowercase tag is at the cursor, in any letter case."""
        return self._text[self._cursor : self._cursor + len(tag)].lower() == tag

    def _read(self, text: ParserInput) -> LineSpan | None:
        """Read every line of `text`, and fill in `text.spans`."""
        for line in text.lines:
            span = self._read_with_placeholders(line) if "\x02" in line else self._read_line(line, text is self.page)
            text.spans.append(span)
        return _overall_span(text.spans)

    def _read_with_placeholders(self, line: str) -> LineSpan | None:
        """Read a line in which plain text and placeholders alternate."""
        parts = HTML_PLACEHOLDER_RE.split(CRITIC_PLACEHOLDER.sub(critic.MARK, line) if self._has_critic else line)
        spans = []
        for index, part in enumerate(parts):  # `split` puts the slot numbers at the odd indexes.
            spans.append(self._read_slot(int(part)) if index % 2 else self._read_text(_squeezed(part)))
        return _overall_span(spans)

    def _read_line(self, line: str, is_page_line: bool) -> LineSpan | None:
        """Read a line without placeholders, trying the cheapest and most likely matches first.

        `is_page_line` is False for a line of stashed HTML, which `Resync` knows nothing about.
        """
        if not line:
            return None
        expected = self._line_at(self._cursor)
        # Most lines are exactly the next source line.
        is_as_written = expected < len(self._source) and line == self._source[expected]
        if is_as_written and self._cursor == self._starts[expected] and not self._is_lost:
            self._cursor = self._starts[expected + 1]
            return expected, expected
        key = _squeezed(line)
        if not key:
            return None
        parsed_line = len(self.page.spans)
        is_expected = not (self._is_lost and is_page_line) and self._text.startswith(key, self._cursor)
        # The line differs only in whitespace, or is a part of the source line.
        if is_expected and self._cursor + len(key) == self._starts[expected + 1]:
            self._cursor += len(key)
            return expected, expected
        if is_expected and (not is_page_line or self._may_end_a_line(self._cursor + len(key))):
            return self._read_text(key)
        # The line is not at the cursor, so look for it further on.
        line_end = self._starts[min(expected + 1, len(self._keys))]
        if self._cursor > self._starts[expected] and self._text.endswith(key, self._cursor, line_end):
            start: int | None = line_end - len(key)  # The parser delays an entity that follows raw HTML.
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
        # The source lacks the line. It gets a span only if it is clearly a rewrite of the expected line.
        if self._is_lost or not self._resync.is_rewritten(key, parsed_line, expected):
            self._is_lost = is_page_line or self._is_lost
            return None
        self._cursor = self._starts[expected + 1]
        return expected, expected

    def _may_end_a_line(self, end: int) -> bool:
        """Return whether a line of parser input can end at this offset.

        It can end where a source line ends. The parser ends a line earlier only before raw HTML or an entity.
        """
        return self._starts[bisect_left(self._starts, end)] == end or self._text[end] in "<&"

    def _read_text(self, key: str) -> LineSpan | None:
        """Read squeezed text that is at the cursor, or that occurs exactly once a little further on."""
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
        """Read the element, raw HTML or fence that was stashed in this slot, and record its span."""
        stashed = self._stash[slot] if slot < len(self._stash) else ""
        if not isinstance(stashed, str):
            return self._read_element(stashed)
        # Raw HTML is stashed as it was written, so its start appears in the source. A fence is stashed as rendered.
        key = _squeezed_lines([stashed[:60].partition("\x02")[0]])[0]
        if self._text.startswith(key or "<", self._cursor):
            span = self._read(ParserInput(stashed.split("\n")))
        elif stashed.startswith("<hr") and self._is_next("<hr"):
            span = self._read_opening_tag("hr")  # md_in_html rewrites this tag without its `markdown` attribute.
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
        """Read the fence that was rendered as `html`.

        That is the fence on the cursor's line. Failing that, it is the only nearby fence whose body appears in `html`.
        """
        line = self._line_at(self._cursor)
        span = self._fence_at(line)
        if span is None:
            self.has_foreign_text = True
            rendered = "".join(_squeezed_lines([unescape(re.sub(HTML_TAG, "", html))]))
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
        """Return the span of the fence that opens on this line, or None if no complete fence does."""
        opening = _FENCE.match(self._source[first]) if first < len(self._source) else None
        if opening:
            width = self._width(opening[0])
            for last in range(first + 1, len(self._source)):
                if self._keys[last].lstrip(">") == opening[1] and self._width(self._source[last]) == width:
                    return first, last
        return None

    def _width(self, line: str) -> int:
        """Return a line's width in columns, to check that a closing fence lines up with its opening."""
        return len(_CONTROLS.sub("", line).rstrip().expandtabs(self._tab))

    def _read_opening_tag(self, name: str) -> LineSpan | None:
        """Read the opening tag of a `name` element, whatever its attributes are."""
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
        """Read an element that md_in_html built from HTML in the source, with its text, children and closing tag."""
        opening = self._read_opening_tag(element.tag)
        if opening is None:
            return None
        was_in_verbatim = self._in_verbatim
        self._in_verbatim = element.get("markdown") not in ("block", "span")
        if self._in_verbatim:
            self.verbatim.add(element)
        self.inputs[element] = ParserInput((element.text or "").split("\n"))
        self._read(self.inputs[element])
        for child in element:
            self._read_element(child)
            self._read(ParserInput((child.tail or "").split("\n")))
        self._in_verbatim = was_in_verbatim
        closing = f"</{element.tag}>"
        if self._is_next(closing):
            self._cursor += len(closing)
        self.elements[element] = opening[0], self._line_at(self._cursor - 1)
        return self.elements[element]


def _squeezed(text: str) -> str:
    """Remove spaces, and the characters that Python-Markdown's HTML parser may add or drop."""
    if "&#" in text or "--!" in text:
        text = _NORMALISED.sub(r"\1\2", text)
    return text.replace(" ", "")


def _squeezed_lines(lines: Sequence[str]) -> list[str]:
    """Squeeze each line, and also remove its tabs and control characters."""
    text = _squeezed("\n".join(lines))
    for character in "\t\x01\x02\x03\x04":
        text = text.replace(character, "")
    return text.split("\n")


def _overall_span(spans: Sequence[LineSpan | None]) -> LineSpan | None:
    """Return the span from the first known span to the last, or None if none is known."""
    known = [span for span in spans if span]
    return (known[0][0], known[-1][1]) if known else None
