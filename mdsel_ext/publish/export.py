"""Publishing from the command line, where the navigation and the URLs come from the config alone."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Iterator
from functools import partial
from typing import Any

from mdsel_ext.errors import MdselError, bad_argument
from mdsel_ext.files import decode, is_inside, read_bytes
from mdsel_ext.model.page import Page
from mdsel_ext.publish.built import with_built_content
from mdsel_ext.publish.navigation import listing
from mdsel_ext.publish.output import Output
from mdsel_ext.publish.publisher import (
    Published,
    Publisher,
    privacy_test,
)
from mdsel_ext.sources.protocol import Entry, PageSource
from mdsel_ext.sources.site_config import patterns
from mdsel_ext.text.front_matter import header_of, read_header


def export(source: PageSource, out: str) -> Published:
    everything = [entry for entry in source.entries().values() if not is_inside(entry.path, out)]
    site = source.roots[0].site
    if len(source.roots) > 1 or any(entry.site.key != site.key or entry.file.startswith("../") for entry in everything):
        raise bad_argument("export takes one site, or one folder of pages.")
    if is_inside(site.docs_dir, out):
        raise bad_argument("--out holds the pages themselves; give another folder.")
    options = site.plugins.get("mdsel", {})
    is_private, drafts = privacy_test(options), patterns(site.draft_docs or "")
    warnings = []
    entries: dict[str, Entry] = {}
    by_url: dict[str, Entry] = {}
    # Links need to know every published page before the first is written.
    for entry in sorted(everything, key=lambda entry: posixpath.basename(entry.file).startswith("README.")):
        if not drafts.match_file(entry.file) and not is_private(entry.file, _meta(entry)):
            if (first := by_url.setdefault(site.layout().url_of(entry.file), entry)) is entry:
                entries[entry.file] = entry
            else:
                warnings.append(f"{entry.shown} was left out, as it has the same URL as {first.shown}.")
    listed = listing(site.nav, entries)

    def pages() -> Iterator[Page]:
        for page in source.stream(entries[item.file] for item in listed):
            entry = entries[page.file]
            yield with_built_content(page, site.layout().url_of(page.file), out, partial(source.with_built_page, entry))

    folders = [folder for folder in (site.docs_dir, site.custom_dir) if folder]

    def is_provided(name: str) -> bool:
        return not name.endswith(".md") and any(os.path.exists(os.path.join(folder, name)) for folder in folders)

    output = Output(out, "", is_provided, lambda _: options.get("index") is False)
    published = Publisher(site.layout(), site._asdict(), options, listed).publish(pages(), output)
    return published._replace(warnings=warnings + published.warnings)


def _meta(entry: Entry) -> dict[str, Any]:
    try:
        text = decode(read_bytes(entry.path, entry.shown) if entry.data is None else entry.data, entry.shown)
        mentioned = any(key in text.lower() for key in ("mdsel", "draft"))
        return read_header(header_of(text, entry.site.config_name is not None)) if mentioned else {}
    except MdselError:
        return {}  # Parsing the page reports it.
