"""The SQLite tables of the search index, which are updated one page at a time."""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from mdsel_ext.errors import MdselError
from mdsel_ext.model.page import Page
from mdsel_ext.search.sections import Section, sections_of
from mdsel_ext.search.terms import identifier_tokens, indexed
from mdsel_ext.sources.protocol import PageSource

_LETTERS = "unicode61 remove_diacritics 2 categories 'L* N* M*'"
# `words` indexes the stems in each section. `spellings` indexes the unstemmed words of each page, and `vocabulary`
# lists those for respelling a query.
SCHEMA = f"""
CREATE TABLE IF NOT EXISTS pages (id INTEGER PRIMARY KEY, namespace TEXT UNIQUE, version TEXT);
CREATE TABLE IF NOT EXISTS sections (id INTEGER PRIMARY KEY, title TEXT, context TEXT, body TEXT, markdown TEXT);
CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5(title, context, body, content = '', tokenize = "porter {_LETTERS}");
CREATE VIRTUAL TABLE IF NOT EXISTS spellings USING fts5(words, detail = none, tokenize = "{_LETTERS}");
CREATE VIRTUAL TABLE IF NOT EXISTS vocabulary USING fts5vocab(spellings, row);
"""
# From the highest bits down, a section's id holds its page's id, its block's number, and one bit that is set for a
# bare heading (a section with no text of its own).
PAGE_SHIFT = 25


class Row(NamedTuple):
    """A section's id with its score for a query."""

    id: int
    score: float
    passage: str | None = None  # in a semantic search, the passage that is most similar to the query


def block_number(id: int) -> int:
    """Return the number of a section's block within its page, from the section's id."""
    return id % (1 << PAGE_SHIFT) >> 1


def stored_sections(database: sqlite3.Connection, page: int | None = None) -> Iterator[tuple[int, Section]]:
    """Yield the id and text of every indexed section, or only those of the page with the id `page`."""
    ids = (0, 2**62) if page is None else (page << PAGE_SHIFT, (page + 1 << PAGE_SHIFT) - 1)
    for id, *fields in database.execute("SELECT * FROM sections WHERE id BETWEEN ? AND ?", ids):
        yield id, Section(*fields)


def sync(database: sqlite3.Connection, source: PageSource) -> None:
    """Index the source's new and changed pages, and remove those that are gone. The caller commits."""
    stored = dict(database.execute("SELECT namespace, version FROM pages"))
    for revision in source.revisions():
        if stored.pop(revision.namespace, None) != revision.version:
            _remove(database, revision.namespace)
            with suppress(MdselError):  # The source reports the pages that cannot be read.
                _add(database, revision.open())
    for namespace in stored:
        _remove(database, namespace)


def _remove(database: sqlite3.Connection, namespace: str) -> None:
    """Delete a page from the index if it is there, starting a write transaction if none is open."""
    # The write lock is taken only here, so an index that is up to date is never locked.
    if not database.in_transaction:
        database.execute("BEGIN IMMEDIATE")
    for (page,) in database.execute("SELECT id FROM pages WHERE namespace = ?", (namespace,)).fetchall():
        database.execute("DELETE FROM pages WHERE id = ?", (page,))
        database.execute("DELETE FROM spellings WHERE rowid = ?", (page,))
        for id, section in list(stored_sections(database, page)):
            database.execute("DELETE FROM sections WHERE id = ?", (id,))
            # A contentless FTS5 table keeps no copy of a row, so deleting one needs its old values.
            delete = "INSERT INTO words (words, rowid, title, context, body) VALUES ('delete', ?, ?, ?, ?)"
            database.execute(delete, (id, *_columns(section)))


def _add(database: sqlite3.Connection, page: Page) -> None:
    """Add a page and its sections to the index."""
    added = database.execute("INSERT INTO pages VALUES (NULL, ?, ?)", (page.namespace, page.provenance.version))
    number, spellings = added.lastrowid or 0, set()
    for block, section in sections_of(page):
        # SQLite rejects lone surrogates, which an escape in the front matter can produce.
        section = Section(*(text.encode("utf-8", "replace").decode() for text in section))
        id = number << PAGE_SHIFT | block.number << 1 | (not section.body)
        database.execute("INSERT INTO sections VALUES (?, ?, ?, ?, ?)", (id, *section))
        insert = "INSERT INTO words (rowid, title, context, body) VALUES (?, ?, ?, ?)"
        database.execute(insert, (id, *_columns(section)))
        spellings.update(re.findall(r"[^\W\d_]{3,40}", f"{section.title} {section.body}"))
    database.execute("INSERT INTO spellings (rowid, words) VALUES (?, ?)", (number, " ".join(spellings)))


def _columns(section: Section) -> list[str]:
    """Return a section's title, context and body in the form in which `words` indexes them."""
    return [f"{indexed(text)} {identifier_tokens(text)}" for text in (section.title, section.context, section.body)]
