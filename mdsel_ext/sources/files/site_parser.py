"""Parsing the pages of one docs folder, and serving them to each other's embeds."""

from __future__ import annotations

import os
from collections.abc import Collection

from mdsel_ext.embeds.expand import Expander
from mdsel_ext.errors import MdselError
from mdsel_ext.files import Watch, decode, is_inside, outside_project, read_bytes
from mdsel_ext.model.page import Page
from mdsel_ext.parsing.parser import Build, Parser
from mdsel_ext.sources.files.discovery import Discovery, Entry
from mdsel_ext.sources.files.extensions import Builder
from mdsel_ext.sources.site_config import Site
from mdsel_ext.text.hashing import digest
from mdsel_ext.text.urls import namespace_of

_MOST_KEPT = 200


class Shelf:
    """Pages are parsed as the site's settings say, or with instances from the `build` of a running host.

    A host has run the site's code already, so its snippets go where they like. Embeds stay in the project.
    """

    def __init__(self, site: Site, trust: bool = False, words: str | None = None, build: Build | None = None) -> None:
        self.layout = site.layout
        self.expander = Expander(self)
        self._site = site
        self._trust = trust
        self._build = build
        extensions = site.settings.get("extensions", {})
        self.words = words or site.settings.get("words", "cjk")
        self._by_page_folder = "'!relative', 'value': ''" in repr(extensions)
        self._parsers: dict[str, tuple[Parser, Builder]] = {}
        self._embedded: dict[str, Page] = {}
        self._files: dict[str, str] | None = None

    def parser(self, file: str) -> tuple[Parser, Builder]:
        folder = os.path.dirname(os.path.join(self._site.docs_dir, file)) if self._by_page_folder else ""
        if folder not in self._parsers:
            builder = Builder(self._site, self._trust, folder)
            confined = None if self._trust or self._build else self._site.root
            parser = Parser(self._build or builder, key_values=bool(self._site.settings), folder=confined)
            self._parsers[folder] = parser, builder
        return self._parsers[folder]

    def parse(self, entry: Entry, built_page: str | None = None) -> Page:
        data = read_bytes(entry.path, entry.shown) if entry.data is None else entry.data
        page = Page(entry.namespace, self.words)
        page.file, page.layout, page.cacheable = entry.file, self.layout, entry.data is None
        if entry.data is None:
            page.dependencies[entry.path] = digest(data)
        parser, builder = self.parser(entry.file)
        text = decode(data, entry.shown)
        try:
            parser.parse(page, text, self.expand, built_page)
        except MdselError as error:
            if error.file is None:
                error.file, error.message = entry.shown, f"{entry.shown}: {error.message}"
            raise
        page.warnings[:0] = builder.warnings
        page.dependencies.update(builder.dependencies)
        return page

    def expand(self, page: Page) -> None:
        if not self.expander.busy:
            self._files = None
            kept = [(file, kept) for file, kept in self._embedded.items() if kept.cacheable]
            self._embedded = dict(kept[-_MOST_KEPT:])
        self.expander.expand(page)

    def file_of(self, namespace: str, suffix: str) -> str | None:
        file = namespace + suffix
        path = os.path.join(self._site.docs_dir, file)
        if not self._trust and "\0" not in path and not is_inside(path, self._site.root):
            raise outside_project(f"The page {file}", can_trust=self._build is None)
        return file if os.path.isfile(path) else self._all_files().get(namespace)

    def namespaces(self) -> Collection[str]:
        return self._all_files()

    def _all_files(self) -> dict[str, str]:
        if self._files is None:
            entries = Discovery.of_site(self._site, self._trust).entries()
            self._files = {namespace: entry.file for namespace, entry in entries.items()}
        return self._files

    def embedded(self, file: str) -> Page:
        page = self._embedded.get(file)
        if page is None or not Watch().holds(page.dependencies):
            path = os.path.normpath(os.path.join(self._site.docs_dir, file))
            page = self._embedded[file] = self.parse(Entry(namespace_of(file), path, file, file, self._site))
        return page

    def outline(self, page: Page) -> Page:
        return self.parser(page.file)[0].outline(page)

    def has_attr_list(self, page: Page) -> bool:
        return self.parser(page.file)[0].has_attr_list()
