"""Updating the navigation that is kept outside the config: in plugins' files and pages, and in a blog post's links."""

import os
import posixpath
from collections import defaultdict
from collections.abc import Mapping

from mdsel_ext.disk import DISK
from mdsel_ext.editing.refactor.anchors import NewAnchors
from mdsel_ext.editing.refactor.config import replace_string
from mdsel_ext.editing.refactor.config_text import with_changed_nav
from mdsel_ext.editing.refactor.names import moved_name, updated_reference
from mdsel_ext.editing.refactor.pending import SiteChange
from mdsel_ext.editing.verify.navigation import pages_in_navigation, unlisted_pages
from mdsel_ext.editing.verify.sites import SiteVersions
from mdsel_ext.linking.navigation import (
    NAVIGATION,
    POST_LINK,
    Reference,
    navigation_paths,
    navigation_strings,
    post_link_strings,
)
from mdsel_ext.model.page import Page
from mdsel_ext.site.config_strings import ConfigString
from mdsel_ext.site.listed_pages import PATTERN_ITEM, folder_options
from mdsel_ext.site.plugins import is_navigation_page, navigation_files


def update_page_navigation(pending: SiteChange, page: Page, anchors: Mapping[str, NewAnchors]) -> None:
    """Update the `links` of a blog post, or the patterns in a page of literate-nav."""
    path = pending.path_of(page.file)
    for string in post_link_strings(page, pending.site):
        new = updated_reference(pending, Reference(POST_LINK, string.text, path, string.line), anchors)
        replace_string(pending, pending.file(path), string, new)
    if pending.move and is_navigation_page(pending.site, page.file):
        file, folders = pending.file(path), (os.path.dirname(path), os.path.dirname(pending.moved(path)))
        for item in PATTERN_ITEM.finditer(file.text):
            if (new := moved_name(pending, item[1], *folders)) != item[1]:
                pending.replace(file, item.span(1), new)


def update_navigation_files(pending: SiteChange, anchors: Mapping[str, NewAnchors]) -> None:
    """Update the files of awesome-nav and awesome-pages.

    Such a file cannot list what is outside its folder. So an entry that leaves the folder is removed, and is added to
    the file that has a list for the new place.
    """
    plugins, pages = navigation_files(pending.site), [entry.file for entry in pending.entries]
    emptied = folders_of(pages) - folders_of([pending.moves.get(file, file) for file in pages]) - set(pending.moves)
    removed: dict[str, list[ConfigString]] = defaultdict(list)  # By the path of the file that has them.
    title = None
    for path, folder in navigation_paths(pending.site, pending.source):
        file, plugin = pending.file(path), plugins[os.path.basename(path)]
        for string in navigation_strings(file.text):
            new = updated_reference(pending, Reference(NAVIGATION, string.text, path, string.line, folder), anchors)
            named = posixpath.normpath(posixpath.join(folder, string.text))
            is_out_of_reach = new.startswith("../") or (plugin.lists_only_children and "/" in new.rstrip("/"))
            if named in emptied or (new != string.text and is_out_of_reach and os.path.exists(pending.path_of(named))):
                if pending.moved(path) != path or folder not in emptied:  # No plugin reads a file without pages.
                    removed[path].append(string)
                title = _title_of(file.text, string) if named == next(iter(pending.moves)) else title
            else:
                replace_string(pending, file, string, new)
    added = _entry_to_add(pending, title) if plugins and pending.move else {}
    for path in {*removed, *added}:
        file = pending.file(path)
        for start, end, text in with_changed_nav(file.text, {string.span for string in removed[path]}, added.get(path)):
            pending.replace(file, (start, end), text)
    if title and pending.move and not any(added_title for added_title, _ in added.values()):
        problem = (
            f"The navigation gave this the title {title!r}, and no list has an entry for it now. Add one to keep it."
        )
        pending.report(pending.move.old, None, problem)


def _entry_to_add(pending: SiteChange, title: str | None) -> dict[str, tuple[str | None, str]]:
    """Return the title and the path that keep what moves in the navigation, by the file to add them to.

    The result is empty if the navigation's folders and patterns cover the new path, and there is no title to keep.
    """
    sites = SiteVersions(pending, pending.site)
    old, new = pages_in_navigation(sites.before, sites.site), pages_in_navigation(sites.after, sites.new_site)
    is_unlisted = bool(old and new and any(file in pending.moves for file in unlisted_pages(sites, old, new)))
    name, plugin = next(iter(navigation_files(pending.site).items()))
    parts = next(iter(pending.moves.values())).split("/")
    for depth in reversed(range(len(parts))):
        folder, rest = "/".join(parts[:depth]), parts[depth:]
        entries = folder_options(pending.site, folder, name, DISK).get("nav")
        if isinstance(entries, list) and rest[0] not in entries and (is_unlisted or (title and len(rest) == 1)):
            is_folder_entry = plugin.lists_only_children and len(rest) > 1
            entry = (None, rest[0]) if is_folder_entry else (title, "/".join(rest))
            return {pending.path_of(posixpath.join(folder, name)): entry}
    return {}


def folders_of(files: list[str]) -> set[str]:
    return {"/".join(file.split("/")[:depth]) for file in files for depth in range(1, file.count("/") + 1)}


def _title_of(text: str, string: ConfigString) -> str | None:
    """Return the title of an entry that is written as `Title: path`."""
    is_a_value = text[: string.span[0]].rstrip().endswith(":")
    return string.keys[-1] if is_a_value and len(string.keys) > 1 and string.keys[-1] != "glob" else None
