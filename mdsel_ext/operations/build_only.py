"""The warning for a result that holds what only a build expands."""

from mdsel_ext.model.block import Block
from mdsel_ext.model.page import Page

_MOST_NAMED = 3


class BuildOnlyLines:
    def __init__(self) -> None:
        self._places: dict[str, None] = {}

    def note(self, page: Page, block: Block) -> None:
        for index in page.directives:
            if block.first <= index <= block.last:
                self._places[f"{page.file}:{page.source.origins[index]}"] = None

    def warnings(self) -> list[str]:
        if not self._places:
            return []
        first, *others = self._places
        named = ", ".join(others[:_MOST_NAMED]) + (
            f" and {len(others) - _MOST_NAMED} more" if others[_MOST_NAMED:] else ""
        )
        return [
            f"{first}: it has a directive that only a build expands{f', like {named}' if others else ''}. "
            "Run `mdsel build`, and query the snapshot that it writes."
        ]
