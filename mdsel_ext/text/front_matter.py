"""The header of a page: YAML between `---` lines, or the `key: value` lines that MkDocs also strips."""

from __future__ import annotations

import re
from typing import Any

from mdsel_ext.errors import MdselError

_YAML = r"(?s)---[ \t]*\n(.*?\n)??(?:---|\.\.\.)[ \t]*(?:\n|\Z)"
_KEY = r" {0,3}([A-Za-z0-9_-]+):"
_KEY_VALUES = rf"{_KEY}.*(?:\n|\Z)(?:(?:{_KEY}|(?: {{4}}|\t)[ \t]*\S).*(?:\n|\Z))*"


def header_of(text: str, key_values: bool) -> str:
    """The start of the text that is front matter. Broken YAML is an error."""
    if found := re.match(_YAML, text):
        return found[0] if _load_yaml(found[1] or "") is not None else ""
    found = re.match(_KEY_VALUES, text) if key_values else None
    return found[0] if found else ""


def read_header(header: str) -> dict[str, Any]:
    """The values of a header. A host may have passed over a broken one, which has none."""
    if found := re.match(_YAML, header):
        try:
            return _load_yaml(found[1] or "") or {}
        except MdselError:
            return {}
    values: dict[str, str] = {}
    key = ""
    for line in header.split("\n"):
        if found := re.match(_KEY, line):
            key, line = found[1].lower(), line[found.end() :]
        if key:
            values[key] = f"{values.get(key, '')} {line.strip()}".strip()
    return values


def _load_yaml(block: str) -> dict[str, Any] | None:
    """None for text that is no mapping: that is Markdown between two rules."""
    if not block.strip():
        return {}
    import yaml

    try:
        # The C loader is faster, but overflows the C stack on deep nesting.
        values = yaml.safe_load(block)
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        if not re.match(r"(?:[ \t]*#.*\n)*[ \t]*[\w\"'.-]+[ \t]*:(?!//)", block):
            return None
        mark = getattr(error, "problem_mark", None)
        where = f" at line {mark.line + 2}" if mark else ""
        problem = getattr(error, "problem", None) or str(error).partition("\n")[0]
        raise MdselError("BAD_FRONT_MATTER", f"its front matter is not valid YAML{where}: {problem}.") from None
    return values if isinstance(values, dict) else None
