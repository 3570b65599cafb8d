"""Finding the raw HTML elements that are open around Markdown blocks.

On GitHub, a block of HTML ends at a blank line. So `<details>`, the Markdown in it and `</details>` are separate
blocks, and only the browser nests them.
"""

import re

from mdsel_ext.dialects.interface import PAGE_END
from mdsel_ext.model.page import Page
from mdsel_ext.text.html import without_invisible

_WRAPPER = re.compile(r"(?i)<(/?)(details|div|table|blockquote|dl|ol|ul)(?=[\s>]|$)")


def open_elements(page: Page) -> dict[int, tuple[str, ...]]:
    """Return the names of the elements that are open where each block starts, for the blocks that have any."""
    found: dict[int, tuple[str, ...]] = {}
    names: tuple[str, ...] = ()
    for block in page.blocks if "block:html" in page.numbers else ():
        if names and block.type != "block:footnote":
            found[block.number] = names
        markup = without_invisible(page.markdown_of(block)) if block.type == "block:html" else ""
        for is_closing, name in _WRAPPER.findall(markup.lower()):
            if not is_closing:
                names = (*names[-20:], name)
            elif name in names:
                names = names[: len(names) - 1 - names[::-1].index(name)]
    return found | ({PAGE_END: names} if names else {})
