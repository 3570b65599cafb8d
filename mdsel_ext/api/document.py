"""The public view of a page: Document and Node."""

from __future__ import annotations

import logging
from collections.abc import Iterator
from functools import cached_property
from threading import RLock
from typing import Any, Unpack
from xml.etree.ElementTree import Element

from mdsel_ext.errors import SelectorNotFound
from mdsel_ext.excerpts.excerpt import Boundary, Excerpt, ExcerptFormat, ExcerptOptions, excerpt, require_page
from mdsel_ext.excerpts.facts import attributes_of, code_of, url_of
from mdsel_ext.excerpts.outline import ContentMode, Outline, OutlineArguments, OutlineOptions, outline
from mdsel_ext.model.block import Block, Part, SectionBody
from mdsel_ext.model.page import Page
from mdsel_ext.selectors.addresses import read_selector
from mdsel_ext.selectors.elements import AnnotatedTree, describe_parts, without_heading
from mdsel_ext.selectors.lookup import Match, OnePage, Pages, find, moved_notice, require
from mdsel_ext.selectors.pins import pin_of
from mdsel_ext.selectors.syntax import Selector
from mdsel_ext.text.front_matter import read_header

log = logging.getLogger("mdsel_ext")
log.addHandler(logging.NullHandler())
# All threads must get the same elements.
_tree_lock = RLock()


class Selectable:
    """Selecting, for documents, nodes and collections alike."""

    _pages: Pages
    _scope: Block | None = None

    def _node(self, match: Match) -> Node:
        raise NotImplementedError

    def select(self, selector: str | Selector) -> list[Node]:
        """The nodes that match, in source order; none for any miss."""
        try:
            compiled = read_selector(self._pages, selector)
        except SelectorNotFound:
            return []
        matches = find(self._pages, compiled, self._scope)
        return self._nodes(compiled, [match for match in matches if _has_page(match, compiled)])

    def select_one(self, selector: str | Selector) -> Node:
        """The first node that matches, or SelectorNotFound with the reason and suggestions."""
        compiled = read_selector(self._pages, selector)
        matches = require(self._pages, compiled, self._scope)
        first = next((match for match in matches if _has_page(match, compiled)), None)
        if first is None:
            require_page(matches[0].page, matches[0].block, compiled)
        return self._nodes(compiled, [first or matches[0]])[0]

    def _nodes(self, selector: Selector, matches: list[Match]) -> list[Node]:
        if matches and matches[0].moved:
            log.warning(moved_notice(selector.text, matches[0].selector))
        return [self._node(match) for match in matches]


def _has_page(match: Match, selector: Selector) -> bool:
    try:
        require_page(match.page, match.block, selector)
    except SelectorNotFound:
        return False
    return True


class Queryable(Selectable):
    """What documents and collections share."""

    def excerpt(
        self,
        selector: str | Selector,
        *,
        max_words: int | None = None,
        page: int | None = None,
        full: bool = False,
        boundary: Boundary = "word",
        portable: bool = False,
        format: ExcerptFormat = "markdown",
    ) -> Excerpt:
        """The excerpt of the first match. `page[i]` and options in the selector beat the arguments."""
        compiled = read_selector(self._pages, selector)
        match = require(self._pages, compiled, self._scope)[0]
        self._nodes(compiled, [match])  # This logs a warning if pinned content has moved.
        options = ExcerptOptions(max_words, page, full, boundary, portable, format).overridden_by(compiled)
        return excerpt(match.page, match.block, options)

    def read(self, selector: str | Selector, **options: Unpack[OutlineArguments]) -> Outline:
        """The outline of the first match, with the options of `Node.read`."""
        return self.select_one(selector).read(**options)


class Document(Queryable):
    """One parsed page."""

    def __init__(self, page: Page) -> None:
        self._page = page
        self._pages = OnePage(page)
        self._nodes_by_block: dict[Block, Node] = {}
        self._tree: Element | None = None

    def __repr__(self) -> str:
        return f"<Document {self.namespace}>"

    @property
    def namespace(self) -> str:
        """The first part of its selectors."""
        return self._page.namespace

    @property
    def file_path(self) -> str | None:
        """Its file, as the user would write it; None if it is not from a Collection."""
        return self._page.provenance.file_path

    @property
    def title(self) -> str | None:
        """From its front matter, else its first top-level heading."""
        return self._page.title

    @property
    def url(self) -> str | None:
        """Where its site has it, if that is known."""
        return self._page.url

    @property
    def word_count(self) -> int:
        """The number of words that a reader sees."""
        return self._page.blocks[0].word_count

    @cached_property
    def meta(self) -> dict[str, Any]:
        """The front matter."""
        return read_header(self._page.source.header)

    @property
    def warnings(self) -> list[str]:
        """What was skipped or not found, and each embed that failed."""
        return self._page.all_warnings()

    @property
    def tree(self) -> Element:
        """An annotated copy of the ElementTree, with real elements for what was stashed."""
        with _tree_lock:
            if self._tree is None:
                self._tree = self._page.rendering.tree()
                describe_parts(self._page, self._tree)
            return self._tree

    @cached_property
    def _annotated(self) -> AnnotatedTree:
        return AnnotatedTree(self.tree)

    def walk(self) -> Iterator[Node]:
        """Every node below the document, in tree order."""
        return map(self._wrap, self._page.blocks[1:])

    def _node(self, match: Match) -> Node:
        return self._wrap(match.block)

    def _wrap(self, block: Block) -> Node:
        if isinstance(block, SectionBody):
            return Node(self, block)
        if block not in self._nodes_by_block:
            self._nodes_by_block.setdefault(block, Node(self, block))
        return self._nodes_by_block[block]


class Node(Selectable):
    """One section, block or part. `select` and `select_one` look among its descendants."""

    def __init__(self, document: Document, block: Block) -> None:
        self._document = document
        self._page = document._page
        self._pages = document._pages
        self._block = block
        self._scope = block if block.parent else None

    def __repr__(self) -> str:
        return f"<Node {self.selector}>"

    def _node(self, match: Match) -> Node:
        return self._document._wrap(match.block)

    @property
    def selector(self) -> str:
        """The stable selector."""
        return self._page.selector_of(self._block)

    @property
    def ordinal(self) -> str:
        """The selector by position alone."""
        return self._page.ordinal_of(self._block)

    @property
    def type(self) -> str:
        """Such as `heading:h2` or `block:code`."""
        return self._block.type

    @property
    def title(self) -> str | None:
        """That of a section, an admonition, a tab, a code block or a definition."""
        return self._block.title if self._block.parent else self._document.title

    @property
    def id(self) -> str | None:
        """Its id in the HTML."""
        return self._block.id

    @property
    def aliases(self) -> list[str]:
        """Its other names: anchors beside its heading, and those of the front matter."""
        return self._block.aliases

    @property
    def lang(self) -> str | None:
        """A code block's language."""
        return self._block.lang

    @property
    def kind(self) -> str | None:
        """An admonition's kind, such as `note`; or an item's, `todo` or `done`."""
        return self._block.kind

    @property
    def file(self) -> str | None:
        """Its page's `file_path`."""
        return self._document.file_path

    @property
    def url(self) -> str | None:
        """A link's or an image's destination; for any other node, where its site has it, if that is known."""
        return url_of(self._page, self._block)

    @property
    def code(self) -> str | None:
        """A code block's body."""
        return code_of(self._page, self._block)

    @property
    def attributes(self) -> dict[str, str] | None:
        """Those of a code block's fence."""
        return attributes_of(self._page, self._block)

    @property
    def text(self) -> str:
        """What a reader sees."""
        return self._page.text_of(self._block)

    @property
    def markdown(self) -> str:
        """The author's own lines, less the margins of the containers around them."""
        return self._page.markdown_of(self._block)

    @property
    def word_count(self) -> int:
        """The number of words in its `text`."""
        return self._block.word_count

    @property
    def lines(self) -> tuple[int, int]:
        """Its first and last lines in the file, from 1."""
        first, last = self._block.lines
        return first, last

    @property
    def pin(self) -> str:
        """A short hash of its content, for `SELECTOR?pin=`."""
        return pin_of(self._page, self._block)

    @property
    def parent(self) -> Node | None:
        """None for the document."""
        return self._document._wrap(self._block.parent) if self._block.parent else None

    @property
    def children(self) -> list[Node]:
        """The nodes directly inside it."""
        return [self._document._wrap(child) for child in self._page.children(self._block)]

    @property
    def elements(self) -> list[Element]:
        """Its elements in `Document.tree`."""
        annotated = self._document._annotated
        if isinstance(self._block, Part):
            element = annotated.part_elements.get(self._block.path)
            return [] if element is None else [element]
        number = annotated.numbers.get(self._block.number)
        elements = [] if number is None else annotated.elements(number)
        return without_heading(elements) if isinstance(self._block, SectionBody) else elements

    @property
    def breadcrumb(self) -> list[str]:
        """The titles of the nodes around it, outermost first, and then its own."""
        return self._block.breadcrumb()

    @property
    def rows(self) -> list[list[str]] | None:
        """The text of a table's cells, header first."""
        rows = self._block.rows
        return None if rows is None else [list(row) for row in rows]

    def excerpt(
        self,
        max_words: int | None = None,
        page: int | None = None,
        full: bool = False,
        boundary: Boundary = "word",
        portable: bool = False,
        format: ExcerptFormat = "markdown",
    ) -> Excerpt:
        """Its content as `markdown`, `text` or `html`: truncated at `max_words`, one `page` of it, or `full`."""
        return excerpt(self._page, self._block, ExcerptOptions(max_words, page, full, boundary, portable, format))

    def read(
        self,
        include_content: ContentMode = "markdown",
        depth: int = 5,
        child_limit: int = 100,
        max_content_length: int = 100_000,
    ) -> Outline:
        """Its subtree as an outline, in the shape of one of the matches of `mdsel read`."""
        options = OutlineOptions(include_content, depth, child_limit, max_content_length).checked()
        return outline(self._page, self._block, options)
