"""Opening the two versions that `check --since` compares, and pairing their sites."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from mdsel_ext.diffing.revisions import sides_in_git
from mdsel_ext.diffing.sides import DiffSide
from mdsel_ext.disk import is_below
from mdsel_ext.errors import MdselError, bad_argument
from mdsel_ext.files import relative_path
from mdsel_ext.site.config import SiteConfig, SiteKey
from mdsel_ext.sources.files.discovery import display_path_of
from mdsel_ext.sources.files.source import FileSource
from mdsel_ext.sources.git import Repository
from mdsel_ext.sources.names import PathArgument
from mdsel_ext.sources.opening import Opener
from mdsel_ext.sources.protocol import PageSource, Root
from mdsel_ext.text.urls import has_markdown_suffix

_SHALLOW = (
    "This clone is shallow, as those in CI usually are. Fetch the history with `git fetch --unshallow origin "
    "'+refs/heads/*:refs/remotes/origin/*'`, or set `fetch-depth: 0` for actions/checkout or `GIT_DEPTH: 0` on GitLab. "
    "A branch is then called origin/NAME."
)


def projects_of(source: FileSource) -> list[str]:
    """Return a path for each whole site or repository that a source has part of, as content can move anywhere in it."""

    def project(root: Root) -> str:
        site = root.site
        if root.page and not (site.config_name or site.is_repository):
            return root.display_path
        return display_path_of(root.display_path, os.path.join(site.root, site.config_name or "").rstrip(os.sep))

    return list(dict.fromkeys(map(project, source.roots)))


def is_revision(old: str, project: str) -> bool:
    """Return whether OLD is a git revision, and not a path or a URL. Raise an error if it is both, or neither."""
    if PathArgument("", old).is_url:
        return False
    if old in ("", "-"):
        raise bad_argument("--since needs a git revision, a path or a URL. It cannot be empty or standard input.")
    is_path = os.path.exists(old)
    try:
        repository = Repository.containing(project)
    except MdselError as error:
        if is_path:
            return False
        raise MdselError("FILE_NOT_FOUND", f"{old} is not a path, and cannot be a revision. {error.message}") from None
    if not _has_revision(repository, old):
        if is_path:
            return False
        raise MdselError("GIT_FAILED", f"{old} is neither a path nor a git revision. {_advice(repository, old)}")
    if is_path:
        raise bad_argument(f"{old} is both a path and a git revision. Write ./{old} for the path, or {old}~0 for git.")
    return True


def _has_revision(repository: Repository, name: str) -> bool:
    with suppress(MdselError):
        return bool(repository.commit(name))
    return False


def _advice(repository: Repository, old: str) -> str:
    if ".." in old and not old.startswith(".."):
        return "It cannot be a range, because the later version is always the working tree."
    if _has_revision(repository, f"origin/{old}"):
        return f"The remote has such a branch, so try origin/{old}."
    is_shallow = repository.run("rev-parse", "--is-shallow-repository").strip() == "true"
    return _SHALLOW if is_shallow else "Check its name, or fetch it first."


@contextmanager
def versions_of(source: FileSource, old: str, project: str) -> Iterator[tuple[DiffSide, DiffSide]]:
    """Yield the version `old` of one of a source's projects, and the present one."""
    opener, present = Opener(source.reading, source.uses_cache), source.with_paths([project])
    if not is_revision(old, project):
        yield DiffSide(_open_path(opener, old)), DiffSide(present)
        return
    # A config may have had another name, as before a move from MkDocs to Zensical.
    is_config = os.path.isfile(project) and not has_markdown_suffix(project)
    folder = os.path.dirname(project) or os.curdir
    with sides_in_git(opener, old, project, or_else=folder if is_config else "") as (before, after):
        after.source = present  # The other checks then need not parse its pages again.
        yield before, after


def _open_path(opener: Opener, path: str) -> PageSource:
    """Open OLD with its own config. A copy that is kept inside the project is not a part of the project's site."""
    path = os.path.join(os.curdir, path) if "=" in path and not PathArgument("", path).is_url else path
    source = opener._replace(reading=opener.reading._replace(config=True)).open([path])
    if not source.is_published and any(not is_below(root.path, root.site.docs_dir) for root in source.roots):
        return opener._replace(reading=opener.reading._replace(config=False)).open([path])
    return source


def paired_sites(old: DiffSide, new: DiffSide) -> dict[SiteKey, SiteConfig]:
    """Return the present version of each old site that has one, by the old site's key."""
    olds, news = ({entry.site.key: entry.site for entry in side.source.entries().values()} for side in (old, new))
    news |= {root.site.key: root.site for root in new.source.roots}
    old_top, new_top = (side.source.roots[0].site.root for side in (old, new))

    def kind(site: SiteConfig) -> tuple[bool, bool]:
        return site.is_repository, site.config_name is not None

    def present(site: SiteConfig) -> SiteConfig | None:
        alike = [other for other in news.values() if kind(other) == kind(site)]
        if len(alike) == sum(kind(other) == kind(site) for other in olds.values()) == 1:
            return alike[0]
        folder = relative_path(site.root, old_top)
        same = [other for other in alike if relative_path(other.root, new_top) == folder]
        same += [other for other in alike if other.site_url and other.site_url == site.site_url]
        # A snapshot, a URL or a copy of the docs folder has no config, and stands for the one site that there is.
        if not (same or old.revision or site.config_name) and len(olds) == 1:
            sites = [other for other in news.values() if other.config_name] or list(news.values())
            return sites[0] if len(sites) == 1 else None
        return next(iter(same), None)

    return {key: found for key, site in olds.items() if (found := present(site))}
