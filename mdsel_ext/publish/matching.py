"""Finding each piece of a page's text in its built HTML."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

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


def match(page: Page, built: BuiltHtml) -> list[Passage]:
    """In the page's order. Text that occurs once is found first, and bounds where its neighbours are looked for."""
    passages = [passage for passage in _passages(page) if passage.key]
    counts = Counter(passage.key for passage in passages)
    is_taken = [False] * len(built.spans)

    def take(passage: Passage, first: int = 0, stop: int | None = None) -> bool:
        for runs in built.places(passage.key, first, stop):
            if not any(is_taken[runs.start : runs.stop]):
                is_taken[runs.start : runs.stop] = [True] * len(runs)
                passage.runs = runs
                return True
        return False

    cursor = 0
    for passage in passages:
        if counts[passage.key] == 1 and not passage.is_label and (take(passage, cursor) or take(passage, 0, cursor)):
            cursor = passage.runs.stop if passage.runs else cursor
    stops, stop = [], len(built.spans)
    for passage in reversed(passages):
        stops.append(stop)
        stop = passage.runs.start if passage.runs else stop
    cursor = 0
    for passage, stop in zip(passages, reversed(stops), strict=True):
        if not passage.runs and counts[passage.key] > 1 and not passage.is_label and cursor < stop:
            take(passage, cursor, stop)
        cursor = passage.runs.stop if passage.runs else cursor
    # What the HTML has in another order: labels and footnotes.
    latest: dict[str, int] = {}
    for passage in passages:
        is_movable = passage.is_label or passage.block.footnote_start() is not None
        if not passage.runs and is_movable and take(passage, latest.get(passage.key, 0)) and passage.runs:
            latest[passage.key] = passage.runs.stop
    return passages


def _passages(page: Page) -> Iterator[Passage]:
    """A block whose source is not known has none, so it is taken from the HTML."""
    open_blocks: list[Block] = []
    done = 0

    def text_up_to(end: int) -> Iterator[Passage]:
        nonlocal done
        holder, text = open_blocks[-1], page.text[done:end]
        done = max(done, end)
        if holder.placed and text.strip():
            for part in [text] if holder.type == "block:code" else text.strip().split("\n\n"):
                yield Passage(holder, key_of(part), holder.type == "block:tab" and part == holder.title)

    for block in (*page.blocks, None):
        while open_blocks and (block is None or open_blocks[-1].stop <= block.number):
            yield from text_up_to(open_blocks[-1].text_end)
            open_blocks.pop()
        if block is not None:
            if open_blocks and block.text_start < block.text_end:
                yield from text_up_to(block.text_start)
            if block.type == "block:code" and block.title:
                yield Passage(block, key_of(block.title), is_label=True)
            open_blocks.append(block)
