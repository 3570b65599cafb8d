"""The two versions that a diff compares, and what must be left out if git lacks part of one."""

import os
from collections.abc import Mapping

from mdsel_ext.dependencies import CONTENT, FOLDER
from mdsel_ext.errors import MdselError
from mdsel_ext.files import file_error, relative_path
from mdsel_ext.sources.files.source import FileSource
from mdsel_ext.sources.history.gaps import ContentGap, GapUse, pages_that_need, uses_of_gaps
from mdsel_ext.sources.protocol import PageSource


class DiffSide:
    """One of the two versions that a diff compares.

    Under `--git`, `folder` corresponds to the top of the repository, and `revision` is "" for the working tree. `gaps`
    has the files and submodules that this version lacks, by their real paths.
    """

    def __init__(
        self, source: PageSource, folder: str = "", revision: str = "", gaps: Mapping[str, ContentGap] = {}
    ) -> None:
        self.source = source
        self.left_out: set[str] = set()  # The pages of either side that this side's gaps keep from being compared.
        self._folder = folder
        self.revision = revision
        self._gaps = gaps
        self._errors: dict[str, MdselError] = {}  # The error for each gap that matters, by its path.
        self._warnings: list[str] = []

    @property
    def has_errors(self) -> bool:
        return bool(self._errors or self.source.errors)

    def git_style(self, text: str) -> str:
        """Make a message name this side's files as git does, and not by their temporary paths."""
        return text.replace(self._folder + os.sep, f"{self.revision}:") if self.revision else text

    def problems(self) -> tuple[list[MdselError], list[str]]:
        """Return the side's errors and warnings. They name a revision's files as git does, such as `v1:docs/a.md`."""
        git_style = self.git_style
        for error in self.source.errors:
            error.message, error.file = git_style(error.message), error.file and git_style(error.file)
        return [*self._errors.values(), *self.source.errors], [*self._warnings, *map(git_style, self.source.warnings)]

    def _read_with_gaps(self) -> list[GapUse]:
        """Read the pages, and leave out those that need a gap. Return the gaps in which more pages could be.

        Raise an error if a config or the path itself is in a gap, because then nothing can be compared.
        """
        source = self.source
        if not (self._gaps and isinstance(source, FileSource)):
            return []
        fatal = uses_of_gaps(source.inputs(), self._gaps)
        source.entries()
        listing_inputs = set(source.inputs())
        listing = uses_of_gaps(source.inputs(), self._gaps)
        if fatal := fatal or [use for use in listing if use.kind == CONTENT]:
            raise self._error(fatal[0].gap)
        list(source.revisions())
        included = uses_of_gaps((key for key in source.inputs() if key not in listing_inputs), self._gaps)
        if included:
            self._errors.update({use.gap: self._error(use.gap) for use in included})
            self.left_out.update(pages_that_need(self._gaps, source))
        return [use for use in listing if use.kind == FOLDER]

    def _leave_out_folder(self, use: GapUse, other: "DiffSide") -> None:
        """Report a folder whose pages are unknown, and leave out the pages that the other side has in its place."""
        commit = self._gaps[use.gap].commit
        twin = other._gaps.get(os.path.join(other._folder, os.path.relpath(use.gap, self._folder)))
        # A submodule that both sides lack at the same commit cannot differ.
        if commit and twin and twin.commit == commit and use.gap not in self._errors:
            path = relative_path(use.gap, self._folder)
            self._warnings.append(f"{path}: this submodule is not available, but both versions record the same commit.")
        else:
            self._errors[use.gap] = self._error(use.gap)
        for root, other_root in zip(self.source.roots, other.source.roots, strict=False):
            place = os.path.normpath(os.path.join(other_root.path, os.path.relpath(use.path, root.path)))
            for name, entry in other.source.entries().items():
                if (entry.path + os.sep).startswith(place + os.sep):
                    self.left_out.add(name)

    def _error(self, gap: str) -> MdselError:
        path = relative_path(gap, self._folder)
        return file_error("GIT_FAILED", f"{self.revision}:{path}" if self.revision else path, self._gaps[gap].problem)


def find_effect_of_gaps(old: DiffSide, new: DiffSide) -> None:
    """Record on each side the gaps that matter, and the pages that they affect. The sources must still be unused."""
    in_old, in_new = old._read_with_gaps(), new._read_with_gaps()
    for side, other, unknown_folders in ((old, new, in_old), (new, old, in_new)):
        for use in unknown_folders:
            side._leave_out_folder(use, other)
