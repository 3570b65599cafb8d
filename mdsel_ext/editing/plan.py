"""A change to several files, as a patch, and written all at once or not at all."""

import os
import signal
import stat
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from difflib import unified_diff
from pathlib import Path
from typing import NamedTuple

from mdsel_ext.editing.text_file import TextFile
from mdsel_ext.errors import MdselError
from mdsel_ext.files import is_inside, outside_project, read_bytes, replacing


class Rewrite(NamedTuple):
    file: TextFile
    data: bytes


class Move(NamedTuple):
    """Of a file or a folder, from one path to another."""

    old: str
    new: str
    display_path: Mapping[str, str]  # the new name of each file in it, as the user would write both


class Plan:
    """Nothing outside the folder `project` is written, whatever the trust."""

    def __init__(self, project: str, rewrites: Sequence[Rewrite], move: Move | None = None) -> None:
        self._rewrites = sorted(
            (item for item in rewrites if item.data != item.file.data), key=lambda item: item.file.display_path
        )
        self._move = move
        self._new_names = move.display_path if move else {}
        paths = [(rewrite.file.path, rewrite.file.display_path) for rewrite in self._rewrites]
        for path, display_path in (*paths, *([(move.old, move.old), (move.new, move.new)] if move else ())):
            if not is_inside(path, project):
                raise outside_project(
                    f"Nothing was changed, as {display_path}, or what it links to,", display_path, can_trust=False
                )

    @property
    def files(self) -> list[str]:
        """Those that it changes or makes."""
        rewritten = (
            self._new_names.get(rewrite.file.display_path, rewrite.file.display_path) for rewrite in self._rewrites
        )
        return sorted({*rewritten, *self._new_names.values()})

    @property
    def patch(self) -> str:
        """As `git apply` takes it."""
        rewrites = {rewrite.file.display_path: rewrite for rewrite in self._rewrites}
        parts = []
        for display_path in sorted({*rewrites, *self._new_names}):
            old, new = (
                name.replace(os.sep, "/").lstrip("/")
                for name in (display_path, self._new_names.get(display_path, display_path))
            )
            parts.append(
                f"diff --git a/{old} b/{new}\n" + (f"rename from {old}\nrename to {new}\n" if old != new else "")
            )
            if display_path in rewrites:
                before, after = (
                    _lines(data) for data in (rewrites[display_path].file.data, rewrites[display_path].data)
                )
                lines = unified_diff(before, after, f"a/{old}", f"b/{new}")
                parts += (line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines)
        return "".join(parts)

    def write(self) -> None:
        """An error, and Ctrl-C, say what state the files are in."""
        paths = [os.path.realpath(rewrite.file.path) for rewrite in self._rewrites]
        is_written = False
        try:
            with _locked(paths + ([self._move.old] if self._move else [])), _interrupts_put_off():
                self._write(paths)
                is_written = True
        except KeyboardInterrupt:
            raise KeyboardInterrupt("All the files were written." if is_written else "No file was changed.") from None

    def _write(self, paths: list[str]) -> None:
        place = ""
        try:
            with ExitStack() as drafts:
                for path, (file, data) in zip(paths, self._rewrites, strict=True):
                    place = file.display_path
                    _require_writable(path)
                    draft = drafts.enter_context(replacing(path))
                    draft.write(data)
                    draft.flush()
                    os.fsync(draft.fileno())
                self._require_unchanged()
            if self._move:
                place = self._move.new
                _rename(self._move.old, self._move.new)
        except (OSError, KeyboardInterrupt) as error:
            left = [
                rewrite.file.display_path
                for path, rewrite in zip(paths, self._rewrites, strict=True)
                if not _undo(path, rewrite)
            ]
            state = (
                f"These are wholly new, and the others as they were: {', '.join(left)}."
                if left
                else "No file was changed."
            )
            if isinstance(error, KeyboardInterrupt) and not left:
                raise
            cause = getattr(error, "strerror", None) or "interrupted"
            raise MdselError("WRITE_FAILED", f"{place}: it cannot be written ({cause}). {state}", file=place) from None

    def _require_unchanged(self) -> None:
        for file, _ in self._rewrites:
            if not _has(file.path, file.data):
                raise changed_meanwhile(file.display_path)
        if self._move and not is_free(self._move.new, self._move.old):
            raise MdselError("EDIT_CONFLICT", f"{self._move.new} exists. No file was changed.")


def changed_meanwhile(display_path: str) -> MdselError:
    return MdselError(
        "EDIT_CONFLICT", f"{display_path} changed meanwhile. No file was changed: try again.", file=display_path
    )


def is_free(new: str, old: str) -> bool:
    """Where letter case does not count, a file's name in another case is its own."""
    return not os.path.lexists(new) or (old != new and old.lower() == new.lower() and os.path.samefile(old, new))


def _lines(data: bytes) -> list[str]:
    *whole, last = data.decode().split("\n")
    return [*(f"{line}\n" for line in whole), *filter(None, [last])]


def _has(path: str, data: bytes) -> bool:
    with suppress(MdselError):
        return read_bytes(path, path) == data
    return False


def _require_writable(path: str) -> None:
    """Its folder would let it be replaced, and root may write any file."""
    if not (os.access(path, os.W_OK) and os.stat(path).st_mode & (stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH)):
        raise PermissionError(13, "it is read-only")


def _undo(path: str, rewrite: Rewrite) -> bool:
    """Whether the file has none of the change."""
    with suppress(OSError):
        if _has(path, rewrite.data):
            with replacing(path, durable=True) as file:
                file.write(rewrite.file.data)
        return True
    return False


def _rename(old: str, new: str) -> None:
    """It makes the folders that it needs, and takes away those that it empties."""
    made = [folder for folder in Path(new).parents if not folder.exists()]
    try:
        Path(new).parent.mkdir(parents=True, exist_ok=True)
        os.rename(old, new)
    except OSError:
        for folder in made:
            with suppress(OSError):
                folder.rmdir()
        raise
    with suppress(OSError):
        os.removedirs(os.path.dirname(old))


@contextmanager
def _locked(paths: list[str]) -> Iterator[None]:
    """Their folders, against other writers of our own. That writes no file. Windows has no such lock."""
    with ExitStack() as held:
        if sys.platform != "win32":
            import fcntl

            for folder in sorted({os.path.realpath(os.path.dirname(path)) for path in paths}):
                with suppress(OSError):  # Some file systems have none either.
                    descriptor = os.open(folder, os.O_RDONLY)
                    held.callback(os.close, descriptor)
                    fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield


@contextmanager
def _interrupts_put_off() -> Iterator[None]:
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT, signal.SIGTERM, signal.SIGHUP})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
