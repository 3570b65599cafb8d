"""Replacing text in a user's file while keeping every other byte."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from mdsel_ext.excerpts.relink import Edit, apply_edits
from mdsel_ext.files import decode, read_bytes

_LINE_AND_ENDING = re.compile(r"([^\r\n]*)(\r\n|\r|\n|\Z)")


class Splice(NamedTuple):
    """New lines that replace a file's lines from `start` up to `stop`, counted from 0."""

    start: int
    stop: int
    lines: Sequence[str]

    @property
    def growth(self) -> int:
        """How many more lines the file has afterwards."""
        return len(self.lines) - (self.stop - self.start)


class TextFile:
    """A UTF-8 file: its bytes in `data`, and its `lines` without their endings. It is read unless `data` is given."""

    def __init__(self, path: str, display_path: str, data: bytes | None = None) -> None:
        self.path, self.display_path = path, display_path
        self.data = read_bytes(path, display_path) if data is None else data
        decode(self.data, display_path)  # This raises NOT_UTF8 if the file is not text.
        text = self.data.decode()
        self._bom = "\ufeff" if text.startswith("\ufeff") else ""
        pairs = _LINE_AND_ENDING.findall(text.removeprefix("\ufeff"))[:-1]  # The last match is always empty.
        self.lines: list[str] = [line for line, _ in pairs]
        self._ends: list[str] = [end for _, end in pairs]

    @cached_property
    def text(self) -> str:
        """The lines, each followed by a line feed. Offsets count the characters of this text."""
        return "".join(f"{line}\n" for line in self.lines)

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *accumulate(len(line) + 1 for line in self.lines)]

    def offset(self, line: int, column: int) -> int:
        return self._line_starts[line] + column

    def line_at(self, offset: int) -> int:
        """Return the line, counted from 0, that has an offset. The end of the text is on the last line."""
        return min(bisect_right(self._line_starts, offset), len(self.lines)) - 1

    def splices_for(self, edits: Iterable[Edit]) -> list[Splice]:
        """Convert replacements of `text` into splices, in order. Edits that share a line become one splice."""
        groups: list[tuple[int, int, list[Edit]]] = []  # The first line, the last line and the edits of each splice.
        for edit in sorted(edits):
            first, last = self.line_at(edit[0]), self.line_at(edit[1])
            if groups and first <= groups[-1][1]:
                first, earlier_last, group = groups.pop()
                last = max(last, earlier_last)
            else:
                group = []
            group.append(edit)
            groups.append((first, last, group))
        splices = []
        for first, last, group in groups:
            start, stop = self._line_starts[first], self._line_starts[last + 1]
            new = apply_edits(self.text[start:stop], [(begin - start, end - start, text) for begin, end, text in group])
            splices.append(Splice(first, last + 1, new.removesuffix("\n").split("\n") if new else []))
        return splices

    def spliced(self, splices: Iterable[Splice]) -> bytes:
        """Return the file's bytes with the splices applied.

        New lines get the ending of the line at the splice's start. A file without a final line ending gets none.
        """
        default_end = self._ends[0] if self._ends and self._ends[0] else "\n"
        ends = [end or default_end for end in self._ends]
        result: list[tuple[str, str]] = []  # Each line with its ending.
        copied = 0  # The old lines before this one have been copied or replaced.
        for start, stop, lines in sorted(splices, key=lambda splice: (splice.start, splice.stop)):
            result += zip(self.lines[copied:start], ends[copied:start], strict=True)
            new_end = ends[min(start, len(ends) - 1)] if ends else default_end
            result += ((line, new_end) for line in lines)
            copied = max(copied, stop)
        result += zip(self.lines[copied:], ends[copied:], strict=True)
        if result and self._ends and not self._ends[-1]:
            result[-1] = (result[-1][0], "")
        return (self._bom + "".join(line + end for line, end in result)).encode()
