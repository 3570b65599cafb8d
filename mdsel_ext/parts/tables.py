"""The rows and cells of a table, split in the same way as by Python-Markdown's `tables` extension."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from mdsel_ext.model.block import Block
from mdsel_ext.model.page import Page
from mdsel_ext.parts.marks import Span
from mdsel_ext.text.sequences import indexes_by_item

# An escaped backslash or pipe, a run of backticks whose first may be escaped, or a pipe.
_TOKEN = re.compile(r"\\[\\|]|\\?`+|\|")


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
    header = texts[0].strip(" \t")
    has_border = header.startswith("|") or _ends_in_a_pipe(header)
    return [
        TableLine(index, text, len(page.source.lines[index]) - len(text), cell_spans(text, has_border))
        for index, text in enumerate(texts, table.first)
    ]


def cell_spans(row: str, has_border: bool) -> list[Span]:
    """Return the span of each cell in a row, including its padding.

    `has_border` says whether the table's header has an outer pipe. Only then are a row's outer pipes left out.
    """
    start, end = len(row) - len(row.lstrip(" \t")), len(row.rstrip(" \t"))
    if has_border and row.startswith("|", start):
        start += 1
    if has_border and _ends_in_a_pipe(row[start:end]):
        end -= 1
    pipes = [start - 1, *dividing_pipes(row, start, end), max(start, end)]  # Both ends count as pipes.
    return [(left + 1, right) for left, right in pairwise(pipes)]


def dividing_pipes(row: str, start: int, end: int) -> Iterator[int]:
    """Yield the offsets of the pipes in `row[start:end]` that divide cells: those not escaped or in code spans."""
    tokens = list(_TOKEN.finditer(row, start, end))
    by_backticks = indexes_by_item(token[0].count("`") for token in tokens)  # Token numbers, by count of backticks.
    code_stop = 0  # The number of the first token after the latest code span.
    for number, token in enumerate(tokens):
        if number < code_stop:
            continue
        if token[0] == "|":
            yield token.start()
        # An escaped backtick cannot open a code span, although it can close one.
        elif (length := token[0].count("`") - token[0].count("\\")) > 0:
            same_length = by_backticks[length]
            closing = bisect_right(same_length, number)  # The next token with as many backticks closes the span.
            if closing < len(same_length):
                code_stop = same_length[closing] + 1


def trimmed(text: str, span: Span) -> Span:
    """Return the span without its leading and trailing spaces and tabs."""
    cell = text[slice(*span)]
    start = span[0] + len(cell) - len(cell.lstrip(" \t"))
    return start, start + len(cell.strip(" \t"))


def _ends_in_a_pipe(text: str) -> bool:
    """Return whether the text ends in a pipe that is not escaped."""
    before = text[:-1]
    backslashes = len(before) - len(before.rstrip("\\"))
    return text.endswith("|") and backslashes % 2 == 0
