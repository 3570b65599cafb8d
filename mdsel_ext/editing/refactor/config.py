"""Updating the paths in a site's config in place, so that its comments and its formatting are kept."""

import os
import posixpath
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import yaml

from mdsel_ext.editing.refactor.anchors import NewAnchors
from mdsel_ext.editing.refactor.pending import PendingChange
from mdsel_ext.editing.text_file import TextFile

# The settings whose values may be paths relative to the docs folder.
_SETTINGS = ("nav", "extra_css", "extra_javascript", "theme", "plugins")
# A comment, or a string in either kind of quotes. A string that is followed by `=` is a key.
_TOML_TOKEN = re.compile(r"""#.*|(?:"(?:[^"\\]|\\.)*"|'[^']*')(?P<key>\s*=)?""")
# A path, perhaps with an anchor, that needs no quotes in YAML.
_PLAIN_YAML = re.compile(r"[\w./][\w ./()+-]*(?:#[\w.-]+)?")


class _ConfigValue(NamedTuple):
    """A string in a config file, and where it is written."""

    line: int  # Counted from 0.
    span: tuple[int, int]  # The columns of the string, including its quotes.
    text: str


def update_config(pending: PendingChange, anchors: Mapping[str, NewAnchors]) -> None:
    """Update the paths and anchors in the site's config, and report any other mention of a path that moves."""
    for file, values in _config_files(pending):
        updated_lines = set()
        for line, span, old in values:
            if (new := _updated(old, pending.moves, anchors)) != old:
                pending.replace(file, line, span, _quoted_like(file.lines[line][slice(*span)], new))
                updated_lines.add(line)
        for line, text in enumerate(file.lines):
            if line in updated_lines:
                continue
            before_comment = re.split(r"(?:^|\s)#", text)[0]
            for word in re.findall(r"[\w./-]+", before_comment):
                if _is_like_a_path(word) and word.strip("/") in pending.moves:
                    problem = f"This line mentions {word}. Update it if it means the path that moved."
                    pending.report_unmended(file.display_path, line + 1, problem)


def _updated(value: str, moves: Mapping[str, str], anchors: Mapping[str, NewAnchors]) -> str:
    """Return a value such as `a.md#use` with its new path and anchor. Any other value is returned unchanged."""
    path, hash_sign, anchor = value.partition("#")
    name = posixpath.normpath(path).lstrip("/")
    if name in moves and _is_like_a_path(path):
        path = path.replace(name, moves[name], 1)
    return path + hash_sign + (anchors[name].updated(anchor) if name in anchors else anchor)


def _is_like_a_path(text: str) -> bool:
    """Return whether the text has a dot or a slash. A folder's bare name could be any ordinary word."""
    return "." in text or "/" in text


def _config_files(pending: PendingChange) -> Iterator[tuple[TextFile, list[_ConfigValue]]]:
    """Yield the site's config and each file that it inherits from, with the values that may be paths."""
    site, seen = pending.site, set()
    path = os.path.join(site.root, site.config_name) if site.config_name else None
    while path and path not in seen:
        seen.add(path)
        file = TextFile(path, pending.display_path(path))
        if path.endswith(".toml"):
            yield file, list(_toml_values(file))
            return
        document = yaml.compose("\n".join(file.lines), yaml.SafeLoader)
        pairs = document.value if document else ()
        settings = {key.value: value for key, value in pairs if isinstance(key, yaml.ScalarNode)}
        visited: set[int] = set()
        yield file, [value for name in _SETTINGS for value in _yaml_values(file, settings.get(name), visited)]
        inherited = settings.get("INHERIT")
        path = inherited and os.path.normpath(os.path.join(os.path.dirname(path), inherited.value))


def _quoted_like(written: str, value: str) -> str:
    """Return the value as it should replace `written`: in quotes only if that had them, or the value needs them."""
    if written.startswith("'") and "'" not in value:
        return f"'{value}'"
    if written[0] not in "'\"" and _PLAIN_YAML.fullmatch(value):
        return value
    return '"{}"'.format(value.replace("\\", "\\\\").replace('"', '\\"'))


def _yaml_values(file: TextFile, node: Any, visited: set[int]) -> Iterator[_ConfigValue]:
    """Yield the one-line scalars at or below a YAML node, except keys. A node with aliases is visited only once."""
    if node is None or id(node) in visited:
        return
    visited.add(id(node))
    if not isinstance(node, yaml.ScalarNode):
        children = [value for _, value in node.value] if isinstance(node, yaml.MappingNode) else node.value
        for child in children:
            yield from _yaml_values(file, child, visited)
    elif node.start_mark.line == node.end_mark.line and node.value:
        line, start, end = node.start_mark.line, node.start_mark.column, node.end_mark.column
        if prefix := re.match(r"(?:[&!]\S*\s+)+", file.lines[line][start:end]):  # Skip any `&anchor` or `!tag`.
            start += prefix.end()
        yield _ConfigValue(line, (start, end), node.value)


def _toml_values(file: TextFile) -> Iterator[_ConfigValue]:
    """Yield the one-line strings of a TOML file, except keys."""
    for line, text in enumerate(file.lines):
        for token in _TOML_TOKEN.finditer(text):
            if not (token[0].startswith("#") or token["key"]):
                yield _ConfigValue(line, token.span(), token[0][1:-1])
