"""What a server keeps between calls: the pages until one changes, the search index, and texts being paged."""

import json
import os
import threading
from collections import OrderedDict
from collections.abc import Callable, Collection, Iterator
from typing import Any, NamedTuple

from mdsel_ext import limits
from mdsel_ext.errors import MdselError
from mdsel_ext.excerpts.windows import Window, window
from mdsel_ext.model.page import Page
from mdsel_ext.operations import index, read, search, select
from mdsel_ext.operations.reply import Reply
from mdsel_ext.search.index import SearchIndex
from mdsel_ext.selectors.lookup import Pages, page_named, require
from mdsel_ext.selectors.syntax import compile
from mdsel_ext.sources.protocol import PageSource
from mdsel_ext.text.urls import is_page, namespace_of

_MOST_TEXTS = 16
_MOST_NOTES = 5
_NOTE_CHARACTERS = 300

Tree = list[dict[str, Any]]


class Paging(NamedTuple):
    """The arguments of `window`."""

    offset: int | None = None
    limit: int | None = None
    cursor: str | None = None
    overlap: int = 200
    context_id: str | None = None

    @property
    def is_asked_for(self) -> bool:
        return self != Paging()


class WholeText(NamedTuple):
    text: str
    notes: list[str]
    tree: Tree | None = None


class Answer(NamedTuple):
    window: Window
    notes: list[str]
    tree: Tree | None


class Failed(Exception):
    """Nothing worked. The message has the codes, the reasons and the suggestions."""


class Answers:
    """Runs an operation for each tool, and gives one window of its text."""

    def __init__(self, source: PageSource) -> None:
        self._source = source
        self._index = SearchIndex(source)
        self._texts: OrderedDict[str, WholeText] = OrderedDict()
        self._lock = threading.Lock()

    def index(self, paths: list[str], paging: Paging) -> Answer:
        def make(pages: Pages) -> WholeText:
            return self._whole(index.run(pages) if len(pages.namespaces()) == 1 else index.list_pages(pages))

        return self._answer(paths, paging, make)

    def select(self, paths: list[str], paging: Paging, **options: Any) -> Answer:
        def make(pages: Pages) -> WholeText:
            reply = select.run(pages, **options)
            matches = _results(reply)
            if len(matches) != 1:
                return self._whole(reply, "\n\n".join(map(_labelled, matches)))
            if paging.is_asked_for and matches[0]["truncated"]:
                reply = select.run(pages, **{**options, "full": True})
            match = _results(reply)[0]
            notes = [f"{match['selector']}?pin={match['pin']}, lines {match['lines'][0]}-{match['lines'][1]}."]
            if "next" in match:
                notes.append(f"Next page: {match['next']}")
            reply.warnings[:0] = notes
            return self._whole(reply)

        return self._answer(paths, paging, make)

    def read(self, paths: list[str], paging: Paging, **options: Any) -> Answer:
        def make(pages: Pages) -> WholeText:
            whole = self._whole(read.run(pages, **options))
            return whole._replace(tree=whole.tree[0]["children"]) if whole.tree and len(whole.tree) == 1 else whole

        return self._answer(paths, paging, make)

    def search(self, paths: list[str], paging: Paging, **options: Any) -> Answer:
        def make(pages: Pages) -> WholeText:
            only = list(pages.namespaces()) if paths else None
            reply = search.run(self._source, index=self._index, only=only, **options)
            return self._whole(reply, reply.text() or "No section matches.")

        return self._answer(paths, paging, make)

    def _answer(self, paths: list[str], paging: Paging, make: Callable[[Pages], WholeText]) -> Answer:
        with self._lock:
            try:
                whole = self._texts.get(paging.context_id or "")
                if whole is None:
                    self._source = self._source.refreshed()
                    whole = make(_Narrowed(self._source, paths) if paths else self._source)
                part = window(whole.text, *paging)
            except MdselError as error:
                raise Failed(_explained([error])) from None
            self._texts[part.context_id] = whole
            self._texts.move_to_end(part.context_id)
            while len(self._texts) > _MOST_TEXTS:
                self._texts.popitem(last=False)
        tree = None if whole.tree is None else _pruned(whole.tree, part.limit)
        return Answer(part, [*part.warnings, *whole.notes], tree)

    def _whole(self, reply: Reply, text: str | None = None) -> WholeText:
        errors = reply.errors + (self._source.path_errors if reply.errors else self._source.errors)
        if errors and not reply.done:
            raise Failed(_explained(errors))
        notes = [*reply.warnings, *(f"{error.code}: {error}" for error in errors), *self._source.warnings]
        tree = [_branch(result) for result in _results(reply) if "content_tree" in result]
        clipped = [note[:_NOTE_CHARACTERS] for note in notes[:_MOST_NOTES]]
        return WholeText(reply.text() if text is None else text, clipped, tree or None)


def _results(reply: Reply) -> list[dict[str, Any]]:
    data = reply.data or {}
    return data.get("matches") or data.get("results") or []


def _labelled(match: dict[str, Any]) -> str:
    text = f"<{match['selector']}>\n{match['content']}"
    return f"{text}\nNext: {match['next']}" if "next" in match else text


class _Narrowed(Pages):
    """Those of the served pages that some namespaces, files or folders name. It opens no path of its own."""

    def __init__(self, source: PageSource, paths: list[str]) -> None:
        self._source = source
        entries = source.entries()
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
                found = [(page_named(source, selector) or require(source, selector)[0].page).namespace]
            self._entries.update({namespace: entries[namespace] for namespace in found})

    def get(self, namespace: str, file: str | None = None) -> Page | None:
        page = self._source.get(namespace, file)
        return page if page and page.namespace in self._entries else None

    def namespaces(self) -> Collection[str]:
        return self._entries

    def stream(self) -> Iterator[Page]:
        return self._source.stream(self._entries.values())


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
