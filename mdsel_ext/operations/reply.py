"""The result of an operation, with its JSON form and exit status."""

import time
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from mdsel_ext.errors import MdselError, error_fields
from mdsel_ext.selectors.lookup import Match

# The command's exit statuses.
ALL_DONE, NOTHING_DONE, WRONG_USAGE, PARTLY_DONE = 0, 1, 2, 4


class Reply:
    """An operation's data, errors and warnings.

    `text` formats the data as plain text. It is a function so that JSON output does not pay for the formatting. The
    default, `str`, returns "".
    """

    def __init__(
        self, data: dict[str, Any] | None = None, text: Callable[[], str] = str, warnings: Iterable[str] = ()
    ) -> None:
        self.data = data
        self.text = text
        # Output to stream as JSON Lines instead of `data`. The other fields are complete only after it is consumed.
        self.records: Iterable[Mapping[str, Any]] = ()
        # The pages, selectors or files that succeeded. If there are errors too, these make it a partial success.
        self.done: list[str] = []
        self.matches: list[Match] = []  # The node behind each match or search result in `data`.
        self.unresolved: list[str] = []  # The selectors that failed.
        self.errors: list[MdselError] = []
        self.warnings = list(warnings)
        # The command adds the source's errors and warnings to a reply, and prints the errors after the text. A report
        # already has those that it needs, and its text, if any, lists the errors.
        self.is_a_report = False

    def add_problems(self, errors: Iterable[MdselError], warnings: Iterable[str]) -> None:
        """Insert errors and warnings, usually a source's, before the reply's own, and drop duplicates."""
        unique = {(error.message, error.file, error.line, error.selector): error for error in (*errors, *self.errors)}
        self.errors = list(unique.values())
        self.warnings = list(dict.fromkeys((*warnings, *self.warnings)))

    @property
    def status(self) -> int:
        """The command's exit status."""
        if not self.errors:
            return ALL_DONE
        return PARTLY_DONE if self.done else NOTHING_DONE

    def envelope(self, command: str) -> dict[str, Any]:
        """Return the JSON object that the command prints. Empty lists are left out."""
        optional = {
            "partial_results": self.done if self.errors else None,
            "unresolved_selectors": self.unresolved,
            "warnings": self.warnings,
            "errors": [{"type": error.type, **error_fields(error)} for error in self.errors],
        }
        return {
            "success": not self.errors,
            "command": command,
            "timestamp": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()),
            "data": self.data,
            **{name: value for name, value in optional.items() if value},
        }
