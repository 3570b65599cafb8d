"""Ranking sections by a query's words, or by one literal string."""

import json
import re
import sqlite3
from collections import Counter
from collections.abc import Iterable
from difflib import SequenceMatcher
from math import sqrt

from mdsel_ext.search.tables import PAGE_SHIFT, Row, stored_sections
from mdsel_ext.search.terms import Word, phrases_of, words_of
from mdsel_ext.selectors.resolve import fold

# Factors of a section's score: if it has no text of its own, and if its title has every word of the query.
_BARE_HEADING = 0.5
_TITLE_WITH_EVERY_WORD = 1.5
# BM25 weighs the title, context and body 3:2:1. The lowest bit of a section's id marks a bare heading.
_RANKED = f"""
SELECT words.rowid, -bm25(words, 3, 2, 1)
    * CASE WHEN words.rowid & 1 THEN {_BARE_HEADING} ELSE 1 END
    * CASE WHEN words.rowid IN (SELECT rowid FROM words WHERE title MATCH :all) THEN {_TITLE_WITH_EVERY_WORD} ELSE 1 END
    AS score
FROM words CROSS JOIN pages ON pages.id = words.rowid >> {PAGE_SHIFT}
WHERE words MATCH :any AND (:only IS NULL OR pages.id IN (SELECT value FROM json_each(:only)))
ORDER BY score DESC, namespace, words.rowid LIMIT :limit
"""
# The similarity that a respelling needs. A long question often has correctly spelled words that the site lacks, so a
# query of more than a few words needs a closer one.
_LIKE_A_TYPO, _LIKE_A_TYPO_IN_A_QUESTION, _FEW_WORDS = 0.8, 0.9, 3
_MAX_RESPELLED = 8
_ROWS_TO_RERANK = 200


class Query:
    """A query's words, looked up in the index, with unknown words respelled where possible.

    `only` limits the search to the pages with those ids.

    Attributes:
        unmatched: The words that no page has, as written.
        respelled: For some of those, the indexed spelling that is searched for instead.
        phrases: All the phrases that are searched for.
    """

    def __init__(self, database: sqlite3.Connection, text: str, only: set[int] | None) -> None:
        self._database = database
        self._only = None if only is None else json.dumps(list(only))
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
        """Return the best `limit` sections, best first.

        BM25 alone lets one word in a short heading win, so each score is scaled by the square root of the share of the
        query's words that the section has.
        """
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
        """Return the groups of sections that rank above all others if at least half the words are identifiers.

        The first group has every identifier exactly. The second, if it could differ, has each as a phrase: `max depth`
        for `max_depth`.
        """
        names = [word for word in self._words if word.is_identifier]
        # A question that is mostly ordinary words is about more than its identifiers.
        if not names or len(self._words) > 2 * len(names):
            return []
        exactly = _joined("AND", (word.whole or word.phrases[0] for word in names))
        as_phrases = _joined("AND", (word.phrases[0] for word in names))
        matches = dict.fromkeys((exactly, as_phrases))
        return [self._rows(f"({match}) AND ({self._any_word})", limit) for match in matches]

    def _rows(self, match: str, limit: int) -> list[Row]:
        """Return the best `limit` sections that match an FTS5 expression."""
        every = _joined("AND", (word.phrases[0] for word in self._words))
        values = {"any": match, "all": every, "only": self._only, "limit": limit}
        return [Row(*row) for row in self._database.execute(_RANKED, values)]

    def _is_indexed(self, word: Word) -> bool:
        """Return whether any page has the word, including the pages that `only` leaves out."""
        statement = "SELECT 1 FROM words WHERE words MATCH ? LIMIT 1"
        return self._database.execute(statement, (_joined("OR", word.phrases),)).fetchone() is not None

    def _nearest_spelling(self, word: Word, floor: float) -> str | None:
        """Return the indexed word most similar to `word`, or None if none has a similarity of `floor` or more.

        A tie goes to the word that is on most pages. Only words that start with one of its first two letters are tried,
        and only for a word of 4 to 40 letters.
        """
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
    """Return the similarity of two words, from 0 to 1.

    Two swapped neighbouring letters count as one typo, although difflib sees two.
    """
    differing = [at for at, (one, other) in enumerate(zip(term, written, strict=False)) if one != other]
    is_a_swap = sorted(term) == sorted(written) and len(differing) == 2 and differing[1] - differing[0] == 1
    return 1 - 0.5 / len(term) if is_a_swap else matcher.ratio()


def _joined(operator: str, phrases: Iterable[str]) -> str:
    """Quote the phrases and join them with an FTS5 operator."""
    return f" {operator} ".join(f'"{phrase}"' for phrase in phrases)


def with_literal(database: sqlite3.Connection, literal: str, only: set[int] | None) -> list[Row]:
    """Return the sections whose text or Markdown contains a string, ignoring case and differences in whitespace.

    A match in the title scores highest, and then the number of matches counts. The result is unsorted.
    """
    folded = fold(literal)
    # Folding is slow, so an ASCII text is skipped unless it has the longest word.
    clue = max(folded.split(), key=len, default="")
    rows = []
    for id, section in stored_sections(database) if folded else ():
        texts = (section.title, section.body, section.markdown)
        if (only is None or id >> PAGE_SHIFT in only) and any(not t.isascii() or clue in t.lower() for t in texts):
            in_title, *counts = (fold(text).count(folded) for text in texts)
            if count := max(in_title, *counts):
                rows.append(Row(id, min(in_title, 1) + count / (count + 1)))
    return rows
