"""A docs folder and the settings that its pages are parsed and published with.

A host is the site generator that builds a site: MkDocs, ProperDocs or Zensical.
"""

import os
import posixpath
import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from mdsel_ext.files import is_inside

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

# The names by which a config can list this extension.
EXTENSION_NAMES = ("mdsel", "mdsel_ext", "mdsel_ext.extension", "mdsel_ext.extension:MdselExtension")
HOSTS = ("mkdocs", "properdocs", "zensical")
PYTHON_MARKDOWN, GITHUB = "python-markdown", "github"  # The names of the dialects.
YAML_TAG = "!"  # The key under which a tagged value has its tag. See `config_file.py`.
LISTED_TWICE = "the mdsel plugin is listed twice with different options. Merge them into one item of `plugins`."

SiteKey = tuple[str, str | None, bool]


def is_mdsel_extension(item: object) -> bool:
    """Return whether an item in a list of Markdown extensions, either a name or an instance, is mdsel's extension."""
    # This is an `isinstance` test that avoids importing the extension.
    return item in EXTENSION_NAMES or any(cls.__module__ == "mdsel_ext.extension" for cls in type(item).__mro__)


class SiteConfig(NamedTuple):
    """The settings of one site. All values must be serialisable as JSON, because the config is cached."""

    root: str  # The project's folder, which contains the config file.
    docs_dir: str
    config_name: str | None = None  # The config's file name, or None for a folder without a config.
    site_name: str | None = None
    site_description: str | None = None
    site_url: str | None = None
    use_directory_urls: bool = False
    exclude_docs: str | None = None
    draft_docs: str | None = None
    custom_dir: str | None = None
    repo_url: str | None = None
    absolute_links: bool = False  # Whether links that start with `/` are relative to the docs folder.
    nav: Any = None
    hooks: Sequence[str] = ()
    # The options of each instance of the enabled plugins, by name. A config may list a plugin several times.
    plugins: Mapping[str, Sequence[Mapping[str, Any]]] = {}
    extensions: Mapping[str, Mapping[str, Any]] | None = None  # Options by extension, or None for the default set.
    words: str = "cjk"  # How words are counted: `cjk` or `whitespace`.
    host: str = ""  # The site generator, or "" if neither the user nor the config names one.
    site_dir: str = ""
    theme: str = "mkdocs"
    alternate_links: Sequence[str] = ()  # The links of the theme's language selector.
    has_versions: bool = False  # Whether the theme has a version selector.
    is_repository: bool = False  # Whether these are the files of a repository as GitHub shows them, and not a site.
    warns_of_anchors: bool = False  # Whether MkDocs warns of a link to a missing anchor, which fails a strict build.

    @classmethod
    def of_folder(cls, folder: str) -> "SiteConfig":
        """Return the default settings for a folder of pages that has no config file."""
        return cls(folder, folder)

    @classmethod
    def of_repository(cls, top: str) -> "SiteConfig":
        """Return the settings for a repository's own Markdown files. Its top folder takes the docs folder's place."""
        return cls(top, top, is_repository=True)

    @property
    def dialect(self) -> str:
        return GITHUB if self.is_repository else PYTHON_MARKDOWN

    @property
    def key(self) -> SiteKey:
        """A value that distinguishes this site from the other sites of one run."""
        return self.root, self.config_name, self.is_repository

    @property
    def mdsel_options(self) -> Mapping[str, Any]:
        """The options of the mdsel plugin, even if it is disabled. They are empty if the config does not list it."""
        return self.plugins.get("mdsel", [{}])[0]

    @property
    def has_material_theme(self) -> bool:
        """Whether the theme is Material, or Zensical's, which is derived from it."""
        return self.theme == "material" or self.host == "zensical"

    def path_in_project(self, file: str) -> str | None:
        """Return the full path of a file that is given relative to the project's folder.

        Return None if the site has no config, or if the path leads outside the project or a name in it starts with `.`.
        """
        path = os.path.normpath(os.path.join(self.root, file))
        is_hidden = "/." in f"/{posixpath.normpath(file)}"
        return path if self.config_name and "\0" not in file and not is_hidden and is_inside(path, self.root) else None

    @property
    def placeholder_folders(self) -> dict[str, str]:
        """The folders with which a path may start after the YAML tag `!relative`, by their placeholders."""
        return {"$config_dir": self.root, "$docs_dir": self.docs_dir}

    def copies_file_to(self, path: str) -> bool:
        """Return whether the docs folder or the theme has a file that a build would copy to this path in the site."""
        if path.endswith(".md"):
            return False
        is_in_docs = os.path.exists(os.path.join(self.docs_dir, path)) and not self.excludes(path)
        return is_in_docs or bool(self.custom_dir and os.path.exists(os.path.join(self.custom_dir, path)))

    def excludes(self, file: str) -> bool:
        """Return whether MkDocs' defaults or `exclude_docs` exclude this file of the docs folder.

        In a repository, hidden files are excluded unless they are in `.github/`.
        """
        if self.is_repository:
            return "/." in f"/{file}".replace("/.github/", "/")
        # By default, MkDocs excludes the folder `templates/` and every name that starts with a dot.
        if self.exclude_docs:
            return patterns(f".*\n/templates/\n{self.exclude_docs}").match_file(file)
        return "/." in f"/{file}" or (self.config_name is not None and file.startswith("templates/"))


def check_sections(sections: object) -> None:
    """Validate the plugin's option `sections`, and raise ValueError if it is malformed.

    The option maps each heading to a list. Each item is a pattern, or a mapping from a pattern to a description.
    """
    if sections is None:
        return
    if not isinstance(sections, dict) or not all(isinstance(items, list) for items in sections.values()):
        raise ValueError(
            "the mdsel plugin's `sections` must map each heading to a list of patterns, as in `Guide: [guide/]`."
        )
    for items in sections.values():
        for item in items:  # Compiling an invalid pattern raises ValueError.
            patterns("\n".join(map(str, item)) if isinstance(item, dict) else str(item))


def checked_url(site_url: str | None) -> str | None:
    """Return a site's URL, or raise ValueError if it is malformed."""
    from urllib.parse import urlsplit

    try:
        urlsplit(site_url or "")
    except ValueError as error:
        raise ValueError(f"site_url is not a URL ({error}). Correct it.") from None
    return site_url


def as_list(value: object) -> list[str]:
    """Convert a setting that is either a list or multi-line text into a list of strings."""
    return [str(item) for item in value] if isinstance(value, list) else str(value or "").splitlines()


@lru_cache(maxsize=64)
def patterns(lines: str) -> "GitIgnoreSpec":
    """Compile `.gitignore` patterns, one on each line. An invalid pattern raises ValueError."""
    from pathspec import GitIgnoreSpec

    try:
        return GitIgnoreSpec.from_lines(lines.splitlines())
    except (ValueError, re.error):
        if "\n" in lines:
            for line in lines.splitlines():  # The first invalid line raises an error that names only that line.
                patterns(line)
        raise ValueError(f"the pattern {lines!r} does not follow the syntax of .gitignore. Correct it.") from None
