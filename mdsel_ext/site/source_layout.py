"""The URLs of a site's pages, worked out from its config without a build."""

import os
import posixpath
from collections.abc import Callable, Iterator

from mdsel_ext.files import relative_path
from mdsel_ext.site.config import SiteConfig, patterns
from mdsel_ext.site.layout import Layout
from mdsel_ext.site.plugins import enabled, traits_of
from mdsel_ext.text.urls import PAGE_SUFFIXES, is_image


class SiteLayout(Layout):
    """Where a site's pages are, as far as its config tells."""

    def __init__(self, site: SiteConfig, is_file: Callable[[str], bool] = os.path.isfile) -> None:
        super().__init__(site.docs_dir, site.site_url, site.use_directory_urls, is_file)
        self.site = site
        self.absolute_links = site.absolute_links

    def builds(self, file: str) -> bool:
        return not file.startswith("../") and "\0" not in file and self.exists(file) and not self.is_left_out(file)

    def is_built(self, file: str) -> bool:
        return super().is_built(file) and not self.is_left_out(file) and self.why_url_is_unknown(file) is None

    def is_left_out(self, file: str) -> bool:
        """Whether the site means not to build it."""
        site = self.site
        if site.excludes(file) or (site.draft_docs and patterns(site.draft_docs).match_file(file)):
            return True
        return any(plugin.excludes(options)(file) for plugin, options in enabled(site) if plugin.excludes)

    def why_url_is_unknown(self, file: str) -> str | None:
        """Why a page is not where `url_of` says, if it is not."""
        for name in sorted(self.site.plugins):
            if (moves_page := traits_of(name).moves_page) and moves_page(self.site.plugins[name], file):
                return f"only the {name} plugin knows its URL"
        winner = max(self._pages_with_same_url(file), key=_precedence, default=file)
        return None if winner == file else f"it has the same URL as {winner}"

    def _pages_with_same_url(self, file: str) -> Iterator[str]:
        """The pages with its URL, itself included."""
        stem = posixpath.splitext(file)[0]
        folder, name = posixpath.split(stem)
        base = folder if name in ("index", "README") else stem
        stems = [stem, base, posixpath.join(base, "index"), posixpath.join(base, "README")]
        for other in {stem + suffix for stem in stems if stem for suffix in PAGE_SUFFIXES} - {file}:
            if self.exists(other) and self.url_of(other) == self.url_of(file) and not self.is_left_out(other):
                yield other
        yield file

    def in_repository(self, file: str) -> str | None:
        from urllib.parse import quote

        top = self.site.root
        while not os.path.exists(os.path.join(top, ".git")) and os.path.dirname(top) != top:
            top = os.path.dirname(top)
        top = top if os.path.exists(os.path.join(top, ".git")) else self.site.root
        path = relative_path(os.path.join(self.docs_dir, file), top)
        if not self.site.repo_url or path.startswith("../"):
            return None
        view = "src" if "bitbucket" in self.site.repo_url else "blob"
        return f"{self.site.repo_url.rstrip('/')}/{'raw' if is_image(file) else view}/HEAD/{quote(path)}"


def _precedence(file: str) -> tuple[int, bool, str]:
    """MkDocs drops a README beside an index page. Otherwise the page that it writes last stays."""
    return file.count("/"), not posixpath.basename(file).startswith("README."), file
