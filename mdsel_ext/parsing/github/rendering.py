"""Rendering a page's tokens on demand, as the HTML of one block or as a tree for queries.

The HTML has the structure that GitHub shows, without its highlighting, its icons and its sanitiser.
"""

from collections.abc import Sequence
from html import escape
from xml.etree.ElementTree import Element, SubElement

from markdown_it.renderer import RendererHTML
from markdown_it.token import Token
from markdown_it.utils import EnvType, OptionsDict

from mdsel_ext.dialects.github.engine import block_parser
from mdsel_ext.model.block import Block
from mdsel_ext.model.page import Page
from mdsel_ext.parsing.tree_builder import TreeBuilder
from mdsel_ext.selectors.elements import describe


class _GitHubRenderer(RendererHTML):
    """The HTML of the tokens that markdown-it-py does not know. A method renders the token type of its name."""

    def alert_open(self, tokens: Sequence[Token], index: int, options: OptionsDict, env: EnvType) -> str:
        kind = tokens[index].info
        return f'<div class="markdown-alert markdown-alert-{kind}">\n{_alert_title(kind)}\n'

    def text_special(self, tokens: Sequence[Token], index: int, options: OptionsDict, env: EnvType) -> str:
        return self.text(tokens, index, options, env)

    def footnote_ref(self, tokens: Sequence[Token], index: int, options: OptionsDict, env: EnvType) -> str:
        label = tokens[index].content
        number = env["numbers"].setdefault(label, len(env["numbers"]) + 1)
        return f'<sup><a class="footnote-ref" href="#fn-{escape(label)}">{number}</a></sup>'

    def footnote_reference_open(self, tokens: Sequence[Token], index: int, options: OptionsDict, env: EnvType) -> str:
        return f'<li id="fn-{escape(tokens[index].meta["label"].lower())}">\n'

    def footnote_reference_close(self, tokens: Sequence[Token], index: int, options: OptionsDict, env: EnvType) -> str:
        return "</li>\n"


def _alert_title(kind: str) -> str:
    return f'<p class="markdown-alert-title">{kind.capitalize()}</p>'


def _prepare(inline: Token) -> list[Token]:
    """Return an inline token's children as they are rendered: after any checkbox, and with plain descriptions."""
    children = inline.children or []
    for image in (child for child in children if child.type == "image"):
        for piece in image.children or ():
            piece.type = "text" if piece.type in ("text_special", "code_inline") else piece.type
    checked = ' checked=""' if inline.info == "done" else ""
    checkbox = Token("html_inline", "", 0, content=f'<input type="checkbox" disabled=""{checked} /> ')
    return [checkbox, *children] if inline.info else children


class TokenRendering:
    """A page's rendering. `spans` has each block's range of tokens. For a section, that is only its heading."""

    def __init__(self, tokens: Sequence[Token], spans: Sequence[range | None], page: Page) -> None:
        self._tokens, self._spans, self._page = tokens, spans, page
        renderer, options, env = _GitHubRenderer(), block_parser().options, {"numbers": dict[str, int]()}
        self._pieces = []  # The HTML of each token.
        for index, token in enumerate(tokens):
            if token.type == "inline":
                self._pieces.append(renderer.renderInline(_prepare(token), options, env))
            else:
                self._pieces.append(renderer.rules.get(token.type, renderer.renderToken)(tokens, index, options, env))
        # A footnote is shown at the end of the page, and not in the container that it is written in.
        self._footnote_ends = {span.start: span.stop for span in map(self._span, page.blocks_of("block:footnote"))}

    def _span(self, block: Block) -> range:
        return self._spans[block.number] or range(0)

    def _token_range(self, block: Block) -> range:
        """Return the tokens of a block with all its content, except that of footnotes."""
        if block.type.startswith("block"):
            return self._span(block)
        if block.parent is None:
            return range(len(self._tokens))
        start = stop = self._span(block).start
        level = self._tokens[start].level
        for stop in range(start, len(self._tokens) + 1):
            token = self._tokens[stop] if stop < len(self._tokens) else None
            if token is None or token.level < level or (token.map and token.map[0] > block.last):
                break
        return range(start, stop)

    def html(self, block: Block) -> str:
        pieces, indexes = [], self._token_range(block)
        index = indexes.start
        while index < indexes.stop:
            is_skipped = index in self._footnote_ends and (index > indexes.start or block.type != "block:footnote")
            pieces.append("" if is_skipped else self._pieces[index])
            index = self._footnote_ends[index] if is_skipped else index + 1
        if block.parent is None and self._footnote_ends:
            notes = (f"{self.html(note)}\n" for note in self._page.blocks_of("block:footnote"))
            pieces += ['<div class="footnote">\n<ol>\n', *notes, "</ol>\n</div>"]
        return "".join(pieces).strip()

    def tree(self) -> Element:
        """Return a tree in which each block's element has attributes that describe the block."""
        page, tree = self._page, Element("div")
        starting = {span.start: number for number, span in enumerate(self._spans) if span}
        elements: dict[int, Element] = {}
        self._build(TreeBuilder(tree), range(len(self._tokens)), starting, elements)
        if self._footnote_ends:
            notes = TreeBuilder(SubElement(SubElement(tree, "div", {"class": "footnote"}), "ol"))
            for note in page.blocks_of("block:footnote"):
                self._build(notes, self._span(note), starting, elements, is_footnote=True)
        describe(page, tree, elements)
        return tree

    def _build(
        self,
        builder: TreeBuilder,
        indexes: range,
        starting: dict[int, int],
        elements: dict[int, Element],
        is_footnote: bool = False,
    ) -> None:
        """Add some tokens to a tree. `starting` has the block that starts at each, and `elements` gets its element."""
        skipped_to = 0
        for index in indexes:
            token, number = self._tokens[index], starting.get(index)
            if index in self._footnote_ends and not (is_footnote and index == indexes.start):
                skipped_to = max(skipped_to, self._footnote_ends[index])
            if index < skipped_to or token.hidden:
                continue
            if token.nesting < 0:
                builder.end()
            elif number is not None and self._page.blocks[number].type == "block:code":
                block = self._page.blocks[number]
                elements[number] = builder.add_code(self._page.text_of(block), block.lang, block.id)
            elif number is not None and token.type == "html_block":
                builder.begin("div", {})
                builder.add_html(token.content.strip())
                elements[number] = builder.end_wrapper()
            elif token.type == "inline":
                builder.add_html(self._pieces[index])
            else:
                element = builder.begin_tag(self._pieces[index])
                if number is not None:
                    elements[number] = element
                if token.type == "alert_open":
                    builder.add_html(_alert_title(token.info))
                elif token.nesting == 0:
                    builder.end()
