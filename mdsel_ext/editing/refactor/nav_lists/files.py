"""Finding the files that have a site's navigation."""

import os
import posixpath
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from mdsel_ext.editing.refactor.nav_lists.document import NavDocument
from mdsel_ext.editing.refactor.nav_lists.in_toml import TomlNavigation
from mdsel_ext.editing.refactor.nav_lists.in_yaml import YamlNavigation
from mdsel_ext.editing.refactor.navigation import folders_of
from mdsel_ext.editing.text_file import TextFile
from mdsel_ext.editing.verify.sites import SiteVersions
from mdsel_ext.linking.navigation import navigation_paths
from mdsel_ext.site.config_strings import config_strings
from mdsel_ext.site.plugins import Plugin, enabled, navigation_files
from mdsel_ext.sources.files.source import FileSource


class NavFile(NamedTuple):
    """A file that may have navigations."""

    file: TextFile
    document: NavDocument
    folder: str  # The folder in the docs folder that its paths are relative to.
    plugin: Plugin | None  # The plugin that reads it, or None for a config.


def nav_files(sites: SiteVersions) -> Iterator[NavFile]:
    """Yield the config, the configs that it inherits from, and the plugins' files. Report any that cannot be read."""
    for path, folder, plugin, read in _places(sites):
        file = sites.change.file(path)
        try:
            yield NavFile(file, read(file.text), folder, plugin)
        except ValueError:
            sites.change.report(path, None, "The navigation in this file could not be read. Update it by hand.")


def is_used(sites: SiteVersions, nav_file: NavFile) -> bool:
    """Return whether a build reads a file's main navigation. A plugin can replace a config's."""
    if nav_file.plugin:
        return True
    for plugin, options in enabled(sites.site):
        page = plugin.navigation_page and plugin.navigation_page(options)
        if plugin.replaces_nav or (page and sites.after.disk.is_file(sites.path_of(page))):
            return False
    return True


def _places(sites: SiteVersions) -> Iterator[tuple[str, str, Plugin | None, Callable[[str], NavDocument]]]:
    """Yield the full path of each file, its folder, its plugin, and the function that reads its text."""
    site, disk = sites.site, sites.after.disk
    for path, _ in config_strings(site, lambda path: sites.change.file(path).text):
        yield path, "", None, TomlNavigation if path.endswith(".toml") else YamlNavigation
    for path, folder in navigation_paths(site, sites.after):
        yield path, folder, navigation_files(site)[os.path.basename(path)], YamlNavigation
    for plugin, options in enabled(site):
        if not plugin.navigation_page:
            continue
        from mdsel_ext.editing.refactor.nav_lists.in_markdown import MarkdownNavigation  # This imports the parser.

        pages, tab_length = pages_of(sites.after, sites), options.get("tab_length")
        for folder in sorted({"", *folders_of(pages)}):
            path = sites.path_of(posixpath.join(folder, plugin.navigation_page(options)))
            if disk.is_file(path) and disk.is_inside(path, site.root):
                names = ("index.md", "README.md") if options.get("implicit_index") else ()
                index = next((name for name in names if disk.is_file(os.path.join(os.path.dirname(path), name))), None)
                indent = tab_length if isinstance(tab_length, int) and tab_length > 0 else 4
                yield path, folder, plugin, partial(MarkdownNavigation, tab_length=indent, index=index)


def pages_of(source: FileSource, sites: SiteVersions) -> list[str]:
    return [entry.file for entry in source.entries().values() if entry.site.key == sites.site.key]
