"""The snippets that a page's file names, and mending those names."""

import os
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from mdsel_ext.editing.refactor.pending import PendingChange
from mdsel_ext.editing.text_file import TextFile
from mdsel_ext.files import relative_path
from mdsel_ext.model.page import Page
from mdsel_ext.site.config import SiteConfig, as_list

_NAME = re.compile(r"""\s*(?:-+8<-+\s+["'])?([^"':]+)""")


class Snippet(NamedTuple):
    line: int  # from 0
    span: tuple[int, int]  # of its name
    base: str  # the folder that its name is relative to
    path: str


def snippets_in(file: TextFile, site: SiteConfig) -> Iterator[Snippet]:
    in_block = False
    for number, line in enumerate(file.lines):
        if "8<-" in line and re.fullmatch(r"\s*-+8<-+", line):
            in_block = not in_block
        elif (in_block or "8<-" in line) and (named := _NAME.match(line)):
            yield from (Snippet(number, named.span(1), *found) for found in _found(named[1], site))


def appended_snippets(site: SiteConfig) -> list[str]:
    return [path for name in as_list(_options(site).get("auto_append")) for _, path in _found(name, site)]


def update_snippet_lines(pending: PendingChange, page: Page) -> None:
    site = pending.site
    if pending.moves and "pymdownx.snippets" in (site.extensions or ()):
        file = pending.editable(page).file
        for line, span, base, path in snippets_in(file, site):
            if new := pending.moves.get(relative_path(path, site.docs_dir)):
                pending.put(file, line, span, relative_path(os.path.join(site.docs_dir, new), base))


def _options(site: SiteConfig) -> Mapping[str, Any]:
    return (site.extensions or {}).get("pymdownx.snippets", {})


def _found(name: str, site: SiteConfig) -> list[tuple[str, str]]:
    """The first folder that has it and its path there, if one does."""
    bases = (os.path.join(site.root, base) for base in as_list(_options(site).get("base_path") or "."))
    places = ((base, os.path.normpath(os.path.join(base, name))) for base in bases)
    return [(base, path) for base, path in places if os.path.isfile(path)][:1]
