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


def number_lines(old: Sequence[str], new: Sequence[str]) -> tuple[list[int], list[range]]:
    """Return the index of the `old` line that each `new` line came from, and the ranges of `old` where that is a guess.

    Unchanged lines are matched first. A gap between them is matched line by line if it kept its length. Otherwise all
    of its new lines get the index of its first non-blank old line, which is a guess if it had several.
    """
    indexes: list[int] = []
    guesses = []
    old_start = 0
    # Each unchanged pair ends a gap, which may be empty. An extra pair past the end closes the last gap.
    for old_stop, new_stop in [*_unchanged_lines(old, new), (len(old), len(new))]:
        new_start = len(indexes)
        non_blank = [index for index in range(old_start, old_stop) if old[index].strip()]
        if old_stop - old_start == new_stop - new_start:
            indexes += range(old_start, old_stop)
        else:
            if len(non_blank) > 1 and any(line.strip() for line in new[new_start:new_stop]):
                guesses.append(range(non_blank[0], non_blank[-1] + 1))
            line_above = max(old_start - 1, 0)  # Text that replaced nothing belongs to the line above it.
            indexes += [non_blank[0] if non_blank else line_above] * (new_stop - new_start)
        indexes.append(old_stop)
        old_start = old_stop + 1
    return indexes[:-1], guesses


def _unchanged_lines(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int]]:
    """Return (old index, new index) for each unchanged line.

    Each gap gets a second pass, because a line that repeats in the page, such as a closing fence, may be unique there.
    """
    pairs: list[tuple[int, int]] = []
    old_start = new_start = 0
    # An extra pair past the end closes the last gap.
    for old_stop, new_stop in [*equal_pairs(old, new), (len(old), len(new))]:
        if old_start < old_stop and new_start < new_stop:
            for old_offset, new_offset in unique_pairs(old[old_start:old_stop], new[new_start:new_stop]):
                if old[old_start + old_offset].strip():
                    pairs.append((old_start + old_offset, new_start + new_offset))
        pairs.append((old_stop, new_stop))
        old_start, new_start = old_stop + 1, new_stop + 1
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
    """A tracker that sees the lines before and after `pymdownx.snippets`, to find what each `--8<--` line included."""

    def __init__(self, source: Source) -> None:
        self._lines = source.lines
        self._origins = source.origins
        self._has_directives = any("8<-" in line for line in source.lines)

    def tag(self) -> list[str]:
        """Return the lines to pass to `pymdownx.snippets`, each tagged with its index.

        Included lines will have no tag. To tell which `--8<--` line included them, an empty "divider" line with the
        same index goes before each such line. A last divider marks where the text of `auto_append` starts.
        """
        if not self._has_directives:
            return list(self._lines)
        tagged: list[str] = []
        in_block = False  # whether the line is in a list of files between two bare `--8<--` lines
        for position, line in enumerate(self._lines):
            if "8<-" in line:
                # Inside such a list, a divider would end up in the output.
                if not in_block:
                    tagged.append(_tag("", position, is_divider=True))
                if re.fullmatch(r"[ \t]*-+8<-+", line):
                    in_block = not in_block
            tagged.append(_tag(line, position))
        return tagged if in_block else [*tagged, _tag("", len(self._lines), is_divider=True)]

    def untag(self, source: Source, expanded: list[str]) -> Source:
        """Return `source` with the expanded lines, their origins, and the file's lines that produced nothing."""
        lines, origins = self._with_origins(expanded)
        file_lines = dict(zip(self._origins, self._lines, strict=True)) if self._has_directives else {}
        unused = sorted(number for number in file_lines.keys() - set(origins) if file_lines[number].strip())
        body_stop = len(lines) - origins.count(0)  # The lines from `auto_append` come last, and have origin 0.
        return source._replace(lines=lines, origins=origins, body_stop=body_stop, unused_lines=unused)

    def _with_origins(self, expanded: list[str]) -> tuple[list[str], list[int]]:
        """Return the expanded lines without dividers, and their origins. Lines from `auto_append` have origin 0."""
        if not self._has_directives and expanded[: len(self._lines)] == self._lines:
            return expanded, [*self._origins, *[0] * (len(expanded) - len(self._lines))]
        # If no tag survived, compare the lines instead.
        if not any(isinstance(line, _TaggedLine) for line in expanded):
            indexes, _ = number_lines(self._lines, expanded)
            return expanded, [self._origins[index] for index in indexes]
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
