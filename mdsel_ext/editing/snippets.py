"""The lines of a page's file that name a snippet."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from mdsel_ext.editing.text_file import TextFile
from mdsel_ext.sources.site_config import SiteConfig, as_list

_NAME = re.compile(r"""\s*(?:-+8<-+\s+["'])?([^"':]+)""")


class Snippet(NamedTuple):
    line: int  # from 0
    span: tuple[int, int]  # of its name
    base: str  # the folder that its name is relative to
    path: str


def snippets_in(file: TextFile, site: SiteConfig) -> Iterator[Snippet]:
    options = (site.extensions or {}).get("pymdownx.snippets")
    bases = (
        [] if options is None else [os.path.join(site.root, base) for base in as_list(options.get("base_path") or ".")]
    )
    in_block = False
    for number, line in enumerate(file.lines if bases else ()):
        if re.fullmatch(r"\s*-+8<-+", line):
            in_block = not in_block
        elif (in_block or "8<-" in line) and (named := _NAME.match(line)):
            paths = ((base, os.path.normpath(os.path.join(base, named[1]))) for base in bases)
            for base, path in [pair for pair in paths if os.path.isfile(pair[1])][:1]:
                yield Snippet(number, named.span(1), base, path)
