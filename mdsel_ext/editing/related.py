"""The other readings of a project that a change to one file can affect.

A repository is one collection. Its own files link to its sites' pages by GitHub's rules, and those pages may include
the repository's files by their site's rules. So a change is also followed through the repository, or through its sites.
"""

import html
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from typing import NamedTuple
from urllib.parse import unquote

from mdsel_ext.disk import DISK, is_below
from mdsel_ext.editing.project_files import project_files
from mdsel_ext.errors import MdselError
from mdsel_ext.files import relative_path
from mdsel_ext.linking.possible_ids import letters_of
from mdsel_ext.site.config import SiteConfig
from mdsel_ext.sources.files.repository import has_packages, repository_of, top_of
from mdsel_ext.sources.files.source import FileSource
from mdsel_ext.text.urls import has_markdown_suffix
from mdsel_ext.text.words import normal_form


class Reading(NamedTuple):
    """A site or a repository, with a source of its own. That keeps its warnings and errors out of the result."""

    source: FileSource
    site: SiteConfig


def related_readings(source: FileSource, site: SiteConfig, path: str) -> list[Reading]:
    """Return the readings besides that of `site` which may refer to the file or folder at a path."""
    if not site.is_repository:
        is_wanted = source.reading.github or source.reading.guards_github
        return [Reading(source.with_github(), repository_of(site.root))] if is_wanted else []
    around = (other for other in source.configured_sites() if is_below(path, other.root))
    whole = ((source.whole_site(other), other) for other in around if os.path.isdir(other.docs_dir))
    return [Reading(pages.with_files(source.disk, lambda same: same), other) for pages, other in whole]


def project_folder(source: FileSource, site: SiteConfig) -> str:
    """Return the folder in which a change to a site may write.

    With the option `github`, that is its repository. Otherwise it is the site's project, or a folder around that which
    the user has passed.
    """
    if source.reading.github:
        return repository_of(site.root).root
    passed = (root.path for root in source.roots if not root.page and root.site.config_name is None)
    return next((path for path in passed if source.reading.guards_github and is_below(site.root, path)), site.root)


def referring_files(reading: Reading, names: Iterable[str], moved: Sequence[str] = ()) -> list[str]:
    """Return the repository's own Markdown files that may have a link with one of the names in it.

    Only letters and digits are compared, so escapes hide no link. The files at or below the paths `moved` are
    returned too. If one of those is a README, so are those that may link to it as `./#anchor`.
    """
    wanted = {letters_of(name) for name in names}
    moves_readme = any(os.path.basename(path).lower().startswith("readme.") for path in moved)
    found = []
    paths = dict.fromkeys([*_markdown_paths(reading), *filter(has_markdown_suffix, moved)]) if wanted or moved else ()
    for path in paths:
        with suppress(MdselError):  # A broken config hides which files are the pages of its site.
            text = reading.source.disk.read(path, path).decode(errors="replace")
            letters = letters_of(normal_form(unquote(html.unescape(text))))
            is_referring = any(name in letters for name in wanted) or (moves_readme and re.search(r"[./]#", text))
            is_moved = any(is_below(path, top) for top in moved)
            if (is_referring or is_moved) and reading.source.site_with_page(path) is None:
                found.append(relative_path(path, reading.site.root))
    return found


def _markdown_paths(reading: Reading) -> Iterator[str]:
    """Return the Markdown files of a repository, including those in hidden folders."""
    source, top = reading.source, reading.site.root
    sites = source.configured_sites()
    paths: Sequence[str] = [entry.path for entry in source.entries().values() if entry.site.is_repository]
    if top_of(top) or sites:  # Otherwise there is no project, and the folder could be a whole home directory.
        real_top = os.path.realpath(top)
        listed = (top + path[len(real_top) :] for path in project_files(reading.site) if is_below(path, real_top))
        paths = [*paths, *filter(has_markdown_suffix, listed)]

    @cache
    def is_own(folder: str) -> bool:
        """Return whether a folder is in the repository, and not in a built site, a package or a submodule."""
        if len(folder) <= len(top):
            return folder == top
        is_built = any(folder == site.site_dir for site in sites)
        is_foreign = has_packages(folder, DISK) or os.path.exists(os.path.join(folder, ".git"))
        return not (is_built or is_foreign) and is_own(os.path.dirname(folder))

    return (path for path in dict.fromkeys(paths) if is_own(os.path.dirname(path)))
