"""Verifying the pages that show an edited page's text: through a snippet, an embed, an include tag or a symlink."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache, cached_property

from mdsel_ext.disk import DISK
from mdsel_ext.editing.inclusions import Inclusions, TagUse
from mdsel_ext.editing.verify.includes import verify_include_tags
from mdsel_ext.editing.verify.page_edit import PageEdit
from mdsel_ext.editing.verify.pages import Numbering, PageVerifier, included_lines
from mdsel_ext.editing.verify.sites import SiteVersions
from mdsel_ext.embeds.lines import EMBED_MARKER
from mdsel_ext.errors import MdselError
from mdsel_ext.linking.survey import embed_matches
from mdsel_ext.model.page import Page
from mdsel_ext.model.source import Embed
from mdsel_ext.selectors.addresses import BLOCK_LINK
from mdsel_ext.selectors.lookup import Match
from mdsel_ext.selectors.pins import pin_of
from mdsel_ext.selectors.resolve import candidates
from mdsel_ext.selectors.syntax import Segment
from mdsel_ext.site.config import EXTENSION_NAMES
from mdsel_ext.site.includes import has_include_tags
from mdsel_ext.site.snippets import snippet_options
from mdsel_ext.sources.protocol import Entry
from mdsel_ext.text.margins import MARGIN_CHARS

_SNIPPET_MARKER = "8<-"
_ADVICE = "This page includes the edited text. Keep the definitions that it uses, and check any code fence around it."


class Dependents:
    """The pages of one site that depend on some edits, which are given by the full paths of their pages.

    To keep an edit quick on a large site, a page is parsed only if its text shows that it could depend on one.
    """

    def __init__(self, sites: SiteVersions, edits: Mapping[str, PageEdit]) -> None:
        self._sites, self._edits, site = sites, edits, sites.site
        self._edited_paths = set(map(os.path.realpath, edits))
        self._has_snippets = snippet_options(site) is not None
        has_extension = any(name in EXTENSION_NAMES for name in site.extensions or ())
        is_plain_folder = site.config_name is None and not site.is_repository
        self._has_embeds = is_plain_folder or has_extension or "mdsel" in site.plugins
        self._markers_in = cache(self._find_markers)
        self._pins = cache(_pins_of_type)
        self._removed, self._added = Counter[str](), Counter[str]()  # The lines that the edits change.
        for old, new, _ in edits.values():
            before, after = _counted(old.source.lines), _counted(new.source.lines)
            self._removed += before - after
            self._added += after - before

    @cached_property
    def entries(self) -> list[Entry]:
        """All the pages of the site."""
        return [entry for entry in self._sites.before.entries().values() if entry.site.key == self._sites.site.key]

    @cached_property
    def _inclusions(self) -> Inclusions:
        return Inclusions(self._sites.site, self.entries)

    def with_block_links(self) -> list[Entry]:
        """Return the pages that may have a link to a block. Such links work only if the site uses mdsel."""
        return (
            [entry for entry in self.entries if BLOCK_LINK in self._markers_in(entry.path)] if self._has_embeds else []
        )

    def tags(self) -> list[TagUse]:
        """Return the tags of include-markdown in all the pages."""
        return self._inclusions.tags if has_include_tags(self._sites.site) else []

    def verify(self) -> Iterator[tuple[Page, Page, Numbering]]:
        """Verify each other page that the edits change, and yield both its versions. Report each embed that breaks."""
        sites = self._sites
        verify_include_tags(sites, self.tags())
        for old, new, regions in self._edits.values():
            kept = (embed for embed in old.source.embeds if not regions.has_old(embed.line))
            self._verify_embeds(old, new, {regions.shifted(embed.line): embed for embed in kept})
        entries = self.entries if self._has_snippets or self._has_embeds else []
        for old, new in sites.pairs(entry for entry in entries if self._may_depend(entry)):
            if new is old:
                continue
            if os.path.realpath(sites.path_of(old.file)) in self._edited_paths:  # It is a symlink, or has one to it.
                yield old, new, {0: 0}
                continue
            self._verify_embeds(old, new, {embed.line: embed for embed in old.source.embeds})
            yield old, new, PageVerifier(sites, set(), _ADVICE).verify(old, new, self._changing_lines(old, new))

    def _may_depend(self, entry: Entry) -> bool:
        if entry.path in self._edits:
            return False
        markers = self._markers_in(entry.path)
        has_snippets = _SNIPPET_MARKER in markers or (snippet_options(entry.site) or {}).get("auto_append")
        snippets = self._inclusions.snippet_files(entry.path) if has_snippets else []
        linked = [entry.path] if os.path.islink(entry.path) else []
        if not self._edited_paths.isdisjoint(map(os.path.realpath, (*linked, *snippets))):
            return True
        return any(EMBED_MARKER in self._markers_in(path) for path in (entry.path, *snippets))

    def _find_markers(self, path: str) -> list[str]:
        with suppress(MdselError):
            data = DISK.read(path, path)
            return [marker for marker in (_SNIPPET_MARKER, EMBED_MARKER, BLOCK_LINK) if marker.encode() in data]
        return []

    def _changing_lines(self, old: Page, new: Page) -> set[int]:
        """Return the lines that include edited text. Refuse if a snippet would gain or lose any other text."""
        before, after = included_lines(old), included_lines(new)
        changing = {line for line in {*before, *after} if before[line] != after[line]}
        for line in sorted(changing.difference(embed.line for embed in old.source.embeds)):
            old_lines, new_lines = _counted(before[line]), _counted(after[line])
            if others := {
                *(old_lines - new_lines).keys() - self._removed,
                *(new_lines - old_lines).keys() - self._added,
            }:
                reason = f"this snippet would gain or lose text that the edit does not change, such as {min(others)!r}"
                advice = "Keep the snippet's section markers. If it has a range of lines, change that to markers first."
                raise self._sites.refusal(old.file, line, reason, advice)
        return changing

    def _verify_embeds(self, old: Page, new: Page, old_embeds: Mapping[int, Embed]) -> None:
        """Report each embed that now fails or shows other text. `old_embeds` is keyed by line, after the edit."""
        sites, already_failing = self._sites, {embed.selector for embed in old.source.embeds if embed.error}
        for embed in new.source.embeds:
            earlier = old_embeds.get(embed.line)
            if embed.error and embed.selector not in already_failing:
                problem = f"The embed {embed.selector} fails now: {embed.error['message']}"
                sites.change.report(sites.path_of(old.file), embed.line, problem)
            elif earlier and earlier.selector == embed.selector and not (embed.error or earlier.error):
                before = embed_matches(sites.before, sites.site, old.file, embed.selector)
                after = embed_matches(sites.after, sites.new_site, new.file, embed.selector)
                if before and after:
                    self._verify_matches(old, embed, before, after)

    def _verify_matches(self, page: Page, embed: Embed, before: list[Match], after: list[Match]) -> None:
        """Refuse if an embed would show other text that is already in its page, as it does when an index shifts."""
        old_pins, new_pins = ({pin_of(match.page, match.block) for match in found} for found in (before, after))
        edit = self._edits.get(self._sites.path_of(after[0].page.file))
        for match in (match for match in after if not (edit and edit.regions.overlaps_new(*match.block.lines))):
            pin = pin_of(match.page, match.block)
            if pin not in old_pins and pin in self._pins(before[0].page, match.block.type):
                reason = f"the embed {embed.selector} would show other content, which begins {_start_of(match)!r}"
                advice = "Remove the embed first, or give it a pin or a selector without an index."
                raise self._sites.refusal(page.file, embed.line, reason, advice)
        if (old_pins - new_pins) & self._pins(after[0].page, before[0].block.type):
            problem = f"The embed {embed.selector} now shows other text, although its old text is still there."
            self._sites.change.report(self._sites.path_of(page.file), embed.line, problem)


def _pins_of_type(page: Page, type: str) -> set[str]:
    return {pin_of(page, node) for node in candidates(page, Segment(type), page.blocks[0])}


def _start_of(match: Match) -> str:
    return match.page.text_of(match.block).strip().partition("\n")[0][:40]


def _counted(lines: Iterable[str]) -> Counter[str]:
    """Count the lines that have text, without their margins."""
    return Counter(filter(None, (line.strip(MARGIN_CHARS) for line in lines)))
