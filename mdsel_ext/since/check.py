"""The steps of `check --since`: reading both versions, comparing their URLs, and keeping the lost ones."""

from collections.abc import Callable, Iterator
from typing import NamedTuple
from urllib.parse import unquote

from mdsel_ext.diffing.sides import DiffSide
from mdsel_ext.errors import MdselError, bad_argument
from mdsel_ext.linking.resolver import LinkResolver
from mdsel_ext.since.comparison import UrlComparison
from mdsel_ext.since.findings import Findings
from mdsel_ext.since.old_urls import OldUrl, OldUrls
from mdsel_ext.since.versions import is_revision, paired_sites, projects_of, versions_of
from mdsel_ext.site.config import SiteConfig
from mdsel_ext.site.plugins import redirects_of
from mdsel_ext.sources.files.source import FileSource
from mdsel_ext.sources.protocol import PageSource

_UPDATE_ADVICE = "To keep it, check again with --update."
_NOT_KEPT = "It could not be kept, and a warning says why."
_INCOMPLETE = ("GIT_FAILED", "BAD_CONFIG")  # With these errors, the old version may have had pages that are unknown.


class UrlReport(NamedTuple):
    """The number of old URLs that were checked and that were kept, and the problems that remain."""

    checked: int
    updated: int
    errors: list[MdselError]
    warnings: list[str]


def check_since(source: PageSource, old: str, update: bool) -> Iterator[UrlReport]:
    """Yield a report for each project of a source. `old` is a git revision, a path or a URL."""
    if not isinstance(source, FileSource) or any(root.page and root.page.data is not None for root in source.roots):
        raise bad_argument(
            "With --since, PATH must be source files without a name. Only OLD can be a snapshot or a URL."
        )
    projects = projects_of(source)
    if len(projects) > 1 and not all(is_revision(old, project) for project in projects):
        raise bad_argument(f"{old} is the old version of one project, but the paths are in several. Check each alone.")
    for project in projects:
        with versions_of(source, old, project) as (before, after):
            yield _ProjectCheck(old, before, after).run(update)


class _ProjectCheck:
    """The check of one project. `name` is the old version as the user wrote it."""

    def __init__(self, name: str, before: DiffSide, after: DiffSide) -> None:
        self._name, self._before, self._after = name, before, after
        self._errors: list[MdselError] = []
        self._warnings: list[str] = []

    def run(self, update: bool) -> UrlReport:
        old, new = self._before.source, self._after.source
        assert isinstance(new, FileSource)
        if not (old.roots and new.roots):
            return UrlReport(0, 0, [*self._before.problems()[0], *new.errors], [])
        old.keep_pages()
        old_urls = OldUrls(old, {page.namespace: page for page in old.stream()})
        urls = list(self._urls(old_urls))

        def check(source: FileSource) -> Findings:
            return Findings(UrlComparison(old_urls, urls, source), _NOT_KEPT if update else _UPDATE_ADVICE)

        kept, findings = self._update(new, check) if update else (0, check(new))
        errors, warnings = self._problems_of_versions()
        errors += [*self._errors, *findings.errors]
        return UrlReport(len(urls), kept, errors, [*warnings, *self._warnings, *findings.warnings])

    def _update(self, new: FileSource, check: Callable[[FileSource], Findings]) -> tuple[int, Findings]:
        """Keep what can be kept. Return the number of those URLs, and what a check then finds."""
        from mdsel_ext.since.update import keep_urls  # A plain check does not need the code that changes files.

        try:
            update = keep_urls(new, check)
        except MdselError as error:
            self._errors.append(error)
            return 0, check(new)
        self._warnings += update.warnings
        return update.kept, update.findings

    def _urls(self, old_urls: OldUrls) -> Iterator[OldUrl]:
        """Yield the old URLs that can be checked, and warn of the sites whose URLs cannot."""
        sites, entries = paired_sites(self._before, self._after), self._before.source.entries()
        left_out = self._before.left_out | self._after.left_out
        for entry in entries.values():
            if entry.site.key in sites and entry.namespace not in left_out:
                yield from old_urls.of_page(entry, sites[entry.site.key])
        for key, (old_site, example) in {entry.site.key: (entry.site, entry) for entry in entries.values()}.items():
            if key not in sites:
                self._warnings.append(
                    f"{self._before.git_style(example.display_path)}: the site of this page is gone, "
                    "so the URLs of its pages were not checked."
                )
                continue
            self._warn_of_other_languages(old_urls, old_site, sites[key])
            yield from old_urls.of_redirects(old_site, sites[key])
            if sites[key].host != "zensical" and any("#" in old for old in redirects_of(sites[key])):
                self._warnings.append(
                    "redirect_maps has anchors, which only Zensical redirects, so those entries were ignored. "
                    "If Zensical builds this site, pass --host zensical."
                )
            old_url, new_url = ((site.site_url or "").rstrip("/") for site in (old_site, sites[key]))
            if old_url and new_url and old_url != new_url:
                self._warnings.append(
                    f"site_url has changed from {old_url}/ to {new_url}/, which only the server can redirect. "
                    "The paths below it were compared."
                )

    def _warn_of_other_languages(self, old_urls: OldUrls, old_site: SiteConfig, site: SiteConfig) -> None:
        """Warn if a page is gone that the i18n plugin also showed, untranslated, in other languages."""
        layout, lost = old_urls.resolver.files(old_site).layout, list[str]()
        files = (entry.file for entry in self._before.source.entries().values() if entry.site.key == old_site.key)
        present = LinkResolver(self._after.source).files(site).layout
        for file in files if (languages := layout.languages) else ():
            if languages and not present.file_at_url(unquote(layout.url_of(file))):
                name, own = languages.split(file)[1], languages.language_of(file)
                others = (language for language in languages.locales if language != own)
                showing = (
                    other for other in others if languages.translation(name, other, layout.site_contains) == file
                )
                lost += (f"/{layout.url_from(file, languages.join(other, 'index.md'))}" for other in showing)
        if lost:
            urls = lost[0] + (f" and {len(lost) - 1} more" if len(lost) > 1 else "")
            self._warnings.append(f"These URLs of untranslated pages are lost, and cannot be kept by mdsel: {urls}.")

    def _problems_of_versions(self) -> tuple[list[MdselError], list[str]]:
        """Return what kept pages from being compared. An old page cannot be corrected, so its faults are warnings."""
        old, (errors, _) = self._before.source, self._before.problems()
        fatal = [error for error in errors if old.is_published or error.code in _INCOMPLETE]
        warnings = [f"{error.message} Its anchors were not checked." for error in errors if error not in fatal]
        warnings += map(self._before.git_style, old.path_warnings)
        if not (old.entries() or errors or self._before.revision):
            advice = "Pass a site's sources, the mdsel.json of its build, or its URL."
            fatal.append(MdselError("FILE_NOT_FOUND", f"{self._name} has no pages to compare with. {advice}"))
        return [*fatal, *self._after.problems()[0]], warnings
