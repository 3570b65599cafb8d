"""Writing new items in the style of the list that they join."""

import re
from collections.abc import Sequence

from mdsel_ext.text.columns import TAB
from mdsel_ext.text.margins import LIST_MARKER

_RULE = re.compile(r" *([-*])(?: *\1){2,} *")


def as_item(lines: Sequence[str], marker: str) -> list[str]:
    """Return lines as items of a list whose next item would start with `marker`.

    Another bullet, or `)` in place of `.`, would start a new list. So lines that are already items get the list's own
    character, and its indentation.
    """
    own = re.match(LIST_MARKER, lines[0])
    if own is None:
        indent = "\t" if marker.expandtabs(TAB) != marker == marker.lstrip() else " " * len(marker.expandtabs(TAB))
        return [marker + lines[0], *(indent + line if line else "" for line in lines[1:])]
    old, new = own[0].strip(), marker.strip()
    if old[0].isdigit() != new[0].isdigit():
        return list(lines)
    own_indent, indent = own[0].partition(old)[0], marker.partition(new)[0]
    same_marker = re.compile(rf"(\d*){re.escape(old[-1])}(?=[ \t]|$)")

    def restyled(line: str) -> str:
        line = line.removeprefix(own_indent)
        found = None if _RULE.fullmatch(line) else same_marker.match(line)
        return indent + (found[1] + new[-1] + line[found.end() :] if found else line) if line else ""

    return list(map(restyled, lines))
