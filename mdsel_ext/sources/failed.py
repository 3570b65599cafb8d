"""The source of a snapshot or a URL that could not be opened. `PageSource` documents the public methods."""

from collections.abc import Callable, Iterable, Iterator, Mapping

from mdsel_ext.errors import MdselError
from mdsel_ext.model.page import Page
from mdsel_ext.sources.base import BaseSource
from mdsel_ext.sources.cache import Cache
from mdsel_ext.sources.protocol import Entry, PageSource, Revision


class FailedSource(BaseSource):
    """A source with one error and no pages. `reopen` tries to open the path again."""

    def __init__(self, error: MdselError, reopen: Callable[[], PageSource]) -> None:
        super().__init__(Cache(None))
        self.roots, self.path_errors, self.path_warnings = [], [error], []
        self._reopen = reopen

    def _identity(self) -> str:
        return ""

    def site_name(self) -> str:
        raise self.path_errors[0].with_traceback(None)

    def refreshed(self) -> PageSource:
        return self._reopen()

    def get(self, namespace: str, file: str | None = None) -> Page | None:
        raise self.path_errors[0].with_traceback(None)

    def entries(self) -> Mapping[str, Entry]:
        return {}

    def stream(self, entries: Iterable[Entry] | None = None) -> Iterator[Page]:
        return iter(())

    def revisions(self) -> Iterator[Revision]:
        return iter(())
