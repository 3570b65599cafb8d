"""The cache of parsed pages, configs and downloads. A failure of the cache only slows mdsel down.

A record is one cached value, as compressed bytes. Its inputs are the files and environment variables that it was made
from. It is used only while they are unchanged.
"""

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
from mdsel_ext.dependencies import InputStates, InputWatch
from mdsel_ext.text.hashing import digest

_MAX_BYTES = 256 * 1024 * 1024
_BATCH_SIZE = 200
_DAY = 86_400
# The column `facts` holds a record's inputs. It keeps that name because other versions of mdsel share the file.
_SCHEMA = """
CREATE TABLE IF NOT EXISTS records (key TEXT PRIMARY KEY, used INTEGER, facts TEXT, record BLOB);
CREATE INDEX IF NOT EXISTS by_use ON records (used);
"""
_DROP_OLDEST = "DELETE FROM records WHERE key IN (SELECT key FROM records ORDER BY used, rowid LIMIT 50)"


def cache_folder() -> str:
    """Return `$MDSEL_CACHE_DIR`, or else mdsel's folder in the user's cache folder."""
    if folder := os.environ.get("MDSEL_CACHE_DIR"):
        return os.path.abspath(folder)
    from platformdirs import user_cache_dir

    return user_cache_dir("mdsel", appauthor=False)


@cache
def environment() -> str:
    """Return a digest of the versions of Python, this package and every other installed package."""
    versions = {sys.version, __version__}
    for folder in sys.path:
        with suppress(OSError):
            versions.update(name for name in os.listdir(folder) if name.endswith(".dist-info"))
    # An installation from a clone can change without a new version number, so the times of its files count too.
    # A regular installation changes all at once, so its top folder is enough. An editable one changes file by file.
    package = os.path.dirname(os.path.dirname(__file__))
    is_editable = os.path.basename(os.path.dirname(package)) != "site-packages"
    for folder, subfolders, names in os.walk(package):
        subfolders[:] = [name for name in subfolders if is_editable and name != "__pycache__"]
        versions.update(f"{name} {os.stat(os.path.join(folder, name)).st_mtime_ns}" for name in names)
    return digest("\n".join(sorted(versions)))


def pack(value: Any) -> bytes:
    """Serialise a value as compressed JSON. This saves space, and the checksum finds damage that SQLite misses."""
    return zlib.compress(json.dumps(value, separators=(",", ":")).encode(), level=1)


def unpack(packed: bytes) -> Any:
    return json.loads(zlib.decompress(packed))


def connect(path: str | None, schema: str) -> sqlite3.Connection:
    """Open the SQLite database at `path`, or one in memory if `path` is None, and apply the schema."""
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
    """Delete a database after an error, unless it is only busy or inaccessible, or the disk is full."""
    temporary = ("SQLITE_BUSY", "SQLITE_LOCKED", "SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_FULL")
    if path and not isinstance(error, OSError) and not getattr(error, "sqlite_errorname", "").startswith(temporary):
        for file in (path, f"{path}-journal"):
            with suppress(OSError):
                os.remove(file)


class Cache:
    """A store of packed records, each with the inputs that it depends on.

    The records are kept in a database in `folder`. If `folder` is None, they are kept in memory for as long as this
    object lives.
    """

    def __init__(self, folder: str | None) -> None:
        self.folder = folder
        self._path = folder and os.path.join(folder, "records.sqlite")
        self._database: sqlite3.Connection | None = None
        self._failures = 0
        self._lock = RLock()
        self._unwritten: list[tuple[str, int, str, bytes]] = []  # The table rows that `flush` will write.

    def __del__(self) -> None:
        if self._database:
            self._database.close()

    def _open(self) -> sqlite3.Connection:
        if self._database is None:
            self._database = connect(self._path if self._failures < 2 else None, _SCHEMA)
        return self._database

    def _handle_failure(self, error: Exception) -> None:
        """Close the database after an error, and delete it if it is damaged.

        After a second failure, `_open` uses a database in memory, so that mdsel does not wait for the file each time.
        """
        self._failures += 1
        if self._database:
            self._database.close()
        self._database = None
        discard_if_damaged(self._path, error)

    def get(self, key: str, watch: InputWatch) -> bytes | None:
        """Return the packed record for a key, or None if there is none or `watch` finds that an input changed."""
        with self._lock:
            try:
                row = self._open().execute("SELECT used, facts, record FROM records WHERE key = ?", (key,)).fetchone()
                if row is None:
                    return None
                last_used, inputs_json, packed = row
                if not watch.is_current(json.loads(inputs_json)):
                    return None
                zlib.decompress(packed)  # This verifies the checksum.
                if last_used < time.time() - _DAY:  # The time of last use is updated at most once a day.
                    self._unwritten.append((key, int(time.time()), inputs_json, packed))
                return bytes(packed)
            except (sqlite3.Error, OSError, zlib.error, ValueError, TypeError, AttributeError) as error:
                self._handle_failure(error)
                return None

    def has(self, key: str) -> bool:
        """Return whether there seems to be a record for a key. This is faster than `get`, but verifies nothing."""
        with self._lock, suppress(sqlite3.Error, OSError):
            return self._open().execute("SELECT 1 FROM records WHERE key = ?", (key,)).fetchone() is not None
        return False

    def put(self, key: str, inputs: InputStates, packed: bytes) -> None:
        """Queue a record for writing. `get` does not find it until the queue has been flushed."""
        with self._lock:
            self._unwritten.append((key, int(time.time()), json.dumps(inputs), packed))
            if len(self._unwritten) >= _BATCH_SIZE:
                self.flush()

    def flush(self) -> None:
        """Write the queued records, and drop the least recently used ones while the database is too large."""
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


def index_path(cache: Cache, identity: str, kind: str) -> str | None:
    """Return the file for a kind of index of the pages that `identity` stands for, or None if there is no cache."""
    return cache.folder and os.path.join(cache.folder, f"{kind}-{digest(f'{environment()} {identity}')}.sqlite")


def _bytes_used(database: sqlite3.Connection) -> int:
    """Return the size of a database without its free space, which SQLite counts in fixed-size pages."""
    pragmas = ("page_count", "freelist_count", "page_size")
    total, free, page_size = (database.execute(f"PRAGMA {name}").fetchone()[0] for name in pragmas)
    return int((total - free) * page_size)
