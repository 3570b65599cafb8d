"""Write the arranged tree as MkDocs Markdown, and record the line on which each block with an id starts.

Until the end, the Markdown has two kinds of marks, which are numbers between control characters. One stands for a whole
code block, so that its blank lines are not taken for gaps between blocks. The other ends the first line of a block
that has an id.
"""

import re
from collections.abc import Container, Iterator
from itertools import groupby
from typing import Any

from bs4.element import NavigableString, Tag

from mdsel_ext.parsing.from_html import fence_for, link_around_code
from mdsel_ext.parsing.html.anchors import PlacedIds
from mdsel_ext.parsing.html.footnotes import FOOTNOTE_TAG
from mdsel_ext.parsing.html.heading_ids import given_ids
from mdsel_ext.parsing.html.idioms import ADMONITION_TAG, TAB_TAG, WRAPPER_TAG
from mdsel_ext.parsing.html.inline import NOTHING, RAW_HTML, InlineConverter, as_line, attribute, trimmed
from mdsel_ext.parsing.html.nesting import MATH_TAG, Nested
from mdsel_ext.parsing.html.tables import pipe_table
from mdsel_ext.text.html import HEADING_TAGS

_CODE_MARK = re.compile("\x01(\\d+)\x02")
_ID_MARK = re.compile("\x03(\\d+)\x04")
_WHITESPACE = re.compile(r"\s+")
_WRITABLE_ID = re.compile(r"[\w.:/@+%-]+")
# A class that needs no escape, and that means nothing to the parser.
_PLAIN_CLASS = re.compile(r"(?!footnote|admonition|tabbed|arithmatex|headerlink|linenos)[A-Za-z][A-Za-z0-9-]*")
# A line of TeX that Python-Markdown would read as something else before it looks for maths.
_MISREAD_TEX = re.compile(r"(?m)\$\$|\\\Z|&#|^(?:```|~~~|!!!|\?\?\?|===|///|<)")
_BLOCK_TYPES = {
    **{tag: f"heading:{tag}" for tag in HEADING_TAGS},
    "p": "block:paragraph",
    "ul": "block:list",
    "ol": "block:list",
    "li": "block:item",
    "dt": "block:definition",
    "pre": "block:code",
    "table": "block:table",
    "blockquote": "block:blockquote",
    MATH_TAG: "block:math",
    ADMONITION_TAG: "block:admonition",
    TAB_TAG: "block:tab",
    FOOTNOTE_TAG: "block:footnote",
    WRAPPER_TAG: "block:html",
}
# The ancestors that leave a block's lines unindented. Only there does Python-Markdown read Markdown inside HTML.
_UNINDENTED = frozenset({"div", WRAPPER_TAG, RAW_HTML})
_COMMENT = "<!-- -->"


class BlockConverter(InlineConverter):
    """A converter of one page. `is_mkdocs` says that the page's paragraphs are exactly those of its source."""

    def __init__(self, footnotes: Container[str], is_mkdocs: bool) -> None:
        super().__init__(footnotes)
        self._is_mkdocs = is_mkdocs
        self._fences: list[list[str]] = []
        self._marked: list[Nested] = []
        self._given: set[Nested] = set()

    def convert_tree(self, root: Nested) -> tuple[list[str], list[PlacedIds]]:
        """Return the lines of the Markdown, and the ids of its blocks."""
        headings = [element for element in root.walk() if element.tag in HEADING_TAGS]
        given = given_ids([(" ".join(heading.text().split()), heading.id) for heading in headings])
        self._given = {heading for heading, is_given in zip(headings, given, strict=True) if is_given}
        soup = self._soup(root)
        lines: list[str] = []
        placed = []
        for line in self.process_tag(soup, set()).strip("\n").split("\n"):
            for number in _ID_MARK.findall(line):
                element = self._marked[int(number)]
                placed.append(PlacedIds(len(lines), _BLOCK_TYPES.get(element.tag, ""), element.id, element.anchors))
            line = _ID_MARK.sub("", line)
            if code := _CODE_MARK.search(line):
                margin = line[: code.start()]
                lines += [margin + text if text else margin.rstrip() for text in self._fences[int(code[1])]]
            else:
                lines.append(line)
        return lines, [*placed, PlacedIds(len(lines) - 1, "", "", root.anchors)]

    def _soup(self, element: Nested) -> Tag:
        """Return the element in the form that markdownify reads."""
        tag = _SoupTag(name=element.tag)
        tag.attrs.update(element.attributes)
        tag.attrs.update(mark="", id="")
        if element.id or (element.anchors and element.tag != "div"):  # The root's anchors are at the page's end.
            tag["mark"] = f"\x03{len(self._marked)}\x04"
            self._marked.append(element)
        if element in self._given and _WRITABLE_ID.fullmatch(element.id):
            tag["id"] = element.id
        if element.tag == "p" and element.is_blank():
            tag["filler"] = "".join(f"<a id={attribute(name)}></a>" for name in element.anchors)
        for is_text, children in groupby(element.children, lambda child: isinstance(child, str)):
            if is_text:
                if text := _WHITESPACE.sub(" ", "".join(map(str, children))):
                    tag.append(NavigableString(text))
                continue
            for child in children:
                assert isinstance(child, Nested)
                if child.tag == "code" and child.elements():
                    child.children = list(_text_and_links(child))
                tag.append(inner := self._soup(child))
                if child.tag == "code" and child.elements():
                    link_around_code(inner)
        return tag

    def process_tag(self, node: Any, parent_tags: set[str]) -> str:
        if "has-blocks" in node.attrs or node.name == WRAPPER_TAG:
            parent_tags = {*parent_tags, RAW_HTML}
        if node.name in ("td", "th") and "has-blocks" in node.parent.attrs:
            node["tag"], node.name = node.name, "mdsel-cell"  # markdownify allows only inline content in a cell.
        markdown = str(super().process_tag(node, parent_tags))  # type: ignore[misc]
        mark: str = node.get("mark")
        if not mark:
            return markdown
        end = markdown.find("\n", len(markdown) - len(markdown.lstrip("\n")))
        return markdown + mark if end < 0 else markdown[:end] + mark + markdown[end:]

    def convert_div(self, el: Any, text: str, parent_tags: set[str]) -> str:
        return text

    def convert_p(self, el: Any, text: str, parent_tags: set[str]) -> str:
        is_caption = el.parent.name == WRAPPER_TAG and el.parent["tag"] == "figure"
        is_caption = is_caption and "bare" in el.attrs and parent_tags <= _UNINDENTED
        if is_caption and el.previous_sibling is not None and "bare" not in el.previous_sibling.attrs:
            return f'\n\n<figcaption markdown="span">{trimmed(text)}</figcaption>\n\n'
        return self._spaced(el, as_line(text) or el.get("filler") or NOTHING)

    def convert_mdsel_unseen(self, el: Any, text: str, parent_tags: set[str]) -> str:
        return f"\n\n{_COMMENT}\n\n"

    def convert_hN(self, n: int, el: Any, text: str, parent_tags: set[str]) -> str:
        title = trimmed(text) or NOTHING
        return super().convert_hN(n, el, f"{title[:-1]}\\#" if title.endswith("#") else title, parent_tags)

    def convert_pre(self, el: Any, text: str, parent_tags: set[str]) -> str:
        title, before = el.get("title"), ""
        if '"' in title and "'" in title:  # A fence's title has no way to escape a quote.
            title, before = "", f"\n\n{as_line(self.escape(title, parent_tags))}\n\n"
        option = "" if not title else f" title='{title}'" if '"' in title else f' title="{title}"'
        return before + self._spaced(el, self._fence(el["code"], el.get("language", "") + option))

    def _fence(self, code: str, header: str) -> str:
        """Store a code block, and return the mark that stands for it."""
        fence = fence_for(code, anywhere=True)
        self._fences.append([fence + header, *code.strip("\n").split("\n"), fence])
        return f"\x01{len(self._fences) - 1}\x02"

    def convert_mdsel_math(self, el: Any, text: str, parent_tags: set[str]) -> str:
        tex = "\n".join(filter(None, map(str.strip, el["tex"].splitlines())))
        if _MISREAD_TEX.search(tex):
            return f"\n\n{self._fence(tex, 'math')}\n\n"
        return "\n\n$$\n" + re.sub(r"<(?=[A-Za-z/!?])", "< ", tex) + "\n$$\n\n" if tex else ""

    def convert_blockquote(self, el: Any, text: str, parent_tags: set[str]) -> str:
        lines = [f"> {line}" if line else ">" for line in (text.strip("\n") or NOTHING).split("\n")]
        return "\n\n" + "\n".join(lines) + "\n\n"

    def convert_ul(self, el: Any, text: str, parent_tags: set[str]) -> str:
        # A comment keeps two lists from becoming one.
        ending = f"\n\n{_COMMENT}\n\n" if _name(el.next_sibling) == el.name else "\n\n"
        items = text.strip("\n")
        # Admonitions and tabs put a block after a blank line in the wrong list, if its list is in a tight item.
        is_misread = "\n\n" in items and not parent_tags.isdisjoint((ADMONITION_TAG, TAB_TAG))
        return ("\n" if self._is_tight(el) and not is_misread else "\n\n") + items + ending

    convert_ol = convert_ul

    def convert_li(self, el: Any, text: str, parent_tags: set[str]) -> str:
        """Convert an item. Python-Markdown makes paragraphs of the two items on either side of a blank line."""
        starts_with_text = _starts_with_text(el)
        marker = "-" if starts_with_text else "*"  # A line with only a hyphen would underline a heading.
        if el.parent.name == "ol":
            start = el.parent.get("start", "")
            first = int(start) if start.isdecimal() and len(start) < 10 else 1
            el["number"] = str(int(el.previous_sibling["number"]) + 1 if el.previous_sibling else first)
            marker = f"{el['number']}."
        if starts_with_text and el.get("task"):
            marker += f" {el['task']}"
        item = _hanging(f"{marker} ", text, starts_with_text)
        is_loose = el.next_sibling is not None and self._is_loose(el) and self._is_loose(el.next_sibling)
        return item + ("\n\n" if is_loose or "\n\n" in item else "\n")

    def convert_dt(self, el: Any, text: str, parent_tags: set[str]) -> str:
        before = "" if _name(el.previous_sibling) == "dt" else "\n\n"
        after = "\n" if _name(el.next_sibling) in ("dt", "dd") else "\n:   \n\n"
        return before + (as_line(text) or NOTHING) + after

    def convert_dd(self, el: Any, text: str, parent_tags: set[str]) -> str:
        description = _hanging(":   ", text, _starts_with_text(el))
        is_loose = self._is_loose(el) or "\n\n" in description
        return ("\n\n" if is_loose else "\n") + description + ("\n\n" if is_loose else "\n")

    def _is_loose(self, item: Any) -> bool:
        """Return whether an item's text is a paragraph. Sphinx has a `<p>` in every item, which means nothing."""
        return self._is_mkdocs and _starts_with_text(item) and "bare" not in item.contents[0].attrs

    def _is_tight(self, el: Any) -> bool:
        """Return whether a block is written without blank lines, so that its list item keeps its bare text."""
        item, previous = el.parent, el.previous_sibling
        if item.name not in ("li", "dd") or self._is_loose(item):
            return False
        if previous is None:
            is_tight = el.name == "p"
        elif el.name in ("ul", "ol"):
            is_tight = item.name == "li" and previous.name in ("p", "pre")
        else:
            is_tight = self._is_mkdocs and (el.name == "pre" or (previous.name == "pre" and "bare" in el.attrs))
        if is_tight and (previous is None or "tight" in previous.attrs):
            el.attrs.update({"tight": ""} if el.name in ("p", "pre") else {})
            return True
        return False

    def _spaced(self, el: Any, markdown: str) -> str:
        return f"\n{markdown}\n" if self._is_tight(el) else f"\n\n{markdown}\n\n"

    def convert_mdsel_title(self, el: Any, text: str, parent_tags: set[str]) -> str:
        title = re.sub(r"\A#", r"\\#", trimmed(text))  # pymdownx.details would make a heading of it.
        title = title or (NOTHING if el.parent.name == TAB_TAG else "")  # A tab's label may be only an icon.
        return f'"{title}"\n\n'

    def convert_mdsel_admonition(self, el: Any, text: str, parent_tags: set[str]) -> str:
        title, _, body = text.partition("\n")
        kind = el["kind"]
        if kind and title == f'"{kind.split()[0].capitalize()}"':
            title = ""
        return f"\n\n{_hanging(' '.join(filter(None, (el['marker'], kind, title))), body, False)}\n\n"

    def convert_mdsel_tab(self, el: Any, text: str, parent_tags: set[str]) -> str:
        title, _, body = text.partition("\n")
        marker = el["marker"] if _name(el.previous_sibling) == TAB_TAG else "==="  # `===!` starts another set.
        return f"\n\n{_hanging(f'{marker} {title}', body, False)}\n\n"

    def convert_mdsel_footnote(self, el: Any, text: str, parent_tags: set[str]) -> str:
        return "\n\n" + _hanging(f"[^{el['label']}]: ", text, _starts_with_text(el)) + "\n\n"

    def convert_mdsel_wrapper(self, el: Any, text: str, parent_tags: set[str]) -> str:
        """Convert HTML that the author wrote around Markdown or text."""
        tag, body = el["tag"], text.strip("\n")
        names = [name for name in el.get("class", "").split() if _PLAIN_CLASS.fullmatch(name)]
        has_only_text = all(child.name == "p" and "bare" in child.attrs for child in el.contents)
        if parent_tags <= _UNINDENTED:
            opening = f'{tag} class="{" ".join(names)}"' if names else tag
            if has_only_text:
                return f'\n\n<{opening} markdown="span">{trimmed(body)}</{tag}>\n\n'
            return f"\n\n<{opening} markdown>\n\n{body}\n\n</{tag}>\n\n"
        if has_only_text:
            return text or f"\n\n{_COMMENT}\n\n"
        # The parser loses track of such a block if it has another, or if it has indented lines in a definition.
        if re.search(r"(?m)^[ >]*///", body) or ("dd" in parent_tags and "\n    " in body):
            return text
        return f"\n\n/// html | {'.'.join([tag, *names])}\n\n{body}\n\n///\n\n"

    def convert_table(self, el: Any, text: str, parent_tags: set[str]) -> str:
        if "has-blocks" in el.attrs:
            return f'\n\n<table markdown="block">\n{text}</table>\n\n'
        return f"\n\n{pipe_table(el)}\n\n"

    def convert_tr(self, el: Any, text: str, parent_tags: set[str]) -> str:
        return f'<tr markdown="block">\n{text}</tr>\n' if "has-blocks" in el.attrs else ""

    def convert_td(self, el: Any, text: str, parent_tags: set[str]) -> str:
        el["markdown"] = trimmed(text)  # The table needs all of its cells before it can lay them out.
        return ""

    convert_th = convert_td

    def convert_mdsel_cell(self, el: Any, text: str, parent_tags: set[str]) -> str:
        tag, body = el["tag"], text.strip("\n")
        return f'<{tag} markdown="block">\n\n{body}\n\n</{tag}>\n'


class _SoupTag(Tag):
    """A tag that is never inside a `<pre>`. markdownify asks that of each tag, and the search is slow."""

    def find_parent(self, *args: Any, **kwargs: Any) -> None:
        return None


def _text_and_links(code: Nested) -> Iterator[Nested | str]:
    """Yield the content of a code span, in which only links keep their markup."""
    for child in code.children:
        if isinstance(child, str):
            yield child
        else:
            yield Nested("a", child.attributes, [child.text()]) if child.tag == "a" else child.text()


def _name(element: Any) -> str:
    return "" if element is None else str(element.name)


def _starts_with_text(el: Any) -> bool:
    return bool(el.contents) and el.contents[0].name == "p"


def _hanging(marker: str, body: str, starts_on_its_line: bool) -> str:
    """Return a container's marker, followed by its indented body."""
    lines = [f"    {line}" if line else "" for line in body.strip("\n").split("\n")]
    if starts_on_its_line:
        return marker + "\n".join(lines)[4:]
    return "\n".join([marker, "", *lines]) if any(lines) else marker
