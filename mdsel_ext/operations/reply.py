"""What an operation returns: its data, what went wrong, and the envelope and exit status that follow."""

import time
from collections.abc import Callable, Iterable
from typing import Any

from mdsel_ext.errors import MdselError, error_fields
from mdsel_ext.selectors.lookup import Match

ALL_DONE, NOTHING_DONE, WRONG_USAGE, PARTLY_DONE = 0, 1, 2, 4


class Reply:
    """`text` gives the data as plain text, for people and for agents."""

    def __init__(
        self, data: dict[str, Any] | None = None, text: Callable[[], str] = str, warnings: Iterable[str] = ()
    ) -> None:
        self.data = data
        self.text = text
        self.lines: Iterable[dict[str, Any]] = ()  # output in place of `data`; the rest is known once this is read
        self.done: list[str] = []  # the namespaces or selectors that worked
        self.matches: list[Match] = []  # the node of each match or result in `data`
        self.unresolved: list[str] = []
        self.errors: list[MdselError] = []
        self.warnings = list(warnings)
        self.is_a_report = False  # whether it accounts for its sources' problems itself, in its text too

    def add_problems(self, errors: Iterable[MdselError], warnings: Iterable[str]) -> None:
        """Those of the pages that were read come ahead of the operation's own."""
        unique = {(error.message, error.file, error.line, error.selector): error for error in (*errors, *self.errors)}
        self.errors = list(unique.values())
        self.warnings = list(dict.fromkeys((*warnings, *self.warnings)))

    @property
    def status(self) -> int:
        if not self.errors:
            return ALL_DONE
        return PARTLY_DONE if self.done else NOTHING_DONE

    def envelope(self, command: str) -> dict[str, Any]:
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
