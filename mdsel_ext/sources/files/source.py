"""Reading pages from Markdown files, through the cache. `PageSource` and `Pages` document the public methods.

An `Entry` names a page and its file. A namespace is a page's name in selectors, such as `guide/install`.
"""

import json
import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING

from mdsel_ext.cancellation import check_cancelled
from mdsel_ext.dependencies import CONTENT, FILE, Dependencies, InputWatch
from mdsel_ext.disk import DISK, Disk
from mdsel_ext.errors import MdselError, check_choice
from mdsel_ext.files import relative_path
from mdsel_ext.model.page import Page, Provenance, Rendering
from mdsel_ext.model.record import from_record
from mdsel_ext.model.source import Source
from mdsel_ext.selectors.lookup import GitHubDifferences
from mdsel_ext.selectors.renamed import FormerHeading
from mdsel_ext.site.config import HOSTS, SiteConfig
from mdsel_ext.site.plugins import traits_of
from mdsel_ext.site.source_layout import SiteLayout
from mdsel_ext.sources.base import BaseSource
from mdsel_ext.sources.cache import Cache, environment, pack, unpack
from mdsel_ext.sources.files.discovery import Discovery, display_path_of
from mdsel_ext.sources.files.options import ReadOptions
from mdsel_ext.sources.protocol import Entry, PageSource, Revision, Root, as_on_github
from mdsel_ext.text.hashing import digest
from mdsel_ext.text.urls import namespace_of
from mdsel_ext.text.words import MODES, normal_form

if TYPE_CHECKING:
    from mdsel_ext.selectors.old_pages import OldPage
    from mdsel_ext.site.redirects import Redirects
    from mdsel_ext.sources.files.parsers import ParseResult, SiteParsers

_MAX_FORMER_HEADINGS = 100


class FileSource(BaseSource):
    """The pages under some paths. Each is parsed on demand, unless the cache has an up-to-date record of it.

    A record is a parsed page as compressed JSON, which the cache stores and worker processes return.
    """

    def __init__(self, paths: Sequence[str], cache: Cache, reading: ReadOptions, disk: Disk = DISK) -> None:
        if reading.words:
            check_choice("words", reading.words, MODES)
        if reading.host:
            check_choice("host", reading.host, HOSTS)
        super().__init__(cache)
        self._paths = paths
        self.reading, self.disk = reading, disk
        self._watch = InputWatch(disk)  # Every file and folder that was looked at, so that changes can be detected.
        self._parsers: SiteParsers | None = None
        self._site_keys: dict[object, tuple[str, str]] = {}  # See `_keys_of`.
        self._redirects: dict[object, Redirects] = {}  # By the key of each site whose redirects have been needed.
        self._nav_titles: dict[object, dict[str, str]] = {}  # For each site, its navigation's titles by file.
        self._by_path: dict[str, Entry] = {}  # Every entry by its full path, once `page_at` has needed them.
        # One file may be read in both dialects, so these two are keyed by its path or display path and the dialect.
        self._unlisted: dict[tuple[str, str], Page] = {}  # The pages that were read but are not entries.
        self._by_display_path: dict[tuple[str | None, str], Entry] = {}  # The entry of each page that has been read.
        self._compared: dict[str, GitHubDifferences] = {}  # By the namespace of each page that has been compared.
        discovery = Discovery(self._watch, self._read_config, reading)
        discovery.open(paths)
        self._discovery = discovery
        self.roots, self.path_errors, self.path_warnings = discovery.roots, discovery.errors, discovery.warnings

    def entries(self) -> Mapping[str, Entry]:
        with self._lock:
            return self._discovery.entries()

    @property
    def uses_cache(self) -> bool:
        return self._cache.folder is not None

    def _identity(self) -> str:
        return f"{self.reading.trust} {self.reading.github} {[root.path for root in self.roots]}"

    def refreshed(self) -> PageSource:
        return FileSource(self._paths, self._cache, self.reading) if self._watch.has_changed() else self

    def get(self, namespace: str, file: str | None = None) -> Page | None:
        with self._lock:
            if file and not file.endswith(".md") and file in self.entries():
                namespace = file  # Where `a.md` and `a.markdown` both exist, the second's namespace keeps its suffix.
            self._warn_of_namesake(file)
            if namespace in self._kept:
                return self._kept[namespace]
            entry = self._discovery.probe(namespace) or self.entries().get(namespace)
            if entry is None and file:  # A link may also use the path by which the user passed the file.
                path = os.path.abspath(file)
                entry = next((entry for entry in self.entries().values() if entry.path == path), None)
            return entry and self._kept_or_built_page(entry, self._load_record(entry), keep=True)

    def _warn_of_namesake(self, file: str | None) -> None:
        """Warn if a path in a selector is that of a site's page, and also that of another file in its project."""
        for site in (root.site for root in self.roots if root.with_other_files) if file else ():
            page, other = (os.path.join(folder, file or "") for folder in (site.docs_dir, site.root))
            if (
                self.disk.is_file(page)
                and self.disk.is_file(other)
                and self.disk.real_path(page) != self.disk.real_path(other)
            ):
                from_docs = relative_path(other, site.docs_dir)
                self._page_warnings[
                    f"{file} means the site's page. For the project's own {file}, write {from_docs}."
                ] = None

    def in_project(self, file: str) -> Page | None:
        pages = list(dict.fromkeys(filter(None, (self._in_project_of(root, file) for root in self.roots))))
        page, others = next(iter(pages), None), pages[1:]
        if page and others:
            paths = f"{page.provenance.file_path} was read, and not {others[0].provenance.file_path}"
            advice = "To choose, name the paths, as in NAME=PATH, and put the name before the file."
            page = page._replace(warnings=[*page.warnings, f"{page.file}: several projects have it. {paths}. {advice}"])
            self._page_warnings[page.warnings[-1]] = None
        return page

    def _in_project_of(self, root: Root, file: str) -> Page | None:
        path = root.site.path_in_project(file) if root.is_project else None
        if not path or self._watch.check(f"{FILE}:{path}") is None:
            return None
        from_docs = relative_path(path, root.site.docs_dir)
        if root.with_other_files and from_docs.startswith("../"):
            return self.get("", path)  # It is a page, unless it is hidden or git ignores it.
        is_wanted = from_docs.startswith("../") or not root.site.excludes(from_docs)
        return self.page_at(root.site, from_docs) if is_wanted else None

    def page_at(self, site: SiteConfig, file: str) -> Page | None:
        path = os.path.normpath(os.path.join(site.docs_dir, file))
        with self._lock:
            if (entry := self.entry_at(path)) and entry.site.dialect == site.dialect:
                return self.get(entry.namespace)
            key = path, site.dialect
            if (
                key not in self._unlisted
                and self.disk.is_file(path)
                and (self.reading.trust or self.disk.is_inside(path, site.root))
            ):
                namespace = namespace_of(relative_path(path, site.root) if file.startswith("../") else file)
                entry = Entry(namespace, path, display_path_of(self.roots[0].display_path, path), file, site)
                self._unlisted[key] = self.read_page(entry)
            return self._unlisted.get(key)

    def old_page(self, namespace: str) -> "OldPage | None":
        with self._lock:
            entry = self._discovery.probe(namespace) or self.entries().get(namespace)
            sites = [entry.site] if entry else self.configured_sites()
        found = [
            old for site in sites if (old := self._old_page_in(site, namespace_of(entry.file) if entry else namespace))
        ]
        found = [old for old in found if old.is_exact] or found
        return found[0] if len(found) == 1 else None

    def _old_page_in(self, site: SiteConfig, namespace: str) -> "OldPage | None":
        from mdsel_ext.selectors.old_pages import OldPage
        from mdsel_ext.site.redirects import Redirects

        def page_at(file: str) -> Page | None:
            entry = self.entry_at(os.path.normpath(os.path.join(site.docs_dir, file)))
            return entry and self.get(entry.namespace)

        if site.key not in self._redirects:
            self._redirects[site.key] = Redirects.of(site)
        # Where several sites had a page of one name, its namespace started with the path of its docs folder.
        docs_dir = site.docs_dir.replace(os.sep, "/")
        cuts = (at for at, char in enumerate(namespace) if char == "/" and docs_dir.endswith(f"/{namespace[:at]}"))
        for name in (namespace, *(namespace[at + 1 :] for at in cuts if len(self._discovery.sites) > 1)):
            if old := OldPage.named(name, self._redirects[site.key], page_at):
                layout = SiteLayout(site)
                return old._replace(url=layout.site_url and layout.link_to(layout.url_of(old.file), ""))
        return None

    def entry_at(self, path: str) -> Entry | None:
        with self._lock:
            self._by_path = self._by_path or {entry.path: entry for entry in self.entries().values()}
            return self._by_path.get(path)

    def configured_sites(self) -> list[SiteConfig]:
        self.entries()
        return list(self._discovery.sites.values())

    def site_with_page(self, path: str) -> SiteConfig | None:
        """Return the site whose docs folder has a path, or None. Raise the error of its config if that is broken."""
        with self._lock:
            return self._discovery.site_with_page(path)

    def maybe_for_github(self, wanted: Callable[[GitHubDifferences], bool]) -> Iterator[Page]:
        names = [name for name, differences in list(self._compared.items()) if wanted(differences)]
        return self.stream(filter(None, map(self.entries().get, names))) if names else iter(())

    def with_github(self) -> "FileSource":
        """Return a new source of the same paths, as the option `github` reads them."""
        return FileSource(self._paths, self._cache, self.reading._replace(github=True), self.disk)

    def with_paths(self, paths: Sequence[str]) -> "FileSource":
        """Return a new source of other paths. It shares this one's cache, even if that is only in memory."""
        return FileSource(paths, self._cache, self.reading, self.disk)

    def read_page(self, entry: Entry) -> Page:
        """Return an entry's page, without walking the site's folders and without keeping the page in memory."""
        return self._build_page(entry, self._load_record(entry))

    def with_files(self, disk: Disk, moved: Callable[[str], str]) -> "FileSource":
        """Return a source of the same paths that reads from `disk`. `moved` returns the path that a file has there.

        It shares this source's cache, so it parses only the pages that differ.
        """
        paths = []
        for path in self._paths:
            new_path = moved(os.path.abspath(path))
            while self.reading.github and os.path.isdir(new_path) and not disk.exists(new_path):
                new_path = os.path.dirname(new_path)  # A move out of this folder leaves it empty, and removes it.
            paths.append(display_path_of(path, new_path))
        return FileSource(paths, self._cache, self.reading, disk)

    def entry_of(self, page: Page) -> Entry:
        """Return the entry of a page that this source has returned, without walking the site's folders."""
        return self._by_display_path[page.provenance.file_path, page.dialect]

    def was_read_as(self, path: str, data: bytes) -> bool:
        """Return whether a file had exactly this content when this source first read it."""
        return self._watch.check(f"{CONTENT}:{path}") == digest(data)

    def modified_file(self) -> str | None:
        """Return the path of a file that has been modified since this source read it, or None."""
        return self._watch.modified_file()

    def inputs(self) -> list[str]:
        """Return the key of each file, folder and environment variable that this source has looked at so far."""
        return list(self._watch.inputs)

    def whole_site(self, site: SiteConfig) -> "FileSource":
        """Return a source with all pages of a site: this one, unless it covers only part of a site's docs folder."""
        is_whole = any(root.site.key == site.key and root.is_project for root in self.roots)
        if is_whole or site.config_name is None or not self.disk.is_folder(site.docs_dir):
            return self
        config = display_path_of(self.roots[0].display_path, os.path.join(site.root, site.config_name))
        return FileSource([config], self._cache, self.reading)

    def former_headings(self, page: Page) -> list[FormerHeading]:
        entry = self._by_display_path.get((page.provenance.file_path, page.dialect))
        packed = entry and self._cache.get(_former_headings_key(entry), self._watch)
        return [FormerHeading(*fields) for fields in unpack(packed)] if packed else []

    def remember_heading(self, entry: Entry, former: FormerHeading) -> None:
        """Store a renamed section's former heading in the cache, so that a failed lookup can suggest the new name."""
        key = _former_headings_key(entry)
        packed = self._cache.get(key, self._watch)
        earlier = unpack(packed) if packed else []
        self._cache.put(key, inputs={}, packed=pack([former, *earlier][:_MAX_FORMER_HEADINGS]))
        self._cache.flush()

    def _load_record(self, entry: Entry) -> bytes:
        """Return a page's record from the cache or by parsing the page. Raise the page's error if it is unreadable."""
        record = self._cached_record(entry) or self._save_result(
            entry, self._site_parsers().parse(self._to_parse(entry))
        )
        self._cache.flush()
        if record is None:
            raise self._failed[entry.namespace]
        return record

    def _to_parse(self, entry: Entry) -> Entry:
        """Return an entry as the parsers receive it, which says whether to compare it with GitHub's reading."""
        is_outside_docs = entry.site.config_name is None or entry.file.startswith("../")
        is_compared = is_outside_docs and self.reading.guards_github and not entry.site.is_repository
        return entry._replace(is_compared=True) if is_compared else entry

    def stream(self, entries: Iterable[Entry] | None = None) -> Iterator[Page]:
        for revision in self.revisions(entries):
            yield revision.open()

    def revisions(self, entries: Iterable[Entry] | None = None) -> Iterator[Revision]:
        """Yield a revision for each readable entry. A page in memory keeps its version, even if its file changed."""
        for entry, record in self._load_records(list(self.entries().values() if entries is None else entries)):
            kept = self._kept_page(entry)
            version = kept.provenance.version if kept else self._version(entry, record)
            open_page = partial(self._kept_or_built_page, entry, record, self._keeps_pages)
            yield Revision(entry.namespace, version, open_page)

    def parse_edited(self, entry: Entry, source: Source) -> Page:
        """Parse `source`, which is an edited copy of the Markdown of the page `entry`, with its site's extensions."""
        return self._site_parsers().of(entry.site).parse_edited(source)

    def _site_parsers(self) -> "SiteParsers":
        """Return the parsers. They are created on first use, so that a cached lookup never imports Python-Markdown."""
        from mdsel_ext.sources.files.parsers import SiteParsers

        with self._lock:
            self._parsers = self._parsers or SiteParsers(self.reading.trust, self.reading.words, self.disk)
            return self._parsers

    def _load_records(self, entries: Collection[Entry]) -> Iterator[tuple[Entry, bytes]]:
        """Yield each readable entry with its record, in order. From the first cache miss on, workers parse ahead."""
        remaining = iter(entries)
        try:
            for pages_done, entry in enumerate(remaining):
                check_cancelled()
                if (record := self._record_without_parsing(entry)) is not None:
                    yield entry, record
                elif entry.namespace not in self._failed:
                    # This uses up `remaining`, so the loop ends here.
                    yield from self._parse_ahead([entry, *remaining], pages_done)
        finally:
            self._cache.flush()

    def _parse_ahead(self, entries: list[Entry], pages_done: int) -> Iterator[tuple[Entry, bytes]]:
        """Yield each readable entry with its record, parsing where needed. `pages_done` is for the progress bar."""
        from mdsel_ext.sources.files.workers import parse_ahead

        wanted = [self._to_parse(entry) for entry in entries if entry.namespace not in self._failed]
        for entry, result in parse_ahead(
            self._site_parsers(), wanted, self._record_without_parsing, self.reading.is_main_program, pages_done
        ):
            record = result if isinstance(result, bytes) else self._save_result(entry, result)
            if record is not None:
                yield entry, record

    def _record_without_parsing(self, entry: Entry) -> bytes | None:
        """Return a page's cached record, or None if it must be parsed. A page in memory needs none, and gets `b""`."""
        return b"" if self._kept_page(entry) else self._cached_record(entry)

    def _kept_page(self, entry: Entry) -> Page | None:
        kept = self._kept.get(entry.namespace)
        return kept if kept and kept.dialect == entry.site.dialect else None

    def _kept_or_built_page(self, entry: Entry, record: bytes, keep: bool) -> Page:
        """Return the page in memory, or else build it from its record, and keep it in memory if `keep` is set."""
        if kept := self._kept_page(entry):
            return kept
        page = self._build_page(entry, record)
        return self._kept.setdefault(entry.namespace, page) if keep else page

    def _build_page(self, entry: Entry, record: bytes) -> Page:
        """Build a page from its record, and collect its warnings."""
        page = self._page_of_record(entry, record)
        self._by_display_path[entry.display_path, page.dialect] = entry
        self._page_warnings.update(dict.fromkeys(page.all_warnings()))
        if page.differs_on_github is not None:
            self._compared[entry.namespace] = page.differs_on_github, page.names_on_github
        return page

    def _page_of_record(self, entry: Entry, record: bytes) -> Page:
        render, nav_title = partial(self._render, entry), partial(self._nav_title, entry)
        version = self._version(entry, record)
        provenance = Provenance(render, SiteLayout(entry.site), entry.display_path, version, nav_title)
        fields = unpack(record)
        if fields["differs_on_github"] is not None:
            provenance = provenance._replace(on_github=partial(self._on_github, entry))
        return from_record(fields, provenance)

    def _on_github(self, entry: Entry) -> Page:
        entry = as_on_github(entry)
        return self._page_of_record(entry, self._load_record(entry))

    def _version(self, entry: Entry, record: bytes) -> str:
        """Return a page's version. It covers the config too, because the navigation can set the page's title."""
        return digest(f"{self._keys_of(entry.site)[1]} {self._cache_key(entry)}".encode() + record)

    def _nav_title(self, entry: Entry) -> str | None:
        from mdsel_ext.site.navigation import titles_in

        if entry.site.key not in self._nav_titles:
            self._nav_titles[entry.site.key] = titles_in(entry.site.nav)
        return self._nav_titles[entry.site.key].get(normal_form(entry.file))

    def _render(self, entry: Entry, page: Page) -> Rendering:
        """Render a page as HTML, and watch the files that rendering reads."""
        try:
            return self._site_parsers().of(entry.site).render(page)
        finally:
            self._watch.adopt(self._site_parsers().watch.take_new_inputs())

    def _read_config(self, path: str, display_path: str) -> SiteConfig:
        """Return the site of a config file, from the cache if possible."""
        key = digest(f"{environment()} {self.reading.trust} {self.reading.host} {path}")
        if packed := self._cache.get(key, self._watch):
            return SiteConfig(*unpack(packed))
        from mdsel_ext.site.config_file import read_config

        dependencies = Dependencies(self._watch)
        site = read_config(path, display_path, self.reading.trust, dependencies, self.reading.host)
        if not self.disk.is_pending:
            self._cache.put(key, dependencies.inputs, pack(site))
        return site

    def _cache_key(self, entry: Entry) -> str:
        """Return a page's cache key, which covers the installed packages, the read options and the site's config."""
        is_compared = self._to_parse(entry).is_compared
        return digest(f"{self._keys_of(entry.site)[0]} {is_compared} {entry.namespace}\n{entry.file}\n{entry.path}")

    def _keys_of(self, site: SiteConfig) -> tuple[str, str]:
        """Return a digest of the settings that can affect how a site's pages parse, and a digest of all its settings.

        The first leaves out the navigation and the redirects. They change with most moves, and a page whose embeds
        follow a redirect is never cached. It also leaves out the plugins that a move can add. Of mdsel's own options
        only `words` matters, which is a field of its own.
        """
        if site.key not in self._site_keys:
            plugins = {
                name: items
                for name, items in site.plugins.items()
                if not (traits_of(name).redirects or name in ("search", "mdsel"))
            }
            settings = [environment(), self.reading.trust, self.reading.words, site._replace(nav=None, plugins=plugins)]
            self._site_keys[site.key] = digest(json.dumps(settings)), digest(json.dumps(site))
        return self._site_keys[site.key]

    def _cached_record(self, entry: Entry) -> bytes | None:
        """Return a page's record if the cache has an up-to-date one. A page that was piped in is never cached."""
        return self._cache.get(self._cache_key(entry), self._watch) if entry.data is None else None

    def _save_result(self, entry: Entry, parsed: "ParseResult") -> bytes | None:
        """Return a newly parsed page's record, and cache it if it is cacheable.

        If parsing failed, keep the error in `_failed` and return None. Either way, watch the files that were read.
        """
        self._watch.adopt(parsed.new_inputs)
        if isinstance(parsed.record_or_error, MdselError):
            self._failed[entry.namespace] = parsed.record_or_error
            return None
        record = parsed.record_or_error
        if parsed.cache_inputs is not None and not self.disk.is_pending:
            self._cache.put(self._cache_key(entry), parsed.cache_inputs, record)
            if parsed.record_on_github:
                self._cache.put(self._cache_key(as_on_github(entry)), parsed.cache_inputs, parsed.record_on_github)
        return record


def _former_headings_key(entry: Entry) -> str:
    return digest(f"former {entry.path}")
