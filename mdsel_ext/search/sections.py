"""Extracting the text to search from a page: each section, root and footnote, with the headings above it."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from mdsel_ext.model.block import Block
from mdsel_ext.model.page import Page
from mdsel_ext.parts.links import links_of
from mdsel_ext.text.front_matter import header_values


class Section(NamedTuple):
    """The searchable text of one section, root or footnote."""

    title: str  # its title and aliases, one on each line
    context: str  # the page's title, and the headings above
    body: str  # what a reader sees, and the descriptions of images
    markdown: str  # its own source lines, for exact search


def sections_of(page: Page) -> Iterator[tuple[Block, Section]]:
    """Yield each searchable block of a page with its text.

    The first level 1 section, or else the first block, also represents the page. It gets the page's titles, description
    and tags.
    """
    blocks = [block for block in page.blocks if _is_searched(block)] or [page.blocks[0]]
    first = next((block for block in blocks if block.type == "heading:h1"), blocks[0])
    descriptions, page_title = _image_descriptions(page), page.listed_title
    for block in blocks:
        titles, body = [block.title, *block.aliases], [own_text(page, block), *descriptions[block]]
        if block is first:
            titles += page_title, page.title
            body[:0] = header_values(page.source.header, "description")
            titles += header_values(page.source.header, "tags")
        above = [page_title, *(block.parent.breadcrumb() if block.parent else ())]
        context = [title for title in dict.fromkeys(above) if title and title not in titles]
        title = "\n".join(filter(None, dict.fromkeys(titles)))
        yield block, Section(title, " > ".join(context), "\n\n".join(filter(None, body)), _own_markdown(page, block))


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
    lines, start = list[str](), block.first
    for inner in _inner_sections(page, block):
        if inner.placed:
            lines += page.source.lines[start : inner.first]
            start = inner.last + 1
    return "\n".join([*lines, *page.source.lines[start : block.last + 1]]) if block.placed else ""


def _inner_sections(page: Page, block: Block) -> Iterator[Block]:
    """Yield the outermost sections inside a block, including those in containers such as tabs."""
    number = block.number + 1
    while number < block.stop:
        inner = page.blocks[number]
        if inner.is_section:
            yield inner
        number = inner.stop if inner.is_section else number + 1


def _is_searched(block: Block) -> bool:
    return block.is_section or block.type in ("root", "block:footnote")


def _image_descriptions(page: Page) -> dict[Block | None, list[str]]:
    """Return the alt texts of a page's images, by the innermost searchable block that contains each."""
    descriptions = defaultdict(list)
    has_images = any("![" in line or "alt=" in line for line in page.source.lines)
    for link in links_of(page) if has_images else ():
        if link.kind == "image":
            descriptions[next(filter(_is_searched, link.holder.self_and_ancestors()), None)].append(link.text)
    return descriptions
