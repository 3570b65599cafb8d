"""Verifying what an edit of some pages does to the rest of their site: to the pages that include them, and to links."""

from collections import defaultdict
from collections.abc import Sequence

from mdsel_ext.disk import DISK
from mdsel_ext.editing.change import PendingChange
from mdsel_ext.editing.verify.dependents import Dependents
from mdsel_ext.editing.verify.lost_ids import LostIds
from mdsel_ext.editing.verify.new_text import (
    report_new_includes,
    report_new_links,
    report_undefined_labels,
    update_parse_warnings,
)
from mdsel_ext.editing.verify.page_edit import VerifiedEdit
from mdsel_ext.editing.verify.sites import SiteVersions


def verify_edits(change: PendingChange, edits: Sequence[VerifiedEdit]) -> None:
    """Raise EDIT_SPILLS if the edits would damage another page, and report each reference that they break."""
    by_site = defaultdict(list)
    for verified in edits:
        by_site[verified.entry.site.key].append(verified)
    for of_site in by_site.values():
        site = of_site[0].entry.site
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
