"""Access to the files of a published site: the `Store` protocol, and its implementation for a local folder."""

import os
import re
from collections.abc import Callable
from typing import Protocol

from mdsel_ext import limits
from mdsel_ext.errors import MdselError
from mdsel_ext.files import file_error, is_inside, missing_path_argument, read_bytes


class Store(Protocol):
    """The files of a published site. Each is named by its path relative to the site's folder."""

    @property
    def url(self) -> str | None:
        """The URL of the site's folder, or None if it is local."""
        return None

    @property
    def warnings(self) -> list[str]:
        """The warnings about how the files were read so far."""
        return []

    def display_path(self, name: str) -> str:
        """Return the path or URL of a file, for use in messages."""

    def read_index(self, name: str, check: Callable[[bytes], object]) -> bytes:
        """Return the latest bytes of a file that a site may lack. They are not cached if `check` raises an error."""

    def read(self, name: str, digest: str) -> bytes:
        """Return the bytes of a file, which should have this digest. The caller verifies that."""

    def must_download(self, name: str, digest: str) -> bool:
        """Return whether reading a file needs a request."""
        return False

    def forget(self, name: str) -> None:
        """Discard any cached copy of a file."""
        return


def bad_snapshot(display_path: str, problem: str) -> MdselError:
    """Return the error for a published file that cannot be used."""
    return file_error("BAD_SNAPSHOT", display_path, problem)


def check_name(name: str, index_path: str) -> str:
    """Return a file name that mdsel.json lists. Raise MdselError if it could leave the site's folder."""
    # The pattern matches a backslash, a control character, or a leading URL scheme or drive letter.
    if re.search(r"[\\\x00-\x1f]|^[A-Za-z][\w+.-]*:", name) or {"", ".", ".."} & set(name.split("/")):
        problem = f"the listed file {name!r} could lead outside the site's folder. Publish the site again."
        raise file_error("OUTSIDE_PROJECT", index_path, problem)
    return name


class FolderStore(Store):
    """A published site in a local folder."""

    def __init__(self, display_path: str) -> None:
        self._display_path = display_path
        self._folder = os.path.abspath(display_path)

    def display_path(self, name: str) -> str:
        return os.path.join(self._display_path, name)

    def read_index(self, name: str, check: Callable[[bytes], object]) -> bytes:
        if not os.path.exists(self.display_path(name)):
            raise missing_path_argument(self.display_path(name))
        return self.read(name, "")

    def read(self, name: str, digest: str) -> bytes:
        path, display_path = os.path.join(self._folder, name), self.display_path(name)
        if not is_inside(path, self._folder):
            problem = "a symlink leads outside the site's folder. Replace it with a copy."
            raise file_error("OUTSIDE_PROJECT", display_path, problem)
        return read_bytes(path, display_path, limits.SNAPSHOT_BYTES)
