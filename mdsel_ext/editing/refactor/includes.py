"""Finding the snippets that a page includes, and updating their paths after a move."""

import os
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from mdsel_ext.editing.refactor.pending import PendingChange
from mdsel_ext.editing.text_file import TextFile
from mdsel_ext.files import relative_path
from mdsel_ext.model.page import Page
from mdsel_ext.site.config import SiteConfig, as_list

# The file name in `--8<-- "name:section"`, or on a line between two bare `--8<--` markers.
_SNIPPET_NAME = re.compile(r"""\s*(?:-+8<-+\s+["'])?([^"':]+)""")


class Snippet(NamedTuple):
    """A line that includes a file through pymdownx.snippets."""

    line: int  # Counted from 0.
    span: tuple[int, int]  # The columns of the file's name.
    base: str  # The folder that the name is relative to.
    path: str  # The included file.


def snippets_in(file: TextFile, site: SiteConfig) -> Iterator[Snippet]:
    """Yield each snippet that a file includes directly, if the included file exists."""
    in_block = False  # Whether the line is between two bare `--8<--` markers.
    for number, line in enumerate(file.lines):
        if "8<-" in line and re.fullmatch(r"\s*-+8<-+", line):
            in_block = not in_block
        elif in_block or "8<-" in line:
            name = _SNIPPET_NAME.match(line)
            if name and (found := _locate(name[1], site)):
                yield Snippet(number, name.span(1), *found)


def appended_snippets(site: SiteConfig) -> list[str]:
    """Return the paths of the files that the option `auto_append` adds to every page."""
    located = (_locate(name, site) for name in as_list(_options(site).get("auto_append")))
    return [path for _, path in filter(None, located)]


def update_snippet_lines(pending: PendingChange, page: Page) -> None:
    """Update the lines of a page that include a file that moves."""
    site = pending.site
    if pending.moves and "pymdownx.snippets" in (site.extensions or ()):
        file = pending.editable(page).file
        for line, span, base, path in snippets_in(file, site):
            if new := pending.moves.get(relative_path(path, site.docs_dir)):
                pending.replace(file, line, span, relative_path(os.path.join(site.docs_dir, new), base))


def _options(site: SiteConfig) -> Mapping[str, Any]:
    """Return the site's options for pymdownx.snippets."""
    return (site.extensions or {}).get("pymdownx.snippets", {})


def _locate(name: str, site: SiteConfig) -> tuple[str, str] | None:
    """Return the first folder of the option `base_path` that has this file, and the file's path, or else None."""
    bases = (os.path.join(site.root, base) for base in as_list(_options(site).get("base_path") or "."))
    places = ((base, os.path.normpath(os.path.join(base, name))) for base in bases)
    return next(((base, path) for base, path in places if os.path.isfile(path)), None)
