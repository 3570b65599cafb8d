"""Ranking sections by a query's words, or by one literal string, with SQLite's full-text search (FTS5).

A phrase is what FTS5 looks for: one or more adjacent tokens, such as "site url". An identifier is a name from code,
such as `site_url`, `--no-build` or `getName`. A `Row` is a section's id with its score. `page_ids` limits a search to
the pages with those ids in the index, and None means all pages.
"""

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

_BARE_HEADING = 0.5  # multiplies the score of a section with no text of its own
_TITLE_WITH_EVERY_WORD = 1.5  # multiplies the score of a section whose title has every word of the query
# BM25 weighs the title, context and body 3:2:1. The rowid is the section's id, whose lowest bit marks a bare heading.
_RANKED = f"""
SELECT words.rowid, -bm25(words, 3, 2, 1)
    * CASE WHEN words.rowid & 1 THEN {_BARE_HEADING} ELSE 1 END
    * CASE WHEN words.rowid IN (SELECT rowid FROM words WHERE title MATCH :all) THEN {_TITLE_WITH_EVERY_WORD} ELSE 1 END
    AS score
FROM words CROSS JOIN pages ON pages.id = words.rowid >> {PAGE_SHIFT}
WHERE words MATCH :any AND (:page_ids IS NULL OR pages.id IN (SELECT value FROM json_each(:page_ids)))
ORDER BY score DESC, namespace, words.rowid LIMIT :limit
"""
# The similarity that a respelling needs. A long question often has correctly spelled words that the site lacks, so a
# query of more than a few words needs a closer one.
_MIN_SIMILARITY = 0.8
_MIN_SIMILARITY_IN_LONG_QUERY = 0.9
_FEW_WORDS = 3
_MAX_RESPELLED = 8
_ROWS_TO_RERANK = 200


class Query:
    """A query's words, looked up in the index, with unknown words respelled where possible.

    Attributes:
        unmatched: The words that no page contains, as written.
        respelled: For some of those, the indexed spelling that is searched for instead.
        phrases: All the phrases that are searched for.
    """

    def __init__(self, database: sqlite3.Connection, text: str, page_ids: set[int] | None) -> None:
        self._database = database
        self._page_ids = None if page_ids is None else json.dumps(list(page_ids))
        all_words = words_of(text)
        unmatched = [word for word in all_words if not self._is_indexed(word)]
        self.unmatched = [word.written for word in unmatched]
        # Stop words, such as "the", are dropped unless the query has nothing else.
        keywords = [word for word in all_words if not word.is_stop_word] or all_words

        min_similarity = _MIN_SIMILARITY if len(all_words) <= _FEW_WORDS else _MIN_SIMILARITY_IN_LONG_QUERY
        self.respelled: dict[str, str] = {}
        for word in unmatched[:_MAX_RESPELLED]:
            if word in keywords and (spelling := self._nearest_spelling(word, min_similarity)):
                self.respelled[word.written] = spelling

        self._words = [word for word in keywords if word.written not in self.respelled]
        self._words += words_of(" ".join(self.respelled.values()))
        self.phrases = phrases_of(self._words)
        exact_tokens = [word.exact_token for word in self._words if word.exact_token]
        self._any_word = _joined("OR", [*self.phrases, *exact_tokens])

    def ranked(self, limit: int) -> list[Row]:
        """Return the best `limit` sections, best first.

        BM25 alone lets one word in a short heading win, so each score is scaled by the square root of the share of the
        query's words that the section has.
        """
        if len(self._words) < 2:
            return self._rows(self._any_word, limit) if self._words else []
        rows = self._rows(self._any_word, max(limit, _ROWS_TO_RERANK))
        ids = json.dumps([row.id for row in rows])
        words_found = Counter[int]()  # For each section's id, the number of the query's words that it has.
        # The `+` makes SQLite run the MATCH once and filter the result, instead of running it for each id.
        statement = "SELECT rowid FROM words WHERE words MATCH ? AND +rowid IN (SELECT value FROM json_each(?))"
        for word in self._words:
            expression = _joined("OR", phrases_of([word]))
            words_found.update(id for (id,) in self._database.execute(statement, (expression, ids)))
        rows = [row._replace(score=row.score * sqrt(words_found[row.id] / len(self._words))) for row in rows]
        return sorted(rows, key=lambda row: -row.score)[:limit]

    def with_identifiers(self, limit: int) -> list[list[Row]]:
        """Return up to two groups of sections that have all the query's identifiers, to rank above all others.

        The first group has them exactly as written. The second has them as phrases, such as "max depth" for
        `max_depth`. There are no groups if fewer than half of the query's words are identifiers.
        """
        identifiers = [word for word in self._words if word.is_identifier]
        # A question that is mostly ordinary words is about more than its identifiers.
        if not identifiers or len(self._words) > 2 * len(identifiers):
            return []
        exactly = _joined("AND", (word.exact_token or word.phrases[0] for word in identifiers))
        as_phrases = _joined("AND", (word.phrases[0] for word in identifiers))
        expressions = [exactly] if exactly == as_phrases else [exactly, as_phrases]
        # Adding `_any_word` matches no other sections, but makes the rest of the query count towards the score.
        return [self._rows(f"({expression}) AND ({self._any_word})", limit) for expression in expressions]

    def _rows(self, expression: str, limit: int) -> list[Row]:
        """Return the best `limit` sections that match an FTS5 expression."""
        every_word = _joined("AND", (word.phrases[0] for word in self._words))
        values = {"any": expression, "all": every_word, "page_ids": self._page_ids, "limit": limit}
        return [Row(*row) for row in self._database.execute(_RANKED, values)]

    def _is_indexed(self, word: Word) -> bool:
        """Return whether any page has the word, including the pages that `page_ids` leaves out."""
        statement = "SELECT 1 FROM words WHERE words MATCH ? LIMIT 1"
        return self._database.execute(statement, (_joined("OR", word.phrases),)).fetchone() is not None

    def _nearest_spelling(self, word: Word, min_similarity: float) -> str | None:
        """Return the indexed word most similar to `word`, or None if none reaches `min_similarity`.

        A tie goes to the word that is on most pages. A candidate must start with one of the word's first two letters,
        and be within two letters of its length. Only a word of 4 to 40 letters is respelled.
        """
        written = word.written.lower()
        is_unspaced_script = len(word.phrases) > 1  # Only words in Chinese, Thai and the like have several phrases.
        if not re.fullmatch(r"[^\W\d_]{4,40}", written) or is_unspaced_script:
            return None
        matcher = SequenceMatcher(b=written)
        candidates: list[tuple[float, int, str]] = []
        statement = "SELECT term, doc FROM vocabulary WHERE term >= ? AND term < ? AND abs(length(term) - ?) <= 2"
        for letter in set(written[:2]):
            next_letter = chr(ord(letter) + 1)
            for term, page_count in self._database.execute(statement, (letter, next_letter, len(written))):
                matcher.set_seq1(term)
                if matcher.quick_ratio() < min_similarity:  # This is a cheap upper bound.
                    continue
                if (similarity := _similarity(matcher, term, written)) >= min_similarity:
                    candidates.append((similarity, page_count, term))
        if not candidates:
            return None
        _, _, best_term = max(candidates)
        return best_term


def _similarity(matcher: SequenceMatcher[str], term: str, written: str) -> float:
    """Return the similarity of two words, from 0 to 1. `matcher` must already be set to compare them.

    Two swapped neighbouring letters score like one missing letter, although difflib sees a missing and an extra one.
    """
    differing = [at for at, (one, other) in enumerate(zip(term, written, strict=False)) if one != other]
    is_a_swap = sorted(term) == sorted(written) and len(differing) == 2 and differing[1] - differing[0] == 1
    return 1 - 0.5 / len(term) if is_a_swap else matcher.ratio()


def _joined(operator: str, phrases: Iterable[str]) -> str:
    """Quote the phrases and join them with an FTS5 operator."""
    return f" {operator} ".join(f'"{phrase}"' for phrase in phrases)


def with_literal(database: sqlite3.Connection, literal: str, page_ids: set[int] | None) -> list[Row]:
    """Return the sections whose text or Markdown contains a string, ignoring case and differences in whitespace.

    A match in the title scores highest, and then the number of matches counts. The result is unsorted.
    """
    folded = fold(literal)
    if not folded:
        return []
    longest_word = max(folded.split(), key=len, default="")
    rows = []
    for id, section in stored_sections(database):
        if page_ids is not None and id >> PAGE_SHIFT not in page_ids:
            continue
        texts = (section.title, section.body, section.markdown)
        # Folding is slow, so skip a section that is all ASCII and lacks the longest word.
        if all(text.isascii() and longest_word not in text.lower() for text in texts):
            continue
        in_title, in_body, in_markdown = (fold(text).count(folded) for text in texts)
        if count := max(in_title, in_body, in_markdown):
            # The fraction is always below 1, so no number of matches outweighs one in the title.
            rows.append(Row(id, min(in_title, 1) + count / (count + 1)))
    return rows
