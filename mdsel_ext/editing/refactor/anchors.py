"""Updating a link's fragment after a rename, or after sections have moved."""

import re
from collections.abc import Collection, Mapping
from typing import NamedTuple
from urllib.parse import quote, unquote

from mdsel_ext.dialects.choice import dialect_named
from mdsel_ext.editing.refactor.embed_selectors import counterparts
from mdsel_ext.model.page import Page
from mdsel_ext.selectors.addresses import BLOCK_LINK
from mdsel_ext.selectors.pins import pin_of
from mdsel_ext.site.config import PYTHON_MARKDOWN
from mdsel_ext.site.redirects import Address
from mdsel_ext.text.urls import id_in_fragment, namespace_in_selector, namespace_of, percent_encode
from mdsel_ext.text.words import normal_form

# A fragment such as `#mdsel=guide::#pip?pin=4b31`, which links to a block. The groups are `guide::`, `#pip` and `4b31`.
_BLOCK_LINK = re.compile(rf"{BLOCK_LINK}([^#]+?::)?([^?]+)(?:\?pin=(\w+))?")


class NewAnchors(NamedTuple):
    """The new ids, stable paths and section pins of one page after a change, each keyed by its old value."""

    ids: dict[str, str]
    paths: dict[str, str]
    pins: dict[str, str]
    dialect: str = PYTHON_MARKDOWN
    lost: Collection[str] = ()  # The old names that their blocks no longer have, whether or not they have new ones.
    files: Mapping[str, str] = {}  # The new page of each old id and stable path that leaves this page.
    modules: Mapping[str, str] = {}  # The page that now shows the docstrings of each dotted name that this one showed.
    merged_into: Address | None = None  # The heading that the whole page has become, if it is merged into another.

    @classmethod
    def between(cls, before: Page, after: Page) -> "NewAnchors":
        """Compare a page before and after a rename."""
        pairs = counterparts(before, after).items()
        # A kept anchor is removed if the renamed heading needs its id. Links to it then get its own heading's id.
        names = (
            (name, new)
            for old, new in pairs
            for name in (old.id, *old.aliases)
            if name not in new.aliases or name == old.id
        )
        return cls(
            {name: new.id for name, new in names if name and new.id and name != new.id},
            {old.path: new.path for old, new in pairs},
            {pin_of(before, old): pin_of(after, new) for old, new in pairs if old.is_section},
            before.dialect,
            {name for old, new in pairs for _, name in old.names if all(name != other for _, other in new.names)},
        )

    def file_for(self, fragment: str) -> str | None:
        """Return the page to which a fragment's content has gone, or None if no text has taken it from this page."""
        if self.merged_into or not (self.files or self.modules):
            return self.merged_into and self.merged_into.file
        name = id_in_fragment(normal_form(unquote(fragment)))
        if link := _BLOCK_LINK.fullmatch(f"#{name}"):
            return self.files.get(link[2])
        if id := dialect_named(self.dialect).id_for(name, self.files):
            return self.files[id]
        shown = [module for module in self.modules if re.match(rf"{re.escape(module)}(?:$|\.|--)", name)]
        return self.modules[max(shown, key=len)] if shown else None

    def updated(self, fragment: str) -> str:
        """Return the fragment, without `#`, that leads to the same place after the change."""
        written, separator, text = fragment.partition(":~:")  # A text for the browser to highlight may follow the id.
        name = normal_form(unquote(written))
        id = dialect_named(self.dialect).id_for(id_in_fragment(name), self.ids)
        if new_id := self.ids[id] if id else self.merged_into and name in ("", "top") and self.merged_into.id:
            # The new id is fully percent-encoded only if the old one was.
            new = quote(new_id) if name != written else percent_encode(new_id, r"[\s%()<>\"'|`]")
            return new + name.removeprefix(id_in_fragment(name)) + separator + text
        if link := _BLOCK_LINK.fullmatch(f"#{name}"):
            prefix, path, pin = link.groups("")
            new_path, new_pin = self.paths.get(path, path), self.pins.get(pin, pin)
            if file := self.files.get(path):
                prefix = prefix and f"{namespace_in_selector(namespace_of(file))}::"
            if file or (new_path, new_pin) != (path, pin):
                selector = prefix + new_path + (f"?pin={new_pin}" if pin else "")
                return BLOCK_LINK.removeprefix("#") + quote(selector, safe="")
        return fragment
