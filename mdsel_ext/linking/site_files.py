"""The files of one site as links see them: those that exist, those that redirect, and those that a build may add."""

import os
import posixpath
import re
from functools import cache, cached_property
from urllib.parse import unquote

from mdsel_ext.dependencies import Dependencies, InputWatch
from mdsel_ext.disk import Disk
from mdsel_ext.site.config import SiteConfig
from mdsel_ext.site.hooks import Hook, read_hooks
from mdsel_ext.site.listing import Listing
from mdsel_ext.site.plugins import enabled, rewriting_plugins, traits_by_prefix, traits_of
from mdsel_ext.site.privacy import meta_of
from mdsel_ext.site.redirects import Redirects
from mdsel_ext.site.source_layout import SiteLayout
from mdsel_ext.sources.ignored import IgnoredFiles
from mdsel_ext.text.urls import has_markdown_suffix, namespaces_at, same_page

# Files that MkDocs, Zensical or a common plugin generates, whatever the theme.
_COMMON_FILES = re.compile(
    r"sitemap\.xml(\.gz)?|404\.html|objects\.inv|llms(-full)?\.txt|mdsel\.json|search/search_index\.json|search\.json"
    r"|feed_(rss|json)_\w+\.(xml|json)"
)
_MATERIAL_FILES = re.compile(r"assets/(images/favicon\.png|(javascripts|stylesheets)/.+\.min\.\w+)")
_OTHER_THEME_FILES = re.compile(r"img/favicon\.ico|(css|js)/(base|theme)\.\w+")


class _CachedLayout(SiteLayout):
    """A layout that looks at each file only once, because a site's links name the same files many times."""

    def __init__(self, site: SiteConfig, listing: Listing) -> None:
        super().__init__(site)
        self._exists = cache(lambda file: listing.is_file(os.path.join(site.docs_dir, file)))
        self._is_left_out = cache(super().is_left_out)

    def exists(self, file: str) -> bool:
        return self._exists(file)

    def is_left_out(self, file: str) -> bool:
        return self._is_left_out(file)


class SiteFiles:
    """What the link checker knows about one site. Paths are relative to the docs folder, or to the site's URL."""

    def __init__(self, site: SiteConfig, disk: Disk) -> None:
        self._site, self._disk = site, disk
        self.listing = Listing(site.docs_dir, disk)
        self.layout: SiteLayout = _CachedLayout(site, self.listing)
        self.redirects = Redirects.of(site)
        self.why_url_is_unknown = cache(self.layout.why_url_is_unknown)
        self.why_not_built = cache(self._why_not_built)

    @cached_property
    def ignored(self) -> IgnoredFiles:
        return IgnoredFiles(self._site.root)

    @cached_property
    def hooks(self) -> list[Hook]:
        return read_hooks(self._site, Dependencies(InputWatch(self._disk)))

    @cached_property
    def may_be_rewritten(self) -> bool:
        """Whether a hook or a plugin may rewrite the text of pages."""
        return bool(rewriting_plugins(self._site)) or any(hook.rewrites_pages for hook in self.hooks)

    def redirect_at(self, path: str) -> str | None:
        """Return the old file whose redirect is published at a path of the site, or None."""
        names = (name + suffix for name in namespaces_at(path) for suffix in self.layout.rules.page_suffixes)
        old_files = (name for name in names if name in self.redirects.pages)
        return next((old for old in old_files if same_page(unquote(self.layout.url_of(old)), path)), None)

    def is_folder(self, path: str) -> bool:
        return self.listing.has(path) and self._disk.is_folder(os.path.join(self._site.docs_dir, path))

    def has_url(self, path: str) -> bool:
        """Return whether the site has a page, a file, a folder or a language at a path."""
        languages = self.layout.languages
        if languages and (path in languages.locales or self.listing.has(languages.join(languages.default, path))):
            return True
        return self.listing.has(path) or self.layout.file_at_url(path) is not None

    def _why_not_built(self, file: str, header: str) -> str | None:
        """Return why the host makes no page of a Markdown file that has this front matter, or None if it makes one."""
        plugins = enabled(self._site)
        blogs = [options for plugin, options in plugins if plugin.moves_page and plugin.moves_page(options, file)]
        if not blogs:
            return self.layout.why_not_a_page(file)
        meta = meta_of(self._site, file, header, Dependencies(InputWatch(self._disk)))
        is_draft = not blogs[0].get("draft") and meta.get("draft") is True
        return "it is a draft of the blog" if is_draft else None

    def wrong_case(self, path: str) -> str | None:
        """Return the problem if a path differs from an existing one only in letter case, or else None."""
        spelling = self.listing.spelling(path)
        if (
            spelling is None
            or spelling == path
            or not self._disk.is_inside(os.path.join(self._site.docs_dir, path), self._site.root)
        ):
            return None
        difference = "letter case" if spelling.lower() == path.lower() else "the Unicode form of an accented letter"
        return f"there is no file {path}. It differs from {spelling} in {difference}, which matters on a web server"

    def why_unreachable(self, path: str, from_file: str, is_url: bool) -> str | None:
        """Return why a link from a page cannot reach a file that exists in some form, or None if there is none."""
        pages = [f"{name}.md" for name in namespaces_at(path)] if is_url else []
        if problem := next(filter(None, map(self.wrong_case, (*pages, path))), None):
            return problem
        if is_url or path.startswith("../") or not self.layout.exists(path):
            return None
        if self.layout.is_left_out(path):
            return f"{path} exists, but is left out of the built site"
        language = self.layout.languages and self.layout.languages.language_of(from_file)
        return f"{path} exists, but is not part of the site in this page's language, {language}" if language else None

    def _may_be_markdown_copy(self, path: str) -> bool:
        has_copies = path.endswith(".md") and any(plugin.publishes_markdown for plugin, _ in enabled(self._site))
        return has_copies and self.layout.file_at_url(path.removesuffix(".md") + ".html") is not None

    def why_may_be_generated(self, path: str, is_url: bool) -> str | None:
        """Return the reason to think that a build may create a file at this path, or None if there is none."""
        site = self._site
        theme_files = _MATERIAL_FILES if site.has_material_theme else _OTHER_THEME_FILES
        if _COMMON_FILES.fullmatch(path) or theme_files.fullmatch(path):
            return "the host, its theme or a plugin usually writes this file"
        if is_url and self._may_be_markdown_copy(path):
            return "a plugin may publish the page's Markdown there"
        is_copied = not (has_markdown_suffix(path) or path.startswith("../"))
        if site.custom_dir and is_copied and self._disk.is_file(posixpath.join(site.custom_dir, path)):
            return "the theme's overrides have this file"
        for name, instances in site.plugins.items():
            adds_url = traits_of(name).adds_url
            may_add_url = adds_url is not None and any(adds_url(options, path) for options in instances)
            if may_add_url or any(plugin.adds_files for plugin in traits_by_prefix([name])):
                return f"the {name} plugin may add its target"
        hook = next((hook for hook in self.hooks if hook.may_add_file(path, self.is_folder)), None)
        return hook and f"the hook {hook.name} may add its target"
