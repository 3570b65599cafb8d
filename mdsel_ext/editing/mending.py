"""Mending a site after a rename or a move: its links, its embeds and its config. No line is added or taken away."""

import html
import os
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import quote, unquote

from mdsel_ext import limits
from mdsel_ext.editing.config import config_files, file_named, quoted_like
from mdsel_ext.editing.editable import Editable
from mdsel_ext.editing.embed_selectors import counterparts, mended_selector
from mdsel_ext.editing.plan import Rewrite
from mdsel_ext.editing.rehearsal import Rehearsal
from mdsel_ext.editing.snippets import snippets_in
from mdsel_ext.editing.text_file import Splice, TextFile
from mdsel_ext.editing.urls import moved_path
from mdsel_ext.errors import MdselError
from mdsel_ext.excerpts.relink import apply_edits
from mdsel_ext.files import relative_path
from mdsel_ext.linking.survey import embedded_by
from mdsel_ext.linking.targets import BROKEN, EXTERNAL, Origin, Target, Targets
from mdsel_ext.model.block import Place
from mdsel_ext.model.page import Page
from mdsel_ext.model.source import Embed
from mdsel_ext.parts.links import WrittenUrl, undefined_labels, written_urls
from mdsel_ext.selectors.addresses import BLOCK_LINK, read_selector
from mdsel_ext.selectors.pins import pin_of
from mdsel_ext.sources.files.discovery import beside
from mdsel_ext.sources.files.source import FileSource
from mdsel_ext.sources.site_config import SiteConfig
from mdsel_ext.text.urls import is_page, percent_encode
from mdsel_ext.text.words import normal_form

_URL = re.compile(r"([^?#]*)(\?[^#]*)?(?:#(.*))?", re.DOTALL)
_BLOCK_LINK = re.compile(rf"{BLOCK_LINK}([^#]+?::)?([^?]+)(?:\?pin=(\w+))?")


class _Changes:
    """Replacements within the lines of one file."""

    def __init__(self, file: TextFile) -> None:
        self.file = file
        self._by_line: dict[int, dict[tuple[int, int], str]] = defaultdict(dict)

    def put(self, start: Place, end: Place, text: str) -> None:
        self._by_line[start[0]][start[1], end[1]] = text

    def data(self) -> bytes:
        return self.file.spliced(
            Splice(at, at + 1, [apply_edits(self.file.lines[at], [(*span, text) for span, text in edits.items()])])
            for at, edits in self._by_line.items()
        )


class _Renamed(NamedTuple):
    ids: dict[str, str]
    paths: dict[str, str]
    pins: dict[str, str]


class Mending:
    """`source` has all the pages of the site. `moves` are paths from its docs folder."""

    def __init__(self, source: FileSource, site: SiteConfig, moves: Mapping[str, str]) -> None:
        self.unmended: dict[str, None] = {}
        self._source, self._site, self._moves = source, site, moves
        self._targets = Targets(source)
        self._entries = [entry for entry in source.entries().values() if entry.site.key == site.key]
        self._editables: dict[str, Editable] = {}
        self._changes: dict[str, _Changes] = {}  # by the real path
        # The links in snippets: the page and its line, the URL, and what that must become.
        self._included: list[tuple[Page, int, str, str]] = []
        self._renamed: dict[str, _Renamed] = {}
        self._hosts = [page for page in source.stream(self._entries) if page.source.embeds]

    def put(self, page: Page, start: Place, end: Place, text: str) -> None:
        """The places are in the page's source."""
        editable = self._editable(page)
        editable.require_written_here(start[0])
        line = editable.line_of(start[0])
        self._changes_of(editable.file).put((line, start[1]), (line, end[1]), text)

    def rehearsal(self) -> Rehearsal:
        return Rehearsal(self._site, self._source.reading, self._texts(), self._moves)

    def _texts(self) -> dict[str, bytes]:
        changes = ((file, self._changes.get(os.path.realpath(own.file.path))) for file, own in self._editables.items())
        return {file: changed.data() for file, changed in changes if changed}

    def follow_ids(self, renamed: Page) -> None:
        """A heading's new id is also in the pages that embed it."""
        self._mend_embeds()
        rehearsal = self.rehearsal()
        hosts = (page for page in self._hosts if any(renamed.file in embed.files for embed in page.source.embeds))
        for page in (renamed, *hosts):
            renamed_page = rehearsal.page(page.file)
            pairs = counterparts(page, renamed_page).items()
            ids = {old.id: new.id for old, new in pairs if old.id and new.id and old.id != new.id}
            paths = {old.path: new.path for old, new in pairs}
            pins = {pin_of(page, old): pin_of(renamed_page, new) for old, new in pairs if old.is_section}
            self._renamed[page.file] = _Renamed(ids, paths, pins)

    def mend(self) -> list[Rewrite]:
        for page in self._pages():
            self._mend_links(page)
            self._mend_snippets(page)
        self._mend_config()
        self._note_included_links()
        self._mend_embeds()
        for error in self._source.errors:
            self.unmended[f"{error.message} So its links were not looked at."] = None
        return [Rewrite(changes.file, changes.data()) for changes in self._changes.values()]

    def _pages(self) -> Iterator[Page]:
        """The project's README links into the site too."""
        yield from self._source.stream(self._entries)
        embedded = (file for page in self._hosts for embed in page.source.embeds for file in embed.files)
        readme = relative_path(os.path.join(self._site.root, "README.md"), self._site.docs_dir)
        outside = (file for file in (readme, *embedded) if file.startswith("../"))
        excluded = (file for file in self._moves if is_page(file) and self._site.excludes(file))
        for file in dict.fromkeys([*outside, *excluded]):
            with suppress(MdselError):
                if page := self._source.page_at(self._site, file):
                    yield page

    def _mend_links(self, page: Page) -> None:
        origin, embed_lines = Origin.of(page, self._site), {embed.line for embed in page.source.embeds}
        includes = "pymdownx.snippets" in (self._site.extensions or ())
        for link in written_urls(page):
            if page.source.origins[link.start[0]] not in embed_lines:
                written = page.source.lines[link.start[0]][link.start[1] : link.end[1]]
                new = self._mended_url(origin, link, written) if link.start[0] == link.end[0] else written
                if new != written or (includes and not self._editable(page).is_written_here(link.start[0])):
                    self._put_url(page, link.start, link.end, written, new)
        ids = {old: new for renamed in self._renamed.values() for old, new in renamed.ids.items()}
        if ids and not {"autorefs", "mkdocstrings"}.isdisjoint(self._site.plugins):
            for label, start, end in undefined_labels(page):
                if label in ids and page.source.origins[start[0]] not in embed_lines:
                    self._put_url(page, start, end, label, ids[label])

    def _mended_url(self, origin: Origin, link: WrittenUrl, written: str) -> str:
        parts = _URL.fullmatch(link.url)
        target = self._targets.follow(origin, link.url, link.is_raw)
        if target.status == BROKEN and target.page is None:  # MkDocs warns of `a.html`, and yet a browser finds it.
            by_url = self._targets.follow(origin, link.url, True)
            target = by_url if by_url.status != BROKEN and by_url.file else target
        is_elsewhere = target.status == EXTERNAL and target.file is None and re.match(r"/|[\w+.-]+:", link.url)
        if not parts or is_elsewhere or not target.can_be_moved:
            return written
        path, query, fragment = parts.groups()
        new_path = moved_path(origin, path, target, self._moves) if path else path
        new_fragment = self._mended_fragment(target, fragment) if fragment else fragment
        if (new_path, new_fragment) == (path, fragment):
            return written
        url = new_path + (query or "") + ("" if new_fragment is None else f"#{new_fragment}")
        return html.escape(url) if link.is_raw else url

    def _mended_fragment(self, target: Target, fragment: str) -> str:
        renamed, name = self._renamed.get(target.file or ""), normal_form(unquote(fragment))
        if renamed and name in renamed.ids:
            return quote(renamed.ids[name]) if name != fragment else percent_encode(renamed.ids[name], r"[\s%()<>\"']")
        if renamed and (link := _BLOCK_LINK.fullmatch(f"#{name}")):
            page, path, pin = link.groups("")
            new = renamed.paths.get(path, path), renamed.pins.get(pin, pin)
            if new != (path, pin):
                return BLOCK_LINK[1:] + quote(page + new[0] + (f"?pin={new[1]}" if pin else ""), safe="")
        return fragment

    def _put_url(self, page: Page, start: Place, end: Place, old: str, new: str) -> None:
        if self._editable(page).is_written_here(start[0]):
            self.put(page, start, end, new)
        else:
            self._included.append((page, start[0], old, new))

    def _note_included_links(self) -> None:
        """A snippet that is a page too was mended for its own place, which may or may not suit this one."""
        for page, index, old, new in self._included:
            editable = self._editable(page)
            line = editable.line_of(index)
            paths = (
                os.path.realpath(found.path) for found in snippets_in(editable.file, self._site) if found.line == line
            )
            changes = next((self._changes[path] for path in paths if path in self._changes), None)
            is_right = (
                re.search(rf"(?<![\w./-]){re.escape(new)}(?![\w./#-])", changes.data().decode())
                if changes
                else old == new
            )
            if not is_right:
                place = f"{editable.file.shown}:{line + 1}" if line >= 0 else editable.file.shown
                problem = (
                    f"this page needs {new}, and its snippet has another" if changes else f"{old} should be {new} here"
                )
                self.unmended[f"{place}: {problem}. {editable.not_editable(index).message}"] = None

    def _mend_snippets(self, page: Page) -> None:
        if not self._moves or "pymdownx.snippets" not in (self._site.extensions or ()):
            return
        file = TextFile(self._source.entry_of(page).path, page.provenance.file_path or page.file)
        for line, (start, end), base, path in snippets_in(file, self._site):
            if new := self._moves.get(relative_path(path, self._site.docs_dir)):
                name = relative_path(os.path.join(self._site.docs_dir, new), base)
                self._changes_of(file).put((line, start), (line, end), name)

    def _mend_config(self) -> None:
        for file, values in config_files(self._site, lambda path: beside(self._source.roots[0].shown, path)):
            mended = set()
            for start, end, value in values:
                name, anchor = file_named(value)
                if name in self._moves or name in self._renamed:
                    path = value.partition("#")[0].replace(name, self._moves.get(name, name), 1)
                    anchor = self._mended_fragment(Target("", name), anchor)
                    new = f"{path}#{anchor}" if anchor else path
                    if new != value and ("." in name or "/" in value):
                        self._changes_of(file).put(
                            start, end, quoted_like(file.lines[start[0]][start[1] : end[1]], new)
                        )
                        mended.add(start[0])
            self._note_mentions(file, mended)

    def _note_mentions(self, file: TextFile, mended: set[int]) -> None:
        for number, line in enumerate(file.lines):
            words = re.findall(r"[\w./-]+", re.split(r"(?:^|\s)#", line)[0]) if number not in mended else ()
            for word in (word for word in words if "." in word or "/" in word):
                if word.strip("/") in self._moves:
                    self.unmended[f"{file.shown}:{number + 1}: it names {word}, which may need to be changed."] = None

    def _mend_embeds(self) -> None:
        """An embed's pin can rest on other embeds, so this goes on until nothing changes."""
        written: dict[tuple[str, int], str] = {}
        for _ in range(limits.EMBED_DEPTH + 1):
            touched = {*self._moves, *self._texts()}
            affected = [
                (page, embed)
                for page in self._hosts
                for embed in page.source.embeds
                if not embed.error and not touched.isdisjoint([page.file, *embed.files])
            ]
            rehearsal = self.rehearsal()
            selectors = {
                (page.file, embed.line): self._mended_embed(page, embed, rehearsal) for page, embed in affected
            }
            if all(written.get(key) == selector or selector is None for key, selector in selectors.items()):
                break
            for page, embed in affected:
                if selector := selectors[page.file, embed.line]:
                    written[page.file, embed.line] = selector
                    self._put_embed(page, embed, selector)
        for page, embed in affected:
            if selectors[page.file, embed.line] is None:
                self.unmended[
                    f"{page.provenance.file_path}:{embed.line}: the embed {embed.selector} picks other nodes now."
                ] = None

    def _mended_embed(self, page: Page, embed: Embed, rehearsal: Rehearsal) -> str | None:
        matches = embedded_by(self._source, Origin.of(page, self._site), embed.selector)
        if not matches or matches[0].moved:  # Its pin finds it, or else `check` says why not.
            return embed.selector if not matches else self._mended_moved_embed(page, embed, rehearsal)
        selector, old = read_selector(self._source, embed.selector, in_embed=True), matches[0].page
        return mended_selector(
            selector, page.file, old, [match.block for match in matches], rehearsal.page(old.file), self._moves
        )

    def _mended_moved_embed(self, page: Page, embed: Embed, rehearsal: Rehearsal) -> str | None:
        return embed.moved_to and self._mended_embed(
            page, embed._replace(selector=embed.moved_to, moved_to=None), rehearsal
        )

    def _put_embed(self, page: Page, embed: Embed, selector: str) -> None:
        if selector == embed.selector and page.file not in self._editables:
            return
        file = self._editable(page).file
        start = file.lines[embed.line - 1].find(
            embed.selector, file.lines[embed.line - 1].find("--mdsel--") + len("--mdsel--")
        )
        if start >= 0:
            self._changes_of(file).put((embed.line - 1, start), (embed.line - 1, start + len(embed.selector)), selector)
        elif selector != embed.selector:
            self.unmended[f"{file.shown}:{embed.line}: the included embed {embed.selector} should be {selector}."] = (
                None
            )

    def _editable(self, page: Page) -> Editable:
        if page.file not in self._editables:
            self._editables[page.file] = Editable(self._source, page)
        return self._editables[page.file]

    def _changes_of(self, file: TextFile) -> _Changes:
        return self._changes.setdefault(os.path.realpath(file.path), _Changes(file))
