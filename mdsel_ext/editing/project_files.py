"""Listing the files around a site in which references to its pages may be written."""

import os
from collections.abc import Iterator
from contextlib import suppress

from mdsel_ext.disk import DISK, is_below
from mdsel_ext.errors import MdselError
from mdsel_ext.files import relative_path
from mdsel_ext.site.config import SiteConfig
from mdsel_ext.sources.files.repository import has_packages
from mdsel_ext.sources.git import Repository
from mdsel_ext.sources.ignored import IgnoredFiles

# Without git, these folders are taken to be ignored. So are installed packages.
_GENERATED_FOLDERS = frozenset({".git", ".hg", ".svn", ".jj", ".cache", "__pycache__"})


def project_files(site: SiteConfig) -> list[str]:
    """Return the real paths of the files and symlinks in a site's project, except the built site and what git ignores.

    If the project is a subfolder of a git repository, the files that git tracks elsewhere in it are included.
    """
    root = os.path.realpath(site.root)
    paths: list[str] = []
    with suppress(MdselError):
        repository = Repository.containing(root)
        listed = repository.run("ls-files", "-z") + repository.run("ls-files", "-z", "-o", "--exclude-standard", root)
        paths = [os.path.normpath(os.path.join(repository.top, name)) for name in listed.split("\0") if name]
    if not any(is_below(path, root) for path in paths):  # There is no repository, or it ignores the whole project.
        paths = [root]
    # Git lists a submodule or a nested repository as one folder.
    folders = {path for path in paths if os.path.isdir(path) and not os.path.islink(path)}
    paths = [*(path for path in paths if path not in folders), *(path for top in folders for path in _walk(top))]
    built = os.path.realpath(site.site_dir) if site.site_dir else None
    return sorted(path for path in set(paths) if not (built and is_below(path, built)))


def _walk(top: str) -> Iterator[str]:
    """Yield the files and symlinks below a folder, except those that its `.gitignore` files name."""
    ignored, folders = IgnoredFiles(top, asks_git=False), [top]
    for folder in folders:
        with suppress(OSError):
            for item in DISK.items(folder):
                path, is_folder = os.path.join(folder, item.name), item.is_folder and not item.link
                if ignored.has(relative_path(path, top), is_folder):
                    continue
                if not is_folder:
                    yield path
                elif item.name not in _GENERATED_FOLDERS and not has_packages(path, DISK):
                    folders.append(path)
