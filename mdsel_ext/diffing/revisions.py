"""The two sides of `diff --git`, each with its own config and snippets."""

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
    source: PageSource
    folder: str = ""  # where a revision was checked out
    revision: str = ""

    def problems(self) -> tuple[list[MdselError], list[str]]:
        """They name a revision's files as git would."""

        def named(text: str) -> str:
            return text.replace(self.folder + os.sep, f"{self.revision}:") if self.folder else text

        for error in self.source.errors:
            error.message, error.file = named(error.message), error.file and named(error.file)
        return self.source.errors, list(map(named, self.source.warnings))


@contextmanager
def sides_in_git(opener: Opener, revisions: str, path: str) -> Iterator[tuple[DiffSide, DiffSide]]:
    present = opener.open([path])
    if path == "-" or present.is_published:
        raise bad_argument("--git compares sources, so its PATH is a file, a folder or a site.")
    repository = Repository(path)
    old, new = repository.ends_of(revisions)
    # Only with trust can a site reach outside its own folder.
    project = next((root.site.root for root in present.roots), repository.top)
    project = project if is_inside(project, repository.top) and not opener.reading.trust else repository.top
    with TemporaryDirectory(prefix="mdsel-") as scratch:

        def side(revision: str, name: str) -> DiffSide:
            folder = os.path.join(os.path.realpath(scratch), name)

            def there(own: str) -> str:
                return os.path.normpath(os.path.join(folder, relative_path(os.path.realpath(own), repository.top)))

            os.makedirs(there(project))
            repository.check_out(revision, relative_path(os.path.realpath(project), repository.top), folder)
            reading = opener.reading
            if isinstance(reading.config, str) and os.path.exists(there(reading.config)):
                reading = reading._replace(config=there(reading.config))
            return DiffSide(Opener(reading, use_cache=False).open([there(path)]), folder, revision)

        yield side(old, "old"), side(new, "new") if new else DiffSide(present)
