"""Splitting a block's Markdown into excerpt pages (or chunks) that are each valid Markdown.

The Markdown is described as a tree of `Piece`s. A piece is a range of the text that the `Paginator` keeps on one
excerpt page if it can, such as a child block, a sentence or a line of code. Each resulting excerpt page is a `Cut`.

If a piece must be split, its "opening" and "closing" are repeated at the split: a code block's fences, for example, or
a table's header. So is its "margin", the indentation and `>` marks that its containers put to the left of each line.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import partial
from itertools import accumulate

from mdsel_ext.excerpts.html_pieces import html_pieces
from mdsel_ext.excerpts.paginator import Cut, Limit, Paginator, Piece
from mdsel_ext.model.block import Block
from mdsel_ext.model.page import Page
from mdsel_ext.text.margins import DEFINE, MARGIN_CHARS, continuation, has_item_marker, is_measured

# The first and last lines, joined by a newline, of a `///` block, an HTML element, or `$$` or `\[` maths.
_OPENING_AND_CLOSING = r"(?s)(/{3,}) *\w.*\n\1|<([A-Za-z][\w-]*)[^\n]*>\n</\2>|\$\$\n\$\$|\\\[\n\\\]"


class MarkdownPieces:
    """A block's Markdown, ready to be cut into excerpt pages.

    `lines` replace the block's source lines one for one, and may stop before its end. The methods' `first` and `last`
    are indexes into the page's source lines, and both are inclusive.
    """

    def __init__(self, page: Page, block: Block, lines: list[str]) -> None:
        self._page = page
        self._block = block
        self._lines = lines
        self._offsets = [0, *accumulate(len(line) + 1 for line in lines)]  # where each line starts in `text`
        self.text = "\n".join(lines)
        self.paginator = Paginator(self.text, page.words)

    def cut(self, max_words: int) -> list[Cut]:
        """Cut the block into excerpt pages of at most `max_words` words. There is always at least one."""
        non_blank = [index for index, line in enumerate(self._lines, self._block.first) if line.strip()]
        if not non_blank:
            return [Cut(0, 0, "", "")]
        return self.paginator.cut(self._piece(self._block, non_blank[0], non_blank[-1], ""), Limit(max_words))

    def cut_sections(self, sections: Sequence[tuple[Block, int]], limit: Limit) -> list[Cut]:
        """Cut consecutive sections into chunks. Each comes with the index of its last non-blank line to include."""
        pieces = []
        for section, last in sections:
            is_bare_heading = last < self._page.heading_stop(section) and section.is_section
            pieces.append(self._piece(section, section.first, last, "")._replace(introduces=is_bare_heading))
        return self.paginator.cut(Piece(pieces[0].start, pieces[-1].end, lambda: pieces), limit)

    def line_at(self, offset: int) -> int:
        """Return the index of the source line that contains an offset into `text`."""
        return self._block.first + bisect_right(self._offsets, offset) - 1

    def _line(self, index: int) -> str:
        return self._lines[index - self._block.first]

    def span(self, first: int, last: int) -> tuple[int, int]:
        """Return the start and end offsets in `text` of a range of source lines."""
        return self._offsets[first - self._block.first], self._offsets[last + 1 - self._block.first] - 1

    def _piece(self, block: Block, first: int, last: int, margin: str) -> Piece:
        """Return the piece for some lines of a block, with the markup that reopens and closes it at a cut.

        `margin` is the margin of the containers around the block, which each later excerpt page must repeat.
        """
        span, top = self.span(first, last), self._line(first)
        if block.fenced and last > first:
            return self._fenced_piece(first, last, margin)
        if block.type == "block:code":
            return Piece(*span, partial(self._line_pieces, first, last, margin + " " * self._page.tab))
        is_html, is_leaf = top.lstrip(MARGIN_CHARS).startswith("<"), block.stop == block.number + 1
        if block.type == "block:table" and not is_html:
            header = f"{top}\n{self._line(min(first + 1, last))}\n"  # the header row and the `---` row
            return Piece(*span, partial(self._line_pieces, first + 2, last, margin), header)
        if is_html and is_leaf and not margin and block.type in ("block:html", "block:table"):
            return html_pieces(self.paginator, *span)
        if block.type == "block:paragraph":
            return self._prose(first, last, margin)
        return self._container_piece(block, first, last, margin)

    def _fenced_piece(self, first: int, last: int, margin: str) -> Piece:
        """Return the piece for fenced code. Its fence may open after a list marker, and may never be closed."""
        span, top, bottom = self.span(first, last), self._line(first), self._line(last)
        if fence := re.search(r"`{3,}|~{3,}", top):
            top = re.sub(r"[^>\t]", " ", top[: fence.start()]) + top[fence.start() :]
            if not bottom.lstrip(MARGIN_CHARS).startswith(fence[0]):
                bottom, last = top[: fence.end()], last + 1
        return Piece(*span, partial(self._line_pieces, first + 1, last - 1, margin), f"{top}\n", f"\n{bottom}")

    def _container_piece(self, block: Block, first: int, last: int, margin: str) -> Piece:
        """Return the piece for a block that splits between its children, such as a section, a list or a tab."""
        span, top, bottom = self.span(first, last), self._line(first), self._line(last)
        inner_margin = margin
        if block.margin:
            inner_margin += continuation(block.margin, self._page.tab, block.indent if block is self._block else 0)
        blank_line = f"\n{inner_margin.rstrip()}\n"
        # Lines that become the opening or closing are taken out of `first` to `last`, the lines of the content.
        opening = closing = ""
        outer_lines = "\n".join(line.lstrip(MARGIN_CHARS).rstrip() for line in (top, bottom))
        if block.type.startswith("block") and last > first + 1 and re.fullmatch(_OPENING_AND_CLOSING, outer_lines):
            gap = "\n" if block.type == "block:math" else blank_line
            opening, closing = top + gap, gap + bottom
            first, last = first + 1, last - 1
        elif block.margin == DEFINE and first not in self._page.verbatim_line_types:
            # A definition list repeats its term, and starts an empty description for the text to continue.
            opening, first = f"{top}\n{margin}:   {blank_line}", first + 1
        elif block.type == "block:item" and is_measured(block.margin):
            opening = self._empty_item(block, inner_margin, len(margin))
        elif has_item_marker(block.margin):
            # An item's first line has content too, so only its marker is repeated.
            marker = re.match(r"[> \t]*(?:\[\^[^\]]*\]:|\S+)", top)
            opening = f"{marker[0]} {blank_line}" if marker else ""
        elif block.type in ("block:admonition", "block:tab") and last > first:
            opening, first = top + blank_line, first + 1
        return Piece(*span, partial(self._child_pieces, block, first, last, inner_margin), opening, closing)

    def _empty_item(self, item: Block, inner_margin: str, start: int) -> str:
        """Return a line that opens an item whose margin is measured, and lies in `inner_margin` from `start` on.

        A blank line would end such an item. A marker alone has one space after it, so a wider margin needs content.
        """
        marker = self._page.lines_of(item._replace(last=item.first))[0].expandtabs(self._page.tab)
        indent = "" if item is self._block else " " * item.indent
        written = inner_margin[:start] + indent + marker[: len(inner_margin) - start - len(indent)].rstrip()
        return (
            f"{written}\n" if len(written) + 1 == len(inner_margin) else f"{written.ljust(len(inner_margin))}<!---->\n"
        )

    def _child_pieces(self, block: Block, first: int, last: int, margin: str) -> list[Piece]:
        """Split some lines of a container into its child blocks and the lines between them."""
        pieces: list[Piece] = []
        for child in self._page.children(block):
            # Footnotes are left to `_loose_lines`, which finds them where they are written.
            if child.placed and child.type != "block:footnote" and first <= child.last and child.first <= last:
                child_first, child_last = max(child.first, first), min(child.last, last)
                pieces += self._loose_lines(block, first, child_first - 1, margin)
                if child_first <= child_last:
                    pieces.append(self._piece(child, child_first, child_last, margin))
                first = child_last + 1
        return pieces + self._loose_lines(block, first, last, margin)

    def _loose_lines(self, block: Block, first: int, last: int, margin: str) -> list[Piece]:
        """Return pieces for lines that belong to no child block: a heading, an item's own text, or definitions."""
        pieces = []
        page = self._page
        enclosing_footnote = block.footnote_start()
        while first <= last:  # Each round takes the lines from `first` to `end`, inclusive.
            end, definition = first, page.definition_at.get(first)
            if definition and definition.first == first and first != enclosing_footnote:
                end = min(definition.last, last)
                footnote = self._footnote_at(first) if definition.kind == "footnote" else None
                if self._line(first).strip():  # A portable excerpt has blank lines in place of unused definitions.
                    piece = self._piece(footnote, first, end, margin) if footnote else Piece(*self.span(first, end))
                    pieces.append(piece)
            elif self._line(first).strip(MARGIN_CHARS):
                while end < last and self._continues_prose(end + 1) and page.definition_at.get(end + 1) == definition:
                    end += 1
                pieces.append(self._prose(first, end, margin, is_heading=block.is_section and first == block.first))
            first = end + 1
        return pieces

    def _prose(self, first: int, last: int, margin: str, is_heading: bool = False) -> Piece:
        """Return a piece for lines of running text. It introduces what follows if it is a heading or ends in `:`."""
        introduces = is_heading or self._line(last).rstrip("*_ \t").endswith((":", "："))
        return self.paginator.prose(*self.span(first, last), margin)._replace(introduces=introduces)

    def _continues_prose(self, index: int) -> bool:
        """Return whether a line continues the text above it: it is not blank and is not a definition list's `: `."""
        line = self._line(index).strip(MARGIN_CHARS)
        return bool(line) and not line.startswith(": ")

    def _footnote_at(self, index: int) -> Block | None:
        """Return the footnote block that starts at a source line, if there is one."""
        blocks, numbers = self._page.blocks, self._page.numbers.get("block:footnote", [])
        place = bisect_left(numbers, index, key=lambda number: blocks[number].first)
        footnote = blocks[numbers[place]] if place < len(numbers) else None
        return footnote if footnote and footnote.first == index else None

    def _line_pieces(self, first: int, last: int, margin: str) -> list[Piece]:
        """Return one piece for each line of code or table row. Each splits into words."""
        spans = (self.span(index, index) for index in range(first, last + 1))
        return [Piece(*span, partial(self.paginator.words, *span, margin), margin) for span in spans]
