"""Turning texts and queries into search terms for SQLite's full-text search (FTS5), and making snippets.

FTS5 splits text into tokens at punctuation, and looks for phrases, which are sequences of adjacent tokens. So it cannot
tell a compound name such as `site_url` from the words "site url". To find the name itself, both the index and the query
get an extra "exact token", which is a hash of the name.
"""

import re
from functools import lru_cache
from itertools import islice
from typing import NamedTuple
from unicodedata import category

from mdsel_ext.text.hashing import digest
from mdsel_ext.text.words import HAN_AND_KANA, normal_form, one_line

_SNIPPET_CHARACTERS = 200
_SNIPPET_LEAD = 40  # the characters to show before the first match
_SNIPPET_TAIL = 20  # a match counts as shown only if it starts at least this far from the snippet's end
_MAX_WORDS = 64
# Scripts without spaces between words. Two syllabic characters, or three alphabetic ones, are treated as a word.
_SYLLABIC = f"{HAN_AND_KANA}\uac00-\ud7a3"
_UNSPACED_ALPHABETS = "\u0e01-\u0e4e\u0e81-\u0ecf\u1000-\u103f\u1780-\u17d3"  # Thai, Lao, Burmese and Khmer
# The places between the parts of a camelCase name: `get|Name`, `HTTP|Server`.
_CASE_CHANGE = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_CAMEL_CASE = re.compile(r"(?<![A-Za-z0-9])(?=[A-Za-z0-9]*(?:[a-z0-9][A-Z]|[A-Z]{2}[a-z]{2}))[A-Za-z0-9]+")
# A flag (`--no-build`), words joined by `-`, `.` or `::`, or a word that contains an underscore.
_COMPOUND = re.compile(r"(?<![\w-])(?:--\w++(?>(?:[-.]\w++)*)|\w++(?>(?:(?:[-.]|::)\w++)+)|(?=[^\W_]*+_)\w++)")
# The `++` of `C++` and the `#` of `C#`.
_LANGUAGE_SIGN = re.compile(r"(?<=[A-Za-z])\+\+(?![^\W\d])|(?<=\b[A-Za-z])#(?![^\W\d])")
_COMMON_ENGLISH = """a about am an and any are as at be been but by can could did do does for from get had has have how
    i if in into is it its just me my of on or our should so some than that the their them then there these they this to
    too us want was we were what when where which who why will with would you your s t m re ve d ll"""
_STOP_WORDS = frozenset(_COMMON_ENGLISH.split())


class Word(NamedTuple):
    """One word of a query. Its phrases contain no quotes, so FTS5 never reads any of a query as syntax."""

    written: str  # as in the query: "site_url", "getName"
    phrases: list[str]  # a text that has any of these has the word: ["site url"], ["getname"]
    parts: list[str]  # for an identifier, the phrases that are a weaker match: ["site", "url"], ["get name"]
    exact_token: str | None = None  # only for a compound name

    @property
    def is_identifier(self) -> bool:
        """Whether the word is a compound name such as `site_url`, or a camelCase name such as `getName`."""
        return bool(self.exact_token or self.parts)

    @property
    def is_stop_word(self) -> bool:
        """Whether the word is too common in English to be worth searching for."""
        return self.phrases[0] in _STOP_WORDS and not self.exact_token


def tokenizable(text: str) -> str:
    """Prepare a text for the FTS5 tokenizer.

    Each character of a script without spaces becomes a token, and the parts of each camelCase name are appended to the
    text.
    """
    text = _spelled_out(normal_form(text))
    if _may_be_unspaced(text):
        text = re.sub(f"[{_SYLLABIC}{_UNSPACED_ALPHABETS}]", r" \g<0> ", text)
    return " ".join([text, *(_CASE_CHANGE.sub(" ", name) for name in _CAMEL_CASE.findall(text))])


def identifier_tokens(text: str) -> str:
    """Return the exact token of each compound name in a text, separated by spaces."""
    return " ".join(map(_token, _COMPOUND.findall(_spaced(normal_form(text)))))


def words_of(query: str) -> list[Word]:
    """Split a query into its distinct words. Only the first 2,000 characters and `_MAX_WORDS` words count."""
    words: list[Word] = []
    pieces = _spaced(normal_form(query[:2_000])).split()
    for piece in pieces:
        position = 0  # The text of the piece before this is already in `words`.
        for compound in _COMPOUND.finditer(piece):
            name = compound[0]
            # Two words with a hyphen are usually prose, so they are an identifier only if they are the whole query.
            if len(pieces) > 1 and re.fullmatch(r"[^\W_]+-[^\W_]+", name):
                continue
            words += map(_word, _runs(piece[position : compound.start()]))
            if parts := [_phrase(run) for run in _runs(name)]:
                words.append(Word(name, phrases=[" ".join(parts)], parts=parts, exact_token=_token(name)))
            position = compound.end()
        words += map(_word, _runs(piece[position:]))
    distinct = {word.written.lower(): word for word in words}
    return list(distinct.values())[:_MAX_WORDS]


def phrases_of(words: list[Word]) -> list[str]:
    """Return the distinct phrases of some words, followed by their parts that are not stop words."""
    parts = (part for word in words for part in word.parts if part not in _STOP_WORDS)
    return list(dict.fromkeys([*(phrase for word in words for phrase in word.phrases), *parts]))


def _runs(text: str) -> list[str]:
    """Split a text into runs of letters and digits, keeping the signs that distinguish `C++` and `C#` from `C`."""
    sign_offsets = {offset for sign in _LANGUAGE_SIGN.finditer(text) for offset in range(*sign.span())}
    # The Unicode categories L, N and M are letters, numbers and combining marks.
    kept = (char if offset in sign_offsets or category(char)[0] in "LNM" else " " for offset, char in enumerate(text))
    return "".join(kept).split()


def _word(run: str) -> Word:
    """Return the `Word` for a run of letters and digits.

    Chinese, Japanese and Korean text also matches by any two adjacent characters, and Thai, Lao, Burmese and Khmer by
    any three. A camelCase name also matches as separate words.
    """
    if _may_be_unspaced(run) and re.match(f"[{_SYLLABIC}{_UNSPACED_ALPHABETS}]", run):
        size = 3 if re.match(f"[{_UNSPACED_ALPHABETS}]", run) else 2
        # Each character is a token in the index, so a phrase has spaces between them.
        ngrams = [" ".join(run[start : start + size]) for start in range(max(len(run) - size + 1, 1))]
        return Word(run, phrases=[" ".join(run[:_MAX_WORDS]), *ngrams[:_MAX_WORDS]], parts=[])
    parts = _CASE_CHANGE.sub(" ", run).lower().split()
    return Word(run, phrases=[_phrase(run)], parts=[" ".join(parts)] if len(parts) > 1 else [])


def _phrase(run: str) -> str:
    """Return the phrase that finds a run of letters and digits in the index."""
    return _spelled_out(run).lower().strip()


def _token(compound: str) -> str:
    """Return a compound name's exact token: a hash that ends in a digit, so that the stemmer leaves it alone."""
    return f"{digest(compound.lower(), 15)}0"


def _spelled_out(text: str) -> str:
    """Replace the signs in names such as `C++` and `C#` with letters, which the tokenizer keeps."""
    return _LANGUAGE_SIGN.sub(lambda sign: "sharp " if sign[0] == "#" else "plusplus ", text)


def _spaced(text: str) -> str:
    """Put spaces around each run of a script that is written without spaces."""
    return re.sub(f"[{_SYLLABIC}]+|[{_UNSPACED_ALPHABETS}]+", r" \g<0> ", text) if _may_be_unspaced(text) else text


def _may_be_unspaced(text: str) -> bool:
    """Return False if the text cannot contain a script without spaces. This spares most texts the slow patterns."""
    return not text.isascii() and max(text) >= "\u0e01"  # Thai is the first such script in Unicode.


@lru_cache(maxsize=8)
def _pattern_of(phrases: tuple[str, ...]) -> re.Pattern[str]:
    """Compile a pattern that finds the phrases in a text. A long word loses up to three letters, as a rough stem."""
    stems = {phrase[: max(4, len(phrase) - 3)] if phrase.isalpha() else phrase for phrase in phrases}
    longest_first = sorted(stems, key=lambda stem: (-len(stem), stem))
    patterns = (r"[\W_]*".join(map(re.escape, stem.split())) for stem in longest_first)
    return re.compile("|".join(patterns).replace("plusplus", r"\+\+"), re.IGNORECASE)


def snippet(text: str, phrases: list[str]) -> str:
    """Return about 200 characters of a text, on one line, from the place that contains most of the phrases."""
    text = one_line(text)
    matches = [(match.start(), match[0].lower()) for match in islice(_pattern_of(tuple(phrases)).finditer(text), 100)]

    def length_found_from(first: int) -> int:
        """Return the total length of the distinct matches in a snippet whose first match is at this offset."""
        stop = first + _SNIPPET_CHARACTERS - _SNIPPET_LEAD - _SNIPPET_TAIL
        return sum(map(len, {word for offset, word in matches if first <= offset < stop}))

    best_offset = max((offset for offset, _ in matches), key=length_found_from, default=0)
    start = max(min(best_offset - _SNIPPET_LEAD, len(text) - _SNIPPET_CHARACTERS), 0)
    if start > 0 and (space := text.find(" ", start, start + _SNIPPET_LEAD)) >= 0:
        start = space + 1  # Start with a whole word.
    end = start + _SNIPPET_CHARACTERS
    return ("..." if start > 0 else "") + text[start:end] + ("..." if end < len(text) else "")
