"""Following one link, as MkDocs and then a browser would.

A "published" source of pages is a snapshot or a URL. It has only pages, and its other files cannot be looked for.
"""

import os
import posixpath
import re
from contextlib import suppress
from typing import Final, Literal, NamedTuple
from urllib.parse import unquote, urljoin, urlsplit

from mdsel_ext.errors import MdselError
from mdsel_ext.files import relative_path
from mdsel_ext.linking.anchors import Anchors, NodeRef
from mdsel_ext.linking.generated import GeneratedContent
from mdsel_ext.model.page import Page
from mdsel_ext.selectors.addresses import BLOCK_LINK
from mdsel_ext.selectors.lookup import OnePage, find
from mdsel_ext.selectors.syntax import compile
from mdsel_ext.site.config import SiteConfig
from mdsel_ext.site.layout import Layout
from mdsel_ext.site.source_layout import SiteLayout
from mdsel_ext.sources.protocol import PageSource
from mdsel_ext.text.urls import PAGE_SUFFIXES, has_markdown_suffix, namespaces_at, same_page
from mdsel_ext.text.words import normal_form

LinkStatus = Literal["ok", "broken", "external"]
OK: Final = "ok"
BROKEN: Final = "broken"
EXTERNAL: Final = "external"
# How a link names its target: by the path of a source file, or by a URL of the built site.
BY_FILE, BY_URL = "file", "url"


class LinkOrigin(NamedTuple):
    """The page that contains a link, with its site."""

    site: SiteConfig
    file: str  # the page's path from the docs folder
    layout: Layout  # the site's mapping of files to URLs

    @classmethod
    def of(cls, page: Page, site: SiteConfig) -> "LinkOrigin":
        return cls(site, page.file, page.provenance.layout or SiteLayout(site))


class Target(NamedTuple):
    """The result of following a link."""

    status: LinkStatus
    file: str | None = None  # the path from the docs folder, which for a broken link may not exist
    named_by: str = BY_FILE  # BY_FILE or BY_URL
    node: NodeRef | None = None  # the node that the link leads to
    page: NodeRef | None = None  # the target page's document node, even if the anchor is missing
    problem: str | None = None  # why the link is broken, as a clause for the error message
    is_unverified: bool = False  # whether only a build could show that the link works
    can_be_rewritten: bool = True  # False if the link has a template tag, or is relative to a URL that is unknown


class LinkResolver:
    """A follower of the links in one source. It caches what it finds, so it never sees later changes to files."""

    def __init__(self, source: PageSource) -> None:
        self._source = source
        self.is_published = source.is_published
        # Each cache is keyed by `SiteConfig.key`, or by that and a file.
        self._anchors: dict[tuple[object, str], Anchors | None] = {}
        self._generated: dict[object, GeneratedContent] = {}
        self._exists: dict[tuple[object, str], bool] = {}

    def remember_anchors(self, page: Page, site: SiteConfig) -> None:
        """Store a page's anchors, so that following a link to it does not read the page again."""
        self._anchors[site.key, page.file] = Anchors(page)

    def anchors(self, site: SiteConfig, file: str) -> Anchors | None:
        """Return a file's anchors, or None if the file is not a page or cannot be read."""
        if (site.key, file) not in self._anchors:
            self._anchors[site.key, file] = None
            with suppress(MdselError):
                if has_markdown_suffix(file) and (page := self._source.page_at(site, file)):
                    self.remember_anchors(page, site)
        return self._anchors[site.key, file]

    def follow(self, origin: LinkOrigin, url: str, is_raw_html: bool) -> Target:
        """Return where a link leads from the page `origin`. `is_raw_html` says that the link is written as HTML.

        A Markdown link is first tried as the path of a source file. If it names no file and has no suffix, it is
        resolved against the page's URL. So is every raw link and, by default, every link that starts with `/`.
        """
        try:
            parts = urlsplit(url.strip())
        except ValueError:
            return Target(EXTERNAL)
        path, fragment = unquote(parts.path), normal_form(unquote(parts.fragment))
        if parts.scheme or parts.netloc:
            return self._external(origin, url, fragment)
        # A plugin may replace `{{ ... }}` or `{% ... %}` with anything.
        if re.search(r"\{[{%]", url) and self._generated_content(origin.site).may_change_text:
            return Target(OK, is_unverified=True, can_be_rewritten=False)
        if not path:  # The link leads to its own page, or is empty.
            return self._in_file(origin, origin.file, BY_FILE, fragment) if url else Target(OK)
        file = posixpath.normpath(posixpath.join(posixpath.dirname(origin.file), path)).lstrip("/")
        if self.is_outside_site(origin):  # Normalise again, as a README's link may lead into the docs folder.
            file = relative_path(os.path.join(origin.site.docs_dir, file), origin.site.docs_dir)
            return self._outside_site(origin, path, file, fragment)
        is_absolute = path.startswith("/")
        if not is_raw_html and (origin.layout.absolute_links or not is_absolute):
            if self.exists(origin, file):
                return self._in_file(origin, file, BY_FILE, fragment)
            # MkDocs warns about such a link, even if a browser would find something at that URL.
            has_suffix = bool(posixpath.splitext(path)[1])
            if (is_absolute or has_suffix) and not (self.is_published and path.endswith(".html")):
                return self._missing(origin, file, BY_FILE)
        return self._by_url(origin, parts.path, fragment)

    def is_outside_site(self, origin: LinkOrigin) -> bool:
        """Return whether the page is outside any site. There, as on GitHub, every link is the path of a file."""
        return not self.is_published and (origin.site.config_name is None or origin.file.startswith("../"))

    def exists(self, origin: LinkOrigin, file: str) -> bool:
        """Return whether the built site includes a file, given its path from the docs folder."""
        if self.is_published:
            return origin.layout.is_link_target(file) or self.anchors(origin.site, file) is not None
        key = origin.site.key, file
        if key not in self._exists:
            self._exists[key] = origin.layout.site_contains(file)
        return self._exists[key]

    def file_at(self, origin: LinkOrigin, path: str) -> str | None:
        """Return the source file that is published at a path relative to the site's URL, or None."""
        if self.is_published:
            namespace = self._source.namespace_at(f"/{path}")
            with suppress(MdselError):
                page = self._source.get(namespace) if namespace else None
                if page and page.provenance.layout:
                    url = unquote(page.provenance.layout.url_of(page.file))
                    if same_page(url, path) or same_page(url, path.removesuffix(".md") + ".html"):
                        return page.file
            return None
        for file in (name + suffix for name in namespaces_at(path) for suffix in PAGE_SUFFIXES):
            if self.exists(origin, file) and same_page(unquote(origin.layout.url_of(file)), path):
                return file
        static_files = (path, posixpath.join(path, "index.html"))
        return next(
            (file for file in static_files if not has_markdown_suffix(file) and self.exists(origin, file)), None
        )

    def _external(self, origin: LinkOrigin, url: str, fragment: str) -> Target:
        """Return the target of a link with a scheme or a domain, which is never fetched.

        If the link starts with the site's own URL, the target still has its file and node.
        """
        site_url = origin.layout.site_url
        if site_url and url.startswith(site_url):
            file = self.file_at(origin, unquote(urlsplit(url).path).removeprefix(unquote(urlsplit(site_url).path)))
            if file:
                return self._in_file(origin, file, BY_URL, fragment)._replace(status=EXTERNAL, problem=None)
        return Target(EXTERNAL)

    def _outside_site(self, origin: LinkOrigin, path: str, file: str, fragment: str) -> Target:
        """Follow a link outside any site. A missing path that starts with `/` counts as external."""
        if "\0" not in file and os.path.exists(os.path.join(origin.site.docs_dir, file)):
            return self._in_file(origin, file, BY_FILE, fragment)
        return Target(EXTERNAL) if path.startswith("/") else Target(BROKEN, file, problem=f"there is no file {file}")

    def _by_url(self, origin: LinkOrigin, link_path: str, fragment: str) -> Target:
        """Follow a link as a browser would, from the URL of its page. `link_path` is percent-encoded."""
        site_url = origin.layout.site_url
        site_path = urlsplit(site_url).path if site_url else "/"
        is_absolute = link_path.startswith("/")
        # A relative link cannot be checked if its page's own URL is unknown, as when a plugin moves the page.
        if not (is_absolute or self.is_published) and SiteLayout(origin.site).why_url_is_unknown(origin.file):
            return Target(OK, is_unverified=True, can_be_rewritten=False)
        # `urljoin` ignores a `..` above the root, so dummy folders are added to detect a link that leaves the site.
        padding = "" if is_absolute else "/above" * link_path.count("..")
        page_url = f"http://site{padding}{site_path}{origin.layout.url_of(origin.file)}"
        full_path = unquote(urlsplit(urljoin(page_url, link_path)).path)
        site_prefix = padding + unquote(site_path)
        if not f"{full_path}/".startswith(site_prefix):
            if site_url and site_path == "/":
                return Target(BROKEN, named_by=BY_URL, problem="the URL leads out of the site")
            return Target(EXTERNAL, named_by=BY_URL)  # The domain may have other sites.
        path = full_path[len(site_prefix) :]
        if file := self.file_at(origin, path):
            return self._in_file(origin, file, BY_URL, fragment)
        # Without `site_url`, the site may not be at the root of its domain.
        if is_absolute and not site_url and not has_markdown_suffix(path):
            return Target(EXTERNAL)
        # A snapshot lists only pages, so it cannot confirm a link to any other file.
        if self.is_published and posixpath.splitext(path)[1] not in ("", ".html", ".md"):
            return Target(OK, is_unverified=True)
        return self._missing(origin, path, BY_URL)

    def _missing(self, origin: LinkOrigin, path: str, named_by: str) -> Target:
        """Return the target for a path that the site lacks: unverified if a build may create it, or else broken."""
        if self._generated_content(origin.site).may_have_file(path):
            return Target(OK, path if named_by == BY_FILE else None, named_by, is_unverified=True)
        if named_by == BY_URL:
            problem = f"no page or file exists at /{path}, where a browser would look for it"
        elif path.startswith("../"):
            problem = "the path leads out of the docs folder"
        elif not self.is_published and "\0" not in path and origin.layout.exists(path):
            problem = f"{path} exists, but is left out of the built site"
        else:
            problem = f"there is no file {path}"
        return Target(BROKEN, path, named_by, problem=problem)

    def _in_file(self, origin: LinkOrigin, file: str, named_by: str, fragment: str) -> Target:
        """Return the target for a link to a file that exists, checking the fragment if the file is a page."""
        anchors = self.anchors(origin.site, file)
        if anchors is None:
            return Target(OK, file, named_by, is_unverified=bool(fragment) and has_markdown_suffix(file))
        target = Target(OK, file, named_by, page=anchors.document)
        fragment = fragment.partition(":~:")[0]  # What follows `:~:` is a text for the browser to highlight.
        if not fragment:
            return target._replace(node=anchors.document)
        if node := anchors.ids.get(fragment) or self._block_linked(origin.site, file, f"#{fragment}"):
            return target._replace(node=node)
        if self._generated_content(origin.site).may_have_id(anchors, fragment):
            return target._replace(is_unverified=True)
        return target._replace(status=BROKEN, problem=f"the HTML of {file} has no id {fragment}")

    def _block_linked(self, site: SiteConfig, file: str, anchor: str) -> NodeRef | None:
        """Return the node that a block link (`#mdsel=SELECTOR`) selects, or None for any other anchor or a miss."""
        with suppress(MdselError):
            if anchor.startswith(BLOCK_LINK) and (page := self._source.page_at(site, file)):
                selector = compile(anchor.removeprefix(BLOCK_LINK))._replace(namespace=None)
                for match in find(OnePage(page), selector):
                    return NodeRef.of(page, match.block)
        return None

    def _generated_content(self, site: SiteConfig) -> GeneratedContent:
        if site.key not in self._generated:
            self._generated[site.key] = GeneratedContent(site)
        return self._generated[site.key]
