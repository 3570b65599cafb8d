"""Showing a change to several files as a patch, and writing either all of it or none of it."""

import os
import signal
import stat
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from difflib import unified_diff
from io import StringIO
from pathlib import Path
from typing import NamedTuple

from mdsel_ext.editing.text_file import TextFile
from mdsel_ext.errors import MdselError
from mdsel_ext.files import file_error, is_inside, outside_project, read_bytes, replacing


class Rewrite(NamedTuple):
    """A file as it was read, and its new content."""

    file: TextFile
    data: bytes


class Move(NamedTuple):
    """The move of a file or a folder from the path `old` to the path `new`."""

    old: str
    new: str
    new_names: Mapping[str, str]  # The new display path of each file that moves, by its old one.


class Plan:
    """The rewrites, and at most one move, that make up a change.

    A plan refuses to write outside the folder `project`, even if the site is trusted.
    """

    def __init__(self, project: str, rewrites: Sequence[Rewrite], move: Move | None = None) -> None:
        changed = (rewrite for rewrite in rewrites if rewrite.data != rewrite.file.data)
        self._rewrites = sorted(changed, key=lambda rewrite: rewrite.file.display_path)
        self._move = move
        self._new_names = move.new_names if move else {}
        paths = [(file.path, file.display_path) for file, _ in self._rewrites]
        paths += [(move.old, move.old), (move.new, move.new)] if move else []
        for path, display_path in paths:
            if not is_inside(path, project):
                subject = f"No file was changed, because {display_path}, or what it links to,"
                raise outside_project(subject, display_path, can_trust=False)

    @property
    def files(self) -> list[str]:
        """The display paths of the files that the plan rewrites or moves, as they are after the move."""
        rewritten = (self._new_names.get(file.display_path, file.display_path) for file, _ in self._rewrites)
        return sorted({*rewritten, *self._new_names.values()})

    @property
    def patch(self) -> str:
        """The change as a unified patch that `git apply` accepts."""
        contents = {file.display_path: (file.data, data) for file, data in self._rewrites}
        patch: list[str] = []
        for name in sorted({*contents, *self._new_names}):
            old, new = (path.replace(os.sep, "/").lstrip("/") for path in (name, self._new_names.get(name, name)))
            patch.append(f"diff --git a/{old} b/{new}\n")
            if old != new:
                patch.append(f"rename from {old}\nrename to {new}\n")
            if name in contents:
                # As in git, only a line feed ends a line.
                before, after = (StringIO(data.decode(), newline="\n").readlines() for data in contents[name])
                lines = unified_diff(before, after, f"a/{old}", f"b/{new}")
                patch += (line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines)
        return "".join(patch)

    def write(self) -> None:
        """Apply the plan. The message of an error or a KeyboardInterrupt says which state the files are in."""
        paths = [os.path.realpath(file.path) for file, _ in self._rewrites]
        is_written = False
        try:
            with _locked(paths + ([self._move.old] if self._move else [])), _interrupts_deferred():
                self._write(list(zip(paths, self._rewrites, strict=True)))
                is_written = True
        except KeyboardInterrupt:
            raise KeyboardInterrupt("All the files were written." if is_written else "No file was changed.") from None

    def _write(self, rewrites: list[tuple[str, Rewrite]]) -> None:
        """Write each rewrite to its real path, then make the move. Roll back if a step fails."""
        current_file = ""  # The file to name in an error.
        try:
            # The temporary files replace the real ones only when this block ends, after all have been written.
            with ExitStack() as replacements:
                for path, (file, data) in rewrites:
                    current_file = file.display_path
                    _require_writable(path)
                    temporary = replacements.enter_context(replacing(path))
                    temporary.write(data)
                    temporary.flush()
                    os.fsync(temporary.fileno())
                self._require_unchanged()
            if self._move:
                current_file = self._move.new
                _rename(self._move.old, self._move.new)
        except (OSError, KeyboardInterrupt) as error:
            not_restored = [rewrite.file.display_path for path, rewrite in rewrites if not _undo(path, rewrite)]
            if isinstance(error, KeyboardInterrupt) and not not_restored:
                raise
            cause = getattr(error, "strerror", None) or "interrupted"
            problem = f"the file cannot be written ({cause}). "
            if not_restored:
                problem += f"Rollback failed, so restore these modified files yourself: {', '.join(not_restored)}."
            else:
                problem += "No file was changed. Check the path, permissions and disk space."
            raise file_error("WRITE_FAILED", current_file, problem) from None

    def _require_unchanged(self) -> None:
        """Raise EDIT_CONFLICT if a file has changed since it was read, or the move's destination now exists."""
        for file, _ in self._rewrites:
            if not _has_content(file.path, file.data):
                raise changed_meanwhile(file.display_path)
        if self._move and not is_free(self._move.new, self._move.old):
            message = f"No file was changed, because {self._move.new} already exists. Choose another path."
            raise MdselError("EDIT_CONFLICT", message)


def changed_meanwhile(display_path: str) -> MdselError:
    """Return the error for a file that something else modified after it was read."""
    message = f"No file was changed, because {display_path} was modified after it was read. Try again."
    return MdselError("EDIT_CONFLICT", message, file=display_path)


def is_free(new: str, old: str) -> bool:
    """Return whether `old` can move to `new` without overwriting another file.

    On a case-insensitive file system, `new` may exist only because it is `old` in a different letter case.
    """
    return not os.path.lexists(new) or (old != new and old.lower() == new.lower() and os.path.samefile(old, new))


def _has_content(path: str, data: bytes) -> bool:
    """Return whether the file can be read and has exactly these bytes."""
    with suppress(MdselError):
        return read_bytes(path, path) == data
    return False


def _require_writable(path: str) -> None:
    """Raise PermissionError for a read-only file.

    The system would not refuse: replacing a file needs only a writable folder, and root may write any file.
    """
    if not (os.access(path, os.W_OK) and os.stat(path).st_mode & (stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH)):
        raise PermissionError(13, "it is read-only")


def _undo(path: str, rewrite: Rewrite) -> bool:
    """Restore the file's old content if it has been rewritten. Return False if that fails."""
    with suppress(OSError):
        if _has_content(path, rewrite.data):
            with replacing(path, durable=True) as file:
                file.write(rewrite.file.data)
        return True
    return False


def _rename(old: str, new: str) -> None:
    """Move a file or a folder. Create the folders that it needs, and remove those that it leaves empty."""
    missing_folders = [folder for folder in Path(new).parents if not folder.exists()]
    try:
        os.renames(old, new)
    except OSError:
        for folder in missing_folders:
            with suppress(OSError):
                folder.rmdir()
        raise


@contextmanager
def _locked(paths: list[str]) -> Iterator[None]:
    """Lock each file's folder against other mdsel processes. This needs no lock file, and does nothing on Windows."""
    with ExitStack() as locks:
        if sys.platform != "win32":
            import fcntl

            for folder in sorted({os.path.realpath(os.path.dirname(path)) for path in paths}):
                with suppress(OSError):  # Some file systems do not support locks.
                    descriptor = os.open(folder, os.O_RDONLY)
                    locks.callback(os.close, descriptor)
                    fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield


@contextmanager
def _interrupts_deferred() -> Iterator[None]:
    """Delay Ctrl-C, SIGTERM and SIGHUP until the block ends. This does nothing on Windows."""
    if sys.platform == "win32":
        yield
        return
    old_mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT, signal.SIGTERM, signal.SIGHUP})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, old_mask)
