"""Finding the pages of a site that has no list of them, by following the links from its top page."""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Future
from contextlib import suppress
from threading import Lock
from urllib.parse import quote

from mdsel_ext.background import ahead
from mdsel_ext.cancellation import holding
from mdsel_ext.dependencies import InputWatch
from mdsel_ext.errors import MdselError
from mdsel_ext.sources.cache import environment, pack, unpack
from mdsel_ext.sources.progress import progress_bar
from mdsel_ext.sources.web.address import is_extra, is_in_folder, may_be_html, namespace_at_path, normal_path
from mdsel_ext.sources.web.downloads import Download
from mdsel_ext.sources.web.html_pages import HtmlPages, is_html_page, links_in
from mdsel_ext.sources.web.listing import PageListing, check_page_count
from mdsel_ext.text.hashing import digest
from mdsel_ext.text.urls import join_url_paths

_PLAIN_PATH = re.compile(r"(?!//)[\w./%~-]+")  # A link without a scheme, a host or a query.


class LinkedPages(PageListing):
    """The pages that links lead to from a site's top page. The links are followed only when all pages are needed."""

    def __init__(self, pages: HtmlPages, top_page: Download, shows_progress: bool) -> None:
        super().__init__(pages.folder)
        self._pages, self._downloads, self._client = pages, pages.downloads, pages.downloads.client
        self._top_page, self._shows_progress = top_page, shows_progress
        self._key = self._downloads.key(f"links {environment()} {self.folder} {pages.edition}")
        self._lock = Lock()
        self._targets: dict[str, str | None] = {}  # The wanted path, if any, for each link that has been seen.
        self._guessed = {"index": top_page.path} if self._name(top_page.path) == "index" else {}
        self._is_in_doubt = False  # Whether a page failed, so that its links are unknown.
        self._is_complete = self._load()

    def paths(self) -> Mapping[str, str]:
        with holding(self._lock):
            if not self._is_complete:
                try:
                    self._crawl()
                except MdselError as error:  # The site is too large.
                    self._paths, self.errors[:] = {}, [error]
                self._is_complete = True
        return self._paths

    def path_of(self, namespace: str) -> str | None:
        return self._guessed.get(namespace) or self.paths().get(namespace)

    def first_of(self, namespaces: Sequence[str]) -> str | None:
        """Find a page. If it is where one of the names suggests, no other page is fetched to find it."""
        for namespace in () if self._is_complete else namespaces:
            if path := self._guessed.get(namespace) or self._guess(namespace):
                self._guessed[namespace] = path
                return namespace
        return super().first_of(namespaces)

    def _guess(self, namespace: str) -> str | None:
        """Return a page's path from the links of the top page, or else by trying the usual forms of its URL."""
        linked = [self._top_page.path, *self._links_of(self._top_page)]
        guesses = [path for path in linked if self._name(path) == namespace]
        if not (guesses or self._downloads.page_for_missing):  # Such a host would confirm any guess.
            endings = (".html", "/") if any(path.endswith(".html") for path in linked) else ("/", ".html")
            guesses = [normal_path(self.folder + quote(namespace, errors="replace") + ending) for ending in endings]
        for path in guesses:
            if self._is_wanted(path) and self._name(path) == namespace:
                if not self._pages.robots.allows(path) and path in linked:
                    return path  # Reading it gives the error that says so.
                with suppress(MdselError):
                    if is_html_page(download := self._pages.fetch(path)) and self._name(download.path) == namespace:
                        return path
        return None

    def _name(self, path: str) -> str:
        return namespace_at_path(path, self.folder)

    def _is_wanted(self, path: str) -> bool:
        return is_in_folder(path, self.folder) and may_be_html(path) and not is_extra(path, self.folder)

    def _links_of(self, page: Download) -> Iterator[str]:
        """Yield the path of each link in a page that may lead to another page of the site."""
        base, links = links_in(page)
        base_path = self._client.path_of(base, page.path)
        if base_path is None:
            return
        folder = posixpath.dirname(base_path)
        for link in links:
            # Every page has the site's whole navigation, so the work on each of its links is done only once.
            key = join_url_paths(folder, link) if _PLAIN_PATH.fullmatch(link) else link
            key = key if key.startswith(("/", "http://", "https://")) else f"{base_path} {link}"
            if key not in self._targets:
                path = self._client.path_of(link, base_path)
                self._targets[key] = path if path and self._is_wanted(path) else None
            if target := self._targets[key]:
                yield target

    def _crawl(self) -> None:
        """Follow the links of the top page, then those of the pages that they lead to, and so on."""
        self._paths, self._is_in_doubt = {}, False
        url, top = self._client.url_of(self.folder), self._top_page.path
        seen, contents, wave, forbidden = {_same_page(top)}, set[str](), [top], list[str]()
        with progress_bar(f"Finding the pages of {url}", 1, 0, self._shows_progress) as bar:
            while wave:
                found, wave = wave, []
                for path, fetched in ahead(self._pages.fetch, found):
                    page = self._add_fetched(path, fetched, contents)
                    for link in self._links_of(page) if page else ():
                        if _same_page(link) not in seen:
                            seen.add(_same_page(link))
                            (wave if self._pages.robots.allows(link) else forbidden).append(link)
                    bar.total = len(seen) - len(forbidden)
                    check_page_count(len(seen) - len(forbidden), url)
                    bar.update()
        self.forbidden = forbidden
        if not (self._is_in_doubt or self._downloads.warnings or self._downloads.doubtful):
            fields = [self._top_page.time, self._paths, sorted(self.missing), forbidden]
            self._downloads.cache.put(self._key, {}, pack(fields))
            self._downloads.cache.flush()

    def _add_fetched(self, path: str, fetched: Future[Download], contents: set[str]) -> Download | None:
        """Record what a link led to, and return that if it is a new page. `contents` has the digests of the others."""
        page = None if isinstance(fetched.exception(), MdselError) else fetched.result()
        if page and (page.is_missing or (page.status == 403 and self._downloads.refuses_missing)):
            self.missing.add(self._name(path))
        elif page is None or not (page.is_found or page.location):
            self.add(self._name(path), path)  # Reading it gives the error, so the page is not lost without a word.
            self._is_in_doubt = True
        # A folder that contains a link to itself has the same pages at endless paths.
        elif is_html_page(page) and digest(page.body) not in contents:
            contents.add(digest(page.body))
            self.add(self._name(page.path), path if self._name(path) == self._name(page.path) else page.path)
            return page
        return None

    def _load(self) -> bool:
        """Take the result of an earlier crawl from the cache. Return False if there is no recent one."""
        packed = self._downloads.cache.get(self._key, InputWatch())
        if packed is None:
            return False
        moment, paths, missing, forbidden = unpack(packed)
        if not self._downloads.is_fresh(moment):
            return False
        self._paths, self.missing, self.forbidden = paths, set(missing), forbidden
        return True


def _same_page(path: str) -> str:
    """Return the form of a path that `a`, `a/` and `a/index.html` share."""
    return path.removesuffix("index.html").rstrip("/")
