"""A file that has navigation lists, in a form that is the same for YAML, TOML and Markdown."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from mdsel_ext.excerpts.relink import Edit
from mdsel_ext.site.config_strings import Span


class ListedItem(NamedTuple):
    """An entry, a section or a whole navigation. An item that cannot be interpreted has no target and no children."""

    span: Span = (0, 0)
    title: str | None = None
    target: str | None = None  # A path, a pattern or a URL. Only in Markdown can an item have children too.
    children: Sequence["ListedItem"] = ()
    syntax: Any = None  # What its format needs to know in order to edit it.

    def outline(self) -> tuple[object, ...]:
        """Return what the item means, without how it is written."""
        return self.title, self.target, [child.outline() for child in self.children]

    def descendants(self) -> Iterator[tuple["ListedItem", "ListedItem"]]:
        """Yield each item below this one, in the order of the navigation, as a pair of its parent and itself."""
        for child in self.children:
            yield self, child
            yield from child.descendants()

    def with_entry(self, neighbour: "ListedItem", entry: "ListedItem") -> "ListedItem":
        """Return a copy in which `entry` directly follows `neighbour`. A YAML alias can repeat both."""
        children = [entry] if self.children and self == neighbour else []
        for child in self.children:
            children.append(child.with_entry(neighbour, entry))
            if child.span == neighbour.span and not child.children:
                children.append(entry)
        return self._replace(children=children)

    def without(self, targets: Callable[[str], bool]) -> "ListedItem | None":
        """Return a copy without some targets and the sections that they leave empty, or None if nothing is left."""
        children = [kept for child in self.children if (kept := child.without(targets))]
        target = None if self.target and targets(self.target) else self.target
        is_emptied = (self.target or self.children) and not (target or children)
        return None if is_emptied else self._replace(target=target, children=children)


class NavDocument(ABC):
    """The text of a file, and the navigations in it. Its methods return edits of that text."""

    text: str
    navigations: list[tuple[str | None, ListedItem]]  # Each has its language, if it is the navigation of only one.

    @abstractmethod
    def reread(self, text: str) -> "NavDocument":
        """Read another version of the file. Raise ValueError if it is not valid, or differs outside its navigations."""

    @abstractmethod
    def insertion(self, parent: ListedItem, neighbour: ListedItem, title: str, path: str) -> Iterable[Edit]:
        """Add an entry directly after `neighbour`, and in its style. The title is used only if that has one."""

    @abstractmethod
    def erasure(self, parent: ListedItem, removed: Sequence[bool]) -> Iterable[Span]:
        """Return the spans to erase in order to remove some of an item's children."""

    @abstractmethod
    def remainder(self, item: ListedItem, kept: ListedItem) -> Iterable[Edit]:
        """Mend an item that stays as `kept`, if it is not valid without the target or the children that it loses."""

    @abstractmethod
    def erased(self, spans: Iterable[Span]) -> Iterable[Edit]:
        """Erase some spans, with the lines that they leave empty."""

    def removal(self, targets: Sequence[Callable[[str], bool]]) -> list[Edit]:
        """Remove entries, and the sections that they leave empty. `targets` has a test for each navigation."""
        spans, edits = set[Span](), set[Edit]()

        def visit(item: ListedItem, kept: ListedItem, is_removed: Callable[[str], bool]) -> None:
            children = [child.without(is_removed) for child in item.children]
            if None in children:
                spans.update(self.erasure(item, [child is None for child in children]))
            edits.update(self.remainder(item, kept))
            for child, kept_child in zip(item.children, children, strict=True):
                if kept_child:
                    visit(child, kept_child, is_removed)

        for (_, root), is_removed in zip(self.navigations, targets, strict=True):
            visit(root, root.without(is_removed) or ListedItem(), is_removed)
        return [*self.erased(spans), *edits]
