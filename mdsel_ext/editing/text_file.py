"""A user's file as lines, such that every byte outside a change stays as it is."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from mdsel_ext.files import decode, read_bytes

_LINE = re.compile(r"([^\r\n]*)(\r\n|\r|\n|\Z)")


class Splice(NamedTuple):
    """These lines stand in place of the file's from `start` up to `stop`, counted from 0."""

    start: int
    stop: int
    lines: Sequence[str]


class TextFile:
    def __init__(self, path: str, display_path: str) -> None:
        self.path, self.display_path = path, display_path
        self.data = read_bytes(path, display_path)
        decode(self.data, display_path)  # raises the error that says why it is no text
        text = self.data.decode()
        self._bom = "\ufeff" if text.startswith("\ufeff") else ""
        found = _LINE.findall(text.removeprefix("\ufeff"))[:-1]
        self.lines: list[str] = [line for line, _ in found]
        self._ends: list[str] = [end for _, end in found]

    def spliced(self, splices: Iterable[Splice]) -> bytes:
        """A new line ends as the one in its place did."""
        usual = self._ends[0] if self._ends and self._ends[0] else "\n"
        ends = [end or usual for end in self._ends]
        parts: list[tuple[str, str]] = []
        done = 0
        for start, stop, lines in sorted(splices, key=lambda splice: splice[:2]):
            parts += zip(self.lines[done:start], ends[done:start], strict=True)
            parts += ((line, ends[min(start, len(ends) - 1)] if ends else usual) for line in lines)
            done = max(done, stop)
        parts += zip(self.lines[done:], ends[done:], strict=True)
        if parts and self._ends and not self._ends[-1]:
            parts[-1] = parts[-1][0], ""
        return (self._bom + "".join(line + end for line, end in parts)).encode()
