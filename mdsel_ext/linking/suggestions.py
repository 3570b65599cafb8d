"""Suggesting replacements for broken links. Each suggestion is followed first, to make sure that it works."""

import os
import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from itertools import chain, islice
from urllib.parse import quote, unquote

from mdsel_ext.files import relative_path
from mdsel_ext.linking.targets import BY_FILE, OK, LinkOrigin, LinkResolver, Target
from mdsel_ext.sources.protocol import PageSource
from mdsel_ext.text.urls import has_markdown_suffix, namespaces_at, relative

_MAX_SUGGESTIONS = 3
# Fuzzy matching is slow, so it stops after this many comparisons. Later links get only the other suggestions.
_MAX_COMPARISONS = 500_000


class Suggestions:
    """A finder of replacements for the broken links of one source, which caches its lists of names."""

    def __init__(self, source: PageSource, resolver: LinkResolver) -> None:
        self._source, self._resolver = source, resolver
        self._files: dict[object, dict[str, list[str]]] = {}
        self._similar_names: dict[tuple[object, str], list[str]] = {}
        self._comparisons = 0

    def for_link(self, origin: LinkOrigin, url: str, is_raw_html: bool, target: Target) -> list[str]:
        """Return up to three working links that the author may have meant. `target` is where `url` leads now."""
        path, _, fragment = url.partition("#")
        other_paths = (self._link_to(origin, file, is_raw_html) for file in self._likely_files(origin, path, target))
        paths = [path] if target.page else other_paths  # If the page exists, only the fragment is wrong.
        links = (link for path in paths for link in self._with_anchors(origin, path, unquote(fragment), is_raw_html))
        return list(dict.fromkeys(islice(links, _MAX_SUGGESTIONS)))

    def _with_anchors(self, origin: LinkOrigin, path: str, fragment: str, is_raw_html: bool) -> Iterator[str]:
        """Yield links to `path`, or nothing if `path` is not known to work.

        The link keeps `fragment` unless the page lacks that id. In that case there is one link for each similar id or,
        if no id is similar, one link with no fragment.
        """
        target = self._resolver.follow(origin, path or "#", is_raw_html)
        if target.status != OK or target.is_unverified or target.file is None:
            return
        anchors = self._resolver.anchors(origin.site, target.file)
        if not fragment or anchors is None or fragment in anchors.ids:
            ids = [fragment]
        else:
            candidates = [anchors.id_for_name.get(fragment, ""), *self._similar(anchors, fragment.lower(), anchors.ids)]
            ids = [id for id in dict.fromkeys(candidates) if id] or [""]
        for id in ids:
            yield f"{path}#{id}".replace(" ", "%20") if id else (path or "#")

    def _likely_files(self, origin: LinkOrigin, written: str, target: Target) -> Iterator[str]:
        """Yield the files that a broken path may have been meant to name.

        Prefer a file that it names in the wrong form, such as a URL in place of a file's path. Failing that, yield
        files with the same name in other folders, or else files with similar names.
        """
        path = unquote(written.partition("?")[0])
        as_a_file = posixpath.normpath(posixpath.join(posixpath.dirname(origin.file), path)).lstrip("/")
        as_a_url = self._resolver.follow(origin, written, is_raw_html=True) if target.named_by == BY_FILE else target
        guesses = [as_a_file, as_a_url.file or "", *(f"{name}.md" for name in namespaces_at(as_a_file))]
        if existing := [file for file in dict.fromkeys(guesses) if file and self._resolver.exists(origin, file)]:
            yield from existing
            return
        by_name, name = self._files_by_name(origin), posixpath.basename(as_a_file).lower()
        if posixpath.splitext(name)[1] in ("", ".html"):
            name = f"{name.removesuffix('.html')}.md"
        for similar_name in [name] if name in by_name else self._similar(origin.site.key, name, by_name):
            files = by_name[similar_name][:1_000]
            # Of several files with one name, those whose whole path is closest come first.
            yield from self._similar(origin.site.key, as_a_file, files, cutoff=0) if len(files) > 1 else files

    def _similar(self, cache_key: object, name: str, names: Iterable[str], cutoff: float = 0.6) -> list[str]:
        """Return up to three of `names` that are closest to `name`, or none once _MAX_COMPARISONS is reached.

        `cache_key` identifies the set of names. `cutoff` is the least similarity, from 0 to 1.
        """
        if (cache_key, name) not in self._similar_names:
            others = list(names) if self._comparisons < _MAX_COMPARISONS else []
            self._comparisons += len(others)
            self._similar_names[cache_key, name] = get_close_matches(name[:200], others, _MAX_SUGGESTIONS, cutoff)
        return self._similar_names[cache_key, name]

    def _files_by_name(self, origin: LinkOrigin) -> dict[str, list[str]]:
        """Return the site's files, grouped by their lower-case base name."""
        site = origin.site
        if site.key not in self._files:
            pages = (entry.file for entry in self._source.entries().values() if entry.site.key == site.key)
            others = () if self._resolver.is_published else _files_in(site.docs_dir)
            by_name = self._files[site.key] = defaultdict(list)
            for file in dict.fromkeys(chain(pages, others)):
                by_name[posixpath.basename(file).lower()].append(file)
        return self._files[site.key]

    def _link_to(self, origin: LinkOrigin, file: str, is_raw_html: bool) -> str:
        """Return the link from `origin` to a file: by URL in a site's raw HTML, and otherwise by path."""
        if not is_raw_html or self._resolver.is_outside_site(origin):
            return quote(relative(file, origin.file))
        # In a snapshot, only the target page itself knows its URL.
        page = (
            self._source.page_at(origin.site, file)
            if self._resolver.is_published and has_markdown_suffix(file)
            else None
        )
        layout = (page and page.provenance.layout) or origin.layout
        return relative(layout.url_of(file), origin.layout.url_of(origin.file))


def _files_in(docs_dir: str) -> Iterator[str]:
    """Yield the path of each file in the docs folder, skipping hidden folders and `node_modules`."""
    for folder, subfolders, names in os.walk(docs_dir):
        subfolders[:] = sorted(name for name in subfolders if not name.startswith(".") and name != "node_modules")
        yield from (relative_path(os.path.join(folder, name), docs_dir) for name in sorted(names))
