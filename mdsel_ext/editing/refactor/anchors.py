"""Updating a link's fragment after a rename."""

import re
from collections.abc import Collection
from typing import NamedTuple
from urllib.parse import quote, unquote

from mdsel_ext.dialects.choice import dialect_named
from mdsel_ext.editing.refactor.embed_selectors import counterparts
from mdsel_ext.model.page import Page
from mdsel_ext.selectors.addresses import BLOCK_LINK
from mdsel_ext.selectors.pins import pin_of
from mdsel_ext.site.config import PYTHON_MARKDOWN
from mdsel_ext.text.urls import percent_encode
from mdsel_ext.text.words import normal_form

# A fragment such as `#mdsel=guide::#pip?pin=4b31`, which links to a block. The groups are `guide::`, `#pip` and `4b31`.
_BLOCK_LINK = re.compile(rf"{BLOCK_LINK}([^#]+?::)?([^?]+)(?:\?pin=(\w+))?")


class NewAnchors(NamedTuple):
    """The new ids, stable paths and section pins of one page after a rename, each keyed by its old value."""

    ids: dict[str, str]
    paths: dict[str, str]
    pins: dict[str, str]
    dialect: str = PYTHON_MARKDOWN
    lost: Collection[str] = ()  # The old names that their blocks no longer have, whether or not they have new ones.

    @classmethod
    def between(cls, before: Page, after: Page) -> "NewAnchors":
        """Compare a page before and after a rename."""
        pairs = counterparts(before, after).items()
        return cls(
            {old.id: new.id for old, new in pairs if old.id and new.id and old.id != new.id},
            {old.path: new.path for old, new in pairs},
            {pin_of(before, old): pin_of(after, new) for old, new in pairs if old.is_section},
            before.dialect,
            {name for old, new in pairs for _, name in old.names if all(name != other for _, other in new.names)},
        )

    def updated(self, fragment: str) -> str:
        """Return the fragment, without `#`, that leads to the same place after the rename."""
        written, separator, text = fragment.partition(":~:")  # A text for the browser to highlight may follow the id.
        name = normal_form(unquote(written))
        if id := dialect_named(self.dialect).id_for(name, self.ids):
            # The new id is fully percent-encoded only if the old one was.
            new = quote(self.ids[id]) if name != written else percent_encode(self.ids[id], r"[\s%()<>\"'|`]")
            return new + separator + text
        if link := _BLOCK_LINK.fullmatch(f"#{name}"):
            prefix, path, pin = link.groups("")
            new_path, new_pin = self.paths.get(path, path), self.pins.get(pin, pin)
            if (new_path, new_pin) != (path, pin):
                selector = prefix + new_path + (f"?pin={new_pin}" if pin else "")
                return BLOCK_LINK.removeprefix("#") + quote(selector, safe="")
        return fragment
