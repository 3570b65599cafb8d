"""Extracting the text to search from a page.

Three kinds of block are searched, and each is called a section in the index: a heading's section without its
subsections, a footnote, and the root (the content before the first heading).
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from mdsel_ext.model.block import Block
from mdsel_ext.model.page import Page
from mdsel_ext.parts.links import links_of
from mdsel_ext.text.front_matter import header_values


class Section(NamedTuple):
    """The searchable text of one section, root or footnote."""

    title: str  # its title and its other names (aliases), one on each line
    context: str  # the page's title, and the headings above
    body: str  # what a reader sees, and the alt texts of images
    markdown: str  # its own source lines, for exact search


def sections_of(page: Page) -> Iterator[tuple[Block, Section]]:
    """Yield each searchable block of a page with its text.

    The first level 1 section, or else the first block, also represents the page. It gets the page's titles, and the
    description and tags from the front matter.
    """
    blocks = [block for block in page.blocks if _is_searched(block)] or [page.blocks[0]]
    main_block = next((block for block in blocks if block.type == "heading:h1"), blocks[0])
    alt_texts, page_title = _alt_texts(page), page.listed_title
    for block in blocks:
        titles = [block.title, *block.aliases]
        body = [own_text(page, block), *alt_texts[block]]
        if block is main_block:
            titles += [page_title, page.title, *header_values(page.source.header, "tags")]
            body = [*header_values(page.source.header, "description"), *body]
        above = [page_title, *(block.parent.breadcrumb() if block.parent else ())]
        section = Section(
            title="\n".join(filter(None, dict.fromkeys(titles))),
            context=" > ".join(title for title in dict.fromkeys(above) if title and title not in titles),
            body="\n\n".join(filter(None, body)),
            markdown=_own_markdown(page, block),
        )
        yield block, section


def own_text(page: Page, block: Block) -> str:
    """Return a block's text without its title and without the sections inside it, at any depth."""
    parts, start = [], block.text_start + len(block.title or "")
    for inner in _inner_sections(page, block):
        if inner.text_start < inner.text_end:
            parts.append(page.text[start : inner.text_start])
            start = inner.text_end
    return "".join([*parts, page.text[start : block.text_end]]).strip()


def _own_markdown(page: Page, block: Block) -> str:
    """Return a block's source lines without the sections inside it, or "" if its lines are unknown."""
    if not block.placed:
        return ""
    lines, start = list[str](), block.first
    for inner in _inner_sections(page, block):
        if inner.placed:
            lines += page.source.lines[start : inner.first]
            start = inner.last + 1
    return "\n".join([*lines, *page.source.lines[start : block.last + 1]])


def _inner_sections(page: Page, block: Block) -> Iterator[Block]:
    """Yield the outermost sections inside a block, including those in containers such as tabs."""
    number = block.number + 1
    while number < block.stop:
        inner = page.blocks[number]
        if inner.is_section:
            yield inner
        number = inner.stop if inner.is_section else number + 1  # `stop` is the first block after its descendants.


def _is_searched(block: Block) -> bool:
    return block.is_section or block.type in ("root", "block:footnote")


def _alt_texts(page: Page) -> dict[Block | None, list[str]]:
    """Return the alt texts of a page's images, by the innermost searchable block that contains each."""
    alt_texts = defaultdict(list)
    # Finding links is slow, so skip the pages that cannot have an image.
    may_have_images = any("![" in line or "alt=" in line for line in page.source.lines)
    for link in links_of(page) if may_have_images else ():
        if link.kind == "image":
            enclosing_blocks = link.block.self_and_ancestors()
            alt_texts[next(filter(_is_searched, enclosing_blocks), None)].append(link.text)
    return alt_texts
