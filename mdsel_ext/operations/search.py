"""`search`: the sections that match some words best."""

from typing import Any

from mdsel_ext.excerpts.outline import View, outline_as_text
from mdsel_ext.operations.reply import Reply
from mdsel_ext.operations.unbuilt import Unbuilt
from mdsel_ext.search.index import SearchIndex
from mdsel_ext.sources.protocol import PageSource


def run(
    source: PageSource,
    *,
    query: str,
    max_results: int,
    index: SearchIndex | None = None,
    only: list[str] | None = None,
    **view_options: Any,
) -> Reply:
    """A server keeps its `index` from call to call, and may search `only` some namespaces."""
    view = View(**view_options).checked()
    hits = (index or SearchIndex(source)).search(source, query, max_results, only)
    results = [hit.result(query, view) for hit in hits]
    reply = Reply({"results": results}, lambda: "\n\n".join(map(outline_as_text, results)))
    reply.done = source.readable() if source.errors else []
    unbuilt = Unbuilt()
    for hit in hits:
        unbuilt.note(hit.page, hit.block)
    reply.warnings = unbuilt.warnings()
    return reply
