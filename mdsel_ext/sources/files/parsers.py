"""Choosing the parser for each page, and turning the result into a record.

A record is a parsed page as compressed JSON, which is the form that the cache stores. Each dialect's parser is imported
only when a page needs it.
"""

from contextlib import suppress
from typing import NamedTuple, Protocol, Self

from mdsel_ext.dependencies import Dependencies, InputStates, InputWatch
from mdsel_ext.disk import DISK, Disk
from mdsel_ext.errors import MdselError
from mdsel_ext.model.page import Page, Rendering
from mdsel_ext.model.record import to_record
from mdsel_ext.model.source import Source
from mdsel_ext.site.config import GITHUB, SiteConfig
from mdsel_ext.sources.cache import pack
from mdsel_ext.sources.files.readings import compared, has_own_syntax
from mdsel_ext.sources.protocol import Entry, as_on_github


class PageParser(Protocol):
    """The parser of one site's pages, in the site's dialect."""

    def parse(self, entry: Entry) -> tuple[Page, Dependencies]:
        """Parse a page, and return it with the files and settings that the result depends on."""

    def parse_edited(self, source: Source) -> Page:
        """Parse a page's Markdown after parts of it were replaced."""

    def render(self, page: Page) -> Rendering:
        """Parse a page again, and return its HTML rendering."""


class ParseResult(NamedTuple):
    """The outcome of parsing one page, in a form that a worker process can return."""

    record_or_error: bytes | MdselError
    cache_inputs: InputStates | None  # The files that the page depends on, or None if it is not cacheable.
    new_inputs: InputStates  # All files that the parsing process has first looked at since its last result.
    record_on_github: bytes | None = None  # GitHub's reading, if the page was compared with that.


class SiteParsers:
    """A parser for each site, created on first use."""

    def __init__(self, trust: bool, words: str | None, disk: Disk = DISK) -> None:
        self.trust = trust
        self.words = words
        self.watch = InputWatch(disk)
        self._parsers: dict[object, PageParser] = {}

    def unused_copy(self) -> Self:
        """Return parsers with the same settings that have parsed nothing, and so can be sent to another process."""
        return type(self)(self.trust, self.words, self.watch.disk)

    def of(self, site: SiteConfig) -> PageParser:
        """Return the parser for a site."""
        if site.key not in self._parsers:
            self._parsers.setdefault(site.key, self._new_parser(site))
        return self._parsers[site.key]

    def _new_parser(self, site: SiteConfig) -> PageParser:
        if site.dialect == GITHUB:
            from mdsel_ext.sources.files.github_parser import GitHubParser

            return GitHubParser(self.watch, self.words or site.words)
        from mdsel_ext.sources.files.provider import FileProvider
        from mdsel_ext.sources.files.site_parser import SiteParser

        return SiteParser(FileProvider(site, self.watch, self.trust), self.words)

    def parse(self, entry: Entry) -> ParseResult:
        """Parse a page into a record. An MdselError is returned in the result, not raised."""
        try:
            page, dependencies = self.of(entry.site).parse(entry)
        except MdselError as error:
            return ParseResult(error, None, self.watch.take_new_inputs())
        record_on_github = None
        if entry.is_compared and not has_own_syntax(page):
            with suppress(MdselError):  # The page is over a limit as GitHub reads it, so there is nothing to suggest.
                other_entry = as_on_github(entry)
                other, _ = self.of(other_entry.site).parse(other_entry)
                page = compared(page, other)
                record_on_github = pack(to_record(other))
        inputs = dependencies.inputs if dependencies.cacheable else None
        return ParseResult(pack(to_record(page)), inputs, self.watch.take_new_inputs(), record_on_github)
