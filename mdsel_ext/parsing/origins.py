"""Step one of finding source lines: give each line its line number in the file, after snippets are expanded.

That number is the line's "origin". Included text gets the origin of the line that included it:

    file                    expanded    origin
    1  Intro                Intro       1
    2  --8<-- "a.txt"       First       2
                            Second      2
    3  End                  End         3

`SnippetTracker` finds the origins exactly, by tagging the lines before `pymdownx.snippets` runs. When a plugin or macro
rewrites the page, `number_lines` infers them by comparing the lines before and after.
"""

import re
from collections.abc import Sequence

from mdsel_ext.model.source import Source
from mdsel_ext.text.sequences import equal_pairs, unique_pairs


def number_lines(written: Sequence[str], lines: Sequence[str]) -> tuple[list[int], list[range]]:
    """Return the index in `written` that each of the rewritten `lines` came from, and the guessed ranges.

    Unchanged lines are matched first. A gap between them is matched line by line if it kept its length. Otherwise all
    of its new lines get the index of its first non-blank written line. If the gap had several non-blank lines, that is
    a guess, and their range is listed in the second result.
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
    """Return the index pairs of the lines that are unchanged between `written` and `lines`.

    Each gap gets a second pass, because a line that repeats in the page, such as a closing fence, may be unique there.
    """
    pairs: list[tuple[int, int]] = []
    left = right = 0
    for old, new in [*equal_pairs(written, lines), (len(written), len(lines))]:
        if left < old and right < new:
            inner = unique_pairs(written[left:old], lines[right:new])
            pairs += [(left + one, right + other) for one, other in inner if written[left + one].strip()]
        pairs.append((old, new))
        left, right = old + 1, new + 1
    return pairs[:-1]


class _TaggedLine(str):
    """A line that carries its index. `pymdownx.snippets` passes on unchanged lines as the same objects."""

    position: int
    is_divider = False  # True for an empty line that was added only to mark a position


def _tag(line: str, position: int, is_divider: bool = False) -> _TaggedLine:
    tagged = _TaggedLine(line)
    tagged.position, tagged.is_divider = position, is_divider
    return tagged


class SnippetTracker:
    """A tracker that sees the lines before and after `pymdownx.snippets`, to find what each directive included."""

    def __init__(self, source: Source) -> None:
        self._lines = source.lines
        self._origins = source.origins
        self._has_directives = any("8<-" in line for line in source.lines)

    def tag(self) -> list[str]:
        """Return the lines to pass to `pymdownx.snippets`, each tagged with its index.

        Dividers go before the directives and at the end, so the untagged lines after a divider have a known origin.
        """
        if not self._has_directives:
            return list(self._lines)
        tagged: list[str] = []
        in_block = False
        for position, line in enumerate(self._lines):
            if "8<-" in line:
                # Inside the block form of the directive, a divider would end up in the output.
                if not in_block:
                    tagged.append(_tag("", position, is_divider=True))
                if re.fullmatch(r"[ \t]*-+8<-+", line):
                    in_block = not in_block
            tagged.append(_tag(line, position))
        return tagged if in_block else [*tagged, _tag("", len(self._lines), is_divider=True)]

    def untag(self, source: Source, expanded: list[str]) -> Source:
        """Return `source` with the expanded lines, their origins, and the file's lines that produced nothing."""
        lines, origins = self._with_origins(expanded)
        written = dict(zip(self._origins, self._lines, strict=True)) if self._has_directives else {}
        unused = sorted(number for number in written.keys() - set(origins) if written[number].strip())
        body_stop = len(lines) - origins.count(0)
        return source._replace(lines=lines, origins=origins, body_stop=body_stop, unused_lines=unused)

    def _with_origins(self, expanded: list[str]) -> tuple[list[str], list[int]]:
        """Return the expanded lines without dividers, and their origins. Lines from `auto_append` have origin 0."""
        if not self._has_directives and expanded[: len(self._lines)] == self._lines:
            return expanded, [*self._origins, *[0] * (len(expanded) - len(self._lines))]
        # If no tag survived, compare the lines instead.
        if not any(isinstance(line, _TaggedLine) for line in expanded):
            return expanded, [self._origins[index] for index in number_lines(self._lines, expanded)[0]]
        lines, origins = [], []
        including = 0  # the index of the line that included the untagged lines that follow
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
