"""Reading and writing users' files."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO

from mdsel_ext import limits
from mdsel_ext.errors import MdselError


def read_bytes(path: str, display_path: str, limit: int | None = None) -> bytes:
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            raise _file_error("UNREADABLE", display_path, "it is not a regular file.")
        check_size(status.st_size, display_path, limit)
        with open(path, "rb") as file:
            return file.read()
    except (FileNotFoundError, NotADirectoryError, ValueError):
        raise _file_error("FILE_NOT_FOUND", display_path, "there is no such file or folder.") from None
    except OSError as error:
        raise unreadable(error, display_path) from None


def unreadable(error: OSError, display_path: str) -> MdselError:
    return _file_error("UNREADABLE", display_path, f"it cannot be read ({error.strerror}).")


def unwritable(error: OSError, display_path: str) -> MdselError:
    return _file_error("WRITE_FAILED", display_path, f"it cannot be written ({error.strerror}).")


def _file_error(code: str, display_path: str, problem: str) -> MdselError:
    return MdselError(code, f"{display_path}: {problem}", file=display_path)


def check_size(size: int, display_path: str, limit: int | None = None) -> None:
    limit = limit or limits.FILE_BYTES
    if size > limit:
        raise _file_error("FILE_TOO_LARGE", display_path, f"it is over the limit of {limit >> 20} MB.")


def decode(data: bytes, display_path: str) -> str:
    # A NUL is valid UTF-8, but only binary files and UTF-16 have one.
    if b"\0" not in data:
        with suppress(UnicodeDecodeError):
            return clean_text(data.decode("utf-8"))
    raise _file_error("NOT_UTF8", display_path, "it is not UTF-8 text. Save it as UTF-8.")


def clean_text(text: str) -> str:
    return with_line_feeds(text.removeprefix("\ufeff"))


def with_line_feeds(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def is_inside(path: str, folder: str) -> bool:
    """Whether the path is in the folder, once symlinks are followed."""
    return os.path.join(os.path.realpath(path), "").startswith(os.path.join(os.path.realpath(folder), ""))


def relative_path(path: str, folder: str) -> str:
    """With slashes. On Windows no relative path leads to another drive, so there it only says that it is outside."""
    try:
        return os.path.relpath(path, folder).replace(os.sep, "/")
    except ValueError:
        return "../" + path.replace(os.sep, "/").replace(":", "").lstrip("/")


def outside_project(what: str, file: str | None = None, can_trust: bool = True) -> MdselError:
    advice = "Move it into the project" + (", or pass --trust if you trust this site." if can_trust else ".")
    return MdselError("OUTSIDE_PROJECT", f"{what} is outside the project's folder. {advice}", file=file)


@contextmanager
def replacing(path: str, durable: bool = False, drafts: str | None = None) -> Iterator[BinaryIO]:
    """Write a file all at once or not at all, by way of a draft beside it or in `drafts`. `durable` waits for the disk.

    It keeps its mode and its owner. Only root can give a file away, so another's file is overwritten from the draft.
    """
    temporary = os.path.join(drafts or os.path.dirname(path), f".mdsel-{os.urandom(8).hex()}")
    try:
        with open(temporary, "xb") as file:
            has_same_owner = not os.path.exists(path) or _copy_access(os.stat(path), temporary)
            yield file
            if durable:
                file.flush()
                os.fsync(file.fileno())
        if has_same_owner:
            os.replace(temporary, path)
        else:
            with open(temporary, "rb") as file, open(path, "r+b") as original:
                original.write(file.read())
                original.truncate()
    finally:
        with suppress(OSError):
            os.remove(temporary)


def _copy_access(original: os.stat_result, temporary: str) -> bool:
    status = os.stat(temporary)
    try:
        if (status.st_uid, status.st_gid) != (original.st_uid, original.st_gid):
            os.chown(temporary, original.st_uid, original.st_gid)
    except PermissionError:
        return False
    finally:
        os.chmod(temporary, stat.S_IMODE(original.st_mode))
    return True
