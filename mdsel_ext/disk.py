"""The interface through which pages, snippets and configs are read.

`Disk` shows the files as they are. A command that changes files subclasses it to show them as they would be, and so can
read the changed site with the same code before it writes anything.
"""

import os
from typing import NamedTuple

from mdsel_ext.files import read_bytes


class FolderItem(NamedTuple):
    """A file, folder or symlink in a folder."""

    name: str
    is_folder: bool  # A symlink to a folder counts as one.
    link: str | None = None  # A symlink's target as it is written, or None for any other item.


class Disk:
    """The files on disk. Every path is absolute."""

    is_pending = False  # Whether the files include a change that has not been written.

    def read(self, path: str, display_path: str) -> bytes:
        """Return the content of a regular file, or raise MdselError."""
        return read_bytes(path, display_path)

    def is_file(self, path: str) -> bool:
        return os.path.isfile(path)

    def is_folder(self, path: str) -> bool:
        return os.path.isdir(path)

    def exists(self, path: str) -> bool:
        return os.path.exists(path)

    def real_path(self, path: str) -> str:
        """Return a path with its symlinks resolved."""
        return os.path.realpath(path)

    def items(self, folder: str) -> list[FolderItem]:
        """Return the items of a folder in any order, or raise OSError."""
        with os.scandir(folder) as found:
            return [
                FolderItem(item.name, os.path.isdir(item), os.readlink(item))
                if item.is_symlink()
                else FolderItem(item.name, item.is_dir())
                for item in found
            ]

    def is_inside(self, path: str, folder: str) -> bool:
        """Return whether `path` is `folder` or lies inside it, after resolving symlinks."""
        return is_below(self.real_path(path), self.real_path(folder))


DISK = Disk()


def is_below(path: str, folder: str) -> bool:
    """Return whether `path` is `folder` or lies inside it, going by their text alone."""
    # Joining with "" adds a trailing separator, so that `/docs-old` does not count as inside `/docs`.
    return os.path.join(path, "").startswith(os.path.join(folder, ""))
