"""Protecting code in an edit: a fence that did not parse, and a code block that the new text turns into prose."""

import re
from collections.abc import Iterator

from mdsel_ext.editing.verify.page_edit import PageEdit
from mdsel_ext.editing.verify.regions import file_lines
from mdsel_ext.errors import MdselError
from mdsel_ext.model.block import Block, heading_level
from mdsel_ext.model.page import Page
from mdsel_ext.parsing.fences import misread_lines, unparsed_fences
from mdsel_ext.text.margins import MARGIN_CHARS


def require_no_misread_fence(page: Page, node: Block) -> None:
    """Raise NOT_EDITABLE if a fence that did not parse makes a node end elsewhere than its author meant."""
    block, lines = page.blocks[node.number], page.source.lines
    for indexes, prose in misread_lines(page) if block.parent else ():
        if indexes.stop <= block.first or block.last < indexes.start:
            continue
        # The root ends at any heading, and a section at one of its own level or above.
        level = 6 if block.type == "root" else heading_level(block.type)
        hashes = (re.match("#*", lines[index]) for between in prose for index in between)
        hides_its_end = any(found and 0 < len(found[0]) <= level for found in hashes)
        if hides_its_end or indexes.start < block.first or block.last + 1 < indexes.stop:
            message = (
                f"The line {lines[indexes.start].strip(MARGIN_CHARS)[:80]} did not parse as a code fence, so "
                f"{node.path} does not cover the lines that it seems to, and an edit could remove other text. Correct "
                "the fence first, in the file or with the options `old` and `new`."
            )
            raise MdselError(
                "NOT_EDITABLE", message, file=page.provenance.file_path, line=page.line_number(indexes.start)
            )


def lost_code_warnings(edit: PageEdit, replaced: Block | None) -> Iterator[str]:
    """Yield a warning for each code block that the edit turns into something else, and for a fence that fails."""
    old, new, regions = edit
    path, lines = old.provenance.file_path, new.source.lines
    changed = [index for index, line in enumerate(new.source.origins) if regions.has_new(line)]
    is_code = {index: new.verbatim_line_types.get(index) == "block:code" for index in changed}
    code = {lines[index].strip(MARGIN_CHARS) for index in changed if is_code[index]}
    prose = {lines[index].strip(MARGIN_CHARS) for index in changed} - code
    problem = "is no longer a code block. If it should be one, write its fences or its indentation in the new text."
    for block in old.blocks_of("block:code"):
        if regions.overlaps_old(*file_lines(old, block)):
            own = {line.strip(MARGIN_CHARS) for line in old.text_of(block).split("\n")} - {""}
            if (block is replaced and not code) or 2 * len(own & prose) > len(own):
                yield f"{path}:{block.lines[0]}: {block.path} {problem}"
    failing = unparsed_fences(new)
    if len(failing) > len(unparsed_fences(old)):
        index = next((index for index in failing if index in is_code), failing[0])
        problem = "does not parse as a code fence. Check its options, its indentation and its closing fence."
        yield f"{path}:{new.line_number(index)}: The line {lines[index].strip(MARGIN_CHARS)[:80]} {problem}"
