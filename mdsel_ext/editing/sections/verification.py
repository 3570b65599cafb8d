"""Verifying a move of text against the whole site, as it was before the first step and is after the last."""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from mdsel_ext.editing.mentions.search import OldNames
from mdsel_ext.editing.refactor.anchors import NewAnchors
from mdsel_ext.editing.refactor.pending import SiteChange
from mdsel_ext.editing.refactor.verification import SiteVerifier
from mdsel_ext.editing.sections.comparison import BlockComparison
from mdsel_ext.editing.sections.generated import may_move_unknown_ids, note_uncertain_ids, report_generated_content
from mdsel_ext.editing.sections.relocation import Relocation
from mdsel_ext.editing.verify.links import LinkUse, LinkVerifier
from mdsel_ext.editing.verify.pages import included_lines
from mdsel_ext.editing.verify.publication import PublicationVerifier
from mdsel_ext.linking.targets import Target
from mdsel_ext.model.block import heading_level
from mdsel_ext.model.page import Page

_MARKS = re.compile(r"(?m)^#+")  # Those of headings.


class MovedText(NamedTuple):
    """What the first step has done, in lines of the source that are counted from 1."""

    numbers: range
    levels: Mapping[int, int]  # The new level of each heading, by its line.
    navigation_paths: Collection[str]  # The real paths of the files in which a navigation entry was added or removed.


class MoveVerifier(SiteVerifier):
    """The verification of a move in a site, or in the repository around it.

    `compares_pages` says whether the source and the destination are compared too, and not only the pages that refer to
    them. That is right only under the rules by which readers see those two.
    """

    def __init__(
        self, pending: SiteChange, advice: str, relocation: Relocation, text: MovedText, compares_pages: bool
    ) -> None:
        super().__init__(pending, advice, sites=relocation.sites)
        self._relocation, self._text, self._compares_pages = relocation, text, compares_pages
        self._source, self._destination = relocation.source_file, relocation.destination_file
        note_uncertain_ids(pending, relocation)
        has_directives = may_move_unknown_ids(pending, relocation.old_pages.get(self._source), text.numbers)
        self._links = _MovedLinkVerifier(relocation, pending, has_directives)
        moves = {self._source: self._destination} if compares_pages and self._source != self._destination else {}
        self._publication = PublicationVerifier(self._sites, moves, is_of_files=relocation.is_merge)

    def _verify_pages(self, anchors: Mapping[str, NewAnchors]) -> None:
        pending, relocation = self._pending, self._relocation
        if self._source in relocation.old_pages:
            old = relocation.old_pages[self._source]
            levels = {old.line_number(block.first): heading_level(block.type) for block in old.blocks_of("heading")}
            shifts = any(levels.get(number, level) != level for number, level in self._text.levels.items())
            report_generated_content(pending, relocation, self._text.numbers, shifts)
        super()._verify_pages(anchors)
        if self._compares_pages:
            self._verify_moved_pages()

    def _is_compared_by_line(self, file: str) -> bool:
        path = os.path.realpath(self._pending.path_of(file))
        return file not in self._pending.lines.files and path not in self._text.navigation_paths

    def _changing_lines(self, old: Page, new: Page) -> Collection[int]:
        """Add the snippets that show the source or the destination, whole or by a part's name, and that now differ."""
        pending, path, lines = self._pending, self._pending.path_of(old.file), set(super()._changing_lines(old, new))
        for use in pending.inclusions.snippets_of(path) if new is not old else ():
            file, number = pending.file_at(use.path), use.line.line + 1
            if use.written_in == path and file in pending.lines.files and not use.line.selection[:1].isdigit():
                before, after = ("\n".join(page.derived(included_lines)[number]) for page in (old, new))
                if not self._pages.has_same_words(before, after) or _MARKS.findall(before) != _MARKS.findall(after):
                    pending.report(path, number, f"The move changes the text that this includes from {file}. Check it.")
                    lines.add(number)
        return lines

    def _verify_moved_pages(self) -> None:
        pending, relocation = self._pending, self._relocation
        changing = {file: set(self._unsettled_embeds(page)) for file, page in relocation.new_pages.items()}
        links: dict[tuple[str, str], list[tuple[str, LinkUse]]] = defaultdict(list)
        comparison = BlockComparison(relocation, self._pages, self._text.levels, changing)
        for old_file, new_file, url, link in comparison.link_pairs():
            links[old_file, new_file].append((url, link))
        for (old_file, new_file), pairs in links.items():
            self._links.add_moved_links(old_file, new_file, pairs)
        for file, new in relocation.new_pages.items():
            if old := relocation.old_pages.get(file):
                self._add_post_references(old, new)
                self._posts.add(old, new)
        if not pending.site.is_repository and self._source != self._destination:
            self._publication.verify_page(relocation.old_pages[self._source], relocation.new_pages[self._destination])

    def _unsettled_embeds(self, new: Page) -> Iterator[int]:
        """Yield the lines of the embeds that failed before or are listed, and refuse to break any other."""
        pending = self._pending
        for embed in new.source.embeds:
            origin = pending.lines.origin_of(new.file, embed.line)
            old = origin and self._relocation.old_pages[origin.file].source.embeds
            has_failed = origin and any(other.error and other.line == origin.number for other in old or ())
            if has_failed or pending.has_reported(pending.path_of(new.file), embed.line):
                yield embed.line
            elif embed.error:
                raise self._sites.failing_embed(new.file, embed)

    def _old_names(self, anchors: Mapping[str, NewAnchors]) -> OldNames:
        moves = {self._source: self._destination} if self._relocation.is_merge else {}
        return OldNames(moves, {file: page.lost for file, page in anchors.items()}, self._posts.slugs, is_merge=True)


class _MovedLinkVerifier(LinkVerifier):
    """A comparison of links that expects each to follow its block. `has_directives` is about the moved text."""

    def __init__(self, relocation: Relocation, pending: SiteChange, has_directives: bool) -> None:
        super().__init__(relocation.sites, pending.included_ids)
        self._relocation, self._files, self._has_directives = relocation, pending.lines.files, has_directives

    def _problem_on_arrival(self, old_file: str, old: Target, new_file: str | None, new: Target) -> str | None:
        relocation = self._relocation
        if old_file not in relocation.old_pages:
            return super()._problem_on_arrival(old_file, old, new_file, new)
        if new_file not in relocation.new_pages and (new_file != old_file or old_file in self._files):
            return None if self._is_translation(new_file, old_file) else f"no longer leads to the content of {old_file}"
        if old.node and new.node and old.node.number:
            page = relocation.old_pages[old_file]
            block, place = page.blocks[old.node.number], relocation.place_of(page, page.blocks[old.node.number])
            is_in_place = place and (place.page.file, place.block.number) == (new_file, new.node.number)
            # A footnote that both pages need is in both, and an anchor that is put into a heading has no block.
            new_page = relocation.new_pages.get(new_file or "")
            origin = new_page and relocation.origin_of(new_page.blocks[new.node.number])
            if not (is_in_place or (origin and origin.block is block) or (place is None and old_file in self._files)):
                return f"leads to {new.node.selector} after this change, which is other content than before"
        elif old.is_unverified and self._has_directives and old_file == new_file == relocation.source_file:
            return "may lead to content that a build adds to the moved text, which cannot be verified"
        return None
