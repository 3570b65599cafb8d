"""Reading and writing users' files."""

from __future__ import annotations

import os
import stat
import time

from mdsel_ext import limits
from mdsel_ext.errors import MdselError
from mdsel_ext.text.hashing import digest

# Some file systems keep times to two seconds, so a newer file could change again unnoticed.
_CLOCK_STEP_NS = 2_000_000_000


def read_bytes(path: str, shown: str) -> bytes:
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            raise MdselError("UNREADABLE", f"{shown}: it is not a regular file.", file=shown)
        check_size(status.st_size, shown)
        with open(path, "rb") as file:
            return file.read()
    except (FileNotFoundError, NotADirectoryError, ValueError):
        raise MdselError("FILE_NOT_FOUND", f"{shown}: there is no such file or folder.", file=shown) from None
    except OSError as error:
        raise unreadable(error, shown) from None


def unreadable(error: OSError, shown: str) -> MdselError:
    return MdselError("UNREADABLE", f"{shown}: it cannot be read ({error.strerror}).", file=shown)


def check_size(size: int, shown: str) -> None:
    if size > limits.FILE_BYTES:
        raise MdselError(
            "FILE_TOO_LARGE", f"{shown}: it is over the limit of {limits.FILE_BYTES >> 20} MB.", file=shown
        )


def decode(data: bytes, shown: str) -> str:
    try:
        # A NUL is valid UTF-8, but only binary files and UTF-16 have one.
        if b"\0" not in data:
            return clean_text(data.decode("utf-8"))
    except UnicodeDecodeError:
        pass
    raise MdselError("NOT_UTF8", f"{shown}: it is not UTF-8 text. Save it as UTF-8.", file=shown)


def clean_text(text: str) -> str:
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def is_inside(path: str, folder: str) -> bool:
    """Whether the path is in the folder, once symlinks are followed."""
    return os.path.join(os.path.realpath(path), "").startswith(os.path.join(os.path.realpath(folder), ""))


def outside_project(what: str, file: str | None = None, can_trust: bool = True) -> MdselError:
    advice = "; --trust allows that" * can_trust
    return MdselError("OUTSIDE_PROJECT", f"{what} is outside the project's folder{advice}.", file=file)


def replace_bytes(path: str, data: bytes) -> None:
    """Rewrite a file all at once or not at all, keeping its permissions and any symlink to it."""
    import shutil
    import tempfile

    path = os.path.realpath(path)
    with tempfile.TemporaryDirectory(prefix=".mdsel-", dir=os.path.dirname(path)) as folder:
        draft = os.path.join(folder, "draft")
        with open(draft, "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        shutil.copymode(path, draft)
        os.replace(draft, path)


class Watch:
    """The files and folders that some work looked at, to tell later whether any has changed."""

    def __init__(self) -> None:
        self._stamps: dict[str, tuple[int, int] | None] = {}
        self._digests: dict[str, str | None] = {}
        self._unsure = False

    def note(self, path: str) -> None:
        """Call this before looking at the path."""
        if path not in self._stamps:
            stamp = self._stamps[path] = _stamp(path)
            self._unsure |= stamp is not None and abs(time.time_ns() - stamp[0]) < _CLOCK_STEP_NS

    def holds(self, dependencies: dict[str, str | None]) -> bool:
        """Whether each file still has its digest, or is still absent. `$NAME` is an environment variable."""
        return all(self.digest(path) == expected for path, expected in dependencies.items())

    def digest(self, path: str) -> str | None:
        if path.startswith("$"):
            return digest(os.environ[path[1:]]) if path[1:] in os.environ else None
        if path not in self._digests:
            self.note(path)
            try:
                self._digests[path] = digest(read_bytes(path, path))
            except MdselError as error:
                self._digests[path] = None if error.code == "FILE_NOT_FOUND" else error.code
        return self._digests[path]

    def changed(self) -> bool:
        return self._unsure or list(map(_stamp, self._stamps)) != list(self._stamps.values())


def _stamp(path: str) -> tuple[int, int] | None:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return max(status.st_mtime_ns, status.st_ctime_ns), status.st_size
