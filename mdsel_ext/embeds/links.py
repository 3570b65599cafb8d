"""Where the links of an excerpt lead once it stands in another page."""

import posixpath
import re
from urllib.parse import quote, unquote

from mdsel_ext.model.block import Block
from mdsel_ext.model.page import Page
from mdsel_ext.site.layout import Layout
from mdsel_ext.text.urls import is_image, relative


class EmbeddedLinks:
    def __init__(self, layout: Layout, page: Page, block: Block, host: str) -> None:
        self._layout = layout
        self._page = page
        self._block = block
        self._host = host

    def to_its_page(self) -> str | None:
        file = self._page.file
        return self._layout.in_repository(file) if file.startswith("../") else self._to_file(file, raw=False)

    def relocate(self, link: str, raw: bool) -> str:
        file = self._page.file
        if file == self._host:
            return link
        if not self._layout.is_built(file):
            # There is no page to lead to, so a link to itself leads to the copy, or to the file in the repository.
            named, tail = (file, link) if link.startswith("#") else self._layout.file_named(link, file) or ("", "")
            if named == file and tail.startswith("#"):
                return self._to_copy(unquote(tail[1:])) or (self._layout.in_repository(file) or "") + tail
        if file.startswith("../"):
            return self._from_outside(link, raw)
        target = self._layout.target(link, file, raw)
        if target is None or link.startswith("/"):
            return link
        if target.file is not None:
            return self._to_file(target.file, raw) + target.tail
        return relative(target.url, self._layout.url_of(self._host)) + target.tail

    def _to_copy(self, fragment: str) -> str | None:
        named = {number for numbers in self._page.named.get(fragment, ()) for number in numbers}
        for block in self._page.blocks[self._block.number : self._block.stop]:
            is_its_heading = block.is_section and fragment in (block.id, _slug_on_github(block.title or ""))
            if is_its_heading or block.number in named:
                return "#" + quote(block.id if is_its_heading and block.id else fragment)
        return None

    def _from_outside(self, link: str, raw: bool) -> str:
        """A file such as the README is written for a repository's pages, where every link names a file."""
        named = self._layout.file_named(link, self._page.file)
        if named is None:
            return link
        file, tail = named
        if not file.startswith("../"):
            index_pages = (posixpath.join(file, name) for name in ("index.md", "README.md"))
            own = file if posixpath.splitext(file)[1] else next(filter(self._layout.exists, index_pages), file)
            return self._to_file(own, raw) + tail
        if imported := is_image(file) and self._layout.import_image(file):
            return self._to_file(imported, raw) + tail
        elsewhere = self._layout.in_repository(file)
        return elsewhere + tail if elsewhere else link

    def _to_file(self, file: str, raw: bool) -> str:
        if raw:
            return relative(self._layout.url_of(file), self._layout.url_of(self._host))
        return quote(relative(file, self._host))


def _slug_on_github(title: str) -> str:
    return re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-")
