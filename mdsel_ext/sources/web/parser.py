"""Parsing the pages that were downloaded from a site. `PageParser` documents the methods."""

import os

from mdsel_ext.dependencies import Dependencies, InputWatch
from mdsel_ext.errors import MdselError
from mdsel_ext.files import decode, file_error
from mdsel_ext.model.page import Page, Rendering
from mdsel_ext.model.source import Source
from mdsel_ext.parsing.html.extensions import HTML_EXTENSIONS
from mdsel_ext.site.config import SiteConfig
from mdsel_ext.sources.files.parsers import PageParser, SiteParsers
from mdsel_ext.sources.protocol import Entry
from mdsel_ext.text.front_matter import header_of

# The settings for each kind of page. They name no project folder, so no local file can be found for a page.
AS_MARKDOWN = SiteConfig.of_folder(os.devnull)
AS_ON_GITHUB = SiteConfig.of_repository(os.devnull)
AS_HTML = AS_MARKDOWN._replace(config_name="the settings for HTML", extensions=HTML_EXTENSIONS)


class DownloadParsers(SiteParsers):
    """A parser for each kind of downloaded page. An entry's `data` is the page, in UTF-8."""

    def _new_parser(self, site: SiteConfig) -> PageParser:
        return super()._new_parser(site) if site.is_repository else _DownloadParser(site, self.watch, self.words)


class _DownloadParser:
    """The parser of downloaded Markdown or HTML. It expands no snippets and no embeds."""

    def __init__(self, site: SiteConfig, watch: InputWatch, words: str | None) -> None:
        from mdsel_ext.sources.files.provider import FileProvider
        from mdsel_ext.sources.files.site_parser import SiteParser

        self._parser = SiteParser(FileProvider(site, watch), words)

    def parse(self, entry: Entry) -> tuple[Page, Dependencies]:
        text = decode(entry.data or b"", entry.display_path)
        try:
            if entry.site.key == AS_HTML.key:
                from mdsel_ext.parsing.html.page import parse_html_page

                page = parse_html_page(text, entry.namespace, entry.file, self._parser.parse_source)
            else:
                header = header_of(text, key_values=False)
                source = Source.of_text(entry.namespace, entry.file, header, text[len(header) :])
                page = self._parser.parse_source(source)
        except MdselError as error:
            raise file_error(error.code, entry.display_path, error.message) from None
        return page, Dependencies(self._parser.watch)

    def parse_edited(self, source: Source) -> Page:
        return self._parser.parse_edited(source)

    def render(self, page: Page) -> Rendering:
        return self._parser.render(page)
