"""`chunks`: the pages cut up for retrieval, given out as they are made."""

from collections.abc import Iterator
from typing import Any

from mdsel_ext import limits
from mdsel_ext.excerpts.chunks import chunks
from mdsel_ext.operations.reply import Reply
from mdsel_ext.operations.unbuilt import Unbuilt
from mdsel_ext.selectors.lookup import Pages


def run(pages: Pages, *, max_words: int | None = None) -> Reply:
    size, reply = limits.max_words(max_words), Reply()

    def lines() -> Iterator[dict[str, Any]]:
        unbuilt = Unbuilt()
        for page in pages.stream():
            yield from chunks(page, size)
            reply.done.append(page.namespace)
            unbuilt.note(page, page.blocks[0])
        reply.warnings += unbuilt.warnings()

    reply.lines = lines()
    return reply
