"""Restricting a set of pages with `--include` and `--exclude`. A namespace is a page's name in selectors."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING

from mdsel_ext.errors import bad_argument
from mdsel_ext.model.page import Page
from mdsel_ext.selectors.lookup import GitHubDifferences, Pages
from mdsel_ext.site.config import patterns
from mdsel_ext.sources.protocol import Entry, PageSource
from mdsel_ext.text.urls import namespace_of

if TYPE_CHECKING:
    from mdsel_ext.selectors.old_pages import OldPage

Patterns = str | Iterable[str] | None


class FilteredPages(Pages):
    """A view of a source that has only the pages in `entries`."""

    def __init__(self, source: PageSource, entries: Mapping[str, Entry]) -> None:
        self._source = source
        self._entries = entries

    def get(self, namespace: str, file: str | None = None) -> Page | None:
        page = self._source.get(namespace, file)
        if page and page.namespace in self._entries:
            return page
        # If two sites have an `index.md`, the namespaces are longer, such as `a/docs/index`. The plain `index` still
        # finds the page if the filter has left only one of them.
        names = [name for name, entry in self._entries.items() if namespace_of(entry.file) == namespace]
        return self._source.get(names[0]) if len(names) == 1 else None

    def namespace_at(self, url: str) -> str | None:
        return self._source.namespace_at(url)

    def old_page(self, namespace: str) -> "OldPage | None":
        old = self._source.old_page(namespace)
        return old and old.seen_through(lambda page: page if page.namespace in self._entries else None)

    def maybe_for_github(self, wanted: Callable[[GitHubDifferences], bool]) -> Iterator[Page]:
        return (page for page in self._source.maybe_for_github(wanted) if page.namespace in self._entries)

    def namespaces(self) -> Collection[str]:
        return self._entries

    def stream(self) -> Iterator[Page]:
        return self._source.stream(self._entries.values())


def filter_pages(source: PageSource, include: Patterns, exclude: Patterns) -> Pages:
    """Return the pages that match `include` and do not match `exclude`, or the source itself if both are empty.

    The patterns have the syntax of `.gitignore`, and are relative to the docs folder. Raise BadArgument if one is
    invalid, or if they leave no page.
    """
    included, excluded = _one_per_line(include), _one_per_line(exclude)
    if not (included or excluded):
        return source
    try:
        wanted, unwanted = patterns(included or "*"), patterns(excluded)
    except ValueError as error:
        raise bad_argument(f"Cannot filter the pages, because {error}") from None
    entries = source.entries()
    matching = {name: entry for name, entry in entries.items() if any(map(wanted.match_file, _paths(entry)))}
    kept = {name: entry for name, entry in matching.items() if not any(map(unwanted.match_file, _paths(entry)))}
    if matching and not kept:
        raise bad_argument(f"No page matches, because {_quoted(excluded)} excludes all that remain. Exclude less.")
    if entries and not kept:
        example = next(iter(entries.values())).file
        raise bad_argument(
            f"No page matches {_quoted(included)}. Patterns are relative to the docs folder. "
            f"For example, one page's path is {example}."
        )
    return FilteredPages(source, kept)


def _paths(entry: Entry) -> list[str]:
    """Return the paths that patterns are compared with: the page's own, and that with its source's name in front."""
    return [entry.file, f"{entry.site_name}/{entry.file}"] if entry.site_name else [entry.file]


def _quoted(lines: str) -> str:
    return " or ".join(map(repr, lines.splitlines()))


def _one_per_line(given: Patterns) -> str:
    return given if isinstance(given, str) else "\n".join(given or ())
