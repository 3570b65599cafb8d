"""The edits that put the HTML's content in place of the blocks that it does not show as written.

A failed block is one whose Markdown cannot be published. It leaves the page, and so do the blocks that cannot stay
without it. A leaving block is replaced by its runs (the parts of the HTML that show it), or deleted if it has none. A
run that belongs to no block is inserted at the same depth as it has in the HTML, so a new item joins its list.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby, pairwise

from mdsel_ext.model.block import Block
from mdsel_ext.model.page import Page
from mdsel_ext.publish.built_html import BuiltHtml
from mdsel_ext.publish.line_edits import LineEdit, has_marker, margins_inside, replacing, written_margin
from mdsel_ext.publish.passages import Passage, containers_of, depth_of
from mdsel_ext.publish.shown_markdown import HtmlPiece, ShownMarkdown
from mdsel_ext.text.margins import MARGIN_CHARS, definition_margin

_WITH_A_MARKER = ("block:item", "block:footnote")


class Replacements:
    """The `edits` for a page in which the blocks in `failed` cannot stay. A section there means only its heading.

    The blocks in `reworded` get other edits.

    `replaced` has the outermost blocks whose lines the edits replace, and `deleted` has those that nothing replaces.
    """

    def __init__(
        self,
        page: Page,
        html: BuiltHtml,
        passages: Sequence[Passage],
        failed: Collection[Block],
        reworded: Collection[Block],
    ) -> None:
        self._page, self._html, self._passages = page, html, passages
        self._edited_footnotes = {block.footnote_start() for block in (*failed, *reworded)}
        self._markdown = ShownMarkdown(page, html)
        self._extents = self._find_extents()
        self._leaving = self._with_containers(set(failed))
        self.replaced = [
            block for block in page.blocks if block in self._leaving and self.replaced_with(block) is block
        ]
        self._new_text: dict[Block, list[str]] = defaultdict(list)
        self._owners: list[Block | None] = [None] * len(html.runs)  # The kept or replaced block that has each run.
        self.edits: list[LineEdit] = []
        self._assign_runs()
        self._add_other_runs()
        self.deleted = [block for block in self.replaced if not any(self._new_text[block])]
        self.edits += self._replacements()

    def replaced_with(self, block: Block) -> Block | None:
        """Return the outermost leaving block that is `block` or contains it, or None. Sections do not contain."""
        outermost = None
        for outer in block.self_and_ancestors() if self._leaving else ():
            if outer in self._leaving and (outer is block or not outer.is_section):
                outermost = outer
        return outermost

    def _find_extents(self) -> dict[Block, range]:
        """Return the runs from the first to the last passage of each block that has any."""
        extents: dict[Block, range] = {}
        for passage in self._passages:
            if runs := passage.runs:
                for block in passage.block.self_and_ancestors():
                    if block is passage.block or block.type.startswith("block"):
                        known = extents.get(block, runs)
                        extents[block] = range(min(known.start, runs.start), max(known.stop, runs.stop))
        return extents

    def _with_containers(self, leaving: set[Block]) -> set[Block]:
        """Add the blocks that cannot stay without the leaving ones, and return the set.

        These are a container that is left empty, one whose marker is on a deleted line, and a block that shares a line.
        """
        page = self._page
        for block in reversed(page.blocks) if leaving else ():
            children = [child for child in page.children(block) if child.placed and not child.is_section]
            pairs = list(pairwise(children))
            for one, other in (*pairs, *reversed(pairs)):
                if one.last >= other.first and not leaving.isdisjoint((one, other)):
                    leaving.update((one, other))
            deleted = [child for child in children if child in leaving and child not in self._extents]
            if deleted and block.type.startswith("block"):
                is_emptied = deleted == list(page.children(block)) and not page.own_text(block)
                if is_emptied or any(has_marker(page, child.first, child.margins()) for child in deleted):
                    leaving.add(block)
        return {block for block in leaving if ":" in block.type}

    def _assign_runs(self) -> None:
        """Find the owner of each passage's runs, and convert the runs of the replaced blocks."""
        for passage in self._passages:
            if passage.runs and not self.replaced_with(passage.block):
                self._owners[passage.runs.start : passage.runs.stop] = [passage.block] * len(passage.runs)
        reworded = {passage.block for passage in self._passages if passage.is_reworded}
        for block in self.replaced:
            depth, pieces = depth_of(block) + (block.type in _WITH_A_MARKER), list[HtmlPiece]()
            for runs in self._free(self._whole_extent(block)):
                pieces += self._markdown.pieces(runs, depth)
                self._owners[runs.start : runs.stop] = [block] * len(runs)
            if pieces:
                language = None if block in reworded and block.number in self._page.computed_blocks else block.lang
                self._new_text[block].append(self._markdown.of_pieces(pieces, language=language))

    def _whole_extent(self, block: Block) -> range:
        """Return a replaced block's runs, including the new ones inside its element."""
        runs, depth = self._extents.get(block, range(0)), depth_of(block)
        if runs and block in containers_of(block):
            for element in self._html.runs[runs.start].element.containers[depth : depth + 1]:
                return range(min(runs.start, element.runs.start), max(runs.stop, element.runs.stop))
        return runs

    def _free(self, within: range) -> Iterator[range]:
        """Yield the ranges of runs that have no owner yet."""
        for is_free, group in groupby(within, lambda number: self._owners[number] is None):
            if is_free:
                numbers = list(group)
                yield range(numbers[0], numbers[-1] + 1)

    def _add_other_runs(self) -> None:
        """Add the runs that belong to no block, each in place of a deleted block or else next to its neighbour.

        If the edges of the content are unknown, runs at the start and the end are skipped, as they may be the theme's.
        """
        blocks, count = self._page.blocks, len(self._owners)
        absent = {block for block in self.replaced if block not in self._extents}
        for runs in list(self._free(range(count))):
            before = self._owners[runs.start - 1] if runs.start else None
            after = self._owners[runs.stop] if runs.stop < count else None
            if not (self._html.has_known_edges or (before and after)):
                continue
            first, stop = before.number if before else 0, after.number if after else len(blocks)
            between = (
                [block for block in blocks[first : stop if first < stop else None] if block in absent] if absent else []
            )
            has_title = any(block.type == "heading:h1" for block in between)
            for _, group in groupby(self._markdown.pieces(runs), lambda piece: piece.containers):
                pieces = list(group)
                if markdown := self._markdown.of_pieces(pieces, may_be_the_theme=not has_title):
                    neighbours = [block for block in (before, *between, after) if block in self._leaving]
                    self._place(markdown, pieces, [block for block in neighbours if block], before, after)

    def _place(
        self, markdown: str, pieces: list[HtmlPiece], replaced: list[Block], before: Block | None, after: Block | None
    ) -> None:
        """Add new Markdown to one of the `replaced` blocks next to it, or else insert it between two kept blocks."""
        page, depth = self._page, len(pieces[0].containers)
        fitting = [block for block in replaced if depth_of(block) == depth and block.type not in _WITH_A_MARKER]
        fitting = [block for block in fitting if block not in self._extents or block.number in page.computed_blocks]
        if fitting:
            texts = self._new_text[fitting[0]]
            texts.insert(0 if fitting[0] is after and len(texts) == 1 else len(texts), markdown)
            return
        container = pieces[0].containers[-1] if depth else None
        if after and (before is None or (container and container.runs.start >= pieces[0].runs.start)):
            block = _at_depth(after, depth)
            if before is None and not depth:
                self.edits.append(LineEdit(0, 0, [*markdown.split("\n"), ""]))
            else:
                self.edits.append(
                    replacing(page, block.first, block.first, markdown, block.margins(), self._is_tight(block))
                )
        elif before is None or before.footnote_start() is not None:
            end = page.blocks[0].last + 1
            self.edits.append(replacing(page, end, end, markdown, ()))
        elif before.margin and len(containers_of(before)) <= depth and before not in self._leaving:
            # The new content follows the container's own text, such as its title.
            inside = after and before.number < after.number < before.stop
            index = _at_depth(after, depth).first if after and inside else before.last + 1
            self.edits.append(replacing(page, index, index, markdown, margins_inside(before)))
        else:
            block = _at_depth(before, depth)
            # Leave each `<div markdown>` that ends here, unless the new content is known to be inside it.
            mark = self._html.runs[pieces[0].runs.start].element.mark
            while block.parent and block.parent.type == "block:html" and block.parent.path != mark:
                if after and block.parent.number < after.number < block.parent.stop:
                    break
                block = block.parent
            index = _stop_of(page, block)
            self.edits.append(replacing(page, index, index, markdown, block.margins(), self._is_tight(block)))

    def _replacements(self) -> Iterator[LineEdit]:
        """Return the edits for the replaced blocks. Blocks that share a line are replaced together."""
        groups: list[list[Block]] = []
        for block in sorted(self.replaced, key=lambda block: block.first):
            if groups and block.first < _stop_of(self._page, groups[-1][-1]):
                groups[-1].append(block)
            else:
                groups.append([block])
        return map(self._replacement, groups)

    def _replacement(self, blocks: list[Block]) -> LineEdit:
        """Return the edit that replaces leaving blocks with their new text, or deletes them if there is none."""
        page, block = self._page, blocks[0]
        markdown = "\n\n".join(text for other in blocks for text in self._new_text[other] if text)
        stop = max(_stop_of(page, other) for other in blocks)
        margins = margins_inside(block) if markdown and block.type in _WITH_A_MARKER else block.margins()
        if markdown and block.kind and block.type == "block:item":
            markdown = f"[{'x' if block.kind == 'done' else ' '}] {markdown}"
        if markdown and block.type == "block:table":
            markdown = _with_alignment(markdown, page.lines_of(block))
        stop = stop if block.is_section else _after_inner_definitions(page, block, stop)
        # Other blocks may use the definitions in these lines. A footnote that differs has edits of its own.
        found = dict.fromkeys(filter(None, map(page.definition_at.get, range(block.first + 1, stop))))
        kept = [item for item in found if item.first > block.first and item.first not in self._edited_footnotes]
        return replacing(page, block.first, stop, markdown, margins, self._is_tight(block), kept)

    def _is_tight(self, block: Block) -> bool:
        """Return whether a block is an item that needs no blank lines around it, because it has none inside."""
        lines = self._page.source.lines[block.first : block.last + 1]
        return block.type == "block:item" and all(line.strip(MARGIN_CHARS) for line in lines)


def _at_depth(block: Block, depth: int) -> Block:
    """Return the container of a block that has `depth` containers around it, or the block if it is not that deep."""
    containers = containers_of(block)
    return containers[depth] if depth < len(containers) else block


def _stop_of(page: Page, block: Block) -> int:
    """Return the index of the line after a block, or after the heading of a section."""
    return page.heading_stop(block) if block.is_section else block.last + 1


def _after_inner_definitions(page: Page, container: Block, stop: int) -> int:
    """Move `stop` past the definitions at the end of a container, which do not count among the container's lines."""
    lines, width = page.source.lines, len(written_margin(page, container.first, container.margins())) + page.tab
    for index in range(stop, len(lines)) if container.margin else ():
        definition = page.definition_at.get(index)
        if definition and len(definition_margin(lines[definition.first]).expandtabs(page.tab)) >= width:
            stop = index + 1
        elif lines[index].strip(MARGIN_CHARS):
            break
    return stop


def _with_alignment(table: str, written: list[str]) -> str:
    """Give a converted table the author's separator line, which has the alignment, if it has as many columns."""
    lines = table.split("\n")
    if len(lines) > 1 and len(written) > 1 and ":" in written[1] and not written[1].strip("|:- \t"):
        cells = [cell.strip() for cell in written[1].strip().strip("|").split("|")]
        if lines[1] == f"|{' --- |' * len(cells)}":
            lines[1] = f"| {' | '.join(cells)} |"
    return "\n".join(lines)
