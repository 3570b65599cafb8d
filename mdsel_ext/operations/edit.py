"""The `edit` operation."""

from mdsel_ext.editing.blocks.action import action_from
from mdsel_ext.editing.blocks.edit import edit
from mdsel_ext.files import decode
from mdsel_ext.operations.changing import run_change
from mdsel_ext.operations.reply import Reply
from mdsel_ext.sources.files.discovery import read_pipe
from mdsel_ext.sources.protocol import PageSource


def run(
    source: PageSource,
    *,
    target: str,
    delete: bool,
    all: bool,
    old: str | None,
    new: str | None,
    dry_run: bool,
    **texts: str | None,
) -> Reply:
    """Replace, delete or add to the node that `target` selects, or replace the text `old` in its matches.

    `texts` holds the arguments `replace`, `before`, `after` and `append`. For those, a value of `-` is read from
    standard input.
    """
    texts = {name: decode(read_pipe("-"), "standard input") if text == "-" else text for name, text in texts.items()}
    action = action_from(delete, all, old, new, **texts)
    return run_change(lambda: edit(source, target, action, dry_run), "selector", "pin", "unmended")
