"""Parsing a site's pages as they would be after a change that has not been written."""

from collections.abc import Collection, Mapping

from mdsel_ext.dependencies import Dependencies, InputWatch
from mdsel_ext.files import relative_path
from mdsel_ext.model.page import Page
from mdsel_ext.site.config import SiteConfig
from mdsel_ext.site.layout import Layout
from mdsel_ext.site.source_layout import SiteLayout
from mdsel_ext.sources.files.provider import FileProvider
from mdsel_ext.sources.files.site_parser import SiteParser
from mdsel_ext.sources.files.source import ReadOptions
from mdsel_ext.sources.protocol import Entry
from mdsel_ext.text.urls import namespace_of


class PendingFiles(FileProvider):
    """A site's files as they would be after a change.

    `texts` has the new content of files, and `moves` has their new paths. The keys of both are the current paths,
    relative to the docs folder. The methods override those of `FileProvider`, and accept and return the new paths.
    """

    def __init__(self, site: SiteConfig, trust: bool, texts: Mapping[str, bytes], moves: Mapping[str, str]) -> None:
        super().__init__(site, InputWatch(), trust)
        self._texts, self._moves = texts, moves
        self._old_names = {new: old for old, new in moves.items()}

    def entry(self, file: str) -> Entry:
        old = self._old_names.get(file, file)
        return super().entry(file)._replace(path=super().entry(old).path, data=self._texts.get(old))

    def may_reuse(self, page: Page, dependencies: Dependencies) -> bool:
        # These files never change, so a page stays valid, unless an embed failed: a cycle may have been the only cause.
        return not any(embed.error for embed in page.source.embeds)

    def file_of(self, namespace: str, suffix: str, dependencies: Dependencies) -> str | None:
        """Return the file that would have this namespace (a page's name in selectors), preferring one with `suffix`."""
        if namespace + suffix in self._old_names:
            return namespace + suffix
        on_disk = super().file_of(namespace, suffix, dependencies)
        if on_disk is not None and on_disk not in self._moves:
            return on_disk
        return next((new for new in self._old_names if namespace_of(new) == namespace), None)

    def namespaces(self) -> Collection[str]:
        return {namespace_of(self._moves.get(file, file)) for file in self.on_disk.values()}

    def layout(self, dependencies: Dependencies) -> Layout:
        """Return the site's mapping of files to URLs, as it would be after the moves."""

        def is_file(path: str) -> bool:
            file = relative_path(path, self.site.docs_dir)
            return file in self._old_names or (file not in self._moves and dependencies.is_file(path))

        return SiteLayout(self.site, is_file)


class Preview:
    """A parser for pages as they would be after a change. See `PendingFiles` for `texts` and `moves`."""

    def __init__(
        self, site: SiteConfig, reading: ReadOptions, texts: Mapping[str, bytes], moves: Mapping[str, str]
    ) -> None:
        self.parser = SiteParser(PendingFiles(site, reading.trust, texts, moves), reading.words)
        self._moves = moves

    def page(self, file: str) -> Page:
        """Return the page that the file at this path, before any move, would become."""
        return self.parser.embedded(self._moves.get(file, file), Dependencies(self.parser.watch))
