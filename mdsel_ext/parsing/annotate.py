"""Putting `data-mdsel` and `data-mdsel-words` on the live tree and the stashed HTML, and changing nothing else."""

from __future__ import annotations

import html
import re

from markdown import Markdown

from mdsel_ext.assembling.draft import Draft
from mdsel_ext.model.page import Page
from mdsel_ext.parsing.stash import Stash
from mdsel_ext.upstream import CRITIC_PLACEHOLDER

ATTRIBUTES = re.compile(r' data-mdsel(?:-words)?="[^"]*"')
_TAG_NAME = re.compile(r"\s*<[A-Za-z][^\s/>]*(?=[\s/>])")


def annotate(md: Markdown, stash: Stash, page: Page, drafts: list[Draft], headings_only: bool) -> None:
    slots = md.htmlStash.rawHtmlBlocks
    # Backwards, so that an insertion leaves the offsets before it alone.
    for block, draft in zip(reversed(page.blocks), reversed(drafts), strict=True):
        if headings_only and not block.is_section:
            continue
        element = draft.element
        if element is not None:
            # Critic finds its block marks by a bare `<p>` around them.
            if len(element) or element.tag != "p" or not _only_critic_marks(element.text):
                element.set("data-mdsel", block.path)
                element.set("data-mdsel-words", str(block.word_count))
        elif draft.slot is not None and isinstance(before := slots[draft.slot], str):
            tag = _TAG_NAME.match(before, draft.offset)
            if tag:
                attributes = f' data-mdsel="{html.escape(block.path)}" data-mdsel-words="{block.word_count}"'
                after = "".join((before[: tag.end()], attributes, before[tag.end() :]))
                if stash.is_block(after) == stash.is_block(before):
                    slots[draft.slot] = after


def _only_critic_marks(text: str | None) -> bool:
    return text is not None and text.startswith("\x02") and not CRITIC_PLACEHOLDER.sub("", text)
