"""The public functions that change files. Their `options` are those of `load`."""

from collections.abc import Iterable
from os import fspath
from typing import Unpack

from mdsel_ext.api.functions import load
from mdsel_ext.api.types import LoadOptions, StrPath
from mdsel_ext.editing.blocks import edit as editing
from mdsel_ext.editing.outcome import Outcome
from mdsel_ext.editing.refactor import rename as renaming
from mdsel_ext.editing.refactor.move import move
from mdsel_ext.selectors.syntax import Selector


def edit(
    selector: str | Selector,
    *paths: StrPath | Iterable[StrPath],
    replace: str | None = None,
    before: str | None = None,
    after: str | None = None,
    append: str | None = None,
    delete: bool = False,
    dry_run: bool = False,
    **options: Unpack[LoadOptions],
) -> Outcome:
    """Change the one node that the selector matches, in one of five ways."""
    action = editing.Action.one_of(delete, replace=replace, before=before, after=after, append=append)
    return editing.edit(load(*paths, **options)._pages, selector, action, dry_run)


def rename(
    selector: str | Selector,
    title: str,
    *paths: StrPath | Iterable[StrPath],
    dry_run: bool = False,
    **options: Unpack[LoadOptions],
) -> Outcome:
    """Give a section a new title, and mend the links and embeds that lead to it."""
    return renaming.rename(load(*paths, **options)._pages, selector, title, dry_run)


def mv(
    old: StrPath, new: StrPath, path: StrPath = ".", *, dry_run: bool = False, **options: Unpack[LoadOptions]
) -> Outcome:
    """Move a file or a folder within the docs folder, and mend links, embeds and the navigation."""
    return move(load(path, **options)._pages, fspath(old), fspath(new), dry_run)
