"""The rows and cells of a table, split by the rules of the page's dialect."""

import re
from typing import NamedTuple

from mdsel_ext.dialects.choice import dialect_of
from mdsel_ext.dialects.marks import Span
from mdsel_ext.model.block import Block
from mdsel_ext.model.page import Page


class TableLine(NamedTuple):
    """One source line of a table, split into cells."""

    number: int  # The line's index in `Source.lines`.
    text: str  # The line without the indentation and `>` marks of the table's containers.
    shift: int  # Add this to an offset in `text` to get the offset in the source line.
    cells: list[Span]  # The untrimmed cells in `text`. There may be more or fewer than the table has columns.


def table_lines(page: Page, table: Block) -> list[TableLine]:
    """Return a table's lines: the header, the separator and then the rows.

    The list is empty if the table is written as HTML, or if its source was not found or does not match its rows.
    """
    texts = page.lines_of(table)
    if not (table.placed and table.rows and len(texts) > 1 and re.fullmatch(r"[|: \t-]+", texts[1])):
        return []
    # `rows` lacks the separator line. A table with no body is exempt, because the parser gives it an empty row.
    if len(texts) > 2 and len(texts) != len(table.rows) + 1:
        return []
    dialect = dialect_of(page)
    return [
        TableLine(index, text, len(page.source.lines[index]) - len(text), dialect.cell_spans(text, texts[0]))
        for index, text in enumerate(texts, table.first)
    ]


def trimmed(text: str, span: Span) -> Span:
    """Return the span without its leading and trailing spaces and tabs."""
    cell = text[slice(*span)]
    start = span[0] + len(cell) - len(cell.lstrip(" \t"))
    return start, start + len(cell.strip(" \t"))
