"""The references that a change has found and not updated, which become `unmended`."""

import os
from collections import defaultdict
from collections.abc import Callable, Sequence

from mdsel_ext.editing.text_file import Splice, TextFile


class Reports:
    """Problems by the full path and the line that they have after the change. Line 0 means the whole file."""

    def __init__(self) -> None:
        self._problems: dict[tuple[str, int], dict[str, None]] = defaultdict(dict)

    def add(self, path: str, line: int, problem: str) -> None:
        self._problems[path, line][problem] = None

    def has(self, path: str, line: int) -> bool:
        return (path, line) in self._problems

    def paths(self) -> set[str]:
        return {path for path, _ in self._problems}

    def messages(self, display_path: Callable[[str], str]) -> list[str]:
        return [
            f"{display_path(path)}{f':{line}' if line else ''}: {problem}"
            for (path, line), problems in sorted(self._problems.items())
            for problem in problems
        ]

    def follow_splices(self, real_path: str, file: TextFile, splices: Sequence[Splice]) -> None:
        """Give each report about a file its new line, and drop those whose lines the splices remove."""
        shrinking = (splice for splice in splices if splice.growth < 0)
        removed = {at + 1 for start, stop, new in shrinking for at in range(start, stop) if file.lines[at] not in new}
        for path, line, problems in self._take(real_path):
            if line not in removed:
                self._problems[path, line + sum(splice.growth for splice in splices if splice.stop < line)] |= problems

    def move(self, real_path: str, new_path: str, shift: int) -> None:
        """Move the reports about one file to another, in which the same lines' numbers differ by `shift`."""
        for _, line, problems in self._take(real_path):
            self._problems[new_path, line + shift] |= problems

    def _take(self, real_path: str) -> list[tuple[str, int, dict[str, None]]]:
        keys = [key for key in self._problems if key[1] and os.path.realpath(key[0]) == real_path]
        return [(*key, self._problems.pop(key)) for key in keys]
