"""Finding where a long HTML excerpt may be split into excerpt pages.

The HTML is described as a tree of `Piece`s. A piece is a range of the text that the `Paginator` keeps on one excerpt
page if it can, such as an element, a sentence or a line of code. If a `<ul>` must be split, one excerpt page ends with
the piece's "closing", `</ul>`, and the next starts with its "opening", `<ul>`.
"""

import re
from functools import partial
from typing import NamedTuple

from mdsel_ext.excerpts.paginator import Paginator, Piece
from mdsel_ext.text.html import HTML_TAG, VOID_TAGS, attributes_of

# A comment, a whole `script`, `style` or `svg` element, or a single tag.
_TOKEN = rf"(?is)<!--.*?-->|<(?P<opaque>script|style|svg)\b.*?</(?P=opaque)>|{HTML_TAG}"
# A word can continue across these tags.
_INLINE_TAGS = ("a", "abbr", "b", "code", "del", "em", "i", "ins", "kbd", "mark", "span", "strong", "sub", "sup")
_HEADER_STARTS = ("<thead", "<summary", '<p class="admonition-title')


class _OpenElement(NamedTuple):
    """An element whose closing tag has not been reached yet."""

    name: str
    tag: re.Match[str] | None  # its opening tag
    children: list[Piece]  # the pieces of its content so far


def blank_tags(html: str) -> str:
    """Replace the markup in some HTML with filler of the same length, so that only its text counts as words.

    The filler is spaces, but underscores for an inline tag that directly follows text, so that the tag does not split a
    word.
    """
    blanked, position, in_word = [], 0, False
    for token in re.finditer(_TOKEN, html):
        if text := html[position : token.start()]:
            blanked.append(text)
            in_word = not text[-1].isspace()
        in_word = in_word and (token["name"] or "").lower() in _INLINE_TAGS
        blanked.append(("_" if in_word else " ") * len(token[0]))
        position = token.end()
    return "".join([*blanked, html[position:]])


def html_pieces(paginator: Paginator, start: int, end: int) -> Piece:
    """Return the piece for a range of the paginator's HTML. Its children are the top-level elements and text."""
    text = paginator.text
    top_level: list[Piece] = []
    open_elements = [_OpenElement("", None, top_level)]  # The first stands for the whole range, and has no tag.

    def add_text(left: int, right: int) -> None:
        """Add the text between two tags to the innermost open element: as lines inside `pre`, or else as prose."""
        if any(element.name == "pre" for element in open_elements):
            open_elements[-1].children.extend(_line_pieces(paginator, left, right))
        elif text[left:right].strip():
            open_elements[-1].children.append(paginator.prose(left, right))

    def close(at: int) -> None:
        """End the innermost open element at the offset `at`, and add it to its parent as one piece."""
        name, tag, children = open_elements.pop()
        parent = open_elements[-1]
        assert tag
        opening = re.sub(r"""\sid=(?:"[^"]*"|'[^']*')""", "", tag[0])  # An id must not be repeated.
        if name == "code" and parent.name == "pre":
            children = _grouped_by_line(text, children)
        if name == "pre":  # Pygments starts with an empty span, which must not be an excerpt page by itself.
            children = [child for child in children if text[child.start : child.end] != "<span></span>"]
        # A table's header, or the title of a container, is repeated with its opening tag.
        if len(children) > 1 and text.startswith(_HEADER_STARTS, children[0].start):
            header, *children = children
            opening += text[header.start : header.end]
        if name == "ol":
            children = _numbered(text, tag, opening, children)
        parent.children.append(Piece(tag.start(), at, children.copy, opening, f"</{name}>"))

    position = start
    for token in re.compile(_TOKEN).finditer(text, start, end):
        add_text(position, token.start())
        position, name = token.end(), (token["name"] or "").lower()
        if token["slash"] and any(element.name == name for element in open_elements):
            while open_elements[-1].name != name:  # Inner elements that were never closed end here too.
                close(token.start())
            close(token.end())
        elif not name:  # A comment, script, style or SVG image is cut between its lines.
            opening, closing = "<!--", "-->"
            if token["opaque"]:
                opening, closing = token[0][: token[0].index(">") + 1], f"</{token['opaque']}>"
            inside = partial(_line_pieces, paginator, token.start() + len(opening), token.end() - len(closing))
            open_elements[-1].children.append(Piece(*token.span(), inside, opening, closing))
        elif token["slash"] or name in VOID_TAGS or token[0].endswith("/>"):  # This tag has no content.
            open_elements[-1].children.append(Piece(*token.span()))
        else:
            open_elements.append(_OpenElement(name, token, []))
    add_text(position, end)
    while len(open_elements) > 1:
        close(end)
    return Piece(start, end, top_level.copy)


def _numbered(text: str, tag: re.Match[str], opening: str, items: list[Piece]) -> list[Piece]:
    """Return an ordered list's items, each with an `<ol start=...>` tag that reopens the list at its number."""
    attributes = {name.lower(): value for name, value, _ in attributes_of(tag)}
    count = sum(text.startswith("<li", item.start) for item in items)
    step = -1 if "reversed" in attributes else 1
    number = _number(attributes.get("start"), count if step < 0 else 1)
    rest_of_tag = re.sub(r"""\sstart=(?:"[^"]*"|'[^']*'|[^\s>]*)""", "", opening[len("<ol") :])
    numbered = []
    for item in items:
        item_tag = re.compile(HTML_TAG).match(text, item.start)
        is_item = item_tag is not None and item_tag["name"].lower() == "li"
        if item_tag and is_item:
            own_number = next((value for name, value, _ in attributes_of(item_tag) if name == "value"), None)
            number = _number(own_number, number)
        numbered.append(item._replace(parent_opening=f'<ol start="{number}"{rest_of_tag}'))
        if is_item:
            number += step
    return numbered


def _number(value: str | None, default: int) -> int:
    """Parse an attribute's value as an integer, or return `default` if it is missing or not valid."""
    return int(value) if value and re.fullmatch(r"-?[0-9]{1,9}", value) else default


def _line_pieces(paginator: Paginator, start: int, end: int) -> list[Piece]:
    """Split a range into lines, each of which splits into words."""
    lines = re.compile(r".*\n|.+").finditer(paginator.text, start, end)
    return [Piece(*line.span(), partial(paginator.words, *line.span())) for line in lines]


def _grouped_by_line(text: str, tokens: list[Piece]) -> list[Piece]:
    """Group the pieces of highlighted code, which has many spans on each line, into one piece per line."""
    lines: list[list[Piece]] = [[]]
    for token in tokens:
        lines[-1].append(token)
        if "\n" in text[token.start : token.end]:
            lines.append([])
    return [Piece(line[0].start, line[-1].end, line.copy) for line in lines if line]
