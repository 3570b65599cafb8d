"""The base class of the sources that read pages themselves. `PageSource` documents its public members."""

from abc import abstractmethod
from collections.abc import Iterable
from threading import RLock

from mdsel_ext.errors import MdselError
from mdsel_ext.model.page import Page
from mdsel_ext.sources.cache import Cache, index_path
from mdsel_ext.sources.protocol import PageSource


class BaseSource(PageSource):
    """The bookkeeping of a source: its errors, its warnings and the pages that it keeps in memory."""

    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self._lock = RLock()
        self._kept: dict[str, Page] = {}  # The pages that stay in memory, by namespace.
        self._keeps_pages = False  # Whether streamed pages are kept too.
        self._failed: dict[str, MdselError] = {}  # The error of each page that could not be read, by namespace.
        self._page_warnings: dict[str, None] = {}  # The warnings of the pages read so far, as an ordered set.

    @abstractmethod
    def _identity(self) -> str:
        """Return a text that distinguishes this source from others that share the cache folder."""

    @property
    def errors(self) -> list[MdselError]:
        # One mistake in a config can make every page fail with the same message, so each message is kept once.
        return list({error.message: error for error in [*self.path_errors, *self._failed.values()]}.values())

    @property
    def warnings(self) -> list[str]:
        return [*self.path_warnings, *self._page_warnings]

    def retract_warnings(self, warnings: Iterable[str]) -> None:
        """Forget some of the pages' warnings, because a change has removed their cause."""
        for warning in warnings:
            self._page_warnings.pop(warning, None)

    def unreadable(self) -> set[str]:
        return set(self._failed)

    def keep_pages(self) -> None:
        self._keeps_pages = True

    def index_path(self, kind: str) -> str | None:
        return index_path(self._cache, self._identity(), kind)
