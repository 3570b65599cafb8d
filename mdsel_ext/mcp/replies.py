"""What a server keeps between calls: the pages until one changes, the search index, and texts being paged."""

from __future__ import annotations

import json
import os
import threading
from collections import OrderedDict
from collections.abc import Callable, Collection, Iterator
from typing import Any, NamedTuple

from mdsel_ext import limits
from mdsel_ext.errors import MdselError
from mdsel_ext.excerpts.excerpt import Options
from mdsel_ext.excerpts.outline import View, title_of
from mdsel_ext.excerpts.windows import Window, window
from mdsel_ext.model.page import Page
from mdsel_ext.operations import lookups
from mdsel_ext.operations.reply import Reply
from mdsel_ext.operations.views import as_text
from mdsel_ext.search.index import SearchIndex
from mdsel_ext.selectors.lookup import Pages, page_named, require
from mdsel_ext.selectors.syntax import compile
from mdsel_ext.sources.files.source import Library
from mdsel_ext.text.urls import is_page, namespace_of

_MOST_SNAPSHOTS = 16
_MOST_NOTES = 5
_NOTE_CHARACTERS = 300

Tree = list[dict[str, Any]]


class Snapshot(NamedTuple):
    text: str
    notes: list[str]
    tree: Tree | None = None


class Answer(NamedTuple):
    window: Window
    notes: list[str]
    tree: Tree | None


class Failed(Exception):
    """Nothing worked. The message has the codes, the reasons and the suggestions."""


class Session:
    def __init__(self, open_library: Callable[[], Library]) -> None:
        self._open = open_library
        self._library = open_library()
        self._index = SearchIndex(self._library)
        self._snapshots: OrderedDict[str, Snapshot] = OrderedDict()
        self._lock = threading.Lock()

    def index(self, paths: list[str], paging: lookups.Paging) -> Answer:
        def render(pages: Pages) -> Snapshot:
            if len(pages.namespaces()) == 1:
                return self._snapshot(lookups.index(pages))
            lines = [
                f"{page.selector_of(page.blocks[0])}  {title_of(page) or ''}  ({page.blocks[0].word_count} words)"
                for page in pages.stream()
            ]
            reply = Reply("index")
            reply.done = lines
            return self._snapshot(reply, "\n".join(lines))

        return self._answer(paths, paging, render)

    def select(self, selectors: list[str], paths: list[str], options: Options, paging: lookups.Paging) -> Answer:
        def render(pages: Pages) -> Snapshot:
            reply = lookups.select(pages, selectors, options)
            matches = reply.data["matches"] if reply.data else []
            if len(matches) != 1:
                parts = [
                    f"<{match['selector']}>\n{match['content']}" + f"\nNext: {match.get('next')}" * ("next" in match)
                    for match in matches
                ]
                return self._snapshot(reply, "\n\n".join(parts))
            if paging.is_asked_for and matches[0]["truncated"]:
                reply = lookups.select(pages, selectors, options._replace(full=True))
            match = reply.data["matches"][0] if reply.data else matches[0]
            first, last = match["lines"]
            reply.warnings.insert(0, f"{match['selector']}?pin={match['pin']}, lines {first}-{last}.")
            reply.warnings[1:1] = [f"Next page: {match['next']}"] if "next" in match else []
            return self._snapshot(reply)

        return self._answer(paths, paging, render)

    def read(self, selectors: list[str], paths: list[str], view: View, paging: lookups.Paging) -> Answer:
        return self._answer(paths, paging, lambda pages: self._snapshot(lookups.read(pages, selectors, view)))

    def search(self, query: str, paths: list[str], max_results: int, view: View, paging: lookups.Paging) -> Answer:
        def render(pages: Pages) -> Snapshot:
            only = list(pages.namespaces()) if paths else None
            reply = lookups.search(self._library, self._index, query, max_results, view, only)
            return self._snapshot(reply, as_text(reply) or "No section matches.")

        return self._answer(paths, paging, render)

    def _answer(self, paths: list[str], paging: lookups.Paging, render: Callable[[Pages], Snapshot]) -> Answer:
        with self._lock:
            try:
                snapshot = self._snapshots.get(paging.context_id or "")
                if snapshot is None:
                    if self._library.watch.changed():
                        self._library = self._open()
                    snapshot = render(_Narrowed(self._library, paths) if paths else self._library)
                part = window(snapshot.text, *paging)
            except MdselError as error:
                raise Failed(_explained([error])) from None
            self._snapshots[part.context_id] = snapshot
            self._snapshots.move_to_end(part.context_id)
            while len(self._snapshots) > _MOST_SNAPSHOTS:
                self._snapshots.popitem(last=False)
        tree = None if snapshot.tree is None else _pruned(snapshot.tree, part.limit)
        return Answer(part, [*part.warnings, *snapshot.notes], tree)

    def _snapshot(self, reply: Reply, text: str | None = None) -> Snapshot:
        own = bool(reply.errors)
        reply.errors += self._library.errors if not own else self._library.discovery.errors
        if reply.errors and not reply.done:
            raise Failed(_explained(reply.errors))
        notes = [*reply.warnings, *(f"{error.code}: {error}" for error in reply.errors), *self._library.warnings]
        results = (reply.data or {}).get("matches") or (reply.data or {}).get("results") or []
        tree = [_branch(result) for result in results if "content_tree" in result]
        if len(tree) == 1 and reply.command == "read":
            tree, is_structured = tree[0]["children"], True
        else:
            is_structured = bool(tree)
        clipped = [note[:_NOTE_CHARACTERS] for note in notes[:_MOST_NOTES]]
        return Snapshot(as_text(reply) if text is None else text, clipped, tree if is_structured else None)


class _Narrowed:
    """Those of the served pages that some namespaces, files or folders name. It opens no path of its own."""

    def __init__(self, library: Library, paths: list[str]) -> None:
        self._library = library
        entries = library.discovery.entries()
        self._entries = {}
        for path in paths:
            name = namespace_of(path) if is_page(path) else path.removesuffix("::document").rstrip("/")
            full = os.path.join(os.path.abspath(path), "")
            found = [name] if name in entries else [
                namespace for namespace, entry in entries.items()
                if namespace.startswith(f"{name}/") or os.path.join(entry.path, "").startswith(full)
            ]  # fmt: skip
            if not found:
                selector = compile("document")._replace(namespace=name, text=path)
                found = [(page_named(library, selector) or require(library, selector)[0].page).namespace]
            self._entries.update({namespace: entries[namespace] for namespace in found})

    def get(self, namespace: str, file: str | None = None) -> Page | None:
        page = self._library.get(namespace, file)
        return page if page and page.namespace in self._entries else None

    def namespaces(self) -> Collection[str]:
        return self._entries

    def stream(self) -> Iterator[Page]:
        return self._library.stream(self._entries.values())


def _explained(errors: list[MdselError]) -> str:
    lines = [
        f"{error.code}: {error.message[:_NOTE_CHARACTERS]}" + "".join(f"\n  try {s}" for s in error.suggestions)
        for error in errors
    ]
    return "\n".join(lines[:_MOST_NOTES])[: limits.WINDOW_RANGE[0]]


def _branch(result: dict[str, Any]) -> dict[str, Any]:
    fields = ("selector", "type", "title", "detail", "headline")
    return {**{name: result[name] for name in fields if name in result}, "children": result["content_tree"]}


def _pruned(tree: Tree, limit: int) -> Tree:
    """As much of the tree, from the top, as fits the limit as JSON."""
    room = limit - 2

    def kept(entries: Tree) -> Iterator[dict[str, Any]]:
        nonlocal room
        for entry in entries:
            room -= len(json.dumps({**entry, "children": []})) + 2
            if room < 0:
                return
            yield {**entry, "children": list(kept(entry["children"]))}

    return list(kept(tree))
