"""The wording of sections, by which they are recognised after a move.

A section's "own text" leaves out its title and its subsections. A "phrase" is three consecutive words.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple

from mdsel_ext.diffing.similarity import SIMILAR, Phrase, phrases_in, plain_words
from mdsel_ext.model.block import Block
from mdsel_ext.model.page import Page
from mdsel_ext.selectors.lookup import Match

MIN_PHRASES = 6  # Text alone identifies a section only with this many phrases. Fewer could be a stock sentence.
_MAX_OWNERS = 30  # A phrase that more new sections have says nothing about where one of them came from.


def own_texts(page: Page) -> dict[Block, str]:
    """Return the own text of each section, in order. The document comes first, with the text above all headings."""
    texts = {}
    for block, following in pairwise([page.blocks[0], *page.blocks_of("heading"), None]):
        if block:
            start = block.text_start + (len(block.title or "") if block.is_section else 0)
            end = min(block.text_end, following.text_start) if following else block.text_end
            texts[block] = page.text[start:end].strip()
    return texts


def own_content(node: Match) -> str:
    """Return a section's Markdown without its heading and its subsections. Unlike its text, that includes images."""
    page, section = node.page, node.block
    blocks = (child for child in page.children(section) if not child.is_section)
    return "\n\n".join(map(page.markdown_of, blocks))


def own_phrases(node: Match) -> set[Phrase]:
    return phrases_in(plain_words(node.page.derived(own_texts)[node.block]))


class SharedText(NamedTuple):
    """How much of an old section's own text a new section has."""

    weight: float = 0  # The number of phrases. One that several old sections had counts for that much less.
    share: float = 0  # That number as a part of the old section's whole weight, from 0 to 1.
    distinctive: int = 0  # The number of those phrases that no other old section had, unlike a template's.

    @property
    def identifies(self) -> bool:
        """Whether the text alone shows that the old section's content is in the new one."""
        return self.share >= SIMILAR and self.distinctive >= MIN_PHRASES


class PhraseIndex:
    """Finds the new sections that have the phrases of the old sections in `wanted`.

    `former` has the old version of each new section that is known to have one. A phrase that this version had already
    did not come from anywhere else. Only the wanted phrases are stored, so a small change needs little memory.
    """

    def __init__(
        self, wanted: Collection[Match], olds: Iterable[Page], news: Iterable[Page], former: Mapping[Block, Match]
    ) -> None:
        self._phrases = {node.block: own_phrases(node) for node in wanted}
        relevant: set[Phrase] = set().union(*self._phrases.values())
        self._old_counts = Counter(phrase for node in _sections(olds) for phrase in own_phrases(node) & relevant)
        self._owners: dict[Phrase, list[Match]] = defaultdict(list)
        for node in _sections(news):
            phrases = own_phrases(node) & relevant
            if phrases and node.block in former:
                phrases -= own_phrases(former[node.block])
            for phrase in phrases:
                self._owners[phrase].append(node)

    def weight(self, old: Block) -> float:
        return sum(1 / self._old_counts[phrase] for phrase in self._phrases[old])

    def sharing(self, old: Block) -> dict[Match, SharedText]:
        """Return the new sections that have some of an old section's own text."""
        weights: dict[Match, float] = defaultdict(float)
        distinctive = Counter[Match]()
        for phrase in sorted(self._phrases[old]):  # The order of a set would make sums and ties differ between runs.
            owners = self._owners.get(phrase, [])
            for node in owners if len(owners) <= _MAX_OWNERS else ():
                weights[node] += 1 / self._old_counts[phrase]
                distinctive[node] += self._old_counts[phrase] == 1
        total = self.weight(old)
        return {node: SharedText(weight, weight / total, distinctive[node]) for node, weight in weights.items()}


def _sections(pages: Iterable[Page]) -> Iterator[Match]:
    return (Match(page, block) for page in pages for block in page.derived(own_texts))
