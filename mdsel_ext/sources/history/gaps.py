"""The content that one version of a site lacks, and what depends on that content.

An "input" is a file or a folder that a source has looked at, in the form that `dependencies.py` describes.
"""

import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from mdsel_ext.dependencies import CONTENT, FOLDER, VARIABLE
from mdsel_ext.errors import MdselError
from mdsel_ext.sources.files.source import FileSource
from mdsel_ext.text.urls import is_image


class ContentGap(NamedTuple):
    """A file that git does not have, or a submodule that is not available."""

    problem: str  # A message that is worded to follow the path.
    is_folder: bool  # Whether other paths may be hidden under it.
    commit: str | None = None  # The commit that is recorded for a submodule.


class GapUse(NamedTuple):
    """An input that leads to a gap."""

    gap: str  # The real path of the gap.
    kind: str  # The kind of the input.
    path: str  # The path that was looked at, which may go through symlinks.


def uses_of(inputs: Iterable[str], files: Collection[str], folders: Collection[str]) -> Iterator[GapUse]:
    """Yield each input that reads one of `files`, or that looks at or into one of `folders`. Both have real paths."""
    for kind, path in _paths_of(inputs) if files or folders else ():
        if kind != CONTENT and not folders:
            continue
        # Snippets resolve `..` before symlinks, and the file system resolves it after them.
        for real in {os.path.realpath(form) for form in {path, os.path.abspath(path)}}:
            if kind == CONTENT and real in files:
                yield GapUse(real, kind, path)
            while folders and real != os.path.dirname(real):
                if real in folders:
                    yield GapUse(real, kind, path)
                real = os.path.dirname(real)


def uses_of_gaps(inputs: Iterable[str], gaps: Mapping[str, ContentGap]) -> list[GapUse]:
    """Return the inputs that lead to one of these gaps, which are given by their real paths."""
    return list(uses_of(inputs, gaps, {path for path, gap in gaps.items() if gap.is_folder}))


def _paths_of(inputs: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Yield the kind and the path of each input, and of each broken symlink that may stand for a folder of pages."""
    for kind, _, path in (key.partition(":") for key in inputs):
        if kind == VARIABLE or "\0" in path:
            continue
        yield kind, path
        if kind == FOLDER:
            with suppress(OSError):
                for item in list(os.scandir(path)):
                    if item.is_symlink() and may_be_folder(item.name) and not os.path.exists(item.path):
                        yield FOLDER, item.path


def may_be_folder(name: str) -> bool:
    """Return whether a symlink with this name could lead to a folder of pages."""
    return not (name.startswith(".") or is_image(name))


def pages_that_need(gaps: Mapping[str, ContentGap], source: FileSource) -> Iterator[str]:
    """Yield the namespace of each page that is in a gap, or that includes something from one.

    A source does not keep the inputs of each page, so this parses the pages again.
    """
    from mdsel_ext.sources.files.parsers import SiteParsers

    parsers = SiteParsers(source.reading.trust, source.reading.words)
    for entry in source.entries().values():
        with suppress(MdselError):  # The source already counts such a page as unreadable.
            _, dependencies = parsers.of(entry.site).parse(entry)
            if uses_of_gaps(dependencies.inputs, gaps):
                yield entry.namespace
