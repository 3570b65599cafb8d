"""Comparing the two readings of a file that may be meant for GitHub, although it was parsed with Python-Markdown.

That is a file outside any docs folder, which uses no syntax that only Python-Markdown has. The comparison is made when
the file is parsed, and is cached with it. A lookup loads GitHub's reading only if its own result may differ.
"""

import re
from bisect import bisect_left, bisect_right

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


def compared(page: Page, on_github: Page) -> Page:
    """Return a page with the lines and the names at which GitHub's reading differs from it."""
    ours, theirs = ({_essence(one, block) for block in one.blocks[1:]} for one in (page, on_github))
    lines = sorted({line for line, *_ in ours ^ theirs})

    def places(one: Page, name: str) -> list[tuple[int, int]]:
        return [(one.blocks[n].lines[0], one.blocks[n].lines[1]) for rank in one.named.get(name, ()) for n in rank]

    def differs(name: str) -> bool:
        found = places(page, name)
        has_other_blocks = any(bisect_left(lines, first) < bisect_right(lines, last) for first, last in found)
        return has_other_blocks or found != places(on_github, name)

    names = sorted(filter(differs, {*page.named, *on_github.named}))
    return page._replace(differs_on_github=lines, names_on_github=names)


def _essence(page: Page, block: Block) -> tuple[int, int, str, str, str | None, str | None]:
    last = 0 if block.is_section else block.lines[1]  # Where a section ends follows from the other blocks.
    return block.lines[0], last, block.path, one_line(page.own_text(block)), block.lang, block.kind
