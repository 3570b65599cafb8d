"""Finding where the old text of a substitution is written."""

import os
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import accumulate
from typing import NamedTuple

from mdsel_ext.editing.blocks.action import Substitution
from mdsel_ext.editing.editable import EditablePage
from mdsel_ext.editing.inclusions import Inclusions
from mdsel_ext.errors import MdselError, SelectorNotFound
from mdsel_ext.model.block import Block, Part, Place
from mdsel_ext.model.page import Page
from mdsel_ext.parts.links import blocks_by_line
from mdsel_ext.selectors.lookup import Match
from mdsel_ext.text.words import one_line, preview

_MAX_SUGGESTIONS = 5


class Occurrence(NamedTuple):
    """One occurrence of the old text in a page's source."""

    start: Place
    end: Place
    node: Block  # The innermost match that has it.
    starts_on_blank_line: bool  # Such a line may lack its margin.


def find_occurrences(
    matches: Sequence[Match], substitution: Substitution, selector: str, editable: Callable[[Page], EditablePage]
) -> dict[EditablePage, list[Occurrence]]:
    """Return the occurrences in each page, in order. Raise an error if there is none, or more than was asked for."""
    old = substitution.old
    by_page: dict[Page, dict[Place, Occurrence]] = defaultdict(dict)
    for page, node, _ in matches:
        for occurrence in _occurrences_in(page, node, old):  # A match comes before those inside it.
            by_page[page][occurrence.start] = occurrence
    if not by_page:
        raise _not_found(matches, old, selector)
    found = {editable(page): sorted(places.values(), key=lambda found: found.start) for page, places in by_page.items()}
    found = _without_copies(found)
    count = sum(map(len, found.values()))
    if count > 1 and not substitution.replaces_all:
        message = (
            f"The old text occurs {count} times in {selector}. Add some of the text around it, select a smaller node "
            "or, to replace every occurrence, use the option `all`."
        )
        raise MdselError("NOT_ONE_MATCH", message, selector=selector, suggestions=_nodes_around(found))
    return {page: _without_overlaps(occurrences) for page, occurrences in found.items()}


def _occurrences_in(page: Page, node: Block, old: str) -> Iterator[Occurrence]:
    """Yield each occurrence in a node's Markdown, even if it overlaps the one before."""
    lines = page.lines_of(node)
    markdown = "\n".join(lines)
    offset = markdown.find(old)
    if offset < 0:
        return
    first = node.content.start[0] if isinstance(node, Part) else node.first
    line_starts = [0, *accumulate(len(line) + 1 for line in lines)]

    def place(offset: int) -> Place:
        """Convert an offset. A margin is only ever to the left, so columns are counted from the line's end."""
        number = bisect_right(line_starts, offset) - 1
        written, rest = page.source.lines[first + number], len(lines[number]) - (offset - line_starts[number])
        end = node.content.end[1] if isinstance(node, Part) and number == len(lines) - 1 else len(written)
        # If the margin ends in the middle of a tab, the Markdown's indentation is not that of the source line.
        if not node.placed or (rest and written[end - min(rest, end)] != markdown[offset]):
            message = f"The old text could not be located for certain in {node.path}. Edit the file directly."
            raise MdselError("NOT_EDITABLE", message, file=page.provenance.file_path, line=node.lines[0])
        return first + number, end - rest

    while offset >= 0:
        is_blank = old[0] == "\n" and markdown[max(offset - 1, 0)] == "\n"
        yield Occurrence(place(offset), place(offset + len(old)), node, is_blank)
        offset = markdown.find(old, offset + 1)


def _without_copies(found: dict[EditablePage, list[Occurrence]]) -> dict[EditablePage, list[Occurrence]]:
    """Leave out each occurrence that is a copy of another one, made by a snippet, an embed or a symlink.

    Raise NOT_EDITABLE for an included occurrence whose original is not among the matches.
    """
    own: dict[EditablePage, list[Occurrence]] = defaultdict(list)
    included, seen = [], set()
    files_with_line: dict[str, set[str]] = defaultdict(set)  # The real paths of the files in which a line changes.
    for editable, occurrences in found.items():
        for occurrence in occurrences:
            (first, column), (last, _) = occurrence.start, occurrence.end
            if not all(map(editable.is_written_here, range(first, last + 1))):
                included.append((editable, occurrence))
            elif (place := (editable.file.path, editable.line_of(first), column)) not in seen:
                seen.add(place)
                own[editable].append(occurrence)
                files_with_line[_bare_line(editable, first)].add(editable.file.path)
    included_files = cache(_included_files)
    for editable, ((first, _), (last, _), *_) in included:
        originals = files_with_line[_bare_line(editable, first)]
        if editable.is_written_here(first) or originals.isdisjoint(included_files(editable)):
            indexes = range(first, last + 1)
            raise editable.not_editable(next(index for index in indexes if not editable.is_written_here(index)))
    return own


def _included_files(editable: EditablePage) -> set[str]:
    """Return the real paths of the files that a page includes or embeds."""
    site, embeds = editable.entry.site, editable.page.source.embeds
    embedded = (os.path.join(site.docs_dir, file) for embed in embeds for file in embed.files)
    paths = {editable.entry.path, *embedded}
    inclusions = Inclusions(site, ())
    snippets = (snippet for path in paths for snippet in inclusions.snippet_files(path))
    return set(map(os.path.realpath, (*(paths if embeds else ()), *snippets)))


def _bare_line(editable: EditablePage, index: int) -> str:
    """Return a source line without what an include may change: its margin, and the level of a heading."""
    return editable.page.source.lines[index].lstrip("> \t#")


def _without_overlaps(occurrences: list[Occurrence]) -> list[Occurrence]:
    kept = occurrences[:1]
    for occurrence in occurrences[1:]:
        if occurrence.start >= kept[-1].end:
            kept.append(occurrence)
    return kept


def _nodes_around(found: dict[EditablePage, list[Occurrence]]) -> list[str]:
    """Return the selectors of the innermost blocks that have the first few occurrences."""
    selectors: dict[str, None] = {}
    for editable, occurrences in found.items():
        blocks = blocks_by_line(editable.page) if len(selectors) < _MAX_SUGGESTIONS else {}
        nodes = (blocks.get(occurrence.start[0]) for occurrence in occurrences)
        selectors.update(dict.fromkeys(map(editable.page.selector_of, filter(None, nodes))))
    return list(selectors)[:_MAX_SUGGESTIONS]


def _not_found(matches: Sequence[Match], old: str, selector: str) -> SelectorNotFound:
    """Return the error for old text that no match has. It says so if the text differs only in an easily missed way."""
    message, wanted = f"The old text {preview(old)!r} does not occur in {selector}.", one_line(old)
    markdowns = [one_line(page.markdown_of(node)) for page, node, _ in matches]
    if any(wanted in markdown for markdown in markdowns):
        message += " It does occur with other line breaks or spaces."
    elif any(wanted.casefold() in markdown.casefold() for markdown in markdowns):
        message += " It does occur in another letter case."
    elif any(wanted in one_line(page.text_of(node)) for page, node, _ in matches):
        message += " It does occur with markup in it."
    return SelectorNotFound(
        "NO_MATCH", f"{message} Copy it from the Markdown that `select` returns.", selector=selector
    )
