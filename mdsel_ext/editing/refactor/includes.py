"""Updating the lines that include a moved file, or that are in one: snippets, and the tags of include-markdown."""

import os
from collections.abc import Iterable
from functools import cache

from mdsel_ext.disk import DISK, Disk
from mdsel_ext.editing.change import PendingChange
from mdsel_ext.editing.inclusions import TagUse
from mdsel_ext.editing.refactor.names import moved_name
from mdsel_ext.editing.refactor.pending import SiteChange
from mdsel_ext.editing.verify.sites import side_effect
from mdsel_ext.files import relative_path
from mdsel_ext.site.config import SiteConfig
from mdsel_ext.site.snippets import SnippetSearch, snippet_search, without_selection


def update_snippet_lines(pending: SiteChange, page_paths: Iterable[str]) -> None:
    """Update the snippets' names in some pages, and in the snippets themselves."""
    disk = pending.files_after()
    new_name = cache(lambda *arguments: new_snippet_name(pending, disk, *arguments))
    for page_path in page_paths:
        search = _search_after(pending, os.path.dirname(pending.moved(page_path)))
        for use in pending.inclusions.snippets_of(page_path):
            name = new_name(use.line.name, use.folder, use.path, search)
            if name != use.line.name:
                pending.replace_in_line(pending.file(use.written_in), use.line.line, use.line.span, name)


def moved_appended_name(pending: SiteChange, text: str) -> str:
    """Return the new form of an item of the option `auto_append`."""
    name, docs_dir = without_selection(text), pending.site.docs_dir
    found = snippet_search(pending.site, docs_dir).find(name, DISK)
    if found is None:
        return text
    new = new_snippet_name(pending, pending.files_after(), name, *found, _search_after(pending, docs_dir))
    return new + text.removeprefix(name)


def _search_after(pending: SiteChange, new_page_folder: str) -> SnippetSearch:
    search = snippet_search(pending.site, new_page_folder)
    return search._replace(bases=tuple(map(pending.moved, search.bases)))


def new_snippet_name(
    pending: PendingChange, disk: Disk, name: str, folder: str, path: str, search: SnippetSearch
) -> str:
    """Return a name that finds the file at `path` after the move. It is now found as `name` in `folder`."""
    new_path = pending.moved(path)
    names = [name, moved_name(pending, name, folder, pending.moved(folder))]
    names += (relative_path(new_path, base) for base in search.bases)
    for candidate in names:
        if (found := search.find(candidate, disk)) and found[1] == new_path:
            return candidate
    reason = f"no name would find the snippet {name} at {pending.display_path(new_path)}"
    raise side_effect(reason, "Add its new folder to the option base_path of pymdownx.snippets first.")


def update_include_tags(pending: SiteChange) -> None:
    """Update the paths in the tags of include-markdown. A path stays relative to its own file or to the docs folder."""
    for use in {(use.written_in, use.include): use for use in pending.inclusions.tags}.values():
        replace_tag_path(pending, pending.site, use, pending.moved(use.written_in))


def replace_tag_path(change: PendingChange, site: SiteConfig, use: TagUse, new_path: str) -> None:
    """Give a tag the path that it needs when it is in the file at `new_path`."""
    include, (start, end) = use.include, use.include.span
    name = moved_name(change, include.name, include.base(use.written_in, site), include.base(new_path, site))
    if name != include.name:
        if include.name.startswith("../") and not name.startswith(("./", "../")):
            name = f"./{name}"
        file = change.file(use.written_in)
        quote = file.text[start - 1]
        change.replace(file, (start, end), name.replace(quote, f"\\{quote}"))
