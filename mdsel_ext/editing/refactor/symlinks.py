"""Giving new targets to the symlinks that a move would break: those that move, and those that lead to what moves."""

import os
from collections.abc import Iterable

from mdsel_ext.disk import is_below
from mdsel_ext.editing.change import tree_of
from mdsel_ext.editing.pending_files import with_real_folder
from mdsel_ext.editing.refactor.pending import SiteChange
from mdsel_ext.editing.verify.sites import side_effect


def update_symlinks(pending: SiteChange, project_paths: Iterable[str]) -> None:
    """Update the symlinks in the docs folder and among some real paths. Raise EDIT_SPILLS if one would still break."""
    move, root = pending.real_move, os.path.realpath(pending.project_as_named)
    if move is None:
        return
    searched = move.old if pending.site.is_repository else os.path.realpath(pending.site.docs_dir)
    paths = {*project_paths, *tree_of(searched)}
    links = sorted(path for path in paths if os.path.islink(path) and os.path.exists(path))
    for link in links:
        written, new_folder = os.readlink(link), os.path.dirname(move.of(link))
        target = os.path.normpath(os.path.join(os.path.dirname(link), written))
        # A target that is reached through another symlink keeps that route, unless the target itself moves.
        target = move.new if with_real_folder(target) == move.old else move.of(target)
        if os.path.normpath(os.path.join(new_folder, written)) == target:
            continue
        new = target if os.path.isabs(written) else os.path.relpath(target, new_folder)
        if is_below(link, root):
            pending.retarget(link, new)
        else:
            pending.report(link, None, f"This symlink is outside the project's folder. Make it lead to {new}.")
    disk = pending.files_after()
    for link in (link for link in links if is_below(link, root)):
        if not disk.exists(move.of(link)) and os.path.isdir(link):
            reason = f"it would empty and remove the folder that the symlink {pending.display_path(link)} leads to"
            raise side_effect(reason, "Move the file yourself, and remove the symlink.", pending.display_path(link))
        if disk.real_path(move.of(link)) != move.of(os.path.realpath(link)):
            reason = f"the symlink {pending.display_path(link)} would no longer lead to its target"
            raise side_effect(reason, "Make it lead there directly, and try again.", pending.display_path(link))
