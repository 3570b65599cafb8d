"""Resolving several selectors, of which some may miss: what `select` and `read` share."""

from collections.abc import Callable, Sequence
from typing import Any

from mdsel_ext.errors import MdselError, SelectorNotFound
from mdsel_ext.operations.build_only import BuildOnlyLines
from mdsel_ext.operations.reply import Reply
from mdsel_ext.selectors.addresses import read_selector
from mdsel_ext.selectors.lookup import Match, Pages, moved_notice, require
from mdsel_ext.selectors.syntax import Selector

Described = dict[str, Any]
Describe = Callable[[Match, Selector], Described]


def resolve_all(
    pages: Pages, selectors: Sequence[str | Selector], describe: Describe, as_text: Callable[[Described], str]
) -> tuple[Reply, list[Described]]:
    """The reply, and its matches."""
    matches: list[Described] = []
    unresolved: list[Described] = []
    reply = Reply({"matches": matches, "unresolved": unresolved}, lambda: "\n\n".join(map(as_text, matches)))
    build_only = BuildOnlyLines()
    for given in selectors:
        text = str(given)
        try:
            selector = read_selector(pages, given)
            found = require(pages, selector)
            matches += _described(found, selector, describe, reply)
            for match in found:
                build_only.note(match.page, match.block)
            reply.done.append(text)
        except MdselError as error:
            shown = error.selector or text
            if error.file is None:
                error.selector = shown
            reply.errors.append(error)
            reply.unresolved.append(shown)
            unresolved.append({"selector": shown, "reason": error.message, "suggestions": error.suggestions})
    reply.warnings += build_only.warnings()
    return reply, matches


def _described(found: list[Match], selector: Selector, describe: Describe, reply: Reply) -> list[Described]:
    """Of several matches, those that lack the page asked for are left out. If all do, that is a miss."""
    described, misses = [], []
    for match in found:
        try:
            described.append(describe(match, selector))
            reply.matches.append(match)
        except SelectorNotFound as miss:
            misses.append(miss)
        if match.moved:
            reply.warnings.append(moved_notice(selector.text, match.selector))
    if not described:
        raise misses[0]
    return described
