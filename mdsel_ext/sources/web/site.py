"""Fetching the listed pages of a deployed site by their namespaces, and keeping track of those that are skipped."""

import re
from contextlib import suppress
from functools import partial

from mdsel_ext.cancellation import computed_once
from mdsel_ext.errors import MdselError
from mdsel_ext.files import decode, file_error
from mdsel_ext.sources.names import name_from_url
from mdsel_ext.sources.snapshot.manifest import HTML_ADVICE
from mdsel_ext.sources.snapshot.store import bad_snapshot
from mdsel_ext.sources.web.address import is_in_folder, namespace_at_path
from mdsel_ext.sources.web.downloads import PAGE_INSTEAD, Download
from mdsel_ext.sources.web.html_pages import HtmlPages, is_html_page, site_name_in, text_of
from mdsel_ext.sources.web.listing import PageListing
from mdsel_ext.sources.web.sitemap import SITEMAP_NAME, listing_from_sitemap
from mdsel_ext.text.urls import has_markdown_suffix


class DeployedSite:
    """The listed pages of a site.

    Attributes:
        url: The URL of the site's folder, or of the one document that is read.
    """

    def __init__(self, listing: PageListing, pages: HtmlPages, document: str | None = None) -> None:
        self.listing, self.downloads, self._pages = listing, pages.downloads, pages
        self.is_one_document = document is not None
        self.url = self.downloads.client.url_of(document or listing.folder)
        self.document: Download | None = None  # The one document, once it has been fetched.
        self._unlisted: list[str] = []  # See `_only_in_sitemap`. This is known once all pages have been asked for.
        self._leaving: dict[str, str] = {}  # For each listed page that redirects out of the folder, the new URL.

    @computed_once
    def name(self) -> str:
        """The site's own name, or else one that is made from its URL. Raise Unavailable if the host fails."""
        name, top = self.listing.title, self.listing.path_of("index") or self.listing.folder
        if not (name or self.is_one_document or is_text(top)) and self._pages.robots.allows(top):
            top_page = self._pages.fetch(top)
            name = site_name_in(top_page) if is_html_page(top_page) else None
        return name or name_from_url(self.downloads.client.url_of(self.listing.folder))

    def skipped(self) -> set[str]:
        """Return the namespaces of the pages that exist, but that are not read."""
        forbidden = (namespace_at_path(path, self.listing.folder) for path in self.listing.forbidden)
        return {*self._leaving, *self._unlisted, *forbidden}

    def shortfalls(self) -> list[str]:
        """Return the warnings about the pages that were skipped so far, or that may be incomplete."""
        warnings, url_of = [], self.downloads.client.url_of
        if forbidden := list(dict.fromkeys(self.listing.forbidden)):
            pages = f"{len(forbidden)} of its pages, such as {url_of(forbidden[0])}"
            warnings.append(f"{self.url}: the site's robots.txt does not allow reading {pages}. They were skipped.")
        if leaving := list(self._leaving.items()):
            pages = f"{len(leaving)} of its pages, such as {leaving[0][0]}, which redirects to {leaving[0][1]}"
            warnings.append(f"{self.url}: mdsel skipped {pages}. Only pages under that URL are read.")
        if self._unlisted:
            pages = f"{len(self._unlisted)} of the pages in the sitemap, such as {self._unlisted[0]}"
            advice = f"To read all of them from their HTML, pass {self.url}{SITEMAP_NAME}."
            warnings.append(f"{self.url}: llms.txt leaves out {pages}. {advice}")
        if doubtful := sorted(self.downloads.doubtful):
            pages = f"{len(doubtful)} of its pages, such as {url_of(doubtful[0])}"
            warnings.append(f"{self.url}: the download of {pages}, may have been cut off. Try again to be sure.")
        return warnings

    def is_found_now(self, namespace: str) -> bool:
        """Ask the host again for a page that it did not deliver."""
        with suppress(MdselError):
            return self.fetch(namespace).is_found
        return False

    def allowed_paths(self) -> dict[str, str]:
        """Return the path of every page that robots.txt allows, by its namespace."""
        paths = self.listing.paths()
        try:
            allowed = {name: path for name, path in paths.items() if is_text(path) or self._pages.robots.allows(path)}
        except MdselError:  # Each HTML page fails with this error when it is read.
            return dict(paths)
        self.listing.forbidden += [path for name, path in paths.items() if name not in allowed]
        if paths and not allowed:
            self.listing.errors.append(self._pages.robots.refusal(self.listing.forbidden[0]))
        if self.listing.is_llms_txt:
            self._unlisted = self._only_in_sitemap()
        return allowed

    def _only_in_sitemap(self) -> list[str]:
        """Return the namespaces of the pages that the sitemap has, and that llms.txt leaves out."""
        folder = self.listing.folder
        with suppress(MdselError):
            if self._pages.robots.allows(folder + SITEMAP_NAME):
                in_sitemap = listing_from_sitemap(self.downloads, folder).paths()
                return [namespace for namespace in in_sitemap if namespace not in self.listing.paths()]
        return []

    def has_same_listing(self) -> bool:
        """Ask the host whether the files that list the pages are still the same."""
        try:
            for path, known in self.listing.files.items():
                download = self.downloads.optional(path, self.listing.folder, partial(_require_same, known))
                if known and not download.is_found:
                    return False
        except (MdselError, _Changed):
            return False
        return True

    def fetch(self, namespace: str) -> Download:
        """Return the host's answer for a listed page, which need not be found."""
        if self.document:
            return self.document
        path = self.listing.path_of(namespace) or ""
        if not is_text(path):
            return self._pages.fetch(path)
        url = self.downloads.client.url_of(path)
        folder, edition = ("/", None) if self.is_one_document else (self.listing.folder, self._pages.edition)
        download = self.downloads.fetch(
            path, lambda target: is_in_folder(target, folder), lambda download: decode(download.body, url), edition
        )
        if download.status == PAGE_INSTEAD:
            raise bad_snapshot(url, f"the file is an HTML page, but Markdown was expected. {HTML_ADVICE}")
        return download

    def other_name(self, namespace: str, download: Download) -> str | None:
        """Return the namespace of the listed page that a page redirects to, or "" if it is no page at all.

        Return None if the download is the page itself. Raise an error if the host does not have it.
        """
        path = self.listing.path_of(namespace) or ""
        if download.location and not self.is_one_document:
            self._leaving[namespace] = download.location
            return ""
        if not download.is_found:
            error = self.downloads.not_found(path, download)
            if error.code == "FILE_NOT_FOUND" and not self.is_one_document:
                script = ", or it needs JavaScript, which mdsel does not run" * (download.status == PAGE_INSTEAD)
                error.message += f" The site lists this page, but does not have it{script}."
            raise error
        if is_text(path):
            return None
        # A host may send Markdown as plain text, but it sends a file such as `setup.py` so too.
        types = ("text/markdown",) if re.search(r"\.[A-Za-z]\w*$", path) else ("text/markdown", "text/plain")
        if not (is_html_page(download) or download.content_type.lower().startswith(types)):
            return ""
        name, listed_name = (namespace_at_path(item, self.listing.folder) for item in (download.path, path))
        return name if name != listed_name and self.listing.path_of(name) == download.path else None

    def not_a_page(self, namespace: str, download: Download) -> MdselError:
        """Return the error for a listed name that redirects out of the site, or that leads to another kind of file."""
        path = self.listing.path_of(namespace) or ""
        if download.location:
            return self.downloads.not_found(path, download)
        problem = f"this is not an HTML or Markdown page, but a file of the type {download.content_type}."
        return file_error("UNREADABLE", self.downloads.client.url_of(path), problem)

    def is_html(self, namespace: str, download: Download) -> bool:
        return not is_text(self.listing.path_of(namespace) or "") and is_html_page(download)

    def text_of(self, namespace: str, download: Download) -> bytes:
        """Return a page's Markdown or HTML in UTF-8."""
        return text_of(download).encode("utf-8", "replace") if self.is_html(namespace, download) else download.body


class _Changed(Exception):
    """Raised if a file that lists pages has changed. The new one is not cached until it has been checked."""


def _require_same(fingerprint: str, download: Download) -> None:
    if download.fingerprint != fingerprint:
        raise _Changed


def is_text(path: str) -> bool:
    """Return whether a listed path is that of a Markdown file or of a file such as llms-full.txt."""
    name = path.partition("?")[0]
    return has_markdown_suffix(name) or name.lower().endswith(".txt")
