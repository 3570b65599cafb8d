"""The `mv` command, which moves a page, a folder or another file, and updates the references to it and in it."""

import os
from collections.abc import Mapping
from urllib.parse import unquote

from mdsel_ext.disk import is_below
from mdsel_ext.editing.change import PendingChange, make_change
from mdsel_ext.editing.outcome import Outcome
from mdsel_ext.editing.refactor.move_paths import read_move
from mdsel_ext.editing.refactor.pending import SiteChange
from mdsel_ext.editing.refactor.readings import ProjectChange
from mdsel_ext.editing.related import project_folder
from mdsel_ext.editing.source_parts import part_with_paths
from mdsel_ext.errors import MdselError, bad_argument
from mdsel_ext.site.config import SiteConfig
from mdsel_ext.site.source_layout import SiteLayout
from mdsel_ext.sources.files.source import FileSource
from mdsel_ext.sources.protocol import PageSource
from mdsel_ext.text.urls import PAGE_SUFFIXES, has_markdown_suffix, namespaces_at

_ADVICE = "Choose another path, or change that line by hand first."


def move(pages: PageSource, old: str, new: str, dry_run: bool, keep_urls: bool = False) -> Outcome:
    """Move a file or a folder within a docs folder or a repository, and update the references to it."""
    pages, old, new = part_with_paths(pages, old, new)
    request = ["mv", old, new, *(["--keep-urls"] if keep_urls else [])]
    return make_change(pages, request, dry_run, lambda source: _verified_move(source, old, new, keep_urls))


def _verified_move(source: FileSource, old: str, new: str, keep_urls: bool) -> PendingChange:
    if len(source.roots) != 1:
        raise bad_argument("mv works in exactly one site or folder. Pass only one path after OLD and NEW.")
    site, paths = read_move(source, old, new)
    passed = [entry.file for entry in source.entries().values() if entry.site.key == site.key]
    pending = SiteChange(source.whole_site(site), site, project_folder(source, site), paths, passed)
    _require_free_urls(site, pending.moves)
    if is_below(os.path.abspath(new), site.docs_dir) and _repeats_docs_folder(site, paths.new):
        where = f"The new path is {pending.display_path(paths.new)}"
        pending.warnings.append(f"{where}, because both paths were read as relative to the docs folder.")
    change = ProjectChange(pending, paths.old)
    change.update()
    change.verify(_ADVICE)
    change.record_urls(keep_urls)
    return pending


def _repeats_docs_folder(site: SiteConfig, path: str) -> bool:
    """Return whether a path would create a folder such as `docs/docs`."""
    repeated = os.path.join(site.docs_dir, os.path.basename(site.docs_dir))
    return not site.is_repository and is_below(path, repeated) and not os.path.exists(repeated)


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
