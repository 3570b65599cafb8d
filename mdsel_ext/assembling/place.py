"""Step four of finding source lines: work out where each block ends, and group the blocks into sections.

A draft is a block under construction, and most drafts arrive with only a first line. A block ends before the next thing
in its parent starts, or where its parent ends. Blank lines and definitions at its end are then trimmed. For example:

    0  - a          The list starts at line 0, and the paragraph at line 5. So the list ends by line 4.
    1  - b          Trimming the blank lines and the definition ends it at line 1.
    2
    3  [r]: /url
    4
    5  Text

To "place" a draft is to set its last line and its margins. A margin is the indentation, `> ` or list marker that a
container puts before its content. Parents are placed before their children. A draft whose source was not found is
"lost", and has no first line.
"""

import re
from bisect import bisect_right
from itertools import pairwise
from operator import attrgetter

from mdsel_ext.assembling.draft import GROUP, Draft
from mdsel_ext.assembling.sections import PageLines
from mdsel_ext.model.page import Page
from mdsel_ext.text.margins import DEFINE, INDENT, ITEM, QUOTE

# The opening line of a pymdownx.blocks block, such as `/// note`.
_SLASHES = re.compile(r"(/{3,}) *[\w-]")
_FIRST = attrgetter("first")
_WITHOUT_MARGIN = (GROUP, "document", "block:list", "block:table")
_MARGIN_BY_TYPE = {"block:item": ITEM, "block:footnote": ITEM, "block:definition": DEFINE, "block:blockquote": QUOTE}


def place(page: Page, document: Draft, footnotes: list[Draft]) -> None:
    """Place every draft, nest the blocks after each heading under it, and append the footnotes to the document."""
    _Placement(page).place(document, footnotes)


class _Placement(PageLines):
    """The steps of `place` that need the page's source lines."""

    def __init__(self, page: Page) -> None:
        super().__init__(page)
        self._skipped_lines = set(page.skipped_lines)

    def place(self, document: Draft, footnotes: list[Draft]) -> None:
        source = self._page.source
        for top in (document, *footnotes):
            for draft in reversed(top.with_descendants()):  # Children come before their parents.
                if draft.type in _MARGIN_BY_TYPE and not draft.from_html:
                    draft.margin = _MARGIN_BY_TYPE[draft.type]
                _take_starts_from_children(draft)

        first, last = self.span_document(document)
        # Omit the footnotes that have no line number in the file, such as those from snippets' `auto_append`.
        footnotes = [note for note in footnotes if source.origins[note.first or 0]]
        footnotes.sort(key=lambda note: note.first or 0)
        waiting = [document, *footnotes]  # The loop appends to this list as it goes.
        for draft in waiting:
            children = draft.children()
            if children and draft.first is not None and draft.last is not None:
                children = self._place_children(draft, children, draft.first, draft.last)
                waiting += [child for child in children if len(child.content) > 1 or child.children()]
            else:
                for lost in draft.with_descendants()[1:]:
                    lost.first = lost.last = None
        self.add_root(document, first, last)
        document.content += footnotes

    def _place_children(self, parent: Draft, children: list[Draft], first: int, last: int) -> list[Draft]:
        """Place each child of `parent`, which spans the lines from `first` to `last`, and group them into sections.

        Return the children that are not headings, whose own children are still to be placed.
        """
        inner_starts = sorted(parent.inner_starts)
        if None in map(_FIRST, children):
            _assign_unclaimed_starts(children, inner_starts)
        before_lost = _before_lost(children) if self._skipped_lines else set()
        ordered = _sort_children(parent, children, last)

        closing_slashes = self._read_opening_line(parent, ordered, first)
        if closing_slashes:
            for child in children:
                if child.is_added and child.first is None:  # A caption's "Figure 1." belongs to its opening line.
                    child.first = child.last = first
        margins = (*parent.margins, (parent.margin, first)) if parent.margin else parent.margins
        # A closing HTML tag or `///` belongs to the parent, and not to its last child.
        if parent.inner_last is not None:
            last = min(last, parent.inner_last)
        elif closing_slashes and self.inner_line(last, margins).strip() == closing_slashes:
            last -= 1

        for index, child in enumerate(ordered):
            child.margins = margins
            if child.last is None:
                limit = last
                following = bisect_right(inner_starts, child.latest_start)
                if following < len(inner_starts):
                    limit = min(limit, inner_starts[following] - 1)
                if index + 1 < len(ordered):
                    limit = min(limit, (ordered[index + 1].first or 0) - 1)
                child.last = self._last_line(child, limit, child in before_lost)
            child.last = max(child.first or 0, min(child.last, last))

        # The parser splits off a comment at the start of a paragraph's line, but it belongs to that paragraph.
        comments = {
            child for child, after in pairwise(ordered) if child.last == after.first and self._is_comment(child)
        }
        if comments:
            parent.content = [item for item in parent.content if item not in comments]
        if comments or ordered != children:
            children = parent.children()
        non_headings = [child for child in children if not child.level]
        if len(non_headings) < len(children):
            self.gather_sections(parent, last, margins)
        return non_headings

    def _last_line(self, draft: Draft, limit: int, is_before_lost: bool) -> int:
        """Return the draft's last line: `limit`, moved back over blank lines and definitions."""
        first = draft.first or 0
        floor = draft.latest_start if first <= draft.latest_start <= limit else first
        last = self.trim(floor, limit, draft.margins, definitions=True)
        # Lines that a preprocessor removed or rewrote may belong to the lost block that follows, so leave them out.
        while is_before_lost and last > floor and last in self._skipped_lines:
            last = self.trim(floor, last - 1, draft.margins, definitions=True)
        return last

    def _read_opening_line(self, parent: Draft, ordered: list[Draft], first: int) -> str | None:
        """Set the parent's margin from its opening line, such as `!!! note`, if it has one.

        A `/// name` block has no margin. Return the slashes that close such a block, and None for any other block.
        `ordered` has the parent's children in source order, and `first` is the parent's first line.
        """
        # A title is written on its container's opening line. If another child starts there, there is no opening line.
        has_opening = parent.title is not None or not ordered or ordered[0].first != first
        if parent.margin or not has_opening:
            return None
        opening = self.inner_line(first, parent.margins).lstrip()
        if parent.type not in ("document", "block:definition") and (slashes := _SLASHES.match(opening)):
            return slashes[1]
        if not parent.from_html and parent.type not in _WITHOUT_MARGIN:
            parent.margin = QUOTE if opening.startswith(">") else INDENT
        return None

    def _is_comment(self, draft: Draft) -> bool:
        return draft.content == [""] and self._lines[draft.first or 0].lstrip().startswith("<!--")


def _take_starts_from_children(draft: Draft) -> None:
    """Move the draft's `first` up to its earliest child, and set its `latest_start`.

    The parser can create a wrapper after its content, as it does a caption's figure. Its recorded start is then late.
    """
    own_start = -1 if draft.first is None else draft.first
    draft.latest_start = max(own_start, draft.inner_starts[-1]) if draft.inner_starts else own_start
    for child in draft.content:
        if not isinstance(child, str) and child.first is not None:
            draft.first = child.first if draft.first is None else min(draft.first, child.first)
            draft.latest_start = max(draft.latest_start, child.latest_start)


def _assign_unclaimed_starts(children: list[Draft], starts: list[int]) -> None:
    """Give a child that has no first line and no children the next of `starts`, unless a sibling starts there.

    `starts` has the lines at which the parser created something in the parent. If no child starts at one of them, its
    element was replaced, as a table of contents replaces `[TOC]`.
    """
    claimed = {child.first for child in children}
    latest = -1
    for child in children:
        index = bisect_right(starts, latest)
        if child.first is None and index < len(starts) and starts[index] not in claimed and not child.children():
            child.first = child.latest_start = starts[index]
        latest = max(latest, child.latest_start)


def _sort_children(parent: Draft, children: list[Draft], last: int) -> list[Draft]:
    """Put the parent's children in source order, and return those that have a first line.

    Remove the children that start after line `last`. They were appended to the page, or to an HTML element that was
    already closed, and are not blocks.
    """
    found = [child for child in children if child.first is not None and child.first <= last]
    if len(found) < len(children):
        if parent.from_html:
            parent.late_start = next((child.first for child in children if child.first and child.first > last), None)
        parent.content = [item for item in parent.content if isinstance(item, str) or (item.first or 0) <= last]
    if found != (ordered := sorted(found, key=_FIRST)):
        # Text and lost children keep their positions, and the others fill the remaining positions in order.
        in_order, moved = iter(ordered), set(found)
        parent.content = [next(in_order) if item in moved else item for item in parent.content]
    return ordered


def _before_lost(siblings: list[Draft]) -> set[Draft]:
    """Return the siblings that may be followed by the lines of a lost block.

    That is all of them if one is lost itself. Otherwise it is each one whose next sibling contains a lost block.
    """

    def is_lost(draft: Draft) -> bool:
        return draft.first is None and not draft.is_added

    if any(map(is_lost, siblings)):
        return set(siblings)
    return {draft for draft, after in pairwise(siblings) if any(map(is_lost, after.with_descendants()))}
