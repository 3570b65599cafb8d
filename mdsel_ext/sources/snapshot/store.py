"""Access to the files of a published site: the `Store` protocol, and its implementation for a local folder."""

import os
import re
from typing import Protocol

from mdsel_ext import limits
from mdsel_ext.errors import MdselError
from mdsel_ext.files import file_error, is_inside, read_bytes


class Store(Protocol):
    """The files of a published site. Each is named by its path relative to the site's folder."""

    url: str | None  # The URL of the site's folder, or None if it is local.

    def display_path(self, name: str) -> str:
        """Return the path or URL of a file, for use in messages."""

    def read(self, name: str, digest: str | None = None) -> bytes:
        """Return the bytes of a file. If `digest` is given, a cached copy with that hash is used as it is."""

    def forget(self, name: str) -> None:
        """Discard any cached copy of a file."""


def bad_snapshot(display_path: str, problem: str) -> MdselError:
    """Return the error for a published file that cannot be used."""
    return file_error("BAD_SNAPSHOT", display_path, problem)


def check_name(name: str, index_path: str) -> str:
    """Return a file name that mdsel.json or llms.txt lists. Raise MdselError if it could leave the site's folder."""
    # The pattern matches a backslash, a control character, or a leading URL scheme or drive letter.
    if re.search(r"[\\\x00-\x1f]|^[A-Za-z][\w+.-]*:", name) or {"", ".", ".."} & set(name.split("/")):
        problem = f"the listed file {name!r} could lead outside the site's folder. Publish the site again."
        raise file_error("OUTSIDE_PROJECT", index_path, problem)
    return name


class FolderStore(Store):
    """A published site in a local folder."""

    url: str | None = None

    def __init__(self, display_path: str) -> None:
        self._display_path = display_path
        self._folder = os.path.abspath(display_path)

    def display_path(self, name: str) -> str:
        return os.path.join(self._display_path, name)

    def read(self, name: str, digest: str | None = None) -> bytes:
        path, display_path = os.path.join(self._folder, name), self.display_path(name)
        if not is_inside(path, self._folder):
            problem = "a symlink leads outside the site's folder. Replace it with a copy."
            raise file_error("OUTSIDE_PROJECT", display_path, problem)
        return read_bytes(path, display_path, limits.SNAPSHOT_BYTES)

    def forget(self, name: str) -> None:
        """Do nothing, because local files are not cached."""
