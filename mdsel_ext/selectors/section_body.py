"""The option `heading=omit`, which selects a section without its heading."""

from mdsel_ext.model.block import Block, SectionBody
from mdsel_ext.model.page import Page
from mdsel_ext.text.margins import MARGIN_CHARS
from mdsel_ext.text.words import count_words


def without_heading(page: Page, block: Block) -> Block:
    """Return a section without its heading, or a document without the heading that it starts with.

    Any other node is returned unchanged, and so is a section whose source lines were not found.
    """
    is_document = block.parent is None
    section = next(page.children(block), block) if is_document else block
    if not (section.is_section and section.placed and section.first == block.first):
        return block
    first = page.heading_stop(section)
    while first <= block.last and not page.source.lines[first].strip(MARGIN_CHARS):
        first += 1
    title = section.title or ""
    body_text = page.text[block.text_start + len(title) : block.text_end].lstrip("\n")
    is_empty = first > block.last
    return SectionBody(*block)._replace(
        first=first,
        last=first - 1 if is_empty else block.last,
        lines=(block.lines[1] if is_empty else page.source.origins[first], block.lines[1]),
        text_start=block.text_end - len(body_text),
        word_count=block.word_count - count_words(title, page.words),
    )
