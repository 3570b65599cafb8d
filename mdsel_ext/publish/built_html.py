"""The content of a built page, as runs of text in which a page's blocks can be looked for."""

import html
import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import accumulate

from mdsel_ext.text.html import TAG, attributes_of, element_end, without_asides

_BREAKING_TAGS = (
    "address|article|aside|blockquote|body|canvas|center|dd|details|div|dl|dt|fieldset|figcaption|figure|footer|form|"
    "h[1-6]|header|hgroup|hr|iframe|label|legend|li|main|map|math|menu|nav|noscript|object|ol|option|output|p|pre|"
    "progress|section|summary|table|tbody|td|textarea|tfoot|th|thead|tr|ul|video"
)
_BREAK = re.compile(rf"""</?(?:{_BREAKING_TAGS})(?=[\s/>])(?:"[^"]*+"|'[^']*+'|[^'"<>])*+>""", re.IGNORECASE)
_HEADING = re.compile(r"(?i)<h[1-6]")
_TAG = re.compile(TAG)
_LINK = re.compile(rf"(?is)(?=<a\s){TAG}(?P<text>.*?)</a\s*>")
# A reference that is resolved late shows its label on one side only.
_NOT_COMPARED = re.compile(r"\]\[[^\[\]]*\]|[^\w\]]+|[\]_]")
# Where themes put a page's content, from the most telling on.
_CONTENT_ELEMENTS = (r"<(article)\b(?![^<>]*excerpt)", r"""<(\w+)\b[^<>]*\srole=["']?main\b""", r"<(main)\b")


def key_of(text: str) -> str:
    """What two texts are compared by: their letters and digits."""
    return _NOT_COMPARED.sub("", text)


class BuiltHtml:
    """A region of a file. `is_exact` says that it is just what the host has as the page's content.

    A run is the text between two tags of blocks. Runs without a letter or a digit do not count.
    """

    def __init__(self, whole: str, region: tuple[int, int] | None, is_exact: bool = False) -> None:
        self.is_exact = is_exact
        self.has_known_edges = region is not None
        self.offset, end = region or (0, len(whole))
        self.html = whole[self.offset : end]
        self.spans: list[tuple[int, int]] = []
        keys = []
        visible, done = without_asides(self.html, keep_length=True), 0
        for start, end in [*(tag.span() for tag in _BREAK.finditer(visible)), (len(visible), len(visible))]:
            text = visible[done:start]
            if not text.isspace() and (key := _key_of_html(text)):
                self.spans.append((done, start))
                keys.append(key)
            done = end
        self._text = "".join(keys)
        self._starts = [0, *accumulate(map(len, keys))]

    def find_all(self, key: str, first: int = 0, stop: int | None = None) -> Iterator[range]:
        """Each stretch of whole runs, among those from `first` to `stop`, that has just this text."""
        limit = self._starts[len(self.spans) if stop is None else stop]
        offset = self._text.find(key, self._starts[first], limit)
        while offset >= 0:
            yield from self._runs_at(offset, key)
            offset = self._text.find(key, self._starts[bisect_left(self._starts, offset + 1)], limit)

    def starting_at(self, run: int, key: str) -> list[range]:
        return self._runs_at(self._starts[run], key)

    def ending_at(self, stop: int, key: str) -> list[range]:
        return self._runs_at(self._starts[stop] - len(key), key)

    def _runs_at(self, offset: int, key: str) -> list[range]:
        """The stretch of whole runs that has this text at this offset, if there is one."""
        if offset < 0 or not self._text.startswith(key, offset):
            return []
        start, stop = bisect_left(self._starts, offset), bisect_left(self._starts, offset + len(key))
        return [range(start, stop)] if (self._starts[start], self._starts[stop]) == (offset, offset + len(key)) else []

    def is_heading(self, run: int) -> bool:
        opening = self.html.rfind("<", 0, self.spans[run][0])
        return bool(_HEADING.match(self.html, max(opening, 0)))

    def inside(self, runs: range) -> str:
        return self.html[self.spans[runs.start][0] : self.spans[runs.stop - 1][1]]

    def around(self, runs: range) -> str:
        """The HTML between the runs before and after these."""
        start = self.spans[runs.start - 1][1] if runs.start else 0
        return self.html[start : self.spans[runs.stop][0] if runs.stop < len(self.spans) else None]


def content_candidates(whole: str, content: str | None = None) -> Iterator[BuiltHtml]:
    """What may be a file's content. The host's own idea of it is taken if the file has that unchanged."""
    start = whole.find(content) if content else -1
    if content and start >= 0:
        yield BuiltHtml(whole, (start, start + len(content)), is_exact=True)
        return
    regions = _content_regions(whole)
    yield BuiltHtml(whole, next(regions, None))
    yield from (BuiltHtml(whole, region) for region in regions)


def links_in(markup: str) -> Iterator[tuple[str, str]]:
    """The key of each link's text, and its destination."""
    for link in _LINK.finditer(markup):
        href = next((value for name, value, _ in attributes_of(link) if name.lower() == "href"), None)
        if href:
            yield _key_of_html(link["text"]), html.unescape(href)


def _key_of_html(markup: str) -> str:
    return key_of(html.unescape(_TAG.sub("", markup) if "<" in markup else markup))


def _content_regions(whole: str) -> Iterator[tuple[int, int]]:
    for pattern in _CONTENT_ELEMENTS:
        opening = re.search(pattern, whole)
        if opening and (closing := element_end(whole, opening.start(), opening[1])):
            yield whole.index(">", opening.start()) + 1, closing.start()
