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
    make_index, generate = options.get("emoji_index"), options.get("emoji_generator")
    if not (make_index and make_index.__module__.startswith(_THEMES)):
        return options
    theme_options = options.get("options")
    if not (isinstance(theme_options, dict) and theme_options.get("custom_icons")):
        return options
    icons: dict[str, str] = {}
    for folder in theme_options["custom_icons"]:  # If two folders have the same icon, the first one's is used.
        icons = {**_icons_in(folder, may_read, dependencies), **icons}

    def custom_index(index_options: dict[str, Any], md: Markdown) -> dict[str, Any]:
        """Return the theme's emoji index with the site's icons added."""
        theme_index = make_index(index_options, md)
        emoji = dict(theme_index["emoji"])
        for name, path in icons.items():
            # A custom icon replaces a theme's icon of the same name, but never an emoji. Only icons have a `path`.
            if name not in theme_index["aliases"] and (name not in emoji or "path" in emoji[name]):
                emoji[name] = {"name": name, "path": path}
        return {**theme_index, "emoji": emoji}

    def custom_generator(*arguments: Any) -> Any:
        """Return the theme's element for an emoji or icon, with the current content of the file for a custom icon."""
        assert generate
        element = generate(*arguments)
        _, name, _, code_points, *_, md = arguments
        if name in icons and not code_points:  # Only an emoji has Unicode code points.
            element.text = md.htmlStash.store(decode(dependencies.read(icons[name], name), name))
        return element

    overrides = {"emoji_index": custom_index, "options": {**theme_options, "custom_icons": []}}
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
                subfolders.remove(name)  # This stops `os.walk` from entering it.
            else:
                visited.add(os.path.realpath(path))
                dependencies.track(FOLDER, path)
        for name in names:
            path = os.path.join(folder, name)
            if name.endswith(".svg") and not name.startswith(".") and may_read(path):
                short_name = os.path.relpath(path, base).removesuffix(".svg").replace(os.sep, "-")
                icons[f":{short_name}:"] = path
    return icons
