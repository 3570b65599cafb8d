"""Updating a whole site for a rename or a move: its links, snippets, config and embeds."""

import os
from collections.abc import Iterator
from contextlib import suppress

from mdsel_ext.editing.refactor.anchors import NewAnchors
from mdsel_ext.editing.refactor.config import update_config
from mdsel_ext.editing.refactor.embeds import update_embeds
from mdsel_ext.editing.refactor.includes import update_snippet_lines
from mdsel_ext.editing.refactor.links import LinkUpdater
from mdsel_ext.editing.refactor.pending import PendingChange
from mdsel_ext.errors import MdselError
from mdsel_ext.files import relative_path
from mdsel_ext.linking.navigation import post_references, site_references
from mdsel_ext.model.page import Page
from mdsel_ext.text.urls import has_markdown_suffix


def update_references(pending: PendingChange, renamed: Page | None = None) -> None:
    """Add to `pending` the update of every reference that its moves or its rename affect.

    For a rename, `renamed` is the page with the heading, and `pending` must already have the new title.
    """
    anchors = _new_anchors(pending, renamed) if renamed else {}
    links = LinkUpdater(pending, anchors)
    references = list(site_references(pending.site, pending.source))
    for page in _pages_to_update(pending):
        links.update(page)
        update_snippet_lines(pending, page)
        references += post_references(page, pending.site)
    links.update_included()
    update_config(pending, anchors)
    for reference in references:
        links.report_if_stale(reference)
    update_embeds(pending)


def _new_anchors(pending: PendingChange, renamed: Page) -> dict[str, NewAnchors]:
    """Return the changed anchors of the renamed page and of the pages that embed it, by their files."""
    update_embeds(pending)  # Otherwise the embeds of the renamed section would fail in the preview.
    preview = pending.preview()
    pages = (
        page for page in pending.embedding_pages if any(renamed.file in embed.files for embed in page.source.embeds)
    )
    return {page.file: NewAnchors.between(page, preview.page(page.file)) for page in (renamed, *pages)}


def _pages_to_update(pending: PendingChange) -> Iterator[Page]:
    """Yield the site's pages, the README and embedded files outside the docs folder, and excluded pages that move."""
    site = pending.site
    yield from pending.source.stream(pending.entries)
    embedded = (file for page in pending.embedding_pages for embed in page.source.embeds for file in embed.files)
    readme = relative_path(os.path.join(site.root, "README.md"), site.docs_dir)
    outside = (file for file in (readme, *embedded) if file.startswith("../"))
    excluded = (file for file in pending.moves if has_markdown_suffix(file) and site.excludes(file))
    for file in dict.fromkeys([*outside, *excluded]):
        with suppress(MdselError):  # The source records the error, and `pending.unmended` reports it.
            if page := pending.source.page_at(site, file):
                yield page
