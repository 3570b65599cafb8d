"""Finding the entries of `redirect_maps` and `anchor_redirects` that the site's host would ignore or refuse.

Whether an entry's target exists is checked as for any other reference in a config.
"""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import NamedTuple
from urllib.parse import unquote

from mdsel_ext.disk import Disk
from mdsel_ext.linking.navigation import REDIRECT, Reference, in_config, origin_of
from mdsel_ext.linking.resolver import LinkResolver
from mdsel_ext.site.config import SiteConfig
from mdsel_ext.site.plugins import redirects_of
from mdsel_ext.site.redirects import Address, anchor_entry_problem, normal_address


class BadEntry(NamedTuple):
    """A redirect that does not do what it says."""

    key: Reference
    problem: str  # The rest of a sentence that starts with the redirect, and the remedy.
    is_error: bool


class _Problem(NamedTuple):
    text: str
    is_error: bool = True


def bad_entries(site: SiteConfig, resolver: LinkResolver, disk: Disk) -> Iterator[BadEntry]:
    """Yield each of a site's redirects whose key is wrong, or whose target the host cannot use."""
    maps, anchors = redirects_of(site), site.mdsel_options.get("anchor_redirects") or {}
    if not (maps or anchors):
        return
    check = _EntryCheck(site, resolver)
    found = [(old, check.in_redirect_maps(normal_address(old), new)) for old, new in maps.items()]
    if isinstance(anchors, Mapping):
        found += [(str(old), check.in_anchor_redirects(old, new)) for old, new in anchors.items()]
    else:
        found += [("anchor_redirects", _Problem("is not a mapping. Write entries such as `old.md#id: new.md#id`."))]
    problems = [(old, problem) for old, problem in found if problem]
    keys = in_config(site, "plugins", [(REDIRECT, old, None) for old, _ in problems], disk, are_keys=True)
    yield from (BadEntry(key, *problem) for key, (_, problem) in zip(keys, problems, strict=True))


class _EntryCheck:
    """The rules for the entries of one site. Each method returns an entry's first problem, or None."""

    def __init__(self, site: SiteConfig, resolver: LinkResolver) -> None:
        self._site, self._resolver, self._files = site, resolver, resolver.files(site)
        self._redirects = self._files.redirects
        self._exists = partial(resolver.exists, origin_of(resolver, site, Reference(REDIRECT, "", "", None)))

    def in_redirect_maps(self, old: Address, target: str) -> _Problem | None:
        new = normal_address(target)
        if old.id and not self._redirects.is_zensical:
            return _Problem(
                "has an anchor, which mkdocs-redirects does not support. Move it to the mdsel plugin's "
                "anchor_redirects. If Zensical builds this site, pass --host zensical."
            )
        if not self._redirects.is_zensical and Address.parse(target).file != new.file and self._exists(new.file):
            return _Problem(
                f"is not written, because mkdocs-redirects needs the exact path. Change its target to {new}."
            )
        layout = self._files.layout
        if not old.id and (page := layout.file_at_url(unquote(layout.url_of(old.file)))):
            effect = "which fails the build" if self._redirects.is_zensical else "which no reader can then see"
            return _Problem(f"has the URL of the page {page}, {effect}. Remove the redirect or the page.")
        return (self._of_anchor(old) if old.id else None) or self._of_chain(new)

    def in_anchor_redirects(self, old: object, new: object) -> _Problem | None:
        if problem := anchor_entry_problem(old, new):
            return _Problem(f"is malformed: {problem}. Correct it.")
        key = normal_address(str(old))
        if not self._redirects.is_zensical:
            return self._of_anchor(key)
        if key in self._redirects.anchors:  # A config that both hosts build has the entry twice.
            return None
        return _Problem("is ignored, because Zensical does not run the mdsel plugin. Move it to redirect_maps.")

    def _of_anchor(self, old: Address) -> _Problem | None:
        if old.file in self._redirects.pages:
            return None
        if not (self._exists(old.file) or self._files.why_may_be_generated(old.file, is_url=False)):
            return _Problem(
                f"is ignored, because {old.file} is not a page and is not redirected. Correct or remove it."
            )
        if self._has_id(old):
            effect = "hides it" if self._redirects.is_zensical else "has no effect"
            return _Problem(f"names an id that the page has, and so {effect}. Remove the redirect.", is_error=False)
        return None

    def _of_chain(self, new: Address) -> _Problem | None:
        """Check a target that is only a redirect itself. Zensical follows one that is exactly the key of another."""
        redirects = self._redirects
        is_followed = redirects.is_zensical and (not new.id or new in redirects.anchors)
        if is_followed or new.file not in redirects.pages or self._exists(new.file):
            return None
        end = redirects.follow_as_recorded(new, self._has_id)
        advice = "Correct or remove it." if end.is_endless else f"Change its target to {end.address}."
        return _Problem(f"is not written by the build, because {new.file} is only a redirect itself. {advice}")

    def _has_id(self, address: Address) -> bool:
        return self._resolver.has_id(self._site, address)
