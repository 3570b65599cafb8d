"""The syntax of an embed line, such as `--mdsel-- "install.md#pip"`."""

import posixpath
import re
from typing import NamedTuple

from mdsel_ext.model.page import Page
from mdsel_ext.selectors.syntax import Selector
from mdsel_ext.text.margins import MARGIN_CHARS
from mdsel_ext.text.urls import namespace_of

EMBED_MARKER = "--mdsel--"
# The groups are the margin, any escaping semicolons, and the selector with its quotes.
_LINE = re.compile(rf"""([> \t]*)(;*){EMBED_MARKER}[ \t]+(["'].*|\S+)""")


class EmbedLine(NamedTuple):
    """A parsed embed line."""

    margin: str  # The indentation and any `>` marks before the embed.
    escaped: bool  # Whether a `;` before the marker makes the line literal text.
    selector: str
    is_quoted: bool  # Whether the selector is between matching quotes, with nothing after them.


def parse_embed_line(line: str) -> EmbedLine | None:
    """Parse a line as an embed, or return None if it is not one."""
    match = _LINE.fullmatch(line.rstrip()) if EMBED_MARKER in line else None
    if not match:
        return None
    margin, semicolons, rest = match.groups()
    is_quoted = len(rest) > 1 and rest[0] in "\"'" and rest[-1] == rest[0]
    return EmbedLine(margin, bool(semicolons), rest[1:-1] if is_quoted else rest, is_quoted)


def selector_columns(line: str, selector: str) -> tuple[int, int] | None:
    """Return where a line has this selector, or None if the line is not an embed of it."""
    embed = parse_embed_line(line)
    if embed is None or embed.escaped or embed.selector != selector:
        return None
    start = line.index(selector, line.index(EMBED_MARKER) + len(EMBED_MARKER))
    return start, start + len(selector)


def embed_lines(page: Page) -> list[tuple[int, EmbedLine]]:
    """Return a page's embed lines with their indexes in the source, skipping those inside HTML comments."""
    embeds, in_comment = [], False
    for index, text in enumerate(page.source.lines[: page.source.body_stop]):
        # In code, maths or a table (`verbatim_line_types`), `<!--` does not open a comment.
        opens_comment = text.lstrip(MARGIN_CHARS).startswith("<!--") and index not in page.verbatim_line_types
        in_comment = (in_comment or opens_comment) and "-->" not in text
        if not in_comment and (embed := parse_embed_line(text)):
            embeds.append((index, embed))
    return embeds


def embedded_namespace(selector: Selector, embedding_file: str) -> str:
    """Return the namespace (such as `guide/install`) of the page that an embed in `embedding_file` refers to.

    A path that starts with `./` or `../` is relative to that file, and any other to the docs folder. A selector
    without a page refers to the embedding page itself.
    """
    if selector.namespace is None:
        return namespace_of(embedding_file)
    folder = posixpath.dirname(embedding_file) if selector.namespace.startswith(("./", "../")) else ""
    return posixpath.normpath(posixpath.join(folder, selector.namespace.lstrip("/")))
