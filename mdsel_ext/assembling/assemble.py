"""From placed drafts to the numbered blocks of a Page, with their text, word counts and names."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable

from mdsel_ext.assembling.draft import GROUP, Draft
from mdsel_ext.model.page import ALIAS, GIVEN_ID, OTHER_ID, SLUG, Block, Page
from mdsel_ext.selectors.naming import assign_paths, slug
from mdsel_ext.selectors.resolve import resolve
from mdsel_ext.selectors.syntax import Segment
from mdsel_ext.text.front_matter import read_header
from mdsel_ext.text.words import count_words, normal_form

_MAY_BE_AN_ANCHOR = re.compile(r"</?(?:a|span|div)\b|\[\]\(")
_ONLY_ANCHORS = re.compile(r"[\s>]*(?:(?:<(?:a|span|div)\s[^<>]*>|</(?:a|span|div)>|\[\]\(#?\)\{[^{}]*\})\s*)*")


def assemble(page: Page, document: Draft, code_text: Callable[[Draft], str], unused_lines: list[int]) -> list[Draft]:
    """Fill in the page, and return the draft of each of its blocks.

    `unused_lines` are the file's lines that left nothing in the source, such as a snippet's markers.
    """
    if unused_lines and _needs_empty_root(page, document, unused_lines[0]):
        document.content.insert(0, Draft("root", first=0, last=-1))
    drafts: list[Draft] = []
    parts: list[str] = []
    length = words = 0
    without_text: list[Block] = []  # open blocks whose text has not begun
    separator = ""
    parent: Block | None = None
    waiting: list[str | Draft | Block] = [document]
    while waiting:
        item = waiting.pop()
        if isinstance(item, str):
            if item.strip():
                length += len(separator)
                for block in without_text:
                    block.text_start = length
                parts += (separator, item)
                length += len(item)
                words += len(item.split()) if item.isascii() else count_words(item, page.words)
                without_text, separator = [], "\n\n"
        elif isinstance(item, Block):
            item.stop, item.text_end, item.word_count = len(page.blocks), length, words - item.word_count
            parent = item.parent
            if without_text:
                without_text.pop().text_start = length
        else:
            if item.type != GROUP:
                if item.type == "block:code":
                    item.content = [code_text(item)]
                elif item.type == "block:item" and parent and _continues_a_list(page, parent):
                    separator = separator[:1]
                parent = _block(page, item, parent)
                parent.word_count = words
                drafts.append(item)
                without_text.append(parent)
                waiting.append(parent)
            waiting += reversed(item.content)
    page.text = "".join(parts)
    _cover(page, unused_lines)
    _add_aliases(page)
    assign_paths(page)
    page.warnings += [
        f"{page.file}: the source of {block.path} was not found, so it has the lines of {block.parent.path}."
        for block in page.blocks
        if block.parent and block.parent.placed and not block.placed
    ]
    return drafts


def _continues_a_list(page: Page, holder: Block) -> bool:
    """Whether the next item of this list follows another item, of its own list or of the one around it."""
    return holder is not page.blocks[-1] or (holder.parent is not None and holder.parent.type == "block:item")


def _block(page: Page, draft: Draft, parent: Block | None) -> Block:
    block = Block(draft.type, len(page.blocks), parent)
    block.title, block.id, block.lang, block.kind = draft.title, draft.id, draft.lang, draft.kind
    block.rows, block.fenced, block.margin = draft.rows, draft.fenced, draft.margin
    if draft.first is not None and draft.last is not None:
        block.first, block.last = draft.first, draft.last
        if block.first <= block.last:
            block.lines = page.origins[block.first], page.origins[block.last]
    elif parent:
        block.first, block.last, block.lines, block.placed = parent.first, parent.last, parent.lines, False

    is_section = block.is_section
    if draft.id or draft.anchors or is_section:
        names = [(ALIAS if is_section else OTHER_ID, anchor) for anchor in draft.anchors if anchor != draft.id]
        if draft.id:
            names.append((GIVEN_ID if draft.id_is_given else OTHER_ID, draft.id))
        if is_section:
            names += [(SLUG, slug(draft.title or "")), *((ALIAS, name) for name in _take_anchors_above(page, block))]
        block.names = [(rank, normal_form(name)) for rank, name in names if name]
    page.blocks.append(block)
    return block


def _take_anchors_above(page: Page, heading: Block) -> list[str]:
    """Anchors on the lines just before a heading name the heading, not the block that holds them."""
    top = heading.first
    if not _MAY_BE_AN_ANCHOR.search("".join(page.source[max(top - 4, 0) : top])):
        return []
    while top and heading.placed and _ONLY_ANCHORS.fullmatch(page.source[top - 1]):
        top -= 1
    above = "\n".join(page.source[top : heading.first])
    taken: list[str] = []
    for block in reversed(page.blocks) if above.strip() else ():
        if block.last < top or block.is_section or block.last >= heading.first:
            break
        taken[:0] = [name for _, name in block.names if name in above]
        block.names = [(rank, name) for rank, name in block.names if name not in above]
    return taken


def _needs_empty_root(page: Page, document: Draft, unused_line: int) -> bool:
    first = next((child for child in document.children() if child.type != "block:footnote"), None)
    return first is None or (first.type != "root" and unused_line < page.origins[first.first or 0])


def _cover(page: Page, unused_lines: list[int]) -> None:
    """Stretch the root and the sections over the lines that left nothing in the source."""
    if not unused_lines:
        return
    document = page.blocks[0]
    tops = [block for block in page.blocks if block.type == "root" or block.is_section]
    tops = [top for top in tops if all(up.is_section or up is document or up is top for up in top.lineage())]
    for block in (document, tops[0]):
        if block.first > block.last:
            block.lines = unused_lines[0], unused_lines[0]
    starts = [top.lines[0] for top in tops]
    for line in unused_lines:
        for block in tops[max(bisect_right(starts, line) - 1, 0)].lineage():
            block.lines = min(block.lines[0], line), max(block.lines[1], line)


def _add_aliases(page: Page) -> None:
    aliases = read_header(page.header).get("aliases") if "aliases" in page.header.lower() else None
    if not aliases:
        return
    if not isinstance(aliases, dict):
        aliases = dict.fromkeys(filter(_is_name, aliases if isinstance(aliases, list) else [aliases]))
    for old, current in aliases.items():
        name = normal_form(str(current)).lstrip("#") if _is_name(current) else ""
        found = resolve(page, [Segment("#", name)]) or resolve(page, [Segment("#", slug(name))])
        if current is None or found:
            (found or page.blocks)[0].names.append((ALIAS, normal_form(str(old)).lstrip("#")))
        else:
            page.warnings.append(f"{page.file}: the alias {old} is for #{name}, which the page does not have.")
    vars(page).pop("named", None)


def _is_name(value: object) -> bool:
    return isinstance(value, str | int | float)
