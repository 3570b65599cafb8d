"""The `read` operation."""

from collections.abc import Sequence
from typing import Any

from mdsel_ext.excerpts.citation import citation
from mdsel_ext.excerpts.excerpt import require_excerpt_page
from mdsel_ext.excerpts.outline import OutlineOptions, outline, outline_as_text
from mdsel_ext.operations.reply import Reply
from mdsel_ext.operations.resolving import MatchData, resolve_all
from mdsel_ext.selectors.lookup import Match, Pages
from mdsel_ext.selectors.syntax import Selector


def run(pages: Pages, *, selectors: Sequence[str], **outline_options: Any) -> Reply:
    """Return an outline of each node that the selectors match. `outline_options` are fields of OutlineOptions."""
    options = OutlineOptions(**outline_options).checked()

    def describe(match: Match, selector: Selector) -> MatchData:
        require_excerpt_page(match.page, match.block, selector)
        return {**outline(match.page, match.block, options), **citation(match.page, match.block)}

    reply, _ = resolve_all(pages, selectors, describe, outline_as_text)
    return reply
