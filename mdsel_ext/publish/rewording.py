"""Applying a change of wording in the HTML to the author's Markdown, so that the block keeps its markup.

The result is a guess. The caller parses it, and uses it only if it shows the same text as the HTML.
"""

import re
from bisect import bisect_left
from collections.abc import Sequence
from difflib import SequenceMatcher

from mdsel_ext.excerpts.relink import Edit, apply_edits
from mdsel_ext.model.block import Block
from mdsel_ext.model.page import Page
from mdsel_ext.publish.line_edits import LineEdit
from mdsel_ext.text.inline import HIDDEN_SYNTAX
from mdsel_ext.text.margins import FENCE
from mdsel_ext.text.sequences import indexes_by_item

# A word, a symbol, or whitespace together with the `>` marks of the next line.
_TOKEN = re.compile(r"[^\W_]+|\S|\s*\n[> \t]*|\s+")
# What a line can have before its text: margins, markers, and the opening of a heading, an admonition or a tab.
_BEFORE_TEXT = re.compile(
    r"""(?m)^(?:[> \t]|[-*+:] |\d+[.)] |\[\^[^\]]*\]:)*(?:#+ |[!?=]{3}[^"\n]*"|/{3,}[^|\n]*\|)?"""
)
# The opening line of an admonition or a tab, with or without a title. Each group is the part before the title.
_OPENING = re.compile(r"""(?P<marks>[> \t]*[!?=]{3}[^"]*)(?:".*")?|(?P<slashes>[> \t]*/{3,}[^|]*)(?:\|.*)?""")
_MAX_TOKENS = 5_000  # The comparison can take quadratic time.


def reworded(page: Page, block: Block, old_text: str, new_text: str) -> list[LineEdit] | None:
    """Return the edits that change a block's own text, or None if the old words are not written out in its lines."""
    if block.type == "block:code":
        return _with_other_code(page, block, new_text)
    indexes = page.own_lines(block)
    markdown = "\n".join(page.source.lines[index] for index in indexes)
    text_edits = _text_edits(markdown, _TOKEN.findall(old_text), _TOKEN.findall(new_text))
    if text_edits is None:
        return None
    lines = apply_edits(markdown, text_edits).split("\n")
    if len(lines) == len(indexes):
        changed = (pair for pair in zip(indexes, lines, strict=True) if pair[1] != page.source.lines[pair[0]])
        return [LineEdit(index, index + 1, [line], keeps_block=True) for index, line in changed]
    is_contiguous = indexes[-1] - indexes[0] + 1 == len(indexes)
    return [LineEdit(indexes[0], indexes[-1] + 1, lines, keeps_block=True)] if is_contiguous else None


def retitled(page: Page, block: Block, title: str) -> list[LineEdit] | None:
    """Return the edit that gives an admonition or a tab this title, which is Markdown, in its opening line."""
    opening = _OPENING.fullmatch(page.source.lines[block.first].rstrip())
    if not opening or "\n" in title:
        return None
    line = (
        f"{opening['slashes'].rstrip()} | {title}" if opening["slashes"] else f'{opening["marks"].rstrip()} "{title}"'
    )
    return [LineEdit(block.first, block.first + 1, [line], keeps_block=True)]


def _with_other_code(page: Page, block: Block, code: str) -> list[LineEdit] | None:
    """Return the edit that replaces the lines between a code block's fences."""
    opening = re.match(FENCE, page.source.lines[block.first])
    if not (block.fenced and opening):
        return None
    margin = opening[0].removesuffix(opening[1])
    lines = [margin + line if line else margin.rstrip() for line in code.split("\n")]
    return [LineEdit(block.first + 1, block.last, lines)]


def _text_edits(markdown: str, old: Sequence[str], new: Sequence[str]) -> list[Edit] | None:
    """Return the edits to some Markdown that turn the tokens `old`, which it shows, into `new`."""
    if not old or max(len(old), len(new)) > _MAX_TOKENS:
        return None
    spans = _spans_in(markdown, old)
    edits: list[Edit] = []
    for operation, first, stop, new_first, new_stop in SequenceMatcher(None, old, new).get_opcodes():
        if operation == "equal":
            continue
        # Text that is only inserted goes after the previous token, or else before the first.
        start, end = (spans[first], spans[stop - 1]) if first < stop else (spans[max(first - 1, 0)],) * 2
        if start is None or end is None:
            return None
        span = (start[0], end[1]) if first < stop else (start[1] if first else start[0],) * 2
        if first < stop and list(map(_normal, _TOKEN.findall(markdown, *span))) != list(old[first:stop]):
            return None  # There is markup between the old words.
        edits.append((span[0], span[1], "".join(new[new_first:new_stop])))
    return edits


def _spans_in(markdown: str, tokens: Sequence[str]) -> list[tuple[int, int] | None]:
    """Return the start and end of each token in some Markdown, or None for one that is written in another way."""
    masked = re.sub(HIDDEN_SYNTAX, lambda found: found[1] or "\0" * len(found[0]), markdown)
    masked = _BEFORE_TEXT.sub(lambda found: re.sub(r"[^> \t]", "\0", found[0]), masked)
    written = list(_TOKEN.finditer(masked))
    by_token, position = indexes_by_item(_normal(token[0]) for token in written), 0
    spans: list[tuple[int, int] | None] = []
    for token in tokens:
        places = by_token.get(token, [])
        index = bisect_left(places, position)
        spans.append(written[places[index]].span() if index < len(places) else None)
        position = places[index] + 1 if index < len(places) else position
    return spans


def _normal(token: str) -> str:
    return " " if token[0].isspace() else token
