"""Following the links in docstrings, which are relative to the pages that show them with a line `::: a.module`."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import PurePath

from mdsel_ext.editing.mentions.search import Mention
from mdsel_ext.editing.verify.sites import SiteVersions
from mdsel_ext.linking.targets import BROKEN
from mdsel_ext.model.page import Page
from mdsel_ext.text.urls import MARKDOWN

_DIRECTIVE = re.compile(r"[>\s#]*::: *([\w.]*)")
_LINK_TO_PAGE = re.compile(r"\]\(([\w.][^\s():#]{0,500}\.md)[^\s()]{0,500}\)")


def docstring_lines(page: Page) -> Iterator[tuple[int, str]]:
    """Yield the index of each source line that shows docstrings, and the dotted name on it."""
    return ((index, match[1]) for index in page.directives if (match := _DIRECTIVE.match(page.source.lines[index])))


class Docstrings:
    """Which pages show the docstrings of which Python files. This is a guess, from the files' paths."""

    def __init__(self, sites: SiteVersions) -> None:
        self._sites = sites
        # The pages, by the parts of a dotted name. A package may export a name from any file below it.
        self._by_module: dict[tuple[str, ...], set[str]] = defaultdict(set)
        self._by_package: dict[tuple[str, ...], set[str]] = defaultdict(set)

    def add(self, page: Page) -> None:
        for _, name in docstring_lines(page):
            parts = tuple(name.split("."))
            for length in range(1, len(parts) + 1):
                self._by_module[parts[:length]].add(page.file)
            for package in (parts, parts[:-1]):
                self._by_package[package].add(page.file)

    def judged(self, path: str, text: str, mentions: list[Mention]) -> list[Mention]:
        """Correct a file's mentions: add the links that the change's move breaks, and drop those that it does not."""
        sites, found = self._sites, {mention.offset: mention for mention in mentions}
        pages = sorted(self._pages_showing(path)) if sites.change.move and path.endswith((".py", ".pyi")) else []
        for link in _LINK_TO_PAGE.finditer(text) if pages else ():
            still_works = {}
            for page in pages:
                old_origin, new_origin = sites.origins(page)
                old = sites.old_resolver.follow(old_origin, link[1], MARKDOWN)
                if old.status != BROKEN and old.file:
                    new = sites.new_resolver.follow(new_origin, link[1], MARKDOWN)
                    still_works[page] = new.status != BROKEN and new.file == sites.new_file(old.file)
            if broken_in := [sites.new_file(page) for page, works in still_works.items() if not works]:
                problem = f"The link {link[0][2:-1]} is broken by this change, if {broken_in[0]} shows this docstring."
                found[link.start(1)] = Mention(link.start(1), link[0][2:-1], problem)
            elif still_works:
                found.pop(link.start(1), None)
        return list(found.values())

    def _pages_showing(self, path: str) -> set[str]:
        parts, pages = PurePath(path).with_suffix("").parts, set[str]()
        for start in range(len(parts)):
            pages.update(self._by_module.get(parts[start:], ()))
            for stop in range(start + 1, len(parts)):
                pages.update(self._by_package.get(parts[start:stop], ()))
        return pages
