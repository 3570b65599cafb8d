"""Finding a repository's top folder and its own Markdown files, which are those outside any site's docs folder."""

import os
import re
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from functools import cached_property

from mdsel_ext.dependencies import CONTENT, FOLDER, InputWatch
from mdsel_ext.disk import DISK, Disk, FolderItem, is_below
from mdsel_ext.errors import MdselError
from mdsel_ext.files import relative_path
from mdsel_ext.site.config import SiteConfig
from mdsel_ext.text.urls import has_markdown_suffix


def top_of(folder: str) -> str | None:
    """Return the top folder of the git repository that contains a folder, or None if none does."""
    while not os.path.exists(os.path.join(folder, ".git")):
        if folder == (folder := os.path.dirname(folder)):
            return None
    return folder


def repository_of(folder: str, site: SiteConfig | None = None) -> SiteConfig:
    """Return the repository that contains a folder.

    Without git, its top is taken to be the project's folder of the site around it, or else the folder itself.
    """
    project = site.root if site and is_below(folder, site.root) else folder
    return SiteConfig.of_repository(top_of(folder) or project)


def has_packages(folder: str, disk: Disk) -> bool:
    """Return whether a folder has installed packages, whose files are not the project's own."""
    return os.path.basename(folder) == "node_modules" or disk.exists(os.path.join(folder, "pyvenv.cfg"))


def guessed_docs_folder(config: str) -> str:
    """Return the folder that a config which cannot be read seems to name as its `docs_dir`."""
    named = None
    with suppress(MdselError):
        text = DISK.read(config, config).decode(errors="replace")
        named = re.search(r"""(?m)^\W?docs_dir\s*[:=] *["']?([\w./ -]*[\w./])""", text)
    return os.path.normpath(os.path.join(os.path.dirname(config), named[1] if named else "docs"))


class RepositoryWalk:
    """One search of a folder for Markdown files, except those that are hidden, installed or ignored by git.

    `enter` is called for each folder, and returns the paths of the folders to leave out from then on. Symlinks to
    folders are not followed, because GitHub does not follow them. Without `uses_ignores`, git's ignores do not apply.
    """

    def __init__(
        self, folder: str, watch: InputWatch, enter: Callable[[str], Collection[str]], uses_ignores: bool
    ) -> None:
        self.failures: list[tuple[str, OSError]] = []  # The folders that could not be read.
        self._folder, self._watch, self._enter, self._uses_ignores = folder, watch, enter, uses_ignores

    def files(self, repository: SiteConfig) -> Iterator[tuple[SiteConfig, str, FolderItem]]:
        """Yield each file with its full path and its repository. A submodule is a repository of its own."""
        left_out: set[str] = set()
        waiting = [(self._folder, _Scope(repository, self._folder, self._watch))]
        while waiting:
            folder, scope = waiting.pop()
            left_out.update(() if folder in left_out else self._enter(folder))
            items = [] if folder in left_out else self._items(folder)
            if folder != scope.site.root and any(item.name == ".git" for item in items):
                scope = _Scope(SiteConfig.of_repository(folder), folder, self._watch)
            subfolders = []
            for item in items:
                path, is_folder = os.path.join(folder, item.name), item.is_folder and not item.link
                is_wanted = is_folder or (has_markdown_suffix(item.name) and not item.is_folder)
                if not is_wanted or scope.site.excludes(f"{item.name}/"):
                    continue
                if self._uses_ignores and scope.ignores(path, is_folder):
                    continue
                if not is_folder:
                    yield scope.site, path, item
                elif not has_packages(path, self._watch.disk):
                    subfolders.append((path, scope))
            waiting += reversed(subfolders)

    def _items(self, folder: str) -> list[FolderItem]:
        self._watch.check(f"{FOLDER}:{folder}")
        try:
            # `a.md` comes before `a.markdown`, so that it gets the namespace `a`.
            items = sorted(self._watch.disk.items(folder), key=lambda item: (not item.name.endswith(".md"), item.name))
        except OSError as error:
            self.failures.append((folder, error))
            return []
        if self._uses_ignores and any(item.name == ".gitignore" for item in items):
            self._watch.check(f"{CONTENT}:{os.path.join(folder, '.gitignore')}")
        return items


class _Scope:
    """A repository, and what it ignores below the folder `start`. If it ignores that folder, the user's path wins."""

    def __init__(self, site: SiteConfig, start: str, watch: InputWatch) -> None:
        self.site, self._start, self._watch = site, start, watch

    @cached_property
    def ignores(self) -> Callable[[str, bool], bool]:
        from mdsel_ext.sources.ignored import IgnoredFiles  # A lookup that lists no folder need not start git.

        ignored, folder = IgnoredFiles(self.site.root), self._start
        if ignored.has(relative_path(folder, self.site.root), is_folder=True):
            ignored = IgnoredFiles(folder, asks_git=False)
        while folder != self.site.root:
            folder = os.path.dirname(folder)
            self._watch.check(f"{CONTENT}:{os.path.join(folder, '.gitignore')}")
        self._watch.check(f"{CONTENT}:{os.path.join(folder, '.git', 'info', 'exclude')}")
        start = len(os.path.join(ignored.top, ""))
        return lambda path, is_folder: ignored.has(path[start:].replace(os.sep, "/"), is_folder)
