"""Rewriting the selectors that are stored in embeds and in a list, for `check --update`."""

import os
from collections import defaultdict
from collections.abc import Sequence
from itertools import compress

from mdsel_ext.disk import is_below
from mdsel_ext.editing.change import PendingChange, finish_earlier_changes
from mdsel_ext.editing.moved_selector import MovedSelector
from mdsel_ext.editing.plan import changed_meanwhile
from mdsel_ext.editing.verify.pages import PageVerifier, words_in
from mdsel_ext.editing.verify.sites import SiteVersions
from mdsel_ext.embeds.lines import selector_columns
from mdsel_ext.errors import MdselError
from mdsel_ext.sources.cache import Cache
from mdsel_ext.sources.files.options import ReadOptions
from mdsel_ext.sources.files.source import FileSource
from mdsel_ext.sources.protocol import PageSource

_ADVICE = "Change that selector by hand."


class SelectorUpdate:
    """One run of `check --update`. Make it before any page is read, and then read the pages from its `source`.

    `list_path` is the file that lists selectors, if there is one. It may be outside the project.
    """

    def __init__(self, source: PageSource, list_path: str | None) -> None:
        projects = [os.path.realpath(root.site.root) for root in source.roots if not root.is_published]
        list_folder = os.path.dirname(os.path.realpath(list_path)) if list_path else None
        self._list_project = next((path for path in projects if is_below(list_folder or "", path)), list_folder)
        finished, self.warnings = finish_earlier_changes(
            {*projects, *filter(None, [self._list_project])}, dry_run=False
        )
        self.source = source.refreshed() if finished else source

    def write(self, moves: Sequence[MovedSelector]) -> list[bool]:
        """Rewrite all the selectors that are written on their lines, or none. Return whether each is written there."""
        source = self.source
        if not isinstance(source, FileSource):  # Only the list can be changed.
            source = FileSource([self._list_project or os.curdir], Cache(None), ReadOptions(config=False))
        change = PendingChange(source, source.roots[0].site.root)
        change.relies_on_all_files = True
        rewritten = [self._replace(change, move) for move in moves]
        by_site = defaultdict(list)
        for move in (move for move in compress(moves, rewritten) if move.page):
            by_site[move.page and move.page.site.key].append(move)
        for of_site in by_site.values():
            _verify(change, of_site)
        self.warnings += change.finish("check", dry_run=False).warnings
        return rewritten

    def _replace(self, change: PendingChange, move: MovedSelector) -> bool:
        """Add the replacement of a selector to the change. Return False if a snippet has it, and not its own line."""
        page = move.page
        if page and (self.source.is_published or page.data is not None):
            message = f"No file was changed, because {move.display_path} is read-only. Check the source files instead."
            raise MdselError("NOT_EDITABLE", message, file=move.display_path)
        path, project = (page.path, page.site.root) if page else (move.display_path, self._list_project)
        file = change.file(path, move.display_path, project)
        line = "".join(file.lines[move.line - 1 : move.line])
        if not (change.source.was_read_as(path, file.data) if page else line.strip() == move.old):
            raise changed_meanwhile(move.display_path)
        columns = selector_columns(line, move.old) if page else (line.index(move.old), len(line.rstrip()))
        if columns:
            change.replace_in_line(file, move.line - 1, columns, move.new)
        return columns is not None


def _verify(change: PendingChange, moves: Sequence[MovedSelector]) -> None:
    """Raise EDIT_SPILLS unless the rewritten embeds of one site work, and their pages stay the same otherwise."""
    entries = {move.page.file: move.page for move in moves if move.page}
    sites = SiteVersions(change, next(iter(entries.values())).site)
    verifier = PageVerifier(sites, words_in(text for move in moves for text in (move.old, move.new)), _ADVICE)
    rewritten = {(move.display_path, move.line) for move in moves}
    for old, new in sites.pairs(entries.values()):
        failing = {embed.line for embed in old.source.embeds if embed.error}
        for embed in new.source.embeds:
            must_work = embed.line not in failing or (old.provenance.file_path, embed.line) in rewritten
            if embed.error and must_work:
                raise sites.failing_embed(old.file, embed)
        verifier.verify(old, new, failing)
