"""Give a parsed page's blocks the ids that they have in the deployed HTML, and no others.

Most of those ids are not written in the Markdown. An id that is written there becomes part of a stable selector.
"""

from collections.abc import Sequence
from typing import NamedTuple

from mdsel_ext.model.block import ALIAS, OTHER_ID, Block, link_blocks
from mdsel_ext.model.page import Page
from mdsel_ext.text.words import normal_form


class PlacedIds(NamedTuple):
    """The ids of an element in the HTML, and the place of that element in the Markdown."""

    line: int  # The index of the element's first line.
    type: str  # The type of the block that the element should have become, or "" if it is only a part of one.
    id: str
    anchors: Sequence[str]  # The ids inside the element, or just before it.


def with_ids(page: Page, placed: Sequence[PlacedIds]) -> Page:
    """Return the page with these ids. The names that they add are of ranks that change no stable selector."""
    starting = {(block.type, block.first): block for block in reversed(page.blocks)}
    innermost = {line: block for block in page.blocks for line in range(block.first, block.last + 1)}
    ids: dict[Block, str] = {}
    names = {block: _own_names(block) for block in page.blocks}
    for line, type, element_id, anchors in placed:
        block = starting.get((type, line))
        if block and element_id:
            ids.setdefault(block, element_id)
        block = block or innermost.get(line, page.blocks[0])
        ranked = [(OTHER_ID, element_id), *((ALIAS if block.is_section else OTHER_ID, name) for name in anchors)]
        names[block] += ((rank, normal_form(name)) for rank, name in ranked if name)
    rows = (
        block._replace(id=ids.get(block), names=list(dict.fromkeys(names[block])))[2:]
        if block.id or names[block]
        else block[2:]
        for block in page.blocks
    )
    return page._replace(blocks=link_blocks(rows))


def _own_names(block: Block) -> list[tuple[int, str]]:
    """Return a block's names with their ranks, without the id that the parser made for it."""
    made_up = block.id if block.type in ("block:tab", "block:footnote") else None
    return [(rank, name) for rank, name in block.names if name != made_up]
