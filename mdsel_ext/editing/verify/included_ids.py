"""Finding the ids that mdsel cannot follow through a change, because include-markdown puts their pages together.

A page's parse lacks the headings that its tags include. Those take part in the numbering of equal titles, so `#usage`
or `#usage_1` may belong to another heading than the parse shows.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from mdsel_ext.editing.inclusions import TagUse
from mdsel_ext.editing.verify.sites import SiteVersions
from mdsel_ext.files import relative_path
from mdsel_ext.model.page import Page


class IncludedIds(NamedTuple):
    """The ids of one page with tags that a change affects."""

    lost: set[str]  # Those that an included file loses, and that no other part of the page has.
    uncertain: set[str]  # Those whose title is in more than one of the page's parts.


def included_ids(sites: SiteVersions, uses: Iterable[TagUse], changed: Iterable[str]) -> dict[str, IncludedIds]:
    """Return the affected ids of each page with tags. `changed` has the files whose headings may change."""
    parts: dict[str, list[str]] = defaultdict(list)
    for use in (use for use in uses if not use.include.is_exclusion):
        parts[use.page] += (relative_path(path, sites.site.docs_dir) for path in use.paths)

    @cache
    def id_versions(file: str) -> list[list[str]]:
        """Return a file's ids before and after the change."""
        pair = next(sites.other_pairs([file]), ())
        return [heading_ids(page) for page in pair] or [[], []]

    found, changed = {}, set(changed)
    for page, included in parts.items():
        if changed.isdisjoint([page, *included]):
            continue
        versions = [id_versions(file) for file in (page, *included)]
        affected = {id_stem(id) for before, after in versions for id in set(before).symmetric_difference(after)}
        in_parts = Counter(stem for before, after in versions for stem in set(map(id_stem, (*before, *after))))
        totals = Counter(id_stem(id) for before, _ in versions for id in before)
        shared = {stem for stem in affected if in_parts[stem] > 1}
        uncertain = {f"{stem}_{count}" if count else stem for stem in shared for count in range(totals[stem])}
        lost = {id for before, after in versions[1:] for id in before if id not in after}
        found[page] = IncludedIds(lost - uncertain, uncertain)
    return found


def heading_ids(page: Page | None) -> list[str]:
    return [block.id for block in page.blocks_of("heading") if block.id] if page else []


def id_stem(id: str) -> str:
    """Return an id without the number that makes it unique."""
    return re.sub(r"_\d+$", "", id)
