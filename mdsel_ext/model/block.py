"""The nodes of a page: blocks, and the smaller "parts" inside them, which are rows, cells, links and images.

A "margin" is what a container puts to the left of its lines, such as a blockquote's `> ` or a tab's indentation.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

BLOCK_TYPES = (
    *("paragraph", "list", "item", "table", "blockquote", "code", "admonition", "tab", "definition", "footnote"),
    *("math", "html", "other"),
)
PART_TYPES = ("row", "cell", "link", "image")

# A position in a page: an index into `Source.lines`, and a character offset in that line.
Place = tuple[int, int]

# The ranks of the names that `#name` matches, strongest first: an id that the author wrote, the slug of a heading's
# title, any other id in the HTML, and an alias (an anchor at a heading, or an entry of `aliases` in the front matter).
EXPLICIT_ID, SLUG, OTHER_ID, ALIAS = range(4)


def heading_level(type: str) -> int:
    """Return the level, from 1 to 6, of a section's type such as `heading:h2`. Return 0 for any other type."""
    return int(type[-1]) if type.startswith("heading:") else 0


class _BlockFields(NamedTuple):
    """The fields of `Block`. Snapshots store their names, so they must not be renamed."""

    # The position in the tree. A block's descendants are `page.blocks[number + 1 : stop]`.
    number: int  # The block's index in `Page.blocks`. The document is 0.
    parent: Any  # The enclosing Block, or None for the document. `Block` declares the real type.
    type: str  # `document`, `root`, `heading:h1` to `heading:h6`, `block:` plus one of BLOCK_TYPES, or a part's type.
    stop: int  # The number of the first block after this block's descendants.

    # How selectors address the block.
    names: Sequence[tuple[int, str]] = ()  # The (rank, name) pairs that `#name` matches. See EXPLICIT_ID for the ranks.
    path: str = ""  # The stable selector without the page's name, such as `#pip/block:code[0]`.

    # The visible text, including that of descendants, is `page.text[text_start:text_end]`.
    text_start: int = 0
    text_end: int = 0
    word_count: int = 0  # The number of words in that text.

    # Attributes that only some blocks have.
    title: str | None = None  # The title of a section, tab, admonition or code block, or a definition's term.
    id: str | None = None  # The id of the block's HTML element.
    lang: str | None = None  # A code block's language.
    kind: str | None = None  # An admonition's kind, such as `note`, or `todo` or `done` for a task item.

    # The Markdown is `page.source.lines[first : last + 1]`. A block without lines has `last < first`.
    first: int = 0
    last: int = -1
    # The first and last line numbers in the file, counted from 1, for showing to users. Unlike `first` and `last`,
    # they count the front matter, and included text has the number of the line that included it.
    lines: tuple[int, int] = (1, 1)
    placed: bool = True  # False if the block's source was not found. It then has its parent's lines.
    margin: str = ""  # The kind of margin that a container puts left of its content (see `text.margins`), or "".
    fenced: bool = False  # Whether the block is written between code fences.
    rows: Sequence[Sequence[str]] | None = None  # The visible text of a table's cells, by row, including the header.
    # The number of columns by which the block is indented beyond a measured margin. Its Markdown loses those too.
    indent: int = 0
    heading_lines: int = 0  # The number of lines in a section's heading, or 0 if the parser does not say.


class Block(_BlockFields):
    """One node in a page's tree: the document, the root, a section, or a block such as a paragraph or a list.

    The document is the whole page, and the root is the content before the first heading. A section is a heading with
    everything under it, and has a type such as `heading:h2`.

    A block holds positions rather than content, so ask its `Page` for its text, Markdown or children. The fields are
    described in `_BlockFields`. Blocks compare and hash by identity.
    """

    parent: "Block | None"

    __slots__ = ()
    __eq__, __ne__, __hash__ = object.__eq__, object.__ne__, object.__hash__

    @property
    def is_section(self) -> bool:
        return self.type.startswith("heading")

    @property
    def aliases(self) -> list[str]:
        """The block's names that have the rank ALIAS."""
        return [name for rank, name in self.names if rank == ALIAS]

    def self_and_ancestors(self) -> Iterator["Block"]:
        """Yield this block and then its ancestors, ending with the document."""
        block: Block | None = self
        while block:
            yield block
            block = block.parent

    def footnote_start(self) -> int | None:
        """Return the first line index of the footnote that is or contains this block, or None if there is none."""
        return next((block.first for block in self.self_and_ancestors() if block.type == "block:footnote"), None)

    def breadcrumb(self) -> list[str]:
        """Return the titles of this block and its ancestors, outermost first. The document's title is left out."""
        return [block.title for block in self.self_and_ancestors() if block.title and block.parent][::-1]

    def margins(self) -> list[tuple[str, int]]:
        """Return the kind of margin and the first line index of each enclosing container, outermost first."""
        return [
            (block.margin, block.first) for block in self.self_and_ancestors() if block.margin and block is not self
        ][::-1]


class SectionBody(Block):
    """A section without its heading, as `heading=omit` selects it. It keeps the section's number, selector and pin."""

    __slots__ = ()


class PartContent(NamedTuple):
    """The content of a `Part` and its position in the source."""

    markdown: str  # The part as written, without the margins of its containers.
    text: str  # The text that a reader sees.
    start: Place
    end: Place  # The position just after the part's last character.
    url: str | None = None  # The destination of a link or image.


class Part(Block):
    """A node that is smaller than a block: a row, cell, link or image.

    Parts are found on demand (see `parts.index`) and are not in `Page.blocks`. A part has the `number` of the block
    that contains it, and contains no blocks itself. Its `parent` is that block or another part. Its `title` is a
    row's first cell, a cell's column heading, a link's text or an image's description.
    """

    content: PartContent
    ordinal: int  # The part's index among all of the page's parts of the same type.
    stored_pin: str | None = None  # The pin, if the part was rebuilt from a tree and has no Markdown to hash.

    def with_content(self, content: PartContent, ordinal: int) -> "Part":
        """Set `content` and `ordinal`, which are not tuple fields, and return this same part."""
        self.content, self.ordinal = content, ordinal
        return self


def order_of(node: Block) -> tuple[int, Place]:
    """Return a sort key that puts nodes in tree order, with a block's parts after it in source order."""
    return node.number, node.content.start if isinstance(node, Part) else (-1, 0)


# The fields that must be stored for a block. `link_blocks` works out the other two, `number` and `parent`.
STORED_FIELDS: tuple[str, ...] = Block._fields[2:]
STORED_DEFAULTS = tuple(map(Block._field_defaults.get, STORED_FIELDS))


def link_blocks(rows: Iterable[Sequence[Any]]) -> tuple[Block, ...]:
    """Build a page's blocks, giving each its number and parent.

    `rows` has the values of STORED_FIELDS for each block, in tree order.
    """
    blocks: list[Block] = []
    parent: Block | None = None
    for number, row in enumerate(rows):
        while parent and parent.stop <= number:  # Climb out of the blocks that end before this one.
            parent = parent.parent
        parent = Block._make((number, parent, *row, *STORED_DEFAULTS[len(row) :]))  # Faster than `Block()`.
        blocks.append(parent)
    return tuple(blocks)
