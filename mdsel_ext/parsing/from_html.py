"""Convert HTML that has no Markdown source, such as an API reference or a fence's output, to Markdown."""

import re
from html import escape
from typing import Any

from bs4 import BeautifulSoup, Tag
from markdownify import MarkdownConverter

from mdsel_ext.text.html import HEADING_TAGS, without_decorations

# Controls, and the elements that a theme or plugin puts around the content.
_NOT_CONTENT = ("nav", "aside", "form", "footer", "button", "input")
_NEEDS_CONTENT = ("ul", "ol", "li", "blockquote", "table", "dl", *HEADING_TAGS)
_PRE = re.compile(r"(?s)<pre\b.*?</pre>")
_INSIDE_CODE = re.compile(r"</?(?:span|autoref|a)\b[^<>]*>")
_SHOWN_WITHOUT_TEXT = ("img", "hr", "iframe", "video", "audio")
_INLINE_MARKUP = re.compile(r"[*\[\]]|(?<![^\W_])_|_(?![^\W_])|\\(?=[^\w\s]|_)")
# The last character of what would make a paragraph into a heading, a quote, a list or a rule.
_BLOCK_MARKUP = re.compile(r"\A(\s*(?:\d+(?=\.\s))?)((?<=\d)\.|[#>]|[-+](?=\s)|-(?=--))")


def to_markdown(html: str) -> str:
    """Convert HTML to Markdown. The HTML may be a slice with unbalanced tags."""
    soup = BeautifulSoup(_PRE.sub(_without_highlighting, without_decorations(html)), "html.parser")
    for tag in soup.find_all(True):
        if not tag.decomposed:
            _prepare(tag)
    return str(_CONVERTER.convert_soup(soup)).strip()


def _without_highlighting(pre: re.Match[str]) -> str:
    """Remove the spans and links from a `<pre>`. They are most of an API reference's tags, and slow to parse."""
    return _INSIDE_CODE.sub("", pre[0])


def _prepare(tag: Tag) -> None:
    """Remove the tag if it is not content, or reshape it into something that Markdown can express."""
    classes = tag.get_attribute_list("class")
    is_hidden = tag.has_attr("hidden") or "display:none" in str(tag.get("style", "")).replace(" ", "")
    is_empty = tag.name in _NEEDS_CONTENT and not (any(tag.stripped_strings) or tag.find(_SHOWN_WITHOUT_TEXT))
    if is_hidden or is_empty or tag.name in _NOT_CONTENT or "md-content__button" in classes:
        tag.decompose()
    elif "highlighttable" in classes:
        tag.replace_with(tag.pre or "")
    elif "tabbed-set" in classes:
        _label_tabs(tag)
    elif "doc-md-description" in classes:
        _join_description(tag)
    elif tag.name == "code" and tag.parent and tag.parent.name != "pre":
        link_around_code(tag)


def _label_tabs(tabs: Tag) -> None:
    """Move each tab's label to the top of the tab's content."""
    # CSS selectors would be shorter, but soupsieve cannot parse them under CPython 3.11.0 to 3.11.4.
    labels = (tabs.find(class_="tabbed-labels", recursive=False) or tabs).find_all("label", recursive=False)
    contents = tabs.find_all(class_="tabbed-content", recursive=False)
    blocks = [block for content in contents for block in content.find_all(class_="tabbed-block", recursive=False)]
    bodies = blocks or contents
    for label, body in zip(labels, bodies, strict=False):
        label.name = "summary"
        body.insert(0, label.extract())


def _join_description(description: Tag) -> None:
    """Put a mkdocstrings description on the same line as its name, as mkdocstrings' style sheet does.

    For example, `days – <div><p>How far ahead.</p></div>` becomes `days – How far ahead.` If the description is empty,
    remove the dash.
    """
    dash = description.previous_sibling
    first = description.find("p", recursive=False)
    if not description.get_text(strip=True) and isinstance(dash, str):
        dash.replace_with(dash.rstrip().removesuffix("–"))
    elif isinstance(first, Tag) and first is description.find(True) and str(dash).rstrip().endswith("–"):
        description.insert_before(*first.contents)
        first.decompose()


def link_around_code(code: Tag) -> None:
    """Turn links inside `<code>` into code inside links, because Markdown has no links in code.

    Text outside the links is no longer code.
    """
    has_links = any(isinstance(inner, Tag) and inner.name in ("a", "autoref") for inner in code.descendants)
    if not has_links or code.find_parent("pre"):
        return
    for link in code.find_all(("a", "autoref")):
        inner = Tag(name="code")
        inner.string = link.get_text()
        link.clear()
        link.append(inner)
    code.unwrap()


def _language(pre: Any) -> str:
    """Return the language from a `language-` class on the `<pre>`, its `<code>` or an ancestor, or "" if none."""
    classes = [name for tag in (pre, pre.code, *pre.parents) if tag for name in tag.get("class") or ()]
    return next((str(name).removeprefix("language-") for name in classes if name.startswith("language-")), "")


def fence_for(code: str, anywhere: bool = False) -> str:
    """Return a fence that is longer than any run of backticks at the start of a line of the code, or `anywhere`."""
    runs = re.findall(r"`{3,}" if anywhere else r"(?m)^\s*(`{3,})", code)
    return "`" * max([3, *(len(run) + 1 for run in runs)])


def _escape_underscores(name: str) -> str:
    """Escape the underscores of an id such as `Boat.__init__`, which would otherwise be parsed as emphasis.

    Python-Markdown parses inline syntax before attribute lists.
    """
    return name.replace("_", "\\_") if re.search(r"(?<![^\W_])_.+_(?![^\W_])", name) else name


def _as_text(element: Any, markdown: str) -> str:
    """Escape the start of an element's Markdown if that is text, but would be read as the start of a block."""
    starts_with_text = element.contents and isinstance(element.contents[0], str) and element.contents[0].strip()
    return _BLOCK_MARKUP.sub(r"\1\\\2", markdown) if starts_with_text else markdown


class HtmlConverter(MarkdownConverter):
    """A markdownify converter whose output is valid for Python-Markdown.

    markdownify calls `convert_TAG` with the element, the Markdown of its content, and its ancestors' tag names. Those
    names include "_noformat" inside code.
    """

    def __init__(self) -> None:
        # The wrap options join each paragraph into one line, because templates break lines anywhere.
        super().__init__(
            sub_symbol="<sub>",
            sup_symbol="<sup>",
            keep_inline_images_in=["td", "th"],
            heading_style="atx",
            bullets="-",
            autolinks=False,
            wrap=True,
            wrap_width=None,
        )

    def convert_a(self, el: Any, text: str, parent_tags: set[str]) -> str:
        el.attrs.pop("title", None)  # The title is a tooltip, which autorefs fills with HTML.
        if el.get("href"):
            el["href"] = el["href"].replace(" ", "%20").replace("(", "%28").replace(")", "%29")
        return str(super().convert_a(el, text, parent_tags))  # type: ignore[misc]

    def convert_autoref(self, el: Any, text: str, parent_tags: set[str]) -> str:
        """Convert a link that mkdocs-autorefs has not resolved yet to `[text][identifier]`, where that is possible."""
        name = el.get("identifier", "")
        if el.has_attr("optional") and "_noformat" not in parent_tags:  # Markdown has no optional links.
            return f'<autoref identifier="{escape(name)}" optional>{text}</autoref>'
        is_writable = text.strip() and not re.search(r"[\[\]]", name) and "_noformat" not in parent_tags
        return f"[{text}][{name}]" if is_writable else text

    def convert_hN(self, n: int, el: Any, text: str, parent_tags: set[str]) -> str:
        """Convert a heading, and keep its id as `{#id}`."""
        heading = str(super().convert_hN(n, el, text, parent_tags))  # type: ignore[misc]
        keeps_id = heading.lstrip().startswith("#") and re.fullmatch(r"[^\s{}]+", el.get("id") or "")
        return f"{heading.rstrip()} {{#{_escape_underscores(el['id'])}}}\n\n" if keeps_id else heading

    def convert_p(self, el: Any, text: str, parent_tags: set[str]) -> str:
        if "admonition-title" in el.get_attribute_list("class"):
            return self.convert_summary(el, text, parent_tags)
        return str(super().convert_p(el, text if "_inline" in parent_tags else _as_text(el, text), parent_tags))  # type: ignore[misc]

    def convert_mdsel_verbatim(self, el: Any, text: str, parent_tags: set[str]) -> str:
        return str(el.get_text())

    def convert_iframe(self, el: Any, text: str, parent_tags: set[str]) -> str:
        """Convert an embedded page or a player to a link."""
        el["href"] = el.get("src") or (el.source and el.source.get("src"))
        label = el.get("title") or el["href"]
        return self.convert_a(el, self.escape(label, parent_tags), parent_tags) if el["href"] else text

    convert_audio = convert_iframe

    def convert_summary(self, el: Any, text: str, parent_tags: set[str]) -> str:
        return f"\n\n**{text.strip()}**\n\n" if text.strip() else ""

    def convert_pre(self, el: Any, text: str, parent_tags: set[str]) -> str:
        """Convert code to a fence that is longer than any fence inside the code."""
        body = el.get_text().strip("\n")
        fence = fence_for(body)
        return f"\n\n{fence}{_language(el)}\n{body}\n{fence}\n\n" if body.strip() else ""

    def convert_li(self, el: Any, text: str, parent_tags: set[str]) -> str:
        """Convert a list item, indenting its later lines by the four spaces that Python-Markdown needs."""
        first, *rest = _as_text(el, text).strip().split("\n")
        marker = "-"
        if el.parent is not None and el.parent.name == "ol":
            start = el.parent.get("start", "1")
            first_number = int(start) if start.isdecimal() else 1
            marker = f"{first_number + len(el.find_previous_siblings('li'))}."
        lines = [f"{marker} {first}", *(f"    {line}" if line else "" for line in rest)]
        return "\n".join(lines) + ("\n\n" if "" in rest else "\n")

    def escape(self, text: str, parent_tags: set[str]) -> str:
        """Escape text so that it is not parsed as markup. An underscore inside a word needs no escape."""
        text = _INLINE_MARKUP.sub(r"\\\g<0>", text)
        text = text.replace("`", "\\`") if text.count("`") > 1 else text  # A single backtick is text already.
        text = re.sub(r"&(?=#?\w+;)", "&amp;", text).replace("<", "&lt;")
        return text.replace("|", "\\|") if "td" in parent_tags or "th" in parent_tags else text


_CONVERTER = HtmlConverter()
