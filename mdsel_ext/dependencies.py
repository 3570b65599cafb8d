"""What a result was made from, so that the cache and the server can tell whether it still holds.

A fact is a question about the machine, written `kind:subject`. Its answer is None where the subject is absent,
so a file that appears later changes an answer too.
"""

import os
import time

from mdsel_ext.errors import MdselError
from mdsel_ext.files import read_bytes
from mdsel_ext.text.hashing import digest

CONTENT = "content"  # the bytes of a file
FILE = "file"  # whether a path is a file, and which one it links to
FOLDER = "folder"  # the names in a folder
VARIABLE = "variable"  # the value of an environment variable

Facts = dict[str, str | None]
Stamp = tuple[int, int, int, int]

# Some file systems keep times to two seconds, so a newer file could change again unnoticed.
_CLOCK_STEP_NS = 2_000_000_000


def _look_up(fact: str) -> str | None:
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
    return os.readlink(item.path) if item.is_symlink() else str(item.is_dir())


class Watch:
    """The answers that some work relied on. Each fact is looked up once."""

    def __init__(self) -> None:
        self.facts: Facts = {}
        self._unreported: list[str] = []
        self._settled: dict[str, tuple[bytes, Stamp]] = {}  # the path of each such fact, and its stamp
        self._has_conflict = False

    def check(self, fact: str) -> str | None:
        if fact not in self.facts:
            self.adopt({fact: _look_up(fact)})
        return self.facts[fact]

    def adopt(self, facts: Facts) -> None:
        """Take on answers that were found elsewhere, such as in another process."""
        for fact, answer in facts.items():
            if fact not in self.facts:
                self._unreported.append(fact)
            if self.facts.setdefault(fact, answer) != answer:
                self._has_conflict = True

    def take_new_facts(self) -> Facts:
        """The answers that were found since the last call."""
        facts, self._unreported = self._unreported, []
        return {fact: self.facts[fact] for fact in facts}

    def is_current(self, facts: Facts) -> bool:
        return all(self.check(fact) == answer for fact, answer in facts.items())

    def has_changed(self) -> bool:
        """Whether any answer is another by now. A subject is read again only if its stamp leaves a doubt."""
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
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino


class Dependencies:
    """The facts behind one page or config. It is not `cacheable` if it rests on more than they can say."""

    def __init__(self, watch: Watch) -> None:
        self.facts: Facts = {}
        self.cacheable = True
        self._watch = watch

    def track(self, kind: str, subject: str) -> str | None:
        """Call this before reading the subject, so that an edit in between shows as a change."""
        fact = f"{kind}:{subject}"
        return self._record(fact, _look_up(fact))

    def is_file(self, path: str) -> bool:
        return self.track(FILE, path) is not None

    def read(self, path: str, display_path: str) -> bytes:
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
        self.facts.update(other.facts)
        self.cacheable = self.cacheable and other.cacheable
