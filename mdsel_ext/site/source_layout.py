"""The URLs of a site's pages, worked out from its config without a build."""

import os
import posixpath
from collections.abc import Callable, Iterator

from mdsel_ext.files import relative_path
from mdsel_ext.site.config import SiteConfig, patterns
from mdsel_ext.site.layout import Layout
from mdsel_ext.site.link_rules import rules_of
from mdsel_ext.site.plugins import enabled, traits_of
from mdsel_ext.text.urls import has_markdown_suffix, is_image, namespaces_at, same_page


class SiteLayout(Layout):
    """The URL rules of one site, which take account of the exclusions and the plugins in its config.

    Every `file` argument is a path relative to the docs folder.
    """

    def __init__(self, site: SiteConfig, is_file: Callable[[str], bool] = os.path.isfile) -> None:
        super().__init__(site.docs_dir, site.site_url, site.use_directory_urls, is_file)
        self.site = site
        self.absolute_links = site.absolute_links
        self.rules = rules_of(site.host)
        if site.plugins and site.host != "zensical":  # Zensical runs no such plugin.
            found = (plugin.languages(options) for plugin, options in enabled(site) if plugin.languages)
            self.languages = next(found, None)

    def linked_file(self, path: str, from_file: str) -> str | None:
        if languages := self.languages:
            return languages.linked_file(path, languages.language_of(from_file), self.site_contains)
        if not self.rules.needs_file and has_markdown_suffix(path) and not self.exists(path):
            # The link is rewritten to a page's URL, which another file may have, as `README.md` has for `index.md`.
            return next(self._pages_with_same_url(path))
        return super().linked_file(path, from_file)

    def url_of(self, file: str) -> str:
        return self._url_in(file, self.languages and self.languages.language_of(file))

    def url_from(self, file: str, from_file: str) -> str:
        if self.languages and has_markdown_suffix(file):  # Other files are not copied into each language's folder.
            return self._url_in(file, self.languages.language_of(from_file))
        return self.url_of(file)

    def _url_in(self, file: str, language: str | None) -> str:
        """Return a file's URL in the build of one language."""
        if not (self.languages and language):
            return super().url_of(file)
        _, common_name = self.languages.split(file)
        return self.languages.folder_of(language) + super().url_of(common_name)

    def file_at_url(self, path: str) -> str | None:
        """Return the source file that is published at a decoded path below the site's root, or None."""
        from urllib.parse import unquote

        languages, (folder, _, rest) = self.languages, path.partition("/")
        language = languages and languages.default
        if languages and folder in languages.locales and folder != languages.default:
            language = folder
        else:
            rest = path

        def source_of(name: str) -> str | None:
            if languages and language:
                return languages.translation(name, language, self.site_contains)
            return name if self.site_contains(name) else None

        names = (name + suffix for name in namespaces_at(rest) for suffix in self.rules.page_suffixes)
        pages = [
            file for file in map(source_of, names) if file and same_page(unquote(self._url_in(file, language)), path)
        ]
        if pages:
            return max(pages, key=_precedence)
        others = (file for file in map(source_of, (rest, posixpath.join(rest, "index.html"))) if file)
        copied = (file for file in others if not file.endswith(self.rules.page_suffixes))
        return next(
            (file for file in copied if has_markdown_suffix(file) or same_page(unquote(self.url_of(file)), path)), None
        )

    def site_contains(self, file: str) -> bool:
        return not file.startswith("../") and "\0" not in file and self.exists(file) and not self.is_left_out(file)

    def has_known_url(self, file: str) -> bool:
        return super().has_known_url(file) and not self.is_left_out(file) and self.why_url_is_unknown(file) is None

    def is_left_out(self, file: str) -> bool:
        """Return whether the config keeps this file out of the build, as an excluded file or a draft."""
        site = self.site
        if site.excludes(file) or (site.draft_docs and patterns(site.draft_docs).match_file(file)):
            return True
        return any(plugin.excludes(options)(file) for plugin, options in enabled(site) if plugin.excludes)

    def why_url_is_unknown(self, file: str) -> str | None:
        """Return the reason why a page is not at the URL that `url_of` returns, or None if it is there.

        The reason is a clause for a message that has already named the page.
        """
        for name in sorted(self.site.plugins):
            moves_page = traits_of(name).moves_page
            if moves_page and any(moves_page(options, file) for options in self.site.plugins[name]):
                return f"only the {name} plugin knows its URL"
        return self.why_not_a_page(file)

    def why_not_a_page(self, file: str) -> str | None:
        """Return the reason why the host does not build a Markdown file as a page of its own, or None if it does."""
        if self.site.config_name and has_markdown_suffix(file) and not file.endswith(self.rules.page_suffixes):
            return f"{self.rules.host} does not build a file with the suffix {posixpath.splitext(file)[1]} as a page"
        winner = max(self._pages_with_same_url(file), key=_precedence, default=file)
        return None if winner == file else f"it has the same URL as {winner}"

    def _pages_with_same_url(self, file: str) -> Iterator[str]:
        """Yield each page that would be built at this page's URL, including the page itself."""
        stem = posixpath.splitext(file)[0]
        folder, name = posixpath.split(stem)
        # `a.md`, `a/index.md` and `a/README.md` can all be built at the URL `a/`.
        url_path = folder if name in ("index", "README") else stem
        stems = [stem, url_path, posixpath.join(url_path, "index"), posixpath.join(url_path, "README")]
        for other in {stem + suffix for stem in stems if stem for suffix in self.rules.page_suffixes} - {file}:
            if self.exists(other) and self.url_of(other) == self.url_of(file) and not self.is_left_out(other):
                yield other
        yield file

    def in_repository(self, file: str) -> str | None:
        from pathlib import Path
        from urllib.parse import quote

        root = Path(self.site.root)
        git_root = next((folder for folder in (root, *root.parents) if os.path.exists(folder / ".git")), root)
        path = relative_path(os.path.join(self.docs_dir, file), str(git_root))
        if not self.site.repo_url or path.startswith("../"):
            return None
        file_view = "src" if "bitbucket" in self.site.repo_url else "blob"
        view = "raw" if is_image(file) else file_view
        return f"{self.site.repo_url.rstrip('/')}/{view}/HEAD/{quote(path)}"


def _precedence(file: str) -> tuple[int, bool, str]:
    """Return a sort key that is greatest for the page that MkDocs keeps when several have the same URL.

    MkDocs drops a README that is next to an index page. Otherwise, the page that it writes last remains, which is the
    deepest one, or else the last by name.
    """
    return file.count("/"), not posixpath.basename(file).startswith("README."), file
