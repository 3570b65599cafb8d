"""The navigations of a YAML config, and the files of awesome-nav and awesome-pages."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import yaml

from mdsel_ext.editing.refactor.config_text import quoted_like
from mdsel_ext.editing.refactor.nav_lists import list_text
from mdsel_ext.editing.refactor.nav_lists.document import ListedItem, NavDocument
from mdsel_ext.excerpts.relink import Edit
from mdsel_ext.site.config_strings import Span, span_of
from mdsel_ext.site.plugins import traits_of

_MAX_ITEMS = 200_000  # Aliases can make a small file expand into a huge navigation.
_LIST_TAG = yaml.resolver.Resolver.DEFAULT_SEQUENCE_TAG


class _Composer(yaml.SafeLoader):
    """A parser that also records the positions that a syntax tree lacks."""

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.dashes: list[int] = []  # The offset of each `-` that starts an item.
        self.aliases: dict[tuple[Any, Any], Span] = {}  # By their parent, and their index or key in it.
        self.named = self.anchors  # The parser drops its own reference when the document ends.

    def fetch_block_entry(self) -> None:
        self.dashes.append(self.index)
        super().fetch_block_entry()

    def compose_node(self, parent: Any, index: Any) -> Any:
        if isinstance(event := self.peek_event(), yaml.AliasEvent):  # type: ignore[no-untyped-call]
            self.aliases[parent, index] = event.start_mark.index, event.end_mark.index  # type: ignore[union-attr]
        return super().compose_node(parent, index)


class YamlNavigation(NavDocument):
    """An item's `syntax` is its node. Text that is not valid raises ValueError."""

    def __init__(self, text: str) -> None:
        self.text, self._item_count = text, 0
        self._lists: set[Any] = set()  # The nodes of the navigations' lists, at any depth.
        try:
            self._composer = _Composer(text)
            self._tree: Any = self._composer.get_single_node()
            self.navigations = [
                (language, ListedItem(children=self._items(nav), syntax=(key, nav)))
                for language, (key, nav) in _navigation_pairs(self._tree)
            ]
        except (yaml.YAMLError, RecursionError) as error:
            raise ValueError(error) from None

    def _items(self, node: Any) -> list[ListedItem]:
        if node.tag != _LIST_TAG:
            return []
        self._lists.add(node)
        self._item_count += len(node.value)
        if self._item_count > _MAX_ITEMS:
            raise ValueError("The navigation has too many items.")
        return [self._item(item, self._span(node, index, item)) for index, item in enumerate(node.value)]

    def _item(self, node: Any, span: Span) -> ListedItem:
        is_titled = isinstance(node, yaml.MappingNode) and len(node.value) == 1
        key, value = node.value[0] if is_titled else (None, node)
        target = value.value if value.tag == yaml.resolver.Resolver.DEFAULT_SCALAR_TAG else None
        return ListedItem(span, key and str(key.value), target, self._items(value), (key, value))

    def _span(self, parent: Any, index: Any, node: Any) -> Span:
        """Return where a node is written in its parent, which for an alias is not where its content is."""
        if alias := self._composer.aliases.get((parent, index)):
            return alias
        start, end = node.start_mark.index, node.end_mark.index
        if isinstance(node, yaml.ScalarNode):
            return start, span_of(self.text, node)[1]
        if node.flow_style and self.text[end - 1] in "]}":  # Any other end includes the comments that follow.
            return start, end
        last = node.value[-1] if isinstance(node, yaml.MappingNode) else (len(node.value) - 1, node.value[-1])
        return start, self._span(node, *last)[1]

    def reread(self, text: str) -> NavDocument:
        new = YamlNavigation(text)
        # A list that is shared through an anchor belongs to the navigation, wherever it is written.
        shared = [name for name, node in self._composer.named.items() if node in self._lists]
        if new._other_settings(shared) != YamlNavigation(self.text)._other_settings(shared):
            raise ValueError("Another setting has changed.")
        return new

    def _other_settings(self, shared: list[str]) -> str:
        """Empty the navigations' lists in the syntax tree, and return the rest of it in a canonical form."""
        named = (self._composer.named.get(name) for name in shared)
        for node in (*self._lists, *filter(None, named)):
            node.value = []
        return str(yaml.serialize(self._tree, canonical=True))

    def insertion(self, parent: ListedItem, neighbour: ListedItem, title: str, path: str) -> Iterable[Edit]:
        text, (key, value), (start, end) = self.text, neighbour.syntax, neighbour.span
        pairs = [(key, title), (value, path)] if key else [(value, path)]
        entry = ": ".join(quoted_like(text[slice(*span_of(text, node))], new) for node, new in pairs)
        if braces := re.match(r"\{( ?)", text[start:end]):
            entry = f"{{{braces[1]}{entry}{braces[1]}}}"
        if parent.syntax[1].flow_style:
            return list_text.bracketed_insertion(text, neighbour.span, entry)
        dash = self._dash_before(start)
        gap = text[dash + 1 : start] if "\n" not in text[dash:start] else " "
        return [list_text.lines_after(text, end, f"{' ' * (dash - list_text.line_start(text, dash))}-{gap}{entry}")]

    def erasure(self, parent: ListedItem, removed: Sequence[bool]) -> Iterable[Span]:
        spans = [child.span for child in parent.children]
        if parent.syntax[1].flow_style:
            return list_text.bracketed_erasure(self.text, spans, removed)
        return [(self._dash_before(start), end) for (start, end), goes in zip(spans, removed, strict=True) if goes]

    def remainder(self, item: ListedItem, kept: ListedItem) -> Iterable[Edit]:
        node = item.syntax[1]
        if not item.children or kept.children or node.flow_style:
            return []
        # A block list cannot be empty, so brackets follow its key or its anchor.
        before = self.text[: self._dash_before(item.children[0].span[0])].split("\n")
        while not (code := re.sub(r"(?:^|\s+)#.*", "", before[-1]).rstrip()):
            before.pop()
        offset = sum(len(line) + 1 for line in before[:-1]) + len(code)
        return [(offset, offset, " []")]

    def erased(self, spans: Iterable[Span]) -> Iterable[Edit]:
        return list_text.erased_lines(self.text, spans)

    def _dash_before(self, offset: int) -> int:
        return self._composer.dashes[bisect_right(self._composer.dashes, offset - 1) - 1]


def _navigation_pairs(tree: Any) -> Iterator[tuple[str | None, tuple[Any, Any]]]:
    """Yield the key and the value of each navigation in a file, after its language."""
    settings = _pairs(tree)
    if nav := settings.get("nav") or settings.get("arrange"):
        yield None, nav
    for options in _language_plugins(settings):
        for language in map(_pairs, _values(options, "languages")):
            if "nav" in language and "locale" in language:
                yield str(language["locale"][1].value), language["nav"]


def _language_plugins(settings: dict[str, tuple[Any, Any]]) -> Iterator[dict[str, tuple[Any, Any]]]:
    """Yield the options of each plugin that builds a site in several languages."""
    for plugins in _values(settings, "plugins"):
        for name, (_, options) in _pairs(plugins).items():
            plugin = traits_of(name.removeprefix("material/"))
            if plugin.languages:
                yield _pairs(options)
            elif plugin.is_group:
                yield from _language_plugins(_pairs(options))


def _pairs(node: Any) -> dict[str, tuple[Any, Any]]:
    """Return a mapping's keys and values by name, including those that it merges. Any other node has none."""
    own = {str(key.value): (key, value) for key, value in node.value} if isinstance(node, yaml.MappingNode) else {}
    return {name: pair for merged in reversed(_values(own, "<<")) for name, pair in _pairs(merged).items()} | own


def _values(pairs: dict[str, tuple[Any, Any]], name: str) -> list[Any]:
    """Return the items of a key's value if that is a list, and otherwise the value alone."""
    value = pairs[name][1] if name in pairs else None
    return value.value if isinstance(value, yaml.SequenceNode) else [value] if value else []
