"""Pairing each passage of a page with the runs of its built HTML that show it.

A passage is a piece of a block's text, and a run is the content between two block-level tags. The key of either is its
text without whitespace. A mark is the `data-mdsel` attribute, which says which block an element was made from. Twins
are passages that have the same key.

Marks decide wherever the HTML has them. Elsewhere keys and positions decide, and a passage that could be mistaken for
its twin stays unpaired, so that its content is taken from the HTML.
"""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import groupby, pairwise

from mdsel_ext.model.block import Block
from mdsel_ext.model.page import Page
from mdsel_ext.publish.built_html import BuiltHtml, TextRun
from mdsel_ext.publish.passages import Passage, containers_of, passages_of, urls_by_block
from mdsel_ext.publish.shown_urls import url_keys
from mdsel_ext.text.sequences import in_order, indexes_by_item
from mdsel_ext.text.urls import BUILT
from mdsel_ext.text.words import squeezed

_WITH_MANY_RUNS = ("block:html", "block:table", "block:definition", "block:other", "block:admonition")
_CELL_TAG = re.compile(r"(?i)<t[dh]\b")
_MAX_COMPARISONS = 40_000  # Beyond this, the passages between two matches are taken from the HTML without a search.


def best_match(page: Page, candidates: Iterable[BuiltHtml]) -> tuple[BuiltHtml, list[Passage]]:
    """Return the candidate in which the most passages are found, with the passages. The first wins a tie."""
    attempts = []  # Each has the number of passages that were not found, the candidate and the passages.
    for built_html in candidates:
        passages = _Matcher(page, built_html).match()
        not_found = sum(not passage.runs or passage.is_reworded for passage in passages)
        attempts.append((not_found, built_html, passages))
        if not not_found:
            break
    _, built_html, passages = min(attempts, key=lambda attempt: attempt[0])
    return built_html, passages


class _Matcher:
    """The passes that assign runs of the HTML to passages, most certain first. Each run goes to at most one passage."""

    def __init__(self, page: Page, built_html: BuiltHtml) -> None:
        self._page, self._html, self._runs = page, built_html, built_html.runs
        self._passages = passages_of(page)
        self._is_taken = [False] * len(self._runs)
        self._by_key = indexes_by_item(built_html.keys)
        # Marks count only if they come from the conversion of this very page. Plugins can shift the selectors.
        by_path = {block.path: block for block in page.blocks} if page.provenance.conversion else {}
        self._owners = [by_path.get(run.element.mark or "") for run in self._runs]

    def match(self) -> list[Passage]:
        """Return the page's passages in order, each with its runs if it was found."""
        with_text = [passage for passage in self._passages if passage.key]
        self._match_marked(with_text)
        self._match_headings(with_text)
        self._match_unique(with_text)
        self._unmatch_reordered()
        self._match_titles(with_text)
        self._pair_by_position()
        certain = {passage for passage in with_text if passage.runs}
        self._match_neighbours(with_text)
        self._match_between(with_text)
        self._match_out_of_order(with_text)
        self._unmatch_reordered()
        self._unmatch_ambiguous(with_text, certain)
        if not (all(self._is_taken) and all(passage.runs for passage in self._passages)):
            self._match_without_text()
            self._extend_over_images()
            self._pair_reworded_by_marks()
            self._pair_by_position()
            self._pair_similar()
        return self._passages

    def _match_marked(self, passages: list[Passage]) -> None:
        """Match each passage to the first free place in its own block's element."""
        marked = indexes_by_item(self._owners)
        for passage in passages:
            starts = (number for number in marked.get(passage.block, ()) if not self._is_taken[number])
            self._assign(passage, (runs for run in starts for runs in self._html.starting_at(run, passage.key)))
        # A mark cannot tell apart the twins within one block, such as a term and its description.
        absent = {(passage.block, passage.key) for passage in passages if not passage.runs}
        for passage in passages:
            if (passage.block, passage.key) in absent:
                self._release(passage)

    def _match_headings(self, passages: list[Passage]) -> None:
        """Match each heading to the one with the same id and text."""
        by_id = indexes_by_item(run.element.attributes.get("id") for run in self._runs)
        for passage in passages:
            if passage.is_heading and passage.block.id and not passage.runs:
                starts = by_id.get(passage.block.id, ())
                self._assign(passage, (runs for run in starts for runs in self._html.starting_at(run, passage.key)))

    def _match_unique(self, passages: list[Passage]) -> None:
        """Match each passage that has no twin, if exactly one run has its key."""
        counts = Counter(passage.key for passage in passages)
        for passage in passages:
            if not passage.runs and counts[passage.key] == 1:
                places = [range(number, number + 1) for number in self._by_key.get(passage.key, ())]
                places = list(self._available(passage, places))
                self._assign(passage, places if len(places) == 1 else [])

    def _unmatch_reordered(self) -> None:
        """Undo the fewest matches that leave the others in the page's order. A hook may have moved those blocks."""
        matched = [item for item in self._passages if item.runs and not self._runs[item.runs.start].may_be_moved]
        if all(_start(one) < _start(other) for one, other in pairwise(matched)):
            return
        kept = {index for index, _ in in_order(list(enumerate(map(_start, matched))))}
        for index, passage in enumerate(matched):
            if index not in kept:
                self._release(passage)

    def _match_titles(self, passages: list[Passage]) -> None:
        """Match a container's title or first text to the runs just before its matched content."""
        for after, passage in pairwise(reversed(passages)):
            is_inside = not passage.block.is_section and passage.block.number < after.block.number < passage.block.stop
            if is_inside and after.runs and not passage.runs:
                self._assign(passage, self._html.ending_at(after.runs.start, passage.key))

    def _match_neighbours(self, passages: list[Passage]) -> None:
        """Match each passage that directly follows or precedes a match."""
        expected: int | None = 0  # The run after the previous passage, or None if that passage was not found.
        for passage in passages:
            if expected is not None and not passage.runs:
                self._assign(passage, self._html.starting_at(expected, passage.key))
            expected = passage.runs.stop if passage.runs else None
        for after, passage in pairwise(reversed(passages)):
            if after.runs and not passage.runs:
                self._assign(passage, self._html.ending_at(after.runs.start, passage.key))

    def _match_between(self, passages: list[Passage]) -> None:
        """Match each remaining passage to its first free occurrence between its matched neighbours."""
        for unmatched, between in self._gaps(passages):
            first, absent = between.start, set[tuple[str, str]]()
            for passage in unmatched:
                if (passage.key, passage.block.type) not in absent:
                    self._assign(passage, self._places(passage, range(first, between.stop)))
                if passage.runs:
                    first = passage.runs.stop
                else:
                    absent.add((passage.key, passage.block.type))

    def _places(self, passage: Passage, between: range) -> Iterator[range]:
        """Return the ranges of runs that have a passage's key. Only some kinds of block can have several runs."""
        if passage.block.type in _WITH_MANY_RUNS:
            return self._html.find_all(passage.key, between.start, between.stop)
        numbers = self._by_key.get(passage.key, [])
        indexes = range(bisect_left(numbers, between.start), bisect_left(numbers, between.stop))
        return (range(numbers[index], numbers[index] + 1) for index in indexes)

    def _match_out_of_order(self, passages: list[Passage]) -> None:
        """Match the passages of footnotes and captions, which the HTML has in another order than the source."""
        first = next((number for number, run in enumerate(self._runs) if run.may_be_moved), None)
        resume_at: dict[str, int] = {}  # For each key, the run after its latest match.
        for passage in passages:
            is_wrapped = (
                block.type in ("block:footnote", "block:html") for block in passage.block.self_and_ancestors()
            )
            if first is not None and not passage.runs and any(is_wrapped):
                places = self._html.find_all(passage.key, resume_at.get(passage.key, first))
                self._assign(passage, (runs for runs in places if self._runs[runs.start].may_be_moved))
                resume_at[passage.key] = passage.runs.stop if passage.runs else len(self._runs)

    def _unmatch_ambiguous(self, passages: list[Passage], certain: set[Passage]) -> None:
        """Undo each match that could as well be that of an unmatched twin, as no certain match lies between them."""
        for is_certain, group in groupby(passages, certain.__contains__):
            stretch = [] if is_certain else list(group)
            absent = {passage.key for passage in stretch if not passage.runs}
            for passage in stretch:
                if passage.key in absent:
                    self._release(passage)

    def _match_without_text(self) -> None:
        """Match each passage without text to the next run between the same two matches that has its mark or URL."""
        page, urls = self._page, self._page.derived(urls_by_block)
        for unmatched, between in self._gaps(self._passages):
            free = [number for number in between if not (self._html.keys[number] or self._is_taken[number])]
            places: dict[object, list[int]] = defaultdict(list)  # The free runs by their owner and their last URL.
            for number in free:
                for key in (self._owners[number], *url_keys(page, self._runs[number].urls[-1].url, BUILT)):
                    places[key].append(number)
            last_links = {passage: urls[passage.block.number][-1] for passage in unmatched if not passage.key}
            counts, first = Counter(link.url for link in last_links.values()), between.start
            for passage, link in last_links.items():
                # Twins without marks are matched only if none of them is gone.
                is_clear = counts[link.url] == 1 or len(free) == len(last_links)
                keys = (passage.block, *(url_keys(page, link.url, link.syntax) if is_clear else ()))
                numbers = next(filter(None, map(places.get, keys)), [])
                for number in numbers[(index := bisect_left(numbers, first)) : index + 1]:
                    if self._may_own(passage.block, number):
                        self._take(passage, range(number, number + 1))
                        first = number + 1

    def _extend_over_images(self) -> None:
        """Add the runs without text around a passage's runs to them, if they have its mark or its URLs."""
        page, urls = self._page, self._page.derived(urls_by_block)
        for passage in self._passages:
            if not (passage.runs and (links := urls.get(passage.block.number))):
                continue
            start, stop, lacking = (
                passage.runs.start,
                passage.runs.stop,
                len(links) - len(self._html.urls_in(passage.runs)),
            )
            keys = {key for link in (links if lacking > 0 else ()) for key in url_keys(page, link.url, link.syntax)}
            for step in (1, -1):
                while 0 <= (number := stop if step > 0 else start - 1) < len(self._runs):
                    run, is_free = self._runs[number], not (self._is_taken[number] or self._html.keys[number])
                    has_url = is_free and lacking > 0 and not keys.isdisjoint(url_keys(page, run.urls[-1].url, BUILT))
                    if not (
                        is_free
                        and (self._owners[number] is passage.block or has_url)
                        and self._may_own(passage.block, number)
                    ):
                        break
                    start, stop, lacking = min(start, number), max(stop, number + 1), lacking - len(run.urls)
            self._take(passage, range(start, stop))

    def _pair_reworded_by_marks(self) -> None:
        """Pair the remaining passages of each block with the remaining runs that have its mark."""
        for unmatched, between in self._gaps(self._passages):
            marked: dict[Block | None, list[int]] = defaultdict(list)
            for number in between:
                if not self._is_taken[number]:
                    marked[self._owners[number]].append(number)
            position = between.start
            for block, group in groupby(unmatched, lambda passage: passage.block):
                passages, numbers = list(group), [number for number in marked[block] if number >= position]
                if numbers and len(passages) == 1 and block.stop == block.number + 1:
                    self._pair(passages[0], range(numbers[0], numbers[-1] + 1))
                elif len(numbers) == len(passages):
                    for passage, number in zip(passages, numbers, strict=True):
                        self._pair(passage, range(number, number + 1))
                position = max([position, *(passage.runs.stop for passage in passages if passage.runs)])

    def _pair_by_position(self) -> None:
        """Pair the passages and runs between two matches in order, if their numbers and their kinds agree."""
        for unmatched, between in self._gaps(self._passages):
            units = self._units(between)
            if len(unmatched) == len(units) and all(map(self._fits, unmatched, units)):
                for passage, runs in zip(unmatched, units, strict=True):
                    self._pair(passage, runs)

    def _pair_similar(self) -> None:
        """Pair the remaining passages with the runs between the same two matches that have most of their words."""
        for unmatched, between in self._gaps(self._passages):
            units = self._units(between)
            if len(unmatched) == 1 and units and unmatched[0].block.type == "block:html":
                units = [range(units[0].start, units[-1].stop)]
            for passage, runs in self._similar_pairs(unmatched, units):
                self._pair(passage, runs)

    def _units(self, between: range) -> list[range]:
        """Return the free runs in a range, one by one, except that the runs of a table stay together."""

        def unit_of(number: int) -> object:
            return self._runs[number].element.enclosing("table") or number

        free = (number for number in between if not self._is_taken[number])
        return [range((numbers := list(group))[0], numbers[-1] + 1) for _, group in groupby(free, unit_of)]

    def _similar_pairs(self, passages: list[Passage], units: list[range]) -> list[tuple[Passage, range]]:
        """Pair passages in order with the units that have most of their words, where that choice is clear."""
        if len(passages) * len(units) > _MAX_COMPARISONS:
            return []
        shown, counts = [_words(self._html.text_of(unit)) for unit in units], Counter(item.key for item in passages)
        found = []
        for index, passage in enumerate(passages):
            words = _words(passage.text)
            similar = [
                number
                for number, other in enumerate(shown)
                if 2 * len(words & other) >= max(len(words), len(other), 1) and self._fits(passage, units[number])
            ]
            if len(similar) == 1 and counts[passage.key] == 1:
                found.append((index, similar[0]))
        uses = Counter(number for _, number in found)
        return [(passages[index], units[number]) for index, number in in_order(found) if uses[number] == 1]

    def _fits(self, passage: Passage, runs: range) -> bool:
        """Return whether some runs are the same kind of block as a passage, and are nested equally deep."""
        run, block = self._runs[runs.start], passage.block
        depth, shown_depth = len(containers_of(block)), len(run.element.containers)
        if not all(self._may_own(block, number) for number in runs):
            return False
        if block.type == "block:html":
            return shown_depth >= depth
        has_text = any(self._html.keys[runs.start : runs.stop])
        return shown_depth == depth and self._is_same_kind(passage, run) and has_text == bool(passage.key)

    def _is_same_kind(self, passage: Passage, run: TextRun) -> bool:
        """Return whether a passage and a run are of one kind: a heading, code, a table, a definition or other text."""
        block = passage.block
        if block.type == "block:code" or run.element.tag == "pre":
            return block.type in ("block:code", "block:math") and run.element.tag == "pre"
        if block.type == "block:table" or run.element.enclosing("table"):
            return bool(run.element.enclosing("table")) and not self._with_cells.isdisjoint(block.self_and_ancestors())
        if block.type == "block:definition" or run.block_element.tag in ("dt", "dd"):
            return block.type == "block:definition" and run.block_element.tag in ("dt", "dd")
        # A theme may render the title of a container as a heading.
        return passage.is_heading == run.is_heading or (run.is_heading and passage.text == block.title)

    @cached_property
    def _with_cells(self) -> set[Block]:
        """The tables, and the blocks of raw HTML that have a table's cells."""
        page = self._page
        raw = (block for block in page.blocks_of("block:html") if _CELL_TAG.search(page.markdown_of(block)))
        return {*page.blocks_of("block:table"), *raw}

    def _gaps(self, passages: Sequence[Passage]) -> list[tuple[list[Passage], range]]:
        """Return each sequence of unmatched passages, with the runs between the matches on either side of it."""
        gaps, unmatched, first = [], list[Passage](), 0
        for passage in (*passages, None):
            if passage and not passage.runs:
                unmatched.append(passage)
                continue
            if passage and (_start(passage) < first or self._runs[_start(passage)].may_be_moved):
                continue
            if unmatched:
                gaps.append((unmatched, range(first, _start(passage) if passage else len(self._runs))))
            unmatched, first = [], passage.runs.stop if passage and passage.runs else first
        return gaps

    def _may_own(self, block: Block, number: int) -> bool:
        """Return whether a run may show a block, which it cannot if it is inside another block's element."""
        owner = self._owners[number]
        return owner is None or owner.number <= block.number < owner.stop

    def _available(self, passage: Passage, places: Iterable[range]) -> Iterator[range]:
        """Yield the places that are still free and that suit the passage."""
        block = passage.block
        for runs in places:
            first, last = self._runs[runs.start], self._runs[runs.stop - 1]
            # Raw HTML can contain anything, and a fence may be rendered as something else than code.
            is_any_kind = block.type in ("block:html", "block:other", "block:code")
            # Other blocks have several runs only if inline syntax made an element that is not a block of its own.
            is_one_block = block.type in _WITH_MANY_RUNS or first.block_element is last.block_element
            is_one_block = is_one_block or "class" in last.block_element.attributes
            is_free = not any(self._is_taken[runs.start : runs.stop]) and self._may_own(block, runs.start)
            if is_one_block and is_free and (is_any_kind or self._is_same_kind(passage, first)):
                yield runs

    def _assign(self, passage: Passage, places: Iterable[range]) -> None:
        """Assign the first available place, if there is one, to the passage."""
        if runs := next(self._available(passage, places), None):
            self._take(passage, runs)

    def _pair(self, passage: Passage, runs: range) -> None:
        """Assign runs that may have other text to a passage, unless some of them are taken."""
        if not any(self._is_taken[runs.start : runs.stop]):
            self._take(passage, runs)
            passage.is_reworded = squeezed(self._html.text_of(runs)) != passage.key

    def _take(self, passage: Passage, runs: range) -> None:
        passage.runs = runs
        self._is_taken[runs.start : runs.stop] = [True] * len(runs)

    def _release(self, passage: Passage) -> None:
        if runs := passage.runs:
            self._is_taken[runs.start : runs.stop] = [False] * len(runs)
        passage.runs = None


def _start(passage: Passage) -> int:
    return passage.runs.start if passage.runs else -1


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text))
