"""Finding bare URLs and email addresses by the rules of the GitHub Flavored Markdown specification.

markdown-it-py's `linkify` follows other rules. The plugin that follows GitHub's needs markdown-it-py 4.1, which cannot
be installed together with mkdocs-llmstxt.
"""

import re

# Where a bare link may start. The lookbehinds keep the search linear.
START = r"(?<![^\s*_~(])www\.|(?<![A-Za-z])(?i:https?|ftp)://|(?<![A-Za-z0-9.+_-])(?:mailto:)?[A-Za-z0-9.+_-]++\\?@"

# No host or address is longer than 254 characters. Without that bound, a run of false starts would take quadratic time.
_UP_TO_PATH = re.compile(r"(?:(?=www\.)|[A-Za-z]+://)(?P<host>[^\W_][\w.-]{0,253}+)(?![\w.-])")
_END_OF_URL = re.compile(r"[ \t\n<]|\Z")
_EMAIL = re.compile(
    r"(?:mailto:)?[A-Za-z0-9][A-Za-z0-9.+_-]{0,253}+\\?@(?>[A-Za-z0-9_-]+(?:\.[A-Za-z0-9][A-Za-z0-9_-]*)+)(?!@)"
)
_TRAILING_PUNCTUATION = "?!.,:*_~'\""


def bare_link_at(text: str, start: int, end: int) -> tuple[str, int] | None:
    """Return the URL and the end of the bare link that starts where START matched, or None if there is none."""
    if email := _EMAIL.match(text, start, end):
        address = email[0].rstrip("_")  # The underscore may close emphasis.
        bare = address.removeprefix("mailto:").replace("\\", "")  # GitHub looks for addresses after it reads escapes.
        return (f"mailto:{bare}", start + len(address)) if address[-1].isalpha() else None
    url = _UP_TO_PATH.match(text, start, end)
    if url is None or "_" in "".join(url["host"].rstrip("._").split(".")[-2:]):
        return None
    written = _without_trailing_punctuation(text[start : next(_END_OF_URL.finditer(text, url.end(), end)).start()])
    if written == "www":
        return None
    return f"http://{written}" if written.startswith("www.") else written, start + len(written)


def _without_trailing_punctuation(url: str) -> str:
    """Remove what ends a sentence, closes emphasis or a parenthesis, or looks like an entity."""
    end, unmatched = len(url), url.count(")") - url.count("(")
    while True:
        last = url[end - 1]
        if last == ";":
            entity = re.search(r"&[A-Za-z]+;\Z", url[max(end - 40, 0) : end])
            end -= len(entity[0]) if entity else 1
        elif last in _TRAILING_PUNCTUATION or (last == ")" and unmatched > 0):
            end, unmatched = end - 1, unmatched - (last == ")")
        else:
            return url[:end]
