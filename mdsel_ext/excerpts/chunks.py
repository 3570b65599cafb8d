"""Splitting a site's page into chunks for a vector store.

A chunk is a section's own lines, without its subsections. A long section is split between blocks, and small ones may be
joined. Each chunk starts as a `Cut`: a range of the page's Markdown, plus any markup that must be repeated to keep it
valid, such as the fences of a code block that was split.
"""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple, NotRequired, Self, TypedDict

from mdsel_ext import limits
from mdsel_ext.errors import bad_argument, check_range
from mdsel_ext.excerpts.excerpt import absolute_links
from mdsel_ext.excerpts.markdown_pieces import MarkdownPieces
from mdsel_ext.excerpts.paginator import Cut, Limit
from mdsel_ext.excerpts.relink import Relinker, close_gaps
from mdsel_ext.model.block import Block, heading_level
from mdsel_ext.model.page import Page
from mdsel_ext.selectors.pins import pin_of
from mdsel_ext.text.hashing import digest
from mdsel_ext.text.words import count_tokens, count_words

_LOWEST_MAX_TOKENS = 8
# A `data:` URI with a payload of 40 characters or more. The group is everything before the payload.
_DATA_URI = re.compile(r"""(\bdata:[\w/+.;=-]*,)(?:(?<=base64,)[\w+/=%-]{40,}|[^\s)">]{40,})""")

TokenCounter = Callable[[str], int]


class Chunk(TypedDict):
    """An extract of a page for a vector store, as `Collection.chunks` yields it.

    Attributes:
        id: A hash of the page's name and the content, so edits elsewhere do not change it.
        selector: The selector of the innermost section (or the root or document) that contains the whole chunk.
        pin: That node's pin.
        breadcrumb: The titles that lead to that node, outermost first.
        url: The URL of the section in which the chunk starts. The key is missing if the URL is unknown.
        title: The page's title.
        file: The page's file, as the user would write it.
        context: The page's title and the breadcrumb, joined by " > ".
        lines: The chunk's first and last lines in the file, from 1.
        word_count: The number of words in the content.
        tokens: The number of tokens in the content.
        content: The chunk's Markdown.
        site: The name of the page's source. The key is missing if that has no name.
    """

    id: str
    selector: str
    pin: str
    breadcrumb: list[str]
    url: NotRequired[str]
    title: str | None
    file: str | None
    context: str
    lines: list[int]
    word_count: int
    tokens: int
    content: str
    site: NotRequired[str]


class ChunkSize(NamedTuple):
    """The limits on a chunk's size, and the function that counts tokens."""

    max_words: int
    max_tokens: int | None
    min_tokens: int
    count_tokens: TokenCounter

    @classmethod
    def checked(
        cls, max_words: int | None, max_tokens: int | None, min_tokens: int | None, counter: TokenCounter | None = None
    ) -> Self:
        """Validate the user's limits and fill in the defaults."""
        if max_tokens is not None:
            check_range("max_tokens", max_tokens, _LOWEST_MAX_TOKENS)
        minimum = 0 if min_tokens is None else check_range("min_tokens", min_tokens, 0, max_tokens)
        return cls(limits.max_words(max_words), max_tokens, minimum, counter or count_tokens)


class _SectionLines(NamedTuple):
    """A section (or the root) and the extent of its own lines, which end before its first subsection."""

    section: Block
    last: int  # the index of its last own line that is not blank


def chunks(page: Page, size: ChunkSize, portable: bool = False) -> Iterator[Chunk]:
    """Yield the chunks of a page in order, or raise BadArgument if some text cannot be cut to fit `max_tokens`."""
    chunker = _Chunker(page, size, portable)
    occurrences: Counter[str] = Counter()
    for cut in chunker.cuts():
        content, (first, last) = chunker.content(cut), chunker.lines(cut)
        tokens = size.count_tokens(content)
        if size.max_tokens and tokens > size.max_tokens:
            place = f"{page.file}:{page.source.origins[first]}"
            problem = f"max_tokens is too small for {place}, where the smallest possible chunk has {tokens} tokens."
            raise bad_argument(f"{problem} Raise max_tokens.")
        # The id depends on the content, not the position. Only a repeat of the same content adds its count.
        chunk_id = digest(f"{page.namespace}\n{content}")
        occurrences[chunk_id] += 1
        if occurrences[chunk_id] > 1:
            chunk_id = digest(f"{chunk_id}{occurrences[chunk_id]}")
        first_section, last_section = chunker.section_at(first), chunker.section_at(last)
        container = next(
            node for node in first_section.self_and_ancestors() if node in last_section.self_and_ancestors()
        )
        titles = [page.listed_title, *container.breadcrumb()]
        chunk: Chunk = {
            "id": chunk_id,
            "selector": page.selector_of(container),
            "pin": pin_of(page, container),
            "breadcrumb": container.breadcrumb(),
            "url": page.url_of(first_section) or "",
            "title": page.listed_title,
            "file": page.provenance.file_path,
            "context": " > ".join(dict.fromkeys(filter(None, titles))),
            "lines": [page.source.origins[first], page.source.origins[last]],
            "word_count": count_words(content, page.words),
            "tokens": tokens,
            "content": content,
        }
        if not chunk["url"]:
            del chunk["url"]
        if page.provenance.site:
            chunk["site"] = page.provenance.site
        yield chunk


class _Chunker:
    """The state that is needed to cut one page into chunks."""

    def __init__(self, page: Page, size: ChunkSize, portable: bool) -> None:
        self._page, self._size = page, size
        document = page.blocks[0]
        lines = page.lines_of(document)
        self._relinker = Relinker(page, absolute_links(page)) if portable else None
        if self._relinker:
            # Each chunk gets the link and abbreviation definitions that it uses, so the originals are blanked.
            lines = self._relinker.rewrite(document.first, lines)
            for index, definition in page.definition_at.items():
                if definition.kind != "footnote" and document.first <= index <= document.last:
                    lines[index - document.first] = ""
        lines = [_shorten_data_uris(line) for line in lines]
        self._pieces = MarkdownPieces(page, document, lines)
        self._limit = Limit(size.max_words, self._allows, keeps_introductions=True)
        self._sections = list(_section_lines(page, lines))

    def cuts(self) -> list[Cut]:
        """Return one cut for each chunk. A chunk under `min_tokens` joins its neighbour if the two fit the limits."""
        cuts: list[Cut] = []
        for group in self._groups():
            for cut in self._pieces.cut_sections(group, self._limit):
                may_join = cuts and (self._is_small(cuts[-1]) or self._is_small(cut))
                if may_join and self._pieces.paginator.fits(cuts[-1].joined(cut), self._limit):
                    cuts[-1] = cuts[-1].joined(cut)
                else:
                    cuts.append(cut)
        return [cut for cut in cuts if self._pieces.text[cut.start : cut.end].strip()]

    def content(self, cut: Cut) -> str:
        """Return a chunk's Markdown. A portable chunk is followed by the definitions that it uses."""
        if not self._relinker:
            return cut.content(self._pieces.text)
        lines = self._pieces.text[cut.start : cut.end].split("\n")
        first = self._pieces.line_at(cut.start)
        original_lines = self._page.source.lines[first : first + len(lines)]
        text = cut.opening + close_gaps(original_lines, lines) + cut.closing
        definitions = map(_shorten_data_uris, self._relinker.needed_definitions(text))
        with_definitions = "\n\n".join([text, *filter(self._is_short_enough, definitions)])
        # Drop the definitions rather than cut a single word in two to make room for them.
        is_one_word = count_words(self._pieces.text[cut.start : cut.end], "whitespace") == 1
        return text if is_one_word and not self._is_within_limit(with_definitions) else with_definitions

    def lines(self, cut: Cut) -> tuple[int, int]:
        """Return the indexes of a cut's first and last source lines."""
        return self._pieces.line_at(cut.start), self._pieces.line_at(cut.end)

    def section_at(self, index: int) -> Block:
        """Return the section whose own lines include the source line at `index`."""
        return self._sections[bisect_right(self._sections, index, key=lambda item: item.section.first) - 1].section

    def _groups(self) -> list[list[_SectionLines]]:
        """Group the sections so that those under `min_tokens` are cut together with a neighbour.

        A small section joins the sections that follow it. If it is the last under its parent, it joins the previous
        group instead.
        """
        groups: list[list[_SectionLines]] = []
        wants_more = False  # whether the last group is still too small, and so takes in the next section
        for current, following in zip(self._sections, [*self._sections[1:], None], strict=False):
            ends_parent = not following or heading_level(following.section.type) < heading_level(current.section.type)
            if wants_more or (groups and ends_parent and self._is_small(self._span(current, current))):
                groups[-1].append(current)
            else:
                groups.append([current])
            group = groups[-1]
            # A group that was already large enough stays so, and need not be measured again.
            wants_more = (wants_more or len(group) == 1) and self._is_small(self._span(group[0], current))
        return groups

    def _span(self, first: _SectionLines, last: _SectionLines) -> Cut:
        """Return the cut that runs from the start of `first` to the end of `last`."""
        return Cut(*self._pieces.span(first.section.first, last.last), "", "")

    def _is_small(self, cut: Cut) -> bool:
        """Return whether a cut's content has fewer than `min_tokens` tokens."""
        return self._size.min_tokens > 0 and self._size.count_tokens(self.content(cut)) < self._size.min_tokens

    def _allows(self, cut: Cut) -> bool:
        """Return whether a cut's content fits `max_tokens`. Without that limit, skip building the content."""
        return self._size.max_tokens is None or self._is_within_limit(self.content(cut))

    def _is_within_limit(self, text: str) -> bool:
        return self._size.max_tokens is None or self._size.count_tokens(text) <= self._size.max_tokens

    def _is_short_enough(self, definition: str) -> bool:
        """Return whether a definition may be added to a chunk that uses it: it may fill at most half of `max_tokens`.

        A longer footnote still appears in a chunk of its own, where it is written.
        """
        return self._size.max_tokens is None or 2 * self._size.count_tokens(definition) <= self._size.max_tokens


def _section_lines(page: Page, lines: list[str]) -> Iterator[_SectionLines]:
    """Yield the root and each section that has text of its own, in source order.

    `lines` replace the document's source lines one for one. A heading inside a tab or a list is not yielded, and stays
    with its container.
    """

    def last_first(parent: Block) -> list[Block]:
        """Return the root and sections directly under `parent`, reversed for use as a stack."""
        children = page.children(parent)
        return [child for child in children if child.placed and (child.is_section or child.type == "root")][::-1]

    document = page.blocks[0]
    waiting = last_first(document)
    while waiting:
        section = waiting.pop()
        subsections = last_first(section)
        waiting += subsections
        last = subsections[-1].first - 1 if subsections else section.last  # `subsections[-1]` is the first one.
        while last >= section.first and not lines[last - document.first].strip():
            last -= 1
        if last >= section.first:
            yield _SectionLines(section, last)


def _shorten_data_uris(text: str) -> str:
    """Replace the payload of each long `data:` URI with `...`."""
    return _DATA_URI.sub(r"\1...", text) if "data:" in text else text
