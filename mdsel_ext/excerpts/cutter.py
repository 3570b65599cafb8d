"""Cutting a text into pages that end between blocks.

The caller describes the text as a tree of `Piece`s. The cutter fills each page with whole pieces, and splits a piece
into its parts only if it fits on no page. Markdown, HTML and plain text differ only in how they build that tree.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from mdsel_ext import limits
from mdsel_ext.text.words import count_words, word_starts

# The end of a sentence, with any closing quotes, brackets or emphasis and the whitespace after it.
SENTENCE_END = r"""(?:[.!?]["'’”)\]*_]*\s+|[。！？][」』）”]*\s*)"""
# Inline markup that a cut would break: code spans, links and images, tags, and emphasis.
_INLINE_MARKUP = (
    r"(?<!`)(`++)(?:[^`]|(?!\1(?!`))`++){1,500}\1|!?\[[^\[\]]*\](?:\([^()]*\)|\[[^\[\]]*\])?|\*\*[^*]+\*\*|<[^<>]+>"
    r"|\*[^*\s][^*]*(?<!\s)\*|\b_[^_]+_\b"
)
# The markers of quotes, items, descriptions, headings and footnotes at the start of a block.
_LEADING_MARKERS = r"(?:[>\s]|(?:[-*+:]|#+|\d+[.)]|\[\^[^\]]*\]:)\s)*"
# Text in the middle of a line that would open a block if a cut moved it to the start of one.
_OPENS_A_BLOCK = r"(?<![\n])(?:(?:[-*+:]|\d+[.)])\s|[#>]|!!!|\?\?\?|===|///|```|~~~)"


class Piece(NamedTuple):
    """A range of the text that is kept on one page if possible."""

    start: int
    end: int
    parts: Callable[[], Sequence[Piece]] = tuple  # returns the smaller pieces that it splits into
    opening: str = ""  # the text that starts each page that continues this piece
    closing: str = ""  # the text that ends each page that leaves this piece unfinished
    parent_opening: str = ""  # replaces the parent's opening on a page that starts in this piece
    introduces: bool = False  # whether it introduces the next piece, like a heading or a line that ends in a colon


_Splitter = Callable[[int, int], Sequence[Piece]]


class Cut(NamedTuple):
    """One page: a range of the text, with the markup that must go before and after it to make it valid."""

    start: int
    end: int
    opening: str
    closing: str

    def content(self, text: str) -> str:
        """Return the page's text, including its opening and closing."""
        return self.opening + text[self.start : self.end] + self.closing

    def joined(self, following: Cut) -> Cut:
        """Return this cut extended to the end of `following`."""
        return self._replace(end=following.end, closing=following.closing)


class _PendingPiece(NamedTuple):
    """A piece that has not been placed on a page yet."""

    piece: Piece
    alone: Cut  # the page that it would make by itself
    opening: str  # the openings of the pieces around it, outermost first
    closing: str  # their closings, innermost first


class Limit(NamedTuple):
    """The rules for what one page may contain."""

    max_words: int
    allows: Callable[[Cut], bool] = lambda _: True  # an extra test that each page must pass
    keeps_introductions: bool = False  # whether an introduction stays on the same page as what follows it


class Cutter:
    """A text and the positions of its words, ready to be cut into pages.

    `words` is the mode of counting words. `mask` blanks out whatever must not count as words, such as HTML tags,
    without changing the text's length.
    """

    def __init__(self, text: str, words: str, mask: Callable[[str], str] = str) -> None:
        self.text = text
        self._words = words
        self._mask = mask
        self._starts = list(word_starts(mask(text), words))

    def cut(self, whole: Piece, limit: Limit) -> list[Cut]:
        """Cut a piece into pages within the limit.

        Each piece goes on the current page if it fits there, or else on a new page. If it fits on neither, its parts
        are placed in the same way. A piece without parts is cut between characters.
        """
        pages: list[Cut] = []
        # If the last page ends in an introduction, it may have to move to the next page. These hold the introduction,
        # and the last page without it (or nothing, if the introduction is the whole page).
        introduction: Cut | None = None
        page_without_it: list[Cut] = []
        waiting = [_PendingPiece(whole, Cut(whole.start, whole.end, "", ""), "", "")]
        while waiting:
            item = waiting.pop()
            piece, alone = item.piece, item.alone
            before = pages[-1:]
            if pages and self.fits(longer := pages[-1].joined(alone), limit):
                pages[-1] = longer
            elif introduction and page_without_it and self.fits(longer := introduction.joined(alone), limit):
                pages[-1:], page_without_it = [*page_without_it, longer], []
            elif not introduction and self.fits(alone, limit):
                pages.append(alone)
                before = []
            elif parts := piece.parts():
                waiting += reversed(_split_up(item, parts, limit))
                continue
            else:
                pages += _cut_by_characters(alone, item.opening + piece.opening, item.closing, limit)
                introduction = None
                continue
            if not (limit.keeps_introductions and piece.introduces):
                introduction = None
            elif not introduction:
                introduction, page_without_it = alone, before
        return pages

    def fits(self, page: Cut, limit: Limit) -> bool:
        """Return whether a page, including its opening and closing, is within the limit."""
        if _length(page) > limits.PAGE_CHARACTERS:
            return False
        repeated = 0
        if page.opening or page.closing:
            repeated = count_words(self._mask(f"{page.opening} {page.closing}"), self._words)
        # However many words the opening and closing repeat, a quarter of `max_words` is left for new text.
        room = max(limit.max_words - repeated, (limit.max_words + 3) // 4)
        count = bisect_left(self._starts, page.end) - bisect_left(self._starts, page.start)
        return count <= room and limit.allows(page)

    def prose(self, start: int, end: int, margin: str = "") -> Piece:
        """Return a piece for running text, whose continuation pages start with `margin`.

        The piece splits between sentences, then between words, and inside inline markup only as a last resort.
        """
        return Piece(start, end, partial(self._sentences, start, end, ">" in margin), margin)

    def words(self, start: int, end: int) -> list[Piece]:
        """Split a range into one piece for each word."""
        return self._between(start, end, self._word_starts(start, end), False, lambda start, end: ())

    def _sentences(self, start: int, end: int, quoted: bool) -> list[Piece]:
        """Split a range into sentences. A period after a number, as in `1.`, does not end a sentence."""
        ends = re.compile(rf"(?<![\s\d]\d){SENTENCE_END}").finditer(self.text, start + 2, end)
        offsets = self._safe_offsets(start, end, (match.end() for match in ends))
        return self._between(start, end, offsets, quoted, partial(self._phrases, quoted=quoted))

    def _phrases(self, start: int, end: int, quoted: bool) -> list[Piece]:
        """Split a range between words, keeping inline markup such as a link in one piece."""
        offsets = self._safe_offsets(start, end, self._word_starts(start, end))
        return self._between(start, end, offsets, quoted, self.words)

    def _word_starts(self, start: int, end: int) -> list[int]:
        """Return the offset of each word in a range, except the first."""
        return self._starts[bisect_left(self._starts, start) + 1 : bisect_left(self._starts, end)]

    def _safe_offsets(self, start: int, end: int, offsets: Iterable[int]) -> list[int]:
        """Return the offsets at which a cut would not change what the Markdown means."""
        markup = re.compile(_INLINE_MARKUP).finditer(self.text, start, end)
        bounds = [offset for match in markup for offset in (match.start(), match.end() - 1)]
        # A cut must not separate a marker from its text, or start a page with text that would parse as a marker.
        marker = re.compile(_LEADING_MARKERS).match(self.text, start, end)
        floor, opens_a_block = marker.end() if marker else start, re.compile(_OPENS_A_BLOCK).match
        # An offset is inside markup if an odd number of bounds come before it.
        outside = (at for at in offsets if bisect_left(bounds, at) % 2 == 0)
        return [at for at in outside if at > floor and not opens_a_block(self.text, at)]

    def _between(self, start: int, end: int, offsets: Iterable[int], quoted: bool, split: _Splitter) -> list[Piece]:
        """Split a range at the offsets, trimming whitespace and (if `quoted`) quote markers from around each cut.

        `split` is how each resulting piece is split further.
        """
        pieces: list[Piece] = []
        for left, right in pairwise([start, *offsets, end]):
            part = self.text[left:right]
            lead = len(part) - len(part.lstrip("> \t\n" if quoted else None)) if pieces else 0
            if part[lead:].strip():
                span = left + lead, left + len(part.rstrip())
                pieces.append(Piece(*span, partial(split, *span)))
        return pieces


def _length(page: Cut) -> int:
    """Return the number of characters on a page, including its opening and closing."""
    return len(page.opening) + page.end - page.start + len(page.closing)


def _split_up(whole: _PendingPiece, parts: Sequence[Piece], limit: Limit) -> list[_PendingPiece]:
    """Replace a piece by its parts, each with the opening and closing that it needs on a page of its own."""
    piece, alone = whole.piece, whole.alone
    openings = [whole.opening + (part.parent_opening or piece.opening) for part in parts]
    closing = piece.closing + whole.closing
    # The opening and closing are dropped if they would fill more than half of a page.
    repeated = Cut(0, 0, 2 * (whole.opening + piece.opening), 2 * closing)
    if _length(repeated) > limits.PAGE_CHARACTERS or not limit.allows(repeated):
        openings, closing = [""] * len(parts), ""
    cuts = [Cut(part.start, part.end, opening, closing) for part, opening in zip(parts, openings, strict=True)]
    # The piece's own opening and closing lines stay with its first and last parts.
    cuts[0] = cuts[0]._replace(start=alone.start, opening=alone.opening)
    cuts[-1] = cuts[-1]._replace(end=alone.end, closing=alone.closing)
    parts = [*parts[:-1], parts[-1]._replace(introduces=piece.introduces or parts[-1].introduces)]
    return [_PendingPiece(*fields, closing) for fields in zip(parts, cuts, openings, strict=True)]


def _cut_by_characters(page: Cut, opening: str, closing: str, limit: Limit) -> list[Cut]:
    """Cut a page between characters. This is the last resort, for a word that is longer than a page.

    `opening` and `closing` are added at each new cut, unless they would leave no room for text.
    """

    def is_too_long(cut: Cut, end: int) -> bool:
        cut = cut._replace(end=end)
        return _length(cut) > limits.PAGE_CHARACTERS or not limit.allows(cut)

    cuts = []
    while is_too_long(page, page.end):
        if is_too_long(page._replace(closing=max(closing, page.closing, key=len)), page.start + 1):
            page, opening, closing = page._replace(opening="", closing=""), "", ""
        if page.end - page.start <= 1:
            break
        first = page._replace(closing=closing)
        ends = range(page.start + 1, min(page.end, page.start + limits.PAGE_CHARACTERS + 1))
        fitting = bisect_left(ends, True, key=partial(is_too_long, first))
        cuts.append(first._replace(end=ends[max(fitting - 1, 0)]))
        page = page._replace(start=cuts[-1].end, opening=opening)
    return [*cuts, page]


def text_pieces(cutter: Cutter) -> Piece:
    """Describe plain text as a piece that splits at blank lines, then between lines, and then as prose."""

    def lines(start: int, end: int) -> list[Piece]:
        return [cutter.prose(*line.span()) for line in re.compile(r".*\S").finditer(cutter.text, start, end)]

    blocks = re.finditer(r"(?:.+\n)*.+", cutter.text)
    return Piece(0, len(cutter.text), lambda: [Piece(*block.span(), partial(lines, *block.span())) for block in blocks])
