"""Publishing where a site's redirected pages and anchors have gone: at their old Markdown URLs, and in the snapshot."""

from collections.abc import Container, Iterator

from mdsel_ext.site.config import SiteConfig
from mdsel_ext.site.layout import Layout
from mdsel_ext.site.redirects import Address, Redirects
from mdsel_ext.text.urls import has_markdown_suffix


def redirected_pages(site: SiteConfig, layout: Layout) -> Iterator[tuple[str, str, str]]:
    """Yield each redirected page's old URL, its new URL, and the fragment of that, which may be empty.

    The URLs are relative to the site's root, except a new one on another site. A chain of redirects is followed.
    """
    redirects = Redirects.of(site)
    for old in filter(has_markdown_suffix, redirects.pages):
        arrival = redirects.follow_as_recorded(Address(old), has_id=lambda _: False)
        new, fragment = arrival.address.file, arrival.address.id and f"#{arrival.address.id}"
        if arrival.address.is_external:
            yield layout.url_of(old), new, fragment
        elif not arrival.is_endless and layout.site_contains(new) and layout.has_known_url(new):
            yield layout.url_of(old), layout.url_of(new), fragment


def redirects_for_snapshot(
    site: SiteConfig, layout: Layout, folder: str, public: Container[str]
) -> dict[str, dict[str, str]]:
    """Return the optional fields of the `snapshot` object in mdsel.json, which is in `folder` of the built site.

    They name no page that exists but is not among the `public` files.
    """
    redirects = Redirects.of(site)
    entries = {**{Address(file): new for file, new in redirects.pages.items()}, **redirects.anchors}
    kept = {
        old: new
        for old, new in entries.items()
        if all(address.file in public or address.file in redirects.pages for address in (old, new))
    }
    fields = {
        "redirects": {str(old): str(new) for old, new in kept.items()},
        "old_urls": {old.file: layout.url_of(old.file).removeprefix(folder) for old in kept if not old.id},
    }
    return {name: value for name, value in fields.items() if value}
