"""Inferring from the strings in a hook's code what it looks for in a page, and what it may put there.

The strings are never run as regular expressions, because a bad one could take for ever. Their literal parts are used.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from mdsel_ext.linking.possible_ids import slug_words

# The start of a text that stands out from prose, such as `<!-- md:`, `{{`, `@include` or `VERSION_TABLE`.
_MARKER = re.compile(r"<!--|\{[{%!*\w]|\[\[|\[!|:::|%%|@@|[$@%!][\w{(]|[<\[][A-Z]{2}|_*[A-Z][A-Z\d]*_+[A-Z_]")
# The parts of a regular expression that do not stand for themselves.
_PATTERN_SYNTAX = re.compile(
    r"\\[A-Za-z0-9]|(?<!\\)(?:\[[^\]]{0,80}\]|\(\?P<\w+>|\(\?[a-zA-Z:=!<]*|\{[\d,]+\}|[().*+?^$])"
)
_OPTIONAL_PART = re.compile(r"(?<![*+\\(])\?|\)\*")
# Markdown or HTML that gives something an id, and Markdown or HTML that makes a link.
_MAKES_ID = re.compile(r"(?m)^[ \t]*+(?:#{1,6} |=== )|\{:? *#|\b(?:id|name)=|<h[1-6]")
_MAKES_LINK = re.compile(r"\]\(|\b(?:href|src)=")


class HookStrings(NamedTuple):
    """What the strings of one module of a hook suggest."""

    # The pieces of text that a line must have to be one that the hook looks for, grouped by the first piece.
    markers: dict[str, set[tuple[str, ...]]]
    whole_lines: frozenset[str]  # Any of its strings counts as a marker if it is a whole line of a page.
    words: frozenset[str]
    id_words: frozenset[str]  # The words of the strings that make an id.
    may_link: bool


@lru_cache(maxsize=64)
def hook_strings(strings: tuple[str, ...], replaced: frozenset[str]) -> HookStrings:
    """Interpret a module's strings. `replaced` has those that it passes to `replace` or `sub`."""
    markers: dict[str, set[tuple[str, ...]]] = {}
    for first, *others in (marker for string in strings for marker in _markers_in(string)):
        markers.setdefault(first, set()).add(tuple(others))
    markers.update({text: {()} for text in replaced if text.isupper() and len(text) > 2})  # such as `PRODUCT`
    whole_lines = frozenset(string.strip() for string in strings if len(string.strip()) > 3)
    id_words = slug_words(" ".join(filter(_MAKES_ID.search, strings)))
    return HookStrings(
        markers, whole_lines, slug_words(" ".join(strings)), id_words, any(map(_MAKES_LINK.search, strings))
    )


def _markers_in(string: str) -> Iterator[tuple[str, ...]]:
    """Yield what a line must contain to match the start of a string, read as plain text and as a pattern."""
    first_line = re.split(r"\n|\\n", string.strip())[0][:200]
    if _MARKER.match(first_line):
        yield (first_line,)
    for branch in re.split(r"(?<!\\)\|", first_line):
        pieces = [re.sub(r"\\(.)", r"\1", piece).strip() for piece in _PATTERN_SYNTAX.split(branch)]
        if first := next(filter(_MARKER.match, pieces), None):
            needs_all_pieces = branch == first_line and not _OPTIONAL_PART.search(branch)
            yield first, *(filter(None, pieces) if needs_all_pieces else ())
