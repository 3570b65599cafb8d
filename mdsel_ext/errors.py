"""The errors of the package. Each has a `code` that the manual lists."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

# The `type` of each code, as the JSON envelope gives it.
TYPES = {
    "FILE_NOT_FOUND": "FILE_NOT_FOUND",
    "UNREADABLE": "FILE_NOT_FOUND",
    "FETCH_FAILED": "FILE_NOT_FOUND",
    "BAD_SNAPSHOT": "PARSE_ERROR",
    "NOT_UTF8": "PARSE_ERROR",
    "BAD_FRONT_MATTER": "PARSE_ERROR",
    "BAD_CONFIG": "PARSE_ERROR",
    "FILE_TOO_LARGE": "PARSE_ERROR",
    "TOO_DEEP": "PARSE_ERROR",
    "TOO_MANY_LINKS": "PARSE_ERROR",
    "TOO_MANY_INCLUDES": "PARSE_ERROR",
    "CONVERSION_FAILED": "PARSE_ERROR",
    "INVALID_SYNTAX": "INVALID_SELECTOR",
    "SELECTOR_TOO_LONG": "INVALID_SELECTOR",
    "NO_MATCH": "SELECTOR_NOT_FOUND",
    "PAGE_OUT_OF_RANGE": "SELECTOR_NOT_FOUND",
    "STALE_PIN": "SELECTOR_NOT_FOUND",
    "UNKNOWN_NAMESPACE": "NAMESPACE_NOT_FOUND",
    "AMBIGUOUS_NAMESPACE": "NAMESPACE_NOT_FOUND",
    "BROKEN_LINK": "PROCESSING_ERROR",
    "OUTSIDE_PROJECT": "PROCESSING_ERROR",
    "WITHHELD": "PROCESSING_ERROR",
    "EMBED_CYCLE": "PROCESSING_ERROR",
    "NOT_ONE_MATCH": "PROCESSING_ERROR",
    "NOT_EDITABLE": "PROCESSING_ERROR",
    "EDIT_SPILLS": "PROCESSING_ERROR",
    "EDIT_CONFLICT": "PROCESSING_ERROR",
    "GIT_FAILED": "PROCESSING_ERROR",
    "STALE_CONTEXT": "PROCESSING_ERROR",
    "BAD_ARGUMENT": "PROCESSING_ERROR",
    "WRITE_FAILED": "PROCESSING_ERROR",
    "BUILD_FAILED": "PROCESSING_ERROR",
    "MODEL_UNAVAILABLE": "PROCESSING_ERROR",
    "MISSING_EXTRA": "PROCESSING_ERROR",
}


class MdselError(Exception):
    """The base of every error that this package raises."""

    def __init__(
        self,
        code: str,
        message: str,
        *,
        file: str | None = None,
        line: int | None = None,
        selector: str | None = None,
        position: int | None = None,
        suggestions: Iterable[str] = (),
    ) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message
        self.file = file
        self.line = line
        self.selector = selector
        self.position = position
        self.suggestions = list(suggestions)

    @property
    def type(self) -> str:
        """The family of its `code`."""
        return TYPES[self.code]

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}: " if self.line else ""
        hint = f" Try: {', '.join(self.suggestions)}" if self.suggestions else ""
        return f"{place}{self.message}{hint}"


class SelectorSyntaxError(MdselError, ValueError):
    """A selector that breaks the grammar; `position` counts characters from 0."""


class SelectorNotFound(MdselError, LookupError):
    """A selector that matches nothing; `suggestions` are selectors that do."""


class BadArgument(MdselError, ValueError):
    """An argument outside its range or its choices."""


def bad_argument(message: str) -> BadArgument:
    """The error for an argument that cannot be used."""
    return BadArgument("BAD_ARGUMENT", message)


def error_fields(error: MdselError) -> dict[str, Any]:
    """The arguments that make this error again, less the empty ones."""
    return {key: value for key, value in vars(error).items() if value is not None and value != []}


def check_range(name: str, value: int, low: int, high: int | None = None) -> int:
    """The value, or BadArgument if it is no whole number in the range."""
    if type(value) is not int or value < low or (high is not None and value > high):
        allowed = f"of {low} or more" if high is None else f"from {low:,} to {high:,}"
        raise bad_argument(f"{name} must be a whole number {allowed}, not {value!r}.")
    return value


def check_choice(name: str, value: str, choices: tuple[str, ...]) -> str:
    """The value, or BadArgument if it is none of the choices."""
    if value not in choices:
        raise bad_argument(f"{name} must be one of {', '.join(choices)}, not {value!r}.")
    return value
