"""Comparing a page with HTML that may differ from it, and editing its Markdown to match.

A passage is a piece of a block's own text, and its runs are the parts of the HTML that show it. A block has one of
three outcomes:

1. If the HTML shows it as written, it stays.
2. If only its words or URLs differ, it is reworded: its Markdown gets the same changes, and a parse verifies that.
3. Otherwise it has failed, and whatever the HTML has in its place is converted to Markdown.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

from mdsel_ext.model.block import Block
from mdsel_ext.model.page import Page, RenderedLink
from mdsel_ext.model.source import Source
from mdsel_ext.parts.links import undefined_labels
from mdsel_ext.publish.built_html import BuiltHtml
from mdsel_ext.publish.details import Details
from mdsel_ext.publish.line_edits import LineEdit, deleting, edited, in_source_order
from mdsel_ext.publish.matching import best_match
from mdsel_ext.publish.passages import Passage, containers_of, is_generated, passages_of, urls_by_block
from mdsel_ext.publish.replacements import Replacements
from mdsel_ext.publish.rewording import relinked_definitions, retitled, reworded, with_other_code
from mdsel_ext.publish.shown_markdown import ShownMarkdown
from mdsel_ext.publish.shown_urls import changed_urls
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
        self._new_urls: dict[str, str] = {}  # The URL in the HTML for each written URL that has changed.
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
        passages = self._own.get(block, [])
        if any(map(self._is_absent, passages)) or self._details.differ(block, passages):
            if not passages and self._is_plain_wrapper(block):
                self._unwrapped += self._original.own_lines(block)
                return
            edits = None
        else:
            edits = self._with_shown_words(block, passages)
        edits = self._retitled(block, passages) if edits is None else edits
        if edits is None:
            self._failed.add(block)
        elif edits or not self._details.has_urls(_links_of(self._original, block), passages):
            self._rewordings[block] = edits  # It has no edits of its own if only a definition's URL changes.

    def _with_shown_words(self, block: Block, passages: list[Passage]) -> list[LineEdit] | None:
        """Return the edits, if any, that give a block the HTML's words and URLs. Return None if there is no way."""
        page, details = self._original, self._details
        written, shown = self._comparable(block, (item.text for item in passages)), self._shown_texts(block)
        has_same_text = written == shown or self._differs_only_as_converted(block)
        for passage in passages if has_same_text else ():
            passage.is_reworded = False
        if block.type == "block:code":
            title = details.code_title(block, passages)
            return [] if has_same_text and title == block.title else with_other_code(page, block, "".join(shown), title)
        links = _links_of(page, block)
        has_same_urls = details.has_urls(links, passages)
        new_urls = {} if has_same_urls else changed_urls(page, links, details.shown_urls(passages))
        if not (has_same_urls or new_urls):
            return None
        if has_same_text and has_same_urls:
            return []
        self._new_urls.update(new_urls)
        edits = reworded(page, block, " ".join(written), " ".join(written if has_same_text else shown), new_urls)
        # Whitespace that is not written out in the Markdown cannot be changed, and is no reason to replace the block.
        differs_in_whitespace = has_same_urls and not any(passage.is_reworded for passage in passages)
        return [] if edits is None and differs_in_whitespace else edits

    def _is_plain_wrapper(self, block: Block) -> bool:
        """Return whether a block is like `<div markdown>`, whose content means the same without its own lines."""
        own_lines = self._original.own_lines(block) if block.type == "block:html" and not block.margin else []
        return block.stop > block.number + 1 and block.first in own_lines and block.last in own_lines

    def _retitled(self, block: Block, passages: list[Passage]) -> list[LineEdit] | None:
        """Return the edit that takes only a container's title from the HTML, if that is all the text that it has."""
        page = self._original
        if block.type not in ("block:admonition", "block:tab") or len(passages) != 1:
            return None
        if runs := passages[0].runs:
            return retitled(page, block, ShownMarkdown(page, self.html).of_inline(runs))
        # Of the containers, only `!!! kind ""` can be written without a title.
        inside = (item for inner in page.descendants(block) for item in self._own.get(inner, ()) if item.runs)
        first = next(inside, None)
        is_still_there = (
            first
            and first.runs
            and len(self.html.runs[first.runs.start].element.containers) == len(containers_of(first.block))
        )
        return retitled(page, block, "") if is_still_there and "!!!" in page.source.lines[block.first] else None

    def _is_absent(self, passage: Passage) -> bool:
        """Return whether the HTML lacks a passage. A script or a style sheet has a passage, but is in no run."""
        links = _links_of(self._original, passage.block)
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

    @cached_property
    def _new_defined_urls(self) -> dict[str, str]:
        """The changed URLs that a definition may take, because no block that could use it still shows the old one."""
        page = self._original
        unchanged = (block for block in self._own if self._new_urls and block not in self._rewordings)
        in_use = {link.url for block in unchanged if block not in self._failed for link in _links_of(page, block)}
        return {old: new for old, new in self._new_urls.items() if old not in in_use}

    def _apply(self) -> None:
        """Work out the edits for the blocks that have failed or been reworded so far, and parse the result."""
        original = self._original
        self.replacements = Replacements(original, self.html, self.passages, self._failed, self._rewordings.keys())
        self._rewordings = {
            block: edits for block, edits in self._rewordings.items() if not self.replacements.replaced_with(block)
        }
        edits = [*self.replacements.edits, *(edit for edits in self._rewordings.values() for edit in edits)]
        taken = {index for edit in edits for index in range(edit.first, edit.stop)}
        # Whatever the HTML shows for these lines belongs to no block, so the replacements include it.
        unmatched = {*original.skipped_lines, *original.dropped_lines, *original.late_lines}
        removed = deleting(original.source, sorted(unmatched - taken))
        removed += [LineEdit(index, index + 1, [""]) for index in self._unwrapped]
        definitions = [*self._details.abbreviation_edits(), *relinked_definitions(original, self._new_defined_urls)]
        edits += [edit for edit in (*removed, *definitions, *self._other_edits) if edit.first not in taken]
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
        for new in new_page.blocks:
            if new.placed and new.first <= new.last:
                by_start[new.type, self.old_indexes[new.first]].append(new)

        def is_right(old: Block, new: Block) -> bool:
            passages = self._own.get(old, [])
            cells = [one_line(cell) for row in new.rows or () for cell in row if cell.strip()]
            runs = (self.html.runs[number] for passage in passages for number in passage.runs or ())
            return (
                self._comparable(new, new_texts[new]) == self._shown_texts(old)
                and self._details.has_urls(_links_of(new_page, new), passages)
                and (new.id == old.id or not old.is_section)
                and (old.type != "block:code" or new.title == self._details.code_title(old, passages))
                and (not cells or cells == [text for run in runs if (text := one_line(run.text))])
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


def _links_of(page: Page, block: Block) -> Sequence[RenderedLink]:
    return page.derived(urls_by_block).get(block.number, ())
