"""Answering tool calls, and the state that the server keeps between calls.

A long reply is divided twice. `texts.py` divides it into reply pages, such as ten search hits each. These have nothing
to do with a site's pages. This module returns one window of one reply page: a range of at most `limit` characters.
The client continues by sending back the cursor, which says where to go on, and the `context_id`, a hash of the call
and the version of its text.
"""

import json
import re
import threading
from collections import OrderedDict, deque
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

from mdsel_ext.editing.blocks.action import Action, action_from
from mdsel_ext.editing.blocks.edit import edit
from mdsel_ext.editing.outcome import Outcome
from mdsel_ext.errors import MdselError, bad_argument
from mdsel_ext.excerpts.windows import Window, window
from mdsel_ext.mcp.reading import BackgroundReader
from mdsel_ext.mcp.sites import Sites
from mdsel_ext.mcp.texts import Fields, PagedText, ToolFailure, ToolText, ToolTextWriter
from mdsel_ext.search.index import SearchIndex
from mdsel_ext.selectors.addresses import read_selector
from mdsel_ext.sources.mixed import MixedSource
from mdsel_ext.sources.protocol import PageSource
from mdsel_ext.text.hashing import digest

_CACHED_TEXTS = 16
_KEPT_EXCERPTS = 64
_PAGE_CURSOR = re.compile(r"\s*page:([0-9]{1,9})(?:,(.+))?\s*")

_Write = Callable[[ToolTextWriter], PagedText]


class Paging(NamedTuple):
    """The arguments of a tool call that choose which part of the reply to return.

    A cursor is `offset:N` if there is one reply page. If there are several, it is `page:N` or `page:N,offset:M`.
    """

    offset: int | None = None
    limit: int | None = None
    cursor: str | None = None
    context_id: str | None = None

    @property
    def reply_page(self) -> int | None:
        """The reply page's number in the cursor, from 0, or None if the cursor has none."""
        match = _PAGE_CURSOR.fullmatch(self.cursor or "")
        return int(match[1]) if match else None

    @property
    def cursor_in_page(self) -> str | None:
        """The cursor without its `page:N`."""
        match = _PAGE_CURSOR.fullmatch(self.cursor or "")
        return match[2] if match else self.cursor


class _CacheKey(NamedTuple):
    """What identifies a cached reply."""

    call: str  # The tool's name and arguments, as JSON.
    context_id: str
    # One `select` call can have two texts under the same `context_id`: one in several reply pages, and one whole.
    has_several_pages: bool


class Answer(NamedTuple):
    """One window of a tool's text, with the structured content that goes with it."""

    window: Window  # Its `has_more` and `next_cursor` also account for later reply pages.
    notes: list[str]
    cited: list[Fields]  # The matches, hits or links that are in the window.
    tree: list[Fields] | None  # The outline, if the call asked for structured content.


class Answers:
    """The implementation of the tools, independent of the MCP SDK.

    Each method runs the tool of the same name, and raises ToolFailure on an error. Between calls, an instance keeps
    the parsed pages until one changes, the search index, and the most recent texts and excerpts. Calls may run at the
    same time.
    """

    def __init__(self, source: PageSource, semantic: bool = False) -> None:
        self._source = MixedSource.around(source)
        self.search_index = SearchIndex(self._source)
        self.reader = BackgroundReader(self._source, self.search_index)
        self._semantic = semantic
        self._cache: OrderedDict[_CacheKey, PagedText] = OrderedDict()
        self._excerpts: deque[tuple[str, str]] = deque(maxlen=_KEPT_EXCERPTS)  # Parts of nodes, each with its pin.
        self._cache_lock, self._edit_lock = threading.Lock(), threading.Lock()

    def site_descriptions(self) -> list[str]:
        return Sites(self._source.refreshed()).descriptions(self.reader.site_names())

    def path_errors(self) -> list[MdselError]:
        """Return the errors of the paths that could not be opened when they were last needed."""
        return [error for member in self._source.members if member.latest for error in member.latest.path_errors]

    def index(self, paths: list[str], paging: Paging) -> Answer:
        return self._answer(["index"], paths, paging, ToolTextWriter.index, needs_all_pages=True)

    def select(self, paths: list[str], paging: Paging, full: bool = False, **options: Any) -> Answer:
        """Answer `mdsel_select`. Any paging argument asks for the whole content in windows, unless it is `page:N`."""
        is_windowed = paging != Paging() and paging.reply_page is None
        write = partial(ToolTextWriter.select, is_windowed=is_windowed, full=full, **options)
        # `full` is left out of what identifies the call, so that a client can add it and keep its `context_id`.
        answer = self._answer(["select", options], paths, paging, write)
        if len(answer.cited) == 1 and answer.window.total_chunks > 1:
            self._excerpts.append((answer.cited[0]["pin"], answer.window.content))
        return answer

    def read(self, paths: list[str], paging: Paging, **options: Any) -> Answer:
        return self._answer(["read", options], paths, paging, partial(ToolTextWriter.read, **options))

    def search(self, paths: list[str], paging: Paging, exact: bool = False, **options: Any) -> Answer:
        """Answer `mdsel_search`. An exact search never ranks by meaning."""
        options.update(exact=exact, semantic=self._semantic and not exact)
        write = partial(ToolTextWriter.search, search_index=self.search_index, **options)
        return self._answer(["search", options], paths, paging, write, needs_all_pages=True)

    def links(self, paths: list[str], paging: Paging, **options: Any) -> Answer:
        write = partial(ToolTextWriter.links, **options)
        return self._answer(["links", options], paths, paging, write, needs_all_pages=not options.get("from_"))

    def edit(self, selector: str, pin: str, dry_run: bool, **arguments: Any) -> Outcome:
        """Edit served pages. A pin is required, in `pin` or in the selector, unless the old text guards the edit.

        `arguments` are those of `action_from`.
        """
        with self._edit_lock:
            try:
                source = self._source.refreshed()
                parsed, action = read_selector(source, selector), action_from(**arguments)
                if isinstance(action, Action) and not (pin or parsed.pin):
                    raise bad_argument(
                        "This edit needs the node's pin. Get it from mdsel_select and pass it as `pin`, or use `old` "
                        "and `new`."
                    )
                pinned = parsed._replace(pin=pin.lower() or parsed.pin)
                if isinstance(action, Action):
                    action = action._replace(served=[text for own, text in list(self._excerpts) if own == pinned.pin])
                return edit(source, pinned, action, dry_run, only_served_pages=True)
            except MdselError as error:
                raise ToolFailure([error]) from None

    def _answer(
        self, request: list[Any], paths: list[str], paging: Paging, write: _Write, needs_all_pages: bool = False
    ) -> Answer:
        """Return the requested window of the text that `write` produces.

        `request` and `paths` identify the call. If it repeats a recent call with that call's `context_id`, the
        cached text is used, so a client can finish reading a text that has since been edited.
        """
        call = json.dumps([*request, paths], sort_keys=True)
        try:
            paged = self._cache.get(_CacheKey(call, paging.context_id or "", paging.reply_page is not None))
            if paged is None:
                paged = write(self._writer(paths, needs_all_pages))
            context_id = digest(f"{call} {paged.version}", 16)
            if paging.context_id not in (None, context_id):
                raise MdselError(
                    "STALE_CONTEXT",
                    f"The context_id {str(paging.context_id)[:40]} belongs to a call with other arguments, or the "
                    "text has changed. Repeat the call without context_id and cursor.",
                )
            self._remember(_CacheKey(call, context_id, paged.page_count > 1), paged)
            return _cut_window(paged, paging, context_id)
        except MdselError as error:
            raise ToolFailure([error]) from None

    def _writer(self, paths: list[str], needs_all_pages: bool) -> ToolTextWriter:
        """Return a writer for the pages as they are now. Only the sources that `paths` can mean are looked at."""
        source, notes = self._source.refreshed(), list[str]()
        source = source.only(Sites(source).members_for(paths))
        if needs_all_pages:
            source, notes = self.reader.ready(source)
        sites = Sites(source)
        return ToolTextWriter(source, sites.narrowed(paths), sites, notes)

    def _remember(self, key: _CacheKey, paged: PagedText) -> None:
        """Cache a text, and evict the least recently used one if the cache is full."""
        with self._cache_lock:
            self._cache[key] = paged
            self._cache.move_to_end(key)
            while len(self._cache) > _CACHED_TEXTS:
                self._cache.popitem(last=False)


def _cut_window(paged: PagedText, paging: Paging, context_id: str) -> Answer:
    """Return the window that `paging` asks for. The last window of a reply page has a cursor to the next one."""
    page_index = paging.reply_page or 0
    if page_index >= paged.page_count:
        raise MdselError("PAGE_OUT_OF_RANGE", "The cursor is past the end of the text. Repeat the call without it.")
    text = paged.get_page(page_index)
    shown = window(text.content, paging.offset, paging.limit, paging.cursor_in_page)
    cursor = shown.next_cursor
    if cursor and paged.page_count > 1:
        cursor = f"page:{page_index},{cursor}"
    elif page_index + 1 < paged.page_count:
        cursor = f"page:{page_index + 1}"
    if paged.page_count > 1 and shown.total_chunks == 1:
        # The reply page fits in one window, so "Part 2 of 5" counts reply pages instead of windows.
        shown = shown._replace(chunk_index=page_index + 1, total_chunks=paged.page_count)
    shown = shown._replace(has_more=cursor is not None, next_cursor=cursor, context_id=context_id)
    tree = None if text.tree is None else _prune_tree(text.tree, shown.limit)
    return Answer(shown, [*shown.warnings, *text.notes], _cited_in(text, shown), tree)


def _cited_in(text: ToolText, shown: Window) -> list[Fields]:
    """Return the citations of the results whose text overlaps the window."""
    # Each result ends where the next starts. The two 1s let an empty window at the end overlap the last result.
    ends = [*(start for start, _ in text.cited[1:]), len(text.content) + 1]
    window_end = shown.offset + max(len(shown.content), 1)
    spans = zip(text.cited, ends, strict=False)
    return [citation for (start, citation), end in spans if start < window_end and end > shown.offset]


def _prune_tree(tree: list[Fields], limit: int) -> list[Fields]:
    """Return as many entries of the tree, in document order, as fit in `limit` characters of JSON."""
    room = limit - 2  # The outer brackets count too.

    def fitting(entries: list[Fields]) -> Iterator[Fields]:
        nonlocal room
        for entry in entries:
            room -= len(json.dumps({**entry, "children": []})) + len(", ")
            if room < 0:
                return
            yield {**entry, "children": list(fitting(entry["children"]))}

    return list(fitting(tree))
