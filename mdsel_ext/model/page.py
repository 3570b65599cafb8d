"""A parsed page as plain data. Every other layer reads this, and none of it knows Python-Markdown."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from mdsel_ext.errors import MdselError
from mdsel_ext.text.margins import strip_fence_margin, strip_margins

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

    from mdsel_ext.text.urls import Layout

BLOCK_TYPES = (
    "paragraph",
    "list",
    "item",
    "table",
    "blockquote",
    "code",
    "admonition",
    "tab",
    "definition",
    "footnote",
    "math",
    "html",
    "other",
)

# The kinds of name that `#name` matches, strongest first.
GIVEN_ID, SLUG, OTHER_ID, ALIAS = range(4)


class Block:
    """One node. `number` is its place in `Page.blocks`, and its descendants are those up to `stop`."""

    STORED = (
        *("type", "stop", "first", "last", "lines", "margin", "text_start", "text_end", "word_count", "path"),
        *("title", "id", "lang", "kind", "names", "rows", "fenced", "placed"),
    )
    __slots__ = (*STORED, "number", "parent", "pin")

    def __init__(self, type: str, number: int, parent: "Block | None") -> None:
        self.type = type
        self.number = number
        self.parent = parent
        self.stop = number + 1
        self.first, self.last = 0, -1  # indexes into `Page.source`
        self.lines = (1, 1)  # line numbers in the file
        self.placed = True  # False if its source was not found, and it has its parent's span
        self.margin = ""
        self.fenced = False
        self.text_start = self.text_end = self.word_count = 0
        self.path = ""  # the stable selector, without the namespace
        self.title: str | None = None
        self.id: str | None = None
        self.lang: str | None = None
        self.kind: str | None = None
        self.names: list[tuple[int, str]] = []
        self.rows: list[list[str]] | None = None
        self.pin: str | None = None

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
        return next((up.first for up in self.lineage() if up.type == "block:footnote"), None)

    def breadcrumb(self) -> list[str]:
        return [block.title for block in self.lineage() if block.title and block.parent][::-1]

    def margins(self) -> list[tuple[str, int]]:
        """Those of the containers around it."""
        return [(up.margin, up.first) for up in self.lineage() if up.margin and up is not self][::-1]


class Definition(NamedTuple):
    """A link, footnote or abbreviation definition, and its lines in `Page.source`."""

    kind: str
    label: str
    first: int
    last: int


class Embed(NamedTuple):
    """What became of an embed line."""

    line: int
    selector: str
    error: dict[str, Any] | None
    moved_to: str | None


class Rendering(Protocol):
    def html(self, block: Block) -> str: ...

    def tree(self) -> "Element": ...


class Page:
    STORED = (
        *("namespace", "file", "header", "source", "origins", "body_stop", "text", "words", "tab", "definitions"),
        *("has_math", "embeds", "includes", "warnings", "dependencies", "cacheable"),
    )

    def __init__(self, namespace: str, words: str = "cjk", tab: int = 4) -> None:
        self.namespace = namespace
        self.words = words
        self.tab = tab
        self.file = f"{namespace}.md"  # relative to the docs folder
        self.header = ""  # the front matter, as written
        # The author's lines with includes expanded. From `body_stop` on, they were appended to the page.
        self.source: list[str] = []
        self.origins: list[int] = []  # the file's line number for each; 0 for none
        self.body_stop = 0
        self.has_math = False  # whether `$...$` is maths
        self.text = ""
        self.blocks: list[Block] = []
        self.definitions: list[Definition] = []
        self.embeds: list[Embed] = []
        self.includes = 0
        self.warnings: list[str] = []
        self.dependencies: dict[str, str | None] = {}  # path to digest; None for a file that was absent
        self.cacheable = True
        # Set by whoever supplies the page, and never stored.
        self.file_path: str | None = None
        self.layout: Layout | None = None
        self.version = ""
        self.has_generated_content = False
        self.render: Callable[[], Rendering]

    def to_record(self) -> list[Any]:
        blocks = [[getattr(block, field) for field in Block.STORED] for block in self.blocks]
        return [[getattr(self, field) for field in self.STORED], blocks]

    @classmethod
    def from_record(cls, record: list[Any]) -> "Page":
        page = cls("")
        vars(page).update(zip(cls.STORED, record[0], strict=True))
        page.definitions = [Definition(*fields) for fields in page.definitions]
        page.embeds = [Embed(*fields) for fields in page.embeds]
        parent = None
        for number, values in enumerate(record[1]):
            while parent and parent.stop <= number:
                parent = parent.parent
            parent = Block(values[0], number, parent)
            for field, value in zip(Block.STORED, values, strict=True):
                setattr(parent, field, value)
            page.blocks.append(parent)
        return page

    @cached_property
    def rendering(self) -> Rendering:
        return self.render()

    def all_warnings(self) -> list[str]:
        """Those of parsing, and one for each embed that failed."""
        failed = (MdselError(**embed.error) for embed in self.embeds if embed.error)
        return [*self.warnings, *map(str, failed)]

    def children(self, block: Block) -> Iterator[Block]:
        number = block.number + 1
        while number < block.stop:
            yield self.blocks[number]
            number = self.blocks[number].stop

    def descendants(self, block: Block) -> list[Block]:
        return self.blocks[block.number + 1 : block.stop]

    def text_of(self, block: Block) -> str:
        return self.text[block.text_start : block.text_end]

    def own_text(self, block: Block) -> str:
        """Its text less that of its children."""
        parts, start = [], block.text_start
        for child in self.children(block):
            if child.text_start < child.text_end:
                parts.append(self.text[start : child.text_start])
                start = child.text_end
        return "".join([*parts, self.text[start : block.text_end]]).strip()

    def lines_of(self, block: Block) -> list[str]:
        """One entry for each of its source lines, less the margins of the containers around it."""
        lines = self.source[block.first : block.last + 1]
        margins = block.margins()
        if not margins:
            return lines
        if block.fenced and block.placed and (fence := strip_fence_margin(lines, self.tab)):
            return fence
        return [strip_margins(line, index, margins, self.tab) for index, line in enumerate(lines, block.first)]

    def markdown_of(self, block: Block) -> str:
        return "\n".join(self.lines_of(block))

    def selector_of(self, block: Block) -> str:
        return f"{self._prefix}{block.path}"

    def ordinal_of(self, block: Block) -> str:
        if ":" not in block.type:
            return self._prefix + block.type
        return f"{self._prefix}{block.type}[{bisect_left(self.numbers[block.type], block.number)}]"

    @cached_property
    def _prefix(self) -> str:
        return percent_encode(self.namespace, r"[?#\[\]%&\x00-\x1f]|:(?=:|$)|^\s") + "::"

    @cached_property
    def numbers(self) -> dict[str, list[int]]:
        """The blocks of each type, and of each family (`heading`, `block`)."""
        numbers: dict[str, list[int]] = {}
        for block in self.blocks:
            numbers.setdefault(block.type, []).append(block.number)
            if ":" in block.type:
                numbers.setdefault(block.type.partition(":")[0], []).append(block.number)
        return numbers

    @cached_property
    def named(self) -> dict[str, list[list[int]]]:
        """For each name, its blocks at each rank. A block stands once, at its strongest rank."""
        named: dict[str, list[list[int]]] = {}
        for block in self.blocks:
            if block.names:
                for name, rank in {name: rank for rank, name in sorted(block.names, reverse=True)}.items():
                    named.setdefault(name, [[], [], [], []])[rank].append(block.number)
        return named

    @cached_property
    def line_types(self) -> dict[int, str]:
        """The source lines whose line breaks mean something, with the type of their block."""
        return {
            index: block.type
            for block in self.blocks
            if block.placed and block.type in ("block:code", "block:math", "block:table")
            for index in range(block.first, block.last + 1)
        }

    @cached_property
    def block_starts(self) -> set[int]:
        return {block.first for block in self.blocks}

    @cached_property
    def link_labels(self) -> set[str]:
        return {found.label for found in self.definitions if found.kind == "link"}

    @cached_property
    def definition_at(self) -> dict[int, Definition]:
        """For each source line that is part of a definition, the innermost one."""
        return {index: found for found in self.definitions for index in range(found.first, found.last + 1)}


def percent_encode(text: str, characters: str) -> str:
    return re.sub(characters, lambda found: "".join(f"%{byte:02X}" for byte in found[0].encode()), text)
