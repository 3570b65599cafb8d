"""Reading any text in windows of a limited number of characters, for clients that limit the size of a reply."""

import json
import re
from bisect import bisect_left
from typing import Any, NamedTuple

from mdsel_ext import limits
from mdsel_ext.errors import MdselError, check_range
from mdsel_ext.excerpts.paginator import SENTENCE_END
from mdsel_ext.text.hashing import digest
from mdsel_ext.text.words import count_tokens

# The places at which a window may end, best first: the last blank line, sentence end or whitespace.
_BREAKS = (r"(?s).*\n[ \t]*\n", rf"(?s).*{SENTENCE_END}", r"(?s).*\s")


class Window(NamedTuple):
    """A range of a text, as `window` returns it.

    Attributes:
        content: The text in the window.
        context_before: Up to `overlap` characters that come just before it.
        total: The number of characters in the whole text.
        offset: The position at which the window starts.
        limit: The most characters that the window could have had.
        has_more: Whether more text follows.
        next_cursor: The `cursor` for the next window, or None if this is the last.
        chunk_index: The window's number, from 1.
        total_chunks: The number of windows.
        tokens: An estimate of the tokens in `content`.
        total_tokens: An estimate of the tokens in the whole text.
        context_id: A hash of the whole text. Pass it to the next call to detect a change.
        warnings: Messages about a cursor that is not valid or an offset past the end.
    """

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
        """Return the fields as a dictionary, without `content`, `warnings`, and any that is None or ""."""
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
    """Return one window of a long text. Following `next_cursor` to the end returns each character exactly once.

    A window ends at the last paragraph break within the limit. Failing that, it ends after a sentence, at whitespace,
    or at the limit itself.

    Args:
        text: Any text.
        offset: The position at which to start. The default is 0.
        limit: The most characters to return, from 1,000 to 100,000. The default is `MDSEL_LIMIT` from the environment,
            or 25,000.
        cursor: The previous window's `next_cursor`, or a JSON object with `offset` and `limit`. It overrides those
            arguments. If it is not valid, the window starts at 0 and has a warning.
        overlap: The most characters in `context_before`.
        context_id: The previous window's `context_id`, to make sure that the text is still the same.

    Raises:
        MdselError: The text does not match `context_id` (code `STALE_CONTEXT`), or a number is outside its range.
    """
    warnings = []
    if cursor:
        position = _read_cursor(cursor)
        if position is None:
            problem = f"The cursor {cursor[:80]!r} is not valid, so the window starts at offset 0."
            warnings.append(f"{problem} To continue, pass the previous window's next_cursor unchanged.")
        offset, cursor_limit = position or (0, None)
        limit = limit if cursor_limit is None else cursor_limit
    offset = 0 if offset is None else check_range("offset", offset, 0)
    limit = limits.window_limit(limit)
    check_range("overlap", overlap, 0, limits.WINDOW_RANGE[1])
    text_hash = digest(text, 16)
    if context_id and context_id != text_hash:
        problem = f"The text has changed since context_id {context_id[:40]} was issued."
        raise MdselError("STALE_CONTEXT", f"{problem} Start again at offset 0 without it.")
    if offset > len(text):
        problem = f"The offset {offset} is past the end of the text, which has {len(text)} characters."
        warnings.append(f"{problem} The window is empty, so use a smaller offset.")
        offset = len(text)

    # Windows are numbered as if the text were read from 0.
    ends_from_zero = _window_ends(text, 0, limit)
    windows_before = bisect_left(ends_from_zero, offset)
    if 0 < offset < len(text):
        windows_before += 1  # This counts the window that ends at the offset, or that the offset cuts short.
    # If the offset is not at the end of one of those windows, the rest of the text is divided afresh.
    is_aligned = not offset or (windows_before > 0 and ends_from_zero[windows_before - 1] == offset)
    remaining_ends = ends_from_zero[windows_before:] if is_aligned else _window_ends(text, offset, limit)
    end = remaining_ends[0]
    content, has_more = text[offset:end], end < len(text)
    return Window(
        content=content,
        context_before=text[max(offset - overlap, 0) : offset],
        total=len(text),
        offset=offset,
        limit=limit,
        has_more=has_more,
        next_cursor=f"offset:{end}" if has_more else None,
        chunk_index=windows_before + 1,
        total_chunks=windows_before + len(remaining_ends),
        tokens=count_tokens(content),
        total_tokens=count_tokens(text),
        context_id=text_hash,
        warnings=tuple(warnings),
    )


def _window_ends(text: str, start: int, limit: int) -> list[int]:
    """Return the end offset of each window, for a reader that begins at `start`."""
    ends = []
    while len(text) - start > limit:
        breaks = (re.compile(pattern).match(text, start, start + limit) for pattern in _BREAKS)
        start = next((match.end() for match in breaks if match), start + limit)
        ends.append(start)
    return [*ends, len(text)]


def _read_cursor(cursor: str) -> tuple[int, int | None] | None:
    """Parse `offset:N` or a JSON cursor into an offset and an optional limit. Return None if it is not valid."""
    if match := re.fullmatch(r"\s*offset:([0-9]{1,18})\s*", cursor):
        return int(match[1]), None
    try:
        fields = json.loads(cursor)
    except (ValueError, RecursionError):
        return None
    if not isinstance(fields, dict) or not fields.keys() & {"offset", "limit"}:
        return None
    offset, limit = fields.get("offset", 0), fields.get("limit")
    is_valid = type(offset) is int and offset >= 0 and (limit is None or type(limit) is int)
    return (offset, limit) if is_valid else None
