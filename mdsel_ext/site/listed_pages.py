"""Working out which pages a site's navigation lists, by the rules of awesome-nav, awesome-pages and literate-nav.

These plugins list pages through folders and patterns, so a moved page can leave the navigation although no entry names
it. Every path is relative to the docs folder, which is itself the folder "".
"""

import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

import yaml
from wcmatch import glob

from mdsel_ext.disk import Disk
from mdsel_ext.errors import MdselError
from mdsel_ext.files import decode
from mdsel_ext.site.config import SiteConfig, as_list
from mdsel_ext.site.plugins import enabled, navigation_files

# An item of a literate-nav list that is a pattern. The group is the pattern.
PATTERN_ITEM = re.compile(r"(?m)^[ \t]*(?:[-*+]|\d+\.)[ \t]+(?![^\n]*\]\()([^\n*]*\*[^\n]*?)[ \t]*$")
_LINK_ITEM = re.compile(r"(?m)^[ \t]*(?:[-*+]|\d+\.)[ \t]+\[.*\]\(<?([^\n]*?)>?\)[ \t]*$")
# An entry of awesome-pages for all other items. The groups are the kind of its pattern, and the pattern.
REST_ENTRY = re.compile(r"\.{3}\s*(?:\|\s*flat\s*)?(?:\|\s*(?:(regex|glob)=)?(.*))?")
_GLOB_FLAGS = glob.GLOBSTAR | glob.EXTGLOB


class ListedPages(NamedTuple):
    """The pages in a navigation, and each pattern that matches nothing, with the full path of the file that has it."""

    pages: set[str]
    unmatched: set[tuple[str, str]]


def listed_pages(site: SiteConfig, pages: Collection[str], disk: Disk) -> ListedPages | None:
    """Return which of the built `pages` the navigation lists, or None if the site has none of these plugins."""
    navigation = _Navigation(site, pages, disk)
    page_names = [plugin.navigation_page(options) for plugin, options in enabled(site) if plugin.navigation_page]
    file_name, plugin = next(iter(navigation_files(site).items()), ("", None))
    if plugin and plugin.lists_only_children:
        navigation.add_awesome_pages_config(file_name)
    elif plugin:
        navigation.add_awesome_nav_folder("", file_name, appends=False, ignored=[])
    elif page_names:
        navigation.add_literate_nav_config(page_names[0])
    else:
        return None
    return navigation.listed


def folder_options(site: SiteConfig, folder: str, file_name: str, disk: Disk) -> dict[str, Any]:
    """Return the content of a folder's YAML navigation file. It is empty if the file is missing or is not valid."""
    with suppress(yaml.YAMLError, RecursionError, ValueError):
        options = yaml.safe_load(_text_of(site, folder, file_name, disk) or "")
        return options if isinstance(options, dict) else {}
    return {}


def _text_of(site: SiteConfig, folder: str, file_name: str, disk: Disk) -> str | None:
    path = os.path.normpath(os.path.join(site.docs_dir, folder, file_name))
    with suppress(MdselError):
        return decode(disk.read(path, path), path) if disk.is_inside(path, site.root) else None
    return None


class _Navigation:
    """A navigation that is being resolved. Each `add_` method adds to `listed` what one plugin would list."""

    def __init__(self, site: SiteConfig, pages: Collection[str], disk: Disk) -> None:
        self._site, self._pages, self._disk = site, set(pages), disk
        self._config_path = os.path.join(site.root, site.config_name or "")
        self._children: dict[str, set[str]] = defaultdict(set)  # The pages and folders in each folder that has pages.
        for path in pages:
            while path and not path.startswith("../"):
                self._children[posixpath.dirname(path)].add(path)
                path = posixpath.dirname(path)
        self._visited: set[str] = set()
        self.listed = ListedPages(set(), set())

    def add_awesome_nav_folder(self, folder: str, file_name: str, appends: bool, ignored: list[str]) -> None:
        """Add a folder. `appends` and `ignored` are the options `append_unmatched` and `ignore` of its parent."""
        options = folder_options(self._site, folder, file_name, self._disk)
        appends, ignored = options.get("append_unmatched", appends), _ignore_patterns(options, folder, ignored)
        entries = [*_entries(options.get("nav", {"glob": "*"})), *([("*", {"glob": "*"})] if appends else [])]
        named = [posixpath.join(folder, text).rstrip("/").removeprefix("./").replace("/./", "/") for text, _ in entries]
        taken = set(named)  # A pattern does not match what the file names.
        for (text, item), path in zip(entries, named, strict=True):
            is_titled = isinstance(item, dict) and "glob" not in item
            if is_titled or path in self._pages or path in self._children:
                paths = [path]
            else:
                matcher = glob.compile(
                    posixpath.join(glob.escape(folder), text),
                    flags=_GLOB_FLAGS,
                    exclude=_ignore_patterns(item, folder, ignored) if isinstance(item, dict) else ignored,
                )
                candidates = self._below(folder) if "/" in text or "**" in text else self._children.get(folder, ())
                paths = [path for path in candidates if matcher.match(path if path in self._pages else f"{path}/")]
                if (
                    taken.issuperset(paths)
                    and text != "*"
                    and not (isinstance(item, dict) and item.get("ignore_no_matches"))
                ):
                    self.listed.unmatched.add((self._path_of(folder, file_name), text))
                paths = [path for path in paths if not self._is_hidden(path, file_name)]
            for subfolder in self._add(paths):
                self.add_awesome_nav_folder(subfolder, file_name, appends, ignored)

    def add_awesome_pages_config(self, file_name: str) -> None:
        """Add the config's `nav`, in which an entry `...` stands for the pages that the folders' own files list."""
        self._add_awesome_pages_folder("", file_name)
        if texts := [text for text, _ in _entries(self._site.nav)]:
            rests = [rest for text in texts if (rest := REST_ENTRY.match(text))]
            self.listed.pages.intersection_update(
                [page for page in self.listed.pages if any(_is_in_rest(page, rest) for rest in rests)]
            )
            self._add(list(map(posixpath.normpath, texts)))

    def _add_awesome_pages_folder(self, folder: str, file_name: str) -> None:
        options = folder_options(self._site, folder, file_name, self._disk)
        texts = {text for text, _ in _entries(options.get("nav") or "...")}
        rests = [rest for text in texts if (rest := REST_ENTRY.match(text))]
        names = {path: posixpath.basename(path) for path in self._children.get(folder, ())}
        paths = [
            path for path, name in names.items() if name in texts or any(_is_in_rest(name, rest) for rest in rests)
        ]
        for subfolder in self._add([path for path in paths if not self._is_hidden(path, file_name)]):
            self._add_awesome_pages_folder(subfolder, file_name)

    def add_literate_nav_config(self, file_name: str) -> None:
        """Add the docs folder's navigation page or, if there is none, the config's `nav`."""
        if self._site.nav and _text_of(self._site, "", file_name, self._disk) is None:
            for text, _ in _entries(self._site.nav):
                self._add_literate_nav_entry(text, "", self._config_path, file_name)
        else:
            self._add_literate_nav_folder("", file_name)

    def _add_literate_nav_folder(self, folder: str, file_name: str) -> None:
        page = _text_of(self._site, folder, file_name, self._disk) or ""
        patterns = (pattern.replace("\\", "") for pattern in PATTERN_ITEM.findall(page))
        texts = [*_LINK_ITEM.findall(page), *patterns] or ["*"]
        if any(plugin.navigation_page and options.get("implicit_index") for plugin, options in enabled(self._site)):
            texts += ["index.md", "README.md"]
        for text in texts:
            self._add_literate_nav_entry(text, folder, self._path_of(folder, file_name), file_name)

    def _add_literate_nav_entry(self, text: str, folder: str, written_in: str, file_name: str) -> None:
        path = posixpath.normpath(posixpath.join(folder, text)).lstrip("/")
        paths = [path] if text.endswith("/") or path in self._pages else []
        if "*" in text:
            paths = [""]
            for segment in path.split("/"):
                children = (child for parent in paths for child in self._children.get(parent, ()))
                paths = [child for child in children if fnmatchcase(posixpath.basename(child), segment)]
            if not paths:
                self.listed.unmatched.add((written_in, text))
            paths = [path for path in paths if not (text.endswith("/") and path in self._pages)]
        for subfolder in self._add(paths):
            self._add_literate_nav_folder(subfolder, file_name)

    def _add(self, paths: list[str]) -> list[str]:
        """Add the pages among some paths, and return the folders among them that have not been visited yet."""
        self.listed.pages.update(self._pages.intersection(paths))
        folders = [path for path in paths if path in self._children and path not in self._visited]
        self._visited.update(folders)
        return folders

    def _below(self, folder: str) -> Iterator[str]:
        for child in self._children.get(folder, ()):
            yield child
            yield from self._below(child)

    def _is_hidden(self, path: str, file_name: str) -> bool:
        return path in self._children and bool(folder_options(self._site, path, file_name, self._disk).get("hide"))

    def _path_of(self, folder: str, file_name: str) -> str:
        return os.path.normpath(os.path.join(self._site.docs_dir, folder, file_name))


def _entries(nav: Any) -> Iterator[tuple[str, Any]]:
    """Yield the text of each entry in a navigation, with the entry itself, which may be a mapping."""
    waiting, seen = [nav], set()
    while waiting:
        item = waiting.pop()
        if isinstance(item, str):
            yield item, item
        elif isinstance(item, list) and id(item) not in seen:  # YAML aliases can repeat a list without end.
            seen.add(id(item))
            waiting += item
        elif isinstance(item, dict):
            for value in [item["glob"]] if "glob" in item else item.values():
                if isinstance(value, str):
                    yield value, item
                elif isinstance(value, list):
                    waiting.append(value)


def _ignore_patterns(options: dict[str, Any], folder: str, inherited: list[str]) -> list[str]:
    """Return the patterns of awesome-nav's option `ignore`, relative to the docs folder."""
    patterns = []
    for pattern in as_list(options.get("ignore", "$inherit")):
        below_folder = pattern[1:] if pattern.startswith("/") else f"**/{pattern}"
        patterns += inherited if pattern == "$inherit" else [posixpath.join(glob.escape(folder), below_folder)]
    return patterns


def _is_in_rest(name: str, rest: re.Match[str]) -> bool:
    """Return whether a name or a path matches an awesome-pages entry that starts with `...`."""
    kind, pattern = rest.groups()
    with suppress(re.error):
        if kind == "regex":
            return bool(re.search(pattern, name))
    return pattern is None or glob.globmatch(name, pattern, flags=glob.GLOBSTAR)
