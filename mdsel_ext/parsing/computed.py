"""Find the blocks and lines whose Markdown does not say what the page shows, so that publishing can use their HTML.

A block is "computed" if an extension made its content, as mkautodoc does from `::: package.function`. A line is
"dropped" if an extension consumed it and shows nothing for it. A draft is a block's form during parsing.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from markdown import Markdown

from mdsel_ext import upstream
from mdsel_ext.assembling.draft import Draft
from mdsel_ext.model.block import Block
from mdsel_ext.model.page import Page
from mdsel_ext.parsing import critic
from mdsel_ext.parsing.stash import Stash
from mdsel_ext.parsing.trace import Trace
from mdsel_ext.parsing.tree_changes import TreeChanges
from mdsel_ext.parts.links import blocks_by_line
from mdsel_ext.site.extensions import is_known_processor
from mdsel_ext.text.html import visible_text
from mdsel_ext.text.inline import without_hidden_syntax
from mdsel_ext.text.sequences import pairs_by_key
from mdsel_ext.text.words import squeezed

_WORD = re.compile(r"[^\W_]+")
_NUMBERED_ITEM = re.compile(r"(?m)^[> \t]*\d+[.)] ")
_CLOSING_LINE = re.compile(r"[> \t]*(?:/{3,}\s*$|</)")
_PROSE_TYPES = ("block:paragraph", "block:item", "block:table", "heading")


class ComputedContent:
    """The search for one page's computed blocks and dropped lines. `drafts` has the draft of each block."""

    def __init__(
        self, md: Markdown, stash: Stash, trace: Trace, changes: TreeChanges, page: Page, drafts: Sequence[Draft]
    ) -> None:
        self._md, self._stash, self._trace, self._changes = md, stash, trace, changes
        self._page, self._drafts = page, drafts

    def blocks(self) -> list[int]:
        """Return the numbers of the computed blocks."""
        found = [
            *self._from_block_processors(),
            *self._empty_directives(),
            *self._from_custom_blocks(),
            *self._from_fences(),
            *self._from_critic(),
            *self._from_inline_patterns(),
            *self._from_treeprocessors(),
        ]
        return sorted({block.number for block in found if block.placed and ":" in block.type})

    def dropped_lines(self) -> list[int]:
        """Return the indexes of the dropped lines."""
        return sorted({*self._consumed_without_output(), *self._lines_of_elements(self._removed_starts)})

    def late_lines(self) -> list[int]:
        """Return the indexes of the lines that the parser put into an HTML element after its closing tag."""
        starts = (draft.late_start for draft in self._drafts if draft.late_start is not None)
        return list(self._lines_of_elements(sorted(map(self._index_of, starts))))

    @cached_property
    def _starting_at(self) -> dict[int, list[Block]]:
        """The blocks that start on each line, without the document and the root."""
        blocks: dict[int, list[Block]] = {}
        for block in self._page.blocks:
            if block.placed and ":" in block.type:
                blocks.setdefault(block.first, []).append(block)
        return blocks

    def _from_block_processors(self) -> Iterator[Block]:
        """Yield the blocks that unknown processors made, except containers of Markdown that the author wrote."""
        for step in self._trace.unknown_steps:
            for block in self._starting_at.get(self._index_of(step.first), ()):
                inside = () if block.is_section else self._page.descendants(block)
                has_written_content = step.parsed_content and all(inner.placed for inner in inside)
                if not has_written_content or self._has_new_words(block):
                    yield block

    def _empty_directives(self) -> Iterator[Block]:
        """Yield the directives whose HTML gave no Markdown to replace them, such as a module without a docstring."""
        for block in self._page.blocks_of("block:html") if self._trace.generated else ():
            if self._drafts[block.number].generated and block.stop == block.number + 1:
                yield block

    def _from_fences(self) -> Iterator[Block]:
        """Yield the fences that another package's formatter turned into something else than their code."""
        for block in self._page.blocks_of("block:code") if upstream.has_custom_fences(self._md) else ():
            slot = self._drafts[block.number].slot
            if block.fenced and slot is not None:
                shown = squeezed(visible_text(self._stash.restore(self._stash.html(slot))))
                if shown != squeezed(self._page.text_of(block)):
                    yield block

    def _from_critic(self) -> Iterator[Block]:
        """Yield the blocks with tracked changes that pymdownx.critic accepted or rejected."""
        if upstream.critic_mode(self._md) in ("accept", "reject"):
            lines, owners = self._page.source.lines, self._page.derived(blocks_by_line)
            parsed = critic.as_parsed(lines, "accept")
            yield from (block for index, block in owners.items() if lines[index] != parsed[index])

    def _from_custom_blocks(self) -> Iterator[Block]:
        """Yield the `/// name` blocks that add words of their own. Any package can add a kind of these."""
        for block in self._page.blocks_of("block:html"):
            if block.placed and "///" in self._page.source.lines[block.first] and self._has_new_words(block):
                yield block

    def _from_inline_patterns(self) -> Iterator[Block]:
        """Yield the blocks in which the pattern of an unknown inline processor matches, and whose words differ."""
        page = self._page
        patterns = [item.getCompiledRegExp() for item in self._md.inlinePatterns if not is_known_processor(item)]
        for block in page.blocks if patterns else ():
            if block.placed and block.type not in ("document", "root", "block:code", "block:list"):
                written = "\n".join(page.source.lines[index] for index in page.own_lines(block))
                is_prose = block.type.startswith(_PROSE_TYPES)
                may_differ = any(pattern.search(written) for pattern in patterns)
                if may_differ and (self._has_new_words(block) or (is_prose and self._has_lost_words(block))):
                    yield block

    def _from_treeprocessors(self) -> Iterator[Block]:
        """Yield the blocks that unknown treeprocessors changed or added, or from whose first line they removed one."""
        touched = self._changes.changed | self._changes.added
        for block, draft in zip(self._page.blocks, self._drafts, strict=True) if touched else ():
            is_new_wrapper = draft.element in self._changes.added and block.stop > block.number + 1
            if not is_new_wrapper and not touched.isdisjoint(draft.markup):
                yield block
        for index in self._removed_starts:
            yield from self._starting_at.get(index, [])[-1:]

    @cached_property
    def _removed_starts(self) -> list[int]:
        """The first line of each element that an unknown treeprocessor removed."""
        starts = (self._trace.starts[element] for element in self._changes.removed)
        return sorted({self._index_of(start) for start in starts if start is not None})

    def _has_new_words(self, block: Block) -> bool:
        """Return whether the block shows a word that is not in its lines, as long as it was not generated."""
        text, lines = "" if self._is_generated(block) else self._own_text(block), self._page.source.lines
        if not text.strip():
            return False
        if self._drafts[block.number].is_added and "///" in lines[block.first]:
            return False  # This is the "Figure 1." of a caption.
        written = "\n".join(lines[index] for index in dict.fromkeys([block.first, *self._page.own_lines(block)]))
        return not (_has_words(written, text) or _has_words(f"{written} {without_hidden_syntax(written)}", text))

    def _has_lost_words(self, block: Block) -> bool:
        """Return whether the block's lines have a word that should be visible, but that it does not show."""
        if self._is_generated(block):
            return False
        written = "\n".join(self._page.source.lines[index] for index in self._page.own_lines(block))
        return not _has_words(self._own_text(block), without_hidden_syntax(_NUMBERED_ITEM.sub("", written)))

    def _own_text(self, block: Block) -> str:
        """Return a block's own text. That of a `/// name` block includes the elements that its extension adds."""
        inside = self._page.descendants(block) if block.type == "block:html" else ()
        at_an_edge = (
            inner for inner in inside if inner.first == block.first or self._is_closing_line(block, inner.first)
        )
        added = (inner for inner in at_an_edge if not self._drafts[inner.number].is_added)
        return " ".join(map(self._page.own_text, [block, *added]))

    def _is_closing_line(self, block: Block, index: int) -> bool:
        return index == block.last and bool(_CLOSING_LINE.match(self._page.source.lines[index]))

    def _is_generated(self, block: Block) -> bool:
        return any(self._drafts[outer.number].generated for outer in block.self_and_ancestors())

    def _consumed_without_output(self) -> Iterator[int]:
        """Yield the lines from which an unknown block processor made no block, and whose words are not shown."""
        page = self._page
        for step in self._trace.unknown_steps:
            lines = range(self._index_of(step.first), self._index_of(step.last) + 1)
            if lines.start >= 0 and not step.parsed_content and self._starting_at.keys().isdisjoint(lines):
                owner = page.derived(blocks_by_line).get(lines.start)
                written = " ".join(page.source.lines[index] for index in lines)
                shown = page.text_of(owner) if owner and owner.type.startswith("block") else ""
                if not _has_words(shown, written):
                    yield from lines

    def _lines_of_elements(self, starts: list[int]) -> Iterator[int]:
        """Yield the lines of the elements that start at these sorted lines, and that did not become blocks."""
        page, end = self._page, 0
        owners = page.derived(blocks_by_line) if starts else {}
        for start in starts:
            # The element's lines now belong to its container, and end where the next block starts.
            owner, end = owners.get(start), max(start, end)
            while (
                owner
                and owners.get(end) is owner
                and not (end in self._starting_at or self._is_closing_line(owner, end))
            ):
                if page.source.lines[end].strip() and end not in page.definition_at:
                    yield end
                end += 1

    def _index_of(self, parsed_index: int) -> int:
        """Return the index that a line has after generated Markdown has replaced the directives, or -1 if none."""
        return self._shifted.get(parsed_index, -1) if self._page.has_generated_content else parsed_index

    @cached_property
    def _shifted(self) -> dict[int, int]:
        sources = (self._page.source_before_generation or self._page.source, self._page.source)
        return dict(pairs_by_key(*(zip(source.origins, source.lines, strict=True) for source in sources)))


def _has_words(text: str, words: str) -> bool:
    """Return whether a text has each word of another. Case is ignored, and a word may be part of a longer one."""
    present = set(_WORD.findall(text.casefold()))
    absent = set(_WORD.findall(words.casefold())) - present
    letters = "".join(_WORD.findall(text.casefold())) if absent else ""
    return all(word in letters for word in absent)
