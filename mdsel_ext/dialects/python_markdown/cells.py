"""Splitting a table's row into cells, in the same way as Python-Markdown's `tables` extension."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import pairwise

from mdsel_ext.dialects.marks import Span
from mdsel_ext.text.sequences import indexes_by_item

# An escaped backslash or pipe, a run of backticks whose first may be escaped, or a pipe.
_TOKEN = re.compile(r"\\[\\|]|\\?`+|\|")


def cell_spans(row: str, has_border: bool) -> list[Span]:
    """Return the span of each cell in a row, including its padding.

    `has_border` says whether the table's header has an outer pipe. Only then are a row's outer pipes left out.
    """
    start, end = len(row) - len(row.lstrip(" \t")), len(row.rstrip(" \t"))
    if has_border and row.startswith("|", start):
        start += 1
    if has_border and ends_in_a_pipe(row[start:end]):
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


def ends_in_a_pipe(text: str) -> bool:
    """Return whether the text ends in a pipe that is not escaped."""
    before = text[:-1]
    backslashes = len(before) - len(before.rstrip("\\"))
    return text.endswith("|") and backslashes % 2 == 0
