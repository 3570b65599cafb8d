"""HTML as pieces for the cutter: an element that is cut is closed, and opened again on the next page."""

import re
from functools import partial

from mdsel_ext.excerpts.cutter import Cutter, Piece
from mdsel_ext.text.html import TAG, VOID_TAGS, attributes_of

_TOKEN = rf"(?is)<!--.*?-->|<(?P<opaque>script|style|svg)\b.*?</(?P=opaque)>|{TAG}"
# Text runs on across these, so a word is not cut at their edges.
_INLINE_TAGS = ("a", "abbr", "b", "code", "del", "em", "i", "ins", "kbd", "mark", "span", "strong", "sub", "sup")


def blank_tags(html: str) -> str:
    """The HTML with its markup blanked out. An inline tag that touches a word stays part of that word."""
    parts, done, in_word = [], 0, False
    for token in re.finditer(_TOKEN, html):
        if done < token.start():
            parts.append(html[done : token.start()])
            in_word = not parts[-1][-1].isspace()
        in_word, done = in_word and (token["name"] or "").lower() in _INLINE_TAGS, token.end()
        parts.append(("_" if in_word else " ") * len(token[0]))
    return "".join([*parts, html[done:]])


def html_pieces(cutter: Cutter, start: int, end: int) -> Piece:
    text = cutter.text
    stack: list[tuple[str, re.Match[str] | None, list[Piece]]] = [("", None, [])]

    def add_text(left: int, right: int) -> None:
        if any(name == "pre" for name, _, _ in stack):
            stack[-1][2].extend(_line_pieces(cutter, left, right))
        elif text[left:right].strip():
            stack[-1][2].append(cutter.prose(left, right))

    def close(at: int) -> None:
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
        elif not name:  # A comment, script, style or drawing is cut between its lines.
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
    """The items of an ordered list, each with the tag that opens the list again at its number."""
    attributes = {name.lower(): value for name, value, _ in attributes_of(tag)}
    count = sum(text.startswith("<li", item.start) for item in items)
    step = -1 if "reversed" in attributes else 1
    number = _number(attributes.get("start"), count if step < 0 else 1)
    rest = re.sub(r"""\sstart=(?:"[^"]*"|'[^']*'|[^\s>]*)""", "", opening[len("<ol") :])
    numbered = []
    for item in items:
        item_tag = re.compile(TAG).match(text, item.start)
        is_item = item_tag is not None and item_tag["name"].lower() == "li"
        if item_tag and is_item:
            written = next((value for name, value, _ in attributes_of(item_tag) if name == "value"), None)
            number = _number(written, number)
        numbered.append(item._replace(parent_opening=f'<ol start="{number}"{rest}'))
        if is_item:
            number += step
    return numbered


def _number(written: str | None, default: int) -> int:
    return int(written) if written and re.fullmatch(r"-?[0-9]{1,9}", written) else default


def _line_pieces(cutter: Cutter, start: int, end: int) -> list[Piece]:
    lines = re.compile(r".*\n|.+").finditer(cutter.text, start, end)
    return [Piece(*line.span(), partial(cutter.words, *line.span())) for line in lines]


def _grouped_by_line(text: str, tokens: list[Piece]) -> list[Piece]:
    """Highlighted code comes as many spans to a line."""
    lines: list[list[Piece]] = [[]]
    for token in tokens:
        lines[-1].append(token)
        if "\n" in text[token.start : token.end]:
            lines.append([])
    return [Piece(line[0].start, line[-1].end, line.copy) for line in lines if line]
