"""Opening the two sides of `diff --git`, each with the config, the snippets and the submodules of its own revision."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from tempfile import TemporaryDirectory

from mdsel_ext.diffing.sides import DiffSide, find_effect_of_gaps
from mdsel_ext.errors import MdselError, bad_argument
from mdsel_ext.files import is_inside, relative_path
from mdsel_ext.sources.git import Repository
from mdsel_ext.sources.history.checkout import Checkout
from mdsel_ext.sources.history.gaps import ContentGap
from mdsel_ext.sources.history.submodules import empty_submodules, superproject
from mdsel_ext.sources.history.tree import CommitTree
from mdsel_ext.sources.names import read_argument
from mdsel_ext.sources.opening import Opener

_NOT_CHECKED_OUT = (
    "this submodule is not checked out, so its files were not compared. Run `git submodule update --init --recursive`."
)


@contextmanager
def sides_in_git(opener: Opener, revisions: str, path: str, or_else: str = "") -> Iterator[tuple[DiffSide, DiffSide]]:
    """Yield the old and the new version of `path`. `revisions` is REV, REV..REV or REV...REV, as in `git diff`.

    With a single REV, the new version is the working tree. Each revision is checked out into a temporary folder, which
    lasts until the context ends. A revision that lacks `path` is opened at `or_else`, if that is given.
    """
    argument = read_argument(path)
    if argument.name:
        raise bad_argument(
            f"Cannot compare the git revisions of a named source. Pass its path without {argument.name}=."
        )
    working_tree = opener.open([path], lazily=True)
    if path == "-" or working_tree.is_published:
        raise bad_argument("Snapshots, URLs and standard input have no git revisions. Pass a file, a folder or a site.")
    project = next((root.site.root for root in working_tree.roots), None)
    repository = _repository_for(path, project, revisions)
    old, new = repository.parse_range(revisions)
    # Only a trusted site can read files outside its own folder, so only that needs the whole repository.
    if project is None or not is_inside(project, repository.top) or opener.reading.trust:
        project = repository.top
    project_folder = relative_path(os.path.realpath(project), repository.top)
    with TemporaryDirectory(prefix="mdsel-") as scratch:

        def open_revision(revision: str, name: str) -> DiffSide:
            """Check a revision out into the temporary folder `name`, and open it."""
            folder = os.path.join(os.path.realpath(scratch), name)

            def checked_out(file: str) -> str:
                """Return the path in the checkout that corresponds to a path in the working tree."""
                return os.path.normpath(os.path.join(folder, relative_path(os.path.realpath(file), repository.top)))

            os.makedirs(checked_out(project))
            reading, tree = (
                opener.reading._replace(is_checkout=True),
                CommitTree(repository, repository.commit(revision)),
            )
            checkout = Checkout(tree, project_folder, folder, is_eager=reading.trust)
            if isinstance(reading.config, str) and checkout.has(checked_out(reading.config)):
                reading = reading._replace(config=checked_out(reading.config))
            opened = or_else if or_else and not checkout.has(checked_out(path)) else path
            return DiffSide(checkout.open(checked_out(opened), reading), folder, revision, checkout.gaps)

        before = open_revision(old, "old")
        if new:
            after = open_revision(new, "new")
        else:
            empty = empty_submodules(repository, project_folder)
            gaps = {folder: ContentGap(_NOT_CHECKED_OUT, is_folder=True, commit=commit) for folder, commit in empty}
            after = DiffSide(working_tree, repository.top, gaps=gaps)
        find_effect_of_gaps(before, after)
        yield before, after


def _repository_for(path: str, project: str | None, revisions: str) -> Repository:
    """Return the repository whose revisions are meant.

    That is the one which contains `path`. But if that is a submodule, and both the site's config and the current folder
    are outside it, then it is the superproject, provided that the superproject has the revisions.
    """
    repository = Repository.containing(path)
    outer: Repository | None = repository
    while outer and project and not (is_inside(project, outer.top) or is_inside(os.getcwd(), outer.top)):
        if outer := superproject(outer):
            with suppress(MdselError):
                for revision in filter(None, outer.parse_range(revisions)):
                    outer.commit(revision)
                repository = outer
    return repository
