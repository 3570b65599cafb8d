"""What an operation returns: its data, what went wrong, and the envelope and exit status that follow."""

from __future__ import annotations

import time
from collections.abc import Iterable
from typing import Any

from mdsel_ext.errors import MdselError, error_fields

ALL_DONE, NOTHING_DONE, WRONG_USAGE, PARTLY_DONE = 0, 1, 2, 4


class Reply:
    def __init__(self, command: str, data: dict[str, Any] | None = None) -> None:
        self.command = command
        self.data = data
        self.done: list[str] = []  # the namespaces or selectors that worked
        self.unresolved: list[str] = []
        self.errors: list[MdselError] = []
        self.warnings: list[str] = []

    def including(self, errors: Iterable[MdselError], warnings: Iterable[str]) -> Reply:
        """Add the problems of the pages that were read, ahead of the operation's own."""
        self.errors = list(
            {
                (error.message, error.file, error.line, error.selector): error for error in (*errors, *self.errors)
            }.values()
        )
        self.warnings = list(dict.fromkeys((*warnings, *self.warnings)))
        return self

    @property
    def status(self) -> int:
        return ALL_DONE if not self.errors else PARTLY_DONE if self.done else NOTHING_DONE

    def envelope(self) -> dict[str, Any]:
        optional = {
            "partial_results": self.done if self.errors else None,
            "unresolved_selectors": self.unresolved,
            "warnings": self.warnings,
            "errors": [{"type": error.type, **error_fields(error)} for error in self.errors],
        }
        return {
            "success": not self.errors,
            "command": self.command,
            "timestamp": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()),
            "data": self.data,
            **{name: value for name, value in optional.items() if value},
        }
