"""The `mv` command, which moves a page, a folder or another file, and updates the references to it and in it."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import unquote

from mdsel_ext.disk import is_below
from mdsel_ext.editing.change import PendingChange, make_change
from mdsel_ext.editing.journal import is_free
from mdsel_ext.editing.outcome import Outcome
from mdsel_ext.editing.pending_files import Move
from mdsel_ext.editing.project_files import project_files
from mdsel_ext.editing.refactor.pending import SiteChange
from mdsel_ext.editing.refactor.references import update_references
from mdsel_ext.editing.refactor.verification import SiteVerifier
from mdsel_ext.errors import MdselError, bad_argument
from mdsel_ext.files import file_error, is_inside, relative_path
from mdsel_ext.site.config import SiteConfig
from mdsel_ext.site.source_layout import SiteLayout
from mdsel_ext.sources.files.discovery import display_path_of
from mdsel_ext.sources.files.source import FileSource
from mdsel_ext.sources.protocol import PageSource
from mdsel_ext.text.urls import PAGE_SUFFIXES, has_markdown_suffix, namespaces_at

_ADVICE = "Choose another path, or change that line by hand first."


def move(pages: PageSource, old: str, new: str, dry_run: bool) -> Outcome:
    """Move a file or a folder within the docs folder, and update the references in the whole site."""
    return make_change(pages, ["mv", old, new], dry_run, lambda source: _verified_move(source, old, new))


def _verified_move(source: FileSource, old: str, new: str) -> PendingChange:
    if len(source.roots) != 1:
        raise bad_argument("mv works in exactly one site or folder. Pass only one path after OLD and NEW.")
    site = source.roots[0].site
    paths = Move(*_checked_paths(site, old, new, display_path_of(source.roots[0].display_path, site.docs_dir)))
    passed = [entry.file for entry in source.entries().values() if entry.site.key == site.key]
    pending, project_paths = SiteChange(source.whole_site(site), site, paths, passed), project_files(site)
    _require_free_urls(site, pending.moves)
    if is_below(os.path.abspath(new), site.docs_dir) and _repeats_docs_folder(site, paths.new):
        where = f"The new path is {pending.display_path(paths.new)}"
        pending.warnings.append(f"{where}, because both paths were read as relative to the docs folder.")
    update_references(pending, {}, project_paths)
    SiteVerifier(pending, _ADVICE).run({}, project_paths)
    return pending


def _repeats_docs_folder(site: SiteConfig, path: str) -> bool:
    """Return whether a path would create a folder such as `docs/docs`."""
    repeated = os.path.join(site.docs_dir, os.path.basename(site.docs_dir))
    return is_below(path, repeated) and not os.path.exists(repeated)


def _checked_paths(site: SiteConfig, old: str, new: str, docs_name: str) -> tuple[str, str]:
    """Return the absolute paths of a move, or raise an error if the move is not possible.

    Both arguments are relative to the docs folder. If `old` is found only from the working directory, as when a shell
    has completed it, both are relative to that instead. `docs_name` is the docs folder as messages show it.
    """
    if not (old and new) or re.search(r"[\0\r\n]", old + new) or re.search("[\ud800-\udfff]", new):
        raise bad_argument("A path is empty, or has a line break or an invalid character. Check both paths.")
    is_from_docs = os.path.lexists(os.path.join(site.docs_dir, old))
    is_from_cwd = not is_from_docs and os.path.lexists(old) and is_inside(old, site.docs_dir)
    base = os.getcwd() if is_from_cwd else site.docs_dir
    old_path, new_path = (os.path.normpath(os.path.join(base, path)) for path in (old, new))
    if not os.path.isdir(old_path) and (new.endswith(("/", os.sep)) or os.path.isdir(new_path)):
        new_path = os.path.join(new_path, os.path.basename(old_path))
    base_name = "the working directory" if is_from_cwd else "the docs folder"
    rule = f"mv works only inside that folder, and it read both paths as relative to {base_name}."
    for path, argument in ((old_path, old), (new_path, new)):
        if relative_path(path, site.docs_dir).partition("/")[0] in (".", ".."):
            problem = f"'{argument}' is not a path below the docs folder ({docs_name})."
            raise MdselError("OUTSIDE_PROJECT", f"{problem} {rule} Choose a path below the docs folder.")
        if not is_inside(path, site.root):
            message = f"{argument} leads outside the project's folder, where mv does not work. Move the file yourself."
            raise MdselError("OUTSIDE_PROJECT", message)
    if not os.path.exists(old_path):
        problem = f"there is no such path in the docs folder ({docs_name}). {rule} Check the path."
        raise file_error("FILE_NOT_FOUND", old, problem)
    if os.path.islink(old_path):
        message = f"{old} is a symlink, which a move could break. Move it yourself, then run `mdsel check --links`."
        raise MdselError("NOT_EDITABLE", message, file=old)
    if not is_free(new_path, old_path):
        message = f"{relative_path(new_path, site.docs_dir)} already exists. Choose another path, or remove it first."
        raise MdselError("EDIT_CONFLICT", message, file=new)
    if new_path.startswith(os.path.join(old_path, "")):
        raise bad_argument(f"{old} cannot be moved into itself. Choose a new path outside it.")
    if file := next((folder for folder in Path(new_path).parents if folder.is_file()), None):
        problem = "this is a file, but the new path needs a folder here. No file was changed."
        raise file_error("WRITE_FAILED", relative_path(str(file), site.docs_dir), problem)
    if os.path.isfile(old_path) and has_markdown_suffix(old_path) != has_markdown_suffix(new_path):
        raise bad_argument(
            "A move cannot add or drop a page suffix such as .md. Keep the file's suffix or, to move the file into a "
            "folder, end the new path with /."
        )
    return old_path, new_path


def _require_free_urls(site: SiteConfig, moves: Mapping[str, str]) -> None:
    """Raise EDIT_CONFLICT if a moved page would get another page's URL, as `a/index.md` would next to `a.md`."""
    if not site.config_name:  # Without a config, pages have no URLs.
        return
    layout = SiteLayout(site)
    for new in filter(has_markdown_suffix, moves.values()):
        url = layout.url_of(new)
        for other in (name + suffix for name in namespaces_at(unquote(url)) for suffix in PAGE_SUFFIXES):
            if other not in moves and layout.site_contains(other) and layout.url_of(other) == url:
                raise MdselError("EDIT_CONFLICT", f"{new} would have the same URL as {other}. Choose another path.")
