"""Fetching a site's HTML pages as its robots.txt allows, and reading what is around their content."""

import re
from email.message import Message
from typing import Any

from lxml import etree, html
from protego import Protego

from mdsel_ext import limits
from mdsel_ext.cancellation import computed_once
from mdsel_ext.errors import MdselError
from mdsel_ext.files import check_size, file_error
from mdsel_ext.sources.snapshot.manifest import is_html
from mdsel_ext.sources.web.address import is_in_folder
from mdsel_ext.sources.web.client import MAX_REDIRECTS, TOO_MANY_REDIRECTS
from mdsel_ext.sources.web.downloads import PAGE_INSTEAD, Download, Downloads
from mdsel_ext.sources.web.pace import LONGEST_PAUSE
from mdsel_ext.sources.web.settings import AGENT
from mdsel_ext.text.urls import same_page
from mdsel_ext.text.words import one_line

_MAY_REDIRECT = re.compile(rb"""(?i)http-equiv\s*=\s*["']?refresh""")
_REDIRECT_WITHIN = 20_000  # A page that redirects says so in its head, so only this many bytes are searched.
_REFRESH = re.compile(r"""(?i)\s*\d(?:\.\d*)?\s*[;,]\s*(?:url\s*=\s*)?["']?([^"']+)""")  # Within ten seconds.
# Where a page has its site's name: in the logo of Material and Zensical, in MkDocs' two themes, and in any theme.
_SITE_NAMES = (
    "//a[@data-md-component='logo']/@aria-label",
    "//a[@class='navbar-brand']/text()",
    "//a[@class='icon icon-home'][not(@aria-label)]/text()",
    "//meta[@property='og:site_name']/@content",
)


class Robots:
    """A site's robots.txt, which is fetched when it is first needed."""

    def __init__(self, downloads: Downloads) -> None:
        self._downloads = downloads

    @computed_once
    def _rules(self) -> Protego:
        download = self._downloads.fetch("/robots.txt", may_follow=lambda target: target.endswith("/robots.txt"))
        rules = Protego.parse(download.body.decode("utf-8-sig", "replace") if download.is_found else "")
        delay, client = rules.crawl_delay(AGENT) or 0, self._downloads.client
        if delay > LONGEST_PAUSE:
            problem = f"the site asks for {delay:.0f} s between requests, and mdsel waits at most {LONGEST_PAUSE} s."
            raise file_error("FETCH_FAILED", client.url_of("/robots.txt"), f"{problem} Read its source files instead.")
        client.pace.slow_down(delay)
        return rules

    def allows(self, path: str) -> bool:
        return self._rules.can_fetch(self._downloads.client.url_of(path), AGENT)

    def refusal(self, path: str) -> MdselError:
        """Return the error for a page that may not be fetched."""
        advice = "Read the site's source files instead, or ask its owner to allow the user agent mdsel."
        problem = f"the site's robots.txt does not allow reading this page. {advice}"
        return file_error("FETCH_FAILED", self._downloads.client.url_of(path), problem)


class HtmlPages:
    """The pages in one folder of a site, for one `edition` of the files that list them."""

    def __init__(self, downloads: Downloads, robots: Robots, folder: str, edition: str) -> None:
        self.downloads, self.robots, self.folder, self.edition = downloads, robots, folder, edition

    def fetch(self, path: str) -> Download:
        """Return a page, after following the redirects in HTTP and in HTML that stay in the folder.

        Raise an error if robots.txt does not allow the page.
        """
        client, first = self.downloads.client, path
        if not self.robots.allows(path):
            raise self.robots.refusal(path)
        for _ in range(MAX_REDIRECTS + 1):
            download = self.downloads.fetch(path, self._may_follow, edition=self.edition, is_page=True)
            check_size(len(download.body), client.url_of(path), limits.FILE_BYTES)
            is_top = same_page(download.path, self.folder)
            if download.body and download.body == self.downloads.page_for_missing and not is_top:
                return download._replace(status=PAGE_INSTEAD)
            link = _redirect_in(download)
            target = client.path_of(link, download.path) if link else None
            if link is None or target == download.path:
                return download
            if target is None or not self._may_follow(target):
                return download._replace(status=302, location=client.url_of(target) if target else link, body=b"")
            path = target
        raise file_error("FETCH_FAILED", client.url_of(first), TOO_MANY_REDIRECTS)

    def _may_follow(self, target: str) -> bool:
        return is_in_folder(target, self.folder) and self.robots.allows(target)


def is_html_page(download: Download) -> bool:
    """Return whether a download is an HTML page, by its type, its name or its first tag."""
    is_named_so = "html" in download.content_type.lower() or download.path.lower().endswith((".html", ".htm"))
    return download.is_found and (is_named_so or is_html(download.body))


def text_of(download: Download) -> str:
    """Decode a page, in the encoding that the host or the page declares."""
    from bs4 import UnicodeDammit

    header = Message()
    header["content-type"] = download.content_type
    declared = [charset] if (charset := header.get_content_charset()) else []
    return UnicodeDammit(download.body or b" ", declared, is_html=True).unicode_markup or ""


def _tree_of(download: Download) -> Any:
    parser = html.HTMLParser(encoding="utf-8", huge_tree=True)
    root = etree.fromstring(text_of(download).encode("utf-8", "replace"), parser)
    return html.Element("html") if root is None else root


def _redirect_in(download: Download) -> str | None:
    """Return the link in a page's `<meta http-equiv="refresh">`, or None if it has none."""
    if not (_MAY_REDIRECT.search(download.body, 0, _REDIRECT_WITHIN) and is_html_page(download)):
        return None
    contents = _tree_of(download).xpath("//meta[translate(@http-equiv, 'REFSH', 'refsh') = 'refresh']/@content")
    return next((found[1].strip() for found in map(_REFRESH.match, contents) if found), None)


def links_in(download: Download) -> tuple[str, list[str]]:
    """Return a page's `<base>` or "", and the links of the whole page without their fragments.

    The links to the site's search form, to its index and to mdBook's copy of the whole book are left out.
    """
    tree = _tree_of(download)
    tools = set(tree.xpath("//link[@rel='search' or @rel='index']/@href | //a[@title='Print this book']/@href"))
    links = dict.fromkeys(link.partition("#")[0] for link in tree.xpath("//a/@href", smart_strings=False))
    return str(tree.xpath("string(//base/@href)")), [link for link in links if link and link not in tools]


def site_name_in(top_page: Download) -> str | None:
    """Return the name of a site from its top page. A title such as `Home - Kiln` ends with the name."""
    tree = _tree_of(top_page)
    title = re.split(r" [-|–—·] ", one_line(tree.xpath("string(/html/head/title)")))[-1]
    without_version = re.sub(r"(?i)(?: v?\d[\w.+-]*)? documentation(?: \(.*\))?$", "", title)
    names = (one_line(name) for query in _SITE_NAMES for name in tree.xpath(query))
    return next(filter(None, names), without_version or None)
