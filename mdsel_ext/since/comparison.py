"""Trying each old URL on the present version, and finding the content of those that fail."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple
from urllib.parse import quote, unquote

from mdsel_ext.diffing.successors import Successor, Successors
from mdsel_ext.linking.resolver import LinkResolver
from mdsel_ext.linking.targets import BROKEN, OK, LinkOrigin, Target
from mdsel_ext.model.page import Page
from mdsel_ext.selectors.lookup import Match
from mdsel_ext.since.old_urls import OldUrl, OldUrls, is_built
from mdsel_ext.site.config import SiteConfig
from mdsel_ext.site.plugins import enabled
from mdsel_ext.site.redirects import Address
from mdsel_ext.sources.files.source import FileSource
from mdsel_ext.text.front_matter import header_value
from mdsel_ext.text.urls import BUILT, MARKDOWN, has_markdown_suffix, namespaces_at, same_page

# The keys of a blog post's front matter from which the plugin may make its URL.
_POST_KEYS = ("slug", "date", "categories")
_URL_OPTION = re.compile(r"blog_dir|post_url|post_slugify")


class UrlState(NamedTuple):
    """What has become of an old URL."""

    url: OldUrl
    is_lost: bool
    successor: Successor  # Where its content is now.
    shown: Match | None  # What a reader sees at the URL now, if that is known.
    doubt: str | None  # Why only a build could tell whether it works, as a clause.


class UrlComparison:
    """The `states` of some old URLs in the version `new`."""

    def __init__(self, old: OldUrls, urls: Sequence[OldUrl], new: FileSource) -> None:
        self._old, self._new, self.resolver = old, new, LinkResolver(new)
        new.keep_pages()
        self._sites = {site.key: site for site in new.configured_sites()}
        pages = ((page, new.entry_of(page)) for page in new.stream())
        self._pages = {page.namespace: page for page, entry in pages if is_built(self.resolver, entry, page)}
        targets = [(url, self._target(url)) for url in urls]
        at_same_address = {
            url.node.block: shown
            for url, target in reversed(targets)  # In this order, a section's own id decides.
            if url.node and not url.is_redirect and (shown := self._shown(target))
        }
        olds = dict.fromkeys(url.node.page for url in urls if url.node)
        successors = Successors(olds, self._pages.values(), at_same_address)
        self.states = [
            self._state(url, target, successors.of(url.node.block) if url.node else Successor())
            for url, target in targets
        ]

    def site_of(self, place: Match) -> SiteConfig:
        return self._new.entry_of(place.page).site

    def present_site(self, url: OldUrl) -> SiteConfig:
        """Return a URL's site as this version has it, which may have more redirects than `url.site`."""
        return self._sites.get(url.site.key, url.site)

    def address_of(self, url: OldUrl) -> Address | None:
        """Return the address by which a redirect would now name an old URL, or None if no file could have that URL."""
        files, path = self.resolver.files(self.present_site(url)), url.path
        if path is None:
            return url.address
        known = (files.layout.file_at_url(path), files.redirect_at(path), url.address.file)
        names = (*filter(None, known), *(f"{name}.md" for name in namespaces_at(path)))
        fitting = (name for name in names if same_page(unquote(files.layout.url_of(name)), path))
        return next((Address(name, url.address.id) for name in fitting if has_markdown_suffix(name)), None)

    def lacks_embed(self, url: OldUrl) -> bool:
        """Return whether a URL's heading was embedded, and its page now has an embed that fails."""
        node, page = url.node, self._pages.get(url.node.page.namespace) if url.node else None
        was_embedded = (
            node and url.address.id and any(embed.line == node.block.lines[0] for embed in node.page.source.embeds)
        )
        return bool(was_embedded and page and any(embed.error for embed in page.source.embeds))

    def _target(self, url: OldUrl) -> Target:
        """Open an old URL as a browser would."""
        site, (file, id) = self.present_site(url), url.address
        files, fragment = self.resolver.files(site), f"#{quote(id)}" if id else ""
        origin = LinkOrigin(site, "index.md", files.layout)
        if url.path is None:
            target = self.resolver.follow(origin, f"./{quote(file)}{fragment}", MARKDOWN)
            is_post = url.old_site.config_name and site.config_name
            if is_post and not self._is_same_post(url, target):
                reason = self._old.resolver.files(url.old_site).why_url_is_unknown(file)
                return Target(OK).unverified(f"{reason}, and its path, title or front matter has changed")
            return target
        target = self.resolver.follow(origin, f"./{quote(url.path)}{fragment}", BUILT)
        if target.status != OK:  # The path may look like that of another version or project, but it was this site's.
            return target._replace(status=BROKEN, is_unverified=False)
        if target.file and (reason := files.why_url_is_unknown(target.file)):
            return Target(OK).unverified(f"{target.file} is now a page for which {reason}")
        if id and target.file and not has_markdown_suffix(target.file):
            return target.unverified(f"{target.file} is not a Markdown page")
        return target

    def _is_same_post(self, url: OldUrl, target: Target) -> bool:
        """Return whether a page whose URL a plugin chooses has kept all that the URL may be made from."""

        def settings(site: SiteConfig) -> list[object]:
            blogs = (options for plugin, options in enabled(site) if plugin.moves_page)
            named = (item for options in blogs for item in sorted(options.items()) if _URL_OPTION.match(item[0]))
            return [site.use_directory_urls, *named]

        def inputs(page: Page) -> list[object]:
            slug, date, categories = (header_value(page.source.header, key) for key in _POST_KEYS)
            return [slug or page.title, date.get("created") if isinstance(date, Mapping) else date, categories]

        page = self._pages.get(target.page.namespace) if target.page else None
        is_same_site = settings(url.old_site) == settings(self.present_site(url))
        return bool(page and url.node and is_same_site and inputs(url.node.page) == inputs(page))

    def _shown(self, target: Target) -> Match | None:
        node = target.node if target.status == OK else None
        page = self._pages.get(node.namespace) if node else None
        return Match(page, page.blocks[node.number]) if page and node else None

    def _state(self, url: OldUrl, target: Target, successor: Successor) -> UrlState:
        if target.is_unverified and not self._has_surely_left(url, target, successor):
            return UrlState(url, False, successor, None, target.problem)
        return UrlState(url, target.status != OK or target.is_unverified, successor, self._shown(target), None)

    def _has_surely_left(self, url: OldUrl, target: Target, successor: Successor) -> bool:
        """Return whether a URL is lost although a build might supply it.

        That is so if its content is found elsewhere, and the same plugin or hook was there in the old version too. It
        cannot then have been added to generate what was removed from the sources.
        """
        place, node = successor.certain, url.node
        if not (place and node and url.old_site.config_name and url.path is not None):
            return False
        if self.resolver.files(self.site_of(place)).why_url_is_unknown(place.page.file):
            return False
        if target.page:
            return bool(self._old.resolver.placeholders(node.page, url.old_site).why_may_make(url.address.id))
        may_be_generated = self._old.resolver.files(url.old_site).why_may_be_generated(url.path, True)
        return target.file is None and may_be_generated is not None

    def moved_directives(self) -> Iterator[tuple[OldUrl, str]]:
        """Yield each old page that has lost a line from which a build generates content, with the first such line."""
        for url, _, successor, shown, _ in self.states:
            if url.node and not (url.address.id or url.is_redirect) and (place := shown or successor.certain):
                old, kept = url.node.page, {line.strip() for line in place.page.source.lines}
                lines = (old.source.lines[index].strip() for index in self._old.generating_lines(old, url.old_site))
                if line := next((line for line in lines if line not in kept), None):
                    yield url, line
