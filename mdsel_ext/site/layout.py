"""The URLs of a site's files, and the targets of the links in its pages."""

import os
import posixpath
import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple, Self

from mdsel_ext.files import relative_path
from mdsel_ext.site.languages import Languages
from mdsel_ext.site.link_rules import MKDOCS
from mdsel_ext.text.urls import Relocate, has_markdown_suffix, join_url_paths, relative


class ResolvedLink(NamedTuple):
    """The target of a relative link."""

    link: str  # The link as it is written.
    url: str  # The target's URL, relative to the site's root or, if it starts with `/`, to the domain.
    file: str | None  # The target's path in the docs folder, if the link names a source file.
    tail: str  # The link's query and fragment, such as `?v=2#install`.
    named: str = ""  # The path in the docs folder that the link spells. Under i18n, `file` may be a translation of it.


class Layout:
    """A host's rules for URLs and links. Subclasses add what a config, a snapshot or a running build knows.

    Every `file` argument is a path relative to the docs folder, and starts with `../` for a file outside it. A link's
    `syntax` is MARKDOWN, BUILT or the name of its attribute in raw HTML.
    """

    def __init__(
        self,
        docs_dir: str,
        site_url: str | None = None,
        directory_urls: bool = False,
        is_file: Callable[[str], bool] = os.path.isfile,
    ) -> None:
        self.docs_dir = docs_dir
        self.site_url = site_url.rstrip("/") + "/" if site_url else None
        self.directory_urls = directory_urls
        self.absolute_links = False  # Whether a link that starts with `/` can name a file in the docs folder.
        self.rules = MKDOCS
        self.languages: Languages | None = None  # These are set if a plugin builds the site in several languages.
        self._is_file = is_file

    def remembering_targets(self) -> Self:
        """Return a copy that resolves each recent link only once. Use it only while the site's files do not change."""
        from copy import copy

        layout = copy(self)
        vars(layout)["target"] = lru_cache(maxsize=10_000)(layout.target)
        return layout

    def linked_file(self, path: str, from_file: str) -> str | None:
        """Return the source file that a link to this path in the docs folder means, or None if it is just a URL.

        A path with a Markdown suffix always means a file, even a missing one.
        """
        return path if has_markdown_suffix(path) or self.exists(path) else None

    def exists(self, file: str) -> bool:
        """Return whether the file exists in the site's sources."""
        return self._is_file(os.path.join(self.docs_dir, file))

    def site_contains(self, file: str) -> bool:
        """Return whether the built site contains this file."""
        return self.exists(file)

    def has_known_url(self, file: str) -> bool:
        """Return whether this page is known to be at the URL that `url_of` returns. A plugin may put it elsewhere."""
        return not file.startswith("../")

    def in_repository(self, file: str) -> str | None:
        """Return the URL of a project file on the repository's website, or None if it is not known."""
        return None

    def import_image(self, file: str) -> str | None:
        """Add an image from outside the docs folder to the site, and return its path there.

        Return None if the image cannot be added. This base class never adds one.
        """
        return None

    def url_of(self, file: str) -> str:
        """Return the URL of a file, relative to the site's root."""
        from urllib.parse import quote

        if not has_markdown_suffix(file):
            return quote(file)
        folder, name = posixpath.split(posixpath.splitext(file)[0])
        name = "index" if name == "README" else name
        if not self.directory_urls:
            return quote(posixpath.join(folder, f"{name}.html"))
        return quote(posixpath.join(folder, "" if name == "index" else f"{name}/"))

    def url_from(self, file: str, from_file: str) -> str:
        """Return the URL that a link to a file gets in the page `from_file`. Under i18n, it is in the same language."""
        return self.url_of(file)

    def rewrites(self, path: str, syntax: str) -> bool:
        """Return whether the host resolves a link with this path and syntax from its page's source file."""
        return syntax in self.rules.syntaxes and (self.absolute_links or not path.startswith("/"))

    def base_of(self, file: str, syntax: str) -> str:
        """Return the URL from which a relative link in the page `file` is resolved, if it names no source file."""
        from urllib.parse import quote

        return quote(file) if syntax in self.rules.syntaxes and not self.rules.needs_file else self.url_of(file)

    def target(self, link: str, file: str, syntax: str) -> ResolvedLink | None:
        """Resolve a link in the page `file` as the host and then a browser would.

        Return None if the link is empty or malformed, or has a scheme or a host name.
        """
        parts = None if link.startswith("https://") else _path_and_tail(link)
        if parts is None:
            return None
        path, tail = parts
        if not path:  # A link such as `#install` stays on its own page.
            return ResolvedLink(link, self.url_of(file), file if syntax in self.rules.syntaxes else None, tail, file)
        named, is_rewritten = self._file_at(path, file), self.rewrites(path, syntax)
        # No host follows a link that leaves the docs folder. A link in the project's README may lead into it.
        leaves_docs = join_url_paths(posixpath.dirname(file), path).startswith("../") and not file.startswith("../")
        stays_in_docs = not leaves_docs and not named.startswith("../")
        if is_rewritten and stays_in_docs and (linked_file := self.linked_file(named.rstrip("/"), file)):
            return ResolvedLink(link, self.url_from(linked_file, file), linked_file, tail, named.rstrip("/"))
        url = join_url_paths(posixpath.dirname(self.base_of(file, syntax)), path)
        return ResolvedLink(
            link, url.lstrip("/") if is_rewritten and not self.rules.needs_file else url, None, tail, named
        )

    def written_as(self, url: str, file: str, syntax: str) -> str:
        """Return the link that leads from the page `file` to a URL as in `ResolvedLink.url`, and names no file."""
        return relative(url, self.base_of(file, syntax))

    def path_in_site(self, url: str) -> str | None:
        """Return the decoded path below the site's root of a full URL or a `ResolvedLink.url`. None means elsewhere."""
        from urllib.parse import unquote, urljoin, urlsplit

        site = urlsplit(self.site_url or "/")
        if full_url := re.fullmatch(r"(?is)(?:https?:)?//([^/?#]*)([^?#]*).*", url):
            if full_url[1].lower() != site.netloc.lower() or not site.netloc:
                return None
            url = full_url[2] or "/"
        elif url.startswith("../") and not self.site_url:  # Nothing says what is above the site's root.
            return None
        url = re.sub("(?i)%2e", ".", url)  # A browser reads `%2e%2e` as `..`.
        path = urljoin(f"http://site{site.path}", f"/.{url}" if url.startswith("/") else f"./{url}")
        path, root = unquote(path.removeprefix("http://site")), unquote(site.path)
        below_root = path[len(root) :].lstrip("/")
        # After decoding, a `%2F` may have made a path that leaves the site.
        return below_root if f"{path}/".startswith(root) and ".." not in below_root.split("/") else None

    def file_named(self, link: str, file: str) -> tuple[str, str] | None:
        """Return the file that a link in the page `file` names, and the link's `?query#fragment`.

        Unlike `target`, this never reads the link as a URL. A leading `/` is ignored, and the file need not exist.
        Return None if the link has no path, or has a scheme or a host name.
        """
        parts = _path_and_tail(link)
        path, tail = parts or ("", "")
        return (self._file_at(path.lstrip("/"), file), tail) if path else None

    def _file_at(self, path: str, file: str) -> str:
        """Return the file that a link's path names from the page `file`, relative to the docs folder."""
        from urllib.parse import unquote

        joined = join_url_paths(posixpath.dirname(file), unquote(path)).lstrip("/")
        if not joined.startswith("../"):
            return joined
        # The path may leave the docs folder and come back into it: `../docs/a.md` is `a.md`.
        shortest = relative_path(os.path.join(self.docs_dir, joined), self.docs_dir)
        return "" if shortest == "." else shortest

    def relocator(self, file: str, write: Callable[[ResolvedLink], str | None]) -> Relocate:
        """Return a function that rewrites one link of the page `file`, given the link and its syntax.

        The function resolves the link and returns what `write` makes of the result. It returns the link unchanged if
        the link is not relative to the site, or if `write` returns None.
        """

        def relocate(link: str, syntax: str) -> str:
            target = self.target(link, file, syntax)
            new_link = write(target) if target else None
            return link if new_link is None else new_link

        return relocate

    def link_to(self, url: str, from_url: str) -> str:
        """Return a link to `url` for use in the file at the URL `from_url`. It is absolute if `site_url` is known."""
        from urllib.parse import urljoin

        if self.site_url:
            # With `./` in front, a colon in the first segment is not read as a URL scheme.
            return urljoin(self.site_url, url if url.startswith("/") else f"./{url}")
        return relative(url, from_url)


def _path_and_tail(link: str) -> tuple[str, str] | None:
    """Split a link into its path and the rest. Return None if it is empty, malformed, or has a scheme or host name."""
    from urllib.parse import urlsplit

    try:
        parts = urlsplit(link)
    except ValueError:
        return None
    return None if parts.scheme or parts.netloc or not link else (parts.path, link[len(parts.path) :])
