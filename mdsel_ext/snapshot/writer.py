"""Producing a snapshot's entry in `mdsel.json`, and the JSON file for each page."""

import json
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from mdsel_ext.errors import MdselError
from mdsel_ext.model.page import BuiltLink, Page
from mdsel_ext.site.config import SiteConfig
from mdsel_ext.site.extensions import DEFAULT_EXTENSIONS
from mdsel_ext.site.layout import Layout
from mdsel_ext.snapshot.extensions import portable_extensions
from mdsel_ext.snapshot.format import SNAPSHOT_FORMAT
from mdsel_ext.snapshot.links_format import to_stored_links
from mdsel_ext.snapshot.page_format import to_stored
from mdsel_ext.snapshot.public_page import public_page
from mdsel_ext.snapshot.rendering import stored_rendering
from mdsel_ext.text.margins import MARGIN_CHARS
from mdsel_ext.text.urls import MARKDOWN

# How a block of each type starts when a known extension produces it.
_KNOWN_STARTS = {
    "block:html": ("<",),
    "block:other": ("[TOC]", "---", "***", "___"),
    "block:admonition": ("!!!", "???", "///"),
    "block:tab": ("===", "///"),
}


def head(site: SiteConfig, layout: Layout, folder: str) -> dict[str, Any]:
    """Return the `snapshot` object of `mdsel.json`, with the settings that apply to every page.

    `folder` is the folder of `mdsel.json` in the built site: "", or a language's folder such as `fr/`.
    """
    return {
        "format": SNAPSHOT_FORMAT,
        "site_url": layout.site_url,
        "folder": folder,
        "absolute_links": layout.absolute_links,
        "host": site.host or "mkdocs",
        "extensions": portable_extensions(DEFAULT_EXTENSIONS if site.extensions is None else site.extensions),
    }


def page_json(
    page: Page, layout: Layout, title: str, has_other_extensions: bool = False, shows_tags: bool = False
) -> str:
    """Return the JSON text that stores a page.

    The page's HTML is included if mdsel could not render it again from the snapshot. That applies to a page with
    generated content, such as an API reference. If the site `has_other_extensions` than those that mdsel knows, it
    also applies to a page that seems to use their syntax. `title` and `shows_tags` are passed to `public_page`.
    """
    public = public_page(page, title, shows_tags)
    stored = to_stored(public, layout.url_of(page.file), _linked_files(page, layout))
    if page.has_generated_content or (has_other_extensions and _has_other_syntax(page)):
        with suppress(MdselError):  # A reader that renders the page will get the same error.
            stored.update(stored_rendering(page))
    return json.dumps(stored, ensure_ascii=False, check_circular=False, separators=(",", ":"))


def links_json(page: Page, built: Sequence[BuiltLink] | None) -> str:
    """Return the JSON text that stores a page's links, with the verdicts on them if the site was built."""
    return json.dumps(to_stored_links(page.rendered_links or (), built), ensure_ascii=False, separators=(",", ":"))


def _has_other_syntax(page: Page) -> bool:
    """Return whether any block starts with syntax that no known extension uses for a block of its type."""
    return any(
        not page.source.lines[block.first].lstrip(MARGIN_CHARS).startswith(starts)
        for type, starts in _KNOWN_STARTS.items()
        for block in page.blocks_of(type)
    )


def _linked_files(page: Page, layout: Layout) -> dict[str, str]:
    """Return the URL of each of the site's files that the page links to, by the file's path."""
    unique_urls = dict.fromkeys(link.url for link in page.rendered_links or () if not link.url.startswith("#"))
    targets = (layout.target(url, page.file, MARKDOWN) for url in unique_urls if "://" not in url.partition("#")[0])
    return {
        target.named: target.url for target in targets if target and target.file and layout.site_contains(target.file)
    }
