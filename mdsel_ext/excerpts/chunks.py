"""A page as chunks for retrieval: each section's own lines, cut between blocks."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

from mdsel_ext.excerpts.cutter import Cut
from mdsel_ext.excerpts.markdown_pieces import MarkdownPieces
from mdsel_ext.excerpts.word_pages import fits
from mdsel_ext.model.block import Block
from mdsel_ext.model.page import Page
from mdsel_ext.selectors.pins import pin_of
from mdsel_ext.text.hashing import digest
from mdsel_ext.text.words import count_tokens, count_words


def chunks(page: Page, max_words: int) -> Iterator[dict[str, Any]]:
    url = _url(page)
    seen: Counter[str] = Counter()
    waiting = _sections(page, page.blocks[0])
    while waiting:
        section = waiting.pop()
        subsections = _sections(page, section)
        waiting += subsections
        stop = subsections[-1].first if subsections else section.last + 1
        lines = list(page.source.lines[section.first : stop])
        while lines and not lines[-1].strip():
            lines.pop()
        text = "\n".join(lines)
        cuts = [Cut(0, len(text), "", "")] if text else []
        if not fits(text, max_words, page.words):
            cuts = MarkdownPieces(page, section, lines).cut(max_words)
        index, counted = section.first, 0
        for cut in cuts:
            first = index + text.count("\n", counted, cut.start)
            index, counted = first + text.count("\n", cut.start, cut.end), cut.end
            content = cut.content(text)
            # The id depends on the chunk alone, so no edit elsewhere can change it.
            identity = digest(f"{page.namespace}\n{content}")
            seen[identity] += 1
            yield {
                "id": identity if seen[identity] == 1 else digest(f"{identity}{seen[identity]}"),
                "selector": page.selector_of(section),
                "pin": pin_of(page, section),
                "breadcrumb": section.breadcrumb(),
                **({"url": f"{url}#{quote(section.id)}" if section.id else url} if url else {}),
                "lines": [page.source.origins[first], page.source.origins[index]],
                "word_count": count_words(content, page.words),
                "tokens": count_tokens(content),
                "content": content,
            }


def _sections(page: Page, parent: Block) -> list[Block]:
    """Last first. A heading inside a tab or a list stays with its container."""
    sections = [child for child in page.children(parent) if child.is_section or child.type == "root"]
    return [section for section in reversed(sections) if section.placed]


def _url(page: Page) -> str | None:
    layout = page.provenance.layout
    is_known = layout and layout.site_url and layout.is_built(page.file)
    return layout.address(layout.url_of(page.file), "") if layout and is_known else None
