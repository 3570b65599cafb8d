"""Deciding from the config and the front matter which content a site keeps private.

Where a page has been built, its HTML is more reliable than these rules.
"""

import os
import re
from collections.abc import Mapping
from typing import Any

from mdsel_ext.dependencies import Dependencies, InputWatch
from mdsel_ext.files import decode
from mdsel_ext.site.config import SiteConfig, patterns
from mdsel_ext.site.plugins import enabled
from mdsel_ext.text.front_matter import parse_front_matter

# A `{% raw %}` block, whose content Jinja does not evaluate.
_RAW = re.compile(r"(?s)\{%-?\s*raw\s*-?%\}.*?\{%-?\s*endraw\s*-?%\}")
# A Jinja statement that can hide the text inside it, or a Jinja comment.
_BRANCH = re.compile(r"\{%[-+]?\s*(?:if|for|macro|set|block|call|filter)\b|\{#\s(?s:.*?)#\}")
# Any Jinja expression or statement.
TEMPLATE = re.compile(r"\{\{.+?\}\}|\{%(?s:.+?)%\}")


def meta_of(site: SiteConfig, file: str, header: str, dependencies: Dependencies | None = None) -> dict[str, Any]:
    """Return a page's front matter, merged over the defaults from the `.meta.yml` files in the folders above it."""
    dependencies = dependencies or Dependencies(InputWatch())
    names = (options[key] for plugin, options in enabled(site) if (key := plugin.meta_file_option) and key in options)
    name = next(names, ".meta.yml")
    folders = [] if file.startswith("../") else file.split("/")
    meta: dict[str, Any] = {}
    for depth in range(len(folders)):
        path = os.path.join(site.docs_dir, *folders[:depth], name)
        if dependencies.is_file(path):
            text = decode(dependencies.read(path, path), path).removeprefix("---\n")
            values = parse_front_matter(f"---\n{text}\n---\n")
            # A file that cannot be parsed may have been meant to hide its folder, so the folder is hidden.
            meta.update(values if values or not re.search(r"(?m)^\s*[^#\s]", text) else {"mdsel": False})
    return {**meta, **parse_front_matter(header)}


def opts_out(options: Mapping[str, Any], file: str, meta: Mapping[str, Any]) -> bool:
    """Return whether a page's front matter or the plugin's option `exclude` keeps it out of the published files."""
    if str(meta.get("mdsel")).lower() == "false" or str(meta.get("draft")).lower() == "true":
        return True
    return bool(options.get("exclude")) and patterns("\n".join(options["exclude"])).match_file(file)


def encryption_key_of(site: SiteConfig, meta: Mapping[str, Any]) -> str | None:
    """Return a name for the key that protects a page, by the rules of encryptcontent, or None if it is unprotected.

    Pages that the same key unlocks get the same name.
    """
    for plugin, options in enabled(site):
        if plugin.lock:
            return plugin.lock(options, meta)
    return f"password {meta['password']}" if meta.get("password") else None


def has_branches(text: str) -> bool:
    """Return whether a text, when evaluated as a Jinja template, may leave out part of itself."""
    return "{" in text and bool(_BRANCH.search(_RAW.sub("", text)))
