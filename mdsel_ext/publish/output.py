"""Writing into a built site without overwriting anything that is not ours."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from hashlib import file_digest
from io import TextIOWrapper
from pathlib import Path
from typing import IO

from mdsel_ext.files import is_inside, replacing, unwritable

INDEX_NAME = "mdsel.json"


class _NotOurs(Exception):
    pass


class Output:
    """The `files` of the index have a digest for each file written, by which a later run knows its own.

    `is_provided` says whether the site itself has a file of this name. `is_left_over` says whether an
    existing file, which no index accounts for, is from an earlier run all the same.
    """

    def __init__(
        self, folder: str, prefix: str, is_provided: Callable[[str], bool], is_left_over: Callable[[Path], bool]
    ) -> None:
        self.prefix = prefix  # the folder of the site-wide files, which is a language's own under i18n
        self.written: dict[str, str] = {}
        self.warnings: list[str] = []
        self._folder = Path(folder)
        self._is_provided = is_provided
        self._is_left_over = is_left_over
        self._earlier: dict[str, str] = {}
        with suppress(OSError, ValueError, LookupError, TypeError):
            index = self._folder / prefix / INDEX_NAME
            self._earlier = {**json.loads(index.read_bytes())["files"], prefix + INDEX_NAME: _digest(index)}

    @contextmanager
    def open(self, name: str) -> Iterator[IO[str]]:
        """The file appears whole, or not at all."""
        path = self._folder / name
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with suppress(_NotOurs), replacing(str(path)) as file:
                text = TextIOWrapper(file, "utf-8", "backslashreplace", "\n")
                yield text
                text.detach().flush()
                new, old = _digest(Path(file.name)), _digest(path) if path.is_file() else None
                is_ours = old in (None, new, self._earlier.get(name)) or self._is_left_over(path)
                if self._is_provided(name) or not is_ours:
                    self.warnings.append(f"{name} was not written, as the site has a file of that name.")
                    raise _NotOurs
                self.written[name] = new
        except OSError as error:
            raise unwritable(error, str(path)) from None

    def write(self, name: str, text: str) -> None:
        with self.open(name) as file:
            file.write(text)

    def remove_outdated(self) -> None:
        """What an earlier run wrote and this one did not, such as a page that has since been made private."""
        for name, digest in self._earlier.items():
            path = self._folder / name
            with suppress(OSError, ValueError):
                if name not in self.written and is_inside(str(path), str(self._folder)) and _digest(path) == digest:
                    path.unlink()


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return file_digest(file, "sha256").hexdigest()[:16]
