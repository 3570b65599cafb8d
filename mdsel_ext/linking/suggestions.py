"""Suggesting replacements for broken links. A suggestion is a likely target, and is followed to see that it works."""

import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from difflib import SequenceMatcher, get_close_matches
from functools import cache, lru_cache, partial
from itertools import chain, islice
from urllib.parse import quote, unquote

from mdsel_ext.files import relative_path
from mdsel_ext.linking.anchors import Anchors
from mdsel_ext.linking.possible_ids import letters_of, words_of
from mdsel_ext.linking.resolver import LinkResolver
from mdsel_ext.linking.targets import BROKEN, LinkOrigin, Target
from mdsel_ext.site.config import SiteConfig, SiteKey
from mdsel_ext.site.redirects import Address
from mdsel_ext.sources.protocol import PageSource
from mdsel_ext.text.urls import BUILT, has_markdown_suffix, namespaces_at, relative
from mdsel_ext.text.words import normal_form

_MAX_SUGGESTIONS = 3
_MIN_SIMILARITY = 0.6
# Fuzzy matching is slow, so it stops after this many comparisons. Later links get only the other suggestions.
_MAX_COMPARISONS = 200_000


class Suggestions:
    """Suggests replacements for the broken links of one source."""

    def __init__(self, source: PageSource, resolver: LinkResolver) -> None:
        self._source, self._resolver = source, resolver
        self._sites = {entry.site.key: entry.site for entry in source.entries().values()}
        self._files_by_name = cache(self._list_files)
        self._files_by_id = cache(self._list_ids)
        self._similar_ids = cache(self._find_similar_ids)
        self._namesakes = cache(self._find_namesakes)
        self._ids_by_letters = cache(_group_ids)
        self._comparisons = 0

    def for_link(self, origin: LinkOrigin, url: str, syntax: str, target: Target) -> list[str]:
        """Return up to three working links that the author may have meant. `target` is where `url` leads now."""
        self._sites[origin.site.key] = origin.site
        path, _, fragment = url.partition("#")
        id = normal_form(unquote(fragment))
        if target.page:  # The page exists, so only the fragment is wrong.
            links = self._other_anchors(origin, path, syntax, target.redirected_to or target.file or "", id)
        else:
            links = self._other_files(origin, path, syntax, target, id)
        links = chain(self._redirected(origin, path, syntax, target.file or "", id), links)
        working = (link for link in dict.fromkeys(links) if self._works(origin, link, syntax))
        return list(islice(working, _MAX_SUGGESTIONS))

    def new_address(self, origin: LinkOrigin, url: str, syntax: str, target: Target) -> list[str]:
        """Return the link to where an anchor redirect takes `url`, or nothing if that is on another site."""
        file, id = target.redirected_to, target.redirected_id
        if file is None:
            return []
        path = "" if id and file == origin.file else self._link_to(origin, file, url.partition("#")[0], syntax)
        return [_with_id(path, id) if id else path]

    def _redirected(self, origin: LinkOrigin, path: str, syntax: str, old: str, id: str) -> Iterator[str]:
        """Yield a link to where the redirects of a moved page say that its content is."""
        redirects = self._resolver.files(origin.site).redirects
        if old in redirects.pages:
            file, id = redirects.follow_as_recorded(
                Address(old, id), partial(self._resolver.has_id, origin.site)
            ).address
            if self._resolver.exists(origin, file):
                link = self._link_to(origin, file, path, syntax)
                yield _with_id(link, id) if id else link

    def _works(self, origin: LinkOrigin, link: str, syntax: str) -> bool:
        target = self._resolver.follow(origin, link, syntax)
        return target.status != BROKEN and not target.is_unverified and target.file is not None

    def _other_anchors(self, origin: LinkOrigin, path: str, syntax: str, file: str, id: str) -> Iterator[str]:
        """Yield links to the ids in a page that are like `id`, or else to that same id in another page."""
        anchors = self._resolver.anchors(origin.site, file)
        similar = self._similar_ids(anchors, id) if anchors else []
        yield from (_with_id(path, other) for other in similar)
        others = [] if similar else self._files_by_id(origin.site.key).get(id, [])[:100]
        if languages := origin.layout.languages:
            others = [other for other in others if languages.language_of(other) == languages.language_of(file)]
        others = [other for other in others if other != origin.file]  # The author meant to link to another page.
        if len(others) <= 2:  # An id that many pages have, such as `usage`, says nothing about where a section went.
            yield from (_with_id(self._link_to(origin, other, path, syntax), id) for other in others)

    def _find_similar_ids(self, anchors: Anchors, id: str) -> list[str]:
        """Return a page's ids that are likely to be what `id` meant: a respelling, a typo or a reworded title."""
        if exact := anchors.id_for_name.get(id):
            return [exact]
        if respelt := self._ids_by_letters(anchors).get(letters_of(id)):
            return respelt
        if not self._may_compare(len(anchors.ids)):
            return []
        words, numbers = _words_and_numbers(id)
        others = {other: _words_and_numbers(other) for other in anchors.ids}
        extended = [other for other, (more, _) in others.items() if words < more and len(more) <= 2 * len(words)]
        # Ids that differ in a number, such as `v1-2` and `v1-3`, are different things however alike they look.
        same_numbers = [other for other, (_, other_numbers) in others.items() if other_numbers == numbers]
        close = [other for other in self._similar(id.lower(), same_numbers) if _differs_by_a_typo(id, other)]
        return close or (extended if len(extended) == 1 else [])

    def _other_files(self, origin: LinkOrigin, path: str, syntax: str, target: Target, id: str) -> Iterator[str]:
        """Yield links to the files that a broken path may have been meant to name.

        Prefer a file that it names in the wrong form. Failing that, try files with the same or a similar name, but only
        if they have the link's id or one like it.
        """
        file = self._file_named(origin, path, target)
        misnamed = self._misnamed_files(origin, file, path)
        if posixpath.splitext(file)[1] in ("", ".html"):
            file = f"{file.removesuffix('.html')}.md"
        for other in misnamed or self._namesakes(origin.site.key, file.lower()):
            link, anchors = self._link_to(origin, other, path, syntax), self._resolver.anchors(origin.site, other)
            ids = [id] if anchors is None or anchors.node_with(id) else self._similar_ids(anchors, id)
            if id and ids:
                yield from (_with_id(link, other_id) for other_id in ids)
            elif (misnamed or not id) and other != origin.file:
                yield link

    def _file_named(self, origin: LinkOrigin, written: str, target: Target) -> str:
        """Return a link's path as a path in the docs folder."""
        if "//" in written:
            return posixpath.normpath(target.file or "")
        path = unquote(written.partition("?")[0])
        return posixpath.normpath(posixpath.join(posixpath.dirname(origin.file), path)).lstrip("/")

    def _misnamed_files(self, origin: LinkOrigin, file: str, written: str) -> list[str]:
        """Return the files that a link names in the wrong form: by URL, in another letter case, or by an old name."""
        resolver, files = self._resolver, self._resolver.files(origin.site)
        as_a_url = resolver.follow(origin, written, BUILT)
        guesses = [file, as_a_url.file or "", *(f"{name}.md" for name in namespaces_at(file))]
        guesses += [files.redirects.pages[guess].file for guess in guesses if guess in files.redirects.pages]
        guesses += [] if resolver.is_published else [files.listing.spelling(guess) or "" for guess in guesses]
        return [guess for guess in dict.fromkeys(guesses) if guess and resolver.exists(origin, guess)]

    def _find_namesakes(self, site_key: SiteKey, path: str) -> list[str]:
        """Return the files with a lower-case path's name in any folder, or else with a similar name in its folder."""
        by_name, (folder, name) = self._files_by_name(site_key), posixpath.split(path)
        stem, suffix = posixpath.splitext(name)
        if files := by_name.get(name):
            if len(files) == 1 and stem not in ("index", "readme"):
                return files
            if not self._may_compare(len(files)):
                return []
            # A name such as `overview.md` is a likely match only in a folder with a similar name.
            by_folder = defaultdict(list)
            for file in files:
                by_folder[posixpath.basename(posixpath.dirname(file)).lower()].append(file)
            folder_name = posixpath.basename(folder)
            alike = [folder_name] if folder_name in by_folder else self._similar(folder_name, by_folder, cutoff=0.5)[:1]
            likely = [file for other in alike for file in by_folder[other]]
            return likely if likely or len(files) > _MAX_SUGGESTIONS or stem in ("index", "readme") else files
        if not self._may_compare(len(by_name)):
            return []
        stems = {posixpath.splitext(other)[0]: other for other in by_name if other.endswith(suffix)}
        files = [file for other in self._similar(stem, stems, cutoff=0.75) for file in by_name[stems[other]]]
        return [file for file in files if posixpath.dirname(file).lower() == folder]

    def _may_compare(self, count: int) -> bool:
        """Count some comparisons that are about to be made, and return whether they are within the limit."""
        self._comparisons += count
        return self._comparisons <= _MAX_COMPARISONS

    def _similar(self, name: str, names: Collection[str], cutoff: float = _MIN_SIMILARITY) -> list[str]:
        """Return up to three of `names` that are closest to `name`. `cutoff` is the least similarity, from 0 to 1."""
        return get_close_matches(name[:200], names, _MAX_SUGGESTIONS, cutoff)

    def _pages_of(self, site: SiteConfig) -> Iterator[str]:
        return (entry.file for entry in self._source.entries().values() if entry.site.key == site.key)

    def _list_files(self, site_key: SiteKey) -> dict[str, list[str]]:
        """Return a site's files, grouped by their lower-case base name."""
        site, by_name = self._sites[site_key], defaultdict(list)
        others = () if self._resolver.is_published else _files_in(site.docs_dir)
        for file in dict.fromkeys(chain(self._pages_of(site), others)):
            by_name[posixpath.basename(file).lower()].append(file)
        return dict(by_name)

    def _list_ids(self, site_key: SiteKey) -> dict[str, list[str]]:
        """Return the pages of a site that have each id, among those that are being checked."""
        site, by_id = self._sites[site_key], defaultdict(list)
        for file in self._pages_of(site):
            anchors = self._resolver.anchors(site, file)
            for id in anchors.ids if anchors else ():
                by_id[id].append(file)
        return dict(by_id)

    def _link_to(self, origin: LinkOrigin, file: str, written: str, syntax: str) -> str:
        """Return the link from `origin` to a file, in the same form as the path that is `written` now."""
        layout = origin.layout
        if "//" not in written and (syntax in layout.rules.syntaxes or self._resolver.is_outside_site(origin)):
            return quote(relative(file, origin.file))
        if self._resolver.is_published:  # In a snapshot, only the target page itself knows its URL.
            page = self._source.page_at(origin.site, file) if has_markdown_suffix(file) else None
            layout = (page and page.provenance.layout) or layout
        url = layout.url_from(file, origin.file)
        return layout.link_to(url, "") if "//" in written else relative(url, origin.layout.url_of(origin.file))


def _with_id(path: str, id: str) -> str:
    return f"{path}#{id}".replace(" ", "%20")


def _group_ids(anchors: Anchors) -> dict[str, list[str]]:
    """Group a page's ids by their letters and digits."""
    groups: dict[str, list[str]] = {}
    for id in anchors.ids:
        groups.setdefault(letters_of(id), []).append(id)
    return groups


@lru_cache(maxsize=10_000)
def _words_and_numbers(id: str) -> tuple[frozenset[str], list[str]]:
    return words_of(id), re.findall(r"\d+", id)


def _differs_by_a_typo(one: str, other: str) -> bool:
    """Return whether the words that two ids do not share are alike too, unlike those of `add-tags` and `add-pages`."""
    first, second = words_of(one), words_of(other)
    if first <= second or second <= first:
        return True
    rests = ["".join(sorted(first - second)), "".join(sorted(second - first))]
    return len(posixpath.commonprefix(rests)) >= 4 or SequenceMatcher(None, rests[0], rests[1]).ratio() >= 0.75


def _files_in(docs_dir: str) -> Iterator[str]:
    """Yield the path of each file in the docs folder, skipping hidden folders and `node_modules`."""
    for folder, subfolders, names in os.walk(docs_dir):
        subfolders[:] = sorted(name for name in subfolders if not name.startswith(".") and name != "node_modules")
        yield from (relative_path(os.path.join(folder, name), docs_dir) for name in sorted(names))
