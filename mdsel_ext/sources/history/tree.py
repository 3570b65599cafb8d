"""The files of one commit. In a partial clone, their content may have to be fetched, or may be out of reach."""

import os
import posixpath
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cached_property
from tempfile import TemporaryDirectory
from typing import NamedTuple

from mdsel_ext.errors import MdselError
from mdsel_ext.sources.git import Repository

SYMLINK, SUBMODULE = "120000", "160000"  # Git's modes for these kinds of item.
_PLAIN_INDEX = ("-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false")


class TreeItem(NamedTuple):
    """A file, a symlink or a submodule in a commit."""

    mode: str
    hash: str  # The hash of a blob, or of a submodule's commit.
    path: str  # The path from the top of the repository.


class CommitTree:
    """A commit of a repository, which is given by its hash."""

    def __init__(self, repository: Repository, commit: str) -> None:
        self.repository = repository
        self.commit = commit

    def items(self, folder: str) -> list[TreeItem]:
        """Return the items under a folder, or else the submodule that contains the folder. This reads no blob."""
        if items := self._list("-r", "--", folder):
            return items
        return [item for parent in _parents(folder) for item in self._list("--", parent) if item.mode == SUBMODULE]

    def _list(self, *arguments: str) -> list[TreeItem]:
        items = []
        for line in self.repository.run("ls-tree", "-z", self.commit, *arguments).split("\0")[:-1]:
            description, _, path = line.partition("\t")
            mode, _, hash = description.split()
            if not {"", ".", "..", ".git"}.isdisjoint(path.lower().replace(os.sep, "/").split("/")):
                message = f"The commit {self.commit} has the path {path}, which git forbids. Use another revision."
                raise MdselError("GIT_FAILED", message)
            items.append(TreeItem(mode, hash, path))
        return items

    @cached_property
    def missing(self) -> set[str]:
        """The hashes of the commit's blobs that the repository does not have. Finding them fetches nothing."""
        lines = self.repository.run("rev-list", "--objects", "--quiet", "--missing=print", f"{self.commit}^{{tree}}")
        return {line[1:] for line in lines.split("\n") if line.startswith("?")}

    def fetch(self, items: Collection[TreeItem]) -> None:
        """Let a partial clone fetch the blobs that it lacks for these items. Any that it cannot get stay `missing`."""
        if hashes := {item.hash for item in items} & self.missing:
            # Unlike a checkout, this command fetches all the objects that it lacks in one request.
            with suppress(MdselError):
                stdin = "".join(f"{hash}\n" for hash in hashes)
                self.repository.run("pack-objects", "--stdout", "--quiet", "--window=0", stdin=stdin)
            del self.missing

    def write(self, items: Collection[TreeItem], into: str) -> None:
        """Write items to their paths under the folder `into`, with the conversions that a checkout would apply."""
        if not items:
            return
        folders = {parent for item in items for parent in _parents(item.path)}
        attributes = [item for item in self._attribute_files(folders) if item not in items]
        self.fetch(attributes)
        listed = (item for item in (*attributes, *items) if item.hash not in self.missing)
        entries = "".join(f"{item.mode} {item.hash}\t{item.path}\0" for item in listed)
        paths = "".join(f"{item.path}\0" for item in items)
        with TemporaryDirectory(prefix="mdsel-") as scratch:  # The repository's own index must stay as it is.
            variables = {"GIT_INDEX_FILE": os.path.join(scratch, "index"), "GIT_LFS_SKIP_SMUDGE": "1"}
            run = self.repository.run
            run(*_PLAIN_INDEX, "update-index", "-z", "--index-info", stdin=entries, **variables)
            run(*_PLAIN_INDEX, "checkout-index", "-fz", "--stdin", f"--prefix={into}/", stdin=paths, **variables)

    def _attribute_files(self, folders: set[str]) -> Iterator[TreeItem]:
        """Yield the commit's `.gitattributes` files that are at the top, or directly in one of these folders."""
        paths = [posixpath.join(folder, ".gitattributes") for folder in ("", *sorted(folders))]
        for start in range(0, len(paths), 100):  # The length of a command is limited.
            yield from self._list("--", *paths[start : start + 100])


def _parents(path: str) -> Iterator[str]:
    """Yield the folders that contain a path, innermost first, without the top of the repository."""
    while path := posixpath.dirname(path):
        yield path
