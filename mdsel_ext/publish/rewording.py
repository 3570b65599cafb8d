"""Applying a change of words or URLs in the HTML to the author's Markdown, so that the block keeps its markup.

The result is a guess. The caller parses it, and uses it only if it shows the same as the HTML.
"""

import re
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher
from itertools import groupby

from mdsel_ext.excerpts.relink import Edit, Relinker, apply_edits
from mdsel_ext.model.block import Block
from mdsel_ext.model.page import Page
from mdsel_ext.publish.line_edits import LineEdit
from mdsel_ext.publish.shown_urls import as_in_source
from mdsel_ext.text.html import unescape
from mdsel_ext.text.inline import HIDDEN_SYNTAX
from mdsel_ext.text.margins import FENCE
from mdsel_ext.text.sequences import indexes_by_item
from mdsel_ext.text.urls import percent_encode

# A word, a symbol, or whitespace together with the `>` marks of the next line.
_TOKEN = re.compile(r"[^\W_]+|\S|\s*\n[> \t]*|\s+")
# What a line can have before its text: margins, markers, and the opening of a heading, an admonition or a tab.
_BEFORE_TEXT = re.compile(
    r"""(?m)^(?:[> \t]|[-*+:] |\d+[.)] |\[\^[^\]]*\]:)*(?:#+ |[!?=]{3}[^"\n]*"|/{3,}[^|\n]*\|)?"""
)
# The opening line of an admonition or a tab, with or without a title. Each group is the part before the title.
_OPENING = re.compile(r"""(?P<marks>[> \t]*[!?=]{3}[^"]*)(?:".*")?|(?P<slashes>[> \t]*/{3,}[^|]*)(?:\|.*)?""")
_MAX_TOKENS = 5_000  # The comparison can take quadratic time.


def reworded(
    page: Page, block: Block, old_text: str, new_text: str, new_urls: Mapping[str, str]
) -> list[LineEdit] | None:
    """Return the edits that change a block's own text, or None if the old words are not written out in its lines.

    `new_urls` has the URL of the built HTML for each written URL that should change too.
    """
    indexes = page.own_lines(block)
    markdown = "\n".join(_relinked(page, indexes, new_urls))
    text_edits = (
        [] if old_text == new_text else _text_edits(markdown, _TOKEN.findall(old_text), _TOKEN.findall(new_text))
    )
    if text_edits is None or not indexes:
        return None
    lines = apply_edits(markdown, text_edits).split("\n")
    if len(lines) == len(indexes):
        return _changed_lines(page, indexes, lines)
    is_contiguous = indexes[-1] - indexes[0] + 1 == len(indexes)
    return [LineEdit(indexes[0], indexes[-1] + 1, lines, keeps_block=True)] if is_contiguous else None


def relinked_definitions(page: Page, new_urls: Mapping[str, str]) -> list[LineEdit]:
    """Return the edits that change the URLs of a page's link definitions."""
    indexes = sorted(index for index, definition in page.definition_at.items() if definition.kind == "link")
    return _changed_lines(page, indexes, _relinked(page, indexes, new_urls)) if new_urls else []


def _relinked(page: Page, indexes: list[int], new_urls: Mapping[str, str]) -> list[str]:
    """Return some source lines with other URLs."""

    def relocate(url: str, syntax: str) -> str:
        new_url = new_urls.get(url) or new_urls.get(unescape(url))
        return percent_encode(as_in_source(page, new_url, syntax), r"[\s()<>]") if new_url else url

    lines, relinker = list[str](), Relinker(page, relocate) if new_urls else None
    for _, group in groupby(enumerate(indexes), lambda pair: pair[1] - pair[0]):  # Each group has consecutive lines.
        consecutive = [index for _, index in group]
        written = list(page.source.lines[consecutive[0] : consecutive[-1] + 1])
        lines += relinker.rewrite(consecutive[0], written) if relinker else written
    return lines


def _changed_lines(page: Page, indexes: list[int], lines: list[str]) -> list[LineEdit]:
    changed = (pair for pair in zip(indexes, lines, strict=True) if pair[1] != page.source.lines[pair[0]])
    return [LineEdit(index, index + 1, [line], keeps_block=True) for index, line in changed]


def retitled(page: Page, block: Block, title: str) -> list[LineEdit] | None:
    """Return the edit that gives an admonition or a tab this title, which is Markdown, in its opening line."""
    opening = _OPENING.fullmatch(page.source.lines[block.first].rstrip())
    if not opening or "\n" in title:
        return None
    line = (
        f"{opening['slashes'].rstrip()} | {title}" if opening["slashes"] else f'{opening["marks"].rstrip()} "{title}"'
    )
    return [LineEdit(block.first, block.first + 1, [line], keeps_block=True)]


def with_other_code(page: Page, block: Block, code: str, title: str | None) -> list[LineEdit] | None:
    """Return the edit that gives a fenced block this code and title. The fence keeps its other options."""
    header = page.source.lines[block.first]
    opening = re.match(FENCE, header)
    if not (block.fenced and opening):
        return None
    if title != block.title:
        header = re.sub(
            r""" *\btitle=(?:"[^"]*"|'[^']*'|[^\s}]+)""", lambda _: f' title="{title}"' * bool(title), header
        )
    margin = opening[0].removesuffix(opening[1])
    lines = [margin + line if line else margin.rstrip() for line in code.split("\n")]
    return [*_changed_lines(page, [block.first], [header]), LineEdit(block.first + 1, block.last, lines)]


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
