"""Paging any text by characters, for clients with a limit on the size of a reply."""

import json
import re
from bisect import bisect_left
from typing import Any, NamedTuple

from mdsel_ext import limits
from mdsel_ext.errors import MdselError, check_range
from mdsel_ext.excerpts.cutter import SENTENCE_END
from mdsel_ext.text.hashing import digest
from mdsel_ext.text.words import count_tokens

_BREAKS = (r"(?s).*\n[ \t]*\n", rf"(?s).*{SENTENCE_END}", r"(?s).*\s")


class Window(NamedTuple):
    """Part of a text, with its place in the whole and the way to the next part."""

    content: str
    context_before: str
    total: int
    offset: int
    limit: int
    has_more: bool
    next_cursor: str | None
    chunk_index: int
    total_chunks: int
    tokens: int
    total_tokens: int
    context_id: str
    warnings: tuple[str, ...]

    def metadata(self) -> dict[str, Any]:
        """The fields that have a value, less `content` and `warnings`."""
        fields = {name: value for name, value in self._asdict().items() if name not in ("content", "warnings")}
        return {name: value for name, value in fields.items() if value not in (None, "")}


def window(
    text: str,
    offset: int | None = None,
    limit: int | None = None,
    cursor: str | None = None,
    overlap: int = 200,
    context_id: str | None = None,
) -> Window:
    """Part of the text. Following `next_cursor` gives each character once."""
    warnings = []
    if cursor:
        position = _read_cursor(cursor)
        if position is None:
            warnings.append(f"The cursor {cursor[:80]!r} cannot be read, so this starts at 0.")
        offset, cursor_limit = position or (0, None)
        limit = limit if cursor_limit is None else cursor_limit
    offset = 0 if offset is None else check_range("offset", offset, 0)
    limit = limits.window_limit(limit)
    check_range("overlap", overlap, 0, limits.WINDOW_RANGE[1])
    identity = digest(text, 16)
    if context_id and context_id != identity:
        message = f"The text has changed since context_id {context_id[:40]} was given out. Start again without it."
        raise MdselError("STALE_CONTEXT", message)
    if offset > len(text):
        warnings.append(f"The offset {offset} is past the end of the text, which has {len(text)} characters.")
        offset = len(text)

    ends = _window_ends(text, 0, limit)
    earlier = bisect_left(ends, offset)
    if 0 < offset < len(text):
        earlier += 1
    is_aligned = not offset or (earlier > 0 and ends[earlier - 1] == offset)
    ends = ends[earlier:] if is_aligned else _window_ends(text, offset, limit)
    content, has_more = text[offset : ends[0]], ends[0] < len(text)
    return Window(
        content=content,
        context_before=text[max(offset - overlap, 0) : offset],
        total=len(text),
        offset=offset,
        limit=limit,
        has_more=has_more,
        next_cursor=f"offset:{ends[0]}" if has_more else None,
        chunk_index=earlier + 1,
        total_chunks=earlier + len(ends),
        tokens=count_tokens(content),
        total_tokens=count_tokens(text),
        context_id=identity,
        warnings=tuple(warnings),
    )


def _window_ends(text: str, start: int, limit: int) -> list[int]:
    ends = []
    while len(text) - start > limit:
        breaks = (re.compile(pattern).match(text, start, start + limit) for pattern in _BREAKS)
        start = next((match.end() for match in breaks if match), start + limit)
        ends.append(start)
    return [*ends, len(text)]


def _read_cursor(cursor: str) -> tuple[int, int | None] | None:
    if match := re.fullmatch(r"\s*offset:([0-9]{1,18})\s*", cursor):
        return int(match[1]), None
    try:
        fields = json.loads(cursor)
    except (ValueError, RecursionError):
        return None
    if not isinstance(fields, dict) or not fields.keys() & {"offset", "limit"}:
        return None
    offset, limit = fields.get("offset", 0), fields.get("limit")
    return (offset, limit) if type(offset) is int and offset >= 0 and (limit is None or type(limit) is int) else None
