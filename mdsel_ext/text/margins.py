"""What a container puts to the left of its content, and how to take it off a line."""

import re
from collections.abc import Sequence

INDENT = "indent"  # the body of `!!! note` or `=== "Tab"`
QUOTE = "quote"  # `> `
ITEM = "item"  # a list or footnote marker on the first line, then indentation
DEFINE = "define"  # `: ` before each description, then indentation

# The margin and first line of each enclosing container, outermost first.
Margins = Sequence[tuple[str, int]]

# The characters that a margin of quotes and indentation is made of.
MARGIN_CHARS = "> \t"

FENCE = r"[> \t]*(`{3,}|~{3,})"
ITEM_MARKER = r"[ \t]*(?:\[\^[^\]]*\]:|\S+)[ \t]*"


def strip_margins(line: str, index: int, margins: Margins, tab: int) -> str:
    for margin, first in margins:
        marker = None
        if margin == QUOTE:
            marker = re.match(r"(?:[ \t]{0,3}> ?)?", line)
        elif margin == ITEM and index == first:
            marker = re.match(ITEM_MARKER, line)
        elif margin == DEFINE:
            marker = re.match(r" {0,3}[:*+-][ \t]+", line)
        line = line[marker.end() :] if marker else strip_columns(line, tab, tab)
    return line


def strip_columns(line: str, width: int, tab: int, characters: str = " \t") -> str:
    """Take up to `width` columns of these characters off the line."""
    if line.startswith(" " * width):
        return line[width:]
    column = 0
    for offset, character in enumerate(line):
        if column >= width or character not in characters:
            return " " * max(column - width, 0) + line[offset:]
        column += tab - column % tab if character == "\t" else 1
    return ""


def strip_fence_margin(lines: Sequence[str], tab: int) -> list[str] | None:
    """A fence's lines, less what stands left of its opening; None if the lines are no fence."""
    opening = re.match(FENCE, lines[0])
    if not opening:
        return None
    margin = lines[0][: opening.start(1)]
    if not margin:
        return list(lines)
    width = len(margin.expandtabs(tab))
    return [strip_columns(line, width, tab, MARGIN_CHARS if ">" in margin else " \t") for line in lines]
