"""Refusing a change that would alter how the rest of its page parses."""

from collections.abc import Iterator
from itertools import zip_longest
from typing import NamedTuple

from mdsel_ext.errors import MdselError
from mdsel_ext.model.block import Block
from mdsel_ext.model.page import Page
from mdsel_ext.selectors.lookup import is_embedded
from mdsel_ext.text.margins import strip_margins
from mdsel_ext.text.words import one_line


class Region(NamedTuple):
    """The file's lines that a change covers, counted from 1."""

    start: int
    old_stop: int  # The first line after the region, before the change.
    new_stop: int  # The number of that line after the change.

    def shifted(self, line: int) -> int:
        """Return the number that a line outside the region has after the change."""
        return line + self.new_stop - self.old_stop if line >= self.old_stop else line

    def new_blocks(self, page: Page) -> Iterator[Block]:
        """Yield the sections and blocks of the changed page that start in the region."""
        blocks = (block for block in page.blocks[1:] if block.type != "root")
        return (block for block in blocks if self.start <= _written_lines(page, block)[0] < self.new_stop)


def side_effect(reason: str, advice: str, file: str | None = None, line: int | None = None) -> MdselError:
    """Return the error for a change that would have a side effect. `reason` is a clause that follows "because"."""
    return MdselError("EDIT_SPILLS", f"No file was changed, because {reason}. {advice}", file=file, line=line)


def require_no_side_effects(
    old: Page, new: Page, region: Region, enclosing: Block, display_path: str, is_a_rename: bool = False
) -> None:
    """Raise EDIT_SPILLS unless each node that starts outside the region keeps its type, lines, text and ancestors.

    `enclosing` is the innermost node of `old` that contains the change. That node, its ancestors and all sections
    may grow or shrink, so their last line and their text are not compared. In a rename, its title may change too.
    """
    if old.source.header != new.source.header:
        raise side_effect("the text would be read as front matter", "Put other text before it.", display_path)
    around_change = set(enclosing.self_and_ancestors())
    counterparts: dict[Block, Block] = {}  # The blocks that have been paired, in both directions.

    def is_unchanged(one: Block, other: Block) -> bool:
        """Return whether the old block `one` has become the new block `other` without a side effect."""
        (first, last), (new_first, new_last) = _written_lines(old, one), _written_lines(new, other)
        if (one.type, region.shifted(first)) != (other.type, new_first):
            return False
        may_differ = one in around_change or one.is_section
        if not may_differ and (region.shifted(last), _text(old, one)) != (new_last, _text(new, other)):
            return False
        return all(pair_up(*pair) for pair in zip_longest(_lineage(one), _lineage(other)))

    def pair_up(one: Block | None, other: Block | None) -> bool:
        """Pair an old block with a new one. Return False if their types or titles differ, or either has another pair.

        This detects two lists that merge, and a new heading that takes over the blocks after the change.
        """
        if one is None or other is None or one.type != other.type:
            return False
        if one.title != other.title and not (is_a_rename and one is enclosing):
            return False
        return counterparts.setdefault(one, other) is other and counterparts.setdefault(other, one) is one

    before, after = _outside(old, region.start, region.old_stop), _outside(new, region.start, region.new_stop)
    for one, other in zip_longest(before, after):
        if one is None or other is None or not is_unchanged(one, other):
            reason = f"{(one or other).path}, outside the change, would parse differently"
            advice = "If you intend that, replace a node that contains it as well."
            raise side_effect(reason, advice, display_path, one and one.lines[0])

    # New text must neither leave its container nor join the container before it. A footnote belongs to no container.
    expected = _container(old, enclosing, region)
    for block in region.new_blocks(new):
        if block.placed and block.footnote_start() is None and _container(new, block, region) != expected:
            reason = f"the text would become {block.path} instead of staying directly in {enclosing.path}"
            raise side_effect(reason, "Check its indentation and its markers.", display_path)


def _container(page: Page, block: Block, region: Region) -> tuple[str, int] | None:
    """Return the type and first line of the innermost block, at or above this one, that starts before the region."""
    starts = (
        (node.type, _written_lines(page, node)[0])
        for node in block.self_and_ancestors()
        if node.type.startswith("block")
    )
    return next(((type, line) for type, line in starts if line < region.start), None)


def _written_lines(page: Page, block: Block) -> tuple[int, int]:
    """Return a block's first and last line in the file. Unlike `block.lines`, they exclude the markers of snippets."""
    origins = page.source.origins
    return (origins[block.first], origins[block.last]) if block.first <= block.last else block.lines


def _outside(page: Page, start: int, stop: int) -> Iterator[Block]:
    """Yield the blocks that start outside these lines of the file, and so must not change.

    Embedded blocks are skipped, because a page may embed the very text that is being changed.
    """
    for block in page.blocks[1:]:
        is_inside = start <= _written_lines(page, block)[0] < stop
        if block.placed and not (is_inside or _is_implicit(page, block) or is_embedded(page, block)):
            yield block


def _text(page: Page, block: Block) -> str:
    """Return the text by which to compare a block, or "" if its text may rightly follow the change.

    That is so for a block with an embed, and for `block:other`, which may be a table of contents.
    """
    first, last = block.lines
    if block.type == "block:other" or any(first <= embed.line <= last for embed in page.source.embeds):
        return ""
    return page.text_of(block) if block.type == "block:code" else one_line(page.text_of(block))


def _is_implicit(page: Page, block: Block) -> bool:
    """Return whether a block only wraps its content, and so appears and disappears with it.

    These are the root, a list, a quote, and the paragraph around the first text of a loose item or description.
    """
    parent = block.parent
    if block.type != "block:paragraph" or parent is None:
        return block.type in ("root", "block:list", "block:blockquote")
    if parent.type == "block:definition":
        line = strip_margins(page.source.lines[block.first], block.first, parent.margins(), page.tab)
        return line.lstrip().startswith(":")
    return parent.type == "block:item" and block.first == parent.first


def _lineage(block: Block) -> Iterator[Block]:
    """Yield the block and its ancestors, except the root, which an edit may add or remove."""
    return (node for node in block.self_and_ancestors() if node.type != "root")
