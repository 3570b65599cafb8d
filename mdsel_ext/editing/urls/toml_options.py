"""Adding and removing the entries of a plugin's option in the text of a TOML config, which must be valid."""

import re
from collections.abc import Iterator, Mapping
from itertools import takewhile
from typing import NamedTuple

import tomli

from mdsel_ext.editing.refactor.config_text import quoted_like
from mdsel_ext.editing.urls.brackets import appended_in_brackets
from mdsel_ext.excerpts.relink import Edit
from mdsel_ext.site.config_strings import Span

Keys = tuple[str, ...]

_STRING = r"'''[\s\S]*?'{3,5}" r'|"""(?:[^\\]|\\[\s\S])*?"{3,5}|"(?:[^"\\\n]|\\.)*"' r"|'[^'\n]*'"
_KEY = re.compile(rf"(?:{_STRING}|[\w. \t-])+")
_SCALAR = re.compile(rf"{_STRING}|[^\s,\]}}#]+(?: \d[^\s,\]}}#]*)?")  # A date may have a space before its time.
_GAP = re.compile(r"(?:[\s,]|#.*)*")


class _Item(NamedTuple):
    """A key with its value, or an item of an array. `keys` starts at the top of the file."""

    keys: Keys
    span: Span


class _Container(NamedTuple):
    """A table or an array. `kind` is `{` or `[` if it is written inline, and otherwise `table` or `tables`."""

    keys: Keys
    kind: str
    items: list[_Item]
    end: int  # The offset of its closing bracket, or of the end of its header.


class TomlPlugins:
    """The setting `plugins` of a TOML file. It can be written with tables, dotted keys, inline tables and arrays."""

    def __init__(self, text: str) -> None:
        self._text, self._collections = text, [_Container((), "table", [], 0)]
        self._keys: Keys = ("project", "plugins") if "project" in tomli.loads(text) else ("plugins",)
        table, position = self._collections[0], self._skip(0)
        while position < len(text):
            if text[position] == "[":
                brackets = 2 if text.startswith("[[", position) else 1
                keys, position = self._read_keys(position + brackets)
                table = _Container(keys, "tables" if brackets == 2 else "table", [], position := position + brackets)
                self._collections.append(table)
            else:
                position = self._read_item(position, table)
            position = self._skip(position)

    def _skip(self, position: int) -> int:
        return _matched(_GAP, self._text, position).end()

    def _read_keys(self, position: int) -> tuple[Keys, int]:
        written = _matched(_KEY, self._text, position)
        keys, table = list[str](), tomli.loads(f"{written[0]} = 0")
        while table:
            ((key, table),) = table.items()
            keys.append(key)
        return tuple(keys), written.end()

    def _read_item(self, start: int, parent: _Container) -> int:
        """Add the item at an offset to its collection, and return the offset after it."""
        text, keys, position = self._text, parent.keys, start
        if parent.kind != "[":
            own_keys, equals_sign = self._read_keys(start)
            keys, position = keys + own_keys, self._skip(equals_sign + 1)
        if text[position] in "[{":
            inner, position = _Container(keys, text[position], [], 0), self._skip(position + 1)
            while text[position] not in "]}":
                position = self._skip(self._read_item(position, inner))
            self._collections.append(inner._replace(end=position))
            end = position + 1
        else:
            end = _matched(_SCALAR, text, position).end()
        parent.items.append(_Item(keys, (start, end)))
        return end

    def lists(self, plugin: str) -> bool:
        return any(
            self._shared(collection, (*self._keys, plugin)) > len(self._keys) for collection in self._collections
        )

    def with_entries(self, plugin: str, option: str, entries: Mapping[str, str]) -> Edit:
        """Add entries to a plugin's option, and add the plugin and the option if necessary."""
        text, keys, depth = self._text, (*self._keys, plugin, option), len(self._keys)
        pairs = [" = ".join(quoted_like('"', part) for part in entry) for entry in entries.items()]
        around = (collection for collection in self._collections if keys[: len(collection.keys)] == collection.keys)
        # The entries belong in the collection that already has most of their keys. An array wins over its items.
        inner = max(reversed(list(around)), key=lambda found: (self._shared(found, keys), len(found.keys)))
        shared, own = self._shared(inner, keys), len(inner.keys)
        if inner.kind in ("[", "{"):
            for key in reversed(keys[shared:]):
                pairs = [f"{key} = {{ {', '.join(pairs)} }}"]
            pairs = [".".join([*keys[own:shared], pair]) for pair in pairs]
            if inner.kind == "[":
                pairs = [f"{{ {pairs[0]} }}"]
                if name := next((item for item in inner.items if text[slice(*item.span)][1:-1] == plugin), None):
                    return *name.span, pairs[0]
            return appended_in_brackets(text, inner.items[-1].span if inner.items else None, inner.end, pairs)
        if shared > own or own == len(keys):  # A table that dotted keys define cannot have a header too.
            alike = [item for item in inner.items if item.keys[:shared] == keys[:shared]]
            start, end = alike[-1].span if alike else (0, inner.end)
            indent = text[text.rfind("\n", 0, start) + 1 : start]
            return self._with_lines(end, [indent + ".".join([*keys[own:], pair]) for pair in pairs])
        lines = ["", f"[{'.'.join(keys)}]", *pairs]
        if own > depth:
            return self._with_lines(inner.items[-1].span[1] if inner.items else inner.end, lines)
        new_item = ["", f"[[{'.'.join(self._keys)}]]"] if inner.kind == "tables" else []
        return self._with_lines(len(text) - 1, new_item + lines)

    def without_entries(self, keys: list[Span]) -> Iterator[Edit]:
        """Remove the pairs whose last keys are at these spans, each with its line if nothing else is on that."""
        text, starts = self._text, {start for start, _ in keys}
        for collection in (collection for collection in self._collections if collection.kind != "["):
            for _, (start, end) in collection.items:
                if not starts.isdisjoint(range(start, _matched(_KEY, text, start).end())):
                    after = _matched(re.compile(r"[ \t]*,?[ \t]*((?:#.*)?\n)?"), text, end)
                    line_start = text.rfind("\n", 0, start) + 1
                    if after[1] and not text[line_start:start].strip():
                        yield line_start, after.end(), ""
                    else:
                        yield start, after.end() - len(after[1] or ""), ""

    def _shared(self, collection: _Container, keys: Keys) -> int:
        """Return how many of the first keys a collection or one of its items has."""
        written = (collection.keys, *(item.keys for item in collection.items))
        return max(len(list(takewhile(bool, map(str.__eq__, own, keys)))) for own in written)

    def _with_lines(self, offset: int, lines: list[str]) -> Edit:
        line_end = self._text.index("\n", offset)
        return line_end, line_end, "".join(f"\n{line}" for line in lines)


def _matched(pattern: re.Pattern[str], text: str, position: int) -> re.Match[str]:
    found = pattern.match(text, position)
    assert found, "The text has been parsed as TOML."
    return found
