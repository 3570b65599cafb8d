"""Margins that are measured in columns, as CommonMark measures them. `margins.py` has the other kinds of margin.

There, the content of `- a` starts at column 2 and that of `10. a` at column 4, and the item's later lines must be
indented as far. A tab advances to the next multiple of four columns, so a margin can end in the middle of a tab.
"""

import re
from collections.abc import Sequence

TAB = 4
# The kinds of margin. A quote's takes `>` and one optional space. The others have their width after the colon.
QUOTE_MARK = "quote:2"
FOOTNOTE_MARK = "footnote:"

_QUOTE = re.compile(r" *> ?")  # markdown-it-py lets a quote go on at any indentation.
_LIST_MARKER = re.compile(r"( *)([-+*]|\d{1,9}[.)])( *)")
_FOOTNOTE_LABEL = re.compile(r".*?\[\^[^\]]*\]: *(?:\[\^[^\]]*\]: *)*")


def item_margin(line: str) -> str:
    """Return the margin of the list item that starts in a line, which has no tabs and no other container's margin."""
    marker = _LIST_MARKER.match(line)
    if marker is None:  # The parser has measured some tabs in another way. Two columns is the usual width.
        return "item:2"
    # If the marker is alone on its line, or indented code follows it, the content starts after one space.
    has_usual_gap = len(marker[3]) <= TAB and marker.end() < len(line)
    return f"item:{marker.end() if has_usual_gap else marker.end(2) + 1}"


def strip_measured(line: str, index: int, margins: Sequence[tuple[str, int]], indent: int = 0) -> str:
    """Remove the margins from a line, and then up to `indent` columns of indentation. See `strip_margins`."""
    expanded, column = line.expandtabs(TAB), 0
    for kind, first_index in margins:
        if kind == QUOTE_MARK:
            column = mark.end() if (mark := _QUOTE.match(expanded, column)) else column
        elif kind.startswith(FOOTNOTE_MARK):
            column = _after_footnote_margin(expanded, int(kind.partition(":")[2]), index == first_index)
        elif index != first_index:
            column = _after_spaces(expanded, column, int(kind.partition(":")[2]))
        else:
            column += int(kind.partition(":")[2])
    column = _after_spaces(expanded, column, indent)
    return line[column:] if "\t" not in line else _from_column(line, column)


def _after_footnote_margin(line: str, width: int, is_first: bool) -> int:
    """Return where a footnote's content starts. Its margin includes those of the containers that it is written in."""
    if is_first:
        return label.end() if (label := _FOOTNOTE_LABEL.match(line)) else 0
    outer = line[: width - TAB]
    return _after_spaces(line, len(outer) - len(outer.lstrip("> ")), TAB)


def _after_spaces(line: str, column: int, most: int) -> int:
    window = line[column : column + most]
    return column + len(window) - len(window.lstrip(" "))


def _from_column(line: str, column: int) -> str:
    """Return a line from a column on. If that is inside a tab, the rest of the indentation becomes spaces."""
    reached = 0
    for offset, character in enumerate(line):
        if reached == column:
            return line[offset:]
        reached += TAB - reached % TAB if character == "\t" else 1
        if reached > column:
            content = line[offset:].lstrip(" \t")
            return line[: len(line) - len(content)].expandtabs(TAB)[column:] + content
    return ""
