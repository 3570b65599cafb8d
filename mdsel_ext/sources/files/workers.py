"""Parsing pages, in this process or on all cores."""

from __future__ import annotations

import multiprocessing
import os
import signal
import sys
import threading
from concurrent.futures import Future, ProcessPoolExecutor
from typing import NamedTuple

from mdsel_ext.errors import MdselError
from mdsel_ext.sources.cache import pack
from mdsel_ext.sources.files.discovery import Entry
from mdsel_ext.sources.files.site_parser import Shelf

# Below this much source, starting processes would cost more than it saves.
_BYTES_ALONE = 50_000


class Parsed(NamedTuple):
    packed: bytes
    dependencies: dict[str, str | None]
    cacheable: bool


class Shelves:
    def __init__(self, trust: bool, words: str | None) -> None:
        self.options = trust, words
        self._shelves: dict[tuple[str, str | None], Shelf] = {}

    def of(self, entry: Entry) -> Shelf:
        key = entry.site.root, entry.site.settings.get("config")
        if key not in self._shelves:
            self._shelves[key] = Shelf(entry.site, *self.options)
        return self._shelves[key]

    def parse(self, entry: Entry) -> Parsed | MdselError:
        try:
            page = self.of(entry).parse(entry)
        except MdselError as error:
            return error
        return Parsed(pack(page.to_record()), page.dependencies, page.cacheable)


_shelves: Shelves | None = None


def _start_worker(options: tuple[bool, str | None]) -> None:
    global _shelves
    _shelves = _shelves or Shelves(*options)  # A forked worker has its parent's, with the parsers built.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=_die_with_parent, daemon=True).start()


def _die_with_parent() -> None:
    parent = multiprocessing.parent_process()
    if parent:
        parent.join()
        os._exit(1)


def _parse_in_worker(entry: Entry) -> Parsed | MdselError:
    assert _shelves
    return _shelves.parse(entry)


class Workers:
    """`may_spawn` is for programs of our own: a spawned process imports its parent's main module again."""

    def __init__(self, shelves: Shelves, may_spawn: bool) -> None:
        self._shelves = shelves
        self._pool: ProcessPoolExecutor | None = None
        self._bytes = 0
        self._cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        can_fork = sys.platform == "linux" and threading.active_count() == 1
        self._method = "fork" if can_fork else "spawn" if may_spawn else None
        if self._cores == 1 or multiprocessing.current_process().daemon:
            self._method = None

    def submit(self, entry: Entry) -> Future[Parsed | MdselError]:
        global _shelves
        if self._method and self._bytes > _BYTES_ALONE:
            if self._pool is None:
                context = multiprocessing.get_context(self._method)
                self._pool = ProcessPoolExecutor(self._cores, context, _start_worker, (self._shelves.options,))
            _shelves = self._shelves
            try:
                return self._pool.submit(_parse_in_worker, entry)
            except (OSError, RuntimeError):  # No more processes, or one was killed.
                self._method = None
            finally:
                _shelves = None
        future: Future[Parsed | MdselError] = Future()
        future.set_result(self._shelves.parse(entry))
        self._bytes += 1_000 + (os.path.getsize(entry.path) if os.path.isfile(entry.path) else 0)
        return future

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)
