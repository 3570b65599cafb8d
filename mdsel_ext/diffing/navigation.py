"""Comparing the `nav` settings of two configs.

An "item" is one entry of the setting: a page, a link to anything else, or a section, which contains other items.
"""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from mdsel_ext.site.config import SiteConfig
from mdsel_ext.sources.protocol import PageSource
from mdsel_ext.text.sequences import in_order, pairs_by_key
from mdsel_ext.text.urls import has_markdown_suffix
from mdsel_ext.text.words import normal_form, one_line

NAV_KINDS = ("added", "removed", "retitled", "reordered", "moved")


class NavItem:
    """One entry of a navigation. The navigation as a whole is a section without a parent."""

    def __init__(self, title: str | None = None, target: str | None = None, parent: "NavItem | None" = None) -> None:
        self.title = title
        self.target = target  # The file or the URL, or None for a section.
        self.parent = parent
        self.children: list[NavItem] = []

    @property
    def type(self) -> str:
        if self.target is None:
            return "section"
        return "page" if _is_page(self.target) else "link"

    @property
    def sections(self) -> tuple[str, ...]:
        """The titles of the sections around the item, outermost first."""
        return (*self.parent.sections, self.parent.title or "") if self.parent and self.parent.parent else ()

    def descendants(self) -> Iterator["NavItem"]:
        """Yield the items below this one, in the order in which they are written."""
        for child in self.children:
            yield child
            yield from child.descendants()


class NavChange(NamedTuple):
    """One difference between two navigations. An added item has no `old`, and a removed item has no `new`."""

    kind: str  # One of NAV_KINDS.
    old: NavItem | None
    new: NavItem | None

    @property
    def sides(self) -> list[NavItem]:
        """The versions of the item that exist, with the old one first."""
        return [item for item in (self.old, self.new) if item]


def nav_changes(old: PageSource, new: PageSource, renamed_files: Mapping[str, str]) -> list[NavChange]:
    """Return the changes of the navigation. There are none unless each source is a whole site with a config.

    `renamed_files` has the new path of each renamed page. An item that only follows its page has not changed.
    """
    old_site, new_site = _whole_site(old), _whole_site(new)
    if old_site is None or new_site is None:
        return []
    old_top, new_top = NavItem(), NavItem()
    _add_items(old_top, old_site.nav or [])
    _add_items(new_top, new_site.nav or [])
    pairing = _NavPairing(old_top, new_top)
    pairing.pair_targets({normal_form(before): normal_form(after) for before, after in renamed_files.items()})
    pairing.pair_sections()
    return list(pairing.changes())


def _whole_site(source: PageSource) -> SiteConfig | None:
    """Return the site if the source is exactly its docs folder, and the site has a config."""
    if len(source.roots) != 1 or source.is_published:
        return None
    root = source.roots[0]
    return root.site if root.site.config_name and root.path == root.site.docs_dir else None


def _is_page(target: str) -> bool:
    return has_markdown_suffix(target) and "://" not in target and not target.startswith("//")


def _add_items(parent: NavItem, value: Any, title: str | None = None) -> None:
    """Add the items in one value of the setting to a section. `title` is the key that the value is written under."""
    if isinstance(value, dict) and value.keys() == {"!", "value"}:  # The value has a YAML tag, such as `!include`.
        value = f"{value['!']} {value['value']}"
    if not isinstance(value, dict | list | None):
        target = normal_form(posixpath.normpath(value)) if _is_page(str(value)) else str(value)
        parent.children.append(NavItem(title, target, parent))
        return
    if title is not None:
        parent.children.append(NavItem(title, None, parent))
        parent = parent.children[-1]
    for key, inner in value.items() if isinstance(value, dict) else ((None, inner) for inner in value or ()):
        _add_items(parent, inner, key and one_line(key))


class _NavPairing:
    """The search for each old item's counterpart, which is its version in the new navigation."""

    def __init__(self, old_top: NavItem, new_top: NavItem) -> None:
        self._olds, self._news = list(old_top.descendants()), list(new_top.descendants())
        self._new_of, self._old_of = {old_top: new_top}, {new_top: old_top}

    def pair_targets(self, renamed_files: Mapping[str, str]) -> None:
        """Pair pages and links by their targets. If a target is listed twice, its section and its title decide."""
        details: list[Callable[[NavItem], Hashable]] = [
            lambda item: (item.sections, item.title),
            lambda item: item.sections,
            lambda item: item.title,
            lambda item: None,
        ]
        for renamed in ({}, renamed_files):
            for detail in details:
                olds, news = self._unpaired(sections=False)
                old_keys = [(renamed.get(item.target or "", item.target), detail(item)) for item in olds]
                self._pair_equal(olds, old_keys, news, [(item.target, detail(item)) for item in news])

    def pair_sections(self) -> None:
        """Pair sections by their titles and places, and those that remain by the items in them."""
        self._pair_namesakes()
        for old in reversed(self._unpaired(sections=True)[0]):  # In this order, inner sections come first.
            homes = Counter(self._new_of[child].parent for child in old.children if child in self._new_of)
            for new, shared in homes.most_common():
                if new and new not in self._old_of:
                    shares_half = 4 * shared >= len(old.children) + len(new.children)
                    if shares_half or old.title == new.title:
                        self._pair(old, new)
                        break
        self._pair_namesakes()

    def _pair_namesakes(self) -> None:
        """Pair the sections that have the same title, and whose parents are paired.

        If several have that title, those with the same first item are paired first.
        """
        for old, new in (queue := list(self._new_of.items())):  # The queue grows as sections are paired.
            olds = [item for item in old.children if item.target is None and item not in self._new_of]
            news = [item for item in new.children if item.target is None and item not in self._old_of]
            old_keys = [(item.title, *map(self._new_of.get, item.children[:1])) for item in olds]
            self._pair_equal(olds, old_keys, news, [(item.title, *item.children[:1]) for item in news])
            rest = [item for item in olds if item not in self._new_of]
            news = [item for item in news if item not in self._old_of]
            self._pair_equal(rest, [item.title for item in rest], news, [item.title for item in news])
            queue += [(item, self._new_of[item]) for item in olds if item in self._new_of]

    def changes(self) -> Iterator[NavChange]:
        """Yield the changes in the order of the new navigation, followed by the removals."""
        reordered = self._reordered()
        for new in self._news:
            if (old := self._old_of.get(new)) is None:
                yield NavChange("added", None, new)
                continue
            if old.title != new.title:
                yield NavChange("retitled", old, new)
            if not self._has_same_parent(old):
                yield NavChange("moved", old, new)
            elif old in reordered:
                yield NavChange("reordered", old, new)
        yield from (NavChange("removed", old, None) for old in self._olds if old not in self._new_of)

    def _reordered(self) -> set[NavItem]:
        """Return the fewest old items that explain the new order within each section."""
        places = {item: index for index, item in enumerate(self._news)}
        siblings = defaultdict(list)
        for index, old in enumerate(self._olds):
            if old in self._new_of and self._has_same_parent(old):
                siblings[old.parent].append((index, places[self._new_of[old]]))
        return {self._olds[index] for pairs in siblings.values() for index, _ in set(pairs) - set(in_order(pairs))}

    def _has_same_parent(self, old: NavItem) -> bool:
        return old.parent is not None and self._new_of.get(old.parent) is self._new_of[old].parent

    def _unpaired(self, sections: bool) -> tuple[list[NavItem], list[NavItem]]:
        """Return the old and the new items that have no counterpart yet: either the sections, or all others."""
        olds = [item for item in self._olds if item not in self._new_of and (item.target is None) == sections]
        return olds, [item for item in self._news if item not in self._old_of and (item.target is None) == sections]

    def _pair_equal(
        self, olds: list[NavItem], old_keys: Sequence[Hashable], news: list[NavItem], new_keys: Sequence[Hashable]
    ) -> None:
        for old, new in pairs_by_key(old_keys, new_keys):
            self._pair(olds[old], news[new])

    def _pair(self, old: NavItem, new: NavItem) -> None:
        self._new_of[old], self._old_of[new] = new, old
