"""Reading the two paths of `mv`, and checking that the move is possible."""

import os
import re
from collections.abc import Collection, Iterable
from pathlib import Path
from urllib.parse import unquote

from mdsel_ext.disk import is_below
from mdsel_ext.editing.change import tree_of
from mdsel_ext.editing.journal import is_free
from mdsel_ext.editing.pending_files import Move, with_real_folder
from mdsel_ext.errors import MdselError, bad_argument
from mdsel_ext.files import file_error, is_inside, relative_path
from mdsel_ext.site.config import SiteConfig
from mdsel_ext.site.source_layout import SiteLayout
from mdsel_ext.sources.files.discovery import CONFIG_NAMES, display_path_of
from mdsel_ext.sources.files.repository import repository_of, top_of
from mdsel_ext.sources.files.source import FileSource
from mdsel_ext.sources.ignored import IgnoredFiles
from mdsel_ext.sources.protocol import Root
from mdsel_ext.text.urls import PAGE_SUFFIXES, has_markdown_suffix, namespaces_at

_BY_HAND = "Move it yourself, then run `mdsel check --links --github`."


def read_move(source: FileSource, old: str, new: str) -> tuple[SiteConfig, Move]:
    """Return the site or the repository in which a move is made, and its full paths. Raise an error if it cannot be.

    Both arguments are relative to the docs folder or, for a repository's own file, to the project's folder. If `old` is
    found only from the working directory, as when a shell has completed it, both are relative to that instead.
    """
    if not (old and new) or re.search(r"[\0\r\n]", old + new) or re.search("[\ud800-\udfff]", new):
        raise bad_argument("A path is empty, or has a line break or an invalid character. Check both paths.")
    root = source.roots[0]
    site, has_other_files = root.site, root.site.is_repository or root.with_other_files
    base_name, base = base_of(root, old)
    old_path, new_path = (os.path.normpath(os.path.join(base, path)) for path in (old, new))
    if not os.path.isdir(old_path) and (new.endswith(("/", os.sep)) or os.path.isdir(new_path)):
        new_path = os.path.join(new_path, os.path.basename(old_path))
    if has_other_files:
        site = source.site_with_page(old_path) or _repository_with(old_path, site)
    move, shown = Move(old_path, new_path), display_path_of(root.display_path, site.docs_dir)
    _require_inside(site, old_path, old, shown, base_name)
    _require_inside(site, new_path, new, shown, base_name)
    _require_existing(site, old_path, old, shown, base_name)
    _require_possible(site, move, old, new)
    if site.is_repository:
        _require_outside_sites(source, move, old, new)
        _require_on_github(site, move, new)
    return site, move


def read_new_page(source: FileSource, site: SiteConfig, old: str, new: str) -> str:
    """Return the full path of a page to create in `site`, or raise an error. It has the same base as the path `old`."""
    if re.search(r"[\0\r\n\ud800-\udfff]", new):
        raise bad_argument("The new path has a line break or an invalid character. Check it.")
    root = source.roots[0]
    base_name, base = base_of(root, old)
    if not (site.is_repository or paths_named(root, old)):
        base_name, base = "the docs folder", site.docs_dir
    elif site.is_repository and base_name == "the docs folder":
        base_name, base = "the project's folder", root.site.root
    path, shown = os.path.normpath(os.path.join(base, new)), display_path_of(root.display_path, site.docs_dir)
    if repeats_docs_folder(site, path) and is_below(os.path.abspath(new), site.docs_dir):
        path = os.path.abspath(new)  # A shell has completed it.
    _require_inside(site, path, new, shown, base_name)
    if os.path.lexists(path):
        raise MdselError("EDIT_CONFLICT", f"{new} already exists, and is not a page. Choose another path.", file=new)
    _require_folders(site, path)
    if site.is_repository:
        _require_outside_docs(source, path, new)
        _require_on_github(site, Move(os.path.join(site.root, "README.md"), path), new)
    return path


def _bases(root: Root, argument: str) -> dict[str, str]:
    """Return the folders that a path may be relative to, by their names in messages."""
    site, has_other_files = root.site, root.site.is_repository or root.with_other_files
    bases = {} if site.is_repository else {"the docs folder": site.docs_dir}
    if has_other_files:
        own_folder = os.path.dirname(root.path) if root.page else root.path
        bases["the project's folder"] = own_folder if site.is_repository else site.root
    if "\0" not in argument and is_inside(
        argument, repository_of(site.root).root if has_other_files else site.docs_dir
    ):
        if has_other_files and argument.startswith(("./", "../")) and os.path.lexists(argument):
            return {"the working directory": os.getcwd()}
        bases["the working directory"] = os.getcwd()
    return bases


def paths_named(root: Root, argument: str) -> dict[str, str]:
    """Return the existing paths that an argument may mean, by the names of the folders that they are relative to."""
    paths = {name: os.path.normpath(os.path.join(base, argument)) for name, base in _bases(root, argument).items()}
    return {name: path for name, path in paths.items() if argument and os.path.lexists(path)}


def base_of(root: Root, old: str) -> tuple[str, str]:
    """Return the name and the path of the folder that both arguments are relative to."""
    has_other_files, bases, found = (
        root.site.is_repository or root.with_other_files,
        _bases(root, old),
        paths_named(root, old),
    )
    if has_other_files and len(set(map(with_real_folder, found.values()))) > 1:
        choices = dict.fromkeys(os.path.join(".", os.path.relpath(path)) for path in found.values())
        advice = f"Write {' or '.join(choices)}, and write the new path from the working directory too."
        raise MdselError("NOT_ONE_MATCH", f"{old} could mean several files. {advice}", file=old)
    name = next(iter(found or bases))
    return name, bases[name]


def _repository_with(path: str, site: SiteConfig) -> SiteConfig:
    """Return the repository of the user's path, or the submodule in it that has a file."""
    outer, top = repository_of(site.root), top_of(os.path.dirname(path))
    return SiteConfig.of_repository(top) if top and is_below(top, outer.root) else outer


def _folder_name(site: SiteConfig) -> str:
    return "the repository" if site.is_repository else "the docs folder"


def _rule(base_name: str) -> str:
    return f"mv works only inside that folder, and it read both paths as relative to {base_name}."


def _require_inside(site: SiteConfig, path: str, argument: str, shown: str, base_name: str) -> None:
    """Raise an error unless a path is inside the folder in which the move works, which messages call `shown`."""
    names, folder = relative_path(path, site.docs_dir).split("/"), _folder_name(site)
    if names[0] in (".", "..") or (site.is_repository and ".git" in names):
        problem = f"'{argument}' is not a path below {folder} ({shown})."
        raise MdselError("OUTSIDE_PROJECT", f"{problem} {_rule(base_name)} Choose a path below {folder}.")
    if not is_inside(path, site.root):
        message = f"{argument} leads outside the project's folder, where mv does not work. Move the file yourself."
        raise MdselError("OUTSIDE_PROJECT", message)


def _require_existing(site: SiteConfig, path: str, argument: str, shown: str, base_name: str) -> None:
    if not os.path.exists(path):
        is_in_project = site.config_name and os.path.exists(os.path.join(site.root, argument))
        advice = "To move one of the project's other files, pass --github." if is_in_project else "Check the path."
        problem = f"there is no such path in {_folder_name(site)} ({shown}). {_rule(base_name)} {advice}"
        raise file_error("FILE_NOT_FOUND", argument, problem)


def _require_possible(site: SiteConfig, move: Move, old: str, new: str) -> None:
    old_path, new_path = move
    if os.path.islink(old_path):
        message = f"{old} is a symlink, which a move could break. Move it yourself, then run `mdsel check --links`."
        raise MdselError("NOT_EDITABLE", message, file=old)
    if not is_free(new_path, old_path):
        message = f"{relative_path(new_path, site.docs_dir)} already exists. Choose another path, or remove it first."
        if has_markdown_suffix(old_path) and has_markdown_suffix(new_path):
            message += f" To merge the pages, name a section of it, as in {new}/heading:h1."
        raise MdselError("EDIT_CONFLICT", message, file=new)
    if new_path.startswith(os.path.join(old_path, "")):
        raise bad_argument(f"{old} cannot be moved into itself. Choose a new path outside it.")
    _require_folders(site, new_path)
    if os.path.isfile(old_path) and has_markdown_suffix(old_path) != has_markdown_suffix(new_path):
        raise bad_argument(
            "A move cannot add or drop a page suffix such as .md. Keep the file's suffix or, to move the file into a "
            "folder, end the new path with /."
        )


def _require_folders(site: SiteConfig, path: str) -> None:
    if file := next((folder for folder in Path(path).parents if folder.is_file()), None):
        problem = "this is a file, but the new path needs a folder here. No file was changed."
        raise file_error("WRITE_FAILED", relative_path(str(file), site.docs_dir), problem)


def _require_outside_sites(source: FileSource, move: Move, old: str, new: str) -> None:
    """Refuse to move a site, or to move a file into one, where other rules would apply to its Markdown and links."""
    has_docs = any(is_below(site.docs_dir, move.old) for site in source.configured_sites())
    if has_docs or any(os.path.basename(path) in CONFIG_NAMES for path in tree_of(move.old)):
        raise MdselError("NOT_EDITABLE", f"{old} is or contains a site's config or docs folder. {_BY_HAND}", file=old)
    _require_outside_docs(source, move.new, new)


def _require_outside_docs(source: FileSource, path: str, new: str) -> None:
    if source.site_with_page(path):
        problem = f"{new} is in a site's docs folder, where Markdown and links follow other rules than on GitHub."
        raise MdselError("OUTSIDE_PROJECT", f"{problem} {_BY_HAND}")
    if any(site.site_dir and is_below(path, site.site_dir) for site in source.configured_sites()):
        raise MdselError("OUTSIDE_PROJECT", f"{new} is in the built site, which a build empties. Choose another path.")


def _require_on_github(repository: SiteConfig, move: Move, new: str) -> None:
    """Refuse a move after which GitHub would not show the file at its new path in the same repository."""
    top, ignored = repository.root, IgnoredFiles(repository.root, asks_git=False)
    named = [relative_path(path, top) for path in move]
    was_ignored, is_ignored = (ignored.has(path, os.path.isdir(move.old)) for path in named)
    if named != [relative_path(path, os.path.realpath(top)) for path in move.resolved()]:
        problem = "A path goes through a symlink, which GitHub does not follow. Write the real path."
    elif top_of(os.path.dirname(move.new)) != top_of(os.path.dirname(move.old)):
        problem = f"{new} is in another git repository. Move the file yourself."
    elif is_ignored and not was_ignored:
        problem = f"Git ignores {new}, so the links to it would be broken on GitHub. Choose another path."
    else:
        return
    raise MdselError("OUTSIDE_PROJECT", problem)


def repeats_docs_folder(site: SiteConfig, path: str) -> bool:
    """Return whether a path would create a folder such as `docs/docs`."""
    repeated = os.path.join(site.docs_dir, os.path.basename(site.docs_dir))
    return not site.is_repository and is_below(path, repeated) and not os.path.exists(repeated)


def require_free_urls(site: SiteConfig, new_files: Iterable[str], leaving: Collection[str] = ()) -> None:
    """Raise EDIT_CONFLICT if a page would get the URL of one that stays, as `a/index.md` would next to `a.md`."""
    if not site.config_name:  # Without a config, pages have no URLs.
        return
    layout = SiteLayout(site)
    for new in filter(has_markdown_suffix, new_files):
        url = layout.url_of(new)
        for other in (name + suffix for name in namespaces_at(unquote(url)) for suffix in PAGE_SUFFIXES):
            if other not in leaving and layout.site_contains(other) and layout.url_of(other) == url:
                raise MdselError("EDIT_CONFLICT", f"{new} would have the same URL as {other}. Choose another path.")
