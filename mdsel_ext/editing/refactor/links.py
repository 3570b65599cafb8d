"""Updating the links in a site's pages, and in the snippets that they include."""

import html
import os
import re
from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from mdsel_ext.editing.refactor.anchors import NewAnchors
from mdsel_ext.editing.refactor.pending import PendingChange
from mdsel_ext.editing.refactor.snippets import appended_snippets, snippets_in
from mdsel_ext.editing.refactor.urls import moved_path
from mdsel_ext.editing.text_file import TextFile
from mdsel_ext.files import is_inside
from mdsel_ext.linking.targets import BROKEN, EXTERNAL, LinkOrigin, LinkResolver
from mdsel_ext.model.page import Page
from mdsel_ext.parts.links import WrittenUrl, undefined_labels, written_urls
from mdsel_ext.site.plugins import enabled
from mdsel_ext.text.margins import MARGIN_CHARS


class _LinkUpdate(NamedTuple):
    """A URL or an autorefs label in a page's source, and the text that this page needs in its place."""

    page: Page
    source_line: int
    column: int
    old: str
    new: str


class LinkUpdater:
    """The step of a rename or a move that updates links. Call `update` for each page, and then `update_included`.

    `anchors` has the changed anchors of each page, by its path in the docs folder.
    """

    def __init__(self, pending: PendingChange, anchors: Mapping[str, NewAnchors]) -> None:
        self._pending, self._anchors = pending, anchors
        self._resolver = LinkResolver(pending.source)
        self._included: list[_LinkUpdate] = []  # The links that are not written in their page's own file.
        self._snippets: dict[str, TextFile] = {}

    def update(self, page: Page) -> None:
        """Update a page's links and autorefs references. Embedded links are updated in the page that they come from."""
        site, embed_lines = self._pending.site, {embed.line for embed in page.source.embeds}
        origin = LinkOrigin.of(page, site)
        for link in written_urls(page):
            if page.source.origins[link.start[0]] not in embed_lines and link.start[0] == link.end[0]:
                written = page.source.lines[link.start[0]][link.start[1] : link.end[1]]
                self._put(_LinkUpdate(page, *link.start, written, self._new_url(origin, link) or written))
        ids = {old: new for anchors in self._anchors.values() for old, new in anchors.ids.items()}
        if ids and any(plugin.resolves_references for plugin, _ in enabled(site)):
            for label, start, _ in undefined_labels(page):
                if label in ids and page.source.origins[start[0]] not in embed_lines:
                    self._put(_LinkUpdate(page, *start, label, ids[label]))

    def _new_url(self, origin: LinkOrigin, link: WrittenUrl) -> str | None:
        """Return the URL that a link needs after the change, or None if it needs no update."""
        target = self._resolver.follow(origin, link.url, link.is_raw_html)
        if target.status == BROKEN and target.page is None:  # MkDocs warns of `a.html`, but a browser finds it.
            by_url = self._resolver.follow(origin, link.url, True)
            target = by_url if by_url.status != BROKEN and by_url.file else target
        is_elsewhere = target.status == EXTERNAL and target.file is None and re.match(r"/|[\w+.-]+:", link.url)
        if is_elsewhere or not target.can_be_rewritten:
            return None
        before_fragment, mark, fragment = link.url.partition("#")
        path = before_fragment.partition("?")[0]
        anchors = self._anchors.get(target.file or "")
        new_path = path and moved_path(origin, path, target, self._pending.moves)
        new_fragment = anchors.updated(fragment) if anchors and fragment else fragment
        if (new_path, new_fragment) == (path, fragment):
            return None
        url = new_path + before_fragment.removeprefix(path) + mark + new_fragment
        return html.escape(url) if link.is_raw_html else url

    def _put(self, link: _LinkUpdate) -> None:
        """Replace a link in its page's file, or keep it for `update_included` if it is written elsewhere.

        An included link is kept even if it needs no update, because another page may need a different URL there.
        """
        page, index, column, old, new = link
        may_be_included = "pymdownx.snippets" in (self._pending.site.extensions or ())
        if (new != old or may_be_included) and not self._pending.editable(page).is_written_here(index):
            self._included.append(link)
        elif new != old:
            self._pending.put_in_page(page, index, (column, column + len(old)), new)

    def update_included(self) -> None:
        """Update each link in a snippet if all the pages that include it need the same URL, and report the others."""
        # A link is identified by its snippet, and by its line's text and its column without the margin.
        uses: dict[tuple[str | None, str, int], list[_LinkUpdate]] = defaultdict(list)
        for link in self._included:
            line = link.page.source.lines[link.source_line]
            text = line.lstrip(MARGIN_CHARS)
            uses[self._snippet_with(link, text), text, link.column - len(line) + len(text)].append(link)
        pages = {os.path.realpath(entry.path) for entry in self._pending.entries}
        for (path, text, column), links in uses.items():
            needed = {link.new for link in links}
            # A snippet that is also a page has already been updated for its own location.
            if path and path not in pages and len(needed) == 1 and needed != {links[0].old}:
                file = self._snippets[path]
                for number in self._lines_with(path, text):
                    start = len(file.lines[number]) - len(text) + column
                    self._pending.put(file, number, (start, start + len(links[0].old)), links[0].new)
            data = self._pending.new_content(path) if path else None
            for link in links:
                whole_url = rf"(?<![\w./-]){re.escape(link.new)}(?![\w./#-])"
                is_correct = re.search(whole_url, data.decode()) if data else link.new == link.old
                if not is_correct:
                    error = self._pending.editable(link.page).not_editable(link.source_line)
                    problem = f"This page needs {link.new} as a link's target. {error.message}"
                    self._pending.report_unmended(error.file, error.line, problem)
                elif link.new != link.old and link.source_line not in link.page.definition_at:
                    self._report_stale_pins(link.page)

    def _report_stale_pins(self, page: Page) -> None:
        """Report each pinned embed of a page whose snippet was updated.

        The new pins cannot be computed, because a preview reads snippets from disk, where they have not changed yet.
        """
        problem = f"This embed's pin may be stale, because a snippet of {page.file} was updated. Run `mdsel check`."
        for embedding_page in self._pending.embedding_pages:
            for embed in embedding_page.source.embeds:
                if "pin=" in embed.selector and page.file in embed.files:
                    self._pending.report_unmended(embedding_page.provenance.file_path, embed.line, problem)

    def _snippet_with(self, link: _LinkUpdate, text: str) -> str | None:
        """Return the path of the project's snippet that an included link comes from. `text` is the link's line."""
        editable, site = self._pending.editable(link.page), self._pending.site
        line = editable.line_of(link.source_line)
        included = [snippet.path for snippet in snippets_in(editable.file, site) if snippet.line == line]
        paths = (os.path.realpath(path) for path in (included if line >= 0 else appended_snippets(site)))
        return next((path for path in paths if is_inside(path, site.root) and self._lines_with(path, text)), None)

    def _lines_with(self, path: str, text: str) -> list[int]:
        """Return the numbers of a snippet's lines that equal `text`, apart from their margins."""
        if path not in self._snippets:
            self._snippets[path] = TextFile(path, self._pending.display_path(path))
        return [number for number, line in enumerate(self._snippets[path].lines) if line.lstrip(MARGIN_CHARS) == text]
