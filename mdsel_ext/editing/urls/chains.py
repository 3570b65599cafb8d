"""Bringing the redirects that a site already has up to date with a change."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence

from mdsel_ext.editing.urls.published import PublishedSite
from mdsel_ext.site.redirects import Address, MovedUrl, Redirects, normal_address


def redirects_in(entries: Mapping[str, str], site: PublishedSite) -> Redirects:
    return Redirects.from_entries(entries, entries, site.site.host == "zensical")


def obsolete_entries(
    entries: Mapping[str, str], before: PublishedSite, after: PublishedSite, moved: Sequence[MovedUrl]
) -> Iterator[str]:
    """Yield each key whose page or anchor exists again.

    A site may keep a file at the path of a redirect on purpose, so a page counts only if it is new at its URL.
    """
    arrived = {url.new.file for url in moved if url.new.file != url.old.file}
    for key in entries:
        old = normal_address(key)
        is_new = after.file_at(old.file) in arrived or not before.file_at(old.file)
        if after.has(old) and (is_new or (old.id and old.file not in entries)):
            yield key


def collapsed(
    entries: Mapping[str, str], editable: Collection[str], site: PublishedSite, moved: Sequence[MovedUrl]
) -> dict[str, str]:
    """Return the entries with each target that no longer exists replaced by the place of its content."""
    places, redirects = dict(moved), redirects_in(entries, site)

    def final(target: Address) -> Address | None:
        for _ in range(len(entries) + 2):
            if target.is_external or (target.file not in redirects.pages and site.has(target)):
                return target
            page = places.get(Address(target.file)) or redirects.pages.get(target.file)
            new = places.get(target) or redirects.anchors.get(target)
            if not (new := new or (page and Address(page.file, target.id or page.id))):
                break
            target = new
        return None

    targets = {old: normal_address(entries[old]) for old in entries if old in editable}
    ends = {old: final(target) for old, target in targets.items()}
    return {**entries, **{old: str(end) for old, end in ends.items() if end and end != targets[old]}}


def earlier_urls(former: Redirects, current: Redirects, moved: Sequence[MovedUrl]) -> list[MovedUrl]:
    """Return the anchors that worked through the redirects `former`, and that the change may affect."""
    places, old_names = dict(moved), defaultdict(list)
    anchors = [url for url in moved if url.old.id]
    of_moved_pages = (old for old in former.anchors if Address(old.file) in places and old in current.anchors)
    anchors += (MovedUrl(old, current.anchors[old]) for old in of_moved_pages)
    for file, target in former.pages.items():
        old_names[target.file].append(file)
    through_pages = (
        MovedUrl(Address(file, old.id), new)
        for old, new in anchors
        for file in old_names[old.file]
        # A redirect to an anchor did not carry the reader's own fragment.
        if not former.pages[file].id and Address(file, old.id) not in former.anchors
    )
    return [url for url in (*anchors, *through_pages) if url.old not in places]
