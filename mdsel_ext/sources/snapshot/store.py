"""The files of a published site, by their names in its folder."""

import os
import re
from typing import Protocol

from mdsel_ext import limits
from mdsel_ext.errors import MdselError
from mdsel_ext.files import is_inside, read_bytes


class Store(Protocol):
    url: str | None  # of the folder, if it is on a server

    def shown(self, name: str) -> str:
        """Its path or URL."""

    def read(self, name: str, digest: str | None = None) -> bytes:
        """A file that is known by its digest never changes, so a copy with that digest will do."""

    def forget(self, name: str) -> None:
        """Do not rely on any copy of it."""


def bad_snapshot(shown: str, problem: str) -> MdselError:
    return MdselError("BAD_SNAPSHOT", f"{shown}: {problem}", file=shown)


def check_name(name: str, holder: str) -> str:
    if re.search(r"[\\\x00-\x1f]|^[A-Za-z][\w+.-]*:", name) or {"", ".", ".."} & set(name.split("/")):
        raise MdselError("OUTSIDE_PROJECT", f"{holder}: it names {name!r}, which is outside its folder.", file=holder)
    return name


class FolderStore(Store):
    url: str | None = None

    def __init__(self, shown: str) -> None:
        self._shown = shown
        self._folder = os.path.abspath(shown)

    def shown(self, name: str) -> str:
        return os.path.join(self._shown, name)

    def read(self, name: str, digest: str | None = None) -> bytes:
        path, shown = os.path.join(self._folder, name), self.shown(name)
        if not is_inside(path, self._folder):
            raise MdselError("OUTSIDE_PROJECT", f"{shown}: what it links to is outside its folder.", file=shown)
        return read_bytes(path, shown, limits.SNAPSHOT_BYTES)

    def forget(self, name: str) -> None:
        """There are no copies."""
