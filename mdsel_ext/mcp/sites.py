"""The names of the served sites, and the meaning of a tool's `paths` argument.

A page's namespace is its name in selectors, such as "guide/install". Its `Entry` has its path and its site's config,
and is available without reading the page. A member is one of the served sources. The local paths that were given no
name are one member, which may have several sites. Any other member is one site.
"""

import os
from collections import Counter
from collections.abc import Mapping

from mdsel_ext.cancellation import computed_once
from mdsel_ext.errors import SelectorNotFound
from mdsel_ext.model.page import Page
from mdsel_ext.passwords import without_passwords
from mdsel_ext.selectors.lookup import Pages, require
from mdsel_ext.selectors.syntax import compile
from mdsel_ext.site.config import SiteConfig
from mdsel_ext.sources.files.source import FileSource
from mdsel_ext.sources.filtered import FilteredPages
from mdsel_ext.sources.member import Member
from mdsel_ext.sources.mixed import MixedSource
from mdsel_ext.sources.protocol import Entry
from mdsel_ext.text.urls import has_markdown_suffix, namespace_of
from mdsel_ext.text.words import plural


class Sites:
    """The sites that the served pages belong to."""

    def __init__(self, source: MixedSource) -> None:
        self._source = source

    @computed_once
    def _unnamed(self) -> FileSource | None:
        """The source of the local paths that have no name, if there are any."""
        members = (member for member in self._source.members if not (member.name or member.is_published))
        return next((own for own in map(self._source.source_of, members) if isinstance(own, FileSource)), None)

    @computed_once
    def _names(self) -> dict[object, str]:
        """A unique name for each site of the unnamed paths, by its key.

        The name is the `site_name`, or else the name of the site's folder. Sites that would share a name use their
        folders' paths instead.
        """
        sites = {entry.site.key: entry.site for entry in self._unnamed.entries().values()} if self._unnamed else {}
        names = {key: _own_name(site) for key, site in sites.items()}
        if len(sites) > 1:
            names |= {key: f"{names[key]} repository" for key, site in sites.items() if site.is_repository}
        given = [member.name for member in self._source.everyone if member.name]
        counts = Counter(name.casefold() for name in (*names.values(), *given))
        return {key: name if counts[name.casefold()] == 1 else sites[key].root for key, name in names.items()}

    def descriptions(self, site_names: Mapping[Member, str]) -> list[str]:
        """Return each site's name with its number of pages or its URL. `site_names` has the known names of URLs."""
        entries = self._unnamed.entries().values() if self._unnamed else ()
        counts = Counter(self._names[entry.site.key] for entry in entries)
        described = [f'"{name}" ({plural(count, "page")})' for name, count in counts.most_common()]
        for member in self._source.members:
            if member.is_remote:
                name = member.name or site_names.get(member) or ""
                described.append(f'"{name}" ({member.label})' if name else f'"{member.label}"')
            elif member.name or member.is_published:
                own = self._source.source_of(member)
                name = self._source.name_of(member) or (own.site_name() if own.roots else member.label)
                described.append(f'"{name}" ({plural(len(own.entries()), "page")})')
        return described

    def name_of(self, page: Page) -> str | None:
        """Return the name of a page's site, or None if only one site is served and it was given no name."""
        if page.provenance.site or self._unnamed is None:
            return page.provenance.site or None
        is_mix, roots = len(self._source.everyone) > 1, self._unnamed.roots
        if not is_mix and len(roots) == 1 and roots[0].site.config_name:  # This is one site, so skip listing pages.
            return None
        site = self._unnamed.entry_of(page).site  # The page may be a project's file that is not one of the entries.
        return self._names.get(site.key, _own_name(site)) if is_mix or len(self._names) > 1 else None

    def members_for(self, paths: list[str]) -> list[Member]:
        """Return the members that `paths` may name pages of, without contacting any host."""
        members, wanted = list(self._source.members), []
        for path in paths if len(members) > 1 else ():
            if member := self._member_named(path.partition("/")[0]) or self._member_named(path):
                wanted.append(member)
            elif any(self._is_name_of(key, path) for key in self._names):
                wanted += [member for member in members if member.name == ""]
            else:
                return members
        return [member for member in members if member in wanted] or members

    def _member_named(self, path: str) -> Member | None:
        """Return the member that has this name, or this URL or snapshot's path."""
        wanted = without_passwords(path).rstrip("/").casefold()
        for member in self._source.members:
            names = (member.name, member.label.rstrip("/") if member.is_published else None)
            if wanted in (name.casefold() for name in names if name):
                return member
        return None

    def narrowed(self, paths: list[str]) -> Pages:
        """Return the pages that `paths` name, or all pages if it is empty.

        A path is a site, a namespace, a file or a folder. It only filters the served pages, and is never opened.
        """
        if not paths:
            return self._source
        entries = self._source.entries()
        return FilteredPages(
            self._source, {name: entries[name] for path in paths for name in self._namespaces_in(path)}
        )

    def _namespaces_in(self, path: str) -> list[str]:
        """Return the namespaces of the pages that one path names. Raise SelectorNotFound if there are none.

        The path is tried as a site, as one page, and as a folder, in that order.
        """
        entries = self._source.entries()
        if member := self._member_named(path):
            return [namespace for namespace, entry in entries.items() if entry.site_name == member.name]
        name = namespace_of(path) if has_markdown_suffix(path) else path.removesuffix("::document").rstrip("/")
        site_names = [*self._names.values(), *(member.name or "" for member in self._source.everyone if member.name)]
        if len(site_names) > 1 or len(self._source.everyone) > 1:
            in_site = [namespace for namespace, entry in entries.items() if self._is_in_site(entry, path)]
            if in_site:
                return in_site
        if name in entries:
            return [name]
        # A folder may be relative to the docs folder, or a path on disk. The final "/" makes only whole names match.
        absolute = os.path.join(os.path.abspath(path), "")
        in_folder = [
            namespace
            for namespace, entry in entries.items()
            if any(relative.startswith(f"{name}/") for relative in (namespace, entry.file))
            or os.path.join(entry.path, "").startswith(absolute)
        ]
        if in_folder:
            return in_folder
        if not self._source.members[0].name and self._is_published_site(path):
            return list(entries)
        # As a last resort, the selector lookup accepts a bare file name, and suggests similar pages if it fails.
        selector = compile("document")._replace(namespace=name, text=path)
        try:
            found = require(self._source, selector)[0].page.namespace
        except SelectorNotFound as miss:
            sites = f" The sites are {', '.join(site_names)}." if len(site_names) > 1 else ""
            if miss.code == "UNKNOWN_NAMESPACE":
                miss.message += f" No folder or site has that name either.{sites}"
            raise
        if found not in entries:
            message = f"{path} is not one of the served pages. To read it, select it without `paths`."
            raise SelectorNotFound("UNKNOWN_NAMESPACE", message, suggestions=[f"{found}::document"])
        return [found]

    def _is_published_site(self, path: str) -> bool:
        """Return whether `path` is the site's name, if a snapshot or a URL is served alone."""
        member = self._source.members[0]
        return member.is_published and self._source.source_of(member).site_name().casefold() == path.casefold()

    def _is_name_of(self, site_key: object, path: str) -> bool:
        return path.rstrip("/").casefold() == self._names[site_key].casefold()

    def _is_in_site(self, entry: Entry, path: str) -> bool:
        """Return whether `path` names an unnamed entry's site, by its name, its folder's name or its config file."""
        site = entry.site
        if entry.site_name or site.key not in self._names:
            return False
        is_folder_name = path.rstrip("/").casefold() == os.path.basename(site.root).casefold()
        config = os.path.join(site.root, site.config_name or "")
        return self._is_name_of(site.key, path) or is_folder_name or os.path.abspath(path) == config


def _own_name(site: SiteConfig) -> str:
    return str(site.site_name or os.path.basename(site.root))
