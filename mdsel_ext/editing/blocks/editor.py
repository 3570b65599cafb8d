"""Working out which lines of a file to change in order to replace, insert or delete a section or a block.

Blocks count "source lines", which have snippets and embeds expanded. Attempts and splices count the lines of the file.
A "margin" is what a block's containers put to the left of its lines, such as `> ` or `- `. New text comes without it.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from mdsel_ext.dialects.choice import dialect_of
from mdsel_ext.dialects.interface import PAGE_END
from mdsel_ext.editing.definitions import with_kept_definitions
from mdsel_ext.editing.editable import EditablePage
from mdsel_ext.editing.margins import Margin, as_item, inner_margin, margin_of
from mdsel_ext.editing.text_file import Splice
from mdsel_ext.editing.verify.sites import side_effect
from mdsel_ext.errors import bad_argument
from mdsel_ext.model.block import Block, SectionBody, heading_level
from mdsel_ext.parsing.fences import looks_like_fence
from mdsel_ext.text.margins import MARGIN_CHARS
from mdsel_ext.text.sequences import equal_pairs

_LEAF_TYPES = ("block:paragraph", "block:code", "block:math", "block:other")


class Attempt(NamedTuple):
    """One way to make a change. It covers the file's lines from `start` up to `stop`, though it may keep some."""

    splices: list[Splice]
    start: int
    stop: int
    enclosing: Block  # The innermost node that contains the change.
    kept: Block | None = None  # A block that starts in these lines, but only gains or loses its container's marker.


class BlockEditor:
    """The edits of one page's sections and blocks.

    Only a parse shows whether new text needs blank lines around it. So each public method returns several attempts,
    starting with the one that changes the fewest lines. Only `append` and `delete` accept a node that has no lines.
    """

    def __init__(self, editable: EditablePage) -> None:
        self._editable = editable
        self._page = editable.page
        self._lines = editable.page.source.lines
        self._dialect = dialect_of(editable.page)

    def replace(self, block: Block, text: Sequence[str]) -> Iterator[Attempt]:
        """Return the attempts to put the text in the block's place."""
        text = as_item(self._page, text, block, number_step=0) if block.type == "block:item" else text
        return self._rewrite(block, with_kept_definitions(self._page, block, text))

    def before(self, block: Block, text: Sequence[str]) -> Iterator[Attempt]:
        """Return the attempts to insert the text before the block, in the same container."""
        margin, is_item = margin_of(self._page, block), block.type == "block:item"
        text = as_item(self._page, text, block, number_step=0) if is_item else text
        gap = [] if is_item and self._is_tight(block) else [""]
        if margin.first != margin.rest:  # The container's marker must move to the new text.
            attempts = self._rewrite(block, [*text, *gap, *self._page.lines_of(block)])
            return (attempt._replace(kept=None if is_item else block) for attempt in attempts)
        return self._insert(block.first, text, margin, self._enclosing(block), try_tight=not gap)

    def after(self, block: Block, text: Sequence[str]) -> Iterator[Attempt]:
        """Return the attempts to insert the text after the block, in the same container."""
        margin, is_item = margin_of(self._page, block), block.type == "block:item"
        text = as_item(self._page, text, block, number_step=1) if is_item else text
        is_tight = self._is_tight(block) if is_item else self._may_stay_tight(self._enclosing(block), text)
        return self._insert(block.last + 1, text, margin, self._enclosing(block), try_tight=is_tight)

    def append(self, block: Block, text: Sequence[str]) -> Iterator[Attempt]:
        """Return the attempts to add the text as the block's last child."""
        page, block = self._page, self._page.blocks[block.number]  # This turns a section's body into the section.
        children = [child for child in page.children(block) if child.placed and child.type != "block:footnote"]
        if block.type in _LEAF_TYPES or (block.type == "block:html" and not children):
            raise bad_argument(
                f"Nothing can be appended inside {block.path}, because it has no child blocks. To add a block below "
                "it, use the option `after` instead of `append`. To change its text, use the option `replace`."
            )
        if block.type == "block:list" and children:
            return self.after(children[-1], text)
        hashes = re.match("#+", text[0])
        if block.is_section and hashes and len(hashes[0]) <= heading_level(block.type):
            reason = f"the new heading would end the section {block.path} instead of starting a subsection"
            raise side_effect(reason, "Use a deeper heading, or the option `after` instead of `append`.")
        stop = block.last + 1
        if block.is_section and not _starts_with_a_heading(text):  # Text after a subsection would belong to it.
            stop = next((self._above_blanks(child.first) for child in children if child.is_section), stop)
            stop = self._in_same_elements(block, children, stop)
        elif block.type.startswith("block") and not block.margin:  # The block has a closing line, such as `///`.
            stop = children[-1].last + 1 if children else block.last
        if block.parent:
            margin = margin_of(page, block) if block.is_section else inner_margin(page, block)
        else:  # The block is the whole document.
            margin = Margin("", "")
        return self._insert(stop, text, margin, block, try_tight=self._may_stay_tight(block, text))

    def delete(self, block: Block) -> Iterable[Attempt]:
        """Return the attempts to remove the block, with the blank lines on one side of it.

        Link, footnote and abbreviation definitions in the block are kept if the rest of the page uses them.
        """
        if block.first > block.last:  # The block has no lines.
            return [Attempt([], 0, 0, block)]
        if definitions := with_kept_definitions(self._page, block, []):
            return self._rewrite(block, definitions, drops_includes=True)
        parent, margin = self._enclosing(block), margin_of(self._page, block)
        first, stop = block.first, block.last + 1
        following = self._below_blanks(stop)
        if margin.first != margin.rest and block.type != "block:item":
            return self._delete_after_marker(block, parent)
        # A container that has nothing else disappears with the block. `outer` is the innermost one that remains.
        outer = next(
            node for node in parent.self_and_ancestors() if not node.parent or node.first < first or node.last >= stop
        )
        if following > outer.last:  # The block comes last, so the blank lines above it are removed.
            first = self._above_blanks(first)
        elif first == outer.first or self._above_blanks(first) < first or block.type == "block:item":
            stop = following  # The blank lines below it are not needed to separate its neighbours.
        # The second attempt leaves a blank line, in case the block's neighbours would merge.
        attempts = [self._replacement(first, stop, gap, parent) for gap in ([], [margin.applied("")])]
        if margin.first != margin.rest and outer.first == block.first:  # This is the inner item of `- - a`.
            return [*self._delete_after_marker(block, outer), *attempts]
        return attempts

    def _delete_after_marker(self, block: Block, container: Block) -> list[Attempt]:
        """Return the attempts to remove a block whose first line has a container's marker.

        The marker moves to the next block, or remains alone.
        """
        margin, first, stop = margin_of(self._page, block), block.first, block.last + 1
        following = self._below_blanks(stop)
        # The second attempt keeps the space after the marker, without which a list's marker would be plain text.
        alone = [self._replacement(first, stop, [line], container) for line in (margin.first.rstrip(), margin.first)]
        kept = next((child for child in self._page.children(container) if child.first == following), None)
        if following > container.last or kept is None or not self._editable.is_written_here(following):
            return alone
        marked = margin.first + self._lines[following][len(margin.rest) :]
        return [self._replacement(first, following + 1, [marked], container)._replace(kept=kept), *alone]

    def _rewrite(self, block: Block, new: Sequence[str], drops_includes: bool = False) -> Iterator[Attempt]:
        """Yield the attempts to replace a block's lines: as they are, and then with blank lines around them.

        A line that `new` repeats keeps its bytes, and so does a snippet or an embed whose text it repeats. Changing
        included text is an error. With `drops_includes`, every old line is removed instead, even a snippet or an embed.
        """
        editable, old, margin = self._editable, self._page.lines_of(block), margin_of(self._page, block)
        if margin.first != margin.rest and looks_like_fence(new[0]) and not self._dialect.allows_fence_after_marker:
            new = ["", "", *new]
        with_margin = [margin.first + new[0], *map(margin.applied, new[1:])]
        same = [] if drops_includes else equal_pairs(old, new)
        if margin.first != margin.rest:  # The first line has a marker, so it can be kept only as the first line.
            same = [(in_old, in_new) for in_old, in_new in same if (in_old == 0) == (in_new == 0)]
        splices = []
        # Replace what lies between each two kept lines. The extra pairs stand for the block's start and end.
        for (in_old, in_new), (next_old, next_new) in pairwise([(-1, -1), *same, (len(old), len(new))]):
            first, stop = block.first + in_old + 1, block.first + next_old
            added = with_margin[in_new + 1 : next_new]
            if not drops_includes:
                for index in range(first, stop):
                    editable.require_written_here(index)
            if first < stop or added:
                splices += self._replacement(first, stop, added, block).splices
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
        self, index: int, text: Sequence[str], margin: Margin, enclosing: Block, try_tight: bool
    ) -> Iterator[Attempt]:
        """Yield the attempts to insert text before a source line. With `try_tight`, first try without blank lines."""
        start = self._boundary(index, after_previous=self._has_text(index - 1, margin))
        above = [""] if self._has_text(index - 1, margin) else []
        below = [""] if self._has_text(index, margin) else []
        spaced = [*above, *text, *below]
        for lines in [text, spaced] if try_tight else [spaced]:
            yield Attempt([Splice(start, start, list(map(margin.applied, lines)))], start, start, enclosing)

    def _replacement(self, first: int, stop: int, added: Sequence[str], enclosing: Block) -> Attempt:
        """Return the attempt that replaces the source lines from `first` up to `stop` with `added`.

        Lines of the file that are absent from the source, such as a snippet's markers, are kept.
        """
        start = self._boundary(first, after_previous=first == stop)
        self._boundary(stop, after_previous=True)  # This raises an error if the range ends inside included text.
        removed = sorted({self._editable.line_of(index) for index in range(first, stop)})
        splices = [Splice(start, start, added), *(Splice(line, line + 1, ()) for line in removed)]
        return Attempt(splices, start, max(splice.stop for splice in splices), enclosing)

    def _boundary(self, index: int, after_previous: bool) -> int:
        """Return the position in the file just before a source line. Raise NOT_EDITABLE inside included text.

        The file may have more lines there, such as a snippet's markers. `after_previous` picks the position above them.
        """
        editable, line_count = self._editable, len(self._editable.file.lines)
        body_stop = self._page.source.body_stop  # Source lines from here on were appended, and are not in the file.
        if 0 < index < body_stop and editable.line_of(index - 1) == editable.line_of(index):
            raise editable.not_editable(index)
        if index > 0 and (after_previous or index >= body_stop):
            previous = min(index, body_stop) - 1
            return min(editable.line_of(previous) + 1, line_count)
        return min(editable.line_of(index), line_count) if index < body_stop else line_count

    def _enclosing(self, block: Block) -> Block:
        """Return a block's parent, the section of a section's body, or the document itself."""
        if isinstance(block, SectionBody):
            return self._page.blocks[block.number]
        return block.parent or block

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

    def _in_same_elements(self, section: Block, children: Sequence[Block], stop: int) -> int:
        """Move a position in a section up, until it is in the same raw HTML elements as the section's heading."""
        elements = self._dialect.open_elements(self._page)
        following = (
            block.number for block in self._page.blocks if block.first >= stop and block.footnote_start() is None
        )
        if not elements or elements.get(next(following, PAGE_END)) == elements.get(section.number):
            return stop
        alike = [
            child
            for child in children
            if child.first < stop and elements.get(child.number) == elements.get(section.number)
        ]
        return self._above_blanks(alike[-1].first) if alike else stop

    def _may_stay_tight(self, container: Block, text: Sequence[str]) -> bool:
        """Return whether text in an item needs no blank line, which would space out all the items of the list."""
        return (
            container.type == "block:item" and self._dialect.interrupts_paragraph(text[0]) and self._is_tight(container)
        )

    def _is_tight(self, item: Block) -> bool:
        """Return whether no blank line separates an item from its neighbour or, for a lone item, occurs inside it."""
        items = list(self._page.children(item.parent)) if item.parent else [item]
        if len(items) > 1:
            lower_item = items[1] if item is items[0] else item  # The first item's neighbour is below it.
            return self._has_text(lower_item.first - 1)
        return all(map(self._has_text, range(item.first, item.last + 1)))


def _starts_with_a_heading(text: Sequence[str]) -> bool:
    is_underlined = len(text) > 1 and set(text[1].strip()) in ({"="}, {"-"})
    return text[0].startswith("#") or is_underlined
