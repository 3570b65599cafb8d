"""The source that reads pages from a published site."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property, partial
from typing import TYPE_CHECKING

from mdsel_ext.dependencies import InputWatch
from mdsel_ext.errors import MdselError
from mdsel_ext.files import decode, file_error
from mdsel_ext.model.page import Page, Provenance, Rendering
from mdsel_ext.model.source import Source
from mdsel_ext.site.config import SiteConfig
from mdsel_ext.site.layout import Layout
from mdsel_ext.snapshot.format import INDEX_NAME
from mdsel_ext.snapshot.page_format import check_stored, from_stored
from mdsel_ext.sources.base import BaseSource
from mdsel_ext.sources.cache import Cache
from mdsel_ext.sources.protocol import Entry, PageSource, Revision, Root
from mdsel_ext.sources.snapshot.manifest import Manifest, ManifestEntry, from_index, from_llms_txt, is_html, read_json
from mdsel_ext.sources.snapshot.store import Store, bad_snapshot
from mdsel_ext.text.front_matter import header_of
from mdsel_ext.text.hashing import digest

if TYPE_CHECKING:
    from mdsel_ext.sources.files.site_parser import SiteParser

# A published page has no project folder. With this config, no local file can be found for it.
_NO_PROJECT = SiteConfig.of_folder(os.devnull)


class _PageLayout(Layout):
    """A layout that knows only the URLs of one published page and of the files that it links to."""

    def __init__(self, site_url: str | None, absolute_links: bool, urls: Mapping[str, str]) -> None:
        super().__init__(os.devnull, site_url)
        self.absolute_links = absolute_links
        self._urls = urls

    def is_link_target(self, file: str) -> bool:
        return file in self._urls

    def url_of(self, file: str) -> str:
        return self._urls[file]


class SnapshotSource(BaseSource):
    """The pages of a published site. Each is read on demand, and checked against its digest in the index.

    `name` is the name of the index in the store. If it is None, mdsel.json is tried first, and then llms.txt.
    """

    def __init__(self, store: Store, name: str | None, cache: Cache, words: str | None) -> None:
        super().__init__(cache)
        self._store, self._name, self._words = store, name, words
        self._index_digest: str | None = None  # This stays None for llms.txt, which cannot show that a page changed.
        self._display_path = store.display_path(name or "")
        self.roots = [Root(self._display_path, self._display_path, _NO_PROJECT, is_published=True)]
        self.path_errors = []
        try:
            self._manifest = self._read_manifest()
        except MdselError as error:
            self._manifest = Manifest({}, [])
            self.roots, self.path_errors = [], [error]
        self.path_warnings = self._manifest.warnings
        if words and self._manifest.is_snapshot:
            self.path_warnings = [f"{self._display_path}: the option words has no effect on a snapshot's word counts."]

    def _read_manifest(self) -> Manifest:
        """Read the index, or fall back to llms.txt if the index is missing and the user did not name it."""
        name = self._name or INDEX_NAME
        try:
            data = self._store.read(name)
            if is_html(data):  # Some servers answer with an HTML page for any missing file.
                message = f"{self._store.display_path(name)}: the file is an HTML page, but JSON was expected."
                raise MdselError("FILE_NOT_FOUND", message, file=self._display_path)
        except MdselError as error:
            if self._name or error.code != "FILE_NOT_FOUND":
                raise
            try:
                return from_llms_txt(self._store)
            except MdselError as fallback:
                raise MdselError(error.code, f"{error.message} {fallback.message}", file=self._display_path) from None
        manifest = from_index(data, self._store.display_path(name))
        self._index_digest = digest(data)
        return manifest

    def entries(self) -> Mapping[str, Entry]:
        return self._entries

    @cached_property
    def _entries(self) -> dict[str, Entry]:
        return {
            namespace: Entry(namespace, self._store.display_path(item.name), item.file, item.file, _NO_PROJECT)
            for namespace, item in self._manifest.items.items()
        }

    def _identity(self) -> str:
        return f"{self._store.url or os.path.abspath(self._display_path)} {self._words}"

    def refreshed(self) -> PageSource:
        with suppress(MdselError):
            if not self._failed and digest(self._store.read(self._name or INDEX_NAME)) == self._index_digest:
                return self
        return SnapshotSource(self._store, self._name, self._cache, self._words)

    def get(self, namespace: str, file: str | None = None) -> Page | None:
        if self.path_errors:
            raise self.path_errors[0]
        namespace = file if file and file in self._manifest.items else namespace
        return self._page(namespace, keep=True) if namespace in self._manifest.items else None

    def stream(self, entries: Iterable[Entry] | None = None) -> Iterator[Page]:
        for namespace in self._manifest.items if entries is None else (entry.namespace for entry in entries):
            with suppress(MdselError):
                yield self._page(namespace, self._keeps_pages)

    def revisions(self) -> Iterator[Revision]:
        for namespace, item in self._manifest.items.items():
            with suppress(MdselError):
                data = None if item.digest else self._read(namespace)
                version = _version(item, data or b"")
                yield Revision(namespace, version, partial(self._page, namespace, False, data))

    def page_at(self, site: SiteConfig, file: str) -> Page | None:
        namespace = self._by_file.get(file)
        return None if namespace is None else self._page(namespace, keep=True)

    def namespace_at(self, url: str) -> str | None:
        return self._by_url.get(_page_key(url))

    @cached_property
    def _by_file(self) -> dict[str, str]:
        return {item.file: namespace for namespace, item in self._manifest.items.items()}

    @cached_property
    def _by_url(self) -> dict[str, str]:
        """The namespace for each page URL, in the form of `_page_key`.

        Each page has three URLs: under the site's declared URL, under the URL that the site was read from, and as a
        path from the site's root.
        """
        from urllib.parse import urljoin

        top = (self._manifest.site_url or "") + self._manifest.folder
        urls = {namespace: item.url.removeprefix(top) for namespace, item in self._manifest.items.items() if item.url}
        bases = (top, self._store.url or top, f"/{self._manifest.folder}")
        return {_page_key(urljoin(base, url)): namespace for namespace, url in urls.items() for base in bases}

    def parse_edited(self, entry: Entry, source: Source) -> Page:
        return self._parser.parse_edited(source)

    def _page(self, namespace: str, keep: bool, data: bytes | None = None) -> Page:
        """Return a page, and keep it in memory if `keep` is set. `data` is its published file, if already read."""
        with self._lock:
            if namespace in self._kept:
                return self._kept[namespace]
            data = self._read(namespace) if data is None else data
            load = self._page_from_snapshot if self._manifest.is_snapshot else self._page_from_markdown
            try:
                page = load(namespace, data)
            except MdselError as error:
                self._failed[namespace] = error
                raise
            return self._kept.setdefault(namespace, page) if keep else page

    def _read(self, namespace: str) -> bytes:
        """Return the bytes of a page's published file, after checking its digest. A failure is remembered."""
        if namespace in self._failed:
            raise self._failed[namespace].with_traceback(None)
        item = self._manifest.items[namespace]
        try:
            data = self._store.read(item.name, item.digest)
            if item.digest and digest(data, len(item.digest)) != item.digest:
                raise bad_snapshot(self._store.display_path(item.name), "the file does not match the index's digest.")
        except MdselError as error:
            if item.digest and error.code in ("FILE_NOT_FOUND", "BAD_SNAPSHOT"):
                self._store.forget(self._name or INDEX_NAME)
                error.message += f" {item.file} cannot be read: the site is damaged or was just redeployed. Try again."
            self._failed[namespace] = error
            raise
        return data

    def _page_from_snapshot(self, namespace: str, data: bytes) -> Page:
        """Build a page from its file in the snapshot."""
        manifest, item = self._manifest, self._manifest.items[namespace]
        display_path = self._store.display_path(item.name)
        stored = read_json(data, display_path)
        try:
            check_stored(stored)
        except ValueError as error:
            raise bad_snapshot(display_path, f"the stored page is damaged: {error}. Publish the site again.") from None
        site_url = manifest.site_url or (self._store.url and self._store.url.removesuffix(manifest.folder))
        urls = {**dict(stored["links"]), stored["file"]: stored["url"]}
        layout = _PageLayout(site_url, manifest.absolute_links, urls)
        provenance = Provenance(self._render, layout, item.file, _version(item, data), lambda: item.title)
        return from_stored({**stored, "namespace": namespace}, provenance)

    def _page_from_markdown(self, namespace: str, data: bytes) -> Page:
        """Parse a page's published Markdown with the default extensions."""
        from urllib.parse import quote

        item = self._manifest.items[namespace]
        display_path = self._store.display_path(item.name)
        if is_html(data):
            raise bad_snapshot(display_path, "the file is an HTML page, but Markdown was expected.")
        text = decode(data, display_path)
        header = header_of(text, key_values=False)
        try:
            page = self._parser.parse_source(Source.of_text(namespace, item.file, header, text[len(header) :]))
        except MdselError as error:
            raise file_error(error.code, display_path, error.message) from None
        layout = _PageLayout(self._store.url, False, {item.file: quote(item.name)})
        return page._replace(provenance=Provenance(self._render, layout, item.file, _version(item, data)))

    def _render(self, page: Page) -> Rendering:
        return self._parser.render(page)

    @cached_property
    def _parser(self) -> "SiteParser":
        """The parser for this site. It is created on first use, so that a lookup never imports Python-Markdown."""
        from mdsel_ext.snapshot.extensions import portable_extensions
        from mdsel_ext.sources.files.provider import FileProvider
        from mdsel_ext.sources.files.site_parser import SiteParser

        listed = self._manifest.extensions
        site = _NO_PROJECT._replace(config_name=self._display_path, extensions=listed and portable_extensions(listed))
        return SiteParser(FileProvider(site, InputWatch()), self._words)


def _version(item: ManifestEntry, data: bytes) -> str:
    """Return a page's version. It covers the title too, because that comes from the index."""
    return f"{item.digest or digest(data)} {item.title or ''}"


def _page_key(url: str) -> str:
    """Normalise a URL, so that all ways to write the URL of a page or of its published Markdown are equal."""
    from urllib.parse import unquote

    return re.sub(r"(?i)^https?:|/(?:index\.(?:html|md))?$|\.(?:html|md)$", "", unquote(url))
