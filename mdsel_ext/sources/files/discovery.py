"""From the paths that a user names to pages with namespaces."""

import os
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple, Self

from mdsel_ext import limits
from mdsel_ext.errors import MdselError
from mdsel_ext.files import Watch, check_size, is_inside, outside_project, read_bytes, unreadable
from mdsel_ext.sources.site_config import CONFIG_NAMES, Site, config_in
from mdsel_ext.text.urls import is_page, namespace_of


class Entry(NamedTuple):
    namespace: str
    path: str
    shown: str  # the path as the user would write it
    file: str  # relative to the site's docs folder
    site: Site
    data: bytes | None = None  # what came from a pipe


class _Folder(NamedTuple):
    path: str
    shown: str
    site: Site


class Discovery:
    """Folders are walked only when `entries` is asked for. `config` is one config for every path, or False for none."""

    def __init__(
        self,
        paths: Iterable[str],
        read_settings: Callable[[str, str], dict[str, Any]],
        watch: Watch,
        config: str | bool = True,
        trust: bool = False,
    ) -> None:
        self.errors: list[MdselError] = []
        self.warnings: list[str] = []
        self._read_settings = read_settings
        self._watch = watch
        self._trust = trust
        self._sites: dict[str, Site] = {}
        self._entries: dict[str, Entry] | None = None
        self._finds_configs = config is True
        self._given: Site | None = None
        self.roots: list[Entry | _Folder] = []
        for path in paths:
            try:
                self._given = self._site(os.path.abspath(config), config) if isinstance(config, str) else None
                self.roots.append(self._root(path))
            except MdselError as error:
                self.errors.append(error)

    @property
    def is_one_file(self) -> bool:
        return len(self.roots) == 1 and isinstance(self.roots[0], Entry)

    @classmethod
    def of_site(cls, site: Site, trust: bool) -> Self:
        discovery = cls([], lambda path, shown: {}, Watch(), config=False, trust=trust)
        discovery.roots.append(_Folder(site.docs_dir, "", site))
        return discovery

    def _site(self, config: str, shown: str) -> Site:
        if config not in self._sites:
            self._sites[config] = Site(os.path.dirname(config), self._read_settings(config, shown))
        return self._sites[config]

    def _site_above(self, folder: str, shown: str) -> Site | None:
        while self._finds_configs:
            for name in CONFIG_NAMES:
                self._watch.note(os.path.join(folder, name))
            if config := config_in(folder):
                return self._site(config, _beside(shown, config))
            if folder == (folder := os.path.dirname(folder)):
                break
        return self._given

    def _root(self, shown: str) -> Entry | _Folder:
        path = os.path.abspath(shown)
        if shown == "-" or shown.startswith(("/dev/fd/", "/dev/stdin")):
            return Entry("stdin", path, shown, "stdin.md", self._given or Site(os.getcwd()), _read_pipe(shown))
        self._watch.note(path)
        if not os.path.isdir(path):
            if path.lower().endswith((".yml", ".yaml", ".toml")):
                return self._docs(self._site(path, shown), shown)
            if not os.path.isfile(path):
                read_bytes(path, shown)  # raises the error that says why
            site = self._site_above(os.path.dirname(path), shown) or Site(os.path.dirname(path))
            file = _relative(path, site.docs_dir)
            return Entry(
                namespace_of(os.path.basename(file) if file.startswith("../") else file), path, shown, file, site
            )
        found = self._site_above(path, shown)
        if found and found.root == path and (found is not self._given or os.path.isdir(found.docs_dir)):
            return self._docs(found, shown)
        return _Folder(path, shown, found or Site(path))

    @staticmethod
    def _docs(site: Site, shown: str) -> _Folder:
        docs = _beside(shown, site.docs_dir)
        if not os.path.isdir(site.docs_dir):
            message = f"{docs}: the docs folder of {site.settings['config']} does not exist."
            raise MdselError("FILE_NOT_FOUND", message, file=docs)
        return _Folder(site.docs_dir, docs, site)

    def probe(self, namespace: str) -> Entry | None:
        """The page with this namespace, if it can be told without walking."""
        if self._entries is not None or len(self.roots) != 1 or not isinstance(root := self.roots[0], _Folder):
            return None
        site, file = root.site, f"{namespace}.md"
        path = os.path.normpath(os.path.join(site.docs_dir, file))
        self._watch.note(path)
        if not (path.startswith(os.path.join(root.path, "")) and os.path.isfile(path)) or self._skips(site, file):
            return None
        folders = [os.path.join(site.docs_dir, *file.split("/")[:depth]) for depth in range(1, file.count("/") + 1)]
        if _relative(path, site.docs_dir) != file or any(self._is_other_project(site, folder) for folder in folders):
            return None
        if not self._trust and not is_inside(path, site.root):
            return None
        return Entry(
            namespace, path, os.path.normpath(os.path.join(root.shown, os.path.relpath(path, root.path))), file, site
        )

    def entries(self) -> dict[str, Entry]:
        if self._entries is None:
            found = {entry.path: entry for root in self.roots for entry in self._walk(root)}
            self._entries = self._with_unique_names(list(found.values()))
            if not found and not self.errors:
                self.warnings.append(f"There are no Markdown files in {', '.join(root.shown for root in self.roots)}.")
        return self._entries

    def _walk(self, root: Entry | _Folder) -> Iterator[Entry]:
        if isinstance(root, Entry):
            yield root
            return
        site, base = root.site, _relative(root.path, root.site.docs_dir)
        in_docs = not base.startswith("..")
        visited = {os.path.realpath(root.path)}
        waiting = [(root.path, "")]
        while waiting:
            folder, prefix = waiting.pop()
            self._watch.note(folder)
            try:
                items = sorted(os.scandir(folder), key=lambda item: (not item.name.endswith(".md"), item.name))
            except OSError as error:
                self.errors.append(unreadable(error, os.path.normpath(os.path.join(root.shown, prefix))))
                continue
            folders = []
            for item in items:
                name = prefix + item.name
                file = name if base == "." else f"{base}/{name}"
                is_folder = os.path.isdir(item.path) if item.is_symlink() else item.is_dir()
                if not (is_folder or is_page(name)) or self._skips(site, (file if in_docs else name) + "/" * is_folder):
                    continue
                shown = os.path.normpath(os.path.join(root.shown, name))
                if item.is_symlink() and not self._trust and not is_inside(item.path, site.root):
                    self.warnings.append(outside_project(f"{shown} was skipped: what it links to").message)
                elif not is_folder:
                    yield Entry(namespace_of(file if in_docs else name), item.path, shown, file, site)
                elif self._is_other_project(site, item.path):
                    yield from self._walk_project(item.path, shown)
                elif not item.is_symlink() or _is_new(item.path, folder, visited):
                    folders.append((item.path, f"{name}/"))
            waiting += reversed(folders)

    @staticmethod
    def _skips(site: Site, file: str) -> bool:
        # A pattern can bring back a file in an excluded folder, so then folders are walked regardless.
        return site.excludes(file) and not (file.endswith("/") and "!" in (site.settings.get("exclude_docs") or ""))

    def _is_other_project(self, site: Site, folder: str) -> bool:
        """Under a plain folder: a site of its own, or installed packages."""
        if site.settings:
            return False
        is_packages = os.path.basename(folder) == "node_modules" or os.path.exists(os.path.join(folder, "pyvenv.cfg"))
        return is_packages or (self._finds_configs and config_in(folder) is not None)

    def _walk_project(self, folder: str, shown: str) -> Iterator[Entry]:
        try:
            if self._finds_configs and (config := config_in(folder)):
                yield from self._walk(self._docs(self._site(config, _beside(shown, config)), shown))
        except MdselError as error:
            self.errors.append(error)

    def _with_unique_names(self, entries: list[Entry]) -> dict[str, Entry]:
        counts = Counter(entry.namespace for entry in entries)
        clashing = [os.path.dirname(entry.path) for entry in entries if counts[entry.namespace] > 1]
        common = os.path.commonpath(clashing) if len(set(clashing)) > 1 else None
        folders = Counter((entry.namespace, os.path.dirname(entry.path)) for entry in entries)
        unique: dict[str, Entry] = {}
        for entry in entries:
            name = entry.namespace
            if common and counts[name] > folders[name, os.path.dirname(entry.path)]:
                name = namespace_of(_relative(entry.path, common))
            while name in unique:
                name += os.path.splitext(entry.path)[1] or "_"
                self.warnings.append(f"{entry.shown} has the namespace {name}, as another page has {entry.namespace}.")
            unique[name] = entry if name == entry.namespace else entry._replace(namespace=name)
        return unique


def _is_new(link: str, folder: str, visited: set[str]) -> bool:
    """A symlink to a folder is followed once, and never to a folder that holds it."""
    target = os.path.realpath(link)
    is_new = target not in visited and not is_inside(folder, target)
    visited.add(target)
    return is_new


def _read_pipe(shown: str) -> bytes:
    try:
        with open(sys.stdin.fileno() if shown == "-" else shown, "rb", closefd=shown != "-") as pipe:
            data = pipe.read(limits.FILE_BYTES + 1)
    except OSError as error:
        raise unreadable(error, shown) from None
    check_size(len(data), shown)
    return data


def _relative(path: str, folder: str) -> str:
    return os.path.relpath(path, folder).replace(os.sep, "/")


def _beside(shown: str, path: str) -> str:
    """An absolute path, written as relative if the user's was."""
    return path if os.path.isabs(shown) else os.path.relpath(path)
