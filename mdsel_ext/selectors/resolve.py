"""Following a selector's segments through one page.

`#pip/block:code[0]` has two segments. Each is matched against the descendants of the nodes that the one before it
selected. The node that is being searched is the `scope`.
"""

import re
from bisect import bisect_left
from collections.abc import Callable, Sequence

from mdsel_ext.model.block import PART_TYPES, Block, Part, order_of
from mdsel_ext.model.page import Page
from mdsel_ext.selectors.syntax import Segment
from mdsel_ext.text.words import normal_form, one_line


def resolve(page: Page, segments: Sequence[Segment], scope: Block | None = None) -> list[Block]:
    """Return the nodes that the segments select in tree order, starting from `scope` or else from the document."""
    picked, followed = follow(page, segments, scope)
    return picked if followed == len(segments) else []


def follow(page: Page, segments: Sequence[Segment], scope: Block | None = None) -> tuple[list[Block], int]:
    """Follow the segments as far as they match. Return the last nodes reached, and the number of segments followed."""
    picked = [scope or page.blocks[0]]
    for followed, segment in enumerate(segments):
        matches = dict.fromkeys(node for block in picked for node in _pick(page, segment, block))
        if not matches:
            return picked, followed
        picked = sorted(matches, key=order_of)
    return picked, len(segments)


def within(numbers: Sequence[int], scope: Block) -> range:
    """Return the indexes in `numbers`, a sorted list of block numbers, of the descendants of `scope`."""
    return range(bisect_left(numbers, scope.number + 1), bisect_left(numbers, scope.stop))


def candidates(page: Page, segment: Segment, scope: Block) -> list[Block]:
    """Return the nodes inside `scope` that match the segment, ignoring its index or slice."""
    return [node_at(index) for node_at, indexes in _match_groups(page, segment, scope) for index in indexes]


def field_of(page: Page, block: Block, field: str) -> str | None:
    """Return a node's value for a filter field, normalised by `fold`, or None if the node has no such value."""
    if field == "url":
        value = block.content.url if isinstance(block, Part) else None
    else:
        value = page.text_of(block) if field == "text" else getattr(block, field)
    return None if value is None else fold(value)


def fold(text: str) -> str:
    """Normalise text for comparison: collapse whitespace, convert to Unicode NFC and fold case."""
    return normal_form(one_line(text)).casefold()


def _pick(page: Page, segment: Segment, scope: Block) -> list[Block]:
    """Return the nodes inside `scope` that the segment selects. `#name` without an index selects only the first."""
    pick = 0 if segment.pick is None and segment.kind == "#" else segment.pick
    if not isinstance(pick, int):
        start, stop = pick or (None, None)
        return candidates(page, segment, scope)[start:stop]
    # A single index is looked up directly, so that the cost does not grow with the number of matches.
    groups = _match_groups(page, segment, scope)
    if pick < 0:
        pick += sum(len(indexes) for _, indexes in groups)
    for node_at, indexes in groups:
        if 0 <= pick < len(indexes):
            return [node_at(indexes[pick])]
        pick -= len(indexes)
    return []


def _match_groups(page: Page, segment: Segment, scope: Block) -> list[tuple[Callable[[int], Block], Sequence[int]]]:
    """Return the segment's matches, ignoring its index, as groups of (lookup function, indexes).

    Calling a group's function with each of its indexes returns the nodes, so a caller can count matches or pick one
    without listing them all. `#name` has one group for each rank of name (explicit ids, slugs, other ids, aliases).
    Other segments have a single group.
    """

    def among(numbers: Sequence[int]) -> Callable[[int], Block]:
        """Return a function that maps an index in `numbers` to its block."""
        return lambda index: page.blocks[numbers[index]]

    if segment.kind == "document":  # It is block 0, and is not inside any other scope.
        return [(among([0]), [] if scope.parent else [0])]
    if segment.kind == "#":
        # The document is not its own descendant, but `#name` must match the aliases that its front matter lists.
        return [
            (among(numbers), within(numbers, scope) if scope.parent else range(len(numbers)))
            for numbers in page.named.get(segment.name, ())
        ]
    indexes: Sequence[int]
    if segment.kind in PART_TYPES:
        from mdsel_ext.parts.index import parts_of

        parts, indexes = parts_of(page, segment.kind).under(scope)
        node_at: Callable[[int], Block] = parts.__getitem__
    else:
        numbers = page.numbers.get("heading" if segment.kind == "section" else segment.kind, [])
        node_at, indexes = among(numbers), within(numbers, scope)
    for field, operator, value in segment.filters:
        wanted = fold(value)
        indexes = [at for at in indexes if _passes_filter(field_of(page, node_at(at), field), operator, wanted)]
    return [(node_at, indexes)]


def _passes_filter(value: str | None, operator: str, wanted: str) -> bool:
    """Return whether a field's value passes a filter. A missing value passes only `!=`."""
    if operator == "!=":
        return value != wanted
    if value is None:
        return False
    if operator == "~=":
        # `wanted` must be a whole word. Inner dots and hyphens belong to a word, so `1.2` is not found in `1.2.1`.
        return bool(wanted and re.search(rf"(?<!\w)(?<!\w[.-]){re.escape(wanted)}(?![.-]?\w)", value))
    if operator == "^=":
        return value.startswith(wanted)
    if operator == "$=":
        return value.endswith(wanted)
    return wanted in value if operator == "*=" else wanted == value
