"""Updating a site's embeds after a rename or a move."""

from collections import defaultdict
from functools import cache

from mdsel_ext import limits
from mdsel_ext.editing.refactor.embed_selectors import PageMove, counterparts, updated_selector
from mdsel_ext.editing.refactor.pending import SiteChange
from mdsel_ext.editing.verify.sites import SiteVersions
from mdsel_ext.embeds.lines import EMBED_MARKER, parse_embed_line, selector_columns
from mdsel_ext.linking.survey import embed_matches
from mdsel_ext.model.page import Page
from mdsel_ext.model.source import Embed
from mdsel_ext.selectors.addresses import read_selector


def update_embeds(pending: SiteChange, reports: bool = True) -> None:
    """Update the selector and the pin of each embed that the change affects. With `reports`, list those that fail.

    An embed's pin can depend on other embeds, so this repeats until nothing changes.
    """
    embeds = [(page, embed) for page in pending.embedding_pages for embed in page.source.embeds if not embed.error]
    selectors: list[str | None] = [embed.selector for _, embed in embeds]
    writer, unwritten = SelectorWriter(pending), set()
    for _ in range(limits.EMBED_DEPTH + 1 if embeds else 0):
        previous, updater = selectors, _SelectorUpdater(pending)
        selectors = [updater.new_selector(page, embed) for page, embed in embeds]
        for position, (page, embed) in enumerate(embeds):
            selector = selectors[position]
            if (
                selector
                and selector != previous[position]
                and not writer.replace(page.file, embed.line, embed.selector, selector)
            ):
                unwritten.add(position)
        if selectors == previous:
            break
    for position, (page, embed) in enumerate(embeds if reports else ()):
        if selectors[position] is None:
            problem = f"The embed {embed.selector} no longer selects the same nodes. Update its selector."
            pending.report(pending.path_of(page.file), embed.line, problem)
        elif position in unwritten:
            problem = f"This line includes the embed {embed.selector}. Change it there to {selectors[position]}."
            pending.report(pending.path_of(page.file), embed.line, problem)


class _SelectorUpdater:
    """The selectors that embeds need, given the change as it is when this is made."""

    def __init__(self, pending: SiteChange) -> None:
        self._pending, self._sites = pending, SiteVersions(pending, pending.site)
        self._counterparts = cache(counterparts)
        self._is_unchanged = cache(lambda old, new: old.source == new.source)

    def new_selector(self, page: Page, embed: Embed) -> str | None:
        """Return the selector that an embed needs, or None if no selector matches the same nodes."""
        pending, current = self._pending, embed.moved_to or embed.selector
        matches = embed_matches(pending.source, pending.site, page.file, current)
        if not matches:
            return embed.selector
        old, new = next(self._sites.other_pairs([matches[0].page.file]))
        if self._is_unchanged(old, new) and page.file not in pending.moves:
            return embed.selector
        selector, nodes = read_selector(pending.source, current, in_embed=True), [match.block for match in matches]
        pairs = self._counterparts(matches[0].page, new)
        embedding = PageMove(page.file, pending.moves.get(page.file, page.file))
        return updated_selector(selector, embedding, old.file, nodes, new, pairs)


class SelectorWriter:
    """Replaces an embed's selector where it is written: in its page's file, or else in that page's snippets."""

    def __init__(self, pending: SiteChange) -> None:
        self._pending, self._in_snippets = pending, cache(self._index_snippets)

    def replace(self, file: str, line: int, old: str, new: str) -> bool:
        """Replace the selector of the embed that a page has on a line, counted from 1. Return whether it was found."""
        pending, page_path = self._pending, self._pending.path_of(file)
        is_own = EMBED_MARKER in pending.file(page_path).lines[line - 1]
        is_found = False
        for path, number in [(page_path, line - 1)] if is_own else self._in_snippets(page_path)[old]:
            if columns := selector_columns(pending.file(path).lines[number], old):
                pending.replace_in_line(pending.file(path), number, columns, new)
                is_found = True
        return is_found

    def _index_snippets(self, page_path: str) -> dict[str, list[tuple[str, int]]]:
        """Return the path and the line of each embed in a page's snippets, by its selector."""
        inclusions, places = self._pending.inclusions, defaultdict(list)
        for snippet in filter(None, map(inclusions.read, inclusions.snippet_files(page_path))):
            for number, line in enumerate(snippet.lines):
                if written := parse_embed_line(line):
                    places[written.selector].append((snippet.path, number))
        return places
