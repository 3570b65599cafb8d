"""Keeping the link, footnote and abbreviation definitions of a replaced or deleted node if they are still used."""

import re
from collections.abc import Sequence

from mdsel_ext.model.block import Block
from mdsel_ext.model.page import Definition, Page
from mdsel_ext.parts import marks
from mdsel_ext.text.margins import MARGIN_CHARS, definition_margin, strip_columns
from mdsel_ext.text.words import one_line

# The start of a definition: `[label]:`, `[^label]:` or `*[label]:`. The groups are the star and the label.
_DEFINITION_START = re.compile(r"(?m)^[> \t]*(\*?)\[([^\[\]]+)\] ?:")


def with_kept_definitions(page: Page, block: Block, lines: Sequence[str]) -> list[str]:
    """Return the lines that replace a block, followed by those of its definitions that are still needed.

    A definition is needed if the new lines or the rest of the page use it, and the new lines do not redefine it.
    """
    text, span = "\n".join(lines), range(block.first, block.last + 1)
    redefined = {star + one_line(label).lower() for star, label in _DEFINITION_START.findall(text)}
    # The footnote that is itself being edited is not a candidate.
    inside = [item for item in page.definitions if item.first in span and item.first != block.footnote_start()]
    inside = [item for item in inside if _key(item) not in redefined]
    if not inside:
        return list(lines)
    labels = marks.labels_in(text)
    kept = {item for item in inside if _key(item) in labels or (item.kind == "abbreviation" and item.label in text)}
    runs = marks.marked_runs(page, 0, page.source.lines)
    uses = [(run.first, mark.definition) for run in runs for mark in run.marks if mark.form != marks.DEFINITION]
    # A footnote that is kept may use further definitions, so this repeats until it finds no more.
    while more := {
        used
        for index, used in uses
        if used in inside and used not in kept and (index not in span or page.definition_at.get(index) in kept)
    }:
        kept |= more
    result, last = list(lines), -2
    for definition in inside:
        if definition in kept and definition.first > last:
            result += [""] if result and definition.first > last + 1 else []
            result += _lines_of(page, block, definition)
            last = definition.last
    return result


def _key(definition: Definition) -> str:
    """Return a definition's label in lower case, after `^` for a footnote or `*` for an abbreviation."""
    return {"footnote": "^", "abbreviation": "*"}.get(definition.kind, "") + definition.label.lower()


def _lines_of(page: Page, block: Block, definition: Definition) -> list[str]:
    """Return a definition's lines without the margins of the containers that are removed with `block`."""
    lines = page.lines_of(block)[definition.first - block.first : definition.last + 1 - block.first]
    margin = definition_margin(lines[0])
    if re.fullmatch(" {0,3}", margin):
        return lines
    width = len(margin.expandtabs(page.tab))
    return [lines[0][len(margin) :], *(strip_columns(line, width, page.tab, MARGIN_CHARS) for line in lines[1:])]
