"""Parsing a repository's own files as GitHub does. `PageParser` documents the methods."""

from mdsel_ext.dependencies import Dependencies, InputWatch
from mdsel_ext.errors import MdselError
from mdsel_ext.files import decode, file_error
from mdsel_ext.model.page import Page, Rendering
from mdsel_ext.model.source import Source
from mdsel_ext.parsing.github.parser import parse, source_of
from mdsel_ext.sources.protocol import Entry


class GitHubParser:
    """The parser for pages in GitHub's dialect. Such a page depends on no other file."""

    def __init__(self, watch: InputWatch, words: str) -> None:
        self._watch, self._words = watch, words

    def parse(self, entry: Entry) -> tuple[Page, Dependencies]:
        dependencies = Dependencies(self._watch)
        dependencies.cacheable = entry.data is None  # Content that does not come from a file cannot be checked later.
        data = dependencies.read(entry.path, entry.display_path) if entry.data is None else entry.data
        source = source_of(entry.namespace, entry.file, decode(data, entry.display_path))
        try:
            return parse(source, self._words), dependencies
        except MdselError as error:
            raise file_error(error.code, entry.display_path, error.message) from None

    def parse_edited(self, source: Source) -> Page:
        return parse(source, self._words)

    def render(self, page: Page) -> Rendering:
        return parse(page.source, self._words).rendering
