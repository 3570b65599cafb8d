"""Mending the paths in a site's config, so that its comments and its layout stay."""

import os
import posixpath
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import yaml

from mdsel_ext.editing.refactor.anchors import NewAnchors
from mdsel_ext.editing.refactor.pending import PendingChange
from mdsel_ext.editing.text_file import TextFile
from mdsel_ext.model.block import Place
from mdsel_ext.site.config import SiteConfig

# The settings whose values may be paths from the docs folder.
_SETTINGS = ("nav", "extra_css", "extra_javascript", "theme", "plugins")
_TOML_STRING = re.compile(r"""#.*|"((?:[^"\\]|\\.)*)"(?P<key>\s*=)?|'([^']*)'(?P<other_key>\s*=)?""")
_PLAIN_YAML = re.compile(r"[\w./][\w ./()+-]*(?:#[\w.-]+)?")

# Where a value is written, quotes and all, and the value.
Value = tuple[Place, Place, str]


def update_config(pending: PendingChange, anchors: Mapping[str, NewAnchors]) -> None:
    for file, values in _config_files(pending.site, pending.display_path):
        updated = set()
        for (line, start), (_, end), value in values:
            new = _updated(value, pending.moves, anchors)
            if new != value:
                pending.put(file, line, (start, end), _quoted_like(file.lines[line][start:end], new))
                updated.add(line)
        for number, text in enumerate(file.lines):
            words = re.findall(r"[\w./-]+", re.split(r"(?:^|\s)#", text)[0]) if number not in updated else ()
            for word in (word for word in words if _is_like_a_path(word) and word.strip("/") in pending.moves):
                pending.report_unmended(
                    f"{file.display_path}:{number + 1}", f"it names {word}, which may need to be changed."
                )


def _updated(value: str, moves: Mapping[str, str], anchors: Mapping[str, NewAnchors]) -> str:
    path, mark, anchor = value.partition("#")
    name = posixpath.normpath(path).lstrip("/")
    if name in moves and _is_like_a_path(path):
        path = path.replace(name, moves[name], 1)
    return path + mark + (anchors[name].updated(anchor) if name in anchors else anchor)


def _is_like_a_path(text: str) -> bool:
    """A folder's bare name may be any word."""
    return "." in text or "/" in text


def _config_files(site: SiteConfig, display_path: Callable[[str], str]) -> Iterator[tuple[TextFile, list[Value]]]:
    """The config, and those that it inherits."""
    path, seen = os.path.join(site.root, site.config_name) if site.config_name else None, set()
    while path and path not in seen:
        seen.add(path)
        file = TextFile(path, display_path(path))
        if path.endswith(".toml"):
            yield file, list(_toml_values(file))
            return
        top = yaml.compose("\n".join(file.lines), yaml.SafeLoader)
        settings = {key.value: value for key, value in top.value if isinstance(key, yaml.ScalarNode)} if top else {}
        nodes = {id(node): node for name in _SETTINGS for node in _scalars(settings.get(name), set())}
        yield file, [value for node in nodes.values() for value in _yaml_value(file, node)]
        inherited = settings.get("INHERIT")
        path = inherited and os.path.normpath(os.path.join(os.path.dirname(path), inherited.value))


def _quoted_like(written: str, value: str) -> str:
    """With quotes only if the old value had them, or the new one needs them."""
    if written.startswith("'") and "'" not in value:
        return f"'{value}'"
    if written[0] not in "'\"" and _PLAIN_YAML.fullmatch(value):
        return value
    return '"{}"'.format(value.replace("\\", "\\\\").replace('"', '\\"'))


def _scalars(node: Any, seen: set[int]) -> Iterator[Any]:
    """The values, and not the keys."""
    if isinstance(node, yaml.ScalarNode):
        yield node
    elif node is not None and id(node) not in seen:
        seen.add(id(node))
        for item in node.value:
            yield from _scalars(item[1] if isinstance(node, yaml.MappingNode) else item, seen)


def _yaml_value(file: TextFile, node: Any) -> Iterator[Value]:
    line, end = node.end_mark.line, node.end_mark.column
    if node.start_mark.line == line and node.value:
        # An anchor or a tag may stand before it.
        marks = re.match(r"(?:[&!]\S*\s+)*", file.lines[line][node.start_mark.column : end])
        yield (line, node.start_mark.column + len(marks[0] if marks else "")), (line, end), node.value


def _toml_values(file: TextFile) -> Iterator[Value]:
    for number, line in enumerate(file.lines):
        for found in _TOML_STRING.finditer(line):
            if not (found[0].startswith("#") or found["key"] or found["other_key"]):
                yield (number, found.start()), (number, found.end()), found[0][1:-1]
