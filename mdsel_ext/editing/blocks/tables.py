"""The lines that a change of a row or of a cell changes."""

from collections.abc import Sequence

from mdsel_ext.editing.blocks.editor import Attempt
from mdsel_ext.editing.editable import EditablePage
from mdsel_ext.editing.margins import margin_of
from mdsel_ext.editing.text_file import Splice
from mdsel_ext.errors import MdselError, bad_argument
from mdsel_ext.excerpts.relink import apply_edits
from mdsel_ext.model.block import Block, Part
from mdsel_ext.model.page import Page
from mdsel_ext.parts.tables import dividing_pipes, table_lines, trimmed


def change_rows(editable: EditablePage, table: Block, first: int, stop: int, rows: Sequence[str]) -> Attempt:
    """These rows in place of the source's lines from `first` up to `stop`."""
    if not table_lines(editable.page, table):
        raise MdselError("NOT_EDITABLE", f"{table.path} is written as HTML, so it has no rows. Replace all of it.")
    if not all(map(str.strip, rows)):
        raise bad_argument("a row is one line, and a blank line would end the table.")
    editable.require_written_here(first if first < stop else first - 1)
    start = editable.line_of(first - 1) + 1 if first == stop else editable.line_of(first)
    margin = margin_of(editable.page, table)
    if editable.page.lines_of(table)[0].startswith("|"):
        rows = [row if row.startswith("|") or row.rstrip().endswith("|") else f"| {row} |" for row in rows]
    return Attempt(
        [Splice(start, start + stop - first, list(map(margin.applied, rows)))], start, start + stop - first, table
    )


def change_cell(editable: EditablePage, cell: Part, text: Sequence[str]) -> Attempt:
    if len(text) > 1:
        raise bad_argument("a cell is one line. Write <br> for a line break.")
    page, table = editable.page, editable.page.blocks[cell.number]
    editable.require_written_here(cell.first)
    value = "".join(text).strip()
    value = apply_edits(value, [(at, at, "\\") for at in dividing_pipes(value, 0, len(value))])
    lines, column = table_lines(page, table), _column_of(cell)
    line = lines[cell.first - table.first]
    if column < len(line.cells):
        start, end = trimmed(line.text, line.cells[column])
        if start == end:  # An empty cell has no padding to keep.
            (start, end), value = line.cells[column], f" {value} "
    else:
        start = end = line.cells[-1][1]
        is_closed = bool(line.text[end:].strip())
        value = ("" if is_closed else " ") + "| " * (column - len(line.cells) + 1) + value + (" " if is_closed else "")
    written = page.source.lines[cell.first]
    at = editable.line_of(cell.first)
    changed = written[: line.shift + start] + value + written[line.shift + end :]
    return Attempt([Splice(at, at + 1, [changed])], at, at + 1, table)


def require_whole_table(old: Page, new: Page, table: Block, changed: range, added: int, cell: Part | None) -> None:
    """The other rows, or the other cells, are as they were, and no new text is in a cell that would be dropped."""
    after = next((other for other in new.blocks_of("block:table") if other.lines[0] == table.lines[0]), None)
    old_rows, new_rows = _cells(old, table), _cells(new, after) if after else []
    start, stop, width = changed.start - table.first, changed.stop - table.first, len(old_rows[0])
    rows = new_rows[start : start + added]
    is_whole = len(rows) == added and new_rows[:start] + new_rows[start + added :] == old_rows[:start] + old_rows[stop:]
    if is_whole and cell:
        before, now = ([*row, *[""] * (width - len(row))] for row in (old_rows[start], rows[0]))
        del before[_column_of(cell)], now[_column_of(cell)]
        is_whole = before == now
    elif is_whole and any(any(row[width:]) for row in rows):
        raise MdselError("EDIT_SPILLS", f"No file was changed, as the table has {width} columns, and the row has more.")
    if not is_whole:
        raise MdselError("EDIT_SPILLS", f"No file was changed, as other cells of {table.path} would parse differently.")


def _cells(page: Page, table: Block) -> list[list[str]]:
    return [[line.text[slice(*span)].strip() for span in line.cells] for line in table_lines(page, table)]


def _column_of(cell: Part) -> int:
    return int(cell.path.rpartition("[")[2].rstrip("]"))
