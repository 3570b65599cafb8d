"""Reading the list of a site's pages from its sitemap.xml, and from any sitemaps that it lists in turn."""

import posixpath
from urllib.parse import urlsplit

from lxml import etree

from mdsel_ext.errors import MdselError
from mdsel_ext.files import file_error
from mdsel_ext.sources.web.address import is_extra, is_in_folder, may_be_html, namespace_at_path
from mdsel_ext.sources.web.client import WebClient
from mdsel_ext.sources.web.downloads import Download, Downloads
from mdsel_ext.sources.web.listing import PageListing, check_page_count
from mdsel_ext.sources.web.replies import unzipped
from mdsel_ext.text.urls import same_page

SITEMAP_NAME = "sitemap.xml"


def listing_from_sitemap(downloads: Downloads, folder: str) -> PageListing:
    """Return the pages in a folder that its sitemap lists, which may be none."""
    client, listing, top = downloads.client, PageListing(folder), folder + SITEMAP_NAME
    waiting, seen = [top], {top}
    original = None  # The URL of the site of which this one is a copy.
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
        # Only the first sitemap shows whether the site is a copy, and only if the host did not redirect to another one.
        if file == top and is_in_folder(download.path, folder):
            original = _original_site(client, folder, urls, is_index)
        paths = {url: path for url in urls if (path := _path_in_folder(client, folder, url, original))}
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


def _path_in_folder(client: WebClient, folder: str, url: str, original: str | None) -> str | None:
    """Return the path in the folder for one of a sitemap's URLs, or None. `original` is as `_original_site` returns."""
    if original and url.startswith(original):
        url = client.url_of(folder) + url.removeprefix(original)
    path = client.path_of(url)
    return path if path and is_in_folder(path, folder) else None


def _original_site(client: WebClient, folder: str, urls: list[str], is_index: bool) -> str | None:
    """Return the URL of the site that a sitemap was written for, or None if that is this site or is unknown.

    A mirror's sitemap has the URLs of the original site, and a version's sitemap may have those of another version.
    The original is taken to be the folder that all those URLs share, provided that its top page is one of them.
    """
    if any(_path_in_folder(client, folder, url, None) for url in urls):
        return None
    shared = posixpath.commonprefix(urls).rpartition("/")[0] + "/"
    is_on_one_host = shared.count("/") > 2
    has_top_page = is_index or any(same_page(url, shared) for url in urls)
    return shared if is_on_one_host and has_top_page else None
