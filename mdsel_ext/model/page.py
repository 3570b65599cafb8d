"""A parsed page of a site, and the lookups that are derived from it.

A block's "number" is its index in `Page.blocks`. A line's "index" is its position in `Page.source.lines`. A "margin" is
what a container puts to the left of its lines, such as a blockquote's `> ` or a tab's indentation.
"""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeVar, cast

from mdsel_ext.cancellation import computed_once
from mdsel_ext.errors import MdselError
from mdsel_ext.model.block import Block, Part
from mdsel_ext.model.source import Source
from mdsel_ext.site.config import PYTHON_MARKDOWN
from mdsel_ext.site.layout import Layout
from mdsel_ext.text.columns import strip_measured
from mdsel_ext.text.front_matter import header_value
from mdsel_ext.text.margins import is_measured, strip_fence_margin, strip_margins
from mdsel_ext.text.titles import title_text
from mdsel_ext.text.urls import namespace_in_selector
from mdsel_ext.text.words import one_line

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

T = TypeVar("T")

# The values of `Page.inline_rules`. Each is an optional rule that the page was parsed with.
BARE_LINKS = "bare_links"  # A plain URL in the text is a link.
ATTRIBUTE_LISTS = "attribute_lists"  # `{...}` directly after a link is part of the link.
TASKS = "tasks"  # `[x]` at the start of a list item is a checkbox, not a link.
LOOSE_FENCES = "loose_fences"  # A fence may have a header that the parser rejects, because a hook may rewrite it.


class Definition(NamedTuple):
    """A link, footnote or abbreviation definition, such as `[label]: URL`."""

    kind: str  # `link`, `footnote` or `abbreviation`.
    label: str  # The name in the brackets: in lower case for a link, and without the `^` for a footnote.
    first: int  # The indexes in `Source.lines` of the definition's first and last lines.
    last: int


class RenderedLink(NamedTuple):
    """A link, image or other URL that the parser put into the page's HTML, before the host rewrote it."""

    block: int  # The number of the innermost block that contains it.
    kind: str  # `link`, `image`, or `file` for a resource that a tag such as `<script>` loads.
    url: str
    syntax: str  # MARKDOWN, or the name of the attribute in raw HTML.


class BuiltLink(NamedTuple):
    """The result of looking for a link's target in the built site, which a snapshot stores."""

    url: str  # As in `RenderedLink`. For a reference that the page does not define, this is its label.
    syntax: str
    path: str  # The decoded path below the site's root that a browser requests.
    fragment: str
    verdict: str  # One of the verdicts in `snapshot/format.py`.


class KnownLinks(NamedTuple):
    """What the parser and the build found out about a page's links."""

    rendered: Sequence[RenderedLink] | None  # This is None for a snapshot from an earlier release.
    built: Sequence[BuiltLink] | None = None  # Only a snapshot of a built site has these.


class Rendering(Protocol):
    """The HTML of a page."""

    def html(self, block: Block) -> str:
        """Return the HTML of one block."""

    def tree(self) -> "Element":
        """Return the page's element tree, with the `data-mdsel` attributes that describe its blocks."""


class Conversion(NamedTuple):
    """The result of the conversion that a page was recorded from."""

    html: str
    is_as_recorded: bool  # False if an unknown processor ran, which may have changed the HTML's text or links.


class Provenance(NamedTuple):
    """Facts about a page that come from its supplier (a folder, a snapshot or a build) rather than from parsing."""

    render: Callable[["Page"], Rendering] | None = None  # Makes the page's HTML, which may need a second parse.
    layout: Layout | None = None  # Maps the files of the page's site to URLs.
    file_path: str | None = None  # The file's path as the user would write it, for messages and results.
    version: str = ""  # An opaque value that changes whenever the page does.
    nav_title: Callable[[], str | None] | None = None  # Looks up the page's title in the site's navigation.
    stored_links: Callable[[], KnownLinks] | None = None  # Reads the page's links from its snapshot.
    conversion: Conversion | None = None  # This is set if a running build converted the page.
    on_github: Callable[[], "Page"] | None = None  # Returns GitHub's reading, if `differs_on_github` is not None.
    site: str = ""  # The name of the page's source, if its namespace starts with one.


class _PageFields(NamedTuple):
    """The fields of `Page`. Snapshots store their names, so they must not be renamed."""

    source: Source  # The page's Markdown, with snippets and embeds expanded.
    blocks: Sequence[Block]  # Every block in tree order (parents before children). `blocks[0]` is the document.
    text: str  # The text that a reader sees, without markup. Each block's text is a slice of it.
    words: str = "cjk"  # How words are counted: `cjk` or `whitespace` (see `count_words`).
    tab: int = 4  # The parser's `tab_length`: the width of one level of indentation.
    definitions: Sequence[Definition] = ()  # The link, footnote and abbreviation definitions.
    has_math: bool = False  # Whether an extension reads `$...$` as maths.
    warnings: Sequence[str] = ()  # Warnings from assembling the blocks. `source.warnings` has the earlier ones.
    # The indexes of the source lines that a preprocessor removed or rewrote, so that the parser never saw them.
    skipped_lines: Sequence[int] = ()
    # An extension such as mkdocstrings generates HTML from a directive, and `source` has that HTML as Markdown in
    # the directive's place. This field then holds the source that was really parsed. Otherwise it is None.
    source_before_generation: Source | None = None
    # The numbers of the blocks whose content an extension made, so that their Markdown does not say what they show.
    computed_blocks: Sequence[int] = ()
    dropped_lines: Sequence[int] = ()  # The indexes of the source lines that an extension parsed, but does not show.
    late_lines: Sequence[int] = ()  # Those that are shown but are in no block, such as a caption after `</figure>`.
    directives: Sequence[int] = ()  # The indexes of the source lines that only a build would expand, such as macros.
    inline_rules: Sequence[str] = ()  # Which of BARE_LINKS, ATTRIBUTE_LISTS, TASKS and LOOSE_FENCES apply.
    rendered_links: Sequence[RenderedLink] | None = None  # This is None in a snapshot. Use `known_links`.
    # A mapping with the one key "title", or None if the front matter has not been read. The key's value is None if
    # the front matter has no title. The cache stores this so that a cached lookup need not import PyYAML.
    stored_header: Mapping[str, str | None] | None = None
    # Pins that cannot be computed from `source`, by block number. A snapshot stores them for the blocks whose comments
    # or unused definitions it removes, and a page that is rebuilt from an element tree has no source lines at all.
    stored_pins: Mapping[int, str] = {}
    dialect: str = PYTHON_MARKDOWN  # The name of the dialect that the page was parsed in. See `dialects/`.
    # If the page may be meant for GitHub and was not read so, the numbers of the file's lines at which GitHub shows
    # other blocks. This is None for any other page. See `sources/files/readings.py`.
    differs_on_github: Sequence[int] | None = None
    names_on_github: Sequence[str] = ()  # The names that lead to other content there, or that only GitHub has.
    provenance: Provenance = Provenance()  # What the page's supplier knows about it. This is never stored.


class Page(_PageFields):
    """A parsed page: its Markdown (`source`), its visible `text`, and the `blocks` that point into both.

    The tree of blocks is stored flat, in tree order. Use `children` and `descendants` to walk it, and `text_of` and
    `markdown_of` to read a block. The fields are described in `_PageFields`.

    A page never changes, so anything computed from its fields can be cached on it. `_replace` returns a new page with
    empty caches. Pages compare and hash by identity.
    """

    __eq__, __ne__, __hash__ = object.__eq__, object.__ne__, object.__hash__

    @property
    def namespace(self) -> str:
        """The page's name in selectors: usually its path in the docs folder without `.md`, such as `guide/install`."""
        return self.source.namespace

    @property
    def file(self) -> str:
        """The page's path relative to the docs folder."""
        return self.source.file

    @property
    def title(self) -> str | None:
        """The title in the front matter, or else that of the first level 1 heading."""
        title = self._header_title()
        return self._first_title("heading:h1") if title is None else title

    @cached_property
    def listed_title(self) -> str | None:
        """The title for listings: from the site's navigation, or else the front matter, or else the first heading."""
        if (look_up := self.provenance.nav_title) and (nav_title := look_up()):
            return nav_title
        title = self._header_title()
        return self._first_title("heading") if title is None else title_text(title)

    def _header_title(self) -> str | None:
        return self.front_matter_title() if self.stored_header is None else self.stored_header["title"]

    def _first_title(self, type: str) -> str | None:
        return next((heading.title for heading in self.blocks_of(type)), None)

    @property
    def has_generated_content(self) -> bool:
        """Whether an extension such as mkdocstrings generated part of the page."""
        return self.source_before_generation is not None

    def front_matter_title(self) -> str | None:
        """Parse the front matter and return its title, or None if it has none."""
        title = header_value(self.source.header, "title")
        return one_line(str(title)) if isinstance(title, str | int | float) else None

    @cached_property
    def url(self) -> str | None:
        """The page's absolute URL, or None if the site has no `site_url` or the page's place in it is unknown."""
        layout = self.provenance.layout
        if not (layout and layout.site_url and layout.has_known_url(self.file)):
            return None
        return layout.link_to(layout.url_of(self.file), "")

    def url_of(self, block: Block) -> str | None:
        """Return the page's URL, with the id of the block or of its nearest ancestor that has one as the fragment.

        Return None if the page's URL is unknown.
        """
        anchor = next((node.id for node in block.self_and_ancestors() if node.id), None)
        if not (self.url and anchor):
            return self.url
        from urllib.parse import quote

        return f"{self.url}#{quote(anchor)}"

    @cached_property
    def rendering(self) -> Rendering:
        """The page's HTML, which is rendered on first use."""
        assert self.provenance.render, "The page's supplier must set provenance.render."
        return self.provenance.render(self)

    @computed_once
    def known_links(self) -> KnownLinks:
        """The page's links, which a snapshot reads on first use."""
        stored = self.provenance.stored_links
        return stored() if stored else KnownLinks(self.rendered_links)

    def derived(self, make: Callable[["Page"], T]) -> T:
        """Return `make(page)`, cached on the page with `make` as the key.

        This lets higher layers cache their own data, such as the page's links, without the model importing them.
        """
        if make not in self._derived:
            self._derived.setdefault(make, make(self))
        return cast(T, self._derived[make])

    @cached_property
    def _derived(self) -> dict[object, Any]:
        return {}

    def parse_warnings(self) -> list[str]:
        """Return the warnings from reading and parsing the page."""
        return [*self.source.warnings, *self.warnings]

    def all_warnings(self) -> list[str]:
        """Return the parse warnings, followed by one warning for each embed that failed."""
        failed = (MdselError(**embed.error) for embed in self.source.embeds if embed.error)
        return [*self.parse_warnings(), *map(str, failed)]

    def blocks_of(self, type: str) -> Iterator[Block]:
        """Yield the blocks of one type (`block:code`) or one family (`heading`, `block`), in tree order."""
        return (self.blocks[number] for number in self.numbers.get(type, ()))

    def children(self, block: Block) -> Iterator[Block]:
        number = block.number + 1
        while number < block.stop:
            yield self.blocks[number]
            number = self.blocks[number].stop

    def descendants(self, block: Block) -> Sequence[Block]:
        return self.blocks[block.number + 1 : block.stop]

    def line_number(self, index: int) -> int:
        """Return the number in the file of a source line, or 0 if it has none. An index past the end gives the last."""
        origins = self.source.origins
        return origins[min(index, len(origins) - 1)] if origins else 1

    def text_of(self, block: Block) -> str:
        """Return the node's visible text, including that of its descendants."""
        return block.content.text if isinstance(block, Part) else self.text[block.text_start : block.text_end]

    def own_text(self, block: Block) -> str:
        """Return the block's visible text without that of its children."""
        between, start = [], block.text_start
        for child in self.children(block):
            if child.text_start < child.text_end:
                between.append(self.text[start : child.text_start])
                start = child.text_end
        return "".join([*between, self.text[start : block.text_end]]).strip()

    def own_lines(self, block: Block) -> list[int]:
        """Return the indexes of the block's source lines that belong to none of its children, and to no definition."""
        indexes, start = list[int](), block.first
        for child in sorted((child for child in self.children(block) if child.placed), key=lambda child: child.first):
            indexes += range(start, min(child.first, block.last + 1))
            start = max(start, child.last + 1)
        indexes += range(start, block.last + 1)
        own_footnote = block.footnote_start()
        definitions = ((index, self.definition_at.get(index)) for index in indexes)
        return [index for index, found in definitions if not found or found.first == own_footnote]

    def lines_of(self, block: Block) -> list[str]:
        """Return the node's source lines, one for one, without the margins of the containers around it."""
        if isinstance(block, Part):
            return block.content.markdown.split("\n")
        lines = list(self.source.lines[block.first : block.last + 1])
        margins = block.margins()
        if not margins:
            return lines
        if is_measured(margins[0][0]):
            return [strip_measured(line, index, margins, block.indent) for index, line in enumerate(lines, block.first)]
        # Fenced code loses exactly the margin of its opening fence, so that the code keeps its own indentation.
        if block.fenced and block.placed and (stripped := strip_fence_margin(lines, self.tab)):
            return stripped
        return [strip_margins(line, index, margins, self.tab) for index, line in enumerate(lines, block.first)]

    def heading_stop(self, section: Block) -> int:
        """Return the index of the line after a section's heading. An underlined heading has two lines or more."""
        if section.heading_lines:
            return section.first + section.heading_lines
        first_two_lines = section._replace(last=min(section.first + 1, section.last))
        lines = self.lines_of(first_two_lines)
        is_underlined = len(lines) > 1 and not lines[0].startswith("#") and re.fullmatch(r"[=-]+ *", lines[1])
        return section.first + (2 if is_underlined else 1)

    def markdown_of(self, block: Block) -> str:
        """Return the node's Markdown without the margins of the containers around it."""
        return "\n".join(self.lines_of(block))

    def selector_of(self, block: Block) -> str:
        """Return the node's stable selector, such as `install::#pip/block:code[0]`."""
        return f"{self.selector_prefix}{block.path}"

    def ordinal_of(self, block: Block) -> str:
        """Return the node's ordinal selector, which counts through the whole page, as in `install::block:code[7]`."""
        if isinstance(block, Part):
            return f"{self.selector_prefix}{block.type}[{block.ordinal}]"
        if ":" not in block.type:  # A page has only one `document` and one `root`.
            return self.selector_prefix + block.type
        return f"{self.selector_prefix}{block.type}[{bisect_left(self.numbers[block.type], block.number)}]"

    @cached_property
    def selector_prefix(self) -> str:
        """The `namespace::` that starts the page's selectors, percent-encoded where it would be read as syntax."""
        return namespace_in_selector(self.namespace) + "::"

    @cached_property
    def numbers(self) -> dict[str, list[int]]:
        """The ascending block numbers of each type, and of each family (`heading`, `block`), that the page has."""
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
        """For each name that `#name` matches, four lists of the numbers of the blocks with that name.

        There is one list for each rank, strongest first: explicit ids, slugs, other ids and aliases.
        A block that has the same name at several ranks is listed only at the strongest.
        """
        named: dict[str, list[list[int]]] = {}
        for block in self.blocks:
            if block.names:
                strongest_rank = {name: rank for rank, name in sorted(block.names, reverse=True)}  # The last one wins.
                for name, rank in strongest_rank.items():
                    named.setdefault(name, [[], [], [], []])[rank].append(block.number)
        return named

    @cached_property
    def verbatim_line_types(self) -> dict[int, str]:
        """The block's type for each source line of code, maths or a table, by index. Other lines are absent."""
        return {index: block.type for index, block in self.line_blocks.items()}

    @cached_property
    def line_blocks(self) -> dict[int, Block]:
        """The block for each source line of code, maths or a table, by index. Line breaks are significant there."""
        return {
            index: block
            for block in self.blocks
            if block.placed and block.type in ("block:code", "block:math", "block:table")
            for index in range(block.first, block.last + 1)
        }

    @cached_property
    def block_starts(self) -> set[int]:
        """The indexes of the source lines on which a block starts."""
        return {block.first for block in self.blocks}

    @cached_property
    def link_labels(self) -> set[str]:
        """The labels of the page's link definitions, in lower case."""
        return {definition.label for definition in self.definitions if definition.kind == "link"}

    @cached_property
    def definition_at(self) -> dict[int, Definition]:
        """The innermost definition for each source line that is part of one, by line index."""
        return {index: item for item in self.definitions for index in range(item.first, item.last + 1)}

    @cached_property
    def pins(self) -> dict[int, str]:
        """The pins that are known so far, by block number. Call `pin_of`, which fills this cache, to get a pin."""
        return dict(self.stored_pins)

    @cached_property
    def pins_by_span(self) -> dict[object, str]:
        """A cache for `pin_of`, keyed by type and lines, so that blocks which share their lines are hashed once."""
        return {}
