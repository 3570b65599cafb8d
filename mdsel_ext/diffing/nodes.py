"""Finding the smallest nodes that explain the differences between two versions of some pages.

A node is handled as a `Match`, which is a block together with its page. Two nodes have the same content if they have
the same fingerprint. A node's "counterpart" is its other version, and two nodes are "paired" once they are known to be
that.
"""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import partial
from itertools import islice

from mdsel_ext.diffing.changes import Change
from mdsel_ext.diffing.content import fingerprint, own_form
from mdsel_ext.diffing.similarity import MAX_CANDIDATES, SIMILAR, WordCounts
from mdsel_ext.model.block import Block
from mdsel_ext.model.page import Page
from mdsel_ext.selectors.lookup import Match
from mdsel_ext.selectors.resolve import resolve
from mdsel_ext.selectors.syntax import compile
from mdsel_ext.text.sequences import equal_pairs, in_order
from mdsel_ext.text.words import one_line

_OLD, _NEW = 0, 1
# In the same position, two blocks need only this share of words in common to be versions of one block.
_SIMILAR_IN_PLACE = 0.3


def _children(match: Match) -> list[Match]:
    return [Match(match.page, child) for child in match.page.children(match.block)]


def _type_without_level(match: Match) -> str:
    return "heading" if match.block.is_section else match.block.type


def _title_key(match: Match) -> Hashable:
    """Return the key that pairs nodes by their titles, or None for an untitled node other than the root."""
    block = match.block
    return (_type_without_level(match), block.title) if block.title or block.type == "root" else None


def _move_key(match: Match) -> Hashable:
    """Return the key that recognises a moved section by its title. Any other block has the key None."""
    return _title_key(match) if match.block.is_section else None


class NodeComparison:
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
        self._similarity = WordCounts().similarity
        # How often each fingerprint occurs in the old pages, and how often in the new ones.
        sides = ([page for pair in pairs if (page := pair[side])] for side in (_OLD, _NEW))
        self._counts = [
            Counter(fingerprint(Match(page, block)) for page in side for block in page.blocks) for side in sides
        ]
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

        Children are paired by their fingerprints, then by their titles, and then by the words that they share.
        """
        self._paired.update((old.block, new.block))
        self._counterparts.update({old.block: new.block, new.block: old.block})
        header_differs = not old.block.parent and old.page.source.header.split() != new.page.source.header.split()
        if own_form(old) != own_form(new) or old.block.type != new.block.type or header_differs:
            self.changes.append(Change("changed", old, new))
        olds, news = _children(old), _children(new)
        # This maps indexes of `olds` to indexes of `news`.
        pairs = dict(equal_pairs([*map(fingerprint, olds)], [*map(fingerprint, news)]))
        for key in (fingerprint, _title_key):
            _pair_by(key, olds, news, pairs)
        self._pair_similar(olds, news, pairs)
        kept_order = dict(in_order(sorted(pairs.items())))
        for old_index, new_index in sorted(pairs.items()):
            if old_index not in kept_order:
                self.changes.append(Change("moved", olds[old_index], news[new_index]))
            if fingerprint(olds[old_index]) != fingerprint(news[new_index]):
                self._compare(olds[old_index], news[new_index])
        taken = set(pairs.values())
        self._only_old += [match for index, match in enumerate(olds) if index not in pairs]
        self._only_new += [match for index, match in enumerate(news) if index not in taken]

    def _pair_similar(self, olds: list[Match], news: list[Match], pairs: dict[int, int]) -> None:
        """Add the blocks that were edited to `pairs`, which maps indexes of `olds` to indexes of `news`.

        The most similar blocks are paired first. A block that is unchanged somewhere else has moved, and is skipped.
        """
        taken = set(pairs.values())
        free_olds = [index for index, match in enumerate(olds) if index not in pairs and self._is_edited(match, _OLD)]
        free_news = [index for index, match in enumerate(news) if index not in taken and self._is_edited(match, _NEW)]
        # The pairs that kept their order divide both lists into corresponding gaps. The extra pairs are the two ends.
        fixed = [(-1, -1), *in_order(sorted(pairs.items())), (len(olds), len(news))]
        scored = []
        for old_index in free_olds:
            next_fixed = bisect_left(fixed, (old_index, 0))
            (old_above, new_above), (old_below, new_below) = fixed[next_fixed - 1], fixed[next_fixed]
            old_gap, new_gap = range(old_above + 1, old_below), range(new_above + 1, new_below)
            # If a block is alone in its gap on both sides, it is the same block, however much it changed.
            is_alone = len(old_gap) == len(new_gap) == 1 and not olds[old_index].block.is_section
            needed_in_gap = 0 if is_alone else _SIMILAR_IN_PLACE
            # This is the index that the block has if it kept its place in the gap.
            expected = new_gap.start + (old_index - old_gap.start)
            middle = bisect_left(free_news, expected)
            for new_index in free_news[max(middle - MAX_CANDIDATES, 0) : middle + MAX_CANDIDATES]:
                if _type_without_level(olds[old_index]) == _type_without_level(news[new_index]):
                    similarity = self._similarity(olds[old_index], news[new_index])
                    if similarity >= (needed_in_gap if new_index in new_gap else SIMILAR):
                        scored.append((-similarity, abs(new_index - expected), old_index, new_index))
        for *_, old_index, new_index in sorted(scored):  # The most similar come first and, of those, the nearest.
            if old_index not in pairs and new_index not in taken:
                pairs[old_index] = new_index
                taken.add(new_index)

    def _is_edited(self, match: Match, side: int) -> bool:
        """Return whether a node's content occurs more often on its `side` (_OLD or _NEW) than on the other.

        If it does not, the node may only have moved.
        """
        content, other_side = fingerprint(match), _NEW if side == _OLD else _OLD
        return self._counts[side][content] > self._counts[other_side][content]

    def _unpaired(self, tops: list[Match]) -> Iterator[Match]:
        """Yield the unpaired nodes at and below `tops`, outermost first.

        If the caller pairs a node before it asks for the next one, that node's descendants are skipped.
        """
        queue = deque(tops)
        while queue:
            match = queue.popleft()
            if match.block not in self._paired:
                yield match
            if match.block not in self._paired:  # The caller may have paired it meanwhile.
                queue += _children(match)

    def _find_edited_moves(self) -> None:
        """Pair the sections that moved and were edited, but kept their title and most of their words."""
        by_title = defaultdict(list)
        for new in self._unpaired(self._only_new):
            if _move_key(new) and self._is_edited(new, _NEW):
                by_title[_move_key(new)].append(new)
        for old in self._unpaired(list(self._only_old)):  # The list is copied because `_compare` adds to it.
            free = (
                new
                for new in by_title.get(_move_key(old), ())
                if self._moved.isdisjoint(new.block.self_and_ancestors())
            )
            best = max(islice(free, MAX_CANDIDATES), key=partial(self._similarity, old), default=None)
            if best and self._is_edited(old, _OLD) and self._similarity(old, best) >= SIMILAR:
                self.changes.append(Change("moved", old, best))
                self._moved.add(best.block)
                self._compare(old, best)

    def _find_exact_moves(self) -> None:
        """Pair the remaining nodes that have the same fingerprint."""
        by_content: dict[str, deque[Match]] = defaultdict(deque)
        for new in self._unpaired(self._only_new):
            by_content[fingerprint(new)].append(new)
        for old in self._unpaired(self._only_old):
            if not old.block.parent:  # Renamed pages have been paired already.
                continue
            candidates = by_content.get(fingerprint(old), deque())
            while candidates and candidates[0].block in self._paired:
                candidates.popleft()
            if candidates:
                new = candidates.popleft()
                self.changes.append(Change("moved", old, new))
                self._paired.update((old.block, new.block, *new.page.descendants(new.block)))

    def _compare_definitions(self, old: Page, new: Page, reported: dict[Block, str]) -> None:
        """Report each added, removed or edited link or abbreviation definition as a change of its section.

        No fingerprint covers a definition, so the comparison of blocks misses it.

        `reported` has the kind of change that each block already has, and is kept up to date.
        """
        old_definitions = list(_definitions(old))
        written_before = {(key, text) for key, (text, _) in old_definitions}
        before, after = dict(old_definitions), dict(_definitions(new))
        for key in {**after, **before}:  # A key is a definition's kind and label.
            old_text, old_section = before.get(key, (None, None))
            new_text, new_section = after.get(key, (None, None))
            # If a label was defined twice and lost one definition, the remaining one is not new.
            is_new = new_text is not None and (key, new_text) not in written_before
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
    """Yield `((kind, label), (text after the colon, section))` for each link or abbreviation that the page defines.

    Definitions that an extension or an embed appended to the page are skipped.
    """
    sections = [block for block in page.blocks if block.is_section or block.type in ("root", "document")]
    starts = [block.first for block in sections]
    for definition in page.definitions:
        if definition.kind != "footnote" and definition.first < page.source.body_stop:
            text = one_line(" ".join(page.source.lines[definition.first : definition.last + 1]).partition("]:")[2])
            section = sections[max(bisect_right(starts, definition.first) - 1, 0)]  # The last one to start above it.
            yield (definition.kind, definition.label), (text, Match(page, section))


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
