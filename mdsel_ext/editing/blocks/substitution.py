"""Replacing literal text where it is written, and verifying each page in which that happens."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from mdsel_ext.dialects.choice import dialect_of
from mdsel_ext.editing.blocks.action import Substitution
from mdsel_ext.editing.blocks.code import lost_code_warnings
from mdsel_ext.editing.blocks.occurrences import Occurrence
from mdsel_ext.editing.blocks.on_github import require_no_damage_on_github
from mdsel_ext.editing.blocks.tables import require_whole_tables
from mdsel_ext.editing.change import PendingChange
from mdsel_ext.editing.editable import EditablePage
from mdsel_ext.editing.margins import Margin, margin_of
from mdsel_ext.editing.text_file import Splice
from mdsel_ext.editing.verify.page_edit import PageEdit, VerifiedEdit
from mdsel_ext.editing.verify.regions import Region, Regions, file_lines
from mdsel_ext.editing.verify.side_effects import require_no_side_effects
from mdsel_ext.errors import bad_argument
from mdsel_ext.excerpts.relink import Edit
from mdsel_ext.model.block import Block, Part
from mdsel_ext.model.page import Page
from mdsel_ext.parsing.fences import misread_lines, unparsed_fences
from mdsel_ext.parts.index import parts_of
from mdsel_ext.selectors.pins import pin_of
from mdsel_ext.text.margins import MARGIN_CHARS


def substitute(
    change: PendingChange, found: Mapping[EditablePage, Sequence[Occurrence]], substitution: Substitution
) -> list[VerifiedEdit]:
    """Add the replacement of each occurrence to a change, and return the edit of each page."""
    splices = {}
    for editable, occurrences in found.items():
        edits = (_replacement(editable, occurrence, substitution.new) for occurrence in occurrences)
        splices[editable] = editable.file.splices_for(edits)
        change.set_splices(editable.file, splices[editable])
    after, verified = change.after(), []
    for editable, occurrences in found.items():
        old, new = editable.page, after.read_page(editable.entry)
        # The repair of a fence is meant to change how the lines after it parse.
        repaired = misread_lines(old) if len(unparsed_fences(new)) < len(unparsed_fences(old)) else []
        also_changed = [*(lines.indexes for lines in repaired), *_changed_copies(old, new, substitution)]
        edit = PageEdit(old, new, _regions(editable, splices[editable], also_changed))
        enclosing = (block for block in old.blocks if edit.regions.overlaps_old(*file_lines(old, block)))
        nodes = {occurrence.node for occurrence in occurrences}
        selected = {old.blocks[0 if repaired else node.number] for node in nodes}
        require_whole_tables(edit)
        verified.append(VerifiedEdit(editable.entry, edit, require_no_side_effects(edit, enclosing, selected)))
        if not repaired:
            require_no_damage_on_github(edit, editable.entry, change.source.reading)
        change.warnings += () if repaired else lost_code_warnings(edit, replaced=None)
        change.warnings += _changed_directives(edit)
        if len(found) == len(nodes) == 1 and (result := _counterpart(edit, occurrences[0].node)):
            change.new_node = new.selector_of(result), pin_of(new, result)
    return verified


def _replacement(editable: EditablePage, occurrence: Occurrence, new: str) -> Edit:
    """Return the edit of the file's text for one occurrence. Each further line of `new` gets the match's margin."""
    page, (first, start), (last, end) = editable.page, occurrence.start, occurrence.end
    node, file = occurrence.node, editable.file
    if node.type == "cell" and "\n" in new:
        raise bad_argument("A cell's text must be one line. Write <br> for a line break.")
    if node.type == "cell":
        new = dialect_of(page).escaped_pipes(new, before=page.source.lines[first][_start_of(node) : start])
    if "\n" in new or occurrence.starts_on_blank_line:
        margin = margin_of(page, page.blocks[node.number]) if node.parent else Margin("", "")
        *lines, final = new.split("\n")
        has_text_after = end < len(page.source.lines[last])
        lines = [*map(margin.applied, lines), margin.rest + final if has_text_after else margin.applied(final)]
        if occurrence.starts_on_blank_line:
            start = 0
        else:
            lines[0] = new.partition("\n")[0]
        new = "\n".join(lines)
    return file.offset(editable.line_of(first), start), file.offset(editable.line_of(last), end), new


def _changed_copies(old: Page, new: Page, substitution: Substitution) -> Iterator[range]:
    """Yield each source line that differs only by the substitution, such as one included from another edited page."""
    if old.source.includes and old.source.origins == new.source.origins:
        for index, (before, after) in enumerate(zip(old.source.lines, new.source.lines, strict=True)):
            if old.source.origins[index] and before != after == before.replace(substitution.old, substitution.new):
                yield range(index, index + 1)


def _start_of(node: Block) -> int:
    return node.content.start[1] if isinstance(node, Part) else 0


def _regions(editable: EditablePage, splices: Sequence[Splice], also: Iterable[range]) -> Regions:
    """Return the regions that cover the splices, the whole of each paragraph that they touch, and some source lines."""
    page, lines = editable.page, editable.file.lines
    starts = {editable.line_of(index) for index in page.block_starts if index < len(page.source.lines)}
    verbatim = {editable.line_of(index) for index in page.line_blocks}

    def continues(line: int) -> bool:
        """Return whether a line of the file goes on with the prose of the line before it."""
        is_prose = all(
            0 <= at < len(lines) and at not in verbatim and lines[at].strip(MARGIN_CHARS) for at in (line - 1, line)
        )
        return is_prose and line not in starts

    spans = [(editable.line_of(indexes[0]), editable.line_of(indexes[-1]) + 1, 0) for indexes in also]
    merged: list[tuple[int, int, int]] = []  # The start and the stop of each region, from 0, and how much it grows.
    for start, stop, growth in sorted([*spans, *((splice.start, splice.stop, splice.growth) for splice in splices)]):
        covered = merged[-1][1] if merged else 0
        while start > covered and continues(start):
            start -= 1
        if start < covered:
            start, _, earlier_growth = merged.pop()
            stop, growth = max(stop, covered), growth + earlier_growth
        while continues(stop):
            stop += 1
        merged.append((start, stop, growth))
    return Regions(Region(start + 1, stop + 1, stop + 1 + growth) for start, stop, growth in merged)


def _changed_directives(edit: PageEdit) -> Iterator[str]:
    """Yield a warning for each changed line that only a build expands, such as a macro or `::: a.module`."""
    old, new, regions = edit
    before = {old.source.lines[index] for index in old.directives}
    for index in new.directives:
        line = new.line_number(index)
        if regions.has_new(line) and new.source.lines[index] not in before:
            problem = "The edit changes this line, which a plugin or an extension expands. Build the site to check it."
            yield f"{old.provenance.file_path}:{line}: {problem}"


def _counterpart(edit: PageEdit, node: Block) -> Block | None:
    """Return the new version of the only edited node, or None if it is gone. It still starts where it did."""
    if isinstance(node, Part):
        parts = (part for part in parts_of(edit.new, node.type).all if part.lines[0] == node.lines[0])
        return next((part for part in parts if part.ordinal == node.ordinal), None)
    node = edit.old.blocks[node.number]  # This turns a section's body into the section.
    at_start = [block for block in edit.new.blocks[node.number :][:1] if block.lines[0] == node.lines[0]]
    return edit.new.blocks[0] if node.parent is None else next(iter(at_start), None)
