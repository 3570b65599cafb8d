"""Verifying what an edit of some pages does to the rest of their site: to the pages that include them, and to links."""

import os
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress

from mdsel_ext.disk import DISK
from mdsel_ext.editing.change import PendingChange
from mdsel_ext.editing.related import Reading, related_readings
from mdsel_ext.editing.verify.dependents import Dependents
from mdsel_ext.editing.verify.lost_ids import LostIds
from mdsel_ext.editing.verify.new_text import (
    report_new_includes,
    report_new_links,
    report_undefined_labels,
    update_parse_warnings,
)
from mdsel_ext.editing.verify.page_edit import PageEdit, VerifiedEdit, numbering_by_lines
from mdsel_ext.editing.verify.sites import SiteVersions
from mdsel_ext.errors import MdselError
from mdsel_ext.files import relative_path


def verify_edits(change: PendingChange, edits: Sequence[VerifiedEdit]) -> None:
    """Raise EDIT_SPILLS if the edits would damage another page, and report each reference that they break."""
    by_site = defaultdict(list)
    for verified in edits:
        by_site[verified.entry.site.key].append(verified)
    for of_site in by_site.values():
        site = of_site[0].entry.site
        for reading in _related(change, of_site):
            _verify_related(change, reading, of_site)
        # A source of its own keeps the warnings and errors of all the other pages out of the edit's result.
        sites = SiteVersions(change, site, change.source.whole_site(site).with_files(DISK, change.moved))
        dependents = Dependents(sites, {entry.path: edit for entry, edit, _ in of_site})
        changed = [*((edit.old, edit.new, numbering) for _, edit, numbering in of_site), *dependents.verify()]
        LostIds(sites, changed, dependents).report()
        for old, new, _ in changed:
            report_new_links(sites, old, new)
        for _, edit, _ in of_site:
            report_undefined_labels(sites, edit)
            report_new_includes(sites, edit)
            update_parse_warnings(sites, edit)


def _related(change: PendingChange, edits: Sequence[VerifiedEdit]) -> list[Reading]:
    """Return the other readings that some edits in one site or repository may affect."""
    source, one_per_folder = change.source, {os.path.dirname(entry.path): entry for entry, _, _ in edits}
    entries = one_per_folder.values() if source.reading.github else ()
    found = (reading for entry in entries for reading in related_readings(source, entry.site, entry.path))
    return list({reading.site.key: reading for reading in found}.values())


def _verify_related(change: PendingChange, reading: Reading, edits: Sequence[VerifiedEdit]) -> None:
    """Verify the pages of another reading that show the edited files, and report their links that break."""
    sites, by_path = SiteVersions(change, reading.site, reading.source), {}
    for entry, edit, _ in edits:
        with suppress(MdselError):  # What that reading cannot parse, it cannot link to or include either.
            for old, new in sites.other_pairs([relative_path(entry.path, reading.site.docs_dir)]):
                by_path[entry.path] = PageEdit(old, new, edit.regions)
    dependents = Dependents(sites, by_path)
    showing = list(dependents.verify())
    if reading.site.is_repository or showing:
        targets = [(edit.old, edit.new, numbering_by_lines(edit)) for edit in by_path.values()]
        LostIds(sites, showing, dependents, targets).report(with_mentions=False)
