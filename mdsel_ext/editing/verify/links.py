"""Verifying that each link leads to the same file, and the same block in it, before and after a change."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import NamedTuple
from urllib.parse import unquote

from mdsel_ext.editing.verify.included_ids import IncludedIds
from mdsel_ext.editing.verify.pages import Numbering
from mdsel_ext.editing.verify.sites import SiteVersions
from mdsel_ext.linking.targets import BROKEN, LinkOrigin, Target
from mdsel_ext.model.page import Page
from mdsel_ext.parts.links import links_of, unlocated_links
from mdsel_ext.text.urls import id_in_fragment
from mdsel_ext.text.words import normal_form


class LinkUse(NamedTuple):
    """One use of a URL in a page."""

    line: int  # The line of the page's file that has the URL or includes it, or 0 if the URL was appended.
    url: str
    syntax: str
    is_located: bool  # Whether the URL's place in the source is known.
    block: int  # The number of the innermost block that shows the link.


class DamagedLink(NamedTuple):
    """A link that would no longer lead to its target."""

    file: str  # Its page, before the change.
    link: LinkUse
    problem: str  # A sentence for a message.
    # Whether another URL would have prevented this. That is not so if the target is gone or cannot be verified.
    is_avoidable: bool


def link_uses(page: Page) -> list[LinkUse]:
    """Return a page's links and images: those that are located in source order, and then the others."""
    located = (
        LinkUse(page.line_number(link.url_start[0]), link.url, link.syntax, True, link.block.number)
        for link in links_of(page)
    )
    others = (
        LinkUse(page.line_number(link.line_index), link.url, link.syntax, False, link.block.number)
        for link in unlocated_links(page)
    )
    return [*located, *others]


def id_in_url(url: str) -> str:
    return id_in_fragment(normal_form(unquote(url.partition("#")[2])))


def _by_urls(pairs: Iterable[tuple[str, LinkUse]]) -> dict[tuple[str, str, str], list[LinkUse]]:
    """Group links by their old URL, their new URL and their syntax."""
    uses = defaultdict(list)
    for old_url, link in pairs:
        uses[old_url, link.url, link.syntax].append(link)
    return uses


class LinkVerifier:
    """A comparison of links. Add every page first, so that no page has to be kept in memory or read again."""

    def __init__(self, sites: SiteVersions, included_ids: Mapping[str, IncludedIds]) -> None:
        self._sites, self._included_ids = sites, included_ids
        self._numberings: dict[str, Numbering] = {}  # By the file of each page that differs.
        self._kept_numbers = cache(lambda file: set(self._numberings[file].values()))
        self._links: list[tuple[str, LinkOrigin, LinkOrigin, dict[tuple[str, str, str], list[LinkUse]]]] = []

    def add_page(self, old: Page, new: Page, numbering: Numbering | None) -> None:
        """Make a page known as a target. `numbering` is None if its blocks did not change."""
        self._sites.old_resolver.origin(old, self._sites.site)
        self._sites.new_resolver.origin(new, self._sites.new_site)
        if numbering is not None:
            self._numberings[old.file] = numbering

    def add_links(self, file: str, pairs: Iterable[tuple[str, LinkUse]], shown_in: str | None = None) -> None:
        """Add a page's links, each as its old URL and its new use. They are relative to the page `shown_in`, if any."""
        self._links.append((file, *self._sites.origins(shown_in or file), _by_urls(pairs)))

    def add_moved_links(self, old_file: str, new_file: str, pairs: Iterable[tuple[str, LinkUse]]) -> None:
        """Do the same for links that go from one page to another."""
        (old_origin, _), (_, new_origin) = self._sites.origins(old_file), self._sites.origins(new_file)
        self._links.append((new_file, old_origin, new_origin, _by_urls(pairs)))

    def damaged(self) -> Iterator[DamagedLink]:
        """Yield the links that worked before the change, and that would break or lead elsewhere."""
        before, after = self._sites.old_resolver, self._sites.new_resolver
        for file, old_origin, new_origin, uses in self._links:
            for (old_url, new_url, syntax), links in uses.items():
                old, new = before.follow(old_origin, old_url, syntax), after.follow(new_origin, new_url, syntax)
                if problem := self._problem_with_tags(old, old_url):
                    yield from (DamagedLink(file, link, problem, is_avoidable=False) for link in links)
                    continue
                if problem := self.problem(old, new):
                    is_folder = bool(old.file and before.files(old_origin.site).is_folder(old.file.rstrip("/")))
                    # A browser follows a link to `a.html`, although MkDocs warns of it in Markdown.
                    only_warns = new.status == BROKEN and new_url.partition("#")[0].endswith(".html")
                    is_uncertain = old.file is None or old.redirected_to or old.is_unverified or new.is_unverified
                    is_outside_docs = (old.file or "").startswith("../")  # It may be a page under another name.
                    is_avoidable = not (is_folder or only_warns or is_uncertain or is_outside_docs)
                    yield from (
                        DamagedLink(file, link, f"The link {new_url} {problem}.", is_avoidable) for link in links
                    )
                    continue
                translated = dict(before.in_other_languages(old_origin, old_url, syntax))
                for language, target in after.in_other_languages(new_origin, new_url, syntax) if translated else ():
                    if language in translated and (problem := self.problem(translated[language], target)):
                        text = (
                            f"The {language} site shows this page untranslated, and there the link {new_url} {problem}."
                        )
                        yield from (DamagedLink(file, link, text, is_avoidable=False) for link in links)

    def problem(self, old: Target, new: Target) -> str | None:
        """Return what happens to a link with these targets, as the rest of a sentence, or None if it is unharmed."""
        if old.status == BROKEN:
            return None
        if new.status == BROKEN:
            return f"is broken by this change: {new.problem}"
        old_file, new_file = old.redirected_to or old.file, new.redirected_to or new.file
        if old_file is None:  # The link leads out of the site, or its target is not known.
            return None
        if new.is_unverified and (not old.is_unverified or new_file is None):
            return f"can no longer be verified, because {new.problem}"
        return self._problem_on_arrival(old_file, old, new_file, new)

    def _problem_on_arrival(self, old_file: str, old: Target, new_file: str | None, new: Target) -> str | None:
        """Do the rest of `problem`, for a link that leads to these files after any redirects."""
        expected = self._sites.new_file(old_file)
        if new_file is None or new_file.rstrip("/") != expected.rstrip("/"):
            return None if self._is_translation(new_file, expected) else f"no longer leads to {expected}"
        if old.node and new.node and not self._is_same_node(old_file, old.node.number, new.node.number):
            return f"leads to {new.node.selector} after this change, which is other content than before"
        return None

    def _problem_with_tags(self, target: Target, url: str) -> str | None:
        """Return a message if a link leads to an affected id of a page that has tags of include-markdown."""
        ids = self._included_ids.get(target.redirected_to or target.file or "")
        if ids and id_in_url(url) in ids.lost:
            return f"The link {url} is broken by this change, which removes that id from an included file."
        if ids and id_in_url(url) in ids.uncertain:
            return (
                f"The link {url} may now lead elsewhere, because an included file has a heading of that name. Check it."
            )
        return None

    def _is_same_node(self, file: str, old_number: int, new_number: int) -> bool:
        numbering = self._numberings.get(file)
        if numbering is None:
            return old_number == new_number
        if old_number in numbering:
            return numbering[old_number] == new_number
        return new_number not in self._kept_numbers(file)  # A changed block may become any new one.

    def _is_translation(self, file: str | None, other: str) -> bool:
        """Return whether two files are versions of one page. A link follows the version in its own page's language."""
        languages = self._sites.new_resolver.files(self._sites.new_site).layout.languages
        return bool(file and languages and languages.split(file)[1] == languages.split(other)[1])
