"""Writing into a built site without overwriting anything that is not ours."""

import errno
import json
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from hashlib import file_digest
from io import TextIOWrapper
from pathlib import Path
from typing import IO

from mdsel_ext.files import is_inside, replacing, unwritable
from mdsel_ext.publish.previous_run import PreviousRun
from mdsel_ext.snapshot.format import INDEX_NAME

# A line for each file, written before the file itself. It stays only where there is no index to list them.
_JOURNAL = ".mdsel-written"
_DRAFTS = ".mdsel-drafts"


class _NotWritten(Exception):
    pass


class Output:
    """A file is ours if an earlier run listed it with the digest that it still has.

    `is_provided` says whether the site itself has a file of this name.
    """

    def __init__(self, folder: str, prefix: str, is_provided: Callable[[str], bool]) -> None:
        self.prefix = prefix  # the folder of the site-wide files, which is a language's own under i18n
        self.written: dict[str, str] = {}
        self.warnings: list[str] = []
        self.folder = Path(folder)
        self._journal, self._drafts = (self.folder / prefix / name for name in (_JOURNAL, _DRAFTS))
        self._is_provided = is_provided
        self._owned: dict[str, set[str]] = defaultdict(set)
        with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
            index = self.folder / prefix / INDEX_NAME
            listed = {**json.loads(index.read_bytes())["files"], prefix + INDEX_NAME: _digest(index)}
            for name, digest in listed.items():
                self._owned[name].add(digest)
        with suppress(OSError):
            for line in self._journal.read_text("utf-8", "replace").split("\n"):
                with suppress(ValueError, TypeError):  # A run may have been killed in the middle of it.
                    name, digest = json.loads(line)
                    self._owned[name].add(digest)
        self.previous = PreviousRun(self._read_owned, prefix)

    def _is_owned(self, name: str) -> bool:
        path = self.folder / name
        with suppress(OSError, ValueError):
            return name in self._owned and is_inside(str(path), str(self.folder)) and _digest(path) in self._owned[name]
        return False

    def _read_owned(self, name: str) -> str | None:
        return (self.folder / name).read_text("utf-8") if self._is_owned(name) else None

    @contextmanager
    def open(self, name: str) -> Iterator[IO[str]]:
        """The file appears whole, or not at all."""
        path = self.folder / name
        try:
            self._drafts.mkdir(parents=True, exist_ok=True)
            with suppress(_NotWritten), replacing(str(path), drafts=str(self._drafts)) as file:
                text = TextIOWrapper(file, "utf-8", "backslashreplace", "\n")
                try:
                    yield text
                finally:
                    text.detach().flush()
                self._claim(name, _digest(Path(file.name)))
        except OSError as error:
            raise unwritable(error, str(path)) from None

    def _claim(self, name: str, digest: str) -> None:
        path = self.folder / name
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            is_taken = (path.is_symlink() or path.exists()) and not self._is_owned(name)
        except OSError as error:
            if error.errno != errno.ENAMETOOLONG:
                raise
            self.warnings.append(f"{name} was not written, because its path is too long for the file system.")
            raise _NotWritten from None
        if is_taken or self._is_provided(name):
            self.warnings.append(f"{name} was not written, because the site has its own file with that name.")
            raise _NotWritten
        with self._journal.open("a", encoding="utf-8") as journal:
            journal.write("\n" + json.dumps([name, digest]))
        self._owned[name].add(digest)
        self.written[name] = digest

    def write(self, name: str, text: str) -> bool:
        """Whether it was written."""
        with self.open(name) as file:
            file.write(text)
        return name in self.written

    def keep(self, name: str) -> bool:
        """Leave a file of an earlier run in place, if there is one."""
        if self._is_owned(name):
            self.written[name] = _digest(self.folder / name)
        return name in self.written

    def finish(self) -> None:
        """Take down what an earlier run wrote and this one did not, such as a page that has since been made private."""
        try:
            for name in self._owned.keys() - self.written.keys():
                if self._is_owned(name):
                    (self.folder / name).unlink()
            if self.prefix + INDEX_NAME in self.written or not self.written:
                self._journal.unlink(missing_ok=True)
            else:
                with replacing(str(self._journal), drafts=str(self._drafts)) as journal:
                    journal.write("\n".join(map(json.dumps, self.written.items())).encode())
        except OSError as error:
            raise unwritable(error, str(error.filename)) from None
        with suppress(OSError):
            for draft in self._drafts.glob(".mdsel-*"):  # A killed run leaves one.
                draft.unlink()
            self._drafts.rmdir()


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return file_digest(file, "sha256").hexdigest()[:16]
