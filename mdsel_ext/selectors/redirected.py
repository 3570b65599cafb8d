"""Following a selector that missed through the site's redirects, and through the old ids that pages keep as aliases.

Redirects and aliases are written with HTML ids, whereas a selector's `#name` may also be the slug of a heading's title.
"""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache, cached_property
from itertools import filterfalse
from typing import NamedTuple
from unicodedata import combining, normalize

from mdsel_ext.errors import MdselError
from mdsel_ext.model.block import ALIAS, SLUG, Block
from mdsel_ext.model.page import Page
from mdsel_ext.selectors.old_pages import OldPage
from mdsel_ext.selectors.resolve import resolve
from mdsel_ext.selectors.syntax import Segment, segment_text
from mdsel_ext.site.redirects import Address, Arrival

_REPEAT = re.compile(r".+_\d+")  # The id of a heading that repeats an earlier title.


class _PageBlock(NamedTuple):
    page: Page
    block: Block

    def contains(self, other: "_PageBlock") -> bool:
        return self.page is other.page and self.block in other.block.self_and_ancestors()


class NewPlace(NamedTuple):
    """The node that the start of a selector now leads to, and the segments that remain to be matched inside it."""

    page: Page
    scope: Block
    rest: Sequence[Segment]
    is_unsafe: bool  # Whether those segments could match other content than before, because heading levels may differ.

    def blocks(self) -> list[Block]:
        return [] if self.is_unsafe else resolve(self.page, self.rest, self.scope)

    def path_for(self, block: Block) -> str:
        """Return the selector's new path. One that can have several matches does not become the path of just one."""
        if all(isinstance(step.pick, int) or (step.kind == "#" and step.pick is None) for step in self.rest):
            return block.path
        return "/".join([*([self.scope.path] if self.scope.parent else []), *map(segment_text, self.rest)])


def new_place(page: Page | None, old: OldPage | None, segments: Sequence[Segment]) -> NewPlace | None:
    """Return where redirects and aliases take the first of the segments, or None if they take them nowhere.

    `page` is the page that the selector names if it exists, and `old` has that page's redirects if there are any.
    """
    if old:  # Nodes are compared by identity, and some sets of pages parse a page each time that they are asked for it.
        page_at = old.page_at
        old = old._replace(page_at=cache(lambda file: page if page and file == page.file else page_at(file)))
    return _Route(page, old).follow(segments[1:] if segments[0].kind == "document" else segments)


def end_of_redirects(old: OldPage, id: str = "") -> Arrival:
    """Return the address that a page's redirects record for one of its ids, or for the page itself."""

    def has_id(address: Address) -> bool:
        return _block_with_id(old.page_at(address.file), address.id) is not None

    return old.redirects.follow_as_recorded(Address(old.file, id), has_id)


class _Route:
    """The way from one old page to its content. `_start` is the old page's document, or what its redirect leads to."""

    def __init__(self, page: Page | None, old: OldPage | None) -> None:
        self._old, self._is_moved = old, bool(old and old.is_moved)
        self._start = page and _PageBlock(page, page.blocks[0])
        if old and self._is_moved:
            self._start = self._node_at(end_of_redirects(old))
        self._is_merged = bool(self._start and self._start.block.parent)
        self._redirected = cache(self._follow_id)

    def follow(self, segments: Sequence[Segment]) -> NewPlace | None:
        here, rest = self._start, list(segments)
        has_moved, may_be_shifted = self._is_moved, self._is_merged
        if self._is_merged and rest and rest[0] in (Segment("heading:h1"), Segment("heading:h1", pick=0)):
            del rest[0]
        elif self._is_merged and len(rest) > 1 and rest[0].kind == "root" and _counts_from_start(rest[1]):
            del rest[0]  # The text before the page's first heading now starts its section, and has no known end.
        while rest and rest[0].kind == "#" and not rest[0].pick:
            name = rest[0].name
            inside = here and self._inside(here, name)
            # After a move, another heading may have the old id, so the redirect comes first.
            redirected = self._by_redirect(here, name, self._redirected(name)) if has_moved or not inside else None
            if not (redirected or inside):
                redirected = self._by_redirect(here, name, self._redirected_slug(name))
            node = redirected or inside or (here and _by_alias(here, name))
            if not node:
                break
            has_moved, may_be_shifted = has_moved or node is not inside, may_be_shifted or bool(redirected)
            here = node
            del rest[0]
        if not (here and has_moved):
            return None
        counts_title = self._is_merged and here is self._start and bool(rest) and _may_count(rest[0], here.block)
        is_unsafe = counts_title or (may_be_shifted and any(map(_relies_on_level, rest)))
        return NewPlace(here.page, here.block, rest, is_unsafe)

    def _inside(self, here: _PageBlock, name: str) -> _PageBlock | None:
        """Return the node with a name inside `here`. A merged page's own title counts as inside that page."""
        if self._is_merged and here is self._start and any(name == own for _, own in here.block.names):
            return _PageBlock(*here)
        return next(
            (_PageBlock(here.page, block) for block in resolve(here.page, [Segment("#", name)], here.block)), None
        )

    def _by_redirect(self, here: _PageBlock | None, name: str, node: _PageBlock | None) -> _PageBlock | None:
        """Return the node that a name is redirected to, if it can be the one that had that name inside `here`."""
        start = self._start
        if not (node and here) or here.contains(node):
            return node
        if start is None:
            return None
        if here == start or (not self._is_merged and here == _PageBlock(start.page, _title_of(start.page))):
            return node
        # The node has left `here`, or was never in it. So nothing else may have had its name, or have contained it.
        namesakes = (
            _PageBlock(start.page, block) for block in resolve(start.page, [Segment("#", name, pick=(0, None))])
        )
        has_namesake = f"{name}_1" in self._old_ids or any(other != node for other in namesakes)
        parent = node.block.parent and _PageBlock(node.page, node.block.parent)
        has_moved_parent = parent and parent in map(self._redirected, self._old_ids)
        return None if has_namesake or has_moved_parent else node

    @cached_property
    def _old_ids(self) -> list[str]:
        """The ids that are redirected from the old page, or from the page that it has become."""
        if self._old is None:
            return []
        files = {self._old.file, *([self._start.page.file] if self._start and not self._is_merged else [])}
        return [address.id for address in self._old.redirects.anchors if address.file in files]

    def _follow_id(self, id: str) -> _PageBlock | None:
        """Return the node that an anchor redirect leads to from an old id. One without an id leads to the title."""
        arrival = self._old and end_of_redirects(self._old, id)
        node = self._node_at(arrival) if arrival and arrival.by_anchor else None
        return node and (node if node.block.parent else _PageBlock(node.page, _title_of(node.page)))

    def _redirected_slug(self, slug: str) -> _PageBlock | None:
        old_ids = []
        for id in filterfalse(_REPEAT.fullmatch, self._old_ids):
            with suppress(MdselError):  # An unreadable page may have nothing to do with this selector.
                old_ids += [(id, node)] if (node := self._redirected(id)) else []
        return _with_old_slug(slug, old_ids)

    def _node_at(self, arrival: Arrival) -> _PageBlock | None:
        address = arrival.address
        if not self._old or arrival.is_endless or address.is_external:
            return None
        page = self._old.page_at(address.file)
        block = _block_with_id(page, address.id)
        return _PageBlock(page, block) if page and block else None


def _by_alias(here: _PageBlock, slug: str) -> _PageBlock | None:
    blocks = here.page.descendants(here.block)
    aliases = [(name, _PageBlock(here.page, block)) for block in blocks for rank, name in block.names if rank == ALIAS]
    return _with_old_slug(slug, aliases)


def _with_old_slug(slug: str, old_ids: Sequence[tuple[str, _PageBlock]]) -> _PageBlock | None:
    """Return the only node that had a slug, given the ids that some nodes had.

    That is a node which still has the slug. Or else it is one whose old id the slug's title would have been given,
    unless its present title explains that id, as the title `11.2` does for the slug `1.12`.
    """

    def slugs(node: _PageBlock) -> list[str]:
        return [name for rank, name in node.block.names if rank == SLUG]

    wanted = _as_id(slug)
    same_title = (node for _, node in old_ids if slug in slugs(node))
    renamed = (node for id, node in old_ids if _as_id(id.lower()) == wanted and wanted not in map(_as_id, slugs(node)))
    return _only(same_title) or _only(renamed)


def _as_id(name: str) -> str:
    """Remove what the usual ways to make an id differ in: dots, accents and runs of hyphens."""
    plain = "".join(char for char in normalize("NFKD", name) if char != "." and not combining(char))
    return re.sub("-+", "-", plain).strip("-")


def _only(nodes: Iterable[_PageBlock]) -> _PageBlock | None:
    distinct = {node.block: node for node in nodes}
    return distinct.popitem()[1] if len(distinct) == 1 else None


def _block_with_id(page: Page | None, id: str) -> Block | None:
    """Return the block that a browser shows for an id. Without an id, that is the document."""
    return page and (page.derived(_blocks_by_id).get(id) or (page.blocks[0] if id.lower() in ("", "top") else None))


def _blocks_by_id(page: Page) -> dict[str, Block]:
    return {name: block for block in reversed(page.blocks) for rank, name in block.names if rank != SLUG}


def _title_of(page: Page) -> Block:
    """Return the section of a page's only `h1`, or else the document."""
    titles = list(page.blocks_of("heading:h1"))
    return titles[0] if len(titles) == 1 else page.blocks[0]


def _has_title(segment: Segment) -> bool:
    return any(field == "title" and operator == "=" for field, operator, _ in segment.filters)


def _counts_from_start(segment: Segment) -> bool:
    """Return whether a segment selects one block, which does not depend on how much content follows it."""
    is_counted = segment.kind.startswith("block:") and isinstance(segment.pick, int) and segment.pick >= 0
    return is_counted or (segment.kind == "#" and segment.pick is None)


def _relies_on_level(segment: Segment) -> bool:
    return segment.kind.startswith("heading:") and not _has_title(segment)


def _may_count(segment: Segment, title: Block) -> bool:
    """Return whether a segment could have matched a merged page's title, which is no longer among what it searches."""
    if segment.kind == "#":
        return any(name == segment.name for _, name in title.names)
    return segment.kind in ("section", "heading") and not _has_title(segment)
