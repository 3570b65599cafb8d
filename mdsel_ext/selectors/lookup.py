"""Resolving a selector over any number of pages: namespaces, pins, and the error for a miss."""

import posixpath
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple, Protocol

from mdsel_ext.errors import MdselError, SelectorNotFound
from mdsel_ext.model.block import PART_TYPES, Block
from mdsel_ext.model.page import Page
from mdsel_ext.selectors.pins import pin_of
from mdsel_ext.selectors.renamed import FormerHeading, renamed_section
from mdsel_ext.selectors.resolve import candidates, follow, resolve
from mdsel_ext.selectors.syntax import Segment, Selector, compile
from mdsel_ext.text.urls import namespace_of, percent_encode, relative


class Pages(Protocol):
    def get(self, namespace: str, file: str | None = None) -> Page | None:
        """The page with exactly this namespace, or else that a link to `file` means. It reads no other."""

    def namespaces(self) -> Collection[str]: ...

    def stream(self) -> Iterator[Page]:
        """Every page that can be read."""

    def pages_with_pin(self, pin: str) -> Iterator[Page]:
        """The pages in which to look for pinned content that has left its own."""
        return self.stream()

    def in_project(self, file: str) -> Page | None:
        """A file of the project's folder that is no page, such as its README."""
        return None

    def former(self, page: Page) -> list[FormerHeading]:
        """What is remembered of the renames in it, the latest first."""
        return []

    def namespace_at(self, url: str) -> str | None:
        """Of the page at this URL, where plugins may have put it."""
        return None


class OnePage(Pages):
    def __init__(self, page: Page) -> None:
        self._page = page

    def get(self, namespace: str, file: str | None = None) -> Page | None:
        return self._page if namespace == self._page.namespace else None

    def namespaces(self) -> Collection[str]:
        return [self._page.namespace]

    def stream(self) -> Iterator[Page]:
        yield self._page


class Match(NamedTuple):
    page: Page
    block: Block
    moved: bool = False

    @property
    def selector(self) -> str:
        return self.page.selector_of(self.block)


def find(pages: Pages, selector: Selector, scope: Block | None = None) -> list[Match]:
    """The matches, in order; none for a miss. `scope` is a block of the only page."""
    matches = _find(pages, selector, scope)
    if selector.heading == "omit":
        from mdsel_ext.selectors.headless import without_heading

        return [match._replace(block=without_heading(match.page, match.block)) for match in matches]
    return matches


def _find(pages: Pages, selector: Selector, scope: Block | None) -> list[Match]:
    home = page_named(pages, selector)
    searched: Iterable[Page] = pages.stream() if selector.namespace is None else [home] if home else []
    matches = [Match(page, block) for page in searched for block in resolve(page, selector.segments, scope)]
    pin = selector.pin
    if pin is None:
        return matches
    for match in matches:
        if pin_of(match.page, match.block) == pin:
            return [match]
    moved = _nodes_with_pin([home] if home else [], selector, scope)
    if not moved:
        others = pages.stream() if selector.segments[-1].kind in PART_TYPES else pages.pages_with_pin(pin)
        moved = _nodes_with_pin(others, selector, scope)
    return [min(moved, key=_Nearness(selector, home, scope))] if moved else []


def require(pages: Pages, selector: Selector, scope: Block | None = None) -> list[Match]:
    """As `find`, but a miss is an error that explains itself."""
    if matches := find(pages, selector, scope):
        return matches
    code, reason, suggestions = _explain(pages, selector, scope)
    if selector.pin is not None:
        code, reason = "STALE_PIN", f"The content pinned as {selector.pin} has changed or is gone. {reason}"
    raise SelectorNotFound(code, reason, selector=selector.text, suggestions=suggestions)


def is_copy(page: Page, block: Block) -> bool:
    """Whether an embed brought it in."""
    first, last = block.lines
    return first == last and any(embed.line == first for embed in page.source.embeds)


def moved_notice(selector: str, new_selector: str) -> str:
    return f"The content of {selector} has moved to {new_selector}."


def readdressed(selector: Selector, match: Match, holder: str = "") -> str:
    """The selector for the match's new address, written the way the old one was."""
    page, path = match.page, match.block.path
    if selector.namespace is None and page.file == holder:
        return path + selector.tail
    if selector.file is None:
        return match.selector + selector.tail
    file = page.file if namespace_of(page.file) == page.namespace else f"{page.namespace}.md"
    if selector.file.startswith(("./", "../")):
        file = relative(file, holder)
        file = file if file.startswith("../") else f"./{file}"
    file = percent_encode(file, r"[?#\[\]%&:]")
    if path == "document":
        return file + selector.tail
    return file + (path if path.startswith("#") else f"/{path}") + selector.tail


def page_named(pages: Pages, selector: Selector) -> Page | None:
    if selector.namespace is None:
        return None
    if page := pages.get(posixpath.normpath(selector.namespace), selector.file):
        return page
    names = _same_stem(pages, selector.namespace)
    return pages.get(names[0]) if len(names) == 1 else pages.in_project(selector.file or f"{selector.namespace}.md")


def _same_stem(pages: Pages, stem: str) -> list[str]:
    return [namespace for namespace in pages.namespaces() if posixpath.basename(namespace) == stem]


def _nodes_with_pin(pages: Iterable[Page], selector: Selector, scope: Block | None) -> list[Match]:
    def nodes(page: Page) -> Iterable[Block]:
        if (type := selector.segments[-1].kind) in PART_TYPES:
            return candidates(page, Segment(type), scope or page.blocks[0])
        return page.descendants(scope) if scope else page.blocks

    pin = selector.pin
    return [Match(page, node, moved=True) for page in pages for node in nodes(page) if pin_of(page, node) == pin]


class _Nearness:
    """A sort key for identical blocks: the one nearest to the selector's old address comes first."""

    def __init__(self, selector: Selector, home: Page | None, scope: Block | None) -> None:
        self._selector = selector
        self._home = home
        self._parent: Block | None = None
        self._old_node: Block | None = None
        if home:
            picked, followed = follow(home, selector.segments, scope)
            if followed == len(selector.segments):
                self._parent, self._old_node = picked[0].parent, picked[0]
            elif followed or selector.segments[0].kind != "#":
                # An index that is now too high was near the last of its kind.
                others = candidates(home, selector.segments[followed], picked[0])
                self._parent, self._old_node = picked[0], others[-1] if others else picked[0]

    def __call__(self, match: Match) -> tuple[float, ...]:
        from difflib import SequenceMatcher

        if match.page is self._home and self._old_node is not None:
            section = next((node for node in (self._parent or match.block).lineage() if node.is_section), None)
            lineage = list(match.block.lineage())
            return (
                match.block.parent is not self._parent,
                self._parent not in lineage,
                section not in lineage,
                abs(match.block.number - self._old_node.number),
                abs(match.block.first - self._old_node.first),
            )
        return (
            is_copy(match.page, match.block),
            -SequenceMatcher(None, self._selector.path, match.block.path).ratio(),
            -SequenceMatcher(None, self._selector.namespace or "", match.page.namespace).ratio(),
        )


def _after_a_rename(page: Page, selector: Selector, formers: list[FormerHeading]) -> list[Block]:
    if section := renamed_section(page, selector, (former.heading for former in formers)):
        return [section]
    for former in formers:
        for index, segment in enumerate(selector.segments):
            if segment.kind == "#" and segment.name in former.names:
                return resolve(page, [*compile(former.path).segments, *selector.segments[index + 1 :]])[:1]
    return []


def _explain(pages: Pages, selector: Selector, scope: Block | None) -> tuple[str, str, list[str]]:
    from mdsel_ext.selectors.misses import SUGGESTIONS, Miss, best, explain, similarity

    def diagnose(page: Page) -> Miss:
        current = resolve(page, selector.segments, scope)[:SUGGESTIONS]
        if not current:
            return explain(page, selector, scope)
        # It is the pin or the namespace that failed. What is at the address now is the likeliest successor.
        parent = current[0].parent or current[0]
        siblings = sorted(
            (block for block in page.children(parent) if block.type == current[0].type),
            key=lambda block: abs(block.number - current[0].number),
        )
        guesses = [(2.0, block) for block in current] + [(0.5, block) for block in siblings[:SUGGESTIONS]]
        reason = f"{page.selector_of(current[0])} now has the pin {pin_of(page, current[0])}."
        return Miss(len(selector.segments), reason, [(score, page.selector_of(block)) for score, block in guesses])

    if home := page_named(pages, selector):
        miss = diagnose(home)
        renamed = [(3.0, home.selector_of(block)) for block in _after_a_rename(home, selector, pages.former(home))]
        return "NO_MATCH", miss.reason, best([*renamed, *miss.guesses])
    if selector.namespace is None:
        misses = [diagnose(page) for page in pages.stream()]
        furthest = max(misses, key=lambda miss: miss.followed, default=Miss(0, "There are no pages to search.", []))
        reason = furthest.reason
        if len(misses) > 1 and not furthest.followed:
            reason = f"None of the {len(misses)} pages has a match for {selector.path}."
        guesses = (guess for miss in misses if miss.followed == furthest.followed for guess in miss.guesses)
        return "NO_MATCH", reason, best(guesses)

    wanted = selector.namespace
    same_stem = _same_stem(pages, wanted)
    scored = [
        (max(similarity(wanted, name), similarity(posixpath.basename(wanted), posixpath.basename(name)) - 0.01), name)
        for name in same_stem or pages.namespaces()
    ]
    suggestions = []
    for namespace in best([pair for pair in scored if pair[0] > 0] or scored):
        try:
            page = pages.get(namespace)
        except MdselError:
            continue
        if page:
            suggestions.append(page.selector_of(follow(page, selector.segments)[0][0]))
    if same_stem:
        return "AMBIGUOUS_NAMESPACE", f"{len(same_stem)} pages are called {wanted}; give the folder too.", suggestions
    return "UNKNOWN_NAMESPACE", f"There is no page {selector.file or wanted}.", suggestions
