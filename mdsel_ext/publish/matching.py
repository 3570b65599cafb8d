"""Finding each piece of a page's text in its built HTML.

The page's text is split into passages, such as a paragraph or a heading's title. The HTML is split into numbered runs,
each of which is the text between two block-level tags. A passage matches a range of runs that has the same key, which
is its letters and digits.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice, pairwise

from mdsel_ext.model.block import Block
from mdsel_ext.model.page import Page
from mdsel_ext.publish.built_html import BuiltHtml, key_of


@dataclass(eq=False, slots=True)
class Passage:
    """A piece of a block's own text, as opposed to its children's, and its position in the HTML."""

    block: Block
    key: str  # The text's letters and digits.
    is_label: bool = False  # True for the title of a tab or a code block, which the HTML may put elsewhere.
    runs: range | None = None  # The runs of the HTML that have this text, or None if it was not found.
    is_heading: bool = False  # True for the title of a section.


def best_match(page: Page, candidates: Iterable[BuiltHtml]) -> tuple[BuiltHtml, list[Passage]]:
    """Return the candidate in which the most passages are found, with the passages. The first wins a tie."""
    attempts = []  # Each has the number of passages that were not found, the candidate and the passages.
    for built_html in candidates:
        passages = match(page, built_html)
        not_found = sum(not passage.runs for passage in passages)
        attempts.append((not_found, built_html, passages))
        if not not_found:
            break
    _, built_html, passages = min(attempts, key=lambda attempt: attempt[0])
    return built_html, passages


def match(page: Page, built_html: BuiltHtml) -> list[Passage]:
    """Return the page's passages in order, each with its position in the HTML if it was found.

    The same text can occur more than once in the page or in the HTML, so the most certain matches are made first.
    """
    passages = [passage for passage in _passages(page) if passage.key]
    in_order = [passage for passage in passages if not passage.is_label]
    matcher = _Matcher(built_html)
    matcher.follow_forwards(in_order)
    matcher.follow_backwards(in_order)
    matcher.fill_between(in_order)
    # Labels, footnotes and captions can be at a different position in the HTML than in the source.
    matcher.find_anywhere([passage for passage in passages if not passage.runs and _may_be_moved(passage)])
    return passages


def _may_be_moved(passage: Passage) -> bool:
    """Return whether the HTML may have a passage out of source order."""
    return passage.is_label or any(
        block.type in ("block:footnote", "block:html") for block in passage.block.self_and_ancestors()
    )


class _Matcher:
    """The passes that assign runs of the HTML to passages. Each run goes to at most one passage."""

    def __init__(self, built_html: BuiltHtml) -> None:
        self._built_html = built_html
        self._is_taken = [False] * len(built_html.spans)

    def follow_forwards(self, passages: list[Passage]) -> None:
        """Match each passage that directly follows the previous match, or that is unique in both page and HTML."""
        counts = Counter(passage.key for passage in passages)
        expected: int | None = 0  # The run after the previous passage, or None if that passage was not found.
        for passage in passages:
            if expected is not None:
                self._assign(passage, self._built_html.starting_at(expected, passage.key))
            if not passage.runs and counts[passage.key] == 1:
                places = list(islice(self._available(passage, self._built_html.find_all(passage.key)), 2))
                self._assign(passage, places if len(places) == 1 else [])
            expected = passage.runs.stop if passage.runs else None

    def follow_backwards(self, passages: list[Passage]) -> None:
        """Match each remaining passage that directly precedes the next passage's match."""
        for after, passage in pairwise(reversed(passages)):
            if after.runs and not passage.runs:
                self._assign(passage, self._built_html.ending_at(after.runs.start, passage.key))

    def fill_between(self, passages: list[Passage]) -> None:
        """Match each remaining passage to its first free occurrence between its matched neighbours."""
        # For each passage, from the last, find the run at which the next matched passage starts.
        stops, stop = [], len(self._built_html.spans)
        for passage in reversed(passages):
            stops.append(stop)
            stop = passage.runs.start if passage.runs else stop
        first = 0
        for passage, stop in zip(passages, reversed(stops), strict=True):
            if not passage.runs:
                limit = stop if first <= stop else None  # If the neighbours are out of order, search to the end.
                self._assign(passage, self._built_html.find_all(passage.key, first, limit))
            first = passage.runs.stop if passage.runs else first

    def find_anywhere(self, passages: list[Passage]) -> None:
        """Match each passage to its first free occurrence in the HTML, keeping equal passages in order."""
        resume_at: dict[str, int] = {}  # For each key, the run after its latest match.
        for passage in passages:
            self._assign(passage, self._built_html.find_all(passage.key, resume_at.get(passage.key, 0)))
            if passage.runs:
                resume_at[passage.key] = passage.runs.stop

    def _available(self, passage: Passage, places: Iterable[range]) -> Iterator[range]:
        """Yield the places that are still free and that suit the passage.

        A heading needs a heading, and a paragraph needs anything else.
        """
        # Other blocks accept both: raw HTML can contain anything, and a theme may render a title as a heading.
        may_be_either = not passage.is_heading and passage.block.type != "block:paragraph"
        for runs in places:
            is_same_kind = may_be_either or passage.is_heading == self._built_html.is_heading(runs.start)
            if is_same_kind and not any(self._is_taken[runs.start : runs.stop]):
                yield runs

    def _assign(self, passage: Passage, places: Iterable[range]) -> None:
        """Assign the first available place, if there is one, to the passage."""
        passage.runs = next(self._available(passage, places), None)
        for run in passage.runs or ():
            self._is_taken[run] = True


def _passages(page: Page) -> Iterator[Passage]:
    """Yield the page's passages in order.

    A block whose source lines are unknown yields none, so its content is later taken from the HTML.
    """
    stack: list[Block | Passage] = [page.blocks[0]]
    while stack:
        item = stack.pop()
        if isinstance(item, Passage):
            yield item
        elif item.placed:
            stack += reversed(list(_passages_and_children(page, item)))


def _passages_and_children(page: Page, block: Block) -> Iterator[Block | Passage]:
    """Yield a block's own passages and its children that have text, in order."""
    if block.type == "block:code":
        yield Passage(block, key_of(block.title or ""), is_label=True)
        yield Passage(block, key_of(page.text_of(block)))
        return
    start = block.text_start
    children = (child for child in page.children(block) if child.text_start < child.text_end)
    for child in (*children, None):  # The final None stands for the end of the block.
        own_text = page.text[start : child.text_start if child else block.text_end]
        for text in filter(None, own_text.strip().split("\n\n")):
            is_title = " ".join(text.split()) == block.title
            is_label = is_title and block.type == "block:tab"
            yield Passage(block, key_of(text), is_label, is_heading=is_title and block.is_section)
        if child:
            yield child
            start = child.text_end
