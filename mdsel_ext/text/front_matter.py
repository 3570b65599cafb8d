"""A page's front matter: YAML between `---` lines, or the `key: value` lines that MkDocs also accepts.

A `header` is the front matter as written, including its delimiters.
"""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

# YAML between a `---` line and a `---` or `...` line. Group 1 is the YAML.
_YAML = r"(?s)---[ \t]*\n(.*?\n)??(?:---|\.\.\.)[ \t]*(?:\n|\Z)"
_KEY = r" {0,3}([A-Za-z0-9_-]+):"
# A `key: value` line, followed by more such lines or by indented continuation lines.
_KEY_VALUES = rf"{_KEY}.*(?:\n|\Z)(?:(?:{_KEY}|(?: {{4}}|\t)[ \t]*\S).*(?:\n|\Z))*"
# Optional YAML comments and then a key. The colon of a URL does not count.
_STARTS_WITH_A_KEY = r"(?:[ \t]*#.*\n)*[ \t]*[\w\"'.-]+[ \t]*:(?!//)"


def header_of(text: str, key_values: bool) -> str:
    """Return the front matter at the start of `text` as written, or "" if there is none.

    As in MkDocs, a `---` block that is not a YAML mapping is part of the page. Plain `key: value` lines count as
    front matter only if `key_values` is true.
    """
    if match := re.match(_YAML, text):
        values, _ = _load_yaml(match[1] or "")
        return "" if values is None else match[0]
    match = re.match(_KEY_VALUES, text) if key_values else None
    return match[0] if match else ""


def front_matter_warning(body: str) -> str | None:
    """Return a warning if the page's body starts with what looks like front matter but is not valid YAML."""
    match = re.match(_YAML, body) if body.startswith("---") else None
    if match and match[1] and re.match(_STARTS_WITH_A_KEY, match[1]):
        _, warning = _load_yaml(match[1])
        return warning
    return None


def parse_front_matter(header: str) -> dict[str, Any]:
    """Parse front matter into a dictionary. In the `key: value` form, keys are lowercased and values are strings."""
    if match := re.match(_YAML, header):
        mapping, _ = _load_yaml(match[1] or "")
        return mapping or {}
    values: dict[str, str] = {}
    key = ""
    for line in header.split("\n"):
        if match := re.match(_KEY, line):
            key, line = match[1].lower(), line[match.end() :]
        if key:  # A line without a key continues the previous value.
            values[key] = f"{values.get(key, '')} {line.strip()}".strip()
    return values


@lru_cache(maxsize=1024)
def shared_front_matter(header: str) -> Mapping[str, Any]:
    """Return the same as `parse_front_matter`, from a cache. The caller must not modify any part of the result."""
    return parse_front_matter(header)


def header_value(header: str, key: str) -> Any:
    """Return the value of a lowercase key in the front matter, or None.

    Most front matter does not contain the key at all, and is then not parsed.
    """
    return shared_front_matter(header).get(key) if key in header.lower() else None


def header_values(header: str, key: str) -> list[str]:
    """Return a key's value, which may be a scalar or a list of scalars, as a list of strings."""
    value = header_value(header, key)
    values = value if isinstance(value, list) else [value]
    return [str(item) for item in values if isinstance(item, str | int | float)]


def _load_yaml(block: str) -> tuple[dict[str, Any] | None, str | None]:
    """Parse YAML and return (mapping, warning).

    The mapping is None unless the YAML is a mapping or blank. The warning is None unless the YAML is invalid.
    """
    if not block.strip():
        return {}, None
    import yaml

    try:
        # The C loader would be faster, but it overflows the C stack on deep nesting.
        values = yaml.safe_load(block)
    except Exception as error:  # A bad tagged value, such as `!!bool maybe`, can raise any type of exception.
        mark = getattr(error, "problem_mark", None)
        where = f" at line {mark.line + 2}" if mark else ""  # PyYAML counts from 0, and does not see the `---` line.
        problem = getattr(error, "problem", None) or f"a value cannot be read ({error})".partition("\n")[0]
        return None, f"the front matter is not valid YAML{where}: {problem}. It is read as content until you fix it."
    return (values if isinstance(values, dict) else None), None
