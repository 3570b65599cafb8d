"""Find the position in the source again after a preprocessor added, removed or rewrote text.

The "parser input" is the text after the preprocessors, and a "key" is a line without its whitespace. A line that occurs
exactly once in both the source and the parser input is an "anchor". Each decision looks only at the "stretch" from the
current line on each side (`parsed_line` and `source_line`) to the next anchor. For example:

    source      parser input
    colour      color           rewritten: one line differs on each side, and the two are similar
    same        same            found: the stretch has this line equally often on both sides
    same        same
    End         End             the anchor

A line is matched only if no other match is plausible. Otherwise it gets no position. Its block then uses the lines of
its parent, and the page gets a warning.
"""

from bisect import bisect_left
from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import partial
from itertools import islice, takewhile

from markdown.util import HTML_PLACEHOLDER

from mdsel_ext.text.sequences import indexes_by_item, unique_pairs

_MIN_SIMILARITY = 0.5
# How many source lines a rewritten line is compared with.
_COMPARED_LINES = 4
# The start of a fence, of raw HTML, or of the placeholder that replaces them. Keys have no control characters.
_STASHED_OPENINGS = ("```", "~~~", "<", HTML_PLACEHOLDER.strip("\x02").partition("%")[0])


class Resync:
    """A comparison of the parser input (`parsed`) with the source. Both are lists of lines without whitespace."""

    def __init__(self, parsed: list[str], source: list[str]) -> None:
        self._parsed, self._source = parsed, source
        self._anchors = [*unique_pairs(parsed, source), (len(parsed), len(source))]
        self._parsed_places, self._source_places = indexes_by_item(parsed), indexes_by_item(source)
        self._ambiguous: set[tuple[str, int]] = set()  # the keys that cannot be matched, each with its stretch's end

    def next_anchor(self, parsed_line: int) -> tuple[int, int]:
        """Return the parsed and source indexes of the next anchor. The end of the texts counts as an anchor."""
        return self._anchors[bisect_left(self._anchors, (parsed_line, 0))]

    def find_in_source(self, key: str, parsed_line: int, source_line: int) -> int | None:
        """Return the index of the source line that equals the parsed line `key`, searching from `source_line`.

        Return None unless the stretch has that line equally often on both sides.
        """
        parsed_stop, source_stop = self.next_anchor(parsed_line)
        if parsed_stop == parsed_line:  # The line is itself an anchor.
            return source_stop if source_stop >= source_line else None
        if key not in self._source_places or self._surplus(key, parsed_line, source_line):
            self._ambiguous.add((key, parsed_stop))
        if (key, parsed_stop) in self._ambiguous:
            return None
        places = self._source_places[key]
        return places[bisect_left(places, source_line)]

    def is_rewritten(self, key: str, parsed_line: int, source_line: int) -> bool:
        """Return whether the parsed line `key` is a rewrite of the next source line.

        It is if the same number of consecutive lines differ on both sides, and `key` is most similar to the first of
        those source lines.
        """
        parsed_stop, source_stop = self.next_anchor(parsed_line)
        surplus = partial(self._surplus, parsed_line=parsed_line, source_line=source_line)
        # `missing` has the next source lines that the parser input lacks, and `added` has the reverse.
        missing = list(takewhile(lambda line: surplus(line) > 0, _next_lines(self._source, source_line, source_stop)))
        added = list(takewhile(lambda line: surplus(line) < 0, _next_lines(self._parsed, parsed_line, parsed_stop)))
        similarity = [SequenceMatcher(None, key[:80].lower(), line[:80].lower()).ratio() for line in missing]
        if not missing or len(missing) != len(added):
            return False
        return similarity[0] == max(similarity) and similarity[0] >= _MIN_SIMILARITY

    def _surplus(self, key: str, parsed_line: int, source_line: int) -> int:
        """Return how many more times `key` occurs in the source's stretch than in the parser's."""
        parsed_stop, source_stop = self.next_anchor(parsed_line)
        in_source = _count(self._source_places.get(key, []), source_line, source_stop)
        return in_source - _count(self._parsed_places.get(key, []), parsed_line, parsed_stop)


def _next_lines(lines: list[str], start: int, stop: int) -> Iterator[str]:
    """Yield the next few non-blank lines. After the first, stop at a fence, raw HTML or a placeholder.

    A fence or raw HTML is a single placeholder in the parser input, so the two sides cannot be compared beyond it.
    """
    non_blank = (lines[index] for index in range(start, stop) if lines[index])
    yield from islice(non_blank, 1)
    yield from takewhile(lambda line: not line.startswith(_STASHED_OPENINGS), islice(non_blank, _COMPARED_LINES - 1))


def _count(places: list[int], start: int, stop: int) -> int:
    """Count the sorted indexes that are in `range(start, stop)`."""
    return max(bisect_left(places, stop) - bisect_left(places, start), 0)
