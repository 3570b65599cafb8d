"""What new lines need at their left, to stand where a block does."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from mdsel_ext.model.block import Block
from mdsel_ext.model.page import Page
from mdsel_ext.text.margins import MARGIN_CHARS, QUOTE, strip_margins

_MARKER = re.compile(r"\s*(?:[-*+]|(\d+)([.)]))(?:[ \t]+|$)")


class Margin(NamedTuple):
    first: str  # of the block's first line, which may have the marker of an item, a footnote or a description
    rest: str

    def applied(self, line: str) -> str:
        return self.rest + line if line else self.rest.rstrip()


def margin_of(page: Page, block: Block) -> Margin:
    """In the author's own spaces and tabs."""
    if block.first > block.last:
        return Margin("", "")
    line = page.source.lines[block.first]
    inside = page.lines_of(block._replace(last=block.first))[0]
    first = (
        line.removesuffix(inside)
        if line.endswith(inside)
        else line.expandtabs(page.tab).removesuffix(inside.expandtabs(page.tab))
    )
    if not first.strip(MARGIN_CHARS):
        return Margin(first, first)
    rest = ""
    for margin in block.margins():
        inner = strip_margins(line, block.first, [margin], page.tab)
        taken, line = line[: len(line) - len(inner)], inner
        rest += taken if not taken.strip(MARGIN_CHARS) else "\t" if "\t" in taken else " " * page.tab
    return Margin(first, rest)


def inner_margin(page: Page, container: Block) -> Margin:
    """That of a new last child."""
    children = [child for child in page.children(container) if child.placed and child.first > container.first]
    rest = margin_of(page, container).rest
    if children:
        rest = margin_of(page, children[-1]).rest
    elif container.margin:
        rest += "> " if container.margin == QUOTE else " " * page.tab
    return Margin(rest, rest)


def starts_an_item(line: str) -> bool:
    return bool(_MARKER.match(line))


def as_item(page: Page, lines: Sequence[str], neighbour: Block, step: int) -> list[str]:
    """Text without a marker gets its neighbour's, or the number `step` after that."""
    found = _MARKER.match(page.lines_of(neighbour)[0])
    if starts_an_item(lines[0]) or not found:
        return list(lines)
    marker = found[0].replace(found[1], str(int(found[1]) + step)) if found[1] else found[0]
    return [marker.ljust(len(marker.rstrip()) + 1) + lines[0], *(line and " " * page.tab + line for line in lines[1:])]
