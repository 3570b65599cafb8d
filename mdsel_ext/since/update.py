"""Keeping the lost URLs whose new places are certain, for `check --since --update`."""

from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

from mdsel_ext.editing.change import PendingChange, make_change
from mdsel_ext.editing.related import project_folder
from mdsel_ext.editing.urls.keeping import record_urls
from mdsel_ext.editing.verify.sites import side_effect
from mdsel_ext.since.findings import Findings, KeepableUrl, shown_url
from mdsel_ext.site.config import SiteKey
from mdsel_ext.sources.files.source import FileSource


class UrlUpdate(NamedTuple):
    """The number of URLs that were kept, what a check finds afterwards, and the warnings of the change."""

    kept: int
    findings: Findings
    warnings: list[str]


def keep_urls(source: FileSource, check: Callable[[FileSource], Findings]) -> UrlUpdate:
    """Add anchors and redirects for what `check` finds. Raise an error, and write nothing, if verifying fails."""
    results: list[tuple[Findings, Findings]] = []

    def build(source: FileSource) -> PendingChange:
        project = project_folder(source, source.roots[0].site)
        change = PendingChange(source, project)
        change.relies_on_all_files = True
        before = check(source)
        by_site: dict[SiteKey, list[KeepableUrl]] = defaultdict(list)
        for item in before.keepable:
            by_site[item.url.site.key].append(item)
        for items in by_site.values():
            site = items[0].url.site
            of_site = PendingChange(source.whole_site(site), project)  # The site may be one of several in a folder.
            of_site.collect_into(change)
            record_urls(of_site, site, list(dict.fromkeys(item.move for item in items)), keep=True)
        after = check(change.after()) if by_site else before
        if broken := after.lost - before.lost:
            raise side_effect(f"keeping the lost URLs would break {min(broken)}", "Add their redirects by hand.")
        results.append((before, after))
        return change

    warnings = list(make_change(source, ["check --since"], False, build).warnings)
    if not results:  # The same command had been interrupted, and finishing it is all that was done.
        update = keep_urls(source.with_files(source.disk, lambda same: same), check)
        return update._replace(warnings=[*warnings, *update.warnings])
    [(before, after)] = results
    kept = [item for item in before.keepable if item.is_reported and shown_url(item.url) not in after.lost]
    notices = (f"The URL {shown_url(item.url)} was kept. It leads to {item.new_url}." for item in kept)
    return UrlUpdate(len(kept), after, [*notices, *warnings])
