"""Render a page whose tree was not kept, using a second parse of its source."""

from collections import defaultdict
from xml.etree.ElementTree import Element

from mdsel_ext.errors import MdselError
from mdsel_ext.model.block import Block
from mdsel_ext.model.page import Page
from mdsel_ext.selectors.elements import describe


class ReparsedRendering:
    """A page's rendering that is taken from a second parse.

    An extension may behave differently the second time, so a block is rendered only if both parses have it.
    """

    def __init__(self, page: Page, second: Page) -> None:
        self._page = page
        self._second = second
        reparsed = _by_position(second)
        # Blocks at the same position are paired in order, but only if both parses have equally many there.
        self._counterparts = {
            block: counterpart
            for position, blocks in _by_position(page).items()
            if len(blocks) == len(reparsed[position])
            for block, counterpart in zip(blocks, reparsed[position], strict=True)
        }

    def html(self, block: Block) -> str:
        self._require([block, *self._page.descendants(block)])
        return self._second.rendering.html(self._counterparts[block])

    def tree(self) -> Element:
        self._require(list(self._page.blocks))
        if [self._counterparts[block] for block in self._page.blocks] != list(self._second.blocks):
            raise self._mismatch_error(self._page.blocks[0])
        tree = self._second.rendering.tree()
        pairs = self._counterparts.items()
        if any(block.id != other.id or len(block.names) != len(other.names) for block, other in pairs):
            self._describe_again(tree)
        return tree

    def _describe_again(self, tree: Element) -> None:
        """Describe the tree's blocks as the page has them. A deployed page has ids that are not in its Markdown."""
        numbers = {block.path: block.number for block in self._second.blocks}
        elements = {numbers[path]: element for element in tree.iter() if (path := element.get("data-mdsel")) in numbers}
        for element in elements.values():
            element.attrib.pop("data-mdsel-id", None)
        describe(self._page, tree, elements)

    def _require(self, blocks: list[Block]) -> None:
        """Raise an error unless the second parse has a counterpart for each block."""
        for block in blocks:
            if block not in self._counterparts:
                raise self._mismatch_error(block)

    def _mismatch_error(self, block: Block) -> MdselError:
        selector = self._page.selector_of(block)
        problem = (
            f"{selector} cannot be rendered as HTML. That needs another parse of the page, "
            "and the extensions parsed it differently a second time."
        )
        return MdselError("CONVERSION_FAILED", f"{problem} Use its Markdown or text instead.", selector=selector)


def _by_position(page: Page) -> dict[tuple[str, int, int], list[Block]]:
    """Group the page's blocks by type, first line and number of descendants.

    A snapshot omits unused definitions. That can move any block's last line, and the first line of the document or
    root, so those lines are not compared.
    """
    positions = defaultdict(list)
    for block in page.blocks:
        first = 0 if block.type in ("document", "root") else block.first
        positions[block.type, first, block.stop - block.number].append(block)
    return positions
