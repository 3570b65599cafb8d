"""Turn drafts (blocks under construction) into the numbered blocks of a Page, with their text, word counts and names.

The drafts already have their lines. A block's "names" are what `#name` matches, each with a rank that
settles ties. The "root" is the block for the content before the first heading. "Unused lines" are lines of the file
that left nothing in the expanded source, such as a snippet's section marker.
"""

import re
from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from operator import attrgetter

from mdsel_ext.assembling.draft import GROUP, Draft
from mdsel_ext.model.block import ALIAS, EXPLICIT_ID, OTHER_ID, SLUG, STORED_FIELDS, link_blocks
from mdsel_ext.model.page import Page
from mdsel_ext.model.source import Source
from mdsel_ext.selectors.naming import slug, stable_paths
from mdsel_ext.selectors.resolve import resolve
from mdsel_ext.selectors.syntax import Segment
from mdsel_ext.text.front_matter import header_value
from mdsel_ext.text.margins import strip_margins
from mdsel_ext.text.words import count_words, normal_form

_MAY_BE_AN_ANCHOR = re.compile(r"</?(?:a|span|div)\b|\[\]\(")
# A list marker followed by `[ ]` or `[x]`.
_TASK = re.compile(r"\s*(?:[-*+]|\d+[.)])\s+\[([ xX])\](?!\S)")
# A line that is blank, or has only `<a>`, `<span>` and `<div>` tags and `[](){#id}` anchors.
_ONLY_ANCHORS = re.compile(r"[\s>]*(?:(?:<(?:a|span|div)\s[^<>]*>|</(?:a|span|div)>|\[\]\(#?\)\{[^{}]*\})\s*)*")
# A Block copies these fields from its draft, and the others from its _Numbered.
_DRAFT_FIELDS = ("type", "title", "id", "lang", "kind", "margin", "fenced", "rows", "indent", "heading_lines")
_block_fields = attrgetter(*(f"draft.{name}" if name in _DRAFT_FIELDS else name for name in STORED_FIELDS))


@dataclass(eq=False, slots=True)
class _Numbered:
    """A draft, with the fields of its Block that are computed here. `Block` documents them."""

    draft: Draft
    parent: "_Numbered | None"
    word_count: int  # while the block is open, the number of words before it
    stop: int = 0
    path: str = ""
    text_start: int = 0
    text_end: int = 0
    names: Sequence[tuple[int, str]] = ()
    first: int = 0
    last: int = -1
    lines: tuple[int, int] = (1, 1)
    placed: bool = True


def assemble(page: Page, document: Draft, code_text: Callable[[Draft], str]) -> tuple[Page, list[Draft]]:
    """Return `page` with its blocks and text filled in, and the draft of each block.

    `code_text` returns the text of a code block's draft.
    """
    source = page.source
    if source.unused_lines and _needs_empty_root(source, document):
        document.content.insert(0, Draft("root", first=0, last=-1))
    blocks, text = _number_blocks(page, document, code_text)
    _cover_unused_lines(blocks, source.unused_lines)

    def skeleton() -> Page:
        """Return the page with only its blocks' types, nesting and names, which is enough to resolve selectors."""
        return page._replace(blocks=link_blocks((block.draft.type, block.stop, block.names) for block in blocks))

    warnings = []
    if aliases := header_value(source.header, "aliases"):
        warnings = _add_aliases(skeleton(), blocks, aliases)
    for block, path in zip(blocks, stable_paths(skeleton()), strict=True):
        block.path = path
    warnings += [
        f"{page.file}: the source of {block.path} was not found, probably because an extension rewrote it. "
        f"It has the Markdown and line numbers of {block.parent.path} instead, so use its text or HTML."
        for block in blocks
        if block.parent and block.parent.placed and not block.placed
    ]
    finished = page._replace(blocks=link_blocks(map(_block_fields, blocks)), text=text, warnings=warnings)
    return finished, [block.draft for block in blocks]


def _number_blocks(page: Page, document: Draft, code_text: Callable[[Draft], str]) -> tuple[list[_Numbered], str]:
    """Return the blocks in tree order, and the page's visible text.

    The walk uses a stack. A string on it is text to append, a Draft opens a block, and a _Numbered closes one.
    """
    blocks: list[_Numbered] = []
    texts: list[str] = []
    length = words = 0  # the characters and words in `texts` so far
    without_text: list[_Numbered] = []  # the open blocks whose text has not begun
    separator = ""  # what goes before the next text
    current: _Numbered | None = None  # the innermost open block
    stack: list[str | Draft | _Numbered] = [document]
    while stack:
        item = stack.pop()
        if isinstance(item, str):
            if item.strip():
                length += len(separator)
                for block in without_text:
                    block.text_start = length
                texts += (separator, item)
                length += len(item)
                words += len(item.split()) if item.isascii() else count_words(item, page.words)
                without_text, separator = [], "\n\n"
        elif isinstance(item, _Numbered):
            item.stop, item.text_end, item.word_count = len(blocks), length, words - item.word_count
            current = item.parent
            if without_text:  # The block closes without any text, so it gets an empty slice.
                without_text.pop().text_start = length
        else:
            if item.type != GROUP:  # A group is not a block, so its content goes to the current block.
                if item.type == "block:code":
                    item.content = [code_text(item)]
                elif item.type == "block:item":
                    item.kind = _task_kind(page, item)
                    if current and _continues_a_list(current, blocks[-1]):
                        separator = separator[:1]  # Items are separated by one newline instead of two.
                current = _Numbered(item, parent=current, word_count=words)
                _set_lines(page.source, current)
                if item.id or item.anchors or item.title is not None:
                    _set_names(page.source, current, blocks)
                blocks.append(current)
                without_text.append(current)
                stack.append(current)
            stack += reversed(item.content)
    return blocks, "".join(texts)


def _task_kind(page: Page, item: Draft) -> str | None:
    """Return "todo" or "done" for a task list item, and None for any other item."""
    if item.first is None or "[" not in page.source.lines[item.first]:
        return None
    task = _TASK.match(strip_margins(page.source.lines[item.first], item.first, item.margins, page.tab))
    return task and ("todo" if task[1] == " " else "done")


def _continues_a_list(the_list: _Numbered, latest: _Numbered) -> bool:
    """Return whether the list already has an item, or is nested in an item of another list.

    `latest` is the most recently opened block. That is the list itself until its first item opens.
    """
    return the_list is not latest or (the_list.parent is not None and the_list.parent.draft.type == "block:item")


def _set_lines(source: Source, block: _Numbered) -> None:
    """Set the block's lines from its draft. If its source was not found, use its parent's lines."""
    draft, parent = block.draft, block.parent
    if draft.first is not None and draft.last is not None:
        block.first, block.last = draft.first, draft.last
        if block.first <= block.last:
            block.lines = source.origins[block.first], source.origins[block.last]
    elif parent:
        block.first, block.last, block.lines, block.placed = parent.first, parent.last, parent.lines, False


def _set_names(source: Source, block: _Numbered, earlier: list[_Numbered]) -> None:
    """Set the names by which `#name` finds the block: its id, the ids inside it, and a heading's slug.

    A heading also takes the anchors just above it from the `earlier` blocks.
    """
    draft = block.draft
    names = [(ALIAS if draft.level else OTHER_ID, anchor) for anchor in draft.anchors if anchor != draft.id]
    if draft.id:
        names.append((EXPLICIT_ID if draft.id_is_given else OTHER_ID, draft.id))
    if draft.level:
        names.append((SLUG, slug(draft.title or "")))
        names += [(ALIAS, name) for name in _take_anchors_above(source.lines, block, earlier)]
    block.names = [(rank, normal_form(name)) for rank, name in names if name]


def _take_anchors_above(lines: Sequence[str], heading: _Numbered, earlier: list[_Numbered]) -> list[str]:
    """Remove the anchors written just above a heading from the blocks that contain them, and return them.

    An anchor such as `<a id="old"></a>` in that position is meant as a name for the heading.
    """
    top = heading.first  # This moves up to the first of the anchor lines.
    # Most headings have no anchor, and a look at the four lines above rules them out quickly.
    if not _MAY_BE_AN_ANCHOR.search("".join(lines[max(top - 4, 0) : top])):
        return []
    while top and heading.placed and _ONLY_ANCHORS.fullmatch(lines[top - 1]):
        top -= 1
    above = "\n".join(lines[top : heading.first])
    if not above.strip():
        return []
    taken: list[str] = []
    for block in reversed(earlier):
        # Stop at a block that ends above the anchors, at a section, or at a container of the heading.
        if block.last < top or block.draft.level or block.last >= heading.first:
            break
        taken[:0] = [name for _, name in block.names if name in above]
        block.names = [(rank, name) for rank, name in block.names if name not in above]
    return taken


def _needs_empty_root(source: Source, document: Draft) -> bool:
    """Return whether the page needs an empty root, because no root or section could cover its first unused line."""
    child = next((child for child in document.children() if child.type != "block:footnote"), None)
    return child is None or (child.type != "root" and source.unused_lines[0] < source.origins[child.first or 0])


def _cover_unused_lines(blocks: list[_Numbered], unused_lines: Sequence[int]) -> None:
    """Extend the line ranges of the document, root and sections so that they include the unused lines."""
    if not unused_lines:
        return
    # Collect the document, the root and the sections that are not inside a container. The dict is an ordered set.
    outside_containers = {blocks[0]: None}
    for block in blocks:
        if block.parent in outside_containers and (block.draft.type == "root" or block.draft.level):
            outside_containers[block] = None
    document, *sections = outside_containers  # The root counts as a section here.
    for block in (document, sections[0]):
        if block.first > block.last:  # The block is empty, so it has no range to extend.
            block.lines = unused_lines[0], unused_lines[0]
    starts = [section.lines[0] for section in sections]
    for line in unused_lines:
        # The line belongs to the last section that starts at or above it, or else to the first section.
        ancestor: _Numbered | None = sections[max(bisect_right(starts, line) - 1, 0)]
        while ancestor:
            ancestor.lines = min(ancestor.lines[0], line), max(ancestor.lines[1], line)
            ancestor = ancestor.parent


def _add_aliases(page: Page, blocks: list[_Numbered], aliases: object) -> list[str]:
    """Add the front matter's `aliases` to the blocks' names. Return a warning for each whose target is missing.

    `aliases` is a name or a list of names for the page, or a mapping from old names to current ones.
    """
    if not isinstance(aliases, dict):  # Map each name to None, which means the whole page.
        aliases = dict.fromkeys(filter(_is_name, aliases if isinstance(aliases, list) else [aliases]))
    warnings = []
    for old, current in aliases.items():
        name = normal_form(str(current)).lstrip("#") if _is_name(current) else ""
        matches = resolve(page, [Segment("#", name)]) or resolve(page, [Segment("#", slug(name))])
        if current is None or matches:
            block = blocks[matches[0].number if matches else 0]
            block.names = [*block.names, (ALIAS, normal_form(str(old)).lstrip("#"))]
        else:
            target = f"#{name}" if name else repr(current)
            problem = f"the alias {old} points to {target}, which the page does not have."
            warnings.append(f"{page.file}: {problem} Correct or remove the alias in the front matter.")
    return warnings


def _is_name(value: object) -> bool:
    return isinstance(value, str | int | float)
