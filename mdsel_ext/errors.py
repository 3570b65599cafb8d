"""The errors of the package. Each has a `code` that the manual lists."""

from collections.abc import Iterable
from typing import Any

_CODES_BY_TYPE = {
    "FILE_NOT_FOUND": ("FILE_NOT_FOUND", "UNREADABLE", "FETCH_FAILED"),
    "PARSE_ERROR": (
        *("BAD_SNAPSHOT", "NOT_UTF8", "BAD_FRONT_MATTER", "BAD_CONFIG", "FILE_TOO_LARGE", "TOO_DEEP"),
        *("TOO_MANY_LINKS", "TOO_MANY_INCLUDES", "CONVERSION_FAILED"),
    ),
    "INVALID_SELECTOR": ("INVALID_SYNTAX", "SELECTOR_TOO_LONG"),
    "SELECTOR_NOT_FOUND": ("NO_MATCH", "PAGE_OUT_OF_RANGE", "STALE_PIN"),
    "NAMESPACE_NOT_FOUND": ("UNKNOWN_NAMESPACE", "AMBIGUOUS_NAMESPACE"),
    "PROCESSING_ERROR": (
        *("BROKEN_LINK", "OUTSIDE_PROJECT", "WITHHELD", "EMBED_CYCLE", "NOT_ONE_MATCH", "NOT_EDITABLE"),
        *("EDIT_SPILLS", "EDIT_CONFLICT", "GIT_FAILED", "STALE_CONTEXT", "BAD_ARGUMENT", "WRITE_FAILED"),
        *("BUILD_FAILED", "MODEL_UNAVAILABLE", "MISSING_EXTRA"),
    ),
}
# Maps each error code to the broader `type` that JSON output reports beside it.
TYPES = {code: type for type, codes in _CODES_BY_TYPE.items() for code in codes}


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
