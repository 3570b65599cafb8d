"""An embed's selector after a rename or a move, written as its author wrote it."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from urllib.parse import unquote

from mdsel_ext.errors import MdselError
from mdsel_ext.model.block import Block, Part
from mdsel_ext.model.page import Page
from mdsel_ext.selectors.pins import pin_of
from mdsel_ext.selectors.resolve import resolve
from mdsel_ext.selectors.syntax import Selector, compile, repinned_tail
from mdsel_ext.text.urls import namespace_of, percent_encode, relative

_NAME = re.compile(r"#([^/?#\[\]]+)")
_TITLE = re.compile(r"""\[title=(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[^\]]*)\]""")


def counterparts(old: Page, new: Page) -> dict[Block, Block]:
    """For a change that moves no line. Nodes that start on one line go by their order."""
    waiting: dict[tuple[int, str], list[Block]] = {}
    for block in reversed(new.blocks):
        waiting.setdefault((block.lines[0], block.type), []).append(block)
    return {block: alike.pop() for block in old.blocks if (alike := waiting.get((block.lines[0], block.type)))}


def updated_selector(
    selector: Selector, holder: str, old: Page, nodes: list[Block], new: Page, moves: Mapping[str, str]
) -> str | None:
    """It picked `nodes` of the page `old`. None if no selector picks just those of `new`."""
    pairs = counterparts(old, new)
    wanted = [_counterpart(node, pairs, new) for node in nodes]
    path = next((path for path in _paths(selector, pairs, wanted) if _picks(new, selector, path, wanted)), None)
    if path is None or wanted[0] is None:
        return None
    head = selector.text.removesuffix(selector.tail)
    if (
        head.endswith(selector.path) and head.removesuffix(selector.path)[-1:] in ("", ":", "/")
    ) or selector.path.startswith("#"):
        page = head.removesuffix(selector.path)
    else:
        page, path = head, "" if path == "document" else path  # It names the page alone.
    separator = re.search(r"(?:::|/)?$", page)
    name = page[: separator.start()] if separator else page
    name = _page_name(name, selector, holder, old.file, moves)
    glue = "::" if page.endswith("::") else "" if not name or not path or path.startswith("#") else "/"
    tail = repinned_tail(selector, pin_of(new, wanted[0]))
    return name + glue + path + tail


def _counterpart(node: Block, pairs: Mapping[Block, Block], new: Page) -> Block | None:
    if not isinstance(node, Part):
        return pairs.get(node)
    holder = next(up for up in node.lineage() if not isinstance(up, Part))
    segments = compile(node.path.removeprefix(f"{holder.path}/")).segments
    return next(iter(resolve(new, segments, pairs[holder])), None) if holder in pairs else None


def _paths(selector: Selector, pairs: Mapping[Block, Block], wanted: list[Block | None]) -> Iterator[str]:
    """As it is; with the new names; with the new title; and last the stable one."""
    yield selector.path
    changed = [(old, new) for old, new in pairs.items() if list(map(tuple, old.names)) != list(map(tuple, new.names))]
    names = {name: dict(new.names).get(rank, name) for old, new in reversed(changed) for rank, name in old.names}

    def renamed(found: re.Match[str]) -> str:
        name = names.get(unquote(found[1]))
        return found[0] if name is None else "#" + percent_encode(name, r"[/?#\[\]%&\s]")

    yield _NAME.sub(renamed, selector.path)
    for title in (new.title or "" for old, new in changed if old.title != new.title):
        value = "'{}'".format(re.sub(r"['\\]", r"\\\g<0>", title)) if re.search(r"""[\]'"]""", title) else title
        yield from (
            selector.path[: found.start()] + f"[title={value}]" + selector.path[found.end() :]
            for found in _TITLE.finditer(selector.path)
        )
    if len(wanted) == 1 and wanted[0]:
        yield wanted[0].path


def _picks(page: Page, selector: Selector, path: str, wanted: list[Block | None]) -> bool:
    with suppress(MdselError):
        picked = resolve(page, compile(path).segments)
        return picked == wanted or bool(selector.pin and wanted[0] in picked)
    return False


def _page_name(name: str, selector: Selector, holder: str, file: str, moves: Mapping[str, str]) -> str:
    is_relative = name.startswith(("./", "../"))
    if not name or not (file in moves or (is_relative and holder in moves)):
        return name
    new = moves.get(file, file)
    if is_relative:
        new = relative(new, moves.get(holder, holder))
        new = new if new.startswith("../") else f"./{new}"
    elif "/" not in name and "/" in file and posixpath.basename(new) == posixpath.basename(file) and "/" in new:
        return name  # A bare stem finds it in any folder.
    new = f"/{new}" if name.startswith("/") else new
    return percent_encode(new if selector.file else namespace_of(new), r"""[?#\[\]%&:"']""")
