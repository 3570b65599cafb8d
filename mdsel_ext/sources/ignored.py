"""Finding out which files git ignores."""

import os
import posixpath
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING

from mdsel_ext.errors import MdselError
from mdsel_ext.files import decode, read_bytes
from mdsel_ext.site.config import patterns
from mdsel_ext.sources.git import Repository

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec


class IgnoredFiles:
    """The ignored files below the folder `top`.

    If that is the top of a repository, git is asked, because it never ignores a file that it tracks. Otherwise, or if
    git cannot be run there, the `.gitignore` files decide.
    """

    def __init__(self, top: str, asks_git: bool = True) -> None:
        self.top = top
        self._listed: set[str] | None = None  # What git lists. A folder's path ends in a slash.
        self._patterns_in = cache(self._read_patterns)
        self._has_folder = cache(lambda folder: self.has(folder, is_folder=True))
        if asks_git and os.path.exists(os.path.join(top, ".git")):
            with suppress(MdselError):
                listed = Repository(top).run(
                    "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"
                )
                self._listed = set(listed.split("\0"))

    def has(self, path: str, is_folder: bool) -> bool:
        """Return whether a file or a folder is ignored, given its path from `top`."""
        if path in ("", "."):
            return False
        folder, name = posixpath.dirname(path), path + "/" * is_folder
        if self._has_folder(folder):
            return True
        if self._listed is not None:
            return name in self._listed
        while True:  # The nearest `.gitignore` that has a matching pattern decides.
            spec = self._patterns_in(folder)
            verdict = spec.check_file(name.removeprefix(f"{folder}/")).include if spec else None
            if verdict is not None or not folder:
                return bool(verdict)
            folder = posixpath.dirname(folder)

    def _read_patterns(self, folder: str) -> "GitIgnoreSpec | None":
        with suppress(MdselError, ValueError):
            path = os.path.join(self.top, folder, ".gitignore")
            return patterns(decode(read_bytes(path, path), path))
        return None
