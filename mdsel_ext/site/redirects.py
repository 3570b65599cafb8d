"""The redirects that a site's config records, and where they take a reader."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from mdsel_ext.site.config import SiteConfig
from mdsel_ext.site.plugins import redirects_of
from mdsel_ext.text.urls import has_markdown_suffix, join_url_paths
from mdsel_ext.text.words import normal_form

_MAX_STEPS = 100  # A longer chain of redirects counts as a loop.


class Address(NamedTuple):
    """A page or an anchor in it, as a redirect names it: `guide.md` or `guide.md#pip`."""

    file: str  # The page's path from the docs folder, or from the top of a repository.
    id: str = ""

    @classmethod
    def parse(cls, text: str) -> "Address":
        file, _, id = text.partition("#")
        return cls(file, id)

    @property
    def is_external(self) -> bool:
        return "://" in self.file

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


def runs_plugin(site: SiteConfig) -> bool:
    """Return whether a build of the site runs the mdsel plugin. Zensical never does."""
    return site.host != "zensical" and "mdsel" in site.plugins and bool(site.mdsel_options.get("enabled", True))


def normal_address(text: str) -> Address:
    """Return the address in a redirect's key or target, in the form in which addresses are compared."""
    address = Address.parse(text)
    return address if address.is_external else Address(join_url_paths("", address.file), _decoded(address.id))


def anchor_entry_problem(old: object, new: object) -> str | None:
    """Return why an entry of `anchor_redirects` is malformed, or None if it is not."""
    key = Address.parse(old) if isinstance(old, str) else Address("")
    if not (key.id and has_markdown_suffix(key.file)) or key.is_external:
        return "its key must be a page's file and an id, as in old.md#id"
    target = Address.parse(new) if isinstance(new, str) else Address("")
    if not target.file or (target.is_external and not target.file.lower().startswith(("http://", "https://"))):
        return "its target must be a file or an HTTP URL, as in new.md#id"
    return None


def _decoded(id: str) -> str:
    from urllib.parse import unquote

    return normal_form(unquote(id))


class Arrival(NamedTuple):
    """Where a reader ends up. Its page or its id may not exist, and its `file` may be the URL of another site."""

    address: Address
    by_anchor: bool = False  # Whether an anchor redirect was followed.
    is_endless: bool = False  # Whether the redirects form a loop, in which case the address is one of the loop's.


class Redirects(NamedTuple):
    """The redirects that work on a built site."""

    pages: Mapping[str, Address] = {}  # The target for each old file.
    anchors: Mapping[Address, Address] = {}
    is_zensical: bool = False
    anchor_files: frozenset[str] = frozenset()  # The files that the keys of `anchors` name.

    @classmethod
    def of(cls, site: SiteConfig) -> "Redirects":
        """Return a site's redirects, without the entries that its host ignores."""
        maps, is_zensical = redirects_of(site), site.host == "zensical"
        anchors = maps if is_zensical else plugin_anchor_redirects(site) if runs_plugin(site) else {}
        return cls.from_entries(maps, anchors, is_zensical)

    @classmethod
    def from_entries(cls, pages: Mapping[str, str], anchors: Mapping[str, str], is_zensical: bool) -> "Redirects":
        """Return the redirects for the keys of `pages` that have no anchor, and those of `anchors` that have one."""
        by_file = {normal_address(old).file: normal_address(new) for old, new in pages.items() if "#" not in old}
        by_id = {key: normal_address(new) for old, new in anchors.items() if (key := normal_address(old)).id}
        return cls(by_file, by_id, is_zensical, frozenset(old.file for old in by_id))

    def follow(self, start: Address, has_page: Callable[[str], bool], has_id: Callable[[Address], bool]) -> Arrival:
        """Return where a browser ends up if it opens the URL of `start` on the built site.

        `has_page` says whether the site builds a file as a page, and `has_id` whether that page has an id.
        """
        address, by_anchor = start, False
        for _ in range(_MAX_STEPS):
            is_moved = address.file in self.pages
            # Zensical redirects an anchor even if the page has that id, and the plugin does not.
            if address in self.anchors and (
                is_moved or (has_page(address.file) and (self.is_zensical or not has_id(address)))
            ):
                target, id, by_anchor = self.anchors[address], "", True
            elif is_moved:
                target, id = self.pages[address.file], address.id
            else:
                return Arrival(address, by_anchor)
            if self.is_zensical:
                end = self._end_of_chain(target)
                target, by_anchor = end.address, by_anchor or end.by_anchor
                if end.is_endless:
                    return end
            # Neither host writes a redirect to a missing page, even if that has a redirect of its own.
            is_by_host = self.is_zensical or address not in self.anchors
            if target.is_external or (is_by_host and not has_page(target.file)):
                return Arrival(target._replace(id=target.id or id), by_anchor)
            if id and target.id and (self.is_zensical or address.file not in self.anchor_files):
                id = f"{target.id}#{id}"  # The host's script appends one fragment to the other. The plugin's does not.
            address = Address(target.file, id or target.id)
        return Arrival(address, by_anchor, is_endless=True)

    def follow_as_recorded(self, start: Address, has_id: Callable[[Address], bool]) -> Arrival:
        """Return where the entries say that an address's content is, even if the host does not follow them all."""
        lenient = self._replace(is_zensical=False, anchor_files=frozenset(self.pages))
        return lenient.follow(start, lambda file: True, has_id)

    def _end_of_chain(self, target: Address) -> Arrival:
        """Return the target that Zensical writes. It replaces one that is exactly the key of another entry."""
        by_anchor = False
        for _ in range(_MAX_STEPS):
            new = self.anchors.get(target) if target.id else self.pages.get(target.file)
            if new is None:
                return Arrival(target, by_anchor)
            target, by_anchor = new, by_anchor or bool(target.id)
        return Arrival(target, by_anchor, is_endless=True)
