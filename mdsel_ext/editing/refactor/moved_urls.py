"""Listing the addresses whose content a rename or the move of a file takes elsewhere."""

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress

from mdsel_ext.editing.refactor.anchors import NewAnchors
from mdsel_ext.editing.refactor.pending import SiteChange
from mdsel_ext.errors import MdselError
from mdsel_ext.site.redirects import Address, MovedUrl
from mdsel_ext.text.urls import has_markdown_suffix


def moved_urls(pending: SiteChange, anchors: Mapping[str, NewAnchors]) -> Iterator[MovedUrl]:
    """Yield each moved file with the ids of its headings, and each id that a rename changes."""
    for old, new in sorted(pending.moves.items()):
        if os.path.isfile(pending.path_of(old)):
            yield from (MovedUrl(Address(old, id), Address(new, id)) for id in ("", *_heading_ids(pending, old)))
    for file, page in anchors.items():
        yield MovedUrl(Address(file), Address(file))  # The URL of a blog post depends on its title.
        yield from (MovedUrl(Address(file, old), Address(file, new)) for old, new in page.ids.items())


def _heading_ids(pending: SiteChange, file: str) -> list[str]:
    """Return the ids of a page's headings, and of the anchors at them."""
    with suppress(MdselError):  # `unmended` reports a page that cannot be read.
        page = pending.source.page_at(pending.site, file) if has_markdown_suffix(file) else None
        if page and (anchors := pending.resolver.anchors(pending.site, file)):
            return [id for id, node in anchors.ids.items() if page.blocks[node.number].is_section]
    return []
