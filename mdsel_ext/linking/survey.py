"""Listing the links, images and embeds of some pages, with where each leads."""

import os
import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any, Literal, NamedTuple, NotRequired, TypedDict

from mdsel_ext.embeds.lines import embedded_namespace
from mdsel_ext.errors import MdselError
from mdsel_ext.linking.anchors import NodeRef
from mdsel_ext.linking.resolver import LinkResolver
from mdsel_ext.linking.targets import BROKEN, OK, LinkOrigin, LinkStatus, Target
from mdsel_ext.model.block import Block, Part, Place
from mdsel_ext.model.page import Page
from mdsel_ext.model.source import Embed
from mdsel_ext.parts.links import blocks_by_line, links_of, unlocated_links
from mdsel_ext.selectors.addresses import read_selector
from mdsel_ext.selectors.lookup import Match, OnePage, Pages, find, require
from mdsel_ext.selectors.syntax import Selector
from mdsel_ext.site.config import SiteConfig
from mdsel_ext.sources.protocol import PageSource, SourcePart
from mdsel_ext.sources.renaming import Renaming
from mdsel_ext.text.urls import MARKDOWN

BUILD_ADVICE = "To list them, run `mdsel check --unverified`. To verify them, check a snapshot from `mdsel build`."

LinkKind = Literal["link", "image", "embed"]
# A class body cannot declare this key, because `from` is a keyword.
_WithFrom = TypedDict("_WithFrom", {"from": str})


class Link(_WithFrom):
    """A link, image or embed and where it leads, as `links` returns it.

    Attributes:
        kind: "link", "image" or "embed".
        from: The selector of the innermost block that contains the link.
        file: The file that contains the link, as the user would write it.
        line: The link's line in that file, from 1.
        url: The link's destination as written, or an embed's selector.
        to: The selector of the node that the link leads to. The key is missing if it leads to no node.
        status: "ok", "broken" or "external".
        unverified: True if only a build could show whether the link works. Otherwise the key is missing.
        site: The name of the source that contains the link. The key is missing if that has no name.
    """

    kind: LinkKind
    file: str
    line: int
    url: str
    to: NotRequired[str]
    status: LinkStatus
    unverified: NotRequired[bool]
    site: NotRequired[str]


class WrittenLink(NamedTuple):
    """A link, image or embed as it is written. It does not keep its page in memory."""

    origin: LinkOrigin
    display_path: str  # its file, as the user would write it
    line: int
    kind: LinkKind
    url: str
    block: NodeRef  # the innermost block that contains it
    place: Place = (-1, 0)  # its line index and column in `page.source.lines`; an embed has none
    syntax: str = MARKDOWN  # or the name of its attribute in raw HTML
    defined_at: int | None = None  # the line of its URL, if that differs from `line`, as for a reference
    embed: Embed | None = None
    site: str = ""  # the name of its source, if that has one


class FollowedLink(NamedTuple):
    """A link together with the result of following it."""

    link: WrittenLink
    target: Target
    reached: list[NodeRef]  # the nodes that it leads to, of which an embed can have several

    def renamed(self, renaming: Renaming) -> "FollowedLink":
        """Return the link with the selectors that its targets have in a mix of sources."""
        node, page = (ref and ref.renamed(renaming) for ref in (self.target.node, self.target.page))
        reached = [ref.renamed(renaming) for ref in self.reached]
        return FollowedLink(self.link, self.target._replace(node=node, page=page), reached)

    def data(self) -> Link:
        """Return the link as the dictionary that users get."""
        link, target = self.link, self.target
        data: Link = {
            "kind": link.kind,
            "from": link.block.selector,
            "file": link.display_path,
            "line": link.line,
            "url": link.url,
            "to": target.node.selector if target.node else "",
            "status": target.status,
        }
        if not target.node:
            del data["to"]
        if target.is_unverified:
            data["unverified"] = True
        if link.site:
            data["site"] = link.site
        return data


def list_links(
    source: PageSource,
    pages: Pages | None = None,
    to: str | Selector | None = None,
    within: str | Selector | None = None,
) -> list[FollowedLink]:
    """Follow the links of `pages` (by default all pages), and return them ordered by file and line.

    `to` keeps only the links that lead into its matches. `within` keeps only those written inside its matches, and
    overrides `pages`. In a mix of sources, each link is followed in its own.
    """
    destinations = None if to is None else require(source, read_selector(source, to))
    scopes = None if within is None else require(source, read_selector(source, within))
    searched = (pages or source).stream() if scopes is None else dict.fromkeys(match.page for match in scopes)
    surveys: dict[PageSource, LinkSurvey] = {}
    is_wanted = _is_inside(scopes) if scopes else bool
    written: list[tuple[WrittenLink, SourcePart]] = []
    for page in searched:
        own_source, renaming = part = source.part_of(page.namespace)
        surveys[own_source] = surveys.get(own_source) or LinkSurvey(own_source)
        links = surveys[own_source].written_in(renaming.own_page(page))
        renamed = (link._replace(block=link.block.renamed(renaming), site=renaming.name) for link in links)
        written += ((link, part) for link in filter(is_wanted, renamed))
    written.sort(key=lambda item: (item[0].display_path, item[0].line))
    followed = (surveys[part.source].follow(link).renamed(part.renaming) for link, part in written)
    return list(followed if destinations is None else filter(_leads_into(destinations), followed))


class LinkSurvey:
    """Lists and follows the links in one source of pages, which is not a mix."""

    def __init__(self, source: PageSource) -> None:
        self._source = source
        self.resolver = LinkResolver(source)

    def site_of(self, page: Page) -> SiteConfig:
        entry = self._source.entries().get(page.namespace)
        return entry.site if entry else self._source.roots[0].site

    def written_in(self, page: Page) -> Iterator[WrittenLink]:
        """Yield a page's links and images, and then its embeds."""
        origin, file_lines = self.resolver.origin(page, self.site_of(page)), page.source.origins
        display_path = page.provenance.file_path or page.file

        def written_link(line: int, kind: LinkKind, url: str, *more: Any, **named: Any) -> WrittenLink:
            return WrittenLink(self.resolver.origin_for(origin, url), display_path, line, kind, url, *more, **named)

        # Links in embedded content are listed under their own page, unless that file is outside the docs folder.
        embeds = page.source.embeds
        copied_lines = {embed.line for embed in embeds if not any(file.startswith("../") for file in embed.files)}
        for link in links_of(page):
            line, url_line = file_lines[link.start[0]], file_lines[link.url_start[0]]
            if line not in copied_lines:
                kind: LinkKind = "image" if link.kind == "image" else "link"
                defined_at = url_line if url_line != line else None
                block = NodeRef.of(page, link.block)
                yield written_link(line, kind, link.url, block, link.start, link.syntax, defined_at)
        # An unlocated link could not be adjusted for the page that embeds it, so it is listed there too.
        for other in unlocated_links(page):
            kind, block = "image" if other.kind == "image" else "link", NodeRef.of(page, other.block)
            yield written_link(
                page.line_number(other.line_index), kind, other.url, block, (other.line_index, 0), other.syntax
            )
        first_indexes = {line: index for index, line in reversed(list(enumerate(file_lines)))} if embeds else {}
        for embed in embeds:
            block = NodeRef.of(page, _block_around(page, embed, first_indexes.get(embed.line, -1)))
            yield written_link(embed.line, "embed", embed.selector, block, embed=embed)

    def follow(self, link: WrittenLink) -> FollowedLink:
        """Find where a link or an embed leads."""
        if link.embed is None:
            target = self._in_listed_page(link.origin.site, self.resolver.follow(link.origin, link.url, link.syntax))
            reached = target.node or target.page
            return FollowedLink(link, target, [reached] if reached else [])
        matches = embed_matches(self._source, link.origin.site, link.origin.file, link.url)
        nodes = [NodeRef.of(match.page, match.block) for match in matches]
        file, first_node = (matches[0].page.file, nodes[0]) if matches else (None, None)
        return FollowedLink(link, Target(BROKEN if link.embed.error else OK, file, node=first_node), nodes)

    def _in_listed_page(self, site: SiteConfig, target: Target) -> Target:
        """Return a target with the nodes that users can select, if it was found in another reading of a page's file."""
        file = target.redirected_to or target.file or ""
        entry = self._source.entry_at(os.path.normpath(os.path.join(site.docs_dir, file))) if target.page else None
        if entry is None or entry.site.dialect == site.dialect:
            return target
        with suppress(MdselError):
            followed, listed = self._source.page_at(site, file), self._source.get(entry.namespace)
            if followed and listed:
                line = followed.blocks[target.node.number].lines[0] if target.node and target.node.number else 0
                around = (block for block in reversed(listed.blocks) if block.lines[0] <= line <= block.lines[1])
                node = NodeRef.of(listed, next(around, listed.blocks[0]))
                return target._replace(node=target.node and node, page=NodeRef.of(listed, listed.blocks[0]))
        return target


def _block_around(page: Page, embed: Embed, index: int) -> Block:
    """Return the innermost block that contains an embed, whose text starts at `page.source.lines[index]`."""
    innermost = page.derived(blocks_by_line).get(index, page.blocks[0])
    if embed.error:
        return innermost
    # A block that starts on the embed's own line is part of the embedded content.
    return next(block for block in innermost.self_and_ancestors() if block.lines[0] < embed.line or not block.parent)


def embed_matches(source: PageSource, site: SiteConfig, file: str, selector_text: str) -> list[Match]:
    """Return the nodes that an embed's selector matches from the page `file`, or [] if the selector fails."""
    with suppress(MdselError):
        selector = read_selector(source, selector_text, in_embed=True)._replace(heading=None)
        namespace = embedded_namespace(selector, file)
        page = source.page_at(site, namespace + (posixpath.splitext(selector.file or "")[1] or ".md"))
        in_its_page = find(OnePage(page), selector._replace(namespace=page.namespace)) if page else []
        return in_its_page or find(source, selector._replace(namespace=namespace))
    return []


def unverified_summary(places: Sequence[str], source: PageSource) -> list[str]:
    """Return one warning that covers the unverified links at these places (`file:line`), or none if there are none."""
    if not places:
        return []
    subject = "This link was" if len(places) == 1 else f"This link and {len(places) - 1} more were"
    if source.is_published or not source.configured_sites():
        return [f"{places[0]}: {subject} not verified. For the reasons, run `mdsel check --unverified`."]
    return [
        f"{places[0]}: {subject} not verified, because only a build can show whether the target exists. {BUILD_ADVICE}"
    ]


def _numbers_inside(matches: list[Match]) -> set[tuple[str, int]]:
    """Return the namespace and block number of each matched block and of all its descendants."""
    return {(page.namespace, number) for page, block, _ in matches for number in range(block.number, block.stop)}


def _leads_into(matches: list[Match]) -> Callable[[FollowedLink], bool]:
    """Return a test for whether a link leads to one of the matches or to a descendant of one."""
    inside, selectors = _numbers_inside(matches), {match.selector for match in matches}
    return lambda link: any((to.namespace, to.number) in inside or to.selector in selectors for to in link.reached)


def _is_inside(matches: list[Match]) -> Callable[[WrittenLink], bool]:
    """Return a test for whether a link is written inside one of the matches, which may be blocks, rows or cells."""
    inside = _numbers_inside(matches)
    parts: dict[tuple[str, int], list[Part]] = defaultdict(list)  # by namespace and line index
    for page, part, _ in matches:
        if isinstance(part, Part):
            for index in range(part.first, part.last + 1):
                parts[page.namespace, index].append(part)

    def is_inside(link: WrittenLink) -> bool:
        index, _ = link.place
        on_its_line = parts.get((link.block.namespace, index), ())
        is_in_a_part = any(part.content.start <= link.place < part.content.end for part in on_its_line)
        return is_in_a_part or (link.block.namespace, link.block.number) in inside

    return is_inside
