"""The syntax of an embed line."""

from __future__ import annotations

import posixpath
import re
from typing import NamedTuple

from mdsel_ext.model.page import Page
from mdsel_ext.selectors.syntax import Selector
from mdsel_ext.text.margins import MARGIN_CHARS
from mdsel_ext.text.urls import namespace_of

MARK = "--mdsel--"
_LINE = re.compile(rf"""([> \t]*)(;*){MARK}[ \t]+(["'].*|\S+)""")


class EmbedLine(NamedTuple):
    margin: str
    escaped: bool
    selector: str
    closed: bool  # whether the selector stands between matching quotes


def read_embed_line(line: str) -> EmbedLine | None:
    found = _LINE.fullmatch(line.rstrip()) if MARK in line else None
    if not found:
        return None
    quoted = found[3]
    closed = len(quoted) > 1 and quoted[-1] == quoted[0] in "\"'"
    return EmbedLine(found[1], bool(found[2]), quoted[1:-1] if closed else quoted, closed)


def embed_lines(page: Page) -> list[tuple[int, EmbedLine]]:
    """Those of a parsed page, each with its index in the source. One that is commented out is none."""
    found, in_comment = [], False
    for index, text in enumerate(page.source.lines[: page.source.body_stop]):
        in_comment = in_comment or (text.lstrip(MARGIN_CHARS).startswith("<!--") and index not in page.line_types)
        in_comment = in_comment and "-->" not in text
        if not in_comment and (line := read_embed_line(text)):
            found.append((index, line))
    return found


def embedded_namespace(selector: Selector, holder: str) -> str:
    """That of the page which an embed in the file `holder` names."""
    if selector.namespace is None:
        return namespace_of(holder)
    folder = posixpath.dirname(holder) if selector.namespace.startswith(("./", "../")) else ""
    return posixpath.normpath(posixpath.join(folder, selector.namespace.lstrip("/")))
