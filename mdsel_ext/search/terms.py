"""The words of texts and of queries, as the search index needs them."""

import re
from functools import lru_cache
from itertools import islice
from typing import NamedTuple
from unicodedata import category

from mdsel_ext.text.hashing import digest
from mdsel_ext.text.words import HAN_AND_KANA, normal_form, one_line

_SNIPPET_CHARACTERS = 200
_MAX_WORDS = 64
# Scripts without spaces between words. A pair of characters is taken for a word, or three where they are letters.
_SYLLABIC = f"{HAN_AND_KANA}\uac00-\ud7a3"
_ALPHABETIC = "\u0e01-\u0e4e\u0e81-\u0ecf\u1000-\u103f\u1780-\u17d3"  # Thai, Lao, Burmese and Khmer
_CASE_CHANGE = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_CAMEL_CASE = re.compile(r"(?<![A-Za-z0-9])(?=[A-Za-z0-9]*(?:[a-z0-9][A-Z]|[A-Z]{2}[a-z]{2}))[A-Za-z0-9]+")
_COMPOUND = re.compile(r"(?<![\w-])(?:--\w++(?:[-.]\w++)*+|\w++(?:(?:[-.]|::)\w++)++|(?=[^\W_]*+_)\w++)")
_LANGUAGE_SIGN = re.compile(r"(?<=[A-Za-z])\+\+(?![^\W\d])|(?<=\b[A-Za-z])#(?![^\W\d])")
_COMMON_ENGLISH = """a about am an and any are as at be been but by can could did do does for from get had has have how
    i if in into is it its just me my of on or our should so some than that the their them then there these they this to
    too us want was we were what when where which who why will with would you your s t m re ve d ll"""
_STOP_WORDS = frozenset(_COMMON_ENGLISH.split())


class Word(NamedTuple):
    """One of a query. Its phrases hold no quotes, so nothing in a query is syntax to FTS5."""

    written: str
    phrases: list[str]  # any of these finds it
    parts: list[str]  # those that find only a part of it
    whole: str | None = None  # for what is joined, as an identifier is: the token that finds just that

    @property
    def is_identifier(self) -> bool:
        return bool(self.whole or self.parts)

    @property
    def is_stop_word(self) -> bool:
        return self.phrases[0] in _STOP_WORDS and not self.whole


def indexed(text: str) -> str:
    """Text for the tokenizer: each character of unspaced scripts apart, and camelCase names' parts after the whole."""
    text = _spelled_out(normal_form(text))
    if _may_be_unspaced(text):
        text = re.sub(f"[{_SYLLABIC}{_ALPHABETIC}]", r" \g<0> ", text)
    return " ".join([text, *(_CASE_CHANGE.sub(" ", name) for name in _CAMEL_CASE.findall(text))])


def identifier_tokens(text: str) -> str:
    """A token for each name that the tokenizer would take apart."""
    return " ".join(map(_token, _COMPOUND.findall(_spaced(normal_form(text)))))


def words_of(query: str) -> list[Word]:
    words: list[Word] = []
    chunks = _spaced(normal_form(query[:2_000])).split()
    for chunk in chunks:
        done = 0
        for compound in _COMPOUND.finditer(chunk):
            # A hyphen alone joins ordinary words too, unless they are all that is asked for.
            if len(chunks) == 1 or not re.fullmatch(r"[^\W_]+-[^\W_]+", compound[0]):
                words += map(_word, _runs(chunk[done : compound.start()]))
                if parts := [_phrase(run) for run in _runs(compound[0])]:
                    words.append(Word(compound[0], [" ".join(parts)], parts, _token(compound[0])))
                done = compound.end()
        words += map(_word, _runs(chunk[done:]))
    return list({word.written.lower(): word for word in words}.values())[:_MAX_WORDS]


def phrases_of(words: list[Word]) -> list[str]:
    parts = (part for word in words for part in word.parts if part not in _STOP_WORDS)
    return list(dict.fromkeys([*(phrase for word in words for phrase in word.phrases), *parts]))


def _runs(text: str) -> list[str]:
    """Those of letters and digits, with the signs that tell `C++` and `C#` from `C`."""
    signs = {at for sign in _LANGUAGE_SIGN.finditer(text) for at in range(*sign.span())}
    return "".join(c if at in signs or category(c)[0] in "LNM" else " " for at, c in enumerate(text)).split()


def _word(run: str) -> Word:
    if _may_be_unspaced(run) and re.match(f"[{_SYLLABIC}{_ALPHABETIC}]", run):
        size = 3 if re.match(f"[{_ALPHABETIC}]", run) else 2
        groups = [" ".join(run[at : at + size]) for at in range(max(len(run) - size + 1, 1))]
        return Word(run, [" ".join(run[:_MAX_WORDS]), *groups[:_MAX_WORDS]], [])
    parts = _CASE_CHANGE.sub(" ", run).lower().split()
    return Word(run, [_phrase(run)], [" ".join(parts)] if len(parts) > 1 else [])


def _phrase(run: str) -> str:
    return _spelled_out(run).lower().strip()


def _token(compound: str) -> str:
    """It ends in a digit, so that the stemmer leaves it alone."""
    return f"{digest(compound.lower(), 15)}0"


def _spelled_out(text: str) -> str:
    return _LANGUAGE_SIGN.sub(lambda sign: "sharp " if sign[0] == "#" else "plusplus ", text)


def _spaced(text: str) -> str:
    """With a space around each stretch of an unspaced script."""
    return re.sub(f"[{_SYLLABIC}]+|[{_ALPHABETIC}]+", r" \g<0> ", text) if _may_be_unspaced(text) else text


def _may_be_unspaced(text: str) -> bool:
    """A quick test that spares most texts the large character classes."""
    return not text.isascii() and max(text) >= "\u0e01"


@lru_cache(maxsize=8)
def _pattern_of(phrases: tuple[str, ...]) -> re.Pattern[str]:
    stems = {phrase[: max(4, len(phrase) - 3)] if phrase.isalpha() else phrase for phrase in phrases}
    patterns = (r"[\W_]*".join(map(re.escape, stem.split())) for stem in sorted(stems, key=lambda s: (-len(s), s)))
    return re.compile("|".join(patterns).replace("plusplus", r"\+\+"), re.IGNORECASE)


def snippet(text: str, phrases: list[str]) -> str:
    """The part of the text that has most of the phrases."""
    text, length = one_line(text), _SNIPPET_CHARACTERS
    hits = [(hit.start(), hit[0].lower()) for hit in islice(_pattern_of(tuple(phrases)).finditer(text), 100)]

    def length_found_from(start: int) -> int:
        return sum(map(len, {word for at, word in hits if start <= at < start + length - 60}))

    start = min(max((at for at, _ in hits), key=length_found_from, default=0) - 40, len(text) - length)
    start = (text.find(" ", start, start + 40) + 1 or start) if start > 0 else 0
    before, after = "..." if start > 0 else "", "..." if start + length < len(text) else ""
    return before + text[start : start + length] + after
