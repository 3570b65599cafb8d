"""Finding the title in the line of a heading."""

import re

from mdsel_ext.dialects.choice import dialect_of
from mdsel_ext.editing.margins import margin_of
from mdsel_ext.model.block import Block
from mdsel_ext.model.page import ATTRIBUTE_LISTS, Page

# An empty element that only carries an id: `<a id="x"></a>`, `<span id="x"></span>` or `[](){#x}`.
ANCHOR = r"(?:<(?:a|span)\s[^<>]*>\s*</(?:a|span)>|\[\]\(#?\)\{[^{}]*\})"
_ATTRIBUTES = r"(?: +\{[^{}]*\})?"


def title_columns(page: Page, section: Block) -> tuple[int, int] | None:
    """Return where a title is in its heading's first line, without the anchors and any attribute list around it.

    Return None unless the heading is written with # or an underline.
    """
    line, start = page.source.lines[section.first], len(margin_of(page, section).first)
    is_underlined = page.heading_stop(section) - section.first > 1
    attributes = _ATTRIBUTES if ATTRIBUTE_LISTS in page.inline_rules else ""
    heading = re.compile(
        rf"(?: *#{{1,6}})?[ \t]*(?:{ANCHOR}[ \t]*)*(?P<title>.*?)(?:[ \t]*{ANCHOR})*"
        rf"{attributes}[ \t]*(?P<closing>(?:{dialect_of(page).closing_hashes})?){attributes}[ \t]*"
    ).fullmatch(line, start)
    if not heading or not (is_underlined or line[start:].lstrip(" ").startswith("#")):
        return None
    # In an underlined heading, a final # is part of the title.
    return heading.start("title"), heading.end("closing" if is_underlined and heading["closing"] else "title")
