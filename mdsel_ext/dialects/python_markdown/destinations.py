"""Finding the `(URL "title")` that follows the text of an inline link, by the same rules as Python-Markdown."""

import re
from bisect import bisect_left
from functools import cached_property

# The common cases: a URL in angle brackets, or one without quotes or parentheses. The group is the URL.
_IN_ANGLE_BRACKETS = re.compile(r"""\(\s*<([^<>]*)>\s*(?:(?:'[^']*'|"[^"]*")\s*)?\)""")
_SIMPLE = re.compile(r"""\(([^()"']*)\)""")
_LEADING_SPACE = re.compile(r"(?:\n[> \t]*|\s)+")


class Destinations:
    """The destinations in one paragraph. Its parentheses and quotes are indexed once, so the work stays linear."""

    def __init__(self, text: str) -> None:
        self._text = text

    def at(self, opening: int) -> tuple[tuple[int, int], int] | None:
        """Return the URL's start and end, and the end of the whole destination, if one starts at this offset."""
        text = self._text
        if not text.startswith("(", opening):
            return None
        if match := _IN_ANGLE_BRACKETS.match(text, opening) or _SIMPLE.match(text, opening):
            return self._trimmed(*match.span(1)), match.end()
        closing = self._closing.get(opening)
        titles = [title for quote in "\"'" if (title := self._title(quote, opening))]
        first_quote = min(self._next_quote(quote, opening) for quote in "\"'")
        # After a quote, parentheses need not be balanced, provided that a title ends somewhere.
        if titles and (closing is None or first_quote < closing):
            end, url_end = min(titles)
            return self._trimmed(opening + 1, url_end), end
        return None if closing is None else (self._trimmed(opening + 1, closing), closing + 1)

    def _title(self, quote: str, opening: int) -> tuple[int, int] | None:
        """Return the offsets after the `)` and of the opening quote, for the first title in this kind of quotes."""
        start, ends = self._next_quote(quote, opening), self._title_ends[quote]
        index = bisect_left(ends, (start + 1, 0))
        return (ends[index][1], start) if index < len(ends) else None

    def _next_quote(self, quote: str, offset: int) -> int:
        """Return the offset of the next such quote, or the length of the text if there is none."""
        offsets = self._quotes[quote]
        return offsets[bisect_left(offsets, offset)]

    def _trimmed(self, start: int, end: int) -> tuple[int, int]:
        """Narrow a range so that it has no whitespace at either end, nor the `>` marks that follow a line break."""
        start = leading.end() if (leading := _LEADING_SPACE.match(self._text, start, end)) else start
        url = self._text[start:end].rstrip()
        before_break, line_break, last_line = url.rpartition("\n")
        return start, start + len(before_break.rstrip() if line_break and not last_line.strip("> \t") else url)

    @cached_property
    def _closing(self) -> dict[int, int]:
        """The offset of the `)` that matches each `(`."""
        closing, opened = {}, []
        for parenthesis in re.finditer(r"[()]", self._text):
            if parenthesis[0] == "(":
                opened.append(parenthesis.start())
            elif opened:
                closing[opened.pop()] = parenthesis.start()
        return closing

    @cached_property
    def _quotes(self) -> dict[str, list[int]]:
        """The offsets of each kind of quote, followed by the length of the text."""
        text = self._text
        return {quote: [*(match.start() for match in re.finditer(quote, text)), len(text)] for quote in "\"'"}

    @cached_property
    def _title_ends(self) -> dict[str, list[tuple[int, int]]]:
        """The start and end of each quote that a `)` follows."""
        return {quote: [match.span() for match in re.finditer(rf"{quote} *\)", self._text)] for quote in "\"'"}
