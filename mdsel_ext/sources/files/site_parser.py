"""Parsing a page of a site together with the snippets and pages that it includes.

A `Source` is a page's lines of Markdown. An embed is a line that includes a block of another page. `EmbedParser`
documents the methods that embeds use.
"""

import os
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from threading import RLock

from markdown import Markdown

from mdsel_ext.dependencies import Dependencies
from mdsel_ext.embeds.expand import EmbedParser, Expander
from mdsel_ext.errors import MdselError
from mdsel_ext.files import decode
from mdsel_ext.model.page import LOOSE_FENCES, Page, Provenance, Rendering
from mdsel_ext.model.source import Source
from mdsel_ext.parsing.fences import guessed_fence_warnings
from mdsel_ext.parsing.parser import Parser
from mdsel_ext.parsing.reparse import ReparsedRendering
from mdsel_ext.selectors.lookup import is_embedded
from mdsel_ext.selectors.pins import pin_of
from mdsel_ext.site.hooks import read_hooks
from mdsel_ext.site.plugins import rewriting_plugins
from mdsel_ext.site.source_layout import SiteLayout
from mdsel_ext.sources.files.directives import directives_of
from mdsel_ext.sources.files.extensions import Extensions
from mdsel_ext.sources.files.provider import FileProvider
from mdsel_ext.sources.protocol import Entry
from mdsel_ext.text.front_matter import header_of

# Given a page's path in the docs folder, this returns a Markdown instance for the page.
MarkdownFactory = Callable[[str], Markdown]

_MAX_KEPT = 200  # The number of embedded pages that are kept for later pages to embed.
# A site's modules and the state of some extensions belong to the process, so one thread parses at a time.
_parsing = RLock()


class SiteParser(EmbedParser):
    """A parser for the pages that `files` provides, which also expands their snippets and embeds.

    It builds Markdown instances from the site's config, unless a running program supplies them through `build`. That
    program has already run the site's code, so snippets may then read any file. Embeds still stay in the project.

    It keeps the pages that it reads for embeds. Make a new parser once `files.watch` reports a change.
    """

    def __init__(self, files: FileProvider, words: str | None = None, build: MarkdownFactory | None = None) -> None:
        self.files, self.site, self.watch = files, files.site, files.watch
        self._words = words or files.site.words
        self._build = build
        self._extensions = Extensions(files.site, files.trust, files.watch)
        self._expander = Expander(self, files)
        # The parsers that are not in use, by folder. An embed needs a second parser while the first is busy.
        self._idle: dict[str, list[Parser]] = defaultdict(list)
        self._embedded: dict[str, tuple[Page, Dependencies]] = {}

    def parse(self, entry: Entry) -> tuple[Page, Dependencies]:
        """Parse a page, and return it with the files and settings that the result depends on."""
        dependencies = Dependencies(self.watch)
        dependencies.cacheable = entry.data is None  # Content that does not come from a file cannot be checked later.
        data = dependencies.read(entry.path, entry.display_path) if entry.data is None else entry.data
        text = decode(data, entry.display_path)
        try:
            with self._parser(entry.file) as parser:
                is_under_mkdocs = self.site.config_name is not None and self.site.host != "zensical"
                # MkDocs and the extension meta also accept plain `key: value` lines as front matter.
                header = header_of(text, key_values=is_under_mkdocs or parser.has_meta)
                source = Source.of_text(entry.namespace, entry.file, header, text[len(header) :])
                with self._extensions.running():
                    source = parser.expand_includes(source, dependencies, entry.prepared)
                source = self.expand_embeds(source, dependencies)
                page = self._parse(parser, source, dependencies)
        except MdselError as error:
            if error.file is None:
                error.file, error.message = entry.display_path, f"{entry.display_path}: {error.message}"
            raise
        dependencies.include(self._extensions.dependencies)
        if self._build is None:  # No build is running, so extensions may have been skipped and plugins have not run.
            directives = directives_of(page, self.site)
            warnings = [*self._extensions.warnings_for(bool(directives)), *page.source.warnings]
            page = page._replace(source=page.source._replace(warnings=warnings), directives=directives)
        return self._with_provenance(page), dependencies

    def expand_embeds(self, source: Source, dependencies: Dependencies) -> Source:
        """Return a source with its embeds expanded, and add the files that they read to `dependencies`."""
        with _parsing:
            if self._embedded and not self._expander.is_busy:
                # Between pages, prune the kept pages. One with a failed embed is dropped, because the embed may have
                # failed only as part of a cycle.
                kept = [(file, parsed) for file, parsed in self._embedded.items() if self.files.may_reuse(*parsed)]
                self._embedded = dict(kept[-_MAX_KEPT:])
            return self._expander.expand(source, dependencies)

    def parse_source(self, source: Source) -> Page:
        with self._parser(source.file) as parser:
            return self._with_provenance(self._parse(parser, source, Dependencies(self.watch)))

    def _parse(self, parser: Parser, source: Source, dependencies: Dependencies) -> Page:
        """Parse an expanded source. A fence that the parser rejects is accepted if a hook or plugin may rewrite it."""
        with self._extensions.running():
            fences = parser.rejected_fences(source) if self._may_have_rewriters else {}
            hooks = read_hooks(self.site, dependencies) if fences else []
            hooks = [hook for hook in hooks if hook.rewrites_markdown]
            page = parser.parse(source, dependencies, fences if hooks or rewriting_plugins(self.site) else {})
        if LOOSE_FENCES not in page.inline_rules:
            return page
        rejected = {source.lines[index] for index in fences}
        return page._replace(warnings=[*page.warnings, *guessed_fence_warnings(page, rejected, hooks)])

    @cached_property
    def _may_have_rewriters(self) -> bool:
        """Whether the site has hooks or plugins that may rewrite pages, and that have not run."""
        return self._build is None and bool(self.site.hooks or rewriting_plugins(self.site))

    def parse_edited(self, source: Source) -> Page:
        """Parse a page's Markdown after parts of it were replaced with Markdown that was converted from HTML.

        The converted headings end in `{#id}`, so that syntax is enabled even if the site does not use it.
        """
        with _parsing:
            with self._extensions.running():
                parser = self._new_parser(source.file, plain=True, with_ids=True)
            return self._with_provenance(self._parse(parser, source, Dependencies(self.watch)))

    def render(self, page: Page) -> Rendering:
        """Parse a page again with all of the site's formatting, and return its HTML rendering."""
        with _parsing, self._extensions.running():
            # If generated HTML was merged into the page's Markdown, render the Markdown that the author wrote.
            source = page.source_before_generation or page.source
            fences = {}
            if LOOSE_FENCES in page.inline_rules:
                with self._parser(page.file) as plain_parser:  # Unlike the other, it runs no custom fence's code.
                    fences = plain_parser.rejected_fences(source)
            parser = self._new_parser(page.file, plain=False, with_ids=source.has_made_ids)
            return ReparsedRendering(page, parser.parse(source, Dependencies(self.watch), fences))

    def _with_provenance(self, page: Page) -> Page:
        """Return the page with a way to render its HTML and to work out its site's URLs."""
        return page._replace(provenance=Provenance(self.render, SiteLayout(self.site)))

    @contextmanager
    def _parser(self, file: str) -> Iterator[Parser]:
        """Lend an idle parser that suits this page, or a new one. A parser is not reused after an exception."""
        with _parsing:
            may_vary_by_folder = self._build or self._extensions.vary_by_folder
            idle = self._idle[os.path.dirname(file) if may_vary_by_folder else ""]
            with self._extensions.running():
                parser = idle.pop() if idle else self._new_parser(file, plain=True)
                parser.reset()
            yield parser
            idle.append(parser)

    def _new_parser(self, file: str, plain: bool, with_ids: bool = False) -> Parser:
        """Build a parser for a page. A `plain` one is faster, but its HTML differs from the site's.

        `with_ids` adds the extension attr_list if the site lacks it.
        """
        snippet_boundary = None if self.files.trust or self._build else self.site.root  # None allows any file.
        md = (self._build or self._extensions.build)(file)
        if with_ids and "attr_list" not in md.treeprocessors:
            md.registerExtensions(["attr_list"], {})
        return Parser(md, self._words, snippet_boundary, plain)

    def has_attr_list(self, file: str) -> bool:
        with self._parser(file) as parser:
            return parser.has_attr_list

    def embedded(self, file: str, dependencies: Dependencies) -> Page:
        if converted := self.files.converted.get(file):
            return converted
        if file not in self._embedded:
            self._embedded[file] = self.parse(self.files.entry(file))
        page, page_dependencies = self._embedded[file]
        dependencies.include(page_dependencies)
        return page

    def files_with(self, pin: str) -> list[str]:
        return self._files_by_pin.get(pin, [])

    @cached_property
    def on_disk_parser(self) -> "SiteParser":
        """A parser for the files as they are on disk. Its embeds do not search other pages for a pin that has moved."""
        on_disk = FileProvider(self.site, self.watch, self.files.trust, self.files.can_trust)
        parser = SiteParser(on_disk, self._words, self._build)
        parser._files_by_pin = {}  # That search parses every page with this parser, so it would never end.
        parser._extensions = self._extensions
        return parser

    @cached_property
    def _files_by_pin(self) -> dict[str, list[str]]:
        """For each pin on the site, the files that have a block with that pin.

        A file that only embeds the block is listed only if no file has the block as its own.
        """
        # The inner dictionaries are ordered sets of files.
        originals: dict[str, dict[str, None]] = defaultdict(dict)
        copies: dict[str, dict[str, None]] = defaultdict(dict)
        for file in self.files.on_disk.values():
            try:
                page, _ = self.on_disk_parser.parse(self.on_disk_parser.files.entry(file))
            except MdselError:
                continue
            for block in page.blocks:
                files_by_pin = copies if is_embedded(page, block) else originals
                files_by_pin[pin_of(page, block)][file] = None
        return {pin: list(files) for pin, files in {**copies, **originals}.items()}
