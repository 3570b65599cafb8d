"""Step one of finding source lines: the file's line number for each line, once includes are expanded."""

from __future__ import annotations

import re

from mdsel_ext.text.sequences import equal_pairs


def number_lines(written: list[str], lines: list[str], first_number: int) -> list[int]:
    """Number lines that plugins or macros may have rewritten. New text gets the number of what it replaced."""
    if written == lines:
        return list(range(first_number, first_number + len(lines)))
    numbers: list[int] = []
    replaced = 0
    for old, new in [*equal_pairs(written, lines), (len(written), len(lines))]:
        gap = [index for index in range(replaced, old) if written[index].strip()] or [max(replaced - 1, 0)]
        if old - replaced == new - len(numbers):
            numbers += range(replaced, old)
        numbers += [gap[0]] * (new - len(numbers)) + [old]
        replaced = old + 1
    return [first_number + index for index in numbers[:-1]]


class _Tagged(str):
    """A line that remembers its place. `pymdownx.snippets` hands on the very lines that it does not replace."""

    place: int
    is_divider = False


class SnippetTracker:
    """Sees the lines before and after `pymdownx.snippets`, and tells which line included which text."""

    def __init__(self, lines: list[str], origins: list[int], has_directives: bool) -> None:
        self._lines = lines
        self._origins = origins
        self._has_directives = has_directives

    def tag(self) -> list[str]:
        if not self._has_directives:
            return list(self._lines)
        tagged: list[str] = []
        in_block = False
        for place, line in enumerate(self._lines):
            if "8<-" in line:
                # Inside the block form, an empty line would end up in the output.
                tagged += [] if in_block else [self._tag("", place, is_divider=True)]
                in_block ^= bool(re.fullmatch(r"[ \t]*-+8<-+", line))
            tagged.append(self._tag(line, place))
        return tagged if in_block else [*tagged, self._tag("", len(self._lines), is_divider=True)]

    @staticmethod
    def _tag(line: str, place: int, is_divider: bool = False) -> _Tagged:
        tagged = _Tagged(line)
        tagged.place, tagged.is_divider = place, is_divider
        return tagged

    def untag(self, expanded: list[str]) -> tuple[list[str], list[int]]:
        """The lines with their origins. What `auto_append` added has the origin 0."""
        if not self._has_directives and expanded[: len(self._lines)] == self._lines:
            return expanded, self._origins + [0] * (len(expanded) - len(self._lines))
        if not any(isinstance(line, _Tagged) for line in expanded):
            return expanded, number_lines(self._lines, expanded, self._origins[0])
        lines, origins = [], []
        including = 0
        for line in expanded:
            if not isinstance(line, _Tagged):
                lines.append(line)
                origins.append(self._origins[including] if including < len(self._lines) else 0)
            elif line.is_divider:
                including = line.place
            else:
                lines.append(self._lines[line.place])
                origins.append(self._origins[line.place])
                including = line.place + 1
        return lines, origins
