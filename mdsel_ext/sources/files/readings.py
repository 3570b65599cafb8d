"""Comparing the two readings of a file that may be meant for GitHub, although it was parsed with Python-Markdown.

That is a file outside any docs folder, which uses no syntax that only Python-Markdown has. The comparison is made when
the file is parsed, and is cached with it, so a lookup does not pay for it.
"""

import re

from mdsel_ext.model.block import Block
from mdsel_ext.model.page import Page
from mdsel_ext.text.words import one_line

_OWN_LINE = re.compile(
    r"""[> \t]*(?:(?:!!!|\?\?\?\+?|/{3,}|:::) +\w|===[+!]* +["']|;*-+8<-|;*--mdsel--|\*\[[^\]]+\] ?:|\[TOC\]\s*$)"""
)
# The attribute `markdown` in a tag, or an attribute list such as `{#id}`, `{: .class }` or `{ width=50 }`.
_OWN_INLINE = re.compile(r"<\w[^<>]*\smarkdown(?=[\s=>])|(?<![{$])\{(?:: |:? *[#.][\w-]+[^{}]*\})|[)\]]\{:? *\w+=")
_CODE_SPAN = re.compile(r"(?<!`)(`++).+?(?<!`)\1(?!`)")


def has_own_syntax(page: Page) -> bool:
    """Return whether a page uses syntax that Python-Markdown has and GitHub lacks, such as `!!! note` or `{#id}`."""
    if page.source.includes or page.source.embeds or "block:definition" in page.numbers:
        return True
    verbatim = page.verbatim_line_types
    for index, line in enumerate(page.source.lines):
        if verbatim.get(index, "block:table") == "block:table":
            may_be_inline = "{" in line or "markdown" in line
            if _OWN_LINE.match(line) or (may_be_inline and _OWN_INLINE.search(_CODE_SPAN.sub("", line))):
                return True
    return False


def differing_lines(page: Page, on_github: Page) -> list[int]:
    """Return the number of each line of the file at which a block starts that only one of the readings has."""
    ours, theirs = ({_essence(one, block) for block in one.blocks[1:]} for one in (page, on_github))
    return sorted({line for line, *_ in ours ^ theirs})


def _essence(page: Page, block: Block) -> tuple[int, int, str, str, str | None, str | None]:
    last = 0 if block.is_section else block.lines[1]  # Where a section ends follows from the other blocks.
    return block.lines[0], last, block.path, one_line(page.own_text(block)), block.lang, block.kind
