"""Replacing a page's embed lines with the content that they select.

A selector is resolved in its page as readers see it, with that page's own embeds expanded. The exception is a page
that is itself still being expanded. That page is used as written, and the embeds inside the selected block are then
expanded one by one. This lets pages embed parts of each other, so that only a true cycle is an error.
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
from mdsel_ext.selectors.resolve import resolve
from mdsel_ext.selectors.syntax import Selector
from mdsel_ext.site.layout import Layout
from mdsel_ext.text.margins import FENCE, MARGIN_CHARS
from mdsel_ext.text.sequences import indexes_by_item
from mdsel_ext.text.urls import namespace_of


class EmbedFiles(Protocol):
    """The files in which embeds look for pages. A method that accepts `dependencies` adds the files that it reads."""

    comment: str | None  # The text that replaces an HTML comment in embedded Markdown, or None to copy comments.

    def layout(self, dependencies: Dependencies) -> Layout:
        """Return the site's rules for URLs."""

    def namespaces(self) -> Collection[str]:
        """Return the namespace of every page."""

    def file_of(self, namespace: str, suffix: str, dependencies: Dependencies) -> str | None:
        """Return the path of the page with this namespace, relative to the docs folder, or None if there is none."""

    def file_in_project(self, file: str, dependencies: Dependencies) -> str | None:
        """Convert a path relative to the project into one relative to the docs folder, if the file exists."""

    def pinned_as_written(self, selector: Selector) -> list[Match]:
        """Find a pinned block in the files on disk, and return what a build's plugins have turned it into."""

    def embeddable(self, match: Match, embedding_page: Page, dependencies: Dependencies) -> list[Match]:
        """Return the part of `match` that `embedding_page` may show. Raise an error if it may show nothing."""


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
        # Explaining a miss can need every page's name or pins, so each selector's error is cached.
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
        embeds = [(index, line) for index, text in enumerate(body) if (line := parse_embed_line(text))]
        if not embeds:
            return source
        try:
            page = self.parser.parse_source(source)
        except MdselError as error:
            dependencies.cacheable = False
            return source._replace(embeds=[_failed_embed(source, index, line, error) for index, line in embeds])
        self.unfinished[source.file] = _Unfinished(page, dependencies)
        try:
            return _Expansion(self, page, dependencies).expanded(source)
        finally:
            del self.unfinished[source.file]


class _Expansion(Pages):
    """The expansion of one embedding page.

    It implements Pages so that the page's selectors can be resolved against it, and it records each file that they
    consult as a dependency.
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
        self._source_files: dict[str, None] = {}  # The files that the current embed took text from.

    def expanded(self, source: Source) -> Source:
        """Return `source` with each embed line replaced, and with the definitions that the new lines need appended."""
        replacements = {index: self._replacement(index, line) for index, line in embed_lines(self._embedding)}
        _lengthen_fences(self._embedding, replacements)
        if self._embedding.before_generation:
            replacements = _reindex(replacements, self._embedding.source, source)
        lines: list[str] = []
        origins: list[int] = []
        for index, origin in enumerate(source.origins):
            lines += replacements.get(index, (source.lines[index],))
            origins += [origin] * (len(lines) - len(origins))
        body_stop = source.body_stop + len(lines) - len(source.lines)
        for definition, origin in self._fitter.definitions.items():
            lines += ["", *definition.split("\n")]
            origins += [origin] * (len(lines) - len(origins))
        if any(embed.error or embed.moved_to for embed in self._embeds):
            self._dependencies.cacheable = False  # Suggestions and new selectors depend on every page.
        return source._replace(
            lines=lines, origins=origins, body_stop=body_stop, embeds=self._embeds, includes=self._counter.includes
        )

    def get(self, namespace: str, file: str | None = None) -> Page | None:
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

    def pages_with_pin(self, pin: str) -> Iterator[Page]:
        return self._readable((namespace_of(file), file) for file in self._parser.files_with(pin))

    def _readable(self, names: Iterable[tuple[str, str | None]]) -> Iterator[Page]:
        """Yield the page for each pair of namespace and file, skipping pages that are missing or cannot be read."""
        for namespace, file in names:
            with suppress(MdselError):
                if page := self.get(namespace, file):
                    yield page

    def _replacement(self, index: int, line: EmbedLine) -> list[str]:
        """Return the lines that replace the embed at `index`, and record the outcome in `self._embeds`."""
        page, source = self._embedding, self._embedding.source
        if line.escaped:
            return [source.lines[index].replace(";", "", 1)]
        self._inherited_error, self._source_files = None, {}
        try:
            lines, moved_to = self._content(index, page, line, [f"{page.file}:{source.origins[index]}"])
        except MdselError as error:
            self._embeds.append(_failed_embed(source, index, line, error))
            return [source.lines[index]]
        if self._inherited_error:
            embed = _failed_embed(source, index, line, self._inherited_error)
        else:
            embed = Embed(source.origins[index], line.selector, None, moved_to)
        self._embeds.append(embed._replace(files=list(self._source_files)))
        if page.line_types.get(index) != "block:code":
            # Blank lines keep the excerpt's blocks apart from their neighbours.
            if index > 0 and source.lines[index - 1].strip(MARGIN_CHARS):
                lines.insert(0, "")
            if index + 1 < len(source.lines) and source.lines[index + 1].strip(MARGIN_CHARS):
                lines.append("")
        return _indented(lines, line.margin)

    def _content(self, index: int, written_in: Page, line: EmbedLine, chain: list[str]) -> tuple[list[str], str | None]:
        """Return an embed's lines, and its new selector if its pinned content has moved.

        The lines are adapted to line `index` of the embedding page. `written_in` is the page that contains `line`,
        which differs for a nested embed. `chain` has the `file:line` of this embed and of those that led to it.
        """
        if len(chain) + len(self._unfinished) > limits.EMBED_DEPTH + 1:
            message = f"Embeds are nested deeper than the limit of {limits.EMBED_DEPTH}. Embed the original directly."
            raise MdselError("TOO_MANY_INCLUDES", message)
        self._counter.add(includes=1)
        written = self._read_selector(line)
        selector = written._replace(namespace=embedded_namespace(written, written_in.file))
        matches = self._require(selector._replace(heading=None))
        lines: list[str] = []
        table = None  # If the previous match was a row, this is its table.
        allowed = (self._files.embeddable(match, self._embedding, self._dependencies) for match in matches)
        for match in itertools.chain.from_iterable(allowed):
            self._source_files[match.page.file] = None
            fitted = self._fitter.fit(match.page, match.block, selector, index)
            if any(match.page is page for page, _ in self._unfinished.values()):
                fitted = self._expand_nested(index, match, selector, fitted, chain)
            else:
                self._inherit_embeds(match)
            self._counter.add(lines=fitted)
            if table and table is match.block.parent:
                lines += fitted[-1:]  # The previous row already added the table's header.
            else:
                lines += ["", *fitted] if lines else fitted
            table = match.block.parent if match.block.type == "row" else None
        return lines, readdressed(written, matches[0], written_in.file) if matches[0].moved else None

    def _read_selector(self, line: EmbedLine) -> Selector:
        """Parse an embed line's selector, which must be quoted."""
        if not line.closed:
            message = (
                f'The selector needs an opening and a closing quote, and nothing after: {EMBED_MARKER} "SELECTOR".'
            )
            raise SelectorSyntaxError("INVALID_SYNTAX", message, position=len(line.selector))
        return read_selector(self, line.selector, in_embed=True)

    def _require(self, selector: Selector) -> list[Match]:
        """Return the selector's matches, or raise SelectorNotFound.

        A miss is cached, unless its page is still being expanded and may yet gain the content.
        """
        is_unfinished = any(namespace_of(file) == selector.namespace for file in self._unfinished)
        if selector in self._misses and not is_unfinished:
            raise self._misses[selector].with_traceback(None)
        try:
            return require(self, selector)
        except SelectorNotFound as miss:
            if selector.pin and (found := self._files.pinned_as_written(selector)):
                return found
            if not is_unfinished:
                self._misses[selector] = miss
            raise

    def _expand_nested(
        self, index: int, match: Match, selector: Selector, fitted: list[str], chain: list[str]
    ) -> list[str]:
        """Expand the embeds in `fitted`, the lines of a match whose page is still being expanded.

        Raise EMBED_CYCLE if one of them is already in `chain`, or if the match depends on an unexpanded embed
        before it.
        """
        page, block = match.page, match.block
        first = selector.segments[0]
        scope = (resolve(page, [first]) or page.blocks)[0] if first.kind == "#" else page.blocks[0]
        counts_blocks = any(segment.kind not in ("#", "document", "root") for segment in selector.segments)
        places = []
        for at in range(scope.first if counts_blocks else block.first, block.last + 1):
            if (line := parse_embed_line(page.source.lines[at])) and not line.escaped:
                place = f"{page.file}:{page.source.origins[at]}"
                # An earlier embed may add blocks, which would change what an unpinned selector matches.
                if place in chain or (at < block.first and not selector.pin):
                    cycle = " -> ".join([*chain, place])
                    raise MdselError("EMBED_CYCLE", f"These embeds form a cycle: {cycle}. Change or remove one.")
                if at >= block.first:
                    places.append(place)
        lines: list[str] = []
        for text in fitted:
            line = parse_embed_line(text)
            if line is None or line.escaped:
                lines.append(text if line is None else text.replace(";", "", 1))
            else:
                inner, _ = self._content(index, page, line, [*chain, places.pop(0) if places else page.file])
                lines += _indented(inner, line.margin)
        return lines

    def _inherit_embeds(self, match: Match) -> None:
        """Count the already expanded embeds inside a match towards the current embed.

        The current embed inherits their source files, their share of the page's includes, and their errors. A cycle
        or an exceeded limit is raised, and any other error is only recorded.
        """
        source, (first, last) = match.page.source, match.block.lines
        inside = [embed for embed in source.embeds if first <= embed.line <= last]
        self._source_files.update({file: None for embed in inside for file in embed.files})
        for error in (MdselError(**embed.error) for embed in inside if embed.error):
            if error.code in ("EMBED_CYCLE", "TOO_MANY_INCLUDES"):
                raise error
            self._inherited_error = MdselError(error.code, f"The content has an embed that failed, at {error}")
        if inside:
            self._counter.add(includes=source.includes * len(inside) // len(source.embeds))


def _reindex(replacements: dict[int, list[str]], generated: Source, written: Source) -> dict[int, list[str]]:
    """Convert the keys of `replacements` from line indexes in `generated` to line indexes in `written`.

    `generated` is `written` after an extension replaced some of its lines with generated Markdown. Replacements for
    lines that exist only in `generated` are dropped.
    """
    places = indexes_by_item(zip(written.origins, written.lines, strict=True))
    moved = {}
    for index, line in enumerate(zip(generated.origins, generated.lines, strict=True)):
        place = places[line].pop(0) if places[line] else None
        if place is not None and index in replacements:
            moved[place] = replacements[index]
    return moved


def _lengthen_fences(page: Page, replacements: dict[int, list[str]]) -> None:
    """Add replacements that lengthen each code fence of `page` that a fence in the embedded lines would close."""
    lines = page.source.lines
    for block in page.blocks:
        if block.fenced and (opening := re.match(FENCE, lines[block.first])):
            fence = opening[1]
            content = (line for at in range(block.first, block.last) for line in replacements.get(at, ()))
            inside = [line.strip(MARGIN_CHARS) for line in content]
            if fence in inside:
                longer = fence[0] * (max(len(line) - len(line.lstrip(fence[0])) for line in inside) + 1)
                for at in (block.first, block.last):
                    replacements[at] = [lines[at].replace(fence, longer, 1)]


def _failed_embed(source: Source, index: int, line: EmbedLine, error: MdselError) -> Embed:
    """Return the record of an embed that failed, with the error located at the embed's line."""
    number = source.origins[index]
    fields = {**error_fields(error), "file": source.file, "line": number, "selector": line.selector}
    return Embed(number, line.selector, fields, None)


def _indented(lines: list[str], margin: str) -> list[str]:
    return [margin + line if line else margin.rstrip() for line in lines]
