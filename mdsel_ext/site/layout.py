"""Where a site's files end up, and where the links of its pages lead."""

import os
import posixpath
from collections.abc import Callable
from typing import NamedTuple

from mdsel_ext.text.urls import Relocate, is_page, relative


class ResolvedLink(NamedTuple):
    """Where a relative link leads."""

    link: str  # as written
    url: str  # from the site's root
    file: str | None  # from the docs folder, if the link names a source file
    tail: str  # the query and the fragment


class Layout:
    """MkDocs' rules for URLs. The plugin overrides them with what the build really did."""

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
        self.absolute_links = False  # whether a link that starts with `/` can name a file of the docs folder
        self._is_file = is_file

    def has(self, file: str) -> bool:
        return is_page(file) or self.exists(file)

    def exists(self, file: str) -> bool:
        return self._is_file(os.path.join(self.docs_dir, file))

    def builds(self, file: str) -> bool:
        """Whether the site has this file."""
        return self.exists(file)

    def is_built(self, file: str) -> bool:
        """Whether this page is known to be at its `url_of`."""
        return not file.startswith("../")

    def in_repository(self, file: str) -> str | None:
        """The URL of a file of the project on its repository's pages."""
        return None

    def import_image(self, file: str) -> str | None:
        """Make an image from outside the docs folder one of the site's files, and return its name as such."""
        return None

    def url_of(self, file: str) -> str:
        from urllib.parse import quote

        if not is_page(file):
            return quote(file)
        folder, name = posixpath.split(posixpath.splitext(file)[0])
        name = "index" if name == "README" else name
        if not self.directory_urls:
            return quote(posixpath.join(folder, f"{name}.html"))
        return quote(posixpath.join(folder, "" if name == "index" else f"{name}/"))

    def target(self, link: str, file: str, raw: bool) -> ResolvedLink | None:
        """Follow a link of the page `file`; None if it has a scheme or a host.

        A Markdown link to a source file is relative to that page's file. Any other, and every link in
        raw HTML, is left to the browser, and so is relative to the page's URL.
        """
        parts = _path_and_tail(link)
        if parts is None:
            return None
        path, tail = parts
        if not path:
            return ResolvedLink(link, self.url_of(file), None if raw else file, tail)
        named = self._file_at(path, file)
        may_name_a_file = not raw and (self.absolute_links or not path.startswith("/"))
        # MkDocs does not follow a link that leaves the docs folder, though a README's may come back into it.
        leaves_docs = _join(posixpath.dirname(file), path).startswith("../") and not file.startswith("../")
        if may_name_a_file and not (leaves_docs or named.startswith("../")) and self.has(named):
            return ResolvedLink(link, self.url_of(named), named, tail)
        return ResolvedLink(link, _join(posixpath.dirname(self.url_of(file)), path), None, tail)

    def file_named(self, link: str, file: str) -> tuple[str, str] | None:
        """The file that a link of `file` names if it names one, and the link's tail."""
        parts = _path_and_tail(link)
        return (self._file_at(parts[0].lstrip("/"), file), parts[1]) if parts and parts[0] else None

    def _file_at(self, path: str, file: str) -> str:
        """A path may leave the docs folder and come back."""
        from urllib.parse import unquote

        named = _join(posixpath.dirname(file), unquote(path)).lstrip("/")
        if not named.startswith("../"):
            return named
        inside = os.path.relpath(os.path.join(self.docs_dir, named), self.docs_dir).replace(os.sep, "/")
        return "" if inside == "." else inside

    def relocator(self, file: str, write: Callable[[ResolvedLink], str | None]) -> Relocate:
        """Rewrites the relative links of the page `file`, but for those for which `write` gives None."""

        def relocate(link: str, raw: bool) -> str:
            target = self.target(link, file, raw)
            written = write(target) if target else None
            return link if written is None else written

        return relocate

    def address(self, url: str, holder: str) -> str:
        """How the file at the URL `holder` writes a link to `url`: absolute where the site's URL is known."""
        from urllib.parse import urljoin

        if self.site_url:
            return urljoin(self.site_url, url if url.startswith("/") else f"./{url}")
        return relative(url, holder)


def _path_and_tail(link: str) -> tuple[str, str] | None:
    """None if it has a scheme or a host."""
    from urllib.parse import urlsplit

    try:
        parts = urlsplit(link)
    except ValueError:
        return None
    return None if parts.scheme or parts.netloc or not link else (parts.path, link[len(parts.path) :])


def _join(folder: str, path: str) -> str:
    joined = posixpath.normpath(posixpath.join(folder, path))
    if joined == ".":
        return ""
    return joined.rstrip("/") + "/" if posixpath.basename(path) in ("", ".", "..") else joined
