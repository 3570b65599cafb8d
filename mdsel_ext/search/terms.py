"""The words of texts and of queries, as the search index needs them."""

from __future__ import annotations

import re
from itertools import islice
from unicodedata import category

from mdsel_ext.text.words import HAN_AND_KANA, may_have_cjk, normal_form, one_line

_SNIPPET_CHARACTERS = 200
_MOST_TERMS = 64
_UNSPACED = f"[{HAN_AND_KANA}\uac00-\ud7a3]"
_IDENTIFIER_JOINT = r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})"
_STOP_WORDS = frozenset(
    re.findall(r"\w+", "a an and are as at be by do does for from how i in is it my of on or the this to what with")
)


def indexed(text: str) -> str:
    """Text for the tokenizer: each CJK character apart, and the parts of camelCase names after the whole."""
    text = normal_form(text)
    text = re.sub(_UNSPACED, r" \g<0> ", text) if may_have_cjk(text) else text
    names = re.findall(r"\b(?=[A-Za-z0-9]*(?:[a-z0-9][A-Z]|[A-Z]{2}[a-z]{2}))[A-Za-z0-9]+", text.replace("_", " "))
    return " ".join([text, *(re.sub(_IDENTIFIER_JOINT, " ", name) for name in names)])


def terms_of(query: str) -> list[str]:
    """The phrases to look for. They hold no quotes, so nothing in a query is syntax to FTS5."""
    terms = []
    for chunk in normal_form(query[:2_000]).split():
        tokens: list[str] = []
        for run in "".join(c if category(c)[0] in "LNM" else " " for c in chunk).split():
            for part in re.findall(f"{_UNSPACED}+|(?:(?!{_UNSPACED}).)+", run) if may_have_cjk(run) else [run]:
                if may_have_cjk(part) and re.match(_UNSPACED, part):
                    # Such text has no spaces to tell its words by, so each pair of characters is taken for one.
                    terms += [" ".join(part[at : at + 2]) for at in range(max(len(part) - 1, 1))]
                    tokens += part
                else:
                    terms += [part.lower(), re.sub(_IDENTIFIER_JOINT, " ", part).lower()]
                    tokens.append(part.lower())
        # What was written as one, such as `site_url`, counts for more where it stands as one.
        if 1 < len(tokens) <= _MOST_TERMS:
            terms.append(" ".join(tokens))
    return list(dict.fromkeys([term for term in terms if term not in _STOP_WORDS] or terms))[:_MOST_TERMS]


def snippet(text: str, query: str) -> str:
    """The part of the text that has most of the query's words."""
    text, length = one_line(text), _SNIPPET_CHARACTERS
    stems = sorted({term.replace(" ", "")[: max(4, len(term) - 3)] for term in terms_of(query)})
    found = re.finditer("|".join(map(re.escape, stems)), text, re.IGNORECASE)
    hits = [(hit.start(), hit[0].lower()) for hit in islice(found, 100)]

    def words_from(start: int) -> int:
        return len({word for at, word in hits if start <= at < start + length - 60})

    start = min(max((at for at, _ in hits), key=words_from, default=0) - 40, len(text) - length)
    start = (text.find(" ", start, start + 40) + 1 or start) if start > 0 else 0
    before, after = "..." if start > 0 else "", "..." if start + length < len(text) else ""
    return before + text[start : start + length] + after
