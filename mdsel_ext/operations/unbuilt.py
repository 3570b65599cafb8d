"""The warning for a result that holds what only a build expands."""

from mdsel_ext.model.block import Block
from mdsel_ext.model.page import Page


class Unbuilt:
    def __init__(self) -> None:
        self._places: dict[str, None] = {}

    def note(self, page: Page, block: Block) -> None:
        for index in page.directives:
            if block.first <= index <= block.last:
                self._places[f"{page.file}:{page.source.origins[index]}"] = None

    def warnings(self) -> list[str]:
        if not self._places:
            return []
        more = f" ({len(self._places)} lines in all)" if len(self._places) > 1 else ""
        return [
            f"{next(iter(self._places))}: it has a directive that only a build expands{more}. "
            "Run `mdsel build`, and query the snapshot that it writes."
        ]
