"""Comparing a page with HTML that may differ from it, and editing its Markdown to match.

A passage is a piece of a block's own text, and its runs are the parts of the HTML that show it. A block has one of
three outcomes:

1. If the HTML shows it as written, it stays.
2. If only its wording differs, the same words are changed in its Markdown. A parse of the result verifies that.
3. Otherwise it has failed, and whatever the HTML has in its place is converted to Markdown.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

from mdsel_ext.model.block import Block
from mdsel_ext.model.page import Page
from mdsel_ext.model.source import Source
from mdsel_ext.parts.links import undefined_labels
from mdsel_ext.publish.built_html import BuiltHtml
from mdsel_ext.publish.details import Details
from mdsel_ext.publish.line_edits import LineEdit, deleting, edited, in_source_order
from mdsel_ext.publish.matching import best_match
from mdsel_ext.publish.passages import Passage, is_generated, passages_of, urls_by_block
from mdsel_ext.publish.replacements import Replacements
from mdsel_ext.publish.rewording import retitled, reworded
from mdsel_ext.publish.shown_markdown import ShownMarkdown
from mdsel_ext.publish.shown_urls import shows_exactly
from mdsel_ext.text.html import PASSWORD_FIELD
from mdsel_ext.text.inline import plain_text
from mdsel_ext.text.words import one_line, squeezed

# The start of a directive, template tag, snippet or comment. These are placeholders for content, not prose.
_DIRECTIVE = re.compile(r":::|\{[{%!*]|-+8<-|<!--")
_REFERENCE = re.compile(r"\[([^\[\]]*)\] ?\[([^\[\]]*)\]")


class HtmlComparison:
    """The result of comparing a page with the best of some `candidates` for its HTML.

    `edits` turn the page's source into what the HTML shows, and `page` is the result. `old_indexes` has the original
    index of each of its lines, or None for a new line. `parse` parses an edited source. `other_edits` are applied too,
    where they do not touch a block that is replaced. If the HTML `is_unchanged` since the conversion, only the content
    that extensions made can differ from the Markdown.
    """

    def __init__(
        self,
        original: Page,
        candidates: Iterable[BuiltHtml],
        parse: Callable[[Source], Page],
        other_edits: Sequence[LineEdit],
        is_unchanged: bool,
    ) -> None:
        self._original, self._parse, self._other_edits = original, parse, other_edits
        self.html, self.passages = best_match(original, candidates)
        self._details = Details(original, self.html)
        self._own: dict[Block, list[Passage]] = defaultdict(list)
        for passage in self.passages:
            self._own[passage.block].append(passage)
        self._failed = self._computed_blocks()
        self._rewordings: dict[Block, list[LineEdit]] = {}
        self._unwrapped: list[int] = []  # The lines of the wrappers whose tags differ, which are left out.
        for block in () if is_unchanged else original.blocks:
            if block.placed and ":" in block.type and block not in self._failed:
                self._compare(block)
        self._apply()
        if wrong := self._wrong_rewordings():
            self._failed.update(wrong)
            self._apply()

    def _computed_blocks(self) -> set[Block]:
        """Return the blocks whose Markdown is known not to be what they show."""
        page = self._original
        computed = {page.blocks[number] for number in page.computed_blocks}
        skipped, directives = set(page.skipped_lines), set(page.directives)
        for block in page.blocks_of("block") if skipped or directives else ():
            is_rewritten = block.stop == block.number + 1 and not skipped.isdisjoint(range(block.first, block.last + 1))
            if block.placed and (is_rewritten or (block.fenced and block.first in directives)):
                computed.add(block)
        return computed

    def _compare(self, block: Block) -> None:
        """Record a block as failed or as reworded, unless the HTML shows it as written."""
        page, passages = self._original, self._own.get(block, [])
        edits = None
        if not (any(map(self._is_absent, passages)) or self._details.differ(block, passages)):
            written, shown = self._comparable(block, (item.text for item in passages)), self._shown_texts(block)
            if written == shown or self._differs_only_as_converted(block):
                for passage in passages:
                    passage.is_reworded = False
                return
            edits = reworded(page, block, " ".join(written), " ".join(shown))
            if not edits and block.type != "block:code" and not any(passage.is_reworded for passage in passages):
                return  # Only whitespace differs, and it is not written out in the Markdown.
        elif not passages and self._is_plain_wrapper(block):
            self._unwrapped += page.own_lines(block)
            return
        if edits := edits or self._retitled(block, passages):
            self._rewordings[block] = edits
        else:
            self._failed.add(block)

    def _is_plain_wrapper(self, block: Block) -> bool:
        """Return whether a block is like `<div markdown>`, whose content means the same without its own lines."""
        own_lines = self._original.own_lines(block) if block.type == "block:html" and not block.margin else []
        return block.stop > block.number + 1 and block.first in own_lines and block.last in own_lines

    def _retitled(self, block: Block, passages: list[Passage]) -> list[LineEdit] | None:
        """Return the edit that takes only a container's title from the HTML, if that is all the text that it has."""
        if block.type not in ("block:admonition", "block:tab") or len(passages) != 1 or not passages[0].runs:
            return None
        return retitled(self._original, block, ShownMarkdown(self._original, self.html).of_inline(passages[0].runs))

    def _is_absent(self, passage: Passage) -> bool:
        """Return whether the HTML lacks a passage. A script or a style sheet has a passage, but is in no run."""
        links = self._original.derived(urls_by_block).get(passage.block.number, ())
        return not passage.runs and (bool(passage.key) or any(link.kind != "file" for link in links))

    def _differs_only_as_converted(self, block: Block) -> bool:
        """Return whether a block's text differs only in what the conversion adds: whitespace, or math delimiters."""
        first, *_ = passages = self._own[block]
        if block.type == "block:code" and squeezed("".join(self._shown_texts(block))) == rf"\[{first.key}\]":
            return True
        has_tabs = block.type == "block:code" and "\t" in first.text
        return (has_tabs or is_generated(self._original, block)) and not any(item.is_reworded for item in passages)

    def _shown_texts(self, block: Block) -> list[str]:
        texts = (self.html.text_of(passage.runs) for passage in self._own.get(block, ()) if passage.runs)
        return self._comparable(block, texts)

    def _comparable(self, block: Block, texts: Iterable[str]) -> list[str]:
        """Return a block's texts without the whitespace that makes no difference, and without references' brackets.

        Whether `[text][label]` keeps its brackets depends on a plugin that runs after the conversion.
        """

        def without_brackets(reference: re.Match[str]) -> str:
            return reference[1] if reference[2] in self._undefined_labels else reference[0]

        if block.type == "block:code":
            lines = (line.expandtabs(4).rstrip() for text in texts for line in text.split("\n"))
            return list(filter(None, ["\n".join(lines).strip("\n")]))
        return [_REFERENCE.sub(without_brackets, line) for line in map(one_line, texts) if line]

    @cached_property
    def _undefined_labels(self) -> set[str]:
        labels = {plain_text(label) for label, _, _ in undefined_labels(self._original)}
        return labels and {*labels, ""}  # The HTML has `[a][]` where generated Markdown has `[a][a]`.

    def _apply(self) -> None:
        """Work out the edits for the blocks that have failed or been reworded so far, and parse the result."""
        original = self._original
        self.replacements = Replacements(original, self.html, self.passages, self._failed, self._rewordings.keys())
        self._rewordings = {
            block: edits for block, edits in self._rewordings.items() if not self.replacements.replaced_with(block)
        }
        edits = [*self.replacements.edits, *(edit for edits in self._rewordings.values() for edit in edits)]
        taken = {index for edit in edits for index in range(edit.first, edit.stop)}
        removed = deleting(original.source, sorted({*original.skipped_lines, *original.dropped_lines} - taken))
        abbreviations = self._details.changed_abbreviations()
        blanked = [*self._unwrapped, *(index for item in abbreviations for index in range(item.first, item.last + 1))]
        removed += [LineEdit(index, index + 1, [""]) for index in blanked]
        edits += [edit for edit in (*removed, *self._other_edits) if edit.first not in taken]
        self.edits = in_source_order(edits)
        source, self.old_indexes = edited(original.source, self.edits)
        self.page = self._parse(source) if self.edits else original

    def _wrong_rewordings(self) -> list[Block]:
        """Return the reworded blocks that do not parse as the same block with the HTML's text."""
        if not self._rewordings:
            return []
        new_page = self.page
        new_texts: dict[Block, list[str]] = defaultdict(list)
        for passage in passages_of(new_page):
            new_texts[passage.block].append(passage.text)
        by_start = defaultdict(list)
        for new in new_texts:
            by_start[new.type, self.old_indexes[new.first]].append(new)

        def is_right(old: Block, new: Block) -> bool:
            all_runs = [passage.runs for passage in self._own[old] if passage.runs]
            shown_urls = [url for runs in all_runs for url in self.html.urls_in(runs)]
            cells = [one_line(cell) for row in new.rows or () for cell in row if cell.strip()]
            shown_cells = [one_line(self.html.runs[number].text) for number in all_runs[0] if self.html.keys[number]]
            return (
                self._comparable(new, new_texts[new]) == self._shown_texts(old)
                and shows_exactly(new_page, new_page.derived(urls_by_block).get(new.number, ()), shown_urls)
                and (new.id == old.id or not old.is_section)
                and (not cells or cells == shown_cells)
            )

        other_lines = {edit.first for edit in self._other_edits}  # One line cannot take two edits.
        return [
            old
            for old, edits in self._rewordings.items()
            if not other_lines.isdisjoint(edit.first for edit in edits)
            or not any(is_right(old, new) for new in by_start[old.type, old.first])
        ]

    @cached_property
    def is_withheld(self) -> bool:
        """Whether the site appears to hide the whole page.

        It does if the HTML shows at most the page's headings, and also has a new password field, has other prose in
        place of the page's, or has nothing but the title.
        """
        page, replacements = self._original, self.replacements
        shown = [passage for passage in self.passages if passage.runs and not passage.is_reworded]
        if any(passage.key and not passage.block.is_section for passage in shown):
            return False
        # A password field that the author did not write means that the rest is encrypted.
        has_password_field = PASSWORD_FIELD.search(self.html.html)
        if has_password_field and not any(map(PASSWORD_FIELD.search, page.source.lines)) and self.edits:
            return True
        if self._most_prose_is_absent():
            return True
        title = next(page.blocks_of("heading:h1"), None)
        if any(passage.block is not title for passage in shown):
            return False
        return bool(replacements.deleted) and not any(edit.has_text for edit in self.edits)

    def _most_prose_is_absent(self) -> bool:
        """Return whether more than half of the prose's distinct words are absent, and no block was merely reworded."""
        page = self._original
        prose = [
            passage
            for passage in self.passages
            if passage.key and not passage.block.is_section and passage.block.type != "block:code"
            if not _DIRECTIVE.match(page.markdown_of(passage.block).lstrip())
        ]
        for passage in prose:
            if runs := passage.runs:
                has_mark = self.html.runs[runs.start].element.mark == passage.block.path
                if has_mark or len(passage.text.split()) == len(self.html.text_of(runs).split()):
                    return False
        words = set(re.findall(r"\w+", " ".join(passage.text for passage in prose)))
        absent = words.difference(re.findall(r"\w+", self.html.text_of(range(len(self.html.runs)))))
        return len(absent) > len(words) / 2
