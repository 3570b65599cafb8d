"""Tags, attributes and entities in HTML, found without changing or reordering anything around them."""

import html
import re
from collections.abc import Iterator

TAG = r"""<(?P<slash>/?)(?P<name>[A-Za-z][^\s/>]*+)(?P<attributes>(?:"[^"]*+"|'[^']*+'|[^'"<>])*+)>"""
VOID_TAGS = ("area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr")
HEADING_TAGS = ("h1", "h2", "h3", "h4", "h5", "h6")

_ATTRIBUTE = re.compile(r"""([^\s=/]+)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]*)))?""")
_BARE_AMPERSAND = re.compile(r"&(?!#[0-9]+;|#[xX][0-9a-fA-F]+;|[0-9a-zA-Z]+;)")
_UNSEEN = re.compile(r"(?is)<!--.*?(?:-->|\Z)|<(script|style|svg|template)[\s>].*?(?:</\1\s*>|\Z)|<[!?][^<>]*>")
_CLASS = r"""\s(?:[^<>]*\s)?class=["']?(?:[\w-]+ )*"""
_ASIDE = re.compile(
    rf"{_UNSEEN.pattern}|<a{_CLASS}(?:headerlink|footnote-ref|footnote-backref)\b.*?</a>"
    rf"|<td{_CLASS}linenos\b.*?</td>|<span{_CLASS}linenos\b.*?</span>|<span{_CLASS}doc-labels\b.*?</span>"
    rf"|<details{_CLASS}(?:quote|mkdocstrings-source)\b[^<>]*>\s*<summary>[^<>]*<code>[^<>]*</code>\s*</summary>\s*"
    rf"<div{_CLASS}highlight\b.*?</details>|(?P<backlinks><div{_CLASS}doc-backlinks\b)"
)


def attributes_of(tag: re.Match[str]) -> Iterator[tuple[str, str, int]]:
    """Of a match of TAG: each attribute's name, its value as written, and that value's offset in the text."""
    for match in _ATTRIBUTE.finditer(tag.string, *tag.span("attributes")):
        group = match.lastindex or 1
        yield (match[1], match[group], match.start(group)) if group > 1 else (match[1], "", match.end())


def escape(text: str) -> str:
    """Text of the tree as HTML. As in Python-Markdown's serializer, entities are already HTML."""
    return _BARE_AMPERSAND.sub("&amp;", text).replace("<", "&lt;").replace(">", "&gt;")


def unescape(text: str) -> str:
    return html.unescape(_BARE_AMPERSAND.sub("&amp;", text)) if "&" in text else text


def without_unseen(markup: str) -> str:
    """Less comments, scripts, styles and drawings."""
    return _UNSEEN.sub("", markup)


def without_asides(markup: str, keep_length: bool = False) -> str:
    """Less what is unseen, and what is no part of the text: permalinks, line numbers, backlinks, listings of source."""
    parts, position = list[str](), 0
    while aside := _ASIDE.search(markup, position):
        end = (element_end(markup, aside.start(), "div") or aside).end() if aside["backlinks"] else aside.end()
        parts += markup[position : aside.start()], " " * (end - aside.start()) if keep_length else ""
        position = end
    return "".join([*parts, markup[position:]])


def element_end(markup: str, start: int, name: str) -> re.Match[str] | None:
    """The closing tag of the element that opens at this offset."""
    depth = 0
    for tag in re.compile(rf"<(/?){name}\b[^<>]*>").finditer(markup, start):
        depth += -1 if tag[1] else 1
        if not depth:
            return tag
    return None
