"""Render a conversion's result on demand, as the HTML of one block or as a copy of the tree for queries.

In the tree, raw HTML and fences are only placeholders. Their HTML is in a list, the "stash", at an index called a
"slot". A draft is a block's form during parsing. `drafts[block.number].markup` has the elements and placeholders that
the block renders as. `splits` has the drafts of each `<p>` that was split because it contains a fence or raw HTML.
"""

import copy
import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from markdown import Markdown
from markdown.util import HTML_PLACEHOLDER_RE

from mdsel_ext.assembling.draft import Draft
from mdsel_ext.model.block import Block
from mdsel_ext.model.page import Page
from mdsel_ext.parsing.annotate import ATTRIBUTES
from mdsel_ext.parsing.stash import Stash, placeholder
from mdsel_ext.parsing.structure import SplitParagraphs
from mdsel_ext.parsing.tree_builder import TreeBuilder
from mdsel_ext.selectors.elements import describe
from mdsel_ext.text.html import escape, unescape
from mdsel_ext.upstream import PLACEHOLDER

_CopyStep = Iterator["_CopyStep"]


class LiveRendering:
    """A page's rendering that uses the "live" tree, the one that its conversion built, and so needs no second parse."""

    def __init__(
        self, md: Markdown, root: Element, stash: Stash, drafts: list[Draft], splits: SplitParagraphs, page: Page
    ) -> None:
        self._serialize = md.serializer
        self._postprocessors = list(md.postprocessors)
        self._root = root
        self._stash = stash
        self._page = page
        self._drafts = drafts
        self._splits = splits

    def html(self, block: Block) -> str:
        """Return the block's final HTML, without the `data-mdsel` attributes."""
        parts = []
        waiting: list[str | Draft] = [self._drafts[block.number]]
        while waiting:
            draft = waiting.pop()
            if isinstance(draft, str):
                parts.append(escape(draft))
                continue
            parts += [self._piece_html(piece) for piece in draft.markup]
            # A container's element includes its children, but the document, root and sections have no such element.
            if draft.type in ("document", "root") or draft.level:
                # A section's content starts with its title, which the heading's element has already rendered.
                waiting += reversed(draft.content if draft.title is None else draft.content[1:])
        html = self._stash.restore(self._unwrap("\n".join(parts)))
        for postprocessor in self._postprocessors:
            html = postprocessor.run(html)
        return ATTRIBUTES.sub("", html).strip()

    def _piece_html(self, piece: Element | str) -> str:
        """Serialise an element without its tail. A string is returned as it is."""
        if isinstance(piece, str):
            return piece
        alone = copy.copy(piece)
        alone.tail = None
        return self._serialize(alone)

    def _unwrap(self, html: str) -> str:
        """Remove each `<p>` that contains only a placeholder for block-level HTML, as Python-Markdown does."""

        def unwrapped(match: re.Match[str]) -> str:
            return match[1] if self._stash.is_block(self._stash.restore(match[1])) else match[0]

        return re.sub(f"<p>({HTML_PLACEHOLDER_RE.pattern})</p>", unwrapped, html)

    def tree(self) -> Element:
        """Return a copy of the tree in which each block's element has attributes that describe the block."""
        builder = _TreeCopy(self._stash, self._page, self._drafts, self._splits)
        tree = builder.copy(self._root)
        describe(self._page, tree, builder.block_elements)
        return tree


class _TreeCopy:
    """A builder that copies the live tree, and replaces its placeholders with real elements.

    To avoid recursion, each `_copy_...` method is a generator. It yields another generator where it would make a
    recursive call, and `copy` runs them on a stack.
    """

    def __init__(self, stash: Stash, page: Page, drafts: list[Draft], splits: SplitParagraphs) -> None:
        self.block_elements: dict[int, Element] = {}  # the first copied element of each block, by block number
        self._stash = stash
        self._page = page
        self._splits = splits
        self._by_element: dict[Element, list[int]] = {}  # the numbers of the blocks that start with each element
        self._by_placeholder: dict[str, int] = {}  # the number of the block that starts with each placeholder
        # For HTML that an extension generated, the `<div>` from `generated.py` to copy instead, by placeholder.
        self._substitutes: dict[str, Element] = {}
        for number, draft in enumerate(drafts):
            # A tab's markup is its label and then its body. The body is the element that represents the tab.
            first = draft.markup[-1 if draft.type == "block:tab" else 0] if draft.markup else None
            if isinstance(first, str):
                self._by_placeholder[first] = number
            elif first is not None:
                self._by_element.setdefault(first, []).append(number)
                if draft.generated and draft.slot is not None:
                    self._substitutes[placeholder(draft.slot)] = first
        self._top = Element("top")  # a temporary parent for the root's copy
        self._builder = TreeBuilder(self._top)

    def copy(self, root: Element) -> Element:
        """Return the copy of the tree, and fill in `block_elements`."""
        steps = [self._copy_element(root)]
        while steps:
            step = next(steps[-1], None)
            if step is None:
                steps.pop()
            else:
                steps.append(step)
        return self._top[0]

    def _copy_element(self, element: Element) -> _CopyStep:
        """Copy an element and its content, without its tail, into the open element."""
        numbers = self._by_element.get(element)  # One element can occur several times, as a table of contents does.
        number = numbers.pop(0) if numbers else None
        if element in self._splits:
            for piece in (piece for draft in self._splits[element] for piece in draft.markup):
                yield self._copy_text(piece) if isinstance(piece, str) else self._copy_element(piece)
        elif number is not None and self._page.blocks[number].type == "block:code":
            self._add_code(number)
        elif number is None and not len(element) and self._is_stashed_block(element.text):
            yield self._copy_text(element.text or "")  # The element only wraps a placeholder, so leave it out.
        elif isinstance(element.tag, str):  # A comment's tag is a function, and comments are left out.
            attributes = {name: unescape(self._stash.restore(value or "")) for name, value in element.items()}
            self._begin(element.tag, attributes, number)
            yield self._copy_text(element.text or "")
            for child in element:
                yield self._copy_element(child)
                yield self._copy_text(child.tail or "")
            self._builder.end()

    def _is_stashed_block(self, text: str | None) -> bool:
        """Return whether the text is exactly the placeholder of a block."""
        return text in self._by_placeholder or text in self._substitutes

    def _copy_text(self, text: str, raw: bool = False) -> _CopyStep:
        """Copy text and the stashed blocks in it. With `raw`, the text is HTML and is not escaped."""
        done = 0
        for match in PLACEHOLDER.finditer(text):
            if self._is_stashed_block(match[0]):
                self._add_html(text[done : match.start()] if raw else escape(text[done : match.start()]))
                yield self._copy_stashed_block(match[0], int(match[1]))
                done = match.end()
        self._add_html(text[done:] if raw else escape(text[done:]))

    def _copy_stashed_block(self, placeholder_text: str, slot: int) -> _CopyStep:
        """Copy the fence, raw HTML or generated HTML that a placeholder stands for.

        Raw HTML is wrapped in a `<div>`, so that its block has one element. If the HTML is a single element, that
        replaces the `<div>`, unless it already represents the block's first child.
        """
        if placeholder_text in self._substitutes:
            yield self._copy_element(self._substitutes[placeholder_text])
            return
        number = self._by_placeholder[placeholder_text]
        if self._page.blocks[number].type == "block:code":
            self._add_code(number)
            return
        self._begin("div", {}, number)
        yield self._copy_text(self._stash.html(slot).strip(), raw=True)
        self.block_elements[number] = self._builder.end_wrapper(kept=self.block_elements.get(number + 1))

    def _add_code(self, number: int) -> None:
        """Add a code block as plain `<pre><code>`, without highlighting."""
        block = self._page.blocks[number]
        self.block_elements[number] = self._builder.add_code(self._page.text_of(block), block.lang, block.id)

    def _begin(self, tag: str, attributes: dict[str, str], number: int | None) -> None:
        """Open an element, for block `number` if given."""
        element = self._builder.begin(tag, attributes)
        if number is not None:
            self.block_elements[number] = element

    def _add_html(self, html: str) -> None:
        self._builder.add_html(self._stash.restore(html))
