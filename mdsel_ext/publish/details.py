"""Comparing the details of a block with the HTML that shows its text: links, images, attributes and titles.

For example, a hook may remove an image or a link's private URL, and keep the text around it. A passage is a piece of a
block's own text, and its runs are the parts of the HTML that show it.
"""

import posixpath
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice
from urllib.parse import unquote

from mdsel_ext.model.block import Block
from mdsel_ext.model.page import Definition, Page, RenderedLink
from mdsel_ext.parts.marks import labels_in
from mdsel_ext.publish.built_html import BuiltHtml, ShownUrl
from mdsel_ext.publish.passages import Passage, is_generated, urls_by_block
from mdsel_ext.text.html import HTML_TAG, attributes_of, unescape
from mdsel_ext.text.urls import BUILT, same_page
from mdsel_ext.text.words import one_line

_LIGHTBOX = re.compile(r"\bglightbox\b")  # The class of a link that a plugin adds to enlarge an image.
_CODE_OR_COMMENT = re.compile(r"(?s)(?<!`)(`++).+?(?<!`)\1(?!`)|<!--.*?-->")
_DESCRIPTION = re.compile(r"!\[([^\]]*)\]")
_LINK_TITLE = re.compile(r"""\]\([^()\s]*\s+["']([^\n]+?)["']\s*\)""")
_DEFINED_TITLE = re.compile(r"""\]:\s*\S+\s+["'(](.+)["')]\s*$""")
# A quoted attribute, in a tag or in an attribute list. The groups are its name, and its value in either kind of quotes.
_ATTRIBUTE = re.compile(r"""[\s{]([\w-]+)=(?:"([^"\n]+)"|'([^'\n]+)')""")
_SCRIPT = re.compile(r"(?is)<script\b[^<>]*>(.*?)</script>")
_REFERENCE_BEFORE_PARENTHESIS = re.compile(r"\]\[[^\[\]]*\]\(")
# Builds and minifiers rewrite or remove these attributes. URLs are compared in another way.
_REWRITTEN_ATTRIBUTES = ("markdown", "style", "type", "href", "src", "srcset", "poster", "data", "method")


def shows_url(page: Page, link: RenderedLink, shown: ShownUrl) -> bool:
    """Return whether a URL in the built HTML is a link's own URL, as the host rewrites it."""
    if link.kind != shown.kind:
        return False
    if link.url == shown.url or unquote(link.url) == unquote(shown.url):
        return True
    layout = page.provenance.layout
    written = layout and layout.target(link.url, page.file, link.syntax)
    built = layout and layout.target(shown.url, page.file, BUILT)
    if not (written and built):
        return False
    return same_page(unquote(written.url), unquote(built.url)) and unquote(written.tail) == unquote(built.tail)


def _is_to_own_page(page: Page, url: str, syntax: str) -> bool:
    layout = page.provenance.layout if page.provenance.layout and "#" not in url and "//" not in url else None
    target = layout and layout.target(url, page.file, syntax)
    return bool(layout and target and not target.tail and same_page(target.url, layout.url_of(page.file)))


class Details:
    """A comparison of everything in a page's blocks, except their wording, with the built HTML."""

    def __init__(self, page: Page, built_html: BuiltHtml) -> None:
        self._page = page
        self._html = built_html

    def differ(self, block: Block, passages: Sequence[Passage]) -> bool:
        """Return whether the HTML differs from a block in a detail. `passages` are its own."""
        all_runs = [passage.runs for passage in passages if passage.runs]
        if block.type == "block:code":
            shown_title = self._html.runs[all_runs[0].start].title if all_runs else None
            return bool(block.title and shown_title and one_line(shown_title) != block.title)
        shown = [url for runs in all_runs for url in self._html.urls_in(runs)]
        if self._urls_differ(block, shown) or (block.is_section and self._heading_differs(block, passages)):
            return True
        markdown = "\n".join(self._page.source.lines[index] for index in self._page.own_lines(block))
        if self._needs_resolved_links(markdown, shown):
            return True
        if is_generated(self._page, block) or not (values := list(self._hidden_values(markdown, bool(all_runs)))):
            return not passages and self._has_lost_its_mark(block)
        if all_runs:
            markup = _plain("".join(map(self._html.html_around, all_runs)))
        elif self._page.provenance.conversion and (element := self._html.marked.get(block.path)):
            # A `<p>` around raw HTML ends where that starts, so read on to the next run.
            following = (run.start for run in islice(self._html.runs, element.runs.stop, None))
            end = next((start for start in following if start >= element.end), None)
            markup = _plain(self._html.html[element.start : end])
        else:
            markup = "" if self._has_lost_its_mark(block) else self._plain_html
        return any(_plain(value) not in markup for value in values)

    def _urls_differ(self, block: Block, shown: list[ShownUrl]) -> bool:
        """Return whether the HTML lacks one of a block's links or images, or has others."""
        page = self._page
        written = page.derived(urls_by_block).get(block.number, [])
        for link in written:  # Scripts and style sheets are in no run, and plugins move them.
            if (
                link.kind == "file"
                and _plain(link.url if "//" in link.url else _name(link.url)) not in self._plain_html
            ):
                return True
        # Zensical writes a link to its own page as `href=""`, which is not among the URLs that are shown.
        waiting = [
            link
            for link in reversed(written)
            if link.kind != "file" and not _is_to_own_page(page, link.url, link.syntax)
        ]
        for url in (url for url in shown if not _is_to_own_page(page, url.url, BUILT)):
            if waiting and shows_url(page, waiting[-1], url):
                waiting.pop()
            elif url.kind != "file" and not (url.is_resolved_reference or any(map(_LIGHTBOX.match, url.classes))):
                return True
        return bool(waiting)

    def _heading_differs(self, section: Block, passages: Sequence[Passage]) -> bool:
        """Return whether a heading has another level or id in the HTML."""
        if not (passages and passages[0].is_heading and passages[0].runs):
            return False
        element = self._html.runs[passages[0].runs.start].element
        shown_id = unescape(element.attributes.get("id", ""))
        return f"heading:{element.tag}" != section.type or bool(shown_id and section.id and shown_id != section.id)

    def _needs_resolved_links(self, markdown: str, shown: list[ShownUrl]) -> bool:
        """Return whether a block has references that a plugin resolved, in a form that cannot be made into links.

        A generated block has `<autoref>` tags. And without the plugin, `[a][b](c)` would read as a link to `c`.
        """
        if "<autoref " in markdown:
            return not self._has_unresolved_references
        has_resolved = any(url.is_resolved_reference for url in shown)
        return has_resolved and bool(_REFERENCE_BEFORE_PARENTHESIS.search(markdown))

    @cached_property
    def _has_unresolved_references(self) -> bool:
        return "<autoref " in self._html.html or "&lt;autoref " in self._html.html

    def _has_lost_its_mark(self, block: Block) -> bool:
        """Return whether a block without children had an element with `data-mdsel`, which the build removed."""
        is_leaf = block.stop == block.number + 1
        return is_leaf and bool(self._html.marked) and block.path in self._converted_marks - self._html.marked.keys()

    @cached_property
    def _converted_marks(self) -> set[str]:
        conversion = self._page.provenance.conversion
        return set(BuiltHtml(conversion.html, None).marked) if conversion else set()

    def _hidden_values(self, markdown: str, has_runs: bool) -> Iterator[str]:
        """Yield what a block's Markdown has besides text and URLs: descriptions, titles, attributes and scripts."""
        if "[" not in markdown and "=" not in markdown and "<" not in markdown:
            return
        without_code = _CODE_OR_COMMENT.sub("", markdown)
        yield from _LINK_TITLE.findall(without_code)
        yield from (
            part for found in _DESCRIPTION.findall(_CODE_OR_COMMENT.sub("\0", markdown)) for part in found.split("\0")
        )
        yield from _SCRIPT.findall(without_code)
        if self._defined_titles:
            yield from filter(None, map(self._defined_titles.get, labels_in(without_code)))
        attributes = [(name, double or single) for name, double, single in _ATTRIBUTE.findall(without_code)]
        if not has_runs:  # Without text, only its attributes identify a block, so those without quotes count too.
            attributes += [item[:2] for tag in re.finditer(HTML_TAG, without_code) for item in attributes_of(tag)]
        for name, value in attributes:
            if name.lower() not in _REWRITTEN_ATTRIBUTES:
                yield from value.split() if name == "class" else [value]

    @cached_property
    def _defined_titles(self) -> dict[str, str]:
        links = (definition for definition in self._page.definitions if definition.kind == "link")
        found = {link.label: _DEFINED_TITLE.search(self._text_of(link)) for link in links}
        return {label: title[1] for label, title in found.items() if title}

    def changed_abbreviations(self) -> Iterator[Definition]:
        """Yield the definition of each abbreviation that the HTML uses with a different explanation."""
        last_definitions = {item.label: item for item in self._page.definitions if item.kind == "abbreviation"}
        for label, definition in last_definitions.items():
            meaning = self._text_of(definition).partition("]:")[2]
            if f">{label}</abbr>" in self._html.html and _plain(meaning) not in self._plain_html:
                yield definition

    def _text_of(self, definition: Definition) -> str:
        return " ".join(self._page.source.lines[definition.first : definition.last + 1])

    @cached_property
    def _plain_html(self) -> str:
        return _plain(self._html.html)


def _plain(text: str) -> str:
    """Return a text without the differences that parsing and minifying make: escapes, quotes and whitespace."""
    return re.sub(r"""[\s\\"'>]+""", "", unquote(unescape(text)))


def _name(url: str) -> str:
    return posixpath.basename(re.split("[?#]", url)[0].rstrip("/"))
