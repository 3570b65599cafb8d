"""The `check` command, which verifies the selectors in embeds and in lists, and updates those whose content moved."""

import os
import re
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from mdsel_ext.editing.moved_selector import MovedSelector
from mdsel_ext.embeds.lines import embedded_namespace
from mdsel_ext.errors import MdselError, error_fields
from mdsel_ext.excerpts.excerpt import require_excerpt_page
from mdsel_ext.files import decode, read_bytes
from mdsel_ext.linking.check import LinkCheck
from mdsel_ext.model.page import Page
from mdsel_ext.notices.links import link_warnings
from mdsel_ext.notices.pages import GitHubNotice
from mdsel_ext.passwords import without_passwords
from mdsel_ext.selectors.addresses import read_selector
from mdsel_ext.selectors.lookup import Match, find, moved_notice, page_named, readdressed, require
from mdsel_ext.selectors.pins import pin_of
from mdsel_ext.selectors.renamed import renamed_section
from mdsel_ext.selectors.syntax import repinned_tail
from mdsel_ext.site.config import EXTENSION_NAMES, SiteConfig
from mdsel_ext.site.redirects import runs_plugin
from mdsel_ext.sources.git import Repository
from mdsel_ext.sources.mixed import MixedSource
from mdsel_ext.sources.protocol import PageSource
from mdsel_ext.sources.renaming import Renaming
from mdsel_ext.text.margins import MARGIN_CHARS

if TYPE_CHECKING:
    from mdsel_ext.editing.stored_selectors import SelectorUpdate


class Report(NamedTuple):
    """The result of `check`: how many selectors and links it checked and updated, and the problems that it found."""

    checked: int
    updated: int
    errors: list[MdselError]
    warnings: list[str]
    passed: list[str]  # The selectors that are valid.


def verify(
    source: PageSource,
    selectors_file: str | None,
    update: bool,
    links: bool = False,
    unverified: bool = False,
    since: str | None = None,
) -> Report:
    """Check the source's embeds, the selectors listed in `selectors_file` and, with `links`, the source's links.

    Pinned or redirected content that has moved is a warning. With `update`, its selector is rewritten, and so is
    the selector of a pinned section in which only the heading has changed. `unverified` checks links too, and gives a
    warning for each that only a build can verify. `since` is an old version whose URLs must still work.
    """
    if since is not None:
        from mdsel_ext.since.check import check_since

        # The URLs go first, because an anchor or a redirect that is added for one also repairs links and selectors.
        reports = [Report(*found, passed=[]) for found in check_since(source, since, update)]
        source = source.refreshed() if update else source
        return _combined([*reports, verify(source, selectors_file, update, links, unverified)])
    if not isinstance(source, MixedSource):
        return _verify(source, True, selectors_file, update, links, unverified)
    # In a mix, embeds and links stay within their own source. The listed selectors may name any. A snapshot or a URL
    # has no embeds that could fail, so it is not read whole for the sake of a list.
    parts = source.local_parts() if selectors_file and not (links or unverified) else source.parts()
    reports = [_in_mix(_verify(own, True, None, update, links, unverified), renaming) for own, renaming in parts]
    if selectors_file:
        was_changed = any(report.updated for report in reports)
        reports.append(_verify(source.refreshed() if was_changed else source, False, selectors_file, update))
    return _combined(reports)


def _combined(reports: list[Report]) -> Report:
    errors = {(str(error), error.selector): error for report in reports for error in report.errors}
    return Report(
        sum(report.checked for report in reports),
        sum(report.updated for report in reports),
        list(errors.values()),
        list(dict.fromkeys(warning for report in reports for warning in report.warnings)),
        [selector for report in reports for selector in report.passed],
    )


def _in_mix(report: Report, renaming: Renaming) -> Report:
    """Return the report of one source, in which each broken link has the file that it has in a mix."""
    for error in report.errors:
        error.file = renaming.display_path(error.file) if error.file and error.line else error.file
    return report


def _verify(
    source: PageSource,
    embeds: bool,
    selectors_file: str | None,
    update: bool,
    links: bool = False,
    unverified: bool = False,
) -> Report:
    """Do the work of `verify`. Embeds and links can be checked only in a source that is not a mix."""
    updater = None
    if update:  # A plain check does not need the code that changes files.
        from mdsel_ext.editing.stored_selectors import SelectorUpdate

        updater = SelectorUpdate(source, selectors_file)
        source = updater.source
    if selectors_file:
        source.keep_pages()
    checker = _Checker(source, update)
    if embeds:
        checker.check_embeds()
    if selectors_file:
        checker.check_list(selectors_file)
    if links or unverified:
        checker.check_links(unverified)
    updated = checker.finish_moves(updater)
    warnings = [*source.path_warnings, *(updater.warnings if updater else ()), *dict.fromkeys(checker.warnings)]
    warnings += checker.github_warnings()
    return Report(checker.checked, updated, [*source.errors, *checker.errors], warnings, checker.passed)


class _Checker:
    """The steps of one `check`, and what they have found so far. The public attributes are those of `Report`."""

    def __init__(self, source: PageSource, update: bool) -> None:
        self._source, self._update = source, update
        self._moves: list[MovedSelector] = []
        self._notice, self._link_notice = GitHubNotice(), list[str]()
        self.checked = 0
        self.errors: list[MdselError] = []
        self.warnings: list[str] = []
        self.passed: list[str] = []

    def check_embeds(self) -> None:
        """Record the outcome of each page's embeds, and the page's parse warnings."""
        for page in self._source.stream():
            entry = self._source.entries()[page.namespace]
            self.warnings += page.parse_warnings()
            self.checked += len(page.source.embeds)
            if page.source.embeds and not self._source.is_published and (advice := _how_to_enable_embeds(entry.site)):
                place = f"{entry.display_path}:{page.source.embeds[0].line}"
                self.warnings.append(f"{place}: The site's own build would print this embed as raw text. {advice}")
            self.passed += [embed.selector for embed in page.source.embeds if not embed.error]
            for embed in page.source.embeds:
                new = None if embed.error else embed.moved_to
                if self._update and embed.error and embed.error["code"] == "STALE_PIN":
                    new = _follow_renamed_heading(self._source, embed.selector, page.file)
                if new:
                    self._moves.append(MovedSelector(entry.display_path, embed.line, embed.selector, new, entry))
                elif embed.error:
                    self.errors.append(MdselError(**{**embed.error, "file": entry.display_path}))

    def check_list(self, path: str) -> None:
        """Look up each selector that the file at `path` lists."""
        try:
            listed = _read_list(path)
        except MdselError as error:
            self.errors.append(error)
            return
        self.checked += len(listed)
        for line, text in listed:
            try:
                selector = read_selector(self._source, text)
                self._notice.add_lookup(self._source, selector, find(self._source, selector), only_markdown=True)
                match = require(self._source, selector, recalls_renames=False)[0]
                require_excerpt_page(match.page, match.block, selector)  # Any excerpt page that it asks for must exist.
            except MdselError as error:
                may_be_renamed = self._update and error.code == "STALE_PIN"
                new = _follow_renamed_heading(self._source, text, None) if may_be_renamed else None
                if not new:
                    fields = {**error_fields(error), "file": path, "line": line, "selector": text}
                    self.errors.append(MdselError(**fields))
            else:
                self.passed.append(without_passwords(text))
                new = readdressed(selector, match) if match.moved else None
            if new:
                self._moves.append(MovedSelector(path, line, text, new, None))

    def check_links(self, list_unverified: bool) -> None:
        """Follow every link, image and navigation entry that leads into the site."""
        result = LinkCheck(self._source).run(list_unverified)
        self.checked += result.checked
        self.errors += result.errors
        self.warnings += result.warnings
        self._link_notice = link_warnings(self._source, with_external=False)

    def github_warnings(self) -> list[str]:
        """Return one warning if the links, or else the listed selectors, would fare otherwise with `--github`."""
        return self._link_notice or self._notice.warnings()

    def finish_moves(self, update: "SelectorUpdate | None") -> int:
        """Warn of each selector whose content moved and, with `update`, rewrite it. Return how many were rewritten."""
        rewritten = [False] * len(self._moves)
        advice = "To rewrite the selector, check again with --update."
        if update and self._moves:
            try:
                rewritten = update.write(self._moves)
                advice = "The selector is not on this line, so change it in the file that this line includes."
            except MdselError as error:
                self.errors.append(error)
                advice = "The selector was not updated, because no file was written."
        for move, is_rewritten in zip(self._moves, rewritten, strict=True):
            outcome = "The selector was updated." if is_rewritten else advice
            self.warnings.append(f"{move.display_path}:{move.line}: {moved_notice(move.old, move.new)} {outcome}")
        return sum(rewritten)


def _how_to_enable_embeds(site: SiteConfig) -> str | None:
    """Return what a site's config lacks for its host to expand embeds, or None if it lacks nothing."""
    if site.config_name is None or any(name in EXTENSION_NAMES for name in site.extensions or ()):
        return None
    if site.host == "zensical":
        return f"Add mdsel to `markdown_extensions` in {site.config_name}, because Zensical does not run the plugin."
    if runs_plugin(site):
        return None
    return f"Add mdsel to `plugins` or to `markdown_extensions` in {site.config_name}, and leave it enabled."


def _follow_renamed_heading(source: PageSource, text: str, embedding_file: str | None) -> str | None:
    """Return the new selector, with its new pin, of a pinned section in which only the heading has changed.

    Return None if there is no such section. `embedding_file` is the page that has the selector `text` in an embed, or
    None if the selector is in a list.
    """
    selector = read_selector(source, text, in_embed=embedding_file is not None)
    namespace = embedded_namespace(selector, embedding_file) if embedding_file else selector.namespace
    page = page_named(source, selector._replace(namespace=namespace))
    if page is None:
        return None
    # The old heading is guessed from the selector, or else taken from the page's history in git.
    section = renamed_section(page, selector, []) or renamed_section(page, selector, _headings_in_git(page))
    if section is None:
        return None
    pinned = selector._replace(tail=repinned_tail(selector, pin_of(page, section)))
    return readdressed(pinned, Match(page, section), embedding_file or "")


def _headings_in_git(page: Page) -> list[str]:
    """Return the headings that git shows were removed from a page, as they were written. Without git there are none."""
    path = os.path.abspath(page.provenance.file_path or "")
    try:
        removed = Repository.containing(path).former_lines(path) if os.path.isfile(path) else []
    except MdselError:
        return []
    lines = [line.lstrip(MARGIN_CHARS) for line in removed]
    underlined = (f"{line}\n{rule}" for line, rule in pairwise(lines) if re.fullmatch(r"[=-]+", rule))
    return list(dict.fromkeys([*(line for line in lines if line.startswith("#")), *underlined]))


def _read_list(path: str) -> list[tuple[int, str]]:
    """Return the selectors in a file that has one on each line, with their line numbers.

    `#name` is a selector, so a comment needs a space after its `#`.
    """
    lines = enumerate(map(str.strip, decode(read_bytes(path, path), path).split("\n")), 1)
    return [(number, line) for number, line in lines if line and line.split()[0] != "#"]
