"""The operations that look things up: index, select, read and search."""

from collections.abc import Callable, Sequence
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

from mdsel_ext import limits
from mdsel_ext.errors import MdselError, SelectorNotFound
from mdsel_ext.excerpts.excerpt import Options, excerpt, require_page
from mdsel_ext.operations.reply import Reply
from mdsel_ext.selectors.lookup import Match, Pages, moved_notice, require
from mdsel_ext.selectors.pins import pin_of
from mdsel_ext.selectors.syntax import Selector, compile
from mdsel_ext.text.words import preview

if TYPE_CHECKING:
    from mdsel_ext.excerpts.outline import View
    from mdsel_ext.search.index import SearchIndex
    from mdsel_ext.sources.files.source import Library

_CHILDREN_LISTED = 50


class Paging(NamedTuple):
    """The arguments of `window`."""

    offset: int | None = None
    limit: int | None = None
    cursor: str | None = None
    overlap: int = 200
    context_id: str | None = None

    @property
    def is_asked_for(self) -> bool:
        return any(value is not None for value in (self.offset, self.limit, self.cursor, self.context_id))


def index(pages: Pages, max_words: int | None = None) -> Reply:
    from mdsel_ext.excerpts.index import Index

    built, reply = Index(limits.max_words(max_words)), Reply("index")
    for page in pages.stream():
        built.add(page, page.file_path)
        reply.done.append(page.namespace)
    reply.data = built.data()
    return reply


def select(pages: Pages, selectors: Sequence[str], options: Options, paging: Paging | None = None) -> Reply:
    limits.max_words(options.max_words)
    windowed = paging is not None and paging.is_asked_for

    def describe(match: Match, selector: Selector) -> dict[str, Any]:
        chosen = options.overridden_by(selector)
        return _selected(match, selector, chosen._replace(full=True) if windowed and chosen.page is None else chosen)

    reply = _resolve("select", pages, selectors, describe)
    matches = reply.data["matches"] if reply.data else []
    if paging and windowed and matches:
        from mdsel_ext.excerpts.windows import window

        if len(matches) > 1:
            message = f"A window needs exactly one match, and there are {len(matches)}."
            raise MdselError("NOT_ONE_MATCH", message, suggestions=[match["selector"] for match in matches[:5]])
        part = window(matches[0]["content"], *paging)
        matches[0].update(content=part.content, window=part.metadata())
        reply.warnings += part.warnings
    return reply


def read(pages: Pages, selectors: Sequence[str], view: "View") -> Reply:
    from mdsel_ext.excerpts.outline import outline

    view.checked()

    def describe(match: Match, selector: Selector) -> dict[str, Any]:
        require_page(match.page, match.block, selector)
        return outline(match.page, match.block, view)

    return _resolve("read", pages, selectors, describe)


def search(
    library: "Library", index: "SearchIndex", query: str, max_results: int, view: "View", only: list[str] | None = None
) -> Reply:
    view.checked()
    reply = Reply(
        "search", {"results": [hit.result(query, view) for hit in index.search(library, query, max_results, only)]}
    )
    reply.done = library.readable() if library.errors else []
    return reply


def _resolve(
    command: str, pages: Pages, selectors: Sequence[str], describe: Callable[[Match, Selector], dict[str, Any]]
) -> Reply:
    matches: list[dict[str, Any]] = []
    unresolved = []
    reply = Reply(command)
    for text in selectors:
        try:
            selector = compile(text)
            matches += _described(require(pages, selector), selector, describe, reply)
            reply.done.append(text)
        except MdselError as error:
            if error.file is None:
                error.selector = error.selector or text
            reply.errors.append(error)
            reply.unresolved.append(error.selector or text)
            unresolved.append(
                {"selector": error.selector or text, "reason": error.message, "suggestions": error.suggestions}
            )
    reply.data = {"matches": matches, "unresolved": unresolved}
    return reply


def _described(
    found: list[Match], selector: Selector, describe: Callable[[Match, Selector], dict[str, Any]], reply: Reply
) -> list[dict[str, Any]]:
    """Of several matches, those that lack the page asked for are left out. If all do, that is a miss."""
    described, misses = [], []
    for match in found:
        try:
            described.append(describe(match, selector))
        except SelectorNotFound as miss:
            misses.append(miss)
        reply.warnings += [moved_notice(selector.text, match.selector)] if match.moved else []
    if not described:
        raise misses[0]
    return described


def _selected(match: Match, selector: Selector, options: Options) -> dict[str, Any]:
    page, block, _ = match
    part = excerpt(page, block, options)
    asked_for_section = selector.segments[-1].kind == "section" and block.is_section
    result: dict[str, Any] = {
        "selector": match.selector,
        "ordinal": page.ordinal_of(block),
        "type": "page" if options.page is not None else "section" if asked_for_section else block.type,
        "lines": list(block.lines),
        "pin": pin_of(page, block),
        "content": part.content,
        "truncated": part.truncated,
    }
    if part.pagination:
        result["pagination"] = part.pagination._asdict()
        if part.pagination.has_more:
            result["next"] = f"{match.selector}/page[{part.pagination.current_page}]{options.query()}"
    result["children_available"] = [
        {"selector": page.selector_of(child), "type": child.type, "preview": preview(page.text_of(child))}
        for child in islice(page.children(block), _CHILDREN_LISTED)
    ]
    return result
