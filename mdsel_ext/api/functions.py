"""The public functions that parse text and load sites."""

from __future__ import annotations

import copy
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from mdsel_ext import limits
from mdsel_ext.api.document import Document, Node, Queryable
from mdsel_ext.changes.check import Report, verify
from mdsel_ext.changes.diff import as_data, compare
from mdsel_ext.errors import MdselError, check_choice
from mdsel_ext.excerpts.chunks import chunks
from mdsel_ext.excerpts.outline import SEARCH_VIEW
from mdsel_ext.files import check_size
from mdsel_ext.model.page import Page
from mdsel_ext.search.index import Found, SearchIndex
from mdsel_ext.selectors.lookup import Match
from mdsel_ext.sources.cache import Cache, cache_folder
from mdsel_ext.sources.files.discovery import Entry
from mdsel_ext.sources.files.source import Library
from mdsel_ext.sources.site_config import OWN_NAMES, Site
from mdsel_ext.text.words import MODES, normal_form

if TYPE_CHECKING:
    from markdown import Markdown
    from markdown.extensions import Extension

Path = str | os.PathLike[str]


def parse(
    source: str,
    namespace: str = "doc",
    extensions: Sequence[str | Extension] | None = None,
    extension_configs: Mapping[str, Mapping[str, Any]] | None = None,
    *,
    words: str | None = None,
    docs_dir: Path | None = None,
) -> Document:
    """Parse one page, with these extensions or the default set. Embeds look for pages in `docs_dir`."""
    from markdown import Markdown

    from mdsel_ext.extension import MdselExtension
    from mdsel_ext.sources.files.extensions import DEFAULT_EXTENSIONS
    from mdsel_ext.sources.files.site_parser import Shelf

    configs = {name: dict(options) for name, options in (extension_configs or {}).items()}
    if extensions is None:
        extensions = list(DEFAULT_EXTENSIONS)
        configs = {
            name: {**DEFAULT_EXTENSIONS.get(name, {}), **configs.get(name, {})}
            for name in (*DEFAULT_EXTENSIONS, *configs)
        }
    own = {key: value for name in OWN_NAMES for key, value in configs.get(name, {}).items()}
    others = [item for item in extensions if item not in OWN_NAMES and not isinstance(item, MdselExtension)]

    def build() -> Markdown:
        try:
            # An extension object holds the state of its conversion, and one page can need several at once.
            return Markdown(extensions=copy.deepcopy(others), extension_configs=configs)
        except (ImportError, KeyError, TypeError, ValueError, AttributeError) as error:
            raise MdselError("BAD_CONFIG", f"an extension cannot be set up: {type(error).__name__}: {error}") from error

    site = Site(os.path.abspath(docs_dir or own.get("docs_dir") or "."))
    shelf = Shelf(site, words=check_choice("words", words or own.get("words", "cjk"), MODES), build=build)
    data = source.encode("utf-8", "surrogatepass")
    check_size(len(data), namespace)
    return Document(shelf.parse(Entry(normal_form(namespace), "", namespace, f"{namespace}.md", site, data)))


class Hit(NamedTuple):
    node: Node
    score: float
    snippet: str
    result: dict[str, Any]  # as `mdsel search` gives it


class Collection(Queryable, Mapping[str, Document]):
    """Namespace to Document. A page is read when it is first needed, and then kept as it was."""

    _pages: Library

    def __init__(self, library: Library) -> None:
        library.keeps_pages = True
        self._pages = library
        self._documents: dict[Page, Document] = {}

    def __repr__(self) -> str:
        return f"<Collection of {', '.join(root.shown for root in self._pages.discovery.roots)}>"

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
        """Asking reads every page."""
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

    @cached_property
    def _index(self) -> SearchIndex:
        return SearchIndex(self._pages)

    def _document(self, page: Page) -> Document:
        if page not in self._documents:
            self._documents[page] = Document(page)
        return self._documents[page]

    def _node(self, match: Match) -> Node:
        return self._document(match.page)._node(match)


def load(
    *paths: Path | Iterable[Path],
    config: Path | bool = True,
    trust: bool = False,
    cache: bool = True,
    words: str | None = None,
) -> Collection:
    """Open sites, folders and files. `config` is a config file for all of them, or False to use none.

    It raises only if none of the paths can be opened. Otherwise what failed is in `Collection.errors`.
    """
    named = [
        os.fspath(path) for item in paths or ["."] for path in ([item] if isinstance(item, str | os.PathLike) else item)
    ]
    config = config if isinstance(config, bool) else os.fspath(config)
    library = Library(named, Cache(cache_folder() if cache else None), config=config, trust=trust, words=words)
    if library.errors and not library.discovery.roots:
        raise library.errors[0]
    return Collection(library)


def diff(old: Path | Collection, new: Path | Collection, **options: Any) -> dict[str, Any]:
    """The `data` of `mdsel diff`. Paths are opened with the options of `load`. An unreadable page is an error."""
    before, after = (side if isinstance(side, Collection) else load(side, **options) for side in (old, new))
    if errors := before.errors + after.errors:
        raise errors[0]
    return as_data(compare(before._pages, after._pages))


def check(*paths: Path | Iterable[Path], selectors: Path | None = None, update: bool = False, **options: Any) -> Report:
    """Verify every embed under the paths, and every selector in the file `selectors`."""
    return verify(load(*paths, **options)._pages, os.fspath(selectors) if selectors else None, update)
