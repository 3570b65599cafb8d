"""The `search` operation."""

from collections.abc import Mapping
from typing import Any

from mdsel_ext.excerpts.outline import OutlineOptions, outline_as_text
from mdsel_ext.notices.pages import GitHubNotice
from mdsel_ext.operations.build_only import BuildOnlyLines
from mdsel_ext.operations.reply import Reply
from mdsel_ext.search.index import SearchIndex
from mdsel_ext.selectors.lookup import Match, Pages
from mdsel_ext.sources.filtered import Patterns, filter_pages
from mdsel_ext.sources.protocol import PageSource


def run(
    source: PageSource,
    *,
    query: str,
    max_results: int,
    exact: bool = False,
    semantic: bool = False,
    include: Patterns = None,
    exclude: Patterns = None,
    index: SearchIndex | None = None,
    pages: Pages | None = None,
    **outline_options: Any,
) -> Reply:
    """Find the sections that best answer `query`. `outline_options` are fields of OutlineOptions.

    The MCP server passes `index` to reuse it between calls, and `pages` instead of `include` and `exclude`.
    """
    options = OutlineOptions(**outline_options).checked()
    pages = pages or filter_pages(source, include, exclude)
    outcome = (index or SearchIndex(source)).search(source, pages, query, max_results, exact, semantic)
    results = [hit.result(options) for hit in outcome.found]
    data = {"results": results, "unmatched_terms": outcome.unmatched, "respelled": outcome.respelled}
    reply = Reply(data, lambda: "\n\n".join(map(outline_as_text, results)))
    reply.done = source.readable() if source.errors else []  # Unreadable pages make this a partial success.
    reply.matches = [Match(hit.page, hit.block) for hit in outcome.found]
    reply.warnings = [*unmatched_warnings(data, exact), *BuildOnlyLines(reply.matches).warnings()]
    reply.warnings += GitHubNotice(reply.matches).warnings()
    return reply


def unmatched_warnings(data: Mapping[str, Any], exact: bool) -> list[str]:
    """Return a warning if a search's result, `data`, lists words of the query that no page contains."""
    terms = [f"'{term}'" for term in data["unmatched_terms"]]
    if not terms:
        return []
    noun = "word" if len(terms) == 1 else "words"
    warning = f"No page contains the {'text' if exact else noun} {', '.join(terms)}."
    if respellings := [f"'{new}' instead of '{old}'" for old, new in data["respelled"].items()]:
        warning += f" The search used {', '.join(respellings)}."
    return [warning]
