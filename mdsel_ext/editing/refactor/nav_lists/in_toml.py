"""The navigation of a TOML config."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

import tomli

from mdsel_ext.editing.refactor.config_text import quoted_like
from mdsel_ext.editing.refactor.nav_lists import list_text
from mdsel_ext.editing.refactor.nav_lists.document import ListedItem, NavDocument
from mdsel_ext.excerpts.relink import Edit, apply_edits
from mdsel_ext.site.config_strings import TOML_TOKEN, Span

_TOKEN = re.compile(rf"{TOML_TOKEN.pattern}|[\w-]+|\S")
_POSITION = "\U000f0000"  # A private character, which is the key of a table's position.


class TomlNavigation(NavDocument):
    """An item's `syntax` is whether it is a table with a `[[header]]`. Text that is not valid raises ValueError."""

    def __init__(self, text: str) -> None:
        self.text, self._others = text, tomli.loads(text)
        self._others.get("project", self._others).pop("nav", None)
        self._arrays: dict[int, list[Span]] = {}  # The items of each array, by the offset of its bracket.
        self._tables: dict[int, int] = {}  # The end of each table's last value, by the offset of its header.
        marked = tomli.loads(apply_edits(text, self._scan()))
        self.navigations = [(None, ListedItem(children=self._items(marked.get("project", marked).get("nav"))))]

    def _scan(self) -> list[Edit]:
        """Find the arrays and the tables. The parser reports no positions, so return edits that add them as data."""
        marks: list[Edit] = []
        opened: list[tuple[int, list[Span]]] = []  # The offset and the items of each open bracket or brace.
        previous, table, header_end = "", 0, 0
        for token in _TOKEN.finditer(self.text):
            start, end = token.span()
            if token[0].startswith("#"):
                continue
            if token[0] == "[" and not opened and previous != "=" and start >= header_end:
                table, header_end = start, self.text.index("\n", start)
                if self.text.startswith("[[", start):
                    marks.append((header_end, header_end, f'\n"{_POSITION}" = {start}'))
            if start >= header_end:
                if token[0] in ("]", "}"):
                    offset, self._arrays[offset] = opened.pop()
                if opened and token[0] != ",":
                    items = opened[-1][1]
                    is_first = previous in ("[", "{", ",") and token[0] not in ("]", "}")
                    items.append((start if is_first else items.pop()[0], end))
                if token[0] in ("[", "{"):
                    opened.append((start, []))
                    marks += [(end, end, f"{start},")] if token[0] == "[" else []
            previous, self._tables[table] = token[0], end
        return marks

    def _items(self, array: Any) -> list[ListedItem]:
        if not isinstance(array, list):
            return []
        if isinstance(array[0], int):
            return [self._item(*pair, False) for pair in zip(array[1:], self._arrays[array[0]], strict=True)]
        return [self._item(table, (start := table.pop(_POSITION), self._tables[start]), True) for table in array]

    def _item(self, item: Any, span: Span, has_header: bool) -> ListedItem:
        title, value = next(iter(item.items())) if isinstance(item, dict) and len(item) == 1 else (None, item)
        return ListedItem(span, title, value if isinstance(value, str) else None, self._items(value), has_header)

    def reread(self, text: str) -> NavDocument:
        new = TomlNavigation(text)
        if repr(new._others) != repr(self._others):  # As values, `nan` would differ from itself.
            raise ValueError("Another setting has changed.")
        return new

    def insertion(self, parent: ListedItem, neighbour: ListedItem, title: str, path: str) -> Iterable[Edit]:
        text, (start, end) = self.text, neighbour.span
        tokens = [token for token in _TOKEN.finditer(text, start, end) if not token[0].startswith("#")]
        if neighbour.title is None:
            return list_text.bracketed_insertion(text, neighbour.span, quoted_like(tokens[0][0], path))
        equals = next(index for index, token in enumerate(tokens) if token[0] == "=")
        key, value = tokens[equals - 1], tokens[equals + 1]
        is_bare = key[0][0] not in "'\"" and re.fullmatch(r"[A-Za-z0-9_-]+", title)
        new_key = title if is_bare else quoted_like("'" if key[0][0] == "'" else '"', title)
        pair = new_key + text[key.end() : value.start()] + quoted_like(value[0], path)
        if not neighbour.syntax:
            padding = " " if text[start + 1].isspace() else ""
            return list_text.bracketed_insertion(text, neighbour.span, f"{{{padding}{pair}{padding}}}")
        header_start = list_text.line_start(text, start)
        header, indent = (
            text[header_start : tokens[equals - 2].end()],
            text[list_text.line_start(text, end) : key.start()],
        )
        gap = "\n" if text.startswith("\n\n", text.index("\n", end)) or text.endswith("\n\n", 0, header_start) else ""
        return [list_text.lines_after(text, end, f"{gap}{header}\n{indent}{pair}")]

    def erasure(self, parent: ListedItem, removed: Sequence[bool]) -> Iterable[Span]:
        if not parent.children[0].syntax:
            return list_text.bracketed_erasure(self.text, [child.span for child in parent.children], removed)
        gone = ListedItem(children=[child for child, goes in zip(parent.children, removed, strict=True) if goes])
        # A section's tables are outside its own span. Each table takes along the blank line before it.
        spans = (item.span for _, item in gone.descendants() if item.syntax)
        return [(start - self.text.endswith("\n\n", 0, start), end) for start, end in spans]

    def remainder(self, item: ListedItem, kept: ListedItem) -> Iterable[Edit]:
        return []

    def erased(self, spans: Iterable[Span]) -> Iterable[Edit]:
        return list_text.erased_lines(self.text, spans)
