"""Words, tokens and previews of plain text."""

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
_WORD = rf"([{HAN_AND_KANA}][{_MARKS}]*)|[^\s{HAN_AND_KANA}]+"
_PREVIEW_CHARACTERS = 80


def may_have_cjk(text: str) -> bool:
    """A quick test that spares most texts the large character classes, which are slow to compile."""
    return not text.isascii() and max(text) >= "\u3005"


def count_words(text: str, words: str = "cjk") -> int:
    """Runs of non-whitespace; under `cjk` each Han or kana character is a word, and punctuation beside one is none."""
    if check_choice("words", words, MODES) == "cjk" and may_have_cjk(text):
        return sum(1 for _ in _cjk_word_starts(text))
    return len(text.split())


def word_starts(text: str, words: str) -> Iterator[int]:
    """The offset of each word. Text cut at any of them has as many words in its parts as in the whole."""
    if check_choice("words", words, MODES) == "cjk" and may_have_cjk(text):
        return _cjk_word_starts(text)
    return (word.start() for word in re.finditer(r"\S+", text))


def _cjk_word_starts(text: str) -> Iterator[int]:
    punctuation_start = None
    for word in re.finditer(_WORD, text):
        start, end = word.span()
        if word[1]:
            yield start if punctuation_start is None else punctuation_start
            punctuation_start = None
            continue
        # Whatever touches a run of other characters is Han or kana.
        after_cjk, before_cjk = text[max(start - 1, 0) : start].strip(), text[end : end + 1].strip()
        if not (after_cjk or before_cjk) or not _is_punctuation(word[0]):
            yield start
        elif not after_cjk:
            punctuation_start = start


def _is_punctuation(run: str) -> bool:
    from unicodedata import category

    return all(not c.isalnum() if c.isascii() else category(c)[0] == "P" for c in run)


def count_tokens(text: str) -> int:
    """An estimate: four characters a token, and one for each Han or kana character."""
    wide = len(re.findall(f"[{HAN_AND_KANA}]", text)) if may_have_cjk(text) else 0
    return wide + (len(text) - wide + 3) // 4


def normal_form(text: str) -> str:
    if text.isascii():
        return text
    from unicodedata import normalize

    return normalize("NFC", text)


def plural(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def one_line(text: str) -> str:
    return " ".join(text.split())


def split_words(text: str) -> list[str]:
    """Each word with the whitespace after it. Joined again, they are the text."""
    cuts = sorted({0, *word_starts(text, "cjk"), len(text)})
    return [text[start:end] for start, end in pairwise(cuts)]


def preview(text: str) -> str:
    """The text on one line of at most 80 characters, ending in `...` if it was cut."""
    line = " ".join(text.split(maxsplit=_PREVIEW_CHARACTERS)[:_PREVIEW_CHARACTERS])
    return line if len(line) <= _PREVIEW_CHARACTERS else line[: _PREVIEW_CHARACTERS - 3] + "..."
