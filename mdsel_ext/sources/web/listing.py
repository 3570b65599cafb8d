"""The list of a site's pages, if it has no snapshot. A namespace is a page's name in selectors."""

from collections.abc import Mapping, Sequence
from urllib.parse import unquote

from mdsel_ext import limits
from mdsel_ext.errors import MdselError
from mdsel_ext.files import file_error
from mdsel_ext.text.urls import same_page


class PageListing:
    """The pages in one folder of a site.

    Attributes:
        files: The fingerprint of each file that the list was read from, by its path. That of a missing file is "".
        is_llms_txt: Whether the list is that of llms.txt, which may leave out some of the site's pages.
        title: The site's name, if the list has it.
        errors: The errors of the parts of the list that could not be read.
        missing: The namespaces that links lead to, but for which the host has no page.
        forbidden: The paths of the pages that robots.txt does not allow.
    """

    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.files: dict[str, str] = {}
        self.is_llms_txt = False
        self.title: str | None = None
        self.errors: list[MdselError] = []
        self.warnings: list[str] = []
        self.missing: set[str] = set()
        self.forbidden: list[str] = []
        self._paths: dict[str, str] = {}

    def paths(self) -> Mapping[str, str]:
        """Return the path of every page, by its namespace."""
        return self._paths

    def path_of(self, namespace: str) -> str | None:
        """Return the path of one page, or None if the site has no such page."""
        return self._paths.get(namespace)

    def first_of(self, namespaces: Sequence[str]) -> str | None:
        """Return the first of some namespaces that a page has, or None."""
        return next(filter(self.path_of, namespaces), None)

    def add(self, namespace: str, path: str) -> None:
        """Add a page. If two pages have the same namespace, as `a/` and `a.html` do, the second keeps its suffix."""
        known = self._paths.setdefault(namespace, path)
        if not same_page(unquote(known), unquote(path)):
            self._paths.setdefault(f"{namespace}.html" if path.endswith(".html") else f"{namespace}/index", path)


def check_page_count(count: int, url: str) -> None:
    """Raise TOO_MANY_PAGES if the site at a URL has been found to have more pages than the limit."""
    if count > limits.SITE_PAGES:
        problem = f"the site has more than the limit of {limits.SITE_PAGES:,} pages."
        raise file_error("TOO_MANY_PAGES", url, f"{problem} Pass the URL of one of its folders or versions.")
