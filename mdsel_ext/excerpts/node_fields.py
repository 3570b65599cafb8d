"""The fields that `mdsel select` reports beside a node's content, such as its lines, title and language."""

import re
from typing import Any

from mdsel_ext.excerpts.citation import citation
from mdsel_ext.model.block import Block, Part
from mdsel_ext.model.page import Page

# `.class`, `#id`, `name` or `name=value`. The groups are the sign, the name, and three ways to quote the value.
_ATTRIBUTE = re.compile(r"""([.#]?)([^\s{}="']+)(?:=(?:"([^"]*)"|'([^']*)'|([^\s}]*)))?""")


def fields_of(page: Page, block: Block) -> dict[str, Any]:
    """Return a node's file, lines, URL and word count, and whichever of the type-specific fields it has."""
    fields = {
        **citation(page, block),
        "url": url_of(page, block),
        "title": block.title if block.parent else page.listed_title,
        "lang": block.lang,
        "kind": block.kind,
        "rows": block.rows,
        "code": code_of(page, block),
        "attributes": attributes_of(page, block),
    }
    return {name: value for name, value in fields.items() if value is not None}


def url_of(page: Page, block: Block) -> str | None:
    """Return a link's or an image's destination, or any other node's URL on its site."""
    return block.content.url if isinstance(block, Part) and block.content.url is not None else page.url_of(block)


def code_of(page: Page, block: Block) -> str | None:
    """Return the code inside a code block, or None for other nodes."""
    return page.text_of(block) if block.type == "block:code" else None


def attributes_of(page: Page, block: Block) -> dict[str, str] | None:
    """Return the attributes on a code block's opening fence, or None if the node has no fence.

    The language is left out. `.name` adds to `class`, `#name` sets `id`, and a bare name has an empty value.
    """
    if not (block.fenced and block.placed):
        return None
    attributes: dict[str, str] = {}
    after_fence = re.split(r"[`~]{3,}", page.source.lines[block.first], maxsplit=1)[-1]
    found = [(sign, name, "".join(values)) for sign, name, *values in _ATTRIBUTE.findall(after_fence)]
    language_at = next((at for at, (sign, name, _) in enumerate(found) if sign != "#" and name == block.lang), None)
    if language_at is not None:
        del found[language_at]
    for sign, name, value in found:
        if sign == ".":
            attributes["class"] = f"{attributes.get('class', '')} {name}".lstrip()
        elif sign == "#":
            attributes["id"] = name
        else:
            attributes[name] = value
    return attributes
