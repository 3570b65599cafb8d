"""The rules of syntax that differ between dialects, and that are still needed after a page has been parsed."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Protocol

from mdsel_ext.dialects.marks import Run, Span
from mdsel_ext.model.page import Page

PAGE_END = -1


class Scanner(Protocol):
    """The scanner of one page. `parts/scanning.py` documents its methods."""

    def runs(self, first: int, lines: Sequence[str], containing: str) -> Iterator[Run]: ...

    def abbreviations_in(self, text: str) -> list[str]: ...


class Dialect(Protocol):
    """The syntax of one dialect. No method imports a parser unless it needs one."""

    # Whether a line that looks like a fence may be rejected by the parser, and then upset the pairing of later fences.
    may_reject_fences: bool
    allows_fence_after_marker: bool  # Whether a code fence may open on the same line as a list marker.
    starts_lists_as_written: bool  # Whether a numbered list is shown from the number of its first item on.
    closing_hashes: str  # A pattern for the `#` marks at the end of a heading that are not part of its title.

    def scanner(self, page: Page) -> Scanner:
        """Return a scanner for the links, references and comments of a page."""

    def labels_in(self, text: str) -> Iterator[str]:
        """Yield every bracketed text that could be the label of a reference."""

    def cell_spans(self, row: str, header: str) -> list[Span]:
        """Return the span of each cell in a row, including its padding. `header` is the table's first line."""

    def escaped_pipes(self, text: str, before: str) -> str:
        """Put a backslash before each pipe that would divide a cell. `before` is the cell's text to the left."""

    def as_item(self, lines: Sequence[str], marker: str, tab: int) -> list[str]:
        """Return lines as items of a list whose next item would start with `marker`, such as `2. `.

        Lines that start with a marker of their own are already items.
        """

    def interrupts_paragraph(self, line: str) -> bool:
        """Return whether a block that starts with this line may follow a paragraph without a blank line."""

    def id_for(self, fragment: str, ids: Collection[str]) -> str | None:
        """Return the one of a page's ids to which a link's decoded fragment leads, or None."""

    def open_elements(self, page: Page) -> Mapping[int, Sequence[str]]:
        """Return the names of the raw HTML elements around each block, if the tree of blocks does not show them.

        The key is a block's number, or PAGE_END for the elements that are never closed.
        """
