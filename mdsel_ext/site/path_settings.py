"""The settings of a config that are known to have paths, and what those paths are relative to."""

import re
from functools import cache
from typing import Literal

from mdsel_ext.site.plugins import PLUGINS

# "link" is for a path in the docs folder that may have an anchor, or a URL. A "snippet" is relative to `base_path`.
PathBase = Literal["link", "docs", "project", "snippet"]

_SNIPPETS = r"markdown_extensions\.pymdownx\.snippets(?::\w+)?"
_SETTINGS: dict[PathBase, list[str]] = {
    "link": [r"nav(\..*)?"],
    "docs": [r"extra_css|extra_javascript(\.path)?|extra_templates|theme\.(logo|favicon)"],
    "project": [
        r"hooks|watch|theme\.custom_dir",
        rf"{_SNIPPETS}\.base_path",
        r"markdown_extensions\.pymdownx\.emoji\.options\.custom_icons",
    ],
    "snippet": [rf"{_SNIPPETS}\.auto_append"],
}


@cache
def path_base(setting: str) -> PathBase | None:
    """Return what the values of a setting are relative to, or None if they are not known to be paths.

    `setting` has the form of `ConfigString.setting`.
    """
    if setting.startswith("plugins."):
        name, _, option = setting.removeprefix("plugins.").partition(".")
        if plugin := PLUGINS.get(name):
            redirects = "anchor_redirects" if name == "mdsel" else plugin.redirects and "redirect_maps"
            is_redirect = option.partition(".")[0] == redirects
            if is_redirect or (plugin.languages and re.fullmatch(r"languages\.nav(\..*)?", option)):
                return "link"
            if plugin.docs_paths and re.fullmatch(plugin.docs_paths, option):
                return "docs"
            if plugin.project_paths and re.fullmatch(plugin.project_paths, option):
                return "project"
        return None
    return next((base for base, regexes in _SETTINGS.items() if re.fullmatch("|".join(regexes), setting)), None)
