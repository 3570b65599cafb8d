"""Limits on input and output, and the defaults that the environment may change."""

import os

from mdsel_ext.errors import bad_argument, check_range

FILE_BYTES = 20 * 1024 * 1024
SNAPSHOT_BYTES = 100 * 1024 * 1024  # for each of its files
NESTING = 100
LINKS_IN_A_PARAGRAPH = 1_000
SELECTOR_CHARACTERS = 4_096
# For one page, counting what its includes and embeds bring in themselves.
INCLUDES = 1_000
INCLUDED_CHARACTERS = 5_000_000
EMBED_DEPTH = 20

PAGE_CHARACTERS = 25_000
WINDOW_RANGE = (1_000, 100_000)


def max_words(given: int | None) -> int:
    return _setting("max_words", given, "MDSEL_MAX_WORDS", 500, 1, None)


def window_limit(given: int | None) -> int:
    return _setting("limit", given, "MDSEL_LIMIT", 25_000, *WINDOW_RANGE)


def fetch_seconds() -> int:
    return _setting("timeout", None, "MDSEL_TIMEOUT", 30, 1, None)


def _setting(name: str, argument: int | None, variable: str, default: int, low: int, high: int | None) -> int:
    if argument is not None:
        return check_range(name, argument, low, high)
    text = os.environ.get(variable)
    try:
        value = int(text) if text else default
    except ValueError:
        raise bad_argument(f"{variable} must be a whole number, not {text!r}.") from None
    return check_range(variable, value, low, high)
