"""Replacing a page's embed lines with the content that they select.

The "embedding page" has the embed line, and the "embedded page" has the content. A page's namespace is its name in
selectors, such as `guide/install`. `Source.origins` has the line number in the file for each line index.

A selector is resolved in the embedded page as readers see it, with that page's own embeds expanded. The exception is
an "unfinished" page, which is itself still being expanded. That page is used as written, and the embeds inside the
selected block are then expanded one by one. This lets pages embed parts of each other, so that only a true cycle is an
error.
"""

import itertools
import posixpath
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple, Protocol

from mdsel_ext import limits
from mdsel_ext.dependencies import Dependencies
from mdsel_ext.embeds.fit import Fitter
from mdsel_ext.embeds.lines import EMBED_MARKER, EmbedLine, embed_lines, embedded_namespace, parse_embed_line
from mdsel_ext.errors import MdselError, SelectorNotFound, SelectorSyntaxError, error_fields
from mdsel_ext.model.page import Page
from mdsel_ext.model.source import Embed, Source
from mdsel_ext.parsing.guards import IncludeCounter
from mdsel_ext.selectors.addresses import read_selector
from mdsel_ext.selectors.lookup import Match, Pages, readdressed, require
from mdsel_ext.selectors.old_pages import OldPage
from mdsel_ext.selectors.resolve import resolve
from mdsel_ext.selectors.syntax import Selector
from mdsel_ext.site.layout import Layout
from mdsel_ext.site.redirects import Redirects
from mdsel_ext.text.margins import FENCE, MARGIN_CHARS
from mdsel_ext.text.sequences import indexes_by_item
from mdsel_ext.text.urls import namespace_of


class EmbedFiles(Protocol):
    """The files in which embeds look for pages. A method that accepts `dependencies` adds the files that it reads."""

    comment: str | None  # The text that replaces an HTML comment in embedded Markdown, or None to copy comments.

    def layout(self, dependencies: Dependencies) -> Layout:
        """Return the mapping between the site's files and their URLs."""

    def namespaces(self) -> Collection[str]:
        """Return the namespace of every page."""

    def redirects(self) -> Redirects:
        """Return the site's redirects."""

    def file_of(self, namespace: str, suffix: str, dependencies: Dependencies) -> str | None:
        """Return the path of the page with this namespace, relative to the docs folder, or None if there is none.

        The file extension `suffix`, such as `.md`, is tried first.
        """

    def file_in_project(self, file: str, dependencies: Dependencies) -> str | None:
        """Convert a path relative to the project into one relative to the docs folder, if the file exists."""

    def find_pin_on_disk(self, selector: Selector) -> list[Match]:
        """Find a pinned block in the files on disk, and return what a build's plugins have turned it into."""

    def embeddable(self, match: Match, embedding_page: Page, dependencies: Dependencies) -> list[Match]:
        """Return the blocks that `embedding_page` may show for `match`, or raise WITHHELD if there are none.

        Usually that is just `match`. If a build changed its block, it is the one or more blocks that replaced it.
        """


class EmbedParser(Protocol):
    """The parsing that embeds need."""

    def has_attr_list(self, file: str) -> bool:
        """Return whether `{#id}` sets an id in this page."""

    def files_with(self, pin: str) -> list[str]:
        """Return the files that are likely to have content with this pin."""

    def embedded(self, file: str, dependencies: Dependencies) -> Page:
        """Return the parsed page of a file, with its own embeds expanded."""

    def parse_source(self, source: Source) -> Page:
        """Parse a source without expanding its snippets or embeds."""


class _Unfinished(NamedTuple):
    """A page whose embeds are still being expanded."""

    page: Page  # The page as written, with its embed lines unexpanded.
    dependencies: Dependencies


class Expander:
    """The expander of one site's embeds. Expanding a page can call it again for the pages that are embedded."""

    def __init__(self, parser: EmbedParser, files: EmbedFiles) -> None:
        self.parser, self.files = parser, files
        self.unfinished: dict[str, _Unfinished] = {}  # The key is the page's file.
        # The error of each selector that matched nothing. Its suggestions can need every page, so it is cached.
        self.misses: dict[Selector, SelectorNotFound] = {}

    @property
    def is_busy(self) -> bool:
        """Whether any page is being expanded."""
        return bool(self.unfinished)

    def expand(self, source: Source, dependencies: Dependencies) -> Source:
        """Return `source` with its embeds expanded.

        An embed that fails keeps its line, and its error is recorded in the result's `embeds`.
        """
        body = source.lines[: source.body_stop]
        embeds = [(index, embed) for index, text in enumerate(body) if (embed := parse_embed_line(text))]
        if not embeds:
            return source
        try:
            page = self.parser.parse_source(source)
        except MdselError as error:
            dependencies.cacheable = False
            return source._replace(embeds=[_failed_embed(source, index, embed, error) for index, embed in embeds])
        self.unfinished[source.file] = _Unfinished(page, dependencies)
        try:
            return _Expansion(self, page, dependencies).expanded(source)
        finally:
            del self.unfinished[source.file]


class _Expansion(Pages):
    """The expansion of one embedding page.

    It implements Pages so that the page's selectors can be resolved against it, and it records each file that they
    consult as a dependency. A `target_index` is the index of the embedding page's line that is being replaced.
    """

    def __init__(self, expander: Expander, page: Page, dependencies: Dependencies) -> None:
        self._parser, self._unfinished, self._misses = expander.parser, expander.unfinished, expander.misses
        self._embedding = page
        self._files = files = expander.files
        self._dependencies = dependencies
        self._fitter = Fitter(page, files.layout(dependencies), self._parser.has_attr_list(page.file), files.comment)
        self._embeds: list[Embed] = []
        self._counter = IncludeCounter(page.source.includes)
        self._inherited_error: MdselError | None = None  # The error of an embed nested in the current one.
        self._source_files: list[str] = []  # The files that the current embed took text from, with repeats.

    def expanded(self, source: Source) -> Source:
        """Return `source` with each embed line replaced, and with the definitions that the new lines need appended."""
        replacements = {index: self._replacement(index, embed) for index, embed in embed_lines(self._embedding)}
        _lengthen_fences(self._embedding, replacements)
        if self._embedding.has_generated_content:
            replacements = _reindex(replacements, self._embedding.source, source)
        lines: list[str] = []
        origins: list[int] = []
        for index, origin in enumerate(source.origins):
            new_lines = replacements.get(index, (source.lines[index],))
            lines += new_lines
            origins += [origin] * len(new_lines)
        body_stop = source.body_stop + len(lines) - len(source.lines)
        for definition, origin in self._fitter.definitions.items():
            new_lines = ["", *definition.split("\n")]
            lines += new_lines
            origins += [origin] * len(new_lines)
        if any(embed.error or embed.moved_to for embed in self._embeds):
            self._dependencies.cacheable = False  # Suggestions and new selectors depend on every page.
        return source._replace(
            lines=lines, origins=origins, body_stop=body_stop, embeds=self._embeds, includes=self._counter.includes
        )

    def get(self, namespace: str, file: str | None = None) -> Page | None:
        """Return a page with its embeds expanded, or as written if it is unfinished, or None if it does not exist."""
        for page, dependencies in self._unfinished.values():
            if namespace_of(page.file) == namespace:
                self._dependencies.include(dependencies)
                return page
        found = self._files.file_of(namespace, posixpath.splitext(file or "")[1] or ".md", self._dependencies)
        return self._parser.embedded(found, self._dependencies) if found else None

    def namespaces(self) -> Collection[str]:
        self._dependencies.cacheable = False  # Any new page could change the answer.
        return self._files.namespaces()

    def stream(self) -> Iterator[Page]:
        return self._readable((namespace, None) for namespace in self.namespaces())

    def in_project(self, file: str) -> Page | None:
        found = self._files.file_in_project(file, self._dependencies)
        return self.get(namespace_of(found), found) if found else None

    def old_page(self, namespace: str) -> OldPage | None:
        self._dependencies.cacheable = False  # The cache does not track the redirects.
        return OldPage.named(namespace, self._files.redirects(), lambda file: self.get(namespace_of(file), file))

    def pages_with_pin(self, pin: str) -> Iterator[Page]:
        return self._readable((namespace_of(file), file) for file in self._parser.files_with(pin))

    def _readable(self, names: Iterable[tuple[str, str | None]]) -> Iterator[Page]:
        """Yield the page for each pair of namespace and file, skipping pages that are missing or cannot be read."""
        for namespace, file in names:
            with suppress(MdselError):
                if page := self.get(namespace, file):
                    yield page

    def _replacement(self, target_index: int, embed: EmbedLine) -> list[str]:
        """Return the lines that replace an embed, and record the outcome in `self._embeds`.

        An embed that fails keeps its line. An escaped one only loses a `;`, and is not recorded.
        """
        page, source = self._embedding, self._embedding.source
        if embed.escaped:
            return [source.lines[target_index].replace(";", "", 1)]
        self._inherited_error, self._source_files = None, []
        line_number = source.origins[target_index]
        try:
            lines, moved_to = self._content(embed, page, target_index, chain=[f"{page.file}:{line_number}"])
        except MdselError as error:
            self._embeds.append(_failed_embed(source, target_index, embed, error))
            return [source.lines[target_index]]
        if self._inherited_error:
            outcome = _failed_embed(source, target_index, embed, self._inherited_error)
        else:
            outcome = Embed(line_number, embed.selector, error=None, moved_to=moved_to)
        self._embeds.append(outcome._replace(files=list(dict.fromkeys(self._source_files))))
        if page.verbatim_line_types.get(target_index) != "block:code":
            # Blank lines keep the excerpt's blocks apart from their neighbours.
            if target_index > 0 and source.lines[target_index - 1].strip(MARGIN_CHARS):
                lines.insert(0, "")
            if target_index + 1 < len(source.lines) and source.lines[target_index + 1].strip(MARGIN_CHARS):
                lines.append("")
        return _indented(lines, embed.margin)

    def _content(
        self, embed: EmbedLine, containing_page: Page, target_index: int, chain: list[str]
    ) -> tuple[list[str], str | None]:
        """Return the Markdown lines that an embed selects, and its new selector if its content has moved.

        `containing_page` has the embed. It is the embedding page, unless the embed is nested in embedded content.
        `chain` has the `file:line` of the embeds that led to this one, and then its own.
        """
        self._count_embed(chain)
        selector_as_written = self._read_selector(embed)
        selector = selector_as_written._replace(namespace=embedded_namespace(selector_as_written, containing_page.file))
        # Look up whole sections. The fitter applies the `heading` option, because it also shifts the other headings.
        matches = self._require(selector._replace(heading=None))
        content: list[str] = []
        open_table = None  # If the previous match was a row, this is its table.
        embeddable = (self._files.embeddable(match, self._embedding, self._dependencies) for match in matches)
        for match in itertools.chain.from_iterable(embeddable):
            match_lines = self._lines_of(match, selector, target_index, chain)
            if open_table and open_table is match.block.parent:
                content += match_lines[-1:]  # Each row comes with the table's header, which is needed only once.
            else:
                content += ["", *match_lines] if content else match_lines
            open_table = match.block.parent if match.block.type == "row" else None
        moved_to = readdressed(selector_as_written, matches[0], containing_page.file) if matches[0].moved else None
        return content, moved_to

    def _count_embed(self, chain: list[str]) -> None:
        """Count the last embed of `chain`, and raise TOO_MANY_INCLUDES if embeds are too deep or too many."""
        outer_pages = len(self._unfinished) - 1  # The other unfinished pages each have an embed that led to this page.
        if outer_pages + len(chain) > limits.EMBED_DEPTH:
            message = f"Embeds are nested deeper than the limit of {limits.EMBED_DEPTH}. Embed the original directly."
            raise MdselError("TOO_MANY_INCLUDES", message)
        self._counter.add(includes=1)

    def _lines_of(self, match: Match, selector: Selector, target_index: int, chain: list[str]) -> list[str]:
        """Return one match's lines, adapted to the embedding page and with the embeds in them expanded."""
        self._source_files.append(match.page.file)
        lines = self._fitter.fit(match.page, match.block, selector, target_index)
        if any(match.page is unfinished.page for unfinished in self._unfinished.values()):
            lines = self._expand_nested(lines, match, selector, target_index, chain)
        else:
            self._inherit_embeds(match)
        self._counter.add(lines=lines)
        return lines

    def _read_selector(self, embed: EmbedLine) -> Selector:
        """Parse an embed line's selector, which must be quoted."""
        if not embed.is_quoted:
            message = (
                f'Cannot read this embed. Write {EMBED_MARKER} "SELECTOR" with both quotes, and nothing after the '
                'closing quote. Options go inside the quotes, after a ?, as in "page.md#section?heading=omit".'
            )
            raise SelectorSyntaxError("INVALID_SYNTAX", message, position=len(embed.selector))
        return read_selector(self, embed.selector, in_embed=True)

    def _require(self, selector: Selector) -> list[Match]:
        """Return the selector's matches, or raise SelectorNotFound.

        A pin that matches nothing is also looked for in the files on disk, as a plugin may have rewritten its block.
        The error is cached, unless the selector's page is unfinished and may yet gain the content.
        """
        is_unfinished = any(namespace_of(file) == selector.namespace for file in self._unfinished)
        if selector in self._misses and not is_unfinished:
            raise self._misses[selector].with_traceback(None)
        try:
            return require(self, selector)
        except SelectorNotFound as miss:
            if selector.pin and (found := self._files.find_pin_on_disk(selector)):
                return found
            if not is_unfinished:
                self._misses[selector] = miss
            raise

    def _expand_nested(
        self, lines: list[str], match: Match, selector: Selector, target_index: int, chain: list[str]
    ) -> list[str]:
        """Return `lines`, which are those of a match in an unfinished page, with their embeds expanded."""
        locations = iter(_nested_embed_locations(match, selector, chain))
        expanded: list[str] = []
        for text in lines:
            embed = parse_embed_line(text)
            if embed is None:
                expanded.append(text)
            elif embed.escaped:
                expanded.append(text.replace(";", "", 1))
            else:
                location = next(locations, match.page.file)
                content, _ = self._content(embed, match.page, target_index, [*chain, location])
                expanded += _indented(content, embed.margin)
        return expanded

    def _inherit_embeds(self, match: Match) -> None:
        """Count the already expanded embeds inside a match towards the current embed.

        The current embed inherits their source files, their share of the page's includes, and their errors. A cycle
        or an exceeded limit is raised, and any other error is only recorded.
        """
        source, (first, last) = match.page.source, match.block.lines
        inside = [embed for embed in source.embeds if first <= embed.line <= last]
        self._source_files += [file for embed in inside for file in embed.files]
        for error in (MdselError(**embed.error) for embed in inside if embed.error):
            if error.code in ("EMBED_CYCLE", "TOO_MANY_INCLUDES"):
                raise error
            self._inherited_error = MdselError(error.code, f"The content has an embed that failed, at {error}")
        if inside:  # A page has only a total of its includes, so assume that its embeds share them equally.
            self._counter.add(includes=source.includes * len(inside) // len(source.embeds))


def _nested_embed_locations(match: Match, selector: Selector, chain: list[str]) -> list[str]:
    """Return the `file:line` of each embed inside a match whose page is unfinished.

    Raise EMBED_CYCLE if one of them is already in `chain`, or if the match depends on an unexpanded embed before it.
    For example, an embed earlier in the section `#a` may add blocks, which would change what `#a/block[2]` matches.
    """
    page, block = match.page, match.block
    first_segment = selector.segments[0]
    named_blocks = resolve(page, [first_segment]) if first_segment.kind == "#" else []
    scope = named_blocks[0] if named_blocks else page.blocks[0]  # The block in which the selector counts.
    counts_blocks = any(segment.kind not in ("#", "document", "root") for segment in selector.segments)
    locations = []
    for index in range(scope.first if counts_blocks else block.first, block.last + 1):
        if (embed := parse_embed_line(page.source.lines[index])) and not embed.escaped:
            location = f"{page.file}:{page.source.origins[index]}"
            is_before_match = index < block.first
            if location in chain or (is_before_match and not selector.pin):
                cycle = " -> ".join([*chain, location])
                raise MdselError("EMBED_CYCLE", f"These embeds form a cycle: {cycle}. Change or remove one.")
            if not is_before_match:
                locations.append(location)
    return locations


def _reindex(replacements: dict[int, list[str]], generated: Source, written: Source) -> dict[int, list[str]]:
    """Convert the keys of `replacements` from line indexes in `generated` to line indexes in `written`.

    `generated` is `written` after an extension replaced some of its lines with generated Markdown. Replacements for
    lines that exist only in `generated` are dropped.
    """
    # A line is identified by its number in the file and its text. Equal lines are paired in order.
    written_indexes = indexes_by_item(zip(written.origins, written.lines, strict=True))
    reindexed = {}
    for generated_index, line in enumerate(zip(generated.origins, generated.lines, strict=True)):
        if written_indexes[line]:
            written_index = written_indexes[line].pop(0)
            if generated_index in replacements:
                reindexed[written_index] = replacements[generated_index]
    return reindexed


def _lengthen_fences(page: Page, replacements: dict[int, list[str]]) -> None:
    """Add replacements that lengthen each code fence of `page` that a fence in the embedded lines would close."""
    lines = page.source.lines
    for block in page.blocks:
        if block.fenced and (opening := re.match(FENCE, lines[block.first])):
            fence = opening[1]
            embedded = (line for index in range(block.first, block.last) for line in replacements.get(index, ()))
            stripped = [line.strip(MARGIN_CHARS) for line in embedded]
            if fence in stripped:
                character = fence[0]
                longest_fence = max(len(line) - len(line.lstrip(character)) for line in stripped)
                for index in (block.first, block.last):
                    replacements[index] = [lines[index].replace(fence, character * (longest_fence + 1), 1)]


def _failed_embed(source: Source, index: int, embed: EmbedLine, error: MdselError) -> Embed:
    """Return the outcome of the embed at line `index` that failed, with the error located at that line."""
    line_number = source.origins[index]
    fields = {**error_fields(error), "file": source.file, "line": line_number, "selector": embed.selector}
    return Embed(line_number, embed.selector, error=fields, moved_to=None)


def _indented(lines: list[str], margin: str) -> list[str]:
    return [margin + line if line else margin.rstrip() for line in lines]
