"""The input to a parse: a page's lines of Markdown, and where each line came from."""

from collections.abc import Sequence
from typing import Any, NamedTuple


class Embed(NamedTuple):
    """The outcome of expanding one embed line."""

    line: int  # The embed's line number in the file.
    selector: str  # The selector as written.
    error: dict[str, Any] | None  # If the embed failed, the arguments of its MdselError (see `error_fields`).
    moved_to: str | None  # If the pinned content has moved, the selector of its new position.
    files: Sequence[str] = ()  # The files that supplied text, including through nested embeds.


class Source(NamedTuple):
    """The Markdown of a page, as lines that can be traced back to the page's file.

    A source starts as the text of a file. Each step that expands snippets or embeds makes a new one, so an index into
    `lines` is not a line number in the file. `origins` maps the first to the second.

    Snapshots store the names of the fields, so they must not be renamed.
    """

    namespace: str  # The page's name in selectors, such as `guide/install`.
    file: str  # The page's path relative to the docs folder, such as `guide/install.md`.
    header: str  # The front matter as written, including its delimiters, or "" if there is none.
    lines: Sequence[str]  # The Markdown after the front matter, without line endings.
    # For each of `lines`, its line number in the file, counted from 1. Included text has the number of the line that
    # included it. Text that no line asked for, such as that of `auto_append`, has 0.
    origins: Sequence[int]
    # The index in `lines` at which the page's body ends. Later lines were appended, for example by `auto_append` or
    # to supply the link definitions that embedded content needs.
    body_stop: int
    # The numbers of the file's non-blank lines that left nothing in `lines`, such as a snippet's section markers.
    unused_lines: Sequence[int] = ()
    embeds: Sequence[Embed] = ()  # The outcome of each embed line.
    includes: int = 0  # The number of snippets and embeds that were expanded. `limits.INCLUDES` caps it.
    warnings: Sequence[str] = ()  # Warnings from reading and expanding the file.
    # Whether some lines were converted from HTML. Their headings end in `{#id}`, which the author did not write.
    has_made_ids: bool = False

    @classmethod
    def of_text(cls, namespace: str, file: str, header: str, body: str) -> "Source":
        """Return the source of a file that has the front matter `header` followed by the Markdown `body`."""
        lines, first = body.split("\n"), header.count("\n") + 1
        return cls(namespace, file, header, lines, list(range(first, first + len(lines))), len(lines))

    def with_warnings(self, *warnings: str) -> "Source":
        """Return a copy with these warnings added, each prefixed with the file's path."""
        return self._replace(warnings=[*self.warnings, *(f"{self.file}: {warning}" for warning in warnings)])
