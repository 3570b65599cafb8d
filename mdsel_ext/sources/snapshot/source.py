"""Reading the pages of a published site, from a folder or a URL.

The site's index is its mdsel.json. The manifest is the list of pages that was read from the index.
The store reads the site's files. `PageSource` documents the public methods.
"""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property, lru_cache, partial
from typing import TYPE_CHECKING

from mdsel_ext.cancellation import check_cancelled, computed_once, holding
from mdsel_ext.dependencies import InputWatch
from mdsel_ext.errors import MdselError
from mdsel_ext.files import decode, file_error
from mdsel_ext.model.page import KnownLinks, Page, Provenance, Rendering
from mdsel_ext.model.source import Source
from mdsel_ext.site.config import SiteConfig
from mdsel_ext.snapshot.format import UNNAMED_SITE
from mdsel_ext.snapshot.links_format import from_stored_links
from mdsel_ext.snapshot.page_format import check_stored, from_stored
from mdsel_ext.sources.base import BaseSource
from mdsel_ext.sources.cache import Cache
from mdsel_ext.sources.files.options import ReadOptions
from mdsel_ext.sources.names import name_from_url
from mdsel_ext.sources.protocol import Entry, PageSource, Revision, Root
from mdsel_ext.sources.snapshot.layout import PublishedLayout, page_key
from mdsel_ext.sources.snapshot.manifest import (
    HTML_ADVICE,
    ListedPage,
    from_index,
    is_html,
    llms_title,
    read_json,
)
from mdsel_ext.sources.snapshot.store import Store, bad_snapshot
from mdsel_ext.text.front_matter import header_of
from mdsel_ext.text.hashing import digest
from mdsel_ext.text.urls import namespace_of

if TYPE_CHECKING:
    from mdsel_ext.selectors.old_pages import OldPage
    from mdsel_ext.site.redirects import Redirects
    from mdsel_ext.sources.files.site_parser import SiteParser

# A published page has no project folder. With this config, no local file can be found for it.
_NO_PROJECT = SiteConfig.of_folder(os.devnull)


class SnapshotSource(BaseSource):
    """The pages of a published site. Each is read on demand, and checked against its digest in the index.

    The constructor raises MdselError if the index cannot be read. `reopen` opens the user's path again.
    """

    def __init__(
        self, store: Store, index_name: str, cache: Cache, reading: ReadOptions, reopen: Callable[[], PageSource]
    ) -> None:
        super().__init__(cache)
        self._store, self._index_name, self._reading, self._reopen = store, index_name, reading, reopen
        self._display_path = store.display_path(index_name)
        parse = lru_cache(maxsize=1)(partial(from_index, display_path=self._display_path))  # The store may call it too.
        data = store.read_index(index_name, check=parse)
        self._manifest, self._index_digest = parse(data), digest(data)
        self.roots = [Root(self._display_path, self._display_path, _NO_PROJECT, is_published=True)]
        self.path_errors = []

    def _has_same_index(self) -> bool:
        """Read the index again, and return whether it is unchanged. Only a changed one is parsed, to check it."""

        def is_same(data: bytes) -> bool:
            return digest(data) == self._index_digest

        return is_same(
            self._store.read_index(self._index_name, lambda data: is_same(data) or from_index(data, self._display_path))
        )

    @property
    def path_warnings(self) -> list[str]:  # type: ignore[override]
        unused = "the option words has no effect, because a snapshot stores its word counts. Leave it out."
        has_unused_option = self._reading.words and self._manifest.is_snapshot
        options = [f"{self._display_path}: {unused}"] if has_unused_option else []
        return [*self._store.warnings, *options, *self._manifest.warnings]

    def caveats(self) -> list[str]:
        return self.path_warnings[len(self._store.warnings) :][:1]

    def shortfalls(self) -> list[str]:
        return self._store.warnings

    def site_name(self) -> str:
        return self._site_name

    @computed_once
    def _site_name(self) -> str:
        """The name in the index. An earlier release did not write it there, so llms.txt and the URL are tried next."""
        name = self._manifest.site_name
        with suppress(MdselError):
            name = name or llms_title(decode(self._store.read_index("llms.txt", bool), "llms.txt"))
        if name and name != UNNAMED_SITE:
            return name
        url = self._store.url or self._manifest.site_url
        return name_from_url(url) if url else os.path.basename(os.path.dirname(os.path.abspath(self._display_path)))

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
        return f"{self._store.url or os.path.abspath(self._display_path)} {self._reading.words}"

    def refreshed(self) -> PageSource:
        with suppress(MdselError):
            if not (self._failed or self._store.warnings) and self._has_same_index():
                return self
        return self._reopen()

    def get(self, namespace: str, file: str | None = None) -> Page | None:
        if file and file in self._manifest.pages:
            namespace = file  # Where `a.md` and `a.markdown` both exist, the second one's namespace keeps its suffix.
        return self._page(namespace, keep=True) if namespace in self._manifest.pages else None

    def stream(self, entries: Iterable[Entry] | None = None) -> Iterator[Page]:
        namespaces = list(self._manifest.pages if entries is None else (entry.namespace for entry in entries))
        self._download(namespaces)
        for namespace in namespaces:
            check_cancelled()
            with suppress(MdselError):
                yield self._page(namespace, self._keeps_pages)

    def revisions(self) -> Iterator[Revision]:
        self._download(self._manifest.pages)
        for namespace, listed in self._manifest.pages.items():
            yield Revision(namespace, _version(listed), partial(self._page, namespace, keep=False))

    def _download(self, namespaces: Iterable[str]) -> None:
        """Fetch the pages that the cache lacks, several at a time. Their errors are kept for when they are read."""
        pages = ((namespace, self._manifest.pages[namespace]) for namespace in namespaces)
        missing = [name for name, page in pages if self._store.must_download(page.published_file, page.digest)]
        if missing:
            from mdsel_ext.background import ahead
            from mdsel_ext.sources.progress import progress_bar

            with progress_bar(f"Reading {self._store.url}", len(missing), 0, self._reading.is_main_program) as bar:
                for _ in ahead(self._read, missing):
                    bar.update()

    def page_at(self, site: SiteConfig, file: str) -> Page | None:
        namespace = self._by_file.get(file)
        return None if namespace is None else self._page(namespace, keep=True)

    def old_page(self, namespace: str) -> "OldPage | None":
        from mdsel_ext.selectors.old_pages import OldPage

        return OldPage.named(namespace, self.redirects, partial(self.page_at, _NO_PROJECT))

    @cached_property
    def redirects(self) -> "Redirects":
        """The redirects that the site had when the snapshot was made."""
        from mdsel_ext.site.redirects import Redirects

        return Redirects.from_entries(self._manifest.redirects, self._manifest.redirects, is_zensical=False)

    def namespace_at(self, url: str) -> str | None:
        return self._by_url.get(page_key(url))

    @cached_property
    def _by_file(self) -> dict[str, str]:
        return {listed.file: namespace for namespace, listed in self._manifest.pages.items()}

    @cached_property
    def _by_url(self) -> dict[str, str]:
        """The namespace for each URL of a page or of its redirect, in the form of `page_key`.

        Each page has three URLs: under the site's declared URL, under the URL that the site was read from, and as a
        path from the site's root.
        """
        from urllib.parse import urljoin

        manifest = self._manifest
        declared = (manifest.site_url or "") + manifest.folder
        urls = {namespace: page.url.removeprefix(declared) for namespace, page in manifest.pages.items() if page.url}
        urls = {**{namespace_of(file): url for file, url in manifest.old_urls.items()}, **urls}
        bases = (declared, self._store.url or declared, f"/{manifest.folder}")
        return {page_key(urljoin(base, url)): namespace for namespace, url in urls.items() for base in bases}

    def _page(self, namespace: str, keep: bool) -> Page:
        """Return a page, and keep it in memory if `keep` is set."""
        with holding(self._lock):
            if namespace in self._kept:
                return self._kept[namespace]
            data = self._read(namespace)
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

    def _read_file(self, namespace: str, name: str, expected_digest: str) -> bytes:
        """Return the bytes of one of a page's files. If that fails, the page counts as unreadable."""
        display_path = self._store.display_path(name)
        try:
            data = self._store.read(name, expected_digest)
            if digest(data, len(expected_digest)) != expected_digest:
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
                self._store.forget(self._index_name)  # The cached index may be from the previous deployment.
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
        layout = PublishedLayout(site_url, urls, manifest.absolute_links, manifest.host)
        links = partial(self._stored_links, namespace, *listed.links, len(stored["blocks"])) if listed.links else None
        provenance = Provenance(self._render, layout, listed.file, _version(listed), lambda: listed.title, links)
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
        layout = PublishedLayout(self._store.url, {listed.file: quote(listed.published_file)})
        return page._replace(provenance=Provenance(self._render, layout, listed.file, _version(listed)))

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
        return SiteParser(FileProvider(site, InputWatch()), self._reading.words)


def _version(listed: ListedPage) -> str:
    """Return a page's version. It covers the title too, because that comes from the index."""
    return f"{listed.digest} {listed.title or ''}"
