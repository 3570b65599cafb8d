"""The redirects that a site's config records, and the addresses that they are written with."""

from collections.abc import Mapping
from typing import NamedTuple

from mdsel_ext.site.config import SiteConfig


class Address(NamedTuple):
    """A page or an anchor in it, as a redirect names it: `guide.md` or `guide.md#pip`."""

    file: str  # The page's path from the docs folder, or from the top of a repository.
    id: str = ""

    @classmethod
    def parse(cls, text: str) -> "Address":
        file, _, id = text.partition("#")
        return cls(file, id)

    def __str__(self) -> str:
        return f"{self.file}#{self.id}" if self.id else self.file


class MovedUrl(NamedTuple):
    """The address that a page or a heading had, and the one that its content has now."""

    old: Address
    new: Address


def plugin_anchor_redirects(site: SiteConfig) -> dict[str, str]:
    """Return the entries of the mdsel plugin's option `anchor_redirects`."""
    entries = site.mdsel_options.get("anchor_redirects")
    return {str(old): str(new) for old, new in entries.items() if new} if isinstance(entries, Mapping) else {}
