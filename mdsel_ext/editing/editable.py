"""A page beside its file: which of its lines are written there, and which come from elsewhere."""

from collections import Counter
from functools import cached_property

from mdsel_ext.editing.plan import changed_meanwhile
from mdsel_ext.editing.text_file import TextFile
from mdsel_ext.errors import MdselError, SelectorNotFound
from mdsel_ext.model.page import Page
from mdsel_ext.selectors.addresses import read_selector
from mdsel_ext.selectors.lookup import Match, OnePage, find, page_named, require
from mdsel_ext.selectors.pins import pin_of
from mdsel_ext.selectors.resolve import candidates
from mdsel_ext.selectors.syntax import Segment, Selector
from mdsel_ext.sources.files.source import FileSource
from mdsel_ext.sources.protocol import PageSource

_SUGGESTIONS = 5


class EditablePage:
    def __init__(self, source: FileSource, page: Page) -> None:
        self.page = page
        self.entry = source.entry_of(page)
        self.file = TextFile(self.entry.path, self.entry.display_path)
        if not source.was_read_as(self.entry.path, self.file.data):
            raise changed_meanwhile(self.entry.display_path)

    def line_of(self, index: int) -> int:
        """The file's line, from 0, that a line of the source is or came of."""
        return self.page.source.origins[index] - 1

    def is_written_here(self, index: int) -> bool:
        line = self.line_of(index)
        written = self.file.lines[line] if 0 <= line < len(self.file.lines) else ""
        return line >= 0 and self._counts[line + 1] == 1 and written == self.page.source.lines[index]

    def require_written_here(self, index: int) -> None:
        if not self.is_written_here(index):
            raise self.not_editable(index)

    def not_editable(self, index: int) -> MdselError:
        line, display_path = self.line_of(index), self.entry.display_path
        files = next((embed.files for embed in self.page.source.embeds if embed.line == line + 1), ())
        cause = f"comes of the line `{self.file.lines[line].strip()}`" if line >= 0 else "is appended by an extension"
        advice = f"Edit it in {files[0]}." if files else "Edit it where it is written."
        return MdselError("NOT_EDITABLE", f"This text {cause}. {advice}", file=display_path, line=line + 1 or None)

    @cached_property
    def _counts(self) -> Counter[int]:
        return Counter(self.page.source.origins)


def writable(source: PageSource) -> FileSource:
    if not isinstance(source, FileSource):
        raise MdselError("NOT_EDITABLE", "A snapshot and a URL are read-only. Name the site's sources.")
    if any(root.page and root.page.data is not None for root in source.roots):
        raise MdselError("NOT_EDITABLE", "Standard input is read-only. Name a file.")
    return source


def the_one_match(source: FileSource, given: str | Selector) -> Match:
    """Pinned content is followed only within its page, and only if no twin could be meant."""
    selector = read_selector(source, given)
    home = page_named(source, selector)
    matches = (find(OnePage(home), selector._replace(namespace=home.namespace)) if home else []) or require(
        source, selector
    )
    suggestions = [match.selector for match in matches[:_SUGGESTIONS]]
    if len(matches) > 1 or selector.page is not None:
        problem = f"has {len(matches)} matches" if len(matches) > 1 else "names a page of an excerpt"
        message = f"A change needs exactly one whole node, and {selector.text} {problem}."
        raise MdselError("NOT_ONE_MATCH", message, selector=selector.text, suggestions=suggestions)
    page, block, moved = matches[0]
    alike = candidates(page, Segment(block.type), page.blocks[0]) if moved else []
    if moved and (
        (selector.namespace and page is not home) or sum(pin_of(page, node) == selector.pin for node in alike) > 1
    ):
        message = (
            f"The content pinned as {selector.pin} is no longer at {selector.path}, and what is like it may be a copy."
        )
        raise SelectorNotFound("STALE_PIN", message, selector=selector.text, suggestions=suggestions)
    if not block.placed:
        message = f"The source of {block.path} was not found for certain."
        raise MdselError("NOT_EDITABLE", message, file=page.provenance.file_path, line=block.lines[0])
    return matches[0]
