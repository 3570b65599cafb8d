"""Edits to the lines of a page's source, and the margins and blank lines that keep new Markdown in its place.

A margin is what containers put to the left of a line: indentation, `>` and list markers.
"""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from mdsel_ext.model.block import Block
from mdsel_ext.model.page import Definition, Page
from mdsel_ext.model.source import Source
from mdsel_ext.text.margins import MARGIN_CHARS, QUOTE, Margins, definition_margin, strip_columns, strip_margins

_LIST_OR_DEFINITION = re.compile(r"(?:-|\d+\.) |.*\n:   ")


class LineEdit(NamedTuple):
    """A replacement of the source lines from index `first` up to, but not including, `stop`."""

    first: int
    stop: int
    lines: list[str]
    keeps_block: bool = False  # Whether the first new line is the old one with other words.

    @property
    def has_text(self) -> bool:
        """Whether the new lines contain anything besides margins."""
        return any(line.strip(MARGIN_CHARS) for line in self.lines)


def in_source_order(edits: Iterable[LineEdit]) -> list[LineEdit]:
    """Sort edits. Among those that start on one line, insertions come first, and the others keep their order."""
    return sorted(edits, key=lambda edit: (edit.first, edit.first < edit.stop))


def edited(source: Source, edits: Sequence[LineEdit]) -> tuple[Source, list[int | None]]:
    """Apply sorted edits. Return the new source, and for each of its lines the old index, or None for a new line."""
    lines: list[str] = []
    origins: list[int] = []  # The line number in the file of each of `lines`.
    old_indexes: list[int | None] = []
    copy_from = 0
    for first, stop, new_lines, keeps_block in (*edits, LineEdit(len(source.lines), len(source.lines), [])):
        neighbours = [*source.lines[first - 1 : first], *source.lines[stop : stop + 1]]
        # When lines between two blank lines are deleted, delete one of the blank lines too.
        if not new_lines and stop < source.body_stop and not "".join(neighbours).strip():
            stop += 1
        # New lines get the number of the first line that they replace. Inserted ones get that of the line before.
        line_number = source.origins[max(min(first, stop - 1), 0)] if source.origins else 1
        lines += [*source.lines[copy_from:first], *new_lines]
        origins += [*source.origins[copy_from:first], *[line_number] * len(new_lines)]
        old_indexes += [*range(copy_from, first), *[first if keeps_block else None] * len(new_lines)]
        copy_from = max(copy_from, stop)
    body_stop = source.body_stop + len(lines) - len(source.lines)
    return source._replace(lines=lines, origins=origins, body_stop=body_stop, has_made_ids=True), old_indexes


def deleting(source: Source, indexes: Iterable[int]) -> list[LineEdit]:
    """Return the edits that delete the lines at these ascending indexes, and the blank lines between two of them."""
    edits: list[LineEdit] = []
    for index in indexes:
        if edits and not any(line.strip() for line in source.lines[edits[-1].stop : index]):
            edits[-1] = edits[-1]._replace(stop=index + 1)
        else:
            edits.append(LineEdit(index, index + 1, []))
    return edits


def margins_inside(block: Block) -> Margins:
    """Return the margins of a container's content."""
    return [*block.margins(), *([(block.margin, block.first)] if block.margin else [])]


def written_margin(page: Page, index: int, margins: Margins) -> str:
    """Return the margins of a source line as they are written, with any list markers."""
    line = page.source.lines[index]
    return line[: max(len(line) - len(strip_margins(line, index, margins, page.tab)), 0)]


def has_marker(page: Page, index: int, margins: Margins) -> bool:
    """Return whether a source line also starts an item, a footnote or a description among these containers."""
    return bool(written_margin(page, index, margins).strip(MARGIN_CHARS))


def replacing(
    page: Page,
    first: int,
    stop: int,
    markdown: str,
    margins: Margins,
    is_tight: bool = False,
    definitions: Iterable[Definition] = (),
) -> LineEdit:
    """Return the edit that puts Markdown, which may be empty, in place of some lines, inside the same containers.

    A marker on the first line stays. Blank lines keep the Markdown apart from its neighbours, unless `is_tight`.
    `definitions` are among the old lines, and are written again after the Markdown.
    """
    source = page.source.lines
    margin = "".join("> " if kind == QUOTE else " " * page.tab for kind, _ in margins)
    lines = [margin + line if line else margin.rstrip() for line in markdown.split("\n")] if markdown else []
    starts_a_container = bool(lines) and first < stop and has_marker(page, first, margins)
    if starts_a_container and _LIST_OR_DEFINITION.match(markdown):  # These cannot start on the line of a marker.
        lines[:0] = [written_margin(page, first, margins), margin.rstrip()]
    elif starts_a_container:
        lines[0] = written_margin(page, first, margins) + markdown.partition("\n")[0]
    for definition in definitions:
        width = len(definition_margin(source[definition.first]).expandtabs(page.tab))
        kept = (
            strip_columns(line, width, page.tab, MARGIN_CHARS)
            for line in source[definition.first : definition.last + 1]
        )
        lines += [margin.rstrip()] * bool(lines) + [(margin + line).rstrip() for line in kept]
    blank = [margin.rstrip()]
    before = blank if first > 0 and source[first - 1].strip(MARGIN_CHARS) and not starts_a_container else []
    after = blank if stop < len(source) and source[stop].strip(MARGIN_CHARS) else []
    if is_tight:
        return LineEdit(first, stop, [*lines, *(after if blank[0] in lines else [])])
    if not lines:
        return LineEdit(first, stop, blank if before and after else [])
    return LineEdit(first, stop, [*before, *lines, *after])
