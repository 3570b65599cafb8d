"""Telling the fixed part of a path from its pattern, as in `guide/*.md`."""

import re

_FIRST_PATTERN_SEGMENT = re.compile(r"(?:^|/)([^/]*(?:[*?\[{]|[@+!]\().*)")


def split_pattern(text: str) -> tuple[str, str]:
    """Split a text before the first segment that has a wildcard. The first part keeps its final slash.

    The second part is empty if there is no wildcard.
    """
    match = _FIRST_PATTERN_SEGMENT.search(text)
    return (text[: match.start(1)], match[1]) if match else (text, "")
