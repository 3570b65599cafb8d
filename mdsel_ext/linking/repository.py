"""GitHub's rules for the links in a repository's own files, where every relative link is the path of a file."""

import os
import posixpath
import re
from itertools import accumulate

from mdsel_ext.linking.site_files import SiteFiles
from mdsel_ext.linking.targets import BROKEN, EXTERNAL, OK, LinkOrigin, Target
from mdsel_ext.text.urls import PAGE_SUFFIXES

# GitHub's page for a file has these targets whatever the file says: its rendered content, and lines of its source.
PAGE_FRAGMENT = re.compile(r"readme(?:-ov-file)?|L\d+(?:C\d+)?(?:-L\d+(?:C\d+)?)?")


def file_target(files: SiteFiles, origin: LinkOrigin, path: str) -> Target:
    """Return the file or the folder that a link's decoded path leads to. A folder redirects to its README."""
    top = origin.site.root
    file = posixpath.normpath(posixpath.join(posixpath.dirname(origin.file), path).lstrip("/"))
    has_git = os.path.exists(os.path.join(top, ".git"))
    is_above_top = f"{file}/".startswith("../")
    if files.listing.has(file) and not (is_above_top and has_git):
        is_folder = files.is_folder(file)
        if not is_above_top and files.ignored.has(file, is_folder) and not files.ignored.has(origin.file, False):
            return Target(BROKEN, file, problem=f"git ignores {file}, so it is not on GitHub")
        if has_git and (submodule := _submodule_around(top, file)):
            return Target(
                BROKEN, file, problem=f"{submodule} is another repository, so link to the file by its full URL"
            )
        return Target(OK, file, redirected_to=_readme_in(files, file) if is_folder else None)
    # A file's URL is `REPOSITORY/blob/BRANCH/PATH`, so `../../issues` in the top folder leads to the issues.
    if f"{file}/".startswith("../../"):
        return Target(EXTERNAL)
    if path.startswith("/") and not has_git and not files.wrong_case(file):
        return Target(OK).unverified("it starts at the top of the git repository, and this folder is not in one")
    problem = "the path leads out of the repository" if is_above_top and has_git else files.wrong_case(file)
    return Target(BROKEN, file, problem=problem or f"there is no file {file}")


def _submodule_around(top: str, file: str) -> str | None:
    folders = accumulate(file.split("/")[:-1], posixpath.join)
    return next((folder for folder in folders if os.path.exists(os.path.join(top, folder, ".git"))), None)


def _readme_in(files: SiteFiles, folder: str) -> str | None:
    """Return the file that GitHub shows below a folder's list of files, or None."""
    folders = (".github", "", "docs") if folder == "." else (folder,)
    names = (
        posixpath.join(inner, f"readme{suffix}")
        for inner in folders
        for suffix in (*PAGE_SUFFIXES, ".rst", ".adoc", ".org")
    )
    return next(filter(None, map(files.listing.spelling, names)), None)
