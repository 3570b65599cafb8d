"""Deciding where the links of a downloaded page lead, as a browser would follow them."""

from collections.abc import Callable
from urllib.parse import unquote, urlsplit

from mdsel_ext.errors import MdselError
from mdsel_ext.model.page import BuiltLink, KnownLinks, Page
from mdsel_ext.snapshot import format as verdicts
from mdsel_ext.sources.web.address import is_in_folder, namespace_at_path
from mdsel_ext.sources.web.client import WebClient
from mdsel_ext.sources.web.downloads import Download
from mdsel_ext.sources.web.html_pages import is_html_page, text_of
from mdsel_ext.sources.web.listing import PageListing
from mdsel_ext.text.html import ids_in
from mdsel_ext.text.urls import id_in_fragment
from mdsel_ext.text.words import normal_form


class DownloadedLinks:
    """The links between the pages of one site. Only listed pages are fetched to check them.

    `namespace_at` returns the namespace of the listed page at a path, and `fetch` returns such a page's download.
    """

    def __init__(
        self,
        client: WebClient,
        listing: PageListing,
        namespace_at: Callable[[str], str | None],
        fetch: Callable[[str], Download],
    ) -> None:
        self._client, self._listing = client, listing
        self._namespace_at, self._fetch = namespace_at, fetch
        self._targets: dict[str, tuple[Download, set[str] | None]] = {}  # Each page without its body, and its ids.

    def of(self, page: Page, path: str) -> KnownLinks:
        """Return the links of the page that was downloaded from `path`, each with a verdict."""
        written = dict.fromkeys((link.url, link.syntax) for link in page.rendered_links or ())
        return KnownLinks(page.rendered_links, [self._follow(url, syntax, path) for url, syntax in written])

    def _follow(self, url: str, syntax: str, base: str) -> BuiltLink:
        path, folder = self._client.path_of(url, base), self._listing.folder
        if path is None or not is_in_folder(path, folder):
            return BuiltLink(url, syntax, "", "", verdicts.ELSEWHERE)
        fragment = normal_form(unquote(urlsplit(url.strip()).fragment))
        link = BuiltLink(url, syntax, unquote(path[len(folder) :]), fragment, verdicts.NOT_REQUESTED)
        namespace = self._namespace_at(path)
        if namespace is None:
            is_missing = namespace_at_path(path, folder) in self._listing.missing
            return link._replace(verdict=verdicts.NO_FILE) if is_missing else link
        try:
            target, ids = self._target(namespace)
        except MdselError:
            return link
        if not target.is_found:
            return link._replace(verdict=verdicts.NO_FILE) if target.status in (404, 410) else link
        id, link = id_in_fragment(fragment), link._replace(path=unquote(target.path[len(folder) :]))
        if ids is None:
            return link._replace(verdict=verdicts.IN_MARKDOWN)
        return link._replace(verdict=verdicts.FOUND if id in ids or id.lower() in ("", "top") else verdicts.NO_ID)

    def _target(self, namespace: str) -> tuple[Download, set[str] | None]:
        """Return a listed page's download, and the ids in it if it is HTML."""
        if namespace not in self._targets:
            download = self._fetch(namespace)
            ids = set(map(normal_form, ids_in(text_of(download)))) if is_html_page(download) else None
            self._targets[namespace] = download._replace(body=b""), ids
        return self._targets[namespace]
