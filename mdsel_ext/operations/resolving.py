"""Resolving several selectors, of which some may miss: what `select` and `read` share."""

from collections.abc import Callable, Sequence
from typing import Any

from mdsel_ext.errors import MdselError, SelectorNotFound
from mdsel_ext.operations.build_only import BuildOnlyLines
from mdsel_ext.operations.reply import Reply
from mdsel_ext.selectors.addresses import read_selector
from mdsel_ext.selectors.lookup import Match, Pages, moved_notice, require
from mdsel_ext.selectors.syntax import Selector

MatchData = dict[str, Any]
Describe = Callable[[Match, Selector], MatchData]


def resolve_all(
    pages: Pages, selectors: Sequence[str | Selector], describe: Describe, as_text: Callable[[MatchData], str]
) -> tuple[Reply, list[MatchData]]:
    """The reply, and its matches."""
    matches: list[MatchData] = []
    unresolved: list[MatchData] = []
    reply = Reply({"matches": matches, "unresolved": unresolved}, lambda: "\n\n".join(map(as_text, matches)))
    resolved: list[Match] = []
    for requested in selectors:
        text = str(requested)
        try:
            selector = read_selector(pages, requested)
            found = require(pages, selector)
            matches += _describe_matches(found, selector, describe, reply)
            resolved += found
            reply.done.append(text)
        except MdselError as error:
            failed = error.selector or text
            if error.file is None:
                error.selector = failed
            reply.errors.append(error)
            reply.unresolved.append(failed)
            unresolved.append({"selector": failed, "reason": error.message, "suggestions": error.suggestions})
    reply.warnings += BuildOnlyLines(resolved).warnings()
    return reply, matches


def _describe_matches(found: list[Match], selector: Selector, describe: Describe, reply: Reply) -> list[MatchData]:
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
