"""The functions for theme templates: `mdsel_excerpt`, `mdsel_words` and `mdsel_abstract`."""

import re
from collections.abc import Collection, Iterator
from typing import Any

from jinja2 import pass_context
from jinja2.runtime import Context
from markupsafe import Markup, escape
from mkdocs.plugins import get_plugin_logger

from mdsel_ext.dependencies import Dependencies
from mdsel_ext.errors import MdselError, SelectorNotFound
from mdsel_ext.excerpts.excerpt import ExcerptOptions, excerpt
from mdsel_ext.excerpts.word_pages import TRUNCATION_MARKER
from mdsel_ext.hosts.build_files import BuildFiles
from mdsel_ext.model.block import Block
from mdsel_ext.model.page import Page
from mdsel_ext.model.source import Source
from mdsel_ext.selectors.addresses import read_selector
from mdsel_ext.selectors.lookup import Match, OnePage, Pages, find, require
from mdsel_ext.selectors.old_pages import OldPage
from mdsel_ext.site.layout import ResolvedLink
from mdsel_ext.site.privacy import encryption_key_of, meta_of
from mdsel_ext.text.urls import namespace_of, relative

log = get_plugin_logger("mdsel")

_MORE = re.compile(r"<!--\s*more\s*-->")


class TemplateFunctions(Pages):
    """The template functions of one build, and the public pages that their selectors can reach.

    Each function's `page` argument is a MkDocs page. It defaults to the page being rendered.
    """

    def __init__(self, build: BuildFiles, files: Any) -> None:
        self._build = build
        self._files = {namespace_of(file.src_uri): file.src_uri for file in files.documentation_pages()}

    def get(self, namespace: str, file: str | None = None) -> Page | None:
        return self._public_page(self._files[namespace]) if namespace in self._files else None

    def namespaces(self) -> Collection[str]:
        return self._files

    def old_page(self, namespace: str) -> OldPage | None:
        return OldPage.named(namespace, self._build.redirects(), self._public_page)

    def stream(self) -> Iterator[Page]:
        return filter(None, map(self._public_page, self._files.values()))

    @pass_context
    def excerpt(
        self,
        context: Context,
        selector: str = "document",
        page: Any = None,
        max_words: int | None = None,
        format: str = "text",
    ) -> Markup:
        """Return an excerpt of the selector's first match, or nothing. Options in the selector override arguments."""
        for match in self._find(context, selector, page)[:1]:
            options = ExcerptOptions(max_words, format=format).overridden_by(read_selector(self, selector))
            return self._render(context, match.page, match.block, options)
        return Markup()

    @pass_context
    def words(self, context: Context, selector: str = "document", page: Any = None) -> int:
        """Return the total word count of the selector's matches, counting nested matches only once."""
        blocks = {match.block for match in self._find(context, selector, page)}
        outermost = (block for block in blocks if blocks.intersection(block.self_and_ancestors()) == {block})
        return sum(block.word_count for block in outermost)

    @pass_context
    def abstract(
        self, context: Context, page: Any = None, max_words: int | None = None, format: str = "text"
    ) -> Markup:
        """Return the content between the page's title and `<!-- more -->`, or else its first paragraph."""
        matches = self._find(context, "document", page)
        if not matches:
            return Markup()
        public_page, options = matches[0].page, ExcerptOptions(max_words, format=format)
        if introduction := _introduction(public_page):
            parsed = self._build.parser.parse_edited(introduction)
            return self._render(context, parsed, parsed.blocks[0], options)
        for paragraph in public_page.blocks_of("block:paragraph"):
            if paragraph.word_count and not paragraph.margins():  # Skip those in lists, quotes and admonitions.
                return self._render(context, public_page, paragraph, options)
        return Markup()

    def _public_page(self, file: str) -> Page | None:
        """Return a page as the site shows it, because templates put its text where anyone can read it.

        Return None if the page is missing or unreadable, if it has a password, or if its HTML hides its text.
        """
        build = self._build
        try:
            page = build.parser.embedded(file, Dependencies(build.watch)) if build.host_file(file) else None
            if page is None or encryption_key_of(build.site, meta_of(build.site, file, page.source.header)):
                return None
        except MdselError as error:
            log.warning(str(error))
            return None
        built_page = build.built_page(page)
        if built_page is None:
            return page
        return None if built_page.is_withheld else built_page.page

    def _find(self, context: Context, text: str, page: Any) -> list[Match]:
        """Return the matches of the selector `text`.

        One template serves every page, so a miss is logged as a warning only if the selector names its page.
        """
        try:
            selector = read_selector(self, text)
            if selector.namespace is not None:
                return require(self, selector)
        except MdselError as error:
            log.warning(f"{context.name}: {error}")
            return []
        page = page or context.get("page")
        current = self._public_page(page.file.src_uri) if page else None
        return find(OnePage(current), selector) if current else []

    def _render(self, context: Context, page: Page, block: Block, options: ExcerptOptions) -> Markup:
        """Return a block's excerpt as safe markup, with links relative to the page being rendered."""
        current, layout, is_html = context.get("page"), self._build.build_layout, options.format == "html"

        def href_of(target: ResolvedLink) -> str:
            url = relative(target.url, current.url) if current else layout.link_to(target.url, "")
            return url + target.tail

        options = options._replace(portable=options.portable or is_html)
        try:
            result = excerpt(page, block, options, layout.relocator(page.file, href_of))
        except SelectorNotFound:  # The selector asks for an excerpt page beyond the last.
            return Markup()
        content = result.content
        if result.truncated:
            content = content.replace(TRUNCATION_MARKER, "" if is_html else "…")
        # MkDocs does not turn on Jinja's autoescaping.
        return Markup(content) if is_html else escape(content)


def _introduction(page: Page) -> Source | None:
    """Return the source between the title and `<!-- more -->`, or None if the page has no such marker.

    The definitions that follow the marker are appended, so that references still resolve.
    """
    for last, line in enumerate(page.source.lines[: page.source.body_stop]):
        marker = _MORE.search(line)
        # Ignore a marker in a code block, maths or a table, and one in a code span (after an odd number of backticks).
        if marker and last not in page.verbatim_line_types and line.count("`", 0, marker.start()) % 2 == 0:
            break
    else:
        return None
    title = next(page.blocks_of("heading:h1"), None)
    first = 0
    if title and title.first < last:
        is_underlined = not page.source.lines[title.first].lstrip().startswith("#")
        first = title.first + (2 if is_underlined else 1)
    lines = [*page.source.lines[first:last], line[: marker.start()]]
    body_stop = len(lines)
    for definition in page.definitions:
        if definition.first > last:
            lines += ["", *page.source.lines[definition.first : definition.last + 1]]
    # `origins` has each line's number in the file, and 0 for the appended lines.
    origins = [*page.source.origins[first : last + 1], *[0] * (len(lines) - body_stop)]
    return Source(page.namespace, page.file, "", lines, origins, body_stop)
