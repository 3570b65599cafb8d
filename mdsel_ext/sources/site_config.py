"""A docs folder and the settings that its pages are parsed with."""

from __future__ import annotations

import os
from functools import cached_property
from typing import TYPE_CHECKING, Any

from mdsel_ext.text.urls import Layout

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

# The names by which a config can list this extension.
OWN_NAMES = ("mdsel", "mdsel_ext", "mdsel_ext.extension", "mdsel_ext.extension:MdselExtension")
CONFIG_NAMES = ("zensical.toml", "properdocs.yml", "properdocs.yaml", "mkdocs.yml", "mkdocs.yaml")


class Site:
    """`settings` is plain data, as `config.read_config` gives it. A folder without a config has none."""

    def __init__(self, root: str, settings: dict[str, Any] | None = None) -> None:
        self.root = root  # the project's folder
        self.settings = settings or {}
        self.docs_dir: str = self.settings.get("docs_dir", root)

    @cached_property
    def layout(self) -> Layout:
        return Layout(self.docs_dir, self.settings.get("site_url"), self.settings.get("use_directory_urls", False))

    def excludes(self, file: str) -> bool:
        """Whether the site leaves out this file of its docs folder, as MkDocs would."""
        if self.settings.get("exclude_docs"):
            return self._exclusions.match_file(file)
        return "/." in f"/{file}" or (bool(self.settings) and file.startswith("templates/"))

    @cached_property
    def _exclusions(self) -> GitIgnoreSpec:
        return patterns(f".*\n/templates/\n{self.settings['exclude_docs']}")


def patterns(lines: str) -> GitIgnoreSpec:
    from pathspec import GitIgnoreSpec

    return GitIgnoreSpec.from_lines(lines.splitlines())


def config_in(folder: str) -> str | None:
    return next((path for name in CONFIG_NAMES if os.path.isfile(path := os.path.join(folder, name))), None)
