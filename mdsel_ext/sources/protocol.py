"""The interface that commands use to read pages, whether from Markdown files, a snapshot or a URL.

A source is such a set of pages. It is unrelated to the class `Source`, which holds the Markdown lines of one page.
A namespace is a page's name in selectors: `docs/guide/install.md` has the namespace `guide/install`.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import NamedTuple, Protocol

from mdsel_ext.disk import DISK, Disk
from mdsel_ext.errors import MdselError
from mdsel_ext.model.page import Page
from mdsel_ext.selectors.lookup import Pages
from mdsel_ext.site.config import SiteConfig
from mdsel_ext.sources.renaming import Renaming


class Entry(NamedTuple):
    """The name and location of a page, which are known without reading it."""

    namespace: str
    path: str
    display_path: str  # The path as the user would write it.
    file: str  # The path relative to the site's docs folder.
    site: SiteConfig
    data: bytes | None = None  # The page's content, if it is not to be read from `path`.
    prepared: str | None = None  # The page's Markdown after the plugins of a running build have changed it.
    is_compared: bool = False  # Whether to compare the page with GitHub's reading. See `files/readings.py`.
    site_name: str = ""  # The name of the page's source, if its namespace starts with one.


def as_on_github(entry: Entry) -> Entry:
    """Return the entry for GitHub's reading of a page's text. Its links cannot be followed, as its file is the same."""
    return entry._replace(site=entry.site._replace(is_repository=True), is_compared=False)


class Root(NamedTuple):
    """A path that the user passed and that could be opened."""

    path: str
    display_path: str
    site: SiteConfig
    page: Entry | None = None  # The page, if the path is a single page.
    is_published: bool = False  # Whether the path is a snapshot or a URL.
    is_project: bool = False  # Whether the user passed a whole project, and not just a folder of its pages.
    with_other_files: bool = False  # Whether the project's Markdown files outside the docs folder are pages too.


class Revision(NamedTuple):
    """A page's version and a function that loads the page, so that a caller can skip pages that have not changed."""

    namespace: str
    version: str  # An opaque value that changes whenever the page does.
    open: Callable[[], Page]


class SourcePart(NamedTuple):
    """One of the sources in a mix, and how its pages are named there. Links and changes stay within a part."""

    source: "PageSource"
    renaming: Renaming


class PageSource(Pages, Protocol):
    """A set of pages that are read on demand. All members may be used from any thread.

    If a page cannot be read, `get` raises its error, and streams skip the page.
    """

    roots: list[Root]
    disk: Disk = DISK  # Where the site's other files are looked for.
    path_errors: list[MdselError]  # The errors from opening the paths and listing their pages.
    path_warnings: list[str]  # The warnings from opening the paths and listing their pages.

    @property
    def errors(self) -> list[MdselError]:
        """The errors of the paths, and of the pages that have been read so far."""

    @property
    def warnings(self) -> list[str]:
        """The warnings about the paths, and about the pages that have been read so far."""

    def entries(self) -> Mapping[str, Entry]:
        """Return the entry of every page, by namespace."""

    def stream(self, entries: Iterable[Entry] | None = None) -> Iterator[Page]:
        """Yield the readable pages of `entries` in order, or all readable pages by default."""

    def revisions(self) -> Iterator[Revision]:
        """Yield the revision of each page, and skip the pages that are found to be unreadable."""

    def page_at(self, site: SiteConfig, file: str) -> Page | None:
        """Return a site's page by its path relative to the docs folder, even if it is not one of the entries."""
        return None

    def unreadable(self) -> set[str]:
        """Return the namespaces of the pages that have failed to load so far."""

    def keep_pages(self) -> None:
        """Keep streamed pages in memory from now on. By default, only pages that are requested singly are kept."""

    def index_path(self, kind: str) -> str | None:
        """Return the file in which to cache a search index of this `kind` for these pages, or None without a cache."""

    def refreshed(self) -> "PageSource":
        """Return this source if nothing that it has read has changed, and otherwise a new one."""

    @property
    def is_published(self) -> bool:
        """Whether the pages come from a snapshot or a URL."""
        return any(root.is_published for root in self.roots)

    def caveats(self) -> list[str]:
        """Return the warnings that apply to every result, such as that the Markdown was made from HTML."""
        return []

    def shortfalls(self) -> list[str]:
        """Return the warnings that say that some pages are left out, or may be out of date."""
        return []

    def site_name(self) -> str:
        """Return the name that a snapshot or a URL has if the user gives it none. This may raise MdselError."""
        return ""

    def parts(self) -> list[SourcePart]:
        """Return the sources that this one is a mix of, or else just this one."""
        return [SourcePart(self, Renaming("", self.is_published))]

    def local_parts(self) -> list[SourcePart]:
        """Return the parts that are files on disk, without opening any other."""
        return [] if self.is_published else self.parts()

    def part_of(self, namespace: str) -> SourcePart:
        """Return the part that a namespace belongs to."""
        return self.parts()[0]

    def covers(self, namespace: str) -> bool:
        """Return False if a namespace belongs to a part that was left out of this source for now."""
        return True

    def entry_at(self, path: str) -> Entry | None:
        """Return the entry of the file that has this full path, or None if it is not one of the pages."""
        return None

    def configured_sites(self) -> list[SiteConfig]:
        """Return the sites whose configs have been read: those of the pages, and those around the paths."""
        return []

    def namespaces(self) -> Collection[str]:
        return self.entries()

    def readable(self) -> list[str]:
        """Return the namespaces of the pages that have not failed to load so far."""
        unreadable = self.unreadable()
        return [namespace for namespace in self.entries() if namespace not in unreadable]
