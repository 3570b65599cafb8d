"""Moving a page, a folder or another file, and updating the references to it and in it."""

import os

from mdsel_ext.disk import is_below
from mdsel_ext.editing.change import PendingChange
from mdsel_ext.editing.refactor.move_paths import read_move, repeats_docs_folder, require_free_urls
from mdsel_ext.editing.refactor.pending import SiteChange
from mdsel_ext.editing.refactor.readings import ProjectChange
from mdsel_ext.editing.related import project_folder
from mdsel_ext.sources.files.source import FileSource

_ADVICE = "Choose another path, or change that line by hand first."


def verified_move(source: FileSource, old: str, new: str, keep_urls: bool) -> PendingChange:
    """Return the change that moves a file or a folder within a docs folder or a repository, after verifying it."""
    site, paths = read_move(source, old, new)
    passed = [entry.file for entry in source.entries().values() if entry.site.key == site.key]
    pending = SiteChange(source.whole_site(site), site, project_folder(source, site), paths, passed)
    require_free_urls(site, pending.moves.values(), leaving=pending.moves)
    if is_below(os.path.abspath(new), site.docs_dir) and repeats_docs_folder(site, paths.new):
        where = f"The new path is {pending.display_path(paths.new)}"
        pending.warnings.append(f"{where}, because both paths were read as relative to the docs folder.")
    change = ProjectChange(pending, paths.old)
    change.update()
    change.verify(_ADVICE)
    change.record_urls(keep_urls)
    return pending
