"""The JSON form of a page's links in a snapshot.

They have a file of their own, because whether a link works depends on other pages. A stored page therefore keeps its
digest when only those change, and a command that needs no links does not read them.
"""

from collections.abc import Sequence
from typing import Any

from mdsel_ext.model.page import BuiltLink, KnownLinks, RenderedLink
from mdsel_ext.snapshot.page_format import has_shape


def to_stored_links(rendered: Sequence[RenderedLink], built: Sequence[BuiltLink] | None) -> dict[str, Any]:
    """Return the stored form of a page's links. `built` is None if the site was not built."""
    return {"rendered": rendered, **({} if built is None else {"built": built})}


def from_stored_links(stored: Any, block_count: int) -> KnownLinks:
    """Read the links of a page that has this many blocks. Raise ValueError with a phrase that says what is wrong."""
    if not (isinstance(stored, dict) and has_shape(stored.get("rendered"), [(int, str, str, str)])):
        raise ValueError("the field rendered is missing or has the wrong type")
    if not has_shape(stored.get("built", []), [(str, str, str, str, str)]):
        raise ValueError("the field built has the wrong type")
    rendered = [RenderedLink(*fields) for fields in stored["rendered"]]
    if not all(0 <= link.block < block_count for link in rendered):
        raise ValueError("a link's block is outside the page")
    return KnownLinks(rendered, [BuiltLink(*fields) for fields in stored["built"]] if "built" in stored else None)
