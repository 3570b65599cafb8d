"""What a navigation says of pages: their titles, their order, and the section that each stands in."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from mdsel_ext.text.urls import is_page
from mdsel_ext.text.words import normal_form, one_line

TOP_LEVEL, NOT_IN_NAV = "Pages", "Other pages"


class NavEntry(NamedTuple):
    file: str
    section: str
    title: str | None = None
    description: str | None = None
    is_kept: bool = False  # whether it stays as an earlier run published it


def listing(nav: Any, files: Iterable[str], metas: Mapping[str, Mapping[str, Any]]) -> list[NavEntry]:
    """`nav` is as a config writes it: files, lists, and mappings from a title to either."""
    listed = []
    for item in _in_order(nav, files):
        title, description = (metas.get(item.file, {}).get(key) for key in ("title", "description"))
        title = item.title or (one_line(str(title)) if isinstance(title, str | int | float) else None)
        listed.append(item._replace(title=title, description=description if isinstance(description, str) else None))
    return listed


def titles_in(nav: Any) -> dict[str, str]:
    """By file. Of a page that it lists twice, the first."""
    items = reversed(list(_flatten(nav)))
    return {normal_form(posixpath.normpath(item.file)): one_line(str(item.title)) for item in items if item.title}


def _in_order(nav: Any, files: Iterable[str]) -> list[NavEntry]:
    ordered = sorted(files, key=_default_order)
    if not nav:
        return [NavEntry(file, title_from_name(file.split("/")[0]) if "/" in file else TOP_LEVEL) for file in ordered]
    by_name = {normal_form(file): file for file in ordered}
    listed: dict[str, NavEntry] = {}
    for item in _flatten(nav):
        if file := by_name.get(normal_form(posixpath.normpath(item.file))):
            listed.setdefault(file, item._replace(file=file))
    return [*listed.values(), *(NavEntry(file, NOT_IN_NAV) for file in ordered if file not in listed)]


def _default_order(file: str) -> tuple[list[str], bool, str]:
    *folders, name = file.split("/")
    return folders, posixpath.splitext(name)[0] not in ("index", "README"), name


def _flatten(item: Any, section: str | None = None, title: str | None = None) -> Iterator[NavEntry]:
    if isinstance(item, str):
        yield NavEntry(item, section or TOP_LEVEL, title)
    elif isinstance(item, list):
        for inner in item:
            yield from _flatten(inner, section or title)
    elif isinstance(item, dict):
        for name, inner in item.items():
            yield from _flatten(inner, section or title, name)


def title_from_name(path: str) -> str:
    """What MkDocs calls a page or a folder that has no title."""
    if path in ("index.md", "README.md"):
        return "Home"
    name = posixpath.basename(posixpath.splitext(path)[0] if is_page(path) else path)
    name = re.sub("[-_]", " ", name)
    return name.capitalize() if name == name.lower() else name
