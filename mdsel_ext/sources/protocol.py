"""What the operations ask of any source of pages."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import NamedTuple, Protocol

from mdsel_ext.errors import MdselError
from mdsel_ext.model.page import Page
from mdsel_ext.model.source import Source
from mdsel_ext.selectors.lookup import Pages
from mdsel_ext.site.config import SiteConfig


class Entry(NamedTuple):
    """A page that has not been read yet."""

    namespace: str
    path: str
    display_path: str  # the path as the user would write it
    file: str  # relative to the site's docs folder
    site: SiteConfig
    data: bytes | None = None  # its text, if that is not in the file at `path`
    prepared: str | None = None  # Its Markdown after a host's plugins have changed it.


class Root(NamedTuple):
    """A path that the user named, and that could be opened."""

    path: str
    display_path: str
    site: SiteConfig
    page: Entry | None = None  # if it is one page
    is_published: bool = False  # whether it is a snapshot or a URL
    is_project: bool = False  # whether it is a whole project, and not just a folder of its pages


class Revision(NamedTuple):
    """A page's version, which costs less to get than the page."""

    namespace: str
    version: str
    open: Callable[[], Page]


class PageSource(Pages, Protocol):
    """Any thread may call any of this. A page that cannot be read is an error of `get`, and missing from streams."""

    roots: list[Root]
    path_errors: list[MdselError]
    path_warnings: list[str]

    @property
    def errors(self) -> list[MdselError]:
        """Those of the paths, and of the pages read so far."""

    @property
    def warnings(self) -> list[str]:
        """Those of the paths, and of the pages read so far."""

    def entries(self) -> Mapping[str, Entry]:
        """By namespace."""

    def stream(self, entries: Iterable[Entry] | None = None) -> Iterator[Page]: ...

    def revisions(self) -> Iterator[Revision]: ...

    def page_at(self, site: SiteConfig, file: str) -> Page | None:
        """A page of a site by its path from the docs folder, though it be none of the entries."""

    def parse_edited(self, entry: Entry, source: Source) -> Page:
        """The page of a source that was made from this one's, by the rules of its site."""

    def unreadable(self) -> set[str]:
        """The namespaces of the pages that have failed so far."""

    def keep_pages(self) -> None:
        """From now on, hold on to what is streamed. Otherwise only the pages that `get` gave stay in memory."""

    def index_path(self, kind: str) -> str | None:
        """Where an index of these pages can be kept between runs, if anywhere."""

    def refreshed(self) -> "PageSource":
        """This source if nothing that it has read has changed, and otherwise a new one."""

    @property
    def is_published(self) -> bool:
        """Whether the pages are those of a snapshot or a URL."""
        return any(root.is_published for root in self.roots)

    def namespaces(self) -> Collection[str]:
        return self.entries()

    def readable(self) -> list[str]:
        unreadable = self.unreadable()
        return [namespace for namespace in self.entries() if namespace not in unreadable]
