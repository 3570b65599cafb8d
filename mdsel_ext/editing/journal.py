"""Recording a change to several files while it is written, so that a later run can finish it after a crash.

The journal is a JSON file in the project's folder. It is written first, and then every draft. A second line is then
added to the journal, to say that the drafts are complete. Only after that is any file replaced. The move comes last.
"""

import json
import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from mdsel_ext.disk import is_below
from mdsel_ext.editing.drafts import Rewrite, content_of, draft_of, install_draft, remove_draft
from mdsel_ext.editing.locks import interrupts_deferred, locked
from mdsel_ext.editing.outcome import Outcome
from mdsel_ext.editing.pending_files import Move, with_real_folder
from mdsel_ext.errors import MdselError
from mdsel_ext.files import file_error, unwritable
from mdsel_ext.text.hashing import digest

JOURNAL_NAME = ".mdsel-journal.json"
_COMPLETE_DRAFTS = b'\n"The drafts are complete."\n'


class _JournalEntry(NamedTuple):
    """A file's path, and the digests of its old and its new content. A file that does not exist has None."""

    path: str
    old: str | None
    new: str | None


class _Journal(NamedTuple):
    entries: list[_JournalEntry]
    move: Move | None
    request: str
    outcome: Outcome
    has_drafts: bool  # Whether all the drafts were written.
    gives_text: bool  # Whether text moves from the last file to another.

    def has_moved(self) -> bool:
        return self.move is not None and not os.path.lexists(self.move.old) and os.path.lexists(self.move.new)

    def has_begun(self) -> bool:
        """Return whether the change may have touched a file. The user may have edited or restored that file since."""
        is_touched = self.has_moved() or any(_digest_of(entry.path) != entry.old for entry in self.entries)
        return self.has_drafts and is_touched


class Finished(NamedTuple):
    """An interrupted change that has now been written."""

    request: str  # What identifies the command and its arguments.
    outcome: Outcome
    warnings: list[str]  # One for each file that could not be finished.


def journal_path(project: str) -> str:
    return os.path.join(project, JOURNAL_NAME)


def write_journal(project: str, rewrites: Sequence[Rewrite], move: Move | None, request: str, outcome: Outcome) -> None:
    """Write the journal of a change. `project` is a real path. Raise FileExistsError if it has a journal already."""
    journal = {
        "files": [(os.path.relpath(path, project), _digest(old), _digest(new)) for path, _, old, new, *_ in rewrites],
        "move": [os.path.relpath(path, project) for path in move or ()],
        "gives_text": any(rewrite.gives_text for rewrite in rewrites),
        "request": request,
        "outcome": outcome._asdict(),
    }
    with open(journal_path(project), "x", encoding="utf-8") as file:
        json.dump(journal, file)
        file.flush()
        os.fsync(file.fileno())


def record_complete_drafts(project: str) -> None:
    with open(journal_path(project), "ab") as file:
        file.write(_COMPLETE_DRAFTS)
        file.flush()
        os.fsync(file.fileno())


def remove_journal(project: str) -> None:
    with suppress(OSError):
        os.remove(journal_path(project))


def finish_interrupted(projects: Iterable[str], dry_run: bool) -> list[Finished]:
    """Finish the changes that killed processes left in some projects, which are given by their real paths.

    A change that had not yet touched any file is discarded instead. A dry run refuses to do either.
    """
    interrupted = {project for project in projects if os.path.lexists(journal_path(project))}
    with locked(interrupted), interrupts_deferred():
        # A journal is gone by now if its process was still running.
        projects = [project for project in sorted(interrupted) if os.path.lexists(journal_path(project))]
        if projects and dry_run:
            problem = "an earlier change was interrupted. To finish it, run that command again without --dry-run."
            raise file_error("EDIT_CONFLICT", journal_path(projects[0]), problem)
        try:
            journals = list(filter(None, map(_read, projects)))
            begun = {journal.request for journal in journals if journal.has_begun()}  # One may span several projects.
            finished = [_finish(journal) for journal in journals if journal.request in begun]
        except OSError as error:
            raise unwritable(error, error.filename or projects[0]) from None
        for entry in (entry for journal in journals for entry in journal.entries):
            remove_draft(entry.path)
        for project in projects:
            remove_journal(project)
        return finished


def _read(project: str) -> _Journal | None:
    """Return a project's journal, or None if the crash came while it was being written, and so before any draft."""
    with suppress(ValueError, LookupError, TypeError):
        first_line, has_drafts, _ = Path(journal_path(project)).read_bytes().partition(_COMPLETE_DRAFTS)
        fields = json.loads(first_line)
        entries = [_JournalEntry(_path_in(project, path), old, new) for path, old, new in fields["files"]]
        move = Move(*(_path_in(project, path) for path in fields["move"])) if fields["move"] else None
        outcome, gives_text = Outcome(**fields["outcome"]), bool(fields.get("gives_text"))
        return _Journal(entries, move, str(fields["request"]), outcome, bool(has_drafts), gives_text)
    return None


def _finish(journal: _Journal) -> Finished:
    """Put the remaining drafts in place, and make the move."""
    finished, move = Finished(journal.request, journal.outcome, []), journal.move
    if journal.has_moved():
        return finished
    if move and not is_free(move.new, move.old):
        problem = "an interrupted move cannot be finished, because its new path is now taken. Remove this file."
        raise file_error("EDIT_CONFLICT", move.new, problem)
    for path, old, new in journal.entries:
        is_waiting = (_digest_of(path), _digest_of(draft_of(path))) == (old, new)
        if is_waiting and journal.gives_text and finished.warnings and path == journal.entries[-1].path:
            problem = "The interrupted change left the moved text here, because another file could not be updated."
            finished.warnings.append(f"{os.path.relpath(path)}: {problem} Remove it if its new page has it.")
        elif is_waiting:
            install_draft(path, is_deleted=new is None)
        elif os.path.lexists(draft_of(path)) or _digest_of(path) == old:
            remove_draft(path)
            problem = "The interrupted change did not update this file, because the file or its draft was modified."
            finished.warnings.append(f"{os.path.relpath(move.of(path) if move else path)}: {problem} Update it.")
    if move:
        os.renames(move.old, move.new)
    return finished


def is_free(new: str, old: str) -> bool:
    """Return whether `old` can move to `new` without overwriting another file.

    On a case-insensitive file system, `new` may exist only because it is `old` in a different letter case.
    """
    return not os.path.lexists(new) or (old != new and old.lower() == new.lower() and os.path.samefile(old, new))


def _digest_of(path: str) -> str | None:
    return _digest(content_of(path))


def _digest(content: bytes | None) -> str | None:
    return None if content is None else digest(content)


def _path_in(project: str, relative_path: str) -> str:
    """Return the full path of a journal's file. A journal may have come with the project, so it is not trusted."""
    path = with_real_folder(os.path.normpath(os.path.join(project, relative_path)))
    if not is_below(path, project) or ".git" in os.path.relpath(path, project).lower().split(os.sep):
        message = f"{journal_path(project)} names {relative_path}, which mdsel may not change. Delete the journal."
        raise MdselError("OUTSIDE_PROJECT", message)
    return path
