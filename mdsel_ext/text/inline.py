"""Conversion of short inline Markdown to plain text, without a parser."""

import html
import re

from mdsel_ext.text.html import HTML_TAG
from mdsel_ext.text.words import one_line

# A backslash escape or a code span. Neither may be read as markup.
_LITERAL = re.compile(r"\\(?P<escaped>[^\w\s]|_)|(?<!`)(`++)(?P<code>.+?)(?<!`)\2(?!`)", re.DOTALL)
# An inline or reference image with its optional attribute list. Group 1 is the description.
_IMAGE = re.compile(r"!\[([^\[\]]*)\](?:\([^()]*\)|\[[^\[\]]*\])(?:\{[^{}]*\})?")
# Text (group 2) between a pair of `*`, `_`, `==`, `~~` or `^^` markers.
_EMPHASIS = re.compile(r"(\*{1,3}|\b_{1,3}|==|~~|\^\^)(?=\S)(.+?)(?<=\S)\1(?!(?<=_)\w)")
_PLACEHOLDER = "\x02"
# Syntax that shows none of its words. The first group is a code span, in which nothing is syntax.
HIDDEN_SYNTAX = (
    r"(?s)((?<!`)(`++).+?(?<!`)\2(?!`))|<!--.*?-->|!\[[^\[\]]*\]|(?<=\])\((?:[^()]|\([^()]*\))*\)|(?<=\])\[[^\[\]]*\]"
    r"|\[\^[^\[\]]*\]|\[[ xX]\]|\{:? ?[#.\w][^{}\n]*\}|:[a-z][\w+-]*:|&#?\w+;|</?[A-Za-z][\w-]*(?:\s[^<>]*)?/?>"
)


def without_hidden_syntax(markdown: str) -> str:
    """Remove the parts of inline Markdown that a reader does not see, such as URLs, labels and tags, roughly."""
    return re.sub(HIDDEN_SYNTAX, lambda found: found[1] or "", markdown)


def plain_text(markdown: str) -> str:
    """Return inline Markdown as one line of plain text. An image is replaced by its description."""
    literals: list[str] = []  # Escapes and code spans, which are set aside while the markup is removed.

    def to_placeholder(match: re.Match[str]) -> str:
        literals.append(match["escaped"] or match["code"].strip())
        return _PLACEHOLDER

    text = re.sub(r"\n[> \t]*", " ", markdown.replace(_PLACEHOLDER, ""))  # Join the lines, without their `>` marks.
    text = _LITERAL.sub(to_placeholder, text)
    text = _IMAGE.sub(r"\1", text)
    # Remove each tag but keep any placeholders in it, so that the later ones still line up with `literals`.
    text = re.sub(HTML_TAG, lambda tag: _PLACEHOLDER * tag[0].count(_PLACEHOLDER), text)
    # The substitution runs twice to handle emphasis inside emphasis.
    text = html.unescape(_EMPHASIS.sub(r"\2", _EMPHASIS.sub(r"\2", text)))
    restored = iter(literals)
    return one_line(re.sub(_PLACEHOLDER, lambda _: next(restored), text))
