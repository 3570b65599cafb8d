"""The content region of a built HTML page, split into runs of text that can be searched for a page's blocks."""

import html
import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import accumulate

from mdsel_ext.text.html import HTML_TAG, attributes_of, element_end, without_decorations

# The block-level tags. Each opening or closing tag of these (`_BREAK`) ends a run of text.
_BREAKING_TAGS = (
    "address|article|aside|blockquote|body|canvas|center|dd|details|div|dl|dt|fieldset|figcaption|figure|footer|form|"
    "h[1-6]|header|hgroup|hr|iframe|label|legend|li|main|map|math|menu|nav|noscript|object|ol|option|output|p|pre|"
    "progress|section|summary|table|tbody|td|textarea|tfoot|th|thead|tr|ul|video"
)
_BREAK = re.compile(rf"""</?(?:{_BREAKING_TAGS})(?=[\s/>])(?>(?:"[^"]*+"|'[^']*+'|[^'"<>])*)>""", re.IGNORECASE)
PASSWORD_FIELD = re.compile(r"""<input\b[^<>]*type=["']?password""")
_HEADING = re.compile(r"(?i)<h[1-6]")
_TAG = re.compile(HTML_TAG)
_LINK = re.compile(rf"(?is)(?=<a\s){HTML_TAG}(?P<text>.*?)</a\s*>")
# Everything except letters and digits, and also the `][label]` of a reference link. A plugin may resolve a reference
# after the conversion, which leaves the label in the page's text but not in the HTML.
_NOT_COMPARED = re.compile(r"\]\[[^\[\]]*\]|[^\w\]]+|[\]_]")
# The opening tags of the elements in which themes put a page's content, most reliable first.
_CONTENT_ELEMENTS = (r"<(article)\b(?![^<>]*excerpt)", r"""<(\w+)\b[^<>]*\srole=["']?main\b""", r"<(main)\b")


def key_of(text: str) -> str:
    """Return the key by which texts are compared, which is their letters and digits."""
    return _NOT_COMPARED.sub("", text)


class BuiltHtml:
    """The region of an HTML file that contains a page's content, indexed by runs of text.

    A run is the text between two block-level tags, and its key is its letters and digits. For example,
    `<h2>Set up</h2><p>Run <b>it</b>.</p>` has the runs 0 and 1, with the keys `Setup` and `Runit`. Runs with an empty
    key are skipped.

    `region` is a start and an end offset in `file_html`, or None to use the whole file. `is_exact` says that the region
    is exactly the page's converted Markdown, with nothing of the theme.
    """

    def __init__(self, file_html: str, region: tuple[int, int] | None, is_exact: bool = False) -> None:
        self.is_exact = is_exact
        self.has_known_edges = region is not None
        self.offset, end = region or (0, len(file_html))
        self.html = file_html[self.offset : end]
        self.spans: list[tuple[int, int]] = []  # The start and end of each run in `self.html`.
        keys = []
        visible, run_start = without_decorations(self.html, keep_length=True), 0
        end_of_html = (len(visible), len(visible))  # This ends the last run, as a tag would.
        for tag_start, tag_end in [*(tag.span() for tag in _BREAK.finditer(visible)), end_of_html]:
            text = visible[run_start:tag_start]
            if not text.isspace() and (key := _key_of_html(text)):
                self.spans.append((run_start, tag_start))
                keys.append(key)
            run_start = tag_end
        self._text = "".join(keys)
        self._starts = [0, *accumulate(map(len, keys))]  # The offset of each run's key in `_text`, then the end.

    def find_all(self, key: str, first: int = 0, stop: int | None = None) -> Iterator[range]:
        """Yield each range of whole runs, between the runs `first` and `stop`, whose text has exactly this key."""
        limit = self._starts[len(self.spans) if stop is None else stop]
        offset = self._text.find(key, self._starts[first], limit)
        while offset >= 0:
            yield from self._runs_at(offset, key)
            next_run = bisect_left(self._starts, offset + 1)
            offset = self._text.find(key, self._starts[next_run], limit)

    def starting_at(self, run: int, key: str) -> list[range]:
        """Return the range of runs that starts at `run` and has this key, as a list of at most one range."""
        return self._runs_at(self._starts[run], key)

    def ending_at(self, stop: int, key: str) -> list[range]:
        """Return the range of runs that ends just before `stop` and has this key, as a list of at most one range."""
        return self._runs_at(self._starts[stop] - len(key), key)

    def _runs_at(self, offset: int, key: str) -> list[range]:
        """Return the range of whole runs that has this key at this offset in `_text`, or an empty list."""
        if offset < 0 or not self._text.startswith(key, offset):
            return []
        end = offset + len(key)
        first, stop = bisect_left(self._starts, offset), bisect_left(self._starts, end)
        fills_whole_runs = self._starts[first] == offset and self._starts[stop] == end
        return [range(first, stop)] if fills_whole_runs else []

    def is_heading(self, run: int) -> bool:
        """Return whether a run directly follows the opening tag of a heading."""
        run_start, _ = self.spans[run]
        opening = self.html.rfind("<", 0, run_start)
        return bool(_HEADING.match(self.html, max(opening, 0)))

    def html_of(self, runs: range) -> str:
        """Return the HTML from the start of the first of these runs to the end of the last."""
        start, _ = self.spans[runs.start]
        _, end = self.spans[runs.stop - 1]
        return self.html[start:end]

    def html_around(self, runs: range) -> str:
        """Return the HTML of these runs with their surrounding tags, up to the previous and the next run."""
        previous_end = self.spans[runs.start - 1][1] if runs.start else 0
        next_start = self.spans[runs.stop][0] if runs.stop < len(self.spans) else len(self.html)
        return self.html[previous_end:next_start]


def content_candidates(file_html: str, content: str | None = None) -> Iterator[BuiltHtml]:
    """Yield the regions of an HTML file that may be the page's content, most likely first.

    `content` is the page's converted Markdown, without the theme. If the file contains it unchanged, it is the only
    candidate. If no content element is found either, the only candidate is the whole file.
    """
    if content and (start := file_html.find(content)) >= 0:
        yield BuiltHtml(file_html, (start, start + len(content)), is_exact=True)
        return
    regions = _content_regions(file_html)
    yield BuiltHtml(file_html, next(regions, None))
    yield from (BuiltHtml(file_html, region) for region in regions)


def links_in(markup: str) -> Iterator[tuple[str, str]]:
    """Yield the key of each link's text, together with the link's destination."""
    for link in _LINK.finditer(markup):
        href = next((value for name, value, _ in attributes_of(link) if name.lower() == "href"), None)
        if href:
            yield _key_of_html(link["text"]), html.unescape(href)


def _key_of_html(markup: str) -> str:
    return key_of(html.unescape(_TAG.sub("", markup) if "<" in markup else markup))


def _content_regions(file_html: str) -> Iterator[tuple[int, int]]:
    """Yield the inner start and end offsets of the first element that matches each of `_CONTENT_ELEMENTS`."""
    for pattern in _CONTENT_ELEMENTS:
        opening = re.search(pattern, file_html)
        if opening and (closing := element_end(file_html, opening.start(), opening[1])):
            yield file_html.index(">", opening.start()) + 1, closing.start()
