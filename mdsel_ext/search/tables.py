"""The search index as SQLite tables, which follow edits page by page."""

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
# `words` has the stems of each section. `spellings` has the words of each page, as they are written.
SCHEMA = f"""
CREATE TABLE IF NOT EXISTS pages (id INTEGER PRIMARY KEY, namespace TEXT UNIQUE, version TEXT);
CREATE TABLE IF NOT EXISTS sections (id INTEGER PRIMARY KEY, title TEXT, context TEXT, body TEXT, markdown TEXT);
CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5(title, context, body, content = '', tokenize = "porter {_LETTERS}");
CREATE VIRTUAL TABLE IF NOT EXISTS spellings USING fts5(words, detail = none, tokenize = "{_LETTERS}");
CREATE VIRTUAL TABLE IF NOT EXISTS vocabulary USING fts5vocab(spellings, row);
"""
# A section's id is its page's id, then its block's number, and then one bit that says if it is a bare heading.
PAGE_SHIFT = 25


class Row(NamedTuple):
    id: int
    score: float
    passage: str | None = None  # the part of its text that was found by meaning


def block_number(id: int) -> int:
    return id % (1 << PAGE_SHIFT) >> 1


def stored_sections(database: sqlite3.Connection, page: int | None = None) -> Iterator[tuple[int, Section]]:
    ids = (0, 2**62) if page is None else (page << PAGE_SHIFT, (page + 1 << PAGE_SHIFT) - 1)
    for id, *fields in database.execute("SELECT * FROM sections WHERE id BETWEEN ? AND ?", ids):
        yield id, Section(*fields)


def sync(database: sqlite3.Connection, source: PageSource) -> None:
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
    for (page,) in database.execute("SELECT id FROM pages WHERE namespace = ?", (namespace,)).fetchall():
        database.execute("DELETE FROM pages WHERE id = ?", (page,))
        database.execute("DELETE FROM spellings WHERE rowid = ?", (page,))
        for id, section in list(stored_sections(database, page)):
            database.execute("DELETE FROM sections WHERE id = ?", (id,))
            # The table keeps no copy of a row, and so must be told what it had.
            delete = "INSERT INTO words (words, rowid, title, context, body) VALUES ('delete', ?, ?, ?, ?)"
            database.execute(delete, (id, *_columns(section)))


def _add(database: sqlite3.Connection, page: Page) -> None:
    added = database.execute("INSERT INTO pages VALUES (NULL, ?, ?)", (page.namespace, page.provenance.version))
    number, spellings = added.lastrowid or 0, set()
    for block, section in sections_of(page):
        # SQLite takes no lone surrogates, which YAML can spell.
        section = Section(*(text.encode("utf-8", "replace").decode() for text in section))
        id = number << PAGE_SHIFT | block.number << 1 | (not section.body)
        database.execute("INSERT INTO sections VALUES (?, ?, ?, ?, ?)", (id, *section))
        insert = "INSERT INTO words (rowid, title, context, body) VALUES (?, ?, ?, ?)"
        database.execute(insert, (id, *_columns(section)))
        spellings.update(re.findall(r"[^\W\d_]{3,40}", f"{section.title} {section.body}"))
    database.execute("INSERT INTO spellings (rowid, words) VALUES (?, ?)", (number, " ".join(spellings)))


def _columns(section: Section) -> list[str]:
    return [f"{indexed(text)} {identifier_tokens(text)}" for text in (section.title, section.context, section.body)]
