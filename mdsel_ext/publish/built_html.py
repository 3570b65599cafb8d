"""The content region of a built HTML page, read as a tree of block-level elements and the runs of text between them."""

import html
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import accumulate
from operator import attrgetter
from typing import NamedTuple

from mdsel_ext.text.html import (
    CODE_TITLE,
    EMOJI_CLASSES,
    HEADING_TAGS,
    HTML_TAG,
    attributes_of,
    element_end,
    find_visible,
    kind_of_link,
    unescape,
    urls_in_tags,
    without_decorations,
)
from mdsel_ext.text.words import squeezed

# The block-level tags. Each opening or closing tag of these ends a run of text.
_BLOCK_TAGS = (
    "address|article|aside|blockquote|body|canvas|caption|center|dd|details|div|dl|dt|fieldset|figcaption|figure|"
    "footer|form|h[1-6]|header|hgroup|hr|iframe|label|legend|li|main|map|math|menu|nav|noscript|object|ol|option|"
    "output|p|pre|progress|section|summary|table|tbody|td|textarea|tfoot|th|thead|tr|ul|video"
)
_BLOCK_TAG = re.compile(
    rf"""(?i)<(?P<slash>/?)(?P<name>{_BLOCK_TAGS})(?=[\s/>])(?P<attributes>(?>(?:"[^"]*+"|'[^']*+'|[^'"<>])*))>"""
)
# A minifier leaves out the end tags that a browser infers. These are the open elements that each tag ends.
_IMPLIED_ENDS = {
    "li": ("li",),
    **dict.fromkeys(("dt", "dd"), ("dt", "dd")),
    **dict.fromkeys(("td", "th"), ("td", "th")),
    "tr": ("td", "th", "tr"),
    **dict.fromkeys(("tbody", "tfoot"), ("td", "th", "tr", "thead", "tbody")),
}
_MAY_BE_IN_A_PARAGRAPH = ("canvas", "iframe", "label", "map", "math", "noscript", "object", "output", "video")
_MEDIA_TAGS = ("iframe", "object", "video")
_CONTAINER_TAGS = ("li", "ul", "ol", "blockquote", "details", "dt", "dd")
_END = attrgetter("end")
_TAG = re.compile(HTML_TAG)
_IMAGE_OR_BREAK = re.compile(rf"(?i)(?=<(?:img|br)\b){HTML_TAG}")
_END_OF_LINK = re.compile(r"(?i)</a\s*>")
# The opening tags of the elements in which themes put a page's content, most reliable first.
_CONTENT_ELEMENTS = (r"<(article)\b(?![^<>]*excerpt)", r"""<(\w+)\b[^<>]*\srole=["']?main\b""", r"<(main)\b")


@dataclass(eq=False, slots=True)
class HtmlElement:
    """A block-level element. Its offsets refer to `BuiltHtml.html`."""

    tag: str
    attributes: dict[str, str]
    parent: "HtmlElement | None"
    start: int
    inner_start: int  # The offset after its opening tag.
    end: int = -1
    mark: str | None = None  # The `data-mdsel` of this element, or else of the nearest one around it that has one.
    # The lists, items, quotes, admonitions, tabs and definitions around its content, outermost first.
    containers: tuple["HtmlElement", ...] = ()
    runs: range = range(0)  # The numbers of the runs inside it.
    is_floating: bool = False  # Whether it is, or is inside, the list of footnotes or the caption of a figure.
    label: "TextRun | None" = None  # For the body of a tab, the tab's label.
    item_number: int = 0  # The position of an item or a cell, from 1. For a list or a row, the number of them.

    def has_class(self, name: str) -> bool:
        return name in self.attributes.get("class", "").split()

    def self_and_ancestors(self) -> Iterator["HtmlElement"]:
        element: HtmlElement | None = self
        while element:
            yield element
            element = element.parent

    def enclosing(self, *tags: str) -> "HtmlElement | None":
        """Return the nearest element that has one of these tags, starting with this one."""
        return next((element for element in self.self_and_ancestors() if element.tag in tags), None)

    @property
    def depth(self) -> int:
        """The number of containers around this element."""
        return len(self.parent.containers) if self.parent else 0


class ShownUrl(NamedTuple):
    """The URL of a link, an image or another resource in the HTML."""

    kind: str  # `link`, `image` or `file`.
    url: str
    classes: list[str]
    text: str  # A link's text, without whitespace.

    @property
    def is_resolved_reference(self) -> bool:
        """Whether a plugin made this link from a reference that its page does not define, such as `[text][id]`."""
        return any(name.startswith("autorefs-") for name in self.classes)


@dataclass(eq=False, slots=True)
class TextRun:
    """The inline content between two block-level tags. It has text, or else a link, an image or other media."""

    start: int
    end: int
    text: str  # The visible text, with its whitespace as it is in the HTML.
    element: HtmlElement  # The innermost element around it. A tab's label counts as part of the tab's body.
    urls: list[ShownUrl] = field(default_factory=list)
    title: str | None = None  # The title above a code block.

    @property
    def is_heading(self) -> bool:
        return self.block_element.tag in HEADING_TAGS

    @property
    def block_element(self) -> HtmlElement:
        """The nearest element around the run that is not one of those that a paragraph can contain."""
        return next(item for item in self.element.self_and_ancestors() if item.tag not in _MAY_BE_IN_A_PARAGRAPH)

    @property
    def may_be_moved(self) -> bool:
        """Whether the run is in a footnote or a caption, which need not be in the same place as in the source."""
        return self.element.is_floating


class BuiltHtml:
    """The region of an HTML file that contains a page's content, as a list of `runs`.

    For example, `<h2>Set up</h2><p>Run <b>it</b>.</p>` has two runs. The key of a run is its text without whitespace,
    so theirs are `Setup` and `Runit.`. A tab's label comes just before the tab's content, as it does in Markdown.

    `region` is a start and an end offset in `file_html`, or None to use the whole file. `is_exact` says that the region
    has nothing of the theme.
    """

    def __init__(self, file_html: str, region: tuple[int, int] | None, is_exact: bool = False) -> None:
        self.is_exact = is_exact
        self.has_known_edges = region is not None
        self.html = file_html[slice(*region)] if region else file_html
        reader = _Reader(self.html)
        self.runs, self.marked, self._implied_ends = reader.runs, reader.marked, reader.implied_ends
        self.keys = [squeezed(run.text) for run in self.runs]
        self._text = "".join(self.keys)
        self._starts = [0, *accumulate(map(len, self.keys))]  # The offset of each run's key in `_text`, then the end.

    def find_all(self, key: str, first: int = 0, stop: int | None = None) -> Iterator[range]:
        """Yield each range of whole runs, between the runs `first` and `stop`, whose text has exactly this key."""
        limit = self._starts[len(self.runs) if stop is None else stop]
        offset = self._text.find(key, self._starts[first], limit)
        while offset >= 0:
            yield from self._runs_at(offset, key)
            offset = self._text.find(key, self._starts[bisect_left(self._starts, offset + 1)], limit)

    def starting_at(self, run: int, key: str) -> list[range]:
        """Return the range with this key that has the first text from `run` on, as a list of at most one range."""
        return self._runs_at(self._starts[run], key)

    def ending_at(self, stop: int, key: str) -> list[range]:
        """Return the range with this key that has the last text before `stop`, as a list of at most one range."""
        return self._runs_at(self._starts[stop] - len(key), key)

    def _runs_at(self, offset: int, key: str) -> list[range]:
        """Return the range of whole runs that has this key at this offset in `_text`, or an empty list."""
        if offset < 0 or not self._text.startswith(key, offset):
            return []
        end = offset + len(key)
        first, stop = bisect_right(self._starts, offset) - 1, bisect_left(self._starts, end)
        fills_whole_runs = self._starts[first] == offset and self._starts[stop] == end
        return [range(first, stop)] if fills_whole_runs else []

    def text_of(self, runs: range) -> str:
        """Return the text of some runs in the order of the HTML, in which all tab labels of a set may come first."""
        return " ".join(run.text for run in sorted(self.runs[runs.start : runs.stop], key=attrgetter("start")))

    def urls_in(self, runs: range) -> list[ShownUrl]:
        return [url for run in self.runs[runs.start : runs.stop] for url in run.urls]

    def html_around(self, runs: range) -> str:
        """Return the HTML of these runs, of what lies between them and the previous and next run, and of their tags."""
        first, last = self.runs[runs.start], self.runs[runs.stop - 1]
        start = min(first.start, self.runs[runs.start - 1].end) if runs.start else 0
        end = max(last.end, self.runs[runs.stop].start) if runs.stop < len(self.runs) else len(self.html)
        return "".join([self.html[start:end], *map(self.opening_tag, first.element.self_and_ancestors())])

    def with_end_tags(self, element: HtmlElement) -> str:
        """Return an element's HTML, with the end tags that the file leaves out."""
        first, stop = (bisect_right(self._implied_ends, edge, key=_END) for edge in (element.start, element.end))
        parts, position = list[str](), element.start
        for inner in self._implied_ends[first:stop]:
            parts += self.html[position : inner.end], f"</{inner.tag}>"
            position = inner.end
        return "".join([*parts, self.html[position : element.end]])

    def opening_tag(self, element: HtmlElement) -> str:
        return self.html[element.start : element.inner_start]


class _Reader:
    """A single pass over some HTML, which finds its `runs`, and the elements that are `marked` by `data-mdsel`."""

    def __init__(self, markup: str) -> None:
        self.runs: list[TextRun] = []
        self.marked: dict[str, HtmlElement] = {}
        self.implied_ends: list[HtmlElement] = []  # The elements without an end tag, in the order in which they end.
        self._visible = visible = without_decorations(markup, keep_length=True)
        self._decorated = markup
        self._top = self._open = HtmlElement("", {}, None, 0, 0)
        self._labels: dict[HtmlElement, list[TextRun]] = {}  # The labels of each set of tabs that still lack a body.
        self._code_title: str | None = None
        self._term_mark: dict[HtmlElement, str | None] = {}  # The mark of the latest term in each `<dl>`.
        position = 0
        for tag in _BLOCK_TAG.finditer(visible):
            self._add_run(position, tag.start())
            if tag["slash"]:
                self._end_tag(tag)
            else:
                self._start_tag(tag)
            position = tag.end()
        self._add_run(position, len(visible))
        self._close(self._top, len(visible), len(visible))

    def _start_tag(self, tag: re.Match[str]) -> None:
        name = tag["name"].lower()
        implied = _IMPLIED_ENDS.get(name, ())
        while self._open.tag in implied or (self._open.tag == "p" and name not in _MAY_BE_IN_A_PARAGRAPH):
            self._close(self._open, tag.start(), tag.start())
        parent = self._open
        attributes = {key.lower(): value for key, value, _ in attributes_of(tag)} if tag["attributes"] else {}
        element = HtmlElement(name, attributes, parent, *tag.span(), -1, parent.mark, parent.containers)
        element.runs = range(len(self.runs), len(self.runs))
        element.is_floating = parent.is_floating or name == "figcaption" or element.has_class("footnote")
        if "data-mdsel" in attributes:
            element.mark = unescape(attributes["data-mdsel"])
            self.marked.setdefault(element.mark, element)
        if name == "dt" and "data-mdsel" in attributes:
            self._term_mark[parent] = element.mark
        elif name in ("dt", "dd"):  # A definition has its attributes on its first term.
            element.mark = self._term_mark.get(parent, element.mark)
        elif name in ("li", "td", "th"):
            element.item_number = parent.item_number = parent.item_number + 1
        tabs = _tab_set_of_body(element) if name == "div" and "class" in attributes else None
        is_list_of_footnotes = name == "ol" and parent.has_class("footnote")
        is_admonition = name == "div" and element.has_class("admonition")
        if tabs or is_admonition or (name in _CONTAINER_TAGS and not is_list_of_footnotes):
            element.containers = (*parent.containers, element)
        if tabs and self._labels.get(tabs):
            element.label = self._labels[tabs].pop(0)
            element.label.element = element
            if element.label.text.strip():
                self.runs.append(element.label)
        self._open = element
        if name in _MEDIA_TAGS and (urls := _urls_in(tag[0])):
            self.runs.append(TextRun(*tag.span(), "", element, urls))
        if name == "hr":
            self._close(element, tag.end(), tag.end())

    def _end_tag(self, tag: re.Match[str]) -> None:
        if element := self._open.enclosing(tag["name"].lower()):
            self._close(element, *tag.span())

    def _close(self, element: HtmlElement, tag_start: int, tag_end: int) -> None:
        """Close an element and those that are still open inside it, at an end tag with these offsets."""
        for inner in self._open.self_and_ancestors():
            self.runs += (label for label in self._labels.pop(inner, ()) if label.text.strip())
            inner.end, inner.runs = tag_end if inner is element else tag_start, range(inner.runs.start, len(self.runs))
            if inner.end == tag_start and inner.parent and inner.tag != "hr":
                self.implied_ends.append(inner)
            if inner is element:
                break
        self._open = element.parent or element

    def _add_run(self, start: int, end: int) -> None:
        markup, element = self._visible[start:end], self._open
        tab_set = element.tag == "label" and element.parent and _tab_set_of_label(element.parent)
        if (not markup or markup.isspace()) and not tab_set:
            return
        run = TextRun(start, end, markup, element)
        if "<" in markup:
            if title := CODE_TITLE.fullmatch(markup.strip()):
                self._code_title = _text_of(title[1])
                return
            run.urls = _urls_in(markup) if element.tag != "pre" and "=" in markup else []
        if not self._decorated.startswith(markup, start):  # The blanks in place of decorations are not text.
            markup = without_decorations(self._decorated[start:end])
        run.text = _text_of(markup) if "<" in markup else html.unescape(markup)
        if element.tag == "pre":
            run.title, self._code_title = self._code_title, None
        if tab_set:
            self._labels.setdefault(tab_set, []).append(run)
        elif run.urls or run.text.strip():
            self.runs.append(run)


def _tab_set_of_label(parent: HtmlElement) -> HtmlElement | None:
    tabs = parent.parent if parent.has_class("tabbed-labels") else parent
    return tabs if tabs and tabs.has_class("tabbed-set") else None


def _tab_set_of_body(element: HtmlElement) -> HtmlElement | None:
    """Return the set of tabs in which this element is one tab's body, or None. There are two styles of tabs."""
    parent = element.parent
    if parent and element.has_class("tabbed-block"):
        return parent.parent
    return (
        parent if parent and element.has_class("tabbed-content") and not parent.has_class("tabbed-alternate") else None
    )


def _text_of(markup: str) -> str:
    return html.unescape(_TAG.sub("", _IMAGE_OR_BREAK.sub(_as_text, markup)))


def _as_text(tag: re.Match[str]) -> str:
    """Return the text that a `<br>` or an `<img>` stands for. Only the image of an emoji has any."""
    if tag["name"].lower() == "br":
        return "\n"
    attributes = {name: value for name, value, _ in attributes_of(tag)}
    return "" if EMOJI_CLASSES.isdisjoint(attributes.get("class", "").split()) else attributes.get("alt", "")


def _urls_in(markup: str) -> list[ShownUrl]:
    """Return the URLs in a run, except those of emoji and of the theme's buttons."""
    urls = []
    for tag, attribute, (start, end) in urls_in_tags(markup):
        kind, text = kind_of_link(tag["name"], attribute), ""
        classes = next((value for name, value, _ in attributes_of(tag) if name == "class"), "").split()
        if kind == "link" and (closing := _END_OF_LINK.search(markup, tag.end())):
            text = squeezed(_text_of(markup[tag.end() : closing.start()]))
        is_emoji = kind == "image" and not EMOJI_CLASSES.isdisjoint(classes) and "//" in markup[start:end]
        if not (is_emoji or "md-content__button" in classes):
            urls.append(ShownUrl(kind, unescape(markup[start:end]), classes, text))
    return urls


def content_candidates(file_html: str, content: str | None = None) -> Iterator[BuiltHtml]:
    """Yield the regions of an HTML file that may be the page's content, most likely first.

    `content` is the page's HTML without the theme. If the file contains it unchanged, it is the only candidate. If no
    content element is found either, the only candidate is the whole file.
    """
    if content and (start := find_visible(file_html, content)) >= 0:
        yield BuiltHtml(file_html, (start, start + len(content)), is_exact=True)
        return
    regions = _content_regions(file_html)
    yield BuiltHtml(file_html, next(regions, None))
    yield from (BuiltHtml(file_html, region) for region in regions)


def around_content(file_html: str, content: str) -> str:
    """Return what the element that contains a page's content has besides it, such as the theme's buttons."""
    start, end = next(_content_regions(file_html), (0, 0))
    return file_html[start:end].replace(content, "", 1)


def _content_regions(file_html: str) -> Iterator[tuple[int, int]]:
    """Yield the inner start and end offsets of the first element that matches each of `_CONTENT_ELEMENTS`."""
    for pattern in _CONTENT_ELEMENTS:
        opening = re.search(pattern, file_html)
        if opening and (closing := element_end(file_html, opening.start(), opening[1])):
            yield file_html.index(">", opening.start()) + 1, closing.start()
