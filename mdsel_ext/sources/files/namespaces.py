"""Giving each page a namespace of its own when several files would have the same one."""

import os
from collections import Counter
from collections.abc import Iterable

from mdsel_ext.files import relative_path
from mdsel_ext.sources.protocol import Entry
from mdsel_ext.text.urls import namespace_of


def beside_pages(others: dict[str, Entry], pages: Iterable[Entry]) -> dict[str, Entry]:
    """Rename the files of a repository that have a page's name, so that the page's selectors stay as they are.

    Such a file is named by its path from the page's docs folder, as in `../README`.
    """
    docs_dirs = {page.namespace: page.site.docs_dir for page in pages} if others else {}
    clashing = ((path, docs_dirs.get(entry.namespace)) for path, entry in others.items())
    names = {path: namespace_of(relative_path(path, docs_dir)) for path, docs_dir in clashing if docs_dir}
    return {path: entry._replace(namespace=names.get(path, entry.namespace)) for path, entry in others.items()}


def with_unique_names(entries: list[Entry], warnings: list[str]) -> dict[str, Entry]:
    """Return the entries by namespace, after lengthening the namespaces that clash.

    Pages in different folders are named by their paths from the folder that they have in common. If that is not
    enough, the later page keeps its suffix, as `a.markdown` does next to `a.md`.
    """
    uses = Counter(entry.namespace for entry in entries)
    uses_in_folder = Counter((entry.namespace, os.path.dirname(entry.path)) for entry in entries)
    clashing_folders = [os.path.dirname(entry.path) for entry in entries if uses[entry.namespace] > 1]
    common = _common_folder(clashing_folders) if len(set(clashing_folders)) > 1 else None
    unique: dict[str, Entry] = {}
    for entry in entries:
        name = entry.namespace
        if common and uses[name] > uses_in_folder[name, os.path.dirname(entry.path)]:  # Another folder uses it.
            name = namespace_of(relative_path(entry.path, common).removeprefix("../"))
        while name in unique:
            name += os.path.splitext(entry.path)[1] or "_"
            warnings.append(
                f"{entry.display_path} is named {name} in selectors, because another page is named "
                f"{entry.namespace}. Use that name, or rename one of the files."
            )
        unique[name] = entry if name == entry.namespace else entry._replace(namespace=name)
    return unique


def _common_folder(folders: list[str]) -> str:
    """Return the deepest folder that contains all of these folders.

    On Windows, folders on different drives have none. In that case, return the root of the first folder's drive.
    """
    drive = os.path.splitdrive(folders[0])[0]
    on_one_drive = all(os.path.splitdrive(folder)[0] == drive for folder in folders)
    return os.path.commonpath(folders) if on_one_drive else drive + os.sep
