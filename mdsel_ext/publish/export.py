"""Publishing from the command line, where no plugin runs. A site that is built in the folder judges each page."""

import os
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from mdsel_ext.dependencies import Dependencies, Watch
from mdsel_ext.errors import MdselError, bad_argument
from mdsel_ext.files import decode, is_inside, read_bytes
from mdsel_ext.model.page import Page
from mdsel_ext.publish.built_html import contents_of
from mdsel_ext.publish.built_page import BuiltPage
from mdsel_ext.publish.output import Output
from mdsel_ext.publish.publisher import Publisher, PublishResult, markdown_path
from mdsel_ext.site.navigation import listing
from mdsel_ext.site.plugins import templating_plugins, traits_of
from mdsel_ext.site.privacy import has_branches, lock_of, meta_of, opts_out
from mdsel_ext.site.source_layout import SiteLayout
from mdsel_ext.sources.protocol import Entry, PageSource


def export(source: PageSource, out: str) -> PublishResult:
    if source.roots[0].is_published:
        raise bad_argument("export takes a site's sources, and this is published already.")
    entries = [entry for entry in source.entries().values() if not is_inside(entry.path, out)]
    site = source.roots[0].site
    if len(source.roots) > 1 or any(entry.site.key != site.key or entry.file.startswith("../") for entry in entries):
        raise bad_argument("export takes one site, or one folder of pages.")
    if is_inside(site.docs_dir, out):
        raise bad_argument("--out holds the pages themselves; give another folder.")
    return _Export(source, out, entries).run()


class _Export:
    def __init__(self, source: PageSource, out: str, entries: list[Entry]) -> None:
        self._source = source
        self._out = out
        self._entries = {entry.file: entry for entry in entries}
        self._site = source.roots[0].site
        self._layout: SiteLayout = SiteLayout(self._site)
        self._options = self._site.plugins.get("mdsel", {})
        self._warnings: list[str] = []
        signs = [*map(self._html_path, self._entries), *(Path(out, name) for name in ("404.html", "sitemap.xml"))]
        self._is_built = self._site.config_name is not None and any(map(os.path.isfile, signs))

    def run(self) -> PublishResult:
        site, output = self._site, Output(self._out, "", self._is_provided)
        if not self._is_built and (
            idle := [name for name in (*site.plugins, *site.hooks) if not traits_of(name).exportable]
        ):
            self._warnings.append(
                f"These plugins and hooks did not run, so what they add or hide is not known: {', '.join(idle)}. "
                "Export into the built site, or use the plugin mdsel."
            )
        # Links need to know every published page before the first is written.
        candidates = [entry for entry in self._entries.values() if self._has_a_place(entry)]
        metas = {
            page.file: meta for page in self._source.stream(candidates) if (meta := self._if_public(page)) is not None
        }
        unreadable = self._source.unreadable()
        kept = {entry.file for entry in candidates if entry.namespace in unreadable and self._may_keep(entry, output)}
        listed = [item._replace(is_kept=item.file in kept) for item in listing(site.nav, [*metas, *kept], metas)]

        def pages() -> Iterator[Page | BuiltPage | None]:
            stream = self._source.stream(self._entries[item.file] for item in listed if not item.is_kept)
            for item in listed:
                page = None if item.is_kept else next(stream, None)
                if not item.is_kept and (page is None or page.file != item.file):
                    raise MdselError("UNREADABLE", f"{item.file}: it changed during the export.", file=item.file)
                yield self._shown(page) if page and self._is_built else page

        gone = sorted(output.previous.documents.keys() - {*metas, *kept})
        if any(self._layout.why_url_is_unknown(file) for file in gone):
            self._warnings.append(f"What was published for {', '.join(gone)} is taken down. Build to publish it again.")
        published = Publisher(site, self._layout, self._options, listed, output).publish(pages())
        return published._replace(warnings=self._warnings + published.warnings)

    def _leave_out(self, file: str, reason: str) -> None:
        self._warnings.append(f"{self._entries[file].display_path} was left out, as {reason}.")

    def _has_a_place(self, entry: Entry) -> bool:
        if opts_out(self._options, entry.file, {}) or self._layout.is_left_out(entry.file):
            return False
        reason = self._layout.why_url_is_unknown(entry.file)
        if reason is None and self._is_built and not os.path.isfile(self._html_path(entry.file)):
            reason = "the built site has no page for it"
        if reason:
            self._leave_out(entry.file, reason)
        return reason is None

    def _if_public(self, page: Page) -> Mapping[str, Any] | None:
        """Its front matter, unless it is not to be published."""
        meta = meta_of(self._site, page.file, page.source.header, Dependencies(Watch()))
        if opts_out(self._options, page.file, meta):
            return None
        reason = None
        if self._is_built:
            reason = "its HTML does not show its text" if self._shown(page).is_withheld else None
        elif lock_of(self._site, meta):
            reason = "it has a password"
        elif (plugins := templating_plugins(self._site)) and self._has_branches(page):
            reason = f"it may be a template for {plugins[0]}, which did not run"
        if reason:
            self._leave_out(page.file, reason)
        return None if reason else meta

    def _has_branches(self, page: Page) -> bool:
        paths = {os.path.join(self._site.docs_dir, file) for embed in page.source.embeds for file in embed.files}
        return any(map(has_branches, ["\n".join(page.source.lines), *(decode(read_bytes(p, p), p) for p in paths)]))

    def _may_keep(self, entry: Entry, output: Output) -> bool:
        """A page that cannot be read stays as it was last published, unless its folder has been made private."""
        meta = meta_of(self._site, entry.file, "", Dependencies(Watch()))
        if opts_out(self._options, entry.file, meta) or lock_of(self._site, meta):
            return False
        return output.keep(markdown_path(self._layout.url_of(entry.file))) or output.previous.has(entry.file)

    def _html_path(self, file: str) -> Path:
        return Path(self._out, markdown_path(self._layout.url_of(file)).removesuffix(".md") + ".html")

    def _shown(self, page: Page) -> BuiltPage:
        built = contents_of(self._html_path(page.file).read_text("utf-8", "replace"))
        return BuiltPage(page, built, partial(self._source.parse_edited, self._entries[page.file]))

    def _is_provided(self, name: str) -> bool:
        folders = [folder for folder in (self._site.docs_dir, self._site.custom_dir) if folder]
        return not name.endswith(".md") and any(os.path.exists(os.path.join(folder, name)) for folder in folders)
