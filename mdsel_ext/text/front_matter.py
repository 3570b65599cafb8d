"""The header of a page: YAML between `---` lines, or the `key: value` lines that MkDocs also strips."""

import re
from typing import Any

_YAML = r"(?s)---[ \t]*\n(.*?\n)??(?:---|\.\.\.)[ \t]*(?:\n|\Z)"
_KEY = r" {0,3}([A-Za-z0-9_-]+):"
_KEY_VALUES = rf"{_KEY}.*(?:\n|\Z)(?:(?:{_KEY}|(?: {{4}}|\t)[ \t]*\S).*(?:\n|\Z))*"
_STARTS_WITH_A_KEY = r"(?:[ \t]*#.*\n)*[ \t]*[\w\"'.-]+[ \t]*:(?!//)"


def header_of(text: str, key_values: bool) -> str:
    """The start of the text that is front matter. As in MkDocs, what is no YAML mapping is part of the page."""
    if match := re.match(_YAML, text):
        values, _ = _load_yaml(match[1] or "")
        return "" if values is None else match[0]
    match = re.match(_KEY_VALUES, text) if key_values else None
    return match[0] if match else ""


def broken_header(body: str) -> str | None:
    """What is wrong, if a page's body starts with what was meant as front matter."""
    match = re.match(_YAML, body) if body.startswith("---") else None
    if match and match[1] and re.match(_STARTS_WITH_A_KEY, match[1]):
        return _load_yaml(match[1])[1]
    return None


def read_header(header: str) -> dict[str, Any]:
    if match := re.match(_YAML, header):
        return _load_yaml(match[1] or "")[0] or {}
    values: dict[str, str] = {}
    key = ""
    for line in header.split("\n"):
        if match := re.match(_KEY, line):
            key, line = match[1].lower(), line[match.end() :]
        if key:
            values[key] = f"{values.get(key, '')} {line.strip()}".strip()
    return values


def header_value(header: str, key: str) -> Any:
    """One value. Most headers lack it, and are spared the parsing."""
    return read_header(header).get(key) if key in header.lower() else None


def header_values(header: str, key: str) -> list[str]:
    """One value or a list of them, as text."""
    value = header_value(header, key)
    values = value if isinstance(value, list) else [value]
    return [str(item) for item in values if isinstance(item, str | int | float)]


def _load_yaml(block: str) -> tuple[dict[str, Any] | None, str | None]:
    """The mapping if it is one, and the problem if it is no YAML."""
    if not block.strip():
        return {}, None
    import yaml

    try:
        # The C loader is faster, but overflows the C stack on deep nesting.
        values = yaml.safe_load(block)
    except Exception as error:  # A bad tagged value, such as `!!bool maybe`, raises what its constructor likes.
        mark = getattr(error, "problem_mark", None)
        where = f" at line {mark.line + 2}" if mark else ""
        problem = getattr(error, "problem", None) or f"a value cannot be read ({error})".partition("\n")[0]
        return None, f"its front matter is not valid YAML{where}: {problem}. So it is read as part of the page."
    return values if isinstance(values, dict) else None, None
