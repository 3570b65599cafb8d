"""A rename or a move while it is worked out: the replacements so far. None adds a line or takes one away."""

import os
from collections import defaultdict
from collections.abc import Mapping

from mdsel_ext.editing.editable import EditablePage
from mdsel_ext.editing.plan import Rewrite
from mdsel_ext.editing.preview import Preview
from mdsel_ext.editing.text_file import Splice, TextFile
from mdsel_ext.excerpts.relink import apply_edits
from mdsel_ext.model.block import Place
from mdsel_ext.model.page import Page
from mdsel_ext.site.config import SiteConfig
from mdsel_ext.sources.files.discovery import display_path_of
from mdsel_ext.sources.files.source import FileSource


class PendingChange:
    """`source` has all the pages of the site. `moves` are paths from its docs folder."""

    def __init__(self, source: FileSource, site: SiteConfig, moves: Mapping[str, str]) -> None:
        self.source, self.site, self.moves = source, site, moves
        self.entries = [entry for entry in source.entries().values() if entry.site.key == site.key]
        self.hosts = [page for page in source.stream(self.entries) if page.source.embeds]
        self._unmended: dict[str, None] = {}
        self._editables: dict[str, EditablePage] = {}
        # Both go by a file's real path. A replacement goes by its line and its span in that.
        self._files: dict[str, TextFile] = {}
        self._replacements: dict[str, dict[int, dict[tuple[int, int], str]]] = {}

    def editable(self, page: Page) -> EditablePage:
        if page.file not in self._editables:
            self._editables[page.file] = EditablePage(self.source, page)
        return self._editables[page.file]

    def display_path(self, path: str) -> str:
        return display_path_of(self.source.roots[0].display_path, path)

    def put(self, file: TextFile, line: int, span: tuple[int, int], text: str) -> None:
        path = os.path.realpath(file.path)
        self._files.setdefault(path, file)
        self._replacements.setdefault(path, defaultdict(dict))[line][span] = text

    def put_in_page(self, page: Page, start: Place, end: Place, text: str) -> None:
        """The places are in the page's source."""
        editable = self.editable(page)
        editable.require_written_here(start[0])
        self.put(editable.file, editable.line_of(start[0]), (start[1], end[1]), text)

    def report_unmended(self, place: str, problem: str) -> None:
        self._unmended[f"{place}: {problem}"] = None

    @property
    def unmended(self) -> list[str]:
        unread = (f"{error.message} So its links were not looked at." for error in self.source.errors)
        return [*self._unmended, *unread]

    def data_of(self, path: str) -> bytes | None:
        """None for a file that stays as it is."""
        file = self._files.get(os.path.realpath(path))
        if file is None:
            return None
        return file.spliced(
            Splice(at, at + 1, [apply_edits(file.lines[at], [(*span, text) for span, text in spans.items()])])
            for at, spans in self._replacements[os.path.realpath(path)].items()
        )

    def changed_pages(self) -> dict[str, bytes]:
        return {file: data for file, own in self._editables.items() if (data := self.data_of(own.file.path))}

    def preview(self) -> Preview:
        return Preview(self.site, self.source.reading, self.changed_pages(), self.moves)

    def rewrites(self) -> list[Rewrite]:
        return [Rewrite(file, self.data_of(path) or b"") for path, file in self._files.items()]
