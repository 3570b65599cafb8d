"""`Collection`, the public view of many pages, and the results of searching it.

A page's namespace is its path in the docs folder without `.md`, such as "guide/install".
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple, Unpack

from mdsel_ext.api.document import Document, Node, Queryable
from mdsel_ext.errors import MdselError
from mdsel_ext.excerpts.chunks import Chunk, ChunkSize, chunks
from mdsel_ext.excerpts.outline import SEARCH_VIEW, OutlineArguments
from mdsel_ext.linking.survey import Link, list_links
from mdsel_ext.model.page import Page
from mdsel_ext.notices.pages import GitHubNotice
from mdsel_ext.search.index import HitResult, SearchIndex
from mdsel_ext.selectors.lookup import Match
from mdsel_ext.selectors.syntax import Selector
from mdsel_ext.sources.filtered import Patterns, filter_pages
from mdsel_ext.sources.protocol import PageSource
from mdsel_ext.text.words import normal_form


class Hit(NamedTuple):
    """A search result: a section, a footnote, or a page's root (the content before its first heading).

    Attributes:
        node: The node that was found.
        score: How well it matches the query. Higher is better.
        snippet: About 200 characters of its text, around the query's words.
        result: The hit as a dictionary, as `mdsel search` prints it.
    """

    node: Node
    score: float
    snippet: str
    result: HitResult


class Hits(list[Hit]):
    """The list of hits that `Collection.search` returns, best first.

    Attributes:
        unmatched_terms: The words of the query that no page contains.
        respelled: For some of those words, the similar spelling that was searched for instead.
    """

    def __init__(self, hits: Iterable[Hit], unmatched_terms: list[str], respelled: dict[str, str]) -> None:
        super().__init__(hits)
        self.unmatched_terms = unmatched_terms
        self.respelled = respelled


class Collection(Queryable, Mapping[str, Document]):
    """A read-only mapping of namespaces to documents, as `load` returns it.

    Each page is read when it is first needed and is never read again, so call `load` again to see edits. Pages that
    cannot be read are left out, and `errors` says why. Threads may share a collection.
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
        """An error for each path or page that could not be read. Accessing this reads every page."""
        self._read_all_pages()
        return self._pages.errors

    @property
    def warnings(self) -> list[str]:
        """The warnings about the paths and about all pages. Accessing this reads every page."""
        notice = GitHubNotice(Match(page, page.blocks[0]) for page in self._pages.stream())
        return [*self._pages.warnings, *notice.warnings()]

    def _read_all_pages(self) -> None:
        for _ in self._pages.stream():
            pass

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
        """Return the sections that best match a query, as `mdsel search` does.

        Args:
            query: The words to search for. No character has a special meaning.
            max_results: The most hits to return, from 1 to 150.
            exact: Search for the query as one string, ignoring case and differences in whitespace.
            semantic: Rank by meaning as well as by words. This needs the `semantic` extra, and downloads a model on
                first use.
            include: One or more `.gitignore` patterns, relative to the docs folder. Only matching pages are searched.
            exclude: Patterns of the same kind for pages to skip.
            **options: The arguments of `Node.read`, which shape each hit's `result`. Here `include_content` defaults to
                "none", and `max_content_length` to 3,000.

        Returns:
            A list of `Hit`s, best first.

        Raises:
            MdselError: An argument is outside its range or choices, `exact` and `semantic` are both set, the patterns
                match no page, or the extra or the model for `semantic` is unavailable.
        """
        outline_options = SEARCH_VIEW._replace(**options).checked()
        pages = filter_pages(self._pages, include, exclude)
        results = self._index.search(self._pages, pages, query, max_results, exact, semantic)
        hits = (
            Hit(self._node(Match(hit.page, hit.block)), hit.score, hit.snippet, hit.result(outline_options))
            for hit in results.found
        )
        return Hits(hits, results.unmatched, results.respelled)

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
        """Cut the pages into chunks for a vector store, as `mdsel chunks` does.

        A chunk is a section's own lines, without its subsections. A section that is too long is cut between blocks.

        Args:
            max_words: The most words in a chunk. The default is `MDSEL_MAX_WORDS` from the environment, or 500.
            max_tokens: The most tokens in a chunk, at least 8. It applies together with `max_words`.
            min_tokens: Join a chunk with fewer tokens to a neighbour on its page, if the two fit those limits.
            count_tokens: A function that counts the tokens in a text, to use instead of the built-in estimate.
            portable: Add to each chunk the link, footnote and abbreviation definitions that it uses, and make its links
                absolute if the site's URL is known.
            include: One or more `.gitignore` patterns, relative to the docs folder. Only matching pages are cut.
            exclude: Patterns of the same kind for pages to skip.

        Returns:
            An iterator of `Chunk` dictionaries. It reads the pages as it advances.

        Raises:
            MdselError: A limit is outside its range, or the patterns match no page. The iterator also raises this if
                some text cannot be cut to fit `max_tokens`.
        """
        size = ChunkSize.checked(max_words, max_tokens, min_tokens, count_tokens)
        pages = filter_pages(self._pages, include, exclude)
        return (chunk for page in pages.stream() for chunk in chunks(page, size, portable))

    def links(self, *, to: str | Selector | None = None, from_: str | Selector | None = None) -> list[Link]:
        """List the links, images and embeds of the pages with where each leads, as `mdsel links` does.

        Args:
            to: A selector. Keep only the links that lead to a matching node or into it.
            from_: A selector. Keep only the links that are written inside a matching node.

        Returns:
            `Link` dictionaries, ordered by file and line. External links are never fetched.

        Raises:
            SelectorNotFound: `to` or `from_` matches nothing.
            SelectorSyntaxError: `to` or `from_` is not a valid selector.
        """
        return [link.data() for link in list_links(self._pages, None, to, from_)]

    def _document(self, page: Page) -> Document:
        """Return the `Document` for a page, which is the same object each time and in every thread."""
        if page not in self._documents:
            self._documents.setdefault(page, Document(page))
        return self._documents[page]

    def _node(self, match: Match) -> Node:
        return self._document(match.page)._node(match)
