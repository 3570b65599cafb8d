"""Aligning two sequences in roughly linear time, using the items that occur once in each, as patience diff does."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence


def indexes_by_item(items: Iterable[Hashable]) -> defaultdict[Hashable, list[int]]:
    """Map each distinct item to the ascending indexes at which it occurs."""
    indexes = defaultdict(list)
    for index, item in enumerate(items):
        indexes[item].append(index)
    return indexes


def pairs_by_key(old: Iterable[Hashable], new: Iterable[Hashable]) -> list[tuple[int, int]]:
    """Return (old index, new index) for equal items, wherever they are. Repeated items are paired in their order."""
    in_new = indexes_by_item(new)
    return [pair for item, indexes in indexes_by_item(old).items() for pair in zip(indexes, in_new[item], strict=False)]


def unique_pairs(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[tuple[int, int]]:
    """Return (old index, new index) for the items that occur exactly once in each sequence.

    If they are in a different order in the two, return the largest subset that is in the same order.
    """
    old_counts, new_counts = Counter(old), Counter(new)
    new_index = {item: index for index, item in enumerate(new) if new_counts[item] == 1}
    pairs = [(index, new_index[item]) for index, item in enumerate(old) if old_counts[item] == 1 and item in new_index]
    return in_order(pairs)


def in_order(pairs: Sequence[tuple[int, int]]) -> list[tuple[int, int]]:
    """Return the longest subsequence of `pairs` in which the second numbers strictly increase."""
    ends: list[int] = []  # For each length, the index of the lowest pair that ends a subsequence of that length.
    previous: list[int | None] = []  # For each pair, the index of the pair before it in its subsequence.
    for index, (_, value) in enumerate(pairs):
        length = bisect_left(ends, value, key=lambda end: pairs[end][1])
        previous.append(ends[length - 1] if length else None)
        ends[length : length + 1] = [index]  # This replaces the item at `length`, or appends if there is none.
    rising = []
    position = ends[-1] if ends else None
    while position is not None:
        rising.append(pairs[position])
        position = previous[position]
    return rising[::-1]


def equal_pairs(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[tuple[int, int]]:
    """Return (old index, new index) for matching items, in order.

    The matches are the `unique_pairs`, and the runs of equal items next to one of those or to either end.
    """
    pairs: list[tuple[int, int]] = []
    old_at = new_at = 0
    for old_stop, new_stop in [*unique_pairs(old, new), (len(old), len(new))]:
        # Match forwards from the previous unique pair.
        while old_at < old_stop and new_at < new_stop and old[old_at] == new[new_at]:
            pairs.append((old_at, new_at))
            old_at, new_at = old_at + 1, new_at + 1
        # Match backwards from this one, and add those matches and the pair itself.
        back, unmatched = 0, min(old_stop - old_at, new_stop - new_at)
        while back < unmatched and old[old_stop - back - 1] == new[new_stop - back - 1]:
            back += 1
        pairs += [(old_stop - step, new_stop - step) for step in range(back, -1, -1)]
        old_at, new_at = old_stop + 1, new_stop + 1
    return pairs[:-1]  # The last pair is the sentinel that lies past the end of both sequences.
