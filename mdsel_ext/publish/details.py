"""Comparing the details of a block with the HTML that shows its text: links, images, attributes and titles.

For example, a hook may remove an image or a link's private URL, and keep the text around it. A passage is a piece of a
block's own text, and its runs are the parts of the HTML that show it.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from urllib.parse import unquote

from mdsel_ext.model.block import Block
from mdsel_ext.model.page import Definition, Page, RenderedLink
from mdsel_ext.parts.scanning import labels_in
from mdsel_ext.publish.built_html import BuiltHtml, HtmlElement, ShownUrl, TextRun
from mdsel_ext.publish.line_edits import LineEdit
from mdsel_ext.publish.passages import Passage, footnote_labels, is_generated
from mdsel_ext.publish.shown_urls import shows_exactly, url_keys
from mdsel_ext.text.html import HTML_TAG, URL_ATTRIBUTES, attributes_of, kind_of_link, unescape, urls_in_tags
from mdsel_ext.text.urls import BUILT
from mdsel_ext.text.words import one_line

_CODE_OR_COMMENT = re.compile(r"(?s)(?<!`)(`++).+?(?<!`)\1(?!`)|<!--.*?-->")
_DESCRIPTION = re.compile(r"!\[([^\]]*)\]")
_LINK_TITLE = re.compile(r"""\]\(\s*(?:<[^<>]*>|(?>(?:[^()\s]|\([^()\s]*\))*))\s+["']([^\n]+?)["']\s*\)""")
_DEFINED_TITLE = re.compile(r"""\]:\s*\S+\s+["'(](.+)["')]\s*$""")
# An attribute in a tag or in an attribute list. The groups are its name and its value, with either quotes or none.
_ATTRIBUTE = re.compile(r"""[\s{]([\w-]+)=(?:"([^"\n]+)"|'([^'\n]+)'|([^\s"'<>{}\0]+)(?=[^<>{}\n]*[>}]))""")
_FOOTNOTE_REFERENCE = re.compile(r"(?<!\\)\[\^([^\[\]]+)\](?!:)")
_UNSEEN_CONTENT = re.compile(r"(?is)<(script|svg|template)\b[^<>]*>(.*?)</\1>")
_REFERENCE_BEFORE_PARENTHESIS = re.compile(r"\]\[[^\[\]]*\]\(")
# Builds and minifiers rewrite or remove these attributes. URLs are compared in another way.
_REWRITTEN_ATTRIBUTES = ("markdown", "data-toc-label", "style", "type", "method", *URL_ATTRIBUTES)


class Details:
    """A comparison of everything in a page's blocks, except their wording, with the built HTML."""

    def __init__(self, page: Page, built_html: BuiltHtml) -> None:
        self._page = page
        self._html = built_html

    def shown_urls(self, passages: Sequence[Passage]) -> list[ShownUrl]:
        return [url for passage in passages if passage.runs for url in self._html.urls_in(passage.runs)]

    def has_urls(self, links: Sequence[RenderedLink], passages: Sequence[Passage]) -> bool:
        """Return whether the HTML of some passages has exactly these links, images and other resources."""
        return shows_exactly(self._page, links, self.shown_urls(passages)) and all(map(self._has_file, links))

    def code_title(self, block: Block, passages: Sequence[Passage]) -> str | None:
        """Return the title that the HTML has for a code block. One that the highlighter chose does not count."""
        if not (block.title and passages and (runs := passages[0].runs)):
            return block.title
        if title := self._html.runs[runs.start].title:
            return one_line(title)
        return block.title if _plain(block.title) in self._attributes_around(block, [runs])[0] else None

    def differ(self, block: Block, passages: Sequence[Passage]) -> bool:
        """Return whether the HTML differs from a block in anything but its words and URLs. `passages` are its own."""
        all_runs = [passage.runs for passage in passages if passage.runs]
        if block.type == "block:code":
            return False
        shown = self.shown_urls(passages)
        if block.is_section and self._heading_differs(block, passages):
            return True
        if block.type == "block:table" and self._columns_differ(block, all_runs):
            return True
        markdown = "\n".join(self._page.source.lines[index] for index in self._page.own_lines(block))
        if self._needs_resolved_links(markdown, shown) or (not passages and self._has_lost_its_mark(block)):
            return True
        if is_generated(self._page, block) or not re.search(r"[\[=<]", markdown):
            return False
        values = {_plain(value) for value in self._attribute_values(markdown)} - {""}
        fragments = {_plain(fragment) for fragment in _fragments(markdown)}
        references = _FOOTNOTE_REFERENCE.findall(_CODE_OR_COMMENT.sub("", markdown))
        footnotes = self._page.derived(footnote_labels).intersection(references)
        if not (values or fragments or footnotes):
            return False
        shown_values, plain_markup = self._attributes_around(block, all_runs)
        text = _plain(self._page.own_text(block))  # What looks like an attribute may be part of the text.
        is_missing = any(value not in shown_values and f"={value}" not in text for value in values)
        marks = [value for value in shown_values if value.startswith("#fn")]
        is_missing = is_missing or not all(any(_leads_to(mark, label) for mark in marks) for label in footnotes)
        return is_missing or any(fragment not in plain_markup for fragment in fragments)

    def _attributes_around(self, block: Block, all_runs: list[range]) -> tuple[set[str], str]:
        """Return the attribute values and the plain form of the HTML that shows a block, or else of the whole page."""
        if all_runs:
            return _values_and_plain_form("".join(map(self._html.html_around, all_runs)))
        if self._page.provenance.conversion and (element := self._html.marked.get(block.path)):
            # A `<p>` around raw HTML ends where that starts, so read on to the next run.
            following = (self._html.runs[number].start for number in range(element.runs.stop, len(self._html.runs)))
            end = next((start for start in following if start >= element.end), None)
            return _values_and_plain_form(self._html.html[element.start : end])
        return self._whole_page

    @cached_property
    def _whole_page(self) -> tuple[set[str], str]:
        return _values_and_plain_form(self._html.html)

    def _has_file(self, link: RenderedLink) -> bool:
        """Return whether the page loads a resource anywhere. Scripts and style sheets are in no run."""
        return link.kind != "file" or not self._file_keys.isdisjoint(url_keys(self._page, link.url, link.syntax))

    @cached_property
    def _file_keys(self) -> set[str]:
        html = self._html.html
        files = (span for tag, name, span in urls_in_tags(html) if kind_of_link(tag["name"], name) == "file")
        return {key for start, end in files for key in url_keys(self._page, unescape(html[start:end]), BUILT)}

    def _columns_differ(self, table: Block, all_runs: list[range]) -> bool:
        """Return whether a table in Markdown has its text in other columns than the HTML has."""
        if table.stop > table.number + 1 or self._page.source.lines[table.first].lstrip().startswith("<"):
            return False
        runs = [self._html.runs[number] for runs in all_runs for number in runs if self._html.keys[number]]
        element = runs[0].element.enclosing("table") if runs else None
        cells = dict.fromkeys(_cell_of(element, run) for run in runs)
        written = [column for row in table.rows or () for column, cell in enumerate(row, 1) if cell.strip()]
        return written != [cell and cell.item_number for cell in cells]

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
        return block.stop == block.number + 1 and block.path in self._lost_marks

    @cached_property
    def _lost_marks(self) -> set[str]:
        conversion = self._page.provenance.conversion
        return (
            BuiltHtml(conversion.html, None).marked.keys() - self._html.marked
            if conversion and self._html.marked
            else set()
        )

    def _attribute_values(self, markdown: str) -> Iterator[str]:
        """Yield the attribute values that a block's Markdown asks for, such as descriptions, titles and classes."""
        without_code = _CODE_OR_COMMENT.sub("\0", markdown)
        values = [*_LINK_TITLE.findall(without_code), *_DESCRIPTION.findall(without_code)]
        if self._defined_titles:
            values += filter(None, map(self._defined_titles.get, labels_in(self._page, without_code)))
        for name, *forms in _ATTRIBUTE.findall(without_code):
            if name.lower() not in _REWRITTEN_ATTRIBUTES:
                values += "".join(forms).split() if name == "class" else forms
        return (value for value in values if "\0" not in value)

    @cached_property
    def _defined_titles(self) -> dict[str, str]:
        links = (definition for definition in self._page.definitions if definition.kind == "link")
        found = {link.label: _DEFINED_TITLE.search(self._text_of(link)) for link in links}
        return {label: title[1] for label, title in found.items() if title}

    def abbreviation_edits(self) -> Iterator[LineEdit]:
        """Yield an edit for the definition of each abbreviation that the HTML uses with a different explanation."""
        last_definitions = {item.label: item for item in self._page.definitions if item.kind == "abbreviation"}
        tags = re.finditer(
            rf"(?=<abbr\b){HTML_TAG}(?P<label>[^<>]*)</abbr>", self._html.html if last_definitions else ""
        )
        shown = {
            unescape(tag["label"]): next((value for name, value, _ in attributes_of(tag) if name == "title"), "")
            for tag in tags
        }
        for label, definition in last_definitions.items():
            start, separator, meaning = self._text_of(definition).partition("]:")
            if label in shown and _plain(meaning) not in self._whole_page[0]:
                line = f"{start}{separator} {one_line(unescape(shown[label]))}" if shown[label].strip() else ""
                yield LineEdit(definition.first, definition.last + 1, [line])

    def _text_of(self, definition: Definition) -> str:
        return " ".join(self._page.source.lines[definition.first : definition.last + 1])


def _leads_to(href: str, label: str) -> bool:
    """Return whether the link of a footnote's mark, such as `#fn:1`, is the one for this label.

    The extension's options can change the colon, and add a number such as `2-` after it.
    """
    return bool(re.fullmatch(rf"#fn[\W_]*(?:\d+-)?{re.escape(_plain(label))}", href))


def _cell_of(table: HtmlElement | None, run: TextRun) -> HtmlElement | None:
    """Return the cell of a table that contains a run. That cell may contain another table."""
    cells = (element for element in run.element.self_and_ancestors() if element.tag in ("td", "th"))
    return next((cell for cell in cells if cell.enclosing("table") is table), None)


def _fragments(markdown: str) -> Iterator[str]:
    """Yield what the HTML must have somewhere: the text of scripts and drawings, and parts of descriptions."""
    without_code = _CODE_OR_COMMENT.sub("\0", markdown)
    for _, content in _UNSEEN_CONTENT.findall(without_code):
        yield from re.sub(HTML_TAG, "\0", content).split("\0")
    yield from (part for text in _DESCRIPTION.findall(without_code) if "\0" in text for part in text.split("\0"))


def _values_and_plain_form(markup: str) -> tuple[set[str], str]:
    """Return the plain forms of the attribute values and classes in some HTML, and of the HTML itself."""
    attributes = [item for tag in re.finditer(HTML_TAG, markup) for item in attributes_of(tag)]
    values = (part for name, value, _ in attributes for part in (value.split() if name == "class" else [value]))
    return set(map(_plain, values)), _plain(markup)


def _plain(text: str) -> str:
    """Return a text without the differences that parsing and minifying make: escapes, quotes and whitespace."""
    return re.sub(r"""[\s\\"'>]+""", "", unquote(unescape(text)))
