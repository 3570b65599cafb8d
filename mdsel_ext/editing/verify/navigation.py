"""Verifying the config and the navigation: no other setting changes, and each entry and redirect keeps its target."""

import os
from collections import defaultdict, deque
from collections.abc import Iterable, Sequence

from mdsel_ext.editing.verify.links import LinkVerifier
from mdsel_ext.editing.verify.sites import SiteVersions, side_effect
from mdsel_ext.files import decode
from mdsel_ext.linking.navigation import Reference, follow_reference
from mdsel_ext.linking.targets import BROKEN
from mdsel_ext.site.config import SiteConfig
from mdsel_ext.site.config_strings import config_strings
from mdsel_ext.site.listed_pages import ListedPages, listed_pages
from mdsel_ext.site.path_settings import path_base
from mdsel_ext.site.source_layout import SiteLayout
from mdsel_ext.sources.files.source import FileSource


def verify_other_settings(sites: SiteVersions) -> None:
    """Raise EDIT_SPILLS if a setting that has no paths would be read differently."""
    if _other_settings(sites.before, sites.site) != _other_settings(sites.after, sites.new_site):
        reason = f"updating the paths in {sites.site.config_name} would change its other settings too"
        raise side_effect(reason, "Write each path as a plain string on one line, and try again.")


def _other_settings(source: FileSource, site: SiteConfig) -> list[tuple[str, str]]:
    """Return the values of the settings that have no paths. A YAML alias of a path counts as a path."""
    settings = []
    for _, strings in config_strings(site, lambda path: decode(source.disk.read(path, path), path)):
        paths = {string.span for string in strings if path_base(string.setting)}
        settings += [(string.setting, string.text) for string in strings if not (string.is_key or string.span in paths)]
    return settings


def report_stale_references(
    sites: SiteVersions,
    links: LinkVerifier,
    old: Iterable[Reference],
    new: Iterable[Reference],
    new_texts: dict[tuple[str, str], str],
) -> None:
    """Report each navigation entry, redirect or post's link that would break or lead elsewhere.

    `new_texts` has the text that the change gave a reference, by the full path of its file and its old text.
    """
    waiting: dict[tuple[str, str], deque[Reference]] = defaultdict(deque)
    for reference in old:
        text = new_texts.get((reference.path, reference.text), reference.text)
        waiting[sites.change.moved(reference.path), text].append(reference)
    for reference in new:
        target = follow_reference(sites.new_resolver, sites.new_site, reference)
        if earlier := waiting[reference.path, reference.text]:
            problem = links.problem(follow_reference(sites.old_resolver, sites.site, earlier.popleft()), target)
        else:
            problem = f"is broken: {target.problem}" if target.status == BROKEN else None
        if problem:
            sites.change.report(reference.path, reference.line, f"The {reference.kind} {reference.text} {problem}.")


def pages_in_navigation(source: FileSource, site: SiteConfig) -> ListedPages | None:
    """Return the pages that a site's navigation plugin lists, or None if it has none."""
    layout = SiteLayout(site, source.disk.is_file)
    files = [entry.file for entry in source.entries().values() if entry.site.key == site.key]
    return listed_pages(site, [file for file in files if not layout.is_left_out(file)], source.disk)


def unlisted_pages(sites: SiteVersions, old: ListedPages, new: ListedPages) -> Sequence[str]:
    """Return the pages that would leave the navigation, by their old paths. A deleted page is not among them."""
    missing = (file for file in old.pages if sites.new_file(file) not in new.pages)
    return sorted(file for file in missing if sites.after.disk.exists(sites.path_of(sites.new_file(file))))


def report_navigation_losses(sites: SiteVersions) -> None:
    """Report each page that would leave a plugin's navigation, and each pattern left with no match."""
    old, new = pages_in_navigation(sites.before, sites.site), pages_in_navigation(sites.after, sites.new_site)
    if old is None or new is None:
        return
    change = sites.change
    for file in unlisted_pages(sites, old, new):
        change.report(sites.path_of(file), None, "The navigation no longer lists this page. Add an entry for it.")
    for path, pattern in sorted(new.unmatched - {(change.moved(path), pattern) for path, pattern in old.unmatched}):
        lines = decode(sites.after.disk.read(path, path), path).replace("\\", "").split("\n")
        line = next((number for number, text in enumerate(lines, 1) if pattern in text), None)
        if not change.has_reported(os.path.normpath(path), line):
            change.report(path, line, f"The navigation entry {pattern} no longer matches a page. Update or remove it.")
