"""What one version of a site has at the address of a page or a heading."""

import os
from collections.abc import Collection, Mapping
from contextlib import suppress
from functools import cache
from urllib.parse import quote, unquote

from mdsel_ext.errors import MdselError
from mdsel_ext.files import relative_path
from mdsel_ext.linking.resolver import LinkResolver
from mdsel_ext.linking.targets import LinkOrigin
from mdsel_ext.model.page import Page
from mdsel_ext.site.config import SiteConfig
from mdsel_ext.site.layout import Layout
from mdsel_ext.site.plugins import enabled
from mdsel_ext.site.redirects import Address, Arrival, MovedUrl, Redirects, normal_address
from mdsel_ext.sources.files.source import FileSource
from mdsel_ext.text.urls import has_markdown_suffix


class PublishedSite:
    """A site or a repository as its readers see it. A `file` is a path from the docs folder, and need not exist.

    A post's URL does not follow from its file. So `posts` has the file that now has the URL of an earlier one, or None.
    """

    def __init__(self, source: FileSource, site: SiteConfig, posts: Mapping[str, str | None]) -> None:
        self.source, self._posts = source, posts
        self.site = next((root.site for root in source.roots if root.site.key == site.key), site)
        self._resolver = LinkResolver(source)
        self._files = self._resolver.files(self.site)
        self.layout = self._files.layout
        self.file_at = cache(self._file_at)

    def path_of(self, file: str) -> str:
        return os.path.normpath(os.path.join(self.site.docs_dir, file))

    def page(self, file: str) -> Page | None:
        with suppress(MdselError):
            return self.source.page_at(self.site, file) if has_markdown_suffix(file) else None
        return None

    def linked_anchors(self, ids: Collection[str]) -> set[Address]:
        """Return the addresses with these ids that the links in the pages name, before any redirect."""
        linked = set()
        for page in self.source.stream() if ids else ():
            origin = LinkOrigin(self.site, page.file, self.layout)
            for link in page.rendered_links or ():
                if (id := normal_address(link.url).id) in ids:
                    linked.add(Address(self._resolver.follow(origin, link.url, link.syntax).file or "", id))
        return linked

    def is_in_site(self, file: str) -> bool:
        """Return whether a site generator decides a file's URL. Otherwise the file is read at its path."""
        return self.site.config_name is not None and not file.startswith("../")

    def is_home(self, file: str) -> bool:
        return self.is_in_site(file) and self.layout.file_at_url("") == file

    def is_post(self, file: str) -> bool:
        return any(plugin.moves_page and plugin.moves_page(options, file) for plugin, options in enabled(self.site))

    def has_plain_url(self, file: str) -> bool:
        """Return whether a file has the URL that it would have on a site with one language."""
        return self.layout.url_of(file) == Layout.url_of(self.layout, file)

    def is_withheld(self, file: str) -> bool:
        """Return whether the site would not build this file, even if it existed."""
        if not self.is_in_site(file):
            return False
        post = self.page(file) if self.is_post(file) else None
        is_unbuilt = self.layout.exists(file) and self._files.why_not_built(file, post.source.header if post else "")
        return bool(is_unbuilt) or self.layout.is_left_out(file)

    def _file_at(self, file: str) -> str | None:
        """Return the file that is published at the URL of `file`, as `a/index.md` can be for `a.md`."""
        if file in self._posts:
            return self._posts[file]
        if self.is_in_site(file) and not self.is_post(file):
            return self.layout.file_at_url(unquote(self.layout.url_of(file)))
        return file if self.layout.exists(file) and not self.is_withheld(file) else None

    def current(self, address: Address) -> Address:
        """Return an address with the name of the file that is published at its URL, if there is one."""
        return address._replace(file=self.file_at(address.file) or address.file)

    def block_at(self, address: Address) -> int | None:
        """Return the number of the block that an address shows without any redirect, or None if there is none."""
        file = None if address.is_external else self.file_at(address.file)
        if not (file and address.id):
            return 0 if file else None
        anchors = self._resolver.anchors(self.site, file)
        node = anchors and anchors.node_with(address.id)
        return node.number if node else None

    def has(self, address: Address) -> bool:
        return self.block_at(address) is not None

    def visit(self, address: Address, redirects: Redirects) -> Arrival:
        return redirects.follow(self.current(address), lambda file: self.file_at(file) is not None, self.has)

    def works(self, url: MovedUrl, redirects: Redirects) -> bool:
        """Return whether an old address leads to its content, or to what a redirect of its own names instead."""
        end, by_anchor, is_endless = self.visit(url.old, redirects)
        if end.is_external or is_endless:
            return not is_endless
        is_in_page = self.file_at(end.file) == url.new.file
        if is_in_page and end.id == url.new.id:  # This also covers the ids that only a build makes.
            return True
        is_chosen = by_anchor or (not url.old.id and url.old.file in redirects.pages)
        return self.has(end) and (is_chosen or (is_in_page and self.block_at(end) == self.block_at(url.new)))

    def url_of(self, address: Address) -> str:
        """Return an address as `lost_urls` lists it."""
        if self.is_in_site(address.file) and not self.is_post(address.file):
            fragment = f"#{quote(address.id, safe=':')}" if address.id else ""
            return (self.layout.site_url or "/") + self.layout.url_of(address.file) + fragment
        return str(address._replace(file=relative_path(self.path_of(address.file), self.site.root)))
