"""Finding where a site's redirected pages have gone, so that their old Markdown URLs can point there."""

from collections.abc import Iterator

from mdsel_ext.site.config import SiteConfig
from mdsel_ext.site.layout import Layout
from mdsel_ext.site.plugins import redirects_of
from mdsel_ext.text.urls import has_markdown_suffix, join_url_paths


def redirected_pages(site: SiteConfig, layout: Layout) -> Iterator[tuple[str, str, str]]:
    """Yield each redirected page's old URL, its new URL, and the fragment of that, which may be empty.

    The URLs are relative to the site's root, except a new one on another site. A chain of redirects is followed.
    """
    redirects = {join_url_paths("", old): new for old, new in redirects_of(site).items() if "#" not in old}
    for old in filter(has_markdown_suffix, redirects):
        new, fragment, seen = old, "", set()
        while new in redirects and new not in seen:
            seen.add(new)
            new, _, new_fragment = redirects[new].partition("#")
            new, fragment = new if "://" in new else join_url_paths("", new), new_fragment or fragment
        if "://" in new or (new not in seen and layout.site_contains(new) and layout.has_known_url(new)):
            yield layout.url_of(old), new if "://" in new else layout.url_of(new), fragment and f"#{fragment}"
