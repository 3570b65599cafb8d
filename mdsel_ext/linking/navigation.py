"""Finding and following the references to pages that are written in YAML or TOML, and not in a page's text.

These are the entries of `nav` and of the navigation plugins' files, the targets of redirects, and a blog post's links.
"""

import os
import posixpath
from collections import defaultdict, deque
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple
from urllib.parse import quote

import yaml

from mdsel_ext.errors import MdselError
from mdsel_ext.files import decode, is_inside, read_bytes
from mdsel_ext.linking.resolver import LinkResolver
from mdsel_ext.linking.targets import EXTERNAL, OK, LinkOrigin, Target
from mdsel_ext.model.page import Page
from mdsel_ext.site.config import YAML_TAG, SiteConfig
from mdsel_ext.site.config_strings import config_strings, yaml_strings
from mdsel_ext.site.plugins import enabled
from mdsel_ext.sources.protocol import PageSource
from mdsel_ext.text.front_matter import header_value
from mdsel_ext.text.urls import BUILT, MARKDOWN, has_markdown_suffix

_NAVIGATION, _REDIRECT, _POST_LINK = "navigation entry", "redirect target", "link"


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
    names = [plugin.navigation_file for plugin, _ in enabled(site) if plugin.navigation_file]
    is_replaced = any(plugin.replaces_nav for plugin, _ in enabled(site))
    yield from _in_config(
        site, "nav", [(_NAVIGATION, text, None) for text in _entries(None if is_replaced else site.nav)]
    )
    in_plugins: list[tuple[str, str, str | None]] = []
    for plugin, options in enabled(site):
        if plugin.redirects:
            in_plugins += [(_REDIRECT, new, None) for new in plugin.redirects(options).values()]
        if plugin.languages and plugin.languages(options) and site.host != "zensical":
            for item in (item for item in options["languages"] if isinstance(item, Mapping)):
                in_plugins += [(_NAVIGATION, text, str(item.get("locale"))) for text in _entries(item.get("nav"))]
    yield from _in_config(site, "plugins", in_plugins)
    files = [entry.file for entry in source.entries().values() if entry.site.key == site.key] if names else []
    for folder in sorted({"/".join(file.split("/")[:depth]) for file in files for depth in range(file.count("/") + 1)}):
        for path in (os.path.join(site.docs_dir, folder, name) for name in names):
            if os.path.isfile(path) and is_inside(path, site.root):
                yield from _in_navigation_file(path, folder)


def post_references(page: Page, site: SiteConfig) -> Iterator[Reference]:
    """Yield the references under `links` in a blog post's front matter."""
    if any(plugin.moves_page and plugin.moves_page(options, page.file) for plugin, options in enabled(site)):
        header, path = page.source.header.split("\n"), os.path.join(site.docs_dir, page.file)
        for text in _entries(header_value(page.source.header, "links")):
            number = next((number for number, line in enumerate(header, 1) if line.rstrip("'\" ").endswith(text)), 1)
            yield Reference(_POST_LINK, text, path, number)


def follow_reference(resolver: LinkResolver, site: SiteConfig, reference: Reference) -> Target:
    """Return where a reference leads. It is the path of a file, or else a URL from the site's root."""
    files, text = resolver.files(site), reference.text
    layout, languages = files.layout, files.layout.languages
    language = reference.language
    if languages and languages.by_folder:  # A navigation file has the language of its folder.
        language = language or languages.split(f"{reference.folder}/_")[0]
    top_page = languages.join(language, "index.md") if languages else "index.md"
    origin = LinkOrigin(site, top_page, layout)
    if "://" in text or text.startswith(("//", "mailto:")) or (text.startswith("/") and not site.absolute_links):
        return resolver.follow(origin, text, BUILT)
    path, hash_sign, fragment = text.partition("#") if not layout.exists(text) else (text, "", "")
    file = posixpath.normpath(posixpath.join(reference.folder, path)).lstrip("/")
    has_folders = any(plugin.navigation_file or plugin.navigation_page for plugin, _ in enabled(site))
    if has_folders and reference.kind == _NAVIGATION:
        if not set(text).isdisjoint("*?[") or text.startswith("..."):  # A pattern may match nothing.
            return Target(EXTERNAL)
        if files.is_folder(file):
            return Target(OK, file)
    is_a_file = has_markdown_suffix(path) or layout.linked_file(file, top_page)
    if hash_sign and is_a_file and reference.kind == _NAVIGATION and layout.rules.needs_file:
        return Target(OK).broken("MkDocs does not allow an anchor after a file's name in the navigation")
    to_root = "../" * top_page.count("/") if is_a_file else ""
    link = to_root + quote(file, errors="replace") if is_a_file else posixpath.join(reference.folder, path)
    return resolver.follow(origin, link + hash_sign + fragment, MARKDOWN if is_a_file else BUILT)


def _entries(nav: Any) -> Iterator[str]:
    """Yield the paths and URLs in a navigation, at any depth."""
    if isinstance(nav, str):
        yield nav
    elif isinstance(nav, list):
        for item in nav:
            yield from _entries(item)
    elif isinstance(nav, dict) and YAML_TAG not in nav:
        for item in nav.values():
            yield from _entries(item)


def _in_config(site: SiteConfig, setting: str, found: list[tuple[str, str, str | None]]) -> Iterator[Reference]:
    """Yield a reference for each kind, text and language in `found`, with its place in one setting of the config."""
    places: dict[str, deque[tuple[str, int]]] = defaultdict(deque)
    with suppress(MdselError, yaml.YAMLError):  # The config was read before, so only its line numbers can be lost.
        for path, strings in config_strings(site, [setting], _read_lines) if found else ():
            for string in strings:
                places[string.text].append((path, string.line + 1))
    for kind, text, language in found:
        path, line = places[text].popleft() if places[text] else (os.path.join(site.root, site.config_name or ""), None)
        yield Reference(kind, text, path, line, language=language)


def _in_navigation_file(path: str, folder: str) -> Iterator[Reference]:
    """Yield the entries in a navigation plugin's file. The plugin itself reports a file that is not valid."""
    with suppress(MdselError, yaml.YAMLError, RecursionError):
        lines = _read_lines(path)
        # The entries are read from the syntax tree, where YAML aliases cannot multiply them.
        for string in yaml_strings(lines, ["nav"], without_key="glob"):
            yield Reference(_NAVIGATION, string.text, path, string.line + 1, folder)


def _read_lines(path: str) -> list[str]:
    return decode(read_bytes(path, path), path).split("\n")
