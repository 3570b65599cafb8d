"""Step four of finding source lines: work out where each block ends, and group the blocks into sections.

Most drafts arrive with only a first line. A block ends before the next thing in its parent starts, or where its parent
ends. Blank lines and definitions at its end are then trimmed. For example:

    0  - a          The list starts at line 0, and the paragraph at line 5. So the list ends by line 4.
    1  - b          Trimming the blank lines and the definition ends it at line 1.
    2
    3  [r]: /url
    4
    5  Text

Parents are placed before their children. A draft whose source was not found is "lost", and has no first line.
"""

import re
from bisect import bisect_right
from itertools import pairwise
from operator import attrgetter

from mdsel_ext.assembling.draft import GROUP, Draft, nest_sections
from mdsel_ext.model.page import Page
from mdsel_ext.text.margins import DEFINE, INDENT, ITEM, MARGIN_CHARS, QUOTE, Margins, strip_margins

# The opening line of a pymdownx.blocks block, such as `/// note`.
_SLASHES = re.compile(r"(/{3,}) *[\w-]")
_FIRST = attrgetter("first")
_WITHOUT_MARGIN = (GROUP, "document", "block:list", "block:table")
_MARGIN_BY_TYPE = {"block:item": ITEM, "block:footnote": ITEM, "block:definition": DEFINE, "block:blockquote": QUOTE}


def place(page: Page, document: Draft, footnotes: list[Draft]) -> None:
    """Set every draft's last line and margins, and nest the blocks after each heading under it."""
    _Placement(page).place(document, footnotes)


class _Placement:
    """The steps of `place` that need the page's source lines."""

    def __init__(self, page: Page) -> None:
        self._page = page
        self._lines = page.source.lines
        self._skipped_lines = set(page.skipped_lines)

    def place(self, document: Draft, footnotes: list[Draft]) -> None:
        source = self._page.source
        for top in (document, *footnotes):
            for draft in reversed(top.with_descendants()):
                if draft.type in _MARGIN_BY_TYPE and not draft.from_html:
                    draft.margin = _MARGIN_BY_TYPE[draft.type]
                _take_starts_from_children(draft)

        document.first = next((index for index in range(source.body_stop) if self._lines[index].strip()), 0)
        document.last = self._trim(document.first - 1, source.body_stop - 1, ())
        footnotes = [note for note in footnotes if source.origins[note.first or 0]]
        footnotes.sort(key=lambda note: note.first or 0)
        waiting = [document, *footnotes]
        for draft in waiting:
            children = draft.children()
            if children and draft.first is not None and draft.last is not None:
                children = self._place_children(draft, children, draft.first, draft.last)
                waiting += [child for child in children if len(child.content) > 1 or child.children()]
            else:
                for lost in draft.with_descendants()[1:]:
                    lost.first = lost.last = None
        self._add_root(document, document.first, document.last)
        document.content += footnotes

    def _place_children(self, parent: Draft, children: list[Draft], first: int, last: int) -> list[Draft]:
        """Set the last line and margins of each child of `parent`, which spans the lines from `first` to `last`.

        Return the children that are not headings, whose own children are still to be placed.
        """
        stops = sorted(parent.stops)
        if None in map(_FIRST, children):
            _use_vacant_stops(children, stops)
        beside_lost = _beside_lost(children) if self._skipped_lines else set()
        ordered = _sort_children(parent, children, last)

        slashes = self._read_opening_line(parent, ordered, first)
        for child in children if slashes else ():
            if child.is_added and child.first is None:  # A caption's prefix belongs to the caption's opening line.
                child.first = child.last = first
        margins = (*parent.margins, (parent.margin, first)) if parent.margin else parent.margins
        if parent.inner_last is not None:
            last = min(last, parent.inner_last)
        elif slashes and self._inner_line(last, margins).strip() == slashes:
            last -= 1

        for index, child in enumerate(ordered):
            start, bound = child.first or 0, last
            child.margins = margins
            if child.last is None:
                following = bisect_right(stops, child.latest)
                if following < len(stops):
                    bound = min(bound, stops[following] - 1)
                if index + 1 < len(ordered):
                    bound = min(bound, (ordered[index + 1].first or 0) - 1)
                floor = child.latest if start <= child.latest <= bound else start
                child.last = self._trim(floor, bound, margins, definitions=True)
                # Lines that the parser never received unchanged may belong to the lost block, so leave them out.
                while child in beside_lost and child.last > floor and child.last in self._skipped_lines:
                    child.last = self._trim(floor, child.last - 1, margins, definitions=True)
            child.last = max(start, min(child.last, last))
        # The parser splits off a comment at the start of a paragraph's line, but it belongs to that paragraph.
        comments = len(ordered) > 1 and {a for a, b in pairwise(ordered) if a.last == b.first and self._is_comment(a)}
        if comments:
            parent.content = [item for item in parent.content if item not in comments]
        children = parent.children() if comments or ordered != children else children
        blocks = [child for child in children if not child.level]
        if len(blocks) < len(children):
            self._gather_sections(parent, last, margins)
        return blocks

    def _read_opening_line(self, parent: Draft, ordered: list[Draft], first: int) -> str | None:
        """Set the parent's margin from its opening line, such as `!!! note`, if it has one.

        A `/// name` block has no margin. For such a block, return the slashes that close it.
        """
        # A title is written on its container's opening line. If another child starts there, there is no opening line.
        has_opening = parent.title is not None or not ordered or ordered[0].first != first
        if parent.margin or not has_opening:
            return None
        opening = self._inner_line(first, parent.margins).lstrip()
        if parent.type not in ("document", "block:definition") and (slashes := _SLASHES.match(opening)):
            return slashes[1]
        if not parent.from_html and parent.type not in _WITHOUT_MARGIN:
            parent.margin = QUOTE if opening.startswith(">") else INDENT
        return None

    def _is_comment(self, draft: Draft) -> bool:
        return draft.content == [""] and self._lines[draft.first or 0].lstrip().startswith("<!--")

    def _gather_sections(self, parent: Draft, last: int, margins: Margins) -> None:
        """Nest the parent's content under its headings, and end each section before the heading that closes it."""
        for section, next_heading in nest_sections(parent, parent.content):
            inner = [child.last for child in section.children() if child.last is not None]
            end = last if next_heading is None else next_heading - 1
            section.last = self._trim(max([section.first or 0, *inner[-1:]]), end, margins)

    def _add_root(self, document: Draft, first: int, last: int) -> None:
        """Wrap everything before the first heading in a root draft, if there is anything."""
        content = document.content
        count, start = len(content), last + 1
        for index, item in enumerate(content):
            if isinstance(item, Draft) and item.level and item.first is not None:
                count, start = index, item.first
                break
        if count or start > first:
            root = Draft("root", content=content[:count], first=first, last=self._trim(first, start - 1, ()))
            document.content = [root, *content[count:]]

    def _inner_line(self, index: int, margins: Margins) -> str:
        """Return a source line without these margins."""
        return strip_margins(self._lines[index], index, margins, self._page.tab)

    def _trim(self, floor: int, last: int, margins: Margins, definitions: bool = False) -> int:
        """Move `last` back over blank lines, and optionally definitions, but not before `floor`. Return the result."""
        source = self._lines
        while last > floor:
            definition = self._page.definition_at.get(last) if definitions else None
            if definition and definition.first > floor:
                last = definition.first - 1
            elif source[last].strip(MARGIN_CHARS) or (">" in source[last] and self._inner_line(last, margins).strip()):
                break
            else:
                last -= 1
        return max(last, floor)


def _take_starts_from_children(draft: Draft) -> None:
    """Update the draft's `first` and `latest` from its children.

    A wrapper can be created after its content, as a caption's figure is, and so be traced to too late a line.
    """
    draft.latest = max(-1 if draft.first is None else draft.first, draft.stops[-1] if draft.stops else -1)
    for child in draft.content:
        if not isinstance(child, str) and child.first is not None:
            draft.first = child.first if draft.first is None else min(draft.first, child.first)
            draft.latest = max(draft.latest, child.latest)


def _use_vacant_stops(children: list[Draft], stops: list[int]) -> None:
    """Give each childless draft without a first line the next stop, unless a sibling starts there.

    Such an element replaced the one that started there, as a table of contents replaces `[TOC]`.
    """
    taken = {child.first for child in children}
    latest = -1
    for child in children:
        vacant = bisect_right(stops, latest)
        if child.first is None and vacant < len(stops) and stops[vacant] not in taken and not child.children():
            child.first = child.latest = stops[vacant]
        latest = max(latest, child.latest)


def _sort_children(parent: Draft, children: list[Draft], last: int) -> list[Draft]:
    """Put the parent's children in source order, and return those that have a first line.

    Remove the children that start after line `last`. They were appended to the page, and are not blocks.
    """
    placed = [child for child in children if child.first is not None and child.first <= last]
    if len(placed) < len(children):
        parent.content = [item for item in parent.content if isinstance(item, str) or (item.first or 0) <= last]
    if placed != (ordered := sorted(placed, key=_FIRST)):
        in_order, moved = iter(ordered), set(placed)
        parent.content = [next(in_order) if item in moved else item for item in parent.content]
    return ordered


def _beside_lost(siblings: list[Draft]) -> set[Draft]:
    """Return the siblings that may be followed by the lines of a lost block."""

    def is_lost(draft: Draft) -> bool:
        return draft.first is None and not draft.is_added

    if any(map(is_lost, siblings)):
        return set(siblings)
    return {draft for draft, after in pairwise(siblings) if any(map(is_lost, after.with_descendants()))}
