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


def unique_pairs(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[tuple[int, int]]:
    """Return (old index, new index) for the most items that occur once in each sequence and keep their order."""
    in_old, in_new = Counter(old), Counter(new)
    place = {item: index for index, item in enumerate(new) if in_new[item] == 1}
    return in_order([(index, place[item]) for index, item in enumerate(old) if in_old[item] == 1 and item in place])


def in_order(pairs: Sequence[tuple[int, int]]) -> list[tuple[int, int]]:
    """Return the longest subsequence of `pairs` in which the second numbers strictly increase."""
    ends: list[int] = []  # For each length, the index of the lowest pair that ends a subsequence of that length.
    previous: list[int | None] = []  # For each pair, the index of the pair before it in its subsequence.
    for index, (_, value) in enumerate(pairs):
        length = bisect_left(ends, value, key=lambda end: pairs[end][1])
        previous.append(ends[length - 1] if length else None)
        ends[length : length + 1] = [index]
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
    left = right = 0
    for old_stop, new_stop in [*unique_pairs(old, new), (len(old), len(new))]:
        while left < old_stop and right < new_stop and old[left] == new[right]:
            pairs.append((left, right))
            left, right = left + 1, right + 1
        back = 0
        while back < min(old_stop - left, new_stop - right) and old[old_stop - back - 1] == new[new_stop - back - 1]:
            back += 1
        pairs += [(old_stop - step, new_stop - step) for step in range(back, -1, -1)]
        left, right = old_stop + 1, new_stop + 1
    return pairs[:-1]  # The last pair is the sentinel that lies past the end of both sequences.
