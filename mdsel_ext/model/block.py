"""One node of a page."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

BLOCK_TYPES = (
    *("paragraph", "list", "item", "table", "blockquote", "code", "admonition", "tab", "definition", "footnote"),
    *("math", "html", "other"),
)
PART_TYPES = ("row", "cell", "link", "image")

# A line's index in the source, and an offset in that line.
Place = tuple[int, int]

# The kinds of name that `#name` matches, strongest first.
GIVEN_ID, SLUG, OTHER_ID, ALIAS = range(4)


def heading_level(type: str) -> int:
    """From 1 to 6 for the type of a section, and 0 for any other."""
    return int(type[-1]) if type.startswith("heading:") else 0


class _BlockFields(NamedTuple):
    number: int  # its place in `Page.blocks`
    parent: Any
    type: str
    stop: int  # its descendants are the blocks up to this number
    names: Sequence[tuple[int, str]] = ()  # each with its kind
    path: str = ""  # the stable selector, without the namespace
    text_start: int = 0  # offsets into `Page.text`
    text_end: int = 0
    word_count: int = 0
    title: str | None = None
    id: str | None = None
    lang: str | None = None
    kind: str | None = None
    first: int = 0  # indexes into the source's lines
    last: int = -1
    lines: tuple[int, int] = (1, 1)  # line numbers in the file
    placed: bool = True  # False if its source was not found, and it has its parent's span
    margin: str = ""  # what it puts to the left of its content
    fenced: bool = False
    rows: Sequence[Sequence[str]] | None = None


class Block(_BlockFields):
    """Two blocks are equal only if they are the same one."""

    parent: "Block | None"

    __slots__ = ()
    __eq__, __ne__, __hash__ = object.__eq__, object.__ne__, object.__hash__

    @property
    def is_section(self) -> bool:
        return self.type.startswith("heading")

    @property
    def aliases(self) -> list[str]:
        return [name for rank, name in self.names if rank == ALIAS]

    def lineage(self) -> Iterator["Block"]:
        """This block, then its ancestors up to the document."""
        block: Block | None = self
        while block:
            yield block
            block = block.parent

    def footnote_start(self) -> int | None:
        """The first line of the footnote that it is, or is in."""
        return next((block.first for block in self.lineage() if block.type == "block:footnote"), None)

    def breadcrumb(self) -> list[str]:
        return [block.title for block in self.lineage() if block.title and block.parent][::-1]

    def margins(self) -> list[tuple[str, int]]:
        """Those of the containers around it."""
        return [(block.margin, block.first) for block in self.lineage() if block.margin and block is not self][::-1]


class SectionBody(Block):
    """A section less its heading. It has the section's number, selector and pin."""

    __slots__ = ()


class PartContent(NamedTuple):
    markdown: str
    text: str
    start: Place
    end: Place
    url: str | None = None


class Part(Block):
    """A node that is smaller than a block. It has the number of the block that holds it, and no blocks inside."""

    content: PartContent
    ordinal: int  # its place among the page's parts of its type

    def with_content(self, content: PartContent, ordinal: int) -> "Part":
        self.content, self.ordinal = content, ordinal
        return self


def order_of(node: Block) -> tuple[int, Place]:
    return node.number, node.content.start if isinstance(node, Part) else (-1, 0)


# The fields that are left once `link_blocks` can work out the others.
OWN_FIELDS: tuple[str, ...] = Block._fields[2:]


def link_blocks(rows: Iterable[Sequence[Any]]) -> tuple[Block, ...]:
    """Blocks from the values of their OWN_FIELDS, in tree order."""
    blocks: list[Block] = []
    parent: Block | None = None
    for number, row in enumerate(rows):
        while parent and parent.stop <= number:
            parent = parent.parent
        parent = Block(number, parent, *row)
        blocks.append(parent)
    return tuple(blocks)
