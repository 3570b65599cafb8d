"""Rewriting an embed's selector after a rename or a move, in the style that its author chose.

A selector's text has four pieces, and each may be absent. In `guide::#pip/block:code?pin=4b31`, the page's name is
`guide`, the separator is `::`, the path is `#pip/block:code`, and the tail is `?pin=4b31`.
"""

import posixpath
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import unquote

from mdsel_ext.errors import MdselError
from mdsel_ext.model.block import Block, Part
from mdsel_ext.model.page import Page
from mdsel_ext.selectors.pins import pin_of
from mdsel_ext.selectors.resolve import resolve
from mdsel_ext.selectors.syntax import Selector, compile, repinned_tail
from mdsel_ext.text.urls import namespace_in_selector, namespace_of, percent_encode, relative

_NAME_SEGMENT = re.compile(r"#([^/?#\[\]]+)")
# `[title=...]`, with the value in double quotes, in single quotes or bare.
_TITLE_FILTER = re.compile(r"""\[title=(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[^\]]*)\]""")


class PageMove(NamedTuple):
    """The page in which something is before a change, and the one in which it is afterwards."""

    old: str
    new: str


def counterparts(old: Page, new: Page) -> dict[Block, Block]:
    """Map each block of `old` to the block of `new` with the same type and first line, if there is one.

    The change must not have moved any line. Blocks of one type that start on the same line are paired in order.
    """
    unpaired: dict[tuple[int, str], list[Block]] = {}
    for block in reversed(new.blocks):  # The lists are reversed so that `pop` returns the earliest block.
        unpaired.setdefault((block.lines[0], block.type), []).append(block)
    return {block: alike.pop() for block in old.blocks if (alike := unpaired.get((block.lines[0], block.type)))}


def updated_selector(
    selector: Selector,
    embedding: PageMove,
    file: str,
    nodes: list[Block],
    new: Page,
    pairs: Mapping[Block, Block],
) -> str | None:
    """Return a selector for the same nodes after the change, or None if no selector matches exactly those.

    `selector` is written in the page `embedding`, and matched `nodes` in the page `file`. Afterwards they are in the
    page `new`, and `pairs` has their counterparts there.
    """
    wanted = [_counterpart(node, pairs, new) for node in nodes]
    paths = _candidate_paths(selector, pairs, wanted)
    path = next((path for path in paths if _matches(new, selector, path, wanted)), None)
    if path is None or wanted[0] is None:
        return None
    without_tail = selector.text.removesuffix(selector.tail)
    prefix = without_tail.removesuffix(selector.path)  # The page's name and the separator.
    # A selector that names only a page has the path `document`, although its text does not say so.
    has_path = selector.path.startswith("#") or (without_tail.endswith(selector.path) and prefix[-1:] in ("", ":", "/"))
    if not has_path:
        prefix = without_tail
        path = "" if path == "document" else path
    separator = "::" if prefix.endswith("::") else "/"
    name = _new_page_name(prefix.removesuffix(separator), selector, embedding, PageMove(file, new.file))
    if name and not prefix:
        separator = "::"
    elif separator == "/" and (not name or not path or path.startswith("#")):
        separator = ""
    return name + separator + path + repinned_tail(selector, pin_of(new, wanted[0]))


def _counterpart(node: Block, pairs: Mapping[Block, Block], new: Page) -> Block | None:
    """Return the node of `new` that an old node becomes, or None.

    `pairs` has only blocks, so a part (a row, cell, link or image) is looked up by its path within its block.
    """
    if not isinstance(node, Part):
        return pairs.get(node)
    block = next(ancestor for ancestor in node.self_and_ancestors() if not isinstance(ancestor, Part))
    segments = compile(node.path.removeprefix(f"{block.path}/")).segments
    return next(iter(resolve(new, segments, pairs[block])), None) if block in pairs else None


def _candidate_paths(selector: Selector, pairs: Mapping[Block, Block], wanted: list[Block | None]) -> Iterator[str]:
    """Yield the paths to try: the selector's own, then with new names, then with a new title, then the stable path."""
    yield selector.path
    # A block's `names` are (rank, name) pairs. A stored page may have them as lists, so they are converted.
    changed = [(old, new) for old, new in pairs.items() if list(map(tuple, old.names)) != list(map(tuple, new.names))]
    new_names: dict[str, str] = {}
    for old, new in reversed(changed):  # If blocks share a name, the first block decides.
        for rank, name in old.names:
            new_names[name] = dict(new.names).get(rank, name)

    def with_new_name(segment: re.Match[str]) -> str:
        name = new_names.get(unquote(segment[1]))
        return segment[0] if name is None else "#" + percent_encode(name, r"[/?#\[\]%&\s]")

    yield _NAME_SEGMENT.sub(with_new_name, selector.path)
    for title in (new.title or "" for old, new in changed if old.title != new.title):
        # A title with a bracket or a quote must be quoted and escaped.
        value = "'{}'".format(re.sub(r"['\\]", r"\\\g<0>", title)) if re.search(r"""[\]'"]""", title) else title
        for match in _TITLE_FILTER.finditer(selector.path):
            yield selector.path[: match.start()] + f"[title={value}]" + selector.path[match.end() :]
    if len(wanted) == 1 and wanted[0]:
        yield wanted[0].path
    # What was looked for in a whole page is now looked for in the section that the page has become.
    yield from (f"{new.path}/{selector.path}" for old, new in pairs.items() if not old.parent and new.parent)


def _matches(page: Page, selector: Selector, path: str, wanted: list[Block | None]) -> bool:
    """Return whether a path matches exactly the wanted nodes. If the selector has a pin, it may match more."""
    with suppress(MdselError):
        matched = resolve(page, compile(path).segments)
        return matched == wanted or bool(selector.pin and wanted[0] in matched)
    return False


def _new_page_name(name: str, selector: Selector, embedding: PageMove, target: PageMove) -> str:
    """Return how a selector must name the page `target` after a change. `name` is how it names the page before."""
    is_relative, (file, new) = name.startswith(("./", "../")), target
    if not name:
        return "" if new == embedding.new else namespace_in_selector(namespace_of(new))
    if file == new and not (is_relative and embedding.old != embedding.new):
        return name
    if is_relative:
        new = relative(new, embedding.new)
        new = new if new.startswith("../") else f"./{new}"
    elif "/" not in name and "/" in file and posixpath.basename(new) == posixpath.basename(file) and "/" in new:
        return name  # A name without a folder, such as `install`, finds the page in any folder.
    new = f"/{new}" if name.startswith("/") else new
    return percent_encode(new if selector.file else namespace_of(new), r"""[?#\[\]%&:"']""")
