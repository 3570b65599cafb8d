"""Deciding what may be edited: which sources, which node, and which lines of a page."""

from collections import Counter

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

_MAX_SUGGESTIONS = 5


class EditablePage:
    """A parsed page together with its file.

    The page's source has its snippets and embeds expanded, so its lines differ from the file's. In this package an
    `index` counts the lines of the source, and a `line` counts those of the file.
    """

    def __init__(self, source: FileSource, page: Page) -> None:
        self.page = page
        self.entry = source.entry_of(page)
        self.file = TextFile(self.entry.path, self.entry.display_path)
        if not source.was_read_as(self.entry.path, self.file.data):
            raise changed_meanwhile(self.entry.display_path)
        self._origin_counts = Counter(page.source.origins)

    def line_of(self, index: int) -> int:
        """Return the file's line, from 0, that a source line comes from, or -1 if an extension appended it."""
        return self.page.source.origins[index] - 1

    def is_written_here(self, index: int) -> bool:
        """Return whether a source line is written in the page's own file, and not included or generated."""
        line = self.line_of(index)
        written = self.file.lines[line] if 0 <= line < len(self.file.lines) else ""
        return line >= 0 and self._origin_counts[line + 1] == 1 and written == self.page.source.lines[index]

    def require_written_here(self, index: int) -> None:
        """Raise NOT_EDITABLE if a source line is included or generated."""
        if not self.is_written_here(index):
            raise self.not_editable(index)

    def not_editable(self, index: int) -> MdselError:
        """Return the error that says where an included or generated source line comes from."""
        line, display_path = self.line_of(index), self.entry.display_path
        files = next((embed.files for embed in self.page.source.embeds if embed.line == line + 1), ())
        cause = f"comes from the line `{self.file.lines[line].strip()}`" if line >= 0 else "is appended by an extension"
        message = f"This text {cause}. Edit it in {files[0] if files else 'the file where it is written'}."
        return MdselError("NOT_EDITABLE", message, file=display_path, line=line + 1 or None)


def writable(source: PageSource) -> FileSource:
    """Return the source if its pages are files on disk, and raise NOT_EDITABLE otherwise."""
    if not isinstance(source, FileSource):
        raise MdselError("NOT_EDITABLE", "Snapshots and URLs are read-only. Pass the site's source files instead.")
    if any(root.page and root.page.data is not None for root in source.roots):
        raise MdselError("NOT_EDITABLE", "Standard input is read-only. Pass the path of a file instead.")
    return source


def single_match(source: FileSource, target: str | Selector) -> Match:
    """Return the one node that a selector matches, or raise an error if it is unclear which text to change.

    Pinned content that has moved is followed only within its page, and only if that page has no copy of it.
    """
    selector = read_selector(source, target)
    named_page = page_named(source, selector)
    matches = find(OnePage(named_page), selector._replace(namespace=named_page.namespace)) if named_page else []
    matches = matches or require(source, selector)
    suggestions = [match.selector for match in matches[:_MAX_SUGGESTIONS]]
    if len(matches) > 1 or selector.page is not None:
        problem = f"has {len(matches)} matches" if len(matches) > 1 else "selects one page of an excerpt"
        message = f"{selector.text} {problem}. To make a change, select exactly one whole node."
        raise MdselError("NOT_ONE_MATCH", message, selector=selector.text, suggestions=suggestions)
    page, block, moved = matches[0]
    same_type = candidates(page, Segment(block.type), page.blocks[0]) if moved else []
    has_copy = sum(pin_of(page, node) == selector.pin for node in same_type) > 1
    if has_copy or (moved and selector.namespace and page is not named_page):
        message = f"The content pinned as {selector.pin} is no longer at {selector.path}, and the same content "
        message += "elsewhere may be a copy. Select the node that you mean again."
        raise SelectorNotFound("STALE_PIN", message, selector=selector.text, suggestions=suggestions)
    if not block.placed:
        message = f"The source lines of {block.path} could not be located for certain. Edit the file directly."
        raise MdselError("NOT_EDITABLE", message, file=page.provenance.file_path, line=block.lines[0])
    return matches[0]
