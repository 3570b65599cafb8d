"""Verifying what an edit of some pages does to the rest of their site: to the pages that include them, and to links."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain
from typing import NamedTuple
from urllib.parse import unquote

from mdsel_ext.disk import DISK
from mdsel_ext.editing.change import PendingChange
from mdsel_ext.editing.mentions import OldNames, find_mentions
from mdsel_ext.editing.project_files import project_files
from mdsel_ext.editing.verify.dependents import Dependents
from mdsel_ext.editing.verify.links import LinkVerifier, link_uses
from mdsel_ext.editing.verify.navigation import report_stale_references
from mdsel_ext.editing.verify.pages import Numbering
from mdsel_ext.editing.verify.side_effects import PageEdit
from mdsel_ext.editing.verify.sites import SiteVersions
from mdsel_ext.errors import MdselError
from mdsel_ext.files import relative_path
from mdsel_ext.linking.anchors import Anchors
from mdsel_ext.linking.navigation import Reference, post_references, site_references
from mdsel_ext.model.page import Page
from mdsel_ext.parts.links import undefined_labels
from mdsel_ext.selectors.addresses import BLOCK_LINK
from mdsel_ext.selectors.pins import pin_of
from mdsel_ext.site.plugins import enabled
from mdsel_ext.sources.protocol import Entry
from mdsel_ext.text.sequences import indexes_by_item
from mdsel_ext.text.urls import id_in_fragment
from mdsel_ext.text.words import normal_form


class VerifiedEdit(NamedTuple):
    """The edit of a page, which has no side effect within that page."""

    entry: Entry
    edit: PageEdit
    numbering: Numbering


def verify_edits(change: PendingChange, edits: Sequence[VerifiedEdit]) -> None:
    """Raise EDIT_SPILLS if the edits would damage another page, and report each reference that they break."""
    by_site = defaultdict(list)
    for edit in edits:
        by_site[edit.entry.site.key].append(edit)
    for of_site in by_site.values():
        site = of_site[0].entry.site
        # A source of its own keeps the warnings and errors of all the other pages out of the edit's result.
        sites = SiteVersions(change, site, change.source.whole_site(site).with_files(DISK, change.moved))
        dependents = Dependents(sites, {edit.entry.path: edit.edit for edit in of_site})
        changed = [*((edit.old, edit.new, numbering) for _, edit, numbering in of_site), *dependents.verify()]
        _LinkReporter(sites, changed, dependents).run()


class _LinkReporter:
    """The search for links that edits break. It reads the other pages only if an id is lost, or may be linked to."""

    def __init__(
        self, sites: SiteVersions, changed: list[tuple[Page, Page, Numbering]], dependents: Dependents
    ) -> None:
        self._sites, self._dependents, self._links = sites, dependents, LinkVerifier(sites)
        self._changed = {old.file: (old, new) for old, new, _ in changed}
        self._lost: dict[str, set[str]] = {}  # The ids that no longer lead to the same block, by page.
        for old, new, numbering in changed:
            numbering = {**_unmoved_sections(old, new), **numbering}
            self._links.add_page(old, new, numbering)
            if ids := _lost_ids(old, new, numbering):
                self._lost[old.file] = ids
        self._all_lost = {id for ids in self._lost.values() for id in ids}

    def run(self) -> None:
        sites, change = self._sites, self._sites.change
        references: tuple[list[Reference], list[Reference]] = [], []
        labels: list[tuple[str, int, str]] = []  # The page, the line and the id of each autorefs reference.
        ids_in_site: set[str] = set()
        has_autorefs = any(plugin.resolves_references for plugin, _ in enabled(sites.site))
        for old, new in self._linking_pages():
            self._add_links(old, new)
            references[0].extend(post_references(old, sites.site))
            references[1].extend(post_references(new, sites.new_site))
            if has_autorefs and self._lost:
                ids_in_site.update(Anchors(new).ids)
                labels += ((new.file, new.line_number(place[0]), label) for label, place, _ in undefined_labels(new))
        for file, link, problem, _ in self._links.damaged():
            change.report(sites.path_of(file), link.line, problem)
        for file, line, label in labels:
            if label in self._all_lost and label not in ids_in_site:
                change.report(sites.path_of(file), line, f"The reference to the id {label} is broken by this change.")
        if self._lost:
            old_references = chain(site_references(sites.site, sites.before), references[0])
            new_references = chain(site_references(sites.new_site, sites.after), references[1])
            report_stale_references(sites, self._links, old_references, new_references, {})
            change.warnings += (f"{error.message} Its links were not checked." for error in sites.before.errors)
            self._report_mentions()

    def _linking_pages(self) -> Iterator[tuple[Page, Page]]:
        """Yield both versions of each page that may have a link which the edits break."""
        sites = self._sites
        yield from self._changed.values()
        entries = self._dependents.entries if self._lost else self._dependents.with_block_links()
        others = sites.before.stream([entry for entry in entries if entry.file not in self._changed])
        yield from ((page, page) for page in others)
        readme = relative_path(f"{sites.site.root}/README.md", sites.site.docs_dir)
        with suppress(MdselError):
            is_wanted = self._lost and readme.startswith("../") and readme not in self._changed
            if page := sites.before.page_at(sites.site, readme) if is_wanted else None:
                yield page, page

    def _add_links(self, old: Page, new: Page) -> None:
        """Add the links that a page had before the edits and still has, if their fragments may be affected."""
        links = [link for link in link_uses(new) if self._may_be_affected(link.url)]
        old_urls = {link.url for link in (link_uses(old) if links and old is not new else links)}
        self._links.add_links(old.file, [(link.url, link) for link in links if link.url in old_urls])

    def _may_be_affected(self, url: str) -> bool:
        fragment = normal_form(unquote(url.partition("#")[2]))
        return id_in_fragment(fragment) in self._all_lost or f"#{fragment}".startswith(BLOCK_LINK)

    def _report_mentions(self) -> None:
        sites, lost = self._sites, dict(self._lost)
        for file, ids in self._lost.items():  # A page's parse lacks what its include tags add.
            for page in self._dependents.including_by_tag(file):
                own = sites.new_resolver.anchors(sites.new_site, page)
                lost[page] = {*lost.get(page, ()), *(id for id in ids if not (own and id in own.ids))}
        # Without a config there is no project, and the folder could be a whole home directory.
        paths = project_files(sites.site) if sites.site.config_name else []
        for path, line, problem in list(find_mentions(sites, OldNames(ids=lost), paths)):
            if not sites.change.has_reported(path, line):
                sites.change.report(path, line, problem)


def _unmoved_sections(old: Page, new: Page) -> Mapping[int, int]:
    """Pair the sections that have the same content in both pages and no twin, if some sections share a title."""
    sections = [list(page.blocks_of("heading")) for page in (old, new)]
    if all(len({section.title for section in found}) == len(found) for found in sections):
        return {}
    before, after = (
        indexes_by_item(pin_of(page, section) for section in found)
        for page, found in zip((old, new), sections, strict=True)
    )
    unique = (pin for pin in before if len(before[pin]) == len(after.get(pin, ())) == 1)
    return {sections[0][before[pin][0]].number: sections[1][after[pin][0]].number for pin in unique}


def _lost_ids(old: Page, new: Page, numbering: Numbering) -> set[str]:
    """Return the ids of a page that would be gone, or would belong to other content."""
    new_ids, kept = Anchors(new).ids, set(numbering.values())

    def is_lost(id: str, number: int) -> bool:
        if id not in new_ids:
            return True
        return numbering[number] != new_ids[id].number if number in numbering else new_ids[id].number in kept

    return {id for id, node in Anchors(old).ids.items() if is_lost(id, node.number)}
