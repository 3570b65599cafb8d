"""The warning for a result that holds what only a build expands."""

from collections.abc import Iterable

from mdsel_ext.model.block import Block
from mdsel_ext.model.page import Page
from mdsel_ext.selectors.lookup import Match

_MOST_NAMED = 3


class BuildOnlyLines:
    def __init__(self, matches: Iterable[Match] = ()) -> None:
        self._places: dict[str, None] = {}
        for match in matches:
            self.add(match.page, match.block)

    def add(self, page: Page, block: Block) -> None:
        for index in page.directives:
            if block.first <= index <= block.last:
                self._places[f"{page.file}:{page.source.origins[index]}"] = None

    def warnings(self) -> list[str]:
        if not self._places:
            return []
        first, *others = self._places
        more = f" and {len(others) - _MOST_NAMED} more" if len(others) > _MOST_NAMED else ""
        also = f" (also at {', '.join(others[:_MOST_NAMED])}{more})" if others else ""
        advice = "Run `mdsel build` and query the snapshot that it writes."
        return [f"{first}: This line has a directive that only a build expands{also}. {advice}"]
