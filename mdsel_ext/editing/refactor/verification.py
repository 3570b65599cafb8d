"""Verifying a rename or a move against the whole site, and listing what it leaves to the user."""

import posixpath
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import chain

from mdsel_ext.editing.mentions.docstrings import Docstrings, docstring_lines
from mdsel_ext.editing.mentions.report import report_mentions
from mdsel_ext.editing.mentions.search import OldNames
from mdsel_ext.editing.refactor.anchors import NewAnchors
from mdsel_ext.editing.refactor.pending import SiteChange
from mdsel_ext.editing.verify.includes import verify_include_tags
from mdsel_ext.editing.verify.links import LinkUse, LinkVerifier, link_uses
from mdsel_ext.editing.verify.navigation import report_navigation_losses, report_stale_references, verify_other_settings
from mdsel_ext.editing.verify.pages import PageVerifier, words_in
from mdsel_ext.editing.verify.posts import PostUrls
from mdsel_ext.editing.verify.publication import PublicationVerifier
from mdsel_ext.editing.verify.sites import SiteVersions
from mdsel_ext.linking.navigation import Reference, post_references, site_references
from mdsel_ext.model.page import Page


class SiteVerifier:
    """The verification of one complete change. `advice` ends the message of a refusal.

    `titles` has the old and the new text of a renamed heading, as readers see them.
    """

    def __init__(
        self, pending: SiteChange, advice: str, titles: Iterable[str] = (), sites: SiteVersions | None = None
    ) -> None:
        self._pending, self._advice = pending, advice
        self._sites = sites = sites or SiteVersions(pending, pending.site)
        replaced = words_in(chain(titles, *((old, new) for _, old, new in pending.replacements())))
        self._pages, self._links = PageVerifier(sites, replaced, advice), LinkVerifier(sites, pending.included_ids)
        self._publication = PublicationVerifier(sites, pending.moves)
        self._reported_paths = pending.reports.paths()
        self._copied_lines: set[tuple[str, int]] = set()  # The embeds that show a page with a reported reference.
        self._references: tuple[list[Reference], list[Reference]] = [], []  # Before and after the change.
        self._posts, self._docstrings = PostUrls(sites), Docstrings(sites)
        self._shown_in: dict[str, set[str]] = {}  # The pages that include a file without adjusting its links.
        for use in pending.inclusions.tags:
            for path in () if use.rewrites_links or use.include.is_exclusion else use.paths:
                self._shown_in.setdefault(pending.file_at(path), set()).add(use.page)

    def run(self, anchors: Mapping[str, NewAnchors], project_paths: Sequence[str]) -> None:
        """Raise EDIT_SPILLS if the change would do damage that it has not reported, and report what else it leaves."""
        pending, sites = self._pending, self._sites
        verify_other_settings(sites)
        if not pending.site.is_repository:  # GitHub shows every file.
            self._publication.verify_files()
        self._verify_pages(anchors)
        verify_include_tags(sites, pending.inclusions.tags)
        self._verify_links()
        old_references = chain(site_references(sites.site, sites.before), self._references[0])
        new_references = chain(site_references(sites.new_site, sites.after), self._references[1])
        report_stale_references(sites, self._links, old_references, new_references, pending.new_references)
        report_navigation_losses(sites)
        self._publication.report_separated_translations()
        pending.warnings += self._publication.warnings()
        report_mentions(sites, self._old_names(anchors), project_paths, self._docstrings)

    def _old_names(self, anchors: Mapping[str, NewAnchors]) -> OldNames:
        pending, old_ids = self._pending, {file: set(page.ids) for file, page in anchors.items()}
        old_ids |= {page: ids.uncertain.union(old_ids.get(page, ())) for page, ids in pending.included_ids.items()}
        return OldNames(pending.moves, old_ids, self._posts.slugs, self._posts.moved)

    def _verify_pages(self, anchors: Mapping[str, NewAnchors]) -> None:
        pending, sites = self._pending, self._sites
        entries = (entry for entry in pending.entries if self._is_compared_by_line(entry.file))
        other_files = filter(self._is_compared_by_line, [*pending.other_files, *pending.unwritable_files])
        for old, new in chain(sites.pairs(entries), sites.other_pairs(other_files)):
            self._verify_page(old, new, has_new_ids=old.file in anchors)

    def _is_compared_by_line(self, file: str) -> bool:
        """Return whether the lines of a file stay where they are, as `_verify_page` requires."""
        return True

    def _verify_page(self, old: Page, new: Page, has_new_ids: bool) -> None:
        sites, old_links = self._sites, link_uses(old)
        if not sites.site.is_repository:
            self._publication.verify_page(old, new)
        self._docstrings.add(old)
        changing_lines = self._changing_lines(old, new)
        self._links.add_page(old, new, None if new is old else self._pages.verify(old, new, changing_lines))
        new_links = old_links if new is old else link_uses(new)
        if changing_lines or has_new_ids:
            old_links, new_links = (
                _comparable(old, new, old_links, changing_lines),
                _comparable(new, old, new_links, changing_lines),
            )
        if len(old_links) != len(new_links):
            lines = (
                before.line for before, after in zip(old_links, new_links, strict=False) if before.line != after.line
            )
            line = next(lines, max(old_links, new_links, key=len)[-1].line)
            raise sites.refusal(old.file, line, f"a link in {old.file} would be read differently", self._advice)
        pairs = [(before.url, after) for before, after in zip(old_links, new_links, strict=True)]
        for shown_in in [None, *self._shown_in.get(old.file, ())]:
            self._links.add_links(old.file, pairs, shown_in)
        self._add_post_references(old, new)
        if has_new_ids or old.file in self._pending.moves:
            self._posts.add(old, new)
            self._note_generated_links(old, new)

    def _add_post_references(self, old: Page, new: Page) -> None:
        self._references[0].extend(post_references(old, self._sites.site))
        self._references[1].extend(post_references(new, self._sites.new_site))

    def _changing_lines(self, old: Page, new: Page) -> Collection[int]:
        """Return the lines of the embeds that fail before or after the change, and refuse to break one unannounced."""
        pending, path = self._pending, self._sites.path_of(old.file)
        failing = {embed.line for embed in old.source.embeds if embed.error}
        for embed in old.source.embeds:
            if any(pending.moved(pending.path_of(file)) in self._reported_paths for file in embed.files):
                self._copied_lines.add((old.file, embed.line))
        for embed in (embed for embed in new.source.embeds if embed.line not in failing):
            if embed.error and not pending.has_reported(path, embed.line):
                if (old.file, embed.line) not in self._copied_lines:
                    raise self._sites.failing_embed(old.file, embed)
                pending.report(path, embed.line, f"The embed {embed.selector} fails now: {embed.error['message']}")
        return failing | {embed.line for embed in old.source.embeds if pending.has_reported(path, embed.line)}

    def _verify_links(self) -> None:
        """Refuse a change that damages a link which it could have updated, and report any other damaged link."""
        pending = self._pending
        for file, link, problem, is_avoidable in list(self._links.damaged()):
            path = pending.path_of(file)
            if pending.has_reported(path, link.line) or (path, link.line) in pending.excused:
                continue
            is_avoidable = is_avoidable and file not in pending.unwritable_files
            if is_avoidable and link.is_located and (file, link.line) not in self._copied_lines:
                raise self._sites.refusal(
                    file, link.line, "a link would be damaged", f"{problem} Change that link by hand first."
                )
            cause = "" if link.is_located else " Its URL is not written out in the page, so it was not updated."
            pending.report(path, link.line, problem + cause)

    def _note_generated_links(self, old: Page, new: Page) -> None:
        """Report a page that shows docstrings and changes its folder, because their links are relative to the page."""
        directives = [index for index, _ in docstring_lines(old)]
        if directives and posixpath.dirname(old.file) != posixpath.dirname(new.file):
            problem = "A build adds content here, such as docstrings. Check its relative links, because the page moved."
            self._pending.report(self._sites.path_of(old.file), old.line_number(directives[0]), problem)


def _comparable(page: Page, other: Page, links: list[LinkUse], changing_lines: Collection[int]) -> list[LinkUse]:
    """Leave out the links of changing lines, and those in a heading that differs from the other version of the page."""
    headings = zip(page.blocks_of("heading"), other.blocks_of("heading"), strict=False)
    renamed = {own.number for own, twin in headings if page.source.lines[own.first] != other.source.lines[twin.first]}
    return [link for link in links if link.line not in changing_lines and link.block not in renamed]
