"""The warning for results that contain directives, such as `::: module`, which only a build expands."""

from collections.abc import Iterable

from mdsel_ext.model.block import Block
from mdsel_ext.model.page import Page
from mdsel_ext.selectors.lookup import Match

_MOST_NAMED = 3  # How many lines the warning names after the first.


class BuildOnlyLines:
    """A collector of the build-only lines in a result, which reports them all in one warning.

    Pass the matches at once, or call `add` for each page of a stream so that the pages need not stay in memory.
    """

    def __init__(self, matches: Iterable[Match] = ()) -> None:
        self._places: dict[str, None] = {}  # An ordered set of `file:line`.
        for match in matches:
            self.add(match.page, match.block)

    def add(self, page: Page, block: Block) -> None:
        """Record the build-only lines inside `block`."""
        for line_index in page.directives:
            if block.first <= line_index <= block.last:
                line_in_file = page.source.origins[line_index]  # The index counts lines after snippets are expanded.
                self._places[f"{page.file}:{line_in_file}"] = None

    def warnings(self) -> list[str]:
        """Return a list with the one warning, or an empty list if no line was recorded."""
        if not self._places:
            return []
        first, *others = self._places
        more = f" and {len(others) - _MOST_NAMED} more" if len(others) > _MOST_NAMED else ""
        also = f" (also at {', '.join(others[:_MOST_NAMED])}{more})" if others else ""
        advice = "Run `mdsel build` and query the snapshot that it writes."
        return [f"{first}: This line has a directive that only a build expands{also}. {advice}"]
