"""Resolving several selectors, some of which may fail. `select` and `read` share this."""

from collections.abc import Callable, Sequence
from typing import Any

from mdsel_ext.errors import MdselError, SelectorNotFound
from mdsel_ext.notices.pages import GitHubNotice
from mdsel_ext.operations.build_only import BuildOnlyLines
from mdsel_ext.operations.reply import Reply
from mdsel_ext.passwords import without_passwords
from mdsel_ext.selectors.addresses import read_selector
from mdsel_ext.selectors.lookup import Match, Pages, moved_notice, require
from mdsel_ext.selectors.syntax import Selector

MatchData = dict[str, Any]  # A match as a JSON object.
Describe = Callable[[Match, Selector], MatchData]


def resolve_all(
    pages: Pages,
    selectors: Sequence[str | Selector],
    describe: Describe,
    as_text: Callable[[MatchData], str],
    only_markdown: bool = False,
) -> tuple[Reply, list[MatchData]]:
    """Resolve each selector, and return the reply along with the `matches` list of its data.

    `describe` turns a match into its JSON object, and `as_text` formats that object. A selector that fails adds an
    error to the reply and does not stop the others. `only_markdown` says that the output has nothing of a match but its
    Markdown.
    """
    matches: list[MatchData] = []
    unresolved: list[MatchData] = []
    reply = Reply({"matches": matches, "unresolved": unresolved}, lambda: "\n\n".join(map(as_text, matches)))
    resolved: list[Match] = []
    notice = GitHubNotice()
    for requested in selectors:
        selector_text = without_passwords(str(requested))
        try:
            selector = read_selector(pages, requested)
            try:
                found = require(pages, selector)
            except SelectorNotFound:
                notice.add_lookup(pages, selector, [])
                raise
            notice.add_lookup(pages, selector, found, only_markdown)
            matches += _describe_matches(found, selector, describe, reply)
            resolved += found
            reply.done.append(selector_text)
        except MdselError as error:
            failed = error.selector or selector_text
            if error.file is None:  # An error that has a file is about that file, not about the selector.
                error.selector = failed
            reply.errors.append(error)
            reply.unresolved.append(failed)
            unresolved.append({"selector": failed, "reason": error.message, "suggestions": error.suggestions})
    reply.warnings += [*BuildOnlyLines(resolved).warnings(), *notice.warnings()]
    return reply, matches


def _describe_matches(found: list[Match], selector: Selector, describe: Describe, reply: Reply) -> list[MatchData]:
    """Return the JSON objects for one selector's matches, and add the matches to `reply`.

    A selector that ends in `page[i]` asks for one excerpt page of long content. A match that is too short to have it is
    skipped. If all are, raise the first one's error.
    """
    described, misses = [], []
    for match in found:
        try:
            described.append(describe(match, selector))
            reply.matches.append(match)
        except SelectorNotFound as miss:
            misses.append(miss)
    if found[0].moved:
        reply.warnings.append(moved_notice(selector.text, found[0].new_selector))
    if not described:
        raise misses[0]
    return described
