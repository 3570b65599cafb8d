"""Turn the HTML of a deployed page into a Page."""

import json
import re
from collections import Counter
from collections.abc import Callable

from mdsel_ext.model.page import Page
from mdsel_ext.model.source import Source
from mdsel_ext.parsing.html.anchors import with_ids
from mdsel_ext.parsing.html.blocks import BlockConverter
from mdsel_ext.parsing.html.code import simplify_code
from mdsel_ext.parsing.html.content import apply_base, find_content, take_theme_title, window_title
from mdsel_ext.parsing.html.footnotes import gather_footnotes
from mdsel_ext.parsing.html.furniture import remove_furniture
from mdsel_ext.parsing.html.idioms import simplify_idioms
from mdsel_ext.parsing.html.nesting import Nested, Nester
from mdsel_ext.parsing.html.shells import refuse_encrypted, refuse_shell, script_hints
from mdsel_ext.parsing.html.tree import Element, close_paragraphs, parse_tree, plain_text, too_deep
from mdsel_ext.parsing.html_syntax import VERBATIM_TAG, restore_syntax

# The tags that the conversion gives to elements. A page's own elements must not pass for those.
_RESERVED_TAG = re.compile(r"<(/?)[Mm][Dd][Ss][Ee][Ll]-")
_ABBREVIATION = re.compile(r"\w[\w .+/-]*")

_MAX_ABBREVIATIONS = 500  # The time to parse their definitions grows with the square of their number.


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
    close_paragraphs(content.element)
    title = take_theme_title(content) or title
    simplify_code(content.element)
    footnotes = gather_footnotes(content.element)
    simplify_idioms(content)
    abbreviations = _abbreviations(content.element)

    # Python-Markdown cannot nest every container in every other. If it misreads the page, try again with less nesting.
    for is_flat in (False, True):
        try:
            tree = Nester(content, is_flat).root
            lines, placed = BlockConverter(footnotes, content.is_mkdocs).convert_tree(tree)
        except RecursionError:
            raise too_deep() from None
        has_h1 = any(element.tag == "h1" for element in tree.walk())
        header = "" if has_h1 or not title else _front_matter(title)
        page = parse(Source.of_text(namespace, file, header, "\n".join([*lines, *abbreviations, ""])))
        if _is_faithful(page, tree):
            return with_ids(page, placed)
    warning = f"{file}: some text could not be converted from HTML to Markdown. Open the page's URL to read all of it."
    return with_ids(page._replace(warnings=[*page.warnings, warning]), placed)


def _is_faithful(page: Page, tree: Nested) -> bool:
    """Return whether the page has every character of the tree's text, and takes no indented content for code."""
    texts = []
    for element in tree.walk():
        if element.tag != VERBATIM_TAG:  # A footnote's mark is not text, and TeX may be spelled differently.
            texts += [element.attributes.get("code", ""), *(text for text in element.children if isinstance(text, str))]
    missing = Counter("".join(texts)) - Counter(page.text)
    return all(map(str.isspace, missing)) and all(code.fenced for code in page.blocks_of("block:code"))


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
    return ["", *lines[:_MAX_ABBREVIATIONS]] if lines else []
