"""Updating the links in a site's pages, and in the files that they include."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cache
from urllib.parse import unquote

from mdsel_ext.editing.autorefs import autorefs_in, has_autorefs
from mdsel_ext.editing.editable import EditablePage
from mdsel_ext.editing.refactor.anchors import NewAnchors
from mdsel_ext.editing.refactor.link_needs import Claim, LinkNeeds, Need, Spot
from mdsel_ext.editing.refactor.pending import SiteChange
from mdsel_ext.editing.refactor.urls import new_url, spelled_like
from mdsel_ext.editing.text_file import TextFile
from mdsel_ext.linking.targets import BROKEN, LinkOrigin
from mdsel_ext.model.page import Page
from mdsel_ext.parts.links import written_urls
from mdsel_ext.selectors.addresses import BLOCK_LINK
from mdsel_ext.site.plugins import is_navigation_page
from mdsel_ext.text.margins import MARGIN_CHARS
from mdsel_ext.text.sequences import indexes_by_item
from mdsel_ext.text.urls import BUILT

_BEFORE_TEXT = (
    f"\ufeff{MARGIN_CHARS}"  # Pages may indent a snippet differently, so its lines are compared without this.
)


def _site_wide_ids(pending: SiteChange, anchors: Mapping[str, NewAnchors]) -> tuple[dict[str, str], set[str]]:
    """Return the new form of each changed id for autorefs, and the ids that another page has too or would have."""
    new_ids = {old: new for page in anchors.values() for old, new in page.ids.items() if has_autorefs(pending.site)}
    unchanged: set[str] = set()
    for entry in pending.entries if new_ids else ():
        own, changed = pending.resolver.anchors(pending.site, entry.file), anchors.get(entry.file)
        unchanged.update(id for id in (own.ids if own else ()) if not (changed and id in changed.ids))
    shared = {old for old, new in new_ids.items() if old in unchanged or new in unchanged}
    return new_ids, shared | unchanged.intersection(new_ids.values())


class LinkUpdater:
    """The step of a rename or a move that updates links. `collect` adds what each page needs to `needs`.

    `anchors` has the changed anchors of each page, by its path in the docs folder. `updaters` has the updater of each
    site in the change by the site's key, for the links from a repository's files to a site's URLs.
    """

    def __init__(
        self,
        pending: SiteChange,
        anchors: Mapping[str, NewAnchors],
        needs: LinkNeeds,
        updaters: Mapping[object, "LinkUpdater"],
    ) -> None:
        self._needs, self._updaters = needs, updaters
        self._pending, self._anchors, self._resolver = pending, anchors, pending.resolver
        self._snippet_lines = cache(self._index_lines)
        self._new_ids, self._shared_ids = _site_wide_ids(pending, anchors)
        self._shown_in: dict[str, dict[str | None, None]] = defaultdict(dict)
        for use in pending.inclusions.tags:
            for path in () if use.include.is_exclusion else use.paths:
                # None stands for the included file itself, if the plugin makes its links work from the page.
                self._shown_in[pending.file_at(path)][None if use.rewrites_links else use.page] = None

    def collect(self, page: Page) -> None:
        """Note what a page needs. An embedded link is left to the page that it comes from."""
        pending, shown_in = self._pending, self._shown_in.get(page.file, {})
        if not pending.lines.files:  # Otherwise this is not the version of the page that the links lead to.
            self._resolver.origin(page, pending.site)
        layout = self._resolver.files(pending.site).layout
        origin, is_new = LinkOrigin(pending.site, page.file, layout), not layout.exists(page.file)
        is_built = layout.site_contains(page.file) or None in shown_in or is_new
        entry, embed_lines = pending.source.entry_of(page), {embed.line for embed in page.source.embeds}
        editable = EditablePage(
            page,
            entry,
            TextFile(entry.path, entry.display_path, pending.source.disk.read(entry.path, entry.display_path)),
        )
        in_snippets = cache(lambda: self._locate_included(editable))
        real_path = self._needs.real_path(entry.path)
        for start in [origin, *(origin._replace(file=file) for file in shown_in if file)]:
            for (index, column), works, old, new in self._replacements(page, start):
                line = page.source.origins[index]
                if line in embed_lines and "8<-" not in editable.file.lines[line - 1]:
                    continue
                is_own = editable.is_written_here(index)
                claim = self._claim(is_built or start is not origin, is_own and start is origin)
                need = Need(works, claim, old, new, entry.path, line)
                places = [(real_path, line - 1)] if is_own else in_snippets().get(index)
                for path, number in places or ():
                    self._needs.add(Spot(path, number, len(page.source.lines[index]) - column), need)
                if places is None and new != old and line not in embed_lines:
                    self._needs.report(
                        need, f"the link is not in the page's own file. {editable.not_editable(index).message}"
                    )

    def _claim(self, is_built: bool, is_own: bool) -> Claim:
        pending = self._pending
        if pending.site.is_repository:
            return Claim.GUESSED_GITHUB if pending.is_beside_site and not pending.is_asked_for else Claim.GITHUB
        if is_built:
            return Claim.PAGE if is_own else Claim.COPY
        return Claim.UNBUILT if is_own else Claim.UNBUILT_COPY

    def _replacements(self, page: Page, origin: LinkOrigin) -> list[tuple[tuple[int, int], bool, str, str]]:
        """Return the place of each URL that is on one line, whether it works, and its old and its new text."""
        new_file = self._pending.moves.get(origin.file, origin.file)
        follow = cache(lambda file, url, syntax: self._new_url(origin._replace(file=file), new_file, url, syntax))
        is_navigation = is_navigation_page(origin.site, page.file)
        found = []
        for url, (index, column), (end_index, end_column), syntax in written_urls(page):
            if index == end_index:
                was_at = self._pending.lines.origin_of(page.file, page.line_number(index))
                old_file = was_at.file if was_at and origin.file == page.file else origin.file
                written, (works, new) = page.source.lines[index][column:end_column], follow(old_file, url, syntax)
                self._pending.has_pinned_links |= BLOCK_LINK in url and "pin" in url
                if new != url:  # literate-nav does not decode the links that it reads.
                    new = spelled_like(written, url, unquote(new) if is_navigation else new, syntax)
                found.append(((index, column), works, written, written if new == url else new))
        for label, place, ids in autorefs_in(page) if self._new_ids else ():
            if shared := self._shared_ids.intersection(ids):
                problem = f"The reference to {min(shared)} may now lead elsewhere, because several pages use the id "
                problem += "that the heading has before or after its rename. Check it."
                self._pending.report(self._pending.path_of(page.file), page.line_number(place[0]), problem)
            else:
                found += [(place, True, label, self._new_ids[id]) for id in ids if id in self._new_ids][:1]
        return found

    def _new_url(self, origin: LinkOrigin, new_file: str, url: str, syntax: str) -> tuple[bool, str]:
        """Return whether a link works now, and the URL that it needs after the change, when it is in `new_file`."""
        start = self._resolver.origin_for(origin, url)
        if start is not origin and (updater := self._updaters.get(start.site.key)):
            return updater._new_url(start, start.file, url, syntax)
        target = self._resolver.follow(origin, url, syntax)
        if (
            target.status == BROKEN
            and target.page is None
            and origin.layout.rules.needs_file
            and not origin.site.is_repository
        ):
            by_url = self._resolver.follow(origin, url, BUILT)  # MkDocs warns of `a.html`, but a browser finds it.
            target = by_url if by_url.status != BROKEN and by_url.file else target
        new = new_url(origin, new_file, url, syntax, target, self._pending.moves, self._anchors)
        return target.status != BROKEN, new

    def _locate_included(self, editable: EditablePage) -> dict[int, list[tuple[str, int]]]:
        """Return the real path and the line of a snippet for each source line that a page includes, by its index.

        Lines are found by their text. Repeated ones are paired in order if their numbers allow it. Otherwise they all
        go to the first one, unless one of them is code, which must not be changed.
        """
        page, snippets = editable.page, self._pending.inclusions.snippet_files(editable.entry.path)
        included = [index for index in range(len(page.source.lines)) if not editable.is_written_here(index)]
        located: dict[int, list[tuple[str, int]]] = {}
        for text, positions in indexes_by_item(page.source.lines[at].lstrip(_BEFORE_TEXT) for at in included).items():
            places = [place for path in snippets for place in self._snippet_lines(path).get(text, ())] if text else []
            indexes = [included[position] for position in positions]
            if places and len(indexes) % len(places) == 0:
                located.update((index, [places[count % len(places)]]) for count, index in enumerate(indexes))
            elif places and all(page.verbatim_line_types.get(index) != "block:code" for index in indexes):
                located.update((index, places if index == indexes[0] else []) for index in indexes)
        return located

    def _index_lines(self, path: str) -> dict[object, list[tuple[str, int]]]:
        """Return the real path and the number of each line of a snippet, by the line's text."""
        file, real_path = self._pending.inclusions.read(path), self._needs.real_path(path)
        by_text = indexes_by_item(line.lstrip(_BEFORE_TEXT) for line in (file.lines if file else ()))
        return {text: [(real_path, number) for number in numbers] for text, numbers in by_text.items()}
