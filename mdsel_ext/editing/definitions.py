"""Keeping the link, footnote and abbreviation definitions of a replaced or deleted node if they are still used."""

import re
from collections.abc import Sequence

from mdsel_ext.dialects import marks
from mdsel_ext.model.block import Block
from mdsel_ext.model.page import Definition, Page
from mdsel_ext.parts.scanning import labels_in, marked_runs
from mdsel_ext.text.margins import MARGIN_CHARS, definition_margin, strip_columns
from mdsel_ext.text.words import one_line

# The start of a definition: `[label]:`, `[^label]:` or `*[label]:`. The groups are the star and the label.
DEFINITION_START = re.compile(r"(?m)^[> \t]*(\*?)\[([^\[\]]+)\] ?:")


def with_kept_definitions(page: Page, block: Block, lines: Sequence[str]) -> list[str]:
    """Return the lines that replace a block, followed by those of its definitions that are still needed.

    A definition is needed if the new lines or the rest of the page use it, and the new lines do not redefine it.
    """
    new_text = "\n".join(lines)
    redefined = {star + one_line(label).lower() for star, label in DEFINITION_START.findall(new_text)}
    candidates = [
        definition
        for definition in page.definitions
        if block.first <= definition.first <= block.last
        and definition.first != block.footnote_start()  # That is the footnote which is itself being edited.
        and key_of(definition) not in redefined
    ]
    if not candidates:
        return list(lines)
    needed = _still_used(page, block, new_text, candidates)
    result = list(lines)
    previous: Definition | None = None
    for definition in candidates:
        is_nested = previous and definition.first <= previous.last  # Its lines were copied with a footnote's.
        if definition in needed and not is_nested:
            is_adjacent = previous and definition.first == previous.last + 1
            if result and not is_adjacent:
                result.append("")
            own_lines = page.lines_of(block)[definition.first - block.first : definition.last + 1 - block.first]
            result += without_margin(page, own_lines)
            previous = definition
    return result


def _still_used(page: Page, block: Block, new_text: str, candidates: list[Definition]) -> set[Definition]:
    """Return the candidates that the page would use after `new_text` has replaced the block."""
    labels = labels_in(page, new_text)
    needed = {
        definition
        for definition in candidates
        if key_of(definition) in labels or (definition.kind == "abbreviation" and definition.label in new_text)
    }
    # Each reference in the page, as the line index of its paragraph and the definition that it uses.
    runs = marked_runs(page, 0, page.source.lines)
    uses = [(run.first, mark.definition) for run in runs for mark in run.marks if mark.form != marks.DEFINITION]

    def survives(index: int) -> bool:
        return not block.first <= index <= block.last or page.definition_at.get(index) in needed

    # A footnote that is kept may use further definitions, so this repeats until it finds no more.
    while more := {used for index, used in uses if used in candidates and used not in needed and survives(index)}:
        needed |= more
    return needed


def key_of(definition: Definition) -> str:
    """Return a definition's label in lower case, after `^` for a footnote or `*` for an abbreviation."""
    return {"footnote": "^", "abbreviation": "*"}.get(definition.kind, "") + definition.label.lower()


def without_margin(page: Page, lines: list[str]) -> list[str]:
    """Return a definition's lines without the indentation and `>` marks of the containers that it was in."""
    margin = definition_margin(lines[0])
    if re.fullmatch(" {0,3}", margin):  # A definition outside any container may be indented this far.
        return lines
    width = len(margin.expandtabs(page.tab))
    return [lines[0][len(margin) :], *(strip_columns(line, width, page.tab, MARGIN_CHARS) for line in lines[1:])]
