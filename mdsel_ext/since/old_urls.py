"""Listing the public URLs of an earlier version: its pages, its headings' anchors, and its redirects."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple
from urllib.parse import unquote

from mdsel_ext.linking.anchors import Anchors
from mdsel_ext.linking.resolver import LinkResolver
from mdsel_ext.linking.targets import OK, LinkOrigin
from mdsel_ext.model.block import EXPLICIT_ID, Block
from mdsel_ext.model.page import Page
from mdsel_ext.selectors.lookup import Match
from mdsel_ext.site.config import SiteConfig
from mdsel_ext.site.deployments import names_a_version
from mdsel_ext.site.layout import Layout
from mdsel_ext.site.redirects import Address
from mdsel_ext.sources.protocol import Entry, PageSource
from mdsel_ext.sources.snapshot.source import SnapshotSource
from mdsel_ext.text.urls import has_markdown_suffix


class OldUrl(NamedTuple):
    """A page's URL or an anchor that worked in the old version."""

    site: SiteConfig  # The present version of its site.
    old_site: SiteConfig
    address: Address  # The page's file in the old version, which need not exist if the URL was a redirect.
    # The decoded path below the site's root. It is None if only a plugin knows it, or if there is no built site.
    path: str | None
    node: Match | None  # What a reader saw there. It is None if the page is unreadable, or was on another site.
    is_redirect: bool = False
    external: str = ""  # The URL on another site that it redirected to.

    @property
    def page_key(self) -> object:
        """A value that is equal for a page's URL and for its anchors."""
        return self.old_site.key, self.address.file


class OldUrls:
    """The URLs of an old version, whose readable pages are `pages`."""

    def __init__(self, source: PageSource, pages: Mapping[str, Page]) -> None:
        self._source, self._pages = source, pages
        self.resolver = LinkResolver(source)

    def of_page(self, entry: Entry, site: SiteConfig) -> Iterator[OldUrl]:
        """Yield a page's URL and then its anchors, or nothing if it was not built. `site` is the present version."""
        page, path = self._pages.get(entry.namespace), None
        if self._source.is_published:
            if page is None:
                return
            path = _published_path(page, site) if site.config_name else None
        elif entry.site.config_name:
            if not is_built(self.resolver, entry, page):
                return
            files = self.resolver.files(entry.site)
            path = None if files.why_url_is_unknown(entry.file) else unquote(files.layout.url_of(entry.file))
        elif site.config_name:  # This is a copy of the docs folder, which has the site's present rules.
            path = unquote(Layout(site.docs_dir, None, site.use_directory_urls).url_of(entry.file))
        url = OldUrl(site, entry.site, Address(entry.file), path, page and Match(page, page.blocks[0]))
        yield url
        if page:
            for id, block in heading_ids(page).items():
                yield url._replace(address=Address(entry.file, id), node=Match(page, block))

    def of_redirects(self, old_site: SiteConfig, site: SiteConfig) -> Iterator[OldUrl]:
        """Yield the URLs that worked through a redirect. One that was broken already was not a public URL."""
        if isinstance(self._source, SnapshotSource):
            yield from self._of_recorded_redirects(self._source, old_site, site)
            return
        files = self.resolver.files(old_site)
        origin = LinkOrigin(old_site, "index.md", files.layout)
        for address in (*map(Address, files.redirects.pages), *files.redirects.anchors):
            target = self.resolver.visit(origin, address) if has_markdown_suffix(address.file) else None
            if target and target.status == OK:
                found = target.node or target.page
                page = self._pages.get(found.namespace) if found else None
                node = Match(page, _section_around(page.blocks[found.number])) if page and found else None
                written = files.redirects.anchors.get(address) or files.redirects.pages[address.file]
                path = unquote(files.layout.url_of(address.file))
                external = str(written) if written.is_external else ""
                yield OldUrl(site, old_site, address, path, node, True, external)

    def _of_recorded_redirects(
        self, snapshot: SnapshotSource, old_site: SiteConfig, site: SiteConfig
    ) -> Iterator[OldUrl]:
        layout, redirects = Layout(site.docs_dir, None, site.use_directory_urls), snapshot.redirects

        def node_at(address: Address) -> Match | None:
            page = snapshot.page_at(old_site, address.file)
            found = page and page.derived(Anchors).node_with(address.id)
            return Match(page, _section_around(page.blocks[found.number])) if page and found else None

        for address in (*map(Address, redirects.pages), *redirects.anchors) if site.config_name else ():
            if node := node_at(redirects.follow_as_recorded(address, lambda other: bool(node_at(other))).address):
                yield OldUrl(site, old_site, address, unquote(layout.url_of(address.file)), node, is_redirect=True)

    def generating_lines(self, page: Page, site: SiteConfig) -> list[int]:
        """Return the indexes of the lines that only a build expands, into content that may have headings."""
        if self._source.is_published or not page.directives:
            return []
        numbers = {number for number, _ in self.resolver.placeholders(page, site).with_links()}
        return [index for index in page.directives if page.line_number(index) in numbers]


def is_built(resolver: LinkResolver, entry: Entry, page: Page | None) -> bool:
    """Return whether readers can open a page. It may be excluded, a draft, or replaced by a redirect.

    A redirect to a missing page does not count. It is usually left from a move that has been undone.
    """
    if entry.site.config_name is None:
        return True
    files = resolver.files(entry.site)
    target = files.redirects.pages.get(entry.file)
    is_replaced = target and (
        target.is_external or files.layout.exists(target.file) or target.file in files.redirects.pages
    )
    is_included = files.layout.site_contains(entry.file) and not is_replaced
    return is_included and not files.why_not_built(entry.file, page.source.header if page else "")


def heading_ids(page: Page) -> dict[str, Block]:
    """Return the section for each id and kept anchor, except the ids that only number a repeated title."""
    ids = {id: page.blocks[node.number] for id, node in Anchors(page).ids.items()}
    return {id: block for id, block in ids.items() if block.is_section and not _is_numbered(page, id, ids)}


def has_repeated_title(node: Match) -> bool:
    return node.block.is_section and node.page.derived(_title_counts)[node.block.title] > 1


def _title_counts(page: Page) -> Counter[str | None]:
    return Counter(section.title for section in page.blocks_of("heading"))


def _is_numbered(page: Page, id: str, ids: Mapping[str, Block]) -> bool:
    """Return whether an id is one such as `usage_1`, or `usage-1` on GitHub. `step-1` for "Step 1" is not."""
    block, numbered = ids[id], re.fullmatch(r"(.*)[_-](\d+)", id)
    if not numbered or id != block.id:
        return False
    first = ids.get(numbered[1])
    if first and first.title == block.title:
        return True
    is_in_title = re.sub(r"\W", "", block.title or "").endswith(numbered[2])  # The id of "Django 4.2" ends in 42.
    return (first is not None or not numbered[1]) and not is_in_title and (EXPLICIT_ID, id) not in block.names


def _section_around(block: Block) -> Block:
    return next(node for node in block.self_and_ancestors() if node.is_section or node.parent is None)


def _published_path(page: Page, site: SiteConfig) -> str | None:
    """Return the path of a page from a snapshot or a URL, below the root of the present site."""
    published, layout = page.provenance.layout, Layout(site.docs_dir, site.site_url, site.use_directory_urls)
    if published is None:
        return None
    path = unquote(published.url_of(page.file))
    if has_markdown_suffix(path):  # The site was read from the copies that its llms.txt lists.
        path = unquote(layout.url_of(path.replace(".html.md", ".md")))
    # The URL that was read may be that of one folder of the site, or that of one of its versions.
    folder = layout.path_in_site(published.site_url or "") if published.site_url else None
    return posixpath.join(folder, path) if folder and not names_a_version(folder.strip("/").split("/")) else path
