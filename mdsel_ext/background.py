"""Running functions in other threads, in such a way that they can be cancelled.

The threads are daemons, so a request to a host that never answers does not delay Ctrl-C or the end of the program.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, wait
from contextvars import copy_context
from functools import partial
from threading import Event, Thread
from typing import TypeVar

from mdsel_ext.cancellation import POLL_SECONDS, cancellable, check_cancelled

Item = TypeVar("Item")
Result = TypeVar("Result")

_LOOKAHEAD = 24  # The most results that `ahead` works on before the caller asks for them.


def in_background(function: Callable[[], Result], cancelled: Event, inherits: bool = True) -> Future[Result]:
    """Start a function in a new thread.

    Setting `cancelled` stops it. With `inherits`, it also stops when the caller's work is cancelled.
    """
    future: Future[Result] = Future()

    def run() -> None:
        try:
            with cancellable(cancelled):
                future.set_result(function())
        except BaseException as error:
            future.set_exception(error)

    Thread(target=partial(copy_context().run, run) if inherits else run, daemon=True).start()
    return future


def finished(future: Future[Result]) -> Future[Result]:
    """Wait until a future has its result or its error, unless the current work is cancelled."""
    while not (future.done() or wait([future], POLL_SECONDS).done):
        check_cancelled()
    check_cancelled()
    return future


def ahead(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[tuple[Item, Future[Result]]]:
    """Yield each item in order with the finished call of `function` on it, while later calls are already running.

    Closing the iterator cancels the calls that are left.
    """
    abandoned = Event()
    running: deque[tuple[Item, Future[Result]]] = deque()
    try:
        for item in items:
            running.append((item, in_background(partial(function, item), abandoned)))
            if len(running) >= _LOOKAHEAD:
                oldest, future = running.popleft()
                yield oldest, finished(future)
        yield from ((item, finished(future)) for item, future in running)
    finally:
        abandoned.set()
