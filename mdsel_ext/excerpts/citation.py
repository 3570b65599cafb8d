"""Where a node is, for people who are to open or to cite it."""

from collections.abc import Mapping
from typing import Any

from mdsel_ext.model.block import Block
from mdsel_ext.model.page import Page
from mdsel_ext.text.words import plural


def citation(page: Page, block: Block) -> dict[str, Any]:
    known = {"file": page.provenance.file_path, "url": page.url_of(block)}
    return {
        "lines": list(block.lines),
        **{name: value for name, value in known.items() if value},
        "word_count": block.word_count,
    }


def citation_as_text(cited: Mapping[str, Any]) -> str:
    first, last = cited["lines"]
    site = f"[{cited['site']}] " if "site" in cited else ""
    place = f"{site}{cited.get('file', '')}:{first}" + (f"-{last}" if last > first else "")
    return "  ".join(filter(None, (place, plural(cited["word_count"], "word"), cited.get("url"))))
