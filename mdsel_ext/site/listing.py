"""Looking up files with the letter case that a web server requires, even on a file system that ignores case."""

import os
from contextlib import suppress

from mdsel_ext.disk import DISK, Disk
from mdsel_ext.files import relative_path
from mdsel_ext.text.words import normal_form


class Listing:
    """The names below one folder. Each subfolder is read once, when it is first needed."""

    def __init__(self, root: str, disk: Disk = DISK) -> None:
        self._root, self._disk = root, disk
        self._names: dict[str, tuple[set[str], dict[str, str]]] = {}

    def spelling(self, path: str) -> str | None:
        """Return a relative path as the file system spells it, or None if nothing matches it in any letter case."""
        found: list[str] = []
        for name in path.split("/"):
            exact, by_folded_name = self._names_in("/".join(found))
            actual = name if name in exact or name in ("", ".", "..") else by_folded_name.get(_folded(name))
            if actual is None:
                return None
            found.append(actual)
        return "/".join(found)

    def has(self, path: str) -> bool:
        """Return whether a file or a folder has exactly this relative path."""
        return self.spelling(path) == path and self._disk.exists(os.path.join(self._root, path))

    def has_file(self, path: str) -> bool:
        """Return whether a file has exactly this relative path."""
        return self.spelling(path) == path and self._disk.is_file(os.path.join(self._root, path))

    def is_file(self, full_path: str) -> bool:
        """Return the same as `os.path.isfile`, except that the part below the root must have the right letter case."""
        return self._disk.is_file(full_path) and self.has(relative_path(full_path, self._root))

    def _names_in(self, folder: str) -> tuple[set[str], dict[str, str]]:
        if folder not in self._names:
            names = []
            with suppress(OSError, ValueError):
                names = sorted(item.name for item in self._disk.items(os.path.join(self._root, folder)))
            self._names[folder] = set(names), {_folded(name): name for name in names}
        return self._names[folder]


def _folded(name: str) -> str:
    return normal_form(name).casefold()
