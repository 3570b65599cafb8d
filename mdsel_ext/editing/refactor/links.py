"""Updating the links in a site's pages, and in the snippets that they include."""

import html
import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from mdsel_ext.editing.refactor.anchors import NewAnchors
from mdsel_ext.editing.refactor.includes import appended_snippets, snippets_in
from mdsel_ext.editing.refactor.pending import PendingChange
from mdsel_ext.editing.refactor.urls import moved_path
from mdsel_ext.editing.text_file import TextFile
from mdsel_ext.files import is_inside
from mdsel_ext.linking.navigation import Reference, follow_reference
from mdsel_ext.linking.resolver import LinkResolver
from mdsel_ext.linking.targets import BROKEN, EXTERNAL, LinkOrigin
from mdsel_ext.model.page import Page
from mdsel_ext.parts.links import WrittenUrl, undefined_labels, unlocated_links, written_urls
from mdsel_ext.site.plugins import enabled
from mdsel_ext.text.margins import MARGIN_CHARS
from mdsel_ext.text.urls import BUILT, MARKDOWN


class _LinkUpdate(NamedTuple):
    """A link's URL, or the id in an autorefs reference `[text][id]`, and the text that this page needs in its place."""

    page: Page
    source_line: int  # An index into `page.source.lines`.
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
        self._snippets: dict[str, TextFile] = {}  # The snippet files that have been read, by real path.

    def update(self, page: Page) -> None:
        """Update a page's links and autorefs references. Embedded links are updated in the page that they come from."""
        site, embed_lines = self._pending.site, {embed.line for embed in page.source.embeds}
        origin = self._resolver.origin(page, site)
        for link in written_urls(page):
            (index, column), (end_index, end_column) = link.start, link.end
            if page.source.origins[index] in embed_lines:
                continue
            if index == end_index:
                old_url, new_url = (
                    page.source.lines[index][column:end_column],
                    self._new_url(origin, link.url, link.syntax),
                )
                new_url = new_url and (new_url if link.syntax == MARKDOWN else html.escape(new_url))
                self._replace(_LinkUpdate(page, index, column, old_url, new_url or old_url))
                self._report_other_languages(origin, page, link, new_url or link.url)
            else:
                self._report_unlocated(origin, page, index, link.url, link.syntax)
        for other in unlocated_links(page):
            self._report_unlocated(origin, page, other.line_index, other.url, other.syntax)
        new_ids = {old: new for anchors in self._anchors.values() for old, new in anchors.ids.items()}
        if new_ids and any(plugin.resolves_references for plugin, _ in enabled(site)):
            for label, (index, column), _ in undefined_labels(page):
                if label in new_ids and page.source.origins[index] not in embed_lines:
                    self._replace(_LinkUpdate(page, index, column, label, new_ids[label]))

    def report_if_stale(self, reference: Reference) -> None:
        """Report a navigation entry, a redirect or a post's link that the change breaks, unless it is dealt with."""
        pending, display_path = self._pending, self._pending.display_path(reference.path)
        target = follow_reference(self._resolver, pending.site, reference)
        file, fragment = target.file or "", reference.text.partition("#")[2]
        # An entry in a navigation file still works if that file moves together with the entry's target.
        folder = pending.moves.get(reference.folder, reference.folder)
        has_moved = posixpath.relpath(f"/{file}", f"/{reference.folder}") != posixpath.relpath(
            f"/{pending.moves.get(file, file)}", f"/{folder}"
        )
        anchors = self._anchors.get(target.redirected_to or file)
        is_stale = bool(file) and (has_moved or bool(anchors and anchors.updated(fragment) != fragment))
        if is_stale and target.status != BROKEN and not pending.has_handled(reference.path, reference.line):
            problem = f"The {reference.kind} {reference.text} leads to something that changed. Update it."
            pending.report_unmended(display_path, reference.line, problem)

    def _report_other_languages(self, origin: LinkOrigin, page: Page, link: WrittenUrl, new_url: str) -> None:
        """Report a link in an untranslated page if a rename breaks it in another language's site."""
        old_id, new_id = link.url.partition("#")[2], new_url.partition("#")[2]
        for language, target in (
            self._resolver.in_other_languages(origin, link.url, link.syntax) if self._anchors else ()
        ):
            anchors = self._anchors.get(target.file or "")
            needed = anchors.updated(old_id) if anchors else old_id
            if target.node and needed != new_id:
                problem = (
                    f"The {language} site shows this page untranslated, and there its link needs #{needed} and not "
                    f"#{new_id}. Give the heading in {target.file} the same id as in the other language."
                )
                self._pending.report_unmended(page.provenance.file_path, page.line_number(link.start[0]), problem)

    def _report_unlocated(self, origin: LinkOrigin, page: Page, index: int, url: str, syntax: str) -> None:
        """Report a link near the source line `index` if it needs an update, because its URL cannot be replaced."""
        if new_url := self._new_url(origin, url, syntax):
            problem = f"The link to {url} must now lead to {new_url}, but mdsel cannot find where its URL is written."
            self._pending.report_unmended(page.provenance.file_path, page.line_number(index), f"{problem} Update it.")

    def _new_url(self, origin: LinkOrigin, url: str, syntax: str) -> str | None:
        """Return the URL that a link needs after the change, or None if it needs no update or cannot be rewritten."""
        target = self._resolver.follow(origin, url, syntax)
        if target.status == BROKEN and target.page is None and origin.layout.rules.needs_file:
            by_url = self._resolver.follow(origin, url, BUILT)  # MkDocs warns of `a.html`, but a browser finds it.
            target = by_url if by_url.status != BROKEN and by_url.file else target
        is_on_another_site = target.status == EXTERNAL and target.file is None and re.match(r"/|[\w+.-]+:", url)
        if is_on_another_site or not target.can_be_rewritten:
            return None
        before_fragment, hash_sign, fragment = url.partition("#")
        path = before_fragment.partition("?")[0]
        anchors = self._anchors.get(target.redirected_to or target.file or "")
        new_path = path and moved_path(origin, path, syntax, target, self._pending.moves)
        new_fragment = anchors.updated(fragment) if anchors and fragment else fragment
        if (new_path, new_fragment) == (path, fragment):
            return None
        return new_path + before_fragment.removeprefix(path) + hash_sign + new_fragment

    def _replace(self, link: _LinkUpdate) -> None:
        """Replace a link in its page's file, or keep it for `update_included` if it is written elsewhere.

        An included link is kept even if it needs no update, because another page may need a different URL there.
        """
        page, index, column, old, new = link
        may_be_included = "pymdownx.snippets" in (self._pending.site.extensions or ())
        if (new != old or may_be_included) and not self._pending.editable(page).is_written_here(index):
            self._included.append(link)
        elif new != old:
            self._pending.replace_in_page(page, index, (column, column + len(old)), new)

    def update_included(self) -> None:
        """Update each link in a snippet if all the pages that include it need the same URL, and report the others."""
        # Pages may indent a snippet differently, so a link's text and column are taken without indentation and `>`.
        uses: dict[tuple[str | None, str, int], list[_LinkUpdate]] = defaultdict(list)
        for link in self._included:
            line = link.page.source.lines[link.source_line]
            text = line.lstrip(MARGIN_CHARS)
            margin_width = len(line) - len(text)
            uses[self._snippet_with(link, text), text, link.column - margin_width].append(link)
        page_paths = {os.path.realpath(entry.path) for entry in self._pending.entries}
        for (path, text, column), links in uses.items():
            old, new = links[0].old, links[0].new
            all_agree = all(link.new == new for link in links)
            # A snippet that is also a page has already been updated for its own location.
            if path and path not in page_paths and all_agree and new != old:
                file = self._snippets[path]
                for number in self._lines_with(path, text):
                    start = len(file.lines[number]) - len(text) + column
                    self._pending.replace(file, number, (start, start + len(old)), new)
            self._report_included(links, self._pending.new_content(path) if path else None)

    def _report_included(self, links: list[_LinkUpdate], new_snippet: bytes | None) -> None:
        """Report each page for which an included link is still wrong, and the pins that its update may make stale.

        `new_snippet` is the new content of the file that has the link, or None if that is unchanged or unknown.
        """
        for link in links:
            whole_url = rf"(?<![\w./-]){re.escape(link.new)}(?![\w./#-])"
            is_correct = re.search(whole_url, new_snippet.decode()) if new_snippet else link.new == link.old
            if not is_correct:
                error = self._pending.editable(link.page).not_editable(link.source_line)
                problem = f"This page needs {link.new} as a link's target, but the link is not in the page's own file."
                self._pending.report_unmended(error.file, error.line, f"{problem} {error.message}")
            elif link.new != link.old and link.source_line not in link.page.definition_at:  # Pins ignore definitions.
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
        """Return the path of the snippet that an included link comes from, or None if the project has no such file.

        `text` is the link's line without its indentation and `>` marks.
        """
        editable, site = self._pending.editable(link.page), self._pending.site
        line = editable.line_of(link.source_line)
        if line >= 0:
            candidates = [snippet.path for snippet in snippets_in(editable.file, site) if snippet.line == line]
        else:  # No line of the page included the link.
            candidates = appended_snippets(site)
        paths = map(os.path.realpath, candidates)
        return next((path for path in paths if is_inside(path, site.root) and self._lines_with(path, text)), None)

    def _lines_with(self, path: str, text: str) -> list[int]:
        """Return the numbers of a snippet's lines that equal `text`, apart from indentation and `>` marks."""
        if path not in self._snippets:
            self._snippets[path] = TextFile(path, self._pending.display_path(path))
        return [number for number, line in enumerate(self._snippets[path].lines) if line.lstrip(MARGIN_CHARS) == text]
