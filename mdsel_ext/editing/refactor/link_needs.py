"""Deciding on the new text of a link that is written once, but that several pages or readings show."""

import os
from collections import defaultdict
from enum import IntEnum
from typing import NamedTuple

from mdsel_ext.editing.refactor.pending import SiteChange
from mdsel_ext.notices.pages import GITHUB_ADVICE


class Claim(IntEnum):
    """How much a page's need counts, where several pages share a link. The greatest decides."""

    UNBUILT_COPY = 0  # A page that is not built includes the link.
    UNBUILT = 1  # The link is in a file that is not built.
    GUESSED_GITHUB = 2  # GitHub shows the link in a site's project, but the user did not ask for that reading.
    COPY = 3  # A built page includes the link.
    PAGE = 4  # The link is in a built page's own file.
    GITHUB = 5  # GitHub shows the link.


class Need(NamedTuple):
    """The text that one page needs for a link's URL, or for the id in an autorefs reference `[text][id]`."""

    works: bool  # Whether the link works in this page. That counts for more than any claim.
    claim: Claim
    old: str
    new: str
    page_path: str
    page_line: int  # The line of the page that has the link or includes it, counted from 1.

    @property
    def is_shown(self) -> bool:
        return self.claim > Claim.UNBUILT

    @property
    def is_on_github(self) -> bool:
        return self.claim in (Claim.GUESSED_GITHUB, Claim.GITHUB)


class Spot(NamedTuple):
    """Where a link is written."""

    real_path: str
    line: int  # Counted from 0.
    from_end: int  # The number of characters from the link's start to the end of the line.


class LinkNeeds:
    """The needs of all the pages in a change, by where their links are written."""

    def __init__(self, pending: SiteChange) -> None:
        self._pending = pending
        self._needs: dict[Spot, list[Need]] = defaultdict(list)
        self._named_paths: dict[str, str] = {}  # The path by which each file was reached, by its real path.
        self._has_warned = pending.source.reading.github

    def real_path(self, path: str) -> str:
        real_path = os.path.realpath(path)
        self._named_paths.setdefault(real_path, path)
        return real_path

    def add(self, spot: Spot, need: Need) -> None:
        self._needs[spot].append(need)

    def replace_all(self) -> None:
        """Replace each link whose pages agree on its new text, and report the pages that need another."""
        pending = self._pending
        for (real_path, line, from_end), needs in self._needs.items():
            first = max(needs, key=lambda need: need[:2])
            is_agreed = all(need.new == first.new for need in needs if need[:2] == first[:2])
            old, new, path = first.old, first.new if is_agreed else first.old, self._named_paths[real_path]
            if new != old:
                file = pending.file(path)
                start = len(file.lines[line]) - from_end
                pending.replace_in_line(file, line, (start, start + len(old)), new)
            place = f"{pending.display_path(pending.moved(path))}:{line + 1}"
            for need in (need for need in needs if need.new != new):
                is_same_file = first.is_on_github and need.page_path == first.page_path
                has_other_anchor = need.new != need.old and need.new.partition("#")[2] != new.partition("#")[2]
                if need.works and is_same_file and has_other_anchor:
                    self._warn_of_dialect(place, new, need.new)
                if need.works and (need.is_shown or not first.is_shown) and not is_same_file:
                    self.report(need, f"the link is written once, at {place}, and {self._who_needs(needs, new)}.")
                else:
                    pending.excused.add((need.page_path, need.page_line))

    def _who_needs(self, needs: list[Need], text: str) -> str:
        served, pending = next((need for need in needs if need.new == text), None), self._pending
        if served is None:
            return "other pages need other text"
        return (
            f"{'GitHub' if served.is_on_github else pending.display_path(pending.moved(served.page_path))} needs {text}"
        )

    def _warn_of_dialect(self, place: str, written: str, other: str) -> None:
        if not self._has_warned:
            self._has_warned = True
            problem = f"This link leads to {written}, as GitHub needs. Python-Markdown would need {other}."
            self._pending.warnings.append(f"{place}: {problem} {GITHUB_ADVICE}")

    def report(self, need: Need, cause: str) -> None:
        subject = "On GitHub, this file" if need.is_on_github else "This page"
        problem = f"{subject} needs {need.new} as a link's target, but {cause}"
        self._pending.report(need.page_path, need.page_line, problem)
