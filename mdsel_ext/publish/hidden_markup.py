"""Finding markup that the built HTML omits even though it has the block's text: URLs, attributes and CriticMarkup.

For example, a hook may remove a link's private URL and keep its text. Texts are compared by their keys, which are their
letters and digits.
"""

import posixpath
import re
from collections.abc import Iterator
from functools import cached_property
from urllib.parse import unquote

from mdsel_ext.model.block import Block
from mdsel_ext.model.page import Definition, Page
from mdsel_ext.parts.marks import labels_in
from mdsel_ext.publish.built_html import BuiltHtml, key_of
from mdsel_ext.text.html import HTML_TAG, attributes_of, unescape

_COMMENT = re.compile(r"(?s)<!--.*?-->")
# The part of an absolute URL that follows its scheme.
_URL = re.compile(r"""://([^\s<>"'`|()\[\]{}]+)""")
# An inline image, capturing its alt text and its URL.
_IMAGE = re.compile(r"!\[([^\]]*)\]\(\s*<?([^\s>)]+)")
# A quoted attribute, capturing its name and its value in double or in single quotes.
_ATTRIBUTE = re.compile(r"""\s([\w-]+)=(?:"([^"\n]+)"|'([^'\n]+)')""")
_SCRIPT = re.compile(r"(?is)<script\b[^<>]*>(.*?)</script>")
# A CriticMarkup deletion, insertion, comment or substitution, capturing its text.
_CRITIC_MARK = re.compile(r"(?s)\{(?:--|\+\+|>>|~~)(.+?)(?:--|\+\+|<<|~~)\}")
# Builds and minifiers rewrite or remove these attributes, so they are not compared.
_REWRITTEN_ATTRIBUTES = ("markdown", "style", "type", "href", "srcset", "poster", "data", "method")


class HiddenMarkup:
    """A check for details in a page's Markdown that its HTML lacks, and that must therefore not be published."""

    def __init__(self, page: Page, built_html: BuiltHtml) -> None:
        self._page = page
        self._built_html = built_html

    def is_in(self, block: Block, has_text: bool) -> bool:
        """Return whether a block without children contains markup that the HTML does not show.

        A block without text (`has_text` is false) is also compared by its images, attributes and scripts.
        """
        if block.type == "block:code" and has_text:
            return False
        lines = self._page.source.lines[block.first : block.last + 1]
        kept = (line for index, line in enumerate(lines, block.first) if not self._defines_a_link(index))
        markdown = _COMMENT.sub("", "\n".join(kept))
        # An embedded API reference contains <autoref> tags, which autorefs turns into links in the final HTML.
        if "<autoref " in markdown and "&lt;autoref " not in self._built_html.html:
            return True
        suspects = [*self._missing_urls(markdown), *self._missing_attributes(markdown), *_critic_texts(markdown)]
        # A suspect in the block's visible text is not hidden. In code, highlighting may only have split it up.
        if any(key_of(suspect) not in key_of(self._page.text_of(block)) for suspect in suspects):
            return True
        return not (has_text or all(map(self._html_has, _identifying_values(markdown))))

    def _defines_a_link(self, index: int) -> bool:
        definition = self._page.definition_at.get(index)
        return definition is not None and definition.kind == "link"

    def _missing_urls(self, markdown: str) -> list[str]:
        """Return the absolute URLs that the Markdown uses, directly or by reference, and that the HTML lacks."""
        urls = _URL.findall(markdown)
        if self._missing_defined_urls:
            urls += [url for label in labels_in(markdown) for url in self._missing_defined_urls.get(label, ())]
        return [url for url in urls if url not in self._urls and not self._html_has(url)]

    def _missing_attributes(self, markdown: str) -> list[str]:
        """Return the quoted attribute values, in tags or in attribute lists, that the HTML lacks."""
        written = _ATTRIBUTE.findall(markdown) if "=" in markdown else ()
        values = (double or single for name, double, single in written if name not in (*_REWRITTEN_ATTRIBUTES, "src"))
        return [value for value in values if value not in self._built_html.html and not self._html_has(value)]

    def changed_abbreviations(self) -> Iterator[Definition]:
        """Yield the definition of each abbreviation that the HTML uses with a different explanation."""
        page = self._page
        last_definitions = {item.label: item for item in page.definitions if item.kind == "abbreviation"}
        for label, definition in last_definitions.items():
            meaning = " ".join(page.source.lines[definition.first : definition.last + 1]).partition("]")[2]
            if f">{label}</abbr>" in self._built_html.html and not self._html_has(meaning):
                yield definition

    @cached_property
    def _missing_defined_urls(self) -> dict[str, list[str]]:
        """The URLs of link definitions that do not appear verbatim in the HTML, by label."""
        lines = self._page.source.lines
        links = (definition for definition in self._page.definitions if definition.kind == "link")
        defined = {link.label: _URL.findall(lines[link.first]) for link in links}
        missing = {label: [url for url in urls if url not in self._urls] for label, urls in defined.items()}
        return {label: urls for label, urls in missing.items() if urls}

    @cached_property
    def _urls(self) -> set[str]:
        """The absolute URLs in the HTML, without their schemes."""
        return {url.replace("&amp;", "&") for url in _URL.findall(self._built_html.html)}

    def _html_has(self, text: str) -> bool:
        """Return whether the letters and digits of `text` appear anywhere in the HTML, including inside its tags."""
        return _plain_key(text) in self._html_key

    @cached_property
    def _html_key(self) -> str:
        return _plain_key(self._built_html.html)


def _plain_key(text: str) -> str:
    """Return the comparison key of a text after decoding its entities and percent escapes."""
    return key_of(unquote(unescape(text)))


def _critic_texts(markdown: str) -> list[str]:
    """Return the texts inside CriticMarkup. Comments and deletions may be in the Markdown but not in the page."""
    return [part for mark in _CRITIC_MARK.findall(markdown) for part in mark.split("~>")]


def _identifying_values(markdown: str) -> Iterator[str]:
    """Yield the strings that identify a block without text: alt texts, file names, attribute values and scripts.

    A file is identified by its name alone, because builds move files.
    """
    for description, url in _IMAGE.findall(markdown):
        yield from (description, _file_name(url))
    for tag in re.finditer(HTML_TAG, markdown):
        for name, value, _ in attributes_of(tag):
            if name.lower() not in _REWRITTEN_ATTRIBUTES:
                yield _file_name(value) if name.lower() == "src" else value
    yield from _SCRIPT.findall(markdown)


def _file_name(url: str) -> str:
    return posixpath.basename(re.split("[?#]", url)[0].rstrip("/"))
