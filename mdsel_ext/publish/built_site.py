"""Looking for the targets of a page's links in the built site, so that its snapshot can say which links work."""

import posixpath
import re
from collections.abc import Collection, Container
from functools import cache
from typing import NamedTuple
from urllib.parse import unquote

from mdsel_ext.model.page import BuiltLink, Page
from mdsel_ext.parts.links import undefined_references
from mdsel_ext.publish.output import Output
from mdsel_ext.site.config import SiteConfig
from mdsel_ext.site.deployments import may_be_another_site
from mdsel_ext.site.layout import Layout
from mdsel_ext.site.listing import Listing
from mdsel_ext.site.plugins import is_navigation_page
from mdsel_ext.site.redirects import Redirects
from mdsel_ext.snapshot.format import ELSEWHERE, ENCRYPTED, FOUND, NO_FILE, NO_ID, UNRESOLVED
from mdsel_ext.text.html import HTML_TAG, PASSWORD_FIELD, ids_in, unescape, without_invisible
from mdsel_ext.text.urls import has_markdown_suffix, id_in_fragment
from mdsel_ext.text.words import one_line

_CODE = re.compile(r"(?s)<pre\b.*?</pre>|<code\b[^<>]*>[^<>]*\]\[[^<>]*</code>")
_REDIRECT = re.compile(r"""(?i)<meta[^<>]*\brefresh\b[^<>]*\burl=([^"'<>]+)""")


class _Html(NamedTuple):
    """What a link's verdict needs to know about an HTML file."""

    ids: set[str]  # The values of its `id` attributes. Few links need the other kinds, which are slower to find.
    redirect: str | None  # The URL that it sends the browser on to.
    asks_for_password: bool


class BuiltSite:
    """The files of a built site.

    `public` has the paths of the published pages' HTML, and `planned` those of the files that mdsel is about to add.
    """

    def __init__(
        self, site: SiteConfig, layout: Layout, output: Output, public: Collection[str], planned: Container[str]
    ) -> None:
        self._site, self._layout, self._output, self._public, self._planned = site, layout, output, public, planned
        self._listing = Listing(str(output.folder))
        self._verdict = cache(self._look_for)
        self._html = cache(self._read)
        self._all_ids = cache(lambda file: ids_in(self._text_of(file)))
        self._file_at = cache(self._find_file)
        self._path_in_site = cache(layout.path_in_site)
        self._redirected_ids = {(unquote(layout.url_of(file)), id) for file, id in Redirects.of(site).anchors}

    def verdicts(self, page: Page, html: str) -> list[BuiltLink]:
        """Return the verdict on each of a page's links into the site, and on each reference left as text in `html`."""
        written = dict.fromkeys((link.url, link.syntax) for link in page.rendered_links or ())
        links = [link for url, syntax in written if (link := self._follow(page.file, url, syntax))]
        labels = dict.fromkeys(label for label, _ in undefined_references(page)) if "][" in html else {}
        # The HTML of an unresolved reference still has `[text][label]` or `[label][]`.
        brackets = re.findall(r"\[([^\[\]]*)\]\[([^\[\]]*)\]", _CODE.sub("", without_invisible(html))) if labels else ()
        in_html = {one_line(unescape(re.sub(HTML_TAG, "", label or text))) for text, label in brackets}
        shown = [label for label in labels if label in in_html]
        return [*links, *(BuiltLink(label, UNRESOLVED, "", "", NO_FILE) for label in shown)]

    def may_redirect(self, file: str) -> bool:
        """Return whether an HTML file sends the browser on. If the site was not built, assume that it will."""
        if self._file_at(file):
            return self._html(file).redirect is not None
        return not any(map(self._file_at, self._public))

    def _follow(self, file: str, url: str, syntax: str) -> BuiltLink | None:
        """Return the verdict on a link in the page `file`, or None if it is empty or leads out of the site."""
        resolved = self._layout.target(url, file, syntax)
        if resolved is None and not re.match(r"(?i)(?:https?:)?//", url):
            return None
        path = self._path_in_site(resolved.url if resolved else url)
        if path is None:
            return None
        fragment = unquote(url.partition("#")[2])
        verdict = self._verdict(path, id_in_fragment(fragment))
        link_path = url.partition("#")[0].partition("?")[0]
        is_rewritten = resolved is not None and self._layout.rewrites(link_path, syntax)
        if resolved and link_path.endswith("/") and is_navigation_page(self._site, file):
            folder = resolved.named
            verdict = FOUND if self._listing.has(self._output.prefix + folder) or self._listing.has(folder) else NO_FILE
            return BuiltLink(url, syntax, folder, "", verdict)
        if is_rewritten and resolved and resolved.file is None and has_markdown_suffix(link_path):
            verdict = NO_FILE  # The link names no page. At most, it happens to reach a page's published Markdown.
        elif verdict == NO_FILE and url.startswith("/") and not (is_rewritten or self._layout.site_url):
            verdict = ELSEWHERE  # Without `site_url`, the site may not be at the root of its domain.
        return BuiltLink(url, syntax, path, fragment, verdict)

    def _find_file(self, path: str) -> str | None:
        """Return the file that a web server sends for a path, or None."""
        files = (path, posixpath.join(path, "index.html"))
        return next((file for file in files if self._listing.has_file(file)), None)

    def _look_for(self, path: str, id: str, may_redirect: bool = True) -> str:
        """Return the verdict on a request for a path below the site's root, and an id in that file."""
        languages, folder = self._layout.languages, path.partition("/")[0]
        if (
            languages
            and folder in languages.locales
            and f"{folder}/" != self._output.prefix
            and not self._file_at(path)
        ):
            return ELSEWHERE  # That language may not have been built yet.
        if path in self._planned:
            return FOUND
        file = self._file_at(path)
        if file is None:
            return ELSEWHERE if may_be_another_site(self._site, path, self._listing.has) else NO_FILE
        if id.lower() in ("", "top") or not file.endswith(".html") or (path, id) in self._redirected_ids:
            return FOUND
        html = self._html(file)
        if id in html.ids or id in self._all_ids(file):
            return FOUND
        if html.redirect and may_redirect:
            address, _, new_id = html.redirect.partition("#")
            if "//" in address:
                return FOUND
            new_path = posixpath.normpath(posixpath.join("/", posixpath.dirname(file), unquote(address)))
            return self._look_for(new_path.lstrip("/"), unquote(new_id) or id, may_redirect=False)
        return ENCRYPTED if html.asks_for_password and file not in self._public else NO_ID

    def _text_of(self, file: str) -> str:
        return (self._output.folder / file).read_bytes().decode(errors="replace")

    def _read(self, file: str) -> _Html:
        html = self._text_of(file)
        redirect = _REDIRECT.search(html) if "efresh" in html else None
        asks_for_password = "password" in html and bool(PASSWORD_FIELD.search(html))
        return _Html(ids_in(html, only_usual=True), unescape(redirect[1]) if redirect else None, asks_for_password)
