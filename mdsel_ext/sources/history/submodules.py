"""Finding the repositories of submodules. Nothing here clones or updates one."""

import os
from collections.abc import Iterator
from contextlib import suppress

from mdsel_ext.errors import MdselError
from mdsel_ext.files import is_inside
from mdsel_ext.sources.git import Repository
from mdsel_ext.sources.history.tree import SUBMODULE, CommitTree, TreeItem


def submodule_tree(parent: CommitTree, submodule: TreeItem) -> CommitTree | None:
    """Return the commit that `parent` records for a submodule, or None if no local repository has it."""
    for repository in _candidates(parent, submodule.path):
        with suppress(MdselError):
            return CommitTree(repository, repository.commit(submodule.hash))
    return None


def _candidates(parent: CommitTree, path: str) -> Iterator[Repository]:
    """Yield the repositories that may be those of the submodule at `path`.

    Git keeps a submodule's repository under its name, even after the submodule has been moved or removed.
    """
    repository = parent.repository
    if os.path.exists(os.path.join(repository.top, path, ".git")):
        yield Repository(os.path.realpath(os.path.join(repository.top, path)))
    name = _name_of(parent, path)
    # A linked working tree has its own submodules, and can also use those of the main one.
    for option in ("--git-dir", "--git-common-dir"):
        modules = os.path.join(repository.top, repository.run("rev-parse", option).rstrip("\n"), "modules")
        store = os.path.realpath(os.path.join(modules, name))
        if is_inside(store, modules) and os.path.isdir(store):
            # The working tree that its config names may be gone, and then git would refuse to start.
            yield Repository(store, {"GIT_DIR": store, "GIT_WORK_TREE": store})


def _name_of(parent: CommitTree, path: str) -> str:
    """Return a submodule's name in the commit's `.gitmodules`. The default name is its path."""
    with suppress(MdselError):
        settings = parent.repository.run("config", "-z", "--blob", f"{parent.commit}:.gitmodules", "--list")
        for key, _, value in (setting.partition("\n") for setting in settings.split("\0")):
            if key.startswith("submodule.") and key.endswith(".path") and value == path:
                return key.removeprefix("submodule.").removesuffix(".path")
    return path


def empty_submodules(repository: Repository, folder: str = ".") -> Iterator[tuple[str, str]]:
    """Yield the full path and the commit of each submodule under a folder that is not checked out, at any depth."""
    for line in repository.run("ls-files", "-z", "--stage", "--", folder).split("\0"):
        description, _, name = line.partition("\t")
        path = os.path.normpath(os.path.join(repository.top, name))
        if description.startswith(SUBMODULE):
            with suppress(MdselError, OSError):
                if not (names := os.listdir(path)):
                    yield path, description.split()[1]
                elif ".git" in names and (inner := Repository.containing(path)).top == path:
                    yield from empty_submodules(inner)


def superproject(repository: Repository) -> Repository | None:
    """Return the repository of which this one is a submodule, if there is one."""
    top = repository.run("rev-parse", "--show-superproject-working-tree").rstrip("\n")
    return Repository(os.path.realpath(top)) if top else None
