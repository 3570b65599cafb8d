"""Noticing that a change gives a blog post another URL. Only the blog plugin knows that URL for certain."""

import posixpath

from pymdownx.slugs import slugify  # type: ignore[import-untyped]

from mdsel_ext.editing.verify.sites import SiteVersions
from mdsel_ext.model.page import Page
from mdsel_ext.site.config import SiteConfig
from mdsel_ext.site.plugins import enabled
from mdsel_ext.text.front_matter import header_value


class PostUrls:
    """The likely last part of the old URL of each changed post, in `slugs`, and the posts whose URL `moved`."""

    def __init__(self, sites: SiteVersions) -> None:
        self._sites = sites
        self.slugs: dict[str, str] = {}
        self.moved: set[str] = set()

    def add(self, old: Page, new: Page) -> None:
        """Compare a page's versions, and warn if it is a post whose URL changes."""
        if slug := post_slug(old, self._sites.site):
            self.slugs[old.file] = slug
            if post_slug(new, self._sites.new_site) != slug:
                self.moved.add(old.file)
                advice = f" To keep the URL, add `slug: {slug}` to its front matter." if new.file == old.file else ""
                self._sites.change.warnings.append(f"The URL of the post {old.file} changes.{advice}")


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
