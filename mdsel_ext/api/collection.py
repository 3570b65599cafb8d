"""The public view of many pages: Collection and Hit."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from mdsel_ext import limits
from mdsel_ext.api.document import Document, Node, Queryable
from mdsel_ext.errors import MdselError
from mdsel_ext.excerpts.chunks import chunks
from mdsel_ext.excerpts.outline import SEARCH_VIEW
from mdsel_ext.model.page import Page
from mdsel_ext.search.index import Found, SearchIndex
from mdsel_ext.selectors.lookup import Match
from mdsel_ext.sources.protocol import PageSource
from mdsel_ext.text.words import normal_form


class Hit(NamedTuple):
    """A section that a search found."""

    node: Node
    score: float
    snippet: str
    result: dict[str, Any]  # as `mdsel search` gives it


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
        return f"<Collection of {', '.join(root.shown for root in self._pages.roots)}>"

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

    def search(self, query: str, max_results: int = 50, **options: Any) -> list[Hit]:
        """The sections that match best. The options are those of `Node.read`, for `Hit.result`."""
        view = SEARCH_VIEW._replace(**options).checked()

        def hit(found: Found) -> Hit:
            result = found.result(query, view)
            return Hit(self._node(Match(found.page, found.block)), found.score, result["snippet"], result)

        return [hit(found) for found in self._index.search(self._pages, query, max_results)]

    def chunks(self, max_words: int | None = None) -> Iterator[dict[str, Any]]:
        """What `mdsel chunks` prints, a dictionary for each line."""
        size = limits.max_words(max_words)
        return (chunk for page in self._pages.stream() for chunk in chunks(page, size))

    def _document(self, page: Page) -> Document:
        if page not in self._documents:
            self._documents.setdefault(page, Document(page))
        return self._documents[page]

    def _node(self, match: Match) -> Node:
        return self._document(match.page)._node(match)
