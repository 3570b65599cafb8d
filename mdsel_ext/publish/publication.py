"""The one place that decides which pages are published, for the plugin, for Zensical and for `mdsel export`."""

import os
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from mdsel_ext.files import decode, read_bytes
from mdsel_ext.model.page import Page
from mdsel_ext.publish.built_page import BuiltPage
from mdsel_ext.publish.output import Output
from mdsel_ext.publish.publisher import OnPage, Publisher, PublishResult
from mdsel_ext.site.config import SiteConfig
from mdsel_ext.site.layout import Layout
from mdsel_ext.site.navigation import listing
from mdsel_ext.site.plugins import may_be_view, templating_plugins
from mdsel_ext.site.privacy import encryption_key_of, has_branches, opts_out


class Publication:
    """A collector of a site's public pages, which then writes the published files.

    `options` are those of the plugin. `report` is called with the file and the reason for each page that is left out,
    unless the page's front matter or the option `exclude` asked for that.
    """

    def __init__(self, site: SiteConfig, options: Mapping[str, Any], report: Callable[[str, str], None]) -> None:
        self._site, self._options, self._report = site, options, report
        self.metas: dict[str, Mapping[str, Any]] = {}  # The front matter of each accepted page, by file.
        self._kept: set[str] = set()  # The accepted pages that stay as the previous run published them.

    def add(self, file: str, meta: Mapping[str, Any], page: Page | BuiltPage | None) -> bool:
        """Accept a page unless it is private, and return whether it was accepted.

        `meta` is the page's front matter. As `page`, pass a BuiltPage where the site's HTML exists, since that shows
        what is public. Pass None to keep what the previous run published for this file.
        """
        if opts_out(self._options, file, meta) or (isinstance(page, BuiltPage) and self._is_empty_view(page.original)):
            return False
        if page is None:
            self._kept.add(file)
        elif reason := self._why_private(page, meta):
            self._report(file, reason)
            return False
        self.metas[file] = meta
        return True

    def write(
        self,
        nav: Any,
        layout: Layout,
        output: Output,
        load: Callable[[list[str]], Iterator[Page | BuiltPage]],
        on_page: OnPage | None = None,
    ) -> PublishResult:
        """Publish the accepted pages in the order of `nav`. `load` yields the pages of the files that it is given."""
        listed = listing(nav, self.metas)
        pages = load([item.file for item in listed if item.file not in self._kept])
        return Publisher(self._site, layout, self._options, listed, output, on_page).publish(pages, self._kept)

    def _why_private(self, page: Page | BuiltPage, meta: Mapping[str, Any]) -> str | None:
        """Return the reason not to publish a page, or None if there is none."""
        if isinstance(page, BuiltPage):
            return "its built HTML does not show its text" if page.is_withheld else None
        if encryption_key_of(self._site, meta):
            return "it has a password"
        if (plugins := templating_plugins(self._site)) and self._has_branches(page):
            return f"it may be a template for {plugins[0]}, which did not run. Run `mdsel build` to publish it"
        return None

    def _is_empty_view(self, page: Page) -> bool:
        """Return whether a plugin generated a page that has only a title, and that the theme fills with other pages."""
        return may_be_view(self._site, page.file) and all(block.is_section for block in page.blocks[1:])

    def _has_branches(self, page: Page) -> bool:
        """Return whether a page, or one that it embeds, has template tags that may hide some of its text."""
        paths = {os.path.join(self._site.docs_dir, file) for embed in page.source.embeds for file in embed.files}
        embedded_texts = [decode(read_bytes(path, path), path) for path in paths]
        return any(map(has_branches, ["\n".join(page.source.lines), *embedded_texts]))


def not_published(path: str, reason: str) -> str:
    """Return the message for a page that is left out."""
    return f"{path} is not published, because {reason}."
