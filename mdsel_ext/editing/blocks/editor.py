"""The lines that replacing, inserting and deleting change, for sections and blocks."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from mdsel_ext.editing.blocks.definitions import with_kept_definitions
from mdsel_ext.editing.editable import EditablePage
from mdsel_ext.editing.margins import Margin, as_item, inner_margin, margin_of, starts_an_item
from mdsel_ext.editing.text_file import Splice
from mdsel_ext.errors import MdselError, bad_argument
from mdsel_ext.model.block import Block, SectionBody, heading_level
from mdsel_ext.text.margins import MARGIN_CHARS
from mdsel_ext.text.sequences import equal_pairs

_LEAVES = ("block:paragraph", "block:code", "block:math", "block:other")


class Attempt(NamedTuple):
    """One way to make a change. It covers the file's lines from `start` up to `stop`, though it may keep some."""

    splices: list[Splice]
    start: int
    stop: int
    holder: Block  # the innermost node that it is made in


class BlockEditor:
    """Each method gives the ways to try, those that change the fewest lines first."""

    def __init__(self, editable: EditablePage) -> None:
        self._editable = editable
        self._page = editable.page
        self._lines = editable.page.source.lines

    def replace(self, block: Block, text: Sequence[str]) -> Iterator[Attempt]:
        if block.first > block.last:
            return self.append(self._page.blocks[block.number], text)
        text = as_item(self._page, text, block, 0) if block.type == "block:item" else text
        return self._rewrite(block, with_kept_definitions(self._page, block, text))

    def before(self, block: Block, text: Sequence[str]) -> Iterator[Attempt]:
        if block.first > block.last:
            return self.append(self._page.blocks[block.number], text)
        margin, is_item = margin_of(self._page, block), block.type == "block:item"
        text = as_item(self._page, text, block, 0) if is_item else text
        gap = [] if is_item and self._is_tight(block) else [""]
        if margin.first != margin.rest:  # The new text takes over its container's marker.
            return self._rewrite(block, [*text, *gap, *self._page.lines_of(block)])
        return self._insert(block.first, text, margin, self._holder(block), may_touch=not gap)

    def after(self, block: Block, text: Sequence[str]) -> Iterator[Attempt]:
        if block.first > block.last:
            return self.append(self._page.blocks[block.number], text)
        is_item = block.type == "block:item"
        text = as_item(self._page, text, block, 1) if is_item else text
        margin, may_touch = margin_of(self._page, block), is_item and self._is_tight(block)
        return self._insert(block.last + 1, text, margin, self._holder(block), may_touch)

    def append(self, block: Block, text: Sequence[str]) -> Iterator[Attempt]:
        page, block = self._page, self._page.blocks[block.number]
        children = [child for child in page.children(block) if child.placed and child.type != "block:footnote"]
        if block.type in _LEAVES or (block.type == "block:html" and not children):
            raise bad_argument(f"{block.path} holds no blocks, so nothing can be appended. Use --after or --replace.")
        if block.type == "block:list" and children:
            return self.after(children[-1], text)
        ends_in_a_list = children and children[-1].type == "block:list" and children[-1].last == block.last
        if ends_in_a_list and not block.is_section and starts_an_item(text[0]):
            return self.append(children[-1], text)
        level = re.match("#*", text[0])
        if block.is_section and level and 0 < len(level[0]) <= heading_level(block.type):
            raise MdselError(
                "EDIT_SPILLS", f"No file was changed, as this heading would end {block.path}. Use --after."
            )
        stop = block.last + 1
        if block.is_section and not _starts_with_a_heading(text):  # After a subsection, it would be that one's.
            stop = next((self._above_blanks(child.first) for child in children if child.is_section), stop)
        elif block.type.startswith("block") and not block.margin:  # It has a closing line.
            stop = children[-1].last + 1 if children else block.last
        margin = margin_of(page, block) if block.is_section else inner_margin(page, block)
        return self._insert(stop, text, margin if block.parent else Margin("", ""), block, may_touch=False)

    def delete(self, block: Block) -> Iterator[Attempt]:
        if block.first > block.last:
            return iter([Attempt([], 0, 0, block)])
        if kept := with_kept_definitions(self._page, block, []):
            return self._rewrite(block, kept, drops_includes=True)
        holder, margin = self._holder(block), margin_of(self._page, block)
        # Its container goes with it, if that has nothing else.
        outer = next(up for up in holder.lineage() if not up.parent or up.first < block.first or up.last > block.last)
        first, stop = block.first, block.last + 1
        following = self._below_blanks(stop)
        goes_on = following <= outer.last
        if margin.first != margin.rest and block.type != "block:item":
            # What follows takes over its container's marker.
            heir = [margin.first + self._lines[following][len(margin.rest) :]] if following <= holder.last else []
            return iter(
                [self._removal(first, following + 1 if heir else stop, heir or [margin.first.rstrip()], holder)]
            )
        if goes_on and (first == outer.first or self._above_blanks(first) < first or block.type == "block:item"):
            stop = following
        elif not goes_on:
            first = self._above_blanks(first)
        # A blank line keeps its neighbours apart, if they would join.
        return iter([self._removal(first, stop, gap, holder) for gap in ([], [margin.applied("")])])

    def _rewrite(self, block: Block, new: Sequence[str], drops_includes: bool = False) -> Iterator[Attempt]:
        """A line that stays keeps its bytes, and so does an include whose text stays."""
        editable, old, margin = self._editable, self._page.lines_of(block), margin_of(self._page, block)
        lines = [margin.first + new[0], *map(margin.applied, new[1:])]
        same = [] if drops_includes else _same_lines(old, new, first_differs=margin.first != margin.rest)
        splices = []
        for (left, right), (next_left, next_right) in pairwise([(-1, -1), *same, (len(old), len(new))]):
            first, stop, added = block.first + left + 1, block.first + next_left, lines[right + 1 : next_right]
            for index in () if drops_includes else range(first, stop):
                editable.require_written_here(index)
            splices += self._removal(first, stop, added, block).splices if first < stop or added else []
        start, stop = editable.line_of(block.first), editable.line_of(block.last) + 1
        attempt = Attempt(splices, start, stop, self._holder(block))
        yield attempt
        blank = [margin.applied("")]
        needs_a_gap = margin.first == margin.rest and self._has_text(block.first - 1, margin)
        above = [Splice(start, start, blank)] if needs_a_gap else []
        below = [Splice(stop, stop, blank)] if self._has_text(block.last + 1, margin) else []
        if above or below:
            yield attempt._replace(splices=[*above, *splices, *below])

    def _insert(
        self, index: int, text: Sequence[str], margin: Margin, holder: Block, may_touch: bool
    ) -> Iterator[Attempt]:
        """Before this line of the source."""
        start = self._boundary(index, after_previous=self._has_text(index - 1, margin))
        above, below = ([""] if self._has_text(at, margin) else [] for at in (index - 1, index))
        for lines in [*([text] if may_touch else []), [*above, *text, *below]]:
            yield Attempt([Splice(start, start, list(map(margin.applied, lines)))], start, start, holder)

    def _removal(self, first: int, stop: int, added: Sequence[str], holder: Block) -> Attempt:
        """Of the source's lines. Those of the file that left nothing, such as a snippet's markers, stay."""
        start = self._boundary(first, after_previous=first == stop)
        self._boundary(stop, after_previous=True)
        gone = sorted({self._editable.line_of(index) for index in range(first, stop)})
        splices = [Splice(start, start, added), *(Splice(line, line + 1, ()) for line in gone)]
        return Attempt(splices, start, max([start, *(line + 1 for line in gone)]), holder)

    def _boundary(self, index: int, after_previous: bool) -> int:
        """The place in the file that is before this line of the source. An include has none inside it."""
        editable, stop = self._editable, self._page.source.body_stop
        if 0 < index < stop and editable.line_of(index - 1) == editable.line_of(index):
            raise editable.not_editable(index)
        if index and (after_previous or index >= stop):
            return min(editable.line_of(min(index, stop) - 1) + 1, len(editable.file.lines))
        return min(editable.line_of(index), len(editable.file.lines)) if index < stop else len(editable.file.lines)

    def _holder(self, block: Block) -> Block:
        return self._page.blocks[block.number] if isinstance(block, SectionBody) else block.parent or block

    def _has_text(self, index: int, margin: Margin | None = None) -> bool:
        """A line that has only `>` is blank within its quote, and is part of that quote for what stands outside it."""
        line = self._lines[index] if 0 <= index < self._page.source.body_stop else ""
        return bool(line.strip(MARGIN_CHARS)) or (margin is not None and line.count(">") > margin.rest.count(">"))

    def _above_blanks(self, index: int) -> int:
        while index > 0 and not self._has_text(index - 1):
            index -= 1
        return index

    def _below_blanks(self, index: int) -> int:
        while index < self._page.source.body_stop and not self._has_text(index):
            index += 1
        return index

    def _is_tight(self, item: Block) -> bool:
        items = list(self._page.children(item.parent)) if item.parent else [item]
        if len(items) > 1:
            return self._has_text(items[max(items.index(item), 1)].first - 1)
        return all(map(self._has_text, range(item.first, item.last + 1)))


def _same_lines(old: Sequence[str], new: Sequence[str], first_differs: bool) -> list[tuple[int, int]]:
    """Where the first line has another margin than the rest, it can stay only as the first."""
    return [(left, right) for left, right in equal_pairs(old, new) if not first_differs or (left == 0) == (right == 0)]


def _starts_with_a_heading(text: Sequence[str]) -> bool:
    return text[0].startswith("#") or (len(text) > 1 and set(text[1].strip()) in ({"="}, {"-"}))
