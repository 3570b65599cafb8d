"""Comparing two sources: deciding which pages to compare, and turning the result into data."""

from mdsel_ext.diffing.changes import KINDS, Change
from mdsel_ext.diffing.nodes import NodeComparison
from mdsel_ext.model.page import Page
from mdsel_ext.snapshot.public_page import public_page
from mdsel_ext.sources.protocol import PageSource
from mdsel_ext.text.front_matter import header_values


def compare(old: PageSource, new: PageSource) -> list[Change]:
    """Return the changes from `old` to `new`.

    Pages are paired by namespace, unless each source is a single page. A page that cannot be read on either side is
    left out, rather than reported as added or removed.
    """
    olds, news = ({page.namespace: page for page in source.stream()} for source in (old, new))
    pairs: list[tuple[Page | None, Page | None]]
    if all(len(source.roots) == 1 and source.roots[0].page for source in (old, new)):
        pairs = list(zip(olds.values(), news.values(), strict=False))
    else:
        unreadable = old.unreadable() | new.unreadable()
        pairs = [(olds.get(name), news.get(name)) for name in {**news, **olds} if name not in unreadable]
    if old.is_published != new.is_published:
        # Only one side is a snapshot. What a snapshot omits from every page, such as comments, is not a change.
        pairs = [(_as_published(before, after), _as_published(after, before)) for before, after in pairs]
    return NodeComparison([pair for pair in pairs if not _is_identical(*pair)]).changes


def _as_published(page: Page | None, counterpart: Page | None) -> Page | None:
    """Return a page as a snapshot would have it, so that it can be compared with its counterpart."""
    if page is None or counterpart is None:
        return page
    return public_page(page, counterpart.title, shows_tags=bool(header_values(counterpart.source.header, "tags")))


def _is_identical(old: Page | None, new: Page | None) -> bool:
    return bool(old and new and (old.source.header, old.source.lines) == (new.source.header, new.source.lines))


def as_data(changes: list[Change]) -> dict[str, list[dict[str, str]]]:
    """Return the changes as JSON data: for each kind, a list of node types with their old and new selectors."""
    data: dict[str, list[dict[str, str]]] = {kind: [] for kind in KINDS}
    for change in changes:
        selectors = {side: match.selector for side, match in (("old", change.old), ("new", change.new)) if match}
        data[change.kind].append({"type": change.sides[-1].block.type, **selectors})
    return data
