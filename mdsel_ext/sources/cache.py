"""The cache of parsed pages and configs. Whatever goes wrong with it costs time and nothing else."""

import json
import os
import sqlite3
import sys
import time
import zlib
from contextlib import suppress
from functools import cache
from threading import RLock
from typing import Any

from mdsel_ext._version import __version__
from mdsel_ext.dependencies import Facts, Watch
from mdsel_ext.text.hashing import digest

_MAX_BYTES = 256 * 1024 * 1024
_BATCH_SIZE = 200
_DAY = 86_400
_SCHEMA = """
CREATE TABLE IF NOT EXISTS records (key TEXT PRIMARY KEY, used INTEGER, facts TEXT, record BLOB);
CREATE INDEX IF NOT EXISTS by_use ON records (used);
"""
_DROP_OLDEST = "DELETE FROM records WHERE key IN (SELECT key FROM records ORDER BY used, rowid LIMIT 50)"


def cache_folder() -> str:
    if folder := os.environ.get("MDSEL_CACHE_DIR"):
        return os.path.abspath(folder)
    from platformdirs import user_cache_dir

    return user_cache_dir("mdsel", appauthor=False)


@cache
def environment() -> str:
    """A digest of the versions of Python, this package and all that is installed beside it."""
    versions = {sys.version, __version__}
    for folder in sys.path:
        with suppress(OSError):
            versions.update(name for name in os.listdir(folder) if name.endswith(".dist-info"))
    # An install from a clone changes without a new version: all at once, or file by file if it is editable.
    package = os.path.dirname(os.path.dirname(__file__))
    is_editable = os.path.basename(os.path.dirname(package)) != "site-packages"
    for folder, subfolders, names in os.walk(package):
        subfolders[:] = [name for name in subfolders if is_editable and name != "__pycache__"]
        versions.update(f"{name} {os.stat(os.path.join(folder, name)).st_mtime_ns}" for name in names)
    return digest("\n".join(sorted(versions)))


def pack(record: Any) -> bytes:
    """Compressed, for the size and because zlib's checksum shows damage that SQLite does not see."""
    return zlib.compress(json.dumps(record, separators=(",", ":")).encode(), 1)


def unpack(packed: bytes) -> Any:
    return json.loads(zlib.decompress(packed))


def connect(path: str | None, schema: str) -> sqlite3.Connection:
    """A database in the cache folder, or in memory for None."""
    if path:
        os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
    database = sqlite3.connect(path or ":memory:", timeout=2, isolation_level=None, check_same_thread=False)
    try:
        database.executescript(f"PRAGMA synchronous = OFF; {schema}")
    except sqlite3.Error:
        database.close()
        raise
    return database


def discard_if_damaged(path: str | None, error: Exception) -> None:
    """Remove a database, unless all that is wrong is that it is busy or out of reach."""
    temporary = ("SQLITE_BUSY", "SQLITE_LOCKED", "SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_FULL")
    if path and not isinstance(error, OSError) and not getattr(error, "sqlite_errorname", "").startswith(temporary):
        for file in (path, f"{path}-journal"):
            with suppress(OSError):
                os.remove(file)


class Cache:
    """In `folder`; or, for None, in memory and for as long as this object lives."""

    def __init__(self, folder: str | None) -> None:
        self.folder = folder
        self._path = folder and os.path.join(folder, "records.sqlite")
        self._database: sqlite3.Connection | None = None
        self._failures = 0
        self._lock = RLock()
        self._unwritten: list[tuple[str, int, str, bytes]] = []

    def __del__(self) -> None:
        if self._database:
            self._database.close()

    def _open(self) -> sqlite3.Connection:
        if self._database is None:
            self._database = connect(self._path if self._failures < 2 else None, _SCHEMA)
        return self._database

    def _handle_failure(self, error: Exception) -> None:
        """After a second failure, go on in memory rather than wait for the file each time."""
        self._failures += 1
        if self._database:
            self._database.close()
        self._database = None
        discard_if_damaged(self._path, error)

    def get(self, key: str, watch: Watch) -> bytes | None:
        """The packed record, if all that it was made from is unchanged."""
        with self._lock:
            try:
                row = self._open().execute("SELECT used, facts, record FROM records WHERE key = ?", (key,)).fetchone()
                if row is None or not watch.is_current(json.loads(row[1])):
                    return None
                zlib.decompress(row[2])
                if row[0] < time.time() - _DAY:
                    self._unwritten.append((key, int(time.time()), row[1], row[2]))
                return bytes(row[2])
            except (sqlite3.Error, OSError, zlib.error, ValueError, TypeError, AttributeError) as error:
                self._handle_failure(error)
                return None

    def put(self, key: str, facts: Facts, packed: bytes) -> None:
        with self._lock:
            self._unwritten.append((key, int(time.time()), json.dumps(facts), packed))
            if len(self._unwritten) >= _BATCH_SIZE:
                self.flush()

    def flush(self) -> None:
        with self._lock:
            rows, self._unwritten = self._unwritten, []
            if not rows:
                return
            try:
                with self._open() as database:
                    database.execute("BEGIN IMMEDIATE")
                    database.executemany("INSERT OR REPLACE INTO records VALUES (?, ?, ?, ?)", rows)
                    while _bytes_used(database) > _MAX_BYTES:
                        if not database.execute(_DROP_OLDEST).rowcount:
                            break
            except (sqlite3.Error, OSError) as error:
                self._handle_failure(error)


def _bytes_used(database: sqlite3.Connection) -> int:
    pragmas = ("page_count", "freelist_count", "page_size")
    pages, free, size = (database.execute(f"PRAGMA {name}").fetchone()[0] for name in pragmas)
    return int((pages - free) * size)
