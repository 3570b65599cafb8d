"""Mending the links of a site's pages, and of the snippets that they include."""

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
from mdsel_ext.model.block import Place
from mdsel_ext.model.page import Page
from mdsel_ext.parts.links import WrittenUrl, undefined_labels, written_urls
from mdsel_ext.site.plugins import enabled
from mdsel_ext.text.margins import MARGIN_CHARS

_URL = re.compile(r"([^?#]*)(\?[^#]*)?(?:#(.*))?", re.DOTALL)


class _Included(NamedTuple):
    """A URL that a page has from elsewhere, and what it must be there."""

    page: Page
    start: Place
    old: str
    new: str


class LinkUpdater:
    """`anchors` go by the files of their pages."""

    def __init__(self, pending: PendingChange, anchors: Mapping[str, NewAnchors]) -> None:
        self._pending, self._anchors = pending, anchors
        self._targets = LinkResolver(pending.source)
        self._included: list[_Included] = []
        self._snippets: dict[str, TextFile] = {}

    def update(self, page: Page) -> None:
        """What an embed brings in is mended where it is written."""
        site, embed_lines = self._pending.site, {embed.line for embed in page.source.embeds}
        origin = LinkOrigin.of(page, site)
        for link in written_urls(page):
            if page.source.origins[link.start[0]] not in embed_lines and link.start[0] == link.end[0]:
                written = page.source.lines[link.start[0]][link.start[1] : link.end[1]]
                self._put(page, link.start, written, self._updated(origin, link) or written)
        ids = {old: new for anchors in self._anchors.values() for old, new in anchors.ids.items()}
        if ids and any(plugin.resolves_references for plugin, _ in enabled(site)):
            for label, start, _ in undefined_labels(page):
                if label in ids and page.source.origins[start[0]] not in embed_lines:
                    self._put(page, start, label, ids[label])

    def _updated(self, origin: LinkOrigin, link: WrittenUrl) -> str | None:
        """None if it stays as it is."""
        parts = _URL.fullmatch(link.url)
        target = self._targets.follow(origin, link.url, link.is_raw)
        if target.status == BROKEN and target.page is None:  # MkDocs warns of `a.html`, and yet a browser finds it.
            by_url = self._targets.follow(origin, link.url, True)
            target = by_url if by_url.status != BROKEN and by_url.file else target
        is_elsewhere = target.status == EXTERNAL and target.file is None and re.match(r"/|[\w+.-]+:", link.url)
        if not parts or is_elsewhere or not target.can_be_moved:
            return None
        path, query, fragment = parts.groups()
        anchors = self._anchors.get(target.file or "")
        new_path = path and moved_path(origin, path, target, self._pending.moves)
        new_fragment = anchors.updated(fragment) if anchors and fragment else fragment
        if (new_path, new_fragment) == (path, fragment):
            return None
        url = new_path + (query or "") + ("" if new_fragment is None else f"#{new_fragment}")
        return html.escape(url) if link.is_raw else url

    def _put(self, page: Page, start: Place, old: str, new: str) -> None:
        may_be_included = "pymdownx.snippets" in (self._pending.site.extensions or ())
        if (new != old or may_be_included) and not self._pending.editable(page).is_written_here(start[0]):
            self._included.append(_Included(page, start, old, new))
        elif new != old:
            self._pending.put_in_page(page, start, (start[0], start[1] + len(old)), new)

    def update_included(self) -> None:
        """Last, as a snippet's URL can be changed only if all the pages that include it need the same."""
        users: dict[tuple[str | None, str, int], list[_Included]] = defaultdict(list)
        for link in self._included:
            line = link.page.source.lines[link.start[0]]
            text = line.lstrip(MARGIN_CHARS)
            users[self._snippet_with(link, text), text, link.start[1] - len(line) + len(text)].append(link)
        pages = {os.path.realpath(entry.path) for entry in self._pending.entries}
        for (path, text, column), links in users.items():
            needed = {link.new for link in links}
            if path and path not in pages and len(needed) == 1 and needed != {links[0].old}:
                self._put_in_snippet(path, text, column, links[0])
            data = self._pending.data_of(path) if path else None
            for link in links:
                is_there = re.search(rf"(?<![\w./-]){re.escape(link.new)}(?![\w./#-])", data.decode()) if data else None
                if not (is_there if data else link.new == link.old):
                    self._report_unmended(link)
                elif link.new != link.old and link.start[0] not in link.page.definition_at:
                    self._doubt_pins(link.page)

    def _doubt_pins(self, page: Page) -> None:
        """A rehearsal reads snippets as they still are, so it cannot give the new pins of what includes them."""
        for host in self._pending.hosts:
            for embed in host.source.embeds:
                if "pin=" in embed.selector and page.file in embed.files:
                    place = f"{host.provenance.file_path}:{embed.line}"
                    self._pending.report_unmended(
                        place, f"its pin may be stale, as a snippet of {page.file} was mended."
                    )

    def _snippet_with(self, link: _Included, text: str) -> str | None:
        editable, site = self._pending.editable(link.page), self._pending.site
        line = editable.line_of(link.start[0])
        named = [found.path for found in snippets_in(editable.file, site) if found.line == line]
        paths = (os.path.realpath(path) for path in (named if line >= 0 else appended_snippets(site)))
        return next((path for path in paths if is_inside(path, site.root) and self._lines_with(path, text)[1]), None)

    def _lines_with(self, path: str, text: str) -> tuple[TextFile, list[int]]:
        if path not in self._snippets:
            self._snippets[path] = TextFile(path, self._pending.display_path(path))
        file = self._snippets[path]
        return file, [number for number, line in enumerate(file.lines) if line.lstrip(MARGIN_CHARS) == text]

    def _put_in_snippet(self, path: str, text: str, column: int, link: _Included) -> None:
        file, numbers = self._lines_with(path, text)
        for number in numbers:
            start = len(file.lines[number]) - len(text) + column
            self._pending.put(file, number, (start, start + len(link.old)), link.new)

    def _report_unmended(self, link: _Included) -> None:
        error = self._pending.editable(link.page).not_editable(link.start[0])
        place = f"{error.file}:{error.line}" if error.line else str(error.file)
        self._pending.report_unmended(place, f"this page needs {link.new}. {error.message}")
