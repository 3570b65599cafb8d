"""Finding the smallest nodes that explain the differences between two versions of some pages."""

from bisect import bisect_left
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import NamedTuple

from mdsel_ext.model.block import Block
from mdsel_ext.model.page import Page
from mdsel_ext.selectors.lookup import Match
from mdsel_ext.selectors.pins import canonical_form, pin_of
from mdsel_ext.selectors.resolve import resolve
from mdsel_ext.selectors.syntax import compile
from mdsel_ext.snapshot.public_page import public_page
from mdsel_ext.sources.protocol import PageSource
from mdsel_ext.text.front_matter import header_values
from mdsel_ext.text.sequences import equal_pairs, in_order
from mdsel_ext.text.words import one_line, split_words

KINDS = ("added", "removed", "changed", "moved")
_OLD, _NEW = 0, 1
# The share of words that two blocks need in common to be versions of one block. Less is enough in the same position.
_SIMILAR, _SIMILAR_IN_PLACE = 0.5, 0.3
# A block is compared with only this many candidates in each direction, so that a rewritten page stays cheap.
_MAX_CANDIDATES = 30


class Change(NamedTuple):
    """One difference. An added node has no `old`, and a removed node has no `new`."""

    kind: str  # One of KINDS.
    old: Match | None
    new: Match | None

    @property
    def sides(self) -> list[Match]:
        """The versions of the node that exist, with the old one first."""
        return [match for match in (self.old, self.new) if match]


def compare(old: PageSource, new: PageSource) -> list[Change]:
    """Return the changes from `old` to `new`.

    Pages are paired by namespace, unless each source is a single page. A page that cannot be read on either side is
    left out, rather than reported as added or removed.
    """
    olds, news = ({page.namespace: page for page in source.stream()} for source in (old, new))
    pairs: list[tuple[Page | None, Page | None]]
    if all(len(source.roots) == 1 and source.roots[0].page for source in (old, new)):
        pairs = list(zip(olds.values(), news.values(), strict=False))
    else:
        unreadable = old.unreadable() | new.unreadable()
        pairs = [(olds.get(name), news.get(name)) for name in {**news, **olds} if name not in unreadable]
    if old.is_published != new.is_published:
        # What a snapshot omits from every page is not a change.
        pairs = [(_as_published(one, other), _as_published(other, one)) for one, other in pairs]
    return _Comparison([pair for pair in pairs if not _is_identical(*pair)]).changes


def _as_published(page: Page | None, counterpart: Page | None) -> Page | None:
    """Return a page as a snapshot would have it, so that it can be compared with its counterpart."""
    if page is None or counterpart is None:
        return page
    return public_page(page, counterpart.title, shows_tags=bool(header_values(counterpart.source.header, "tags")))


def _is_identical(old: Page | None, new: Page | None) -> bool:
    return bool(old and new and (old.source.header, old.source.lines) == (new.source.header, new.source.lines))


def as_data(changes: list[Change]) -> dict[str, list[dict[str, str]]]:
    """Return the changes as JSON data: for each kind, a list of node types with their old and new selectors."""
    data: dict[str, list[dict[str, str]]] = {kind: [] for kind in KINDS}
    for change in changes:
        selectors = {side: match.selector for side, match in (("old", change.old), ("new", change.new)) if match}
        data[change.kind].append({"type": change.sides[-1].block.type, **selectors})
    return data


def own_lines(match: Match) -> list[tuple[int, str]]:
    """Return the index and text of each line of a block that is not in one of its children."""
    page, block, _ = match
    lines = dict(enumerate(page.lines_of(block), block.first))
    for child in page.children(block):
        for index in range(child.first, child.last + 1) if child.placed else ():
            lines.pop(index, None)
    return list(lines.items())


def _pin(match: Match) -> str:
    return pin_of(match.page, match.block)


def _children(match: Match) -> list[Match]:
    return [Match(match.page, child) for child in match.page.children(match.block)]


def _family(match: Match) -> str:
    """Return a node's type, without the level of a heading."""
    return "heading" if match.block.is_section else match.block.type


def _title_key(match: Match) -> Hashable:
    """Return the key that pairs nodes by their titles, or None for an untitled node other than the root."""
    block = match.block
    return (_family(match), block.title) if block.title or block.type == "root" else None


def _move_key(match: Match) -> Hashable:
    """Return the key that recognises a moved section by its title, or a moved page by that of its first section."""
    page, block, _ = match
    if block.parent:
        return _title_key(match) if block.is_section else None
    return "document", next((child for child in page.children(block) if child.is_section), block).title


class _Comparison:
    """The comparison of pairs of pages, whose result is in `changes`.

    First, the two trees of each pair are compared from the top down. Then the nodes that are left over on all pages
    are searched for moves. Any that remain were removed or added. Definitions are compared last.
    """

    def __init__(self, pairs: Sequence[tuple[Page | None, Page | None]]) -> None:
        self.changes: list[Change] = []
        # The nodes that have no counterpart among the children of their parent's counterpart.
        self._only_old: list[Match] = []
        self._only_new: list[Match] = []
        self._paired: set[Block] = set()
        self._counterparts: dict[Block, Block] = {}  # The edited blocks, from old to new and from new to old.
        self._moved: set[Block] = set()  # The new versions of the nodes that were both moved and edited.
        self._words: dict[Block, Counter[str]] = {}
        sides = ([page for pair in pairs if (page := pair[side])] for side in (_OLD, _NEW))
        self._pin_counts = [Counter(pin_of(page, block) for page in side for block in page.blocks) for side in sides]
        for old, new in pairs:
            if old and new:
                self._compare(Match(old, old.blocks[0]), Match(new, new.blocks[0]))
            elif old:
                self._only_old.append(Match(old, old.blocks[0]))
            elif new:
                self._only_new.append(Match(new, new.blocks[0]))
        self._find_edited_moves()
        self._find_exact_moves()
        self.changes += [Change("removed", match, None) for match in self._only_old if match.block not in self._paired]
        self.changes += [Change("added", None, match) for match in self._only_new if match.block not in self._paired]
        kinds = {side.block: change.kind for change in self.changes if change.kind != "moved" for side in change.sides}
        for old, new in pairs:
            if old and new:
                self._compare_definitions(old, new, kinds)

    def _compare(self, old: Match, new: Match) -> None:
        """Compare two versions of one node: first their own lines, and then their children.

        Children are paired by their pins, then by their titles, and then by the words that they share.
        """
        self._paired.update((old.block, new.block))
        self._counterparts.update({old.block: new.block, new.block: old.block})
        before, after = (canonical_form(match.page, match.block, own_lines(match)) for match in (old, new))
        header_differs = not old.block.parent and old.page.source.header.split() != new.page.source.header.split()
        if before != after or old.block.type != new.block.type or header_differs:
            self.changes.append(Change("changed", old, new))
        olds, news = _children(old), _children(new)
        pairs = dict(equal_pairs([*map(_pin, olds)], [*map(_pin, news)]))
        for key in (_pin, _title_key):
            _pair_by(key, olds, news, pairs)
        self._pair_similar(olds, news, pairs)
        stayed = dict(in_order(sorted(pairs.items())))
        for left, right in sorted(pairs.items()):
            if left not in stayed:
                self.changes.append(Change("moved", olds[left], news[right]))
            if _pin(olds[left]) != _pin(news[right]):
                self._compare(olds[left], news[right])
        taken = set(pairs.values())
        self._only_old += [match for index, match in enumerate(olds) if index not in pairs]
        self._only_new += [match for index, match in enumerate(news) if index not in taken]

    def _pair_similar(self, olds: list[Match], news: list[Match], pairs: dict[int, int]) -> None:
        """Add the blocks that were edited to `pairs`, which maps indexes of `olds` to indexes of `news`.

        The most similar blocks are paired first. A block that is unchanged somewhere else has moved, and is skipped.
        """
        taken = set(pairs.values())
        lefts = [index for index, match in enumerate(olds) if index not in pairs and self._is_edited(match, _OLD)]
        rights = [index for index, match in enumerate(news) if index not in taken and self._is_edited(match, _NEW)]
        # The pairs that kept their order divide both lists into corresponding gaps.
        fixed = [(-1, -1), *in_order(sorted(pairs.items())), (len(olds), len(news))]
        scored = []
        for left in lefts:
            gap = bisect_left(fixed, (left, 0))
            (old_start, new_start), (old_stop, new_stop) = fixed[gap - 1], fixed[gap]
            # If a block is alone in its gap on both sides, it is the same block, however much it changed.
            is_alone = old_stop - old_start == new_stop - new_start == 2 and not olds[left].block.is_section
            needed_in_gap = 0 if is_alone else _SIMILAR_IN_PLACE
            expected = new_start + left - old_start
            middle = bisect_left(rights, expected)
            for right in rights[max(middle - _MAX_CANDIDATES, 0) : middle + _MAX_CANDIDATES]:
                if _family(olds[left]) == _family(news[right]):
                    similarity = self._similarity(olds[left], news[right])
                    if similarity >= (needed_in_gap if new_start < right < new_stop else _SIMILAR):
                        scored.append((-similarity, abs(right - expected), left, right))
        for *_, left, right in sorted(scored):
            if left not in pairs and right not in taken:
                pairs[left] = right
                taken.add(right)

    def _is_edited(self, match: Match, side: int) -> bool:
        """Return whether a node's content occurs more often on its own side than on the other."""
        return self._pin_counts[side][_pin(match)] > self._pin_counts[1 - side][_pin(match)]

    def _similarity(self, old: Match, new: Match) -> float:
        """Return the share of words that two nodes have in common, from 0 to 1. A section's title does not count."""
        for page, block, _ in (old, new):
            if block not in self._words:
                text = page.text_of(block)[len(block.title or "") if block.is_section else 0 :].lower()
                self._words[block] = Counter(word.strip(".,:;!? \t\n") for word in split_words(text.lstrip()))
        one, other = self._words[old.block], self._words[new.block]
        total = one.total() + other.total()
        return 2 * (one & other).total() / total if total else _SIMILAR

    def _unpaired(self, tops: list[Match]) -> Iterator[Match]:
        """Yield the unpaired nodes at and below `tops`, outermost first.

        If the caller pairs a node before it asks for the next one, that node's descendants are skipped.
        """
        queue = deque(tops)
        while queue:
            match = queue.popleft()
            if match.block not in self._paired:
                yield match
            if match.block not in self._paired:
                queue += _children(match)

    def _find_edited_moves(self) -> None:
        """Pair the sections and pages that moved and were edited, but kept their title and most of their words."""
        by_title = defaultdict(list)
        for new in self._unpaired(self._only_new):
            if _move_key(new) and self._is_edited(new, _NEW):
                by_title[_move_key(new)].append(new)
        for old in self._unpaired(list(self._only_old)):
            free = (
                new
                for new in by_title.get(_move_key(old), ())
                if self._moved.isdisjoint(new.block.self_and_ancestors())
            )
            best = max(islice(free, _MAX_CANDIDATES), key=partial(self._similarity, old), default=None)
            if best and self._is_edited(old, _OLD) and self._similarity(old, best) >= _SIMILAR:
                self.changes.append(Change("moved", old, best))
                self._moved.add(best.block)
                self._compare(old, best)

    def _find_exact_moves(self) -> None:
        """Pair the remaining nodes that have the same pin."""
        by_pin: dict[str, deque[Match]] = defaultdict(deque)
        for new in self._unpaired(self._only_new):
            by_pin[_pin(new)].append(new)
        for old in self._unpaired(self._only_old):
            candidates = by_pin.get(_pin(old), deque())
            while candidates and candidates[0].block in self._paired:
                candidates.popleft()
            if candidates:
                new = candidates.popleft()
                self.changes.append(Change("moved", old, new))
                self._paired.update((old.block, new.block, *new.page.descendants(new.block)))

    def _compare_definitions(self, old: Page, new: Page, reported: dict[Block, str]) -> None:
        """Report each added, removed or edited definition as a change of its section, because no pin covers it.

        `reported` has the kind of change that each block already has, and is kept up to date.
        """
        old_definitions = list(_definitions(old))
        written_before = {(label, text) for label, (text, _) in old_definitions}
        before, after = dict(old_definitions), dict(_definitions(new))
        for label in {**after, **before}:
            old_text, old_section = before.get(label, (None, None))
            new_text, new_section = after.get(label, (None, None))
            # If a label was defined twice and lost one definition, the remaining one is not new.
            is_new = new_text is not None and (label, new_text) not in written_before
            section = new_section if is_new or old_section is None else old_section
            if old_text == new_text or section is None or reported.get(section.block) == "changed":
                continue
            # A definition that was added or removed together with its section needs no report of its own.
            is_covered = any(reported.get(node) in ("added", "removed") for node in section.block.self_and_ancestors())
            if (old_section and new_section) or not is_covered:
                counterpart = self._counterpart(section, old if section is new_section else new)
                reported.update({section.block: "changed", counterpart.block: "changed"})
                sides = (counterpart, section) if section is new_section else (section, counterpart)
                self.changes.append(Change("changed", *sides))

    def _counterpart(self, section: Match, page: Page) -> Match:
        """Return a section's counterpart in the other version of its page, or else that of its nearest ancestor."""
        for block in section.block.self_and_ancestors():
            if matches := resolve(page, compile(self._counterparts.get(block, block).path).segments):
                return Match(page, matches[0])
        return Match(page, page.blocks[0])


def _definitions(page: Page) -> Iterator[tuple[tuple[str, str], tuple[str, Match]]]:
    """Yield `((kind, label), (target, section))` for each link or abbreviation that the page's body defines."""
    sections = [block for block in page.blocks if block.is_section or block.type in ("root", "document")]
    starts = [block.first for block in sections]
    for definition in page.definitions:
        if definition.kind != "footnote" and definition.first < page.source.body_stop:
            target = one_line(" ".join(page.source.lines[definition.first : definition.last + 1]).partition("]:")[2])
            section = sections[max(bisect_left(starts, definition.first + 1) - 1, 0)]
            yield (definition.kind, definition.label), (target, Match(page, section))


def _pair_by(key: Callable[[Match], Hashable], olds: list[Match], news: list[Match], pairs: dict[int, int]) -> None:
    """Add to `pairs` the indexes of the unpaired nodes that have equal keys, in order. A key of None pairs nothing."""
    taken = set(pairs.values())
    free: dict[Hashable, deque[int]] = defaultdict(deque)
    for index, match in enumerate(news):
        if index not in taken and key(match):
            free[key(match)].append(index)
    for index, match in enumerate(olds):
        if index not in pairs and free.get(key(match)):
            pairs[index] = free[key(match)].popleft()
