"""Stopping work that nobody is waiting for any more.

Long loops call `check_cancelled`, and waits use the functions here. They stop only the work in a
`cancellable` block.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Event, Lock
from typing import Any, Generic, Protocol, TypeVar, cast

T = TypeVar("T")

POLL_SECONDS = 0.05  # How often a wait checks whether it has been cancelled.

_events: ContextVar[tuple[Event, ...]] = ContextVar("cancellation", default=())


class Cancelled(BaseException):
    """Raised in work that has been cancelled. As with KeyboardInterrupt, `except Exception` does not catch it."""


class _Acquirable(Protocol):
    """A lock or a semaphore."""

    def acquire(self, blocking: bool = ..., timeout: float = ...) -> bool: ...

    def release(self) -> None: ...


@contextmanager
def cancellable(event: Event) -> Iterator[None]:
    """Cancel the work in this block when `event` is set, or when an enclosing block is cancelled."""
    token = _events.set((*_events.get(), event))
    try:
        yield
    finally:
        _events.reset(token)


def check_cancelled() -> None:
    """Raise Cancelled if the current work has been cancelled."""
    if any(event.is_set() for event in _events.get()):
        raise Cancelled


def sleep(seconds: float) -> None:
    """Wait for some time, unless the current work is cancelled."""
    end = time.monotonic() + seconds
    check_cancelled()
    while (remaining := end - time.monotonic()) > 0:
        time.sleep(min(remaining, POLL_SECONDS))
        check_cancelled()


@contextmanager
def holding(lock: _Acquirable) -> Iterator[None]:
    """Hold a lock for the length of this block, unless the current work is cancelled before it is free."""
    while not lock.acquire(timeout=POLL_SECONDS):
        check_cancelled()
    try:
        check_cancelled()
        yield
    finally:
        lock.release()


class computed_once(Generic[T]):
    """A cached property whose value may take long to compute, as it does if a host must be asked.

    Before Python 3.12, `functools.cached_property` has one lock for all instances, so a slow one delays all others.
    """

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self._compute, self._name, self.__doc__ = compute, compute.__name__, compute.__doc__

    def __get__(self, instance: object, owner: type) -> T:
        if instance is None:
            return cast(T, self)
        fields = vars(instance)
        with holding(fields.setdefault(f"{self._name} lock", Lock())):
            if self._name not in fields:
                fields[self._name] = self._compute(instance)  # From now on, this hides the property.
        return cast(T, fields[self._name])
