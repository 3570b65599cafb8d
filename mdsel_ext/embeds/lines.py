"""The syntax of an embed line."""

from __future__ import annotations

import re
from typing import NamedTuple

MARK = "--mdsel--"
_LINE = re.compile(rf"""([> \t]*)(;*){MARK}(?:[ \t]+(["'].*?))[ \t]*""")


class EmbedLine(NamedTuple):
    margin: str
    escaped: bool
    selector: str
    closed: bool  # whether the selector's quotes match


def read_embed_line(line: str) -> EmbedLine | None:
    found = _LINE.fullmatch(line.rstrip()) if MARK in line else None
    if not found:
        return None
    quoted = found[3]
    closed = len(quoted) > 1 and quoted[-1] == quoted[0]
    return EmbedLine(found[1], bool(found[2]), quoted[1 : -1 if closed else None], closed)
