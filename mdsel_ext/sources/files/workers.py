"""Parsing pages into records, either in this process or in one worker process for each core.

A record is a parsed page as compressed JSON, which is the form that the cache stores. An `Entry` names a page to parse.
"""

import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from contextlib import closing
from itertools import chain

from mdsel_ext.background import finished
from mdsel_ext.cancellation import check_cancelled
from mdsel_ext.files import file_error
from mdsel_ext.sources.files.parsers import ParseResult, SiteParsers
from mdsel_ext.sources.progress import with_progress
from mdsel_ext.sources.protocol import Entry

# This many bytes are parsed before workers start. For less, starting them would cost more time than it saves.
_SERIAL_BYTES = 50_000
_BYTES_PER_PAGE = 1_000  # The fixed cost of parsing a page, counted as extra bytes.
_LOOKAHEAD = 64  # The most pages that are parsed before the caller asks for them.
# Windows cannot wait on more processes than this.
_MAX_PROCESSES = 61


def parse_ahead(
    parsers: SiteParsers,
    entries: list[Entry],
    cached: Callable[[Entry], bytes | None],
    is_main_program: bool,
    pages_done: int,
) -> Iterator[tuple[Entry, bytes | ParseResult]]:
    """Return an iterator of each entry, in order, with its record from `cached` or else the result of parsing it.

    If mdsel is the main program and stderr is a terminal, a progress bar is shown. It starts at `pages_done`.
    """
    results = parse_in_order(parsers, entries, cached, is_main_program)
    if not (is_main_program and os.isatty(2)):
        return results
    return with_progress(results, "Parsing", pages_done + len(entries), pages_done)


def parse_in_order(
    parsers: SiteParsers, entries: Iterable[Entry], cached: Callable[[Entry], bytes | None], may_spawn: bool
) -> Iterator[tuple[Entry, bytes | ParseResult]]:
    """Yield each entry with its record or parse result, while up to `_LOOKAHEAD` later entries are being parsed."""
    waiting: deque[tuple[Entry, bytes | Future[ParseResult]]] = deque()
    with closing(_Workers(parsers, may_spawn)) as workers:
        for entry in chain(entries, [None]):
            check_cancelled()
            if entry:
                record = cached(entry)
                waiting.append((entry, workers.submit(entry) if record is None else record))
            while waiting:
                oldest, result = waiting[0]
                is_ready = isinstance(result, bytes) or result.done()
                if entry and len(waiting) <= _LOOKAHEAD and not is_ready:
                    break
                waiting.popleft()
                yield oldest, result if isinstance(result, bytes) else _wait_for(oldest, result)


def _wait_for(entry: Entry, future: Future[ParseResult]) -> ParseResult:
    """Wait for a page's result. If the worker died or ran out of memory, return a result with an error."""
    try:
        return finished(future).result()
    except BrokenExecutor:  # When one worker dies, every unfinished page fails.
        problem = (
            "the page was not parsed, because a worker process crashed or was killed, perhaps for lack of memory. "
            "Another page may be the cause. Try again, or pass this page alone to test it."
        )
    except MemoryError:
        problem = "there was not enough memory to parse the page. Free some memory, or split the page."
    except RuntimeError as error:
        problem = f"a worker process could not parse the page ({error!r}). Pass this page alone to see why."
    return ParseResult(file_error("CONVERSION_FAILED", entry.display_path, problem), cache_inputs=None, new_inputs={})


def process_count() -> int:
    """Return the number of worker processes to start."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, _MAX_PROCESSES)


class _Workers:
    """A process pool that starts only once there has been enough work. Until then, pages are parsed in this process.

    Workers are forked where that is safe. Otherwise they are spawned, but only if `may_spawn` is set. A spawned process
    imports its parent's main module again, which could rerun a user's script.
    """

    def __init__(self, parsers: SiteParsers, may_spawn: bool) -> None:
        self._parsers = parsers
        self._pool: ProcessPoolExecutor | None = None
        self._bytes_parsed_here = 0
        self._may_spawn = may_spawn
        # A daemon process is not allowed to have children.
        self._is_serial = process_count() == 1 or multiprocessing.current_process().daemon

    def submit(self, entry: Entry) -> Future[ParseResult]:
        """Hand a page to a worker, or parse it at once if no worker is available."""
        if not self._is_serial and self._bytes_parsed_here > _SERIAL_BYTES:
            try:
                self._pool = self._pool or self._start()
                if self._pool:
                    return self._pool.submit(_parse_in_worker, entry)
            except (OSError, RuntimeError):  # The system refuses to start a process, or a worker was killed.
                self._is_serial = True
        future: Future[ParseResult] = Future()
        future.set_result(self._parsers.parse(entry))
        size = os.path.getsize(entry.path) if os.path.isfile(entry.path) else len(entry.data or b"")
        self._bytes_parsed_here += _BYTES_PER_PAGE + size
        return future

    def _start(self) -> ProcessPoolExecutor | None:
        """Start the pool, or return None if forking is unsafe and spawning is not allowed."""
        if sys.platform == "linux" and threading.active_count() == 1:
            method, parsers = "fork", self._parsers  # The workers inherit the Markdown instances built so far.
        elif self._may_spawn:
            method, parsers = "spawn", self._parsers.unused_copy()
        else:
            return None
        return ProcessPoolExecutor(process_count(), multiprocessing.get_context(method), _start_worker, (parsers,))

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)


# The parsers of this process, if it is a worker.
_worker_parsers: SiteParsers


def _start_worker(parsers: SiteParsers) -> None:
    """Set up a worker process, so that it ends quietly on Ctrl-C or when its parent ends."""
    global _worker_parsers
    _worker_parsers = parsers
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=_die_with_parent, daemon=True).start()


def _die_with_parent() -> None:
    parent = multiprocessing.parent_process()
    if parent:
        parent.join()
        os._exit(1)


def _parse_in_worker(entry: Entry) -> ParseResult:
    return _worker_parsers.parse(entry)
