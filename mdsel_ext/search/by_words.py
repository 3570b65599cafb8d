"""Ranking sections by a query's words, or by one literal string."""

import json
import re
import sqlite3
from collections import Counter
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from math import sqrt

from mdsel_ext.search.tables import PAGE_SHIFT, Row, stored_sections
from mdsel_ext.search.terms import Word, phrases_of, words_of
from mdsel_ext.selectors.resolve import fold

_BARE_HEADING = 0.5
_TITLE_WITH_EVERY_WORD = 1.5
_RANKED = f"""
SELECT words.rowid, -bm25(words, 3, 2, 1)
    * CASE WHEN words.rowid & 1 THEN {_BARE_HEADING} ELSE 1 END
    * CASE WHEN words.rowid IN (SELECT rowid FROM words WHERE title MATCH :all) THEN {_TITLE_WITH_EVERY_WORD} ELSE 1 END
    AS score
FROM words CROSS JOIN pages ON pages.id = words.rowid >> {PAGE_SHIFT}
WHERE words MATCH :any AND (:only IS NULL OR pages.id IN (SELECT value FROM json_each(:only)))
ORDER BY score DESC, namespace, words.rowid LIMIT :limit
"""
# A long question is sure to have ordinary words that a site lacks, so there a spelling must be nearer.
_LIKE_A_TYPO, _LIKE_A_TYPO_IN_A_QUESTION, _FEW_WORDS = 0.8, 0.9, 3
_MAX_RESPELLED = 8
_ROWS_TO_RERANK = 200


class Query:
    """A query's words, as far as the index has them. `only` has the ids of the pages to search."""

    def __init__(self, database: sqlite3.Connection, text: str, only: Sequence[int] | None) -> None:
        self._database = database
        self._only = None if only is None else json.dumps(only)
        words = words_of(text)
        floor = _LIKE_A_TYPO if len(words) <= _FEW_WORDS else _LIKE_A_TYPO_IN_A_QUESTION
        unmatched = [word for word in words if not self._is_indexed(word)]
        self.unmatched = [word.written for word in unmatched]
        words = [word for word in words if not word.is_stop_word] or words
        suspects = (word for word in unmatched[:_MAX_RESPELLED] if word in words)
        self.respelled = {word.written: new for word in suspects if (new := self._nearest_spelling(word, floor))}
        self._words = [word for word in words if word.written not in self.respelled]
        self._words += words_of(" ".join(self.respelled.values()))
        self.phrases = phrases_of(self._words)
        self._any_word = _joined("OR", [*self.phrases, *(word.whole for word in self._words if word.whole)])

    def ranked(self, limit: int) -> list[Row]:
        """BM25 lets one word in a short heading win, so a score also goes with how many of the words a section has."""
        if len(self._words) < 2:
            return self._rows(self._any_word, limit) if self._words else []
        rows = self._rows(self._any_word, max(limit, _ROWS_TO_RERANK))
        ids, matched = json.dumps([row.id for row in rows]), Counter[int]()
        among = "SELECT rowid FROM words WHERE words MATCH ? AND +rowid IN (SELECT value FROM json_each(?))"
        for word in self._words:
            matched.update(id for (id,) in self._database.execute(among, (_joined("OR", phrases_of([word])), ids)))
        rows = [row._replace(score=row.score * sqrt(matched[row.id] / len(self._words))) for row in rows]
        return sorted(rows, key=lambda row: -row.score)[:limit]

    def with_identifiers(self, limit: int) -> list[list[Row]]:
        """The sections that go before all others: those with the query's identifiers, and then with their phrases."""
        names = [word for word in self._words if word.is_identifier]
        # A question is about more than the names in it.
        if not names or len(self._words) > 2 * len(names):
            return []
        exactly = _joined("AND", (word.whole or word.phrases[0] for word in names))
        as_phrases = _joined("AND", (word.phrases[0] for word in names))
        matches = dict.fromkeys((exactly, as_phrases))
        return [self._rows(f"({match}) AND ({self._any_word})", limit) for match in matches]

    def _rows(self, match: str, limit: int) -> list[Row]:
        every = _joined("AND", (word.phrases[0] for word in self._words))
        values = {"any": match, "all": every, "only": self._only, "limit": limit}
        return [Row(*row) for row in self._database.execute(_RANKED, values)]

    def _is_indexed(self, word: Word) -> bool:
        statement = "SELECT 1 FROM words WHERE words MATCH ? LIMIT 1"
        return self._database.execute(statement, (_joined("OR", word.phrases),)).fetchone() is not None

    def _nearest_spelling(self, word: Word, floor: float) -> str | None:
        """The closest, and of those the commonest. It starts with one of the word's first two letters."""
        written = word.written.lower()
        if not re.fullmatch(r"[^\W\d_]{4,40}", written) or len(word.phrases) > 1:
            return None
        matcher, scored = SequenceMatcher(b=written), []
        for letter in set(written[:2]):
            between = "SELECT term, doc FROM vocabulary WHERE term >= ? AND term < ? AND abs(length(term) - ?) <= 2"
            for term, pages in self._database.execute(between, (letter, chr(ord(letter) + 1), len(written))):
                matcher.set_seq1(term)
                if matcher.quick_ratio() >= floor and (ratio := _similarity(matcher, term, written)) >= floor:
                    scored.append((ratio, pages, term))
        return max(scored)[2] if scored else None


def _similarity(matcher: SequenceMatcher[str], term: str, written: str) -> float:
    """Two letters that changed places are one slip, where difflib sees two."""
    differing = [at for at, (one, other) in enumerate(zip(term, written, strict=False)) if one != other]
    is_a_swap = sorted(term) == sorted(written) and len(differing) == 2 and differing[1] - differing[0] == 1
    return 1 - 0.5 / len(term) if is_a_swap else matcher.ratio()


def _joined(operator: str, phrases: Iterable[str]) -> str:
    return f" {operator} ".join(f'"{phrase}"' for phrase in phrases)


def with_literal(database: sqlite3.Connection, literal: str, only: Sequence[int] | None) -> list[Row]:
    """Those that have it in their text or their Markdown: in the title first, then by how often."""
    folded, pages = fold(literal), None if only is None else set(only)
    clue = max(folded.split(), key=len, default="")
    rows = []
    for id, section in stored_sections(database) if folded else ():
        texts = (section.title, section.body, section.markdown)
        if (pages is None or id >> PAGE_SHIFT in pages) and any(not t.isascii() or clue in t.lower() for t in texts):
            in_title, *counts = (fold(text).count(folded) for text in texts)
            if count := max(in_title, *counts):
                rows.append(Row(id, min(in_title, 1) + count / (count + 1)))
    return rows
