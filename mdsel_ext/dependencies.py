"""Tracking of the inputs that a result depends on, so that the cache and the server can detect stale results.

A fact is a question about the machine, written `kind:subject`, such as `content:/site/docs/index.md`. Its answer is
None if the subject does not exist, so a file that appears later also changes an answer.
"""

import os
import time

from mdsel_ext.errors import MdselError
from mdsel_ext.files import read_bytes
from mdsel_ext.text.hashing import digest

CONTENT = "content"  # The bytes of a file.
FILE = "file"  # Whether a path is a file, and which file it links to.
FOLDER = "folder"  # The names in a folder.
VARIABLE = "variable"  # The value of an environment variable.

Facts = dict[str, str | None]  # The answer to each fact.
Stamp = tuple[int, int, int, int]  # A file's modification time, change time, size and inode.

# Some file systems round times to two seconds, so a file that is newer than this could change and keep its stamp.
_CLOCK_STEP_NS = 2_000_000_000


def _look_up(fact: str) -> str | None:
    """Return the current answer to a fact: a digest, a real path, an error code, or None for a missing subject."""
    kind, _, subject = fact.partition(":")
    if kind == VARIABLE:
        return digest(os.environ[subject]) if subject in os.environ else None
    if kind == FILE:
        return os.path.realpath(subject) if os.path.isfile(subject) else None
    try:
        if kind == CONTENT:
            return digest(read_bytes(subject, subject))
        return digest("/".join(sorted(f"{item.name} {_kind_of(item)}" for item in os.scandir(subject))))
    except MdselError as error:
        return None if error.code == "FILE_NOT_FOUND" else error.code
    except (OSError, ValueError):
        return None


def _kind_of(item: os.DirEntry[str]) -> str:
    """Describe an item of a folder: a symlink by its target, and any other item by whether it is a folder."""
    return os.readlink(item.path) if item.is_symlink() else str(item.is_dir())


class Watch:
    """A record of all the facts that a source or a build has relied on, with the first answer found for each."""

    def __init__(self) -> None:
        self.facts: Facts = {}
        self._unreported: list[str] = []  # The facts that `take_new_facts` has not returned yet.
        self._settled: dict[str, tuple[bytes, Stamp]] = {}  # The path and stamp of each settled fact.
        self._has_conflict = False  # Whether one fact was seen with two answers.

    def check(self, fact: str) -> str | None:
        """Return the recorded answer to a fact, and look it up first if there is none yet."""
        if fact not in self.facts:
            self.adopt({fact: _look_up(fact)})
        return self.facts[fact]

    def adopt(self, facts: Facts) -> None:
        """Record answers that were found elsewhere, such as in another process.

        If an answer differs from the recorded one, the subject changed during the work, and `has_changed` is true from
        then on.
        """
        for fact, answer in facts.items():
            if fact not in self.facts:
                self._unreported.append(fact)
            if self.facts.setdefault(fact, answer) != answer:
                self._has_conflict = True

    def take_new_facts(self) -> Facts:
        """Return the facts that were recorded since the last call, with their answers."""
        facts, self._unreported = self._unreported, []
        return {fact: self.facts[fact] for fact in facts}

    def is_current(self, facts: Facts) -> bool:
        """Return whether each of these facts has the same answer in this watch."""
        return all(self.check(fact) == answer for fact, answer in facts.items())

    def has_changed(self) -> bool:
        """Return whether any recorded answer is out of date.

        This looks each fact up again, except where the file or folder has settled: its stamp is unchanged since an
        earlier call, and was too far from the clock at that time to hide a second edit.
        """
        settled = {fact for fact, (path, stamp) in self._settled.items() if _stamp(path) == stamp}
        for fact in self.facts.keys() - settled:
            kind, _, subject = fact.partition(":")
            stamp = None if kind == VARIABLE else _stamp(subject)
            if _look_up(fact) != self.facts[fact]:
                return True
            if stamp is not None and all(abs(time.time_ns() - moment) > _CLOCK_STEP_NS for moment in stamp[:2]):
                self._settled[fact] = os.fsencode(subject), stamp
        return self._has_conflict


def _stamp(path: str | bytes) -> Stamp | None:
    """Return the times, size and inode of a path, or None if they cannot be read."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino


class Dependencies:
    """The facts that one page or config depends on.

    `cacheable` is set to False if the result also depends on something that no fact can describe.
    """

    def __init__(self, watch: Watch) -> None:
        self.facts: Facts = {}
        self.cacheable = True
        self._watch = watch

    def track(self, kind: str, subject: str) -> str | None:
        """Record a fact and return its answer.

        Call this before reading the subject, so that an edit between the two steps is detected as a change.
        """
        fact = f"{kind}:{subject}"
        return self._record(fact, _look_up(fact))

    def is_file(self, path: str) -> bool:
        """Return whether a path is a file, and record the answer."""
        return self.track(FILE, path) is not None

    def read(self, path: str, display_path: str) -> bytes:
        """Return the bytes of a file, and record its content or the failure to read it."""
        try:
            data = read_bytes(path, display_path)
        except MdselError:
            self.track(CONTENT, path)
            raise
        self._record(f"{CONTENT}:{path}", digest(data))
        return data

    def _record(self, fact: str, answer: str | None) -> str | None:
        self.facts[fact] = answer
        self._watch.adopt({fact: answer})
        return answer

    def include(self, other: "Dependencies") -> None:
        """Add the dependencies of another result that this one was made from."""
        self.facts.update(other.facts)
        self.cacheable = self.cacheable and other.cacheable
