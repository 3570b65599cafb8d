"""Writing either all of a change or none of it."""

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from mdsel_ext.disk import is_below
from mdsel_ext.editing.drafts import Rewrite, content_of, install_draft, remove_draft, remove_empty_folders, write_draft
from mdsel_ext.editing.journal import is_free, journal_path, record_complete_drafts, remove_journal, write_journal
from mdsel_ext.editing.locks import interrupts_deferred, locked
from mdsel_ext.editing.outcome import Outcome
from mdsel_ext.editing.pending_files import Move
from mdsel_ext.errors import MdselError
from mdsel_ext.files import file_error


class Plan(NamedTuple):
    """The rewrites, and at most one move, that make up a change. All its paths are real paths."""

    rewrites_by_project: Mapping[str, Sequence[Rewrite]]  # The project of the move is among the keys.
    move: Move | None
    modified_input: Callable[[], str | None]  # Returns a file that the change relies on, if it has been modified.

    @property
    def rewrites(self) -> list[Rewrite]:
        return [rewrite for rewrites in self.rewrites_by_project.values() for rewrite in rewrites]

    @property
    def has_several_steps(self) -> bool:
        return len(self.rewrites) + bool(self.move) > 1

    def warnings(self) -> list[str]:
        """Return a warning for each project that needs a journal, and cannot have one."""
        problem = "is not writable, so a change that is killed here cannot be finished by running it again."
        projects = self.rewrites_by_project if self.has_several_steps else ()
        return [f"The folder {project} {problem}" for project in projects if not os.access(project, os.W_OK)]

    def write(self, request: str, outcome: Outcome) -> None:
        """Apply the plan. The message of an error or a KeyboardInterrupt says which state the files are in.

        The arguments are kept in the journal, for a run that has to finish the change.
        """
        is_written = False
        try:
            with locked(self.rewrites_by_project), interrupts_deferred():
                _Writer(self).write(request, outcome)
                is_written = True
        except KeyboardInterrupt:
            raise KeyboardInterrupt("All the files were written." if is_written else "No file was changed.") from None


class _Writer:
    """One attempt to write a plan, whose projects are locked. It has at most a few files open at a time."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._current_file = ""  # The file to name in an error.
        self._journals: list[str] = []  # The projects in which a journal has been started.
        self._replaced: list[Rewrite] = []

    def write(self, request: str, outcome: Outcome) -> None:
        """Write the journals and the drafts, put the drafts in place, and make the move. Roll back if a step fails."""
        try:
            self._start_journals(request, outcome)
            for rewrite in self._plan.rewrites:
                self._current_file = rewrite.display_path
                write_draft(rewrite.path, rewrite.new, rewrite.is_link)
            if modified := self._plan.modified_input():
                raise changed_meanwhile(modified)
            for project in self._journals:
                record_complete_drafts(project)
            for rewrite in self._plan.rewrites:
                self._replace(rewrite)
            if move := self._plan.move:
                self._current_file = move.new
                _rename(move)
        except (OSError, MdselError, KeyboardInterrupt) as error:
            not_restored = [rewrite.display_path for rewrite in self._replaced if not _undo(rewrite)]
            if not isinstance(error, OSError) and not not_restored:
                raise
            problem = f"the file cannot be written ({getattr(error, 'strerror', None) or 'interrupted'}). "
            if not_restored:
                problem += f"Rollback failed, so restore these modified files yourself: {', '.join(not_restored)}."
            else:
                problem += "No file was changed. Check the path, permissions and disk space."
            raise file_error("WRITE_FAILED", self._current_file, problem) from None
        finally:
            for rewrite in self._plan.rewrites:
                remove_draft(rewrite.path)
                if rewrite.old is None:  # If the file was not created after all, neither are its folders.
                    remove_empty_folders(rewrite.path)
            for project in self._journals:
                remove_journal(project)

    def _start_journals(self, request: str, outcome: Outcome) -> None:
        """Write a journal in each project, unless the change is a single step, which is atomic."""
        plan = self._plan
        for project, rewrites in plan.rewrites_by_project.items():
            self._current_file = journal_path(project)
            if os.path.lexists(journal_path(project)):
                problem = "an earlier change was interrupted. To finish it, run that command again."
                raise file_error("EDIT_CONFLICT", journal_path(project), problem)
            if plan.has_several_steps and os.access(project, os.W_OK):
                self._journals.append(project)
                move = plan.move if plan.move and is_below(plan.move.old, project) else None
                write_journal(project, rewrites, move, request, outcome)

    def _replace(self, rewrite: Rewrite) -> None:
        """Replace a file that is still as it was read. Its folder is locked too, in case projects overlap."""
        self._current_file = rewrite.display_path
        with locked({os.path.dirname(rewrite.path)}.difference(self._plan.rewrites_by_project)):
            if content_of(rewrite.path) != rewrite.old:
                raise changed_meanwhile(rewrite.display_path)
            self._replaced.append(rewrite)
            install_draft(rewrite.path, is_deleted=rewrite.new is None)


def changed_meanwhile(display_path: str) -> MdselError:
    """Return the error for a file that something else modified after it was read."""
    message = f"No file was changed, because {display_path} was modified after it was read. Try again."
    return MdselError("EDIT_CONFLICT", message, file=display_path)


def _undo(rewrite: Rewrite) -> bool:
    """Restore the file's old content if it has been rewritten. Return False if that fails."""
    with suppress(OSError):
        if content_of(rewrite.path) == rewrite.new:
            write_draft(rewrite.path, rewrite.old, rewrite.is_link)
            install_draft(rewrite.path, is_deleted=rewrite.old is None)
        return True
    return False


def _rename(move: Move) -> None:
    """Move a file or a folder. Create the folders that it needs, and remove those that it leaves empty."""
    if not is_free(move.new, move.old):
        raise MdselError("EDIT_CONFLICT", f"No file was changed, because {move.new} now exists. Choose another path.")
    missing_folders = [folder for folder in Path(move.new).parents if not folder.exists()]
    try:
        os.renames(move.old, move.new)
    except OSError:
        for folder in missing_folders:
            with suppress(OSError):
                folder.rmdir()
        raise
