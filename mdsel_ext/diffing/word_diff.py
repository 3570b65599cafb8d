"""Formatting a diff as text, with the changed words marked as in `git diff --word-diff`."""

from difflib import SequenceMatcher
from itertools import pairwise

from mdsel_ext.diffing.changes import KINDS, Change, own_lines
from mdsel_ext.diffing.compare import Differences
from mdsel_ext.diffing.content import table_cells
from mdsel_ext.diffing.navigation import NavChange
from mdsel_ext.diffing.summary import summary
from mdsel_ext.selectors.lookup import Match
from mdsel_ext.text.sequences import equal_pairs
from mdsel_ext.text.words import plural, preview, split_words

_LONG_DIFF_LINES = 40  # A text with more lines than this opens with a summary.
_LINES_SHOWN = 8  # An added or removed node is cut off after this many lines.
# difflib finds finer differences than `equal_pairs`, but its time grows with the square of the number of words.
_MAX_WORDS_FOR_DIFFLIB = 1_000


def word_diff(differences: Differences) -> str:
    """Return the changes as text: the nodes by page and line, the navigation, and then the count of each kind."""
    nodes, nav = differences.nodes, differences.nav
    if not (nodes or nav):
        return "No differences."
    by_page = sorted(nodes, key=lambda change: (change.sides[-1].page.namespace, change.sides[-1].block.lines[0]))
    paragraphs = [*map(_format_change, by_page)]
    counts = ", ".join(f"{sum(change.kind == kind for change in nodes)} {kind}" for kind in KINDS) + "."
    if nav:
        paragraphs.append("\n".join(["nav", *map(_format_nav_change, nav)]))
        counts += f" The navigation has {plural(len(nav), 'change')}."
    text = "\n\n".join([*paragraphs, counts])
    return f"{summary(differences)}\n\n{text}" if text.count("\n") >= _LONG_DIFF_LINES else text


def _format_nav_change(change: NavChange) -> str:
    """Return a line such as `moved page Guide > Setup -> Basics > Setup  (setup.md)`."""
    item = change.sides[-1]
    sides = change.sides if change.kind in ("retitled", "moved") else [item]
    places = " -> ".join(" > ".join([*side.sections, side.title or side.target or ""]) for side in sides)
    target = f"  ({item.target})" if item.title and item.target else ""
    return f"    {change.kind} {item.type} {places}{target}"


def _format_change(change: Change) -> str:
    """Return one change as a line with its kind and selectors, followed by its indented text."""
    kind, old, new = change
    page, block, _ = change.sides[-1]
    if kind == "moved":
        body = preview(page.text_of(block))
    elif old and new:
        body = _marked(*_texts_to_compare(old, new))
    else:
        lines = page.lines_of(block)
        more = [f"... and {len(lines) - _LINES_SHOWN} more lines"] if len(lines) > _LINES_SHOWN else []
        body = "\n".join([*(f"{'+' if new else '-'} {line}" for line in lines[:_LINES_SHOWN]), *more])
    selectors = " -> ".join(dict.fromkeys(match.selector for match in change.sides))
    indented = "\n".join(f"    {line}".rstrip() for line in body.split("\n"))
    return f"{kind} {selectors}  (line {block.lines[0]})\n{indented}"


def _texts_to_compare(old: Match, new: Match) -> tuple[str, str]:
    """Return the text of both versions of a node.

    If a table was realigned as well as edited, both versions are laid out alike, so that only the edit is marked.
    """
    before, after = table_cells(old), table_cells(new)
    if before and after:
        as_written = dict(zip(map(tuple, before), old.page.lines_of(old.block), strict=True))
        new_rows = zip(map(tuple, after), new.page.lines_of(new.block), strict=True)
        if any(as_written.get(cells, line) != line for cells, line in new_rows):
            return _plain_table(before), _plain_table(after)
    return _own_text(old), _own_text(new)


def _plain_table(rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(cells)} |" for cells in rows)


def _own_text(match: Match) -> str:
    """Return a node's Markdown without that of its children. For a document, this includes the front matter."""
    header = "" if match.block.parent else match.page.source.header
    return (header + "\n".join(line for _, line in own_lines(match) if line.strip() or match.block.fenced)).rstrip()


def _marked(old: str, new: str) -> str:
    """Merge two texts into one, in which removed words are marked `[-so-]` and added words `{+so+}`."""
    before, after = split_words(old), split_words(new)
    output = []
    # Mark what lies between each two unchanged words. The extra pairs stand for the start and the end of the texts.
    same = [(-1, -1), *_unchanged_words(before, after), (len(before), len(after))]
    for (in_old, in_new), (next_old, next_new) in pairwise(same):
        removed, added = "".join(before[in_old + 1 : next_old]), "".join(after[in_new + 1 : next_new])
        if removed:
            output.append(f"[-{removed.rstrip()}-]")
        if added:
            output.append(f"{{+{added.rstrip()}+}}")
        last = added or removed
        output.append(last[len(last.rstrip()) :])  # Trailing whitespace goes after the brackets.
        output += after[next_new : next_new + 1]  # The unchanged word, if this is not the end.
    return "".join(output)


def _unchanged_words(before: list[str], after: list[str]) -> list[tuple[int, int]]:
    """Return (old index, new index) for each unchanged word. Each word comes with the whitespace that follows it."""
    old_keys, new_keys = [word.strip() for word in before], [word.strip() for word in after]
    if old_keys == new_keys:  # Only whitespace differs, which matters in code.
        old_keys, new_keys = before, after
    if len(before) + len(after) > _MAX_WORDS_FOR_DIFFLIB:
        return equal_pairs(old_keys, new_keys)
    matches = SequenceMatcher(None, old_keys, new_keys, autojunk=False).get_matching_blocks()
    return [(old_start + step, new_start + step) for old_start, new_start, size in matches for step in range(size)]
