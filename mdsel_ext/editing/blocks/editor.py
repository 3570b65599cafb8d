"""Working out which lines of a file to change in order to replace, insert or delete a section or a block."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from mdsel_ext.editing.blocks.definitions import with_kept_definitions
from mdsel_ext.editing.editable import EditablePage
from mdsel_ext.editing.margins import Margin, as_item, inner_margin, margin_of, starts_an_item
from mdsel_ext.editing.side_effects import side_effect
from mdsel_ext.editing.text_file import Splice
from mdsel_ext.errors import bad_argument
from mdsel_ext.model.block import Block, SectionBody, heading_level
from mdsel_ext.text.margins import MARGIN_CHARS
from mdsel_ext.text.sequences import equal_pairs

_LEAF_TYPES = ("block:paragraph", "block:code", "block:math", "block:other")


class Attempt(NamedTuple):
    """One way to make a change. It covers the file's lines from `start` up to `stop`, though it may keep some."""

    splices: list[Splice]
    start: int
    stop: int
    enclosing: Block  # The innermost node that contains the change.


class BlockEditor:
    """The edits of one page's sections and blocks.

    Only a parse shows whether new text needs blank lines around it. So each public method returns several attempts,
    starting with the one that changes the fewest lines. Only `append` and `delete` accept a node that has no lines.
    """

    def __init__(self, editable: EditablePage) -> None:
        self._editable = editable
        self._page = editable.page
        self._lines = editable.page.source.lines

    def replace(self, block: Block, text: Sequence[str]) -> Iterator[Attempt]:
        """Return the attempts to put the text in the block's place."""
        text = as_item(self._page, text, block, 0) if block.type == "block:item" else text
        return self._rewrite(block, with_kept_definitions(self._page, block, text))

    def before(self, block: Block, text: Sequence[str]) -> Iterator[Attempt]:
        """Return the attempts to insert the text before the block, in the same container."""
        margin, is_item = margin_of(self._page, block), block.type == "block:item"
        text = as_item(self._page, text, block, 0) if is_item else text
        gap = [] if is_item and self._is_tight(block) else [""]
        if margin.first != margin.rest:  # The container's marker must move to the new text.
            return self._rewrite(block, [*text, *gap, *self._page.lines_of(block)])
        return self._insert(block.first, text, margin, self._enclosing(block), may_touch=not gap)

    def after(self, block: Block, text: Sequence[str]) -> Iterator[Attempt]:
        """Return the attempts to insert the text after the block, in the same container."""
        margin, is_item = margin_of(self._page, block), block.type == "block:item"
        text = as_item(self._page, text, block, 1) if is_item else text
        return self._insert(block.last + 1, text, margin, self._enclosing(block), is_item and self._is_tight(block))

    def append(self, block: Block, text: Sequence[str]) -> Iterator[Attempt]:
        """Return the attempts to add the text as the block's last child."""
        page, block = self._page, self._page.blocks[block.number]  # This turns a section's body into the section.
        children = [child for child in page.children(block) if child.placed and child.type != "block:footnote"]
        if block.type in _LEAF_TYPES or (block.type == "block:html" and not children):
            raise bad_argument(f"{block.path} has no child blocks to append to. Use `after` or `replace`.")
        if block.type == "block:list" and children:
            return self.after(children[-1], text)
        ends_in_a_list = children and children[-1].type == "block:list" and children[-1].last == block.last
        if ends_in_a_list and not block.is_section and starts_an_item(text[0]):
            return self.append(children[-1], text)
        hashes = re.match("#+", text[0])
        if block.is_section and hashes and len(hashes[0]) <= heading_level(block.type):
            raise side_effect(f"the new heading would end {block.path}", "Use `after`, or a deeper heading.")
        stop = block.last + 1
        if block.is_section and not _starts_with_a_heading(text):  # Text after a subsection would belong to it.
            stop = next((self._above_blanks(child.first) for child in children if child.is_section), stop)
        elif block.type.startswith("block") and not block.margin:  # The block has a closing line, such as `///`.
            stop = children[-1].last + 1 if children else block.last
        margin = margin_of(page, block) if block.is_section else inner_margin(page, block)
        return self._insert(stop, text, margin if block.parent else Margin("", ""), block, may_touch=False)

    def delete(self, block: Block) -> Iterable[Attempt]:
        """Return the attempts to remove the block, with the blank lines on one side of it."""
        if block.first > block.last:
            return [Attempt([], 0, 0, block)]
        if kept := with_kept_definitions(self._page, block, []):
            return self._rewrite(block, kept, drops_includes=True)
        parent, margin = self._enclosing(block), margin_of(self._page, block)
        first, stop = block.first, block.last + 1
        following = self._below_blanks(stop)
        if margin.first != margin.rest and block.type != "block:item":
            # The container's marker is on the block's first line. It moves to the next block, or remains alone.
            if following > parent.last:
                return [self._replacement(first, stop, [margin.first.rstrip()], parent)]
            marked = margin.first + self._lines[following][len(margin.rest) :]
            return [self._replacement(first, following + 1, [marked], parent)]
        # A container that has nothing else disappears with the block. `outer` is the innermost one that remains.
        outer = next(
            node for node in parent.self_and_ancestors() if not node.parent or node.first < first or node.last >= stop
        )
        if following > outer.last:
            first = self._above_blanks(first)
        elif first == outer.first or self._above_blanks(first) < first or block.type == "block:item":
            stop = following
        # The second attempt leaves a blank line, in case the block's neighbours would merge.
        return [self._replacement(first, stop, gap, parent) for gap in ([], [margin.applied("")])]

    def _rewrite(self, block: Block, new: Sequence[str], drops_includes: bool = False) -> Iterator[Attempt]:
        """Yield the attempts to replace a block's lines: as they are, and then with blank lines around them.

        A line that `new` repeats keeps its bytes, and so does a snippet or an embed whose text it repeats. Changing
        included text is an error. With `drops_includes`, every old line is removed instead, even a snippet or an embed.
        """
        editable, old, margin = self._editable, self._page.lines_of(block), margin_of(self._page, block)
        lines = [margin.first + new[0], *map(margin.applied, new[1:])]
        same = [] if drops_includes else equal_pairs(old, new)
        if margin.first != margin.rest:  # The first line has a marker, so it can be kept only as the first line.
            same = [(left, right) for left, right in same if (left == 0) == (right == 0)]
        splices = []
        for (left, right), (next_left, next_right) in pairwise([(-1, -1), *same, (len(old), len(new))]):
            first, stop, added = block.first + left + 1, block.first + next_left, lines[right + 1 : next_right]
            for index in () if drops_includes else range(first, stop):
                editable.require_written_here(index)
            splices += self._replacement(first, stop, added, block).splices if first < stop or added else []
        start, stop = editable.line_of(block.first), editable.line_of(block.last) + 1
        attempt = Attempt(splices, start, stop, self._enclosing(block))
        yield attempt
        blank = [margin.applied("")]
        needs_a_gap = margin.first == margin.rest and self._has_text(block.first - 1, margin)
        above = [Splice(start, start, blank)] if needs_a_gap else []
        below = [Splice(stop, stop, blank)] if self._has_text(block.last + 1, margin) else []
        if above or below:
            yield attempt._replace(splices=[*above, *splices, *below])

    def _insert(
        self, index: int, text: Sequence[str], margin: Margin, enclosing: Block, may_touch: bool
    ) -> Iterator[Attempt]:
        """Yield the attempts to insert text before a source line. With `may_touch`, first try without blank lines."""
        start = self._boundary(index, after_previous=self._has_text(index - 1, margin))
        above, below = ([""] if self._has_text(neighbour, margin) else [] for neighbour in (index - 1, index))
        for lines in [*([text] if may_touch else []), [*above, *text, *below]]:
            yield Attempt([Splice(start, start, list(map(margin.applied, lines)))], start, start, enclosing)

    def _replacement(self, first: int, stop: int, added: Sequence[str], enclosing: Block) -> Attempt:
        """Return the attempt that replaces the source lines from `first` up to `stop` with `added`.

        Lines of the file that are absent from the source, such as a snippet's markers, are kept.
        """
        start = self._boundary(first, after_previous=first == stop)
        self._boundary(stop, after_previous=True)  # This raises an error if the range ends inside included text.
        removed = sorted({self._editable.line_of(index) for index in range(first, stop)})
        splices = [Splice(start, start, added), *(Splice(line, line + 1, ()) for line in removed)]
        return Attempt(splices, start, max([start, *(line + 1 for line in removed)]), enclosing)

    def _boundary(self, index: int, after_previous: bool) -> int:
        """Return the position in the file just before a source line. Raise NOT_EDITABLE inside included text.

        The file may have more lines there, such as a snippet's markers. `after_previous` picks the position above them.
        """
        editable, stop = self._editable, self._page.source.body_stop
        if 0 < index < stop and editable.line_of(index - 1) == editable.line_of(index):
            raise editable.not_editable(index)
        if index and (after_previous or index >= stop):
            return min(editable.line_of(min(index, stop) - 1) + 1, len(editable.file.lines))
        return min(editable.line_of(index), len(editable.file.lines)) if index < stop else len(editable.file.lines)

    def _enclosing(self, block: Block) -> Block:
        """Return a block's parent, the section of a section's body, or the document itself."""
        return self._page.blocks[block.number] if isinstance(block, SectionBody) else block.parent or block

    def _has_text(self, index: int, margin: Margin | None = None) -> bool:
        """Return whether a source line exists and is not blank, as seen from a block with this margin.

        A line with only `>` is blank inside its quote. Seen from outside, it is part of that quote.
        """
        line = self._lines[index] if 0 <= index < self._page.source.body_stop else ""
        return bool(line.strip(MARGIN_CHARS)) or (margin is not None and line.count(">") > margin.rest.count(">"))

    def _above_blanks(self, index: int) -> int:
        """Return the first of the blank lines directly above a source line, or that line if there are none."""
        while index > 0 and not self._has_text(index - 1):
            index -= 1
        return index

    def _below_blanks(self, index: int) -> int:
        """Return the first source line from `index` on that has text, or the end of the page."""
        while index < self._page.source.body_stop and not self._has_text(index):
            index += 1
        return index

    def _is_tight(self, item: Block) -> bool:
        """Return whether no blank line separates an item from its neighbour or, for a lone item, occurs inside it."""
        items = list(self._page.children(item.parent)) if item.parent else [item]
        if len(items) > 1:
            return self._has_text(items[max(items.index(item), 1)].first - 1)
        return all(map(self._has_text, range(item.first, item.last + 1)))


def _starts_with_a_heading(text: Sequence[str]) -> bool:
    return text[0].startswith("#") or (len(text) > 1 and set(text[1].strip()) in ({"="}, {"-"}))
