"""Verifying a page whose lines stay where they are: each block keeps its type and text, and each include its content.

A "numbering" gives the number that each old block has in the new page. It lacks the blocks that may change.
"""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from itertools import zip_longest

from mdsel_ext.editing.verify.sites import SiteVersions
from mdsel_ext.model.block import Block
from mdsel_ext.model.page import Page

Numbering = dict[int, int]
_WORD = re.compile(r"[^\W_]+")


def words_in(texts: Iterable[str]) -> set[str]:
    return {word for text in texts for word in _WORD.findall(text)}


def included_lines(page: Page) -> dict[int, list[str]]:
    """Return the source lines that each line of the file became, by its number. Appended lines have the number 0."""
    lines = defaultdict(list)
    for origin, line in zip(page.source.origins, page.source.lines, strict=True):
        lines[origin].append(line)
    return lines


class PageVerifier:
    """A comparison of pages that allows for the text which a change replaced, such as a URL that readers see.

    `replaced_words` are left out of every comparison. `advice` ends each error's message.
    """

    def __init__(self, sites: SiteVersions, replaced_words: set[str], advice: str) -> None:
        self._sites, self._replaced_words, self._advice = sites, replaced_words, advice

    def verify(self, old: Page, new: Page, changing_lines: Collection[int]) -> Numbering:
        """Raise EDIT_SPILLS if a page differs, apart from what the file's `changing_lines` include."""
        self._require_same_includes(old, new, {*changing_lines, *(embed.line for embed in old.source.embeds)})
        numbering, changing = {0: 0}, sorted(changing_lines)
        for before, after in zip_longest(_blocks(old, changing_lines), _blocks(new, changing_lines)):
            if before is None or after is None or not self._is_same(old, before, new, after, changing):
                block = before or after
                reason = f"{block.path} would get another type or text"
                raise self._sites.refusal(old.file, block.lines[0], reason, self._advice)
            numbering[before.number] = after.number
        return numbering

    def _require_same_includes(self, old: Page, new: Page, skipped_lines: Collection[int]) -> None:
        """Compare the expanded source, which also has what makes no block, such as an appended abbreviation."""
        old_lines, new_lines = included_lines(old), included_lines(new)
        for line in sorted({*old_lines, *new_lines}.difference(skipped_lines)):
            before, after = "\n".join(old_lines[line]), "\n".join(new_lines[line])
            if not self.has_same_words(before, after):
                subject = "this line would include" if line else "the option auto_append would add"
                raise self._sites.refusal(old.file, line, f"{subject} other text in {old.file}", self._advice)

    def _is_same(self, old: Page, before: Block, new: Page, after: Block, changing: list[int]) -> bool:
        if (before.type, _first_line(old, before)) != (after.type, _first_line(new, after)):
            return False
        first, last = before.lines
        if _has_any(changing, first, last) and not (before.is_section or _has_any(changing, last, last)):
            return last == after.lines[1]  # Included text must not close the block that is around it.
        may_list_headings = bool(changing) and before.type == "block:other"
        may_differ = may_list_headings or _has_any(changing, first, last)
        if may_differ or (old_text := old.own_text(before)) == (new_text := new.own_text(after)):
            return True
        if self._replaced_words:
            return self.has_same_words(old_text, new_text)
        # A new definition in an included file may turn a reference into the link that it was meant to be.
        return new.derived(_link_counts)[after.number] > old.derived(_link_counts)[before.number]

    def has_same_words(self, old: str, new: str) -> bool:
        return old == new or self._kept_words(old) == self._kept_words(new)

    def _kept_words(self, text: str) -> list[str]:
        return [word for word in _WORD.findall(text) if word not in self._replaced_words]


def _link_counts(page: Page) -> Counter[int]:
    return Counter(link.block for link in page.rendered_links or ())


def _has_any(sorted_lines: list[int], first: int, last: int) -> bool:
    following = bisect_left(sorted_lines, first)
    return following < len(sorted_lines) and sorted_lines[following] <= last


def _blocks(page: Page, changing_lines: Collection[int]) -> Iterator[Block]:
    """Yield the blocks to compare. The root is skipped, because it comes and goes with the text before a heading."""
    blocks = (block for block in page.blocks[1:] if block.type != "root")
    return (block for block in blocks if _first_line(page, block) not in changing_lines)


def _first_line(page: Page, block: Block) -> int:
    return page.source.origins[block.first] if block.first <= block.last else block.lines[0]
