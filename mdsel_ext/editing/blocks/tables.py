"""Editing the rows and cells of a Markdown table."""

from collections.abc import Sequence

from mdsel_ext.editing.blocks.editor import Attempt
from mdsel_ext.editing.editable import EditablePage
from mdsel_ext.editing.margins import margin_of
from mdsel_ext.editing.side_effects import side_effect
from mdsel_ext.editing.text_file import Splice
from mdsel_ext.errors import MdselError, bad_argument
from mdsel_ext.excerpts.relink import apply_edits
from mdsel_ext.model.block import Block, Part
from mdsel_ext.model.page import Page
from mdsel_ext.parts.tables import dividing_pipes, table_lines, trimmed


def change_rows(editable: EditablePage, table: Block, replaced: range, rows: Sequence[str]) -> Attempt:
    """Return the attempt that puts these rows in place of the source lines `replaced`, which may be an empty range."""
    if not table_lines(editable.page, table):
        raise MdselError("NOT_EDITABLE", f"{table.path} is HTML, so its rows cannot be edited. Replace the table.")
    if not all(map(str.strip, rows)):
        raise bad_argument("A blank line would end the table. Write one row on each line, with no blank lines.")
    editable.require_written_here(replaced.start if replaced else replaced.start - 1)
    start = editable.line_of(replaced.start) if replaced else editable.line_of(replaced.start - 1) + 1
    stop, margin = start + len(replaced), margin_of(editable.page, table)
    if editable.page.lines_of(table)[0].startswith("|"):
        rows = [row if row.startswith("|") or row.rstrip().endswith("|") else f"| {row} |" for row in rows]
    return Attempt([Splice(start, stop, list(map(margin.applied, rows)))], start, stop, table)


def change_cell(editable: EditablePage, cell: Part, text: Sequence[str]) -> Attempt:
    """Return the attempt that sets a cell's text. Pipes that would divide the cell are escaped."""
    if len(text) > 1:
        raise bad_argument("A cell's text must be one line. Write <br> for a line break.")
    page, table = editable.page, editable.page.blocks[cell.number]
    editable.require_written_here(cell.first)
    value = "".join(text).strip()
    value = apply_edits(value, [(pipe, pipe, "\\") for pipe in dividing_pipes(value, 0, len(value))])
    row, column = table_lines(page, table)[cell.first - table.first], _column_of(cell)
    if column < len(row.cells):
        start, end = trimmed(row.text, row.cells[column])
        if start == end:  # An empty cell has no padding to keep.
            (start, end), value = row.cells[column], f" {value} "
    else:  # The row is written with fewer cells than the header, so the missing ones are added.
        start = end = row.cells[-1][1]
        is_closed = bool(row.text[end:].strip())
        value = ("" if is_closed else " ") + "| " * (column - len(row.cells) + 1) + value + (" " if is_closed else "")
    written, line = page.source.lines[cell.first], editable.line_of(cell.first)
    changed = written[: row.shift + start] + value + written[row.shift + end :]
    return Attempt([Splice(line, line + 1, [changed])], line, line + 1, table)


def require_intact_table(old: Page, new: Page, table: Block, replaced: range, added: int, node: Block) -> None:
    """Raise EDIT_SPILLS if an edit of `node` changes other rows or cells, or puts text beyond the last column.

    The edit has put `added` rows in place of the source lines `replaced`.
    """
    new_table = next((other for other in new.blocks_of("block:table") if other.lines[0] == table.lines[0]), None)
    before, after = _cells(old, table), _cells(new, new_table) if new_table else []
    start, stop, width = replaced.start - table.first, replaced.stop - table.first, len(before[0])
    rows = after[start : start + added]
    is_intact = len(rows) == added and after[:start] + after[start + added :] == before[:start] + before[stop:]
    if is_intact and node.type == "cell":
        old_row, new_row = ([*row, *[""] * (width - len(row))] for row in (before[start], rows[0]))
        del old_row[_column_of(node)], new_row[_column_of(node)]
        is_intact = old_row == new_row
    elif is_intact and any(any(row[width:]) for row in rows):
        raise side_effect(f"a row has more cells than the table's {width} columns", "Write `\\|` for a pipe in a cell.")
    if not is_intact:
        reason = f"other cells of {table.path} would parse differently"
        raise side_effect(reason, "Check the pipes, backslashes and backticks in the new text.")


def _cells(page: Page, table: Block) -> list[list[str]]:
    """Return the Markdown of each cell in each line of a table, including the header and the rule below it."""
    return [[line.text[slice(*span)].strip() for span in line.cells] for line in table_lines(page, table)]


def _column_of(cell: Block) -> int:
    """Return a cell's column, which is the index at the end of its selector."""
    return int(cell.path.rpartition("[")[2].rstrip("]"))
