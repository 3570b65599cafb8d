"""Verifying the blocks that start among an edit's changed lines: the new ones, and those that only move a marker."""

from collections import Counter
from collections.abc import Sequence

from mdsel_ext.editing.verify.page_edit import PageEdit
from mdsel_ext.editing.verify.regions import file_lines
from mdsel_ext.editing.verify.side_effects import EDIT_ADVICE
from mdsel_ext.model.block import Block
from mdsel_ext.model.page import Page
from mdsel_ext.text.words import one_line


def require_same_container(edit: PageEdit, containers: Sequence[Block]) -> None:
    """Raise EDIT_SPILLS unless the new text of an edit's one region stays directly in one of some old nodes."""
    old, new, regions = edit
    start = regions.old[0].start
    expected = {_container(old, container, start) for container in containers}
    for block in regions.new_blocks(new):
        # A footnote belongs to no container.
        if block.placed and block.footnote_start() is None and _container(new, block, start) not in expected:
            reason = f"the new text would become {block.path} instead of staying directly in {containers[0].path}"
            advice = "Check its indentation, and any list marker or > at the start of its lines."
            if block.type == "block:item":
                advice += " The parser may join two lists that follow each other."
            raise edit.refusal(reason, advice)


def require_kept_blocks(edit: PageEdit, kept: Block) -> None:
    """Raise EDIT_SPILLS unless an old block that starts in a region, and all inside it, keep their type and text.

    Such a block has only gained or lost its container's marker.
    """
    old, new, regions = edit
    last_line = regions.shifted(max(file_lines(old, kept)[1] + 1, regions.old[-1].stop)) - 1
    near = (block for block in new.blocks[1:] if regions.new[0].start <= file_lines(new, block)[0] <= last_line)
    found = Counter(_content(new, block) for block in near)
    if Counter(_content(old, block) for block in (kept, *old.descendants(kept))) - found:
        raise edit.refusal(f"{kept.path}, outside the change, would parse differently", EDIT_ADVICE, kept)


def _content(page: Page, block: Block) -> tuple[str, str]:
    """Return a block's type and own text. In a list without blank lines, an item has its paragraph's text itself."""
    is_prose = block.type in ("block:paragraph", "block:item")
    text = one_line(page.own_text(block))
    return "prose" if is_prose and text else block.type, text


def _container(page: Page, block: Block, start: int) -> tuple[str, int] | None:
    """Return the type and first line of the innermost block, at or above this one, that starts before line `start`.

    Sections do not count, so the result is None for a block that is directly in a section.
    """
    for node in block.self_and_ancestors():
        if node.type.startswith("block") and (line := file_lines(page, node)[0]) < start:
            return node.type, line
    return None
