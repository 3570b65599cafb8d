"""The edits that YAML and TOML have in common, because both write lists in brackets and comments after `#`."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from mdsel_ext.excerpts.relink import Edit, apply_edits
from mdsel_ext.site.config_strings import Span

_COMMA = re.compile(r"(?:\s|#.*\n)*?(?P<with_spaces>[ \t]*(?P<comma>,)[ \t]*)")
_REST_OF_LINE = re.compile(r"[ \t]*(?P<comma>,?)[ \t]*(?:#.*)?(?=\n)")


def line_start(text: str, offset: int) -> int:
    return text.rfind("\n", 0, offset) + 1


def lines_after(text: str, offset: int, lines: str) -> Edit:
    """Add lines after the one that has an offset."""
    end = text.index("\n", offset)
    return end, end, f"\n{lines}"


def bracketed_insertion(text: str, neighbour: Span, item: str) -> list[Edit]:
    """Add an item to a list in brackets. It gets a line of its own if the item before it has one."""
    start, end = neighbour
    indent, rest = text[line_start(text, start) : start], _REST_OF_LINE.match(text, end)
    if indent.strip() or not rest:
        return [(end, end, f", {item}")]
    return [(end, rest.end(), f"{'' if rest['comma'] else ','}{rest[0]}\n{indent}{item}{rest['comma']}")]


def bracketed_erasure(text: str, items: Sequence[Span], removed: Sequence[bool]) -> Iterator[Span]:
    """Yield the spans of the removed items of a list in brackets, and of the commas that are no longer needed."""
    commas = [_COMMA.match(text, end) for _, end in items]
    for item, comma, is_removed in zip(items, commas, removed, strict=True):
        if is_removed:
            yield item
            yield from [comma.span("with_spaces")] if comma else ()
    kept_commas = [comma for comma, is_removed in zip(commas, removed, strict=True) if comma and not is_removed]
    if kept_commas and not commas[-1] and removed[-1]:  # The list had no comma at its end, so it gets none.
        last = kept_commas[-1]
        yield last.span("comma" if text.startswith("#", last.end()) else "with_spaces")


def erased_lines(text: str, spans: Iterable[Span]) -> Iterator[Edit]:
    """Erase some spans. A line that has nothing else goes with its comment, but a comment on its own line stays."""
    by_line: dict[Span, list[Edit]] = defaultdict(list)
    for start, end in spans:
        while start < end:
            first, stop = line_start(text, start), text.index("\n", start)
            by_line[first, stop].append((start - first, min(end, stop) - first, ""))
            start = stop + 1
    for (first, stop), edits in by_line.items():
        line = text[first:stop]
        if not line.lstrip().startswith("#"):
            rest = apply_edits(line, edits).rstrip()
            yield (first, stop + 1, "") if rest.lstrip()[:1] in ("", "#") else (first, stop, rest)
