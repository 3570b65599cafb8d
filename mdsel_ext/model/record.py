"""Conversion of a page to and from the JSON-compatible dictionary, or "record", that the cache stores."""

from contextlib import suppress
from typing import Any

from mdsel_ext.model.block import link_blocks
from mdsel_ext.model.page import Definition, Page, Provenance, RenderedLink
from mdsel_ext.model.source import Embed, Source


def to_record(page: Page) -> dict[str, Any]:
    """Return the page as a record, which includes the front matter's title but no provenance or stored pins."""
    # A block's first two fields, `number` and `parent`, are left out because `link_blocks` restores them.
    record = {**page._asdict(), "blocks": [block[2:] for block in page.blocks]}
    del record["provenance"], record["stored_pins"]
    # A title such as a huge hexadecimal number has no string form. That must not stop commands that never show it.
    with suppress(ValueError):
        record["stored_header"] = {"title": page.front_matter_title()}
    return record


def from_record(record: dict[str, Any], provenance: Provenance) -> Page:
    """Rebuild a page from a record that `to_record` made."""
    decoded = {
        "source": _source_from_fields(record["source"]),
        "source_before_generation": record["source_before_generation"]
        and _source_from_fields(record["source_before_generation"]),
        "blocks": link_blocks(record["blocks"]),
        "definitions": [Definition(*fields) for fields in record["definitions"]],
        "rendered_links": [RenderedLink(*fields) for fields in record["rendered_links"] or ()],
    }
    return Page(**{**record, **decoded}, provenance=provenance)


def _source_from_fields(fields: list[Any]) -> Source:
    source = Source(*fields)
    return source._replace(embeds=[Embed(*embed) for embed in source.embeds])
