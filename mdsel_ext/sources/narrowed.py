"""Some of a source's pages."""

from collections.abc import Collection, Iterable, Iterator, Mapping

from mdsel_ext.errors import bad_argument
from mdsel_ext.model.page import Page
from mdsel_ext.selectors.lookup import Pages
from mdsel_ext.sources.protocol import Entry, PageSource
from mdsel_ext.sources.site_config import patterns

Patterns = str | Iterable[str] | None


class Narrowed(Pages):
    def __init__(self, source: PageSource, entries: Mapping[str, Entry]) -> None:
        self._source = source
        self._entries = entries

    def get(self, namespace: str, file: str | None = None) -> Page | None:
        page = self._source.get(namespace, file)
        return page if page and page.namespace in self._entries else None

    def namespaces(self) -> Collection[str]:
        return self._entries

    def stream(self) -> Iterator[Page]:
        return self._source.stream(self._entries.values())


def by_patterns(source: PageSource, include: Patterns, exclude: Patterns) -> Pages:
    """As in `.gitignore`, from the docs folder. Without any, it is the source itself."""
    included, excluded = ("\n".join([given] if isinstance(given, str) else given or ()) for given in (include, exclude))
    if not (included or excluded):
        return source
    try:
        wanted, unwanted = patterns(included or "*"), patterns(excluded)
    except ValueError as error:
        raise bad_argument(f"a pattern of pages is not valid: {error}") from None
    entries = source.entries().values()
    kept = {
        entry.namespace: entry
        for entry in entries
        if wanted.match_file(entry.file) and not unwanted.match_file(entry.file)
    }
    if entries and not kept:
        example = next(iter(entries)).file
        raise bad_argument(
            f"the patterns leave no page. They are held against paths from the docs folder, such as {example}."
        )
    return Narrowed(source, kept)
