"""Counting, splitting and shortening plain text.

An argument called `words` is the mode of counting words, `cjk` or `whitespace`. `count_words` explains the two.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

from mdsel_ext.errors import check_choice

MODES = ("cjk", "whitespace")
HAN_AND_KANA = (
    "\u3005-\u3007\u3041-\u3096\u309d-\u309f\u30a1-\u30fa\u30fc-\u30ff\u31f0-\u31ff\u3400-\u4dbf"
    "\u4e00-\u9fff\uf900-\ufaff\uff66-\uff9d\U0001b000-\U0001b16f\U00020000-\U000323af"
)
# Voicing marks and variation selectors belong to the character before them.
_MARKS = "\u3099\u309a\uff9e\uff9f\ufe00-\ufe0f\U000e0100-\U000e01ef"
# One Han or kana character (group 1), or a run of other non-whitespace characters.
_WORD = rf"([{HAN_AND_KANA}][{_MARKS}]*)|[^\s{HAN_AND_KANA}]+"
_PREVIEW_CHARACTERS = 80


def may_have_cjk(text: str) -> bool:
    """Return False if the text certainly has no Han or kana characters.

    This quick test lets most texts avoid the large character classes, which are slow to compile.
    """
    return not text.isascii() and bool(re.search(r"[^\x00-\u3004]", text))


def count_words(text: str, words: str = "cjk") -> int:
    """Count the words in plain text. A word is a run of non-whitespace characters.

    With `words="cjk"`, each Han or kana character is a word, and punctuation next to one is not counted.
    `words="whitespace"` turns that exception off.
    """
    if check_choice("words", words, MODES) == "cjk" and may_have_cjk(text):
        return sum(1 for _ in _cjk_word_starts(text))
    return len(text.split())


def word_starts(text: str, words: str) -> Iterator[int]:
    """Yield the offset of each word. Cutting the text at any of these offsets keeps the total word count."""
    if check_choice("words", words, MODES) == "cjk" and may_have_cjk(text):
        return _cjk_word_starts(text)
    return (word.start() for word in re.finditer(r"\S+", text))


def _cjk_word_starts(text: str) -> Iterator[int]:
    """Yield the offset of each word in `cjk` mode.

    Opening punctuation that follows whitespace belongs to the Han or kana character after it, and starts that word.
    """
    punctuation_start = None
    for word in re.finditer(_WORD, text):
        start, end = word.span()
        if word[1]:  # This is a Han or kana character.
            yield start if punctuation_start is None else punctuation_start
            punctuation_start = None
            continue
        # The match is a maximal run, so any non-whitespace character that touches it is Han or kana.
        follows_cjk = text[max(start - 1, 0) : start].strip()
        precedes_cjk = text[end : end + 1].strip()
        if not (follows_cjk or precedes_cjk) or not _is_punctuation(word[0]):
            yield start
        elif not follows_cjk:
            punctuation_start = start


def _is_punctuation(text: str) -> bool:
    from unicodedata import category

    return all(not char.isalnum() if char.isascii() else category(char).startswith("P") for char in text)


def count_tokens(text: str) -> int:
    """Estimate the number of tokens: one for each Han or kana character, and one for every four other characters."""
    cjk_count = len(re.findall(f"[{HAN_AND_KANA}]", text)) if may_have_cjk(text) else 0
    return cjk_count + (len(text) - cjk_count + 3) // 4  # Adding 3 rounds up.


def normal_form(text: str) -> str:
    """Return the text in Unicode NFC."""
    if text.isascii():
        return text
    from unicodedata import normalize

    return normalize("NFC", text)


def plural(count: int, noun: str) -> str:
    """Return a count with its noun, such as `1 page` or `2 pages`."""
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def one_line(text: str) -> str:
    """Collapse each run of whitespace to one space, and trim both ends."""
    return " ".join(text.split())


def squeezed(text: str) -> str:
    """Remove all whitespace."""
    return "".join(text.split())


def split_words(text: str) -> list[str]:
    """Split text into words, each with the whitespace after it. Joining the pieces restores the text."""
    cuts = sorted({0, *word_starts(text, "cjk"), len(text)})
    return [text[start:end] for start, end in pairwise(cuts)]


def preview(text: str) -> str:
    """Return the text as one line of at most 80 characters, ending in `...` if it was cut."""
    # 80 words always fill the line, so the rest of a long text is not split.
    line = " ".join(text.split(maxsplit=_PREVIEW_CHARACTERS)[:_PREVIEW_CHARACTERS])
    return line if len(line) <= _PREVIEW_CHARACTERS else line[: _PREVIEW_CHARACTERS - 3] + "..."
