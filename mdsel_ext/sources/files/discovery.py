"""Finding the pages under the paths that a user passes, with the config and the namespace of each.

A namespace is a page's name in selectors: `docs/guide/install.md` has the namespace `guide/install`. A `Root` is one
of the user's paths, and an `Entry` is one page under it. A `display_path` is a path as the user would write it.
"""

import os
import sys
from collections.abc import Callable, Iterable, Iterator

from mdsel_ext import limits
from mdsel_ext.dependencies import FILE, FOLDER, InputWatch
from mdsel_ext.disk import Disk, is_below
from mdsel_ext.errors import MdselError
from mdsel_ext.files import (
    NO_CONFIG_ADVICE,
    check_size,
    file_error,
    missing_path_argument,
    outside_project,
    read_bytes,
    relative_path,
    unreadable,
)
from mdsel_ext.site.config import SiteConfig
from mdsel_ext.snapshot.format import INDEX_NAME, PAGES_FOLDER
from mdsel_ext.sources.files.namespaces import beside_pages, with_unique_names
from mdsel_ext.sources.files.options import ReadOptions
from mdsel_ext.sources.files.repository import RepositoryWalk, guessed_docs_folder, has_packages, repository_of
from mdsel_ext.sources.protocol import Entry, Root
from mdsel_ext.text.urls import has_markdown_suffix, namespace_of

_YAML_NAMES = [f"{host}.{suffix}" for host in ("properdocs", "mkdocs", "zensical") for suffix in ("yml", "yaml")]
CONFIG_NAMES = ("zensical.toml", *_YAML_NAMES)  # These are in order of preference.

# Given a config's path and its display path, this returns the site.
ReadConfig = Callable[[str, str], SiteConfig]


def pages_of_site(site: SiteConfig, watch: InputWatch, trust: bool) -> Iterable[Entry]:
    """Return an entry for each page in a site's docs folder."""
    discovery = Discovery(watch, lambda path, display_path: site, ReadOptions(config=False, trust=trust))
    discovery.roots.append(Root(site.docs_dir, "", site))
    return discovery.entries().values()


class Discovery:
    """A search for the pages under some paths. Folders are not walked until `entries` is called.

    Without trust, symlinks and `docs_dir` must stay inside the project. `watch` records every file and folder that is
    looked at, so that a later change can be detected.
    """

    def __init__(self, watch: InputWatch, read_config: ReadConfig, reading: ReadOptions) -> None:
        self.roots: list[Root] = []
        self.errors: list[MdselError] = []
        self.warnings: list[str] = []
        self._watch, self._disk = watch, watch.disk
        self._reading, self._trust = reading, reading.trust
        self._read_config = read_config
        self._config = reading.config
        # The host's own config is preferred, and then mkdocs.yml, which every host reads.
        prefixes = (reading.host, "mkdocs") if reading.host else ()
        preferred = [name for prefix in prefixes for name in CONFIG_NAMES if name.startswith(prefix)]
        self._config_names = [*preferred, *(name for name in CONFIG_NAMES if name not in preferred)]
        self.sites: dict[str, SiteConfig] = {}  # The site of each config that has been read.
        self._entries: dict[str, Entry] | None = None

    def open(self, paths: Iterable[str]) -> None:
        """Add a root for each path, or an error if the path cannot be opened."""
        for path in paths:
            try:
                self.roots.append(self._root(path))
            except MdselError as error:
                is_path_missing = error.code == "FILE_NOT_FOUND" and error.file == path
                self.errors.append(missing_path_argument(path) if is_path_missing else error)

    def _is_file(self, path: str) -> bool:
        return self._watch.check(f"{FILE}:{path}") is not None

    def _is_folder(self, path: str) -> bool:
        if self._disk.is_folder(path):
            return True
        self._watch.check(f"{FOLDER}:{path}")  # The watch must notice if the folder appears later.
        return False

    def _config_in(self, folder: str) -> str | None:
        """Return the path of the preferred config in a folder, or None if it has none or configs are not looked for."""
        paths = (os.path.join(folder, name) for name in self._config_names) if self._config is True else ()
        return next(filter(self._is_file, paths), None)

    def _site(self, config: str, display_path: str) -> SiteConfig:
        """Return the site of a config file, which is read only once."""
        if config not in self.sites:
            try:
                site = self._read_config(config, display_path)
            except MdselError as error:
                error.message += "" if isinstance(self._config, str) else f" {NO_CONFIG_ADVICE}"
                raise
            if not self._trust and not self._disk.is_inside(site.docs_dir, site.root):
                raise outside_project(f"{display_path}: the folder that docs_dir names", display_path)
            self.sites[config] = site
        return self.sites[config]

    def _config_above(self, folder: str) -> str | None:
        """Return the path of the nearest config in or above a folder, or None if there is none."""
        parent = os.path.dirname(folder)
        return self._config_in(folder) or (None if parent == folder else self._config_above(parent))

    def _site_around(self, path: str, folder: str, display_path: str) -> SiteConfig | None:
        """Return the site for a path: that of `--config`, or else that of the nearest config in or above `folder`.

        A config that cannot be read is ignored, with a warning, if the path seems to be outside its docs folder.
        """
        if isinstance(self._config, str):
            return self._site(os.path.abspath(self._config), self._config)
        config = self._config_above(folder)
        try:
            return self._site(config, display_path_of(display_path, config)) if config else None
        except MdselError as error:
            docs = guessed_docs_folder(config or "")
            if is_below(path, docs) or (is_below(docs, path) and not self._reading.github):
                raise
            if not is_below(docs, path):  # Otherwise the walk reports the error.
                assumed = f"its docs folder seems to be {display_path_of(display_path, docs)}"
                self.warnings.append(f"{error.message} {display_path} was read without it, because {assumed}.")
            return None

    def site_with_page(self, path: str) -> SiteConfig | None:
        """Return the site whose docs folder has a path, or None. Raise the error of its config if that is broken."""
        known = len(self.warnings)
        site = self._site_around(path, os.path.dirname(path), self.roots[0].display_path)
        del self.warnings[known:]
        return next((other for other in (site, *self.sites.values()) if other and _is_in_docs(path, other)), None)

    def _root(self, display_path: str) -> Root:
        """Return the root for one path, which may be a pipe, a folder, a config file or a page."""
        path = os.path.abspath(display_path)
        # This is the site of the config that the user passed with `--config`, if any.
        configured = self._site(os.path.abspath(self._config), self._config) if isinstance(self._config, str) else None
        github = self._reading.github
        if display_path == "-" or display_path.startswith(("/dev/fd/", "/dev/stdin")):
            site = configured or (SiteConfig.of_repository if github else SiteConfig.of_folder)(os.getcwd())
            page = Entry("stdin", path, display_path, "stdin.md", site, read_pipe(display_path))
            return Root(path, display_path, site, page)
        if self._is_folder(path):
            return self._folder_root(path, display_path, configured)
        if path.lower().endswith((".yml", ".yaml", ".toml")):
            return self._docs_root(self._site(path, display_path), display_path)._replace(with_other_files=github)
        if not self._is_file(path):
            read_bytes(path, display_path)  # This raises the error that explains why the path is not a file.
        folder = os.path.dirname(path)
        site = self._owner(path, folder, self._site_around(path, folder, display_path))
        file = relative_path(path, site.docs_dir)
        namespace = namespace_of(os.path.basename(file) if file.startswith("../") or site.is_repository else file)
        return Root(path, display_path, site, Entry(namespace, path, display_path, file, site))

    def _owner(self, path: str, folder: str, site: SiteConfig | None) -> SiteConfig:
        """Return the site whose rules apply to a path, given its own folder and the site around it."""
        if self._reading.github and not (site and is_below(path, site.docs_dir)):
            return repository_of(folder, site)
        return site or SiteConfig.of_folder(folder)

    def _folder_root(self, path: str, display_path: str, configured: SiteConfig | None) -> Root:
        """Return the root for a folder. A project's own folder stands for its docs folder."""
        site, github = self._site_around(path, path, display_path), self._reading.github
        # With `--config`, a project that has no docs folder is read as a plain folder, and is not an error.
        if site and site.root == path and (not (configured or github) or os.path.isdir(site.docs_dir)):
            return self._docs_root(site, display_path)._replace(with_other_files=github)
        if os.path.isfile(os.path.join(path, INDEX_NAME)) and os.path.isdir(os.path.join(path, PAGES_FOLDER)):
            index = os.path.join(display_path, INDEX_NAME)
            self.warnings.append(f"{display_path} is read as Markdown files. To read its snapshot, pass {index}.")
        return Root(path, display_path, self._owner(path, path, site))

    def _docs_root(self, site: SiteConfig, display_path: str) -> Root:
        """Return the root for a whole site, which is its docs folder."""
        docs = display_path_of(display_path, site.docs_dir)
        if not self._is_folder(site.docs_dir):
            problem = f"the docs folder of {site.config_name} does not exist. Create it, or set docs_dir."
            raise file_error("FILE_NOT_FOUND", docs, problem)
        return Root(site.docs_dir, docs, site, is_project=True)

    def probe(self, namespace: str) -> Entry | None:
        """Return the entry for a namespace if it can be found without walking any folder, and otherwise None.

        None does not mean that the page is missing: only `entries` can establish that.
        """
        if self._entries is not None or len(self.roots) != 1 or self.roots[0].page or self.roots[0].site.is_repository:
            return None
        root = self.roots[0]
        site, file = root.site, f"{namespace}.md"
        path = os.path.normpath(os.path.join(site.docs_dir, file))
        # The tests below reject every file that `_walk` would not yield under this namespace.
        is_under_root = path.startswith(os.path.join(root.path, ""))
        if not is_under_root or not self._is_file(path) or self._skips(site, file):
            return None
        if relative_path(path, site.docs_dir) != file:  # The namespace is not normalised, as in `a/../b`.
            return None
        segments = file.split("/")
        parents = [os.path.join(site.docs_dir, *segments[:depth]) for depth in range(1, len(segments))]
        if any(self._is_other_project(site, parent) for parent in parents):
            return None
        if not self._trust and not self._disk.is_inside(path, site.root):
            return None
        display_path = os.path.normpath(os.path.join(root.display_path, os.path.relpath(path, root.path)))
        return Entry(namespace, path, display_path, file, site)

    def entries(self) -> dict[str, Entry]:
        """Return the entry of every page, by namespace. The first call walks the folders."""
        if self._entries is None:
            found = [entry for root in self.roots for entry in self._walk(root)]
            by_path = {entry.path: entry for entry in found if not entry.site.is_repository}
            others = {entry.path: entry for entry in found if entry.path not in by_path}
            by_path |= beside_pages(others, by_path.values())
            self._entries = with_unique_names(list(by_path.values()), self.warnings)
            if not by_path and not self.errors:
                paths = ", ".join(root.display_path for root in self.roots)
                self.warnings.append(
                    f"{paths}: no Markdown files were found. Check the path and what the site excludes."
                )
        return self._entries

    def _walk(self, root: Root) -> Iterator[Entry]:
        """Yield an entry for each page under a root. Their namespaces may not be unique yet."""
        if root.page:
            yield root.page
        elif root.site.is_repository:
            yield from self._walk_repository(root.path, root.display_path, root.site)
        elif root.with_other_files:  # This finds the site's own pages too.
            project = root.site.root
            yield from self._walk_repository(
                project, display_path_of(root.display_path, project), repository_of(project)
            )
        else:
            yield from self._walk_folder(root)

    def _walk_repository(self, start: str, display_path: str, repository: SiteConfig) -> Iterator[Entry]:
        """Yield the pages of the sites below a folder, and then its other Markdown files."""
        pages: list[Entry] = []

        def enter(folder: str) -> list[str]:
            """Add the pages of the site that a folder has, and return the folders that belong to that site."""
            known = self.sites.values()
            site = next((site for site in known if folder in (site.root, site.docs_dir)), None)
            config = None if site else self._config_in(folder)
            try:
                site = self._site(config, display_path_of(display_path, config)) if config else site
                pages.extend(self._walk_folder(self._docs_root(site, display_path)) if site else ())
            except MdselError as error:
                self.errors.append(error)
            if site is None:
                return [guessed_docs_folder(config)] if config else []
            real_docs = os.path.relpath(os.path.realpath(site.docs_dir), os.path.realpath(site.root))
            return [site.docs_dir, os.path.normpath(os.path.join(site.root, real_docs)), site.site_dir]

        walk, others = RepositoryWalk(start, self._watch, enter, not self._reading.is_checkout), []
        for site, path, item in walk.files(repository):
            from_start = relative_path(path, start)
            shown = os.path.normpath(os.path.join(display_path, from_start))
            if item.link and not self._trust and not self._disk.is_inside(path, site.root):
                self.warnings.append(outside_project(f"{shown} was skipped: the symlink's target").message)
            else:
                others.append(Entry(namespace_of(from_start), path, shown, relative_path(path, site.root), site))
        self.errors += (unreadable(error, display_path_of(display_path, folder)) for folder, error in walk.failures)
        return iter([*pages, *others])

    def _walk_folder(self, root: Root) -> Iterator[Entry]:
        """Yield an entry for each page in a site's docs folder, in a part of that, or in a plain folder."""
        site = root.site
        root_from_docs = relative_path(root.path, site.docs_dir)
        is_root_in_docs = not root_from_docs.startswith("..")
        visited = {self._disk.real_path(root.path)}
        waiting = [(root.path, "")]  # A stack of folders, each with its path from the root, such as `guide/`.
        while waiting:
            folder, prefix = waiting.pop()
            self._watch.check(f"{FOLDER}:{folder}")
            try:
                # `a.md` comes before `a.markdown`, so that it gets the namespace `a`.
                items = sorted(self._disk.items(folder), key=lambda item: (not item.name.endswith(".md"), item.name))
            except OSError as error:
                self.errors.append(unreadable(error, os.path.normpath(os.path.join(root.display_path, prefix))))
                continue
            subfolders = []
            for item in items:
                from_root = prefix + item.name
                from_docs = from_root if root_from_docs == "." else f"{root_from_docs}/{from_root}"
                # This path decides the namespace and the exclusions. It never starts with `../`.
                name = from_docs if is_root_in_docs else from_root
                path, is_folder = os.path.join(folder, item.name), item.is_folder
                if not (is_folder or has_markdown_suffix(from_root)):
                    continue
                if self._skips(site, f"{name}/" if is_folder else name):
                    continue
                display_path = os.path.normpath(os.path.join(root.display_path, from_root))
                if item.link and not self._trust and not self._disk.is_inside(path, site.root):
                    self.warnings.append(outside_project(f"{display_path} was skipped: the symlink's target").message)
                elif not is_folder:
                    yield Entry(namespace_of(name), path, display_path, from_docs, site)
                elif self._is_other_project(site, path):
                    yield from self._walk_project(path, display_path)
                elif not item.link or _should_follow(path, folder, visited, self._disk):
                    subfolders.append((path, f"{from_root}/"))
            waiting += reversed(subfolders)

    @staticmethod
    def _skips(site: SiteConfig, file: str) -> bool:
        """Return whether the walk skips a file, or a folder if the path ends with a slash."""
        # A `!` pattern can include a file in an excluded folder. If there is one, excluded folders are walked too.
        return site.excludes(file) and not (file.endswith("/") and "!" in (site.exclude_docs or ""))

    def _is_other_project(self, site: SiteConfig, folder: str) -> bool:
        """Return whether a folder holds a separate site or installed packages. In a site with a config, none does."""
        if site.config_name:
            return False
        return has_packages(folder, self._disk) or self._config_in(folder) is not None

    def _walk_project(self, folder: str, display_path: str) -> Iterator[Entry]:
        """Yield the pages of the site in a folder, or nothing if the folder has no config."""
        try:
            if config := self._config_in(folder):
                site = self._site(config, display_path_of(display_path, config))
                yield from self._walk(self._docs_root(site, display_path))
        except MdselError as error:
            self.errors.append(error)


def _is_in_docs(path: str, site: SiteConfig) -> bool:
    """Return whether a path is in a site's docs folder, even if it is reached through a symlinked folder."""
    folder, name = os.path.split(path)
    real_path = os.path.join(os.path.realpath(folder), name)
    return is_below(path, site.docs_dir) or is_below(real_path, os.path.realpath(site.docs_dir))


def _should_follow(link: str, folder: str, visited: set[str], disk: Disk) -> bool:
    """Return whether to follow a symlink to a folder, and add its target to `visited`.

    Each target is followed only once, and never if it contains the symlink.
    """
    target = disk.real_path(link)
    is_new = target not in visited and not disk.is_inside(folder, target)
    visited.add(target)
    return is_new


def read_pipe(display_path: str) -> bytes:
    """Read a pipe such as `/dev/fd/3`, or standard input for `-`, within the size limit for files."""
    is_stdin = display_path == "-"
    try:
        with open(sys.stdin.fileno() if is_stdin else display_path, "rb", closefd=not is_stdin) as pipe:
            data = pipe.read(limits.FILE_BYTES + 1)  # One byte more than the limit shows that it was exceeded.
    except OSError as error:
        raise unreadable(error, display_path) from None
    check_size(len(data), display_path)
    return data


def display_path_of(display_path: str, path: str) -> str:
    """Return the absolute `path` in the style of the user's `display_path`: as a relative path if that is one."""
    on_another_drive = os.path.splitdrive(path)[0] != os.path.splitdrive(os.getcwd())[0]
    return path if os.path.isabs(display_path) or on_another_drive else os.path.relpath(path)
