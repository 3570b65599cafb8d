"""The full text of each tool's reply. `answers.py` then cuts it to the size that the client asks for.

A "page" by itself is a page of a site. Two other things are paginated:

- An excerpt page is one piece of a long match's content, of 500 words by default.
- A reply page is one piece of a tool's reply: the next excerpt page of each match, or the next few search hits.

A citation says where a result is, with fields such as its file, lines and URL. A note is a line after the content,
such as a warning.
"""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

from mdsel_ext.errors import MdselError
from mdsel_ext.excerpts.citation import citation, citation_as_text
from mdsel_ext.excerpts.outline import outline_as_text
from mdsel_ext.mcp.sites import Sites
from mdsel_ext.model.page import Page
from mdsel_ext.notices.pages import GitHubNotice
from mdsel_ext.operations import index, links, read, search, select
from mdsel_ext.operations.build_only import BuildOnlyLines
from mdsel_ext.operations.reply import Reply
from mdsel_ext.search.index import SearchIndex
from mdsel_ext.selectors.lookup import Match, OnePage, Pages
from mdsel_ext.selectors.syntax import compile
from mdsel_ext.sources.filtered import FilteredPages
from mdsel_ext.sources.mixed import MixedSource

# The start of the note that has the selector of the next excerpt page. It is for programs, so it appears only in the
# structured content. The text tells agents to use the cursor instead.
NEXT_PAGE = "Next page: "
_MOST_NOTES = 5
_NOTE_CHARACTERS = 300
_ONE_ERROR_CHARACTERS = 600  # The size limit for each error message of a failed call.
_ALL_ERRORS_CHARACTERS = 1_000  # The size limit for the whole reply to a failed call.
_SEARCH_CHARACTERS = 6_000  # The size limit for one reply page of search hits.
_REPLY_OVERHEAD = 700  # The characters to allow for a reply's `window` and `next` fields.
_HITS_PER_PAGE, _HITS_WITH_SNIPPETS, _MOST_HITS = 10, 5, 50

Fields = dict[str, Any]  # A JSON object.


class ToolText(NamedTuple):
    """One reply page."""

    content: str
    notes: list[str]
    cited: Sequence[tuple[int, Fields]] = ()  # Each result's offset in `content`, and its citation.
    tree: list[Fields] | None = None  # The outline, if the call asked for structured content.


class PagedText(NamedTuple):
    """All the reply pages of one call. It keeps the data that it was made from, so later edits do not affect it."""

    page_count: int
    get_page: Callable[[int], ToolText]  # Returns a reply page by its index, from 0.
    version: str  # Changes whenever the content does.

    @classmethod
    def of(cls, *texts: ToolText) -> "PagedText":
        """Return a PagedText of reply pages that are already written."""
        return cls(len(texts), texts.__getitem__, "\n".join(text.content for text in texts))


class ToolFailure(Exception):
    """The error for a tool call that failed completely. Its message lists codes, reasons and suggestions."""

    def __init__(self, errors: Sequence[MdselError]) -> None:
        lines = []
        for error in errors[:_MOST_NOTES]:
            lines.append(f"{error.code}: {_cut_middle(error.message, _ONE_ERROR_CHARACTERS)}")
            lines += (f"  try {suggestion}" for suggestion in error.suggestions)
        super().__init__("\n".join(lines)[:_ALL_ERRORS_CHARACTERS])


class ToolTextWriter:
    """The writer of one tool call's reply.

    `source` has the served pages, and `pages` those in the call's `paths`. `left_out` has a note on each source that
    is not in the reply, because it is still being read.
    """

    def __init__(self, source: MixedSource, pages: Pages, sites: Sites, left_out: list[str]) -> None:
        self._source, self._pages, self._sites, self._left_out = source, pages, sites, left_out

    def index(self) -> PagedText:
        """List the pages, or the headings if there is only one page."""
        pages = self._pages
        count = len(pages.namespaces())
        is_whole_source = pages is self._source
        reply = index.outline_pages(pages) if count == 1 else index.list_pages(pages, self._sites.name_of)
        unreadable = self._source.unreadable().intersection(pages.namespaces())
        unreadable_files = {self._source.entries()[namespace].display_path for namespace in unreadable}
        reply.errors += (error for error in self._source.errors if is_whole_source or error.file in unreadable_files)
        if is_whole_source or count > 1:
            # A list of pages includes the warnings about the site, but not those about single pages.
            page_prefixes = tuple(f"{entry.file}:" for entry in self._source.entries().values())
            reply.warnings += (warning for warning in self._source.warnings if not warning.startswith(page_prefixes))
        outlined_pages = pages.stream() if count == 1 else ()
        return PagedText.of(ToolText(reply.text(), self._notes_or_fail(reply, outlined_pages)))

    def select(self, selectors: list[str], is_windowed: bool, **options: Any) -> PagedText:
        """Return the content that the selectors match. Reply page N has excerpt page N of each match that has one.

        `is_windowed` means that the client asked for a range of characters. A single match is then returned whole, so
        that the range can be anywhere in it.
        """
        reply = select.run(self._pages, selectors=selectors, **options)
        results = _results(reply)
        if is_windowed and len(results) == 1 and results[0]["truncated"]:
            reply = select.run(self._pages, selectors=selectors, **{**options, "full": True})
            results = _results(reply)
        notes = self._notes_or_fail(reply, (match.page for match in reply.matches))
        first_excerpts = list(zip(reply.matches, results, strict=True))
        is_labelled = len(first_excerpts) > 1

        def reply_page(page_index: int) -> ToolText:
            if page_index == 0:
                return self._select_text(first_excerpts, notes, is_labelled)
            later_excerpts = [
                (match, _later_excerpt_page(match, result, page_index, options))
                for match, result in first_excerpts
                if _excerpt_pages_left(result) >= page_index
            ]
            return self._select_text(later_excerpts, [], is_labelled)

        version = " ".join(match.page.provenance.version for match in reply.matches)
        page_count = 1 + max(map(_excerpt_pages_left, results))
        return PagedText(page_count, reply_page, version)

    def _select_text(self, matches: list[tuple[Match, Fields]], notes: list[str], is_labelled: bool) -> ToolText:
        """Return one reply page for `select`. `matches` pairs each match with its JSON result.

        With `is_labelled`, each match's content appears between its selector and its citation. Otherwise there is
        one match, and its selector and citation go in the notes.
        """
        cited = self._citations(matches, "selector", "pin")
        results = [result for _, result in matches]
        if is_labelled:
            texts = [
                f"<{result['selector']}>\n{result['content']}\n({citation_as_text(fields)}  pin={result['pin']})"
                for result, fields in zip(results, cited, strict=True)
            ]
            return _join(texts, cited, notes)
        (result,) = results
        address = f"{result['selector']}?pin={result['pin']}, lines {result['lines'][0]}-{result['lines'][1]}."
        next_page = [f"{NEXT_PAGE}{result['next']}"] if "next" in result else []
        return _join([result["content"]], cited, [address, *next_page, citation_as_text(cited[0]), *notes])

    def read(self, selectors: list[str], **options: Any) -> PagedText:
        """Return an outline and a citation for each match."""
        reply = read.run(self._pages, selectors=selectors, **options)
        notes = self._notes_or_fail(reply, (match.page for match in reply.matches))
        results = _results(reply)
        cited = self._citations(zip(reply.matches, results, strict=True), "selector")
        texts = (_outline_and_citation({**result, **fields}) for result, fields in zip(results, cited, strict=True))
        tree = results[0].get("content_tree") if len(results) == 1 else _combined_tree(results)
        return PagedText.of(_join(texts, cited, notes)._replace(tree=tree))

    def search(self, search_index: SearchIndex, max_results: int | None, **options: Any) -> PagedText:
        """Return the search hits, a few to a reply page, or all on one if `max_results` or `include_content` is set."""
        most = max_results or _MOST_HITS
        source, pages = self._source, self._pages
        if pages is source and self._left_out:  # The index may have older pages of the sources that are left out.
            pages = FilteredPages(source, source.entries())
        reply = search.run(source, index=search_index, pages=pages, max_results=most, **options)
        results, source_notes = _results(reply), self._source_notes()
        if not results:
            if source.errors and not source.readable():
                raise ToolFailure(source.errors)
            errors = [f"{error.code}: {error}" for error in source.errors]
            return PagedText.of(ToolText("No section matches.", _clip_notes([*source_notes, *reply.warnings, *errors])))
        hits = self._citations(zip(reply.matches, results, strict=True), "selector", "title", "score", "snippet")

        def hits_text(start: int, stop: int, snippet_count: int) -> ToolText:
            """Return a reply page with `hits[start:stop]`. Only the first `snippet_count` of them have a snippet."""
            shown = hits[start:stop]
            cited = [*shown[:snippet_count], *map(_without_snippet, shown[snippet_count:])]
            outlines = (_without_snippet(result) | hit for result, hit in zip(results[start:stop], cited, strict=True))
            query_notes = search.unmatched_warnings(reply.data or {}, options["exact"]) if start == 0 else []
            matches = reply.matches[start:stop]
            warnings = [*BuildOnlyLines(matches).warnings(), *self._page_warnings(match.page for match in matches)]
            warnings += GitHubNotice(matches).warnings()
            return _join(
                map(_outline_and_citation, outlines), cited, _clip_notes([*source_notes, *query_notes, *warnings])
            )

        if max_results or options["include_content"] != "none":
            all_hits = hits_text(0, len(hits), snippet_count=len(hits))
            return PagedText.of(all_hits._replace(tree=_combined_tree(results)))
        reply_pages, start = [], 0
        while start < len(hits):
            # Start with a full reply page, and drop hits from its end until it fits or only one is left.
            for stop in range(min(start + _HITS_PER_PAGE, len(hits)), start, -1):
                text = hits_text(start, stop, _HITS_WITH_SNIPPETS)
                if _reply_size(text) <= _SEARCH_CHARACTERS:
                    break
            reply_pages.append(text)
            start = stop
        return PagedText.of(*reply_pages)

    def links(self, status: str | None, **options: Any) -> PagedText:
        """List the links, one to a line. If `status` is set, list only the links with that status."""
        reply = links.run(self._source, pages=self._pages, **options)
        listed = (reply.data or {})["links"]
        if not listed and self._source.errors and not reply.done:
            raise ToolFailure(self._source.errors)
        found = [link for link in listed if status in (None, link["status"], link.get("unverified") and "unverified")]
        text = _join(map(links.as_text, found), found, _clip_notes([*self._source_notes(), *reply.warnings]), "\n")
        return PagedText.of(text if found else text._replace(content="No link matches."))

    def _citations(self, results: Iterable[tuple[Match, Fields]], *names: str) -> list[Fields]:
        """Return each result's fields called `names`, along with its site, file, lines, URL and word count."""
        cited = []
        for match, result in results:
            fields = {name: result[name] for name in names}
            if site := self._sites.name_of(match.page):
                fields["site"] = site
            cited.append({**fields, **citation(match.page, match.block)})
        return cited

    def _notes_or_fail(self, reply: Reply, pages: Iterable[Page]) -> list[str]:
        """Return the reply's errors and warnings as notes, followed by the warnings of `pages`.

        Raise ToolFailure instead if there are errors and nothing succeeded.
        """
        for error in reply.errors:
            if error.code == "UNKNOWN_NAMESPACE" and self._pages is not self._source:
                error.message += " Only the pages in `paths` were searched."
        if reply.errors and not reply.done:
            raise ToolFailure(
                [*reply.errors, *(error for error in self._source.path_errors if error not in reply.errors)]
            )
        errors = (f"{error.code}: {error}" for error in reply.errors)
        return _clip_notes([*self._source_notes(), *errors, *reply.warnings, *self._page_warnings(pages)])

    def _source_notes(self) -> list[str]:
        """Return a note on each snapshot or URL that the call needed, but that is missing or may be out of date."""
        return [*self._left_out, *self._source.shortfalls()]

    def _page_warnings(self, pages: Iterable[Page]) -> list[str]:
        """Return the warnings of these pages. For a snapshot or a URL, add those that apply to every result."""
        warnings, caveats = list[str](), list[str]()
        for page in dict.fromkeys(pages):
            warnings += [warning for warning in page.all_warnings() if warning.startswith(f"{page.file}:")]
            caveats += self._source.part_of(page.namespace).source.caveats()
        return [*warnings, *caveats]


def _results(reply: Reply) -> list[Fields]:
    """Return the matches or search results in a reply's data."""
    data = reply.data or {}
    return data.get("matches") or data.get("results") or []


def _outline_and_citation(result: Fields) -> str:
    return f"{outline_as_text(result)}\n{citation_as_text(result)}"


def _clip_notes(notes: list[str]) -> list[str]:
    """Drop duplicate notes, and limit the number and length of the rest."""
    return [_cut_middle(note, _NOTE_CHARACTERS) for note in dict.fromkeys(notes)][:_MOST_NOTES]


def _cut_middle(message: str, limit: int) -> str:
    """Shorten a message to `limit` characters. Keep both ends, which say what failed and what to do."""
    if len(message) <= limit:
        return message
    half = limit // 2
    return f"{message[: limit - half - 1]}…{message[-half:]}"


def _join(texts: Iterable[str], cited: list[Fields], notes: list[str], gap: str = "\n\n") -> ToolText:
    """Join texts into a ToolText. `cited` has one citation for each text."""
    parts = list(texts)
    starts = accumulate((len(part) + len(gap) for part in parts), initial=0)
    return ToolText(gap.join(parts), notes, list(zip(starts, cited, strict=False)))


def _reply_size(text: ToolText) -> int:
    """Estimate a reply's size in characters, as structured content, which is larger than the text form."""
    fields = [text.content, text.notes, [citation for _, citation in text.cited]]
    return len(json.dumps(fields, ensure_ascii=False)) + _REPLY_OVERHEAD


def _without_snippet(fields: Fields) -> Fields:
    return {name: value for name, value in fields.items() if name != "snippet"}


def _excerpt_pages_left(result: Fields) -> int:
    """Return how many excerpt pages follow the one in a `select` result, or 0 if its content is not paginated."""
    pagination = result.get("pagination")
    return int(pagination["total_pages"] - pagination["current_page"]) if pagination else 0


def _later_excerpt_page(match: Match, result: Fields, ahead: int, options: Mapping[str, Any]) -> Fields:
    """Return the `select` result for the excerpt page that comes `ahead` after the one in `result`."""
    current_index = result["pagination"]["current_page"] - 1  # `current_page` counts from 1, and `page[i]` from 0.
    selector = compile(result["next"])._replace(page=current_index + ahead)
    return _results(select.run(OnePage(match.page), selectors=[selector], **options))[0]


def _combined_tree(results: list[Fields]) -> list[Fields] | None:
    """Return one tree with a branch for each result's `content_tree`, or None if no result has one."""
    names = ("selector", "type", "title", "detail", "headline")
    branches = [
        {**{name: result[name] for name in names if name in result}, "children": result["content_tree"]}
        for result in results
        if "content_tree" in result
    ]
    return branches or None
