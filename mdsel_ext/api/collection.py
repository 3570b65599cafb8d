"""The public view of many pages: Collection and Hit."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple, Unpack

from mdsel_ext.api.document import Document, Node, Queryable
from mdsel_ext.errors import MdselError
from mdsel_ext.excerpts.chunks import Chunk, ChunkSize, chunks
from mdsel_ext.excerpts.outline import SEARCH_VIEW, OutlineArguments
from mdsel_ext.linking.survey import Link, LinkSurvey
from mdsel_ext.model.page import Page
from mdsel_ext.search.index import HitResult, SearchIndex, SearchRequest
from mdsel_ext.selectors.lookup import Match
from mdsel_ext.selectors.syntax import Selector
from mdsel_ext.sources.narrowed import Patterns, by_patterns
from mdsel_ext.sources.protocol import PageSource
from mdsel_ext.text.words import normal_form


class Hit(NamedTuple):
    """A section that a search found."""

    node: Node
    score: float
    snippet: str
    result: HitResult  # as `mdsel search` gives it


class Hits(list[Hit]):
    """The best first. `unmatched_terms` are the query's words that no page has, and `respelled` what was tried."""

    def __init__(self, hits: Iterable[Hit], unmatched_terms: list[str], respelled: dict[str, str]) -> None:
        super().__init__(hits)
        self.unmatched_terms = unmatched_terms
        self.respelled = respelled


class Collection(Queryable, Mapping[str, Document]):
    """Namespace to Document. A page is read when it is first needed, and then kept as it was.

    Threads may share it.
    """

    _pages: PageSource

    def __init__(self, source: PageSource) -> None:
        source.keep_pages()
        self._pages = source
        self._documents: dict[Page, Document] = {}
        self._index = SearchIndex(source)

    def __repr__(self) -> str:
        return f"<Collection of {', '.join(root.display_path for root in self._pages.roots)}>"

    def __getitem__(self, namespace: str) -> Document:
        page = self._pages.get(normal_form(namespace)) if isinstance(namespace, str) else None
        if page is None:
            raise KeyError(namespace)
        return self._document(page)

    def __contains__(self, namespace: object) -> bool:
        try:
            return super().__contains__(namespace)
        except MdselError:
            return False

    def __iter__(self) -> Iterator[str]:
        return iter([page.namespace for page in self._pages.stream()])

    def __len__(self) -> int:
        return sum(1 for _ in self)

    @property
    def errors(self) -> list[MdselError]:
        """Why a path or a page is missing from the collection. Asking reads every page."""
        len(self)
        return self._pages.errors

    @property
    def warnings(self) -> list[str]:
        """Those of the paths and of all pages. Asking reads every page."""
        len(self)
        return self._pages.warnings

    def search(
        self,
        query: str,
        max_results: int = 50,
        *,
        exact: bool = False,
        semantic: bool = False,
        include: Patterns = None,
        exclude: Patterns = None,
        **options: Unpack[OutlineArguments],
    ) -> Hits:
        """The sections that answer best, as `mdsel search` finds them. `options` are those of `Node.read`."""
        view = SEARCH_VIEW._replace(**options).checked()
        pages = by_patterns(self._pages, include, exclude)
        only = None if pages is self._pages else pages.namespaces()
        request = SearchRequest(query, max_results, exact, semantic, only)
        found, unmatched, respelled = self._index.search(self._pages, request)
        hits = (Hit(self._node(Match(hit.page, hit.block)), hit.score, hit.snippet, hit.result(view)) for hit in found)
        return Hits(hits, unmatched, respelled)

    def chunks(
        self,
        max_words: int | None = None,
        *,
        max_tokens: int | None = None,
        min_tokens: int | None = None,
        count_tokens: Callable[[str], int] | None = None,
        portable: bool = False,
        include: Patterns = None,
        exclude: Patterns = None,
    ) -> Iterator[Chunk]:
        """What `mdsel chunks` prints, a dictionary for each line. `count_tokens` takes the place of the estimate."""
        size = ChunkSize.checked(max_words, max_tokens, min_tokens, count_tokens)
        pages = by_patterns(self._pages, include, exclude)
        return (chunk for page in pages.stream() for chunk in chunks(page, size, portable))

    def links(self, *, to: str | Selector | None = None, from_: str | Selector | None = None) -> list[Link]:
        """The `links` of `mdsel links`: those that lead into the node `to`, and that stand in the node `from_`."""
        return [link.data() for link in LinkSurvey(self._pages).links(None, to, from_)]

    def _document(self, page: Page) -> Document:
        if page not in self._documents:
            self._documents.setdefault(page, Document(page))
        return self._documents[page]

    def _node(self, match: Match) -> Node:
        return self._document(match.page)._node(match)
