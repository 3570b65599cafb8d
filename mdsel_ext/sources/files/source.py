"""The pages under some paths: read as they are asked for, from the cache where it holds."""

from __future__ import annotations

import json
import os
from collections import deque
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any

from mdsel_ext.errors import MdselError, check_choice
from mdsel_ext.files import Watch
from mdsel_ext.model.page import Page
from mdsel_ext.sources.cache import Cache, environment, pack, unpack
from mdsel_ext.sources.files.discovery import Discovery, Entry
from mdsel_ext.sources.site_config import Site
from mdsel_ext.text.hashing import digest
from mdsel_ext.text.words import MODES

if TYPE_CHECKING:
    from concurrent.futures import Future

    from mdsel_ext.sources.files.workers import Parsed, Shelves

_LOOKAHEAD = 64


class Library:
    """`own_program` says that this is the command or the server: it may spawn processes and show progress."""

    def __init__(
        self,
        paths: Iterable[str],
        cache: Cache,
        *,
        config: str | bool = True,
        trust: bool = False,
        words: str | None = None,
        own_program: bool = False,
    ) -> None:
        self.watch = Watch()
        self.cache = cache
        self.trust = trust
        self._words = words and check_choice("words", words, MODES)
        self._own_program = own_program
        self._site_keys: dict[Site, str] = {}
        self.held: dict[str, Page] = {}
        self._failed: dict[str, MdselError] = {}
        self._warnings: dict[str, None] = {}
        self.keeps_pages = False
        self.discovery = Discovery(paths, self._settings, self.watch, config, trust)

    @property
    def errors(self) -> list[MdselError]:
        """Those of the paths, and of the pages read so far."""
        return list({error.message: error for error in (*self.discovery.errors, *self._failed.values())}.values())

    @property
    def warnings(self) -> list[str]:
        return [*self.discovery.warnings, *self._warnings]

    @cached_property
    def shelves(self) -> Shelves:
        from mdsel_ext.sources.files.workers import Shelves

        return Shelves(self.trust, self._words)

    def namespaces(self) -> Collection[str]:
        return self.discovery.entries()

    def readable(self) -> list[str]:
        """The namespaces, less those of the pages that have failed so far."""
        return [namespace for namespace in self.namespaces() if namespace not in self._failed]

    def unreadable(self) -> set[str]:
        return set(self._failed)

    def get(self, namespace: str, file: str | None = None) -> Page | None:
        if file and not file.endswith(".md") and file in self.namespaces():
            namespace = file  # Where `a.md` and `a.markdown` both exist, the second keeps its suffix.
        if namespace in self.held:
            return self.held[namespace]
        entry = self.discovery.probe(namespace) or self.discovery.entries().get(namespace)
        if entry is None and file:  # A link may also give the path that the file was named by.
            path = os.path.abspath(file)
            entry = next((entry for entry in self.discovery.entries().values() if entry.path == path), None)
        if entry is None:
            return None
        packed = self._cached(entry) or self._store(entry, self.shelves.parse(entry))
        self.cache.flush()
        if packed is None:
            raise self._failed[entry.namespace]
        page = self.held[entry.namespace] = self.open(entry, packed)
        return page

    def stream(self, entries: Iterable[Entry] | None = None) -> Iterator[Page]:
        entries = list(self.discovery.entries().values() if entries is None else entries)
        if all(entry.namespace in self.held or entry.namespace in self._failed for entry in entries):
            yield from (self.held[entry.namespace] for entry in entries if entry.namespace in self.held)
            return
        for entry, packed in self.packed(entries):
            page = self.held.get(entry.namespace) or self.open(entry, packed)
            if self.keeps_pages:
                self.held[entry.namespace] = page
            yield page

    def packed(self, entries: Collection[Entry]) -> Iterator[tuple[Entry, bytes]]:
        """The record of each page that can be read, in order. Those not in the cache are parsed ahead, on all cores."""
        workers = progress = None
        waiting: deque[tuple[Entry, bytes | Future[Parsed | MdselError]]] = deque()
        try:
            for count, entry in enumerate(entries, 1):
                if packed := self._cached(entry):
                    waiting.append((entry, packed))
                elif entry.namespace not in self._failed:
                    if workers is None:
                        from mdsel_ext.sources.files.workers import Workers

                        workers, progress = (
                            Workers(self.shelves, self._own_program),
                            self._progress(len(entries), count),
                        )
                    waiting.append((entry, workers.submit(entry)))
                while waiting and (len(waiting) > _LOOKAHEAD or count == len(entries) or _is_ready(waiting[0][1])):
                    ready, result = waiting.popleft()
                    if packed := result if isinstance(result, bytes) else self._store(ready, _outcome(ready, result)):
                        yield ready, packed
                    if progress is not None:
                        progress.update()
        finally:
            for helper in (progress, workers):
                if helper is not None:
                    helper.close()
            self.cache.flush()

    def open(self, entry: Entry, packed: bytes) -> Page:
        page = Page.from_record(unpack(packed))
        page.file_path, page.layout, page.version = entry.shown, entry.site.layout, digest(packed)
        page.render = lambda: self.shelves.of(entry).parser(entry.file)[0].render(page)
        self._warnings.update(dict.fromkeys(page.all_warnings()))
        return page

    def _progress(self, total: int, count: int) -> Any:
        if not (self._own_program and os.isatty(2)):
            return None
        from tqdm import tqdm

        tqdm.monitor_interval = 0  # Its thread would make forking unsafe.
        return tqdm(total=total, initial=count - 1, desc="Parsing", unit=" pages", delay=0.2, leave=False)

    def _settings(self, path: str, shown: str) -> dict[str, Any]:
        key = digest(f"{environment()} {self.trust} {path}")
        if packed := self.cache.get(key, self.watch):
            return dict(unpack(packed))
        from mdsel_ext.sources.files.config import read_config

        self.watch.note(path)
        settings = read_config(path, shown, self.trust)
        if self.watch.holds(settings["dependencies"]):
            self.cache.put(key, settings["dependencies"], pack(settings))
        return settings

    def _key(self, entry: Entry) -> str:
        site = entry.site
        if site not in self._site_keys:
            self._site_keys[site] = digest(
                json.dumps([environment(), self.trust, self._words, site.root, site.settings])
            )
        return digest(f"{self._site_keys[site]} {entry.namespace}\n{entry.path}")

    def _cached(self, entry: Entry) -> bytes | None:
        if entry.data is not None:
            return None
        self.watch.note(entry.path)
        return self.cache.get(self._key(entry), self.watch)

    def _store(self, entry: Entry, result: Parsed | MdselError) -> bytes | None:
        if isinstance(result, MdselError):
            self._failed[entry.namespace] = result
            return None
        if self.watch.holds(result.dependencies) and result.cacheable:
            self.cache.put(self._key(entry), result.dependencies, result.packed)
        return result.packed


def _is_ready(result: bytes | Future[Any]) -> bool:
    return isinstance(result, bytes) or result.done()


def _outcome(entry: Entry, future: Future[Parsed | MdselError]) -> Parsed | MdselError:
    try:
        return future.result()
    except (RuntimeError, MemoryError) as error:
        message = f"{entry.shown}: the process that was parsing it ended ({type(error).__name__})."
        return MdselError("CONVERSION_FAILED", message, file=entry.shown)
