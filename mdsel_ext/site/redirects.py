"""The redirects that a site's config records, and the addresses that they are written with."""

from typing import NamedTuple


class Address(NamedTuple):
    """A page or an anchor in it, as a redirect names it: `guide.md` or `guide.md#pip`."""

    file: str  # The page's path from the docs folder, or from the top of a repository.
    id: str = ""

    def __str__(self) -> str:
        return f"{self.file}#{self.id}" if self.id else self.file


class MovedUrl(NamedTuple):
    """The address that a page or a heading had, and the one that its content has now."""

    old: Address
    new: Address
