"""Matching two sequences in about linear time, by the items that occur once in each."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Hashable, Sequence


def anchors(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[tuple[int, int]]:
    """Index pairs of the items that are unique on both sides and keep their order."""
    in_old, in_new = Counter(old), Counter(new)
    place = {item: index for index, item in enumerate(new) if in_new[item] == 1}
    return in_order([(index, place[item]) for index, item in enumerate(old) if in_old[item] == 1 and item in place])


def in_order(pairs: Sequence[tuple[int, int]]) -> list[tuple[int, int]]:
    """The longest run of pairs whose second numbers rise too."""
    ends: list[int] = []
    previous: list[int | None] = []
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
    """Index pairs of equal items, in order: the anchors, and the equal runs beside them."""
    pairs: list[tuple[int, int]] = []
    left = right = 0
    for old_stop, new_stop in [*anchors(old, new), (len(old), len(new))]:
        while left < old_stop and right < new_stop and old[left] == new[right]:
            pairs.append((left, right))
            left, right = left + 1, right + 1
        back = 0
        while back < min(old_stop - left, new_stop - right) and old[old_stop - back - 1] == new[new_stop - back - 1]:
            back += 1
        pairs += [(old_stop - step, new_stop - step) for step in range(back, -1, -1)]
        left, right = old_stop + 1, new_stop + 1
    return pairs[:-1]
