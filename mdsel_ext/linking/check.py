"""The work of `check --links`: reporting what is broken, and what could not be verified."""

import os
import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from mdsel_ext.errors import MdselError
from mdsel_ext.linking.navigation import Reference, follow_reference, post_references, site_references
from mdsel_ext.linking.redirect_entries import bad_entries
from mdsel_ext.linking.suggestions import Suggestions
from mdsel_ext.linking.survey import BUILD_ADVICE, LinkSurvey, WrittenLink, unverified_summary
from mdsel_ext.linking.targets import BROKEN, BY_FILE, EXTERNAL, LinkOrigin, Target
from mdsel_ext.model.page import Page
from mdsel_ext.parts.links import blocks_by_line, undefined_references
from mdsel_ext.site.config import SiteConfig
from mdsel_ext.site.plugins import traits_by_prefix
from mdsel_ext.site.redirects import Address, normal_address
from mdsel_ext.snapshot.format import UNRESOLVED
from mdsel_ext.sources.files.discovery import display_path_of
from mdsel_ext.sources.protocol import PageSource, Root
from mdsel_ext.text.urls import MARKDOWN

# A page's path with an anchor, which a hook may turn into a link.
_PAGE_AND_ANCHOR = re.compile(r"[\w/.-]+\.md#[\w.+-]+")


class LinkReport(NamedTuple):
    """The number of links that were checked, an error for each broken one, and the warnings."""

    checked: int
    errors: list[MdselError]
    warnings: list[str]


class _Note(NamedTuple):
    """A sentence about one place. Notes sort by file and line."""

    file: str
    line: int
    text: str

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file

    def __str__(self) -> str:
        return f"{self.place}: {self.text}"


class LinkCheck:
    """One check of the links in a source of pages."""

    def __init__(self, source: PageSource) -> None:
        self._source = source
        self._survey = LinkSurvey(source)
        self._resolver = self._survey.resolver
        self._suggestions = Suggestions(source, self._resolver)
        self._checked = 0
        self._errors: list[MdselError] = []
        self._warnings: list[_Note] = []
        self._unverified: list[_Note] = []
        self._generated: list[_Note] = []  # The pages to which a build may add links.
        self._cross_references: list[tuple[SiteConfig, str, _Note]] = []  # The labels that autorefs may resolve.

    def run(self, list_unverified: bool) -> LinkReport:
        """Check everything. With `list_unverified`, each unverified link gets a warning, in place of one for all."""
        links: list[WrittenLink] = []
        references: list[tuple[SiteConfig, Reference]] = []
        for page in self._source.stream():
            site = self._survey.site_of(page)
            links += (link for link in self._survey.written_in(page) if not link.embed)
            references += ((site, reference) for reference in post_references(page, site))
            self._note_undefined_references(page, site)
            self._note_generated_links(page, site)
        for root in self._source.roots:
            if root.site.config_name and (root.is_project or os.path.abspath(root.path) == root.site.docs_dir):
                references += ((root.site, found) for found in site_references(root.site, self._source))
                self._check_redirects(root.site)
                self._warnings += self._dead_anchors_in_hooks(root)
        for link in sorted(links, key=lambda link: (link.display_path, link.line)):
            self._check_link(link)
        for site, reference in references:
            self._check_reference(site, reference)
        self._check_cross_references()
        warnings = list(map(str, sorted(self._warnings)))
        return LinkReport(self._checked, self._errors, warnings + self._unverified_warnings(list_unverified))

    def _check_link(self, link: WrittenLink) -> None:
        target = self._survey.follow(link).target
        where = f", defined at line {link.defined_at}," if link.defined_at else ""
        is_broken = target.status == BROKEN
        suggestions = self._suggestions.for_link(link.origin, link.url, link.syntax, target) if is_broken else []
        self._record(link.display_path, link.line, link.kind, f"{link.url}{where}", target, suggestions)
        if not is_broken:
            self._check_other_languages(link)
            self._check_old_anchor(link, target)

    def _check_old_anchor(self, link: WrittenLink, target: Target) -> None:
        """Report a link that works only through an anchor redirect, which no host's own validation follows."""
        if target.redirected_id is None or link.syntax != MARKDOWN or target.named_by != BY_FILE:
            return
        site, id = link.origin.site, normal_address(link.url).id
        if self._resolver.has_id(site, Address(target.file or "", id)):
            return
        new = self._suggestions.new_address(link.origin, link.url, link.syntax, target)
        host = "Zensical" if site.host == "zensical" else "MkDocs"
        text = f"The link {link.url} works only through a redirect, so {host} reports its anchor as missing. "
        text += f"Change it to {new[0] if new else 'the new URL'}."
        if site.warns_of_anchors and host == "MkDocs":
            self._errors.append(
                MdselError("BROKEN_LINK", text, file=link.display_path, line=link.line, suggestions=new)
            )
        else:
            self._warnings.append(_Note(link.display_path, link.line, text))

    def _check_redirects(self, site: SiteConfig) -> None:
        for key, problem, is_error in bad_entries(site, self._resolver, self._source.disk):
            file = display_path_of(self._source.roots[0].display_path, key.path)
            text = f"The redirect {key.text} {problem}"
            if is_error:
                self._errors.append(MdselError("BROKEN_LINK", text, file=file, line=key.line))
            else:
                self._warnings.append(_Note(file, key.line or 0, text))

    def _check_other_languages(self, link: WrittenLink) -> None:
        """Warn if a link in an untranslated page leads to an id that a translation of its target lacks."""
        for language, target in self._resolver.in_other_languages(link.origin, link.url, link.syntax):
            if target.status == BROKEN and target.page:
                text = (
                    f"The {language} site shows this page untranslated, and there the link {link.url} is broken: "
                    f"{target.problem}. Give the target the same id in both languages."
                )
                self._warnings.append(_Note(link.display_path, link.line, text))

    def _check_reference(self, site: SiteConfig, reference: Reference) -> None:
        target, suggestions = follow_reference(self._resolver, site, reference), []
        if target.status == BROKEN and target.file:
            origin = LinkOrigin(site, posixpath.join(reference.folder, "_"), self._resolver.files(site).layout)
            suggestions = self._suggestions.for_link(origin, reference.text, MARKDOWN, target)
        file = display_path_of(self._source.roots[0].display_path, reference.path)
        self._record(file, reference.line, reference.kind, reference.text, target, suggestions)

    def _record(self, file: str, line: int | None, kind: str, url: str, target: Target, suggestions: list[str]) -> None:
        """Count a link unless it leads out of the site, and keep it if it is broken or unverified."""
        self._checked += target.status != EXTERNAL or target.file is not None or target.is_unverified
        if target.status == BROKEN:
            message = f"The {kind} {url} is broken: {target.problem}."
            message += "" if suggestions else f" Correct or remove the {kind}."
            self._errors.append(MdselError("BROKEN_LINK", message, file=file, line=line, suggestions=suggestions))
        elif target.is_unverified:
            self._unverified.append(
                _Note(file, line or 0, f"The {kind} {url} was not verified, because {target.problem}.")
            )

    def _note_undefined_references(self, page: Page, site: SiteConfig) -> None:
        """Warn of each `[text][label]` that the page shows as text, unless a plugin or a hook may resolve it."""
        if not any("][" in line for line in page.source.lines):
            return
        file, embed_lines = page.provenance.file_path or page.file, {embed.line for embed in page.source.embeds}
        unresolved = {link.url for link in page.known_links.built or () if link.syntax == UNRESOLVED}
        has_autorefs = any(
            plugin.resolves_references for plugin in traits_by_prefix([*site.plugins, *(site.extensions or ())])
        )
        for label, (index, _) in undefined_references(page):
            line, block = page.line_number(index), page.derived(blocks_by_line).get(index)
            is_text = block is not None and "][" in page.text_of(block)
            if line in embed_lines or not (is_text if page.known_links.built is None else label in unresolved):
                continue
            if has_autorefs:
                text = f"The reference [{label}] was not verified, because autorefs may find it in generated content."
                self._cross_references.append((site, label, _Note(file, line, text)))
            elif reason := self._resolver.placeholders(page, site).why_may_make(label):
                text = f"The reference [{label}] was not verified, because {reason}."
                self._unverified.append(_Note(file, line, text))
            else:
                self._warnings.append(_Note(file, line, _undefined(label)))

    def _check_cross_references(self) -> None:
        """Count the references for autorefs as unverified, except those whose label is the id of a block."""
        entries = self._source.entries().values() if self._cross_references else ()
        all_anchors = ((entry.site, self._resolver.anchors(entry.site, entry.file)) for entry in entries)
        ids = {(site.key, id) for site, anchors in all_anchors if anchors for id in anchors.ids}
        for site, label, note in self._cross_references:
            slug = re.sub(r"[-\s]+", "-", re.sub(r"[^\w\s-]", "", label).strip().lower())  # autorefs tries this too.
            if (site.key, label) in ids or (site.key, slug) in ids:
                continue
            if " " in label:  # The name of a documented object has no spaces.
                self._warnings.append(note._replace(text=_undefined(label)))
            else:
                self._unverified.append(note)

    def _note_generated_links(self, page: Page, site: SiteConfig) -> None:
        """Note a page if a build adds content to it that may have links, which the sources do not show."""
        if found := self._resolver.placeholders(page, site).with_links():
            (line, maker), others = found[0], len({line for line, _ in found}) - 1
            more = f" and at {others} more {'line' if others == 1 else 'lines'} of this page" if others else ""
            text = f"Any links that {maker} adds here{more} were not verified."
            self._generated.append(_Note(page.provenance.file_path or page.file, line, text))

    def _dead_anchors_in_hooks(self, root: Root) -> Iterator[_Note]:
        """Yield a warning for each string in a hook that names one of the site's pages and an id that it lacks."""
        files = self._resolver.files(root.site)
        origin = LinkOrigin(root.site, "_", files.layout)
        for module in (module for hook in files.hooks if hook.rewrites_pages for module in hook.modules):
            for string, line in module.strings.items():
                if _PAGE_AND_ANCHOR.fullmatch(string):
                    target = self._resolver.follow(origin, string, MARKDOWN)
                    if target.status == BROKEN and target.page:
                        text = f"This hook may make a link to {string}, but {target.problem}. Check the hook."
                        yield _Note(display_path_of(root.display_path, module.path), line, text)

    def _unverified_warnings(self, list_all: bool) -> list[str]:
        """Return a warning for everything that was not verified, or else at most two that sum them up."""
        unverified, generated = sorted(self._unverified), sorted(self._generated)
        if list_all:
            return list(map(str, [*unverified, *generated]))
        warnings = unverified_summary([note.place for note in unverified], self._source)
        if generated:
            pages = "this page" if len(generated) == 1 else f"this page and {len(generated) - 1} more"
            advice = "" if warnings else f" {BUILD_ADVICE}"
            warnings.append(
                f"{generated[0].place}: A build adds content to {pages}. Any links in it were not verified.{advice}"
            )
        return warnings


def _undefined(label: str) -> str:
    return f"The reference [{label}] is not defined, so it is shown as text. Correct or define its label."
