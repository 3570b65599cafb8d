"""Publishing from the command line, where the navigation and the URLs come from the config alone."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Iterator
from functools import partial
from typing import Any

from mdsel_ext.errors import BadArgument, MdselError
from mdsel_ext.files import decode, is_inside, read_bytes
from mdsel_ext.model.page import Page
from mdsel_ext.publish.built import with_built_content
from mdsel_ext.publish.output import Output
from mdsel_ext.publish.publisher import (
    NOT_IN_NAV,
    TOP_LEVEL,
    Listed,
    Published,
    Publisher,
    privacy_test,
    title_from_name,
)
from mdsel_ext.sources.files.discovery import Entry
from mdsel_ext.sources.files.source import Library
from mdsel_ext.sources.site_config import Site, patterns
from mdsel_ext.text.front_matter import header_of, read_header
from mdsel_ext.text.words import normal_form


def export(library: Library, out: str) -> Published:
    everything = [entry for entry in library.discovery.entries().values() if not is_inside(entry.path, out)]
    site = library.discovery.roots[0].site
    if len(library.discovery.roots) > 1 or any(
        entry.site is not site or entry.file.startswith("../") for entry in everything
    ):
        raise BadArgument("BAD_ARGUMENT", "export takes one site, or one folder of pages.")
    if is_inside(site.docs_dir, out):
        raise BadArgument("BAD_ARGUMENT", "--out holds the pages themselves; give another folder.")
    options = site.settings.get("plugin", {})
    is_private, drafts = privacy_test(options), patterns(site.settings.get("draft_docs") or "")
    warnings = []
    entries: dict[str, Entry] = {}
    by_url: dict[str, Entry] = {}
    # Links need to know every published page before the first is written.
    for entry in sorted(everything, key=lambda entry: posixpath.basename(entry.file).startswith("README.")):
        if not drafts.match_file(entry.file) and not is_private(entry.file, _meta(entry)):
            if (first := by_url.setdefault(site.layout.url_of(entry.file), entry)) is entry:
                entries[entry.file] = entry
            else:
                warnings.append(f"{entry.shown} was left out, as it has the same URL as {first.shown}.")
    listed = _navigation(site, entries)

    def pages() -> Iterator[Page]:
        for page in library.stream(entries[item.file] for item in listed):
            entry = entries[page.file]
            yield with_built_content(page, site.layout.url_of(page.file), out, partial(_parse_again, library, entry))

    folders = [folder for folder in (site.docs_dir, site.settings.get("custom_dir")) if folder]

    def is_provided(name: str) -> bool:
        return not name.endswith(".md") and any(os.path.exists(os.path.join(folder, name)) for folder in folders)

    output = Output(out, "", is_provided, lambda _: options.get("index") is False)
    published = Publisher(site.layout, site.settings, options, listed).publish(pages(), output)
    return published._replace(warnings=warnings + published.warnings)


def _parse_again(library: Library, entry: Entry, built_page: str) -> Page:
    return library.shelves.of(entry).parse(entry, built_page)


def _meta(entry: Entry) -> dict[str, Any]:
    try:
        text = decode(read_bytes(entry.path, entry.shown) if entry.data is None else entry.data, entry.shown)
        mentioned = any(key in text.lower() for key in ("mdsel", "draft"))
        return read_header(header_of(text, bool(entry.site.settings))) if mentioned else {}
    except MdselError:
        return {}  # Parsing the page reports it.


def _navigation(site: Site, entries: dict[str, Entry]) -> list[Listed]:
    def by_folder(file: str) -> tuple[list[str], bool, str]:
        *folders, name = file.split("/")
        return folders, posixpath.splitext(name)[0] not in ("index", "README"), name

    files = sorted(entries, key=by_folder)
    if not site.settings.get("nav"):
        return [Listed(file, title_from_name(file.partition("/")[0]) if "/" in file else TOP_LEVEL) for file in files]
    by_name = {normal_form(file): file for file in files}
    listed: dict[str, Listed] = {}
    for item in _nav_items(site.settings["nav"], None, None):
        if file := by_name.get(normal_form(posixpath.normpath(item.file))):
            listed.setdefault(file, item._replace(file=file))
    return [*listed.values(), *(Listed(file, NOT_IN_NAV) for file in files if file not in listed)]


def _nav_items(item: Any, section: str | None, title: str | None) -> Iterator[Listed]:
    if isinstance(item, str):
        yield Listed(item, section or TOP_LEVEL, title)
    elif isinstance(item, list):
        for inner in item:
            yield from _nav_items(inner, section or title, None)
    elif isinstance(item, dict):
        for name, inner in item.items():
            yield from _nav_items(inner, section or title, name)
