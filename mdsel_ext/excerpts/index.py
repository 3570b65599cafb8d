"""The index of a site: each page's root (the content before its first heading), headings and block counts."""

from typing import Any

from mdsel_ext.excerpts.word_pages import fits
from mdsel_ext.model.block import BLOCK_TYPES, Block, heading_level
from mdsel_ext.model.page import Page
from mdsel_ext.text.words import count_words, preview

# The key under which each block type is counted, such as `paragraphs` or `code_blocks`.
_COUNT_NAMES = {
    type: f"{type}_blocks" if type in ("code", "math", "html", "other") else f"{type}s" for type in BLOCK_TYPES
}


class SiteIndex:
    """The `data` of `mdsel index`, built one page at a time. Content over `max_words` is flagged as `truncated`."""

    def __init__(self, max_words: int) -> None:
        self.documents: list[dict[str, Any]] = []
        self._max_words = max_words

    def data(self) -> dict[str, Any]:
        """Return the entries of all the pages added so far, with their totals."""
        nodes = sum(len(doc["headings"]) + sum(doc["blocks"].values()) + int("root" in doc) for doc in self.documents)
        totals = {"total_documents": len(self.documents), "total_nodes": nodes, "total_selectors": nodes}
        return {"documents": self.documents, "summary": totals}

    def add(self, page: Page, file_path: str | None) -> dict[str, Any]:
        """Add a page to the index and return its entry."""
        document: dict[str, Any] = {"namespace": page.namespace, "file_path": file_path}
        optional = {"title": page.listed_title, "url": page.url, "word_count": page.blocks[0].word_count}
        optional["site"] = page.provenance.site or None
        document.update({name: value for name, value in optional.items() if value is not None})
        if "root" in page.numbers:
            root = page.blocks[1]
            document["root"] = self._entry(page, root, page.text_of(root), self._is_truncated(page, root))
        document["headings"] = [self._heading(page, heading) for heading in page.blocks_of("heading")]
        document["blocks"] = {name: len(page.numbers.get(f"block:{type}", ())) for type, name in _COUNT_NAMES.items()}
        self.documents.append(document)
        return document

    def _is_truncated(self, page: Page, block: Block) -> bool:
        """Return whether the block's Markdown is so long that its excerpt would be truncated."""
        return not fits(page.markdown_of(block), self._max_words, page.words)

    @staticmethod
    def _entry(page: Page, block: Block, text: str, truncated: bool) -> dict[str, Any]:
        """Return the fields that roots and headings share. `text` is what to preview and count."""
        return {
            "selector": page.selector_of(block),
            "type": block.type,
            "content_preview": preview(text),
            "truncated": truncated,
            "children_count": sum(1 for _ in page.children(block)),
            "word_count": count_words(text, page.words),
        }

    def _heading(self, page: Page, block: Block) -> dict[str, Any]:
        """Return a heading's entry. The `section_` fields describe its whole section."""
        title = block.title or ""
        return {
            **self._entry(page, block, title, not fits(title, self._max_words, page.words)),
            "ordinal": page.ordinal_of(block),
            "lines": list(block.lines),
            "depth": heading_level(block.type),
            "text": title,
            "section_word_count": block.word_count,
            "section_truncated": self._is_truncated(page, block),
        }
