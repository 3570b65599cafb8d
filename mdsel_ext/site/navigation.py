"""The titles, order and sections that a site's navigation assigns to its pages."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from mdsel_ext.text.titles import title_text
from mdsel_ext.text.urls import has_markdown_suffix
from mdsel_ext.text.words import normal_form

# The sections for pages at the top of the navigation, and for pages that it does not list.
TOP_LEVEL, NOT_IN_NAV = "Pages", "Other pages"


class NavEntry(NamedTuple):
    """A page's place in the navigation. Its titles are plain text."""

    file: str
    section: str  # The title of the outermost navigation section that contains the page.
    title: str | None = None
    description: str | None = None


def listing(nav: Any, metas: Mapping[str, Mapping[str, Any]]) -> list[NavEntry]:
    """Return an entry for each file in `metas`, in the order of the navigation, with its title and description.

    `nav` is the config's setting: a file, a list, or a mapping from a title to either. `metas` holds each file's front
    matter, which supplies the description, and the title if the navigation has none.
    """
    listed = []
    for item in _in_order(nav, metas):
        meta_title, description = metas[item.file].get("title"), metas[item.file].get("description")
        title = item.title or (title_text(meta_title) if isinstance(meta_title, str | int | float) else None)
        listed.append(item._replace(title=title, description=description if isinstance(description, str) else None))
    return listed


def titles_in(nav: Any) -> dict[str, str]:
    """Return the titles in a navigation, by file. If a page has several titles, the first is used."""
    items = reversed(list(_flatten(nav)))  # In reverse order, a page's first title overwrites its later ones.
    return {normal_form(posixpath.normpath(item.file)): item.title for item in items if item.title}


def _in_order(nav: Any, files: Iterable[str]) -> list[NavEntry]:
    """Return an entry for each file: first the files that `nav` lists, then the rest in MkDocs' default order.

    Without a navigation, each top-level folder becomes a section.
    """
    ordered = sorted(files, key=_default_order)
    if not nav:
        return [NavEntry(file, title_from_name(file.split("/")[0]) if "/" in file else TOP_LEVEL) for file in ordered]
    # The config and the file system may encode the same accented name differently, so names are normalised.
    by_name = {normal_form(file): file for file in ordered}
    listed: dict[str, NavEntry] = {}
    for item in _flatten(nav):
        if file := by_name.get(normal_form(posixpath.normpath(item.file))):
            listed.setdefault(file, item._replace(file=file))
    return [*listed.values(), *(NavEntry(file, NOT_IN_NAV) for file in ordered if file not in listed)]


def _default_order(file: str) -> tuple[list[str], bool, str]:
    """Return a sort key that orders files by folder, with each folder's index page first."""
    *folders, name = file.split("/")
    return folders, posixpath.splitext(name)[0] not in ("index", "README"), name


def _flatten(item: Any, section: str | None = None, title: str | None = None) -> Iterator[NavEntry]:
    """Yield an entry for each file or URL in a navigation item, at any depth.

    `title` is the item's own title. `section` is the title of the outermost section around it, if there is one.
    """
    if isinstance(item, str):
        yield NavEntry(item, section or TOP_LEVEL, title)
    elif isinstance(item, list):
        for inner in item:
            yield from _flatten(inner, section or title)
    elif isinstance(item, dict):
        for name, inner in item.items():
            yield from _flatten(inner, section or title, None if name is None else title_text(name))


def title_from_name(path: str) -> str:
    """Return the title that MkDocs derives from the name of a page or a folder."""
    if path in ("index.md", "README.md"):
        return "Home"
    name = posixpath.basename(posixpath.splitext(path)[0] if has_markdown_suffix(path) else path)
    name = re.sub("[-_]", " ", name)
    return name.capitalize() if name == name.lower() else name
