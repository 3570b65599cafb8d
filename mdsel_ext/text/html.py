"""Finding tags, attributes and entities in HTML, without changing or reordering the markup around them."""

import html
import re
from collections.abc import Iterator

# An opening or closing tag. Quoted attribute values may contain `<` and `>`.
HTML_TAG = r"""<(?P<slash>/?)(?P<name>[A-Za-z][^\s/>]*+)(?P<attributes>(?>(?:"[^"]*+"|'[^']*+'|[^'"<>])*))>"""
VOID_TAGS = ("area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr")
HEADING_TAGS = ("h1", "h2", "h3", "h4", "h5", "h6")
# The classes of the permalinks and footnote marks that extensions add. Those links are not part of the page's text.
DECORATION_LINK_CLASSES = ("headerlink", "footnote-ref", "footnote-backref")
EMOJI_CLASSES = frozenset({"twemoji", "emojione", "gemoji"})
URL_ATTRIBUTES = frozenset({"href", "src", "srcset", "poster", "data"})

PASSWORD_FIELD = re.compile(r"""<input\b[^<>]*type=["']?password""")
# The title that pymdownx.highlight puts above a code block.
CODE_TITLE = re.compile(r"""<span class=["']?filename["']?>(.*?)</span>""")
# Raw HTML that is exactly one `<pre><code>` block. The group is the attributes of `<code>`.
RAW_CODE = re.compile(r"(?is)<pre\b[^<>]*>\s*<code\b([^<>]*)>(?:(?!</pre>).)*</pre>\s*")
BREAK = "\x04"  # This marks a `<br>` while whitespace is collapsed.

_TAG = re.compile(HTML_TAG)
_COMMENT_OR_TAG = re.compile(rf"(?s)<!--.*?(?:--!?>|\Z)|{HTML_TAG}")
_END_OF_RAW_TEXT = {name: re.compile(rf"(?i)</{name}\b|\Z") for name in ("script", "style")}
# An `id`, and the `name` of an `<a>`. The lookahead skips the same text outside a tag, where `>` is escaped.
_IDS = [
    re.compile(rf"""{name}=(?:"([^"]*)"|'([^']*)'|([^\s>]+))(?=[^<>]*>)""")
    for name in (r"id(?<=\sid)", r"ID(?<=\sID)", r"<a\s(?:[^<>]*\s)?name")
]
# Group 1 is the name. The value, if any, is group 2 (double quotes), 3 (single quotes) or 4 (unquoted).
_ATTRIBUTE = re.compile(r"""([^\s=/]+)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]*)))?""")
# An ampersand that does not start an entity.
_BARE_AMPERSAND = re.compile(r"&(?!#[0-9]+;|#[xX][0-9a-fA-F]+;|[0-9a-zA-Z]+;)")
# Markup that shows no text: comments, scripts, styles, SVG, templates, doctypes and processing instructions.
_UNSEEN = re.compile(r"(?is)<!--.*?(?:-->|\Z)|<(script|style|svg|template)[\s>].*?(?:</\1\s*>|\Z)|<[!?][^<>]*>")
# The part of a tag between its name and any one of its class names.
_CLASS = r"""\s(?:[^<>]*\s)?class=["']?(?:[\w-]+ )*"""
# Everything that `without_decorations` removes. Backlinks contain nested divs, so only their start is matched here.
_DECORATION = re.compile(
    rf"{_UNSEEN.pattern}|<a{_CLASS}(?:{'|'.join(DECORATION_LINK_CLASSES)})\b.*?</a>"
    rf"|<td{_CLASS}linenos\b.*?(?:</td>|(?=<td))|<span{_CLASS}linenos\b.*?</span>|<span{_CLASS}doc-labels\b.*?</span>"
    rf"|<details{_CLASS}(?:quote|mkdocstrings-source)\b[^<>]*>\s*<summary>[^<>]*<code>[^<>]*</code>\s*</summary>\s*"
    rf"<div{_CLASS}highlight\b.*?(?P<listing_end></details>)|(?P<backlinks><div{_CLASS}doc-backlinks\b)"
)
# The start of an API reference that has neither a heading nor a signature, and the end of its content.
_REFERENCE_START = re.compile(r"""doc-object\b[^<>]*>\s*<div\s[^<>]*\bdoc-contents\b[^<>]*>\s*\Z""")
_REFERENCE_END = re.compile(r"\s*</div>")


def attributes_of(tag: re.Match[str]) -> Iterator[tuple[str, str, int]]:
    """Yield (name, value as written, offset of the value) for each attribute in a match of HTML_TAG.

    Offsets refer to the whole string that was searched. An attribute without a value has the value "".
    """
    for match in _ATTRIBUTE.finditer(tag.string, *tag.span("attributes")):
        last_group = match.lastindex or 1
        if last_group > 1:
            yield match[1], match[last_group], match.start(last_group)
        else:
            yield match[1], "", match.end()


def anchors_of(tag: re.Match[str]) -> Iterator[str]:
    """Yield the ids that a link can target in a match of HTML_TAG: its `id`, and the `name` of an `<a>`."""
    names = ("id", "name") if tag["name"].lower() == "a" else ("id",)
    return (unescape(value) for name, value, _ in attributes_of(tag) if value and name.lower() in names)


def urls_in_tags(markup: str, masked: str | None = None) -> Iterator[tuple[re.Match[str], str, tuple[int, int]]]:
    """Yield the tag (a match of HTML_TAG), the attribute's name, and the start and end of each URL in some HTML.

    `masked` is a copy of `markup` of the same length, in which more text that should be skipped is blanked out.
    """
    masked, position = masked or markup, 0
    while found := _COMMENT_OR_TAG.search(masked, position):
        position = found.end()
        if not found["name"] or found["slash"]:
            continue
        if end_of_text := _END_OF_RAW_TEXT.get(found["name"].lower()):  # A tag in a script is only text.
            position = next(end_of_text.finditer(masked, position)).start()
        if "=" in found["attributes"] and (tag := _TAG.match(markup, *found.span())):
            for name, value, offset in attributes_of(tag):
                for start, end in url_spans(tag["name"].lower(), name.lower(), value):
                    yield tag, name.lower(), (offset + start, offset + end)


def url_spans(tag: str, attribute: str, value: str) -> list[tuple[int, int]]:
    """Return the start and end of each URL in an attribute's value. Most attributes have none."""
    if attribute not in URL_ATTRIBUTES or (attribute == "data" and tag != "object"):
        return []
    if attribute == "srcset":  # This lists several URLs, as in `a.png 1x, b.png 2x`. A `data:` URL contains a comma.
        return [url.span(1) for url in re.finditer(r"(data:\S*[^\s,]|[^\s,]+)[^,]*", value)]
    return [(len(value) - len(value.lstrip()), len(value.rstrip()))] if value.strip() else []


def kind_of_link(tag: str, attribute: str) -> str:
    """Return `link`, `image`, or `file` for any other resource that a tag loads."""
    return {("a", "href"): "link", ("img", "src"): "image"}.get((tag.lower(), attribute), "file")


def ids_in(markup: str, only_usual: bool = False) -> set[str]:
    """Return the ids that a link can target in some HTML, or only those of lowercase `id` attributes.

    This is much faster than parsing every tag.
    """
    patterns = _IDS[:1] if only_usual else _IDS
    return {unescape("".join(values)) for pattern in patterns for values in pattern.findall(markup)}


def escape(text: str) -> str:
    """Escape an element's text as HTML. Existing entities are kept, as in Python-Markdown's serializer."""
    return _BARE_AMPERSAND.sub("&amp;", text).replace("<", "&lt;").replace(">", "&gt;")


def unescape(text: str) -> str:
    """Decode HTML entities. An entity must end in a semicolon, so the `&copy=1` in a URL is left alone."""
    return html.unescape(_BARE_AMPERSAND.sub("&amp;", text)) if "&" in text else text


def collapsed(text: str) -> str:
    """Collapse runs of whitespace, remove placeholder delimiters, and turn each `BREAK` into a newline."""
    text = " ".join(text.split())
    if text.isprintable():  # The delimiters and `BREAK` are control characters, so this text has none.
        return text
    text = re.sub("[\x01-\x03]", "", text)
    return "\n".join(filter(None, (" ".join(line.split()) for line in text.split(BREAK))))


def without_invisible(markup: str) -> str:
    """Remove the markup that shows no text, such as comments, scripts, styles and SVG drawings."""
    return _UNSEEN.sub("", markup)


def without_decorations(markup: str, keep_length: bool = False) -> str:
    """Remove invisible markup, and the extras that are not part of the page's text.

    The extras are permalinks, footnote marks, line numbers, and the labels, backlinks and source listings of
    mkdocstrings. A listing stays if it is all that its reference shows. With `keep_length`, the extras are replaced by
    spaces so that offsets stay valid.
    """
    kept, position = list[str](), 0
    while found := _DECORATION.search(markup, position):
        is_last = found["listing_end"] and _REFERENCE_END.match(markup, found.end())
        if is_last and _REFERENCE_START.search(markup, position, found.start()):
            kept.append(markup[position : found.start() + 1])  # The search goes on inside it, for line numbers.
            position = found.start() + 1
            continue
        closing_tag = element_end(markup, found.start(), "div") if found["backlinks"] else None
        end = (closing_tag or found).end()
        filler = " " * (end - found.start()) if keep_length else ""
        kept += markup[position : found.start()], filler
        position = end
    return "".join([*kept, markup[position:]])


def find_visible(markup: str, part: str) -> int:
    """Return the offset of a part of some HTML, or -1 if it is absent or is in a comment, script or template."""
    start = markup.find(part)
    pairs = (("<!--", "-->"), ("<script", "</script"), ("<template", "</template"))
    is_unseen = any(markup.rfind(opening, 0, start) > markup.rfind(closing, 0, start) for opening, closing in pairs)
    return -1 if is_unseen else start


def visible_text(markup: str) -> str:
    """Return the text of some HTML without its decorations, and without the titles of its code blocks."""
    return unescape(_TAG.sub("", CODE_TITLE.sub("", without_decorations(markup))))


def element_end(markup: str, start: int, name: str) -> re.Match[str] | None:
    """Return the closing tag of the `name` element that opens at offset `start`, or None if it is never closed."""
    depth = 0
    for tag in re.compile(rf"<(/?){name}\b[^<>]*>").finditer(markup, start):
        depth += -1 if tag[1] else 1
        if not depth:
            return tag
    return None
