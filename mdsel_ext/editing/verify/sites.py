"""The two versions of a site that a verification compares."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache

from mdsel_ext.disk import is_below
from mdsel_ext.editing.change import PendingChange
from mdsel_ext.errors import MdselError
from mdsel_ext.files import relative_path
from mdsel_ext.linking.resolver import LinkResolver
from mdsel_ext.linking.targets import LinkOrigin
from mdsel_ext.model.page import Page
from mdsel_ext.model.source import Embed
from mdsel_ext.site.config import SiteConfig
from mdsel_ext.sources.files.source import FileSource
from mdsel_ext.sources.protocol import Entry
from mdsel_ext.text.urls import has_markdown_suffix, namespace_of


def side_effect(reason: str, advice: str, file: str | None = None, line: int | None = None) -> MdselError:
    """Return the error for a change that would damage something. `reason` is a clause that follows "because"."""
    return MdselError("EDIT_SPILLS", f"No file was changed, because {reason}. {advice}", file=file, line=line)


class SiteVersions:
    """A site before and after a change, as far as the change has been collected.

    A `file` is a path relative to the docs folder, from before the change unless it is called new. `before` has the
    site's pages, and is the change's own by default.
    """

    def __init__(self, change: PendingChange, site: SiteConfig, before: FileSource | None = None) -> None:
        self.change, self.before = change, before or change.before
        self.after = self.before.with_files(change.files_after(), change.moved)
        known = {error.code for error in self.before.path_errors}
        if error := next((error for error in self.after.path_errors if error.code not in known), None):
            raise side_effect("the site could no longer be read", f"The error would be: {error.message}", error.file)
        self.site = site
        self.new_site = next((root.site for root in self.after.roots if root.site.key == site.key), site)
        self.old_resolver, self.new_resolver = LinkResolver(self.before), LinkResolver(self.after)
        self.new_file = cache(self._new_file)

    def path_of(self, file: str) -> str:
        return os.path.normpath(os.path.join(self.site.docs_dir, file))

    def _new_file(self, file: str) -> str:
        path = self.path_of(file)
        return file if self.change.moved(path) == path else relative_path(self.change.moved(path), self.site.docs_dir)

    def is_page(self, path: str) -> bool:
        return has_markdown_suffix(path) and is_below(path, self.site.docs_dir)

    def origins(self, file: str) -> tuple[LinkOrigin, LinkOrigin]:
        """Return a page as the start of links, before and after the change."""
        old = LinkOrigin(self.site, file, self.old_resolver.files(self.site).layout)
        return old, LinkOrigin(self.new_site, self.new_file(file), self.new_resolver.files(self.new_site).layout)

    def refusal(self, file: str, line: int | None, reason: str, advice: str) -> MdselError:
        """Return the error for damage to a page."""
        return side_effect(reason, advice, self.change.display_path(self.path_of(file)), line or None)

    def failing_embed(self, file: str, embed: Embed) -> MdselError:
        """Return the error for an embed that works before the change, but not afterwards."""
        cause = f"The error would be: {(embed.error or {}).get('message')}"
        return self.refusal(file, embed.line, f"the embed {embed.selector} would fail", cause)

    def pairs(self, entries: Iterable[Entry]) -> Iterator[tuple[Page, Page]]:
        """Yield both versions of each readable page. For a page that does not differ, both are the same object."""
        by_namespace = {entry.namespace: entry for entry in entries}
        old_revisions = list(self.before.revisions(by_namespace.values()))
        new_entries = [self._new_entry(by_namespace[revision.namespace]) for revision in old_revisions]
        new_revisions = {revision.namespace: revision for revision in self.after.revisions(new_entries)}
        for revision, entry in zip(old_revisions, new_entries, strict=True):
            old = revision.open()
            if entry.namespace not in new_revisions:
                raise self._unreadable(old)
            new = new_revisions[entry.namespace].open()
            yield old, old if new.source == old.source else new

    def other_pairs(self, files: Iterable[str]) -> Iterator[tuple[Page, Page]]:
        """Yield both versions of each readable Markdown file, which need not be one of the site's pages."""
        for file in files:
            old = new = None
            with suppress(MdselError):
                old = self.before.page_at(self.site, file)
                new = self.after.page_at(self.new_site, self.new_file(file))
            if old and not new:
                raise self._unreadable(old)
            if old and new:
                yield old, new

    def existing_versions(self, files: Iterable[str]) -> tuple[dict[str, Page], dict[str, Page]]:
        """Return the old and the new pages of some files that the change may create or delete, but does not move."""
        old, new = dict[str, Page](), dict[str, Page]()
        for file in files:
            if page := self.before.page_at(self.site, file):
                old[file] = page
            try:
                page = self.after.page_at(self.new_site, file)
            except MdselError as error:
                cause = f"The error would be: {error.message}"
                raise self.refusal(file, None, f"{file} could no longer be read", cause) from None
            new |= {file: page} if page else {}
        return old, new

    def _new_entry(self, entry: Entry) -> Entry:
        path, file = self.change.moved(entry.path), self.new_file(entry.file)
        if path == entry.path:
            return entry._replace(site=self.new_site)
        return Entry(namespace_of(file), path, self.change.display_path(path), file, self.new_site)

    def _unreadable(self, page: Page) -> MdselError:
        known = {error.message for error in self.before.errors}
        causes = (f"The error would be: {error.message}" for error in self.after.errors if error.message not in known)
        reason = f"{page.provenance.file_path} could no longer be read"
        return self.refusal(page.file, None, reason, next(causes, "Check the new path."))
