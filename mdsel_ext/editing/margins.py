"""Giving new lines the margin and the list marker that they need at a block's position."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from mdsel_ext.model.block import Block
from mdsel_ext.model.page import Page
from mdsel_ext.text.margins import MARGIN_CHARS, QUOTE, strip_margins

_LIST_MARKER = re.compile(r"\s*(?:[-*+]|(?P<number>\d+)[.)])(?:[ \t]+|$)")


class Margin(NamedTuple):
    """The text that a block's containers put to the left of its lines."""

    first: str  # The first line's margin, which may have the marker of an item, a footnote or a description.
    rest: str  # The margin of every other line.

    def applied(self, line: str) -> str:
        """Return the line with `rest` in front of it. A blank line gets no trailing whitespace."""
        return self.rest + line if line else self.rest.rstrip()


def margin_of(page: Page, block: Block) -> Margin:
    """Return a block's margin, with the spaces and tabs that the author used."""
    if block.first > block.last:
        return Margin("", "")
    line = page.source.lines[block.first]
    content = page.lines_of(block._replace(last=block.first))[0]
    if line.endswith(content):
        first = line.removesuffix(content)
    else:
        first = line.expandtabs(page.tab).removesuffix(content.expandtabs(page.tab))
    if not first.strip(MARGIN_CHARS):
        return Margin(first, first)
    # On the following lines, each marker becomes one level of indentation.
    rest = ""
    for margin in block.margins():
        inner = strip_margins(line, block.first, [margin], page.tab)
        prefix, line = line[: len(line) - len(inner)], inner
        rest += prefix if not prefix.strip(MARGIN_CHARS) else "\t" if "\t" in prefix else " " * page.tab
    return Margin(first, rest)


def inner_margin(page: Page, container: Block) -> Margin:
    """Return the margin for a block that is appended to this container."""
    children = [child for child in page.children(container) if child.placed and child.first > container.first]
    rest = margin_of(page, children[-1] if children else container).rest
    if container.margin and not children:
        rest += "> " if container.margin == QUOTE else " " * page.tab
    return Margin(rest, rest)


def starts_an_item(line: str) -> bool:
    return bool(_LIST_MARKER.match(line))


def as_item(page: Page, lines: Sequence[str], neighbour: Block, step: int) -> list[str]:
    """Return the lines as a list item, with the marker of the item `neighbour` unless they already have one.

    In a numbered list, the new item's number is the neighbour's plus `step`.
    """
    match = _LIST_MARKER.match(page.lines_of(neighbour)[0])
    if starts_an_item(lines[0]) or not match:
        return list(lines)
    marker = match[0].replace(match["number"], str(int(match["number"]) + step)) if match["number"] else match[0]
    return [marker.ljust(len(marker.rstrip()) + 1) + lines[0], *(line and " " * page.tab + line for line in lines[1:])]
