"""Full-text search over sections, on SQLite's FTS5."""

from __future__ import annotations

import json
import os
import re
import sqlite3
from contextlib import suppress
from threading import Lock
from typing import Any, NamedTuple

from mdsel_ext.errors import MdselError, check_range
from mdsel_ext.excerpts.outline import View, outline
from mdsel_ext.model.block import Block
from mdsel_ext.model.page import Page
from mdsel_ext.search.terms import indexed, snippet, terms_of
from mdsel_ext.sources.cache import connect, discard_if_damaged
from mdsel_ext.sources.protocol import PageSource

_TOKENIZER = "porter unicode61 remove_diacritics 2 categories 'L* N* M*'"
# Titles have a table of their own, so that a long section does not weaken the match on its title.
_SCHEMA = f"""
CREATE TABLE IF NOT EXISTS pages (id INTEGER PRIMARY KEY, namespace TEXT UNIQUE, version TEXT);
CREATE VIRTUAL TABLE IF NOT EXISTS titles USING fts5(words, tokenize = "{_TOKENIZER}");
CREATE VIRTUAL TABLE IF NOT EXISTS bodies USING fts5(words, tokenize = "{_TOKENIZER}");
"""
# A row's id is its page's id, then these many bits for the block's number.
_BITS = 24
_TITLE_WEIGHT = 2.5
_QUERY = f"""
SELECT namespace, version, section & {2**_BITS - 1}, score
FROM (
    SELECT section, sum(part) AS score
    FROM (
        SELECT rowid AS section, -{_TITLE_WEIGHT} * bm25(titles) AS part FROM titles WHERE titles MATCH :query
        UNION ALL
        SELECT rowid, -bm25(bodies) FROM bodies WHERE bodies MATCH :query
    )
    GROUP BY section
) JOIN pages ON id = section >> {_BITS}
WHERE :only IS NULL OR namespace IN (SELECT value FROM json_each(:only))
ORDER BY score DESC, namespace, section LIMIT :limit
"""
_MOST_INDEXES = 8


class Found(NamedTuple):
    page: Page
    block: Block
    score: float

    def result(self, query: str, view: View) -> dict[str, Any]:
        return {
            **outline(self.page, self.block, view),
            "score": self.score,
            "breadcrumb": self.block.breadcrumb(),
            "snippet": snippet(_own_text(self.page, self.block), query),
            "lines": list(self.block.lines),
        }


class SearchIndex:
    """It is kept in the cache folder, one file for each set of paths, and follows edits page by page."""

    def __init__(self, source: PageSource) -> None:
        self._path = source.index_path("search")
        self._lock = Lock()
        self._database: sqlite3.Connection | None = None
        self._synced: tuple[PageSource, int] | None = None

    def __del__(self) -> None:
        if self._database:
            self._database.close()

    def search(self, source: PageSource, query: str, max_results: int, only: list[str] | None = None) -> list[Found]:
        """`only` narrows it to these namespaces."""
        check_range("max_results", max_results, 1, 150)
        with self._lock:
            try:
                rows = self._rows(source, query, max_results, only)
            except (sqlite3.Error, OSError) as error:
                if self._database:
                    self._database.close()
                discard_if_damaged(self._path, error)
                self._path = self._database = self._synced = None
                rows = self._rows(source, query, max_results, only)
        found = []
        for namespace, version, number, score in rows:
            # A page that was saved this very moment no longer has the block that was indexed.
            with suppress(MdselError):
                if (page := source.get(namespace)) and page.provenance.version == version:
                    found.append(Found(page, page.blocks[number], float(f"{score:.5g}")))
        return found

    def _rows(self, source: PageSource, query: str, limit: int, only: list[str] | None) -> list[Any]:
        if self._database is None:
            self._database = connect(self._path, _SCHEMA)
            self._drop_old_indexes()
        database = self._database
        state = source, database.execute("PRAGMA data_version").fetchone()[0]
        if state != self._synced:
            with database:
                _sync(database, source)
            self._synced = state
        terms = " OR ".join(f'"{term}"' for term in terms_of(query))
        if not terms:
            return []
        return database.execute(_QUERY, {"query": terms, "limit": limit, "only": only and json.dumps(only)}).fetchall()

    def _drop_old_indexes(self) -> None:
        with suppress(OSError):
            if self._path:
                os.utime(self._path)
                indexes = [
                    item
                    for item in os.scandir(os.path.dirname(self._path))
                    if re.fullmatch(r"search-\w{32}\.sqlite", item.name)
                ]
                for item in sorted(indexes, key=lambda item: item.stat().st_mtime_ns)[:-_MOST_INDEXES]:
                    os.remove(item.path)


def _sync(database: sqlite3.Connection, source: PageSource) -> None:
    stored = dict(database.execute("SELECT namespace, version FROM pages"))
    for revision in source.revisions():
        if stored.pop(revision.namespace, None) != revision.version:
            _remove(database, revision.namespace)
            with suppress(MdselError):  # Its source reports it.
                _add(database, revision.open())
    for namespace in stored:
        _remove(database, namespace)


def _remove(database: sqlite3.Connection, namespace: str) -> None:
    # An index that is up to date is never locked.
    if not database.in_transaction:
        database.execute("BEGIN IMMEDIATE")
    for (number,) in database.execute("SELECT id FROM pages WHERE namespace = ?", (namespace,)).fetchall():
        database.execute("DELETE FROM pages WHERE id = ?", (number,))
        rows = number << _BITS, (number + 1 << _BITS) - 1
        database.execute("DELETE FROM titles WHERE rowid BETWEEN ? AND ?", rows)
        database.execute("DELETE FROM bodies WHERE rowid BETWEEN ? AND ?", rows)


def _add(database: sqlite3.Connection, page: Page) -> None:
    def insert(table: str, row: int, text: str) -> None:
        database.execute(f"INSERT INTO {table} (rowid, words) VALUES (?, ?)", (row, indexed(text)))

    number = (
        database.execute("INSERT INTO pages VALUES (NULL, ?, ?)", (page.namespace, page.provenance.version)).lastrowid
        or 0
    )
    for block in page.blocks:
        if block.is_section or block.type in ("root", "block:footnote"):
            insert("titles", number << _BITS | block.number, " ".join([block.title or "", *block.aliases]))
            insert("bodies", number << _BITS | block.number, _own_text(page, block))


def _own_text(page: Page, block: Block) -> str:
    """Its text, less its title and the sections at any depth inside it."""
    parts, start, number = [], block.text_start + len(block.title or ""), block.number + 1
    while number < block.stop:
        inner = page.blocks[number]
        if inner.is_section and inner.text_start < inner.text_end:
            parts.append(page.text[start : inner.text_start])
            start = inner.text_end
        number = inner.stop if inner.is_section else number + 1
    return "".join([*parts, page.text[start : block.text_end]])
