"""Finding the way back into the source after a preprocessor added, removed or rewrote text.

A guess is made only where nothing else could be meant. Otherwise there is no answer, and the node is marked.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import partial
from itertools import islice, takewhile

from markdown.util import HTML_PLACEHOLDER

from mdsel_ext.text.sequences import anchors

_MIN_SIMILARITY = 0.5
# How many lines of the source a rewritten one is compared with.
_COMPARED_LINES = 4
_STASHED_OPENINGS = ("```", "~~~", "<", HTML_PLACEHOLDER.strip("\x02").partition("%")[0])


class Resync:
    """Both sides are lines without their whitespace: those that the block parser gets, and the source's.

    Lines that are unique on both sides are anchors. Each question is about the stretch from a line of each
    side to the next anchor.
    """

    def __init__(self, parsed: list[str], source: list[str]) -> None:
        self._parsed, self._source = parsed, source
        self._anchors = [*anchors(parsed, source), (len(parsed), len(source))]
        self._parsed_places, self._source_places = _places(parsed), _places(source)
        self._ambiguous: set[tuple[str, int]] = set()

    def next_anchor(self, parsed_line: int) -> tuple[int, int]:
        """Its line on each side. The end counts as one."""
        return self._anchors[bisect_left(self._anchors, (parsed_line, 0))]

    def find_in_source(self, key: str, parsed_line: int, source_line: int) -> int | None:
        """The source line that is this parsed one, if the stretch has it as often on both sides."""
        parsed_stop, source_stop = self.next_anchor(parsed_line)
        if parsed_stop == parsed_line:
            return source_stop if source_stop >= source_line else None
        if key not in self._source_places or self._surplus(key, parsed_line, source_line):
            self._ambiguous.add((key, parsed_stop))
        if (key, parsed_stop) in self._ambiguous:
            return None
        places = self._source_places[key]
        return places[bisect_left(places, source_line)]

    def is_rewritten(self, key: str, parsed_line: int, source_line: int) -> bool:
        """The next source line, if as many lines in a row differ on both sides, and `key` is most like that one."""
        parsed_stop, source_stop = self.next_anchor(parsed_line)
        surplus = partial(self._surplus, parsed_line=parsed_line, source_line=source_line)
        missing = list(takewhile(lambda line: surplus(line) > 0, _next_lines(self._source, source_line, source_stop)))
        added = list(takewhile(lambda line: surplus(line) < 0, _next_lines(self._parsed, parsed_line, parsed_stop)))
        similarity = [SequenceMatcher(None, key[:80].lower(), line[:80].lower()).ratio() for line in missing]
        return len(missing) == len(added) > 0 and similarity[0] == max(similarity) >= _MIN_SIMILARITY

    def _surplus(self, key: str, parsed_line: int, source_line: int) -> int:
        """How many more of this line the source has than the parser gets, in the stretch."""
        parsed_stop, source_stop = self.next_anchor(parsed_line)
        in_source = _count(self._source_places.get(key, []), source_line, source_stop)
        return in_source - _count(self._parsed_places.get(key, []), parsed_line, parsed_stop)


def _next_lines(lines: list[str], start: int, stop: int) -> Iterator[str]:
    """A few that are not blank, up to any fence or raw HTML, which is one placeholder on the parser's side."""
    non_blank = (lines[index] for index in range(start, stop) if lines[index])
    yield from islice(non_blank, 1)
    yield from takewhile(lambda line: not line.startswith(_STASHED_OPENINGS), islice(non_blank, _COMPARED_LINES - 1))


def _places(lines: list[str]) -> dict[str, list[int]]:
    places = defaultdict(list)
    for index, line in enumerate(lines):
        places[line].append(index)
    return places


def _count(places: list[int], start: int, stop: int) -> int:
    return max(bisect_left(places, stop) - bisect_left(places, start), 0)
