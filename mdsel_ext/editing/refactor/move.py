"""The `mv` command, which moves a page, a folder or another file, and updates the references to it and in it."""

import os
from collections.abc import Iterator
from urllib.parse import unquote

from mdsel_ext.editing.editable import writable
from mdsel_ext.editing.outcome import Outcome
from mdsel_ext.editing.plan import Move, Plan, is_free
from mdsel_ext.editing.refactor.pending import PendingChange
from mdsel_ext.editing.refactor.references import update_references
from mdsel_ext.errors import MdselError, bad_argument
from mdsel_ext.files import file_error, is_inside, relative_path
from mdsel_ext.site.config import SiteConfig
from mdsel_ext.site.plugins import PLUGINS, enabled
from mdsel_ext.site.source_layout import SiteLayout
from mdsel_ext.sources.files.discovery import display_path_of
from mdsel_ext.sources.protocol import PageSource
from mdsel_ext.text.urls import PAGE_SUFFIXES, has_markdown_suffix, namespaces_at

_NAVIGATION_FILES = [plugin.navigation_file for plugin in PLUGINS.values() if plugin.navigation_file]


def move(pages: PageSource, old: str, new: str, dry_run: bool) -> Outcome:
    """Move a file or a folder within the docs folder, and update the references in the whole site."""
    source = writable(pages)
    if len(source.roots) != 1:
        raise bad_argument("mv works in exactly one site or folder. Pass only one path after OLD and NEW.")
    root = source.roots[0]
    site = root.site
    old_path, new_path = _checked_paths(site, old, new, display_path_of(root.display_path, site.docs_dir))
    # The new path of everything that moves, by its old one. `moves` has the same paths, relative to the docs folder.
    absolute_moves = {
        path: os.path.normpath(os.path.join(new_path, os.path.relpath(path, old_path))) for path in _tree(old_path)
    }
    moves = {
        relative_path(before, site.docs_dir): relative_path(after, site.docs_dir)
        for before, after in absolute_moves.items()
    }
    _require_free_urls(site, moves)

    pending = PendingChange(source.whole_site(site), site, moves)
    update_references(pending)
    new_names = {
        pending.display_path(before): pending.display_path(after)
        for before, after in absolute_moves.items()
        if not os.path.isdir(before)
    }
    plan = Plan(site.root, pending.rewrites(), Move(old_path, new_path, new_names))
    unmended = [*pending.unmended, *_url_warnings(site, moves)]
    # The entries of an enabled plugin's files have been followed. Another config may enable the other plugins.
    unread = sorted(set(_NAVIGATION_FILES) - {plugin.navigation_file for plugin, _ in enabled(site)})
    folder, name = os.path.split(old_path)
    for path in filter(os.path.isfile, (os.path.join(folder, file) for file in unread)):
        unmended.append(f"{pending.display_path(path)}: this navigation file may list {name}. If it does, update it.")
    if not dry_run:
        plan.write()
    return Outcome(plan.files, plan.patch, unmended=unmended)


def _checked_paths(site: SiteConfig, old: str, new: str, docs_name: str) -> tuple[str, str]:
    """Return the absolute paths of a move, or raise an error if the move is not possible.

    Both arguments are relative to the docs folder. If `old` is found only from the working directory, as when a shell
    has completed it, both are relative to that instead. `docs_name` is the docs folder as messages show it.
    """
    if "\0" in old + new or not (old and new):
        raise bad_argument("The old and the new path must not be empty or contain a NUL character.")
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
    if os.path.isfile(old_path) and has_markdown_suffix(old_path) != has_markdown_suffix(new_path):
        raise bad_argument(
            "A move cannot add or drop a page suffix such as .md. Keep the file's suffix or, to move the file into a "
            "folder, end the new path with /."
        )
    return old_path, new_path


def _require_free_urls(site: SiteConfig, moves: dict[str, str]) -> None:
    """Raise EDIT_CONFLICT if a moved page would get another page's URL, as `a/index.md` would next to `a.md`."""
    if not site.config_name:  # Without a config, pages have no URLs.
        return
    layout = SiteLayout(site)
    for new in filter(has_markdown_suffix, moves.values()):
        url = layout.url_of(new)
        for other in (name + suffix for name in namespaces_at(unquote(url)) for suffix in PAGE_SUFFIXES):
            if other not in moves and layout.site_contains(other) and layout.url_of(other) == url:
                raise MdselError("EDIT_CONFLICT", f"{new} would have the same URL as {other}. Choose another path.")


def _tree(path: str) -> Iterator[str]:
    """Yield the path, and every file and folder below it."""
    yield path
    for folder, folders, files in os.walk(path):
        yield from (os.path.join(folder, name) for name in (*folders, *files))


def _url_warnings(site: SiteConfig, moves: dict[str, str]) -> Iterator[str]:
    """Yield a warning for each page that would not be built, would have an unknown URL or would leave a translation."""
    if not site.config_name:
        return

    def exists_after_move(path: str) -> bool:
        file = relative_path(path, site.docs_dir)
        return file in moves.values() or (file not in moves and os.path.isfile(path))

    before, after = SiteLayout(site), SiteLayout(site, exists_after_move)
    for old, new in moves.items():
        if (languages := before.languages) and languages.split(old)[1] != languages.split(new)[1]:
            versions = (languages.join(locale, languages.split(old)[1]) for locale in (None, *languages.locales))
            if left := [file for file in versions if file not in moves and before.exists(file)]:
                yield f"{new}: this is no longer a translation of {', '.join(left)}. Move every language's file alike."
        if has_markdown_suffix(old) and before.has_known_url(old) and not after.has_known_url(new):
            if reason := after.why_url_is_unknown(new):
                advice = "Build the site to check them."
            else:
                reason = "the build excludes its new path"
                advice = "To publish the page, choose a path that is neither hidden nor excluded by the config."
            yield f"{new}: links to this page may not work, because {reason}. {advice}"
