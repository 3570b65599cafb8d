"""What goes into a parse: the author's lines, and where each stands in its file."""

from collections.abc import Sequence
from typing import Any, NamedTuple


class Embed(NamedTuple):
    """What became of an embed line."""

    line: int
    selector: str
    error: dict[str, Any] | None
    moved_to: str | None
    files: Sequence[str] = ()  # those that it took text from, through other embeds too


class Source(NamedTuple):
    """It starts as a file's text. Each step that expands includes or embeds makes a new one."""

    namespace: str
    file: str  # relative to the docs folder
    header: str  # the front matter, as written
    lines: Sequence[str]
    origins: Sequence[int]  # the file's line number for each line; 0 for none
    body_stop: int  # the lines from here on were appended to the page
    unused_lines: Sequence[int] = ()  # the file's lines that left nothing, such as a snippet's markers
    embeds: Sequence[Embed] = ()
    includes: int = 0  # how many snippets and embeds it took
    warnings: Sequence[str] = ()
    has_made_ids: bool = False  # whether it has Markdown that was made from HTML, with `{#id}` after its headings

    @classmethod
    def of_text(cls, namespace: str, file: str, header: str, body: str) -> "Source":
        lines, first = body.split("\n"), header.count("\n") + 1
        return cls(namespace, file, header, lines, list(range(first, first + len(lines))), len(lines))

    def with_warnings(self, *warnings: str) -> "Source":
        return self._replace(warnings=[*self.warnings, *(f"{self.file}: {warning}" for warning in warnings)])
