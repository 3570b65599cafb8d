"""The `chunks` operation."""

from collections.abc import Iterator

from mdsel_ext.excerpts.chunks import Chunk, ChunkSize, chunks
from mdsel_ext.notices.pages import GitHubNotice
from mdsel_ext.operations.build_only import BuildOnlyLines
from mdsel_ext.operations.reply import Reply
from mdsel_ext.sources.filtered import Patterns, filter_pages
from mdsel_ext.sources.protocol import PageSource


def run(
    source: PageSource,
    *,
    max_words: int | None = None,
    max_tokens: int | None = None,
    min_tokens: int | None = None,
    portable: bool = False,
    include: Patterns = None,
    exclude: Patterns = None,
) -> Reply:
    """Split pages into chunks. Pages are read one at a time, as the caller iterates over the reply's `records`."""
    size = ChunkSize.checked(max_words, max_tokens, min_tokens)
    pages = filter_pages(source, include, exclude)
    reply = Reply()

    def records() -> Iterator[Chunk]:
        build_only, notice = BuildOnlyLines(), GitHubNotice()
        for page in pages.stream():
            yield from chunks(page, size, portable)
            reply.done.append(page.namespace)
            build_only.add(page, page.blocks[0])
            notice.add(page)
        reply.warnings += [*build_only.warnings(), *notice.warnings()]

    reply.records = records()
    return reply
