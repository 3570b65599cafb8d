"""Pins: short hashes of content. Users store them, so nothing here may change a pin's value."""

import re
from collections.abc import Iterable, Iterator

from mdsel_ext.model.block import Block, Part
from mdsel_ext.model.page import Page
from mdsel_ext.text.hashing import digest
from mdsel_ext.text.margins import MARGIN_CHARS, strip_margins

_LENGTH = 12
_REFERENCE = r"(`++).+?\1|\\.|\[([^\[\]^][^\[\]]*)\](?!\(|\[[^\]])"
# Scripts that are wrapped without spaces, with their punctuation.
_UNSPACED = "\u3001-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\uff01-\uff9f\U00020000-\U000323af"


def pin_of(page: Page, block: Block) -> str:
    if isinstance(block, Part):
        return page.part_pins.get(block) or digest(f"{block.type}\n{_form_of_part(block)}", _LENGTH)
    if block.number not in page.pins:
        block = page.blocks[block.number]  # A section has one pin, with or without its heading.
        span = (
            block.type,
            block.first,
            block.last,
            block.fenced and block.placed,
            block.footnote_start(),
            *block.margins(),
        )
        if span not in page.pins_by_span:
            canonical = canonical_form(page, block, enumerate(page.lines_of(block), block.first))
            canonical += "".join(f"\n[{label}]" for label in _dangling_references(page, block))
            page.pins_by_span[span] = digest(f"{block.type}\n{canonical}", _LENGTH)
        page.pins[block.number] = page.pins_by_span[span]
    return page.pins[block.number]


def pins_under_headings(page: Page, section: Block, headings: Iterable[str]) -> Iterator[str]:
    """The pin that a section would have under each of these headings, as they are written."""
    stop = page.heading_stop(section)
    body = canonical_form(page, section, list(enumerate(page.lines_of(section), section.first))[stop - section.first :])
    rest = (f"\n{body}" if body else "") + "".join(f"\n[{label}]" for label in _dangling_references(page, section))
    for heading in headings:
        lines = heading.split("\n")
        yield digest(f"{section.type}\n{_unwrap(lines, page.tab)}{rest}", _LENGTH)


def _form_of_part(part: Part) -> str:
    """A cell's value may stand in many places, so its row's and its column's titles are part of it."""
    written = " ".join(part.content.markdown.split())
    if part.type == "row":
        return re.sub(r" ?\| ?", "|", written)
    if part.type == "cell":
        return f"{part.parent.title if part.parent else ''}\n{part.title}\n{written}"
    return f"{written}\n{part.content.url}"


def canonical_form(page: Page, block: Block, lines: Iterable[tuple[int, str]]) -> str:
    """These lines of a block, each with its index in the source: prose unwrapped, code as it is."""
    footnote = block.footnote_start()
    finished: list[str] = []
    prose: list[str] = []
    raw_code = False
    for index, line in lines:
        line_type = page.line_types.get(index)
        definition = page.definition_at.get(index)
        if definition and not (definition.kind == "footnote" and definition.first == footnote):
            line_type, line = None, ""
        content = line.lstrip(MARGIN_CHARS)
        raw_code = raw_code or (content.startswith("<") and ("<pre" in content or "<script" in content))
        if prose and (line_type or raw_code or not content or index in page.block_starts):
            finished.append(_unwrap(prose, page.tab))
            prose = []
        if line_type == "block:code" or raw_code:
            finished.append(line)
            raw_code = raw_code and "</pre>" not in line and "</script>" not in line
        elif content or (line_type == "block:math" and _is_a_sign(page, index, line)):
            prose.append(line)
    return "\n".join([*finished, _unwrap(prose, page.tab)] if prose else finished)


def _is_a_sign(page: Page, index: int, line: str) -> bool:
    """Whether a line of maths that holds only `>` has more of them than the quotes around it account for."""
    if ">" not in line:
        return False
    holder = page.line_blocks[index]
    return ">" in strip_margins(page.source.lines[index], index, holder.margins(), page.tab)


def _dangling_references(page: Page, block: Block) -> list[str]:
    """Leaving a block's link definitions out of its pin must not hide that an edit of them broke one of its links."""
    span = range(block.first, block.last + 1)
    if not any((found := page.definition_at.get(index)) and found.kind == "link" for index in span):
        return []
    prose = " ".join(page.source.lines[at] for at in span if at not in page.definition_at and at not in page.line_types)
    labels = {
        " ".join(found[2].replace(">", " ").lower().split()) for found in re.finditer(_REFERENCE, prose) if found[2]
    }
    return sorted(labels - page.link_labels - {"", "x"})  # `[ ]` and `[x]` are tasks.


def _unwrap(lines: list[str], tab: int) -> str:
    margin = lines[0][: len(lines[0]) - len(lines[0].lstrip(MARGIN_CHARS))]
    # A list item can open a quote too, after its marker.
    quotes = re.split(r"[^-*+:>\d. \t]", lines[0], maxsplit=1)[0].count(">") if ">" in lines[0] else 0
    rest = (re.sub(rf"^(?:[ \t]*>){{0,{quotes}}}", "", line) if quotes else line for line in lines[1:])
    text = "\n".join(line.strip(" \t") for line in (lines[0][len(margin) :], *rest))
    if len(lines) > 1 and not text.isascii() and max(text) > "\u3000":
        text = re.sub(f"(?<=[{_UNSPACED}])\n(?=[{_UNSPACED}])", "", text)
    text = text.replace("\n", " ")
    if "  " in text or "\t" in text:
        text = re.sub(r"((?<!`)(`++).+?(?<!`)\2(?!`))|[ \t]+", lambda found: found[1] or " ", text)
    return margin.expandtabs(tab) + text
