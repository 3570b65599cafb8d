"""Comparing the links and images of a block with those in its built HTML, where the host has rewritten their URLs."""

import re
from collections.abc import Sequence
from urllib.parse import unquote

from mdsel_ext.model.page import Page, RenderedLink
from mdsel_ext.publish.built_html import ShownUrl
from mdsel_ext.text.urls import BUILT, same_page

_LIGHTBOX = re.compile(r"glightbox\b")  # The class of a link that a plugin adds to enlarge an image.


def url_keys(page: Page, url: str, syntax: str) -> list[str]:
    """Return a URL as it is written and, if it is relative, its target. Two URLs are the same if they share a key."""
    target = page.provenance.layout.target(url, page.file, syntax) if page.provenance.layout else None
    resolved = (
        [f"\0{unquote(target.url).removesuffix('index.html').rstrip('/')}{unquote(target.tail)}"] if target else []
    )
    return [unquote(url), *resolved]


def shows_url(page: Page, link: RenderedLink, shown: ShownUrl) -> bool:
    """Return whether a URL in the built HTML is a link's own URL, as the host rewrites it."""
    if link.kind != shown.kind or link.url == shown.url:
        return link.kind == shown.kind
    return not set(url_keys(page, link.url, link.syntax)).isdisjoint(url_keys(page, shown.url, BUILT))


def shows_exactly(page: Page, written: Sequence[RenderedLink], shown: Sequence[ShownUrl]) -> bool:
    """Return whether the HTML has these links and images in order, and no others except those that plugins add."""
    waiting = [link for link in reversed(written) if link.kind != "file"]
    for url in shown:
        while waiting and not shows_url(page, waiting[-1], url) and _may_be_empty(page, waiting[-1]):
            waiting.pop()
        if waiting and shows_url(page, waiting[-1], url):
            waiting.pop()
        elif not (url.kind == "file" or _is_added(url)):
            return False
    return all(_may_be_empty(page, link) for link in waiting)


def changed_urls(page: Page, written: Sequence[RenderedLink], shown: Sequence[ShownUrl]) -> dict[str, str]:
    """Return the new URL for each written one that the HTML has changed, if it has the same kinds in the same order."""
    shown = [url for url in shown if not _is_added(url)]
    if [link.kind for link in written] != [url.kind for url in shown]:
        return {}
    return {link.url: url.url for link, url in zip(written, shown, strict=True) if not shows_url(page, link, url)}


def as_in_source(page: Page, href: str, syntax: str) -> str:
    """Return a URL of the built HTML as the page's source would have to write it. Under MkDocs it is unchanged."""
    layout, file = page.provenance.layout, page.file
    if layout is None or layout.base_of(file, syntax) == layout.url_of(file) or href.startswith(("#", "?", "/")):
        return href
    target = layout.target(href, file, BUILT)
    return layout.written_as(target.url, file, syntax) + target.tail if target else href


def _is_added(url: ShownUrl) -> bool:
    return url.is_resolved_reference or any(map(_LIGHTBOX.match, url.classes))


def _may_be_empty(page: Page, link: RenderedLink) -> bool:
    """Return whether a link leads to the top of its own page. Zensical writes that as `href=""`, which is no URL."""
    layout = page.provenance.layout
    target = layout and layout.target(link.url, page.file, link.syntax)
    return bool(layout and target and not target.tail and same_page(target.url, layout.url_of(page.file)))
