"""Removing margins: the indentation, `>` marks and list markers that containers put to the left of a line."""

import re
from collections.abc import Sequence

from mdsel_ext.text.columns import strip_measured

# The kinds of margin, as stored in `Block.margin`. These are one level of indentation wide. `columns.py` has the
# "measured" kinds, which end in their own width, such as `item:3`.
INDENT = "indent"  # Indentation alone, as in the body of `!!! note` or `=== "Tab"`.
QUOTE = "quote"  # `> ` on each line.
ITEM = "item"  # A list or footnote marker on the first line, and indentation on the others.
DEFINE = "define"  # `: ` before each description of a definition list, and indentation on the other lines.

# For each enclosing container, outermost first: its kind of margin and the index of its first source line.
Margins = Sequence[tuple[str, int]]

# The characters that a margin of quotes and indentation is made of.
MARGIN_CHARS = "> \t"

# A code fence (group 1) after any margin.
FENCE = r"[> \t]*(`{3,}|~{3,})"
# The marker on an item's first line, such as `-`, `1.` or `[^note]:`, with the whitespace around it.
ITEM_MARKER = r"[ \t]*(?:\[\^[^\]]*\]:|\S+)[ \t]*"
# The marker of a list item, with the whitespace around it.
LIST_MARKER = r"\s*(?:[-*+]|(?P<number>\d+)[.)])(?:[ \t]+|$)"


def is_measured(kind: str) -> bool:
    return ":" in kind


def has_item_marker(kind: str) -> bool:
    """Return whether a kind of margin has a list's or a footnote's marker on its first line."""
    return kind.startswith((ITEM, "footnote"))


def continuation(kind: str, tab: int, indent: int = 0) -> str:
    """Return what a kind of margin puts before a line that has no marker. `indent` columns are there already."""
    return "> " if kind.startswith(QUOTE) else " " * (int(kind.partition(":")[2] or tab) - indent)


def strip_margins(line: str, index: int, margins: Margins, tab: int) -> str:
    """Remove each container's margin from a line, outermost first.

    `index` is the line's index in the source. It is needed because only an item's first line has the marker. `tab` is
    the width of one level of indentation, which is what a line without a marker loses.
    """
    if margins and is_measured(margins[0][0]):
        return strip_measured(line, index, margins)
    for kind, first_index in margins:
        marker = None
        if kind == QUOTE:
            marker = re.match(r"(?:[ \t]{0,3}> ?)?", line)
        elif kind == ITEM and index == first_index:
            marker = re.match(ITEM_MARKER, line)
        elif kind == DEFINE:
            marker = re.match(r" {0,3}[:*+-][ \t]+", line)
        line = line[marker.end() :] if marker else strip_columns(line, tab, tab)
    return line


def strip_columns(line: str, width: int, tab: int, characters: str = " \t") -> str:
    """Remove up to `width` columns of leading `characters` from a line. Tab stops are `tab` columns apart."""
    if line.startswith(" " * width):
        return line[width:]
    column = 0
    for offset, character in enumerate(line):
        if column >= width or character not in characters:
            # If a tab reached past `width`, its remaining columns become spaces.
            return " " * max(column - width, 0) + line[offset:]
        column += tab - column % tab if character == "\t" else 1
    return ""


def definition_margin(line: str) -> str:
    """Return the text to the left of the `[` or `*[` that starts a link, footnote or abbreviation definition."""
    return re.split(r"\*?\[", line, maxsplit=1)[0]


def strip_fence_margin(lines: Sequence[str], tab: int) -> list[str] | None:
    """Remove the margin of the opening fence from every line. Return None if the first line is not a fence."""
    opening = re.match(FENCE, lines[0])
    if not opening:
        return None
    margin = lines[0][: opening.start(1)]
    if not margin:
        return list(lines)
    width = len(margin.expandtabs(tab))
    return [strip_columns(line, width, tab, MARGIN_CHARS if ">" in margin else " \t") for line in lines]
