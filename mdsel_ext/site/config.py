"""A docs folder and the settings that its pages are parsed and published with."""

import os
import posixpath
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from mdsel_ext.files import is_inside

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

# The names by which a config can list this extension.
OWN_NAMES = ("mdsel", "mdsel_ext", "mdsel_ext.extension", "mdsel_ext.extension:MdselExtension")
HOSTS = ("mkdocs", "properdocs", "zensical")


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
    repo_url: str | None = None
    absolute_links: bool = False  # whether they are relative to the docs folder
    nav: Any = None
    hooks: Sequence[str] = ()
    plugins: Mapping[str, Mapping[str, Any]] = {}  # the options of each that is enabled
    extensions: Mapping[str, Mapping[str, Any]] | None = None  # None for the default set
    words: str = "cjk"
    host: str = ""  # if the user or the config says which
    site_dir: str = ""
    theme: str = "mkdocs"

    @classmethod
    def of_folder(cls, folder: str) -> "SiteConfig":
        return cls(folder, folder)

    @property
    def key(self) -> tuple[str, str | None]:
        """What tells it from the other sites of one run."""
        return self.root, self.config_name

    def path_in_project(self, file: str) -> str | None:
        """Of a file that is named from the project's folder. None if it is hidden, or if it leads out of that."""
        path = os.path.normpath(os.path.join(self.root, file))
        is_hidden = "/." in f"/{posixpath.normpath(file)}"
        return path if self.config_name and "\0" not in file and not is_hidden and is_inside(path, self.root) else None

    def excludes(self, file: str) -> bool:
        """Whether the site leaves out this file of its docs folder, as MkDocs would."""
        if self.exclude_docs:
            return patterns(f".*\n/templates/\n{self.exclude_docs}").match_file(file)
        return "/." in f"/{file}" or (self.config_name is not None and file.startswith("templates/"))


def check_sections(sections: object) -> None:
    """The plugin's option: each heading with its patterns, of which each may have a description."""
    if sections is None:
        return
    if not isinstance(sections, dict) or not all(isinstance(lines, list) for lines in sections.values()):
        raise ValueError("the option sections must map each heading to a list of patterns.")
    for entry in (entry for lines in sections.values() for entry in lines):
        patterns("\n".join(map(str, entry)) if isinstance(entry, dict) else str(entry))


def as_list(value: object) -> list[str]:
    return [str(item) for item in value] if isinstance(value, list) else str(value or "").splitlines()


@lru_cache(maxsize=64)
def patterns(lines: str) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec

    return GitIgnoreSpec.from_lines(lines.splitlines())
