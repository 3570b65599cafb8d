"""Turning markdown-it-py's block tokens into drafts, which are blocks under construction.

Each token that opens a block has a `map` of its lines. A margin is what a container puts before its content's lines.
"""

import re
from collections.abc import Sequence
from typing import Any

from markdown_it.token import Token

from mdsel_ext import limits
from mdsel_ext.assembling.code import language_of_html, read_fence_header
from mdsel_ext.assembling.draft import Draft
from mdsel_ext.assembling.sections import PageLines
from mdsel_ext.model.page import Page
from mdsel_ext.parsing.github.content import ContentReader
from mdsel_ext.text.columns import FOOTNOTE_MARK, QUOTE_MARK, TAB, item_margin, strip_measured
from mdsel_ext.text.html import HTML_TAG, RAW_CODE, collapsed, unescape
from mdsel_ext.text.margins import Margins

_CONTAINERS = {
    "bullet_list_open": "block:list",
    "ordered_list_open": "block:list",
    "list_item_open": "block:item",
    "blockquote_open": "block:blockquote",
    "footnote_reference_open": "block:footnote",
}
_ALERT = re.compile(r"(?i)\[!(note|tip|important|warning|caution)\][ \t]*(?:\n[ \t]*|\Z)")
_CHECKBOX = re.compile(r"\[([ xX])\](?:\s+|\Z)")
_DISPLAY_MATH = re.compile(r"(?s)\$\$(?:(?!\$\$).)+\$\$")


def lines_of(token: Token) -> tuple[int, int]:
    """Return the indexes of a block token's first and last line."""
    assert token.map, "Every token that starts a block has lines."
    return token.map[0], token.map[1] - 1


class TokenDrafts:
    """The drafts of one page, all inside `document`. The constructor reads all the tokens.

    `spans` has the range of tokens that each draft renders as. The tokens are changed where GitHub changes its HTML
    after parsing: for alerts, checkboxes, display maths and the anchors of headings.
    """

    def __init__(self, page: Page, tokens: Sequence[Token], env: dict[str, Any]) -> None:
        self.document = Draft("document")
        self.spans: dict[Draft, range] = {}
        self.unclosed_fences: list[int] = []  # The index of each one's first line.
        self.content = ContentReader(env)
        self._source_lines, self._lines = page.source.lines, PageLines(page)
        self._tokens, self._position = tokens, 0
        self._footnotes: list[Draft] = []
        first, last = self._lines.span_document(self.document)
        self._read_children(self.document, last, (), depth=0)
        self._lines.add_root(self.document, first, last)
        self.document.content += sorted(self._footnotes, key=lambda note: note.first or 0)

    def _read_children(self, parent: Draft, last: int, margins: Margins, depth: int) -> None:
        """Read the tokens up to the end of a container. `margins` include its own."""
        tokens, has_headings = self._tokens, False
        while self._position < len(tokens) and tokens[self._position].nesting >= 0:
            start, token = self._position, tokens[self._position]
            self._position += 1
            if token.type == "definition":
                token.hidden = True
                continue
            first, token_last = lines_of(token)
            draft = Draft("block:other", first=first, last=token_last, margins=margins)
            if token.type in _CONTAINERS:
                self._read_container(draft, token, depth)
            elif token.type == "paragraph_open":
                self._read_paragraph(draft, token, parent)
            else:
                self._read_leaf(draft, token, margins)
            if draft.type == "block:footnote":
                self._footnotes.append(draft)
            elif token.hidden:  # In a list without blank lines, an item has its text itself.
                parent.content += draft.content
            else:
                parent.content.append(draft)
            self.spans[draft] = range(start, self._position)
            has_headings = has_headings or draft.level > 0
        if has_headings:
            self._lines.gather_sections(parent, last, margins)

    def _inner_line(self, draft: Draft) -> str:
        """Return a draft's first line without tabs, and without the margins of its containers."""
        index = draft.first or 0
        return strip_measured(self._source_lines[index].expandtabs(TAB), index, draft.margins)

    def _own_indent(self, draft: Draft) -> int:
        """Return how much further a block is indented than its containers require. Outside any, that stays."""
        line = self._inner_line(draft) if draft.margins else ""
        return len(line) - len(line.lstrip(" "))

    def _read_container(self, draft: Draft, token: Token, depth: int) -> None:
        first, last = lines_of(token)
        draft.type, draft.last = _CONTAINERS[token.type], self._lines.trim(first, last, draft.margins)
        draft.indent = self._own_indent(draft)
        if draft.type == "block:item":
            draft.margin = item_margin(self._inner_line(draft))
        elif draft.type == "block:footnote":  # It becomes a child of the document, whichever container it is in.
            outer_width = len(self._source_lines[first].expandtabs(TAB)) - len(self._inner_line(draft))
            draft.margin, draft.margins, draft.indent = f"{FOOTNOTE_MARK}{outer_width + TAB}", (), 0
        elif draft.type == "block:blockquote":
            draft.margin = QUOTE_MARK
            if depth == 0:  # GitHub shows no alert inside another block.
                self._read_alert_marker(draft, token)
        depth += bool(draft.margin)
        if depth > limits.NESTING:
            raise limits.too_deep()
        margins = (*draft.margins, (draft.margin, first)) if draft.margin else draft.margins
        self._read_children(draft, draft.last, margins, depth)
        if draft.type == "block:list":
            draft.indent = min(item.indent for item in draft.children())
        elif draft.type == "block:admonition":
            self._tokens[self._position].tag = "div"
        self._position += 1

    def _read_alert_marker(self, draft: Draft, token: Token) -> None:
        """Make a quote an admonition if its first line is only a marker such as `[!NOTE]`, and content follows."""
        opening, inline, closing, following = (*self._tokens[self._position : self._position + 4], *[token] * 4)[:4]
        marker = _ALERT.match(inline.content) if opening.type == "paragraph_open" else None
        if not (marker and lines_of(opening)[0] == draft.first):
            return
        inline.content, is_alone = inline.content[marker.end() :], marker.end() == len(inline.content)
        if is_alone and following.nesting < 0:
            inline.content = marker[0]
            return
        draft.type, draft.kind, draft.title = "block:admonition", marker[1].lower(), marker[1].capitalize()
        draft.content = [draft.title]
        token.type, token.tag, token.info = "alert_open", "div", draft.kind
        first, last = lines_of(opening)
        opening.map = [first + 1, last + 1]
        if is_alone:
            opening.hidden = closing.hidden = True
            self._position += 3

    def _read_paragraph(self, draft: Draft, token: Token, parent: Draft) -> None:
        inline, closing = self._tokens[self._position : self._position + 2]
        self._position += 2
        is_first_in_item = parent.type == "block:item" and draft.first == parent.first
        if is_first_in_item and (checkbox := _CHECKBOX.match(inline.content)):
            inline.content, inline.info = inline.content[checkbox.end() :], "todo" if checkbox[1] == " " else "done"
        elif _DISPLAY_MATH.fullmatch(inline.content):
            draft.type, draft.content = "block:math", [" ".join(inline.content.split())]
            draft.indent = self._own_indent(draft)
            inline.children = [Token("text", "", 0, content=inline.content)]
            token.hidden = closing.hidden = False
            token.attrSet("class", "math")
            return
        draft.type = "block:paragraph"
        draft.indent = 0 if token.hidden else self._own_indent(draft)
        draft.content = [collapsed(self.content.of_inline(inline, parent if token.hidden else draft))]

    def _read_leaf(self, draft: Draft, token: Token, margins: Margins) -> None:
        first, last = lines_of(token)
        if token.type == "heading_open":
            text = self.content.of_inline(self._tokens[self._position], draft)
            self._position += 2
            draft.type, draft.level, draft.heading_lines = f"heading:{token.tag}", int(token.tag[1]), last - first + 1
            draft.title = " ".join(collapsed(text).split())
            draft.content = [draft.title]
            draft.id, draft.id_is_given = self.content.heading_anchors.add(text) or None, False
            token.attrs = {"id": draft.id} if draft.id else {}
        elif token.type == "table_open":
            self._read_table(draft)
        elif token.type in ("fence", "code_block"):
            draft.type, draft.content = "block:code", [token.content.removesuffix("\n")]
            if token.type == "fence":
                draft.fenced, draft.indent = True, self._own_indent(draft)
                read_fence_header(draft, token.markup + token.info)
                if len(token.content.split("\n")) > last - first:  # Every line after the first is code.
                    self.unclosed_fences.append(first)
                    draft.last = self._lines.trim(first, last, margins)
        elif token.type == "html_block":
            draft.type, draft.from_html, draft.last = "block:html", True, self._lines.trim(first, last, margins)
            draft.content = [self.content.of_html_block(token, draft)]
            if code := RAW_CODE.fullmatch(token.content):
                draft.type, draft.lang = "block:code", language_of_html(code[1])
                draft.content = [unescape(re.sub(HTML_TAG, "", token.content)).strip("\n")]
        else:
            draft.indent = self._own_indent(draft)

    def _read_table(self, draft: Draft) -> None:
        rows: list[list[str]] = []
        while (token := self._tokens[self._position]).type != "table_close":
            self._position += 1
            if token.type == "tr_open":
                rows.append([])
            elif token.type == "inline":
                rows[-1].append(collapsed(self.content.of_inline(token, draft)))
        self._position += 1
        draft.type, draft.rows, draft.indent = "block:table", rows, self._own_indent(draft)
        draft.content = ["\n".join(map("\t".join, rows)).strip()]
