"""The two versions of an edited page, as the checks of an edit receive them."""

from typing import NamedTuple

from mdsel_ext.editing.verify.pages import Numbering
from mdsel_ext.editing.verify.regions import Regions
from mdsel_ext.editing.verify.sites import side_effect
from mdsel_ext.errors import MdselError
from mdsel_ext.model.block import Block
from mdsel_ext.model.page import Page
from mdsel_ext.sources.protocol import Entry


class PageEdit(NamedTuple):
    """A page before and after an edit of some regions of its file."""

    old: Page
    new: Page
    regions: Regions

    def refusal(self, reason: str, advice: str, block: Block | None = None) -> MdselError:
        """Return the error for damage to the page, at one of its old blocks or else where the edit starts."""
        line = block.lines[0] if block else self.regions.old[0].start
        return side_effect(reason, advice, self.old.provenance.file_path, line)


class VerifiedEdit(NamedTuple):
    """The edit of a page, which has no side effect within that page."""

    entry: Entry
    edit: PageEdit
    numbering: Numbering


def numbering_by_lines(edit: PageEdit) -> Numbering:
    """Return the new number of each block that starts outside an edit's regions, and is still there."""
    old, new, regions = edit
    numbers = {(block.type, block.lines[0]): block.number for block in reversed(new.blocks)}
    kept = (block for block in old.blocks[1:] if not regions.starts_in_old(old, block))
    places = ((block.number, (block.type, regions.shifted(block.lines[0]))) for block in kept)
    return {0: 0} | {number: numbers[place] for number, place in places if place in numbers}
