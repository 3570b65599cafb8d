"""Splitting a long text into excerpt pages (or chunks) that end between blocks. Here a "page" is never a site's page.

The caller describes the text as a tree of `Piece`s. A piece is a range of the text that should stay together, such as
a list, one of its items, or a sentence. The `Paginator` fills each page with whole pieces, and splits a piece into its
children only if it fits on no page. Markdown, HTML and plain text differ only in how they build that tree.

Each resulting page is a `Cut`. A page that starts or ends inside a piece gets the piece's "opening" or "closing", the
markup that keeps it valid. For example, a code block's opening and closing are its two fences:

    text        page 0      page 1
    ```py       ```py       ```py   <- opening
    a = 1       a = 1       b = 2
    b = 2       ```         ```
    ```         ^ closing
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
    children: Callable[[], Sequence[Piece]] = tuple  # returns the smaller pieces that it splits into, by default none
    opening: str = ""  # the text that starts each page that continues this piece
    closing: str = ""  # the text that ends each page that leaves this piece unfinished
    parent_opening: str = ""  # replaces the parent's opening on a page that starts in this piece
    introduces: bool = False  # whether it introduces the next piece, like a heading or a line that ends in a colon


_Splitter = Callable[[int, int], Sequence[Piece]]


class Cut(NamedTuple):
    """One excerpt page or chunk: a range of the text, and the markup before and after it that makes it valid."""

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
    outer_opening: str  # the openings of the pieces around it, outermost first
    outer_closing: str  # their closings, innermost first


class Limit(NamedTuple):
    """The rules for what one excerpt page or chunk may contain."""

    max_words: int
    allows: Callable[[Cut], bool] = lambda _: True  # an extra test that each page must pass
    keeps_introductions: bool = False  # whether a piece that `introduces` the next one stays on its page


class Paginator:
    """A text and the positions of its words, ready to be cut into excerpt pages.

    `words` is the mode of counting words (see `count_words`). `mask` blanks out whatever must not count as words, such
    as HTML tags, without changing the text's length. By default it changes nothing.
    """

    def __init__(self, text: str, words: str, mask: Callable[[str], str] = str) -> None:
        self.text = text
        self._word_mode = words
        self._mask = mask
        self._word_offsets = list(word_starts(mask(text), words))

    def cut(self, whole: Piece, limit: Limit) -> list[Cut]:
        """Cut a piece into pages within the limit.

        Each piece goes on the current page if it fits there, or else on a new page. If it fits on neither, its
        children are placed in the same way. A piece without children is cut between characters.
        """
        pages: list[Cut] = []
        # If the last page ends in an introduction, it may have to move to the next page. These hold the introduction,
        # and the last page without it (or nothing, if the introduction is the whole page).
        introduction: Cut | None = None
        page_without_it: list[Cut] = []
        waiting = [_PendingPiece(whole, Cut(whole.start, whole.end, "", ""), "", "")]  # a stack, with the next last
        while waiting:
            pending = waiting.pop()
            piece, alone = pending.piece, pending.alone
            page_before_piece = pages[-1:]  # what precedes the piece on its page, as a list of at most one
            if pages and self.fits(longer := pages[-1].joined(alone), limit):
                pages[-1] = longer
            elif introduction and page_without_it and self.fits(longer := introduction.joined(alone), limit):
                pages[-1:] = [*page_without_it, longer]  # The introduction moves to a new page with this piece.
                page_without_it = []
            elif not introduction and self.fits(alone, limit):
                pages.append(alone)
                page_before_piece = []
            elif children := piece.children():
                waiting += reversed(_split_up(pending, children, limit))
                continue
            else:
                pages += _cut_by_characters(alone, pending.outer_opening + piece.opening, pending.outer_closing, limit)
                introduction = None
                continue
            if not (limit.keeps_introductions and piece.introduces):
                introduction = None
            elif not introduction:  # Consecutive introductions move together, so only the first is recorded.
                introduction, page_without_it = alone, page_before_piece
        return pages

    def fits(self, cut: Cut, limit: Limit) -> bool:
        """Return whether a cut, including its opening and closing, is within the limit."""
        if _length(cut) > limits.EXCERPT_PAGE_CHARACTERS:
            return False
        repeated_words = 0
        if cut.opening or cut.closing:
            repeated_words = count_words(self._mask(f"{cut.opening} {cut.closing}"), self._word_mode)
        # However many words the opening and closing repeat, a quarter of `max_words` (rounded up) is left for new text.
        room = max(limit.max_words - repeated_words, (limit.max_words + 3) // 4)
        new_words = bisect_left(self._word_offsets, cut.end) - bisect_left(self._word_offsets, cut.start)
        return new_words <= room and limit.allows(cut)

    def prose(self, start: int, end: int, margin: str = "") -> Piece:
        """Return a piece for running text, whose later pages start with `margin`, such as a blockquote's `> `.

        The piece splits between sentences, then between words, and inside inline markup only as a last resort.
        """
        return Piece(start, end, partial(self._sentences, start, end, margin), margin)

    def words(self, start: int, end: int, margin: str = "") -> list[Piece]:
        """Split a range into one piece for each word. The quote marks of `margin` stay with the first word."""
        marks = re.compile(rf"(?:[ \t]*>){{0,{margin.count('>')}}}[ \t]*").match(self.text, start, end)
        offsets = [at for at in self._word_starts(start, end) if not marks or at > marks.end()]
        return self._between(start, end, offsets, quoted=False, split=lambda start, end: ())

    def _sentences(self, start: int, end: int, margin: str) -> list[Piece]:
        """Split a range into sentences. A period after a number, as in `1.`, does not end a sentence."""
        ends = re.compile(rf"(?<![\s\d]\d){SENTENCE_END}").finditer(self.text, start + 2, end)
        offsets = self._safe_offsets(start, end, (match.end() for match in ends))
        return self._between(start, end, offsets, ">" in margin, partial(self._phrases, margin=margin))

    def _phrases(self, start: int, end: int, margin: str) -> list[Piece]:
        """Split a range between words, keeping inline markup such as a link in one piece."""
        offsets = self._safe_offsets(start, end, self._word_starts(start, end))
        return self._between(start, end, offsets, ">" in margin, partial(self.words, margin=margin))

    def _word_starts(self, start: int, end: int) -> list[int]:
        """Return the offset of each word in a range, except the first."""
        offsets = self._word_offsets
        return offsets[bisect_left(offsets, start) + 1 : bisect_left(offsets, end)]

    def _safe_offsets(self, start: int, end: int, offsets: Iterable[int]) -> list[int]:
        """Return the offsets at which a cut would not change what the Markdown means."""
        markup = re.compile(_INLINE_MARKUP).finditer(self.text, start, end)
        bounds = [offset for match in markup for offset in (match.start(), match.end() - 1)]
        # A cut must not separate a marker from its text, or start a page with text that would parse as a marker.
        markers = re.compile(_LEADING_MARKERS).match(self.text, start, end)
        text_start = markers.end() if markers else start
        opens_a_block = re.compile(_OPENS_A_BLOCK).match
        # An offset is inside markup if an odd number of bounds come before it.
        outside = (at for at in offsets if bisect_left(bounds, at) % 2 == 0)
        return [at for at in outside if at > text_start and not opens_a_block(self.text, at)]

    def _between(self, start: int, end: int, offsets: Iterable[int], quoted: bool, split: _Splitter) -> list[Piece]:
        """Split a range at the offsets, trimming whitespace and (if `quoted`) quote markers from around each cut.

        `split` is how each resulting piece is split further.
        """
        pieces: list[Piece] = []
        for left, right in pairwise([start, *offsets, end]):
            text = self.text[left:right]
            # The first piece keeps the whitespace and markers before it, since no cut is made there.
            skipped = len(text) - len(text.lstrip("> \t\n" if quoted else None)) if pieces else 0
            if text[skipped:].strip():
                span = left + skipped, left + len(text.rstrip())
                pieces.append(Piece(*span, partial(split, *span)))
        return pieces


def _length(cut: Cut) -> int:
    """Return the number of characters in a cut, including its opening and closing."""
    return len(cut.opening) + cut.end - cut.start + len(cut.closing)


def _split_up(parent: _PendingPiece, children: Sequence[Piece], limit: Limit) -> list[_PendingPiece]:
    """Replace a piece by its children, each with the opening and closing that it needs on a page of its own."""
    piece, alone = parent.piece, parent.alone
    openings = [parent.outer_opening + (child.parent_opening or piece.opening) for child in children]
    closing = piece.closing + parent.outer_closing
    # The opening and closing are dropped if they would fill more than half of a page, so test them at twice their size.
    doubled = Cut(0, 0, 2 * (parent.outer_opening + piece.opening), 2 * closing)
    if _length(doubled) > limits.EXCERPT_PAGE_CHARACTERS or not limit.allows(doubled):
        openings, closing = [""] * len(children), ""
    cuts = [Cut(child.start, child.end, opening, closing) for child, opening in zip(children, openings, strict=True)]
    # The piece's own opening and closing lines stay with its first and last children.
    cuts[0] = cuts[0]._replace(start=alone.start, opening=alone.opening)
    cuts[-1] = cuts[-1]._replace(end=alone.end, closing=alone.closing)
    # If the piece introduces the next one, its last child takes over that role.
    children = [*children[:-1], children[-1]._replace(introduces=piece.introduces or children[-1].introduces)]
    return [
        _PendingPiece(child, cut, opening, closing)
        for child, cut, opening in zip(children, cuts, openings, strict=True)
    ]


def _cut_by_characters(rest: Cut, opening: str, closing: str, limit: Limit) -> list[Cut]:
    """Split `rest` between characters. This is the last resort, for a word that is longer than a page.

    `opening` and `closing` are added at each split, unless they would leave no room for text.
    """

    def is_too_long(cut: Cut, end: int) -> bool:
        cut = cut._replace(end=end)
        return _length(cut) > limits.EXCERPT_PAGE_CHARACTERS or not limit.allows(cut)

    cuts = []
    while is_too_long(rest, rest.end):
        longest_closing = max(closing, rest.closing, key=len)
        if is_too_long(rest._replace(closing=longest_closing), rest.start + 1):  # Not even one character fits.
            rest, opening, closing = rest._replace(opening="", closing=""), "", ""
        if rest.end - rest.start <= 1:
            break
        # Find the last end that fits by binary search, but take at least one character.
        head = rest._replace(closing=closing)
        ends = range(rest.start + 1, min(rest.end, rest.start + limits.EXCERPT_PAGE_CHARACTERS + 1))
        first_too_long = bisect_left(ends, True, key=partial(is_too_long, head))
        cuts.append(head._replace(end=ends[max(first_too_long - 1, 0)]))
        rest = rest._replace(start=cuts[-1].end, opening=opening)
    return [*cuts, rest]


def text_pieces(paginator: Paginator) -> Piece:
    """Describe plain text as a piece that splits at blank lines, then between lines, and then as prose."""

    def lines(start: int, end: int) -> list[Piece]:
        return [paginator.prose(*line.span()) for line in re.compile(r".*\S").finditer(paginator.text, start, end)]

    def paragraphs() -> list[Piece]:
        spans = (paragraph.span() for paragraph in re.finditer(r"(?:.+\n)*.+", paginator.text))
        return [Piece(*span, partial(lines, *span)) for span in spans]

    return Piece(0, len(paginator.text), paragraphs)
