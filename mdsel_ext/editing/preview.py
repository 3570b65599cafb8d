"""Parsing a site's pages as they would be after a change that has not been written."""

import os
from collections.abc import Collection, Mapping

from mdsel_ext.dependencies import Dependencies, Watch
from mdsel_ext.model.page import Page
from mdsel_ext.site.config import SiteConfig
from mdsel_ext.site.layout import Layout
from mdsel_ext.site.source_layout import SiteLayout
from mdsel_ext.sources.files.site_parser import SiteParser
from mdsel_ext.sources.files.source import ReadOptions
from mdsel_ext.sources.protocol import Entry
from mdsel_ext.text.urls import namespace_of


class Preview(SiteParser):
    """`texts` has new contents, and `moves` new names. Both go by the files' present paths from the docs folder."""

    def __init__(
        self, site: SiteConfig, reading: ReadOptions, texts: Mapping[str, bytes], moves: Mapping[str, str] | None = None
    ) -> None:
        super().__init__(site, Watch(), reading.trust, reading.words)
        self._texts = texts
        self._moves = moves or {}
        self._old_names = {new: old for old, new in self._moves.items()}

    def page(self, file: str) -> Page:
        """By its present name."""
        return self.embedded(self._moves.get(file, file), Dependencies(self.watch))

    def parse_file(self, file: str) -> tuple[Page, Dependencies]:
        old = self._old_names.get(file, file)
        path = os.path.normpath(os.path.join(self.site.docs_dir, old))
        page, dependencies = self.parse(Entry(namespace_of(file), path, file, file, self.site, self._texts.get(old)))
        # It is kept for as long as this rehearsal lasts, unless an embed of its own failed.
        dependencies.cacheable = not any(embed.error for embed in page.source.embeds)
        return page, dependencies

    def file_of(self, namespace: str, suffix: str, dependencies: Dependencies) -> str | None:
        if namespace + suffix in self._old_names:
            return namespace + suffix
        file = super().file_of(namespace, suffix, dependencies)
        moved = next((new for new in self._old_names if namespace_of(new) == namespace), None)
        return moved if file is None or file in self._moves else file

    def namespaces(self) -> Collection[str]:
        return {namespace_of(self._moves.get(file, file)) for file in self._files.values()}

    def layout(self, dependencies: Dependencies) -> Layout:
        def is_file(path: str) -> bool:
            file = os.path.relpath(path, self.site.docs_dir).replace(os.sep, "/")
            return file in self._old_names or (file not in self._moves and dependencies.is_file(path))

        return SiteLayout(self.site, is_file)
