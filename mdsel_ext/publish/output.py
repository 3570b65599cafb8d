"""Writing into a built site without overwriting anything that is not ours."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from hashlib import file_digest
from pathlib import Path
from typing import IO

from mdsel_ext.errors import MdselError
from mdsel_ext.files import is_inside

INDEX_NAME = "mdsel.json"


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
        draft = path.with_name(f".{path.name}.{os.getpid()}")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            try:
                with draft.open("w", encoding="utf-8", errors="backslashreplace", newline="\n") as file:
                    yield file
                new, old = _digest(draft), _digest(path) if path.is_file() else None
                if self._is_provided(name) or (
                    old not in (None, new, self._earlier.get(name)) and not self._is_left_over(path)
                ):
                    self.warnings.append(f"{name} was not written, as the site has a file of that name.")
                else:
                    draft.replace(path)
                    self.written[name] = new
            finally:
                draft.unlink(missing_ok=True)
        except OSError as error:
            raise MdselError(
                "WRITE_FAILED", f"{path}: it cannot be written ({error.strerror}).", file=str(path)
            ) from None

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
