"""The package's exceptions, and helpers that check arguments. The manual lists every error `code`."""

from collections.abc import Iterable
from typing import Any

from mdsel_ext.passwords import without_passwords

_CODES_BY_TYPE = {
    "FILE_NOT_FOUND": ("FILE_NOT_FOUND", "UNREADABLE", "FETCH_FAILED"),
    "PARSE_ERROR": (
        *("BAD_SNAPSHOT", "NOT_UTF8", "BAD_FRONT_MATTER", "BAD_CONFIG", "FILE_TOO_LARGE", "TOO_DEEP"),
        *("TOO_MANY_LINKS", "TOO_MANY_INCLUDES", "CONVERSION_FAILED", "NEEDS_JAVASCRIPT"),
    ),
    "INVALID_SELECTOR": ("INVALID_SYNTAX", "SELECTOR_TOO_LONG"),
    "SELECTOR_NOT_FOUND": ("NO_MATCH", "PAGE_OUT_OF_RANGE", "STALE_PIN"),
    "NAMESPACE_NOT_FOUND": ("UNKNOWN_NAMESPACE", "AMBIGUOUS_NAMESPACE"),
    "PROCESSING_ERROR": (
        *("BROKEN_LINK", "OUTSIDE_PROJECT", "WITHHELD", "EMBED_CYCLE", "NOT_ONE_MATCH", "NOT_EDITABLE"),
        *("EDIT_SPILLS", "EDIT_CONFLICT", "TRUNCATED_TEXT", "GIT_FAILED", "STALE_CONTEXT", "BAD_ARGUMENT"),
        *("WRITE_FAILED", "BUILD_FAILED", "MODEL_UNAVAILABLE", "MISSING_EXTRA", "TOO_MANY_PAGES", "LOST_URL"),
    ),
}
# Maps each error code to the broader `type` that JSON output reports beside it.
TYPES = {code: type for type, codes in _CODES_BY_TYPE.items() for code in codes}


class MdselError(Exception):
    """The base class of every error that this package raises.

    `str(error)` is the message, preceded by the file and line if there is a line, and followed by any suggestions.

    Attributes:
        code: What went wrong, as a constant such as `NO_MATCH`. Test this rather than the message.
        message: An explanation for people. Its wording may change between releases.
        file: The file that the error concerns, if any.
        line: The line number in `file`, counted from 1, if known.
        selector: The selector that failed, if any.
        position: The offset of a syntax error in the selector, counted from 0.
        suggestions: Selectors or links that may have been meant, the likeliest first.
    """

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
        message = without_passwords(message)
        super().__init__(code, message)
        self.code = code
        self.message = message
        self.file = file and without_passwords(file)
        self.line = line
        self.selector = selector and without_passwords(selector)
        self.position = position
        self.suggestions = list(suggestions)

    @property
    def type(self) -> str:
        """The broad category of the error's `code`, such as `SELECTOR_NOT_FOUND` for `NO_MATCH`."""
        return TYPES[self.code]

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}: " if self.line else ""
        hint = f" Try: {', '.join(self.suggestions)}" if self.suggestions else ""
        return f"{place}{self.message}{hint}"


class SelectorSyntaxError(MdselError, ValueError):
    """An error for a selector that cannot be parsed. `position` is the offset of the problem, counted from 0."""


class SelectorNotFound(MdselError, LookupError):
    """An error for a selector that matches nothing. `suggestions` lists similar selectors that do match."""


class BadArgument(MdselError, ValueError):
    """An error for an argument that cannot be used, such as a number that is out of range."""


def bad_argument(message: str) -> BadArgument:
    """Return a BadArgument error with this message, for the caller to raise."""
    return BadArgument("BAD_ARGUMENT", message)


def error_fields(error: MdselError) -> dict[str, Any]:
    """Return the error's non-empty attributes. `MdselError(**fields)` recreates the error from them."""
    return {key: value for key, value in vars(error).items() if value is not None and value != []}


def check_range(name: str, value: int, low: int, high: int | None = None) -> int:
    """Return `value` if it is an integer from `low` to `high` inclusive. Otherwise raise BadArgument.

    `name` is the argument's name for the message. If `high` is None, there is no upper limit.
    """
    if type(value) is not int or value < low or (high is not None and value > high):
        allowed = f"of {low} or more" if high is None else f"from {low:,} to {high:,}"
        raise bad_argument(f"{name} must be a whole number {allowed}, not {value!r}.")
    return value


def check_choice(name: str, value: str, choices: tuple[str, ...]) -> str:
    """Return `value` if it is one of `choices`. Otherwise raise BadArgument, calling the argument `name`."""
    if value not in choices:
        raise bad_argument(f"{name} must be one of {', '.join(choices)}, not {value!r}.")
    return value
