"""Reading and writing users' files.

A `display_path` is a file's path as error messages should show it. The project's folder is the one that contains the
site's config file.
"""

import os
import re
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO

from mdsel_ext import limits
from mdsel_ext.errors import MdselError

TRUST_ADVICE = "Pass --trust (trust=True in Python) if you trust this site."
NO_CONFIG_ADVICE = "To read the pages without this config, pass --no-config (config=False in Python)."


def read_bytes(path: str, display_path: str, limit: int | None = None) -> bytes:
    """Return the content of a regular file, or raise MdselError. `limit` is as for `check_size`."""
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            raise file_error("UNREADABLE", display_path, "this is a folder, pipe or device. Name a regular file.")
        check_size(status.st_size, display_path, limit)
        with open(path, "rb") as file:
            return file.read()
    except (FileNotFoundError, NotADirectoryError, ValueError):  # A path with a NUL in it raises ValueError.
        raise file_error("FILE_NOT_FOUND", display_path, "there is no such file or folder. Check the path.") from None
    except OSError as error:
        raise unreadable(error, display_path) from None


def missing_path_argument(path: str) -> MdselError:
    """Return the error for a PATH argument that does not exist. It is often a stray word of the argument before it."""
    problem = "there is no such file or folder. This argument was read as a path."
    advice = "If it is part of a selector, query or title, pass that as one argument, in quotes if it has spaces."
    if re.match(r"[\w-]+(?:\.[\w-]+)+(?::\d+)?/", path):
        advice = "If it is a URL, start it with https:// or http://."
    return file_error("FILE_NOT_FOUND", path, f"{problem} {advice}")


def unreadable(error: OSError, display_path: str) -> MdselError:
    """Return the error to report when a file or folder cannot be read."""
    problem = f"the file or folder cannot be read ({error.strerror}). Check the path and its permissions."
    return file_error("UNREADABLE", display_path, problem)


def unwritable(error: OSError, display_path: str) -> MdselError:
    """Return the error to report when a file or folder cannot be written."""
    problem = f"the file or folder cannot be written ({error.strerror}). Check the path, permissions and disk space."
    return file_error("WRITE_FAILED", display_path, problem)


def file_error(code: str, display_path: str, problem: str) -> MdselError:
    """Return an error whose message is the file's path followed by `problem`."""
    return MdselError(code, f"{display_path}: {problem}", file=display_path)


def check_size(size: int, display_path: str, limit: int | None = None) -> None:
    """Raise FILE_TOO_LARGE if `size` is more than `limit` bytes. The default limit is `limits.FILE_BYTES`."""
    limit = limit or limits.FILE_BYTES
    if size > limit:
        problem = f"the file is larger than the limit of {limit // 2**20} MB. Check the path, or split the file."
        raise file_error("FILE_TOO_LARGE", display_path, problem)


def decode(data: bytes, display_path: str) -> str:
    """Decode a file as UTF-8 and normalise it with `clean_text`. Raise NOT_UTF8 if it is not UTF-8 text."""
    # A NUL is valid UTF-8, but only binary files and UTF-16 have one.
    if b"\0" in data:
        problem = "the file is not UTF-8 text, because it has a NUL byte. Save it as UTF-8, without NUL characters."
        raise file_error("NOT_UTF8", display_path, problem)
    try:
        return clean_text(data.decode("utf-8"))
    except UnicodeDecodeError:
        raise file_error("NOT_UTF8", display_path, "the file is not UTF-8 text. Save it as UTF-8.") from None


def clean_text(text: str) -> str:
    """Remove a byte order mark, and convert all line endings to LF."""
    return with_line_feeds(text.removeprefix("\ufeff"))


def with_line_feeds(text: str) -> str:
    """Convert CRLF and CR line endings to LF."""
    return text.replace("\r\n", "\n").replace("\r", "\n")


def is_inside(path: str, folder: str) -> bool:
    """Return whether `path` is `folder` or lies inside it, after resolving symlinks."""
    # Joining with "" adds a trailing separator, so that `/docs-old` does not count as inside `/docs`.
    return os.path.join(os.path.realpath(path), "").startswith(os.path.join(os.path.realpath(folder), ""))


def relative_path(path: str, folder: str) -> str:
    """Return `path` relative to `folder`, with forward slashes.

    On Windows, no relative path leads to another drive. The result for such a path starts with `../` to show that it
    is outside the folder, but cannot be opened.
    """
    try:
        return os.path.relpath(path, folder).replace(os.sep, "/")
    except ValueError:
        return "../" + path.replace(os.sep, "/").replace(":", "").lstrip("/")


def outside_project(what: str, file: str | None = None, can_trust: bool = True) -> MdselError:
    """Return the error for a file outside the project's folder.

    `what` starts the message, as in "The page a.md". `can_trust` says whether the message may suggest `--trust`.
    """
    folder = "the project's folder (the config's folder or, without a config, the pages' folder)"
    advice = "Move it there" + (
        ", or pass --trust (trust=True in Python) if you trust this site." if can_trust else "."
    )
    return MdselError("OUTSIDE_PROJECT", f"{what} is outside {folder}. {advice}", file=file)


@contextmanager
def replacing(path: str, temporary_folder: str) -> Iterator[BinaryIO]:
    """Open a file in `temporary_folder` for writing, and replace `path` with it if the `with` block succeeds.

    An existing file keeps its mode and owner. See `replace_file`.
    """
    temporary = os.path.join(temporary_folder, f".mdsel-{os.urandom(8).hex()}")
    try:
        with open(temporary, "xb") as file:
            if os.path.exists(path):
                copy_access(path, temporary)
            yield file
        replace_file(path, temporary)
    finally:
        with suppress(OSError):
            os.remove(temporary)


def replace_file(path: str, temporary: str) -> None:
    """Move a temporary file to `path`.

    This is atomic, with one exception. Only root can change a file's owner, so a file that belongs to another user is
    overwritten in place from the temporary file.
    """
    if not os.path.exists(path) or _owner_of(path) == _owner_of(temporary):
        os.replace(temporary, path)
        return
    with open(temporary, "rb") as file, open(path, "r+b") as original:
        original.write(file.read())
        original.truncate()
    os.remove(temporary)


def copy_access(path: str, temporary: str) -> None:
    """Give a temporary file the mode of the file at `path`, and its owner and group if that is allowed."""
    if _owner_of(path) != _owner_of(temporary):
        with suppress(PermissionError):
            os.chown(temporary, *_owner_of(path))
    os.chmod(temporary, stat.S_IMODE(os.stat(path).st_mode))


def _owner_of(path: str) -> tuple[int, int]:
    status = os.stat(path)
    return status.st_uid, status.st_gid
