"""The `mv` operation."""

from functools import partial

from mdsel_ext.editing.mv import mv
from mdsel_ext.operations.changing import run_change
from mdsel_ext.operations.reply import Reply
from mdsel_ext.sources.protocol import PageSource


def run(source: PageSource, *, old: str, new: str, before: bool, after: bool, dry_run: bool, keep_urls: bool) -> Reply:
    """Move a file, a folder or a section, or merge two pages, and update the references to it and from it."""
    change = partial(mv, source, old, new, before=before, after=after, keep_urls=keep_urls, dry_run=dry_run)
    return run_change(change, "selector", "pin", "unmended", "lost_urls")
