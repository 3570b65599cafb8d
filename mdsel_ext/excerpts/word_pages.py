"""Splitting a text into excerpt pages between words, regardless of markup. Joining the pages restores the text."""

from bisect import bisect_right

from mdsel_ext import limits
from mdsel_ext.text.words import count_words, may_have_cjk, word_starts

TRUNCATION_MARKER = " [truncated]"


def fits(text: str, max_words: int, words: str) -> bool:
    """Return whether a text fits on one excerpt page. `words` is the mode of counting (see `count_words`)."""
    # Either mode counts at least one word between any two spaces, so the rest of a long text need not be split.
    is_short = len(text) <= limits.EXCERPT_PAGE_CHARACTERS and len(text.split(maxsplit=max_words)) <= max_words
    return is_short and (not may_have_cjk(text) or count_words(text, words) <= max_words)


def paginate(text: str, max_words: int | None = None, words: str = "cjk") -> list[str]:
    """Split a text into pages of at most `max_words` words and 25,000 characters. There is always at least one."""
    max_words = limits.max_words(max_words)
    if fits(text, max_words, words):
        return [text]
    starts = list(word_starts(text, words))
    pages, start = [], 0
    while start < len(text):
        # Find the index of the page's first word. The page may start in the middle of it.
        first_word = bisect_right(starts, start)
        if first_word and not text[start].isspace():
            first_word -= 1
        next_page_word = first_word + max_words
        end = _cut_before(text, starts[next_page_word]) if next_page_word < len(starts) else len(text)
        max_end = start + limits.EXCERPT_PAGE_CHARACTERS
        if end > max_end:
            # End before the word that crosses the character limit, or inside it if it is the page's only word.
            crossing_word = bisect_right(starts, max_end) - 1
            end = _cut_before(text, starts[crossing_word]) if crossing_word > first_word else max_end
        pages.append(text[start:end])
        start = end
    return pages


def _cut_before(text: str, word_start: int) -> int:
    """Return the offset at which to cut before a word. A word that starts a line keeps the line's indentation."""
    at = word_start
    while at and text[at - 1] != "\n" and text[at - 1].isspace():
        at -= 1
    return at if at and text[at - 1] == "\n" else word_start
