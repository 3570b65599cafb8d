"""Changing a YAML or TOML text in place, so that its comments and its layout are kept. Each function returns edits."""

import json
import re
from collections.abc import Collection, Iterator, Sequence
from typing import Any

import yaml

from mdsel_ext.excerpts.relink import Edit
from mdsel_ext.site.config_strings import Span, span_of, yaml_tree

# A path or a URL that needs no quotes in YAML, even in a list that is written in brackets.
_PLAIN_YAML = re.compile(r"[\w./$](?:[\w./()+*%~|=-]|:(?=[\w/~])|(?<! )#| (?=[\w(|]))*")
_YAML_LINE_BREAKS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


def quoted_like(written: str, value: str) -> str:
    """Return a string as it should replace `written`: in quotes only if that had them, or the value needs them."""
    if written.startswith("'") and "'" not in value and value.isprintable():
        return f"'{value}'"
    if not written.startswith(("'", '"')) and _PLAIN_YAML.fullmatch(value) and _is_read_as_text(value):
        return value
    return json.dumps(value, ensure_ascii=False).translate(_YAML_LINE_BREAKS)  # YAML and TOML both read this form.


def _is_read_as_text(value: str) -> bool:
    """Return whether YAML takes an unquoted value for a string, and not for a number, a date or a boolean."""
    tag = yaml.resolver.Resolver().resolve(yaml.ScalarNode, value, (True, False))  # type: ignore[no-untyped-call]
    return bool(tag == yaml.resolver.Resolver.DEFAULT_SCALAR_TAG)


def without_yaml_pairs(text: str, keys: Collection[Span]) -> Iterator[Edit]:
    """Remove the pairs whose keys are written at these spans."""
    waiting, seen = [yaml_tree(text)], set()
    while waiting:
        if id(node := waiting.pop()) in seen or isinstance(node, yaml.ScalarNode):
            continue
        seen.add(id(node))
        for key, value in node.value if isinstance(node, yaml.MappingNode) else ((None, item) for item in node.value):
            waiting.append(value)
            if key and isinstance(value, yaml.MappingNode):
                removed = [span_of(text, inner_key) in keys for inner_key, _ in value.value]
                yield from _changed_collection(text, key, value, removed, None) if any(removed) else ()


def with_changed_nav(text: str, removed: Collection[Span], added: tuple[str | None, str] | None) -> Iterator[Edit]:
    """Remove entries from a file's list `nav`, with any section that has no other. Append a title and a path to it."""

    def is_removed(node: Any) -> bool:
        if isinstance(node, yaml.ScalarNode):
            return span_of(text, node) in removed
        if isinstance(node, yaml.MappingNode):
            return any(is_removed(value) for _, value in node.value)
        return bool(node.value) and all(map(is_removed, node.value))

    def edits(key: Any, items: Any, entry: str | None) -> Iterator[Edit]:
        is_item_removed = list(map(is_removed, items.value))
        yield from _changed_collection(text, key, items, is_item_removed, entry)
        for item, is_gone in zip(items.value, is_item_removed, strict=True):
            for title, section in item.value if isinstance(item, yaml.MappingNode) and not is_gone else ():
                yield from edits(title, section, None) if isinstance(section, yaml.SequenceNode) else ()

    for key, value in yaml_tree(text).value:
        if key.value in ("nav", "arrange") and isinstance(value, yaml.SequenceNode):
            entry = added and ": ".join(quoted_like("", part) for part in added if part)
            yield from edits(key, value, f"{{{entry}}}" if added and added[0] and value.flow_style else entry)


def _changed_collection(text: str, key: Any, node: Any, removed: Sequence[bool], added: str | None) -> Iterator[Edit]:
    """Remove some items of the list or the mapping that is the value of `key`, and append an item to a list."""
    is_list = isinstance(node, yaml.SequenceNode)
    ends = [(item, item) if is_list else item for item in node.value]
    spans = [(first.start_mark.index, end_of(text, last)) for first, last in ends]
    if node.flow_style:
        yield from _changed_flow(spans, removed, added, closing=node.end_mark.index - 1)
        return
    starts = [_line_start(text, dash_before(text, start) if is_list else start) for start, _ in spans]
    stops = [text.index("\n", end) + 1 for _, end in spans]
    yield from ((start, stop, "") for start, stop, is_removed in zip(starts, stops, removed, strict=True) if is_removed)
    if added:
        yield stops[-1], stops[-1], f"{text[starts[0] : text.index('-', starts[0])]}- {added}\n"
    elif all(removed):  # Without this, the key's value would be null.
        after_colon = text.index(":", key.end_mark.index) + 1
        yield after_colon, after_colon, " []" if is_list else " {}"


def _changed_flow(spans: list[Span], removed: Sequence[bool], added: str | None, closing: int) -> Iterator[Edit]:
    """Do the same for items that are written between brackets. `closing` is the offset of the closing one."""
    kept = [index for index, is_removed in enumerate(removed) if not is_removed]
    if not kept:
        yield spans[0][0] if spans else closing, closing, added or ""
        return
    yield from ((spans[index][0], spans[index + 1][0], "") for index in range(kept[-1]) if removed[index])
    yield spans[kept[-1]][1], spans[-1][1], f", {added}" if added else ""


def end_of(text: str, node: Any) -> int:
    """Return the offset after a node's last character. YAML's own mark includes the comments that follow a block."""
    if isinstance(node, yaml.ScalarNode):
        return span_of(text, node)[1]
    if node.flow_style and text[node.start_mark.index] in "[{&!":  # A pair in a list's brackets has none of its own.
        return int(node.end_mark.index)
    return end_of(text, node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1])


def dash_before(text: str, item_start: int) -> int:
    """Return the offset of the `-` that starts an item of a block list. A comment may come between the two."""
    start = _line_start(text, item_start)
    while not (dash := re.compile(r"[ -]*-(?=\s)").match(text, start, item_start)) and start:
        start = _line_start(text, start - 1)
    return dash.end() - 1 if dash else 0


def _line_start(text: str, offset: int) -> int:
    return text.rfind("\n", 0, offset) + 1
