"""The files of a published site, by their names in its folder."""

import os
import re
from typing import Protocol

from mdsel_ext import limits
from mdsel_ext.errors import MdselError
from mdsel_ext.files import is_inside, read_bytes


class Store(Protocol):
    url: str | None  # of the folder, if it is on a server

    def display_path(self, name: str) -> str:
        """Its path or URL."""

    def read(self, name: str, digest: str | None = None) -> bytes:
        """A file that is known by its digest never changes, so a copy with that digest will do."""

    def forget(self, name: str) -> None:
        """Do not rely on any copy of it."""


def bad_snapshot(display_path: str, problem: str) -> MdselError:
    return MdselError("BAD_SNAPSHOT", f"{display_path}: {problem}", file=display_path)


def check_name(name: str, index_path: str) -> str:
    if re.search(r"[\\\x00-\x1f]|^[A-Za-z][\w+.-]*:", name) or {"", ".", ".."} & set(name.split("/")):
        message = f"{index_path}: the listed file {name!r} is outside the site's folder and will not be read."
        raise MdselError("OUTSIDE_PROJECT", message, file=index_path)
    return name


class FolderStore(Store):
    url: str | None = None

    def __init__(self, display_path: str) -> None:
        self._display_path = display_path
        self._folder = os.path.abspath(display_path)

    def display_path(self, name: str) -> str:
        return os.path.join(self._display_path, name)

    def read(self, name: str, digest: str | None = None) -> bytes:
        path, display_path = os.path.join(self._folder, name), self.display_path(name)
        if not is_inside(path, self._folder):
            message = f"{display_path}: a symlink leads outside the site's folder. Replace it with a copy."
            raise MdselError("OUTSIDE_PROJECT", message, file=display_path)
        return read_bytes(path, display_path, limits.SNAPSHOT_BYTES)

    def forget(self, name: str) -> None:
        """There are no copies."""
