"""Listing the references that an edit breaks by removing an id, or by giving it to other content."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from urllib.parse import unquote

from mdsel_ext.dialects.choice import dialect_named
from mdsel_ext.editing.autorefs import Autoref, autorefs_in, has_autorefs
from mdsel_ext.editing.mentions.report import report_mentions
from mdsel_ext.editing.mentions.search import OldNames
from mdsel_ext.editing.project_files import project_files
from mdsel_ext.editing.related import Reading, referring_files
from mdsel_ext.editing.verify.dependents import Dependents
from mdsel_ext.editing.verify.included_ids import included_ids
from mdsel_ext.editing.verify.links import LinkVerifier, id_in_url, link_uses
from mdsel_ext.editing.verify.navigation import report_stale_references
from mdsel_ext.editing.verify.pages import Numbering
from mdsel_ext.editing.verify.posts import PostUrls
from mdsel_ext.editing.verify.sites import SiteVersions
from mdsel_ext.errors import MdselError
from mdsel_ext.files import relative_path
from mdsel_ext.linking.anchors import Anchors
from mdsel_ext.linking.navigation import Reference, post_references, site_references
from mdsel_ext.model.page import Page
from mdsel_ext.selectors.addresses import BLOCK_LINK
from mdsel_ext.selectors.pins import pin_of
from mdsel_ext.sources.files.repository import top_of
from mdsel_ext.text.sequences import indexes_by_item


class LostIds:
    """The ids that some edits remove or give to other content, and the search for what refers to them.

    `changed` has both versions of each page that differs. The other pages are read only if they could be affected.
    `targets` has the same for files whose own links belong to another reading.
    """

    def __init__(
        self,
        sites: SiteVersions,
        changed: list[tuple[Page, Page, Numbering]],
        dependents: Dependents,
        targets: Sequence[tuple[Page, Page, Numbering]] = (),
    ) -> None:
        self._sites, self._dependents = sites, dependents
        self._changed = {old.file: (old, new) for old, new, _ in changed}
        included = included_ids(sites, dependents.tags(), self._changed)
        self._links, self._posts = LinkVerifier(sites, included), PostUrls(sites)
        self._lost = {page: ids.lost | ids.uncertain for page, ids in included.items()}
        for old, new, numbering in (*changed, *targets):
            numbering = {**_unmoved_sections(old, new), **numbering}
            self._links.add_page(old, new, numbering)
            self._posts.add(old, new)
            self._lost[old.file] = _lost_ids(old, new, numbering).union(self._lost.get(old.file, ()))
        self._all_lost = {id for ids in self._lost.values() for id in ids}

    def report(self, with_mentions: bool = True) -> None:
        """Report each link, navigation entry and other reference that the edits break."""
        sites, change = self._sites, self._sites.change
        old_references: list[Reference] = []
        new_references: list[Reference] = []
        autorefs: list[tuple[str, int, Autoref]] = []  # Each with its page and its line.
        ids_in_site: set[str] = set()
        for old, new in self._linking_pages():
            self._add_links(old, new)
            old_references += post_references(old, sites.site)
            new_references += post_references(new, sites.new_site)
            if self._all_lost and has_autorefs(sites.site):
                ids_in_site.update(Anchors(new).ids)
                autorefs += ((new.file, new.line_number(found.place[0]), found) for found in autorefs_in(new))
        for file, link, problem, _ in self._links.damaged():
            change.report(sites.path_of(file), link.line, problem)
        for file, line, autoref in autorefs:
            if lost := self._all_lost.intersection(autoref.ids):
                effect = "is broken by this change" if ids_in_site.isdisjoint(lost) else "may now lead to other content"
                change.report(sites.path_of(file), line, f"The reference to the id {min(lost)} {effect}.")
        if self._all_lost:
            old_references += site_references(sites.site, sites.before)
            new_references += site_references(sites.new_site, sites.after)
            report_stale_references(sites, self._links, old_references, new_references, {})
            change.warnings += (f"{error.message} Its links were not checked." for error in sites.before.errors)
        # Without a config there is no project, and the folder could be a whole home directory.
        is_project = sites.site.config_name or (sites.site.is_repository and top_of(sites.site.root))
        if with_mentions and is_project and (self._all_lost or self._posts.moved):
            names = OldNames({}, self._lost, self._posts.slugs, self._posts.moved)
            report_mentions(sites, names, project_files(sites.site))

    def _linking_pages(self) -> Iterator[tuple[Page, Page]]:
        """Yield both versions of each page that may have a link which the edits break."""
        sites = self._sites
        yield from self._changed.values()
        if sites.site.is_repository:
            files = referring_files(Reading(sites.before, sites.site), self._all_lost)
            yield from ((page, page) for page, _ in sites.other_pairs(set(files) - self._changed.keys()))
            return
        entries = self._dependents.entries if self._all_lost else self._dependents.with_block_links()
        others = sites.before.stream([entry for entry in entries if entry.file not in self._changed])
        yield from ((page, page) for page in others)
        readme = relative_path(f"{sites.site.root}/README.md", sites.site.docs_dir)
        with suppress(MdselError):
            is_wanted = self._all_lost and readme.startswith("../") and readme not in self._changed
            is_wanted = is_wanted and not sites.before.reading.github
            if page := sites.before.page_at(sites.site, readme) if is_wanted else None:
                yield page, page

    def _add_links(self, old: Page, new: Page) -> None:
        """Add the links that a page had before the edits and still has, if their fragments may be affected."""
        links = [link for link in link_uses(new) if self._may_be_affected(link.url)]
        old_urls = {link.url for link in (link_uses(old) if links and old is not new else links)}
        self._links.add_links(old.file, [(link.url, link) for link in links if link.url in old_urls])

    def _may_be_affected(self, url: str) -> bool:
        is_lost = dialect_named(self._sites.site.dialect).id_for(id_in_url(url), self._all_lost) is not None
        return is_lost or BLOCK_LINK in unquote(url)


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
