"""Collecting the replacements of a rename or a move before any file is written."""

import os
from collections import defaultdict
from collections.abc import Mapping

from mdsel_ext.editing.editable import EditablePage
from mdsel_ext.editing.plan import Rewrite
from mdsel_ext.editing.preview import Preview
from mdsel_ext.editing.text_file import Splice, TextFile
from mdsel_ext.excerpts.relink import apply_edits
from mdsel_ext.model.page import Page
from mdsel_ext.site.config import SiteConfig
from mdsel_ext.sources.files.discovery import display_path_of
from mdsel_ext.sources.files.source import FileSource


class PendingChange:
    """The replacements that a rename or a move has made so far, and the references that it could not update.

    Each replacement is within one line, so line numbers never change. `source` has all the pages of the site.
    `moves` maps old paths to new ones, both relative to the docs folder.
    """

    def __init__(self, source: FileSource, site: SiteConfig, moves: Mapping[str, str]) -> None:
        self.source, self.site, self.moves = source, site, moves
        self.entries = [entry for entry in source.entries().values() if entry.site.key == site.key]
        self.embedding_pages = [page for page in source.stream(self.entries) if page.source.embeds]
        self._unmended: dict[str, None] = {}  # The keys are an ordered set of messages.
        self._reported: set[tuple[str | None, int | None]] = set()  # The files and lines that they are about.
        self._editables: dict[str, EditablePage] = {}
        # Both are keyed by a file's real path. Its replacements are keyed by line, and then by span.
        self._files: dict[str, TextFile] = {}
        self._replacements: dict[str, dict[int, dict[tuple[int, int], str]]] = {}

    def editable(self, page: Page) -> EditablePage:
        """Return the page together with its file, which is read only once."""
        if page.file not in self._editables:
            self._editables[page.file] = EditablePage(self.source, page)
        return self._editables[page.file]

    def display_path(self, path: str) -> str:
        """Return a path as messages and patches show it."""
        return display_path_of(self.source.roots[0].display_path, path)

    def replace(self, file: TextFile, line: int, span: tuple[int, int], text: str) -> None:
        """Replace a span of a file's line, counted from 0. This overrides an earlier replacement of the same span."""
        path = os.path.realpath(file.path)
        self._files.setdefault(path, file)
        self._replacements.setdefault(path, defaultdict(dict))[line][span] = text

    def replace_in_page(self, page: Page, index: int, span: tuple[int, int], text: str) -> None:
        """Replace a span of `page.source.lines[index]`. Raise NOT_EDITABLE if that line is included or generated."""
        editable = self.editable(page)
        editable.require_written_here(index)
        self.replace(editable.file, editable.line_of(index), span, text)

    def report_unmended(self, display_path: str | None, line: int | None, problem: str) -> None:
        """Record a reference that could not be updated. `line` is counted from 1."""
        self._reported.add((display_path, line))
        self._unmended[f"{display_path}:{line}: {problem}" if line else f"{display_path}: {problem}"] = None

    def has_handled(self, path: str, line: int | None) -> bool:
        """Return whether a file's line, counted from 1, has a replacement or has been reported."""
        is_replaced = (line or 0) - 1 in self._replacements.get(os.path.realpath(path), ())
        return is_replaced or (self.display_path(path), line) in self._reported

    @property
    def unmended(self) -> list[str]:
        """A message for each reference that could not be updated, and for each page that could not be read."""
        unread = (f"{error.message} The links in this file were not updated." for error in self.source.errors)
        return [*self._unmended, *unread]

    def new_content(self, path: str) -> bytes | None:
        """Return a file's content with its replacements applied, or None if it has none."""
        real_path = os.path.realpath(path)
        file = self._files.get(real_path)
        if file is None:
            return None
        splices = []
        for line, texts_by_span in self._replacements[real_path].items():
            edits = [(start, end, text) for (start, end), text in texts_by_span.items()]
            splices.append(Splice(line, line + 1, [apply_edits(file.lines[line], edits)]))
        return file.spliced(splices)

    def changed_pages(self) -> dict[str, bytes]:
        """Return the new content of each page that has replacements, by its path in the docs folder."""
        contents = {file: self.new_content(editable.file.path) for file, editable in self._editables.items()}
        return {file: data for file, data in contents.items() if data}

    def preview(self) -> Preview:
        """Return a parser for the pages as they would be with the replacements so far."""
        return Preview(self.site, self.source.reading, self.changed_pages(), self.moves)

    def rewrites(self) -> list[Rewrite]:
        """Return the new content of every file that has replacements, for a `Plan`."""
        return [Rewrite(file, self.new_content(path) or b"") for path, file in self._files.items()]
