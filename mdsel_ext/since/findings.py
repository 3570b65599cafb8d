"""Turning the states of the old URLs into errors, warnings, and the moves that can be recorded."""

import os
from collections import defaultdict
from typing import NamedTuple
from urllib.parse import quote, unquote

from mdsel_ext.errors import MdselError
from mdsel_ext.files import relative_path
from mdsel_ext.selectors.lookup import Match
from mdsel_ext.since.comparison import UrlComparison, UrlState
from mdsel_ext.since.old_urls import OldUrl, has_repeated_title, heading_ids
from mdsel_ext.site.config import SiteConfig
from mdsel_ext.site.redirects import Address, MovedUrl
from mdsel_ext.text.words import plural


class KeepableUrl(NamedTuple):
    """A lost URL whose new place is certain, and which a redirect or an anchor could keep."""

    url: OldUrl
    move: MovedUrl
    new_url: str
    is_reported: bool  # False if the error for its page covers it.


class Findings:
    """The `errors` and `warnings` of a comparison, and the URLs that are `keepable`. `advice` says how to keep one."""

    def __init__(self, comparison: UrlComparison, advice: str) -> None:
        self._comparison, self._advice = comparison, advice
        self.errors: list[MdselError] = []
        self.warnings: list[str] = []
        self.keepable: list[KeepableUrl] = []
        self.lost = {shown_url(state.url) for state in comparison.states if state.is_lost}
        by_page: dict[object, list[UrlState]] = defaultdict(list)
        for state in comparison.states:
            by_page[state.url.page_key].append(state)
        for states in by_page.values():
            page = next((state for state in states if not state.url.address.id), None)
            self._add_page(page, [state for state in states if state is not page])
        for url, line in comparison.moved_directives():
            self.warnings.append(
                f"The page {shown_url(url)} no longer has the line `{line}`. "
                "Only a build knows the anchors that this line made, so they were not checked."
            )

    def _add_page(self, page: UrlState | None, anchors: list[UrlState]) -> None:
        """Report a page and its anchors. An anchor is left out if the report about its page covers it."""
        if page and page.doubt:
            self._add_unverified(page)
            return
        is_lost, is_displaced = bool(page and page.is_lost), bool(page and _is_displaced(page))
        if page and (is_lost or is_displaced):
            self._add(page, False, "")
        home = page.successor.certain if page else None
        # An anchor can be redirected only if there is a page, or a page's redirect, at its URL.
        obstacle = "First add an entry for its page to redirect_maps." if is_lost and not home else ""
        if page and is_lost and (self._why_not_keepable(page) or self._comparison.address_of(page.url) is None):
            return
        for state in anchors:
            if state.is_lost and (home or state.successor.is_found or not is_lost):
                self._add(state, is_lost and _is_carried(state, home), obstacle)
            elif _is_displaced(state) and not is_displaced:
                self._add(state, False, "")
        if doubts := [state for state in anchors if state.doubt]:
            self._add_unverified(max(doubts, key=lambda state: state.successor.is_found), len(doubts) - 1)

    def _add_unverified(self, state: UrlState, others: int = 0) -> None:
        """Warn of a URL that only a build can verify, and of some `others` in its page."""
        url, listed = shown_url(state.url), " or ".join(map(self._url_of, state.successor.places))
        place = f" Its content may be at {listed}." if listed not in ("", url) else ""
        more = (
            f" Nor {'was' if others == 1 else 'were'} {plural(others, 'more anchor')} of that page." if others else ""
        )
        self.warnings.append(f"The URL {url} was not verified, because {state.doubt}.{place}{more}")

    def _add(self, state: UrlState, is_implied: bool, obstacle: str) -> None:
        url, (places, is_found) = shown_url(state.url), state.successor
        suggestions = [self._url_of(place) for place in places] or list(filter(None, [state.url.external]))
        listed = " or ".join(suggestions)
        if not state.is_lost:
            self.warnings.append(f"The URL {url} now shows other content. What it showed is at {listed}.")
        elif state.url.external:
            self._fail(state, f"The URL {url} no longer redirects to another site. Restore its redirect.", suggestions)
        elif not places:
            cause = "its content was not found elsewhere" if state.url.node else "its former content is unknown"
            self.warnings.append(f"The URL {url} no longer works, and {cause}.")
        elif not is_found:
            self.warnings.append(
                f"The URL {url} no longer works. Its content was not found, but it may now be at {listed}."
            )
        elif reason := self._why_not_keepable(state):
            self.warnings.append(f"The URL {url} no longer works. Its content is now at {listed}, but {reason}.")
        elif len(places) > 1:
            advice = "Choose one, and add a redirect or an anchor for it."
            self._fail(
                state, f"The URL {url} no longer works, and its content is in several places. {advice}", suggestions
            )
        else:
            self._add_certain(state, places[0], is_implied, obstacle)

    def _add_certain(self, state: UrlState, place: Match, is_implied: bool, obstacle: str) -> None:
        url, new_url, old = shown_url(state.url), self._url_of(place), self._comparison.address_of(state.url)
        if old is None:
            obstacle = "No page can have that URL under the site's use_directory_urls, so redirect it on the server."
        elif self._comparison.lacks_embed(state.url):
            obstacle = "An embed showed it, and that embed now fails. Correct the embed first."
        elif not obstacle:
            move = MovedUrl(old, Address(place.page.file, _id_of(place)))
            self.keepable.append(KeepableUrl(state.url, move, new_url, not is_implied))
        if not is_implied:
            self._fail(
                state,
                f"The URL {url} no longer works, because its content moved. {obstacle or self._advice}",
                [new_url],
            )

    def _fail(self, state: UrlState, message: str, suggestions: list[str]) -> None:
        place = next(iter(state.successor.places), None)
        file, line = (place.page.provenance.file_path, place.block.lines[0]) if place else (None, None)
        self.errors.append(MdselError("LOST_URL", message, file=file, line=line, suggestions=suggestions))

    def _why_not_keepable(self, state: UrlState) -> str | None:
        """Return why nobody could keep a URL, as a clause. An error for it would make a check fail whatever is done."""
        site, places = state.url.site, state.successor.places
        if site.config_name or any(
            place.page.file == state.url.address.file and self._comparison.site_of(place).key == site.key
            for place in places
        ):
            return None
        return "GitHub cannot redirect it" if site.is_repository else "only a site with a config can have redirects"

    def _url_of(self, place: Match) -> str:
        site, file = self._comparison.site_of(place), place.page.file
        files = self._comparison.resolver.files(site)
        is_known = site.config_name and not files.why_url_is_unknown(file)
        return _format(site, file, unquote(files.layout.url_of(file)) if is_known else None, _id_of(place))


def shown_url(url: OldUrl) -> str:
    return _format(url.site, url.address.file, url.path, url.address.id)


def _format(site: SiteConfig, file: str, path: str | None, id: str) -> str:
    """Return a full URL, a path from the site's root if it has no URL, or the file if not even the path is known."""
    if path is None:
        return str(Address(relative_path(os.path.join(site.docs_dir, file), site.root), id))
    return str(Address(f"{(site.site_url or '').rstrip('/')}/{quote(path)}", quote(id, safe=":")))


def _id_of(place: Match) -> str:
    return (place.block.is_section and place.block.id) or ""


def _is_carried(anchor: UrlState, home: Match | None) -> bool:
    """Return whether a redirect to `home`, which is the new place of an anchor's page, would keep the anchor too."""
    place = anchor.successor.certain
    if not (place and home and home.page is place.page and not home.block.is_section):
        return False
    return place.page.derived(heading_ids).get(anchor.url.address.id) is place.block


def _is_displaced(state: UrlState) -> bool:
    """Return whether a URL works, but leads away from its content."""
    url, _, (places, is_found), shown, _ = state
    if not (shown and url.node and is_found) or url.is_redirect:
        return False
    # A repeated title gets another number whenever one is added above it, as in a changelog.
    is_same_title = places[0].page is shown.page and places[0].block.title == url.node.block.title
    is_renumbered = is_same_title and has_repeated_title(url.node)
    return not is_renumbered and all(place.block is not shown.block for place in places)
