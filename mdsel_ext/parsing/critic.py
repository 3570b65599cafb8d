"""Reproduce what `pymdownx.critic` does to the source, so that the source can be aligned with the parser's input.

Critic handles tracked changes: `{++inserted++}`, `{--deleted--}`, `{~~old~>new~~}`, `{==highlighted==}` and
`{>>comment<<}`. It accepts them, rejects them, or in "view" mode leaves placeholders for tags such as `<ins>`.
"""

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
    parts, done = [], 0  # `parts` has the result for `text[:done]`.
    unclosed = set()  # the kinds of opening that have no closing in the rest of the text
    for opening in OPENING.finditer(text):
        kind, start = opening[0], opening.end()
        if opening.start() < done or kind in unclosed:
            continue
        arrow = "~>" if kind == "{~~" else ""  # Only a substitution has an arrow. An empty one is found at `start`.
        arrow_start = text.find(arrow, start)
        arrow_end = arrow_start + len(arrow)
        end = text.find(_CLOSING[kind], arrow_end) if arrow_start >= 0 else -1
        if end < 0:
            unclosed.add(kind)
            continue
        parts.append(text[done : opening.start()])
        if kind == "{~~":  # A substitution is a deletion followed by an insertion.
            parts.append(_apply_edit("{--", text[start:arrow_start], mode))
            parts.append(_apply_edit("{++", text[arrow_end:end], mode))
        else:
            parts.append(_apply_edit(kind, text[start:end], mode))
        done = end + len(_CLOSING[kind])
    return "".join([*parts, text[done:]]).split("\n")


def _apply_edit(kind: str, content: str, mode: str) -> str:
    """Return what critic leaves of one edit, keeping its line breaks. `kind` is the opening mark, such as `{++`."""
    line_ends = "\n" * content.count("\n")
    if mode != "view":
        kept_kind = "{++" if mode == "accept" else "{--"
        return content if kind in ("{==", kept_kind) else line_ends
    # A comment, or an inserted or deleted paragraph break, becomes one placeholder. Other content stays between two.
    is_break = kind != "{==" and len(content) > 1 and content == line_ends
    return MARK + line_ends if kind == "{>>" or is_break else MARK + content + MARK
