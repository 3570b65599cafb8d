"""Which pages the paths in a navigation name."""

import posixpath
from collections.abc import Collection, Mapping

from mdsel_ext.editing.refactor.nav_lists.files import NavFile, pages_of
from mdsel_ext.editing.refactor.navigation import folders_of
from mdsel_ext.editing.verify.sites import SiteVersions
from mdsel_ext.site.plugins import Plugin, enabled, is_navigation_page
from mdsel_ext.sources.files.source import FileSource
from mdsel_ext.text.words import normal_form


class NavPaths:
    """The rules for the paths in one navigation. By default, that is the config's own `nav`."""

    def __init__(self, sites: SiteVersions, nav_file: NavFile | None = None, language: str | None = None) -> None:
        self._sites = sites
        self._folder, self._plugin = (nav_file.folder, nav_file.plugin) if nav_file else ("", None)
        # In a config, a path without a language names a translation in each language that uses the navigation.
        self._languages = None if self._plugin else sites.old_resolver.files(sites.site).layout.languages
        self._locales = [language] if language else _locales_of_main_navigation(sites) if self._languages else []

    def names(self, text: str, file: str) -> bool:
        """Return whether an entry leads to a page, before or after the change."""
        if not self._languages:
            return normal_form(self._path(text)) == normal_form(file)
        return any(file in self._translations(text, source) for source in (self._sites.before, self._sites.after))

    def is_gone(self, file: str, folders: Collection[str], text: str) -> bool:
        """Return whether an entry names one of the emptied folders, or a deleted page that has no translation left."""
        if self.names(text, file):
            return not (self._languages and any(self._translations(text, self._sites.after)))
        return self._path(text) in folders

    def entry_for(self, file: str, like: str) -> str | None:
        """Return the path of a new page in the style of the entry `like`, or None if this navigation cannot list it."""
        path = posixpath.relpath(f"/{file}", f"/{self._folder}")
        if self._languages and self._languages.split(self._path(like))[0] is None:
            path = self._languages.split(file)[1]
        if self._languages and not all(self._translations(path, self._sites.after)):
            return None
        plugin = self._plugin or Plugin()
        if (plugin.navigation_file and path.startswith("../")) or (plugin.lists_only_children and "/" in path):
            return None
        prefix = next((prefix for prefix in ("./", "/") if like.startswith(prefix)), "")
        return path if path.startswith("../") else prefix + path

    def _path(self, text: str) -> str:
        path = posixpath.normpath(posixpath.join(self._folder, text))
        return path.lstrip("/") if self._sites.site.absolute_links else path

    def _translations(self, text: str, source: FileSource) -> list[str | None]:
        """Return the page that an entry leads to in each language."""

        def exists(file: str) -> bool:
            return source.disk.is_file(self._sites.path_of(file))

        assert self._languages
        return [self._languages.linked_file(self._path(text), locale, exists) for locale in self._locales]


def emptied_folders(sites: SiteVersions, file: str) -> set[str]:
    """Return the folders that have no pages left without `file`, if the site's navigation can name folders."""
    if not any(plugin.navigation_file or plugin.navigation_page for plugin, _ in enabled(sites.site)):
        return set()
    pages = [page for page in pages_of(sites.after, sites) if not is_navigation_page(sites.site, page)]
    return folders_of([file]) - folders_of(pages)


def _locales_of_main_navigation(sites: SiteVersions) -> list[str]:
    """Return the languages that are built, and have no navigation of their own."""
    items = (item for plugin, options in enabled(sites.site) if plugin.languages for item in options["languages"])
    built = (item for item in items if isinstance(item, Mapping) and item.get("build", True))
    return [str(item.get("locale")) for item in built if not item.get("nav")]
