"""`mv`: a page, a folder or another file at a new path, and all that leads to it or from it."""

import os
from collections.abc import Iterator
from urllib.parse import unquote

from mdsel_ext.editing.editable import writable
from mdsel_ext.editing.outcome import Outcome
from mdsel_ext.editing.plan import Move, Plan, is_free
from mdsel_ext.editing.refactor.pending import PendingChange
from mdsel_ext.editing.refactor.references import update_references
from mdsel_ext.errors import MdselError, bad_argument
from mdsel_ext.files import is_inside, relative_path
from mdsel_ext.site.config import SiteConfig
from mdsel_ext.site.plugins import PLUGINS
from mdsel_ext.site.source_layout import SiteLayout
from mdsel_ext.sources.protocol import PageSource
from mdsel_ext.text.urls import PAGE_SUFFIXES, is_page, namespaces_at

_NAVIGATION_FILES = [plugin.navigation_file for plugin in PLUGINS.values() if plugin.navigation_file]


def move(given: PageSource, old: str, new: str, dry_run: bool) -> Outcome:
    named = writable(given)
    if len(named.roots) != 1:
        raise bad_argument("mv takes one site or folder.")
    site = named.roots[0].site
    old_path, new_path = _paths(site, old, new)
    pairs = {
        path: os.path.normpath(os.path.join(new_path, os.path.relpath(path, old_path))) for path in _all_in(old_path)
    }
    moves = {relative_path(one, site.docs_dir): relative_path(other, site.docs_dir) for one, other in pairs.items()}

    _require_free_urls(site, moves)

    pending = PendingChange(named.whole_site(site), site, moves)
    update_references(pending)
    display_path = pending.display_path
    files = {display_path(one): display_path(other) for one, other in pairs.items() if not os.path.isdir(one)}
    plan = Plan(site.root, pending.rewrites(), Move(old_path, new_path, files))
    unmended = [*pending.unmended, *_left_out(site, moves)]
    for path in (os.path.join(os.path.dirname(old_path), name) for name in _NAVIGATION_FILES):
        unmended += [f"{display_path(path)}: it may name {os.path.basename(old_path)}."] if os.path.isfile(path) else []
    if not dry_run:
        plan.write()
    return Outcome(plan.files, plan.patch, unmended=unmended)


def _paths(site: SiteConfig, old: str, new: str) -> tuple[str, str]:
    """They are from the docs folder; or, as a shell completes them, from the working directory."""
    if "\0" in old + new or not (old and new):
        raise bad_argument("OLD and NEW must be paths.")
    is_completed = (
        not os.path.lexists(os.path.join(site.docs_dir, old)) and os.path.lexists(old) and is_inside(old, site.docs_dir)
    )
    old_path, new_path = (
        os.path.normpath(os.path.join(os.getcwd() if is_completed else site.docs_dir, path)) for path in (old, new)
    )
    if (new.endswith(("/", os.sep)) and not os.path.isdir(old_path)) or (
        os.path.isdir(new_path) and not os.path.isdir(old_path)
    ):
        new_path = os.path.join(new_path, os.path.basename(old_path))
    for path, display_path in ((old_path, old), (new_path, new)):
        if relative_path(path, site.docs_dir).partition("/")[0] in (".", "..") or not is_inside(path, site.root):
            raise MdselError("OUTSIDE_PROJECT", f"{display_path} is not inside the docs folder. No file was changed.")
    if not os.path.exists(old_path):
        raise MdselError("FILE_NOT_FOUND", f"{old}: the docs folder has no such file or folder.", file=old)
    if os.path.islink(old_path):
        raise MdselError("NOT_EDITABLE", f"{old} is a symlink, which would lead elsewhere after a move.", file=old)
    if not is_free(new_path, old_path):
        raise MdselError(
            "EDIT_CONFLICT", f"{relative_path(new_path, site.docs_dir)} exists. No file was changed.", file=new
        )
    if new_path.startswith(os.path.join(old_path, "")):
        raise bad_argument(f"{old} cannot be moved into itself.")
    if os.path.isfile(old_path) and is_page(old_path) != is_page(new_path):
        raise bad_argument(
            "a page must stay a page, with a suffix such as .md. To move it into a folder, end NEW with /."
        )
    return old_path, new_path


def _require_free_urls(site: SiteConfig, moves: dict[str, str]) -> None:
    layout = SiteLayout(site)
    for new in filter(is_page, moves.values()) if site.config_name else ():
        url = layout.url_of(new)
        for other in (name + suffix for name in namespaces_at(unquote(url)) for suffix in PAGE_SUFFIXES):
            if other not in moves and layout.builds(other) and layout.url_of(other) == url:
                raise MdselError("EDIT_CONFLICT", f"{new} would have the same URL as {other}. No file was changed.")


def _all_in(path: str) -> Iterator[str]:
    yield path
    for folder, folders, files in os.walk(path):
        yield from (os.path.join(folder, name) for name in (*folders, *files))


def _left_out(site: SiteConfig, moves: dict[str, str]) -> Iterator[str]:
    def is_file(path: str) -> bool:
        file = relative_path(path, site.docs_dir)
        return file in moves.values() or (file not in moves and os.path.isfile(path))

    before, after = SiteLayout(site), SiteLayout(site, is_file)
    for old, new in moves.items() if site.config_name else ():
        if is_page(old) and before.is_built(old) and not after.is_built(new):
            yield f"{new}: {after.why_url_is_unknown(new) or 'the site leaves it out'}, so links to it may not work."
