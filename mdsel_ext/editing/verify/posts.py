"""Guessing the end of a blog post's URL, which only the blog plugin knows for certain."""

import posixpath

from pymdownx.slugs import slugify  # type: ignore[import-untyped]

from mdsel_ext.model.page import Page
from mdsel_ext.site.config import SiteConfig
from mdsel_ext.site.plugins import enabled
from mdsel_ext.text.front_matter import header_value


def post_slug(page: Page, site: SiteConfig) -> str | None:
    """Return the last part of a post's URL by the plugin's default rules, or None if the page is not a post."""
    for plugin, options in enabled(site):
        if plugin.moves_page and plugin.moves_page(options, page.file):
            name = posixpath.splitext(posixpath.basename(page.file))[0]
            if "{slug}" not in str(options.get("post_url_format", "{slug}")):
                return name
            separator = str(options.get("post_slugify_separator", "-"))
            return str(header_value(page.source.header, "slug") or slugify(case="lower")(page.title or name, separator))
    return None
