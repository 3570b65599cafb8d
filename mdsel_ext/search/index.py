"""Searching a source of pages: updating its SQLite index, running the query, and turning the best rows into hits.

A `Row` is a section's id in the index, with its score. To embed text is to turn it into a vector for semantic search.
"""

import json
import os
import re
import sqlite3
from collections.abc import Callable
from contextlib import suppress
from heapq import nsmallest
from threading import Lock
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from mdsel_ext.cancellation import holding
from mdsel_ext.errors import MdselError, bad_argument, check_range
from mdsel_ext.excerpts.citation import Citation, citation
from mdsel_ext.excerpts.outline import Outline, OutlineOptions, outline
from mdsel_ext.model.block import Block
from mdsel_ext.model.page import Page
from mdsel_ext.search.by_words import Query, with_literal
from mdsel_ext.search.sections import own_text
from mdsel_ext.search.tables import PAGE_SHIFT, SCHEMA, Row, block_number, stored_sections, sync
from mdsel_ext.search.terms import snippet
from mdsel_ext.selectors.lookup import Pages
from mdsel_ext.sources.cache import connect, discard_if_damaged
from mdsel_ext.sources.protocol import PageSource

if TYPE_CHECKING:
    from mdsel_ext.search.by_meaning import SemanticIndex

T = TypeVar("T")

_MAX_INDEXES = 8
_WORD_HITS_FOR_MEANING = 1_000  # how many of the best matches by words add to a semantic score


class HitResult(Outline, Citation):
    """A hit as `mdsel search` prints it: the section's outline, file, lines and URL, with its score and snippet."""

    score: float
    breadcrumb: list[str]
    snippet: str


class SectionHit(NamedTuple):
    """A block that a search found, with its score and snippet."""

    page: Page
    block: Block
    score: float
    snippet: str

    def result(self, options: OutlineOptions) -> HitResult:
        """Return the hit as `mdsel search` prints it, with an outline shaped by `options`."""
        return {
            **outline(self.page, self.block, options),
            "score": self.score,
            "breadcrumb": self.block.breadcrumb(),
            "snippet": self.snippet,
            **citation(self.page, self.block),
        }


class SearchResults(NamedTuple):
    """The hits of a search, best first, and what became of the query's unknown words."""

    found: list[SectionHit]
    unmatched: list[str]  # the query's words that no page contains
    respelled: dict[str, str]  # for some of those, the spelling that was searched for instead


class SearchIndex:
    """The search index of a source. It is stored in the cache folder, with one file for each set of paths."""

    def __init__(self, source: PageSource) -> None:
        self._path = source.index_path("search")
        self._folder = self._path and os.path.dirname(self._path)
        self._lock = Lock()
        self._database: sqlite3.Connection | None = None
        self._semantic: SemanticIndex | None = None
        self._indexed: dict[str, PageSource] = {}  # the version of each part of the source that was indexed, by name
        self._data_version: int | None = None  # a number that SQLite changes when another process writes to the file
        self._is_embedded = False  # whether the sections have been embedded since they last changed

    def __del__(self) -> None:
        if self._database:
            self._database.close()

    def load_model(self) -> "SemanticIndex":
        """Load the sentence model on first use and return the semantic index, or raise MdselError if it cannot."""
        if self._semantic is None:
            try:
                from mdsel_ext.search.by_meaning import SemanticIndex
            except ImportError as error:
                problem = f"Semantic search needs the `semantic` extra ({error})."
                advice = "To install it, run this in a clone of mdsel-ext: pip install '.[semantic]'"
                raise MdselError("MISSING_EXTRA", f"{problem} {advice}") from None
            self._semantic = SemanticIndex(self._folder)
        return self._semantic

    def is_up_to_date(self, source: PageSource) -> bool:
        """Return whether this object has indexed each part of a source in its present version."""
        return all(self._indexed.get(renaming.name) is own for own, renaming in source.parts())

    def update(self, source: PageSource) -> None:
        """Index the pages now, so that the next search does not have to."""
        self._with_database(source, bool)

    def embed(self, source: PageSource) -> None:
        """Embed all the sections now, so that the first semantic search does not have to."""
        with suppress(MdselError):  # That search will report the error.
            self._with_database(source, self._embed_all)

    def search(
        self, source: PageSource, pages: Pages, query: str, max_results: int, exact: bool, semantic: bool
    ) -> SearchResults:
        """Validate the arguments, update the index, and search `pages`, which are some or all of the source's."""
        check_range("max_results", max_results, 1, 150)
        if exact and semantic:
            raise bad_argument("A search cannot be both exact and semantic. Choose one of the two options.")
        if semantic:
            self.load_model()

        def run(database: sqlite3.Connection) -> SearchResults:
            page_ids = None if pages is source else _ids_of(database, pages)
            if exact:
                rows = _best(database, with_literal(database, query, page_ids), max_results)
                # The query is reported as unmatched only if the pages that were filtered out lack it too.
                is_somewhere = rows or (page_ids is not None and with_literal(database, query, None))
                unmatched = [query] if query.strip() and not is_somewhere else []
                return SearchResults(_hits(database, source, rows, [query]), unmatched, {})
            parsed = Query(database, query, page_ids)
            rows = parsed.ranked(_WORD_HITS_FOR_MEANING if semantic else max_results)
            if semantic and parsed.phrases:
                rows = _best(database, self._embed_all(database).ranked(query, rows, page_ids), max_results)
            for group in reversed(parsed.with_identifiers(max_results)):  # The first group ends up at the front.
                rows = _prepend(group, rows)
            hits = _hits(database, source, rows[:max_results], parsed.phrases)
            return SearchResults(hits, parsed.unmatched, parsed.respelled)

        return self._with_database(source, run)

    def _embed_all(self, database: sqlite3.Connection) -> "SemanticIndex":
        """Return the semantic index, after updating it if the database has changed since the last time."""
        semantic = self.load_model()
        if not self._is_embedded:
            semantic.update(stored_sections(database))
            self._is_embedded = True
        return semantic

    def _with_database(self, source: PageSource, use: Callable[[sqlite3.Connection], T]) -> T:
        """Call `use` with the up-to-date database, under the lock. If its file fails, rebuild it in memory."""
        with holding(self._lock):
            try:
                return use(self._up_to_date(source))
            except (sqlite3.Error, OSError) as error:
                if self._database:
                    self._database.close()
                discard_if_damaged(self._path, error)
                self._path = self._database = self._data_version = None
                return use(self._up_to_date(source))

    def _up_to_date(self, source: PageSource) -> sqlite3.Connection:
        """Open the database if necessary, and update it if the source is new or another process wrote to it."""
        if self._database is None:
            self._database = connect(self._path, SCHEMA)
            self._drop_old_indexes()
        data_version = self._database.execute("PRAGMA data_version").fetchone()[0]
        if data_version != self._data_version:
            self._indexed, self._data_version, self._is_embedded = {}, data_version, False
        if not self.is_up_to_date(source):
            changes_before = self._database.total_changes
            with self._database:
                sync(self._database, source)
            self._indexed |= {renaming.name: own for own, renaming in source.parts()}
            self._is_embedded &= self._database.total_changes == changes_before
        return self._database

    def _drop_old_indexes(self) -> None:
        """Mark this index's file as just used, and delete all but the `_MAX_INDEXES` most recently used."""
        with suppress(OSError):
            if self._path:
                os.utime(self._path)
                files = os.scandir(os.path.dirname(self._path))
                indexes = [item for item in files if re.fullmatch(r"search-\w{32}\.sqlite", item.name)]
                for item in sorted(indexes, key=lambda item: item.stat().st_mtime_ns)[:-_MAX_INDEXES]:
                    os.remove(item.path)


def _ids_of(database: sqlite3.Connection, pages: Pages) -> set[int]:
    """Return the ids that these pages have in the index."""
    statement = "SELECT id FROM pages WHERE namespace IN (SELECT value FROM json_each(?))"
    return {id for (id,) in database.execute(statement, (json.dumps(list(pages.namespaces())),))}


def _best(database: sqlite3.Connection, rows: list[Row], count: int) -> list[Row]:
    """Return the best `count` rows, best first.

    Ties are ordered by page name and position, so that the result does not depend on which page was indexed first.
    """
    names = dict(database.execute("SELECT id, namespace FROM pages"))
    return nsmallest(count, rows, key=lambda row: (-row.score, names.get(row.id >> PAGE_SHIFT, ""), row.id))


def _prepend(ahead: list[Row], rows: list[Row]) -> list[Row]:
    """Move the rows of `ahead` to the front, raising their scores so that scores still descend."""
    taken = {row.id for row in ahead}
    rest = [row for row in rows if row.id not in taken]
    best_of_rest = max(rest[0].score, 0) if rest else 0
    return [*(row._replace(score=best_of_rest + row.score) for row in ahead), *rest]


def _hits(database: sqlite3.Connection, source: PageSource, rows: list[Row], phrases: list[str]) -> list[SectionHit]:
    """Look up each row's block and make its snippet, skipping the rows whose page has changed."""
    hits = []
    statement = "SELECT namespace, version FROM pages WHERE id = ?"
    for id, score, passage in rows:
        for namespace, version in database.execute(statement, (id >> PAGE_SHIFT,)):  # There is one such page, or none.
            # A page that was saved after the index was updated may be unreadable, or lack the indexed block.
            with suppress(MdselError):
                if (page := source.get(namespace)) and page.provenance.version == version:
                    block = page.blocks[block_number(id)]
                    text = passage or own_text(page, block)  # A semantic search names the passage that matched.
                    hits.append(SectionHit(page, block, float(f"{score:.5g}"), snippet(text, phrases)))
    return hits
