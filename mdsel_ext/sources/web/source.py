"""Reading the pages of a deployed site that has no snapshot. `PageSource` documents the public methods.

A record is a parsed page as compressed JSON. It is cached by the page's content, so a page is parsed only once.
"""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from mdsel_ext.background import ahead
from mdsel_ext.cancellation import computed_once
from mdsel_ext.dependencies import InputWatch
from mdsel_ext.errors import MdselError
from mdsel_ext.model.page import KnownLinks, Page, Provenance, Rendering
from mdsel_ext.model.record import from_record
from mdsel_ext.site.config import SiteConfig
from mdsel_ext.sources.base import BaseSource
from mdsel_ext.sources.cache import environment, unpack
from mdsel_ext.sources.files.options import ReadOptions
from mdsel_ext.sources.files.parsers import ParseResult
from mdsel_ext.sources.progress import with_progress
from mdsel_ext.sources.protocol import Entry, PageSource, Revision, Root
from mdsel_ext.sources.snapshot.layout import PublishedLayout, page_key
from mdsel_ext.sources.snapshot.manifest import NO_SNAPSHOT
from mdsel_ext.sources.web.address import is_in_folder, namespace_at_path
from mdsel_ext.sources.web.client import Unavailable
from mdsel_ext.sources.web.downloads import Download
from mdsel_ext.sources.web.links import DownloadedLinks
from mdsel_ext.sources.web.parser import AS_HTML, AS_MARKDOWN, AS_ON_GITHUB, DownloadParsers
from mdsel_ext.sources.web.site import DeployedSite
from mdsel_ext.text.hashing import digest
from mdsel_ext.text.urls import relative

_DOWNLOAD_CODES = ("FILE_NOT_FOUND", "FETCH_FAILED", "BAD_SNAPSHOT")
_MOST_ASKED_AGAIN = 3  # How many of the pages that the host did not deliver are tried before each call of a server.
_FROM_HTML = (
    "{}: the site has no snapshot, so its Markdown was made from its HTML. Its lines and pins are not those of the "
    "site's source files."
)


class _Fetched(NamedTuple):
    """A page that has been downloaded."""

    entry: Entry  # Its `site` says how to parse it. It has `data` only if the cache has no record.
    path: str  # The path of its URL, after any redirects.
    version: str  # A digest of all that its record depends on, which is also the record's key in the cache.
    record: bytes | None


class WebSource(BaseSource):
    """The Markdown or HTML pages of a site. Each is fetched on demand. `reopen` opens the site's URL again."""

    def __init__(self, site: DeployedSite, reading: ReadOptions, reopen: Callable[[], PageSource]) -> None:
        super().__init__(site.downloads.cache)
        self._site, self._listing, self._client = site, site.listing, site.downloads.client
        self._reading, self._reopen = reading, reopen
        self._url = self._client.url_of(site.listing.folder)
        self._parsers = DownloadParsers(trust=False, words=reading.words)
        self._links = DownloadedLinks(self._client, self._listing, self._namespace_at_path, site.fetch)
        self._read: dict[str, _Fetched] = {}  # Each page that has been parsed, without its content and its record.
        self._not_pages: set[str] = set()  # The listed names that turned out to be redirects or other files.
        self._notices: dict[str, None] = {}  # How the pages that have been read were made, as an ordered set.
        only_page = next(iter(self.entries().values())) if site.is_one_document else None
        self.roots = [Root(site.url, site.url, AS_MARKDOWN, only_page, is_published=True)]
        self.path_errors = self._listing.errors

    @property
    def path_warnings(self) -> list[str]:  # type: ignore[override]
        return [*self._site.downloads.warnings, *self._notices, *self._listing.warnings, *self._site.shortfalls()]

    def caveats(self) -> list[str]:
        return list(self._notices)

    def shortfalls(self) -> list[str]:
        return [*self._site.downloads.warnings, *self._site.shortfalls()]

    def unreadable(self) -> set[str]:
        return super().unreadable() | self._site.skipped()

    def site_name(self) -> str:
        return self._site.name

    def _identity(self) -> str:
        return f"{self._site.downloads.key(self._site.url)} {self._reading.words} {self._reading.github}"

    def refreshed(self) -> PageSource:
        self._client.try_again()
        downloads = self._site.downloads
        had_outage = downloads.warnings or any(isinstance(error, Unavailable) for error in self.errors)
        if had_outage or downloads.doubtful or time.time() >= downloads.expires or not self._site.has_same_listing():
            return self._reopen()
        undelivered = [name for name, error in list(self._failed.items()) if error.code in _DOWNLOAD_CODES]
        return self._reopen() if any(map(self._site.is_found_now, undelivered[:_MOST_ASKED_AGAIN])) else self

    def entries(self) -> Mapping[str, Entry]:
        return self._entries

    @computed_once
    def _entries(self) -> dict[str, Entry]:
        return {namespace: self._entry(namespace, path) for namespace, path in self._site.allowed_paths().items()}

    def _entry(self, namespace: str, path: str) -> Entry:
        file = f"{namespace}.md"
        return Entry(namespace, self._client.url_of(path), display_path=file, file=file, site=AS_MARKDOWN)

    def readable(self) -> list[str]:
        return [namespace for namespace in super().readable() if namespace not in self._not_pages]

    def get(self, namespace: str, file: str | None = None) -> Page | None:
        # In the site's sources, the page at `guide/` may be called `guide/index` or `guide/README`.
        folder, _, name = namespace.rpartition("/")
        names = [namespace, *([folder or "index"] if name in ("index", "README") else [])]
        listed = self._listing.first_of(names)
        if listed is None and self.path_errors and not self._listing.paths():
            raise self.path_errors[0].with_traceback(None)
        return self._page(listed, keep=True) if listed else None

    def page_at(self, site: SiteConfig, file: str) -> Page | None:
        namespace = file.removesuffix(".md")
        return self._page(namespace, keep=True) if namespace in self.entries() else None

    def namespace_at(self, url: str) -> str | None:
        # A path that starts with `/` is counted from the site's folder, as it is in a snapshot.
        path = self._client.path_of(f".{url}" if url.startswith("/") else url, self._listing.folder)
        if path is None or not is_in_folder(path, self._listing.folder):
            return None
        return self._listing.first_of([namespace_at_path(path, self._listing.folder)]) or self._namespace_at_path(path)

    def _namespace_at_path(self, path: str) -> str | None:
        return self._by_path.get(page_key(path))

    @computed_once
    def _by_path(self) -> dict[str, str]:
        return {page_key(path): namespace for namespace, path in self._listing.paths().items()}

    def stream(self, entries: Iterable[Entry] | None = None) -> Iterator[Page]:
        for revision in self.revisions(entries):
            with suppress(MdselError):
                yield revision.open()

    def revisions(self, entries: Iterable[Entry] | None = None) -> Iterator[Revision]:
        wanted = [entry.namespace for entry in (self.entries().values() if entries is None else entries)]
        names = [name for name in wanted if name not in self._failed and name not in self._not_pages]
        if all(name in self._read for name in names):
            for name in names:
                yield Revision(name, self._read[name].version, partial(self._page, name, self._keeps_pages))
            return
        for fetched in self._fetch_and_parse(names):
            name = fetched.entry.namespace
            yield Revision(name, fetched.version, partial(self._page, name, self._keeps_pages, fetched))
        if names and self._not_pages.issuperset(self.entries()):
            self.path_errors.append(self._site.not_a_page(names[0], self._site.fetch(names[0])))

    def _fetch_and_parse(self, names: list[str]) -> Iterator[_Fetched]:
        """Yield the readable pages in order, each with its record, while later ones are being fetched and parsed."""
        from mdsel_ext.sources.files.workers import parse_in_order

        waiting: dict[str, _Fetched] = {}

        def fetched_entries() -> Iterator[Entry]:
            downloads = ahead(self._site.fetch, names)
            if self._reading.is_main_program:
                downloads = with_progress(downloads, f"Reading {self._url}", len(names))
            for name, download in downloads:
                try:
                    if self._site.other_name(name, download.result()) is None:
                        waiting[name] = self._fetched(name, download.result())
                        yield waiting[name].entry
                    else:
                        self._not_pages.add(name)
                except MdselError as error:
                    self._failed[name] = error

        def record_of(entry: Entry) -> bytes | None:
            return waiting[entry.namespace].record

        try:
            for entry, result in parse_in_order(
                self._parsers, fetched_entries(), record_of, self._reading.is_main_program
            ):
                with suppress(MdselError):
                    yield self._with_record(waiting.pop(entry.namespace), result)
        finally:
            self._cache.flush()

    def _fetched(self, namespace: str, download: Download) -> _Fetched:
        """Return a downloaded page with its cached record, or else with the text to parse."""
        is_html = self._site.is_html(namespace, download)
        on_github = self._site.is_one_document and self._reading.github
        settings = AS_HTML if is_html else AS_ON_GITHUB if on_github else AS_MARKDOWN
        if settings is not AS_ON_GITHUB:
            self._notices[(_FROM_HTML if is_html else NO_SNAPSHOT).format(self._site.url)] = None
        options = f"{environment()} {self._reading.words} {settings.key} {download.content_type} {namespace!r}\n"
        version = digest(options.encode() + download.body)
        record = self._cache.get(version, InputWatch())
        url = self._client.url_of(download.path)
        entry = self._entry(namespace, download.path)._replace(site=settings, display_path=url)
        data = None if record else self._site.text_of(namespace, download)
        return _Fetched(entry._replace(data=data), download.path, version, record)

    def _with_record(self, fetched: _Fetched, result: bytes | ParseResult) -> _Fetched:
        """Return a page with its record, and cache a new one. If parsing failed, keep the error and raise it."""
        namespace = fetched.entry.namespace
        record = result if isinstance(result, bytes) else result.record_or_error
        if isinstance(record, MdselError):
            self._failed[namespace] = record
            raise record
        if fetched.record is None:
            self._cache.put(fetched.version, {}, record)
        self._read[namespace] = fetched._replace(entry=fetched.entry._replace(data=None), record=None)
        return self._read[namespace]._replace(record=record)

    def _page(self, namespace: str, keep: bool, fetched: _Fetched | None = None) -> Page:
        """Return a page, and keep it in memory if `keep` is set. `fetched` has its record, if that is known."""
        if namespace in self._kept:
            return self._kept[namespace]
        if namespace in self._failed:
            raise self._failed[namespace].with_traceback(None)
        if fetched is None and (known := self._read.get(namespace)):
            fetched = known._replace(record=self._cache.get(known.version, InputWatch()))
        if fetched is None or fetched.record is None:
            try:
                download = self._site.fetch(namespace)
                other_name = self._site.other_name(namespace, download)
                fetched = self._parsed(namespace, download) if other_name is None else None
            except MdselError as error:
                self._failed[namespace] = error
                raise
            if fetched is None:
                return self._page_in_place_of(namespace, other_name, download, keep)
        page = self._page_of_record(fetched)
        self._page_warnings.update(dict.fromkeys(page.all_warnings()))
        return self._kept.setdefault(namespace, page) if keep else page

    def _parsed(self, namespace: str, download: Download) -> _Fetched:
        """Return one downloaded page with its record, which is made in this process if the cache has none."""
        fetched = self._fetched(namespace, download)
        fetched = self._with_record(fetched, fetched.record or self._parsers.parse(fetched.entry))
        self._cache.flush()
        return fetched

    def _page_in_place_of(self, namespace: str, other_name: str | None, download: Download, keep: bool) -> Page:
        """Return the listed page that a name redirects to, with a warning. Raise an error if it leads to no page."""
        if not other_name:
            raise self._site.not_a_page(namespace, download)
        self._page_warnings[f"{self._site.url}: the page {namespace} redirects to {other_name}."] = None
        return self._page(other_name, keep)

    def _page_of_record(self, fetched: _Fetched) -> Page:
        file = fetched.entry.file
        # The top page may be outside its own folder, if its URL has no final slash.
        layout = PublishedLayout(
            self._url, {file: relative(fetched.path[1:], self._listing.folder[1:]).removeprefix("./")}
        )

        def links() -> KnownLinks:
            return self._links.of(page, fetched.path)

        render = partial(self._render, fetched.entry.site)
        provenance = Provenance(render, layout, file, fetched.version, stored_links=links)
        page = from_record(unpack(fetched.record or b""), provenance)
        return page

    def _render(self, settings: SiteConfig, page: Page) -> Rendering:
        return self._parsers.of(settings).render(page)
