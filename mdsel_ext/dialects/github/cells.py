"""Splitting a table's row into cells as GitHub does. Unlike in Python-Markdown, a pipe divides even a code span."""

import re
from itertools import pairwise

from mdsel_ext.dialects.marks import Span

DIVIDING_PIPE = re.compile(r"(?<!\\)\|")


def cell_spans(row: str) -> list[Span]:
    """Return the span of each cell in a row, including its padding. Each row may have outer pipes or lack them."""
    start, end = len(row) - len(row.lstrip(" \t")), len(row.rstrip(" \t"))
    pipes = [pipe.start() for pipe in DIVIDING_PIPE.finditer(row)]
    if not pipes or pipes[0] != start:
        pipes.insert(0, start - 1)
    if pipes[-1] != end - 1 or len(pipes) == 1:
        pipes.append(end)
    return [(left + 1, right) for left, right in pairwise(pipes)]
