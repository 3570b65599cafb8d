"""Writing files into a built site without overwriting any file that mdsel did not write.

A file's `name` is its path in the output folder. The index is mdsel.json, which lists the files of a run with their
digests.
"""

import errno
import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, cached_property, partial
from hashlib import file_digest, sha256
from io import TextIOWrapper
from pathlib import Path
from typing import IO, Any, BinaryIO

from mdsel_ext.files import is_inside, replacing, unwritable
from mdsel_ext.snapshot.format import INDEX_NAME

FULL_NAME = "llms-full.txt"
# The journal gets each file's name and digest before the file is put in place, so a killed run leaves a record.
# It is deleted at the end, unless there is no index to list the files.
_JOURNAL = ".mdsel-written"
_DIGEST_LENGTH = 16
_TEMPORARY_FOLDER = ".mdsel-drafts"  # The folder for files that are still being written.


class _NotWritten(Exception):
    """The signal to discard a temporary file, because the real file may not or cannot be written."""


class Output:
    """The folder that receives the published files.

    A file is owned if this run or an earlier one recorded it with the digest that it still has. Only owned files are
    overwritten or deleted. `is_provided` returns whether the site itself supplies a file with a given name.

    `folder` has the built site. The files are written there too, unless `destination` names another folder for them.

    What the previous run published is used to carry over pages that are unreadable or that a `--dirty` build skips.
    """

    def __init__(self, folder: str, prefix: str, is_provided: Callable[[str], bool], destination: str = "") -> None:
        self.prefix = prefix  # The subfolder for the site-wide files, such as "fr/" under i18n, or "".
        self.written: dict[str, str] = {}  # The digest of each file that this run has written or kept, by name.
        self.warnings: list[str] = []
        self.folder = Path(folder)
        self._destination = Path(destination or folder)
        self._journal = self._destination / prefix / _JOURNAL
        self._temporary_folder = self._destination / prefix / _TEMPORARY_FOLDER
        self._is_provided = is_provided
        self._make_folder = cache(partial(Path.mkdir, parents=True, exist_ok=True))
        self._owned: dict[str, set[str]] = defaultdict(set)  # The recorded digests of each file, by name.
        # The index may be missing, or it may be an unrelated file with that name.
        with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
            index = self._destination / prefix / INDEX_NAME
            listed = {**json.loads(index.read_bytes())["files"], prefix + INDEX_NAME: _digest(index)}
            for name, digest in listed.items():
                self._owned[name].add(digest)
        with suppress(OSError):
            for line in self._journal.read_text("utf-8", "replace").split("\n"):
                with suppress(ValueError, TypeError):  # A killed run may have left half a line.
                    name, digest = json.loads(line)
                    self._owned[name].add(digest)

    @cached_property
    def previous_documents(self) -> dict[str, dict[str, Any]]:
        """The index entry of each page that the previous run published, by file."""
        index = json.loads(self._read_owned(self.prefix + INDEX_NAME) or "{}")
        return {document["file_path"]: document for document in index.get("documents", ())}

    @cached_property
    def previous_full_texts(self) -> dict[str, str]:
        """Each page's part of the previous llms-full.txt, by the page's link."""
        # Each part starts with `<!-- link -->` and a title. Published pages have no other comments, except in code.
        _, *parts = re.split(r"\n<!-- (\S+) -->\n\n(?=# |.*\n=+\n)", self._read_owned(self.prefix + FULL_NAME))
        return dict(zip(parts[::2], parts[1::2], strict=True))

    def _is_owned(self, name: str) -> bool:
        """Return whether a file is inside the folder and still has a digest that mdsel recorded for it."""
        path = self._destination / name
        with suppress(OSError, ValueError):
            return (
                name in self._owned
                and is_inside(str(path), str(self._destination))
                and _digest(path) in self._owned[name]
            )
        return False

    def _read_owned(self, name: str) -> str:
        """Return the text of an owned file, or "" for any other file."""
        return (self._destination / name).read_text("utf-8") if self._is_owned(name) else ""

    @contextmanager
    def open(self, name: str) -> Iterator[IO[str]]:
        """Open a file for writing, so that it appears complete or not at all.

        If the name belongs to another file or is too long, the text is discarded and a warning is added.
        """
        with self._replacing(name) as file:
            text = TextIOWrapper(file, "utf-8", "backslashreplace", "\n")
            try:
                yield text
            finally:
                text.detach().flush()
            self._claim(name, _digest(Path(file.name)))

    @contextmanager
    def _replacing(self, name: str) -> Iterator[BinaryIO]:
        """Open a temporary file that becomes the file `name`, unless the `with` block raises _NotWritten."""
        path = str(self._destination / name)
        try:
            self._make_folder(self._temporary_folder)
            with suppress(_NotWritten), replacing(path, temporary_folder=str(self._temporary_folder)) as file:
                yield file
        except OSError as error:
            raise unwritable(error, path) from None

    def _claim(self, name: str, digest: str) -> None:
        """Record a file as owned just before it is put in place, or add a warning and raise _NotWritten."""
        path = self._destination / name
        try:
            self._make_folder(path.parent)
            is_taken = (path.is_symlink() or path.exists()) and not self._is_owned(name)
        except OSError as error:
            if error.errno != errno.ENAMETOOLONG:
                raise
            self.warnings.append(
                f"{name} was not written, because its path is too long for the file system. Shorten the page's name."
            )
            raise _NotWritten from None
        if is_taken or self._is_provided(name):
            self.warnings.append(
                f"{name} was not written, because it would replace a file that mdsel did not write, or that was "
                "edited since. Remove that file or whatever generates it, or turn off the mdsel option that writes it."
            )
            raise _NotWritten
        with self._journal.open("ab", buffering=0) as journal:
            journal.write(f"\n{json.dumps([name, digest])}".encode())
        self._owned[name].add(digest)
        self.written[name] = digest

    def write(self, name: str, content: str | bytes) -> bool:
        """Write a file in the same way as `open`, and return whether it was written."""
        data = content if isinstance(content, bytes) else content.encode("utf-8", "backslashreplace")
        with self._replacing(name) as file:
            file.write(data)
            self._claim(name, sha256(data).hexdigest()[:_DIGEST_LENGTH])
        return name in self.written

    def keep(self, name: str) -> bool:
        """Keep a file from an earlier run, and return whether the file is now part of this run's output."""
        if self._is_owned(name):
            self.written[name] = _digest(self._destination / name)
        return name in self.written

    def finish(self) -> None:
        """Delete the owned files that this run did not write or keep, and clean up the journal and temporary files.

        This is what removes a page that has been made private since the last run.
        """
        try:
            for name in self._owned.keys() - self.written.keys():
                if self._is_owned(name):
                    (self._destination / name).unlink()
            if self.prefix + INDEX_NAME in self.written or not self.written:
                self._journal.unlink(missing_ok=True)
            else:  # Without an index, the journal is the next run's only list of owned files.
                with replacing(str(self._journal), temporary_folder=str(self._temporary_folder)) as journal:
                    journal.write("\n".join(map(json.dumps, self.written.items())).encode())
        except OSError as error:
            raise unwritable(error, str(error.filename)) from None
        with suppress(OSError):
            for leftover in self._temporary_folder.glob(".mdsel-*"):  # A killed run leaves its temporary file behind.
                leftover.unlink()
            self._temporary_folder.rmdir()


def _digest(path: Path) -> str:
    with path.open("rb", buffering=0) as file:
        return file_digest(file, "sha256").hexdigest()[:_DIGEST_LENGTH]
