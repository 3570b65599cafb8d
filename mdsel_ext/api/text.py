"""The public functions that count and cut the words of any text.

These wrappers exist so that type checkers see the choices for `words`. The internal functions accept any string. A
"page" here is a piece of a long text, not a page of a site.
"""

from mdsel_ext.api.types import WordMode
from mdsel_ext.excerpts import word_pages
from mdsel_ext.text import words as counting


def count_words(text: str, words: WordMode = "cjk") -> int:
    """Count the words in a text.

    Args:
        text: Any text.
        words: With "whitespace", each run of non-whitespace characters is a word. With "cjk", each Han or kana
            character is also a word by itself, and punctuation next to one is not counted.

    Raises:
        MdselError: `words` is not one of the choices.
    """
    return counting.count_words(text, words)


def paginate(text: str, max_words: int | None = None, words: WordMode = "cjk") -> list[str]:
    """Split a text between words into pages of at most `max_words` words and 25,000 characters.

    Args:
        text: Any text.
        max_words: The most words on a page. The default is `MDSEL_MAX_WORDS` from the environment, or 500.
        words: How to count words, as for `count_words`.

    Returns:
        At least one page. Concatenating the pages restores the text exactly.

    Raises:
        MdselError: `max_words` is less than 1, or `words` is not one of the choices.
    """
    return word_pages.paginate(text, max_words, words)


def truncate(text: str, max_words: int | None = None, words: WordMode = "cjk") -> str:
    """Return the text unchanged if it fits on one page, or else its first page followed by " [truncated]".

    The arguments and errors are those of `paginate`.
    """
    pages = paginate(text, max_words, words)
    return text if len(pages) == 1 else pages[0].rstrip() + word_pages.TRUNCATION_MARKER
