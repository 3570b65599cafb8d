"""`diff`: the nodes that were added, removed, changed or moved."""

from mdsel_ext.changes.diff import as_data, compare
from mdsel_ext.changes.word_diff import word_diff
from mdsel_ext.operations.reply import Reply
from mdsel_ext.sources.protocol import PageSource


def run(old: PageSource, new: PageSource) -> Reply:
    changes = compare(old, new)
    reply = Reply(as_data(changes), lambda: word_diff(changes))
    if old.errors or new.errors:
        reply.done = sorted({*old.readable(), *new.readable()} - old.unreadable() - new.unreadable())
        if not changes:
            reply.text = lambda: "No differences in the pages that could be read."
    return reply
