"""The one way in which files are changed. A command collects its change in memory, verifies it, and then writes it."""

import json
import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from mdsel_ext.disk import is_below
from mdsel_ext.editing.drafts import Rewrite
from mdsel_ext.editing.editable import EditablePage, writable
from mdsel_ext.editing.journal import Finished, finish_interrupted
from mdsel_ext.editing.outcome import Outcome
from mdsel_ext.editing.patch import FileDiff, patch_of
from mdsel_ext.editing.pending_files import Move, PendingFiles
from mdsel_ext.editing.plan import Plan, changed_meanwhile
from mdsel_ext.editing.related import project_folder
from mdsel_ext.editing.reports import Reports
from mdsel_ext.editing.text_file import Splice, TextFile
from mdsel_ext.errors import MdselError
from mdsel_ext.files import outside_project
from mdsel_ext.model.page import Page
from mdsel_ext.site.config import SiteConfig
from mdsel_ext.sources.files.discovery import display_path_of
from mdsel_ext.sources.files.source import FileSource
from mdsel_ext.sources.protocol import PageSource
from mdsel_ext.text.hashing import digest
from mdsel_ext.text.words import plural


class Replacement(NamedTuple):
    """A text that a change replaces in a file, which is given by its real path before any move."""

    path: str
    old: str
    new: str


class PendingChange:
    """New text for some files, new and deleted files, new targets for symlinks, and at most one move, all unwritten.

    `source` has the pages as they are, and `after` returns them as they would be. A file belongs to its page's project,
    or else to the folder `project`. Nothing is written outside those folders, even if the site is trusted. Unless a
    method says otherwise, its paths are full paths from before the move.
    """

    def __init__(self, source: FileSource, project: str, move: Move | None = None) -> None:
        self.source, self.move = source, move
        self.before = source  # The pages without any part of the change, even if `source` has its first steps.
        self.real_move = move and move.resolved()
        self.new_node: tuple[str | None, str | None] = None, None  # The selector and the pin for the outcome.
        self.warnings: list[str] = []
        self.lost_urls: list[str] = []
        self.reports = Reports()
        self.relies_on_all_files = False  # Whether it must not be written if any file that `source` read is modified.
        self._project = os.path.realpath(project)
        # These are keyed by a file's real path.
        self._files: dict[str, TextFile] = {}
        self._projects: dict[str, str] = {}
        self._edits: dict[str, dict[tuple[int, int], str]] = defaultdict(dict)
        self._splices: dict[str, Sequence[Splice]] = {}
        self._links: dict[str, str] = {}
        # What the files of earlier steps have on disk, which is None for a new file. `_files` has their new content.
        self._originals: dict[str, bytes | None] = {}
        self._deleted: set[str] = set()
        self._giving_text: set[str] = set()
        for path in self.real_move or ():
            _require_inside(path, self._project, self.display_path(path))

    def collect_into(self, other: "PendingChange") -> None:
        """Make this new object another view of the change `other`, which has the same move and project."""
        self.warnings, self.lost_urls, self.reports = other.warnings, other.lost_urls, other.reports
        self._files, self._projects = other._files, other._projects
        self._edits, self._splices, self._links = other._edits, other._splices, other._links
        self._originals, self._deleted, self._giving_text = other._originals, other._deleted, other._giving_text

    def display_path(self, path: str) -> str:
        """Return a path as messages show it."""
        return display_path_of(self.source.roots[0].display_path, path)

    def moved(self, path: str) -> str:
        """Return the path that a file has after the change."""
        move = self.move if self.move and is_below(path, self.move.old) else self.real_move
        return move.of(path) if move else path

    def unmoved(self, path: str) -> str:
        """Return the current path of the file that has this path after the change."""
        move = self.move if self.move and is_below(path, self.move.new) else self.real_move
        return move.reversed().of(path) if move else path

    def file(self, path: str, display_path: str | None = None, project: str | None = None) -> TextFile:
        """Return a file as it is at the start of the current step. It is read only once, under whichever name."""
        real_path = os.path.realpath(path)
        if real_path not in self._files:
            self._files[real_path] = TextFile(real_path, display_path or self.display_path(path))
            self._projects[real_path] = os.path.realpath(project) if project else self._project
        return self._files[real_path]

    def project_of(self, site: SiteConfig) -> str:
        """Return the folder that a site's files belong to, which gets the journal of their change."""
        return project_folder(self.source, site)

    def editable(self, page: Page) -> EditablePage:
        """Return a page together with its file."""
        entry = self.source.entry_of(page)
        file = self.file(entry.path, entry.display_path, self.project_of(entry.site))
        if not self.source.was_read_as(entry.path, file.data):
            raise changed_meanwhile(entry.display_path)
        return EditablePage(page, entry, file)

    def replace(self, file: TextFile, span: tuple[int, int], text: str) -> None:
        """Replace a span of `file.text`. This overrides an earlier replacement of the same span."""
        self._edits[file.path][span] = text

    def replace_in_line(self, file: TextFile, line: int, columns: tuple[int, int], text: str) -> None:
        """Replace part of a line, which is counted from 0."""
        self.replace(file, (file.offset(line, columns[0]), file.offset(line, columns[1])), text)

    def set_splices(self, file: TextFile, splices: Sequence[Splice]) -> None:
        """Replace whole lines of a file, in place of any other change to it."""
        self._splices[file.path] = splices

    def create(self, path: str, data: bytes) -> None:
        """Add a new file. `file` returns it from now on."""
        real_path = os.path.realpath(path)
        self._files[real_path] = TextFile(real_path, self.display_path(path), data)
        self._originals[real_path] = None

    def delete(self, file: TextFile) -> None:
        self._originals.setdefault(file.path, file.data)
        self._deleted.add(file.path)

    def revert(self, file: TextFile) -> None:
        """Undo what the earlier steps have done to an existing file."""
        self._files[file.path] = TextFile(file.path, file.display_path, self._originals.pop(file.path, file.data))

    def write_last(self, file: TextFile) -> None:
        """Change this file only after all the others, because some of its text moves to one of them."""
        self._giving_text.add(file.path)

    def end_step(self) -> None:
        """Apply the replacements so far in memory, so that `file` returns their result for the next step to edit.

        The lines of the references that have been reported shift with the text.
        """
        for path, splices in self._all_splices().items():
            file = self._files[path]
            self._originals.setdefault(path, file.data)
            self._files[path] = TextFile(path, file.display_path, file.spliced(splices))
            if any(splice.growth for splice in splices):
                self.reports.follow_splices(self.moved(path), file, splices)
        self._edits.clear()
        self._splices.clear()

    def retarget(self, symlink: str, target: str) -> None:
        """Give a symlink a new target. There must be no symlink in the path of its folder."""
        self._links[symlink] = target

    def replacements(self) -> list[Replacement]:
        """Return everything that `replace` has been asked to do in the current step."""
        return [
            Replacement(path, self._files[path].text[slice(*span)], new)
            for path, edits in self._edits.items()
            for span, new in edits.items()
        ]

    def files_after(self) -> PendingFiles:
        """Return the files as they would be with the change so far."""
        contents = {rewrite.path: rewrite.new for rewrite in self._rewrites() if not rewrite.is_link}
        return PendingFiles(contents, self.real_move, dict(self._links))

    def after(self) -> FileSource:
        """Return the pages as they would be with the change so far."""
        return self.source.with_files(self.files_after(), self.moved)

    def report(self, path: str, line: int | None, problem: str) -> None:
        """List a reference that was not updated. The path may be a new one. The line is the new one, counted from 1."""
        self.reports.add(self.moved(path), line or 0, problem)

    def has_reported(self, path: str, line: int | None) -> bool:
        return self.reports.has(self.moved(path), line or 0)

    def unmended(self) -> list[str]:
        """Return a message for each reference that was reported."""
        return self.reports.messages(self.display_path)

    def finish(self, request: str, dry_run: bool) -> Outcome:
        """Write the change, unless this is a dry run. `request` identifies the command, in case it is interrupted."""
        rewrites = self._rewrites()
        by_project: dict[str, list[Rewrite]] = defaultdict(list, {self._project: []} if self.move else {})
        for rewrite in rewrites:
            project = self._projects.get(rewrite.path, self._project)
            _require_inside(rewrite.path, project, rewrite.display_path)
            by_project[project].append(rewrite)
        files, patch = self._files_and_patch(rewrites)
        plan = Plan(by_project, self.real_move, self._modified_input)
        warnings = [*self.warnings, *_hard_link_warnings(rewrites), *plan.warnings()]
        outcome = Outcome(files, patch, *self.new_node, self.unmended(), warnings, self.lost_urls)
        if by_project and not dry_run:
            plan.write(request, outcome)
        return outcome

    def _rewrites(self) -> list[Rewrite]:
        rewrites = [
            Rewrite(path, self.display_path(path), os.fsencode(os.readlink(path)), os.fsencode(target), is_link=True)
            for path, target in self._links.items()
        ]
        splices = self._all_splices()
        for path in {*splices, *self._originals}:
            file = self._files[path]
            new = None if path in self._deleted else file.spliced(splices.get(path, ()))
            old = self._originals.get(path, file.data)
            rewrites.append(Rewrite(path, file.display_path, old, new, gives_text=path in self._giving_text))
        changed = (rewrite for rewrite in rewrites if rewrite.new != rewrite.old)
        return sorted(changed, key=lambda rewrite: (rewrite.gives_text, rewrite.path))

    def _all_splices(self) -> dict[str, Sequence[Splice]]:
        """Return what the current step does to each file."""
        from_edits = {
            path: self._files[path].splices_for((*span, text) for span, text in edits.items())
            for path, edits in self._edits.items()
        }
        return {**from_edits, **{path: splices for path, splices in self._splices.items() if splices}}

    def _files_and_patch(self, rewrites: list[Rewrite]) -> tuple[list[str], str]:
        """Return the display paths of the files that are rewritten or moved, as they will be, and the patch."""
        diffs = {path: FileDiff(path, path, old, new, is_link) for path, _, old, new, is_link, _ in rewrites}
        names = {rewrite.path: rewrite.display_path for rewrite in rewrites}
        if self.move and self.real_move:
            for path in tree_of(self.real_move.old):
                if os.path.islink(path) or not os.path.isdir(path):
                    diffs[path] = diffs.get(path, FileDiff(path, path))._replace(new_path=self.real_move.of(path))
                    names[path] = self.display_path(Move(self.real_move.old, self.move.new).of(path))
        return sorted(names.values()), patch_of(list(diffs.values()))

    def _modified_input(self) -> str | None:
        modified = self.source.modified_file() if self.relies_on_all_files else None
        return modified and self.display_path(modified)


def make_change(
    pages: PageSource, arguments: Sequence[object], dry_run: bool, build: Callable[[FileSource], PendingChange]
) -> Outcome:
    """Finish any change that was interrupted, then call `build` and write its change.

    If the interrupted command had the same `arguments` and paths, finishing it is all that is done.
    """
    source = writable(pages)
    request = digest(json.dumps([*arguments, *sorted(os.path.realpath(root.path) for root in source.roots)]))
    projects = {folder for root in source.roots for folder in (root.site.root, project_folder(source, root.site))}
    finished, warnings = finish_earlier_changes(set(map(os.path.realpath, projects)), dry_run)
    if repeated := next((earlier for earlier in finished if earlier.request == request), None):
        notice = "This change had been interrupted. It is now finished."
        return repeated.outcome._replace(warnings=[notice, *repeated.warnings, *repeated.outcome.warnings])
    source = writable(source.refreshed()) if finished else source
    try:
        change = build(source)
    except MdselError as error:
        # Verifying reads some files a second time. A file that was saved in between only seems to be damaged.
        if error.code == "EDIT_SPILLS" and (modified := source.modified_file()):
            raise changed_meanwhile(modified) from None
        raise
    change.warnings[:0] = warnings
    return change.finish(request, dry_run)


def finish_earlier_changes(projects: Iterable[str], dry_run: bool) -> tuple[list[Finished], list[str]]:
    """Finish the interrupted changes in some projects, given by their real paths. Return them, and warnings of them."""
    finished, warnings = finish_interrupted(projects, dry_run), []
    for earlier in finished:
        warnings.append(f"An interrupted change to {plural(len(earlier.outcome.files), 'file')} was finished first.")
        warnings += [*earlier.warnings, *(f"Not updated by that change: {item}" for item in earlier.outcome.unmended)]
    return finished, warnings


def tree_of(path: str) -> Iterable[str]:
    """Yield the path, and every file, folder and symlink below it."""
    yield path
    for folder, folders, files in os.walk(path):
        yield from (os.path.join(folder, name) for name in (*folders, *files))


def _require_inside(real_path: str, project: str, display_path: str) -> None:
    if not is_below(real_path, project):
        subject = f"No file was changed, because {display_path}, or what it links to,"
        raise outside_project(subject, display_path, can_trust=False)


def _hard_link_warnings(rewrites: list[Rewrite]) -> list[str]:
    """Return a warning for each file that has other names. Replacing it separates it from them."""
    problem = "This file is a hard link. Its other names keep the old text, so copy or link it to them again."
    existing = (rewrite for rewrite in rewrites if rewrite.old is not None)
    return [f"{rewrite.display_path}: {problem}" for rewrite in existing if os.lstat(rewrite.path).st_nlink > 1]
