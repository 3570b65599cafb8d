"""Reporting what is wrong in the text that an edit writes: a dead link, a missing include, or a new parse warning."""

import re
from collections import Counter

from mdsel_ext.editing.verify.links import link_uses
from mdsel_ext.editing.verify.page_edit import PageEdit
from mdsel_ext.editing.verify.sites import SiteVersions
from mdsel_ext.linking.targets import BROKEN
from mdsel_ext.model.page import Page
from mdsel_ext.parsing.fences import unparsed_fence_warnings
from mdsel_ext.parts.marks import labels_in
from mdsel_ext.site.includes import includes_in


def report_new_text(sites: SiteVersions, edit: PageEdit) -> None:
    """Report the references that the new page has and the old one lacks, if they do not work."""
    old, new, regions = edit
    change, path = sites.change, sites.path_of(old.file)
    old_links, new_links = link_uses(old), link_uses(new)
    old_urls, origin = {link.url for link in old_links}, sites.new_resolver.origin(new, sites.new_site)
    for link in (link for link in new_links if link.url not in old_urls):
        target = sites.new_resolver.follow(origin, link.url, link.syntax)
        if target.status == BROKEN:
            change.report(path, link.line, f"The new link {link.url} is broken: {target.problem}.")

    if Counter(link.url for link in old_links) - Counter(link.url for link in new_links):
        known = labels_in("\n".join(old.source.lines)) | new.link_labels
        for index, text in enumerate(new.source.lines):
            if regions.has_new(line := new.line_number(index)) and index not in new.line_blocks:
                for label in sorted(labels_in(re.sub(r"\[[^\[\]]*\](?=[(\[])|`[^`]*`", "", text)) - known - {"", "x"}):
                    change.report(path, line, f"[{label}] is not a link, because the page does not define that label.")

    old_names = {include.name for include in includes_in("\n".join(old.source.lines), sites.site)}
    markdown = "\n".join(new.source.lines)
    for include in includes_in(markdown, sites.site):
        if not (include.name in old_names or include.is_exclusion or include.files(path, sites.site)):
            line = new.line_number(markdown.count("\n", 0, include.span[0]))
            change.report(path, line, f"The new include {include.name} finds no file.")


def update_parse_warnings(sites: SiteVersions, edit: PageEdit) -> None:
    """Warn of what is new among a page's parse warnings, and take back those that the edit resolves."""
    before, after = _warnings(edit.old), _warnings(edit.new)
    sites.change.source.retract_warnings(warning for text, warning in before.items() if text not in after)
    about_fences = unparsed_fence_warnings(edit.new)  # The edit has its own warning for these.
    sites.change.warnings += (after[text] for text in after if text not in before and after[text] not in about_fences)


def _warnings(page: Page) -> dict[str, str]:
    """Return a page's parse warnings, each by its text without line numbers."""
    return {re.sub(r":\d+\b", "", warning): warning for warning in page.parse_warnings()}
