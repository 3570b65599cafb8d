"""Turning texts and queries into search terms, and making snippets."""

import re
from functools import lru_cache
from itertools import islice
from typing import NamedTuple
from unicodedata import category

from mdsel_ext.text.hashing import digest
from mdsel_ext.text.words import HAN_AND_KANA, normal_form, one_line

_SNIPPET_CHARACTERS = 200
_MAX_WORDS = 64
# Scripts without spaces between words. Two syllabic characters, or three alphabetic ones, are treated as a word.
_SYLLABIC = f"{HAN_AND_KANA}\uac00-\ud7a3"
_ALPHABETIC = "\u0e01-\u0e4e\u0e81-\u0ecf\u1000-\u103f\u1780-\u17d3"  # Thai, Lao, Burmese and Khmer
# The places between the parts of a camelCase name: `get|Name`, `HTTP|Server`.
_CASE_CHANGE = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_CAMEL_CASE = re.compile(r"(?<![A-Za-z0-9])(?=[A-Za-z0-9]*(?:[a-z0-9][A-Z]|[A-Z]{2}[a-z]{2}))[A-Za-z0-9]+")
# A flag (`--no-build`), words joined by `-`, `.` or `::`, or a word that contains an underscore.
_COMPOUND = re.compile(r"(?<![\w-])(?:--\w++(?:[-.]\w++)*+|\w++(?:(?:[-.]|::)\w++)++|(?=[^\W_]*+_)\w++)")
# The `++` of `C++` and the `#` of `C#`.
_LANGUAGE_SIGN = re.compile(r"(?<=[A-Za-z])\+\+(?![^\W\d])|(?<=\b[A-Za-z])#(?![^\W\d])")
_COMMON_ENGLISH = """a about am an and any are as at be been but by can could did do does for from get had has have how
    i if in into is it its just me my of on or our should so some than that the their them then there these they this to
    too us want was we were what when where which who why will with would you your s t m re ve d ll"""
_STOP_WORDS = frozenset(_COMMON_ENGLISH.split())


class Word(NamedTuple):
    """One word of a query. Its phrases contain no quotes, so FTS5 never reads any of a query as syntax."""

    written: str
    phrases: list[str]  # a text that has any of these phrases has the word
    parts: list[str]  # the phrases for an identifier's parts, which are a weaker match
    whole: str | None = None  # for a compound name, the token that matches only that exact name

    @property
    def is_identifier(self) -> bool:
        """Whether the word is a compound name, such as `site_url` or `getName`."""
        return bool(self.whole or self.parts)

    @property
    def is_stop_word(self) -> bool:
        """Whether the word is too common in English to be worth searching for."""
        return self.phrases[0] in _STOP_WORDS and not self.whole


def indexed(text: str) -> str:
    """Prepare a text for the FTS5 tokenizer.

    Each character of a script without spaces becomes a token, and the parts of each camelCase name are appended to the
    text.
    """
    text = _spelled_out(normal_form(text))
    if _may_be_unspaced(text):
        text = re.sub(f"[{_SYLLABIC}{_ALPHABETIC}]", r" \g<0> ", text)
    return " ".join([text, *(_CASE_CHANGE.sub(" ", name) for name in _CAMEL_CASE.findall(text))])


def identifier_tokens(text: str) -> str:
    """Return one token for each compound name in a text, such as `site_url`, which the tokenizer would split."""
    return " ".join(map(_token, _COMPOUND.findall(_spaced(normal_form(text)))))


def words_of(query: str) -> list[Word]:
    """Split a query into its distinct words. Only the first 2,000 characters and `_MAX_WORDS` words count."""
    words: list[Word] = []
    chunks = _spaced(normal_form(query[:2_000])).split()
    for chunk in chunks:
        done = 0
        for compound in _COMPOUND.finditer(chunk):
            # Two words with a hyphen are usually prose, so they are an identifier only if they are the whole query.
            if len(chunks) == 1 or not re.fullmatch(r"[^\W_]+-[^\W_]+", compound[0]):
                words += map(_word, _runs(chunk[done : compound.start()]))
                if parts := [_phrase(run) for run in _runs(compound[0])]:
                    words.append(Word(compound[0], [" ".join(parts)], parts, _token(compound[0])))
                done = compound.end()
        words += map(_word, _runs(chunk[done:]))
    return list({word.written.lower(): word for word in words}.values())[:_MAX_WORDS]


def phrases_of(words: list[Word]) -> list[str]:
    """Return the distinct phrases of some words, followed by their parts that are not stop words."""
    parts = (part for word in words for part in word.parts if part not in _STOP_WORDS)
    return list(dict.fromkeys([*(phrase for word in words for phrase in word.phrases), *parts]))


def _runs(text: str) -> list[str]:
    """Split a text into runs of letters and digits, keeping the signs that distinguish `C++` and `C#` from `C`."""
    signs = {at for sign in _LANGUAGE_SIGN.finditer(text) for at in range(*sign.span())}
    return "".join(c if at in signs or category(c)[0] in "LNM" else " " for at, c in enumerate(text)).split()


def _word(run: str) -> Word:
    """Return the `Word` for a run of letters and digits.

    A run in a script without spaces also matches by any two adjacent characters, or three in an alphabetic script.
    """
    if _may_be_unspaced(run) and re.match(f"[{_SYLLABIC}{_ALPHABETIC}]", run):
        size = 3 if re.match(f"[{_ALPHABETIC}]", run) else 2
        groups = [" ".join(run[at : at + size]) for at in range(max(len(run) - size + 1, 1))]
        return Word(run, [" ".join(run[:_MAX_WORDS]), *groups[:_MAX_WORDS]], [])
    parts = _CASE_CHANGE.sub(" ", run).lower().split()
    return Word(run, [_phrase(run)], [" ".join(parts)] if len(parts) > 1 else [])


def _phrase(run: str) -> str:
    """Return the phrase that finds a run of letters and digits in the index."""
    return _spelled_out(run).lower().strip()


def _token(compound: str) -> str:
    """Return a compound name's token: a hash that ends in a digit, so that the stemmer leaves it alone."""
    return f"{digest(compound.lower(), 15)}0"


def _spelled_out(text: str) -> str:
    """Replace the signs in names such as `C++` and `C#` with letters, which the tokenizer keeps."""
    return _LANGUAGE_SIGN.sub(lambda sign: "sharp " if sign[0] == "#" else "plusplus ", text)


def _spaced(text: str) -> str:
    """Put spaces around each run of a script that is written without spaces."""
    return re.sub(f"[{_SYLLABIC}]+|[{_ALPHABETIC}]+", r" \g<0> ", text) if _may_be_unspaced(text) else text


def _may_be_unspaced(text: str) -> bool:
    """Return False if the text cannot contain a script without spaces. This spares most texts the slow patterns."""
    return not text.isascii() and max(text) >= "\u0e01"


@lru_cache(maxsize=8)
def _pattern_of(phrases: tuple[str, ...]) -> re.Pattern[str]:
    """Compile a pattern that finds the phrases in a text. A long word loses up to three letters, as a rough stem."""
    stems = {phrase[: max(4, len(phrase) - 3)] if phrase.isalpha() else phrase for phrase in phrases}
    patterns = (r"[\W_]*".join(map(re.escape, stem.split())) for stem in sorted(stems, key=lambda s: (-len(s), s)))
    return re.compile("|".join(patterns).replace("plusplus", r"\+\+"), re.IGNORECASE)


def snippet(text: str, phrases: list[str]) -> str:
    """Return about 200 characters of a text, on one line, from the place that contains most of the phrases."""
    text, length = one_line(text), _SNIPPET_CHARACTERS
    hits = [(hit.start(), hit[0].lower()) for hit in islice(_pattern_of(tuple(phrases)).finditer(text), 100)]

    def length_found_from(start: int) -> int:
        """Return the total length of the distinct matches that a snippet would show from this offset."""
        return sum(map(len, {word for at, word in hits if start <= at < start + length - 60}))

    start = min(max((at for at, _ in hits), key=length_found_from, default=0) - 40, len(text) - length)
    start = (text.find(" ", start, start + 40) + 1 or start) if start > 0 else 0
    before, after = "..." if start > 0 else "", "..." if start + length < len(text) else ""
    return before + text[start : start + length] + after
