"""A diff as text to review, with the changed words marked as `git diff --word-diff` does."""

from __future__ import annotations

from difflib import SequenceMatcher
from itertools import pairwise

from mdsel_ext.diffing.compare import KINDS, Change, own_lines
from mdsel_ext.selectors.lookup import Match
from mdsel_ext.text.sequences import equal_pairs
from mdsel_ext.text.words import preview, split_words

_LINES_SHOWN = 8
# difflib finds the finer difference, but its time grows with the square of the words.
_MOST_WORDS_FOR_DIFFLIB = 1_000


def word_diff(changes: list[Change]) -> str:
    counts = ", ".join(f"{sum(change.kind == kind for change in changes)} {kind}" for kind in KINDS)
    by_page = sorted(changes, key=_place)
    return "\n\n".join([*map(_entry, by_page), f"{counts}."]) if changes else "No differences."


def _place(change: Change) -> tuple[str, int]:
    page, block, _ = change.sides[-1]
    return page.namespace, block.lines[0]


def _entry(change: Change) -> str:
    kind, old, new = change
    sides = change.sides
    page, block, _ = sides[-1]
    if kind == "moved":
        body = preview(page.text_of(block))
    elif old and new:
        body = _marked(_own(old), _own(new))
    else:
        lines = page.lines_of(block)
        more = [f"... and {len(lines) - _LINES_SHOWN} more lines"] if len(lines) > _LINES_SHOWN else []
        body = "\n".join([*(f"{'+' if new else '-'} {line}" for line in lines[:_LINES_SHOWN]), *more])
    selectors = " -> ".join(dict.fromkeys(match.selector for match in sides))
    return "\n".join(
        [f"{kind} {selectors}  (line {block.lines[0]})", *(f"    {line}".rstrip() for line in body.split("\n"))]
    )


def _own(match: Match) -> str:
    header = "" if match.block.parent else match.page.source.header
    return (header + "\n".join(line for _, line in own_lines(match) if line.strip() or match.block.fenced)).rstrip()


def _marked(old: str, new: str) -> str:
    before, after = split_words(old), split_words(new)
    keys = [word.strip() for word in before], [word.strip() for word in after]
    if keys[0] == keys[1]:  # Only whitespace differs, as it may in code.
        keys = before, after
    if len(before) + len(after) > _MOST_WORDS_FOR_DIFFLIB:
        same = equal_pairs(*keys)
    else:
        runs = SequenceMatcher(None, *keys, autojunk=False).get_matching_blocks()
        same = [(run.a + step, run.b + step) for run in runs for step in range(run.size)]
    parts = []
    for (left, right), (next_left, next_right) in pairwise([(-1, -1), *same, (len(before), len(after))]):
        gone, come = "".join(before[left + 1 : next_left]), "".join(after[right + 1 : next_right])
        if gone:
            parts.append(f"[-{gone.rstrip()}-]")
        if come:
            parts.append(f"{{+{come.rstrip()}+}}")
        last = come or gone
        parts.append(last[len(last.rstrip()) :])
        parts += after[next_right : next_right + 1]
    return "".join(parts)
