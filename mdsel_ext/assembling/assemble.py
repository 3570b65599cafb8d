"""Turn placed drafts into the numbered blocks of a Page, with their text, word counts and names."""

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
_DRAFTED = ("type", "title", "id", "lang", "kind", "margin", "fenced", "rows")
_own_fields = attrgetter(*(f"draft.{name}" if name in _DRAFTED else name for name in STORED_FIELDS))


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
        f"The lines of {block.parent.path} are used instead."
        for block in blocks
        if block.parent and block.parent.placed and not block.placed
    ]
    finished = page._replace(blocks=link_blocks(map(_own_fields, blocks)), text=text, warnings=warnings)
    return finished, [block.draft for block in blocks]


def _number_blocks(page: Page, document: Draft, code_text: Callable[[Draft], str]) -> tuple[list[_Numbered], str]:
    """Return the blocks in tree order, and the page's visible text.

    The walk uses a stack. A string on it is text to append, a Draft opens a block, and a _Numbered closes one.
    """
    blocks: list[_Numbered] = []
    parts: list[str] = []
    length = words = 0
    without_text: list[_Numbered] = []  # the open blocks whose text has not begun
    separator = ""
    parent: _Numbered | None = None
    waiting: list[str | Draft | _Numbered] = [document]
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
        elif isinstance(item, _Numbered):
            item.stop, item.text_end, item.word_count = len(blocks), length, words - item.word_count
            parent = item.parent
            if without_text:
                without_text.pop().text_start = length
        else:
            if item.type != GROUP:
                if item.type == "block:code":
                    item.content = [code_text(item)]
                elif item.type == "block:item":
                    item.kind = _task_kind(page, item)
                    # The items of a list are separated by one newline instead of two.
                    separator = separator[:1] if parent and _continues_a_list(parent, blocks[-1]) else separator
                parent = _Numbered(item, parent, words)
                _set_lines(page.source, parent)
                if item.id or item.anchors or item.title is not None:
                    _set_names(page.source, parent, blocks)
                blocks.append(parent)
                without_text.append(parent)
                waiting.append(parent)
            waiting += reversed(item.content)
    return blocks, "".join(parts)


def _task_kind(page: Page, item: Draft) -> str | None:
    """Return "todo" or "done" for a task list item, and None for any other item."""
    if item.first is None or "[" not in page.source.lines[item.first]:
        return None
    task = _TASK.match(strip_margins(page.source.lines[item.first], item.first, item.margins, page.tab))
    return task and ("todo" if task[1] == " " else "done")


def _continues_a_list(the_list: _Numbered, latest: _Numbered) -> bool:
    """Return whether the list's next item follows another item, of this list or of the enclosing one.

    `latest` is the most recently opened block.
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
    """Set the names by which `#name` finds the block: its id, its anchors, and a heading's slug."""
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
    top = heading.first
    if not _MAY_BE_AN_ANCHOR.search("".join(lines[max(top - 4, 0) : top])):
        return []
    while top and heading.placed and _ONLY_ANCHORS.fullmatch(lines[top - 1]):
        top -= 1
    above = "\n".join(lines[top : heading.first])
    taken: list[str] = []
    for block in reversed(earlier) if above.strip() else ():
        if block.last < top or block.draft.level or block.last >= heading.first:
            break
        taken[:0] = [name for _, name in block.names if name in above]
        block.names = [(rank, name) for rank, name in block.names if name not in above]
    return taken


def _needs_empty_root(source: Source, document: Draft) -> bool:
    """Return whether the page needs a root only for its unused lines.

    It does if it has no blocks except footnotes, or if an unused line comes before its first section and it has no
    root.
    """
    first = next((child for child in document.children() if child.type != "block:footnote"), None)
    return first is None or (first.type != "root" and source.unused_lines[0] < source.origins[first.first or 0])


def _cover_unused_lines(blocks: list[_Numbered], unused_lines: Sequence[int]) -> None:
    """Extend the line ranges of the document, root and sections over the file's lines that produced nothing.

    A snippet's section marker is such a line.
    """
    if not unused_lines:
        return
    outside_containers = {blocks[0]: None}
    for block in blocks:
        if block.parent in outside_containers and (block.draft.type == "root" or block.draft.level):
            outside_containers[block] = None
    document, *tops = outside_containers
    for block in (document, tops[0]):
        if block.first > block.last:
            block.lines = unused_lines[0], unused_lines[0]
    starts = [top.lines[0] for top in tops]
    for line in unused_lines:
        ancestor: _Numbered | None = tops[max(bisect_right(starts, line) - 1, 0)]
        while ancestor:
            ancestor.lines = min(ancestor.lines[0], line), max(ancestor.lines[1], line)
            ancestor = ancestor.parent


def _add_aliases(page: Page, blocks: list[_Numbered], aliases: object) -> list[str]:
    """Add the front matter's `aliases` to the blocks' names. Return a warning for each whose target is missing.

    `aliases` is a name or a list of names for the page, or a mapping from old names to current ones.
    """
    if not isinstance(aliases, dict):
        aliases = dict.fromkeys(filter(_is_name, aliases if isinstance(aliases, list) else [aliases]))
    warnings = []
    for old, current in aliases.items():
        name = normal_form(str(current)).lstrip("#") if _is_name(current) else ""
        matches = resolve(page, [Segment("#", name)]) or resolve(page, [Segment("#", slug(name))])
        if current is None or matches:
            block = blocks[matches[0].number if matches else 0]
            block.names = [*block.names, (ALIAS, normal_form(str(old)).lstrip("#"))]
        else:
            problem = f"the alias {old} points to #{name}, which the page does not have."
            warnings.append(f"{page.file}: {problem} Correct or remove the alias in the front matter.")
    return warnings


def _is_name(value: object) -> bool:
    return isinstance(value, str | int | float)
