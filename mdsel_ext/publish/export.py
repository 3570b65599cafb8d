"""The work of `mdsel export`: publish a site's pages without running its host (such as MkDocs) or its plugins.

If the output folder contains a built site, each page's HTML decides what is public.
"""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from mdsel_ext.errors import bad_argument
from mdsel_ext.files import file_error, is_inside
from mdsel_ext.model.page import Conversion, Page, Provenance
from mdsel_ext.publish.built_page import BuiltPage
from mdsel_ext.publish.output import Output
from mdsel_ext.publish.publication import Publication, not_published
from mdsel_ext.publish.publisher import PublishResult, html_path, markdown_path
from mdsel_ext.site.plugins import traits_of
from mdsel_ext.site.privacy import encryption_key_of, meta_of, opts_out
from mdsel_ext.site.source_layout import SiteLayout
from mdsel_ext.sources.files.source import FileSource
from mdsel_ext.sources.protocol import Entry, PageSource


def export(source: PageSource, out: str) -> PublishResult:
    """Write the published files for one site, or one folder of pages, into the folder `out`."""
    if source.is_published:
        raise bad_argument("Export reads source files, not a snapshot or a URL. Pass the site's config or docs folder.")
    if not isinstance(source, FileSource):
        raise bad_argument("Export publishes a site under its own namespaces. Pass its path without NAME=.")
    entries = [entry for entry in source.entries().values() if not is_inside(entry.path, out)]
    site = source.roots[0].site
    if site.is_repository:
        raise bad_argument("Export publishes a site's pages, and this path has none. Pass the site, or omit --github.")
    entries = [entry for entry in entries if not entry.site.is_repository]
    if len(source.roots) > 1 or any(entry.site.key != site.key or entry.file.startswith("../") for entry in entries):
        raise bad_argument("These pages are not all in one docs folder. Export one site, or one folder, at a time.")
    if is_inside(site.docs_dir, out):
        raise bad_argument(f"Cannot export into {out}, which contains the source pages. Choose another --out.")
    return _Export(source, out, entries).run()


class _Export:
    """The state of one export. Each of `entries` describes a page's file, which has not been read yet."""

    def __init__(self, source: FileSource, out: str, entries: list[Entry]) -> None:
        self._source = source
        self._out = out
        self._entries = {entry.file: entry for entry in entries}
        self._site = source.roots[0].site
        self._layout: SiteLayout = SiteLayout(self._site)
        self._options = self._site.mdsel_options
        self._warnings: list[str] = []
        # Any one of these files shows that the output folder contains a built site.
        signs = [*map(self._html_path, self._entries), *(Path(out, name) for name in ("404.html", "sitemap.xml"))]
        self._is_built = self._site.config_name is not None and any(map(os.path.isfile, signs))

    def run(self) -> PublishResult:
        """Decide which pages are public, write their files, and return the result with all warnings."""
        site, output = self._site, Output(self._out, prefix="", is_provided=self._site.copies_file_to)
        skipped = [name for name in (*site.plugins, *site.hooks) if not traits_of(name).exportable]
        if skipped and not self._is_built:
            self._warnings.append(
                f"These plugins and hooks did not run, so their changes are unknown: {', '.join(skipped)}. "
                "To apply them, export into the built site's folder, or build with the mdsel plugin."
            )
        # Links depend on which pages are published, so decide that for all pages before writing any.
        candidates = [entry for entry in self._entries.values() if self._is_candidate(entry)]
        publication = Publication(site, self._options, self._warn_not_published)
        for page in self._source.stream(candidates):
            meta = meta_of(site, page.file, page.source.header)
            if not opts_out(self._options, page.file, meta):  # A private page's HTML need not be read.
                publication.add(page.file, meta, self._with_html(page))
        unreadable = self._source.unreadable()
        for entry in candidates:
            if entry.namespace in unreadable and self._keep_previous(entry, output):
                publication.add(entry.file, meta={}, page=None)

        removed = sorted(output.previous_documents.keys() - publication.metas.keys())
        if any(map(self._why_not_exportable, removed)):
            names = ", ".join(removed)
            self._warnings.append(
                f"The export removed the published files of {names}, because it cannot publish those pages. "
                "Run `mdsel build` to restore those that the site still has."
            )
        published = publication.write(site.nav, self._layout, output, self._load)
        return published._replace(warnings=self._warnings + published.warnings)

    def _load(self, files: list[str]) -> Iterator[Page | BuiltPage]:
        """Read the pages again, one at a time, so that a large site is never in memory at once."""
        stream = self._source.stream(self._entries[file] for file in files)
        for file in files:
            page = next(stream, None)
            if page is None or page.file != file:
                raise file_error("UNREADABLE", file, "the file changed during the export. Try again.")
            yield self._with_html(page)

    def _warn_not_published(self, file: str, reason: str) -> None:
        self._warnings.append(not_published(self._entries[file].display_path, reason))

    def _is_candidate(self, entry: Entry) -> bool:
        """Return whether the config includes a page and its URL is known. Warn if it is included but has no URL.

        In a built site, the page must also have an HTML file.
        """
        if opts_out(self._options, entry.file, {}) or self._layout.is_left_out(entry.file):
            return False
        reason = self._why_not_exportable(entry.file)
        if reason is None and self._is_built and not os.path.isfile(self._html_path(entry.file)):
            reason = "the built site has no page for it"
        if reason:
            self._warn_not_published(entry.file, reason)
        return reason is None

    def _why_not_exportable(self, file: str) -> str | None:
        """Return the reason why only a build can publish a page, or None."""
        if (languages := self._layout.languages) and languages.split(file)[0]:
            return "only a build with the i18n plugin publishes each language separately"
        return self._layout.why_url_is_unknown(file)

    def _keep_previous(self, entry: Entry, output: Output) -> bool:
        """Keep what the previous run published for an unreadable page, and return whether there was anything.

        Nothing is kept if the config or a `.meta.yml` has since made the page private.
        """
        meta = meta_of(self._site, entry.file, "")
        if opts_out(self._options, entry.file, meta) or encryption_key_of(self._site, meta):
            return False
        return output.keep(markdown_path(self._layout.url_of(entry.file))) or entry.file in output.previous_documents

    def _html_path(self, file: str) -> Path:
        return Path(self._out, html_path(self._layout.url_of(file)))

    def _with_html(self, page: Page) -> Page | BuiltPage:
        """Pair a page with its HTML, if the output folder has a built site. Otherwise return what the page shows."""
        parse = partial(self._source.parse_edited, self._entries[page.file])
        if self._is_built:
            return BuiltPage(page, self._html_path(page.file).read_text("utf-8", "replace"), parse)
        if not (page.computed_blocks or page.dropped_lines):
            return page
        # Take what the extensions made from the page's own HTML. No host has rewritten its links, so it has no layout.
        html = page.rendering.html(page.blocks[0])
        converted = page._replace(provenance=Provenance(conversion=Conversion(html, is_as_recorded=True)))
        shown = BuiltPage(converted, html, parse).page
        return page if shown is converted else shown._replace(provenance=shown.provenance._replace(layout=self._layout))
