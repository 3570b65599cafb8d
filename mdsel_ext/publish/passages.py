"""Splitting a page into passages, which are the pieces that are looked for in its built HTML."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from mdsel_ext.model.block import Block
from mdsel_ext.model.page import Page, RenderedLink
from mdsel_ext.parts.links import links_of
from mdsel_ext.text.words import squeezed

_CONTAINER_TYPES = tuple(
    f"block:{name}" for name in ("list", "item", "footnote", "blockquote", "admonition", "tab", "definition")
)


@dataclass(eq=False, slots=True)
class Passage:
    """A piece of a block's own text, as opposed to its children's, and its position in the HTML.

    A block that has links or images but no text of its own has one passage, whose text is empty.
    """

    block: Block
    text: str
    key: str  # The text without whitespace.
    runs: range | None = None  # The runs of the HTML that show this passage, or None if there are none.
    is_reworded: bool = False  # Whether those runs have another key.

    @property
    def is_heading(self) -> bool:
        return self.block.is_section and self.text == self.block.title


def passages_of(page: Page) -> list[Passage]:
    """Return the page's passages in order. A block whose source lines are unknown has none."""
    passages = []
    stack: list[Block | Passage] = [page.blocks[0]]
    while stack:
        item = stack.pop()
        if isinstance(item, Passage):
            passages.append(item)
        elif item.placed:
            stack += reversed(list(_passages_and_children(page, item)))
    return passages


def _passages_and_children(page: Page, block: Block) -> Iterator[Block | Passage]:
    """Yield a block's own passages and its children, in order."""
    if block.number in page.derived(urls_by_block) and not page.own_text(block):
        yield Passage(block, "", "")
    start = block.text_start
    for child in (*page.children(block), None):  # The final None stands for the end of the block.
        own_text = page.text[start : child.text_start if child else block.text_end]
        for text in [own_text] if block.type == "block:code" else own_text.strip().split("\n\n"):
            if key := squeezed(text):
                yield Passage(block, text, key)
        if child:
            yield child
            start = max(start, child.text_end)


def urls_by_block(page: Page) -> dict[int, list[RenderedLink]]:
    """Return the links and images that are directly in each block, in order, by the block's number."""
    links = list(page.rendered_links or ())
    if page.has_generated_content:
        # The parser knows only which directive made a link, and has links that the generated Markdown leaves out.
        generated = {block.number for block in page.blocks if is_generated(page, block)}
        links = [link for link in links if link.block not in generated]
        located = (link for link in links_of(page) if link.block.number in generated)
        links += [RenderedLink(link.block.number, link.kind, link.url, link.syntax) for link in located]
    by_block = defaultdict(list)
    for link in links:
        if page.blocks[link.block].type != "block:code" and link.url:
            by_block[link.block].append(link)
    return dict(by_block)


def footnote_labels(page: Page) -> set[str]:
    return {definition.label for definition in page.definitions if definition.kind == "footnote"}


def is_generated(page: Page, block: Block) -> bool:
    """Return whether a block's Markdown was made from the HTML of a directive."""
    if not page.has_generated_content or block.last < block.first or not block.type.startswith(("block:html", "head")):
        return False
    return (block.lines[0], page.source.lines[block.first]) not in page.derived(_written_lines)


def _written_lines(page: Page) -> set[tuple[int, str]]:
    source = page.source_before_generation or page.source
    return set(zip(source.origins, source.lines, strict=True))


def containers_of(block: Block) -> list[Block]:
    """Return the blocks that correspond to `HtmlElement.containers` for a block's own text, outermost first."""
    return [outer for outer in block.self_and_ancestors() if outer.type in _CONTAINER_TYPES][::-1]


def depth_of(block: Block) -> int:
    """Return the number of containers around a block."""
    return len(containers_of(block.parent)) if block.parent else 0
