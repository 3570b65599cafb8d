"""Turn the HTML of a deployed page into a Page."""

import json
import re
from collections.abc import Callable

from mdsel_ext.model.page import Page
from mdsel_ext.model.source import Source
from mdsel_ext.parsing.html.anchors import PlacedIds, with_ids
from mdsel_ext.parsing.html.blocks import BlockConverter
from mdsel_ext.parsing.html.code import simplify_code
from mdsel_ext.parsing.html.content import PageContent, apply_base, find_content, take_theme_title, window_title
from mdsel_ext.parsing.html.footnotes import gather_footnotes
from mdsel_ext.parsing.html.furniture import remove_furniture
from mdsel_ext.parsing.html.idioms import simplify_idioms
from mdsel_ext.parsing.html.nesting import Nester
from mdsel_ext.parsing.html.shells import refuse_encrypted, refuse_shell, script_hints
from mdsel_ext.parsing.html.tree import Element, check_depth, parse_tree, plain_text, too_deep
from mdsel_ext.parsing.html_syntax import restore_syntax

# The tags that the conversion gives to elements. A page's own elements must not pass for those.
_RESERVED_TAG = re.compile(r"<(/?)[Mm][Dd][Ss][Ee][Ll]-")
_ABBREVIATION = re.compile(r"\w[\w .+/-]*")


def parse_html_page(html: str, namespace: str, file: str, parse: Callable[[Source], Page]) -> Page:
    """Find a page's content, convert it to Markdown, and return the Page that `parse` makes of that.

    `parse` must use `HTML_EXTENSIONS`. Each block has the id that it has in the HTML, or none. URLs stay relative to
    the page. Raise NEEDS_JAVASCRIPT if the content is not in the HTML, and TOO_DEEP if it is nested too deeply.
    """
    root = parse_tree(restore_syntax(_RESERVED_TAG.sub(r"<\1x-mdsel-", html)))
    title, hints = window_title(root), script_hints(root)
    content = find_content(root)
    refuse_encrypted(content.element)
    apply_base(root, content.element)
    remove_furniture(content)
    refuse_shell(content, hints)
    check_depth(content.element)
    title = take_theme_title(content) or title
    simplify_code(content.element)
    footnotes = gather_footnotes(content.element)
    simplify_idioms(content)

    def read(is_flat: bool) -> Page:
        lines, placed, has_h1 = _convert(content, footnotes, is_flat)
        header = "" if has_h1 or not title else _front_matter(title)
        body = "\n".join([*lines, *_abbreviations(content.element), ""])
        return with_ids(parse(Source.of_text(namespace, file, header, body)), placed)

    page = read(is_flat=False)
    # Python-Markdown cannot nest every container in every other, and then takes the indented content for code.
    if any(not code.fenced for code in page.blocks_of("block:code")):
        page = read(is_flat=True)
    return page


def _convert(content: PageContent, footnotes: set[str], is_flat: bool) -> tuple[list[str], list[PlacedIds], bool]:
    """Return the content's lines of Markdown, the ids of its blocks, and whether it has an h1."""
    try:
        tree = Nester(content, is_flat).root
        lines, placed = BlockConverter(footnotes, content.is_mkdocs).convert_tree(tree)
    except RecursionError:
        raise too_deep() from None
    if tree.anchors:
        placed.append(PlacedIds(len(lines) - 1, "", "", tree.anchors))
    return lines, placed, any(element.tag == "h1" for element in tree.walk())


def _front_matter(title: str) -> str:
    printable = "".join(filter(str.isprintable, title))  # YAML refuses some of the other characters.
    return f"---\ntitle: {json.dumps(printable, ensure_ascii=False)}\n---\n"


def _abbreviations(content: Element) -> list[str]:
    """Return the lines that define the content's abbreviations."""
    meanings = {plain_text(abbr): " ".join(abbr.get("title", "").split()) for abbr in content.iter("abbr")}
    lines = [
        f"*[{text}]: {meaning.replace('<', '&lt;')}"
        for text, meaning in meanings.items()
        if meaning and _ABBREVIATION.fullmatch(text)
    ]
    return ["", *lines] if lines else []
