"""What changed between two versions of some pages, at the smallest nodes that explain it."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterator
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
_ALIKE, _ALIKE_IN_PLACE = 0.5, 0.3
# How many blocks on the other side one is compared with, so that a rewritten page stays cheap.
_REACH = 30


class Change(NamedTuple):
    kind: str
    old: Match | None
    new: Match | None

    @property
    def sides(self) -> list[Match]:
        return [match for match in (self.old, self.new) if match]


def compare(old: PageSource, new: PageSource) -> list[Change]:
    """Pages that cannot be read on either side are left out, rather than reported as added or removed."""
    old_pages, new_pages = ({page.namespace: page for page in source.stream()} for source in (old, new))
    pairs: list[tuple[Page | None, Page | None]]
    if all(len(source.roots) == 1 and source.roots[0].page for source in (old, new)):
        pairs = list(zip(old_pages.values(), new_pages.values(), strict=False))
    else:
        unread = old.unreadable() | new.unreadable()
        pairs = [
            (old_pages.get(name), new_pages.get(name)) for name in {**new_pages, **old_pages} if name not in unread
        ]
    if old.is_published != new.is_published:
        # What a snapshot leaves out of every page is no change.
        pairs = [(_as_published(one, other), _as_published(other, one)) for one, other in pairs]
    return _Comparison([pair for pair in pairs if not _is_the_same(*pair)]).changes


def _as_published(page: Page | None, counterpart: Page | None) -> Page | None:
    if page is None or counterpart is None:
        return page
    return public_page(page, counterpart.title, shows_tags=bool(header_values(counterpart.source.header, "tags")))


def _is_the_same(old: Page | None, new: Page | None) -> bool:
    return bool(old and new and (old.source.header, old.source.lines) == (new.source.header, new.source.lines))


def as_data(changes: list[Change]) -> dict[str, list[dict[str, str]]]:
    data: dict[str, list[dict[str, str]]] = {kind: [] for kind in KINDS}
    for kind, old, new in changes:
        sides = {side: match for side, match in (("old", old), ("new", new)) if match}
        selectors = {side: match.selector for side, match in sides.items()}
        data[kind].append({"type": [*sides.values()][-1].block.type, **selectors})
    return data


def own_lines(match: Match) -> list[tuple[int, str]]:
    """The lines of a block that are none of its children's."""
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
    return "heading" if match.block.is_section else match.block.type


def _name(match: Match) -> Hashable:
    block = match.block
    return (_family(match), block.title) if block.title or block.type == "root" else None


class _Comparison:
    def __init__(self, pairs: list[tuple[Page | None, Page | None]]) -> None:
        self.changes: list[Change] = []
        self._gone: list[Match] = []
        self._come: list[Match] = []
        self._paired: set[Block] = set()
        self._pairs: dict[Block, Block] = {}  # the edited ones, in both directions
        self._moved: set[Block] = set()
        self._words: dict[Block, Counter[str]] = {}
        self._pins = [
            Counter(pin_of(page, b) for pair in pairs if (page := pair[side]) for b in page.blocks) for side in (0, 1)
        ]
        for old, new in pairs:
            if old and new:
                self._compare(Match(old, old.blocks[0]), Match(new, new.blocks[0]))
            elif old:
                self._gone.append(Match(old, old.blocks[0]))
            elif new:
                self._come.append(Match(new, new.blocks[0]))
        self._find_edited_moves()
        self._find_moves()
        self.changes += [Change("removed", match, None) for match in self._gone if match.block not in self._paired]
        self.changes += [Change("added", None, match) for match in self._come if match.block not in self._paired]
        reported = {
            match.block: change.kind for change in self.changes if change.kind != "moved" for match in change.sides
        }
        for old, new in pairs:
            if old and new:
                self._compare_definitions(old, new, reported)

    def _compare(self, old: Match, new: Match) -> None:
        """Two versions of one node."""
        self._paired.update((old.block, new.block))
        self._pairs.update({old.block: new.block, new.block: old.block})
        before, after = (canonical_form(match.page, match.block, own_lines(match)) for match in (old, new))
        if before != after or old.block.type != new.block.type or (not old.block.parent and _meta(old) != _meta(new)):
            self.changes.append(Change("changed", old, new))
        olds, news = _children(old), _children(new)
        pairs = dict(equal_pairs([*map(_pin, olds)], [*map(_pin, news)]))
        for key in (_pin, _name):
            _pair_by(key, olds, news, pairs)
        self._pair_alike(olds, news, pairs)
        stayed = dict(in_order(sorted(pairs.items())))
        for left, right in sorted(pairs.items()):
            if left not in stayed:
                self.changes.append(Change("moved", olds[left], news[right]))
            if _pin(olds[left]) != _pin(news[right]):
                self._compare(olds[left], news[right])
        taken = set(pairs.values())
        self._gone += [match for index, match in enumerate(olds) if index not in pairs]
        self._come += [match for index, match in enumerate(news) if index not in taken]

    def _pair_alike(self, olds: list[Match], news: list[Match], pairs: dict[int, int]) -> None:
        """Pair the blocks that were edited in place. One that is whole somewhere else has moved instead."""
        taken = set(pairs.values())
        lefts = [at for at, match in enumerate(olds) if at not in pairs and self._is_edited(match, 0)]
        rights = [at for at, match in enumerate(news) if at not in taken and self._is_edited(match, 1)]
        fixed = [(-1, -1), *in_order(sorted(pairs.items())), (len(olds), len(news))]
        scored = []
        for left in lefts:
            place = bisect_left(fixed, (left, 0))
            (old_start, new_start), (old_stop, new_stop) = fixed[place - 1], fixed[place]
            expected = new_start + left - old_start
            middle = bisect_left(rights, expected)
            for right in rights[max(middle - _REACH, 0) : middle + _REACH]:
                if _family(olds[left]) == _family(news[right]):
                    likeness = self._likeness(olds[left], news[right])
                    in_gap = new_start < right < new_stop
                    # A block that alone replaces another of its type is that block, however much it changed.
                    replaces = (
                        in_gap and old_stop - old_start == new_stop - new_start == 2 and not olds[left].block.is_section
                    )
                    if likeness >= (_ALIKE_IN_PLACE if in_gap else _ALIKE) or replaces:
                        scored.append((-likeness, abs(right - expected), left, right))
        for *_, left, right in sorted(scored):
            if left not in pairs and right not in taken:
                pairs[left] = right
                taken.add(right)

    def _is_edited(self, match: Match, side: int) -> bool:
        return self._pins[side][_pin(match)] > self._pins[1 - side][_pin(match)]

    def _likeness(self, old: Match, new: Match) -> float:
        """The share of words that they have in common. A section is judged by what is under its heading."""
        for page, block, _ in (old, new):
            if block not in self._words:
                text = page.text_of(block)[len(block.title or "") if block.is_section else 0 :].lower()
                self._words[block] = Counter(word.strip(".,:;!? \t\n") for word in split_words(text.lstrip()))
        one, other = self._words[old.block], self._words[new.block]
        total = one.total() + other.total()
        return 2 * (one & other).total() / total if total else _ALIKE

    def _is_free(self, new: Match) -> bool:
        return self._moved.isdisjoint(new.block.lineage())

    def _inside(self, tops: list[Match]) -> Iterator[Match]:
        """Each unpaired block, outermost first. What is paired meanwhile is not entered."""
        waiting = deque(tops)
        while waiting:
            match = waiting.popleft()
            if match.block not in self._paired:
                yield match
            if match.block not in self._paired:
                waiting += _children(match)

    def _find_edited_moves(self) -> None:
        """Sections and pages that kept their title and most of their words, somewhere else."""

        def title(match: Match) -> Hashable:
            page, block, _ = match
            first = next((child for child in page.children(block) if child.is_section), block)
            if block.is_section:
                return _name(match)
            return None if block.parent else ("document", first.title)

        by_title = defaultdict(list)
        for new in self._inside(self._come):
            if title(new) and self._is_edited(new, 1):
                by_title[title(new)].append(new)
        for old in self._inside(list(self._gone)):
            free = (new for new in by_title.get(title(old), ()) if self._is_free(new))
            best = max(islice(free, _REACH), key=partial(self._likeness, old), default=None)
            if best and self._is_edited(old, 0) and self._likeness(old, best) >= _ALIKE:
                self.changes.append(Change("moved", old, best))
                self._moved.add(best.block)
                self._compare(old, best)

    def _find_moves(self) -> None:
        by_pin: dict[str, deque[Match]] = defaultdict(deque)
        for new in self._inside(self._come):
            by_pin[_pin(new)].append(new)
        for old in self._inside(self._gone):
            waiting = by_pin.get(_pin(old), deque())
            while waiting and waiting[0].block in self._paired:
                waiting.popleft()
            if waiting:
                new = waiting.popleft()
                self.changes.append(Change("moved", old, new))
                self._paired.update((old.block, new.block, *new.page.descendants(new.block)))

    def _compare_definitions(self, old: Page, new: Page, reported: dict[Block, str]) -> None:
        """A definition is no part of any pin, so one that is new, gone or edited is a change of its section."""
        in_old = _link_definitions(old)
        written_before = {(label, text) for label, (text, _) in in_old}
        before, after = dict(in_old), dict(_link_definitions(new))
        for label in {**after, **before}:
            (old_text, old_holder), (new_text, new_holder) = (side.get(label, (None, None)) for side in (before, after))
            # A label that was defined twice may fall back on its other definition.
            is_new = new_text is not None and (label, new_text) not in written_before
            holder = new_holder if is_new or old_holder is None else old_holder
            if old_text == new_text or holder is None or reported.get(holder.block) == "changed":
                continue
            # Unless it left or came with its section, which is reported already.
            if (old_holder and new_holder) or all(
                reported.get(up, "changed") == "changed" for up in holder.block.lineage()
            ):
                counterpart = self._counterpart(holder, old if holder is new_holder else new)
                old_holder, new_holder = (counterpart, holder) if holder is new_holder else (holder, counterpart)
                reported.update({old_holder.block: "changed", new_holder.block: "changed"})
                self.changes.append(Change("changed", old_holder, new_holder))

    def _counterpart(self, holder: Match, page: Page) -> Match:
        """The nearest to this section in the other version of its page."""
        for block in holder.block.lineage():
            if found := resolve(page, compile(self._pairs.get(block, block).path).segments):
                return Match(page, found[0])
        return Match(page, page.blocks[0])


def _link_definitions(page: Page) -> list[tuple[tuple[str, str], tuple[str, Match]]]:
    """The kind and label of each, with its target and its section."""
    holders = [block for block in page.blocks if block.is_section or block.type in ("root", "document")]
    starts = [block.first for block in holders]
    definitions = []
    for found in page.definitions:
        if found.kind != "footnote" and found.first < page.source.body_stop:
            target = one_line(" ".join(page.source.lines[found.first : found.last + 1]).partition("]:")[2])
            holder = holders[max(bisect_left(starts, found.first + 1) - 1, 0)]
            definitions.append(((found.kind, found.label), (target, Match(page, holder))))
    return definitions


def _meta(match: Match) -> list[str]:
    return match.page.source.header.split()


def _pair_by(key: Callable[[Match], Hashable], olds: list[Match], news: list[Match], pairs: dict[int, int]) -> None:
    taken = set(pairs.values())
    free: dict[Hashable, deque[int]] = defaultdict(deque)
    for index, match in enumerate(news):
        if index not in taken and key(match):
            free[key(match)].append(index)
    for index, match in enumerate(olds):
        if index not in pairs and free.get(key(match)):
            pairs[index] = free[key(match)].popleft()
