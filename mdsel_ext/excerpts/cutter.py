"""Pages that end between blocks. It cuts any text that can be described as pieces within pieces."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from mdsel_ext import limits
from mdsel_ext.text.words import count_words, word_starts

SENTENCE_END = r"""(?:[.!?]["'’”)\]*_]*\s+|[。！？][」』）”]*\s*)"""
# Inline markup that a cut would break.
_INLINE_MARKUP = (
    r"(?<!`)(`++)(?:[^`]|(?!\1(?!`))`++){1,500}\1|!?\[[^\[\]]*\](?:\([^()]*\)|\[[^\[\]]*\])?|\*\*[^*]+\*\*|<[^<>]+>"
    r"|\*[^*\s][^*]*(?<!\s)\*|\b_[^_]+_\b"
)

_LEADING_MARKERS = r"(?:[>\s]|(?:[-*+:]|#+|\d+[.)]|\[\^[^\]]*\]:)\s)*"
_OPENS_A_BLOCK = r"(?<![\n])(?:(?:[-*+:]|\d+[.)])\s|[#>]|!!!|\?\?\?|===|///|```|~~~)"


class Piece(NamedTuple):
    start: int
    end: int
    parts: Callable[[], Sequence[Piece]] = tuple  # what it is cut between, if it must be
    opening: str = ""  # starts each page that continues it
    closing: str = ""  # ends each page that leaves it unfinished
    parent_opening: str = ""  # in place of its holder's opening, on a page that starts in it
    introduces: bool = False  # what follows, as a heading or a line that ends in a colon does


_Splitter = Callable[[int, int], Sequence[Piece]]


class Cut(NamedTuple):
    start: int
    end: int
    opening: str
    closing: str

    def content(self, text: str) -> str:
        return self.opening + text[self.start : self.end] + self.closing

    def joined(self, following: Cut) -> Cut:
        return self._replace(end=following.end, closing=following.closing)


class _PendingPiece(NamedTuple):
    """A piece, with the page that it would make alone, and with what encloses it."""

    piece: Piece
    alone: Cut
    opening: str
    closing: str


class Limit(NamedTuple):
    """What a page may hold."""

    max_words: int
    allows: Callable[[Cut], bool] = lambda _: True
    keeps_introductions: bool = False  # whether a piece that introduces stays on the page of what follows


class Cutter:
    """`seen` blanks out what has no words in it, such as tags, and keeps the text's length."""

    def __init__(self, text: str, words: str, mask: Callable[[str], str] = str) -> None:
        self.text = text
        self._words = words
        self._mask = mask
        self._starts = list(word_starts(mask(text), words))

    def cut(self, whole: Piece, limit: Limit) -> list[Cut]:
        pages: list[Cut] = []
        # The pieces at the end of the last page that introduce the next, and that page without them.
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
        if _length(page) > limits.PAGE_CHARACTERS:
            return False
        repeated = 0
        if page.opening or page.closing:
            repeated = count_words(self._mask(f"{page.opening} {page.closing}"), self._words)
        # However much is repeated, a quarter of the page is for what is new.
        room = max(limit.max_words - repeated, (limit.max_words + 3) // 4)
        count = bisect_left(self._starts, page.end) - bisect_left(self._starts, page.start)
        return count <= room and limit.allows(page)

    def prose(self, start: int, end: int, margin: str = "") -> Piece:
        """Running text: cut between sentences, else between words, and inside inline markup only if it must be."""
        return Piece(start, end, partial(self._sentences, start, end, ">" in margin), margin)

    def words(self, start: int, end: int) -> list[Piece]:
        return self._between(start, end, self._word_starts(start, end), False, lambda start, end: ())

    def _sentences(self, start: int, end: int, quoted: bool) -> list[Piece]:
        ends = re.compile(rf"(?<![\s\d]\d){SENTENCE_END}").finditer(self.text, start + 2, end)
        offsets = self._safe_offsets(start, end, (match.end() for match in ends))
        return self._between(start, end, offsets, quoted, partial(self._phrases, quoted=quoted))

    def _phrases(self, start: int, end: int, quoted: bool) -> list[Piece]:
        offsets = self._safe_offsets(start, end, self._word_starts(start, end))
        return self._between(start, end, offsets, quoted, self.words)

    def _word_starts(self, start: int, end: int) -> list[int]:
        return self._starts[bisect_left(self._starts, start) + 1 : bisect_left(self._starts, end)]

    def _safe_offsets(self, start: int, end: int, offsets: Iterable[int]) -> list[int]:
        markup = re.compile(_INLINE_MARKUP).finditer(self.text, start, end)
        bounds = [offset for match in markup for offset in (match.start(), match.end() - 1)]
        # Nor may a cut leave a list's marker behind, or start a page with what would read as a marker.
        marker = re.compile(_LEADING_MARKERS).match(self.text, start, end)
        floor, opens_a_block = marker.end() if marker else start, re.compile(_OPENS_A_BLOCK).match
        outside = (at for at in offsets if bisect_left(bounds, at) % 2 == 0)
        return [at for at in outside if at > floor and not opens_a_block(self.text, at)]

    def _between(self, start: int, end: int, offsets: Iterable[int], quoted: bool, split: _Splitter) -> list[Piece]:
        """The pieces between these offsets, less the whitespace and quote margins at their edges."""
        pieces: list[Piece] = []
        for left, right in pairwise([start, *offsets, end]):
            part = self.text[left:right]
            lead = len(part) - len(part.lstrip("> \t\n" if quoted else None)) if pieces else 0
            if part[lead:].strip():
                span = left + lead, left + len(part.rstrip())
                pieces.append(Piece(*span, partial(split, *span)))
        return pieces


def _length(page: Cut) -> int:
    return len(page.opening) + page.end - page.start + len(page.closing)


def _split_up(whole: _PendingPiece, parts: Sequence[Piece], limit: Limit) -> list[_PendingPiece]:
    piece, alone = whole.piece, whole.alone
    openings = [whole.opening + (part.parent_opening or piece.opening) for part in parts]
    closing = piece.closing + whole.closing
    # What is repeated may take half of a page.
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
    """The last resort, for one word that is longer than a page."""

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
    """Plain text, as blocks between blank lines, and lines within them."""

    def lines(start: int, end: int) -> list[Piece]:
        return [cutter.prose(*line.span()) for line in re.compile(r".*\S").finditer(cutter.text, start, end)]

    blocks = re.finditer(r"(?:.+\n)*.+", cutter.text)
    return Piece(0, len(cutter.text), lambda: [Piece(*block.span(), partial(lines, *block.span())) for block in blocks])
