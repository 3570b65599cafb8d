"""Reproduce what `pymdownx.critic` does to the source, so that the source can be aligned with the parser's input."""

import re
from collections.abc import Sequence

MARK = "\x05"  # represents any of critic's placeholders
OPENING = re.compile(r"\{(?:\+\+|--|==|>>|~~)")
_CLOSING = {"{++": "++}", "{--": "--}", "{==": "==}", "{>>": "<<}", "{~~": "~~}"}


def as_parsed(lines: Sequence[str], mode: str) -> list[str]:
    """Return the lines as critic leaves them, with MARK for each of its placeholders.

    The number of lines does not change. `mode` is critic's option: "view", "accept" or "reject".
    """
    text = "\n".join(lines)
    parts, done, unclosed = [], 0, set()
    for opening in OPENING.finditer(text):
        kind, start = opening[0], opening.end()
        if opening.start() < done or kind in unclosed:
            continue
        arrow = "~>" if kind == "{~~" else ""
        middle = text.find(arrow, start)
        end = text.find(_CLOSING[kind], middle + len(arrow)) if middle >= 0 else -1
        if end < 0:
            unclosed.add(kind)
            continue
        parts.append(text[done : opening.start()])
        # A substitution, `{~~old~>new~~}`, is a deletion followed by an insertion.
        if kind == "{~~":
            parts += _apply_edit("{--", text[start:middle], mode), _apply_edit("{++", text[middle + 2 : end], mode)
        else:
            parts.append(_apply_edit(kind, text[start:end], mode))
        done = end + 3
    return "".join([*parts, text[done:]]).split("\n")


def _apply_edit(kind: str, content: str, mode: str) -> str:
    """Return what critic leaves of one edit, keeping its line breaks. `kind` is the opening mark, such as `{++`."""
    line_ends = "\n" * content.count("\n")
    if mode != "view":
        return content if kind in ("{==", "{++" if mode == "accept" else "{--") else line_ends
    is_break = kind != "{==" and len(content) > 1 and content == line_ends
    return MARK + line_ends if kind == "{>>" or is_break else MARK + content + MARK
