"""Replacing a page's embed lines with what they select.

A selector is resolved in its page as readers get it, with that page's own embeds expanded. Only a page
that is itself still being expanded is taken as written, and then the embeds inside the selected block
are followed one by one. So pages may embed parts of each other, and only a true cycle is refused.
"""

from __future__ import annotations

import posixpath
import re
from collections.abc import Collection, Iterator
from typing import Protocol

from mdsel_ext import limits
from mdsel_ext.embeds.fit import Fitter
from mdsel_ext.embeds.lines import MARK, EmbedLine, embed_lines, read_embed_line
from mdsel_ext.errors import MdselError, SelectorSyntaxError, error_fields
from mdsel_ext.model.page import Embed, Page
from mdsel_ext.parsing.guards import too_many_includes
from mdsel_ext.selectors.lookup import Match, readdressed, require
from mdsel_ext.selectors.resolve import resolve
from mdsel_ext.selectors.syntax import Selector, compile_embed
from mdsel_ext.text.margins import FENCE
from mdsel_ext.text.urls import Layout, namespace_of


class Folder(Protocol):
    """The docs folder in which embeds look for pages."""

    layout: Layout

    def file_of(self, namespace: str, suffix: str) -> str | None: ...

    def namespaces(self) -> Collection[str]: ...

    def embedded(self, file: str) -> Page:
        """The parsed page, with its embeds expanded."""

    def outline(self, page: Page) -> Page:
        """A parsed copy of a page that so far has only its source."""

    def has_attr_list(self, page: Page) -> bool: ...


class Expander:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._unfinished: dict[str, Page] = {}  # by file, as written

    @property
    def busy(self) -> bool:
        return bool(self._unfinished)

    def expand(self, page: Page) -> None:
        """Rewrite the page's source in place. An embed that fails stays as it is, and `page.embeds` says why."""
        lines = [(index, line) for index in range(page.body_stop) if (line := read_embed_line(page.source[index]))]
        if not lines:
            return
        try:
            host = self._folder.outline(page)
        except MdselError as error:
            for index, line in lines:
                _note_failure(page, page.origins[index], line, error)
            return
        host.dependencies, host.includes = page.dependencies, page.includes
        self._unfinished[page.file] = host
        try:
            job = _Job(page, Fitter(host, self._folder.layout, self._folder.has_attr_list(page)))
            replacements = {index: self._replacement(job, host, index, line) for index, line in embed_lines(host)}
        finally:
            del self._unfinished[page.file]
        _lengthen_fences(host, replacements)
        expanded = [
            (line, origin)
            for index, origin in enumerate(page.origins)
            for line in replacements.get(index, (page.source[index],))
        ]
        page.body_stop += len(expanded) - len(page.source)
        expanded += [
            (line, origin) for text, origin in job.fitter.definitions.items() for line in ("", *text.split("\n"))
        ]
        page.source, page.origins = [line for line, _ in expanded], [origin for _, origin in expanded]

    def _replacement(self, job: _Job, host: Page, index: int, line: EmbedLine) -> list[str]:
        if line.escaped:
            return [host.source[index].replace(";", "", 1)]
        page, number, job.inherited_error = job.page, host.origins[index], None
        try:
            lines, moved_to = self._content(job, index, host, line, [f"{page.file}:{number}"])
        except MdselError as error:
            _note_failure(page, number, line, error)
            return [host.source[index]]
        if job.inherited_error:
            _note_failure(page, number, line, job.inherited_error)
        else:
            page.embeds.append(Embed(number, line.selector, None, moved_to))
        if host.line_types.get(index) != "block:code":
            # Blank lines keep the excerpt's blocks apart from their neighbours.
            before, after = (
                host.source[at].strip("> \t") if 0 <= at < len(host.source) else "" for at in (index - 1, index + 1)
            )
            lines = [""] * bool(before) + lines + [""] * bool(after)
        return _indented(lines, line.margin)

    def _content(
        self, job: _Job, index: int, holder: Page, line: EmbedLine, chain: list[str]
    ) -> tuple[list[str], str | None]:
        """The lines for an embed of `holder`, fitted to the host's line `index`; and its new selector, if it moved."""
        if len(chain) + len(self._unfinished) > limits.EMBED_DEPTH + 1:
            raise MdselError("TOO_MANY_INCLUDES", f"Embeds are nested deeper than the limit of {limits.EMBED_DEPTH}.")
        job.count(1, 0)
        written = _compile(line)
        selector = written._replace(namespace=_namespace(written, holder))
        matches = require(_Pages(self._folder, self._unfinished, job.page), selector)
        lines: list[str] = []
        for match in matches:
            fitted = job.fitter.fit(match.page, match.block, selector, index)
            if match.page is self._unfinished.get(match.page.file):
                fitted = self._follow(job, index, match, selector, fitted, chain)
            else:
                job.inherit(match)
            job.count(0, sum(map(len, fitted)) + len(fitted))
            lines += [""] * bool(lines) + fitted
        if matches[0].moved:
            job.page.cacheable = False
            return lines, readdressed(written, matches[0], holder.file)
        return lines, None

    def _follow(
        self, job: _Job, index: int, match: Match, selector: Selector, fitted: list[str], chain: list[str]
    ) -> list[str]:
        """Expand the embeds inside a block of a page that is taken as written."""
        page, block = match.page, match.block
        first = selector.segments[0]
        scope = (resolve(page, [first]) or page.blocks)[0] if first.kind == "#" else page.blocks[0]
        counts_blocks = any(segment.kind not in ("#", "document", "root") for segment in selector.segments)
        places = []
        for at in range(scope.first if counts_blocks else block.first, block.last + 1):
            if (line := read_embed_line(page.source[at])) and not line.escaped:
                place = f"{page.file}:{page.origins[at]}"
                # An index cannot be counted past an embed whose content is not known yet.
                if place in chain or (at < block.first and not selector.pin):
                    raise _cycle([*chain, place])
                places += [place] if at >= block.first else []
        lines: list[str] = []
        for text in fitted:
            line = read_embed_line(text)
            if line is None or line.escaped:
                lines.append(text if line is None else text.replace(";", "", 1))
            else:
                inner, _ = self._content(job, index, page, line, [*chain, places.pop(0) if places else page.file])
                lines += _indented(inner, line.margin)
        return lines


class _Job:
    """The expansion of one page."""

    def __init__(self, page: Page, fitter: Fitter) -> None:
        self.page = page
        self.fitter = fitter
        self.inherited_error: MdselError | None = None  # of an embed inside what the current one brings in
        self._characters = 0

    def inherit(self, match: Match) -> None:
        """Take on the includes inside a match, and their failures. A cycle or a limit met there is met here too."""
        page, (first, last) = match.page, match.block.lines
        inside = [embed for embed in page.embeds if first <= embed.line <= last]
        for error in (MdselError(**embed.error) for embed in inside if embed.error):
            if error.code in ("EMBED_CYCLE", "TOO_MANY_INCLUDES"):
                raise error
            self.inherited_error = MdselError(error.code, f"It brings in an embed that failed, at {error}")
        self.count(page.includes * len(inside) // len(page.embeds) if inside else 0, 0)

    def count(self, includes: int, characters: int) -> None:
        self.page.includes += includes
        self._characters += characters
        if self.page.includes > limits.INCLUDES or self._characters > limits.INCLUDED_CHARACTERS:
            raise too_many_includes()


class _Pages:
    """The folder as selectors see it. What they read becomes a dependency of `host`."""

    def __init__(self, folder: Folder, unfinished: dict[str, Page], host: Page) -> None:
        self._folder = folder
        self._unfinished = unfinished
        self._host = host

    def get(self, namespace: str, file: str | None = None) -> Page | None:
        page = next((page for page in self._unfinished.values() if namespace_of(page.file) == namespace), None)
        if page is None and (found := self._folder.file_of(namespace, posixpath.splitext(file or "")[1] or ".md")):
            page = self._folder.embedded(found)
        if page:
            self._host.dependencies.update(page.dependencies)
            self._host.cacheable &= page.cacheable and page.file.endswith(".md")
        return page

    def namespaces(self) -> Collection[str]:
        self._host.cacheable = False  # Any new page could change the answer.
        return self._folder.namespaces()

    def stream(self) -> Iterator[Page]:
        for namespace in self.namespaces():
            try:
                if page := self.get(namespace):
                    yield page
            except MdselError:
                continue


def _lengthen_fences(host: Page, replacements: dict[int, list[str]]) -> None:
    """A fence in what is embedded must not close the host's fence around it."""
    for block in host.blocks:
        if block.fenced and (opening := re.match(FENCE, host.source[block.first])):
            fence = opening[1]
            inside = [line.strip("> \t") for at in range(block.first, block.last) for line in replacements.get(at, ())]
            if fence in inside:
                longer = fence[0] * (max(len(line) - len(line.lstrip(fence[0])) for line in inside) + 1)
                for at in (block.first, block.last):
                    replacements[at] = [host.source[at].replace(fence, longer, 1)]


def _note_failure(page: Page, number: int, line: EmbedLine, error: MdselError) -> None:
    fields = {**error_fields(error), "file": page.file, "line": number, "selector": line.selector}
    page.embeds.append(Embed(number, line.selector, fields, None))
    page.cacheable = False  # The suggestions depend on every page.


def _compile(line: EmbedLine) -> Selector:
    if not line.closed:
        message = f'The selector needs an opening and a closing quote, and nothing after them: {MARK} "SELECTOR".'
        raise SelectorSyntaxError("INVALID_SYNTAX", message, position=len(line.selector))
    return compile_embed(line.selector)


def _namespace(selector: Selector, holder: Page) -> str:
    if selector.namespace is None:
        return namespace_of(holder.file)
    folder = posixpath.dirname(holder.file) if selector.namespace.startswith(("./", "../")) else ""
    return posixpath.normpath(posixpath.join(folder, selector.namespace.lstrip("/")))


def _cycle(chain: list[str]) -> MdselError:
    return MdselError("EMBED_CYCLE", f"These embeds form a cycle: {' -> '.join(chain)}.")


def _indented(lines: list[str], margin: str) -> list[str]:
    return [margin + line if line else margin.rstrip() for line in lines]
