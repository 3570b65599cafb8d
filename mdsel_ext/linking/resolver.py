"""Following one link, as the site's host and then a browser would. `Layout.target` applies the host's rules.

A "published" source of pages is a snapshot or a URL. It has only pages, and its other files cannot be looked for. But a
snapshot that was made by a build says which of its links work.
"""

import os
import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property, partial
from urllib.parse import unquote, urlsplit

from mdsel_ext.errors import MdselError
from mdsel_ext.files import relative_path
from mdsel_ext.linking.anchors import Anchors, NodeRef, block_linked, has_line_anchor, needs_page
from mdsel_ext.linking.placeholders import Placeholders
from mdsel_ext.linking.repository import PAGE_FRAGMENT, file_target
from mdsel_ext.linking.site_files import SiteFiles
from mdsel_ext.linking.targets import BROKEN, BY_FILE, BY_URL, EXTERNAL, OK, LinkOrigin, Target
from mdsel_ext.model.page import BuiltLink, Page
from mdsel_ext.selectors.addresses import BLOCK_LINK
from mdsel_ext.site.config import SiteConfig
from mdsel_ext.site.deployments import VERSION_ALIASES, may_be_another_site
from mdsel_ext.site.layout import ResolvedLink
from mdsel_ext.site.plugins import is_navigation_page
from mdsel_ext.site.redirects import Address
from mdsel_ext.snapshot import format as verdicts
from mdsel_ext.sources.protocol import PageSource
from mdsel_ext.text.urls import has_markdown_suffix, id_in_fragment, same_page
from mdsel_ext.text.words import normal_form


class LinkResolver:
    """Follows the links in one source. It caches what it finds, so it never sees later changes to files."""

    def __init__(self, source: PageSource) -> None:
        self._source = source
        self.is_published = source.is_published
        # Each cache is keyed by `SiteConfig.key`, or by that and a file.
        self._files: dict[object, SiteFiles] = {}
        self._anchors: dict[tuple[object, str], Anchors | None] = {}
        self._placeholders: dict[tuple[object, str], Placeholders] = {}

    def files(self, site: SiteConfig) -> SiteFiles:
        if site.key not in self._files:
            self._files[site.key] = SiteFiles(site, self._source.disk)
        return self._files[site.key]

    def origin(self, page: Page, site: SiteConfig) -> LinkOrigin:
        """Return a page as the start of links. Its anchors are kept, so a link to it does not read it again."""
        self._anchors[site.key, page.file] = Anchors(page)
        layout = (self.is_published and page.provenance.layout) or self.files(site).layout
        return LinkOrigin(
            site, page.file, layout, {(link.url, link.syntax): link for link in page.known_links.built or ()}
        )

    def origin_for(self, origin: LinkOrigin, url: str) -> LinkOrigin:
        """Return the start from which to follow a link. A repository's file may link to one of its sites by URL."""
        for site in self._sites_by_url if origin.site.is_repository and re.match(r"(?i)(?:https?:)?//", url) else ():
            layout = self.files(site).layout
            if layout.path_in_site(url) is not None:
                return LinkOrigin(
                    site, relative_path(os.path.join(origin.site.root, origin.file), site.docs_dir), layout
                )
        return origin

    @cached_property
    def _sites_by_url(self) -> list[SiteConfig]:
        """The sites that have a URL. One that is deployed inside another comes before it."""
        sites = (site for site in self._source.configured_sites() if site.site_url)
        return sorted(sites, key=lambda site: -len(site.site_url or ""))

    def anchors(self, site: SiteConfig, file: str) -> Anchors | None:
        """Return a file's anchors, or None if the file is not a page or cannot be read."""
        if (site.key, file) not in self._anchors:
            page = self._page(site, file)
            self._anchors[site.key, file] = page and Anchors(page)
        return self._anchors[site.key, file]

    def has_id(self, site: SiteConfig, address: Address) -> bool:
        anchors = self.anchors(site, address.file)
        return bool(anchors and anchors.node_with(address.id))

    def placeholders(self, page: Page, site: SiteConfig) -> Placeholders:
        if (site.key, page.file) not in self._placeholders:
            self._placeholders[site.key, page.file] = Placeholders(page, site, self.files(site).hooks)
        return self._placeholders[site.key, page.file]

    def _page(self, site: SiteConfig, file: str) -> Page | None:
        with suppress(MdselError):
            return self._source.page_at(site, file) if has_markdown_suffix(file) else None
        return None

    def follow(self, origin: LinkOrigin, url: str, syntax: str) -> Target:
        """Return where a link leads from the page `origin`. For `syntax`, see `Layout`."""
        try:
            parts = urlsplit(url.strip())
        except ValueError:
            return Target(EXTERNAL)
        path, fragment = unquote(parts.path), normal_form(unquote(parts.fragment))
        is_full_url = bool(parts.scheme or parts.netloc)
        if built := origin.built_links.get((url, syntax)):
            target = self._as_built(origin, built)
        elif re.search(r"\{[{%]", url) and self.files(origin.site).may_be_rewritten:
            unknown = Target(OK, can_be_rewritten=False).unverified("a plugin or hook may replace its template tag")
            return Target(EXTERNAL) if is_full_url else unknown
        elif is_full_url:
            is_web_url = parts.netloc and parts.scheme in ("", "http", "https")
            target = self._at_url(origin, url.strip(), fragment) if is_web_url else Target(EXTERNAL)
        elif not path:  # The link leads to its own page, or is empty.
            return self._in_page(origin, origin.file, BY_FILE, fragment) if url else Target(OK)
        elif origin.site.is_repository:
            return self._in_repository(origin, path, fragment)
        elif self.is_outside_site(origin):
            return self._outside_site(origin, path, fragment)
        else:
            return self._relative(origin, url.strip(), syntax, fragment)
        # A full URL counts as external unless it is broken, even if it leads into the site.
        return target._replace(status=EXTERNAL) if is_full_url and target.status == OK else target

    def visit(self, origin: LinkOrigin, address: Address) -> Target:
        """Return where a reader arrives who opens the URL of an address, whose page need not exist any longer."""
        if self.exists(origin, address.file):
            return self._to_file(origin, address.file, BY_FILE, address.id)
        return self._at_path(origin, unquote(origin.layout.url_of(address.file)), address.id)

    def in_other_languages(self, origin: LinkOrigin, url: str, syntax: str) -> Iterator[tuple[str, Target]]:
        """Yield each other language that shows the page `origin` untranslated, with the target of a link there.

        Only a link to an anchor in another page is followed, because a translation of that page may have other ids.
        """
        layout, (path, _, fragment) = origin.layout, url.partition("#")
        languages = layout.languages
        if not (languages and path and fragment and languages.language_of(origin.file) == languages.default):
            return
        _, name = languages.split(origin.file)
        for language in languages.locales:
            if (
                language != languages.default
                and languages.translation(name, language, layout.site_contains) == origin.file
            ):
                yield language, self.follow(origin._replace(file=languages.join(language, name)), url, syntax)

    def is_outside_site(self, origin: LinkOrigin) -> bool:
        """Return whether the page is outside any site. There, as on GitHub, every link is the path of a file."""
        return not self.is_published and (origin.site.config_name is None or origin.file.startswith("../"))

    def exists(self, origin: LinkOrigin, file: str) -> bool:
        """Return whether the built site includes a file, given its path from the docs folder."""
        if self.is_published:
            return bool(origin.layout.linked_file(file, origin.file) or self.anchors(origin.site, file))
        return origin.layout.site_contains(file)

    def _relative(self, origin: LinkOrigin, url: str, syntax: str, fragment: str) -> Target:
        """Follow a link in a site's page that has a path, but no scheme or host name."""
        layout, path = origin.layout, unquote(urlsplit(url).path)
        resolved = layout.target(url, origin.file, syntax)
        if resolved is None:
            return Target(EXTERNAL)
        if not layout.rewrites(path, syntax):
            return self._by_browser(origin, resolved, fragment)
        file = resolved.file or resolved.named
        if self.is_published and resolved.file:  # Under i18n, the page at that URL may be a translation of the file.
            file = self._published_at(unquote(resolved.url)) or file
        if (resolved.file or self.is_published) and self.exists(origin, file):
            return self._to_file(origin, file, BY_FILE, fragment)
        if path.endswith("/") and is_navigation_page(origin.site, origin.file):
            folder = resolved.named.rstrip("/")
            is_folder = self.files(origin.site).is_folder(folder)
            return Target(OK, folder) if is_folder else self._missing(origin, f"{folder}/", BY_FILE)
        suffix = posixpath.splitext(path)[1]
        if layout.rules.needs_file:
            # MkDocs warns about an absolute link or a suffix, even if a browser would find something at that URL.
            is_refused = (path.startswith("/") or suffix) and not (self.is_published and suffix == ".html")
            return (
                self._missing(origin, resolved.named, BY_FILE)
                if is_refused
                else self._by_browser(origin, resolved, fragment)
            )
        # The host has made a URL of the path. If nothing is there, it is clearer to report the file that was meant.
        target = self._at_url(origin, resolved.url, fragment)
        is_missing = target.page is None and (target.status == BROKEN or (target.is_unverified and not target.file))
        is_a_file = suffix not in ("", ".html") and not self.is_published
        return self._missing(origin, resolved.named, BY_FILE) if is_missing and is_a_file else target

    def _by_browser(self, origin: LinkOrigin, link: ResolvedLink, fragment: str) -> Target:
        """Follow a link that the host leaves as it is, so that the browser resolves it from its page's URL."""
        is_absolute = link.url.startswith("/")
        if not (is_absolute or self.is_published) and (
            reason := self.files(origin.site).why_url_is_unknown(origin.file)
        ):
            return Target(OK, can_be_rewritten=False).unverified(f"it is relative to its page's URL, and {reason}")
        target = self._at_url(origin, link.url, fragment)
        # Without `site_url`, the site may not be at the root of its domain.
        may_be_elsewhere = is_absolute and not (origin.layout.site_url or has_markdown_suffix(link.url))
        return Target(EXTERNAL) if may_be_elsewhere and target.status == BROKEN and not target.page else target

    def _at_url(self, origin: LinkOrigin, url: str, fragment: str) -> Target:
        """Return the target of a full URL or a `ResolvedLink.url`. Anything outside the site's URL is external."""
        path = origin.layout.path_in_site(url)
        return Target(EXTERNAL, named_by=BY_URL) if path is None else self._at_path(origin, path, fragment)

    def _at_path(self, origin: LinkOrigin, path: str, fragment: str) -> Target:
        """Return the target of a request for a decoded path below the site's root."""
        if self.is_published:
            if file := self._published_at(path):
                return self._in_page(origin, file, BY_URL, fragment)
            if posixpath.splitext(path)[1] not in ("", ".html", ".md"):
                return Target(OK).unverified("this snapshot does not list the site's other files")
            return self._missing(origin, path, BY_URL)
        files = self.files(origin.site)
        if file := files.layout.file_at_url(path):
            return self._to_file(origin, file, BY_URL, fragment)
        if old_file := files.redirect_at(path):
            return self._redirected(origin, old_file, fragment)._replace(file=None, named_by=BY_URL)
        if may_be_another_site(origin.site, path, files.has_url):
            return self._in_another_site(origin, path, fragment)
        return self._missing(origin, path, BY_URL)

    def _in_another_site(self, origin: LinkOrigin, path: str, fragment: str) -> Target:
        """Return the target of a path in a folder that is deployed separately.

        A folder such as `latest/` will have this version of the site one day, so its paths should work here too.
        """
        target, (folder, _, rest) = Target(EXTERNAL, named_by=BY_URL), path.partition("/")
        is_alias = folder in VERSION_ALIASES and rest.partition("/")[0] not in VERSION_ALIASES
        if is_alias and self._at_path(origin, rest, fragment).status == BROKEN:
            return target.unverified(f"it leads to the version {folder}, and would be broken in this version")
        return target

    def _published_at(self, path: str) -> str | None:
        """Return the file of a published source's page, given the path of its HTML or its Markdown in the site."""
        namespace = self._source.namespace_at(f"/{path}")
        with suppress(MdselError):
            page = self._source.get(namespace) if namespace else None
            if page and page.provenance.layout:
                url = unquote(page.provenance.layout.url_of(page.file))
                if same_page(url, path) or same_page(url, path.removesuffix(".md") + ".html"):
                    return page.file
        return None

    def _as_built(self, origin: LinkOrigin, link: BuiltLink) -> Target:
        """Return the target of a link that was checked against the built site when its snapshot was made."""
        if link.verdict == verdicts.ELSEWHERE:
            return Target(EXTERNAL)
        if link.verdict == verdicts.NO_FILE:
            return Target(
                BROKEN,
                link.path,
                BY_URL,
                problem=f"the built site has no page or file at {_from_domain(origin, link.path)}",
            )
        if link.verdict == verdicts.ENCRYPTED:
            return Target(OK).unverified("the page that it leads to is encrypted")
        if link.verdict == verdicts.NOT_REQUESTED:
            return Target(OK).unverified("mdsel requests only a site's pages, and this is not one that it could read")
        if link.verdict == verdicts.IN_MARKDOWN:
            return self._at_path(origin, link.path, link.fragment)
        if link.verdict not in (verdicts.FOUND, verdicts.NO_ID):
            return Target(OK).unverified("a hook or a plugin changed it in the HTML, and its new URL was not found")
        file = self._published_at(link.path)
        target = self._in_page(origin, file, BY_URL, link.fragment) if file else Target(OK, named_by=BY_URL)
        if link.verdict == verdicts.NO_ID and not (target.node and f"#{link.fragment}".startswith(BLOCK_LINK)):
            return Target(
                BROKEN, file, BY_URL, page=target.page, problem=_no_id(file or f"/{link.path}", link.fragment)
            )
        return Target(OK, file, BY_URL, target.node, target.page)

    def _in_repository(self, origin: LinkOrigin, path: str, fragment: str) -> Target:
        """Follow a link in one of a repository's own files. GitHub shows even a site's page by its own rules."""
        target = file_target(self.files(origin.site), origin, path)
        if target.status != OK or target.file is None or (target.redirected_to and not fragment):
            return target._replace(redirected_to=None)
        is_bare_folder = not target.redirected_to and self.files(origin.site).is_folder(target.file)
        if is_bare_folder and fragment and not PAGE_FRAGMENT.fullmatch(fragment):
            return target.broken(f"the folder {target.file} has no README, and so no anchor {fragment}")
        shown = self._in_page(origin, target.redirected_to or target.file, BY_FILE, fragment)
        return shown._replace(file=target.file, redirected_to=target.redirected_to)

    def _outside_site(self, origin: LinkOrigin, path: str, fragment: str) -> Target:
        """Follow a link outside any site. A missing path that starts with `/` counts as external."""
        docs_dir = origin.site.docs_dir
        file = posixpath.normpath(posixpath.join(posixpath.dirname(origin.file), path)).lstrip("/")
        file = relative_path(os.path.join(docs_dir, file), docs_dir)  # A README's link may lead into the docs folder.
        files = self.files(origin.site)
        if files.listing.has(file):
            return self._in_page(origin, file, BY_FILE, fragment)
        problem = files.wrong_case(file) or f"there is no file {file}"
        return Target(EXTERNAL) if path.startswith("/") else Target(BROKEN, file, problem=problem)

    def _missing(self, origin: LinkOrigin, path: str, named_by: str) -> Target:
        """Return the target for a path that the site lacks: unverified if a build may create it, or else broken."""
        files, target = self.files(origin.site), Target(OK, path, named_by)
        if not self.is_published and (problem := files.why_unreachable(path, origin.file, named_by == BY_URL)):
            return target.broken(problem)
        if reason := files.why_may_be_generated(path, named_by == BY_URL):
            return target._replace(file=path if named_by == BY_FILE else None).unverified(reason)
        if named_by == BY_URL:
            return target.broken(
                f"no page or file exists at {_from_domain(origin, path)}, where a browser would look for it"
            )
        return target.broken(
            "the path leads out of the docs folder" if path.startswith("../") else f"there is no file {path}"
        )

    def _to_file(self, origin: LinkOrigin, file: str, named_by: str, fragment: str) -> Target:
        """Return the target for a link to a file of the site, which the host may not build as a page."""
        files = self.files(origin.site)
        if not self.is_published and has_markdown_suffix(file):
            if file in files.redirects.pages:  # The redirect replaces the page.
                return self._redirected(origin, file, fragment)._replace(file=file, named_by=named_by)
            anchors = self.anchors(origin.site, file)
            if reason := files.why_not_built(file, anchors.header if anchors else ""):
                return Target(BROKEN, file, named_by, problem=f"{file} is not a page of the site, because {reason}")
        return self._in_page(origin, file, named_by, fragment)

    def _redirected(self, origin: LinkOrigin, old: str, fragment: str) -> Target:
        """Follow the redirects from a page or an anchor that has one."""
        start = Address(old, id_in_fragment(fragment))
        arrival = self.files(origin.site).redirects.follow(
            start, partial(self.exists, origin), partial(self.has_id, origin.site)
        )
        file, id = arrival.address
        if arrival.is_endless:
            return Target(BROKEN, problem=f"the redirects from {start} form a loop")
        if arrival.address.is_external:
            return Target(OK, redirected_id=id if arrival.by_anchor else None)
        if self.exists(origin, file):
            target = self._in_page(origin, file, BY_FILE, fragment if id == start.id else id, may_redirect=False)
        else:
            target = self._missing(origin, file, BY_FILE)
        if target.status == BROKEN and target.page and "#" in id and id != start.id:
            target = target.broken(f"a redirect adds the link's anchor to its own, and so leads to {arrival.address}")
        return target._replace(redirected_to=file, redirected_id=id if arrival.by_anchor else None)

    def _in_page(
        self, origin: LinkOrigin, file: str, named_by: str, fragment: str, may_redirect: bool = True
    ) -> Target:
        """Return the target for a link to a file that exists, checking the fragment if the file is a page."""
        site, anchors, id = origin.site, self.anchors(origin.site, file), id_in_fragment(fragment)
        target = Target(OK, file, named_by, page=anchors.document if anchors else None)
        if anchors is None:
            return target.unverified(f"{file} cannot be read") if id and has_markdown_suffix(file) else target
        node, redirects = anchors.node_with(id), self.files(site).redirects
        if may_redirect and Address(file, id) in redirects.anchors and (redirects.is_zensical or not node):
            return self._redirected(origin, file, id)._replace(file=file, named_by=named_by)
        if node:
            return target._replace(node=node)
        return self._to_other_id(target, site, file, fragment)

    def _to_other_id(self, target: Target, site: SiteConfig, file: str, fragment: str) -> Target:
        """Decide on a fragment that is not the id of a block: it may be a block link, or an id that a build adds."""
        if site.is_repository:
            return target if PAGE_FRAGMENT.fullmatch(fragment) else target.broken(_no_anchor(file, fragment))
        placeholders = self._placeholders.get((site.key, file))
        # The source keeps each page that it is asked for, so a page is read again only where that is necessary.
        if (placeholders is None or needs_page(fragment)) and (page := self._page(site, file)):
            if block := block_linked(page, fragment):
                return target._replace(node=NodeRef.of(page, block))
            is_a_line = has_line_anchor(page, site, fragment)
            if is_a_line is None:
                return target.unverified("the page's code could not be highlighted to find the id")
            if is_a_line:
                return target
            placeholders = self.placeholders(page, site)
        if placeholders and (reason := placeholders.why_may_make(id_in_fragment(fragment))):
            return target.unverified(reason)
        return target.broken(_no_id(file, fragment))


def _from_domain(origin: LinkOrigin, path: str) -> str:
    """Return a path below the site's root as a path from the root of its domain."""
    return unquote(urlsplit(origin.layout.site_url or "/").path) + path


def _no_anchor(file: str, fragment: str) -> str:
    return f"on GitHub, {file} has no anchor {fragment.partition(':~:')[0]}"


def _no_id(file: str, fragment: str) -> str:
    return f"the HTML of {file} has no id {fragment.partition(':~:')[0]}"
