"""Which lines of a file a section has, and at which line and heading level it arrives. Lines are counted from 0."""

import re

from mdsel_ext.editing.editable import EditablePage
from mdsel_ext.editing.headings import ANCHOR
from mdsel_ext.editing.sections.arguments import SectionMove
from mdsel_ext.errors import MdselError
from mdsel_ext.model.block import Block, heading_level
from mdsel_ext.model.page import Page

ANCHOR_LINE = re.compile(rf" {{0,3}}(?:{ANCHOR}\s*)+")
SNIPPET_MARKER = re.compile(
    r"(?i).*?(?<!;)-+8<-+[ \t]+\[[ \t]*(?P<edge>start|end)[ \t]*:[ \t]*(?P<name>[\w-]+)[ \t]*\].*"
)


def extent_of(editable: EditablePage, block: Block) -> range:
    """Return the lines of a section, up to where the next one starts, or those of a document below its front matter."""
    page, end = editable.page, len(editable.file.lines)
    if not block.is_section:
        return range(min(page.source.header.removesuffix("\n").count("\n") + 1, end) if page.source.header else 0, end)
    _require_own_heading(editable, block, "This section")
    following = next((later for later in page.blocks[block.stop :] if later.is_section and is_outermost(later)), None)
    if following and editable.line_of(following.first) == editable.line_of(block.last):
        _require_own_heading(editable, following, f"The end of the section {block.title}")
    return range(_start_of(editable, block), _start_of(editable, following) if following else end)


def is_outermost(section: Block) -> bool:
    """Return whether a section is outside all containers, such as tabs and admonitions."""
    return not any(node.type.startswith("block:") for node in section.self_and_ancestors())


def _require_own_heading(editable: EditablePage, section: Block, subject: str) -> None:
    if not editable.is_written_here(section.first):
        error = editable.not_editable(section.first)
        error.message = f"{subject} is not written in the page's own file. {error.message}"
        raise error


def _start_of(editable: EditablePage, section: Block) -> int:
    """Return a section's first line. The anchors and the snippet's start marker above a heading belong to it."""
    start = editable.line_of(section.first)
    for position in reversed(range(start)):
        line = editable.file.lines[position]
        marker = SNIPPET_MARKER.fullmatch(line) if "8<-" in line else None
        if ANCHOR_LINE.fullmatch(line) or (marker and marker["edge"].lower() == "start"):
            start = position
        elif line.strip():
            break
    return start


def title_of(page: Page) -> Block | None:
    """Return the section whose heading is the page's title: the first one, if it has level 1."""
    first = next(filter(is_outermost, page.blocks_of("heading")), None)
    return first if first and first.type == "heading:h1" else None


def arrival(move: SectionMove, destination: EditablePage | None) -> tuple[int, int]:
    """Return the line of the destination before which the text goes, and the level of its first heading there."""
    if destination is None:
        return 0, 1
    if move.target is None:
        if move.stays_in_page and move.section is title_of(move.source):
            message = "A page's title cannot be moved below itself. Choose another page, or another section."
            raise MdselError("NOT_EDITABLE", message, file=move.source.provenance.file_path, line=move.section.lines[0])
        levels = [heading_level(top.type) for top in destination.page.children(destination.page.blocks[0])]
        return len(destination.file.lines), max(min(filter(None, levels), default=2), 2)
    try:
        extent, level = extent_of(destination, move.target), heading_level(move.target.type)
    except MdselError as error:
        error.message = f"Nothing can be put in or beside {move.target.title}. {error.message}"
        raise
    return extent.start if move.side == "before" else extent.stop, level if move.side else level + 1
