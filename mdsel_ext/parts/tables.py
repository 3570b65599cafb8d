"""The rows and cells of a table, split as Python-Markdown's extension `tables` splits them."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from mdsel_ext.model.block import Block
from mdsel_ext.model.page import Page
from mdsel_ext.parts.marks import Span

_TOKEN = re.compile(r"\\[\\|]|\\?`+|\|")


class TableLine(NamedTuple):
    """One of a table, less the margins of its containers."""

    number: int  # its index in the source
    text: str
    shift: int  # from an offset in the text to the same place in the source's line
    cells: list[Span]  # untrimmed; there may be more or fewer than the table has columns


def table_lines(page: Page, table: Block) -> list[TableLine]:
    """The header, the rule and the rows. None if the table is written as HTML, or its source was not found."""
    texts = page.lines_of(table)
    if not (table.placed and table.rows and len(texts) > 1 and re.fullmatch(r"[|: \t-]+", texts[1])):
        return []
    if len(texts) > 2 and len(texts) != len(table.rows) + 1:
        return []
    header = texts[0].strip(" \t")
    has_border = header.startswith("|") or _ends_in_a_pipe(header)
    return [
        TableLine(index, text, len(page.source.lines[index]) - len(text), cell_spans(text, has_border))
        for index, text in enumerate(texts, table.first)
    ]


def cell_spans(row: str, has_border: bool) -> list[Span]:
    """The outer pipes count only in a table whose header has one."""
    start, end = len(row) - len(row.lstrip(" \t")), len(row.rstrip(" \t"))
    if has_border and row.startswith("|", start):
        start += 1
    if has_border and _ends_in_a_pipe(row[start:end]):
        end -= 1
    pipes = [start - 1, *dividing_pipes(row, start, end), max(start, end)]
    return [(left + 1, right) for left, right in pairwise(pipes)]


def dividing_pipes(row: str, start: int, end: int) -> Iterator[int]:
    """Those that are neither escaped nor in code."""
    tokens = list(_TOKEN.finditer(row, start, end))
    runs: dict[int, list[int]] = defaultdict(list)
    for number, token in enumerate(tokens):
        runs[token[0].count("`")].append(number)
    code_stop = 0
    for number, token in enumerate(tokens):
        if number < code_stop:
            continue
        if token[0] == "|":
            yield token.start()
        # An escaped backtick opens nothing, though it can close.
        elif (length := token[0].count("`") - token[0].count("\\")) > 0:
            closing = bisect_right(runs[length], number)
            code_stop = runs[length][closing] + 1 if closing < len(runs[length]) else code_stop


def trimmed(text: str, span: Span) -> Span:
    cell = text[slice(*span)]
    start = span[0] + len(cell) - len(cell.lstrip(" \t"))
    return start, start + len(cell.strip(" \t"))


def _ends_in_a_pipe(text: str) -> bool:
    before = text[:-1]
    return text.endswith("|") and (len(before) - len(before.rstrip("\\"))) % 2 == 0
