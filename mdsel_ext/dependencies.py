"""Tracking of the inputs that a result depends on, so that the cache and the server can detect stale results.

An input is a file, a folder or an environment variable. Its key is `kind:subject`, such as
`content:/site/docs/index.md`. Its state is a string that changes when the input does, such as a digest of the file. The
state of a missing input is None, so creating a file also counts as a change.
"""

import os
import time

from mdsel_ext.disk import DISK, Disk
from mdsel_ext.errors import MdselError
from mdsel_ext.text.hashing import digest

CONTENT = "content"  # The bytes of a file.
FILE = "file"  # Whether a path is a file, and which file it links to.
FOLDER = "folder"  # The names in a folder.
PATH_TYPE = "type"  # Whether a path is a folder or some kind of file, and which file it links to.
VARIABLE = "variable"  # The value of an environment variable.

InputStates = dict[str, str | None]  # The state of each input, by its key.
Stamp = tuple[int, int, int, int]  # A file's modification time, change time, size and inode.

# Some file systems round times to two seconds, so a file that is newer than this could change and keep its stamp.
_CLOCK_STEP_NS = 2_000_000_000


def _look_up(key: str, disk: Disk) -> str | None:
    """Return the current state of an input: a digest, a real path, "folder", an error code, or None if missing."""
    kind, _, subject = key.partition(":")
    if kind == VARIABLE:
        return digest(os.environ[subject]) if subject in os.environ else None
    if kind == FILE:
        return disk.real_path(subject) if disk.is_file(subject) else None
    if kind == PATH_TYPE:
        if disk.is_folder(subject):
            return "folder"
        return disk.real_path(subject) if disk.exists(subject) else None
    try:
        if kind == CONTENT:
            return digest(disk.read(subject, subject))
        return digest("/".join(sorted(f"{item.name} {item.link or item.is_folder}" for item in disk.items(subject))))
    except MdselError as error:
        return None if error.code == "FILE_NOT_FOUND" else error.code
    except (OSError, ValueError):
        return None


class InputWatch:
    """All the inputs that a source or a build has used, each with the state in which it was first seen."""

    def __init__(self, disk: Disk = DISK) -> None:
        self.disk = disk
        self.inputs: InputStates = {}
        self._unreported: list[str] = []  # The inputs that `take_new_inputs` has not returned yet.
        self._settled: dict[str, tuple[bytes, Stamp]] = {}  # The inputs whose stamp is enough to show a change.
        self._has_conflict = False  # Whether one input was seen in two states.

    def check(self, key: str) -> str | None:
        """Return the recorded state of an input, and look it up first if there is none yet."""
        if key not in self.inputs:
            self.adopt({key: _look_up(key, self.disk)})
        return self.inputs[key]

    def adopt(self, inputs: InputStates) -> None:
        """Record states that were found elsewhere, such as in another process.

        If a state differs from the recorded one, the input changed during the work, and `has_changed` is true from
        then on.
        """
        for key, state in inputs.items():
            if key not in self.inputs:
                self._unreported.append(key)
            if self.inputs.setdefault(key, state) != state:
                self._has_conflict = True

    def take_new_inputs(self) -> InputStates:
        """Return the inputs that were recorded since the last call, with their states."""
        inputs, self._unreported = self._unreported, []
        return {key: self.inputs[key] for key in inputs}

    def is_current(self, inputs: InputStates) -> bool:
        """Return whether each of these inputs is still in the given state."""
        return all(self.check(key) == state for key, state in inputs.items())

    def modified_file(self) -> str | None:
        """Return the path of a file whose content is not what it was when it was read, or None."""
        files = (key for key in self.inputs if key.startswith(f"{CONTENT}:"))
        return next((key.partition(":")[2] for key in files if _look_up(key, self.disk) != self.inputs[key]), None)

    def has_changed(self) -> bool:
        """Return whether any input has changed since it was recorded.

        Reading every file again would be slow, so a file or folder is skipped if its stamp (times, size and inode) is
        the same as in an earlier call. A stamp that was recent in that call is not trusted, because a second edit in
        the same clock tick would not have changed it.
        """
        settled = {key for key, (path, stamp) in self._settled.items() if _stamp(path) == stamp}
        for key in self.inputs.keys() - settled:
            kind, _, subject = key.partition(":")
            stamp = None if kind == VARIABLE else _stamp(subject)
            if _look_up(key, self.disk) != self.inputs[key]:
                return True
            if stamp is not None and all(abs(time.time_ns() - moment) > _CLOCK_STEP_NS for moment in stamp[:2]):
                self._settled[key] = os.fsencode(subject), stamp
        return self._has_conflict


def _stamp(path: str | bytes) -> Stamp | None:
    """Return the times, size and inode of a path, or None if they cannot be read."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino


class Dependencies:
    """The inputs that one page or config depends on.

    `cacheable` is set to False if the result also depends on something that cannot be tracked.
    """

    def __init__(self, watch: InputWatch) -> None:
        self.inputs: InputStates = {}
        self.cacheable = True
        self.disk = watch.disk
        self._watch = watch

    def track(self, kind: str, subject: str) -> str | None:
        """Record an input and return its state.

        Call this before reading the subject, so that an edit between the two steps is detected as a change.
        """
        key = f"{kind}:{subject}"
        return self._record(key, _look_up(key, self.disk))

    def is_file(self, path: str) -> bool:
        """Return whether a path is a file, and record the path as an input."""
        return self.track(FILE, path) is not None

    def read(self, path: str, display_path: str) -> bytes:
        """Return the bytes of a file, and record its content or the failure to read it."""
        try:
            data = self.disk.read(path, display_path)
        except MdselError:
            self.track(CONTENT, path)
            raise
        self._record(f"{CONTENT}:{path}", digest(data))
        return data

    def _record(self, key: str, state: str | None) -> str | None:
        self.inputs[key] = state
        self._watch.adopt({key: state})
        return state

    def include(self, other: "Dependencies") -> None:
        """Add the dependencies of another result that this one was made from."""
        self.inputs.update(other.inputs)
        self.cacheable = self.cacheable and other.cacheable
