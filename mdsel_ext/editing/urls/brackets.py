"""Adding items between brackets or braces, which YAML and TOML write alike."""

import re
from collections.abc import Sequence

from mdsel_ext.excerpts.relink import Edit
from mdsel_ext.site.config_strings import Span


def appended_in_brackets(text: str, last: Span | None, closing: int, items: Sequence[str]) -> Edit:
    """Add items after the one at `last`, or before the offset `closing` if there is none.

    If the last item has its lines to itself, each new one gets a line too.
    """
    if last is None:
        return closing, closing, ", ".join(items)
    start, end = last
    indent = text[text.rfind("\n", 0, start) + 1 : start]
    rest = re.compile(r"[ \t]*(,?)[ \t]*(?:#.*)?\n").match(text, end)
    if indent.strip() or not rest:
        return end, end, "".join(f", {item}" for item in items)
    lines = ",\n".join(indent + item for item in items)
    return end, rest.end(), f"{'' if rest[1] else ','}{rest[0]}{lines}{rest[1]}\n"
