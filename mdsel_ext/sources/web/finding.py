"""Finding out how a deployed site without a snapshot lists its pages, and where its top page is."""

from urllib.parse import unquote

from mdsel_ext.errors import MdselError
from mdsel_ext.files import file_error
from mdsel_ext.sources.web.address import version_folder
from mdsel_ext.sources.web.client import Unavailable
from mdsel_ext.sources.web.crawl import LinkedPages
from mdsel_ext.sources.web.downloads import NO_LOGIN_FORMS, Download, Downloads
from mdsel_ext.sources.web.html_pages import HtmlPages, Robots, is_html_page, text_of
from mdsel_ext.sources.web.listing import PageListing
from mdsel_ext.sources.web.llms_txt import listing_from_llms_txt
from mdsel_ext.sources.web.site import DeployedSite, is_text
from mdsel_ext.sources.web.sitemap import listing_from_sitemap
from mdsel_ext.text.hashing import digest
from mdsel_ext.text.html import PASSWORD_FIELD
from mdsel_ext.text.urls import namespace_of


class VersionRedirect(Exception):
    """Raised if a site's top page redirects to one of the site's versions, which is in `folder`."""

    def __init__(self, folder: str) -> None:
        self.folder = folder


def is_document(path: str) -> bool:
    """Return whether a path names one document, and not a site's folder or one of the files that stand for it."""
    name = path.rpartition("/")[2].lower()
    return (is_text(name) or name.endswith((".html", ".htm"))) and name not in ("llms.txt", "index.html", "index.htm")


def open_document(downloads: Downloads, path: str, query: str) -> DeployedSite:
    """Return a site that has one Markdown file or one HTML page. Raise an error if that cannot be fetched."""
    folder, _, name = path.rpartition("/")
    listing, namespace = PageListing(f"{folder}/"), namespace_of(unquote(name))
    request = f"{path}?{query}" if query and is_text(path) else path  # A private file's URL may have a token.
    listing.add(namespace, request)
    site = DeployedSite(listing, HtmlPages(downloads, Robots(downloads), listing.folder, ""), path)
    download = site.document = site.fetch(namespace)
    if not download.is_found:
        raise downloads.not_found(path, download)
    if is_text(path):
        listing.files[request] = download.fingerprint
    return site


def open_llms_txt(downloads: Downloads, robots: Robots, folder: str) -> DeployedSite:
    """Return the site that a folder's llms.txt lists. Raise FILE_NOT_FOUND if that is missing or lists no page."""
    listing = listing_from_llms_txt(downloads, folder)
    return DeployedSite(listing, HtmlPages(downloads, robots, folder, _edition(listing)))


def open_html(downloads: Downloads, robots: Robots, folder: str, shows_progress: bool) -> DeployedSite:
    """Return the site in a folder, as its sitemap or its links list it.

    Raise VersionRedirect if the site is in another folder, and MdselError if no page can be found.
    """
    if not (robots.allows(folder) or robots.allows(f"{folder}sitemap.xml")):
        raise robots.refusal(folder)
    listing = listing_from_sitemap(downloads, folder)
    pages = HtmlPages(downloads, robots, folder, _edition(listing))
    # The top page is fetched only if it may be a redirect to a version.
    may_list_versions = all(name == "index" or _is_in_a_version(name) for name in listing.paths())
    if listing.path_of("index") and not may_list_versions:
        return DeployedSite(listing, pages)
    try:
        top_page = _top_page(pages)
    except MdselError as error:
        # A site need not have a top page. But while that page fails, a list of versions could pass for the site.
        if listing.paths() and not (may_list_versions and isinstance(error, Unavailable)):
            return DeployedSite(listing, pages)
        raise
    if listing.paths():
        return DeployedSite(listing, pages)
    linked = LinkedPages(pages, top_page, shows_progress)
    linked.files, linked.warnings = listing.files, [*listing.warnings, *(error.message for error in listing.errors)]
    return DeployedSite(linked, pages)


def _is_in_a_version(namespace: str) -> bool:
    return version_folder(f"/{namespace}/", "/") is not None


def _edition(listing: PageListing) -> str:
    return digest(str(listing.files))


def _top_page(pages: HtmlPages) -> Download:
    """Return the page at which a site's folder starts. Raise VersionRedirect if that is in a version's folder."""
    folder, downloads = pages.folder, pages.downloads
    first = top = pages.fetch(folder)
    # A bucket may serve `index.html` only by that name, and some hosts serve a page only without a final slash.
    for path in filter(None, (f"{folder}index.html", folder.rstrip("/"))):
        if not (top.is_found or top.location) and pages.robots.allows(path):
            top = pages.fetch(path)
    target = downloads.client.path_of(top.location) if top.location else top.path
    if version := version_folder(target or "", folder):
        raise VersionRedirect(version)
    if not top.is_found:
        error = downloads.not_found(folder, top if top.location else first)
        if not top.location and folder != "/":
            error.message += " If this is a folder of a site and has no page of its own, pass the site's URL instead."
        raise error
    if top.body == downloads.page_for_missing and PASSWORD_FIELD.search(text_of(top)):
        problem = f"the server answers every request with a login form, but {NO_LOGIN_FORMS}"
        raise file_error("FETCH_FAILED", downloads.client.url_of(folder), problem)
    if not is_html_page(top):
        problem = f"this is not an HTML page, but a file of the type {top.content_type}."
        raise file_error("FILE_NOT_FOUND", downloads.client.url_of(top.path), problem)
    return top
