"""Replacing one file or symlink in two steps: write a draft beside it, and then put the draft in its place."""

import os
import stat
from contextlib import suppress
from typing import NamedTuple

from mdsel_ext.errors import MdselError
from mdsel_ext.files import copy_access, read_bytes, replace_file
from mdsel_ext.text.hashing import digest

_ANY_WRITE_BIT = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH


class Rewrite(NamedTuple):
    """A file's content as it was read, and its new content. A symlink's is its target, and a missing file's is None."""

    path: str  # This has no symlink in it, except at the end if `is_link` is set.
    display_path: str
    old: bytes | None
    new: bytes | None
    is_link: bool = False
    gives_text: bool = False  # Whether some of its text moves to another file, which must be written first.


def draft_of(path: str) -> str:
    """Return the path of a file's draft. It is always the same, so a later run replaces a draft that a crash left."""
    folder, name = os.path.split(path)
    return os.path.join(folder, f".mdsel-{digest(name, 16)}")


def content_of(path: str) -> bytes | None:
    """Return a file's bytes or a symlink's target, or None if it cannot be read."""
    with suppress(MdselError, OSError):
        return os.fsencode(os.readlink(path)) if os.path.islink(path) else read_bytes(path, path)
    return None


def write_draft(path: str, content: bytes | None, is_link: bool) -> None:
    """Write a file's draft to the disk, with the file's mode and, where that is allowed, its owner.

    A file that is to be deleted has no content, and gets no draft.
    """
    remove_draft(path)
    if is_link and content:
        os.symlink(os.fsdecode(content), draft_of(path))
        return
    exists = os.path.exists(path)
    # The system would not refuse: replacing a file needs only a writable folder, and root may write any file.
    if exists and not (os.access(path, os.W_OK) and os.stat(path).st_mode & _ANY_WRITE_BIT):
        raise PermissionError(13, "it is read-only")
    if content is None:
        return
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(draft_of(path), "xb") as draft:
        if exists:
            copy_access(path, draft_of(path))
        draft.write(content)
        draft.flush()
        os.fsync(draft.fileno())


def install_draft(path: str, is_deleted: bool = False) -> None:
    """Put the draft of a file or a symlink in its place. Or delete the file, with the folders that it leaves empty."""
    if is_deleted:
        os.remove(path)
        remove_empty_folders(path)
    elif os.path.islink(draft_of(path)) or not os.path.exists(path):
        os.replace(draft_of(path), path)
    else:
        replace_file(path, draft_of(path))


def remove_empty_folders(path: str) -> None:
    """Remove the folders around a path that have nothing in them."""
    with suppress(OSError):
        os.removedirs(os.path.dirname(path))


def remove_draft(path: str) -> None:
    with suppress(OSError):
        os.remove(draft_of(path))
