"""Grouping drafts, which are blocks under construction, into sections and the root, and trimming where they end.

The root is the content before the first heading. A margin is what a container puts before its content's lines.
"""

from mdsel_ext.assembling.draft import Draft, nest_sections
from mdsel_ext.model.page import Page
from mdsel_ext.text.margins import MARGIN_CHARS, Margins, strip_margins


class PageLines:
    """The steps that need the source lines of one page."""

    def __init__(self, page: Page) -> None:
        self._page = page
        self._lines = page.source.lines

    def span_document(self, document: Draft) -> tuple[int, int]:
        """Set and return the document's first and last line. A blank page ends before it starts, at `first - 1`."""
        stop = self._page.source.body_stop
        document.first = next((index for index in range(stop) if self._lines[index].strip()), 0)
        document.last = self.trim(document.first - 1, stop - 1, ())
        return document.first, document.last

    def gather_sections(self, parent: Draft, last: int, margins: Margins) -> None:
        """Nest the parent's content under its headings, and end each section before the heading that closes it."""
        for section, next_heading in nest_sections(parent, parent.content):
            child_ends = [child.last for child in section.children() if child.last is not None]
            floor = max(section.first or 0, child_ends[-1] if child_ends else 0)
            section.last = self.trim(floor, last if next_heading is None else next_heading - 1, margins)

    def add_root(self, document: Draft, first: int, last: int) -> None:
        """Wrap the blocks and lines before the first heading in a draft of type "root", if there are any."""
        content = document.content
        heading_index, heading_line = len(content), last + 1  # Without a heading, the root takes everything.
        for index, item in enumerate(content):
            if isinstance(item, Draft) and item.level and item.first is not None:
                heading_index, heading_line = index, item.first
                break
        if heading_index or heading_line > first:
            root_last = self.trim(first, heading_line - 1, ())
            root = Draft("root", content=content[:heading_index], first=first, last=root_last)
            document.content = [root, *content[heading_index:]]

    def inner_line(self, index: int, margins: Margins) -> str:
        """Return a source line without these margins."""
        return strip_margins(self._lines[index], index, margins, self._page.tab)

    def trim(self, floor: int, last: int, margins: Margins, definitions: bool = False) -> int:
        """Move `last` back over blank lines, and optionally definitions, but not before `floor`. Return the result.

        A line that has only `>` marks is blank if they all belong to `margins`.
        """
        lines = self._lines
        while last > floor:
            definition = self._page.definition_at.get(last) if definitions else None
            if definition and definition.first > floor:
                last = definition.first - 1
            elif lines[last].strip(MARGIN_CHARS) or (">" in lines[last] and self.inner_line(last, margins).strip()):
                break
            else:
                last -= 1
        return max(last, floor)
