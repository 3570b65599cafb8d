"""The SQLite tables of the search index, which are updated one page at a time.

A page is known by its namespace, such as "guide/install", and is indexed again when its version changes.
"""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from mdsel_ext.cancellation import check_cancelled
from mdsel_ext.errors import MdselError
from mdsel_ext.model.page import Page
from mdsel_ext.search.sections import Section, sections_of
from mdsel_ext.search.terms import identifier_tokens, tokenizable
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
# bare heading (a section with no text of its own). So `id >> PAGE_SHIFT` is the page's id.
PAGE_SHIFT = 25


class Row(NamedTuple):
    """A section's id with its score for a query."""

    id: int
    score: float
    passage: str | None = None  # in a semantic search, the passage that is most similar to the query


def block_number(id: int) -> int:
    """Return the number of a section's block within its page, from the section's id."""
    return (id % (1 << PAGE_SHIFT)) >> 1


def stored_sections(database: sqlite3.Connection, page_id: int | None = None) -> Iterator[tuple[int, Section]]:
    """Yield the id and text of every indexed section, or only those of one page."""
    id_range = (0, 2**62) if page_id is None else (page_id << PAGE_SHIFT, ((page_id + 1) << PAGE_SHIFT) - 1)
    for id, *fields in database.execute("SELECT * FROM sections WHERE id BETWEEN ? AND ?", id_range):
        yield id, Section(*fields)


def sync(database: sqlite3.Connection, source: PageSource) -> None:
    """Index the source's new and changed pages, and remove those that are gone. The caller commits."""
    # Each page of the source is popped from this, which leaves the pages that are gone.
    stored_versions = dict(database.execute("SELECT namespace, version FROM pages"))
    for revision in source.revisions():
        check_cancelled()
        if stored_versions.pop(revision.namespace, None) != revision.version:
            _remove(database, revision.namespace)
            with suppress(MdselError):  # The source reports the pages that cannot be read.
                _add(database, revision.open())
    for namespace in filter(source.covers, stored_versions):
        _remove(database, namespace)


def _remove(database: sqlite3.Connection, namespace: str) -> None:
    """Delete a page from the index if it is there, starting a write transaction if none is open."""
    # The write lock is taken only here, so an index that is up to date is never locked.
    if not database.in_transaction:
        database.execute("BEGIN IMMEDIATE")
    for (page_id,) in database.execute("SELECT id FROM pages WHERE namespace = ?", (namespace,)).fetchall():
        database.execute("DELETE FROM pages WHERE id = ?", (page_id,))
        database.execute("DELETE FROM spellings WHERE rowid = ?", (page_id,))
        for id, section in list(stored_sections(database, page_id)):
            database.execute("DELETE FROM sections WHERE id = ?", (id,))
            # A contentless FTS5 table keeps no copy of a row, so deleting one needs its old values.
            delete = "INSERT INTO words (words, rowid, title, context, body) VALUES ('delete', ?, ?, ?, ?)"
            database.execute(delete, (id, *_columns(section)))


def _add(database: sqlite3.Connection, page: Page) -> None:
    """Add a page and its sections to the index."""
    added = database.execute("INSERT INTO pages VALUES (NULL, ?, ?)", (page.namespace, page.provenance.version))
    page_id, spellings = added.lastrowid or 0, set()
    for block, section in sections_of(page):
        # SQLite rejects lone surrogates, which an escape in the front matter can produce.
        section = Section(*(text.encode("utf-8", "replace").decode() for text in section))
        is_bare_heading = not section.body
        id = (page_id << PAGE_SHIFT) | (block.number << 1) | is_bare_heading
        database.execute("INSERT INTO sections VALUES (?, ?, ?, ?, ?)", (id, *section))
        insert = "INSERT INTO words (rowid, title, context, body) VALUES (?, ?, ?, ?)"
        database.execute(insert, (id, *_columns(section)))
        spellings.update(re.findall(r"[^\W\d_]{3,40}", f"{section.title} {section.body}"))  # Runs of letters.
    database.execute("INSERT INTO spellings (rowid, words) VALUES (?, ?)", (page_id, " ".join(spellings)))


def _columns(section: Section) -> list[str]:
    """Return a section's title, context and body in the form in which `words` indexes them."""
    texts = (section.title, section.context, section.body)
    return [f"{tokenizable(text)} {identifier_tokens(text)}" for text in texts]
