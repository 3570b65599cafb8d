"""Replacing lines of a user's file while keeping every other byte."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from mdsel_ext.files import decode, read_bytes

_LINE_AND_ENDING = re.compile(r"([^\r\n]*)(\r\n|\r|\n|\Z)")


class Splice(NamedTuple):
    """New lines that replace a file's lines from `start` up to `stop`, counted from 0."""

    start: int
    stop: int
    lines: Sequence[str]


class TextFile:
    """A UTF-8 file as it was when read: its bytes in `data`, and its `lines` without their endings."""

    def __init__(self, path: str, display_path: str) -> None:
        self.path, self.display_path = path, display_path
        self.data = read_bytes(path, display_path)
        decode(self.data, display_path)  # This raises NOT_UTF8 if the file is not text.
        text = self.data.decode()
        self._bom = "\ufeff" if text.startswith("\ufeff") else ""
        pairs = _LINE_AND_ENDING.findall(text.removeprefix("\ufeff"))[:-1]  # The last match is always empty.
        self.lines: list[str] = [line for line, _ in pairs]
        self._ends: list[str] = [end for _, end in pairs]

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
