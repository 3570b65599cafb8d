"""Giving new lines the margin and the list marker that they need at a block's position.

A margin is the indentation, `>` marks and list markers that a block's containers put to the left of its lines. In
`> - Text`, the paragraph's margin is `> - `. Its later lines have spaces in place of the marker `- `.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from mdsel_ext.dialects.choice import dialect_of
from mdsel_ext.model.block import Block
from mdsel_ext.model.page import Page
from mdsel_ext.text.columns import FOOTNOTE_MARK
from mdsel_ext.text.margins import LIST_MARKER, MARGIN_CHARS, continuation, is_measured, strip_margins

_LIST_MARKER = re.compile(LIST_MARKER)


class Margin(NamedTuple):
    """A block's margin. `first` differs from `rest` only if it has a marker."""

    first: str  # The first line's margin, which may have the marker of an item, a footnote or a description.
    rest: str  # The margin of every other line.

    def applied(self, line: str) -> str:
        """Return the line with `rest` in front of it. A blank line gets no trailing whitespace."""
        return self.rest + line if line else self.rest.rstrip()


def margin_of(page: Page, block: Block) -> Margin:
    """Return a block's margin, with the spaces and tabs that the author used."""
    if block.first > block.last:  # The block has no lines.
        return Margin("", "")
    line = page.source.lines[block.first]
    content = page.lines_of(block._replace(last=block.first))[0]  # The same line without its margin.
    if line.endswith(content):
        first = line.removesuffix(content)
    else:  # The margin ends in the middle of a tab.
        first = line.expandtabs(page.tab).removesuffix(content.expandtabs(page.tab))
    if not first.strip(MARGIN_CHARS):
        return Margin(first, first)
    margins = block.margins()
    if is_measured(margins[0][0]) and not margins[0][0].startswith(FOOTNOTE_MARK):
        return Margin(first, re.sub(r"[^>\t]", " ", first))
    # On the following lines, each marker becomes indentation.
    rest = ""
    for container_margin in margins:
        remainder = strip_margins(line, block.first, [container_margin], page.tab)
        prefix, line = line[: len(line) - len(remainder)], remainder
        has_marker = bool(prefix.strip(MARGIN_CHARS))
        indent = "\t" if "\t" in prefix else continuation(container_margin[0], page.tab)
        rest += indent if has_marker else prefix
    return Margin(first, rest)


def inner_margin(page: Page, container: Block) -> Margin:
    """Return the margin for a block that is appended to this container."""
    children = [child for child in page.children(container) if child.placed and child.first > container.first]
    rest = margin_of(page, children[-1] if children else container).rest
    if container.margin and not children:
        rest += continuation(container.margin, page.tab, container.indent)
    return Margin(rest, rest)


def are_items_of(page: Page, list_block: Block, lines: Sequence[str]) -> bool:
    """Return whether lines start with an item of the same kind, numbered or not, as a list's last item."""
    items = list(page.children(list_block))
    own, new = _LIST_MARKER.match(page.lines_of(items[-1])[0]) if items else None, _LIST_MARKER.match(lines[0])
    return bool(own and new and bool(own["number"]) == bool(new["number"]))


def as_item(page: Page, lines: Sequence[str], neighbour: Block, number_step: int) -> list[str]:
    """Return the lines as a list item, in the style of the item `neighbour`.

    In a numbered list, the new item's number is the neighbour's plus `number_step`.
    """
    match = _LIST_MARKER.match(page.lines_of(neighbour)[0])
    if not match:
        return list(lines)
    marker = match[0]
    if number := match["number"]:
        marker = marker.replace(number, str(int(number) + number_step))
    if marker == marker.rstrip():  # An empty item has no space after its marker.
        marker += " "
    return dialect_of(page).as_item(lines, marker, page.tab)
