"""Reading the pages of a published site, from a folder or a URL.

The site's index is its mdsel.json. The manifest is the list of pages that was read from the index, or from llms.txt.
The store reads the site's files. `PageSource` documents the public methods.
"""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property, partial
from typing import TYPE_CHECKING

from mdsel_ext.dependencies import InputWatch
from mdsel_ext.errors import MdselError
from mdsel_ext.files import decode, file_error, missing_path_argument
from mdsel_ext.model.page import KnownLinks, Page, Provenance, Rendering
from mdsel_ext.model.source import Source
from mdsel_ext.site.config import SiteConfig
from mdsel_ext.site.layout import Layout
from mdsel_ext.site.link_rules import rules_of
from mdsel_ext.snapshot.format import INDEX_NAME
from mdsel_ext.snapshot.links_format import from_stored_links
from mdsel_ext.snapshot.page_format import check_stored, from_stored
from mdsel_ext.sources.base import BaseSource
from mdsel_ext.sources.cache import Cache
from mdsel_ext.sources.protocol import Entry, PageSource, Revision, Root
from mdsel_ext.sources.snapshot.manifest import (
    HTML_ADVICE,
    HTML_FOR_JSON,
    ListedPage,
    Manifest,
    from_index,
    from_llms_txt,
    is_html,
    read_json,
)
from mdsel_ext.sources.snapshot.store import Store, bad_snapshot
from mdsel_ext.text.front_matter import header_of
from mdsel_ext.text.hashing import digest

if TYPE_CHECKING:
    from mdsel_ext.sources.files.site_parser import SiteParser

# A published page has no project folder. With this config, no local file can be found for it.
_NO_PROJECT = SiteConfig.of_folder(os.devnull)


class _PageLayout(Layout):
    """URL rules that know only one published page and the files that it links to. `urls` has their URLs, by file."""

    def __init__(self, site_url: str | None, manifest: Manifest, urls: Mapping[str, str]) -> None:
        super().__init__(os.devnull, site_url)
        self.absolute_links, self.rules = manifest.absolute_links, rules_of(manifest.host)
        self._urls = urls

    def linked_file(self, path: str, from_file: str) -> str | None:
        return path if path in self._urls else None

    def url_of(self, file: str) -> str:
        return self._urls[file]


class SnapshotSource(BaseSource):
    """The pages of a published site. Each is read on demand, and checked against its digest in the index.

    If `index_name` is None, mdsel.json is tried first, and then llms.txt. `words` says how to count words.
    """

    def __init__(self, store: Store, index_name: str | None, cache: Cache, words: str | None) -> None:
        super().__init__(cache)
        self._store, self._index_name, self._words = store, index_name, words
        self._index_digest: str | None = None  # This stays None for llms.txt, which cannot show that a page changed.
        self._display_path = store.display_path(index_name or "")
        self.roots = [Root(self._display_path, self._display_path, _NO_PROJECT, is_published=True)]
        self.path_errors = []
        try:
            self._manifest = self._read_manifest()
        except MdselError as error:
            self._manifest = Manifest({}, [])
            self.roots, self.path_errors = [], [error]
        self.path_warnings = self._manifest.warnings
        if words and self._manifest.is_snapshot:
            warning = "the option words has no effect, because a snapshot stores its word counts. Leave it out."
            self.path_warnings = [f"{self._display_path}: {warning}"]

    def _read_manifest(self) -> Manifest:
        """Read the index, or fall back to llms.txt if the index is missing and the user did not name it."""
        name = self._index_name or INDEX_NAME
        try:
            data = self._store.read(name)
            if is_html(data):  # Some servers answer with an HTML page for any missing file.
                message = f"{self._store.display_path(name)}: {HTML_FOR_JSON}"
                raise MdselError("FILE_NOT_FOUND", message, file=self._display_path)
        except MdselError as error:
            if error.code != "FILE_NOT_FOUND":
                raise
            return self._manifest_without_index(error)
        manifest = from_index(data, self._store.display_path(name))
        self._index_digest = digest(data)
        return manifest

    def _manifest_without_index(self, missing: MdselError) -> Manifest:
        """Read llms.txt in place of a missing index. If that fails, or the user named the index, raise an error."""
        if not self._store.url and not os.path.exists(self._display_path):
            raise missing_path_argument(self._display_path)
        causes, advice = missing.message, " Check that this is the address of a site that was published with mdsel."
        if not self._index_name:
            try:
                return from_llms_txt(self._store)
            except MdselError as error:
                causes += f" {error.message}"
                if error.code not in ("FILE_NOT_FOUND", "BAD_SNAPSHOT"):
                    advice = ""  # Other errors have advice of their own.
        raise MdselError(missing.code, causes + advice, file=self._display_path)

    def entries(self) -> Mapping[str, Entry]:
        return self._entries

    @cached_property
    def _entries(self) -> dict[str, Entry]:
        return {
            namespace: Entry(
                namespace,
                path=self._store.display_path(listed.published_file),
                display_path=listed.file,
                file=listed.file,
                site=_NO_PROJECT,
            )
            for namespace, listed in self._manifest.pages.items()
        }

    def _identity(self) -> str:
        return f"{self._store.url or os.path.abspath(self._display_path)} {self._words}"

    def refreshed(self) -> PageSource:
        with suppress(MdselError):
            if not self._failed and digest(self._store.read(self._index_name or INDEX_NAME)) == self._index_digest:
                return self
        return SnapshotSource(self._store, self._index_name, self._cache, self._words)

    def get(self, namespace: str, file: str | None = None) -> Page | None:
        if self.path_errors:
            raise self.path_errors[0]
        if file and file in self._manifest.pages:
            namespace = file  # Where `a.md` and `a.markdown` both exist, the second one's namespace keeps its suffix.
        return self._page(namespace, keep=True) if namespace in self._manifest.pages else None

    def stream(self, entries: Iterable[Entry] | None = None) -> Iterator[Page]:
        for namespace in self._manifest.pages if entries is None else (entry.namespace for entry in entries):
            with suppress(MdselError):
                yield self._page(namespace, self._keeps_pages)

    def revisions(self) -> Iterator[Revision]:
        for namespace, listed in self._manifest.pages.items():
            with suppress(MdselError):
                # llms.txt lists no digests, so its pages must be read to find their versions.
                data = None if listed.digest else self._read(namespace)
                version = _version(listed, data or b"")
                yield Revision(namespace, version, partial(self._page, namespace, keep=False, data=data))

    def page_at(self, site: SiteConfig, file: str) -> Page | None:
        namespace = self._by_file.get(file)
        return None if namespace is None else self._page(namespace, keep=True)

    def namespace_at(self, url: str) -> str | None:
        return self._by_url.get(_page_key(url))

    @cached_property
    def _by_file(self) -> dict[str, str]:
        return {listed.file: namespace for namespace, listed in self._manifest.pages.items()}

    @cached_property
    def _by_url(self) -> dict[str, str]:
        """The namespace for each page URL, in the form of `_page_key`.

        Each page has three URLs: under the site's declared URL, under the URL that the site was read from, and as a
        path from the site's root.
        """
        from urllib.parse import urljoin

        manifest = self._manifest
        declared = (manifest.site_url or "") + manifest.folder
        urls = {namespace: page.url.removeprefix(declared) for namespace, page in manifest.pages.items() if page.url}
        bases = (declared, self._store.url or declared, f"/{manifest.folder}")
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
        listed = self._manifest.pages[namespace]
        return self._read_file(namespace, listed.published_file, listed.digest)

    def _read_file(self, namespace: str, name: str, expected_digest: str | None) -> bytes:
        """Return the bytes of one of a page's files. If that fails, the page counts as unreadable."""
        display_path = self._store.display_path(name)
        try:
            data = self._store.read(name, expected_digest)
            if expected_digest and digest(data, len(expected_digest)) != expected_digest:
                raise bad_snapshot(display_path, "the file does not match its digest in the index.")
        except MdselError as error:
            is_missing = error.code == "FILE_NOT_FOUND"
            if is_missing:
                error.message = f"{display_path}: the site lists this file, but does not have it."
            if is_missing or error.code == "BAD_SNAPSHOT":
                error.message += (
                    f" {self._manifest.pages[namespace].file} cannot be read, because the site was just redeployed or"
                    " is damaged. Try again. If that fails, copy or publish the site again."
                )
                if expected_digest:  # The cached index may be from the previous deployment.
                    self._store.forget(self._index_name or INDEX_NAME)
            self._failed[namespace] = error
            raise
        return data

    def _stored_links(self, namespace: str, name: str, expected_digest: str, block_count: int) -> KnownLinks:
        """Read the file with a page's links."""
        display_path = self._store.display_path(name)
        with self._lock:
            stored = read_json(self._read_file(namespace, name, expected_digest), display_path)
        try:
            return from_stored_links(stored, block_count)
        except ValueError as error:
            raise bad_snapshot(
                display_path, f"the stored links are damaged: {error}. Publish the site again."
            ) from None

    def _page_from_snapshot(self, namespace: str, data: bytes) -> Page:
        """Build a page from its file in the snapshot."""
        manifest, listed = self._manifest, self._manifest.pages[namespace]
        display_path = self._store.display_path(listed.published_file)
        stored = read_json(data, display_path)
        try:
            check_stored(stored)
        except ValueError as error:
            raise bad_snapshot(display_path, f"the stored page is damaged: {error}. Publish the site again.") from None
        # A site that declares no URL is taken to be where it was read from.
        site_url = manifest.site_url or (self._store.url and self._store.url.removesuffix(manifest.folder))
        urls = {**dict(stored["links"]), stored["file"]: stored["url"]}
        layout = _PageLayout(site_url, manifest, urls)
        links = partial(self._stored_links, namespace, *listed.links, len(stored["blocks"])) if listed.links else None
        provenance = Provenance(self._render, layout, listed.file, _version(listed, data), lambda: listed.title, links)
        return from_stored({**stored, "namespace": namespace}, provenance)

    def _page_from_markdown(self, namespace: str, data: bytes) -> Page:
        """Parse a page's published Markdown with the default extensions."""
        from urllib.parse import quote

        listed = self._manifest.pages[namespace]
        display_path = self._store.display_path(listed.published_file)
        if is_html(data):
            raise bad_snapshot(display_path, f"the file is an HTML page, but Markdown was expected. {HTML_ADVICE}")
        text = decode(data, display_path)
        header = header_of(text, key_values=False)
        try:
            page = self._parser.parse_source(Source.of_text(namespace, listed.file, header, text[len(header) :]))
        except MdselError as error:
            raise file_error(error.code, display_path, error.message) from None
        layout = _PageLayout(self._store.url, self._manifest, {listed.file: quote(listed.published_file)})
        return page._replace(provenance=Provenance(self._render, layout, listed.file, _version(listed, data)))

    def _render(self, page: Page) -> Rendering:
        return self._parser.render(page)

    @cached_property
    def _parser(self) -> "SiteParser":
        """The parser for this site. It is created on first use, so that a lookup never imports Python-Markdown."""
        from mdsel_ext.snapshot.extensions import portable_extensions
        from mdsel_ext.sources.files.provider import FileProvider
        from mdsel_ext.sources.files.site_parser import SiteParser

        # The index is not trusted, so its extensions are filtered again.
        extensions = self._manifest.extensions and portable_extensions(self._manifest.extensions)
        site = _NO_PROJECT._replace(config_name=self._display_path, extensions=extensions)
        return SiteParser(FileProvider(site, InputWatch()), self._words)


def _version(listed: ListedPage, data: bytes) -> str:
    """Return a page's version. It covers the title too, because that comes from the index."""
    return f"{listed.digest or digest(data)} {listed.title or ''}"


def _page_key(url: str) -> str:
    """Normalise a URL, so that all ways to write the URL of a page or of its published Markdown are equal.

    For example, `https://host/a/`, `http://host/a/index.html` and `https://host/a.md` all become `//host/a`.
    """
    from urllib.parse import unquote

    return re.sub(r"(?i)^https?:|/(?:index\.(?:html|md))?$|\.(?:html|md)$", "", unquote(url))
