"""Finding each piece of a page's text in its built HTML."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice, pairwise

from mdsel_ext.model.block import Block
from mdsel_ext.model.page import Page
from mdsel_ext.publish.built_html import BuiltHtml, key_of


@dataclass(eq=False, slots=True)
class Passage:
    """Text of a block that is none of its children's."""

    block: Block
    key: str
    is_label: bool = False  # A tab's or a code block's title, which need not stand beside its content.
    runs: range | None = None  # where the HTML has it
    is_heading: bool = False


def best_match(page: Page, candidates: Iterable[BuiltHtml]) -> tuple[BuiltHtml, list[Passage]]:
    """The first of the candidates that have the most of the page's text."""
    tried = []
    for built_html in candidates:
        passages = match(page, built_html)
        tried.append((built_html, passages))
        if all(passage.runs for passage in passages):
            break
    return min(tried, key=lambda pair: sum(not passage.runs for passage in pair[1]))


def match(page: Page, built_html: BuiltHtml) -> list[Passage]:
    """In the page's order. Text can stand twice on either side, so the surest places are taken first."""
    passages = [passage for passage in _passages(page) if passage.key]
    in_order = [passage for passage in passages if not passage.is_label]
    matcher = _Matcher(built_html)
    matcher.follow(in_order)
    matcher.follow_backwards(in_order)
    matcher.fill_between(in_order)
    # Labels, footnotes and captions stand elsewhere in the HTML than in the source.
    matcher.find_anywhere([passage for passage in passages if not passage.runs and _may_be_moved(passage)])
    return passages


def _may_be_moved(passage: Passage) -> bool:
    return passage.is_label or any(block.type in ("block:footnote", "block:html") for block in passage.block.lineage())


class _Matcher:
    def __init__(self, built_html: BuiltHtml) -> None:
        self._built_html = built_html
        self._is_taken = [False] * len(built_html.spans)

    def follow(self, passages: list[Passage]) -> None:
        """Each that stands right after the one before it, or once on both sides."""
        counts = Counter(passage.key for passage in passages)
        expected: int | None = 0
        for passage in passages:
            if expected is not None:
                self._assign(passage, self._built_html.starting_at(expected, passage.key))
            if not passage.runs and counts[passage.key] == 1:
                places = list(islice(self._available(passage, self._built_html.find_all(passage.key)), 2))
                self._assign(passage, places if len(places) == 1 else [])
            expected = passage.runs.stop if passage.runs else None

    def follow_backwards(self, passages: list[Passage]) -> None:
        for after, passage in pairwise(reversed(passages)):
            if after.runs and not passage.runs:
                self._assign(passage, self._built_html.ending_at(after.runs.start, passage.key))

    def fill_between(self, passages: list[Passage]) -> None:
        stops, stop = [], len(self._built_html.spans)
        for passage in reversed(passages):
            stops.append(stop)
            stop = passage.runs.start if passage.runs else stop
        first = 0
        for passage, stop in zip(passages, reversed(stops), strict=True):
            if not passage.runs:
                self._assign(passage, self._built_html.find_all(passage.key, first, stop if first <= stop else None))
            first = passage.runs.stop if passage.runs else first

    def find_anywhere(self, passages: list[Passage]) -> None:
        latest: dict[str, int] = {}
        for passage in passages:
            self._assign(passage, self._built_html.find_all(passage.key, latest.get(passage.key, 0)))
            if passage.runs:
                latest[passage.key] = passage.runs.stop

    def _available(self, passage: Passage, places: Iterable[range]) -> Iterator[range]:
        # Raw HTML may be anything, and a theme may make a heading of a title.
        may_be_either = not passage.is_heading and passage.block.type != "block:paragraph"
        for runs in places:
            is_same_kind = may_be_either or passage.is_heading == self._built_html.is_heading(runs.start)
            if is_same_kind and not any(self._is_taken[runs.start : runs.stop]):
                yield runs

    def _assign(self, passage: Passage, places: Iterable[range]) -> None:
        passage.runs = next(self._available(passage, places), None)
        for run in passage.runs or ():
            self._is_taken[run] = True


def _passages(page: Page) -> Iterator[Passage]:
    """A block whose source is not known has none, so it is taken from the HTML."""
    stack: list[Block | Passage] = [page.blocks[0]]
    while stack:
        item = stack.pop()
        if isinstance(item, Passage):
            yield item
        elif item.placed:
            stack += reversed(list(_content(page, item)))


def _content(page: Page, block: Block) -> Iterator[Block | Passage]:
    """Its own passages and its children, in order."""
    if block.type == "block:code":
        yield Passage(block, key_of(block.title or ""), is_label=True)
        yield Passage(block, key_of(page.text_of(block)))
        return
    done = block.text_start
    for child in (*(child for child in page.children(block) if child.text_start < child.text_end), None):
        for part in filter(None, page.text[done : child.text_start if child else block.text_end].strip().split("\n\n")):
            is_title = " ".join(part.split()) == block.title
            is_label = is_title and block.type == "block:tab"
            yield Passage(block, key_of(part), is_label, is_heading=is_title and block.is_section)
        if child:
            yield child
            done = child.text_end
