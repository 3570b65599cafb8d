"""Comparing two sources: deciding which pages to compare, and turning the result into data."""

from collections.abc import Set
from typing import Any, NamedTuple

from mdsel_ext.diffing.changes import KINDS, Change
from mdsel_ext.diffing.navigation import NavChange, nav_changes
from mdsel_ext.diffing.nodes import NodeComparison
from mdsel_ext.diffing.renames import renamed_pages
from mdsel_ext.model.page import Page
from mdsel_ext.selectors.lookup import Match
from mdsel_ext.snapshot.public_page import public_page
from mdsel_ext.sources.protocol import PageSource
from mdsel_ext.text.front_matter import header_values


class Differences(NamedTuple):
    """The result of comparing two sources."""

    nodes: list[Change]
    nav: list[NavChange]
    new_names: dict[str, str]  # For each old page that has a counterpart, the counterpart's namespace.


def compare(old: PageSource, new: PageSource, skipped: Set[str] = frozenset()) -> Differences:
    """Return the changes from `old` to `new`.

    Pages are paired by namespace and then by content, unless each source is a single page. A page that cannot be read
    on either side is left out, rather than reported as added or removed. So are the namespaces in `skipped`.
    """
    olds, news = ({page.namespace: page for page in source.stream()} for source in (old, new))
    pairs: list[tuple[Page | None, Page | None]]
    renamed: dict[Page, Page] = {}
    if all(len(source.roots) == 1 and source.roots[0].page for source in (old, new)):
        pairs = [] if skipped else list(zip(olds.values(), news.values(), strict=False))
    else:
        left_out = old.unreadable() | new.unreadable() | skipped | _without_config(old, new) | _without_config(new, old)
        if old.is_published != new.is_published:
            olds, news = _without_private_text(olds, news), _without_private_text(news, olds)
        gone = [page for name, page in olds.items() if name not in news and name not in left_out]
        fresh = [page for name, page in news.items() if name not in olds and name not in left_out]
        renamed = renamed_pages(gone, fresh, olds.values(), news.values())
        former = {after: before for before, after in renamed.items()}
        pairs = [(olds.get(name, former.get(page)), page) for name, page in news.items() if name not in left_out]
        pairs += [(page, None) for page in gone if page not in renamed]
    if old.is_published != new.is_published:
        # Only one side is a snapshot. What a snapshot omits from every page, such as comments, is not a change.
        pairs = [(_as_published(before, after), _as_published(after, before)) for before, after in pairs]
    moves = [Change("moved", *(Match(page, page.blocks[0]) for page in pair)) for pair in renamed.items()]
    return Differences(
        nodes=[*moves, *NodeComparison([pair for pair in pairs if not _is_identical(*pair)]).changes],
        nav=nav_changes(old, new, {before.file: after.file for before, after in renamed.items()}),
        new_names={before.namespace: after.namespace for before, after in pairs if before and after},
    )


def _without_config(source: PageSource, other: PageSource) -> set[str]:
    """Return the pages of the other side's sites that a source may lack only because one of its configs is broken."""
    if all(error.code != "BAD_CONFIG" for error in source.path_errors):
        return set()
    return {name for name, entry in other.entries().items() if entry.site.config_name} - source.entries().keys()


def _without_private_text(pages: dict[str, Page], others: dict[str, Page]) -> dict[str, Page]:
    """Return `pages`, after removing comments and unused definitions from those that have no namesake in `others`.

    Their front matter stays, because what is published of it depends on the counterpart, which is not known yet.
    """

    def cleaned(page: Page) -> Page:
        public = public_page(page, None)
        return public._replace(source=public.source._replace(header=page.source.header))

    return {name: page if name in others else cleaned(page) for name, page in pages.items()}


def _as_published(page: Page | None, counterpart: Page | None) -> Page | None:
    """Return a page as a snapshot would have it, so that it can be compared with its counterpart."""
    if page is None or counterpart is None:
        return page
    return public_page(page, counterpart.title, shows_tags=bool(header_values(counterpart.source.header, "tags")))


def _is_identical(old: Page | None, new: Page | None) -> bool:
    return bool(old and new and (old.source.header, old.source.lines) == (new.source.header, new.source.lines))


def as_data(differences: Differences) -> dict[str, list[dict[str, Any]]]:
    """Return the changes as JSON data: for each kind, a list of node types with their old and new selectors.

    The list `nav` is there only if the navigation changed. Its entries avoid the keys `old` and `new`, so that those
    keys are selectors in every list.
    """
    data: dict[str, list[dict[str, Any]]] = {kind: [] for kind in KINDS}
    for change in differences.nodes:
        selectors = {side: match.selector for side, match in (("old", change.old), ("new", change.new)) if match}
        data[change.kind].append({"type": change.sides[-1].block.type, **selectors})
    if differences.nav:
        data["nav"] = [_nav_data(change) for change in differences.nav]
    return data


def _nav_data(change: NavChange) -> dict[str, Any]:
    versions = {
        side: {"title": item.title, "target": item.target, "sections": list(item.sections)}
        for side, item in (("before", change.old), ("after", change.new))
        if item
    }
    return {"change": change.kind, "type": change.sides[-1].type, **versions}
