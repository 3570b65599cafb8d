"""The syntax of an embed line."""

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
    match = _LINE.fullmatch(line.rstrip()) if MARK in line else None
    if not match:
        return None
    margin, semicolons, quoted = match.groups()
    closed = len(quoted) > 1 and quoted[-1] == quoted[0] in "\"'"
    return EmbedLine(margin, bool(semicolons), quoted[1:-1] if closed else quoted, closed)


def embed_lines(page: Page) -> list[tuple[int, EmbedLine]]:
    """Those of a parsed page, each with its index in the source. One that is commented out is none."""
    embeds, in_comment = [], False
    for index, text in enumerate(page.source.lines[: page.source.body_stop]):
        in_comment = in_comment or (text.lstrip(MARGIN_CHARS).startswith("<!--") and index not in page.line_types)
        in_comment = in_comment and "-->" not in text
        if not in_comment and (line := read_embed_line(text)):
            embeds.append((index, line))
    return embeds


def embedded_namespace(selector: Selector, embedding_file: str) -> str:
    """That of the page which an embed in the file `embedding_file` names."""
    if selector.namespace is None:
        return namespace_of(embedding_file)
    folder = posixpath.dirname(embedding_file) if selector.namespace.startswith(("./", "../")) else ""
    return posixpath.normpath(posixpath.join(folder, selector.namespace.lstrip("/")))
