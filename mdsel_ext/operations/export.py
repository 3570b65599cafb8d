"""The `export` operation."""

from mdsel_ext.operations.reply import Reply
from mdsel_ext.publish.export import export
from mdsel_ext.sources.protocol import PageSource


def run(source: PageSource, *, out: str) -> Reply:
    """Write a snapshot, `llms.txt` and each page's Markdown to the folder `out`, without building the site."""
    published = export(source, out)
    reply = Reply({"files": published.files}, lambda: "\n".join(published.files))
    reply.done, reply.warnings = published.namespaces, published.warnings
    return reply
