"""The `index` operation, and the shorter list of pages that the MCP server returns."""

from collections.abc import Callable, Iterator
from typing import Any

from mdsel_ext import limits
from mdsel_ext.excerpts.index import SiteIndex
from mdsel_ext.model.page import Page
from mdsel_ext.notices.pages import GitHubNotice
from mdsel_ext.operations.build_only import BuildOnlyLines
from mdsel_ext.operations.reply import Reply
from mdsel_ext.selectors.lookup import Pages
from mdsel_ext.sources.filtered import Patterns, filter_pages
from mdsel_ext.sources.protocol import PageSource
from mdsel_ext.text.words import plural


def run(
    source: PageSource, *, max_words: int | None = None, include: Patterns = None, exclude: Patterns = None
) -> Reply:
    """List the pages that match the patterns, with their headings."""
    return outline_pages(filter_pages(source, include, exclude), max_words)


def outline_pages(pages: Pages, max_words: int | None = None) -> Reply:
    """Return a reply that lists each page with its headings and block counts."""
    index, build_only, notice = SiteIndex(limits.max_words(max_words)), BuildOnlyLines(), GitHubNotice()
    for page in pages.stream():
        index.add(page, page.provenance.file_path)
        build_only.add(page, page.blocks[0])
        notice.add(page)
    reply = Reply(
        index.data(), lambda: "\n\n".join("\n".join(_outline_lines(document)) for document in index.documents)
    )
    reply.done = [document["namespace"] for document in index.documents]
    reply.warnings = [*build_only.warnings(), *notice.warnings()]
    return reply


def list_pages(pages: Pages, site_of: Callable[[Page], str | None]) -> Reply:
    """Return a text-only reply with one line for each page: its selector, title and word count.

    `site_of` returns the site name for a page's line, or None.
    """
    reply = Reply(None, lambda: "\n".join(reply.done))
    for page in pages.stream():
        document, site = page.blocks[0], site_of(page)
        line = f"{page.selector_of(document)}  {page.listed_title or ''}  ({plural(document.word_count, 'word')})"
        reply.done.append(f"{line}  [{site}]" if site else line)
    return reply


def _outline_lines(document: dict[str, Any]) -> Iterator[str]:
    """Yield the text form of one page of the index: a summary line, then its indented headings."""
    counts = ", ".join(f"{name.replace('_', ' ')}: {count}" for name, count in document["blocks"].items() if count)
    details = "; ".join(filter(None, (document["file_path"], counts)))
    yield f"{document['namespace']}  ({details})"
    if root := document.get("root"):
        yield f"  (before the first heading)  {root['selector']}  ({plural(root['word_count'], 'word')})"
    top_depth = min((heading["depth"] for heading in document["headings"]), default=1)
    for heading in document["headings"]:
        indent = "  " * (heading["depth"] - top_depth + 1)  # Even the top headings are indented under the summary.
        words = plural(heading["section_word_count"], "word")
        yield f"{indent}{heading['content_preview']}  {heading['selector']}  ({words})"
