"""Putting a source's name before its namespaces. A namespace is a page's name in selectors."""

from typing import NamedTuple

from mdsel_ext.model.page import Page
from mdsel_ext.text.urls import namespace_in_selector


class Renaming(NamedTuple):
    """The change from a source's own namespaces and paths to those that it has in a mix."""

    name: str
    is_published: bool

    def namespace(self, own: str) -> str:
        return f"{self.name}/{own}" if self.name else own

    def own_namespace(self, namespace: str) -> str | None:
        """Return a namespace or a file without the name, or None if it does not start with that in any letter case."""
        if not self.name:
            return namespace
        first, slash, rest = namespace.partition("/")
        return rest if slash and first.casefold() == self.name.casefold() else None

    def selector(self, own: str) -> str:
        """Return a stable selector with the name in front."""
        return namespace_in_selector(f"{self.name}/") + own if self.name else own

    def display_path(self, own: str) -> str:
        """Return a page's file for results. A published page has no path on disk, so it gets the name in front."""
        return self.namespace(own) if self.is_published and "://" not in own else own

    def page(self, own: Page) -> Page:
        """Return a page under its new name. That is the same object each time, and lasts as long as the page does."""
        if not self.name:
            return own
        known = own.derived(_renamed_copies)
        return known.get(self) or known.setdefault(self, self._renamed(own))

    def own_page(self, page: Page) -> Page:
        """Return a page with its own namespace again. Its path stays as it is shown in results."""
        own = self.own_namespace(page.namespace) or page.namespace
        return page._replace(source=page.source._replace(namespace=own)) if self.name else page

    def _renamed(self, own: Page) -> Page:
        namespace, provenance = self.namespace(own.namespace), own.provenance
        before = own.source_before_generation
        return own._replace(
            source=own.source._replace(namespace=namespace),
            source_before_generation=before and before._replace(namespace=namespace),
            provenance=provenance._replace(site=self.name, file_path=self.display_path(provenance.file_path or "")),
        )


def _renamed_copies(page: Page) -> dict[Renaming, Page]:
    return {}
