"""A docs folder and the settings that its pages are parsed and published with."""

import os
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from mdsel_ext.text.urls import Layout

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

# The names by which a config can list this extension.
OWN_NAMES = ("mdsel", "mdsel_ext", "mdsel_ext.extension", "mdsel_ext.extension:MdselExtension")


def is_own_extension(item: object) -> bool:
    """Whether an item of a list of Markdown extensions, a name or an object, is this one."""
    return item in OWN_NAMES or any(kind.__module__ == "mdsel_ext.extension" for kind in type(item).__mro__)


class SiteConfig(NamedTuple):
    """Only values that JSON can hold, so that it can be cached."""

    root: str  # the project's folder
    docs_dir: str
    config_name: str | None = None  # None for a folder without a config
    site_name: str | None = None
    site_description: str | None = None
    site_url: str | None = None
    use_directory_urls: bool = False
    exclude_docs: str | None = None
    draft_docs: str | None = None
    custom_dir: str | None = None
    nav: Any = None
    plugins: Mapping[str, Mapping[str, Any]] = {}  # the options of each
    extensions: Mapping[str, Mapping[str, Any]] | None = None  # None for the default set
    words: str = "cjk"

    @classmethod
    def of_folder(cls, folder: str) -> "SiteConfig":
        return cls(folder, folder)

    @property
    def key(self) -> tuple[str, str | None]:
        """What tells it from the other sites of one run."""
        return self.root, self.config_name

    def layout(self, is_file: Callable[[str], bool] = os.path.isfile) -> Layout:
        return Layout(self.docs_dir, self.site_url, self.use_directory_urls, is_file)

    def excludes(self, file: str) -> bool:
        """Whether the site leaves out this file of its docs folder, as MkDocs would."""
        if self.exclude_docs:
            return patterns(f".*\n/templates/\n{self.exclude_docs}").match_file(file)
        return "/." in f"/{file}" or (self.config_name is not None and file.startswith("templates/"))


@lru_cache(maxsize=64)
def patterns(lines: str) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec

    return GitIgnoreSpec.from_lines(lines.splitlines())
