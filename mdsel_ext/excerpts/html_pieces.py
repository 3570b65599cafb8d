"""Describing HTML as pieces for the cutter. An element that is cut is closed, and reopened on the next page."""

import re
from functools import partial

from mdsel_ext.excerpts.cutter import Cutter, Piece
from mdsel_ext.text.html import HTML_TAG, VOID_TAGS, attributes_of

# A comment, a whole `script`, `style` or `svg` element, or a single tag.
_TOKEN = rf"(?is)<!--.*?-->|<(?P<opaque>script|style|svg)\b.*?</(?P=opaque)>|{HTML_TAG}"
# A word can continue across these tags.
_INLINE_TAGS = ("a", "abbr", "b", "code", "del", "em", "i", "ins", "kbd", "mark", "span", "strong", "sub", "sup")


def blank_tags(html: str) -> str:
    """Replace the markup in some HTML with filler of the same length, so that only its text counts as words.

    The filler is spaces, but underscores for an inline tag that directly follows text, so that the tag does not split a
    word.
    """
    parts, done, in_word = [], 0, False
    for token in re.finditer(_TOKEN, html):
        if done < token.start():
            parts.append(html[done : token.start()])
            in_word = not parts[-1][-1].isspace()
        in_word, done = in_word and (token["name"] or "").lower() in _INLINE_TAGS, token.end()
        parts.append(("_" if in_word else " ") * len(token[0]))
    return "".join([*parts, html[done:]])


def html_pieces(cutter: Cutter, start: int, end: int) -> Piece:
    """Describe a range of the cutter's text, which is HTML, as a piece whose parts follow its elements."""
    text = cutter.text
    # The open elements, each with its name, its opening tag and its parts so far. The first is the range itself.
    stack: list[tuple[str, re.Match[str] | None, list[Piece]]] = [("", None, [])]

    def add_text(left: int, right: int) -> None:
        """Add the text between two tags to the open element: as lines inside `pre`, and otherwise as prose."""
        if any(name == "pre" for name, _, _ in stack):
            stack[-1][2].extend(_line_pieces(cutter, left, right))
        elif text[left:right].strip():
            stack[-1][2].append(cutter.prose(left, right))

    def close(at: int) -> None:
        """End the innermost open element at the offset `at`, and add it to its parent as one piece."""
        name, tag, parts = stack.pop()
        assert tag
        opening = re.sub(r"""\sid=(?:"[^"]*"|'[^']*')""", "", tag[0])
        if name == "code" and stack[-1][0] == "pre":
            parts = _grouped_by_line(text, parts)
        if name == "pre":  # Pygments starts with an empty span, which must not be a page by itself.
            parts = [part for part in parts if text[part.start : part.end] != "<span></span>"]
        # A table's header, or the title of a container, is repeated with its opening tag.
        if len(parts) > 1 and re.compile('<thead|<summary|<p class="admonition-title').match(text, parts[0].start):
            opening += text[parts[0].start : parts[0].end]
            parts = parts[1:]
        if name == "ol":
            parts = _numbered(text, tag, opening, parts)
        stack[-1][2].append(Piece(tag.start(), at, parts.copy, opening, f"</{name}>"))

    done = start
    for token in re.compile(_TOKEN).finditer(text, start, end):
        add_text(done, token.start())
        done, name = token.end(), (token["name"] or "").lower()
        if token["slash"] and any(name == opened for opened, _, _ in stack):
            while stack[-1][0] != name:
                close(token.start())
            close(done)
        elif not name:  # A comment, script, style or SVG image is cut between its lines.
            opening, closing = "<!--", "-->"
            if token["opaque"]:
                opening, closing = token[0][: token[0].index(">") + 1], f"</{token['opaque']}>"
            inside = partial(_line_pieces, cutter, token.start() + len(opening), done - len(closing))
            stack[-1][2].append(Piece(*token.span(), inside, opening, closing))
        elif token["slash"] or name in VOID_TAGS or token[0].endswith("/>"):
            stack[-1][2].append(Piece(*token.span()))
        else:
            stack.append((name, token, []))
    add_text(done, end)
    while len(stack) > 1:
        close(end)
    return Piece(start, end, stack[0][2].copy)


def _numbered(text: str, tag: re.Match[str], opening: str, items: list[Piece]) -> list[Piece]:
    """Return an ordered list's items, each with an `<ol start=...>` tag that reopens the list at its number."""
    attributes = {name.lower(): value for name, value, _ in attributes_of(tag)}
    count = sum(text.startswith("<li", item.start) for item in items)
    step = -1 if "reversed" in attributes else 1
    number = _number(attributes.get("start"), count if step < 0 else 1)
    rest = re.sub(r"""\sstart=(?:"[^"]*"|'[^']*'|[^\s>]*)""", "", opening[len("<ol") :])
    numbered = []
    for item in items:
        item_tag = re.compile(HTML_TAG).match(text, item.start)
        is_item = item_tag is not None and item_tag["name"].lower() == "li"
        if item_tag and is_item:
            written = next((value for name, value, _ in attributes_of(item_tag) if name == "value"), None)
            number = _number(written, number)
        numbered.append(item._replace(parent_opening=f'<ol start="{number}"{rest}'))
        if is_item:
            number += step
    return numbered


def _number(written: str | None, default: int) -> int:
    """Parse an attribute's value as an integer, or return `default` if it is missing or not valid."""
    return int(written) if written and re.fullmatch(r"-?[0-9]{1,9}", written) else default


def _line_pieces(cutter: Cutter, start: int, end: int) -> list[Piece]:
    """Split a range into lines, each of which splits into words."""
    lines = re.compile(r".*\n|.+").finditer(cutter.text, start, end)
    return [Piece(*line.span(), partial(cutter.words, *line.span())) for line in lines]


def _grouped_by_line(text: str, tokens: list[Piece]) -> list[Piece]:
    """Group the pieces of highlighted code, which has many spans on each line, into one piece per line."""
    lines: list[list[Piece]] = [[]]
    for token in tokens:
        lines[-1].append(token)
        if "\n" in text[token.start : token.end]:
            lines.append([])
    return [Piece(line[0].start, line[-1].end, line.copy) for line in lines if line]
