"""Showing a change as a unified patch that `git apply` accepts."""

import os
import re
from collections.abc import Iterator, Sequence
from difflib import Match, SequenceMatcher
from io import StringIO
from pathlib import Path
from typing import NamedTuple

from mdsel_ext.disk import is_below
from mdsel_ext.files import relative_path
from mdsel_ext.text.sequences import equal_pairs


class FileDiff(NamedTuple):
    """One file's real path before and after a change. Its content is given only if that changes too.

    The content is None before a file is created, and after it is deleted.
    """

    old_path: str
    new_path: str
    old: bytes | None = b""
    new: bytes | None = b""
    is_link: bool = False  # Whether the file is a symlink, whose content is its target.


def patch_of(diffs: Sequence[FileDiff]) -> str:
    """Return the patch. Its paths start at the top of the git repository if there is one, as `git apply` requires."""
    paths = [path for diff in diffs for path in (diff.old_path, diff.new_path)]
    top = _top_folder(paths) if paths else ""
    patch: list[str] = []
    for diff in sorted(diffs, key=lambda diff: diff.old_path):
        old, new = (relative_path(path, top) for path in (diff.old_path, diff.new_path))
        patch.append(f"diff --git {_quoted(f'a/{old}')} {_quoted(f'b/{new}')}\n")
        if old != new:
            patch.append(f"rename from {_quoted(old)}\nrename to {_quoted(new)}\n")
        if diff.is_link:
            patch.append("index 0000000..0000000 120000\n")
        if diff.old is None or diff.new is None:
            patch.append(f"{'new' if diff.old is None else 'deleted'} file mode 100644\n")
        if diff.old != diff.new:
            patch.append(f"--- {'/dev/null' if diff.old is None else _quoted(f'a/{old}')}\n")
            patch.append(f"+++ {'/dev/null' if diff.new is None else _quoted(f'b/{new}')}\n")
            lines = _hunks(_lines(diff.old or b""), _lines(diff.new or b""))
            patch += (line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines)
    return "".join(patch)


def _top_folder(paths: Sequence[str]) -> str:
    """Return the top of the repository that has the paths, or else the working directory."""
    working = os.path.realpath(os.getcwd())
    for start in (Path(working), Path(paths[0]).parent):
        top = next((str(folder) for folder in (start, *start.parents) if os.path.exists(folder / ".git")), None)
        if top and all(is_below(path, top) for path in paths):
            return top
    return working


def _quoted(path: str) -> str:
    """Put a path in quotes, as git does, if it has a character that would break the patch's header."""
    escaped = re.sub(r'["\\\x00-\x1f]', lambda match: f"\\{ord(match[0]):03o}", path)
    return path if escaped == path else f'"{escaped}"'


def _lines(data: bytes) -> list[str]:
    return StringIO(data.decode(), newline="\n").readlines()  # As in git, only a line feed ends a line.


class _LinearMatcher(SequenceMatcher[str]):
    """A matcher whose time stays linear. That of difflib grows with the square of the number of repeated lines."""

    def __init__(self, old: Sequence[str], new: Sequence[str]) -> None:
        super().__init__(None, old, new)
        self._old, self._new = old, new

    def get_matching_blocks(self) -> list[Match]:
        old, new = self._old, self._new
        in_place = [(index, index) for index, line in enumerate(old[: len(new)]) if line == new[index]]
        runs: list[Match] = []
        for in_old, in_new in max(in_place, equal_pairs(old, new), key=len):
            if runs and (runs[-1].a + runs[-1].size, runs[-1].b + runs[-1].size) == (in_old, in_new):
                runs[-1] = runs[-1]._replace(size=runs[-1].size + 1)
            else:
                runs.append(Match(in_old, in_new, 1))
        return [*runs, Match(len(old), len(new), 0)]


def _hunks(old: Sequence[str], new: Sequence[str]) -> Iterator[str]:
    """Yield the lines of a patch below its file's header."""
    for group in _LinearMatcher(old, new).get_grouped_opcodes():
        yield f"@@ -{_range(group[0][1], group[-1][2])} +{_range(group[0][3], group[-1][4])} @@\n"
        for tag, old_start, old_stop, new_start, new_stop in group:
            yield from ((" " if tag == "equal" else "-") + line for line in old[old_start:old_stop])
            yield from (f"+{line}" for line in new[new_start:new_stop] if tag != "equal")


def _range(start: int, stop: int) -> str:
    return str(stop) if stop - start == 1 else f"{start + (stop > start)},{stop - start}"
