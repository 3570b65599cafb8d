"""Which block becomes which when lines move, and what that does to the pages' anchors."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from mdsel_ext.editing.inclusions import TagUse
from mdsel_ext.editing.line_origins import FileLine
from mdsel_ext.editing.mentions.docstrings import docstring_lines
from mdsel_ext.editing.refactor.anchors import NewAnchors
from mdsel_ext.editing.refactor.pending import SiteChange
from mdsel_ext.editing.verify.sites import SiteVersions
from mdsel_ext.linking.anchors import Anchors, has_line_ids
from mdsel_ext.model.block import OTHER_ID, SLUG, Block
from mdsel_ext.model.page import Page
from mdsel_ext.parts.links import blocks_by_line
from mdsel_ext.selectors.pins import pin_of
from mdsel_ext.site.redirects import Address, MovedUrl
from mdsel_ext.text.html import ids_in


class Located(NamedTuple):
    """A block with its page."""

    page: Page
    block: Block


class MovedTag(NamedTuple):
    """An include tag, with the number of its line before a move and after it."""

    use: TagUse
    old_line: int
    new_line: int


class Relocation:
    """The blocks of one reading before a move and after it, as far as the change has been collected.

    Attributes:
        old_pages, new_pages: The versions of the source and the destination that exist, by their files.
    """

    def __init__(self, pending: SiteChange) -> None:
        self.sites, self._pending, self.lines = SiteVersions(pending, pending.site), pending, pending.lines
        self.source_file, self.destination_file = self.lines.files[0], self.lines.files[-1]
        self.old_pages, self.new_pages = self.sites.existing_versions(self.lines.files)
        self._origins: dict[Block, Located] = {}  # For each new block.
        self._places: dict[Block, Located] = {}  # For each old block. One that was copied counts as staying.
        self.counterparts = cache(self._counterparts)
        self._paired = set(self.lines.files)
        self._pair(list(self.old_pages.values()), list(self.new_pages.values()))

    def origin_of(self, block: Block) -> Located | None:
        """Return what a block of the new source or destination was before, or None if it is new."""
        return self._origins.get(block)

    def place_of(self, page: Page, block: Block) -> Located | None:
        """Return what a block of any old page becomes, or None if it is gone."""
        if page.file not in self._paired:
            self._paired.add(page.file)
            for old, new in self.sites.other_pairs([page.file]):
                self.old_pages[page.file] = old
                self._pair([old], [new])
                self._follow_copies(old)
        own = self.old_pages.get(page.file)  # The same page may have been read more than once.
        return own and self._places.get(own.blocks[block.number])

    def _counterparts(self, old: Page, new: Page) -> dict[Block, Block]:
        """Return what each block of an old page becomes, for those that are in the new page afterwards."""
        places = ((block, self.place_of(old, block)) for block in old.blocks)
        return {block: place.block for block, place in places if place and place.page is new}

    @property
    def is_merge(self) -> bool:
        return self.source_file not in self.new_pages

    def _pair(self, old_pages: Sequence[Page], new_pages: Sequence[Page]) -> None:
        """Pair the blocks of one kind that start on the same line."""
        starting: dict[tuple[FileLine | None, str], list[Located]] = defaultdict(list)
        for page in old_pages:
            for block in _with_lines(page):
                starting[FileLine(page.file, page.line_number(block.first)), _kind(block)].append(Located(page, block))
        for page in new_pages:
            arriving: dict[tuple[FileLine | None, str], list[Located]] = defaultdict(list)
            for block in _with_lines(page):
                origin = self.lines.origin_of(page.file, page.line_number(block.first))
                arriving[origin, _kind(block)].append(Located(page, block))
            for key, blocks in arriving.items():
                for old_block, new_block in _pairs_on_one_line(starting.get(key, []), blocks):
                    self._add(old_block, new_block)
            for old in (old for old in old_pages if old.file == page.file):
                for before, after in zip(_whole(old), _whole(page), strict=False):
                    self._add(Located(old, before), Located(page, after))
        for old in (old for old in old_pages if old.file == self.source_file and self.is_merge):
            self._places.update((old.blocks[0], section) for section in self._merged_section(new_pages))

    def _follow_copies(self, page: Page) -> None:
        """Give each section that a page no longer shows the place of its original, if that has moved."""
        gone = [section for section in page.blocks_of("heading") if section not in self._places]
        source = self.old_pages.get(self.source_file) if gone else None
        originals = (
            {_full_text(Located(source, block)): block for block in source.blocks_of("heading")} if source else {}
        )
        for section in gone:
            if (original := originals.get(_full_text(Located(page, section)))) in self._places:
                self._places[section] = self._places[original]

    def _add(self, old: Located, new: Located) -> None:
        self._origins[new.block] = old
        if old.block not in self._places or old.page.file == new.page.file:
            self._places[old.block] = new

    def _merged_section(self, new_pages: Sequence[Page]) -> Iterator[Located]:
        """Yield the section that a merged page has become, which is the first that the destination did not have."""
        for page in new_pages:
            for section in page.blocks_of("heading"):
                origin = self.lines.origin_of(page.file, page.line_number(section.first))
                if origin is None or origin.file == self.source_file:
                    yield Located(page, section)
                    return

    @cached_property
    def anchors(self) -> dict[str, NewAnchors]:
        """The anchors of the source, the destination, and the pages that show a part of them."""
        pending = self._pending
        entries = (entry for entry in pending.entries if entry.file in pending.including_files)
        others = self.sites.pairs(entry for entry in entries if entry.file not in self.lines.files)
        pages = [*self.old_pages.values(), *(old for old, new in others if new is not old)]
        return {page.file: self._anchors_of(page) for page in pages}

    def _anchors_of(self, page: Page) -> NewAnchors:
        ids, paths, pins, files = dict[str, str](), dict[str, str](), dict[str, str](), dict[str, str]()
        lost = set(Anchors(page).ids)
        for block in page.blocks:
            if place := self.place_of(page, block):
                new_ids = self._new_ids(Located(page, block), place)
                ids |= {old: new for old, new in new_ids.items() if old != new and old not in ids}
                paths[block.path], pins[pin_of(page, block)] = place.block.path, pin_of(*place)
                if place.page.file != page.file:
                    files |= dict.fromkeys([block.path, *new_ids], place.page.file)
                else:
                    lost -= {old for old, new in new_ids.items() if old == new}
        anchors = NewAnchors(ids, paths, pins, page.dialect, lost, files)
        if page.file != self.source_file:
            return anchors
        if self.is_merge:
            title = self.place_of(page, page.blocks[0])
            return anchors._replace(merged_into=Address(self.destination_file, (title and title.block.id) or ""))
        # What a build adds has ids that no parse shows, and they go where the line that asks for them goes.
        modules = {
            name: self._file_with(page, page.line_number(index)) for index, name in docstring_lines(page) if name
        }
        return anchors._replace(files=self._included_ids(page) | files, modules=modules)

    def _file_with(self, page: Page, number: int) -> str:
        return (self.lines.place_of(page.file, number) or FileLine(page.file, number)).file

    def moved_tags(self) -> Iterator[MovedTag]:
        """Yield each tag of include-markdown that moves to another page, other than those in code blocks."""
        source, destination = self.source_file, self.destination_file
        for use, number in self._tags_of(destination) if source != destination else ():
            if number and (origin := self.lines.origin_of(destination, number)) and origin.file == source:
                yield MovedTag(use, origin.number, number)

    def ids_in_both_halves(self) -> set[str]:
        """Return the ids of the files that the moved text and the rest of the source both include.

        Each tag may include a different part of such a file, so only a build can tell which page has an id.
        """
        moved = {path for tag in self.moved_tags() for path in tag.use.paths}
        return self._ids_of(path for use, _ in self._tags_of(self.source_file) for path in use.paths if path in moved)

    def _tags_of(self, file: str) -> Iterator[tuple[TagUse, int | None]]:
        """Yield a new page's tags outside code blocks, each with its line, or with None if an included file has it."""
        pending, page = self._pending, self.new_pages.get(file)
        uses = [use for use in pending.inclusions.tags if use.page == file and not use.include.is_exclusion]
        blocks = page.derived(blocks_by_line) if page and uses else {}
        code = {page.line_number(index) for index, block in blocks.items() if page and block.type == "block:code"}
        for use in uses:
            if pending.file_at(use.written_in) != file:
                yield use, None
            elif (number := pending.file(use.written_in).line_at(use.include.span[0]) + 1) not in code:
                yield use, number

    def _ids_of(self, paths: Iterable[str]) -> set[str]:
        pending = self._pending
        included = filter(None, (pending.resolver.anchors(pending.site, pending.file_at(path)) for path in paths))
        return {id for anchors in included for id in anchors.ids}

    def _included_ids(self, page: Page) -> dict[str, str]:
        """Return the destination for each id in the files that only the moved text includes with include-markdown."""
        moved = self._ids_of(path for tag in self.moved_tags() for path in tag.use.paths)
        return dict.fromkeys(moved.difference(Anchors(page).ids, self.ids_in_both_halves()), self.destination_file)

    def _new_ids(self, old: Located, new: Located) -> dict[str, str]:
        """Return the new form of each id that a block has in the HTML."""
        ids = {name: name for rank, name in old.block.names if rank != SLUG}
        if not old.block.is_section:  # Footnotes and tabs have ids that depend on their page.
            numbered = ([name for rank, name in block.names if rank == OTHER_ID] for _, block in (old, new))
            ids |= dict(zip(*numbered, strict=False))
        if new.block.id:  # A kept anchor is removed if another heading needs its id.
            ids |= {alias: new.block.id for alias in old.block.aliases if alias not in new.block.aliases}
        if old.block.id and new.block.id:
            ids[old.block.id] = new.block.id
        if old.block.type == "block:footnote":
            ids |= {id.replace("fn", "fnref", 1): other.replace("fn", "fnref", 1) for id, other in ids.items()}
        if old.block.type == "block:code" and old.page.file in self.lines.files and has_line_ids(self._pending.site):
            ids |= dict(zip(_line_ids(old), _line_ids(new), strict=False))
        return ids

    def moved_urls(self) -> list[MovedUrl]:
        """Return each address of a page, a heading or an author's anchor that changes, with the new one."""
        moved = []
        for file, anchors in self.anchors.items():
            page = self.old_pages[file]
            moved += [MovedUrl(Address(file), anchors.merged_into)] if anchors.merged_into else []
            for id, node in Anchors(page).ids.items():
                block = page.blocks[node.number]
                # The ids of footnotes and tabs are made by the build, and are not written in the page.
                is_public = block.is_section or (node.number and id in page.markdown_of(block))
                if is_public and (place := self.place_of(page, block)):
                    moved.append(MovedUrl(Address(file, id), Address(place.page.file, anchors.ids.get(id, id))))
        return [url for url in moved if url.old != url.new]


def _pairs_on_one_line(old: Sequence[Located], new: Sequence[Located]) -> Iterator[tuple[Located, Located]]:
    """Pair the blocks of one kind that a line starts or includes. An include may gain, lose or reorder some.

    They are paired by their whole text, then by their own text and their title, as far as that leaves no doubt.
    """
    is_single = len(old) == len(new) == 1 and old[0].block.title == new[0].block.title
    for key in (_full_text, _own_text, lambda node: node.block.title):
        groups: dict[object, tuple[list[Located], list[Located]]] = defaultdict(lambda: ([], []))
        for side, nodes in enumerate((old, new)):
            for node in nodes:
                groups[None if is_single else key(node)][side].append(node)
        certain = (group for group in groups.values() if len(group[0]) == len(group[1]) or key is _full_text)
        pairs = [pair for group in certain for pair in zip(*group, strict=False)]
        yield from pairs
        paired = {node.block for pair in pairs for node in pair}
        old, new = ([node for node in nodes if node.block not in paired] for nodes in (old, new))
        if not (old and new):
            return


def _full_text(node: Located) -> object:
    return node.page.text_of(node.block)


def _own_text(node: Located) -> object:
    """Return a block's text without that of any sections in it."""
    inner = next((child for child in node.page.children(node.block) if child.is_section), None)
    return node.page.text[node.block.text_start : inner.text_start if inner else node.block.text_end].strip()


def _whole(page: Page) -> list[Block]:
    """Return the blocks that have no line of their own: the document, and the root if there is one."""
    return [block for block in page.blocks[:2] if block.type in ("document", "root")]


def _with_lines(page: Page) -> Sequence[Block]:
    return page.blocks[len(_whole(page)) :]


def _kind(block: Block) -> str:
    return "heading" if block.is_section else block.type


def _line_ids(code: Located) -> list[str]:
    """Return the ids that the highlighter gives to a code block's lines, whose order ignores the block's own number."""
    return sorted(ids_in(code.page.rendering.html(code.block)), key=lambda id: re.sub(r"-\d+(-\d+)?$", r"\1", id))
