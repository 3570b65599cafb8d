"""Opening a URL as the best source that its site offers: a document, a snapshot, llms.txt, or the HTML pages."""

from collections.abc import Callable
from functools import partial
from urllib.parse import unquote

from mdsel_ext.errors import MdselError
from mdsel_ext.files import file_error
from mdsel_ext.snapshot.format import INDEX_NAME
from mdsel_ext.sources.cache import Cache
from mdsel_ext.sources.failed import FailedSource
from mdsel_ext.sources.files.options import ReadOptions
from mdsel_ext.sources.protocol import PageSource
from mdsel_ext.sources.snapshot.source import SnapshotSource
from mdsel_ext.sources.web.address import WebAddress
from mdsel_ext.sources.web.client import MAX_REDIRECTS, TOO_MANY_REDIRECTS, WebClient
from mdsel_ext.sources.web.downloads import Downloads
from mdsel_ext.sources.web.finding import VersionRedirect, is_document, open_document, open_html, open_llms_txt
from mdsel_ext.sources.web.html_pages import Robots
from mdsel_ext.sources.web.sitemap import SITEMAP_NAME
from mdsel_ext.sources.web.source import WebSource
from mdsel_ext.sources.web.store import WebStore

_NAMES_OF_THE_FOLDER = ("index.html", "index.htm", "llms.txt", SITEMAP_NAME)  # A URL with one of these means the site.


def open_url(address: WebAddress, cache: Cache, reading: ReadOptions) -> PageSource:
    """Return the source for a URL. If the site cannot be read, the source has the error and no pages."""
    return _open(WebClient(address), cache, reading)


def _open(client: WebClient, cache: Cache, reading: ReadOptions) -> PageSource:
    """Open a site with a client that may have been used before, and so knows whether the host wants a pause."""
    client.try_again()
    address, downloads, reopen = client.address, Downloads(client, cache), partial(_open, client, cache, reading)
    parent, _, name = address.path.rpartition("/")
    try:
        if name.lower().endswith(".json"):
            return SnapshotSource(WebStore(downloads, f"{parent}/"), unquote(name), cache, reading, reopen)
        if is_document(address.path):
            return WebSource(open_document(downloads, address.path, address.query), reading, reopen)
        folder = f"{parent}/" if name.lower() in ("", *_NAMES_OF_THE_FOLDER) else f"{address.path}/"
        robots = Robots(downloads)
        for _ in range(MAX_REDIRECTS + 1):
            try:
                return _open_folder(downloads, robots, folder, reading, reopen)
            except VersionRedirect as redirect:
                folder = redirect.folder
        raise file_error("FETCH_FAILED", address.url, TOO_MANY_REDIRECTS)
    except MdselError as error:
        return FailedSource(error, reopen)


def _open_folder(
    downloads: Downloads, robots: Robots, folder: str, reading: ReadOptions, reopen: Callable[[], PageSource]
) -> PageSource:
    """Return the source for a site's folder: its snapshot, or else the pages of its llms.txt, or else its HTML."""
    offers: list[Callable[[], PageSource]] = [
        lambda: SnapshotSource(WebStore(downloads, folder), INDEX_NAME, downloads.cache, reading, reopen),
        lambda: WebSource(open_llms_txt(downloads, robots, folder), reading, reopen),
        lambda: WebSource(open_html(downloads, robots, folder, reading.is_main_program), reading, reopen),
    ]
    wants_html = downloads.client.address.path.lower().endswith(f"/{SITEMAP_NAME}")
    missing: list[str] = []
    for offer in offers[-1:] if wants_html else offers:
        try:
            return offer()
        except MdselError as error:
            if error.code != "FILE_NOT_FOUND":
                raise
            missing.insert(0, error.message)
    message = f"{downloads.client.url_of(folder)}: no site was found. Check the URL. {' '.join(missing)}"
    raise MdselError("FILE_NOT_FOUND", message, file=downloads.client.url_of(folder))
