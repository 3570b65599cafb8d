"""Finding and following the references to pages that are written in YAML or TOML, and not in a page's text.

These are the entries of `nav` and of the navigation plugins' files, the targets of redirects, and a blog post's links.
"""

import os
import posixpath
from collections import defaultdict, deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple
from urllib.parse import quote

import yaml

from mdsel_ext.disk import Disk
from mdsel_ext.errors import MdselError
from mdsel_ext.files import decode
from mdsel_ext.linking.resolver import LinkResolver
from mdsel_ext.linking.targets import EXTERNAL, OK, LinkOrigin, Target
from mdsel_ext.model.page import Page
from mdsel_ext.site.config import YAML_TAG, SiteConfig
from mdsel_ext.site.config_strings import ConfigString, config_strings, yaml_strings
from mdsel_ext.site.plugins import enabled, navigation_files
from mdsel_ext.site.redirects import normal_address, plugin_anchor_redirects
from mdsel_ext.sources.protocol import PageSource
from mdsel_ext.text.front_matter import header_value
from mdsel_ext.text.urls import BUILT, MARKDOWN, has_markdown_suffix

NAVIGATION, REDIRECT, POST_LINK = "navigation entry", "redirect target", "link"
_PATTERN_OPTIONS = frozenset(
    {
        "flatten_single_child_sections",
        "preserve_directory_names",
        "sort",
        "ignore",
        "append_unmatched",
        "ignore_no_matches",
    }
)


class Reference(NamedTuple):
    """A path or a URL in a config, a navigation file or a page's front matter."""

    kind: str  # What to call it in a message.
    text: str
    path: str  # The full path of the file that has it.
    line: int | None
    folder: str = ""  # The folder in the docs folder that it is relative to.
    language: str | None = None  # The language of the navigation, if the site has several and it is not the default.


def site_references(site: SiteConfig, source: PageSource) -> Iterator[Reference]:
    """Yield the references in a site's config, and in the navigation files of the folders that have its pages."""
    is_replaced = any(plugin.replaces_nav for plugin, _ in enabled(site))
    in_nav = [(NAVIGATION, text, None) for text in entries_in(None if is_replaced else site.nav)]
    yield from in_config(site, "nav", in_nav, source.disk)
    in_plugins: list[tuple[str, str, str | None]] = []
    for plugin, options in enabled(site):
        if plugin.redirects:
            in_plugins += [(REDIRECT, new, None) for new in plugin.redirects(options).values()]
        if plugin.languages and plugin.languages(options) and site.host != "zensical":
            for item in (item for item in options["languages"] if isinstance(item, Mapping)):
                in_plugins += [(NAVIGATION, text, str(item.get("locale"))) for text in entries_in(item.get("nav"))]
    in_plugins += [(REDIRECT, new, None) for new in plugin_anchor_redirects(site).values()]
    yield from in_config(site, "plugins", in_plugins, source.disk)
    for path, folder in navigation_paths(site, source):
        with suppress(MdselError):  # The plugin itself reports a file that cannot be read.
            for string in navigation_strings(_read_text(path, source.disk)):
                if "glob" not in string.keys:
                    yield Reference(NAVIGATION, string.text, path, string.line, folder)


def navigation_paths(site: SiteConfig, source: PageSource) -> Iterator[tuple[str, str]]:
    """Yield the full path and the folder of each navigation plugin's file in the folders that have a site's pages."""
    names = navigation_files(site)
    files = [entry.file for entry in source.entries().values() if entry.site.key == site.key] if names else []
    for folder in sorted({"/".join(file.split("/")[:depth]) for file in files for depth in range(file.count("/") + 1)}):
        for path in (os.path.normpath(os.path.join(site.docs_dir, folder, name)) for name in names):
            if source.disk.is_file(path) and source.disk.is_inside(path, site.root):
                yield path, folder


def navigation_strings(text: str) -> list[ConfigString]:
    """Return the paths, patterns and URLs in a navigation plugin's file. The plugin reports one that is not valid."""
    strings = [string for string in _strings_under(text, ("nav", "arrange")) if not string.is_key]
    # A pattern may be a mapping with the key `glob`, whose other keys are options.
    return [string for string in strings if _PATTERN_OPTIONS.isdisjoint(string.keys)]


def post_link_strings(page: Page, site: SiteConfig) -> list[ConfigString]:
    """Return the strings under `links` in a blog post's front matter. Their spans are those in the page's file."""
    is_post = any(plugin.moves_page and plugin.moves_page(options, page.file) for plugin, options in enabled(site))
    has_links = is_post and header_value(page.source.header, "links")
    return (
        [string for string in _strings_under(page.source.header, ("links",)) if not string.is_key] if has_links else []
    )


def post_references(page: Page, site: SiteConfig) -> Iterator[Reference]:
    """Yield the references under `links` in a blog post's front matter."""
    for string in post_link_strings(page, site):
        yield Reference(POST_LINK, string.text, os.path.normpath(os.path.join(site.docs_dir, page.file)), string.line)


def _strings_under(text: str, keys: tuple[str, ...]) -> list[ConfigString]:
    """Return the strings under some top-level keys of a YAML text, or none if it is not valid."""
    with suppress(yaml.YAMLError, RecursionError):
        # The strings are read from the syntax tree, where YAML aliases cannot multiply them.
        return [string for string in yaml_strings(text) if string.keys and string.keys[0] in keys]
    return []


def origin_of(resolver: LinkResolver, site: SiteConfig, reference: Reference) -> LinkOrigin:
    """Return the top page in a reference's language, from which the reference is followed like a link."""
    layout, language = resolver.files(site).layout, reference.language
    languages = layout.languages
    if languages and languages.by_folder:  # A navigation file has the language of its folder.
        language = language or languages.split(f"{reference.folder}/_")[0]
    return LinkOrigin(site, languages.join(language, "index.md") if languages else "index.md", layout)


def follow_reference(resolver: LinkResolver, site: SiteConfig, reference: Reference) -> Target:
    """Return where a reference leads. It is the path of a file, or else a URL from the site's root."""
    files, text, origin = resolver.files(site), reference.text, origin_of(resolver, site, reference)
    layout = files.layout
    top_page = origin.file
    if "://" in text or text.startswith(("//", "mailto:")) or (text.startswith("/") and not site.absolute_links):
        return resolver.follow(origin, text, BUILT)
    if reference.kind == REDIRECT and (address := normal_address(text)).file in files.redirects.pages:
        return resolver.visit(origin, address)
    path, hash_sign, fragment = (
        text.partition("#") if not layout.exists(posixpath.join(reference.folder, text)) else (text, "", "")
    )
    file = posixpath.normpath(posixpath.join(reference.folder, path)).lstrip("/")
    has_folders = any(plugin.navigation_file or plugin.navigation_page for plugin, _ in enabled(site))
    if has_folders and reference.kind == NAVIGATION:
        if not set(text).isdisjoint("*?[") or text.startswith("..."):  # A pattern may match nothing.
            return Target(EXTERNAL)
        if files.is_folder(file):
            return Target(OK, file)
    is_a_file = has_markdown_suffix(path) or layout.linked_file(file, top_page)
    if hash_sign and is_a_file and reference.kind == NAVIGATION and layout.rules.needs_file:
        return Target(OK).broken("MkDocs does not allow an anchor after a file's name in the navigation")
    to_root = "../" * top_page.count("/") if is_a_file else ""
    link = to_root + quote(file, errors="replace") if is_a_file else path
    return resolver.follow(origin, link + hash_sign + fragment, MARKDOWN if is_a_file else BUILT)


def entries_in(nav: Any) -> Iterator[str]:
    """Yield the paths and URLs in a navigation, at any depth."""
    if isinstance(nav, str):
        yield nav
    elif isinstance(nav, list):
        for item in nav:
            yield from entries_in(item)
    elif isinstance(nav, dict) and YAML_TAG not in nav:
        for item in nav.values():
            yield from entries_in(item)


def in_config(
    site: SiteConfig, setting: str, found: Sequence[tuple[str, str, str | None]], disk: Disk, are_keys: bool = False
) -> Iterator[Reference]:
    """Yield a reference for each kind, text and language in `found`, with its place in one setting of the config.

    The texts are values, unless `are_keys` is true.
    """
    places: dict[str, deque[tuple[str, int]]] = defaultdict(deque)
    with suppress(MdselError, yaml.YAMLError):  # The config was read before, so only its line numbers can be lost.
        for path, strings in config_strings(site, partial(_read_text, disk=disk)) if found else ():
            for string in strings:
                if string.is_under(setting) and string.is_key == are_keys:
                    places[string.text].append((path, string.line))
    for kind, text, language in found:
        path, line = places[text].popleft() if places[text] else (os.path.join(site.root, site.config_name or ""), None)
        yield Reference(kind, text, path, line, language=language)


def _read_text(path: str, disk: Disk) -> str:
    return decode(disk.read(path, path), path)
