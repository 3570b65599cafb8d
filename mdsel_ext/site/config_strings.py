"""Finding where the strings of a site's config are written, so that they can be reported or changed in place."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import yaml

from mdsel_ext.site.config import SiteConfig

# A comment, or a string in either kind of quotes. A string that is followed by `=` is a key.
_TOML_TOKEN = re.compile(r"""#.*|(?:"(?:[^"\\]|\\.)*"|'[^']*')(?P<key>\s*=)?""")


class ConfigString(NamedTuple):
    """A string in a config file, and where it is written."""

    line: int  # Counted from 0.
    span: tuple[int, int]  # The columns of the string, including its quotes.
    text: str


def config_strings(
    site: SiteConfig, settings: Sequence[str], read_lines: Callable[[str], Sequence[str]]
) -> Iterator[tuple[str, list[ConfigString]]]:
    """Yield the path of the site's config and of each file that it inherits from, with the strings of some settings.

    For a TOML file, the strings of all settings are included. `read_lines` returns the lines of the file at a path.
    """
    seen = set()
    path = os.path.join(site.root, site.config_name) if site.config_name else None
    while path and path not in seen:
        seen.add(path)
        lines = read_lines(path)
        if path.endswith(".toml"):
            yield path, list(_toml_strings(lines))
            return
        yield path, yaml_strings(lines, settings)
        inherited = yaml_strings(lines, ["INHERIT"]) if any("INHERIT" in line for line in lines) else []
        path = os.path.normpath(os.path.join(os.path.dirname(path), inherited[0].text)) if inherited else None


def yaml_strings(lines: Sequence[str], settings: Sequence[str], without_key: str = "") -> list[ConfigString]:
    """Return the one-line values at or below some top-level keys of a YAML document. Bad YAML raises YAMLError.

    A mapping that has the key `without_key` is skipped.
    """
    document = next(yaml.compose_all("\n".join(lines), yaml.SafeLoader), None)
    pairs = document.value if isinstance(document, yaml.MappingNode) else ()
    nodes = {key.value: value for key, value in pairs if isinstance(key, yaml.ScalarNode)}
    visited: set[int] = set()
    return [string for name in settings for string in _yaml_strings(lines, nodes.get(name), visited, without_key)]


def _yaml_strings(lines: Sequence[str], node: Any, visited: set[int], without_key: str) -> Iterator[ConfigString]:
    """Yield the one-line scalars at or below a YAML node, except keys. A node with aliases is visited only once."""
    if node is None or id(node) in visited:
        return
    visited.add(id(node))
    if without_key and isinstance(node, yaml.MappingNode) and any(key.value == without_key for key, _ in node.value):
        return
    if not isinstance(node, yaml.ScalarNode):
        children = [value for _, value in node.value] if isinstance(node, yaml.MappingNode) else node.value
        for child in children:
            yield from _yaml_strings(lines, child, visited, without_key)
    elif node.start_mark.line == node.end_mark.line < len(lines) and node.value:
        line, start, end = node.start_mark.line, node.start_mark.column, node.end_mark.column
        if prefix := re.match(r"(?:[&!]\S*\s+)+", lines[line][start:end]):  # Skip any `&anchor` or `!tag`.
            start += prefix.end()
        yield ConfigString(line, (start, end), node.value)


def _toml_strings(lines: Sequence[str]) -> Iterator[ConfigString]:
    """Yield the one-line strings of a TOML file, except keys."""
    for line, text in enumerate(lines):
        for token in _TOML_TOKEN.finditer(text):
            if not (token[0].startswith("#") or token["key"]):
                yield ConfigString(line, token.span(), token[0][1:-1])
