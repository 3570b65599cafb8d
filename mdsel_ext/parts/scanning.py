"""Scanning a page's Markdown with its dialect's scanner. `dialects/marks.py` explains runs and marks."""

from collections.abc import Iterator, Sequence

from mdsel_ext.dialects.choice import dialect_of
from mdsel_ext.dialects.interface import Scanner
from mdsel_ext.dialects.marks import Run
from mdsel_ext.model.page import Page
from mdsel_ext.text.words import one_line


def marked_runs(page: Page, first: int, lines: Sequence[str], containing: str = "") -> Iterator[Run]:
    """Split `lines` into runs, and yield the runs that have marks. Runs without the text `containing` are skipped.

    `lines` must correspond one for one to the page's source lines from index `first`. Their text may differ, for
    example because margins were removed.
    """
    return page.derived(_scanner).runs(first, lines, containing)


def labels_in(page: Page, text: str) -> set[str]:
    """Return every bracketed text that could be a reference's label, normalised as the parser does."""
    return {one_line(label).lower() for label in dialect_of(page).labels_in(text)}


def abbreviations_in(page: Page, text: str) -> list[str]:
    """Return each occurrence in `text` of an abbreviation that the page defines."""
    return page.derived(_scanner).abbreviations_in(text)


def _scanner(page: Page) -> Scanner:
    return dialect_of(page).scanner(page)
