"""Python-Markdown's rules of syntax. `Dialect` documents the methods."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import pairwise

from mdsel_ext.dialects.interface import Dialect, Scanner
from mdsel_ext.dialects.marks import Span
from mdsel_ext.dialects.python_markdown.cells import cell_spans, dividing_pipes, ends_in_a_pipe
from mdsel_ext.dialects.python_markdown.scanner import LABEL, PatternScanner
from mdsel_ext.model.page import Page
from mdsel_ext.text.margins import LIST_MARKER


class PythonMarkdownDialect(Dialect):
    """The dialect of MkDocs and Zensical."""

    may_reject_fences = True
    allows_fence_after_marker = False  # It would be read as inline code.
    starts_lists_as_written = False
    closing_hashes = r"(?<!\\)#+"

    def scanner(self, page: Page) -> Scanner:
        return PatternScanner(page)

    def labels_in(self, text: str) -> Iterator[str]:
        return iter(LABEL.findall(text))

    def cell_spans(self, row: str, header: str) -> list[Span]:
        header = header.strip(" \t")
        return cell_spans(row, has_border=header.startswith("|") or ends_in_a_pipe(header))

    def escaped_pipes(self, text: str, before: str) -> str:
        if before.count("`") % 2:  # A pipe in a code span needs no backslash.
            return text
        cuts = [0, *dividing_pipes(text, 0, len(text)), len(text)]
        return "\\".join(text[start:end] for start, end in pairwise(cuts))

    def as_item(self, lines: Sequence[str], marker: str, tab: int) -> list[str]:
        if re.match(LIST_MARKER, lines[0]):
            return list(lines)
        return [marker + lines[0], *(" " * tab + line if line else "" for line in lines[1:])]

    def interrupts_paragraph(self, line: str) -> bool:
        return False

    def id_for(self, fragment: str, ids: Collection[str]) -> str | None:
        return fragment if fragment in ids else None

    def open_elements(self, page: Page) -> Mapping[int, Sequence[str]]:
        return {}  # The parser reads an element as one block, up to its closing tag.
