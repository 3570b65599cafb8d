"""What each tool says, before it is cut into windows."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import accumulate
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
_REPLY_OVERHEAD = 700  # the window's fields, and the way to go on
_HITS_PER_PAGE, _HITS_WITH_SNIPPETS, _MOST_HITS = 10, 5, 50

Fields = dict[str, Any]


class ToolText(NamedTuple):
    content: str
    notes: list[str]
    cited: Sequence[tuple[int, Fields]] = ()  # each match or hit, with the offset at which its text starts
    tree: list[Fields] | None = None


class PagedText(NamedTuple):
    """One text, or several pages of it. They hold on to what they were made from, and so outlive an edit."""

    pages: int
    page: Callable[[int], ToolText]
    version: str

    @classmethod
    def of(cls, *texts: ToolText) -> "PagedText":
        return cls(len(texts), texts.__getitem__, "\n".join(text.content for text in texts))


class Failed(Exception):
    """Nothing worked. The message has the codes, the reasons and the suggestions."""

    def __init__(self, errors: Sequence[MdselError]) -> None:
        lines = [
            f"{error.code}: {error.message[:_NOTE_CHARACTERS]}" + "".join(f"\n  try {s}" for s in error.suggestions)
            for error in errors[:_MOST_NOTES]
        ]
        super().__init__("\n".join(lines)[:_ERROR_CHARACTERS])


class ToolTextWriter:
    """For one call. `pages` are those of the source that it asks about."""

    def __init__(self, source: PageSource, pages: Pages, sites: Sites) -> None:
        self._source, self._pages, self._sites = source, pages, sites

    def index(self) -> PagedText:
        pages = self._pages
        count = len(pages.namespaces())
        reply = index.outline_pages(pages) if count == 1 else index.list_pages(pages, self._sites.name_of)
        unread = self._source.unreadable().intersection(pages.namespaces())
        paths = {self._source.entries()[namespace].display_path for namespace in unread}
        reply.errors += (error for error in self._source.errors if pages is self._source or error.file in paths)
        if pages is self._source or count > 1:
            page_prefixes = tuple(f"{entry.file}:" for entry in self._source.entries().values())
            reply.warnings += (warning for warning in self._source.warnings if not warning.startswith(page_prefixes))
        return PagedText.of(ToolText(reply.text(), self._notes_or_fail(reply, pages.stream() if count == 1 else ())))

    def select(self, selectors: list[str], is_windowed: bool, **options: Any) -> PagedText:
        reply = select.run(self._pages, selectors=selectors, **options)
        results = _results(reply)
        if is_windowed and len(results) == 1 and results[0]["truncated"]:
            reply = select.run(self._pages, selectors=selectors, **{**options, "full": True})
            results = _results(reply)
        notes = self._notes_or_fail(reply, (match.page for match in reply.matches))
        first_pages = list(zip(reply.matches, results, strict=True))

        def page(number: int) -> ToolText:
            if not number:
                return self._select_text(first_pages, notes, len(first_pages) > 1)
            later = [
                (match, _later_page(match, result, number, options))
                for match, result in first_pages
                if _pages_left(result) >= number
            ]
            return self._select_text(later, [], len(first_pages) > 1)

        version = " ".join(match.page.provenance.version for match in reply.matches)
        return PagedText(1 + max(map(_pages_left, results)), page, version)

    def _select_text(self, matches: list[tuple[Match, Fields]], notes: list[str], is_labelled: bool) -> ToolText:
        cited = self._citations(matches, "selector", "pin")
        results = [result for _, result in matches]
        if is_labelled:
            texts = [
                f"<{result['selector']}>\n{result['content']}\n({citation_as_text(fields)})"
                for result, fields in zip(results, cited, strict=True)
            ]
            return _join(texts, cited, notes)
        (result,) = results
        address = f"{result['selector']}?pin={result['pin']}, lines {result['lines'][0]}-{result['lines'][1]}."
        next_page = [f"{NEXT_PAGE}{result['next']}"] if "next" in result else []
        return _join([result["content"]], cited, [address, *next_page, citation_as_text(cited[0]), *notes])

    def read(self, selectors: list[str], **view: Any) -> PagedText:
        reply = read.run(self._pages, selectors=selectors, **view)
        notes = self._notes_or_fail(reply, (match.page for match in reply.matches))
        results = _results(reply)
        cited = self._citations(zip(reply.matches, results, strict=True), "selector")
        texts = (_outline_and_citation({**result, **fields}) for result, fields in zip(results, cited, strict=True))
        tree = results[0].get("content_tree") if len(results) == 1 else _combined_tree(results)
        return PagedText.of(_join(texts, cited, notes)._replace(tree=tree))

    def search(self, search_index: SearchIndex, max_results: int | None, **options: Any) -> PagedText:
        """Unless it is told how many hits to give, or what of them, it gives a few on each page."""
        most = max_results or _MOST_HITS
        reply = search.run(self._source, index=search_index, pages=self._pages, max_results=most, **options)
        results = _results(reply)
        if not results:
            unread = [f"{error.code}: {error}" for error in self._source.errors]
            return PagedText.of(ToolText("No section matches.", _clip_notes([*reply.warnings, *unread])))
        hits = self._citations(zip(reply.matches, results, strict=True), "selector", "title", "score", "snippet")

        def hits_text(numbers: range, snippets: int) -> ToolText:
            cited = [hits[n] if n < numbers.start + snippets else _without_snippet(hits[n]) for n in numbers]
            outlines = ({**_without_snippet(results[n]), **hit} for n, hit in zip(numbers, cited, strict=True))
            query_notes = search.unmatched_warnings(reply.data or {}) if numbers.start == 0 else []
            matches = [reply.matches[n] for n in numbers]
            warnings = [*BuildOnlyLines(matches).warnings(), *self._page_warnings(match.page for match in matches)]
            return _join(map(_outline_and_citation, outlines), cited, _clip_notes([*query_notes, *warnings]))

        if max_results or options["include_content"] != "none":
            return PagedText.of(hits_text(range(len(hits)), len(hits))._replace(tree=_combined_tree(results)))
        pages, start = [], 0
        while start < len(hits):
            stops = range(min(start + _HITS_PER_PAGE, len(hits)), start, -1)
            candidates = (hits_text(range(start, stop), _HITS_WITH_SNIPPETS) for stop in stops)
            fitting = (page for page in candidates if len(page.cited) == 1 or _reply_size(page) <= _SEARCH_CHARACTERS)
            pages.append(next(fitting))
            start += len(pages[-1].cited)
        return PagedText.of(*pages)

    def links(self, status: str | None, **options: Any) -> PagedText:
        reply = links.run(self._source, pages=self._pages, **options)
        found = [link for link in (reply.data or {})["links"] if status in (None, link["status"])]
        text = _join(map(links.as_text, found), found, _clip_notes(reply.warnings), "\n")
        return PagedText.of(text if found else text._replace(content="No link matches."))

    def _citations(self, results: Iterable[tuple[Match, Fields]], *names: str) -> list[Fields]:
        cited = []
        for match, result in results:
            fields = {name: result[name] for name in names}
            if site := self._sites.name_of(match.page.namespace):
                fields["site"] = site
            cited.append({**fields, **citation(match.page, match.block)})
        return cited

    def _notes_or_fail(self, reply: Reply, pages: Iterable[Page]) -> list[str]:
        for error in reply.errors:
            if error.code == "UNKNOWN_NAMESPACE" and self._pages is not self._source:
                error.message += " Only the pages in `paths` were searched."
        if reply.errors and not reply.done:
            raise Failed([*reply.errors, *(error for error in self._source.path_errors if error not in reply.errors)])
        errors = (f"{error.code}: {error}" for error in reply.errors)
        return _clip_notes([*errors, *reply.warnings, *self._page_warnings(pages)])

    def _page_warnings(self, pages: Iterable[Page]) -> list[str]:
        """What is wrong with a published site as a whole is wrong with each of its pages."""
        warnings = []
        for page in dict.fromkeys(pages):
            warnings += [warning for warning in page.all_warnings() if warning.startswith(f"{page.file}:")]
        return [*warnings, *(self._source.path_warnings[:1] if self._source.is_published else ())]


def _results(reply: Reply) -> list[Fields]:
    data = reply.data or {}
    return data.get("matches") or data.get("results") or []


def _outline_and_citation(result: Fields) -> str:
    return f"{outline_as_text(result)}\n{citation_as_text(result)}"


def _clip_notes(notes: list[str]) -> list[str]:
    return [note[:_NOTE_CHARACTERS] for note in dict.fromkeys(notes)][:_MOST_NOTES]


def _join(texts: Iterable[str], cited: list[Fields], notes: list[str], gap: str = "\n\n") -> ToolText:
    parts = list(texts)
    starts = accumulate((len(part) + len(gap) for part in parts), initial=0)
    return ToolText(gap.join(parts), notes, list(zip(starts, cited, strict=False)))


def _reply_size(text: ToolText) -> int:
    """That of the structured content, which is the larger form."""
    fields = [text.content, text.notes, [fields for _, fields in text.cited]]
    return len(json.dumps(fields, ensure_ascii=False)) + _REPLY_OVERHEAD


def _without_snippet(fields: Fields) -> Fields:
    return {name: value for name, value in fields.items() if name != "snippet"}


def _pages_left(result: Fields) -> int:
    pagination = result.get("pagination")
    return int(pagination["total_pages"] - pagination["current_page"]) if pagination else 0


def _later_page(match: Match, result: Fields, ahead: int, options: Mapping[str, Any]) -> Fields:
    selector = compile(result["next"])._replace(page=result["pagination"]["current_page"] - 1 + ahead)
    return _results(select.run(OnePage(match.page), selectors=[selector], **options))[0]


def _combined_tree(results: list[Fields]) -> list[Fields] | None:
    names = ("selector", "type", "title", "detail", "headline")
    branches = [
        {**{name: result[name] for name in names if name in result}, "children": result["content_tree"]}
        for result in results
        if "content_tree" in result
    ]
    return branches or None
