"""Write inline content as one line of Markdown, in which no text can be mistaken for markup.

Where Markdown's own syntax would be ambiguous, as it is for two code spans that touch, an HTML tag is written.
"""

import re
from collections.abc import Container
from html import escape
from typing import Any
from urllib.parse import quote

from mdsel_ext.parsing.from_html import HtmlConverter

NOTHING = "<span></span>"  # This stands where the syntax needs some content, and shows nothing.
RAW_HTML = "mdsel-html"  # This is among the ancestors' tags inside an element that is written as HTML.

# An underscore inside a word needs no escape, and neither does a backslash before a letter.
_MARKUP = re.compile(r"[*\[\]`{$]|(?<![^\W_])_|_(?![^\W_])|\\(?![^\W_])")
_ENTITY = re.compile(r"&(?=#|\w+;)")
# The starts of a line that have a meaning. A backslash escapes the first group, and an entity the second.
_BLOCK_START = re.compile(
    r"(?:\d+(?=\.(?:\s|$)))?"
    r"(?:((?<=\d)\.|[#>|]|[-+](?![^\W_])|!(?=!!))|([:=]|\?(?=\?\?)|/(?=//)|~(?=~~)))"
)
# Inline syntax that would open a fence, or define a link, a footnote or an abbreviation.
_MISREAD_START = re.compile(r"```|\[[^\[\]]*\]:|\[\^[^\]]*\]:|\*\[[^\\]*?\] ?:")
# Python-Markdown looks for raw HTML before it looks for code spans. These forms would confuse that search.
_CONFUSING_CODE = re.compile(r"""<(?![\s=<\d-]|/?[A-Za-z][\w:.-]*(?:[^<>"'=]|="[^"<>]*"|='[^'<>]*')*>|$)|&#""")
_UNSAFE_IN_URL = re.compile(r"""[\s()<>"'`\\|]|(?<=\[)\^""")
_PUNCTUATION = frozenset(" .,;:!?()\"'/-")
_EMPHASIS = frozenset({"em", "strong"})


def as_line(markdown: str) -> str:
    """Tidy inline Markdown, and escape its start if that would open a block."""
    line = trimmed(markdown)
    if found := _BLOCK_START.match(line):
        index = found.end() - 1
        return line[:index] + (f"\\{found[1]}" if found[1] else f"&#{ord(found[2])};") + line[index + 1 :]
    return NOTHING + line if _MISREAD_START.match(line) else line


def trimmed(markdown: str) -> str:
    """Remove spaces and line breaks from the ends of inline Markdown, and join its repeated line breaks."""
    return "<br>".join(filter(None, map(str.strip, markdown.split("\n"))))


class InlineConverter(HtmlConverter):
    """A converter of inline elements. `footnotes` has the labels of the page's footnotes."""

    def __init__(self, footnotes: Container[str]) -> None:
        super().__init__()
        self._footnotes = footnotes

    def escape(self, text: str, parent_tags: set[str]) -> str:
        text = _ENTITY.sub("&amp;", _MARKUP.sub(r"\\\g<0>", text)).replace("<", "&lt;")
        return text.replace("|", "\\|") if "td" in parent_tags or "th" in parent_tags else text

    def process_text(self, el: Any, parent_tags: set[str] | None = None) -> str:
        text = str(super().process_text(el, parent_tags))  # type: ignore[misc]
        makes_an_image = text.endswith("!") and el.next_sibling and el.next_sibling.name in ("a", "mdsel-verbatim")
        return f"{text[:-1]}\\!" if makes_an_image else text

    def convert_br(self, el: Any, text: str, parent_tags: set[str]) -> str:
        return "\n" if el.parent.name in ("p", "td", "th") else "<br>"

    def convert_a(self, el: Any, text: str, parent_tags: set[str]) -> str:
        if "a" in parent_tags:
            return text
        el["href"] = _destination(el["href"])
        return super().convert_a(el, text, parent_tags)

    def convert_img(self, el: Any, text: str, parent_tags: set[str]) -> str:
        description, title = (self.escape(" ".join(el[name].split()), parent_tags) for name in ("alt", "title"))
        title = f' "{title}"' if title and not re.search(r"""["'()]""", title) else ""
        return f"![{description}]({_destination(el['src'])}{title})"

    def convert_code(self, el: Any, text: str, parent_tags: set[str]) -> str:
        touches_a_span = el.previous_sibling is not None and el.previous_sibling.name == "code"
        is_confusing = _CONFUSING_CODE.search(text) or ("<" in text and RAW_HTML in parent_tags)
        # The extension tables takes a backslash before a backtick for an escape.
        if touches_a_span or is_confusing or (text.rstrip().endswith("\\") or "\\`" in text):
            return _tagged("code", self.escape(text, parent_tags))
        return str(super().convert_code(el, text, parent_tags))  # type: ignore[misc]

    def convert_em(self, el: Any, text: str, parent_tags: set[str]) -> str:
        inner = text.strip()
        is_nested = not _EMPHASIS.isdisjoint(parent_tags) or any(tag.name in _EMPHASIS for tag in el.descendants)
        opens = _is_edge(el.previous_sibling, -1, text[:1]) if inner else False
        if is_nested or not opens or not _is_edge(el.next_sibling, 0, text[-1:]):
            return _tagged(el.name, text)
        convert = super().convert_em if el.name == "em" else super().convert_strong  # type: ignore[misc]
        return str(convert(el, text, parent_tags))

    convert_strong = convert_em

    def convert_del(self, el: Any, text: str, parent_tags: set[str]) -> str:
        return _tagged(el.name, text)

    convert_ins = convert_mark = convert_del

    def convert_mdsel_verbatim(self, el: Any, text: str, parent_tags: set[str]) -> str:
        """Convert a footnote's mark or inline maths. The page cannot be trusted, so anything else is text."""
        source = " ".join(el.get_text().split())
        if source.startswith("[^") and source.endswith("]") and source[2:-1] in self._footnotes:
            return source
        tex = source[2:-2].strip()
        if source[:2] + source[-2:] not in ("\\(\\)", "\\[\\]", "$$$$") or not tex:
            return text
        if "td" in parent_tags or "th" in parent_tags:
            tex = tex.replace("\\|", "\\Vert ").replace("|", "\\vert ").strip()
        tex = re.sub(r"<(?=[A-Za-z/!?])", "< ", tex)  # TeX ignores the space, and HTML then sees no tag.
        if "`" in tex or "\\)" in tex or "\\(" in tex or tex.endswith("\\") or "&#" in tex:
            return text
        follows_maths = el.previous_sibling is not None and el.previous_sibling.name == el.name
        return rf"\({tex}\)" if "$" in tex or follows_maths else f"${tex}$"


def _tagged(tag: str, markdown: str) -> str:
    return f"<{tag}>{markdown}</{tag}>"


def _is_edge(neighbour: Any, index: int, inside: str) -> bool:
    """Return whether an asterisk is sure to delimit emphasis between a sibling and the character `inside`."""
    if neighbour is None or inside == " ":
        return True
    if neighbour.name:
        return bool(neighbour.name == "br")
    return neighbour[index] in _PUNCTUATION or (inside.isalnum() and neighbour[index] not in "*_\\")


def _destination(url: str) -> str:
    """Return a URL as a link's destination. Only the characters that would end or split the link are encoded."""
    url = _UNSAFE_IN_URL.sub(lambda found: quote(found[0]), re.sub(r"[\t\r\n]", "", url.strip()))
    return _ENTITY.sub("&amp;", url).replace("$", "\\$")


def attribute(value: str) -> str:
    """Return an attribute's value in quotes, with everything that could be markup as an entity."""
    return '"' + re.sub(r"[`*\[\]\\$|{\s]", lambda found: f"&#{ord(found[0])};", escape(value)) + '"'
