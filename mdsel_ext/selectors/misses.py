"""Explaining why a selector matched nothing on a page, and suggesting what may have been meant.

A selector's path is followed one `/`-separated segment at a time. In this module, `under` is the node that was reached
before the segment that failed. A "part" is a row, cell, link or image.
"""

from collections.abc import Iterable
from difflib import SequenceMatcher
from heapq import nlargest
from typing import NamedTuple

from mdsel_ext.model.block import PART_TYPES, Block
from mdsel_ext.model.page import Page
from mdsel_ext.selectors.pins import pin_of
from mdsel_ext.selectors.resolve import candidates, field_of, fold, follow, resolve
from mdsel_ext.selectors.syntax import Segment, Selector
from mdsel_ext.text.words import plural, preview

SUGGESTIONS = 5  # The most suggestions that an error has.
_ALIKE = 0.6  # The lowest similarity at which two texts count as alike.
_COMPARED_CHARACTERS = 100  # Only this much of each text is compared.
_MAX_COMPARED = 20_000  # The most nodes that are compared with a segment's filters.
_MAX_LISTED = 12  # The most parts that a message lists by name.


class Miss(NamedTuple):
    """The explanation of a failed match on one page."""

    followed: int  # The number of leading segments that did match.
    reason: str  # The explanation, as complete sentences.
    guesses: list[tuple[float, str]]  # Suggestions as (score, stable selector). A higher score is likelier.


def similarity(one: str, other: str) -> float:
    """Return how similar two texts are, from 0 to 1, ignoring case.

    Any score below _ALIKE becomes 0. Texts of three or more characters score at least _ALIKE if one contains the other.
    """
    one, other = fold(one[:_COMPARED_CHARACTERS]), fold(other[:_COMPARED_CHARACTERS])
    matcher = SequenceMatcher(None, one, other)
    if min(len(one), len(other)) > 2 and (one in other or other in one):
        return max(matcher.ratio(), _ALIKE)
    alike = matcher.real_quick_ratio() >= _ALIKE and matcher.quick_ratio() >= _ALIKE and matcher.ratio() >= _ALIKE
    return matcher.ratio() if alike else 0


def best(guesses: Iterable[tuple[float, str]]) -> list[str]:
    """Return the highest-scoring distinct suggestions from (score, suggestion) pairs, the best first."""
    ranked = sorted(guesses, key=lambda guess: -guess[0])
    return list(dict.fromkeys(selector for _, selector in ranked))[:SUGGESTIONS]


def explain(page: Page, selector: Selector, scope: Block | None) -> Miss:
    """Explain why a selector has no match on a page: either a segment matches nothing, or the pin differs."""
    reached, followed = follow(page, selector.segments, scope)
    if followed == len(selector.segments):
        return _explain_stale_pin(page, reached[:SUGGESTIONS], followed)
    segment, under = selector.segments[followed], reached[0]
    where = f" under {under.path}" if under.parent else ""
    if len(reached) > 1:
        where += f", the first of {len(reached)} places that were searched"
    matches = candidates(page, segment, under)
    reason = f"The page '{page.namespace}' has {_describe(segment, len(matches))}{where}."
    if matches:  # Only the segment's index or slice failed.
        if isinstance(segment.pick, tuple):
            index, problem = segment.pick[0], "The slice is empty"
        else:
            index, problem = segment.pick, f"The index {segment.pick} is out of range"
        reason += f" {problem} (indexes start at 0)."
        nearest_first = matches[::-1] if index and index > 0 else matches
        scored = [(0.5, block) for block in nearest_first[:SUGGESTIONS]]
    elif segment.kind == "#":
        scored = _like_name(page, segment.name, under)
    else:
        scored = _like_kind(page, segment, under)
    if segment.kind in PART_TYPES:
        reason += _list_parts(page, segment, under)

    scored = scored or [(0.0, child) for child in page.children(under)] or [(0.0, under)]
    later_segments = selector.segments[followed + 1 :]
    guesses = []
    for score, block in nlargest(SUGGESTIONS, scored, key=lambda pair: pair[0]):
        # Suggest what the rest of the selector matches inside the block, or else the block itself.
        inside = resolve(page, later_segments, block)
        guesses.append((score, page.selector_of(inside[0] if inside else block)))
    return Miss(followed, reason, guesses)


def _explain_stale_pin(page: Page, current: list[Block], followed: int) -> Miss:
    """Report the new pin at a selector's path. Suggest the nodes that are `current` there, then nearby siblings."""
    node = current[0]
    siblings = [block for block in page.children(node.parent or node) if block.type == node.type]
    siblings.sort(key=lambda block: abs(block.number - node.number))
    scored = [(2.0, block) for block in current] + [(0.5, block) for block in siblings[:SUGGESTIONS]]
    reason = f"{page.selector_of(node)} now has the pin {pin_of(page, node)}."
    return Miss(followed, reason, [(score, page.selector_of(block)) for score, block in scored])


def _like_name(page: Page, name: str, under: Block) -> list[tuple[float, Block]]:
    """Score the nodes whose names resemble `name`, favouring those inside `under`.

    If there are none, return the sections inside `under` with a low score.
    """
    scored = [
        (score + 0.05 if under.number < number < under.stop else score, page.blocks[number])
        for known_name, numbers_by_rank in page.named.items()
        if (score := similarity(name, known_name))
        for numbers in numbers_by_rank
        for number in numbers
    ]
    return scored or [(0.01, block) for block in page.descendants(under) if block.is_section]


def _like_kind(page: Page, segment: Segment, under: Block) -> list[tuple[float, Block]]:
    """Score the nodes that nearly match a segment, by how similar they are to its filters.

    The candidates are the nodes of the segment's kind inside `under`. Failing that, they are its headings of any level
    (for a heading segment), or else the nodes of that kind anywhere on the page.
    """
    unfiltered = Segment(segment.kind)
    nodes = candidates(page, unfiltered, under)
    if not nodes and segment.kind.startswith("heading"):
        nodes = candidates(page, Segment("heading"), under)
    if not nodes:
        nodes = sorted(candidates(page, unfiltered, page.blocks[0]), key=lambda block: abs(block.number - under.number))
    return [
        (0.1 + sum(similarity(value, field_of(page, block, field) or "") for field, _, value in segment.filters), block)
        for block in nodes[:_MAX_COMPARED]
    ]


def _list_parts(page: Page, segment: Segment, under: Block) -> str:
    """Return a sentence, with a leading space, that lists the parts of the segment's kind inside `under`.

    If there are none, return "", or the cause if `under` is an HTML table.
    """
    by_url = any(field == "url" for field, _, _ in segment.filters)
    parts = candidates(page, Segment(segment.kind), under)
    names = list(dict.fromkeys(field_of(page, part, "url") if by_url else part.title for part in parts))
    if not names:
        is_html_table = under.type == "block:table" and page.markdown_of(under).lstrip().startswith("<")
        if is_html_table and segment.kind in ("row", "cell"):
            return " A table that is written as HTML has no rows to select. Select the whole table."
        return ""
    more = f", and {len(names) - _MAX_LISTED} more" if len(names) > _MAX_LISTED else ""
    noun = "columns" if segment.kind == "cell" else f"{segment.kind}s"
    return f" The {noun} there are {', '.join(repr(preview(name or '')) for name in names[:_MAX_LISTED])}{more}."


def _describe(segment: Segment, count: int) -> str:
    """Return a phrase for `count` matches of a segment, such as `2 code blocks` or `no tab with title='pip'`."""
    family, _, subtype = segment.kind.partition(":")
    if family == "#":
        nouns = "sections or blocks" if count > 1 else "section or block"
        return f"{count or 'no'} {nouns} named #{segment.name}"
    if family == "block":
        noun = f"{subtype} block".strip() if subtype in ("", "code", "math", "html", "other") else subtype
    elif family in ("heading", "section"):
        noun = f"{subtype} section".strip()
    else:
        noun = family
    described = plural(count, noun) if count else f"no {noun}"
    filters = " and ".join(f"{field}{operator}{value!r}" for field, operator, value in segment.filters)
    return f"{described} with {filters}" if filters else described
