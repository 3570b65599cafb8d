"""Mending a site after a rename or a move: its links, its snippets, its config and its embeds."""

import os
from collections.abc import Iterator
from contextlib import suppress

from mdsel_ext.editing.refactor.anchors import NewAnchors
from mdsel_ext.editing.refactor.config import update_config
from mdsel_ext.editing.refactor.embeds import update_embeds
from mdsel_ext.editing.refactor.links import LinkUpdater
from mdsel_ext.editing.refactor.pending import PendingChange
from mdsel_ext.editing.refactor.snippets import update_snippet_lines
from mdsel_ext.errors import MdselError
from mdsel_ext.files import relative_path
from mdsel_ext.model.page import Page
from mdsel_ext.text.urls import is_page


def update_references(pending: PendingChange, renamed: Page | None = None) -> None:
    """`renamed` is the page whose heading has its new title in `pending` already."""
    anchors = _new_anchors(pending, renamed) if renamed else {}
    links = LinkUpdater(pending, anchors)
    for page in _pages(pending):
        links.update(page)
        update_snippet_lines(pending, page)
    links.update_included()
    update_config(pending, anchors)
    update_embeds(pending)


def _new_anchors(pending: PendingChange, renamed: Page) -> dict[str, NewAnchors]:
    """A heading's new id is also in the pages that embed it."""
    update_embeds(pending)
    preview = pending.preview()
    hosts = (page for page in pending.hosts if any(renamed.file in embed.files for embed in page.source.embeds))
    return {page.file: NewAnchors.between(page, preview.page(page.file)) for page in (renamed, *hosts)}


def _pages(pending: PendingChange) -> Iterator[Page]:
    """The project's README links into the site too."""
    site = pending.site
    yield from pending.source.stream(pending.entries)
    embedded = (file for page in pending.hosts for embed in page.source.embeds for file in embed.files)
    readme = relative_path(os.path.join(site.root, "README.md"), site.docs_dir)
    outside = (file for file in (readme, *embedded) if file.startswith("../"))
    excluded = (file for file in pending.moves if is_page(file) and site.excludes(file))
    for file in dict.fromkeys([*outside, *excluded]):
        with suppress(MdselError):  # Its source reports it.
            if page := pending.source.page_at(site, file):
                yield page
