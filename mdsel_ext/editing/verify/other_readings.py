"""Verifying an edit in another reading of its file than the one that it was made in."""

from mdsel_ext.editing.verify.page_edit import PageEdit
from mdsel_ext.editing.verify.pages import Numbering
from mdsel_ext.editing.verify.side_effects import require_no_side_effects
from mdsel_ext.errors import MdselError
from mdsel_ext.model.block import Block
from mdsel_ext.notices.pages import GITHUB_ADVICE
from mdsel_ext.text.margins import MARGIN_CHARS


def require_no_damage_on_github(edit: PageEdit, may_move_sections: bool = False) -> None:
    """Raise EDIT_SPILLS if a file may be meant for GitHub, and an edit would change other blocks as they are there.

    With `may_move_sections`, the caller has already decided whether blocks may pass to another section.
    """
    read_old, read_new = edit.old.provenance.on_github, edit.new.provenance.on_github
    if not (read_old and read_new):
        return
    there = PageEdit(read_old(), read_new(), edit.regions)
    enclosing = [block for block in there.old.blocks if _may_change(there, block)]
    try:
        require_no_side_effects(there, enclosing, there.old.blocks[:1] if may_move_sections else ())
    except MdselError as error:
        cause = error.message.partition("because ")[2].partition(". ")[0]
        message = f"No file was changed, because the edit would damage the file as GitHub shows it: {cause}."
        raise MdselError(error.code, f"{message} {GITHUB_ADVICE}", file=error.file, line=error.line) from None


def _may_change(edit: PageEdit, block: Block) -> bool:
    """Return whether an edit's lines are in a block, or follow a container that may rightly gain them."""
    first, last = block.lines
    if block.margin or block.type in ("block:list", "block:table"):
        lines, following = edit.old.source.lines, block.last + 1
        while following < len(lines) and not lines[following].strip(MARGIN_CHARS):
            following += 1
        last += following - block.last
    return edit.regions.overlaps_old(first, last)


def numbering_by_lines(edit: PageEdit) -> Numbering:
    """Return the new number of each block that starts outside an edit's regions, and is still there."""
    old, new, regions = edit
    numbers = {(block.type, block.lines[0]): block.number for block in reversed(new.blocks)}
    kept = (block for block in old.blocks[1:] if not regions.starts_in_old(old, block))
    places = ((block.number, (block.type, regions.shifted(block.lines[0]))) for block in kept)
    return {0: 0} | {number: numbers[place] for number, place in places if place in numbers}
