"""Add the `data-mdsel` attributes to a conversion's output, and change nothing else.

Most blocks are elements of the tree. Fences and raw HTML are strings in Python-Markdown's stash, a list of finished
HTML. A block's draft (its form during parsing) has either its element or its index in that list, which is its "slot".
"""

import html
import re

from markdown import Markdown

from mdsel_ext.assembling.draft import Draft
from mdsel_ext.model.page import Page
from mdsel_ext.parsing.stash import Stash
from mdsel_ext.selectors.pins import pin_of
from mdsel_ext.text.html import HTML_TAG
from mdsel_ext.upstream import CRITIC_PLACEHOLDER

ATTRIBUTES = re.compile(r' data-mdsel(?:-words|-pin)?="[^"]*"')
_OPENING = re.compile(rf"\s*(?=<[A-Za-z]){HTML_TAG}")
_TAG_NAME = re.compile(r"\s*<[A-Za-z][^\s/>]*(?=[\s/>])")


def annotate(md: Markdown, stash: Stash, page: Page, drafts: list[Draft], headings_only: bool, with_pins: bool) -> None:
    """Add each block's selector, word count and optionally its pin to the block's element or stashed HTML.

    `drafts` has the draft of each of `page.blocks`. A block is skipped if the attributes would change how it renders.
    """
    stashed_html = md.htmlStash.rawHtmlBlocks
    # Go backwards, so that an insertion does not shift the offsets that are still needed.
    for block, draft in zip(reversed(page.blocks), reversed(drafts), strict=True):
        if headings_only and not block.is_section:
            continue
        element, values = draft.element, {"data-mdsel": block.path, "data-mdsel-words": str(block.word_count)}
        if with_pins:
            values["data-mdsel-pin"] = pin_of(page, block)
        if element is not None:
            # pymdownx.critic recognises its block marks only inside a `<p>` without attributes.
            if len(element) or element.tag != "p" or not _only_critic_marks(element.text):
                element.attrib.update(values)
        elif draft.slot is not None and isinstance(original := stashed_html[draft.slot], str):
            is_generated = any(drafts[ancestor.number].generated for ancestor in block.self_and_ancestors())
            offset = _insertion_offset(original, draft.offset, is_generated)
            if offset is not None:
                attributes = "".join(f' {name}="{html.escape(value)}"' for name, value in values.items())
                annotated = "".join((original[:offset], attributes, original[offset:]))
                # The attributes must not change whether Python-Markdown keeps a `<p>` around this HTML.
                if stash.is_block(annotated) == stash.is_block(original):
                    stashed_html[draft.slot] = annotated


def _insertion_offset(markup: str, offset: int, is_generated: bool) -> int | None:
    """Return where to insert attributes into the tag at `offset`, or None if no tag opens there.

    They go after the author's attributes if those end in a quote, so that a hook's pattern for `<div class="x"` still
    matches. Otherwise, and in HTML that an extension generated, they go straight after the tag's name.
    """
    tag = None if is_generated else _OPENING.match(markup, offset)
    if tag and (existing := tag["attributes"].removesuffix("/").rstrip()).endswith(("'", '"')):
        return tag.start("attributes") + len(existing)
    name = _TAG_NAME.match(markup, offset)
    return name.end() if name else None


def _only_critic_marks(text: str | None) -> bool:
    """Return whether the text consists only of the placeholders that `pymdownx.critic` leaves for its tags."""
    return text is not None and text.startswith("\x02") and not CRITIC_PLACEHOLDER.sub("", text)
