"""Limits on input and output, and the defaults that environment variables can change."""

import os

from mdsel_ext.errors import MdselError, bad_argument, check_range

FILE_BYTES = 20 * 1024 * 1024  # The size of one input file.
SNAPSHOT_BYTES = 100 * 1024 * 1024  # The size of one file of a snapshot, or of one download.
SITE_PAGES = 10_000  # The pages of a site that is read by its URL and has no snapshot.
NESTING = 100  # The depth to which blocks may nest.
LINKS_IN_A_PARAGRAPH = 1_000
SELECTOR_CHARACTERS = 4_096
# These three limit the snippets and embeds of one page, including nested ones.
INCLUDES = 1_000
INCLUDED_CHARACTERS = 5_000_000
EMBED_DEPTH = 20

EXCERPT_PAGE_CHARACTERS = 25_000  # The length of one excerpt page, which is one part of a paginated excerpt.
# A window is the part of a long reply that is returned at one time. These are its least and greatest size limits.
WINDOW_RANGE = (1_000, 100_000)


def too_deep() -> MdselError:
    problem = f"lists, quotes or other blocks are nested deeper than the limit of {NESTING} levels."
    return MdselError("TOO_DEEP", f"{problem} Move the innermost blocks out of their containers.")


def too_many_links() -> MdselError:
    problem = f"a paragraph has more than the limit of {LINKS_IN_A_PARAGRAPH:,} links."
    return MdselError("TOO_MANY_LINKS", f"{problem} Split it into shorter paragraphs.")


def max_words(given: int | None) -> int:
    """Return the word limit of an excerpt: `given`, or else `MDSEL_MAX_WORDS`, or else the default."""
    return _setting("max_words", given, "MDSEL_MAX_WORDS", default=500, low=1, high=None)


def window_limit(given: int | None) -> int:
    """Return how many characters of a reply to return at one time: `given`, or else `MDSEL_LIMIT`, or the default."""
    low, high = WINDOW_RANGE
    return _setting("limit", given, "MDSEL_LIMIT", default=25_000, low=low, high=high)


def reads_as_github(given: bool | None) -> bool:
    """Return whether files outside a site are read as GitHub's Markdown: `given`, or else `MDSEL_GITHUB`."""
    text = os.environ.get("MDSEL_GITHUB", "")
    if given is None and text.lower() not in ("", "0", "1", "false", "true"):
        raise bad_argument(f"MDSEL_GITHUB must be 1 or 0, not {text!r}.")
    return text.lower() in ("1", "true") if given is None else bool(given)


def fetch_seconds() -> int:
    """Return the time limit for one download: `MDSEL_TIMEOUT`, or else the default."""
    return _setting("timeout", None, "MDSEL_TIMEOUT", default=30, low=1, high=None)


def _setting(name: str, argument: int | None, variable: str, default: int, low: int, high: int | None) -> int:
    """Return `argument`, or else the value of the environment variable, or else `default`.

    Raise BadArgument if the value is not an integer from `low` to `high`. `name` is the argument's name in that error.
    """
    if argument is not None:
        return check_range(name, argument, low, high)
    text = os.environ.get(variable)
    try:
        value = int(text) if text else default
    except ValueError:
        raise bad_argument(f"{variable} must be a whole number, not {text!r}.") from None
    return check_range(variable, value, low, high)
