"""The one owner of "parse this page of a site, and the pages that it embeds"."""

import os
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from functools import cached_property
from threading import RLock

from markdown import Markdown

from mdsel_ext.dependencies import Dependencies, Watch
from mdsel_ext.embeds.expand import EmbedSource, Expander
from mdsel_ext.errors import MdselError
from mdsel_ext.files import decode, is_inside, outside_project, relative_path
from mdsel_ext.model.page import Page, Provenance, Rendering
from mdsel_ext.model.source import Source
from mdsel_ext.parsing.parser import Parser
from mdsel_ext.parsing.reparse import ReparsedRendering
from mdsel_ext.selectors.lookup import Match, is_copy
from mdsel_ext.selectors.pins import pin_of
from mdsel_ext.selectors.syntax import Selector
from mdsel_ext.site.config import SiteConfig
from mdsel_ext.site.layout import Layout
from mdsel_ext.site.privacy import lock_of, meta_of
from mdsel_ext.site.source_layout import SiteLayout
from mdsel_ext.sources.files.directives import directives_of
from mdsel_ext.sources.files.discovery import pages_of_site
from mdsel_ext.sources.files.extensions import Extensions
from mdsel_ext.sources.protocol import Entry
from mdsel_ext.text.front_matter import header_of
from mdsel_ext.text.urls import namespace_of

# Makes a Markdown instance for the page at this path in the docs folder.
MarkdownFactory = Callable[[str], Markdown]

_MOST_KEPT = 200
# A site's modules and the state of some extensions belong to the process, so one thread parses at a time.
_parsing = RLock()


class SiteParser(EmbedSource):
    """Pages are parsed as the site's config says, or with instances from the `build` of a running program.

    That program has run the site's code already, so its snippets go where they like. Embeds stay in the project.
    What it has read for embeds it keeps, so it is good only until `watch` has changed.
    """

    comment: str | None = None

    def __init__(
        self,
        site: SiteConfig,
        watch: Watch,
        trust: bool = False,
        words: str | None = None,
        build: MarkdownFactory | None = None,
    ) -> None:
        self.site = site
        self.watch = watch
        self._trust = trust
        self._words = words or site.words
        self._build = build
        self._extensions = Extensions(site, trust, watch)
        self._expander = Expander(self)
        # By the folder that they are for. A page that embeds another needs a second while the first is busy.
        self._idle: dict[str, list[Parser]] = defaultdict(list)
        self._embedded: dict[str, tuple[Page, Dependencies]] = {}
        self._files_by_pin: dict[str, list[str]] | None = None

    def parse(self, entry: Entry, prepared: str | None = None) -> tuple[Page, Dependencies]:
        """`prepared` is what a host's plugins have made of its Markdown."""
        dependencies = Dependencies(self.watch)
        dependencies.cacheable = entry.data is None
        text = decode(
            dependencies.read(entry.path, entry.display_path) if entry.data is None else entry.data, entry.display_path
        )
        try:
            with self._parser(entry.file) as parser:
                is_under_mkdocs = self.site.config_name is not None and self.site.host != "zensical"
                header = header_of(text, is_under_mkdocs or parser.has_meta)
                source = Source.of_text(entry.namespace, entry.file, header, text[len(header) :])
                with self._extensions.running():
                    source = parser.expand_includes(source, dependencies, prepared)
                source = self.expand_embeds(source, dependencies)
                with self._extensions.running():
                    page = parser.parse(source, dependencies)
        except MdselError as error:
            if error.file is None:
                error.file, error.message = entry.display_path, f"{entry.display_path}: {error.message}"
            raise
        dependencies.include(self._extensions.dependencies)
        if self._build is None:
            directives = directives_of(page, self.site)
            warnings = [*self._extensions.warnings_for(bool(directives)), *page.source.warnings]
            page = page._replace(source=page.source._replace(warnings=warnings), directives=directives)
        return self._supplied(page), dependencies

    def expand_embeds(self, source: Source, dependencies: Dependencies) -> Source:
        with _parsing:
            if self._embedded and not self._expander.is_busy:
                # A page with an embed that failed may have failed only as part of a cycle.
                kept = [(file, kept) for file, kept in self._embedded.items() if kept[1].cacheable]
                self._embedded = dict(kept[-_MOST_KEPT:])
            return self._expander.expand(source, dependencies)

    def parse_source(self, source: Source) -> Page:
        with self._parser(source.file) as parser, self._extensions.running():
            return self._supplied(parser.parse(source, Dependencies(self.watch)))

    def parse_file(self, file: str) -> tuple[Page, Dependencies]:
        path = os.path.normpath(os.path.join(self.site.docs_dir, file))
        return self.parse(Entry(namespace_of(file), path, file, file, self.site))

    def parse_edited(self, source: Source) -> Page:
        """Of a source with Markdown that was made from HTML, whose headings keep their ids on any site."""
        with _parsing, self._extensions.running():
            parser = self._new_parser(source.file, plain=True, with_ids=True)
            return self._supplied(parser.parse(source, Dependencies(self.watch)))

    def render(self, page: Page) -> Rendering:
        with _parsing, self._extensions.running():
            source = page.before_generation or page.source
            parser = self._new_parser(page.file, plain=False, with_ids=source.has_made_ids)
            return ReparsedRendering(page, parser.parse(source, Dependencies(self.watch)))

    def _supplied(self, page: Page) -> Page:
        return page._replace(provenance=Provenance(self.render, SiteLayout(self.site)))

    @contextmanager
    def _parser(self, file: str) -> Iterator[Parser]:
        """One that raised is not used again."""
        with _parsing:
            idle = self._idle[os.path.dirname(file) if self._build or self._extensions.vary_by_folder else ""]
            with self._extensions.running():
                parser = idle.pop() if idle else self._new_parser(file, plain=True)
                parser.reset()
            yield parser
            idle.append(parser)

    def _new_parser(self, file: str, plain: bool, with_ids: bool = False) -> Parser:
        folder = None if self._trust or self._build else self.site.root
        md = (self._build or self._extensions.build)(file)
        if with_ids and "attr_list" not in md.treeprocessors:
            md.registerExtensions(["attr_list"], {})
        return Parser(md, self._words, folder, plain)

    # The rest is the docs folder, as embeds see it.

    def layout(self, dependencies: Dependencies) -> Layout:
        return SiteLayout(self.site, dependencies.is_file)

    def has_attr_list(self, file: str) -> bool:
        with self._parser(file) as parser:
            return parser.has_attr_list

    def namespaces(self) -> Collection[str]:
        return self._files

    def file_of(self, namespace: str, suffix: str, dependencies: Dependencies) -> str | None:
        file = namespace + suffix
        path = os.path.join(self.site.docs_dir, file)
        is_there = dependencies.is_file(path)
        if not self._trust and "\0" not in path and not is_inside(path, self.site.root):
            raise outside_project(f"The page {file}", can_trust=self._build is None)
        if is_there:
            return file
        dependencies.cacheable = False  # Any new page could change the answer.
        return self._files.get(namespace)

    def file_in_project(self, file: str, dependencies: Dependencies) -> str | None:
        path = self.site.path_in_project(file)
        return relative_path(path, self.site.docs_dir) if path and dependencies.is_file(path) else None

    def embedded(self, file: str, dependencies: Dependencies) -> Page:
        if file not in self._embedded:
            self._embedded[file] = self.parse_file(file)
        page, its_own = self._embedded[file]
        dependencies.include(its_own)
        return page

    def files_with(self, pin: str) -> list[str]:
        if self._files_by_pin is None:
            self._files_by_pin = self._index_pins()
        return self._files_by_pin.get(pin, [])

    def pinned_as_written(self, selector: Selector) -> list[Match]:
        return []

    def embeddable(self, match: Match, host: Page, dependencies: Dependencies) -> list[Match]:
        def lock(page: Page) -> str | None:
            return lock_of(self.site, meta_of(self.site, page.file, page.source.header, dependencies))

        if self.site.config_name and lock(match.page) not in (None, lock(host)):
            raise MdselError(
                "WITHHELD", f"{match.page.file} has a password that this page lacks, so it is not embedded."
            )
        return [match]

    @cached_property
    def written_pages(self) -> "SiteParser":
        """A parser of the files as they are, whose own embeds look for no content on other pages."""
        parser = SiteParser(self.site, self.watch, self._trust, self._words, self._build)
        parser._files_by_pin, parser._extensions = {}, self._extensions
        return parser

    def _index_pins(self) -> dict[str, list[str]]:
        originals: dict[str, dict[str, None]] = defaultdict(dict)
        copies: dict[str, dict[str, None]] = defaultdict(dict)
        for file in self._files.values():
            try:
                page, _ = self.written_pages.parse_file(file)
            except MdselError:
                continue
            for block in page.blocks:
                (copies if is_copy(page, block) else originals)[pin_of(page, block)][file] = None
        return {pin: list(files) for pin, files in {**copies, **originals}.items()}

    @cached_property
    def _files(self) -> dict[str, str]:
        return {entry.namespace: entry.file for entry in pages_of_site(self.site, self.watch, self._trust)}
