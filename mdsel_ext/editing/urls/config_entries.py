"""Changing the redirects in a site's config. An entry maps an old address to a new one, both as they are written."""

from collections.abc import Collection, Mapping
from typing import Any

from mdsel_ext.editing.change import PendingChange
from mdsel_ext.editing.refactor.config_text import quoted_like, without_yaml_pairs
from mdsel_ext.editing.text_file import TextFile
from mdsel_ext.editing.urls.toml_options import TomlPlugins
from mdsel_ext.editing.urls.yaml_options import YamlPlugins
from mdsel_ext.editing.verify.sites import SiteVersions, side_effect
from mdsel_ext.errors import MdselError
from mdsel_ext.site.config import EXTENSION_NAMES, SiteConfig
from mdsel_ext.site.config_strings import ConfigString, config_strings
from mdsel_ext.site.plugins import redirects_of
from mdsel_ext.site.redirects import plugin_anchor_redirects, runs_plugin

_OPTIONS = {"redirects": "redirect_maps", "mdsel": "anchor_redirects"}  # The option with the entries of each plugin.


def entries_of(site: SiteConfig) -> dict[str, str]:
    """Return the entries that a site's host follows."""
    if site.host == "zensical":
        return redirects_of(site)
    pages = {old: new for old, new in redirects_of(site).items() if "#" not in old}
    return pages | (plugin_anchor_redirects(site) if runs_plugin(site) else {})


def plugin_for(site: SiteConfig, old: str) -> str:
    """Return the name of the plugin that can redirect an address."""
    return "mdsel" if "#" in old and site.host != "zensical" else "redirects"


def redirect_key(string: ConfigString) -> str | None:
    """Return the old address of the redirect of which a string is the key or the value, or None."""
    *outer, last = (*string.keys, string.text) if string.is_key else string.keys or ("",)
    return last if outer and outer[-1] in _OPTIONS.values() else None


def remove_entries(change: PendingChange, file: TextFile, strings: list[ConfigString], old: Collection[str]) -> None:
    """Remove the entries for some old addresses from one file of a config, which has these strings."""
    if keys := [string.span for string in strings if string.is_key and redirect_key(string) in old]:
        is_toml = file.path.endswith(".toml")
        edits = TomlPlugins(file.text).without_entries(keys) if is_toml else without_yaml_pairs(file.text, keys)
        for start, end, text in edits:
            change.replace(file, (start, end), text)


class ConfigEntries:
    """The entries in the config of `site`, which is the site as the change has left it so far."""

    def __init__(self, change: PendingChange, site: SiteConfig) -> None:
        self._change, self._site = change, site
        self._added_plugins: set[str] = set()

    def _files(self) -> list[tuple[TextFile, list[ConfigString]]]:
        found = config_strings(self._site, lambda path: self._change.file(path).text)
        return [(self._change.file(path), strings) for path, strings in found]

    def editable(self) -> set[str]:
        """Return the old addresses whose targets are written out, and do not come from a tag or a YAML alias."""
        entries, found = entries_of(self._site), set[str]()
        for _, strings in self._files() if entries else ():
            keys = {string.text: string.span for string in strings if string.is_key and redirect_key(string)}
            for string in strings:
                old = redirect_key(string) or ""
                if not string.is_key and entries.get(old) == string.text and string.span > keys.get(old, string.span):
                    found.add(old)
        return found

    def is_disabled(self, plugin: str) -> bool:
        """Return whether the config lists a plugin that does not run. Listing it again would fail a strict build."""
        if self._runs(plugin):
            return False
        file, _ = self._file_for(plugin)
        return (TomlPlugins if file.path.endswith(".toml") else YamlPlugins)(file.text).lists(plugin)

    def _runs(self, plugin: str) -> bool:
        return runs_plugin(self._site) if plugin == "mdsel" else plugin in self._site.plugins

    def _file_for(self, plugin: str) -> tuple[TextFile, bool]:
        """Return the file in which a plugin's options belong, and whether that inherits a mapping of plugins."""
        files, inherits_mapping = [file for file, _ in self._files()], False
        for file in () if files[0].path.endswith(".toml") else files:
            plugins = YamlPlugins(file.text)
            if plugins.replaces_inherited and inherits_mapping:
                break
            if plugins.replaces_inherited or plugins.lists(plugin):
                return file, False
            inherits_mapping = inherits_mapping or plugins.is_mapping
        return files[0], inherits_mapping

    def write(self, wanted: Mapping[str, str]) -> None:
        """Make the config have exactly these entries. Raise EDIT_SPILLS if anything else in it would change."""
        change, site, entries = self._change, self._site, entries_of(self._site)
        if wanted == entries:
            return
        settings, removed = self._other_strings(), entries.keys() - wanted.keys()
        for file, strings in self._files():
            remove_entries(change, file, strings, removed)
            for string in (string for string in strings if not string.is_key):
                old = redirect_key(string) or ""
                if old in entries and wanted.get(old, entries[old]) != entries[old]:
                    change.replace(file, string.span, quoted_like(file.text[slice(*string.span)], wanted[old]))
        change.end_step()
        for plugin in _OPTIONS:
            added = {old: new for old, new in wanted.items() if old not in entries and plugin_for(site, old) == plugin}
            if added:
                self._read_again()
                self._add(plugin, added)
        new_site = self._read_again()
        if entries_of(new_site) != wanted:
            raise self._refusal("its redirects would not be read as they were written")
        if self._other_settings(new_site) != self._other_settings(site) or self._other_strings() != settings:
            raise self._refusal("its other settings would change too")

    def _read_again(self) -> SiteConfig:
        """Return the site with the change so far. This raises EDIT_SPILLS if its config is no longer valid."""
        return SiteVersions(self._change, self._site).new_site

    def _add(self, plugin: str, entries: Mapping[str, str]) -> None:
        change, site, (file, inherits_mapping) = self._change, self._site, self._file_for(plugin)
        options: dict[str, Any] = {}
        if not self._runs(plugin):
            self._added_plugins.add(plugin)
            options = self._announce(plugin, file)
        option = _OPTIONS[plugin]
        if file.path.endswith(".toml"):
            edit = TomlPlugins(file.text).with_entries(plugin, option, entries) if file.lines else None
        else:
            edit = YamlPlugins(file.text).with_options(plugin, {**options, option: entries}, inherits_mapping)
        if not edit:
            raise self._refusal(f"it is empty, or has a YAML tag or alias where the option `{option}` belongs")
        change.replace(file, edit[:2], edit[2])
        change.end_step()
        if file.path != self._files()[0][0].path:
            shared = f"{file.display_path} got the redirects, because {site.config_name} inherits its plugins."
            change.warnings += [f"{shared} Check any other config that inherits from it."]

    def _announce(self, plugin: str, file: TextFile) -> dict[str, Any]:
        """Say what the build needs for a plugin that is being added, and return the plugin's other options."""
        site, start = self._site, f"The plugin {plugin} was added to {file.display_path}"
        if plugin == "mdsel":
            self._change.warnings.append(
                f"{start} to redirect anchors, so the build now needs the package mdsel-ext. "
                "With redirects_only, the plugin publishes nothing else. Zensical does not run it, so if Zensical "
                "builds this site, undo the change and pass --host zensical."
            )
            has_extension = any(name in EXTENSION_NAMES for name in site.extensions or ())
            return {"redirects_only": True} | ({} if has_extension else {"attributes": "none"})
        if site.host != "zensical":
            self._change.warnings.append(f"{start}, so the build now needs the package mkdocs-redirects.")
        return {}

    def _other_settings(self, site: SiteConfig) -> SiteConfig:
        ignored = self._added_plugins | ({"search"} if self._added_plugins and not self._site.plugins else set())
        plugins = {
            name: [{key: value for key, value in options.items() if key != _OPTIONS.get(name)} for options in instances]
            for name, instances in site.plugins.items()
            if name not in ignored
        }
        return site._replace(plugins=plugins)

    def _other_strings(self) -> list[tuple[str, str]]:
        """Return the strings outside `plugins`. They include the settings that a SiteConfig does not keep."""
        strings = (string for _, strings in self._files() for string in strings if not string.is_key)
        return [(string.setting, string.text) for string in strings if not string.is_under("plugins")]

    def _refusal(self, cause: str) -> MdselError:
        reason = f"the redirects cannot be written in {self._site.config_name}: {cause}"
        return side_effect(reason, "Write out the plugin's options without tags and aliases, and try again.")
