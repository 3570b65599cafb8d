"""The `select` operation."""

from collections.abc import Sequence
from itertools import islice
from operator import itemgetter

from mdsel_ext import limits
from mdsel_ext.errors import MdselError
from mdsel_ext.excerpts.excerpt import ExcerptOptions, excerpt
from mdsel_ext.excerpts.node_fields import fields_of
from mdsel_ext.operations.reply import Reply
from mdsel_ext.operations.resolving import MatchData, resolve_all
from mdsel_ext.selectors.lookup import Match, Pages
from mdsel_ext.selectors.pins import pin_of
from mdsel_ext.selectors.syntax import Selector
from mdsel_ext.text.words import preview

_CHILDREN_LISTED = 50


def run(
    pages: Pages,
    *,
    selectors: Sequence[str | Selector],
    max_words: int | None = None,
    full: bool = False,
    boundary: str = "word",
    portable: bool = False,
    format: str = "markdown",
    offset: int | None = None,
    limit: int | None = None,
    cursor: str | None = None,
    overlap: int = 200,
    context_id: str | None = None,
    content_only: bool = False,
) -> Reply:
    """Return the content of each node that the selectors match.

    Setting `offset`, `limit`, `cursor` or `context_id` asks for a window of the untruncated content, which needs
    exactly one match. `content_only` is for output without JSON: it skips the metadata, and reports truncation in a
    warning instead.
    """
    limits.max_words(max_words)  # Reject a bad limit now, or it would be reported as an error of each selector.
    options = ExcerptOptions(max_words, None, full, boundary, portable, format)
    is_windowed = any(value is not None for value in (offset, limit, cursor, context_id))
    truncated: list[str] = []  # The selectors of the truncated matches, if `content_only` is set.

    def describe(match: Match, selector: Selector) -> MatchData:
        chosen = options.overridden_by(selector)
        if is_windowed and chosen.page is None:
            chosen = chosen._replace(full=True)
        if content_only:
            part = excerpt(match.page, match.block, chosen)
            if part.truncated:
                truncated.append(match.selector)
            return {"selector": match.selector, "content": part.content}
        return _match_data(match, selector, chosen)

    reply, matches = resolve_all(pages, selectors, describe, itemgetter("content"))
    if is_windowed and matches:
        from mdsel_ext.excerpts.windows import window

        if len(matches) > 1:
            message = f"A window needs exactly one match, but there are {len(matches)}. Use a narrower selector."
            raise MdselError("NOT_ONE_MATCH", message, suggestions=[match["selector"] for match in matches[:5]])
        part = window(matches[0]["content"], offset, limit, cursor, overlap, context_id)
        matches[0].update(content=part.content, window=part.metadata())
        reply.warnings += part.warnings
        if content_only and part.has_more:
            advice = f"Continue with --cursor {part.next_cursor}, or use --full without the window options."
            reply.warnings.append(f"The text continues after this window. {advice}")
    if truncated:
        others = f" ({len(truncated)} matches in all)" if len(truncated) > 1 else ""
        reply.warnings.append(f"{truncated[0]} was truncated{others}. Use --full to print all of it.")
    return reply


def _match_data(match: Match, selector: Selector, options: ExcerptOptions) -> MatchData:
    """Return a match's JSON object: its content, metadata and first children."""
    page, block, _ = match
    part = excerpt(page, block, options)
    type = "section" if selector.segments[-1].kind == "section" and block.is_section else block.type
    result: MatchData = {
        "selector": match.selector,
        "ordinal": page.ordinal_of(block),
        "type": type if options.page is None else "page",
        **fields_of(page, block),
        "pin": pin_of(page, block),
        "content": part.content,
        "truncated": part.truncated,
    }
    if part.pagination:
        result["pagination"] = part.pagination._asdict()
        if part.pagination.has_more:
            result["next"] = f"{match.selector}/page[{part.pagination.current_page}]{options.query(block)}"
    result["children_available"] = [
        {"selector": page.selector_of(child), "type": child.type, "preview": preview(page.text_of(child))}
        for child in islice(page.children(block), _CHILDREN_LISTED)
    ]
    return result
