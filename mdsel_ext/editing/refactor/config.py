"""Updating the paths in a site's config in place, so that its comments and its formatting are kept."""

import posixpath
import re
from collections.abc import Mapping
from functools import cache

from mdsel_ext.editing.refactor.anchors import NewAnchors
from mdsel_ext.editing.refactor.pending import PendingChange
from mdsel_ext.editing.text_file import TextFile
from mdsel_ext.site.config_strings import config_strings

# The settings whose values may be paths relative to the docs folder.
_SETTINGS = ("nav", "extra_css", "extra_javascript", "theme", "plugins")
# A path, perhaps with an anchor, that needs no quotes in YAML.
_PLAIN_YAML = re.compile(r"[\w./][\w ./()+-]*(?:#[\w.-]+)?")


def update_config(pending: PendingChange, anchors: Mapping[str, NewAnchors]) -> None:
    """Update the paths and anchors in the site's config, and report any other mention of a path that moves."""
    read = cache(lambda path: TextFile(path, pending.display_path(path)))
    for path, values in config_strings(pending.site, _SETTINGS, lambda path: read(path).lines):
        file, updated_lines = read(path), set()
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


def _quoted_like(written: str, value: str) -> str:
    """Return the value as it should replace `written`: in quotes only if that had them, or the value needs them."""
    if written.startswith("'") and "'" not in value:
        return f"'{value}'"
    if written[0] not in "'\"" and _PLAIN_YAML.fullmatch(value):
        return value
    return '"{}"'.format(value.replace("\\", "\\\\").replace('"', '\\"'))
