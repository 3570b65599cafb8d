"""Predicting what a site's build may add. From the sources alone, a link to such content looks broken."""

import os
import re
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from mdsel_ext.files import is_inside
from mdsel_ext.linking.anchors import Anchors
from mdsel_ext.site.config import SiteConfig
from mdsel_ext.site.plugins import enabled, traits_by_prefix

# Files that MkDocs, Zensical or a common plugin generates, whatever the theme.
_COMMON_FILES = re.compile(
    r"sitemap\.xml(\.gz)?|404\.html|objects\.inv|llms(-full)?\.txt|mdsel\.json|search/search_index\.json"
    r"|feed_(rss|json)_\w+\.(xml|json)"
)
_MATERIAL_FILES = re.compile(r"assets/(images/favicon\.png|(javascripts|stylesheets)/.+\.min\.\w+)")
_OTHER_THEME_FILES = re.compile(r"img/favicon\.ico|(css|js)/(base|theme)\.\w+")
# The id that a highlighter gives to a line of code, such as `__codelineno-0-1`.
_LINE_ANCHOR = re.compile(r".+-\d+-\d+")


class GeneratedContent:
    """The files and ids that a site's theme, plugins and hooks may generate."""

    def __init__(self, site: SiteConfig) -> None:
        self._site = site
        self._has_plugin_that_adds_files = any(plugin.adds_files for plugin in traits_by_prefix(site.plugins))

    def may_have_file(self, path: str) -> bool:
        """Return whether the build may create a file. `path` is relative to the docs folder or the site's URL."""
        site = self._site
        theme_files = _MATERIAL_FILES if site.theme == "material" or site.host == "zensical" else _OTHER_THEME_FILES
        if _COMMON_FILES.fullmatch(path) or theme_files.fullmatch(path):
            return True
        if "on_files" in self._hook_code or self._has_plugin_that_adds_files:
            return True
        if site.custom_dir and os.path.isfile(os.path.join(site.root, site.custom_dir, path)):
            return True
        return any(plugin.adds_url(options, path) for plugin, options in enabled(site) if plugin.adds_url)

    def may_have_id(self, anchors: Anchors, id: str) -> bool:
        """Return whether the build may add an id to the page with these anchors."""
        if anchors.has_directives or (self._has_line_anchors and _LINE_ANCHOR.fullmatch(id)):
            return True
        return anchors.has_comments_or_templates and self.may_change_text

    @cached_property
    def may_change_text(self) -> bool:
        """Whether a hook or a plugin may rewrite the text of pages."""
        return "on_page_" in self._hook_code or not all(plugin.keeps_text for plugin, _ in enabled(self._site))

    @cached_property
    def _has_line_anchors(self) -> bool:
        """Whether an extension is configured to give ids to the lines of code blocks."""
        names = {name for options in (self._site.extensions or {}).values() for name in options}
        return not names.isdisjoint(("line_anchors", "line_spans", "anchor_linenums"))

    @cached_property
    def _hook_code(self) -> str:
        """The source code of all hooks, which is searched for the names of events and never run."""
        texts = []
        for path in (os.path.join(self._site.root, hook) for hook in self._site.hooks):
            code = "on_files on_page_markdown"  # A hook that cannot be read is assumed to handle both events.
            with suppress(OSError):
                if is_inside(path, self._site.root) and os.path.isfile(path):
                    code = Path(path).read_text("utf-8", "replace")
            texts.append(code)
        return "\n".join(texts)
