"""`Document` and `Node`, the public view of a parsed page. They wrap the internal classes `Page` and `Block`.

A "page" is a page of a site. A long node's content is split into "excerpt pages", and a selector that ends in `page[i]`
asks for one of those.
"""

from __future__ import annotations

import logging
from collections.abc import Iterator
from functools import cached_property
from threading import RLock
from typing import Any, Unpack
from xml.etree.ElementTree import Element

from mdsel_ext.errors import SelectorNotFound
from mdsel_ext.excerpts.excerpt import Boundary, Excerpt, ExcerptFormat, ExcerptOptions, excerpt, require_excerpt_page
from mdsel_ext.excerpts.node_fields import attributes_of, code_of, url_of
from mdsel_ext.excerpts.outline import ContentMode, Outline, OutlineArguments, OutlineOptions, outline
from mdsel_ext.model.block import Block, Part, SectionBody
from mdsel_ext.model.page import Page
from mdsel_ext.notices.pages import GitHubNotice
from mdsel_ext.selectors.addresses import read_selector
from mdsel_ext.selectors.elements import AnnotatedTree, describe_parts, without_heading_element
from mdsel_ext.selectors.lookup import Match, OnePage, Pages, find, moved_notice, require
from mdsel_ext.selectors.pins import pin_of
from mdsel_ext.selectors.syntax import Selector
from mdsel_ext.text.front_matter import parse_front_matter

log = logging.getLogger("mdsel_ext")
log.addHandler(logging.NullHandler())
# Only one thread may build a document's tree, so that all threads get the same elements.
_tree_lock = RLock()


class Selectable:
    """The base class that gives documents, nodes and collections `select` and `select_one`."""

    _pages: Pages
    _scope: Block | None = None  # the block whose descendants are searched, or None for whole pages

    def _node(self, match: Match) -> Node:
        """Return the public `Node` for a match."""
        raise NotImplementedError

    def select(self, selector: str | Selector) -> list[Node]:
        """Return all the nodes that match a selector, in source order.

        Args:
            selector: A selector such as "#install/block:code", as a string or compiled.

        Returns:
            The matching nodes. The list is empty if nothing matches. Use `select_one` to learn the reason.

        Raises:
            SelectorSyntaxError: The selector is not valid.
            MdselError: The selector names a page that cannot be read.
        """
        try:
            compiled = read_selector(self._pages, selector)
        except SelectorNotFound:
            return []
        matches = find(self._pages, compiled, self._scope)
        matches = [match for match in matches if _has_excerpt_page(match, compiled)]
        if matches:
            _warn_if_moved(matches[0], compiled)
        return [self._node(match) for match in matches]

    def select_one(self, selector: str | Selector) -> Node:
        """Return the first node that matches a selector.

        Args:
            selector: A selector such as "#install/block:code", as a string or compiled.

        Raises:
            SelectorNotFound: Nothing matches. The error has the reason, and its `suggestions` are selectors that do
                match.
            SelectorSyntaxError: The selector is not valid.
            MdselError: The selector names a page that cannot be read.
        """
        compiled = read_selector(self._pages, selector)
        matches = require(self._pages, compiled, self._scope)
        first = next((match for match in matches if _has_excerpt_page(match, compiled)), None)
        if first is None:
            first = matches[0]
            require_excerpt_page(first.page, first.block, compiled)  # This raises PAGE_OUT_OF_RANGE.
        _warn_if_moved(first, compiled)
        return self._node(first)


def _warn_if_moved(match: Match, selector: Selector) -> None:
    """Log a warning if a pin or a redirect found the selector's content in a new place."""
    if match.moved:
        log.warning(moved_notice(selector.text, match.new_selector))


def _has_excerpt_page(match: Match, selector: Selector) -> bool:
    """Return False if the selector ends in `page[i]` and the match is too short to have that excerpt page."""
    try:
        require_excerpt_page(match.page, match.block, selector)
    except SelectorNotFound:
        return False
    return True


class Queryable(Selectable):
    """The base class that gives documents and collections `excerpt` and `read`."""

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
        """Return the content of the first node that matches a selector.

        The other arguments are those of `Node.excerpt`. A `page[i]` or an option in the selector, such as
        `?max_words=50`, overrides the corresponding argument.

        Raises:
            SelectorNotFound: Nothing matches, or the requested excerpt page is past the end.
            SelectorSyntaxError: The selector is not valid.
            MdselError: An argument is outside its range or choices.
        """
        compiled = read_selector(self._pages, selector)
        match = require(self._pages, compiled, self._scope)[0]
        _warn_if_moved(match, compiled)
        options = ExcerptOptions(max_words, page, full, boundary, portable, format).overridden_by(compiled)
        return excerpt(match.page, match.block, options)

    def read(self, selector: str | Selector, **options: Unpack[OutlineArguments]) -> Outline:
        """Return the outline of the first node that matches a selector.

        Args:
            selector: A selector, as a string or compiled.
            **options: The arguments of `Node.read`: `include_content`, `depth`, `child_limit` and `max_content_length`.

        Raises:
            SelectorNotFound: Nothing matches.
            SelectorSyntaxError: The selector is not valid.
            MdselError: An option is outside its range or choices.
        """
        return self.select_one(selector).read(**options)


class Document(Queryable):
    """One parsed page. Get one from `parse`, from a `Collection`, or from `md.mdsel` after a conversion."""

    def __init__(self, page: Page) -> None:
        self._page = page
        self._pages = OnePage(page)
        self._nodes_by_block: dict[Block, Node] = {}
        self._tree: Element | None = None

    def __repr__(self) -> str:
        return f"<Document {self.namespace}>"

    @property
    def namespace(self) -> str:
        """The page's name in selectors, such as "guide/install"."""
        return self._page.namespace

    @property
    def file_path(self) -> str | None:
        """The page's file as the user would write it, or None if the page is not from a `Collection`."""
        return self._page.provenance.file_path

    @property
    def title(self) -> str | None:
        """The title in the front matter, or else the first level 1 heading. None if the page has neither."""
        return self._page.title

    @property
    def url(self) -> str | None:
        """The page's URL on its site, or None if that is unknown (for example, without `site_url`)."""
        return self._page.url

    @property
    def word_count(self) -> int:
        """The number of words that a reader sees on the page."""
        return self._page.blocks[0].word_count

    @cached_property
    def meta(self) -> dict[str, Any]:
        """The page's front matter, as a dictionary."""
        return parse_front_matter(self._page.source.header)

    @property
    def warnings(self) -> list[str]:
        """The warnings from parsing the page: what was skipped or not found, and each embed that failed."""
        return [*self._page.all_warnings(), *GitHubNotice([Match(self._page, self._page.blocks[0])]).warnings()]

    @property
    def tree(self) -> Element:
        """The page's ElementTree, annotated with `data-mdsel` attributes.

        It is built on first use, and the same object is returned afterwards. To change it, work on a deep copy.

        Content that Python-Markdown replaces with placeholders, such as fenced code and raw HTML, appears as real
        elements. `select_elements` accepts this tree.
        """
        with _tree_lock:
            if self._tree is None:
                self._tree = self._page.rendering.tree()
                describe_parts(self._page, self._tree)
            return self._tree

    @cached_property
    def _annotated(self) -> AnnotatedTree:
        """The index that finds each node's elements in `tree`."""
        return AnnotatedTree(self.tree)

    def walk(self) -> Iterator[Node]:
        """Iterate over the page's sections and blocks in tree order, without the document node itself.

        The first node is the root (the content before the first heading), if the page has one.
        """
        return map(self._wrap, self._page.blocks[1:])

    def _node(self, match: Match) -> Node:
        return self._wrap(match.block)

    def _wrap(self, block: Block) -> Node:
        """Return the `Node` for a block, which is the same object each time unless the block is a `SectionBody`."""
        if isinstance(block, SectionBody):  # `?heading=omit` makes a new one, without the heading, for each lookup.
            return Node(self, block)
        if block not in self._nodes_by_block:
            self._nodes_by_block.setdefault(block, Node(self, block))
        return self._nodes_by_block[block]


class Node(Selectable):
    """A section, a block or a part (a row, cell, link or image) of a page.

    On a node, `select` and `select_one` search only its descendants.
    """

    def __init__(self, document: Document, block: Block) -> None:
        self._document = document
        self._page = document._page
        self._pages = document._pages
        self._block = block
        self._scope = block if block.parent else None  # The document node has no parent, and searches the whole page.

    def __repr__(self) -> str:
        return f"<Node {self.selector}>"

    def _node(self, match: Match) -> Node:
        return self._document._wrap(match.block)

    @property
    def selector(self) -> str:
        """The node's stable selector, which uses names where it can, such as "install::#pip/block:code[0]"."""
        return self._page.selector_of(self._block)

    @property
    def ordinal(self) -> str:
        """The node's selector by position alone, such as "install::block:code[3]"."""
        return self._page.ordinal_of(self._block)

    @property
    def type(self) -> str:
        """The node's type, such as "heading:h2" or "block:code"."""
        return self._block.type

    @property
    def title(self) -> str | None:
        """The title of a document, section, admonition, tab, code block or definition, or None if it has none."""
        return self._block.title if self._block.parent else self._document.title

    @property
    def id(self) -> str | None:
        """The node's id in the HTML, or None if it has none."""
        return self._block.id

    @property
    def aliases(self) -> list[str]:
        """The node's other names: the anchors beside its heading, and its aliases in the front matter."""
        return self._block.aliases

    @property
    def lang(self) -> str | None:
        """A code block's language, or None."""
        return self._block.lang

    @property
    def kind(self) -> str | None:
        """An admonition's kind, such as "note", or a task item's, "todo" or "done". None for other nodes."""
        return self._block.kind

    @property
    def file(self) -> str | None:
        """The `file_path` of the node's document."""
        return self._document.file_path

    @property
    def url(self) -> str | None:
        """A link's or an image's destination. For any other node, its URL on the site, or None if that is unknown."""
        return url_of(self._page, self._block)

    @property
    def code(self) -> str | None:
        """The code inside a code block, or None for other nodes."""
        return code_of(self._page, self._block)

    @property
    def attributes(self) -> dict[str, str] | None:
        """The attributes on a code block's opening fence, such as `title`. None if the node has no fence."""
        return attributes_of(self._page, self._block)

    @property
    def text(self) -> str:
        """The plain text that a reader sees."""
        return self._page.text_of(self._block)

    @property
    def markdown(self) -> str:
        """The node's Markdown as the author wrote it, without the indentation and markers of its containers."""
        return self._page.markdown_of(self._block)

    @property
    def word_count(self) -> int:
        """The number of words in the node's `text`."""
        return self._block.word_count

    @property
    def lines(self) -> tuple[int, int]:
        """The node's first and last line numbers in the file, from 1."""
        first, last = self._block.lines
        return first, last

    @property
    def pin(self) -> str:
        """A short hash of the node's content. Add it to a selector as `?pin=` to detect edits and follow moves."""
        return pin_of(self._page, self._block)

    @property
    def parent(self) -> Node | None:
        """The node that contains this one, or None for the document node."""
        return self._document._wrap(self._block.parent) if self._block.parent else None

    @property
    def children(self) -> list[Node]:
        """The nodes directly inside this one."""
        return [self._document._wrap(child) for child in self._page.children(self._block)]

    @property
    def elements(self) -> list[Element]:
        """The node's elements in `Document.tree`."""
        annotated = self._document._annotated
        if isinstance(self._block, Part):
            element = annotated.part_elements.get(self._block.path)
            return [] if element is None else [element]
        number = annotated.numbers.get(self._block.number)  # The tree numbers its blocks separately.
        elements = [] if number is None else annotated.elements(number)
        return without_heading_element(elements) if isinstance(self._block, SectionBody) else elements

    @property
    def breadcrumb(self) -> list[str]:
        """The titles of the node's ancestors, outermost first, followed by its own title."""
        return self._block.breadcrumb()

    @property
    def rows(self) -> list[list[str]] | None:
        """The text of a table's cells, row by row with the header first. None for other nodes."""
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
        """Return the node's content, truncated to its first excerpt page unless `page` or `full` is passed.

        Args:
            max_words: The most words on an excerpt page. The default is `MDSEL_MAX_WORDS` from the environment, or 500.
                An excerpt page is also limited to 25,000 characters.
            page: The index of the excerpt page to return, from 0. Without it, content that needs several is cut after
                the first and ends in " [truncated]".
            full: Return all the content, however long it is.
            boundary: Where excerpt pages may end. With "word", they end between any two words. With "block", they end
                between blocks where possible, and each is valid Markdown. HTML is always cut between blocks.
            portable: Add the link, footnote and abbreviation definitions that the content uses, and make its links
                absolute if the site's URL is known.
            format: "markdown", "text" or "html".

        Returns:
            An `Excerpt`, whose `content` is the text.

        Raises:
            SelectorNotFound: `page` is past the end.
            MdselError: An argument is outside its range or choices.
        """
        return excerpt(self._page, self._block, ExcerptOptions(max_words, page, full, boundary, portable, format))

    def read(
        self,
        include_content: ContentMode = "markdown",
        depth: int = 5,
        child_limit: int = 100,
        max_content_length: int = 100_000,
    ) -> Outline:
        """Return an outline of the node, with one headline for each descendant.

        Args:
            include_content: How to list the descendants: "markdown" for a nested list in `content`, "structured" for
                nested dictionaries in `content_tree`, or "none".
            depth: The number of levels to list, from 0 to 10.
            child_limit: The most descendants to list across all levels, from 1 to 1,000.
            max_content_length: The most characters in `content`, from 100 to 500,000.

        Returns:
            An `Outline`: a dictionary like a match of `mdsel read`, without the node's location and word count.

        Raises:
            MdselError: An argument is outside its range or choices.
        """
        options = OutlineOptions(include_content, depth, child_limit, max_content_length).checked()
        return outline(self._page, self._block, options)
