"""Opening the two sides of `diff --git`, each with the config and the snippets of its own revision."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryDirectory
from typing import NamedTuple

from mdsel_ext.errors import MdselError, bad_argument
from mdsel_ext.files import is_inside, relative_path
from mdsel_ext.sources.git import Repository
from mdsel_ext.sources.opening import Opener
from mdsel_ext.sources.protocol import PageSource


class DiffSide(NamedTuple):
    """One of the two versions that a diff compares."""

    source: PageSource
    folder: str = ""  # The folder in which the revision is checked out, if this side is a revision.
    revision: str = ""

    def problems(self) -> tuple[list[MdselError], list[str]]:
        """Return the side's errors and warnings. They name a revision's files as git does, such as `v1:docs/a.md`."""

        def git_style(text: str) -> str:
            return text.replace(self.folder + os.sep, f"{self.revision}:") if self.folder else text

        for error in self.source.errors:
            error.message, error.file = git_style(error.message), error.file and git_style(error.file)
        return self.source.errors, list(map(git_style, self.source.warnings))


@contextmanager
def sides_in_git(opener: Opener, revisions: str, path: str) -> Iterator[tuple[DiffSide, DiffSide]]:
    """Yield the old and the new version of `path`. `revisions` is REV, REV..REV or REV...REV, as in `git diff`.

    With a single REV, the new version is the working tree. Each revision is checked out into a temporary folder, which
    lasts until the context ends.
    """
    working_tree = opener.open([path])
    if path == "-" or working_tree.is_published:
        raise bad_argument("Snapshots, URLs and standard input have no git revisions. Pass a file, a folder or a site.")
    repository = Repository.containing(path)
    old, new = repository.parse_range(revisions)
    # Only a trusted site can read files outside its own folder, so only that needs the whole repository.
    project = next((root.site.root for root in working_tree.roots), repository.top)
    if not is_inside(project, repository.top) or opener.reading.trust:
        project = repository.top
    with TemporaryDirectory(prefix="mdsel-") as scratch:

        def open_revision(revision: str, name: str) -> DiffSide:
            """Check a revision out into the temporary folder `name`, and open it."""
            folder = os.path.join(os.path.realpath(scratch), name)

            def checked_out(file: str) -> str:
                """Return the path in the checkout that corresponds to a path in the working tree."""
                return os.path.normpath(os.path.join(folder, relative_path(os.path.realpath(file), repository.top)))

            os.makedirs(checked_out(project))
            repository.check_out(revision, relative_path(os.path.realpath(project), repository.top), folder)
            reading = opener.reading
            if isinstance(reading.config, str) and os.path.exists(checked_out(reading.config)):
                reading = reading._replace(config=checked_out(reading.config))
            return DiffSide(Opener(reading, use_cache=False).open([checked_out(path)]), folder, revision)

        yield open_revision(old, "old"), (open_revision(new, "new") if new else DiffSide(working_tree))
