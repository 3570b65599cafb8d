"""The file provider, which tells a SiteParser which pages exist and what they contain.

An embed is a line that includes a block of another page. `EmbedFiles` documents the methods that embeds use. A
namespace is a page's name in selectors, such as `guide/install`.
"""

import os
from collections.abc import Collection
from functools import cached_property

from mdsel_ext.dependencies import Dependencies, InputWatch
from mdsel_ext.embeds.expand import EmbedFiles
from mdsel_ext.errors import MdselError
from mdsel_ext.files import outside_project, relative_path
from mdsel_ext.model.page import Page
from mdsel_ext.selectors.lookup import Match
from mdsel_ext.selectors.syntax import Selector
from mdsel_ext.site.config import SiteConfig
from mdsel_ext.site.layout import Layout
from mdsel_ext.site.privacy import encryption_key_of, meta_of
from mdsel_ext.site.redirects import Redirects
from mdsel_ext.site.source_layout import SiteLayout
from mdsel_ext.sources.files.discovery import pages_of_site
from mdsel_ext.sources.protocol import Entry
from mdsel_ext.text.urls import namespace_of


class FileProvider(EmbedFiles):
    """A site's files as `watch.disk` shows them. A subclass provides the files of a running build.

    Without `trust`, no page outside the project is read. `can_trust` says whether errors may suggest `--trust`.
    """

    comment: str | None = None

    def __init__(self, site: SiteConfig, watch: InputWatch, trust: bool = False, can_trust: bool = True) -> None:
        self.site, self.watch, self.trust, self.can_trust = site, watch, trust, can_trust
        self.converted: dict[str, Page] = {}  # The pages that a running build has already parsed, by file.

    @cached_property
    def on_disk(self) -> dict[str, str]:
        """The file of each page in the docs folder, by namespace."""
        return {entry.namespace: entry.file for entry in pages_of_site(self.site, self.watch, self.trust)}

    @cached_property
    def _redirects(self) -> Redirects:
        return Redirects.of(self.site)

    def redirects(self) -> Redirects:
        return self._redirects

    def entry(self, file: str) -> Entry:
        """Return what the parser needs to read the page at this path in the docs folder."""
        path = os.path.normpath(os.path.join(self.site.docs_dir, file))
        return Entry(namespace_of(file), path, file, file, self.site)

    def may_reuse(self, page: Page, dependencies: Dependencies) -> bool:
        """Return whether a page that was parsed for one embed may be kept for later embeds."""
        return dependencies.cacheable

    def layout(self, dependencies: Dependencies) -> Layout:
        return SiteLayout(self.site, dependencies.is_file)

    def namespaces(self) -> Collection[str]:
        return self.on_disk

    def file_of(self, namespace: str, suffix: str, dependencies: Dependencies) -> str | None:
        file = namespace + suffix
        path = os.path.join(self.site.docs_dir, file)
        exists = dependencies.is_file(path)
        if not self.trust and "\0" not in path and not self.watch.disk.is_inside(path, self.site.root):
            raise outside_project(f"The page {file}", can_trust=self.can_trust)
        if exists:
            return file
        # The page may have another suffix, so all pages are searched. Any new page could then change the answer.
        dependencies.cacheable = False
        return self.on_disk.get(namespace)

    def file_in_project(self, file: str, dependencies: Dependencies) -> str | None:
        path = self.site.path_in_project(file)
        return relative_path(path, self.site.docs_dir) if path and dependencies.is_file(path) else None

    def find_pin_on_disk(self, selector: Selector) -> list[Match]:
        return []  # No plugin has changed the files on disk, so there is no other version to search.

    def embeddable(self, match: Match, embedding_page: Page, dependencies: Dependencies) -> list[Match]:
        def key_of(page: Page) -> str | None:
            return encryption_key_of(self.site, meta_of(self.site, page.file, page.source.header, dependencies))

        if self.site.config_name and key_of(match.page) not in (None, key_of(embedding_page)):
            message = f"{match.page.file} has a password. Only a page with the same password can embed it."
            raise MdselError("WITHHELD", message)
        return [match]
