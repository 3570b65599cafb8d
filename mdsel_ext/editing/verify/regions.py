"""The lines of a file that an edit covers. All line numbers are those of the file, counted from 1."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import NamedTuple

from mdsel_ext.model.block import Block
from mdsel_ext.model.page import Page


class Region(NamedTuple):
    """One range of changed lines."""

    start: int
    old_stop: int  # The first line after the region, before the change.
    new_stop: int  # The number that this line would have if the file had no other region.


class Regions:
    """The regions of one file, which must be in order and must not overlap."""

    def __init__(self, regions: Iterable[Region]) -> None:
        regions = list(regions)
        self._shifts = [0, *accumulate(region.new_stop - region.old_stop for region in regions)]
        self.old = [range(region.start, region.old_stop) for region in regions]
        shifted = zip(regions, self._shifts, strict=False)
        self.new = [range(region.start + shift, region.new_stop + shift) for region, shift in shifted]

    def shifted(self, line: int) -> int:
        """Return the number that a line outside the regions has after the change."""
        return line + self._shifts[bisect_right(self.old, line, key=lambda lines: lines.stop)]

    def overlaps_old(self, first: int, last: int) -> bool:
        """Return whether any of the old file's lines from `first` to `last` is in a region."""
        return _overlaps(self.old, first, last)

    def overlaps_new(self, first: int, last: int) -> bool:
        """Return whether any of the new file's lines from `first` to `last` is in a region."""
        return _overlaps(self.new, first, last)

    def has_old(self, line: int) -> bool:
        return _overlaps(self.old, line, line)

    def has_new(self, line: int) -> bool:
        return _overlaps(self.new, line, line)

    def starts_in_old(self, page: Page, block: Block) -> bool:
        return self.has_old(file_lines(page, block)[0])

    def starts_in_new(self, page: Page, block: Block) -> bool:
        return self.has_new(file_lines(page, block)[0])

    def new_blocks(self, page: Page) -> Iterator[Block]:
        """Yield the sections and blocks of the changed page that start in a region."""
        return (block for block in page.blocks[1:] if block.type != "root" and self.starts_in_new(page, block))


def file_lines(page: Page, block: Block) -> tuple[int, int]:
    """Return a block's first and last line in the file. Unlike `block.lines`, they exclude the markers of snippets."""
    origins = page.source.origins
    return (origins[block.first], origins[block.last]) if block.first <= block.last else block.lines


def _overlaps(ranges: list[range], first: int, last: int) -> bool:
    following = bisect_right(ranges, first, key=lambda lines: lines.stop)
    return following < len(ranges) and ranges[following].start <= last
