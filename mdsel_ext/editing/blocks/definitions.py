"""The definitions in a node that must outlive it, as the rest of the page or the new text uses them."""

import re
from collections.abc import Sequence

from mdsel_ext.model.block import Block
from mdsel_ext.model.page import Definition, Page
from mdsel_ext.parts import marks
from mdsel_ext.text.margins import MARGIN_CHARS, strip_columns
from mdsel_ext.text.words import one_line

_DEFINED = re.compile(r"(?m)^[> \t]*(\*?)\[([^\[\]]+)\] ?:")


def with_kept_definitions(page: Page, block: Block, lines: Sequence[str]) -> list[str]:
    """`lines` are to take the block's place."""
    text, own = "\n".join(lines), block.footnote_start()
    redefined = {star + one_line(label).lower() for star, label in _DEFINED.findall(text)}
    inside = [
        found
        for found in page.definitions
        if block.first <= found.first <= block.last and found.first != own and _key(found) not in redefined
    ]
    if not inside:
        return list(lines)
    labels = {one_line(label).lower() for label in marks.LABEL.findall(text)}
    kept = {
        found for found in inside if _key(found) in labels or (found.kind == "abbreviation" and found.label in text)
    }
    runs = marks.marked_runs(page, 0, page.source.lines)
    uses = [(run.first, mark.definition) for run in runs for mark in run.marks if mark.form != marks.DEFINITION]
    # A footnote that stays may use more.
    while more := {
        used
        for index, used in uses
        if used in inside
        and used not in kept
        and (not block.first <= index <= block.last or page.definition_at.get(index) in kept)
    }:
        kept |= more
    result, last = list(lines), -2
    for found in (found for found in inside if found in kept):
        if found.first > last:
            result += [""] if result and found.first > last + 1 else []
            result += _lines_of(page, block, found)
            last = found.last
    return result


def _key(definition: Definition) -> str:
    return {"footnote": "^", "abbreviation": "*"}.get(definition.kind, "") + definition.label.lower()


def _lines_of(page: Page, block: Block, definition: Definition) -> list[str]:
    """Less the margins of the containers that go."""
    lines = page.lines_of(block)[definition.first - block.first : definition.last + 1 - block.first]
    margin = re.split(r"\*?\[", lines[0], maxsplit=1)[0]
    if re.fullmatch(" {0,3}", margin):
        return lines
    width = len(margin.expandtabs(page.tab))
    return [lines[0][len(margin) :], *(strip_columns(line, width, page.tab, MARGIN_CHARS) for line in lines[1:])]
