"""Limiting how many requests one origin gets at a time, and how often. All sources on that origin share the limits."""

import time
from threading import Lock, Semaphore
from weakref import WeakValueDictionary

from mdsel_ext.cancellation import sleep

REQUESTS_AT_ONCE = 6  # This is what browsers allow themselves.
LONGEST_PAUSE = 60  # The most seconds that mdsel waits before a request, if a host asks it to.


class Pace:
    """The pace of the requests to one origin. A request holds `slots`, and calls `wait_for_turn` before it starts."""

    def __init__(self) -> None:
        self.slots = Semaphore(REQUESTS_AT_ONCE)
        self._lock = Lock()
        self._interval = 0.0  # The least time between the starts of two requests.
        self._next_start = 0.0  # No request starts before this time.

    def slow_down(self, seconds: float) -> None:
        """Leave at least this much time between the starts of requests from now on."""
        if seconds > self._interval:
            self._interval = seconds
            self.pause(seconds)

    def pause(self, seconds: float) -> None:
        """Start no request for some time."""
        with self._lock:
            self._next_start = max(self._next_start, time.monotonic() + seconds)

    def wait_for_turn(self) -> None:
        while True:
            with self._lock:
                now = time.monotonic()
                if now >= self._next_start:
                    self._next_start = now + self._interval
                    return
            sleep(self._next_start - now)


_paces: WeakValueDictionary[str, Pace] = WeakValueDictionary()
_paces_lock = Lock()


def pace_of(origin: str) -> Pace:
    with _paces_lock:
        return _paces.setdefault(origin, Pace())
