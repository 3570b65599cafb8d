"""Rewriting the links of embedded content so that they work from the embedding page."""

import posixpath
from typing import NamedTuple
from urllib.parse import quote, unquote

from mdsel_ext.dialects.github.anchors import anchor_of
from mdsel_ext.model.block import Block
from mdsel_ext.model.page import Page
from mdsel_ext.site.layout import Layout
from mdsel_ext.text.urls import MARKDOWN, is_image, relative


class EmbeddedLinks(NamedTuple):
    """The link rewriter for `block` of `page`, when it is embedded in `embedding_file`.

    Paths are relative to the docs folder, so one that starts with `../` is a file outside it, such as the README.
    `layout` maps files to URLs. A link's `tail` is its query and fragment. For its `syntax`, see `Layout`.
    """

    layout: Layout
    page: Page
    block: Block
    embedding_file: str

    def to_source_page(self) -> str | None:
        """Return a link to the page that the content comes from, or None if it has no known address."""
        file = self.page.file
        return self.layout.in_repository(file) if file.startswith("../") else self._to_file(file, MARKDOWN)

    def relocate(self, link: str, syntax: str) -> str:
        """Return `link` as the embedding page must write it."""
        file = self.page.file
        if file == self.embedding_file:
            return link
        if not self.layout.has_known_url(file):
            # The source page is not in the site, so its links to itself lead to the embedded copy or the repository.
            linked = (file, link) if link.startswith("#") else self.layout.file_named(link, file)
            linked_file, tail = linked or ("", "")
            if linked_file == file and tail.startswith("#"):
                return self._to_copy(unquote(tail[1:])) or (self.layout.in_repository(file) or "") + tail
        if file.startswith("../"):
            return self._relocate_from_outside(link, syntax)
        target = self.layout.target(link, file, syntax)
        if target is None or link.startswith("/"):
            return link
        if target.file is not None:
            return self._to_file(target.named, syntax) + target.tail
        return self.layout.written_as(target.url, self.embedding_file, syntax) + target.tail

    def _to_copy(self, fragment: str) -> str | None:
        """Return a `#fragment` link to an anchor's embedded copy, or None if the anchor is outside the block."""
        numbers_with_name = {number for numbers in self.page.named.get(fragment, ()) for number in numbers}
        for block in self.page.blocks[self.block.number : self.block.stop]:
            is_target_heading = block.is_section and fragment in (block.id, anchor_of(block.title or ""))
            if is_target_heading or block.number in numbers_with_name:
                return "#" + quote(block.id if is_target_heading and block.id else fragment)
        return None

    def _relocate_from_outside(self, link: str, syntax: str) -> str:
        """Rewrite a link from a file outside the docs folder.

        A file such as the README is written to be read in a repository, where every link names a file. A link into
        the docs folder leads to that page. An image is imported into the site if possible, and any other file gets
        its repository URL. If the site has no such URL, the link is left as it is.
        """
        named = self.layout.file_named(link, self.page.file)
        if named is None:
            return link
        file, tail = named
        if not file.startswith("../"):
            index_pages = (posixpath.join(file, name) for name in ("index.md", "README.md"))
            target = file if posixpath.splitext(file)[1] else next(filter(self.layout.exists, index_pages), file)
            return self._to_file(target, syntax) + tail
        if imported := is_image(file) and self.layout.import_image(file):
            return self._to_file(imported, syntax) + tail
        repository_url = self.layout.in_repository(file)
        return repository_url + tail if repository_url else link

    def _to_file(self, file: str, syntax: str) -> str:
        """Return a relative link to `file`: by its path if the host rewrites the link, and otherwise by its URL."""
        if syntax in self.layout.rules.syntaxes:
            return quote(relative(file, self.embedding_file))
        return relative(self.layout.url_from(file, self.embedding_file), self.layout.url_of(self.embedding_file))
