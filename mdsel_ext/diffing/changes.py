"""One difference between two versions of a node. A node is handled as a `Match`: a block together with its page."""

from typing import NamedTuple

from mdsel_ext.selectors.lookup import Match

KINDS = ("added", "removed", "changed", "moved")


class Change(NamedTuple):
    """One difference. An added node has no `old`, and a removed node has no `new`."""

    kind: str  # One of KINDS.
    old: Match | None
    new: Match | None

    @property
    def sides(self) -> list[Match]:
        """The versions of the node that exist, with the old one first."""
        return [match for match in (self.old, self.new) if match]


def own_lines(match: Match) -> list[tuple[int, str]]:
    """Return the index and text of each line of a block that is not in one of its children."""
    page, block, _ = match
    lines = dict(enumerate(page.lines_of(block), block.first))
    for child in page.children(block):
        for index in range(child.first, child.last + 1) if child.placed else ():
            lines.pop(index, None)
    return list(lines.items())
