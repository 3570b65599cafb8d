"""Ranking sections by meaning. A section's score is that of its passage that is most similar to the query."""

import os
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from threading import Event

import numpy
from tqdm import tqdm

from mdsel_ext.excerpts.word_pages import paginate
from mdsel_ext.search.model import Model, Vector
from mdsel_ext.search.sections import Section
from mdsel_ext.search.tables import PAGE_SHIFT, Row
from mdsel_ext.sources.cache import connect, discard_if_damaged
from mdsel_ext.text.hashing import digest
from mdsel_ext.text.words import one_line

_PASSAGE_WORDS = 140
_WEIGHT_OF_WORDS = 0.35  # what the best match by words adds to its cosine
_BARE_HEADING_WEIGHT = 0.8  # for a section with no text of its own
_BATCH_SIZE = 32
_MAX_VECTORS = 400_000
_SCHEMA = "CREATE TABLE IF NOT EXISTS vectors (key TEXT UNIQUE, vector BLOB);"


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

    def update(self, sections: Iterable[tuple[int, Section]], is_cancelled: Event) -> None:
        """Make the index cover exactly these sections, each with its id, embedding the passages that are new.

        If the cache cannot be used, work in memory. If `is_cancelled` is set meanwhile, keep the old passages.
        """
        passages = [(id, text, titled) for id, section in sections for text, titled in _passages(section)]
        keys = [digest(f"{self._model.identity} {titled}") for _, _, titled in passages]
        texts = {key: titled for key, (_, _, titled) in zip(keys, passages, strict=True)}
        self._vectors = {key: self._vectors[key] for key in texts if key in self._vectors}
        try:
            self._load_or_embed(self._path, texts, is_cancelled)
        except (sqlite3.Error, OSError, ValueError) as error:
            discard_if_damaged(self._path, error)
            self._load_or_embed(None, texts, is_cancelled)
        if not is_cancelled.is_set():
            self._passages = [(id, text) for id, text, _ in passages]
            self._matrix = numpy.array([self._vectors[key] for key in keys])

    def _load_or_embed(self, path: str | None, texts: dict[str, str], is_cancelled: Event) -> None:
        """Get a vector for each text by its key: from memory, from the database at `path`, or from the model."""
        with closing(connect(path, _SCHEMA)) as database:
            for key in texts.keys() - self._vectors.keys():
                for (stored,) in database.execute("SELECT vector FROM vectors WHERE key = ?", (key,)):
                    self._vectors[key] = numpy.frombuffer(stored, numpy.float32).reshape(self._model.size)
            missing = [key for key in texts if key not in self._vectors]
            if not missing:
                return
            every = 0.1 if os.isatty(2) else 5
            bar = tqdm(None, "Embedding", len(texts), False, initial=len(self._vectors), mininterval=every, delay=0.5)
            with bar, ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as threads:
                for start in range(0, len(missing), _BATCH_SIZE):
                    if is_cancelled.is_set():
                        return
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

    def ranked(self, query: str, by_words: Sequence[Row], only: set[int] | None) -> list[Row]:
        """Score every section by similarity to the query, plus a share of its score in `by_words`.

        `by_words` must be sorted best first, and the result is unsorted. `only` limits it to the pages with those ids.
        """
        if not self._passages:
            return []
        nearest: dict[int, tuple[float, str]] = {}
        for (id, text), cosine in zip(self._passages, (self._matrix @ self._model.embed(query)).tolist(), strict=True):
            if (only is None or id >> PAGE_SHIFT in only) and (id not in nearest or cosine > nearest[id][0]):
                nearest[id] = cosine, text
        word_scores = {row.id: _WEIGHT_OF_WORDS * row.score / by_words[0].score for row in by_words}
        return [
            Row(id, cosine * (1 if text else _BARE_HEADING_WEIGHT) + word_scores.get(id, 0), text)
            for id, (cosine, text) in nearest.items()
        ]


def _passages(section: Section) -> Iterator[tuple[str, str]]:
    """Yield each passage of a section twice: by itself, and after the section's headings, as it is embedded."""
    headings = " > ".join(filter(None, (section.context, one_line(section.title))))
    for text in paginate(one_line(section.body), _PASSAGE_WORDS):
        yield text, f"{headings}\n{text}"
