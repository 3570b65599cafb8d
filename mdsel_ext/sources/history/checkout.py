"""A temporary copy of a revision that has only the content which a site turns out to need.

Any page can include any file, so what is needed is known only after parsing. Every file therefore starts as an empty
"placeholder", and a submodule as an empty folder. The site is read, the placeholders that it used are filled, and that
repeats until it uses none.
"""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice

from mdsel_ext.dependencies import CONTENT, FILE
from mdsel_ext.files import unwritable
from mdsel_ext.site.config import EXTENSION_NAMES, SiteConfig
from mdsel_ext.sources.cache import Cache
from mdsel_ext.sources.files.options import ReadOptions
from mdsel_ext.sources.files.source import FileSource
from mdsel_ext.sources.history.gaps import ContentGap, may_be_folder, uses_of
from mdsel_ext.sources.history.submodules import submodule_tree
from mdsel_ext.sources.history.tree import SUBMODULE, SYMLINK, CommitTree, TreeItem

_NO_BLOB = (
    "git does not have this file's content (the blob {}), and could not fetch it. "
    "In a partial clone, check that the remote can be reached. Otherwise, use a complete clone."
)
_NO_COMMIT = (
    "this submodule is recorded at the commit {}, which is not available, so its files were not compared. "
    "Run `git submodule update --init --recursive`, and then `git fetch` in the submodule."
)
_UNWATCHED_READS = (
    "Git does not have all files of a revision. If an extension reads one of them through another program, "
    "it sees an empty file. To rule that out, use a complete clone."
)


class Checkout:
    """The files under one folder of a commit, at the same relative paths under `into`, which must be a real path.

    With `is_eager`, everything that git has locally is written at once. That is for a site whose own code runs, because
    code can read files in ways that cannot be watched.
    """

    def __init__(self, tree: CommitTree, folder: str, into: str, is_eager: bool) -> None:
        self.gaps: dict[str, ContentGap] = {}  # The placeholders that could not be filled, by path.
        self._is_eager = is_eager
        self._tops: dict[CommitTree, str] = {}  # The folder of the commit, and that of each submodule's commit.
        self._placeholders: dict[str, tuple[CommitTree, TreeItem]] = {}
        self._add(tree, folder, into)

    def has(self, path: str) -> bool:
        """Return whether the commit has a file at a path in the checkout, which may be inside a submodule."""
        while self._fill_used([f"{FILE}:{path}"]):
            pass
        return os.path.exists(path)

    def open(self, path: str, reading: ReadOptions) -> FileSource:
        """Fill the placeholders that the pages at a path in the checkout need, and return a new source for them."""
        cache = Cache(None)  # With this, a page is parsed again only if a file that it uses has been filled.
        while any(map(self._fill_used, _inputs_by_stage(FileSource([path], cache, reading)))):
            pass
        source = FileSource([path], cache, reading)
        if self._is_eager and self._placeholders and any(_has_unknown_extension(root.site) for root in source.roots):
            source.path_warnings.append(_UNWATCHED_READS)
        return source

    def _add(self, tree: CommitTree, folder: str, into: str) -> None:
        """Make a placeholder for each item under a folder of a commit, and fill those that cannot wait."""
        self._tops[tree] = into
        items = {os.path.normpath(os.path.join(into, item.path)): item for item in tree.items(folder)}
        for path, item in items.items():
            is_folder = item.mode == SUBMODULE or (item.mode == SYMLINK and may_be_folder(os.path.basename(path)))
            try:
                os.makedirs(path if is_folder else os.path.dirname(path), exist_ok=True)
                if not is_folder:
                    with suppress(FileExistsError):  # The file system may ignore the case of names.
                        open(path, "x").close()
            except OSError as error:
                raise unwritable(error, path) from None
            self._placeholders[path] = tree, item
        # Symlinks decide where the other paths lead.
        urgent = (path for path, item in items.items() if self._is_eager or item.mode == SYMLINK)
        self._fill([path for path in urgent if items[path].hash not in tree.missing])

    def _fill_used(self, inputs: Iterable[str]) -> bool:
        """Fill the placeholders that these inputs lead to. Return whether there were any."""
        folders = {path for path, (_, item) in self._placeholders.items() if item.mode in (SUBMODULE, SYMLINK)}
        used = {use.gap for use in uses_of(inputs, self._placeholders, folders)}
        self._fill(sorted(used))
        return bool(used)

    def _fill(self, paths: list[str]) -> None:
        """Give placeholders their content, or record them as gaps."""
        blobs: dict[CommitTree, dict[str, TreeItem]] = defaultdict(dict)
        for path in paths:
            tree, item = self._placeholders.pop(path)
            if item.mode != SUBMODULE:
                blobs[tree][path] = item
            # Nothing may be written through a symlink, which could lead out of the checkout.
            elif os.path.realpath(path) == path and (inner := submodule_tree(tree, item)):
                self._add(inner, ".", path)
            else:
                self.gaps[path] = ContentGap(_NO_COMMIT.format(item.hash[:12]), is_folder=True, commit=item.hash)
        for tree, items in blobs.items():
            tree.fetch(items.values())
            for path, item in items.items():
                if item.hash in tree.missing:
                    self.gaps[path] = ContentGap(_NO_BLOB.format(item.hash[:12]), is_folder=item.mode == SYMLINK)
            tree.write({item for item in items.values() if item.hash not in tree.missing}, self._tops[tree])


def _has_unknown_extension(site: SiteConfig) -> bool:
    from mdsel_ext.site.extensions import KNOWN_PACKAGES, module_of  # This imports Python-Markdown.

    names = (name for name in site.extensions or () if name not in EXTENSION_NAMES)
    return not all(module_of(name).startswith(KNOWN_PACKAGES) for name in names)


def _inputs_by_stage(source: FileSource) -> Iterator[list[str]]:
    """Read a source in stages, and yield its inputs after each. The caller can stop when a stage was misled."""
    yield source.inputs()
    entries = source.entries().values()
    yield source.inputs()
    yield [f"{CONTENT}:{entry.path}" for entry in entries]
    # The first page goes alone, to find the files that are appended to every page before all of them are parsed.
    for batch in (islice(entries, 1), entries):
        list(source.revisions(batch))
        yield source.inputs()
