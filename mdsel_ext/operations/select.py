"""The `select` operation.

Long content can be read in two ways. An excerpt page has at most `max_words` words, and a selector asks for one with
`page[i]`. A window is a range of characters, which `offset`, `limit` or `cursor` asks for.
"""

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
    options = ExcerptOptions(max_words=max_words, full=full, boundary=boundary, portable=portable, format=format)
    is_windowed = any(value is not None for value in (offset, limit, cursor, context_id))
    truncated: list[str] = []  # The selectors of the truncated matches, if `content_only` is set.

    def describe(match: Match, selector: Selector) -> MatchData:
        match_options = options.overridden_by(selector)
        if is_windowed and match_options.page is None:
            match_options = match_options._replace(full=True)
        if content_only:
            extract = excerpt(match.page, match.block, match_options)
            if extract.truncated:
                truncated.append(match.selector)
            return {"selector": match.selector, "content": extract.content}
        return _match_data(match, selector, match_options)

    reply, matches = resolve_all(
        pages, selectors, describe, itemgetter("content"), content_only and format == "markdown"
    )
    if is_windowed and matches:
        from mdsel_ext.excerpts.windows import window

        if len(matches) > 1:
            problem = f"--offset, --limit, --cursor and --context-id need exactly one match, not {len(matches)}."
            suggestions = [match["selector"] for match in matches[:5]]
            raise MdselError("NOT_ONE_MATCH", f"{problem} Use a narrower selector.", suggestions=suggestions)
        shown = window(matches[0]["content"], offset, limit, cursor, overlap, context_id)
        matches[0].update(content=shown.content, window=shown.metadata())
        reply.warnings += shown.warnings
        if content_only and shown.has_more:
            advice = f"Continue with --cursor {shown.next_cursor}, or use --full without the window options."
            reply.warnings.append(f"The text continues after this window. {advice}")
    if truncated:
        others = f" ({len(truncated)} matches in all)" if len(truncated) > 1 else ""
        reply.warnings.append(f"{truncated[0]} was truncated{others}. Use --full to print all of it.")
    return reply


def _match_data(match: Match, selector: Selector, options: ExcerptOptions) -> MatchData:
    """Return a match's JSON object: its content, metadata and first children."""
    page, block = match.page, match.block
    extract = excerpt(page, block, options)
    # The reported type follows the selector's last step, if that is `page[i]` or `section`.
    if options.page is not None:
        node_type = "page"
    elif selector.segments[-1].kind == "section" and block.is_section:
        node_type = "section"
    else:
        node_type = block.type
    result: MatchData = {
        "selector": match.selector,
        "ordinal": page.ordinal_of(block),
        "type": node_type,
        **fields_of(page, block),
        "pin": pin_of(page, block),
        "content": extract.content,
        "truncated": extract.truncated,
    }
    if extract.pagination:
        result["pagination"] = extract.pagination._asdict()
        if extract.pagination.has_more:
            next_index = extract.pagination.current_page  # `current_page` counts from 1, and `page[i]` from 0.
            result["next"] = f"{match.selector}/page[{next_index}]{options.query(block)}"
    result["children_available"] = [
        {"selector": page.selector_of(child), "type": child.type, "preview": preview(page.text_of(child))}
        for child in islice(page.children(block), _CHILDREN_LISTED)
    ]
    return result
