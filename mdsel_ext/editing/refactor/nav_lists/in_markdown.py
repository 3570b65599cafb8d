"""The navigation in a page of literate-nav, which is read by that plugin's rules."""

import re
from collections.abc import Iterable, Sequence
from xml.etree.ElementTree import Element

from markdown import Markdown
from markdown.treeprocessors import Treeprocessor, UnescapeTreeprocessor

from mdsel_ext.editing.refactor.nav_lists.document import ListedItem, NavDocument
from mdsel_ext.excerpts.relink import Edit
from mdsel_ext.site.config_strings import Span

_BULLET = re.compile(r"(?m)^[ \t]*(?:[-*+]|\d+\.)[ \t]+(?![-* ]*$)")
_POSITION = "\U000f0000"  # A private character, which surrounds the offset of an item's line.
_LISTS = ("ul", "ol")
_SPECIAL = re.compile(r"[\\`*\[\]]|(?<!\w)_+|_+(?!\w)")


class _ListFinder(Treeprocessor):
    lists: Sequence[Element] = ()

    def run(self, root: Element) -> None:
        self.lists = [element for element in root if element.tag in _LISTS]


class MarkdownNavigation(NavDocument):
    """An item's span is its own lines, without its children's, and its `syntax` is its indentation and bullet.

    `index` is the page that the plugin puts before the list, if there is one.
    """

    def __init__(self, text: str, tab_length: int, index: str | None) -> None:
        self.text, self._options = text, (tab_length, index)
        start = max((marker.end() for marker in re.finditer(r"(?m)^[ \t]*<!--nav-->[ \t]*$", text)), default=0)
        parser = Markdown(tab_length=tab_length)
        for name in ("html", "entity"):
            parser.inlinePatterns.deregister(name)
        parser.treeprocessors.register(finder := _ListFinder(parser), "lists", 19)
        # The parser reports no positions, so each item gets its own as text.
        parser.convert(
            _BULLET.sub(lambda bullet: f"{bullet[0]}{_POSITION}{start + bullet.start()}{_POSITION} ", text[start:])
        )
        items = self._items(finder.lists[0 if start else -1]) if finder.lists else []
        self.navigations = [(None, ListedItem(target=index if items else None, children=items))]

    def _items(self, element: Element) -> list[ListedItem]:
        items = []
        for item in element:
            head = item[0] if len(item) and item[0].tag == "p" else item
            _, offset, text = (head.text or "").split(_POSITION, 2)  # This raises ValueError for an empty item.
            link = head[0] if len(head) and head[0].tag == "a" and not text.strip() else None
            words = [text] if link is None else [*link.itertext(), (link.tail or "").partition("\n")[2]]
            title, start = UnescapeTreeprocessor().unescape("".join(words)).strip(), int(offset)
            children = [child for inner in item if inner.tag in _LISTS for child in self._items(inner)]
            bullet = _BULLET.match(self.text, start)
            end = self.text.index("\n", start)
            for _ in range(title.count("\n")):
                end = self.text.index("\n", end + 1)
            target = None if link is None else link.get("href")
            items.append(ListedItem((start, end), title, target, children, bullet and bullet[0]))
        return items

    def reread(self, text: str) -> NavDocument:
        return MarkdownNavigation(text, *self._options)

    def insertion(self, parent: ListedItem, neighbour: ListedItem, title: str, path: str) -> Iterable[Edit]:
        label = _SPECIAL.sub(lambda marks: "\\" + "\\".join(marks[0]), title)
        needs_brackets = re.search(r"[\s()'\"]", path) or "](<" in self.text[slice(*neighbour.span)]
        link = f"[{label}](<{path}>)" if needs_brackets else f"[{label}]({path})"
        if neighbour.children:  # The neighbour is a section's own page, so the next page is the section's first.
            first = neighbour.children[0]
            return [(first.span[0], first.span[0], f"{first.syntax}{link}\n")]
        return [(neighbour.span[1], neighbour.span[1], f"\n{neighbour.syntax}{link}")]

    def erasure(self, parent: ListedItem, removed: Sequence[bool]) -> Iterable[Span]:
        gone = ListedItem(children=[child for child, goes in zip(parent.children, removed, strict=True) if goes])
        return [item.span for _, item in gone.descendants()]

    def remainder(self, item: ListedItem, kept: ListedItem) -> Iterable[Edit]:
        if item.title is None or item.target == kept.target:
            return []
        # A section that loses its own page keeps its title. The plugin allows no markup and no escapes there.
        return [(*item.span, item.syntax + item.title)]

    def erased(self, spans: Iterable[Span]) -> Iterable[Edit]:
        return [(start, end + 1, "") for start, end in spans]
