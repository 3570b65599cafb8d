"""Step one of finding source lines: the file's line number for each line, once includes are expanded."""

import re
from collections.abc import Sequence

from mdsel_ext.model.source import Source
from mdsel_ext.text.sequences import anchors, equal_pairs


def number_lines(written: Sequence[str], lines: Sequence[str]) -> tuple[list[int], list[range]]:
    """For each line that plugins or macros may have rewritten, the index of the written line that it stands for.

    Also the stretches of written lines for which that is a guess: all that they became has the first of them.
    """
    indexes: list[int] = []
    guesses = []
    gap_start = 0
    for old, new in [*_kept_lines(written, lines), (len(written), len(lines))]:
        non_blank = [index for index in range(gap_start, old) if written[index].strip()]
        if old - gap_start == new - len(indexes):
            indexes += range(gap_start, old)
        elif len(non_blank) > 1 and any(line.strip() for line in lines[len(indexes) : new]):
            guesses.append(range(non_blank[0], non_blank[-1] + 1))
        indexes += [non_blank[0] if non_blank else max(gap_start - 1, 0)] * (new - len(indexes))
        indexes.append(old)
        gap_start = old + 1
    return indexes[:-1], guesses


def _kept_lines(written: Sequence[str], lines: Sequence[str]) -> list[tuple[int, int]]:
    """A line that repeats in the page, such as a closing fence, may still be the only one of its kind in a gap."""
    pairs: list[tuple[int, int]] = []
    left = right = 0
    for old, new in [*equal_pairs(written, lines), (len(written), len(lines))]:
        if left < old and right < new:
            inner = anchors(written[left:old], lines[right:new])
            pairs += [(left + one, right + other) for one, other in inner if written[left + one].strip()]
        pairs.append((old, new))
        left, right = old + 1, new + 1
    return pairs[:-1]


class _TaggedLine(str):
    """A line that remembers its place. `pymdownx.snippets` hands on the very lines that it does not replace."""

    position: int
    is_divider = False


def _tag(line: str, position: int, is_divider: bool = False) -> _TaggedLine:
    tagged = _TaggedLine(line)
    tagged.position, tagged.is_divider = position, is_divider
    return tagged


class SnippetTracker:
    """Sees the lines before and after `pymdownx.snippets`, and tells which line included which text."""

    def __init__(self, source: Source) -> None:
        self._lines = source.lines
        self._origins = source.origins
        self._has_directives = any("8<-" in line for line in source.lines)

    def tag(self) -> list[str]:
        if not self._has_directives:
            return list(self._lines)
        tagged: list[str] = []
        in_block = False
        for position, line in enumerate(self._lines):
            if "8<-" in line:
                # Inside the block form, an empty line would end up in the output.
                if not in_block:
                    tagged.append(_tag("", position, is_divider=True))
                if re.fullmatch(r"[ \t]*-+8<-+", line):
                    in_block = not in_block
            tagged.append(_tag(line, position))
        return tagged if in_block else [*tagged, _tag("", len(self._lines), is_divider=True)]

    def untag(self, source: Source, expanded: list[str]) -> Source:
        lines, origins = self._with_origins(expanded)
        written = dict(zip(self._origins, self._lines, strict=True)) if self._has_directives else {}
        unused = sorted(number for number in written.keys() - set(origins) if written[number].strip())
        body_stop = len(lines) - origins.count(0)
        return source._replace(lines=lines, origins=origins, body_stop=body_stop, unused_lines=unused)

    def _with_origins(self, expanded: list[str]) -> tuple[list[str], list[int]]:
        """What `auto_append` added has the origin 0."""
        if not self._has_directives and expanded[: len(self._lines)] == self._lines:
            return expanded, [*self._origins, *[0] * (len(expanded) - len(self._lines))]
        if not any(isinstance(line, _TaggedLine) for line in expanded):
            return expanded, [self._origins[index] for index in number_lines(self._lines, expanded)[0]]
        lines, origins = [], []
        including = 0
        for line in expanded:
            if not isinstance(line, _TaggedLine):
                lines.append(line)
                origins.append(self._origins[including] if including < len(self._lines) else 0)
            elif line.is_divider:
                including = line.position
            else:
                lines.append(self._lines[line.position])
                origins.append(self._origins[line.position])
                including = line.position + 1
        return lines, origins
