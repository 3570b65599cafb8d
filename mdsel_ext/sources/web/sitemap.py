"""Reading the list of a site's pages from its sitemap.xml, and from the sitemaps that that one lists."""

import gzip
import io
import posixpath
import zlib
from collections.abc import Callable
from contextlib import suppress
from urllib.parse import urlsplit

from lxml import etree

from mdsel_ext import limits
from mdsel_ext.errors import MdselError
from mdsel_ext.files import file_error
from mdsel_ext.sources.web.address import is_extra, is_in_folder, may_be_html, namespace_at_path, normal_path
from mdsel_ext.sources.web.client import WebClient
from mdsel_ext.sources.web.downloads import Download, Downloads
from mdsel_ext.sources.web.listing import PageListing, check_page_count
from mdsel_ext.text.hashing import digest

SITEMAP_NAME = "sitemap.xml"


def listing_from_sitemap(downloads: Downloads, folder: str) -> PageListing:
    """Return the pages in a folder that its sitemap lists, which may be none."""
    client, listing, top = downloads.client, PageListing(folder), folder + SITEMAP_NAME
    files = [top]
    for file in files:  # The list grows during the loop.
        try:
            download, is_index, urls = _read(downloads, file, listing)
            if file != top and not download.is_found:
                raise downloads.not_found(file, download)
        except MdselError as error:
            if file != top:
                listing.errors.append(error)
            elif error.code == "BAD_SNAPSHOT":
                listing.warnings.append(f"{error.message} The pages were found by following links instead.")
            else:
                raise
            continue
        paths = list(filter(None, map(_translation(client, folder, urls, is_index), urls)))
        for path in _without_sphinx_extras(paths, folder):
            if is_index:
                files += [] if path in files else [path]
            elif may_be_html(path):
                listing.add(namespace_at_path(path, folder), path)
            check_page_count(len(listing.paths()) + len(files) - 1, client.url_of(folder))
    return listing


def _without_sphinx_extras(paths: list[str], folder: str) -> list[str]:
    """Leave out the indexes and the search form, if the paths are those of a Sphinx site."""
    names = [namespace_at_path(path, folder) for path in paths]
    if "genindex" not in names:
        return paths
    return [path for path, name in zip(paths, names, strict=True) if name != "search" and not is_extra(path, folder)]


def _read(downloads: Downloads, path: str, listing: PageListing) -> tuple[Download, bool, list[str]]:
    """Return a sitemap's download, whether it lists other sitemaps, and its URLs. Record its digest in the listing."""
    url = downloads.client.url_of(path)
    listing.files[path] = ""
    download = downloads.optional(path, listing.folder, lambda download: _parse(download.body, url))
    listing.files[path] = digest(download.body) if download.is_found else ""
    return download, *_parse(download.body if download.is_found else b"", url)


def _parse(data: bytes, url: str) -> tuple[bool, list[str]]:
    """Return whether a sitemap lists other sitemaps, and its URLs. Raise BAD_SNAPSHOT if it is damaged."""
    if not data:
        return False, []
    try:
        if data.startswith(b"\x1f\x8b"):
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(limits.SNAPSHOT_BYTES)
        root = etree.fromstring(data.lstrip(), etree.XMLParser(resolve_entities=False))
    except (etree.XMLSyntaxError, OSError, EOFError, zlib.error) as error:
        raise file_error("BAD_SNAPSHOT", url, f"the sitemap is damaged ({error}).") from None
    urls = [(location.text or "").strip() for location in root.iterfind("*/{*}loc")]
    return etree.QName(root).localname == "sitemapindex", [url for url in urls if "://" in url]


def _translation(client: WebClient, folder: str, urls: list[str], is_index: bool) -> Callable[[str], str | None]:
    """Return a function that gives the path in the folder for one of a sitemap's URLs, or None if it has none.

    A mirror's sitemap has the URLs of the original site, and a version's sitemap may have those of another version.
    They are translated if the first folder that they share is one of them, and so is evidently the site's top page.
    """

    def own_path(url: str) -> str | None:
        path = client.path_of(url)
        return path if path and is_in_folder(path, folder) else None

    if not urls or any(map(own_path, urls)):
        return own_path
    with suppress(ValueError):
        paths = {url: normal_path(urlsplit(url).path) for url in urls}
        shared = posixpath.commonprefix(list(paths.values())).rpartition("/")[0] + "/"
        has_top_page = is_index or any(namespace_at_path(path, shared) == "index" for path in paths.values())
        if has_top_page and len({urlsplit(url).netloc for url in urls}) == 1:
            return lambda url: folder + paths[url][len(shared) :]
    return own_path
