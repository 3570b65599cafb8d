"""Rendering a node as Markdown, text or HTML, either whole or one excerpt page at a time.

An "excerpt page" is one portion of a long excerpt, as `page[i]` selects it. The argument `page: Page` is always the
site's page that contains the node. A "portable" excerpt has its links rewritten and its link and footnote definitions
appended, so that it works elsewhere.
"""

import re
from collections.abc import Callable
from typing import Literal, NamedTuple, Self, get_args

from mdsel_ext import limits
from mdsel_ext.errors import SelectorNotFound, check_choice, check_range
from mdsel_ext.excerpts.word_pages import TRUNCATION_MARKER, fits, paginate
from mdsel_ext.model.block import Block, Part, SectionBody
from mdsel_ext.model.page import Page
from mdsel_ext.selectors.syntax import Selector
from mdsel_ext.text.urls import Relocate
from mdsel_ext.text.words import count_words, plural

ExcerptFormat = Literal["markdown", "text", "html"]
Boundary = Literal["word", "block"]


class Pagination(NamedTuple):
    """The position of an excerpt among the pages of a node's content.

    Attributes:
        current_page: The page's number, from 1. (`page=` and `page[i]` count from 0.)
        total_pages: The number of pages.
        word_count: The number of words on this page.
        has_more: Whether another page follows.
    """

    current_page: int
    total_pages: int
    word_count: int
    has_more: bool


class Excerpt(NamedTuple):
    """A node's content, or one page of it. `str(excerpt)` is its `content`.

    Attributes:
        content: The Markdown, text or HTML.
        truncated: Whether the content was cut short and ends in " [truncated]". False if a page was requested.
        pagination: Which page this is. None if the content is whole and no page was requested.
    """

    content: str
    truncated: bool = False
    pagination: Pagination | None = None

    def __str__(self) -> str:
        return self.content


class ExcerptOptions(NamedTuple):
    """The arguments of `Node.excerpt`, not yet validated."""

    max_words: int | None = None
    page: int | None = None
    full: bool = False
    boundary: str = "word"
    portable: bool = False
    format: str = "markdown"

    def overridden_by(self, selector: Selector) -> Self:
        """Return these options with the selector's own `page[i]` and options applied on top.

        A selector that asks for `page[i]` or for `max_words` also turns `full` off, unless it sets `full` itself.
        """
        overrides = {name: getattr(selector, name, None) for name in self._fields}
        if selector.full is None and (selector.max_words or selector.page is not None):
            overrides["full"] = False
        return self._replace(**{name: value for name, value in overrides.items() if value is not None})

    def query(self, block: Block) -> str:
        """Return the query string, such as `?max_words=50`, that makes a selector produce the same excerpt pages."""
        options = []
        if self.max_words is not None:
            options.append(f"max_words={self.max_words}")
        if self.boundary == "block":
            options.append("boundary=block")
        if self.portable:
            options.append("portable=true")
        if isinstance(block, SectionBody):
            options.append("heading=omit")
        return "?" + "&".join(options) if options else ""


def excerpt(page: Page, block: Block, options: ExcerptOptions, relocate: Relocate | None = None) -> Excerpt:
    """Return a node's excerpt, or raise SelectorNotFound if the requested excerpt page is past the end.

    `relocate` rewrites the links of a portable excerpt. By default they become absolute if the site's URL is known.
    """
    check_choice("format", options.format, get_args(ExcerptFormat))
    check_choice("boundary", options.boundary, get_args(Boundary))
    index = 0 if options.page is None else check_range("page", options.page, 0)
    excerpt_pages, add_definitions = _excerpt_pages(page, block, options, relocate or absolute_links(page))
    may_overflow = options.portable and not options.full
    if may_overflow and any(len(add_definitions(text)) > limits.EXCERPT_PAGE_CHARACTERS for text in excerpt_pages):
        # The definitions are too long to add to each excerpt page, so put them after the text and paginate both.
        whole = excerpt(page, block, options._replace(full=True, page=None), relocate).content
        excerpt_pages, add_definitions = paginate(whole, options.max_words, page.words), _unchanged
    total = len(excerpt_pages)
    if index >= total:
        raise page_out_of_range(page.selector_of(block), total, options.query(block))
    content = excerpt_pages[index]
    if options.page is None and total == 1:
        return Excerpt(add_definitions(content))
    countable = content
    if options.format == "html":
        from mdsel_ext.excerpts.html_pieces import blank_tags

        countable = blank_tags(content)
    pagination = Pagination(index + 1, total, count_words(countable, page.words), has_more=index + 1 < total)
    if options.page is not None:
        return Excerpt(add_definitions(content), truncated=False, pagination=pagination)
    # After a closing fence or a table's row, the marker would break the block.
    ends_a_block = options.format == "markdown" and options.boundary == "block" and _needs_a_line_end(content)
    gap = "\n\n" if ends_a_block else ""
    return Excerpt(add_definitions(content.rstrip() + gap + TRUNCATION_MARKER), truncated=True, pagination=pagination)


def require_excerpt_page(page: Page, block: Block, selector: Selector) -> None:
    """Raise SelectorNotFound if the selector ends in a `page[i]` that is past the end of the node.

    Callers that return no excerpt use this, so that such a selector fails for them too.
    """
    if selector.page is not None:
        excerpt(page, block, ExcerptOptions().overridden_by(selector))


def page_out_of_range(selector: str, count: int, query: str) -> SelectorNotFound:
    """Return the error for a `page[i]` past the last of `count` excerpt pages. It suggests the last, with `query`."""
    last = f"page[{count - 1}]"
    message = f"The excerpt of {selector} has {plural(count, 'page')}. Numbers start at 0, so the last is {last}."
    return SelectorNotFound("PAGE_OUT_OF_RANGE", message, suggestions=[f"{selector}/{last}{query}"])


def _needs_a_line_end(content: str) -> bool:
    """Return whether the last line is a closing fence, a table row or the like, which appended text would break."""
    line = content.rstrip().rpartition("\n")[2]
    return line.endswith(("```", "~~~", "///", "$$", "\\]", "}")) or "|" in line


def _unchanged(text: str) -> str:
    return text


def _excerpt_pages(
    page: Page, block: Block, options: ExcerptOptions, relocate: Relocate
) -> tuple[list[str], Callable[[str], str]]:
    """Return a node's excerpt pages, and a function that appends to one of them the definitions that it needs.

    Only portable Markdown needs any.
    """
    max_words = limits.max_words(options.max_words)
    add_definitions: Callable[[str], str] = _unchanged
    if options.format == "markdown":
        lines = page.lines_of(block)
        text = "\n".join(lines)
        if options.portable:
            from mdsel_ext.excerpts.relink import Relinker, close_gaps

            relinker = Relinker(page, relocate)
            lines, add_definitions = relinker.portable_lines(block), relinker.with_definitions
            text = "\n".join([*relinker.header_of(block), close_gaps(page.lines_of(block), lines)])
    else:
        text = page.text_of(block) if options.format == "text" else _html(page, block)
    if options.format == "html" and options.portable:
        from mdsel_ext.excerpts.relink import relink_html

        text = relink_html(text, relocate)
    if options.full or fits(text, max_words, page.words):
        return [text], add_definitions
    if (options.boundary == "word" or isinstance(block, Part)) and options.format != "html":
        return paginate(text, max_words, page.words), add_definitions

    # What remains is cut between blocks. HTML always is, because a cut between words could leave an element open.
    from mdsel_ext.excerpts.html_pieces import blank_tags, html_pieces
    from mdsel_ext.excerpts.markdown_pieces import MarkdownPieces
    from mdsel_ext.excerpts.paginator import Limit, Paginator, text_pieces

    if options.format == "markdown":
        pieces = MarkdownPieces(page, block, lines)
        text, cuts = pieces.text, pieces.cut(max_words)
    elif options.format == "text":
        paginator = Paginator(text, page.words)
        cuts = paginator.cut(text_pieces(paginator), Limit(max_words))
    else:
        paginator = Paginator(text, page.words, blank_tags)
        cuts = paginator.cut(html_pieces(paginator, 0, len(text)), Limit(max_words))
    return [cut.content(text) for cut in cuts], add_definitions


def _html(page: Page, block: Block) -> str:
    """Return a node's HTML. For a section's body, remove the heading."""
    if isinstance(block, Part):
        from mdsel_ext.parts.in_tree import html_of

        return html_of(page, block)
    html = page.rendering.html(page.blocks[block.number])
    return re.sub(r"(?s)\A<(h[1-6])\b.*?</\1>\s*", "", html) if isinstance(block, SectionBody) else html


def absolute_links(page: Page) -> Relocate:
    """Return a function that makes the page's links absolute, or leaves them alone if the site's URL is unknown."""
    layout = page.provenance.layout
    if not (layout and layout.site_url):
        return lambda link, raw: link
    return layout.relocator(page.file, lambda target: layout.link_to(target.url, "") + target.tail)
