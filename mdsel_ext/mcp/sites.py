"""The names of the served sites, and the meaning of a tool's `paths` argument.

A page's namespace is its name in selectors, such as "guide/install". Its `Entry` has its path and its site's config,
and is available without reading the page.
"""

import os
from collections import Counter
from functools import cached_property

from mdsel_ext.errors import SelectorNotFound
from mdsel_ext.selectors.lookup import Pages, require
from mdsel_ext.selectors.syntax import compile
from mdsel_ext.sources.filtered import FilteredPages
from mdsel_ext.sources.protocol import Entry, PageSource
from mdsel_ext.text.urls import has_markdown_suffix, namespace_of


class Sites:
    """The sites that the served pages belong to."""

    def __init__(self, source: PageSource) -> None:
        self._source = source

    @cached_property
    def _names(self) -> dict[object, str]:
        """A unique name for each site, by its key.

        The name is the `site_name`, or else the name of the site's folder. Sites that would share a name use their
        folders' paths instead.
        """
        sites = {entry.site.key: entry.site for entry in self._source.entries().values()}
        names = {key: str(site.site_name or os.path.basename(site.root)) for key, site in sites.items()}
        if len(sites) > 1:
            names |= {key: f"{names[key]} repository" for key, site in sites.items() if site.is_repository}
        counts = Counter(name.casefold() for name in names.values())
        return {key: name if counts[name.casefold()] == 1 else sites[key].root for key, name in names.items()}

    def page_counts(self) -> Counter[str]:
        """Return the number of pages in each site, by the site's name."""
        return Counter(self._names[entry.site.key] for entry in self._source.entries().values())

    def name_of(self, namespace: str) -> str | None:
        """Return the name of a page's site, or None if only one site is served."""
        roots = self._source.roots
        if len(roots) == 1 and roots[0].site.config_name:  # One path with a config is one site, so skip listing pages.
            return None
        return self._names[self._source.entries()[namespace].site.key] if len(self._names) > 1 else None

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
        name = namespace_of(path) if has_markdown_suffix(path) else path.removesuffix("::document").rstrip("/")
        has_several_sites = len(self._names) > 1
        if has_several_sites:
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
        # As a last resort, the selector lookup accepts a bare file name, and suggests similar pages if it fails.
        selector = compile("document")._replace(namespace=name, text=path)
        try:
            return [require(self._source, selector)[0].page.namespace]
        except SelectorNotFound as miss:
            sites = f" The sites are {', '.join(self._names.values())}." if has_several_sites else ""
            if miss.code == "UNKNOWN_NAMESPACE":
                miss.message += f" No folder or site has that name either.{sites}"
            raise

    def _is_in_site(self, entry: Entry, path: str) -> bool:
        """Return whether `path` names the entry's site, by its name, its folder's name or its config file."""
        site = entry.site
        names = (self._names[site.key], os.path.basename(site.root))
        config = os.path.join(site.root, site.config_name or "")
        return path.rstrip("/").casefold() in map(str.casefold, names) or os.path.abspath(path) == config
