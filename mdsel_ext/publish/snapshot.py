"""A page as a snapshot publishes it: less what its HTML cannot show, and with the pins that it had before."""

import json
import re
from typing import Any

from mdsel_ext.excerpts.relink import Relinker
from mdsel_ext.model.page import Definition, Page
from mdsel_ext.model.stored import SNAPSHOT_FORMAT, to_stored
from mdsel_ext.selectors.pins import pin_of
from mdsel_ext.sources.files.extensions import DEFAULT_EXTENSIONS
from mdsel_ext.sources.site_config import SiteConfig
from mdsel_ext.sources.snapshot.dialect import portable_extensions
from mdsel_ext.text.front_matter import header_value
from mdsel_ext.text.urls import Layout
from mdsel_ext.text.words import one_line

FOLDER = "mdsel-pages"
_LINK = re.compile(r"""(?:\]\(|\]:|\b(?:href|src|poster)=["']?)\s*(?:<([^<>\n]*)>|((?:[^\s()"'>]|\([^()\s]*\))+))""")
_LABEL = re.compile(r"\[([^\[\]]+)\]")


def head(site: SiteConfig, layout: Layout, folder: str) -> dict[str, Any]:
    """What the index says of the snapshot as a whole."""
    return {
        "format": SNAPSHOT_FORMAT,
        "site_url": layout.site_url,
        "folder": folder,
        "absolute_links": layout.absolute_links,
        "extensions": portable_extensions(DEFAULT_EXTENSIONS if site.extensions is None else site.extensions),
    }


def stored_text(page: Page, layout: Layout, title: str) -> str:
    lines = _without_comments(page)
    unused = _unused_definitions(page, lines)
    for definition in unused:
        margin = re.split(r"\*?\[", lines[definition.first], maxsplit=1)[0].rstrip()
        lines[definition.first : definition.last + 1] = [margin, *[""] * (definition.last - definition.first)]
    changed = {index for index, line in enumerate(page.source.lines) if line != lines[index]}
    touched = [block for block in page.blocks if changed and not changed.isdisjoint(range(block.first, block.last + 1))]
    public = page._replace(
        source=page.source._replace(lines=lines, header=_public_header(page, title)),
        definitions=[definition for definition in page.definitions if definition not in unused],
    )
    pins = {block.number: pin_of(page, block) for block in touched}
    stored = to_stored(public, layout.url_of(page.file), _linked_files(page.file, lines, layout), pins)
    return json.dumps(stored, ensure_ascii=False, separators=(",", ":"))


def _without_comments(page: Page) -> list[str]:
    """An empty one stays in the place of each, so that the lines still parse as they did."""
    lines = list(page.source.lines)
    if not any("<!--" in line for line in lines):
        return lines
    return Relinker(page, lambda link, raw: link, comment="<!-- -->").rewrite(0, lines)


def _unused_definitions(page: Page, lines: list[str]) -> set[Definition]:
    candidates = {definition for definition in page.definitions if definition.kind != "footnote"}
    prose = "\n".join(
        line.lstrip("> \t")
        for index, line in enumerate(lines if candidates else ())
        if page.definition_at.get(index) not in candidates and page.line_types.get(index) != "block:code"
    )
    labels = {one_line(label).lower() for label in _LABEL.findall(prose)}
    in_force = {(definition.kind, definition.label): definition for definition in page.definitions}
    used = (found for found in in_force.values() if found.label in (labels if found.kind == "link" else prose))
    return candidates.difference(used)


def _public_header(page: Page, title: str) -> str:
    """A site shows no other front matter for certain."""
    values = {name: header_value(page.source.header, name) for name in ("title", "description")}
    values["title"] = values["title"] or (None if page.title else title)
    shown = {name: value for name, value in values.items() if isinstance(value, str | int | float)}
    lines = [f"{name}: {json.dumps(value, ensure_ascii=False)}" for name, value in shown.items()]
    return "\n".join(["---", *lines, "---", ""]) if lines else ""


def _linked_files(file: str, lines: list[str], layout: Layout) -> dict[str, str]:
    links = dict.fromkeys((bracketed or bare).partition("#")[0] for bracketed, bare in _LINK.findall("\n".join(lines)))
    targets = (layout.target(link, file, raw=False) for link in links if "://" not in link)
    return {target.file: target.url for target in targets if target and target.file is not None}
