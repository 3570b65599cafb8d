"""Reading and indexing the served sources in the background, so that a slow one does not hold up the others."""

import time
from collections.abc import Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from functools import partial
from threading import Event, Lock
from typing import Any, NamedTuple

from mdsel_ext.background import finished, in_background
from mdsel_ext.cancellation import POLL_SECONDS, check_cancelled
from mdsel_ext.search.index import SearchIndex
from mdsel_ext.sources.member import Member
from mdsel_ext.sources.mixed import MixedSource
from mdsel_ext.sources.protocol import PageSource

PATIENCE_SECONDS = 15  # How long a call waits for a URL that is being read, if another source is ready.
_SECONDS_FOR_NAMES = 1  # How long the server's start waits to learn the names of the URLs that were given none.
_SECONDS_TO_STOP = 2


class _MemberReading(NamedTuple):
    """One reading of a member, which returns the member's source."""

    future: Future[PageSource]
    start: float


class BackgroundReader:
    """The threads that read the members of a mix. Each member is read by one thread at a time."""

    def __init__(self, source: MixedSource, search_index: SearchIndex) -> None:
        self._source, self._search_index = source, search_index
        self._readings: dict[Member, _MemberReading] = {}
        self._embedding: list[Future[Any]] = []
        self._stopped, self._lock = Event(), Lock()

    def site_names(self) -> dict[Member, str]:
        """Return the names of the URLs that were given none, as far as their hosts answer at once."""

        def ask(member: Member) -> str:
            source = self._source.refreshed()
            own = source.source_of(member)
            return (source.name_of(member) or own.site_name()) if own.roots else ""

        unnamed = [member for member in self._source.members if member.is_remote and not member.name]
        asked = {member: in_background(partial(ask, member), self._stopped, inherits=False) for member in unnamed}
        wait(asked.values(), _SECONDS_FOR_NAMES)
        return {member: future.result() for member, future in asked.items() if future.done() and not future.exception()}

    def start(self, semantic: bool) -> None:
        """Start to read every member and, with `semantic`, to embed the pages afterwards."""
        self._start_reading(self._source.members)
        if semantic:
            self._embedding = [in_background(self._embed, self._stopped, inherits=False)]

    def stop(self) -> None:
        """Cancel all work, and give it a moment to save what it has done."""
        self._stopped.set()
        # A thread that has yet to open its source is waiting for a host, and has nothing to save.
        busy = [reading.future for member, reading in self._readings.items() if member.latest]
        wait([*busy, *self._embedding], _SECONDS_TO_STOP)

    def ready(self, source: MixedSource) -> tuple[MixedSource, list[str]]:
        """Bring the members of a mix up to date. Return the mix of those that are ready, and a note on each other one.

        Local files are always waited for, and so is the first member that can be read.
        """
        called = time.monotonic()
        readings = self._start_reading(source.members)
        while _must_wait(readings):
            running = [reading.future for reading in readings.values() if not reading.future.done()]
            wait(running, POLL_SECONDS, FIRST_COMPLETED)
            check_cancelled()
        done = {member: reading.future.result() for member, reading in readings.items() if reading.future.done()}
        # A reading that began before this call may have missed a change, so its member is checked again.
        opened = {member: own for member, own in done.items() if readings[member].start >= called}
        notes = [
            f"{member.name or member.label} is still being read, and is not in this reply. Repeat the call later."
            for member in readings
            if member not in done
        ]
        return source.only(list(done), opened), notes

    def _start_reading(self, members: Sequence[Member]) -> dict[Member, _MemberReading]:
        """Start a reading of each member that has none in progress, and return the readings of all."""
        with self._lock:
            for member in members:
                if member not in self._readings or self._readings[member].future.done():
                    start = time.monotonic()
                    future = in_background(partial(self._read, member), self._stopped, inherits=False)
                    self._readings[member] = _MemberReading(future, start)
            return {member: self._readings[member] for member in members}

    def _read(self, member: Member) -> PageSource:
        """Open a member, and index its pages if it has changed."""
        alone = self._source.refreshed().only([member])
        if not self._search_index.is_up_to_date(alone):
            # A URL's pages are fetched first, so that other calls can use the index meanwhile.
            for _ in alone.revisions() if member.is_remote else ():
                pass
            self._search_index.update(alone)
        return alone.source_of(member)

    def _embed(self) -> None:
        for reading in list(self._readings.values()):
            finished(reading.future)
        self._search_index.embed(self._source.refreshed())


def _must_wait(readings: dict[Member, _MemberReading]) -> bool:
    """Return whether a call should wait longer for some readings."""
    running = {member: reading for member, reading in readings.items() if not reading.future.done()}
    has_pages = any(member.latest and member.latest.roots for member in readings if member not in running)
    now = time.monotonic()
    return any(
        not (member.is_remote and has_pages) or now < reading.start + PATIENCE_SECONDS
        for member, reading in running.items()
    )
