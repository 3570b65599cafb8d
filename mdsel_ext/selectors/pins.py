"""Pins: short hashes of a node's content. Users store them, so nothing here may change a pin's value.

What is hashed is the node's "canonical form": its Markdown, normalised so that rewrapping a paragraph keeps the pin.
The algorithm is specified in docs/reference/selectors.md, under "How a pin is computed".
"""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import pairwise

from mdsel_ext.model.block import Block, Part
from mdsel_ext.model.page import Page
from mdsel_ext.text.hashing import digest
from mdsel_ext.text.margins import MARGIN_CHARS, strip_margins

_LENGTH = 12
# The label of a reference link (group 2). Code spans and escapes are matched first so that they are skipped.
_REFERENCE = r"`(`*+).+?`\1|\\.|\[([^\[\]^][^\[\]]*)\](?!\(|\[[^\]])"
# The scripts, with their punctuation, in which a line break does not represent a space.
_UNSPACED = "\u3001-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\uff01-\uff9f\U00020000-\U000323af"


def pin_of(page: Page, block: Block) -> str:
    """Return a node's pin: a hash of its type and its Markdown in canonical form. Blocks' pins are cached."""
    if isinstance(block, Part):
        return block.stored_pin or digest(f"{block.type}\n{_form_of_part(block)}", _LENGTH)
    if block.number not in page.pins:
        block = page.blocks[block.number]  # A section has the same pin with or without its heading.
        # Blocks whose own lines were not found share their parent's, which this key lets them hash only once.
        span = (
            block.type,
            block.first,
            block.last,
            block.fenced and block.placed,
            block.footnote_start(),
            *block.margins(),
        )
        if span not in page.pins_by_span:
            canonical = _form_of_block(page, block)
            page.pins_by_span[span] = digest(f"{block.type}\n{canonical}{_dangling_references(page, block)}", _LENGTH)
        page.pins[block.number] = page.pins_by_span[span]
    return page.pins[block.number]


def pins_under_headings(page: Page, section: Block, headings: Iterable[str]) -> Iterator[str]:
    """Yield the pin that the section would have with each of these headings, which are given as Markdown."""
    heading_length = page.heading_stop(section) - section.first
    indexed_lines = list(enumerate(page.lines_of(section), section.first))
    body = canonical_form(page, section, indexed_lines[heading_length:])
    rest = (f"\n{body}" if body else "") + _dangling_references(page, section)
    for heading in headings:
        lines = heading.split("\n")
        yield digest(f"{section.type}\n{_unwrap(lines, page.tab)}{rest}", _LENGTH)


def _form_of_block(page: Page, block: Block) -> str:
    """Return a block's canonical form.

    A section's lines are also part of each section around it. So sections are split where any section starts or ends,
    and the pieces are cached.
    """
    if block.type.startswith("block") or block.margins() or block.footnote_start() is not None:
        return canonical_form(page, block, enumerate(page.lines_of(block), block.first))
    edges, cached = page.derived(_section_edges)
    inner_edges = edges[bisect_right(edges, block.first) : bisect_right(edges, block.last)]
    lines, in_raw_code = list[str](), False
    for start, stop in pairwise([block.first, *inner_edges, block.last + 1]):
        key = start, stop, in_raw_code
        if key not in cached:
            cached[key] = _canonical_lines(page, None, enumerate(page.source.lines[start:stop], start), in_raw_code)
        piece, in_raw_code = cached[key]
        lines += piece
    return "\n".join(lines)


def _section_edges(page: Page) -> tuple[list[int], dict[tuple[int, int, bool], tuple[list[str], bool]]]:
    """Return the lines at the edges of sections that no paragraph runs across, and an empty cache for the pieces."""
    lines, sections = page.source.lines, list(page.blocks_of("heading"))
    ends = {stop for section in sections if (stop := section.last + 1) < len(lines) and not lines[stop]}
    return sorted(ends.union(section.first for section in sections)), {}


def _form_of_part(part: Part) -> str:
    """Return the canonical form of a row, cell, link or image.

    Many cells can have the same value, so a cell's form includes the titles of its row and column.
    """
    written = " ".join(part.content.markdown.split())
    if part.type == "row":
        return re.sub(r" ?\| ?", "|", written)
    if part.type == "cell":
        return f"{part.parent.title if part.parent else ''}\n{part.title}\n{written}"
    return f"{written}\n{part.content.url}"


def canonical_form(page: Page, block: Block, lines: Iterable[tuple[int, str]]) -> str:
    """Return a block's lines in the form that is hashed. `lines` has (source index, text) pairs.

    Prose is unwrapped and code is kept as it is. Blank lines outside code are left out. So are the definitions of
    links, abbreviations and footnotes, except for a footnote that is or contains the block.
    """
    return "\n".join(_canonical_lines(page, block.footnote_start(), lines, in_raw_code=False)[0])


def _canonical_lines(
    page: Page, own_footnote_start: int | None, lines: Iterable[tuple[int, str]], in_raw_code: bool
) -> tuple[list[str], bool]:
    """Return the lines of a canonical form, and whether they end inside an HTML `pre` or `script` element.

    `in_raw_code` says whether they start inside one.
    """
    line_types, definition_at, block_starts = page.verbatim_line_types, page.definition_at, page.block_starts
    finished: list[str] = []
    prose: list[str] = []  # The lines of the current paragraph, which are joined when it ends.
    for index, line in lines:
        line_type = line_types.get(index)  # This is None except in code, maths and tables.
        definition = definition_at.get(index)
        if definition and not (definition.kind == "footnote" and definition.first == own_footnote_start):
            line_type, line = None, ""
        content = line.lstrip(MARGIN_CHARS)
        in_raw_code = in_raw_code or (content.startswith("<") and ("<pre" in content or "<script" in content))
        if prose and (line_type or in_raw_code or not content or index in block_starts):
            finished.append(_unwrap(prose, page.tab))
            prose = []
        if line_type == "block:code" or in_raw_code:
            finished.append(line)
            in_raw_code = in_raw_code and "</pre>" not in line and "</script>" not in line
        elif content or (line_type == "block:math" and _has_greater_than_sign(page, index, line)):
            prose.append(line)
    return [*finished, _unwrap(prose, page.tab)] if prose else finished, in_raw_code


def _has_greater_than_sign(page: Page, index: int, line: str) -> bool:
    """Return whether a line of maths that has only `>` characters contains a greater-than sign.

    It does if it has more of them than the enclosing blockquotes account for.
    """
    if ">" not in line:
        return False
    math_block = page.line_blocks[index]
    return ">" in strip_margins(page.source.lines[index], index, math_block.margins(), page.tab)


def _dangling_references(page: Page, block: Block) -> str:
    """Return a `[label]` line for each undefined label that the block uses, or "" if it contains no link definition.

    Definitions are left out of a pin. Hashing these labels makes the pin change when editing one breaks a link.
    """
    indexes = range(block.first, block.last + 1)
    definition_at, line_types, lines = page.definition_at, page.verbatim_line_types, page.source.lines
    if not any(definition_at[index].kind == "link" for index in filter(definition_at.__contains__, indexes)):
        return ""
    prose = " ".join([lines[index] for index in indexes if index not in definition_at and index not in line_types])
    # A label that wraps inside a blockquote has a `>` in it.
    written = {label for _, label in re.findall(_REFERENCE, prose)}
    labels = {" ".join(label.replace(">", " ").lower().split()) for label in written}
    undefined = labels - page.link_labels - {"", "x"}  # `[ ]` and `[x]` are task checkboxes.
    return "".join(f"\n[{label}]" for label in sorted(undefined))


def _unwrap(lines: list[str], tab: int) -> str:
    """Join wrapped lines into one, keeping the indentation and `>` marks of the first line only."""
    margin = lines[0][: len(lines[0]) - len(lines[0].lstrip(MARGIN_CHARS))]
    # Count the `>` among all of the first line's markers, because a quote can also open after a list marker: `- > a`.
    quote_depth = re.split(r"[^-*+:>\d. \t]", lines[0], maxsplit=1)[0].count(">") if ">" in lines[0] else 0
    rest = (re.sub(rf"^(?:[ \t]*>){{0,{quote_depth}}}", "", line) if quote_depth else line for line in lines[1:])
    text = "\n".join(line.strip(" \t") for line in (lines[0][len(margin) :], *rest))
    # Chinese and Japanese lines are joined without a space. The test avoids compiling a slow pattern for other text.
    if len(lines) > 1 and not text.isascii() and re.search(r"[^\x00-\u3000]", text):
        text = re.sub(f"(?<=[{_UNSPACED}])\n(?=[{_UNSPACED}])", "", text)
    text = text.replace("\n", " ")
    # Collapse runs of spaces and tabs, except inside code spans.
    if "  " in text or "\t" in text:
        text = re.sub(r"((?<!`)(`++).+?(?<!`)\2(?!`))|[ \t]+", lambda found: found[1] or " ", text)
    return margin.expandtabs(tab) + text
