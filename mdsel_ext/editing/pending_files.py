"""A project's files as they would be after a change that has not been written."""

import os
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from mdsel_ext.disk import DISK, Disk, FolderItem, is_below
from mdsel_ext.files import check_size, file_error

_MAX_SYMLINKS = 40  # As on Linux, a longer chain counts as a loop.


class Move(NamedTuple):
    """The move of a file or a folder from the full path `old` to the full path `new`."""

    old: str
    new: str

    def of(self, path: str) -> str:
        """Return the path that a file or folder has after the move."""
        return self.new + path[len(self.old) :] if is_below(path, self.old) else path

    def reversed(self) -> "Move":
        return Move(self.new, self.old)

    def resolved(self) -> "Move":
        """Return the same move without symlinks in the folders of its paths."""
        return Move(*map(with_real_folder, self))


def with_real_folder(path: str) -> str:
    """Resolve the symlinks in a path's folder. The path itself may still be a symlink."""
    folder, name = os.path.split(path)
    return os.path.join(os.path.realpath(folder), name)


class PendingFiles(Disk):
    """The disk with a change laid over it. The methods accept and return the paths that files have afterwards.

    `contents` has the new bytes of files, or None for a deleted one, and `links` has the new targets of symlinks. The
    keys of both, and the paths of `move`, are current paths without symlinks in their folders.
    """

    is_pending = True

    def __init__(self, contents: Mapping[str, bytes | None], move: Move | None, links: Mapping[str, str]) -> None:
        self._contents = {path: content for path, content in contents.items() if content is not None}
        self._move, self._links = move, links
        self._arrivals = [path for path in self._contents if not os.path.lexists(path)] + ([move.new] if move else [])
        departures = [path for path in contents if path not in self._contents] + ([move.old] if move else [])
        self._vacated = [_vacated_by(path, self._arrivals) for path in departures]
        self._real_paths: dict[str, str] = {}

    def read(self, path: str, display_path: str) -> bytes:
        current = self._current_path(self.real_path(path))
        if current is None:
            raise file_error("FILE_NOT_FOUND", display_path, "there is no such file or folder. Check the path.")
        if current not in self._contents:
            return DISK.read(current, display_path)
        check_size(len(self._contents[current]), display_path)
        return self._contents[current]

    def is_file(self, path: str) -> bool:
        current = self._current_path(self.real_path(path)) or ""
        return current in self._contents or os.path.isfile(current)

    def is_folder(self, path: str) -> bool:
        real_path = self.real_path(path)
        return bool(self._arrivals_in(real_path)) or os.path.isdir(self._current_path(real_path) or "")

    def exists(self, path: str) -> bool:
        real_path = self.real_path(path)
        current = self._current_path(real_path) or ""
        return bool(self._arrivals_in(real_path)) or current in self._contents or os.path.exists(current)

    def real_path(self, path: str, links_followed: int = 0) -> str:
        if path not in self._real_paths:
            folder, name = os.path.split(path)
            real_path = (
                os.path.normpath(os.path.join(self.real_path(folder, links_followed), name)) if folder != path else path
            )
            if links_followed < _MAX_SYMLINKS and (target := self._link_at(real_path)):
                real_path = self.real_path(os.path.join(os.path.dirname(real_path), target), links_followed + 1)
            self._real_paths[path] = real_path
        return self._real_paths[path]

    def items(self, folder: str) -> list[FolderItem]:
        folder = self.real_path(folder)
        names = {os.path.relpath(path, folder).split(os.sep)[0] for path in self._arrivals_in(folder)}
        with suppress(*([OSError] if names else [])):  # The change may be what creates the folder.
            names.update(os.listdir(self._current_path(folder) or ""))
        paths = {name: os.path.join(folder, name) for name in names}
        remaining = {name: path for name, path in paths.items() if self._current_path(path)}
        return [FolderItem(name, self.is_folder(path), self._link_at(path)) for name, path in remaining.items()]

    def _current_path(self, path: str) -> str | None:
        """Return where the file that will have this path is now, or None if the change frees the path."""
        if self._move and is_below(path, self._move.new):
            return self._move.reversed().of(path)
        return None if any(is_below(path, vacated) for vacated in self._vacated) else path

    def _arrivals_in(self, folder: str) -> list[str]:
        """Return the paths below a folder that the change creates, or moves something to."""
        return [path for path in self._arrivals if is_below(os.path.dirname(path), folder)]

    def _link_at(self, path: str) -> str | None:
        current = self._current_path(path)
        return self._links.get(current) or os.readlink(current) if current and os.path.islink(current) else None


def _vacated_by(path: str, arrivals: list[str]) -> str:
    """Return the outermost path that is freed when `path` goes: that path, or a folder that it leaves empty."""
    while len(os.listdir(folder := os.path.dirname(path))) == 1 and not any(is_below(new, folder) for new in arrivals):
        path = folder
    return path
