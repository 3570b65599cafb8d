"""What a dialect's scanner finds in a page's Markdown: links, images, references and comments.

A scanner finds where things are written. The parser decides which links a page has, and `parts/links.py` compares the
two. The page is scanned one `Run` at a time. A run is the lines of one piece of inline text, such as a paragraph. Each
construct that is found is a `Mark`. For example, the run `See [a](b.md) and [^1].` has an INLINE and a FOOTNOTE mark.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mdsel_ext.model.page import Definition
from mdsel_ext.text.html import kind_of_link, urls_in_tags
from mdsel_ext.text.urls import MARKDOWN

# Start and end offsets in a string, as in a slice.
Span = tuple[int, int]

# The values of `Mark.form`.
INLINE = "inline"  # [text](URL)
REFERENCE = "reference"  # [text][label], [text][] or [text]
UNDEFINED = "undefined"  # [text][label] with a label that the page does not define, although a plugin may.
AUTOMATIC = "automatic"  # <URL>, or a bare URL if an extension turns those into links.
ATTRIBUTE = "attribute"  # A URL in an attribute of an HTML tag.
FOOTNOTE = "footnote"  # [^label]
DEFINITION = "definition"  # The start of a link or footnote definition.
ABBREVIATION = "abbreviation"  # A use of an abbreviation that the page defines. Its position is not recorded.
COMMENT = "comment"  # <!-- text -->

# A task item's checkbox, with the margin and list marker before it.
CHECKBOX = re.compile(r"\A(?:[>\s]|[-*+:] |\d+[.)] )+\[[ xX]\]")
# An HTML comment. Scripts and styles are matched too, so that a `<!--` inside one is skipped.
_COMMENT = re.compile(r"(?is)<(script|style)\b.*?</\1>|<!--.*?(?:--!?>|\Z)")


class Mark(NamedTuple):
    """A link, image, reference, definition or comment. Its spans are offsets into the text of its `Run`."""

    form: str  # INLINE, REFERENCE or another of the constants above.
    span: Span  # The whole construct. For an attribute, this is the whole tag.
    text: Span = (0, 0)  # The content of the first brackets. For an attribute, this is the tag's name.
    target: Span = (0, 0)  # The URL or the label, as written.
    is_image: bool = False
    definition: Definition | None = None  # The definition that the mark uses or starts.
    syntax: str = MARKDOWN  # For an attribute, this is its name.


class Run(NamedTuple):
    """Consecutive lines that the parser reads as one piece of inline text, such as a paragraph, and their marks."""

    first: int  # The source index of the first line.
    text: str  # The lines, joined with line feeds.
    marks: Sequence[Mark]  # Bracketed marks are in the order in which they close, so nested ones come first.


def attribute_marks(text: str, masked: str | None = None) -> Iterator[Mark]:
    """Yield a mark for each URL in the attributes of the HTML tags in `text`. See `urls_in_tags` for `masked`."""
    for tag, attribute, url in urls_in_tags(text, masked):
        is_image = kind_of_link(tag["name"], attribute) == "image"
        yield Mark(ATTRIBUTE, tag.span(), tag.span("name"), url, is_image, syntax=attribute)


def comment_marks(text: str, start: int, end: int) -> Iterator[Mark]:
    """Yield a mark for each comment in the HTML `text[start:end]`, except inside scripts and styles."""
    return (Mark(COMMENT, match.span()) for match in _COMMENT.finditer(text, start, end) if match[0].startswith("<!--"))


def unescaped(destination: str) -> str:
    """Remove the backslash escapes from a link's destination."""
    return re.sub(r"\\([^\w\s]|_)", r"\1", destination) if "\\" in destination else destination
