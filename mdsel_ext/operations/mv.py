"""The `mv` operation."""

from mdsel_ext.editing.refactor.move import move
from mdsel_ext.operations.changing import run_change
from mdsel_ext.operations.reply import Reply
from mdsel_ext.sources.protocol import PageSource


def run(source: PageSource, *, old: str, new: str, dry_run: bool, keep_urls: bool) -> Reply:
    """Move a file or folder, and update the references to it and from it."""
    return run_change(lambda: move(source, old, new, dry_run, keep_urls), "unmended", "lost_urls")
