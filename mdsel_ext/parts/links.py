"""The links and images of a page, each with its block and the position where its URL is written.

The parser decides which links a page has (`Page.rendered_links`), and the dialect's scanner finds where they are
written. What only the scanner finds is dropped. What only the parser has is "unlocated".

A "run" is a paragraph or another piece of inline text, and a "mark" is a
link or similar construct in it. A `Place` is an index into `page.source.lines` and a column in that line.
"""

import re
from bisect import bisect_right
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from itertools import accumulate
from math import inf
from typing import NamedTuple

from mdsel_ext.dialects import marks
from mdsel_ext.dialects.marks import Mark, Run
from mdsel_ext.model.block import Block, Place
from mdsel_ext.model.page import ATTRIBUTE_LISTS, Definition, Page, RenderedLink
from mdsel_ext.parts.scanning import marked_runs
from mdsel_ext.parts.tables import table_lines
from mdsel_ext.text.html import HTML_TAG, attributes_of, kind_of_link, unescape
from mdsel_ext.text.inline import plain_text
from mdsel_ext.text.urls import MARKDOWN
from mdsel_ext.text.words import one_line

_TAG = re.compile(HTML_TAG)
_ATTRIBUTE_LIST = re.compile(r"\{:? *[^{}\n ][^{}\n]*\}")
# An `<a>` element ends at its closing tag, or where the next one opens.
_END_OF_ANCHOR = re.compile(r"(?i)</a\s*>|(?=<a[\s>])")
_NOT_COMPARED = re.compile(r"\n[> \t]*|[\s\\`]")
_MAX_LINES_SEARCHED = 1_000  # This keeps a huge table with many unlocated links fast.

# A URL, and the places in the source where it starts and ends.
_UrlAndPlaces = tuple[str, Place, Place]


class PageLink(NamedTuple):
    """A link, an image or another reference to a file in a page's source."""

    kind: str  # `link`, `image`, or `file` for a resource that a tag such as `<script>` loads.
    block: Block  # The innermost block that contains the link.
    start: Place
    end: Place
    text: str  # The text that a reader sees, or an image's description.
    url: str  # The destination, with escapes and entities decoded.
    url_start: Place  # Where the URL is written. For a reference link, that is in its definition.
    url_end: Place
    syntax: str  # MARKDOWN, or the name of the attribute in raw HTML.


class UnlocatedLink(NamedTuple):
    """A link that the page has, although the scanner did not find it. An extension may have made it."""

    kind: str
    block: Block
    line_index: int  # The source line that has its URL, or else the first line of its block.
    url: str
    syntax: str


class WrittenUrl(NamedTuple):
    """A URL and the position where it is written in the source. The fields have the same meaning as in `PageLink`."""

    url: str
    start: Place
    end: Place
    syntax: str


def links_of(page: Page) -> Sequence[PageLink]:
    """Return the page's links, images and other file references whose positions are known, in source order."""
    return page.derived(_matched_links).located


def unlocated_links(page: Page) -> Sequence[UnlocatedLink]:
    """Return the page's links that `links_of` lacks."""
    return page.derived(_matched_links).unlocated


def written_urls(page: Page) -> list[WrittenUrl]:
    """Return each place where the page has a URL, including link definitions that nothing uses.

    A definition is listed once, however many links use it. Text that cannot be told from a link is listed too.
    """
    links = page.derived(_matched_links)
    urls = {
        link.url_start: WrittenUrl(link.url, link.url_start, link.url_end, link.syntax)
        for link in (*links.located, *links.doubtful)
    }
    for located, mark in _marks_of(page, marks.DEFINITION):
        if mark.definition and mark.definition.kind == "link":
            url = WrittenUrl(*located.url(mark), MARKDOWN)
            urls.setdefault(url.start, url)
    return list(urls.values())


def undefined_labels(page: Page) -> Iterator[tuple[str, str, Place]]:
    """Yield the label, the text and the label's start for each reference whose label the page does not define."""
    for located, mark in _marks_of(page, marks.UNDEFINED):
        label, start, _ = located.url(mark)
        yield label, located.run.text[slice(*mark.text)], start


def undefined_references(page: Page) -> Iterator[tuple[str, Place]]:
    """Yield the label and the start of each `[text][label]` or `[label][]` whose label the page does not define.

    Brackets that are more likely to be something else, as in `table[0][1]`, `[1][2]` or `[a] [b]`, are left out.
    """
    for located, mark in _marks_of(page, marks.UNDEFINED, containing="]["):
        text, (start, _) = located.run.text, mark.span
        inside, label = text[slice(*mark.text)], text[slice(*mark.target)]
        is_adjacent = text.startswith("][", mark.text[1])
        is_an_index = re.match(r"[A-Za-z0-9\])]", text[start - 1 : start]) or (inside + label).isdigit()
        if is_adjacent and inside.strip() and not is_an_index and not label.startswith("^"):
            yield one_line(re.sub(r"\n[> \t]*", " ", label or inside)).strip("`"), located.place(start)


def _marks_of(page: Page, form: str, containing: str = "") -> Iterator[tuple["_LocatedRun", Mark]]:
    """Yield each of the page's marks of one form, together with its run."""
    for run in marked_runs(page, 0, page.source.lines, containing):
        if matching := [mark for mark in run.marks if mark.form == form]:
            located = _LocatedRun(run)
            yield from ((located, mark) for mark in matching)


def blocks_by_line(page: Page) -> dict[int, Block]:
    """Return the innermost block that contains each source line, by line index."""
    return {index: block for block in page.blocks if block.placed for index in range(block.first, block.last + 1)}


class _LocatedRun:
    """A run, with the means to convert offsets in its text to positions in the source."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self._line_starts = [0, *accumulate(len(line) + 1 for line in run.text.split("\n"))]

    def place(self, offset: int) -> Place:
        """Return the source position of an offset in the run's text."""
        line = bisect_right(self._line_starts, offset) - 1
        return self.run.first + line, offset - self._line_starts[line]

    def url(self, mark: Mark) -> _UrlAndPlaces:
        """Return a mark's target with escapes and entities decoded, and the positions of its start and end."""
        written = self.run.text[slice(*mark.target)]
        url = unescape(written if mark.form == marks.ATTRIBUTE else marks.unescaped(written))
        return url, self.place(mark.target[0]), self.place(mark.target[1])


class _MatchedLinks(NamedTuple):
    located: list[PageLink]
    unlocated: list[UnlocatedLink]
    doubtful: list[PageLink]  # What only the scanner found, if it has a located link's URL and may be the real one.


def _matched_links(page: Page) -> _MatchedLinks:
    """Pair the scanner's links with the parser's by their URLs."""
    rendered = page.known_links.rendered
    if rendered is None:
        return _MatchedLinks(_scan(page), [], [])
    scanned = _scan(page) if rendered else []
    pairs: dict[int, int] = {}  # An index into `rendered` for each index into `scanned`.
    # The two may disagree about a link's block where blocks share a line, so a second round ignores the blocks.
    for by_block in (True, False):
        waiting: dict[tuple[int, str, str], deque[int]] = defaultdict(deque)
        for position in sorted(set(range(len(rendered))).difference(pairs.values())):
            number, kind, url, _ = rendered[position]
            waiting[number if by_block else 0, kind, _comparable(url)].append(position)
        for index, link in enumerate(scanned if waiting else ()):
            key = link.block.number if by_block else 0, link.kind, _comparable(link.url)
            if index not in pairs and (positions := waiting.get(key)):
                pairs[index] = positions.popleft()
    located = [
        scanned[index]._replace(url=rendered[position].url, syntax=rendered[position].syntax)
        for index, position in sorted(pairs.items())
    ]
    paired = set(pairs.values())
    unlocated = [_unlocated(page, link) for position, link in enumerate(rendered) if position not in paired]
    places = set()  # The block and the URL of each pair. None stands for any block, if the two blocks differ.
    for index, position in pairs.items():
        number = scanned[index].block.number
        places.add((number if number == rendered[position].block else None, scanned[index].url))
    unpaired = (link for index, link in enumerate(scanned) if index not in pairs)
    doubtful = [link for link in unpaired if {(link.block.number, link.url), (None, link.url)} & places]
    return _MatchedLinks(located, unlocated, doubtful)


def _comparable(url: str) -> str:
    """Return a URL without the characters that depend on how it is written: escapes, backticks and whitespace."""
    return _NOT_COMPARED.sub("", url)


def _unlocated(page: Page, link: RenderedLink) -> UnlocatedLink:
    block = page.blocks[link.block]
    nearby = range(block.first, min(block.last + 1, block.first + _MAX_LINES_SEARCHED))
    index = next((index for index in nearby if link.url in page.source.lines[index]), block.first)
    return UnlocatedLink(link.kind, block, index, link.url, link.syntax)


def _scan(page: Page) -> list[PageLink]:
    """Scan the page for links, leaving out those in text that is not rendered."""
    runs = [_LocatedRun(run) for run in marked_runs(page, 0, page.source.lines)]
    definition_urls = {
        mark.definition: located.url(mark)
        for located in runs
        for mark in located.run.marks
        if mark.form == marks.DEFINITION
    }
    blocks, skipped = page.derived(blocks_by_line), set(page.skipped_lines)
    links, row_ends = [], _ends_of_long_rows(page)
    has_attribute_lists = ATTRIBUTE_LISTS in page.inline_rules
    for located in runs:
        for kind, (start, end), text, url, syntax in _links_in_run(located, definition_urls):
            may_have_list = has_attribute_lists and syntax == MARKDOWN
            if may_have_list and (attributes := _ATTRIBUTE_LIST.match(located.run.text, end)):
                end = attributes.end()
            index, column = place = located.place(start)
            if index in blocks and index not in skipped and column < row_ends.get(index, inf):
                links.append(PageLink(kind, blocks[index], place, located.place(end), text, *url, syntax))
    return sorted(links, key=lambda link: link.start)


def _ends_of_long_rows(page: Page) -> dict[int, int]:
    """Return the offset at which the last column ends in each row that has too many cells, by line index.

    The parser drops the extra cells, so the links in them are not rendered.
    """
    ends = {}
    for table in page.blocks_of("block:table"):
        lines = table_lines(page, table)
        width = len(lines[0].cells) if lines else 0
        for line in lines:
            if len(line.cells) > width:
                _, last_cell_end = line.cells[width - 1]
                ends[line.number] = line.shift + last_cell_end
    return ends


def _links_in_run(
    located: _LocatedRun, definition_urls: dict[Definition | None, _UrlAndPlaces]
) -> Iterator[tuple[str, marks.Span, str, _UrlAndPlaces, str]]:
    """Yield (kind, span, text, URL with its position, syntax) for each link in a run. See `PageLink`."""
    text = located.run.text
    for mark in located.run.marks:
        kind = "image" if mark.is_image else "link"
        inside = text[slice(*mark.text)]  # The text in the brackets, an automatic link's address, or a tag's name.
        if mark.form == marks.INLINE:
            yield kind, mark.span, plain_text(inside), located.url(mark), MARKDOWN
        elif mark.form == marks.REFERENCE and mark.definition in definition_urls:
            yield kind, mark.span, plain_text(inside), definition_urls[mark.definition], MARKDOWN
        elif mark.form == marks.AUTOMATIC:
            _, url_start, url_end = located.url(mark)
            yield kind, mark.span, inside.removeprefix("mailto:"), (_with_scheme(inside), url_start, url_end), MARKDOWN
        elif mark.form == marks.ATTRIBUTE and kind_of_link(inside, mark.syntax) == "link":
            closing = _END_OF_ANCHOR.search(text, mark.span[1])
            text_end, end = closing.span() if closing else (len(text), len(text))
            start, text_start = mark.span
            yield kind, (start, end), plain_text(text[text_start:text_end]), located.url(mark), mark.syntax
        elif mark.form == marks.ATTRIBUTE:
            tag = _TAG.match(text, *mark.span)
            alt = next((value for name, value, _ in attributes_of(tag) if name.lower() == "alt"), "") if tag else ""
            yield kind_of_link(inside, mark.syntax), mark.span, unescape(alt), located.url(mark), mark.syntax


def _with_scheme(address: str) -> str:
    """Return an automatic link's URL, adding `http://` to a `www.` address and `mailto:` to an email address."""
    if re.match(r"[A-Za-z][\w+.-]+:", address) and not address.lower().startswith("www."):
        return address
    return f"http://{address}" if address.lower().startswith("www.") else f"mailto:{address}"
