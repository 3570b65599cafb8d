"""Explaining why a selector matched nothing on a page, and suggesting what may have been meant."""

from collections.abc import Iterable
from difflib import SequenceMatcher
from heapq import nlargest
from typing import NamedTuple

from mdsel_ext.model.block import PART_TYPES, Block
from mdsel_ext.model.page import Page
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
    """Describe the first segment that matches nothing on the page, and suggest nodes. There must be such a segment."""
    picked, followed = follow(page, selector.segments, scope)
    segment, under = selector.segments[followed], picked[0]
    where = f" under {under.path}" if under.parent else ""
    if len(picked) > 1:
        where += f", the first of {len(picked)} nodes that were searched"
    matches = candidates(page, segment, under)
    reason = f"{page.namespace} has {_describe(segment, len(matches))}{where}."
    scored: Iterable[tuple[float, Block]]
    if matches:
        start = segment.pick[0] if isinstance(segment.pick, tuple) else segment.pick
        nearest = matches[::-1] if start and start > 0 else matches
        scored = [(0.5, block) for block in nearest[:SUGGESTIONS]]
    else:
        scored = _like_name(page, segment.name, under) if segment.kind == "#" else _like_kind(page, segment, under)
    if segment.kind in PART_TYPES:
        reason += _list_parts(page, segment, under)
    fallback = [(0.0, child) for child in page.children(under)] or [(0.0, under)]
    rest = selector.segments[followed + 1 :]
    guesses = [
        (score, page.selector_of((resolve(page, rest, block) or [block])[0]))
        for score, block in nlargest(SUGGESTIONS, list(scored) or fallback, key=lambda pair: pair[0])
    ]
    return Miss(followed, reason, guesses)


def _like_name(page: Page, name: str, under: Block) -> list[tuple[float, Block]]:
    """Score the nodes whose names resemble `name`, favouring those inside `under`.

    If there are none, return the sections inside `under` with a low score.
    """
    scored = [
        (score + 0.05 if under.number < number < under.stop else score, page.blocks[number])
        for known, ranks in page.named.items()
        if (score := similarity(name, known))
        for numbers in ranks
        for number in numbers
    ]
    return scored or [(0.01, block) for block in page.descendants(under) if block.is_section]


def _like_kind(page: Page, segment: Segment, under: Block) -> list[tuple[float, Block]]:
    """Score the nodes that nearly match a segment, by how similar they are to its filters.

    The candidates are the nodes of the segment's kind inside `under`. Failing that, they are its headings of any level
    (for a heading segment), or else the nodes of that kind anywhere on the page.
    """
    bare = Segment(segment.kind)
    nodes = (
        candidates(page, bare, under)
        or (candidates(page, Segment("heading"), under) if segment.kind.startswith("heading") else [])
        or sorted(candidates(page, bare, page.blocks[0]), key=lambda block: abs(block.number - under.number))
    )
    return [
        (0.1 + sum(similarity(value, field_of(page, block, field) or "") for field, _, value in segment.filters), block)
        for block in nodes[:_MAX_COMPARED]
    ]


def _list_parts(page: Page, segment: Segment, under: Block) -> str:
    """Return a sentence, with a leading space, that lists the parts of the segment's kind inside `under`, or ""."""
    by_url = any(field == "url" for field, _, _ in segment.filters)
    parts = candidates(page, Segment(segment.kind), under)
    names = list(dict.fromkeys(field_of(page, part, "url") if by_url else part.title for part in parts))
    if not names:
        is_in_a_table = segment.kind in ("row", "cell") and under.type == "block:table"
        return " A table that is written as HTML has no rows to select." if is_in_a_table else ""
    more = f", and {len(names) - _MAX_LISTED} more" if len(names) > _MAX_LISTED else ""
    noun = "columns" if segment.kind == "cell" else f"{segment.kind}s"
    return f" The {noun} there are {', '.join(repr(preview(name or '')) for name in names[:_MAX_LISTED])}{more}."


def _describe(segment: Segment, count: int) -> str:
    """Return a phrase for `count` matches of a segment, such as `2 code blocks` or `no node named #pip`."""
    family, _, subtype = segment.kind.partition(":")
    if family == "#":
        noun = "node"
    elif family == "block":
        noun = f"{subtype} block".strip() if subtype in ("", "code", "math", "html", "other") else subtype
    else:
        noun = f"{subtype} section".strip() if family in ("heading", "section") else family
    described = plural(count, noun) if count else f"no {noun}"
    filters = " and ".join(f"{field}{operator}{value!r}" for field, operator, value in segment.filters)
    return described + (f" named #{segment.name}" if family == "#" else f" with {filters}" if filters else "")
