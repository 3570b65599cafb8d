"""Resolving a selector across pages: finding the page, following pins and redirects, and explaining a miss.

A page's "namespace" is its name in selectors: its path in the docs folder without `.md`, such as `guide/install`. A
selector's "address" is its namespace and path, without the pin. A `scope` is a block to search inside.
"""

import posixpath
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple, Protocol

from mdsel_ext.errors import MdselError, SelectorNotFound
from mdsel_ext.model.block import PART_TYPES, Block
from mdsel_ext.model.page import Page
from mdsel_ext.selectors.pins import pin_of
from mdsel_ext.selectors.renamed import FormerHeading, renamed_section
from mdsel_ext.selectors.resolve import candidates, follow, resolve
from mdsel_ext.selectors.syntax import Segment, Selector, compile
from mdsel_ext.text.urls import namespace_of, percent_encode, relative

if TYPE_CHECKING:
    from mdsel_ext.selectors.old_pages import OldPage
    from mdsel_ext.selectors.redirected import NewPlace

GitHubDifferences = tuple[Sequence[int], Sequence[str]]  # A page's `differs_on_github` and `names_on_github`.


class Pages(Protocol):
    """A set of pages that selectors can be resolved against."""

    def get(self, namespace: str, file: str | None = None) -> Page | None:
        """Return the page with this namespace, or None if there is none. No other page is read.

        If the selector is written as a link, `file` is the link's path, such as `guide/install.md`. Its suffix chooses
        between `a.md` and `a.markdown` where both exist. If no page has the namespace, `file` may instead be a page's
        path from the current directory.
        """

    def namespaces(self) -> Collection[str]:
        """Return the namespace of every page."""

    def stream(self) -> Iterator[Page]:
        """Yield every page that can be read."""

    def pages_with_pin(self, pin: str) -> Iterator[Page]:
        """Yield the pages to search for pinned content that is no longer on its original page."""
        return self.stream()

    def in_project(self, file: str) -> Page | None:
        """Return a Markdown file that need not be in the site, such as the README, by its path in the project."""
        return None

    def old_page(self, namespace: str) -> "OldPage | None":
        """Return the redirects of the page that has or had this namespace, or None if it has none."""
        return None

    def former_headings(self, page: Page) -> list[FormerHeading]:
        """Return the recorded renames of the page's headings, the latest first."""
        return []

    def maybe_for_github(self, wanted: Callable[[GitHubDifferences], bool]) -> Iterator[Page]:
        """Yield the pages read so far that may be meant for GitHub, and whose differences there are wanted."""
        return iter(())

    def namespace_at(self, url: str) -> str | None:
        """Return the namespace of the page at this URL, if known. Plugins can give a page an unusual URL."""
        return None


class OnePage(Pages):
    """A set of pages that contains a single page."""

    def __init__(self, page: Page) -> None:
        self._page = page

    def get(self, namespace: str, file: str | None = None) -> Page | None:
        return self._page if namespace == self._page.namespace else None

    def namespaces(self) -> Collection[str]:
        return [self._page.namespace]

    def stream(self) -> Iterator[Page]:
        yield self._page


class Match(NamedTuple):
    """A node that a selector matched, and its page."""

    page: Page
    block: Block
    # Whether the node was found somewhere other than the selector's address. That is True if its pin found it. If
    # redirects did, it is the selector's new path, which several matches may share.
    moved: bool | str = False

    @property
    def selector(self) -> str:
        """The node's stable selector."""
        return self.page.selector_of(self.block)

    @property
    def new_path(self) -> str:
        """The path that the selector needs now, if the node has moved."""
        return self.moved if isinstance(self.moved, str) else self.block.path

    @property
    def new_selector(self) -> str:
        return self.page.selector_prefix + self.new_path


def find(pages: Pages, selector: Selector, scope: Block | None = None) -> list[Match]:
    """Return the selector's matches in order, or an empty list.

    A selector with a pin has at most one match. `scope` limits the search to one block's descendants, and may be
    given only when `pages` has a single page.
    """
    matches = _find(pages, selector, scope)
    if selector.heading == "omit":
        from mdsel_ext.selectors.section_body import without_heading

        return [match._replace(block=without_heading(match.page, match.block)) for match in matches]
    return matches


def _find(pages: Pages, selector: Selector, scope: Block | None) -> list[Match]:
    """Return the matches, without applying `heading=omit`.

    Pinned content is looked for at the selector's address, then where that is redirected to, then elsewhere on its
    page, and then on other pages.
    """
    named_page = page_named(pages, selector)
    named_pages = [named_page] if named_page else []
    searched = pages.stream() if selector.namespace is None else named_pages
    matches = [Match(page, block) for page in searched for block in resolve(page, selector.segments, scope)]
    pin = selector.pin
    if not matches and (place := _new_place(pages, selector, named_page, scope)):
        matches = [Match(place.page, block, True if pin else place.path_for(block)) for block in place.blocks()]
    if pin is None:
        return matches
    for match in matches:
        if pin_of(match.page, match.block) == pin:
            return [match]
    moved = _nodes_with_pin(named_pages, selector, scope)
    if not moved:
        # `pages_with_pin` knows only the pins of blocks, so a row, cell, link or image could be on any page.
        others = pages.stream() if selector.segments[-1].kind in PART_TYPES else pages.pages_with_pin(pin)
        moved = _nodes_with_pin(others, selector, scope)
    return [_nearest(moved, selector, named_page, scope)] if moved else []


def _new_place(pages: Pages, selector: Selector, page: Page | None, scope: Block | None) -> "NewPlace | None":
    """Return where redirects and aliases take a selector that missed. `page` is the one that it names, if any."""
    if selector.namespace is None or scope:
        return None
    from mdsel_ext.selectors.redirected import new_place

    old = pages.old_page(page.namespace) if page else old_page_named(pages, selector.namespace)
    return new_place(page, old if old and (old.is_exact or not page) else None, selector.segments)


def old_page_named(pages: Pages, namespace: str) -> "OldPage | None":
    """Return the redirected page that a name means, given that no page has exactly that name."""
    old = pages.old_page(posixpath.normpath(namespace))
    return old if old and old.is_moved and (old.is_exact or not _same_stem(pages, namespace)) else None


def require(pages: Pages, selector: Selector, scope: Block | None = None, recalls_renames: bool = True) -> list[Match]:
    """Return the matches as `find` does, but raise SelectorNotFound, with suggestions, if there are none.

    With `recalls_renames`, the suggestions may use the cache's record of renamed headings.
    """
    if matches := find(pages, selector, scope):
        return matches
    code, reason, suggestions = _explain(pages, selector, scope, recalls_renames)
    if selector.pin is not None:
        code, advice = "STALE_PIN", "Review the content, then update the pin."
        reason = f"The content pinned as {selector.pin} has changed or is gone. {reason} {advice}"
    raise SelectorNotFound(code, reason, selector=selector.text, suggestions=suggestions)


def is_embedded(page: Page, block: Block) -> bool:
    """Return whether an embed brought the block into the page."""
    first, last = block.lines  # All embedded text has the line number of its embed.
    return first == last and any(embed.line == first for embed in page.source.embeds)


def moved_notice(selector: str, new_selector: str) -> str:
    """Return the warning for content that was found at a new address."""
    return f"The content of {selector} has moved to {new_selector}."


def readdressed(selector: Selector, match: Match, written_in: str = "") -> str:
    """Return a selector for the match's current address, in the same style and with the same options as `selector`.

    `written_in` is the file that contains the selector, relative to the docs folder. Links with `./` or `../` start
    from it, and a selector that names no page stays that way if the match is in that file.
    """
    page, path = match.page, match.new_path
    if selector.namespace is None and page.file == written_in:
        return path + selector.tail
    if selector.file is None:
        return match.new_selector + selector.tail
    # The selector is written as a link, such as `install.md#pip`, so the new one is too.
    file = page.file if namespace_of(page.file) == page.namespace else f"{page.namespace}.md"
    if selector.file.startswith(("./", "../")):
        file = relative(file, written_in)
        file = file if file.startswith("../") else f"./{file}"
    file = percent_encode(file, r"[?#\[\]%&:]")
    if path == "document":
        return file + selector.tail
    return file + (path if path.startswith("#") else f"/{path}") + selector.tail


def page_named(pages: Pages, selector: Selector) -> Page | None:
    """Return the page that the selector names, or None if it names none or the page does not exist.

    The exact namespace is tried first. Next, `install` finds `guide/install` if no other page is called `install`.
    Last, the name may be a file in the project's folder, such as `README`. A redirected page's name means no other.
    """
    if selector.namespace is None:
        return None
    if page := pages.get(posixpath.normpath(selector.namespace), selector.file):
        return page
    if (old := old_page_named(pages, selector.namespace)) and old.is_exact:
        return None
    same_stem = _same_stem(pages, selector.namespace)
    if len(same_stem) == 1:
        return pages.get(same_stem[0])
    return pages.in_project(selector.file or f"{selector.namespace}.md")


def _same_stem(pages: Pages, stem: str) -> list[str]:
    """Return the namespaces whose last component is `stem`."""
    return [namespace for namespace in pages.namespaces() if posixpath.basename(namespace) == stem]


def _nodes_with_pin(pages: Iterable[Page], selector: Selector, scope: Block | None) -> list[Match]:
    """Return every node in these pages that has the selector's pin, marked as moved."""

    def nodes(page: Page) -> Iterable[Block]:
        if (type := selector.segments[-1].kind) in PART_TYPES:
            return candidates(page, Segment(type), scope or page.blocks[0])
        return page.descendants(scope) if scope else page.blocks

    pin = selector.pin
    return [Match(page, node, moved=True) for page in pages for node in nodes(page) if pin_of(page, node) == pin]


def _nearest(matches: list[Match], selector: Selector, named_page: Page | None, scope: Block | None) -> Match:
    """Choose, among nodes with the same pin, the one that is nearest to the selector's old address.

    On the page that the selector names, nearness is measured in the tree if the old position can be estimated.
    Otherwise an original comes before an embedded copy, and then the most similar path and namespace win.
    """
    from difflib import SequenceMatcher

    old_parent: Block | None = None  # The node that probably contained the pinned content.
    old_node: Block | None = None  # The node that is now at, or nearest to, the old address.
    if named_page:
        reached, followed = follow(named_page, selector.segments, scope)
        if followed == len(selector.segments):
            old_parent, old_node = reached[0].parent, reached[0]
        elif followed or selector.segments[0].kind != "#":  # An unknown first `#name` says nothing about the position.
            # If the index is now out of range, the old position was near the last node of that kind.
            same_kind = candidates(named_page, selector.segments[followed], reached[0])
            old_parent, old_node = reached[0], same_kind[-1] if same_kind else reached[0]

    def distance(match: Match) -> tuple[float, ...]:
        if match.page is named_page and old_node is not None:
            around = (old_parent or match.block).self_and_ancestors()
            old_section = next((node for node in around if node.is_section), None)
            ancestors = list(match.block.self_and_ancestors())
            return (
                match.block.parent is not old_parent,
                old_parent not in ancestors,
                old_section not in ancestors,
                abs(match.block.number - old_node.number),
                abs(match.block.first - old_node.first),
            )
        return (
            is_embedded(match.page, match.block),
            -SequenceMatcher(None, selector.path, match.block.path).ratio(),
            -SequenceMatcher(None, selector.namespace or "", match.page.namespace).ratio(),
        )

    return min(matches, key=distance)


def _after_a_rename(page: Page, selector: Selector, formers: list[FormerHeading]) -> list[Block]:
    """Return the node that the selector probably meant before a heading was renamed, as a list of at most one."""
    if section := renamed_section(page, selector, (former.heading for former in formers)):
        return [section]
    for former in formers:
        for index, segment in enumerate(selector.segments):
            if segment.kind == "#" and segment.name in former.names:
                return resolve(page, [*compile(former.path).segments, *selector.segments[index + 1 :]])[:1]
    return []


def _explain(
    pages: Pages, selector: Selector, scope: Block | None, recalls_renames: bool
) -> tuple[str, str, list[str]]:
    """Return the error code, the message and the suggestions for a selector that matched nothing."""
    from mdsel_ext.selectors.misses import Miss, best, explain

    page = page_named(pages, selector)
    if place := _new_place(pages, selector, page, scope):
        return _explain_new_place(selector, place)
    if page:
        miss = explain(page, selector, scope)
        formers = pages.former_headings(page) if recalls_renames else []
        renamed = [page.selector_of(block) for block in _after_a_rename(page, selector, formers)]
        reason = miss.reason + _build_only_hint([page] if page.directives else [])
        # A known rename outranks the guesses, which normally score 2 at most.
        return "NO_MATCH", reason, best([*((3.0, suggestion) for suggestion in renamed), *miss.guesses])
    if selector.namespace is not None:
        if old := old_page_named(pages, selector.namespace):
            from mdsel_ext.selectors.redirected import end_of_redirects

            reason = f"The page {old.file} is redirected to {end_of_redirects(old).address}, which was not found here."
            return "UNKNOWN_NAMESPACE", reason, []
        return _explain_unknown_page(pages, selector, selector.namespace)

    # Every page was searched, so report on those where the most segments matched.
    misses, with_directives = [], list[Page]()
    for page in pages.stream():
        misses.append(explain(page, selector, scope))
        with_directives += [page] if page.directives and len(with_directives) < 2 else []
    furthest = max(misses, key=lambda miss: miss.followed, default=Miss(0, "There are no pages to search.", []))
    reason = furthest.reason
    if len(misses) > 1 and not furthest.followed:
        reason = f"None of the {len(misses)} pages has a match for {selector.path}."
    guesses = (guess for miss in misses if miss.followed == furthest.followed for guess in miss.guesses)
    return "NO_MATCH", reason + _build_only_hint(with_directives), best(guesses)


def _explain_new_place(selector: Selector, place: "NewPlace") -> tuple[str, str, list[str]]:
    """Return the error code, the message and the suggestions for a selector whose redirects led to no match."""
    from mdsel_ext.selectors.misses import best, explain

    new = place.page.selector_of(place.scope)
    if place.is_unsafe:
        reason, suggestions = "Its headings may now have other levels and positions, so select one by its name.", [new]
    else:
        miss = explain(place.page, selector._replace(segments=tuple(place.rest)), place.scope)
        reason, suggestions = miss.reason, best(miss.guesses)
    return "NO_MATCH", f"The start of the selector now leads to {new}. {reason}", suggestions


def _build_only_hint(pages: list[Page]) -> str:
    """Return a hint, with a leading space, that a build adds content to these pages. Return "" if there are none."""
    if not pages:
        return ""
    place = f"{pages[0].file}:{pages[0].line_number(pages[0].directives[0])}"
    others = " and in other pages" if len(pages) > 1 else ""
    advice = "To select from it, run `mdsel build` and query the snapshot that it writes."
    return f" Only a build expands the directive at {place}{others}, so that content was not searched. {advice}"


def _explain_unknown_page(pages: Pages, selector: Selector, wanted: str) -> tuple[str, str, list[str]]:
    """Return the error code, the message and the suggestions when the namespace `wanted` fits no page, or several."""
    from mdsel_ext.selectors.misses import best, similarity

    def score(namespace: str) -> float:
        """Compare the whole names, and also their last components, which count slightly less."""
        stem_score = similarity(posixpath.basename(wanted), posixpath.basename(namespace)) - 0.01
        return max(similarity(wanted, namespace), stem_score)

    same_stem = _same_stem(pages, wanted)
    scored = [(score(namespace), namespace) for namespace in same_stem or pages.namespaces()]
    similar = [(value, namespace) for value, namespace in scored if value > 0]
    suggestions = []
    for namespace in best(similar or scored):
        try:
            page = pages.get(namespace)
        except MdselError:
            continue
        if page:
            reached, _ = follow(page, selector.segments)
            suggestions.append(page.selector_of(reached[0]))
    if same_stem:
        return "AMBIGUOUS_NAMESPACE", f"{len(same_stem)} pages are named {wanted}. Add the page's folder.", suggestions
    return "UNKNOWN_NAMESPACE", f"There is no page {selector.file or wanted}.", suggestions
