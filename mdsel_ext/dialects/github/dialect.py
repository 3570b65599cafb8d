"""GitHub's rules of syntax. `Dialect` documents the methods."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence

from mdsel_ext.dialects.github.anchors import id_for
from mdsel_ext.dialects.github.cells import DIVIDING_PIPE, cell_spans
from mdsel_ext.dialects.github.items import as_item
from mdsel_ext.dialects.github.wrappers import open_elements
from mdsel_ext.dialects.interface import Dialect, Scanner
from mdsel_ext.dialects.marks import Span
from mdsel_ext.model.page import Page

_LABEL = re.compile(r"\[([^\[\]]+)\]")
# A list that is not empty and has bullets or starts at 1, a fence, or a quote.
_INTERRUPTION = re.compile(r" {0,3}(?:(?:[-+*]|1[.)])[ \t]+\S|```|~~~|>)")


class GitHubDialect(Dialect):
    """CommonMark with GitHub's extensions."""

    may_reject_fences = False
    allows_fence_after_marker = True
    starts_lists_as_written = True
    closing_hashes = r"(?<![^ \t])#+"

    def scanner(self, page: Page) -> Scanner:
        from mdsel_ext.dialects.github.scanner import InlineScanner  # This imports the parser.

        return InlineScanner(page)

    def labels_in(self, text: str) -> Iterator[str]:
        return iter(_LABEL.findall(text))

    def cell_spans(self, row: str, header: str) -> list[Span]:
        return cell_spans(row)

    def escaped_pipes(self, text: str, before: str) -> str:
        return DIVIDING_PIPE.sub(r"\\|", text)

    def as_item(self, lines: Sequence[str], marker: str, tab: int) -> list[str]:
        return as_item(lines, marker)

    def interrupts_paragraph(self, line: str) -> bool:
        return bool(_INTERRUPTION.match(line))

    def id_for(self, fragment: str, ids: Collection[str]) -> str | None:
        return id_for(fragment, ids)

    def open_elements(self, page: Page) -> Mapping[int, Sequence[str]]:
        return page.derived(open_elements)
