"""The `rename` operation."""

from mdsel_ext.editing.refactor.rename import rename
from mdsel_ext.operations.changing import run_change
from mdsel_ext.operations.reply import Reply
from mdsel_ext.sources.protocol import PageSource


def run(source: PageSource, *, target: str, title: str, dry_run: bool, keep_urls: bool) -> Reply:
    """Give the heading that `target` selects a new title, and update the references to it."""
    return run_change(
        lambda: rename(source, target, title, dry_run, keep_urls), "selector", "pin", "unmended", "lost_urls"
    )
