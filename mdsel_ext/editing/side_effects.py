"""Whether a change left all that is outside it as it was."""

from collections.abc import Iterator
from itertools import zip_longest
from typing import NamedTuple

from mdsel_ext.errors import MdselError
from mdsel_ext.model.block import Block
from mdsel_ext.model.page import Page
from mdsel_ext.selectors.lookup import is_copy
from mdsel_ext.text.margins import strip_margins
from mdsel_ext.text.words import one_line


class Region(NamedTuple):
    """The file's lines that a change covers, from 1. Each `stop` is the line after them."""

    start: int
    old_stop: int
    new_stop: int

    def moved(self, line: int) -> int:
        return line + self.new_stop - self.old_stop if line >= self.old_stop else line


def require_no_side_effects(
    old: Page, new: Page, region: Region, holder: Block, display_path: str, is_a_rename: bool = False
) -> None:
    """Each node that starts outside the region keeps its type, its lines, its text and its containers.

    `holder` is the innermost node that the change is made in. It and those around it are held to their start alone.
    """
    if old.source.header != new.source.header:
        raise MdselError(
            "EDIT_SPILLS", "No file was changed, as the text would be read as front matter.", file=display_path
        )
    holders = set(holder.lineage())
    counterparts: dict[Block, Block] = {}

    def is_same(one: Block, other: Block) -> bool:
        (first, last), (new_first, new_last) = written_lines(old, one), written_lines(new, other)
        if (one.type, region.moved(first)) != (other.type, new_first):
            return False
        is_whole = (
            one in holders or one.is_section or (region.moved(last), _text(old, one)) == (new_last, _text(new, other))
        )
        return is_whole and all(is_in_its_place(*pair) for pair in zip_longest(_lineage(one), _lineage(other)))

    def is_in_its_place(one: Block | None, other: Block | None) -> bool:
        """So no two lists become one, and no heading takes over what follows the change."""
        if one is None or other is None or one.type != other.type:
            return False
        has_its_title = one.title == other.title or (is_a_rename and one is holder)
        return (
            has_its_title
            and counterparts.setdefault(one, other) is other
            and counterparts.setdefault(other, one) is one
        )

    for one, other in zip_longest(
        _outside(old, region.start, region.old_stop), _outside(new, region.start, region.new_stop)
    ):
        if one is None or other is None or not is_same(one, other):
            message = f"No file was changed, as {(one or other).path}, outside the change, would parse differently."
            raise MdselError("EDIT_SPILLS", message, file=display_path, line=one and one.lines[0])
    _require_in_its_container(old, new, region, holder, display_path)


def _require_in_its_container(old: Page, new: Page, region: Region, holder: Block, display_path: str) -> None:
    """New text must neither leave its container nor fall into the one before it. A footnote is in none."""

    def container(page: Page, block: Block) -> tuple[str, int] | None:
        around = ((up.type, written_lines(page, up)[0]) for up in block.lineage() if up.type.startswith("block"))
        return next((found for found in around if found[1] < region.start), None)

    expected = container(old, holder)
    for block in new.blocks[1:]:
        is_new = region.start <= written_lines(new, block)[0] < region.new_stop and block.type != "root"
        if is_new and block.placed and block.footnote_start() is None and container(new, block) != expected:
            message = f"No file was changed, as the text would not stay in {holder.path}, but become {block.path}."
            raise MdselError("EDIT_SPILLS", message, file=display_path)


def written_lines(page: Page, block: Block) -> tuple[int, int]:
    """Its `lines` may also cover the markers of snippets."""
    origins = page.source.origins
    return (origins[block.first], origins[block.last]) if block.first <= block.last else block.lines


def _outside(page: Page, start: int, stop: int) -> Iterator[Block]:
    """An embed of the page's own text follows the change."""
    for block in page.blocks[1:]:
        is_inside = start <= written_lines(page, block)[0] < stop
        if block.placed and not (is_inside or _only_groups(page, block) or is_copy(page, block)):
            yield block


def _text(page: Page, block: Block) -> str:
    if block.type == "block:other" or any(
        block.lines[0] <= embed.line <= block.lines[1] for embed in page.source.embeds
    ):
        return ""  # A table of contents follows the headings.
    return page.text_of(block) if block.type == "block:code" else one_line(page.text_of(block))


def _only_groups(page: Page, block: Block) -> bool:
    """These come and go with their content: the root, a list, a quote, and the paragraph of a loose item's own text."""
    parent = block.parent
    if block.type != "block:paragraph" or parent is None:
        return block.type in ("root", "block:list", "block:blockquote")
    if parent.type == "block:definition":
        line = strip_margins(page.source.lines[block.first], block.first, parent.margins(), page.tab)
        return line.lstrip().startswith(":")
    return parent.type == "block:item" and block.first == parent.first


def _lineage(block: Block) -> Iterator[Block]:
    return (up for up in block.lineage() if up.type != "root")
