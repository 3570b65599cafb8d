"""Updating every kind of reference in a site for a rename or a move."""

import os
from collections.abc import Mapping

from mdsel_ext.editing.refactor.anchors import NewAnchors
from mdsel_ext.editing.refactor.config import update_config
from mdsel_ext.editing.refactor.embeds import update_embeds
from mdsel_ext.editing.refactor.includes import update_include_tags, update_snippet_lines
from mdsel_ext.editing.refactor.links import LinkUpdater
from mdsel_ext.editing.refactor.navigation import update_navigation_files, update_page_navigation
from mdsel_ext.editing.refactor.pending import SiteChange
from mdsel_ext.editing.verify.included_ids import IncludedIds, included_ids
from mdsel_ext.editing.verify.sites import SiteVersions
from mdsel_ext.model.page import Page


def update_links(pending: SiteChange, anchors: Mapping[str, NewAnchors], links: LinkUpdater) -> list[str]:
    """Update a site's config and the navigation in its pages, and collect their links. Return the pages' paths."""
    update_config(pending, anchors)
    page_paths = []
    for page in pending.pages():
        links.collect(page)
        update_page_navigation(pending, page, anchors)
        page_paths.append(pending.path_of(page.file))
    return page_paths


def update_other_references(pending: SiteChange, anchors: Mapping[str, NewAnchors], page_paths: list[str]) -> None:
    """Update a site's includes, navigation files and embeds. The embeds' pins depend on the links being done."""
    if pending.move:
        update_snippet_lines(pending, page_paths)
        update_include_tags(pending)
    update_navigation_files(pending, anchors)
    update_embeds(pending)


def new_anchors(pending: SiteChange, renamed: Page) -> dict[str, NewAnchors]:
    """Return the changed anchors of the pages that show a renamed heading, whose title `pending` must already have."""
    update_embeds(pending, reports=False)  # Otherwise the embeds of the renamed section would fail.
    real_path = os.path.realpath(pending.path_of(renamed.file))
    aliases = (entry.file for entry in pending.entries if os.path.realpath(entry.path) == real_path)
    sites, entries = SiteVersions(pending, pending.site), {entry.file: entry for entry in pending.entries}
    including = (entries[file] for file in {*aliases, *pending.including_files} - {renamed.file})
    pairs = (pair for found in (sites.other_pairs([renamed.file]), sites.pairs(including)) for pair in found)
    anchors = {old.file: NewAnchors.between(old, new) for old, new in pairs if new is not old}
    # A page's parse lacks what its include tags add. A link to an id that several of its parts may have is only listed.
    for page, (lost, uncertain) in included_ids(sites, pending.inclusions.tags, anchors).items():
        own = anchors.get(page, NewAnchors({}, {}, {}))
        ids = {old: new for old, new in anchors[renamed.file].ids.items() if old in lost} | own.ids
        anchors[page] = own._replace(ids={old: new for old, new in ids.items() if old not in uncertain})
        pending.included_ids[page] = IncludedIds(lost.difference(ids), uncertain)
    return anchors
