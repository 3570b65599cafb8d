"""Loading a site's custom icons.

Material and Zensical read custom icons only once in a process, share them between all sites, and follow any symlink.
This module replaces their loading.
"""

import os
from collections.abc import Callable
from typing import Any

from markdown import Markdown

from mdsel_ext.dependencies import FOLDER, Dependencies
from mdsel_ext.files import decode

_THEMES = ("material.", "materialx.", "zensical.")


def with_custom_icons(
    options: dict[str, Any], may_read: Callable[[str], bool], dependencies: Dependencies
) -> dict[str, Any]:
    """Return the options of `pymdownx.emoji`, changed so that the icons in `custom_icons` are read afresh.

    The options are returned unchanged unless they have custom icons and use a theme's emoji index.
    """
    index, generate = options.get("emoji_index"), options.get("emoji_generator")
    nested = options.get("options")
    if not (index and index.__module__.startswith(_THEMES) and isinstance(nested, dict) and nested.get("custom_icons")):
        return options
    icons: dict[str, str] = {}
    for folder in nested["custom_icons"]:
        icons = {**_icons_in(folder, may_read, dependencies), **icons}

    def custom_index(index_options: dict[str, Any], md: Markdown) -> dict[str, Any]:
        """Return the theme's emoji index with the site's icons added."""
        theme_index = index(index_options, md)
        emoji = dict(theme_index["emoji"])
        for name, path in icons.items():
            # A custom icon replaces a theme's icon of the same name, but never an emoji.
            if name not in theme_index["aliases"] and (name not in emoji or "path" in emoji[name]):
                emoji[name] = {"name": name, "path": path}
        return {**theme_index, "emoji": emoji}

    def custom_generator(*arguments: Any) -> Any:
        """Return the theme's element for an emoji or icon, with the current content of the file for a custom icon."""
        assert generate
        element = generate(*arguments)
        _, name, _, code_points, *_, md = arguments
        if name in icons and not code_points:
            element.text = md.htmlStash.store(decode(dependencies.read(icons[name], name), name))
        return element

    overrides = {"emoji_index": custom_index, "options": {**nested, "custom_icons": []}}
    if generate and generate.__module__.startswith(_THEMES):
        overrides["emoji_generator"] = custom_generator
    return {**options, **overrides}


def _icons_in(base: str, may_read: Callable[[str], bool], dependencies: Dependencies) -> dict[str, str]:
    """Return the path of each SVG file under a folder, by short name: `deep/knot.svg` is `:deep-knot:`."""
    icons = {}
    dependencies.track(FOLDER, base)
    visited = {os.path.realpath(base)}
    for folder, subfolders, names in os.walk(base, followlinks=True):
        for name in list(subfolders):
            path = os.path.join(folder, name)
            if name.startswith(".") or os.path.realpath(path) in visited or not may_read(path):
                subfolders.remove(name)
            else:
                visited.add(os.path.realpath(path))
                dependencies.track(FOLDER, path)
        for path in (os.path.join(folder, name) for name in names if name.endswith(".svg") and name[0] != "."):
            if may_read(path):
                icons[f":{os.path.relpath(path, base).removesuffix('.svg').replace(os.sep, '-')}:"] = path
    return icons
