"""What each tool says, before it is cut into windows."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from mdsel_ext.errors import MdselError
from mdsel_ext.excerpts.citation import citation, citation_as_text
from mdsel_ext.excerpts.outline import outline_as_text
from mdsel_ext.mcp.sites import Sites
from mdsel_ext.model.page import Page
from mdsel_ext.operations import index, links, read, search, select
from mdsel_ext.operations.build_only import BuildOnlyLines
from mdsel_ext.operations.reply import Reply
from mdsel_ext.search.index import SearchIndex
from mdsel_ext.selectors.lookup import Match, OnePage, Pages
from mdsel_ext.selectors.syntax import compile
from mdsel_ext.sources.protocol import PageSource

# Programs may read this note. Agents are told of the cursor alone.
NEXT_PAGE = "Next page: "
_MOST_NOTES = 5
_NOTE_CHARACTERS = 300
_ERROR_CHARACTERS = 1_000
_SEARCH_CHARACTERS = 6_000
_AROUND_THE_HITS = 700  # the window's fields, and the way to go on
_HITS_AT_ONCE, _HITS_WITH_SNIPPETS, _MOST_HITS = 10, 5, 50

Fields = dict[str, Any]


class Text(NamedTuple):
    content: str
    notes: list[str]
    cited: Sequence[tuple[int, Fields]] = ()  # each match or hit, with the offset at which its text starts
    tree: list[Fields] | None = None


class Texts(NamedTuple):
    """One text, or several pages of it. They hold on to what they were made from, and so outlive an edit."""

    pages: int
    page: Callable[[int], Text]
    version: str

    @classmethod
    def of(cls, *texts: Text) -> "Texts":
        return cls(len(texts), texts.__getitem__, "\n".join(text.content for text in texts))


class Failed(Exception):
    """Nothing worked. The message has the codes, the reasons and the suggestions."""

    def __init__(self, errors: Sequence[MdselError]) -> None:
        lines = [
            f"{error.code}: {error.message[:_NOTE_CHARACTERS]}" + "".join(f"\n  try {s}" for s in error.suggestions)
            for error in errors[:_MOST_NOTES]
        ]
        super().__init__("\n".join(lines)[:_ERROR_CHARACTERS])


class Writer:
    """For one call. `pages` are those of the source that it asks about."""

    def __init__(self, source: PageSource, pages: Pages, sites: Sites) -> None:
        self._source, self._pages, self._sites = source, pages, sites

    def index(self) -> Texts:
        pages = self._pages
        reply = (
            index.with_headings(pages) if len(pages.namespaces()) == 1 else index.list_pages(pages, self._sites.name_of)
        )
        unread = self._source.unreadable().intersection(pages.namespaces())
        paths = {self._source.entries()[namespace].display_path for namespace in unread}
        reply.errors += (error for error in self._source.errors if pages is self._source or error.file in paths)
        if pages is self._source or len(pages.namespaces()) > 1:
            of_pages = tuple(f"{entry.file}:" for entry in self._source.entries().values())
            reply.warnings += (warning for warning in self._source.warnings if not warning.startswith(of_pages))
        only = pages.stream() if len(pages.namespaces()) == 1 else ()
        return Texts.of(Text(reply.text(), self._notes(reply, only)))

    def select(self, selectors: list[str], is_windowed: bool, **options: Any) -> Texts:
        reply = select.run(self._pages, selectors=selectors, **options)
        results = _results(reply)
        if is_windowed and len(results) == 1 and results[0]["truncated"]:
            reply = select.run(self._pages, selectors=selectors, **{**options, "full": True})
            results = _results(reply)
        notes = self._notes(reply, (match.page for match in reply.matches))
        firsts = list(zip(reply.matches, results, strict=True))

        def page(number: int) -> Text:
            if not number:
                return self._selected(firsts, notes, len(firsts) > 1)
            later = [
                (match, _later_page(match, result, number, options))
                for match, result in firsts
                if _pages_left(result) >= number
            ]
            return self._selected(later, [], len(firsts) > 1)

        version = " ".join(match.page.provenance.version for match in reply.matches)
        return Texts(1 + max(map(_pages_left, results)), page, version)

    def _selected(self, matches: list[tuple[Match, Fields]], notes: list[str], is_labelled: bool) -> Text:
        cited = [self._cited(match, result, ("selector", "pin")) for match, result in matches]
        if is_labelled:
            texts = (
                f"<{c['selector']}>\n{result['content']}\n({citation_as_text(c)})"
                for c, (_, result) in zip(cited, matches, strict=True)
            )
            return _joined(texts, cited, notes)
        ((_, result),) = matches
        own = [f"{result['selector']}?pin={result['pin']}, lines {result['lines'][0]}-{result['lines'][1]}."]
        own += [f"{NEXT_PAGE}{result['next']}"] if "next" in result else []
        return Text(result["content"], [*own, citation_as_text(cited[0]), *notes], [(0, cited[0])])

    def read(self, selectors: list[str], **view: Any) -> Texts:
        reply = read.run(self._pages, selectors=selectors, **view)
        notes = self._notes(reply, (match.page for match in reply.matches))
        results = _results(reply)
        cited = [
            self._cited(match, result, ("selector",)) for match, result in zip(reply.matches, results, strict=True)
        ]
        texts = (_as_text({**result, **fields}) for result, fields in zip(results, cited, strict=True))
        tree = results[0].get("content_tree") if len(results) == 1 else _tree(results)
        return Texts.of(_joined(texts, cited, notes)._replace(tree=tree))

    def search(self, search_index: SearchIndex, max_results: int | None, **options: Any) -> Texts:
        """Unless it is told how many hits to give, or what of them, it gives a few on each page."""
        reply = search.run(
            self._source, index=search_index, pages=self._pages, max_results=max_results or _MOST_HITS, **options
        )
        results = _results(reply)
        if not results:
            unread = [f"{error.code}: {error}" for error in self._source.errors]
            return Texts.of(Text("No section matches.", _clipped([*reply.warnings, *unread])))
        hits = [
            self._cited(match, result, ("selector", "title", "score", "snippet"))
            for match, result in zip(reply.matches, results, strict=True)
        ]

        def text(numbers: range, snippets: int) -> Text:
            shown = [hits[n] if n < numbers.start + snippets else _without_snippet(hits[n]) for n in numbers]
            texts = (_as_text({**_without_snippet(results[n]), **hit}) for n, hit in zip(numbers, shown, strict=True))
            about_the_query = search.unmatched_warnings(reply.data or {}) if numbers.start == 0 else []
            notes = [*about_the_query, *self._notes_of(reply.matches[n] for n in numbers)]
            return _joined(texts, shown, _clipped(notes))

        if max_results or options["include_content"] != "none":
            return Texts.of(text(range(len(hits)), len(hits))._replace(tree=_tree(results)))
        pages, start = [], 0
        while start < len(hits):
            stops = range(min(start + _HITS_AT_ONCE, len(hits)), start, -1)
            candidates = map(partial(text, snippets=_HITS_WITH_SNIPPETS), (range(start, stop) for stop in stops))
            pages.append(next(page for page in candidates if len(page.cited) == 1 or _size(page) <= _SEARCH_CHARACTERS))
            start += len(pages[-1].cited)
        return Texts.of(*pages)

    def links(self, status: str | None, **options: Any) -> Texts:
        reply = links.run(self._source, pages=self._pages, **options)
        found = [link for link in (reply.data or {})["links"] if status in (None, link["status"])]
        text = _joined(map(links.as_text, found), found, _clipped(reply.warnings), "\n")
        return Texts.of(text if found else text._replace(content="No link matches."))

    def _cited(self, match: Match, result: Mapping[str, Any], names: Sequence[str]) -> Fields:
        site = self._sites.name_of(match.page.namespace)
        own = {name: result[name] for name in names}
        return {**own, **({"site": site} if site else {}), **citation(match.page, match.block)}

    def _notes(self, reply: Reply, pages: Iterable[Page]) -> list[str]:
        for error in reply.errors:
            if error.code == "UNKNOWN_NAMESPACE" and self._pages is not self._source:
                error.message += " Only `paths` were looked in."
        if reply.errors and not reply.done:
            raise Failed([*reply.errors, *(error for error in self._source.path_errors if error not in reply.errors)])
        errors = (f"{error.code}: {error}" for error in reply.errors)
        return _clipped([*errors, *reply.warnings, *self._warnings_of(pages)])

    def _notes_of(self, matches: Iterable[Match]) -> list[str]:
        build_only, pages = BuildOnlyLines(), []
        for match in matches:
            build_only.note(match.page, match.block)
            pages.append(match.page)
        return [*build_only.warnings(), *self._warnings_of(pages)]

    def _warnings_of(self, pages: Iterable[Page]) -> list[str]:
        """What is wrong with a published site as a whole is wrong with each of its pages."""
        own = (
            warning
            for page in dict.fromkeys(pages)
            for warning in page.all_warnings()
            if warning.startswith(f"{page.file}:")
        )
        return [*own, *(self._source.path_warnings[:1] if self._source.is_published else ())]


def _results(reply: Reply) -> list[Fields]:
    data = reply.data or {}
    return data.get("matches") or data.get("results") or []


def _as_text(result: Fields) -> str:
    return f"{outline_as_text(result)}\n{citation_as_text(result)}"


def _clipped(notes: list[str]) -> list[str]:
    return [note[:_NOTE_CHARACTERS] for note in dict.fromkeys(notes)][:_MOST_NOTES]


def _joined(texts: Iterable[str], cited: list[Fields], notes: list[str], gap: str = "\n\n") -> Text:
    parts, starts, length = [], [], 0
    for text in texts:
        parts.append(text)
        starts.append(length)
        length += len(text) + len(gap)
    return Text(gap.join(parts), notes, list(zip(starts, cited, strict=True)))


def _size(text: Text) -> int:
    """That of the structured content, which is the larger form."""
    fields = [text.content, text.notes, [fields for _, fields in text.cited]]
    return len(json.dumps(fields, ensure_ascii=False)) + _AROUND_THE_HITS


def _without_snippet(fields: Fields) -> Fields:
    return {name: value for name, value in fields.items() if name != "snippet"}


def _pages_left(result: Fields) -> int:
    pagination = result.get("pagination")
    return int(pagination["total_pages"] - pagination["current_page"]) if pagination else 0


def _later_page(match: Match, result: Fields, ahead: int, options: Mapping[str, Any]) -> Fields:
    selector = compile(result["next"])._replace(page=result["pagination"]["current_page"] - 1 + ahead)
    return _results(select.run(OnePage(match.page), selectors=[selector], **options))[0]


def _tree(results: list[Fields]) -> list[Fields] | None:
    names = ("selector", "type", "title", "detail", "headline")
    branches = [
        {**{name: result[name] for name in names if name in result}, "children": result["content_tree"]}
        for result in results
        if "content_tree" in result
    ]
    return branches or None
