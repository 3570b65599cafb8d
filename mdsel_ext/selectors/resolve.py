"""Following a selector's segments through one page."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence

from mdsel_ext.model.block import Block
from mdsel_ext.model.page import Page
from mdsel_ext.selectors.syntax import Segment
from mdsel_ext.text.words import normal_form, one_line


def resolve(page: Page, segments: Sequence[Segment], scope: Block | None = None) -> list[Block]:
    picked, followed = follow(page, segments, scope)
    return picked if followed == len(segments) else []


def follow(page: Page, segments: Sequence[Segment], scope: Block | None = None) -> tuple[list[Block], int]:
    """The last blocks that were picked, and how many of the segments led to them."""
    picked = [scope or page.blocks[0]]
    for followed, segment in enumerate(segments):
        numbers = {number for block in picked for number in _pick(page, segment, block)}
        if not numbers:
            return picked, followed
        picked = [page.blocks[number] for number in sorted(numbers)]
    return picked, len(segments)


def within(numbers: Sequence[int], scope: Block) -> range:
    """The places in `numbers` of the descendants of `scope`."""
    return range(bisect_left(numbers, scope.number + 1), bisect_left(numbers, scope.stop))


def candidates(page: Page, segment: Segment, scope: Block) -> list[int]:
    """What the segment matches under `scope`, before its index applies."""
    return [numbers[place] for numbers, places in _runs(page, segment, scope) for place in places]


def field_of(page: Page, block: Block, field: str) -> str | None:
    value = page.text_of(block) if field == "text" else getattr(block, field)
    return None if value is None else fold(value)


def fold(text: str) -> str:
    return normal_form(one_line(text)).casefold()


def _pick(page: Page, segment: Segment, scope: Block) -> list[int]:
    pick = 0 if segment.pick is None and segment.kind == "#" else segment.pick
    if not isinstance(pick, int):
        return candidates(page, segment, scope)[slice(*pick or (None,))]
    # One of many costs no more than one of few.
    runs = _runs(page, segment, scope)
    if pick < 0:
        pick += sum(len(places) for _, places in runs)
    for numbers, places in runs:
        if 0 <= pick < len(places):
            return [numbers[places[pick]]]
        pick -= len(places)
    return []


def _runs(page: Page, segment: Segment, scope: Block) -> list[tuple[Sequence[int], Sequence[int]]]:
    """The matches, as sorted lists of block numbers with the places in each that count."""
    if segment.kind == "document":
        return [([0], [] if scope.parent else [0])]
    if segment.kind == "#":
        # The document is nobody's descendant, but has the aliases that its front matter lists.
        return [
            (numbers, within(numbers, scope) if scope.parent else range(len(numbers)))
            for numbers in page.named.get(segment.name, ())
        ]
    numbers = page.numbers.get("heading" if segment.kind == "section" else segment.kind, [])
    places: Sequence[int] = within(numbers, scope)
    for field, operator, value in segment.filters:
        wanted = fold(value)
        values = ((place, field_of(page, page.blocks[numbers[place]], field)) for place in places)
        places = [at for at, has in values if has is not None and (wanted == has if operator == "=" else wanted in has)]
    return [(numbers, places)]
