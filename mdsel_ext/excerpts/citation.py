"""A node's file, lines and URL, for readers who want to open or cite it."""

from collections.abc import Mapping
from typing import Any, NotRequired, TypedDict

from mdsel_ext.model.block import Block
from mdsel_ext.model.page import Page
from mdsel_ext.text.words import plural


class Citation(TypedDict):
    """The location and size of a node."""

    lines: list[int]  # its first and last lines in the file, from 1
    file: NotRequired[str]
    url: NotRequired[str]
    word_count: int
    site: NotRequired[str]  # the name of its source, if that has one


def citation(page: Page, block: Block) -> Citation:
    """Return a node's citation, leaving out the file and the URL if they are unknown."""
    file, url = page.provenance.file_path or "", page.url_of(block) or ""
    cited = Citation(lines=list(block.lines), file=file, url=url, word_count=block.word_count)
    if not file:
        del cited["file"]
    if not url:
        del cited["url"]
    if page.provenance.site:
        cited["site"] = page.provenance.site
    return cited


def citation_as_text(cited: Mapping[str, Any]) -> str:
    """Format a citation on one line, such as `docs/a.md:3-9  42 words  https://example.org/a/`.

    If `cited` also has a `site`, the line starts with that name in brackets.
    """
    first, last = cited["lines"]
    site = f"[{cited['site']}] " if "site" in cited else ""
    place = f"{site}{cited.get('file', '')}:{first}" + (f"-{last}" if last > first else "")
    return "  ".join(filter(None, (place, plural(cited["word_count"], "word"), cited.get("url"))))
