"""A parsed page. It never changes; what is cached on it follows from its fields."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeVar, cast

from mdsel_ext.errors import MdselError
from mdsel_ext.model.block import Block, Part
from mdsel_ext.model.source import Source
from mdsel_ext.site.layout import Layout
from mdsel_ext.text.front_matter import header_value
from mdsel_ext.text.margins import strip_fence_margin, strip_margins
from mdsel_ext.text.urls import percent_encode
from mdsel_ext.text.words import one_line

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

T = TypeVar("T")

BARE_LINKS = "bare_links"  # A URL in the text is a link by itself.
ATTRIBUTE_LISTS = "attribute_lists"  # `{...}` right after a link is part of it.
TASKS = "tasks"  # `[x]` at the start of an item is a box, and no link's text.


class Definition(NamedTuple):
    """A link, footnote or abbreviation definition, and its lines in the source."""

    kind: str
    label: str
    first: int
    last: int


class Rendering(Protocol):
    def html(self, block: Block) -> str: ...

    def tree(self) -> "Element": ...


class Provenance(NamedTuple):
    """What the supplier of a page knows about it, and parsing does not."""

    render: Callable[["Page"], Rendering] | None = None
    layout: Layout | None = None  # of its site
    file_path: str | None = None  # as the user would write it
    version: str = ""  # differs whenever the page does
    nav_title: Callable[[], str | None] | None = None


class _PageFields(NamedTuple):
    source: Source
    blocks: Sequence[Block]  # in tree order, from the document on
    text: str  # what a reader sees
    words: str = "cjk"  # how they are counted
    tab: int = 4
    definitions: Sequence[Definition] = ()
    has_math: bool = False  # whether `$...$` is maths
    warnings: Sequence[str] = ()  # besides those of its source
    skipped_lines: Sequence[int] = ()  # those that a preprocessor kept from the parser
    before_generation: Source | None = None  # what was parsed, if generated Markdown has since replaced lines of it
    directives: Sequence[int] = ()  # the lines that only a build would expand
    inline_rules: Sequence[str] = ()  # those above that its extensions add
    # The cache stores the front matter's title here, so that a cached lookup need not import PyYAML.
    stored_header: Mapping[str, str | None] | None = None
    # Pins that the lines no longer produce, by block number. A snapshot stores them when it removes comments.
    stored_pins: Mapping[int, str] = {}
    provenance: Provenance = Provenance()


class Page(_PageFields):
    """Two pages are equal only if they are the same one."""

    __eq__, __ne__, __hash__ = object.__eq__, object.__ne__, object.__hash__

    @property
    def namespace(self) -> str:
        return self.source.namespace

    @property
    def file(self) -> str:
        return self.source.file

    @property
    def title(self) -> str | None:
        """From its front matter, else its first top-level heading."""
        return self._title_or_first("heading:h1")

    @cached_property
    def listed_title(self) -> str | None:
        """From its site's navigation, else its front matter, else its first heading."""
        nav_title = self.provenance.nav_title
        return (nav_title and nav_title()) or self._title_or_first("heading")

    def _title_or_first(self, type: str) -> str | None:
        title = self.header_title() if self.stored_header is None else self.stored_header["title"]
        return next((heading.title for heading in self.blocks_of(type)), None) if title is None else title

    def header_title(self) -> str | None:
        """Parse the front matter and return its title, or None if it has none."""
        title = header_value(self.source.header, "title")
        return one_line(str(title)) if isinstance(title, str | int | float) else None

    @cached_property
    def url(self) -> str | None:
        layout = self.provenance.layout
        is_known = layout and layout.site_url and layout.is_built(self.file)
        return layout.address(layout.url_of(self.file), "") if layout and is_known else None

    def url_of(self, block: Block) -> str | None:
        """With the nearest anchor at or above it."""
        anchor = next((node.id for node in block.lineage() if node.id), None)
        if not (self.url and anchor):
            return self.url
        from urllib.parse import quote

        return f"{self.url}#{quote(anchor)}"

    @cached_property
    def rendering(self) -> Rendering:
        assert self.provenance.render, "whoever supplies a page says how it is rendered"
        return self.provenance.render(self)

    def derived(self, make: Callable[["Page"], T]) -> T:
        """What another layer works out from the page. That is done once."""
        if make not in self._derived:
            self._derived.setdefault(make, make(self))
        return cast(T, self._derived[make])

    @cached_property
    def _derived(self) -> dict[object, Any]:
        return {}

    def parse_warnings(self) -> list[str]:
        return [*self.source.warnings, *self.warnings]

    def all_warnings(self) -> list[str]:
        """Those of parsing, and one for each embed that failed."""
        failed = (MdselError(**embed.error) for embed in self.source.embeds if embed.error)
        return [*self.parse_warnings(), *map(str, failed)]

    def blocks_of(self, type: str) -> Iterator[Block]:
        """Those of a type, or of a family (`heading`, `block`)."""
        return (self.blocks[number] for number in self.numbers.get(type, ()))

    def children(self, block: Block) -> Iterator[Block]:
        number = block.number + 1
        while number < block.stop:
            yield self.blocks[number]
            number = self.blocks[number].stop

    def descendants(self, block: Block) -> Sequence[Block]:
        return self.blocks[block.number + 1 : block.stop]

    def text_of(self, block: Block) -> str:
        return block.content.text if isinstance(block, Part) else self.text[block.text_start : block.text_end]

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
        if isinstance(block, Part):
            return block.content.markdown.split("\n")
        lines = list(self.source.lines[block.first : block.last + 1])
        margins = block.margins()
        if not margins:
            return lines
        if block.fenced and block.placed and (fence := strip_fence_margin(lines, self.tab)):
            return fence
        return [strip_margins(line, index, margins, self.tab) for index, line in enumerate(lines, block.first)]

    def heading_stop(self, section: Block) -> int:
        """The line after its heading, which may be underlined."""
        lines = self.lines_of(section._replace(last=min(section.first + 1, section.last)))
        is_underlined = len(lines) > 1 and not lines[0].startswith("#") and re.fullmatch(r"[=-]+ *", lines[1])
        return section.first + (2 if is_underlined else 1)

    def markdown_of(self, block: Block) -> str:
        return "\n".join(self.lines_of(block))

    def selector_of(self, block: Block) -> str:
        return f"{self._prefix}{block.path}"

    def ordinal_of(self, block: Block) -> str:
        if isinstance(block, Part):
            return f"{self._prefix}{block.type}[{block.ordinal}]"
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
        for family in ("heading", "block"):
            members = [of_type for type, of_type in numbers.items() if type.startswith(f"{family}:")]
            if members:
                numbers[family] = sorted(chain.from_iterable(members))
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
        return {index: block.type for index, block in self.line_blocks.items()}

    @cached_property
    def line_blocks(self) -> dict[int, Block]:
        """The source lines whose line breaks mean something, with their block."""
        return {
            index: block
            for block in self.blocks
            if block.placed and block.type in ("block:code", "block:math", "block:table")
            for index in range(block.first, block.last + 1)
        }

    @cached_property
    def block_starts(self) -> set[int]:
        return {block.first for block in self.blocks}

    @cached_property
    def link_labels(self) -> set[str]:
        return {definition.label for definition in self.definitions if definition.kind == "link"}

    @cached_property
    def definition_at(self) -> dict[int, Definition]:
        """For each source line that is part of a definition, the innermost one."""
        return {index: entry for entry in self.definitions for index in range(entry.first, entry.last + 1)}

    @cached_property
    def pins(self) -> dict[int, str]:
        """Those that are known so far, by the number of their block."""
        return dict(self.stored_pins)

    @cached_property
    def part_pins(self) -> dict[Block, str]:
        return {}

    @cached_property
    def pins_by_span(self) -> dict[object, str]:
        """The same, so that blocks which share their lines are hashed once."""
        return {}
