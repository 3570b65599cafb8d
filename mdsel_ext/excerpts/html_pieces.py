"""HTML as pieces for the cutter: an element that is cut is closed, and opened again on the next page."""

from __future__ import annotations

import re
from functools import partial

from mdsel_ext.excerpts.cutter import Cutter, Piece

_TOKEN = r"""(?is)<!--.*?-->|<(script|style|svg)\b.*?</\1>|<(/?)([a-z][^\s/>]*+)(?:"[^"]*+"|'[^']*+'|[^'"<>])*+>"""
_VOID = ("area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr")
# Text runs on across these, so a word is not cut at their edges.
_INLINE = ("a", "abbr", "b", "code", "del", "em", "i", "ins", "kbd", "mark", "span", "strong", "sub", "sup")


def blank_tags(html: str) -> str:
    """The HTML with its markup blanked out. An inline tag that touches a word stays part of that word."""
    parts, done, in_word = [], 0, False
    for token in re.finditer(_TOKEN, html):
        if done < token.start():
            parts.append(html[done : token.start()])
            in_word = not parts[-1][-1].isspace()
        in_word, done = in_word and (token[3] or "").lower() in _INLINE, token.end()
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
            parts = _lines_of(text, parts)
        if name == "pre":  # Pygments starts with an empty span, which must not be a page by itself.
            parts = [part for part in parts if text[part.start : part.end] != "<span></span>"]
        # A table's header, or the title of a container, is repeated with its opening tag.
        if len(parts) > 1 and re.compile('<thead|<summary|<p class="admonition-title').match(text, parts[0].start):
            opening += text[parts[0].start : parts[0].end]
            parts = parts[1:]
        stack[-1][2].append(Piece(tag.start(), at, parts.copy, opening, f"</{name}>"))

    done = start
    for token in re.compile(_TOKEN).finditer(text, start, end):
        add_text(done, token.start())
        done, name = token.end(), (token[3] or "").lower()
        if token[2] and any(name == opened for opened, _, _ in stack):
            while stack[-1][0] != name:
                close(token.start())
            close(done)
        elif not name:  # A comment, script, style or drawing is cut between its lines.
            opening, closing = (token[0][: token[0].index(">") + 1], f"</{token[1]}>") if token[1] else ("<!--", "-->")
            inside = partial(_line_pieces, cutter, token.start() + len(opening), done - len(closing))
            stack[-1][2].append(Piece(*token.span(), inside, opening, closing))
        elif token[2] or name in _VOID or token[0].endswith("/>"):
            stack[-1][2].append(Piece(*token.span()))
        else:
            stack.append((name, token, []))
    add_text(done, end)
    while len(stack) > 1:
        close(end)
    return Piece(start, end, stack[0][2].copy)


def _line_pieces(cutter: Cutter, start: int, end: int) -> list[Piece]:
    lines = re.compile(r".*\n|.+").finditer(cutter.text, start, end)
    return [Piece(*line.span(), partial(cutter.words, *line.span())) for line in lines]


def _lines_of(text: str, tokens: list[Piece]) -> list[Piece]:
    """Highlighted code comes as many spans to a line."""
    lines: list[list[Piece]] = [[]]
    for token in tokens:
        lines[-1].append(token)
        lines += [[]] if "\n" in text[token.start : token.end] else []
    return [Piece(line[0].start, line[-1].end, line.copy) for line in lines if line]
