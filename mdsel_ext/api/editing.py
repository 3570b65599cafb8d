"""The public functions that change files."""

from collections.abc import Iterable
from os import fspath
from typing import Unpack

from mdsel_ext.api.functions import load
from mdsel_ext.api.types import LoadOptions, StrPath
from mdsel_ext.editing import mv as moving
from mdsel_ext.editing.blocks import edit as editing
from mdsel_ext.editing.blocks.action import action_from
from mdsel_ext.editing.outcome import Outcome
from mdsel_ext.editing.refactor import rename as renaming
from mdsel_ext.selectors.syntax import Selector


def edit(
    selector: str | Selector,
    *paths: StrPath | Iterable[StrPath],
    replace: str | None = None,
    before: str | None = None,
    after: str | None = None,
    append: str | None = None,
    delete: bool = False,
    old: str | None = None,
    new: str | None = None,
    all: bool = False,
    dry_run: bool = False,
    **options: Unpack[LoadOptions],
) -> Outcome:
    """Change a section, block, row or cell, or some text in it, as `mdsel edit` does.

    Pass either `old` and `new`, or exactly one of `replace`, `before`, `after`, `append` and `delete`. Write the
    Markdown without the indentation and markers of the node's containers, which are added for you.

    Args:
        selector: A selector that matches exactly one node or, with `old`, any number. Add `?pin=` to refuse the edit if
            the node has changed.
        *paths: The paths to open, as for `load`.
        replace: Markdown to put in the node's place.
        before: Markdown to insert before the node, in the same container.
        after: Markdown to insert after the node, in the same container.
        append: Markdown to add as the node's last child or row.
        delete: Remove the node. A cell is emptied instead.
        old: Literal text that occurs exactly once in the Markdown of the matches.
        new: The text to put in place of `old`. It may be empty.
        all: Replace every occurrence of `old`, in every match. Either all the files are written or none.
        dry_run: Return the outcome without writing any file.
        **options: The keyword arguments of `load`: `config`, `trust`, `cache`, `words`, `host` and `github`.

    Returns:
        An `Outcome` with the changed files, a unified patch, and the new node's selector and pin. Its `unmended` and
        its `warnings` both list the links that the edit breaks.

    Raises:
        SelectorNotFound: Nothing matches, `old` does not occur, or the pin is stale.
        MdselError: Several nodes match, the node cannot be edited, the new text is a truncated excerpt, the edit would
            change other content, or a file cannot be written.
    """
    action = action_from(delete, all, old, new, replace=replace, before=before, after=after, append=append)
    return editing.edit(load(*paths, **options)._pages, selector, action, dry_run)


def rename(
    selector: str | Selector,
    title: str,
    *paths: StrPath | Iterable[StrPath],
    dry_run: bool = False,
    keep_urls: bool = False,
    **options: Unpack[LoadOptions],
) -> Outcome:
    """Change a section's title and update the links and embeds that lead to it, as `mdsel rename` does.

    Args:
        selector: A selector that matches exactly one section.
        title: The new title, as Markdown.
        *paths: The paths to open, as for `load`. If they are part of a site, all of the site's pages are updated.
        dry_run: Return the outcome without writing any file.
        keep_urls: Keep the old URLs working, with anchors and redirects.
        **options: The keyword arguments of `load`: `config`, `trust`, `cache`, `words`, `host` and `github`.

    Returns:
        An `Outcome` with the changed files, a unified patch, and the section's new selector and pin. Its `unmended`
        lists the references that could not be updated, and its `lost_urls` the URLs that no longer work.

    Raises:
        SelectorNotFound: Nothing matches, or the pin is stale.
        MdselError: The selector does not match exactly one section, the heading cannot be edited, or a file cannot be
            written.
    """
    return renaming.rename(load(*paths, **options)._pages, selector, title, dry_run, keep_urls)


def mv(
    old: StrPath,
    new: StrPath,
    path: StrPath = ".",
    *,
    before: bool = False,
    after: bool = False,
    dry_run: bool = False,
    keep_urls: bool = False,
    **options: Unpack[LoadOptions],
) -> Outcome:
    """Move a file, a folder or a section, or merge two pages, and update the references, as `mdsel mv` does.

    Links, embeds, snippets and paths in the config, such as the navigation, are all updated.

    Args:
        old: The file or folder to move, relative to the docs folder, or the selector of a section.
        new: Its new path, relative to the docs folder. If this is a folder or ends in "/", a file is moved into it. A
            section may also go into an existing page. A section or a page may go into the section that this selects.
        path: The site or folder to open, as for `load`.
        before: Put the text before the section `new`, at the same level.
        after: Put the text after the section `new`, at the same level.
        dry_run: Return the outcome without writing any file.
        keep_urls: Keep the old URLs working, with anchors and redirects.
        **options: The keyword arguments of `load`: `config`, `trust`, `cache`, `words`, `host` and `github`.

    Returns:
        An `Outcome` with the changed files and a unified patch. Its `unmended` lists the references that could not be
        updated, and its `lost_urls` the URLs that no longer work. If text was moved, it has that section's new selector
        and pin.

    Raises:
        SelectorNotFound: A selector matches nothing, or its pin is stale.
        MdselError: `old` does not exist, `new` or its URL is already in use, the move would damage the site, or a file
            cannot be written.
    """
    pages = load(path, **options)._pages
    return moving.mv(pages, fspath(old), fspath(new), before=before, after=after, keep_urls=keep_urls, dry_run=dry_run)
