"""What a block's Markdown says besides its text, and the built HTML does not: URLs, files, marks."""

import posixpath
import re
from collections.abc import Iterator
from functools import cached_property
from urllib.parse import unquote

from mdsel_ext.model.block import Block
from mdsel_ext.model.page import Definition, Page
from mdsel_ext.parts.marks import LABEL
from mdsel_ext.publish.built_html import BuiltHtml, key_of
from mdsel_ext.text.html import TAG, attributes_of, unescape
from mdsel_ext.text.words import one_line

_COMMENT = re.compile(r"(?s)<!--.*?-->")
_URL = re.compile(r"""://([^\s<>"'`|()\[\]{}]+)""")
_IMAGE = re.compile(r"!\[([^\]]*)\]\(\s*<?([^\s>)]+)")
_ATTRIBUTE = re.compile(r"""\s([\w-]+)=(?:"([^"\n]+)"|'([^'\n]+)')""")
_SCRIPT = re.compile(r"(?is)<script\b[^<>]*>(.*?)</script>")
_CRITIC_MARK = re.compile(r"(?s)\{(?:--|\+\+|>>|~~)(.+?)(?:--|\+\+|<<|~~)\}")
# Builds and minifiers rewrite these, or take them away.
_REWRITTEN_ATTRIBUTES = ("markdown", "style", "type", "href", "srcset", "poster", "data", "method")


class HiddenMarkup:
    def __init__(self, page: Page, built_html: BuiltHtml) -> None:
        self._page = page
        self._built_html = built_html

    def is_in(self, block: Block, has_text: bool) -> bool:
        """For a block without blocks in it."""
        if block.type == "block:code" and has_text:
            return False
        lines = self._page.source.lines[block.first : block.last + 1]
        kept = (line for index, line in enumerate(lines, block.first) if not self._defines_a_link(index))
        markdown = _COMMENT.sub("", "\n".join(kept))
        # An embedded API reference has these, until autorefs has made links of them.
        if "<autoref " in markdown and "&lt;autoref " not in self._built_html.html:
            return True
        suspects = [*self._missing_urls(markdown), *self._missing_attributes(markdown), *_critic_texts(markdown)]
        # In code, a URL or a label is text, which highlighting may have cut up.
        if any(key_of(suspect) not in key_of(self._page.text_of(block)) for suspect in suspects):
            return True
        return not (has_text or all(map(self._html_has, _identifying_values(markdown))))

    def _defines_a_link(self, index: int) -> bool:
        definition = self._page.definition_at.get(index)
        return definition is not None and definition.kind == "link"

    def _missing_urls(self, markdown: str) -> list[str]:
        urls = _URL.findall(markdown)
        if self._missing_defined_urls:
            labels = (one_line(label).lower() for label in LABEL.findall(markdown))
            urls += [url for label in labels for url in self._missing_defined_urls.get(label, ())]
        return [url for url in urls if url not in self._urls and not self._html_has(url)]

    def _missing_attributes(self, markdown: str) -> list[str]:
        """In a tag, or in an attribute list."""
        written = _ATTRIBUTE.findall(markdown) if "=" in markdown else ()
        values = (double or single for name, double, single in written if name not in (*_REWRITTEN_ATTRIBUTES, "src"))
        return [value for value in values if value not in self._built_html.html and not self._html_has(value)]

    def changed_abbreviations(self) -> Iterator[Definition]:
        """Those that the HTML explains in other words."""
        page = self._page
        in_force = {item.label: item for item in page.definitions if item.kind == "abbreviation"}
        for label, definition in in_force.items():
            meaning = " ".join(page.source.lines[definition.first : definition.last + 1]).partition("]")[2]
            if f">{label}</abbr>" in self._built_html.html and not self._html_has(meaning):
                yield definition

    @cached_property
    def _missing_defined_urls(self) -> dict[str, list[str]]:
        """By label, those that are not in the HTML just as they are written."""
        lines = self._page.source.lines
        links = (definition for definition in self._page.definitions if definition.kind == "link")
        defined = {link.label: [u for u in _URL.findall(lines[link.first]) if u not in self._urls] for link in links}
        return {label: urls for label, urls in defined.items() if urls}

    @cached_property
    def _urls(self) -> set[str]:
        return {url.replace("&amp;", "&") for url in _URL.findall(self._built_html.html)}

    def _html_has(self, text: str) -> bool:
        return _plain_key(text) in self._html_key

    @cached_property
    def _html_key(self) -> str:
        return _plain_key(self._built_html.html)


def _plain_key(text: str) -> str:
    return key_of(unquote(unescape(text)))


def _critic_texts(markdown: str) -> list[str]:
    return [part for mark in _CRITIC_MARK.findall(markdown) for part in mark.split("~>")]


def _identifying_values(markdown: str) -> Iterator[str]:
    """Of a block without text. A file goes by its name, since builds move files."""
    for description, url in _IMAGE.findall(markdown):
        yield from (description, _file_name(url))
    for tag in re.finditer(TAG, markdown):
        for name, value, _ in attributes_of(tag):
            if name.lower() not in _REWRITTEN_ATTRIBUTES:
                yield _file_name(value) if name.lower() == "src" else value
    yield from _SCRIPT.findall(markdown)


def _file_name(url: str) -> str:
    return posixpath.basename(re.split("[?#]", url)[0].rstrip("/"))
