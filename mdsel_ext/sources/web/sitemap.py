"""Reading the list of a site's pages from its sitemap.xml, and from the sitemaps that that one lists."""

import posixpath
from collections.abc import Callable
from contextlib import suppress
from urllib.parse import urlsplit

from lxml import etree

from mdsel_ext.errors import MdselError
from mdsel_ext.files import file_error
from mdsel_ext.sources.web.address import is_extra, is_in_folder, may_be_html, namespace_at_path, normal_path
from mdsel_ext.sources.web.client import WebClient
from mdsel_ext.sources.web.downloads import Download, Downloads
from mdsel_ext.sources.web.listing import PageListing, check_page_count
from mdsel_ext.sources.web.replies import unzipped

SITEMAP_NAME = "sitemap.xml"


def listing_from_sitemap(downloads: Downloads, folder: str) -> PageListing:
    """Return the pages in a folder that its sitemap lists, which may be none."""
    client, listing, top = downloads.client, PageListing(folder), folder + SITEMAP_NAME
    waiting, seen = [top], {top}
    for file in waiting:  # The list grows during the loop.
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
        # If the host has redirected to the sitemap of its whole domain, that is not a mirror's.
        to_path = _translation(client, folder, urls if is_in_folder(download.path, folder) else [], is_index)
        paths = {url: path for url in urls if (path := to_path(url))}
        if is_index:  # A long sitemap may have several parts that differ only in their queries.
            parts = (f"{path}?{urlsplit(url).query}".removesuffix("?") for url, path in paths.items())
            waiting += [part for part in dict.fromkeys(parts) if part not in seen]
            seen.update(waiting[len(seen) :])
        for path in () if is_index else filter(may_be_html, _without_sphinx_extras(list(paths.values()), folder)):
            listing.add(namespace_at_path(path, folder), path)
        check_page_count(len(listing.paths()) + len(waiting) - 1, client.url_of(folder))
    return listing


def _without_sphinx_extras(paths: list[str], folder: str) -> list[str]:
    """Leave out the indexes and the search form, if the paths are those of a Sphinx site."""
    names = [namespace_at_path(path, folder) for path in paths]
    if "genindex" not in names:
        return paths
    return [path for path, name in zip(paths, names, strict=True) if name != "search" and not is_extra(path, folder)]


def _read(downloads: Downloads, path: str, listing: PageListing) -> tuple[Download, bool, list[str]]:
    """Return a sitemap's download, whether it lists other sitemaps, and its URLs. Record it in the listing."""
    url = downloads.client.url_of(path)
    listing.files[path] = ""
    download = downloads.optional(path, listing.folder, lambda download: _parse(download.body, url))
    listing.files[path] = download.fingerprint
    return download, *_parse(download.body if download.is_found else b"", url)


def _parse(data: bytes, url: str) -> tuple[bool, list[str]]:
    """Return whether a sitemap lists other sitemaps, and its URLs. Raise BAD_SNAPSHOT if it is damaged."""
    if not data:
        return False, []
    try:
        if data.startswith(b"\x1f\x8b"):
            data = unzipped(data, url)
        root = etree.fromstring(data.lstrip(), etree.XMLParser(resolve_entities=False))
    except (etree.XMLSyntaxError, ValueError) as error:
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
