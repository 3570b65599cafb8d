"""A page paired with its built HTML, which decides what is public whichever plugins ran.

Usually the build leaves the HTML as the conversion returned it, and nothing has to be compared. Otherwise
`comparison.py` edits the page's Markdown to match the HTML.
"""

import posixpath
import re
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING
from urllib.parse import unquote

from mdsel_ext.model.block import Block
from mdsel_ext.model.page import Page
from mdsel_ext.model.source import Source
from mdsel_ext.parts.tables import table_lines
from mdsel_ext.publish.line_edits import LineEdit, edited
from mdsel_ext.text.html import HTML_TAG, find_visible, unescape

if TYPE_CHECKING:
    from mdsel_ext.publish.comparison import HtmlComparison
    from mdsel_ext.publish.passages import Passage


class BuiltPage:
    """A parsed page paired with its built HTML. `original` is the page as parsed, and `page` is what is public.

    `html` is the text of the built file, and `parse` parses an edited source. `content` is the page's HTML before the
    theme was applied, if known. It helps to find the page's content within the theme. Pass "" if the file has more
    content than that.
    """

    def __init__(self, original: Page, html: str, parse: Callable[[Source], Page], content: str | None = None) -> None:
        self.original = original
        self._parse = parse
        conversion = original.provenance.conversion
        self._content = conversion.html if conversion and content is None else content
        self._is_unchanged = bool(
            conversion
            and conversion.is_as_recorded
            and self._content == conversion.html
            and find_visible(html, conversion.html) >= 0
        )
        self._file_html = conversion.html if conversion and self._is_unchanged else html
        has_other_content = original.computed_blocks or original.dropped_lines or original.skipped_lines
        self._needs_comparison = (
            not self._is_unchanged or bool(has_other_content) or not all(block.placed for block in original.blocks)
        )

    @cached_property
    def comparison(self) -> "HtmlComparison":
        # Most builds change no page, and need not import this.
        from mdsel_ext.publish.built_html import content_candidates
        from mdsel_ext.publish.comparison import HtmlComparison

        candidates = content_candidates(self._file_html, self._content)
        return HtmlComparison(self.original, candidates, self._parse_edited, self._surplus_cells, self._is_unchanged)

    @property
    def html(self) -> str:
        """The HTML of the page's content."""
        return self._file_html if self._is_unchanged else self.comparison.html.html

    @property
    def is_withheld(self) -> bool:
        """Whether the site appears to hide the whole page."""
        return not self._is_unchanged and self.comparison.is_withheld

    @property
    def edits(self) -> list[LineEdit]:
        """The edits that turn the original source into what the HTML shows, in source order."""
        return self.comparison.edits if self._needs_comparison else self._surplus_cells

    @cached_property
    def page(self) -> Page:
        """The page as the site shows it: the original with `edits` applied, parsed again."""
        if self._needs_comparison:
            return self.comparison.page
        return self._parse_edited(edited(self.original.source, self.edits)[0]) if self.edits else self.original

    def _parse_edited(self, source: Source) -> Page:
        page = self._parse(source)
        return page._replace(provenance=page.provenance._replace(layout=self.original.provenance.layout))

    @cached_property
    def _surplus_cells(self) -> list[LineEdit]:
        """The edits that remove the cells beyond a table's last column, which Python-Markdown drops."""
        page, edits = self.original, []
        for table in page.blocks_of("block:table"):
            pipes = [line.strip("> \t|").count("|") for line in page.source.lines[table.first : table.last + 1]]
            lines = table_lines(page, table) if table.rows and max(pipes, default=0) >= len(table.rows[0]) else []
            for line in lines:
                width = len(lines[0].cells)
                if any(line.text[start:end].strip() for start, end in line.cells[width:]):
                    _, last_cell_end = line.cells[width - 1]
                    kept = page.source.lines[line.number][: line.shift + last_cell_end]
                    kept += "|" if lines[0].text.endswith("|") else ""
                    edits.append(LineEdit(line.number, line.number + 1, [kept], keeps_block=True))
        return edits

    def left_out_lines(self) -> list[int]:
        """Return the line numbers in the file at which a block was left out with no replacement."""
        deleted = self.comparison.replacements.deleted if self._needs_comparison else []
        return sorted({block.lines[0] for block in deleted})

    def hidden_passages(self) -> list["Passage"]:
        """Return the pieces of the page's text that are not in the HTML, and that nothing in the HTML replaces."""
        if self._is_unchanged:
            return []
        replacements, is_withheld = self.comparison.replacements, self.is_withheld
        deleted = set(replacements.deleted)
        return [
            passage
            for passage in self.comparison.passages
            if passage.key and (not passage.runs or passage.is_reworded)
            if is_withheld or replacements.replaced_with(passage.block) in deleted
        ]

    def changes(self, block: Block) -> bool:
        """Return whether any edit affects this block of the original page."""
        return self.changes_lines(block.first, block.last)

    def changes_lines(self, first: int, last: int) -> bool:
        """Return whether any edit affects the original source lines from index `first` to `last`, inclusive."""
        return any(edit.first <= last and first < edit.stop for edit in self.edits)

    def destination(self, index: int, text: str, label: str) -> str | None:
        """Return the same as `original_destination`, for the block at line `index` of `page`."""
        old_index = None if self._is_unchanged else self.comparison.old_indexes[index]
        return None if old_index is None else self.original_destination(old_index, text, label)

    def original_destination(self, index: int, text: str, label: str) -> str | None:
        """Return the `href` that a plugin gave to `[text][label]`, in the block at line `index` of `original`.

        The page does not define this reference. Return "" if the HTML shows the text without a link, and None if it
        shows the brackets or does not settle the question.
        """
        all_runs = None if self._is_unchanged or label.startswith("^") else self._runs_by_line.get(index)
        if not all_runs:
            return None
        html = self.comparison.html
        # Tags and `:emoji:` codes in the link's Markdown are not part of its text in the HTML.
        key = _letters(unescape(re.sub(HTML_TAG + r"|:[\w+-]+:", "", text)))
        links = (url for runs in all_runs for url in html.urls_in(runs) if url.is_resolved_reference)
        if hrefs := [link.url for link in links if _letters(link.text) == key]:
            # Of several links with this text, choose the one whose URL ends most like the label.
            wanted = _letters(label or text).lower()
            return max(hrefs, key=lambda href: _common_suffix_length(_letters(unquote(href)).lower(), wanted))
        shown = " ".join(map(html.text_of, all_runs))
        shows_brackets = re.search(rf"\] ?\[(?:{re.escape(label)})?\]", shown) or (not label and "][" in shown)
        return None if shows_brackets else ""

    @cached_property
    def _runs_by_line(self) -> dict[int, list[range]]:
        """The parts of the HTML that show the innermost block at each line index of the original page."""
        by_block: dict[Block, list[range]] = {}
        for passage in self.comparison.passages:
            if passage.runs:
                by_block.setdefault(passage.block, []).append(passage.runs)
        return {index: runs for block, runs in by_block.items() for index in self.original.own_lines(block)}


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text)


def _common_suffix_length(one: str, other: str) -> int:
    return len(posixpath.commonprefix([one[::-1], other[::-1]]))
