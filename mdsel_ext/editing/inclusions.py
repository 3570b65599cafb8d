"""Finding which files a site's pages include, as snippets or through the tags of include-markdown."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache, cached_property
from typing import NamedTuple

from mdsel_ext.disk import DISK, Disk
from mdsel_ext.editing.text_file import TextFile
from mdsel_ext.errors import MdselError
from mdsel_ext.site.config import SiteConfig
from mdsel_ext.site.includes import Include, has_include_tags, includes_in
from mdsel_ext.site.snippets import SnippetLine, SnippetSearch, appended_names, snippet_lines, snippet_options
from mdsel_ext.site.snippets import snippet_search as search_from
from mdsel_ext.sources.protocol import Entry


class SnippetUse(NamedTuple):
    """A line that includes a snippet, and the file that it finds."""

    written_in: str  # The full path of the file that has the line.
    line: SnippetLine
    search: SnippetSearch
    folder: str  # The folder that the snippet's name is relative to.
    path: str


class TagUse(NamedTuple):
    """A path in an include tag, and the files that it finds."""

    page: str  # The page that it is expanded in, relative to the docs folder.
    written_in: str  # The full path of the file that has the tag.
    include: Include
    paths: list[str]
    # Whether the included links are relative to their own file. If not, they are relative to the page.
    rewrites_links: bool


class Inclusions:
    """The includes of one site, at any depth. Files outside the project are not looked into."""

    def __init__(self, site: SiteConfig, pages: Iterable[Entry], disk: Disk = DISK) -> None:
        self._site, self._pages, self._disk = site, pages, disk
        self._has_snippets = snippet_options(site) is not None
        self._snippets_in = cache(self._find_snippets)
        self._tags_in = cache(self._find_tags)

    def snippets_of(self, page_path: str) -> Iterator[SnippetUse]:
        """Yield each line that includes a snippet in a page, whether the page or one of its snippets has the line."""
        if self._has_snippets:
            search = search_from(self._site, os.path.dirname(page_path))
            paths = list(dict.fromkeys([page_path, *self._appended(search)]))
            seen = set(paths)
            for path in paths:  # The list grows as snippets are found.
                for use in self._snippets_in(path, search):
                    yield use
                    if use.path not in seen:
                        seen.add(use.path)
                        paths.append(use.path)

    def snippet_files(self, page_path: str) -> list[str]:
        """Return the full paths of all of a page's snippets."""
        appended = self._appended(search_from(self._site, os.path.dirname(page_path))) if self._has_snippets else []
        return list(dict.fromkeys([*(use.path for use in self.snippets_of(page_path)), *appended]))

    @cached_property
    def tags(self) -> list[TagUse]:
        """The paths in the tags of all pages, and of the files that those include."""
        uses = []
        for page in self._pages if has_include_tags(self._site) else ():
            waiting, seen = [(page.path, True)], {page.path}
            while waiting:
                path, has_rewritten_links = waiting.pop()
                for include, paths in self._tags_in(path):
                    rewrites_links = include.rewrites_links and has_rewritten_links
                    uses.append(TagUse(page.file, path, include, paths, rewrites_links))
                    nested = [] if include.is_exclusion else [path for path in paths if path not in seen]
                    seen.update(nested)
                    waiting += ((path, rewrites_links) for path in nested)
        return uses

    def _appended(self, search: SnippetSearch) -> list[str]:
        found = (search.find(name, self._disk) for name in appended_names(self._site))
        return [path for _, path in filter(None, found)]

    def _find_snippets(self, path: str, search: SnippetSearch) -> list[SnippetUse]:
        file = self.read(path)
        found = ((line, search.find(line.name, self._disk)) for line in snippet_lines(file.lines if file else ()))
        return [SnippetUse(path, line, search, *place) for line, place in found if place]

    def _find_tags(self, path: str) -> list[tuple[Include, list[str]]]:
        file = self.read(path)
        includes = includes_in(file.text, self._site) if file else ()
        return [(include, include.files(path, self._site)) for include in includes]

    def read(self, path: str) -> TextFile | None:
        """Return a file of the project, or None if it is elsewhere or cannot be read as UTF-8 text."""
        with suppress(MdselError):
            return (
                TextFile(path, path, self._disk.read(path, path))
                if self._disk.is_inside(path, self._site.root)
                else None
            )
        return None
