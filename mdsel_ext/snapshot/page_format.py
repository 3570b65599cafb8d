"""The JSON form of a page in a snapshot, which this module calls a stored page.

Users keep snapshots, so fields are stored by name, and no field may ever change its meaning.
"""

from collections.abc import Mapping
from itertools import compress
from operator import ne
from typing import Any

from mdsel_ext.model.block import ALIAS, STORED_DEFAULTS, STORED_FIELDS, Block, link_blocks
from mdsel_ext.model.page import Definition, Page, Provenance
from mdsel_ext.model.source import Embed, Source
from mdsel_ext.snapshot.rendering import StoredRendering
from mdsel_ext.text.words import MODES

# A shape describes a JSON value. A type means a value of exactly that type, `[shape]` means a list of any length,
# and a tuple of shapes means a list with one item for each.
_BLOCK_SHAPES: dict[str, Any] = {
    **dict.fromkeys(("type", "path", "title", "id", "lang", "kind", "margin"), str),
    **dict.fromkeys(("stop", "text_start", "text_end", "word_count", "first", "last", "indent", "heading_lines"), int),
    **dict.fromkeys(("placed", "fenced"), bool),
    "names": [(int, str)],
    "lines": (int, int),
    "rows": [[str]],
}
_PAGE_SHAPES: dict[str, Any] = {
    **dict.fromkeys(("namespace", "file", "header", "text", "words", "url"), str),
    **dict.fromkeys(("body_stop", "tab"), int),
    **dict.fromkeys(("has_math", "has_made_ids"), bool),
    "lines": [str],
    "origins": [int],
    "embeds": [(int, str)],
    "definitions": [(str, str, int, int)],
    "pins": [(int, str)],
    "links": [(str, str)],
    "blocks": [dict],
}
_ELEMENT_SHAPE = (int, str, [(str, str)], str, str)  # An element's parent, tag, attributes, text and tail.


def to_stored(page: Page, url: str, links: Mapping[str, str]) -> dict[str, Any]:
    """Return a page's stored form. `links` maps each file that the page links to, to that file's URL."""
    source = page.source
    return {
        **{name: getattr(source, name) for name in ("namespace", "file", "header", "body_stop", "has_made_ids")},
        **{name: getattr(page, name) for name in ("text", "words", "tab", "has_math", "inline_rules", "definitions")},
        "url": url,
        "lines": source.lines,
        "origins": source.origins,
        "embeds": [(embed.line, embed.selector) for embed in source.embeds if not embed.error],
        "pins": list(page.stored_pins.items()),
        "links": list(links.items()),
        "blocks": [_stored_block(block) for block in page.blocks],
    }


def _stored_block(block: Block) -> dict[str, Any]:
    """Return a block's stored form, which omits the fields that have their default values."""
    values = block[2:]  # The first two fields, `number` and `parent`, are worked out again when the page is read.
    stored = dict(compress(zip(STORED_FIELDS, values, strict=True), map(ne, values, STORED_DEFAULTS)))
    for name in ("names", "lines"):  # A page from the cache has lists where a freshly parsed page has tuples.
        if name in stored and tuple(getattr(block, name)) == Block._field_defaults[name]:
            del stored[name]
    return stored


def check_stored(stored: Any) -> None:
    """Validate a stored page. Raise ValueError with a phrase that says what is wrong."""
    if not isinstance(stored, dict):
        raise ValueError("the top level is not a JSON object")
    for name, shape in _PAGE_SHAPES.items():
        if not has_shape(stored.get(name), shape):
            raise ValueError(f"the field {name} is missing or has the wrong type")
    if not has_shape(stored.get("inline_rules", []), [str]):
        raise ValueError("the field inline_rules has the wrong type")
    blocks, line_count = stored["blocks"], len(stored["lines"])
    has_valid_settings = stored["words"] in MODES and 0 < stored["tab"] < 100
    if not blocks or len(stored["origins"]) != line_count or not has_valid_settings:
        raise ValueError("the field blocks, origins, words or tab has an invalid value")
    if not all(0 <= first <= last < line_count for _kind, _label, first, last in stored["definitions"]):
        raise ValueError("a definition's lines are outside the page")
    if "html" in stored and not _is_valid_rendering(stored["html"], stored.get("tree"), len(blocks)):
        raise ValueError("the field html or tree is not valid")
    for number, block in enumerate(blocks):
        if not _is_valid_block(block, number, len(blocks), line_count):
            raise ValueError(f"block {number} is not valid")


def _is_valid_rendering(html: Any, tree: Any, block_count: int) -> bool:
    """Return whether each block has its HTML, and the tree has elements that each come after their parent."""
    if not (has_shape(html, [str]) and has_shape(tree, [_ELEMENT_SHAPE]) and tree):
        return False
    return len(html) == block_count and all(-1 <= parent < number for number, (parent, *_) in enumerate(tree))


def _is_valid_block(block: dict[str, Any], number: int, block_count: int, line_count: int) -> bool:
    """Return whether a stored block's fields have the right types, and its indexes lie inside the page."""
    if not all(has_shape(block[name], shape) for name, shape in _BLOCK_SHAPES.items() if name in block):
        return False
    stop = block.get("stop", 0)  # The number of the first block after this block's descendants.
    return (
        "type" in block
        and number < stop <= block_count
        and (number > 0 or stop == block_count)  # Block 0 is the document, which contains all the others.
        and 0 <= block.get("first", 0) <= line_count
        and block.get("last", -1) < line_count
        and all(0 <= rank <= ALIAS for rank, _ in block.get("names", ()))  # ALIAS is a name's highest rank number.
    )


def has_shape(value: Any, shape: Any) -> bool:
    """Return whether a JSON value has the given shape, as defined at the top of this module."""
    if isinstance(shape, type):
        return type(value) is shape
    if not isinstance(value, list):
        return False
    if isinstance(shape, tuple):
        return len(value) == len(shape) and all(map(has_shape, value, shape))
    return all(has_shape(item, shape[0]) for item in value)


def from_stored(stored: Mapping[str, Any], provenance: Provenance) -> Page:
    """Rebuild a Page from a stored form that has passed `check_stored`."""
    if "html" in stored:
        provenance = provenance._replace(render=lambda _: StoredRendering(stored))
    source = Source(
        **{name: stored[name] for name in ("namespace", "file", "header", "lines", "origins", "body_stop")},
        embeds=[Embed(line, selector, error=None, moved_to=None) for line, selector in stored["embeds"]],
        has_made_ids=stored["has_made_ids"],
    )
    # Each block becomes a list of its field values, in which a field that was not stored has its default.
    field_values = (list(map(block.get, STORED_FIELDS, STORED_DEFAULTS)) for block in stored["blocks"])
    return Page(
        source,
        link_blocks(field_values),
        **{name: stored[name] for name in ("text", "words", "tab", "has_math")},
        definitions=[Definition(*fields) for fields in stored["definitions"]],
        inline_rules=stored.get("inline_rules", ()),
        stored_pins=dict(stored["pins"]),
        provenance=provenance,
    )
