"""The last step of a change, which lists the URLs that it loses, or keeps them working."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from mdsel_ext.editing.change import PendingChange
from mdsel_ext.editing.editable import EditablePage
from mdsel_ext.editing.urls.anchors import add_anchors, can_have_anchor, kept_ids, remove_anchors, verify_anchors
from mdsel_ext.editing.urls.chains import collapsed, earlier_urls, obsolete_entries, redirects_in
from mdsel_ext.editing.urls.config_entries import ConfigEntries, entries_of, plugin_for
from mdsel_ext.editing.urls.pins import update_pins
from mdsel_ext.editing.urls.published import PublishedSite
from mdsel_ext.editing.verify.posts import post_slug
from mdsel_ext.editing.verify.sites import side_effect
from mdsel_ext.linking.anchors import Anchors
from mdsel_ext.model.page import Page
from mdsel_ext.site.config import SiteConfig
from mdsel_ext.site.redirects import Address, MovedUrl, Redirects, normal_address
from mdsel_ext.text.urls import has_markdown_suffix
from mdsel_ext.text.words import plural

_ON_GITHUB = "GitHub cannot redirect a file or a section that moves"
_MAX_NAMED = 3  # The number of URLs that a warning names.


def record_urls(change: PendingChange, site: SiteConfig, moved: Sequence[MovedUrl], keep: bool) -> list[MovedUrl]:
    """Update a site's redirects for a verified change, and return the URLs that no longer work.

    `moved` has each page and each id whose content is now at another address. With `keep`, anchors and redirects are
    added for them. The URLs that are returned are also added to `change.lost_urls`, with warnings. Call this once for
    a site, and once for its repository. It raises EDIT_SPILLS if it cannot verify what it would write.
    """
    change.end_step()
    keeper = _UrlKeeper(change, site, moved)
    lost = keeper.run(keep)
    earlier_notice = _notice(change.lost_urls)
    change.lost_urls[:] = dict.fromkeys([*change.lost_urls, *(keeper.before.url_of(url.old) for url in lost)])
    by_reason: dict[str, list[str]] = defaultdict(list)
    for url, reason in lost.items():
        if keep or reason == _ON_GITHUB:  # That limit is worth knowing before the option is tried.
            by_reason[reason].append(keeper.before.url_of(url.old))
    if not keep and any(reason != _ON_GITHUB for reason in lost.values()):
        change.warnings[:] = [*(text for text in change.warnings if text != earlier_notice), _notice(change.lost_urls)]
    change.warnings += (f"{_listed(urls)} cannot be kept, because {reason}." for reason, urls in by_reason.items())
    if any(not old.id and keeper.before.is_home(old.file) for old, _ in lost):
        change.warnings.append("This move leaves the site without a home page. Add an index.md, or a redirect for it.")
    return list(lost)


def _notice(urls: Sequence[str]) -> str:
    return f"This change breaks {plural(len(urls), 'URL')}, which `lost_urls` lists. To keep URLs, use --keep-urls."


def _listed(urls: Sequence[str]) -> str:
    others = f" and {len(urls) - _MAX_NAMED} more" if len(urls) > _MAX_NAMED else ""
    return f"The URL{'s' if len(urls) > 1 else ''} {', '.join(urls[:_MAX_NAMED])}{others}"


class _UrlKeeper:
    """The steps of `record_urls`. `_entries` has the redirects that the config will get."""

    def __init__(self, change: PendingChange, site: SiteConfig, moved: Sequence[MovedUrl]) -> None:
        self._change, self._posts = change, dict[str, str | None]()
        self.before, self._former = PublishedSite(change.before, site, {}), Redirects.of(site)
        self._after = PublishedSite(change.after(), site, self._posts)
        self._moved = [variant for url in moved if self._had_url(url.old.file) for variant in self._languages(url)]
        # An anchor in such a file also appears in the pages that include it.
        in_pages = {(old.id, new.id) for old, new in self._moved}
        included = (url for url in moved if self._belongs_to_repository(url.old.file))
        self._included = [url for url in included if (url.old.id, url.new.id) in in_pages]
        self._posts |= {old.file: self._post_at(old.file, new.file) for old, new in moved if self._is_post(old)}
        self._config, self._entries = ConfigEntries(change, self._after.site), entries_of(self._after.site)
        self._moved += [url for url in self._through_removed_redirects() if url.old != url.new]
        self._editable_keys = self._config.editable()
        self._reasons: dict[Address, str] = {}  # Why an old address cannot be kept.
        self._is_disabled = cache(self._config.is_disabled)

    def _through_removed_redirects(self) -> Iterator[MovedUrl]:
        """Yield the URLs that worked through a page's redirect, if a new page takes that redirect's place."""
        places, remaining = dict(self._moved), redirects_in(self._entries, self._after).pages
        for file, target in self._former.pages.items():
            if file in remaining or target.is_external:
                continue
            if (place := places.get(target, target)).file != file:
                yield MovedUrl(Address(file), place)
            page = None if target.id else self.before.page(target.file)
            for id, node in Anchors(page).ids.items() if page else ():
                old, address = Address(file, id), Address(target.file, id)
                if page and page.blocks[node.number].is_section and old not in self._former.anchors:
                    yield MovedUrl(old, places.get(address, address))

    def _had_url(self, file: str) -> bool:
        is_replaced = file in self._former.pages and self.before.layout.exists(file)
        return not (is_replaced or self.before.is_withheld(file) or self._belongs_to_repository(file))

    def _belongs_to_repository(self, file: str) -> bool:
        """Return whether a file that the site may include has its own URLs on GitHub, which are listed separately."""
        return self._change.source.reading.github and file.startswith("../")

    def _languages(self, url: MovedUrl) -> Iterator[MovedUrl]:
        """Yield a URL, and its counterpart in each language that shows the page untranslated."""
        yield url
        layout, file = self.before.layout, url.old.file
        if (languages := layout.languages) and has_markdown_suffix(file) and self.before.is_in_site(file):
            _, name = languages.split(file)
            for language in (other for other in languages.locales if other != languages.language_of(file)):
                if languages.translation(name, language, layout.site_contains) == file:
                    old = url.old._replace(file=languages.join(language, name))
                    new_file = languages.join(language, languages.split(url.new.file)[1])
                    yield MovedUrl(old, self._after.current(url.new._replace(file=new_file)))

    def _is_post(self, address: Address) -> bool:
        return not address.id and self.before.is_in_site(address.file) and self.before.is_post(address.file)

    def _post_at(self, old_file: str, new_file: str) -> str | None:
        """Return the new file of a post if the post keeps its URL, or else None."""
        old, new = self.before.page(old_file), self._after.page(new_file)
        is_same = old and new and post_slug(old, self.before.site) == post_slug(new, self._after.site)
        return new_file if is_same else None

    def run(self, keep: bool) -> dict[MovedUrl, str]:
        """Make the changes, and return each URL that is lost with the reason why it cannot be kept, if there is one."""
        self._free_ids()
        self._update_entries()
        urls = list(self._moved)
        if keep:
            self._add_entries([url for url in urls if not url.old.id])
            self._restore_keys()
            urls += earlier_urls(self._former, redirects_in(self._entries, self._after), self._moved)
            self._add_anchors([url for url in (*urls, *self._included) if url.old.id])
            self._add_entries([url for url in urls if url.old.id and url.old not in self._reasons])
        stranded = self._remove_stranded_entries()
        self._config.write(self._entries)
        lost = self._broken(urls)
        for url in (url for url in lost if keep and url.old not in self._reasons):
            reason = f"{self.before.url_of(url.old)} would not lead to {url.new}"
            raise side_effect(reason, "Check the site's redirects for that page, or leave out --keep-urls.")
        on_github = (url.old for url in lost if self.before.site.is_repository and url.old.file != url.new.file)
        reasons = self._reasons | dict.fromkeys(on_github, _ON_GITHUB)
        own = set(self._moved)
        listed = [*(url for url in lost if url in own), *stranded]
        return {url: reasons.get(url.old, "its page is gone, and has no redirect") for url in listed}

    def _broken(self, urls: Sequence[MovedUrl]) -> list[MovedUrl]:
        redirects = redirects_in(self._entries, self._after)
        return [url for url in urls if not self._after.works(url, redirects)]

    def _remove(self, keys: Iterable[str], reason: str) -> None:
        for old in [old for old in keys if old in self._editable_keys]:
            self._change.warnings.append(
                f"The redirect from {old} to {self._entries.pop(old)} was removed, because {reason}."
            )

    def _remove_stranded_entries(self) -> list[MovedUrl]:
        """Remove and return the anchor redirects of the lost pages. They cannot work, and would fail a strict build."""
        files = {url.old.file for url in self._moved} - self._entries.keys()
        gone = {file for file in files if not self._after.file_at(file)}
        stranded = {old: new for old, new in self._entries.items() if normal_address(old).file in gone}
        self._remove(stranded, "its page is gone")
        return [MovedUrl(normal_address(old), normal_address(new)) for old, new in stranded.items()]

    def _update_entries(self) -> None:
        """Remove the redirects of what exists again, and point the others at the final place of their content."""
        self._remove(
            obsolete_entries(self._entries, self.before, self._after, self._moved), "that address exists again"
        )
        self._entries = collapsed(self._entries, self._editable_keys, self._after, self._moved)

    def _restore_keys(self) -> None:
        """Restore the old keys of the anchor redirects in a page that moves and is now redirected.

        Moving `a.md` to `b.md` changes the key `a.md#x` to `b.md#x`, but readers' links have the former. The latter
        stays too only if a link in the site uses it.
        """
        pages, keys = dict(self._moved), {normal_address(key): key for key in self._entries}
        copies = {}
        for old in self._former.anchors:
            page = pages.get(Address(old.file))
            if page and old not in keys and old.file in self._entries and (key := keys.get(page._replace(id=old.id))):
                self._entries[str(old)], copies[key] = self._entries[key], old.id
        linked = self._after.linked_anchors(set(copies.values()))
        for key in (key for key in copies if normal_address(key) not in linked):
            del self._entries[key]

    def _add_entries(self, urls: Sequence[MovedUrl]) -> None:
        """Add a redirect for each URL that needs one and can have one."""
        keys = {normal_address(key): key for key in self._entries}
        for url in self._broken(urls):
            if reason := self._obstacle(url):
                self._reasons[url.old] = reason
            else:
                old = self._after.current(url.old)
                self._entries[keys.get(old, str(old))] = str(url.new)

    def _obstacle(self, url: MovedUrl) -> str | None:
        """Return why no redirect can keep a URL, as a clause that follows "because", or None if one can."""
        (old, new), after, site = url, self._after, self._after.site
        is_redirected = old.file in self._entries
        if after.has(old) and not is_redirected:
            return f"other content now has that {'id' if old.id else 'URL'}"
        if not after.is_in_site(old.file) or not after.is_in_site(new.file):
            return "only the pages of a site with a config can be redirected"
        if not (has_markdown_suffix(old.file) and has_markdown_suffix(new.file)):
            return "only pages can be redirected"
        if "#" in old.file + new.file:
            return "a redirect cannot name a file that has # in its path"
        if self.before.is_post(old.file) and not after.file_at(old.file):
            return "only the blog plugin knows the URL of a post"
        if not after.file_at(new.file):
            return f"the site does not build {new.file}"
        if old.id and not (is_redirected or after.file_at(old.file)):
            return self._reasons.get(Address(old.file), "its page is gone, and has no redirect")
        if not old.id and not (after.has_plain_url(old.file) and after.has_plain_url(new.file)):
            return "mkdocs-redirects does not know the URLs that the i18n plugin gives to pages"
        if self._is_disabled(plugin := plugin_for(site, str(old))):
            return f"the plugin {plugin} is disabled in {site.config_name}"
        return None

    def _add_anchors(self, urls: Sequence[MovedUrl]) -> None:
        """Add an anchor for each URL that leads to the page of its heading, with an id that is free there."""
        after, redirects = self._after, redirects_in(self._entries, self._after)
        wanted: dict[str, list[MovedUrl]] = defaultdict(list)
        for url in self._broken(urls):
            end = after.visit(url.old, redirects).address
            is_merged = redirects.pages.get(url.old.file, Address("")).id
            is_in_page = after.file_at(end.file) == url.new.file and end.id == url.old.id
            if is_in_page and not (is_merged or after.has(end)):
                wanted[url.new.file].append(url)
        earlier, added = self._change.files_after(), dict[Page, dict[str, int]]()
        for page in filter(None, map(after.page, wanted)):
            editable, ids = self._editable(page), dict[str, int]()
            for url in wanted[page.file]:
                number = after.block_at(url.new) or 0
                if can_have_anchor(editable, page.blocks[number]):
                    ids.setdefault(url.old.id, number)
                elif page.blocks[number].is_section or not after.has(url.new):
                    self._reasons[url.old] = "its heading is included, generated or written in HTML"
            if ids:
                add_anchors(self._change, editable, ids)
                added[page] = ids
        if added:
            self._change.end_step()
            update_pins(self._change, self.before.site, earlier, [after.path_of(page.file) for page in added])
            self._read_again()
        for page, ids in added.items():
            # The page may also embed a heading that has gained an anchor, which changes none of its blocks.
            verify_anchors(page, self._after.page(page.file), ids)

    def _free_ids(self) -> None:
        """Remove each kept anchor whose id the change gives to a heading."""
        change, after, ids = self._change, self._after, defaultdict[str, set[str]](set)
        for _, new in (*self._moved, *self._included):
            if new.id and after.layout.exists(new.file):
                ids[new.file].add(new.id)
        earlier, edited = change.files_after(), []
        for file, new_ids in ids.items():
            text = change.file(change.unmoved(after.path_of(file))).text
            if new_ids & kept_ids(text) and (page := after.page(file)):
                remove_anchors(change, self._editable(page), new_ids & {block.id for block in page.blocks})
                edited.append(after.path_of(file))
        if change.replacements():
            change.end_step()
            update_pins(change, self.before.site, earlier, edited)
            self._read_again()

    def _editable(self, page: Page) -> EditablePage:
        entry = self._after.source.entry_of(page)
        file = self._change.file(self._change.unmoved(entry.path), project=self._change.project_of(entry.site))
        return EditablePage(page, entry, file)

    def _read_again(self) -> None:
        self._after = PublishedSite(self._change.after(), self.before.site, self._posts)
