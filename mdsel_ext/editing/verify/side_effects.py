"""Refusing a change that has a side effect: one that would alter how the rest of its page parses.

For example, an unclosed code fence in the new text would turn the paragraphs after it into code.
"""

from collections.abc import Iterator
from itertools import zip_longest
from typing import NamedTuple

from mdsel_ext.errors import MdselError
from mdsel_ext.model.block import Block
from mdsel_ext.model.page import Page
from mdsel_ext.selectors.lookup import is_embedded
from mdsel_ext.text.margins import strip_margins
from mdsel_ext.text.words import one_line

TITLE_ADVICE = "Check the new title for Markdown or HTML that starts a block."
_EDIT_ADVICE = (
    "Look for an unclosed code fence or HTML tag, wrong indentation, a new heading that would take in later blocks, "
    "or two lists that would merge. If you intend the effect, replace a node that contains both places, such as "
    "their section."
)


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
        return (block for block in blocks if self.start <= _file_lines(page, block)[0] < self.new_stop)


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
        reason = "the text at the top of the page would be read as front matter"
        raise side_effect(reason, "Put other text before it.", display_path)
    around_change = set(enclosing.self_and_ancestors())
    counterparts: dict[Block, Block] = {}  # The blocks that have been paired, in both directions.

    def is_unchanged(before: Block, after: Block) -> bool:
        """Return whether the old block `before` has become the new block `after` without a side effect."""
        (first, last), (new_first, new_last) = _file_lines(old, before), _file_lines(new, after)
        if (before.type, region.shifted(first)) != (after.type, new_first):
            return False
        if before not in around_change and not before.is_section:
            is_same_text = _comparable_text(old, before) == _comparable_text(new, after)
            if region.shifted(last) != new_last or not is_same_text:
                return False
        return all(pair_up(*pair) for pair in zip_longest(_lineage(before), _lineage(after)))

    def pair_up(before: Block | None, after: Block | None) -> bool:
        """Pair an old block with a new one. Return False if their types or titles differ, or either has another pair.

        This detects two lists that merge, and a new heading that takes over the blocks after the change.
        """
        if before is None or after is None or before.type != after.type:
            return False
        if before.title != after.title and not (is_a_rename and before is enclosing):
            return False
        return counterparts.setdefault(before, after) is after and counterparts.setdefault(after, before) is before

    old_blocks, new_blocks = _outside(old, region.start, region.old_stop), _outside(new, region.start, region.new_stop)
    for before, after in zip_longest(old_blocks, new_blocks):
        if before is None or after is None or not is_unchanged(before, after):
            reason = f"{(before or after).path}, outside the change, would parse differently"
            advice = TITLE_ADVICE if is_a_rename else _EDIT_ADVICE
            raise side_effect(reason, advice, display_path, before.lines[0] if before else None)

    # New text must neither leave its container nor join the container before it. A footnote belongs to no container.
    expected = _container(old, enclosing, region)
    for block in region.new_blocks(new):
        if block.placed and block.footnote_start() is None and _container(new, block, region) != expected:
            reason = f"the new text would become {block.path} instead of staying directly in {enclosing.path}"
            advice = "Check its indentation, and any list marker or > at the start of its lines."
            raise side_effect(reason, TITLE_ADVICE if is_a_rename else advice, display_path)


def _container(page: Page, block: Block, region: Region) -> tuple[str, int] | None:
    """Return the type and first line of the innermost block, at or above this one, that starts before the region.

    Sections do not count, so the result is None for a block that is directly in a section.
    """
    for node in block.self_and_ancestors():
        if node.type.startswith("block") and (line := _file_lines(page, node)[0]) < region.start:
            return node.type, line
    return None


def _file_lines(page: Page, block: Block) -> tuple[int, int]:
    """Return a block's first and last line in the file. Unlike `block.lines`, they exclude the markers of snippets."""
    origins = page.source.origins
    return (origins[block.first], origins[block.last]) if block.first <= block.last else block.lines


def _outside(page: Page, start: int, stop: int) -> Iterator[Block]:
    """Yield the blocks that start outside these lines of the file, and so must not change.

    Implicit blocks are skipped. So are embedded ones, because a page may embed the very text that is being changed.
    """
    for block in page.blocks[1:]:
        is_inside = start <= _file_lines(page, block)[0] < stop
        if block.placed and not (is_inside or _is_implicit(page, block) or is_embedded(page, block)):
            yield block


def _comparable_text(page: Page, block: Block) -> str:
    """Return the text by which to compare a block, or "" if its text may rightly follow the change.

    That is so for a block with an embed, and for `block:other`, which may be a table of contents.
    """
    first, last = block.lines
    if block.type == "block:other" or any(first <= embed.line <= last for embed in page.source.embeds):
        return ""
    return page.text_of(block) if block.type == "block:code" else one_line(page.text_of(block))


def _is_implicit(page: Page, block: Block) -> bool:
    """Return whether a block only wraps its content, and so appears and disappears with it.

    These are the root (all that precedes the first heading), a list and a quote. So is the paragraph that the parser
    puts around the first text of an item or a description when the list has blank lines.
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
