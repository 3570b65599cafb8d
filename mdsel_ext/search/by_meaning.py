"""Ranking sections by meaning.

A section's text is split into passages of up to 140 words, and a model embeds each passage (turns it into a vector).
A section scores by the passage whose vector is most similar to the query's.
"""

import os
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from typing import NamedTuple

import numpy
from tqdm import tqdm

from mdsel_ext.cancellation import check_cancelled
from mdsel_ext.excerpts.word_pages import paginate
from mdsel_ext.search.model import Model, Vector
from mdsel_ext.search.sections import Section
from mdsel_ext.search.tables import PAGE_SHIFT, Row
from mdsel_ext.sources.cache import connect, discard_if_damaged
from mdsel_ext.text.hashing import digest
from mdsel_ext.text.words import one_line

_PASSAGE_WORDS = 140
_WEIGHT_OF_WORDS = 0.35  # what the top hit of the search by words adds to its cosine similarity
_BARE_HEADING_WEIGHT = 0.8  # for a section with no text of its own
_BATCH_SIZE = 32
_MAX_VECTORS = 400_000
_SCHEMA = "CREATE TABLE IF NOT EXISTS vectors (key TEXT UNIQUE, vector BLOB);"


class _SectionPassage(NamedTuple):
    """A piece of a section's text."""

    section_id: int
    text: str
    with_headings: str  # The model embeds this: the section's headings, and then the text.


class SemanticIndex:
    """The vectors of the passages of all sections.

    Vectors are cached in `folder` by passage and model. Each batch is saved as it is made, so an interrupted run loses
    little work.
    """

    def __init__(self, folder: str | None) -> None:
        self._path = folder and os.path.join(folder, "vectors.sqlite")
        self._model = Model()
        self._vectors: dict[str, Vector] = {}
        self._passages: list[tuple[int, str]] = []  # the section's id and the passage, for each row of the matrix
        self._matrix = numpy.zeros((0, 0), numpy.float32)

    def update(self, sections: Iterable[tuple[int, Section]]) -> None:
        """Make the index cover exactly these sections, each with its id, embedding the passages that are new.

        If the cache cannot be used, work in memory. If the work is cancelled, keep the old passages.
        """
        passages = [passage for id, section in sections for passage in _passages(id, section)]
        keys = [digest(f"{self._model.identity} {passage.with_headings}") for passage in passages]
        texts = {key: passage.with_headings for key, passage in zip(keys, passages, strict=True)}
        self._vectors = {key: self._vectors[key] for key in texts if key in self._vectors}
        try:
            self._load_or_embed(self._path, texts)
        except (sqlite3.Error, OSError, ValueError) as error:
            discard_if_damaged(self._path, error)
            self._load_or_embed(None, texts)
        self._passages = [(passage.section_id, passage.text) for passage in passages]
        self._matrix = numpy.array([self._vectors[key] for key in keys])

    def _load_or_embed(self, path: str | None, texts: dict[str, str]) -> None:
        """Fill `_vectors` for each key of `texts`, from the database at `path` or else from the model."""
        with closing(connect(path, _SCHEMA)) as database:
            for key in texts.keys() - self._vectors.keys():
                for (stored,) in database.execute("SELECT vector FROM vectors WHERE key = ?", (key,)):
                    self._vectors[key] = numpy.frombuffer(stored, numpy.float32).reshape(self._model.size)
            missing = [key for key in texts if key not in self._vectors]
            if not missing:
                return
            bar = tqdm(
                desc="Embedding",
                total=len(texts),
                initial=len(self._vectors),
                leave=False,
                mininterval=0.1 if os.isatty(2) else 5,  # Update rarely if standard error is a log.
                delay=0.5,
            )
            with bar, ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as threads:
                for start in range(0, len(missing), _BATCH_SIZE):
                    check_cancelled()
                    batch = missing[start : start + _BATCH_SIZE]
                    vectors = threads.map(self._model.embed, [texts[key] for key in batch])
                    self._vectors.update(zip(batch, vectors, strict=True))
                    self._store(database, batch)
                    bar.update(len(batch))

    def _store(self, database: sqlite3.Connection, keys: list[str]) -> None:
        """Save some vectors, and delete the oldest beyond `_MAX_VECTORS`."""
        with database:
            database.execute("BEGIN IMMEDIATE")
            rows = [(key, self._vectors[key].tobytes()) for key in keys]
            database.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", rows)
            database.execute("DELETE FROM vectors WHERE rowid <= (SELECT max(rowid) FROM vectors) - ?", (_MAX_VECTORS,))

    def ranked(self, query: str, by_words: Sequence[Row], page_ids: set[int] | None) -> list[Row]:
        """Score every section by similarity to the query, plus a share of its score in `by_words`.

        `by_words` must be sorted best first, and the result is unsorted. `page_ids` limits it to those pages.
        """
        if not self._passages:
            return []
        cosines = (self._matrix @ self._model.embed(query)).tolist()
        best_cosines: dict[int, float] = {}  # This and `best_passages` are by section id.
        best_passages: dict[int, str] = {}
        for (id, text), cosine in zip(self._passages, cosines, strict=True):
            is_searched = page_ids is None or id >> PAGE_SHIFT in page_ids
            if is_searched and (id not in best_cosines or cosine > best_cosines[id]):
                best_cosines[id], best_passages[id] = cosine, text
        word_scores = {row.id: _WEIGHT_OF_WORDS * row.score / by_words[0].score for row in by_words}
        return [
            Row(id, best_cosines[id] * (1 if text else _BARE_HEADING_WEIGHT) + word_scores.get(id, 0), text)
            for id, text in best_passages.items()
        ]


def _passages(section_id: int, section: Section) -> Iterator[_SectionPassage]:
    """Yield the passages of a section. A section with no text of its own has one empty passage."""
    headings = " > ".join(filter(None, (section.context, one_line(section.title))))
    for text in paginate(one_line(section.body), _PASSAGE_WORDS):
        yield _SectionPassage(section_id, text, f"{headings}\n{text}")
