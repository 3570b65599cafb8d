"""Reading the visible text, the anchors and the links of inline Markdown and of raw HTML.

A draft is a block under construction. Its `anchors` collect the ids that are found in its text.
"""

import html
import re
from collections import defaultdict
from typing import Any, NamedTuple

from markdown_it.common.html_blocks import block_names
from markdown_it.token import Token

from mdsel_ext import limits
from mdsel_ext.assembling.draft import Draft
from mdsel_ext.dialects.github import engine
from mdsel_ext.dialects.github.anchors import UniqueAnchors
from mdsel_ext.text.html import (
    BREAK,
    HTML_TAG,
    anchors_of,
    collapsed,
    kind_of_link,
    unescape,
    urls_in_tags,
    without_invisible,
)
from mdsel_ext.text.urls import MARKDOWN

_TAG = re.compile(HTML_TAG)
# GitHub shows these tags as text.
_DISALLOWED = re.compile(r"(?i)<(?=/?(?:title|textarea|style|xmp|iframe|noembed|noframes|script|plaintext)[\s/>])")
_HEADING = re.compile(r"(?is)<(h[1-6])(?:\s[^<>]*)?>((?:(?!</?h[1-6]).)*)")
_GAPS = {"br": BREAK, "pre": " ", **dict.fromkeys(block_names, " ")}


class FoundLink(NamedTuple):
    """The fields of a `RenderedLink` but its block, which has no number yet."""

    kind: str
    url: str
    syntax: str


class ContentReader:
    """The reader of one page's text, which must be read in source order. `env` is that of the block parser."""

    def __init__(self, env: dict[str, Any]) -> None:
        self.links: dict[Draft, list[FoundLink]] = defaultdict(list)
        self.heading_anchors = UniqueAnchors()
        self._env = env

    def of_inline(self, token: Token, draft: Draft) -> str:
        """Parse a token's inline Markdown into its children, and return its text before whitespace is collapsed."""
        if not engine.END_OF_TEXT.search(token.content):
            token.children = [Token("text", "", 0, content=token.content)]
            return token.content
        token.children = engine.inline_tokens(engine.inline_parser(), token.content, self._env)
        pieces, links, has_html = [], [], False
        for child in token.children:
            type = child.type
            if type in ("text", "code_inline", "text_special"):
                pieces.append(child.content)
            elif type in ("softbreak", "hardbreak"):
                pieces.append("\n" if type == "softbreak" else BREAK)
            elif type == "link_open":
                links.append(FoundLink("link", str(child.attrs["href"]), MARKDOWN))
            elif type == "image":
                links.append(FoundLink("image", str(child.attrs["src"]), MARKDOWN))
            elif type == "html_inline":
                pieces.append(self._of_html(child, draft))
                has_html = True
        if has_html:
            self._add_heading_anchors("".join(_as_html(child) for child in token.children), draft)
        if len(links) > limits.LINKS_IN_A_PARAGRAPH:
            raise limits.too_many_links()
        if links:
            self.links[draft] += links
        return "".join(pieces)

    def of_html_block(self, token: Token, draft: Draft) -> str:
        """Return the text of a block of raw HTML. Its headings get anchors as those in Markdown do."""
        text = self._of_html(token, draft)
        markup = without_invisible(token.content)
        first_tag = _TAG.match(markup.lstrip())
        draft.id = next(anchors_of(first_tag), None) if first_tag else None
        self._add_heading_anchors(markup, draft)
        return collapsed(text)

    def _add_heading_anchors(self, markup: str, draft: Draft) -> None:
        for heading in _HEADING.finditer(markup):
            draft.anchors.append(self.heading_anchors.add(unescape(_TAG.sub("", heading[2]))))

    def _of_html(self, token: Token, draft: Draft) -> str:
        def replace(tag: re.Match[str]) -> str:
            draft.anchors += anchors_of(tag)
            return _GAPS.get(tag["name"].lower(), "")

        markup = token.content = _DISALLOWED.sub("&lt;", token.content)
        for tag, attribute, (start, end) in urls_in_tags(markup):
            url = unescape(markup[start:end]).strip()
            self.links[draft].append(FoundLink(kind_of_link(tag["name"], attribute), url, attribute))
        return unescape(_TAG.sub(replace, without_invisible(markup)))


def _as_html(token: Token) -> str:
    """Return an inline token's raw HTML, or else its text as HTML."""
    return token.content if token.type == "html_inline" else "" if token.type == "image" else html.escape(token.content)
