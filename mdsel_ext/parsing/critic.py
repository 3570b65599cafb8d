"""What `pymdownx.critic` does to the source before the parser sees it."""

import re
from collections.abc import Sequence

MARK = "\x05"
OPENING = re.compile(r"\{(?:\+\+|--|==|>>|~~)")
_CLOSING = {"{++": "++}", "{--": "--}", "{==": "==}", "{>>": "<<}", "{~~": "~~}"}


def as_parsed(lines: Sequence[str], mode: str) -> list[str]:
    """The lines as critic leaves them, with MARK for each of its placeholders, and as many lines as before."""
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
        if kind == "{~~":
            parts += _apply_edit("{--", text[start:middle], mode), _apply_edit("{++", text[middle + 2 : end], mode)
        else:
            parts.append(_apply_edit(kind, text[start:end], mode))
        done = end + 3
    return "".join([*parts, text[done:]]).split("\n")


def _apply_edit(kind: str, content: str, mode: str) -> str:
    line_ends = "\n" * content.count("\n")
    if mode != "view":
        return content if kind in ("{==", "{++" if mode == "accept" else "{--") else line_ends
    is_break = kind != "{==" and len(content) > 1 and content == line_ends
    return MARK + line_ends if kind == "{>>" or is_break else MARK + content + MARK
