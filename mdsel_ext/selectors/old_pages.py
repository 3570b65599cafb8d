"""What a set of pages knows about a page that has redirects. A namespace is a page's name in selectors."""

from collections.abc import Callable
from typing import NamedTuple

from mdsel_ext.model.page import Page
from mdsel_ext.site.redirects import Redirects
from mdsel_ext.text.urls import namespace_of


class OldPage(NamedTuple):
    """A page that is redirected as a whole, or of which some anchors are. It need not exist any longer."""

    file: str  # Its path from the docs folder.
    redirects: Redirects  # All those of its site.
    page_at: Callable[[str], Page | None]  # This returns a page of that site, given its path from the docs folder.
    is_exact: bool = True  # False if it was found by a short name, such as `install` for `guide/install`.
    url: str | None = None  # The absolute URL that it had, if that is known.

    @classmethod
    def named(cls, namespace: str, redirects: Redirects, page_at: Callable[[str], Page | None]) -> "OldPage | None":
        """Return the page with this namespace, or else the only redirected page that has it as its last component."""
        files = [*redirects.pages, *redirects.anchor_files]
        if exact := next((file for file in files if namespace_of(file) == namespace), None):
            return cls(exact, redirects, page_at)
        same_stem = [file for file in redirects.pages if namespace_of(file).rpartition("/")[2] == namespace]
        return cls(same_stem[0], redirects, page_at, is_exact=False) if len(same_stem) == 1 else None

    @property
    def is_moved(self) -> bool:
        """Whether the whole page is redirected."""
        return self.file in self.redirects.pages

    def seen_through(self, view: Callable[[Page], Page | None]) -> "OldPage":
        """Return this for a set of pages that renames or leaves out some of its site's."""
        return self._replace(page_at=lambda file: (page := self.page_at(file)) and view(page))
