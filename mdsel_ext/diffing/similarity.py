"""Measuring how much of their wording two nodes share."""

from collections import Counter

from mdsel_ext.model.block import Block
from mdsel_ext.selectors.lookup import Match
from mdsel_ext.text.words import split_words

SIMILAR = 0.5  # The share of words that two nodes need in common to be versions of one node.
# A node is compared with only this many candidates, so that a rewritten page or site stays cheap.
MAX_CANDIDATES = 30

Phrase = tuple[str, ...]


def plain_words(text: str) -> list[str]:
    """Return the words of a text in lower case, without the punctuation around them."""
    return [word.strip(".,:;!? \t\n") for word in split_words(text.lower().lstrip())]


def phrases_in(words: list[str]) -> set[Phrase]:
    """Return each three consecutive words. Every word is in the middle of one, because both ends count as words."""
    padded = ["", *words, ""]
    return set(zip(padded, padded[1:], padded[2:], strict=False))


class WordCounts:
    """The words of the nodes that have been compared so far, so that each node is split only once."""

    def __init__(self) -> None:
        self._words: dict[Block, Counter[str]] = {}

    def similarity(self, old: Match, new: Match) -> float:
        """Return the share of words that two nodes have in common, from 0 to 1. A section's title does not count."""
        for page, block, _ in (old, new):
            if block not in self._words:
                title_length = len(block.title or "") if block.is_section else 0
                self._words[block] = Counter(plain_words(page.text_of(block)[title_length:]))
        old_words, new_words = self._words[old.block], self._words[new.block]
        total = old_words.total() + new_words.total()
        if not total:  # Two nodes without words count as just similar enough.
            return SIMILAR
        return 2 * (old_words & new_words).total() / total
