"""Deciding from the config and the front matter which content a site keeps private.

Where a page has been built, its HTML is more reliable than these rules.
"""

import os
import re
from collections.abc import Mapping
from itertools import product
from typing import Any

from mdsel_ext.dependencies import Dependencies, InputWatch
from mdsel_ext.files import decode
from mdsel_ext.site.config import SiteConfig, patterns
from mdsel_ext.site.plugins import enabled
from mdsel_ext.text.front_matter import parse_front_matter, shared_front_matter

_META_FILE = ".meta.yml"
# A line of YAML that is neither blank nor a comment.
_YAML_CONTENT = re.compile(r"(?m)^\s*[^#\s]")
# A `{% raw %}` block, whose content Jinja does not evaluate.
_RAW = re.compile(r"(?s)\{%-?\s*raw\s*-?%\}.*?\{%-?\s*endraw\s*-?%\}")
# A Jinja statement that can hide the text inside it, or a Jinja comment.
_BRANCH = re.compile(r"\{%[-+]?\s*(?:if|for|macro|set|block|call|filter)\b|\{#\s(?s:.*?)#\}")
# Any Jinja expression or statement.
TEMPLATE = re.compile(r"\{\{.+?\}\}|\{%(?s:.+?)%\}")


def meta_of(site: SiteConfig, file: str, header: str, dependencies: Dependencies | None = None) -> dict[str, Any]:
    """Return a page's front matter (`header`), merged over the `.meta.yml` files in the folders that contain it.

    A `.meta.yml` that cannot be parsed may have been meant to hide its folder, so it counts as `mdsel: false`.
    """
    dependencies = dependencies or Dependencies(InputWatch())
    path_parts = [] if file.startswith("../") else file.split("/")
    meta: dict[str, Any] = {}
    # For `a/b/c.md`, this visits the docs folder, then `a`, then `a/b`.
    for meta_file, depth in product(reversed(meta_file_names(site)), range(len(path_parts))):
        path = os.path.join(site.docs_dir, *path_parts[:depth], meta_file)
        if dependencies.is_file(path):
            text = decode(dependencies.read(path, path), path).removeprefix("---\n")
            values = parse_front_matter(f"---\n{text}\n---\n")
            is_unparsable = not values and _YAML_CONTENT.search(text)
            meta.update({"mdsel": False} if is_unparsable else values)
    return {**meta, **shared_front_matter(header)}


def meta_file_names(site: SiteConfig) -> list[str]:
    """Return the names of the site's files of default front matter, starting with the one whose values prevail.

    Each instance of a plugin can choose a name.
    """
    names = (options.get(key, _META_FILE) for plugin, options in enabled(site) if (key := plugin.meta_file_option))
    return list(dict.fromkeys(map(str, names))) or [_META_FILE]


def opts_out(options: Mapping[str, Any], file: str, meta: Mapping[str, Any]) -> bool:
    """Return whether a page is kept unpublished by its front matter, or by `exclude` in the mdsel plugin's options."""
    if str(meta.get("mdsel")).lower() == "false" or str(meta.get("draft")).lower() == "true":
        return True
    return bool(options.get("exclude")) and patterns("\n".join(options["exclude"])).match_file(file)


def encryption_key_of(site: SiteConfig, meta: Mapping[str, Any]) -> str | None:
    """Return a name for the key that protects a page, by the rules of encryptcontent, or None if it is unprotected.

    Pages that the same key unlocks get the same name. A `password` in the front matter counts even without that plugin.
    """
    if keys := [plugin.encryption_key(options, meta) for plugin, options in enabled(site) if plugin.encryption_key]:
        return ", ".join(filter(None, keys)) or None
    return f"password {meta['password']}" if meta.get("password") else None


def has_branches(text: str) -> bool:
    """Return whether a text, when evaluated as a Jinja template, may leave out part of itself."""
    return "{" in text and bool(_BRANCH.search(_RAW.sub("", text)))
