"""A docs folder and the settings that its pages are parsed and published with."""

import os
import posixpath
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from fnmatch import fnmatch
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from mdsel_ext.files import is_inside, relative_path
from mdsel_ext.text.urls import PAGE_SUFFIXES, Layout, is_image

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

    def layout(self, is_file: Callable[[str], bool] = os.path.isfile) -> "SiteLayout":
        return SiteLayout(self, is_file)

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


class SiteLayout(Layout):
    """Where a site's pages are, as far as its config tells."""

    def __init__(self, site: SiteConfig, is_file: Callable[[str], bool] = os.path.isfile) -> None:
        super().__init__(site.docs_dir, site.site_url, site.use_directory_urls, is_file)
        self.site = site
        self.absolute_links = site.absolute_links

    def builds(self, file: str) -> bool:
        return not file.startswith("../") and "\0" not in file and self.exists(file) and not self.is_left_out(file)

    def is_built(self, file: str) -> bool:
        return super().is_built(file) and not self.is_left_out(file) and self.lacks_url(file) is None

    def is_left_out(self, file: str) -> bool:
        """Whether the site means not to build it."""
        site = self.site
        if site.excludes(file) or (site.draft_docs and patterns(site.draft_docs).match_file(file)):
            return True
        options = site.plugins.get("exclude", {})
        globs, expressions = (as_list(options.get(name)) for name in ("glob", "regex"))
        return any(fnmatch(file, glob) for glob in globs) or any(re.match(pattern, file) for pattern in expressions)

    def lacks_url(self, file: str) -> str | None:
        """Why a page is not where `url_of` says, if it is not."""
        blog, i18n = self.site.plugins.get("blog"), self.site.plugins.get("i18n")
        if blog is not None:
            posts = str(blog.get("post_dir", "{blog}/posts")).replace("{blog}", str(blog.get("blog_dir", "blog")))
            if file.startswith(f"{posixpath.normpath(posts)}/"):
                return "only the blog plugin knows its URL"
        if i18n is not None:
            locales = [str(item.get("locale")) for item in i18n.get("languages") or () if isinstance(item, dict)]
            in_folders = i18n.get("docs_structure") == "folder"
            if (file.partition("/")[0] if in_folders else posixpath.splitext(file)[0].rpartition(".")[2]) in locales:
                return "only the i18n plugin knows its URL"
        owner = max(self._rivals(file), key=_order_of_writing, default=file)
        return None if owner == file else f"it has the same URL as {owner}"

    def _rivals(self, file: str) -> Iterator[str]:
        """The pages with its URL, itself included."""
        stem = posixpath.splitext(file)[0]
        folder, name = posixpath.split(stem)
        base = folder if name in ("index", "README") else stem
        stems = [stem, base, posixpath.join(base, "index"), posixpath.join(base, "README")]
        for other in {stem + suffix for stem in stems if stem for suffix in PAGE_SUFFIXES} - {file}:
            if self.exists(other) and self.url_of(other) == self.url_of(file) and not self.is_left_out(other):
                yield other
        yield file

    def in_repository(self, file: str) -> str | None:
        from urllib.parse import quote

        top = self.site.root
        while not os.path.exists(os.path.join(top, ".git")) and os.path.dirname(top) != top:
            top = os.path.dirname(top)
        top = top if os.path.exists(os.path.join(top, ".git")) else self.site.root
        path = relative_path(os.path.join(self.docs_dir, file), top)
        if not self.site.repo_url or path.startswith("../"):
            return None
        view = "src" if "bitbucket" in self.site.repo_url else "blob"
        return f"{self.site.repo_url.rstrip('/')}/{'raw' if is_image(file) else view}/HEAD/{quote(path)}"


def _order_of_writing(file: str) -> tuple[int, bool, str]:
    """MkDocs drops a README beside an index page. Otherwise the page that it writes last stays."""
    return file.count("/"), not posixpath.basename(file).startswith("README."), file


def check_sections(sections: object) -> None:
    """The plugin's option: each heading with its patterns, of which each may have a description."""
    if sections is None:
        return
    if not isinstance(sections, dict) or not all(isinstance(lines, list) for lines in sections.values()):
        raise ValueError("sections must map each heading to a list of patterns.")
    for entry in (entry for lines in sections.values() for entry in lines):
        patterns("\n".join(map(str, entry)) if isinstance(entry, dict) else str(entry))


def as_list(value: object) -> list[str]:
    return [str(item) for item in value] if isinstance(value, list) else str(value or "").splitlines()


@lru_cache(maxsize=64)
def patterns(lines: str) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec

    return GitIgnoreSpec.from_lines(lines.splitlines())
