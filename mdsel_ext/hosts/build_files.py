"""The file provider for a running build, from which embeds and template functions get their pages."""

import os
from collections.abc import Collection
from functools import partial
from typing import Any

from mdsel_ext.dependencies import Dependencies, InputWatch
from mdsel_ext.errors import MdselError
from mdsel_ext.hosts.config import markdown_like, site_of
from mdsel_ext.hosts.counterparts import counterparts_in, evaluated_template
from mdsel_ext.hosts.mkdocs.conversion_order import ConversionOrder
from mdsel_ext.hosts.mkdocs.layout import BuildLayout
from mdsel_ext.hosts.mkdocs.upstream import prepared_markdown
from mdsel_ext.model.page import Page
from mdsel_ext.publish.built_page import BuiltPage
from mdsel_ext.selectors.lookup import Match, OnePage, find
from mdsel_ext.selectors.syntax import Selector
from mdsel_ext.site.layout import Layout
from mdsel_ext.site.plugins import templating_plugins
from mdsel_ext.site.privacy import TEMPLATE, has_branches
from mdsel_ext.site.source_layout import SiteLayout
from mdsel_ext.sources.files.provider import FileProvider
from mdsel_ext.sources.files.site_parser import SiteParser
from mdsel_ext.sources.protocol import Entry
from mdsel_ext.text.urls import namespace_of


class BuildFiles(FileProvider):
    """The files of a running build, with the `parser` that reads them.

    The host is MkDocs, ProperDocs or Zensical. A page that it has converted is used as it is. Any other page is parsed
    from the latest text that the host has. A page is "prepared" once the host's plugins have processed its Markdown.

    `config` is the host's config object, and `files` is MkDocs' list of files, or None under Zensical. `words` is the
    way to count words. Only a build with the plugin has an `order`.
    """

    comment = "<!-- -->"  # Embeds empty their HTML comments.

    def __init__(self, config: Any, files: Any, words: str, order: ConversionOrder | None = None) -> None:
        super().__init__(site_of(config), InputWatch(), can_trust=False)
        self.parser = SiteParser(self, words, partial(markdown_like, config))
        self.build_layout = BuildLayout(self.site, files) if files is not None else SiteLayout(self.site)
        self.extended_late: set[str] = set()  # The pages that got more content after the theme was applied.
        self._host_files = files
        self._order = order
        self._unprepared: set[str] = set()  # Files that were parsed without the host's plugins having run on them.
        self._built_pages: dict[str, tuple[str, BuiltPage]] = {}  # Each with the HTML that it was made from.

    def keep(self, page: Page) -> None:
        """Record a page that the host has converted, unless a plugin only rendered it again for its own use."""
        if self._order is None or self._order.is_converting(page.file):
            self.converted[page.file] = self.without_tree(page)

    def without_tree(self, page: Page) -> Page:
        """Return a copy of the page without the element tree of the host's conversion, to save memory.

        That tree keeps its whole Markdown instance alive. The copy parses its source again when it needs HTML. A page
        with generated content, such as an API reference, keeps the tree, because parsing would not reproduce it.
        """
        render = page.provenance.render if page.has_generated_content else self.parser.render
        return page._replace(provenance=page.provenance._replace(render=render))

    def host_file(self, file: str) -> Any:
        """Return MkDocs' File object for a path in the docs folder, or None if there is none."""
        return self._host_files.src_uris.get(file) if self._host_files is not None else None

    def layout(self, dependencies: Dependencies) -> Layout:
        return self.build_layout

    def namespaces(self) -> Collection[str]:
        return {*super().namespaces(), *self._host_pages()}

    def file_of(self, namespace: str, suffix: str, dependencies: Dependencies) -> str | None:
        if self.host_file(namespace + suffix):
            return namespace + suffix
        return super().file_of(namespace, suffix, dependencies) or self._host_pages().get(namespace)

    def _host_pages(self) -> dict[str, str]:
        """Return the file of each page that MkDocs knows, including generated pages, by namespace."""
        files = self._host_files.documentation_pages() if self._host_files is not None else ()
        return {namespace_of(file.src_uri): file.src_uri for file in files}

    def entry(self, file: str) -> Entry:
        """Return what the parser needs to read a page, with the host's content and its prepared Markdown, if any.

        If the page's turn in the build has not come, this prepares it early where possible.
        """
        entry = super().entry(file)
        if (host_file := self.host_file(file)) is not None:
            if self._order:
                self._order.prepare(host_file)
            path = host_file.abs_src_path or ""
            entry = entry._replace(path=path, data=host_file.content_bytes, prepared=prepared_markdown(host_file))
        if entry.prepared is None:
            self._unprepared.add(file)
        return entry

    def find_pin_on_disk(self, selector: Selector) -> list[Match]:
        """Find a pinned block in the files on disk, and return what the build's plugins have turned it into.

        A pin that was computed from the sources no longer matches once a plugin has rewritten its block. The page that
        the selector names is tried first. The list is empty if the block or its counterpart is not found.
        """
        dependencies = Dependencies(self.watch)
        named_path = os.path.join(self.site.docs_dir, selector.file or f"{selector.namespace}.md")
        files = self.parser.files_with(selector.pin or "")
        for file in sorted(files, key=lambda file: os.path.join(self.site.docs_dir, file) != named_path):
            disk_page = self.parser.on_disk_parser.embedded(file, dependencies)
            for match in find(OnePage(disk_page), selector._replace(namespace=disk_page.namespace)):
                build_page = self.parser.embedded(file, dependencies)
                counterparts = evaluated_template(match, build_page) or counterparts_in(match, build_page)
                moved = match.moved or disk_page.namespace != selector.namespace
                return [counterpart._replace(moved=moved) for counterpart in counterparts]
        return []

    def embeddable(self, match: Match, embedding_page: Page, dependencies: Dependencies) -> list[Match]:
        """Return the match, or the blocks that its built page shows in its place.

        Raise WITHHELD if the built page hides it, or if it may be a template that has not been evaluated.
        """
        super().embeddable(match, embedding_page, dependencies)  # This checks the page's password.
        page, block = match.page, match.block
        if page.file in self._unprepared and page is not self.converted.get(page.file) and page is not embedding_page:
            self._refuse_template(match)
        built_page = self.built_page(page)
        if built_page is None or not built_page.changes(block):
            return [match]
        counterparts = [] if built_page.is_withheld else counterparts_in(match, built_page.page)
        if not counterparts:
            raise MdselError(
                "WITHHELD",
                f"Cannot embed {block.path}, because the built page {page.file} does not show it. A plugin or hook may "
                "have removed it, and mdsel does not publish hidden text. Remove the embed, or select other content.",
            )
        return counterparts

    def built_page(self, page: Page) -> BuiltPage | None:
        """Pair a page with the HTML that MkDocs has for it so far. Return None if it has not been converted."""
        host_file = self.host_file(page.file)
        content = getattr(getattr(host_file, "page", None), "content", None)
        if content is None or page is not self.converted.get(page.file):
            return None
        if self._built_pages.get(page.file, (None,))[0] != content:
            self._built_pages[page.file] = content, BuiltPage(page, content, self.parser.parse_edited, content)
        return self._built_pages[page.file][1]

    def _refuse_template(self, match: Match) -> None:
        """Raise WITHHELD if the match may contain template code that a plugin would have evaluated."""
        page, plugins = match.page, templating_plugins(self.site)
        if plugins and (has_branches("\n".join(page.source.lines)) or TEMPLATE.search(page.markdown_of(match.block))):
            message = (
                f"{page.file} may be a template for {plugins[0]}, and this build has no evaluated text for it. "
                "To embed the file, use the mdsel plugin under MkDocs, and include the file in the build."
            )
            raise MdselError("WITHHELD", message)
