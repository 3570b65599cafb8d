"""Keeping a heading's old id as an anchor in the heading's line, and removing that anchor when a heading needs the id.

The anchor is an empty `span` directly after the title. A space before it would change the heading's id on GitHub, and
Zensical would copy an `a` element into the link of the table of contents, where it ends that link.
"""

import re
from collections.abc import Collection, Mapping
from html import escape, unescape

from mdsel_ext.editing.change import PendingChange
from mdsel_ext.editing.editable import EditablePage
from mdsel_ext.editing.headings import title_columns
from mdsel_ext.editing.verify.sites import side_effect
from mdsel_ext.model.block import Block
from mdsel_ext.model.page import Page

_ANCHOR = re.compile(r'<span id="([^"<>]*)"></span>')


def kept_ids(text: str) -> set[str]:
    """Return the ids of everything in a file's text that looks like a kept anchor."""
    return set(map(unescape, _ANCHOR.findall(text)))


def can_have_anchor(editable: EditablePage, block: Block) -> bool:
    """Return whether a block is a heading that is written in the page's own file, with # or an underline."""
    is_own = block.is_section and block.placed and editable.is_written_here(block.first)
    return is_own and title_columns(editable.page, block) is not None


def add_anchors(change: PendingChange, editable: EditablePage, ids: Mapping[str, int]) -> None:
    """Add an anchor for each id to the heading that has the given number among the page's blocks."""
    anchors: dict[int, str] = {}
    for id, number in ids.items():
        anchors[number] = anchors.get(number, "") + f'<span id="{escape(id)}"></span>'
    for number, text in anchors.items():
        section = editable.page.blocks[number]
        end = _end_of_title(editable.page, section)
        change.replace_in_line(editable.file, editable.line_of(section.first), (end, end), text)


def remove_anchors(change: PendingChange, editable: EditablePage, ids: Collection[str | None]) -> None:
    """Remove the kept anchors with these ids from a page's headings, and warn of each."""
    page = editable.page
    for section in (section for section in page.blocks_of("heading") if can_have_anchor(editable, section)):
        for found in _ANCHOR.finditer(page.source.lines[section.first], _end_of_title(page, section)):
            if (id := unescape(found[1])) in ids:
                change.replace_in_line(editable.file, editable.line_of(section.first), found.span(), "")
                where = editable.file.display_path
                change.warnings.append(f"{where}: The anchor {id} was removed, because a heading now has that id.")


def _end_of_title(page: Page, section: Block) -> int:
    return (title_columns(page, section) or (0, 0))[1]


def verify_anchors(old: Page, new: Page | None, ids: Mapping[str, int]) -> None:
    """Raise EDIT_SPILLS unless the new anchors are aliases of their headings, and the page is otherwise the same."""

    def blocks(page: Page) -> list[tuple[str, str | None, str | None]]:
        return [(block.type, block.id, block.title) for block in page.blocks]

    is_same = new is not None and new.text == old.text and blocks(new) == blocks(old)
    if not (new and is_same and all(id in new.blocks[number].aliases for id, number in ids.items())):
        reason = f"the anchor that keeps the id {min(ids)} would change how its heading is read"
        raise side_effect(reason, "Change the end of the title, or leave out --keep-urls.", old.provenance.file_path)
