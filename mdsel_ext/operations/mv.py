"""`mv`: a file or a folder at a new path, and all that leads to it or from it."""

from mdsel_ext.editing.refactor.move import move
from mdsel_ext.operations.changing import run_change
from mdsel_ext.operations.reply import Reply
from mdsel_ext.sources.protocol import PageSource


def run(source: PageSource, *, old: str, new: str, dry_run: bool) -> Reply:
    return run_change(lambda: move(source, old, new, dry_run), "unmended")
