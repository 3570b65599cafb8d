"""Editing the rows and cells of a Markdown table."""

import re
from collections.abc import Callable, Sequence
from itertools import takewhile

from mdsel_ext.dialects.choice import dialect_of
from mdsel_ext.editing.blocks.editor import Attempt
from mdsel_ext.editing.editable import EditablePage
from mdsel_ext.editing.margins import margin_of
from mdsel_ext.editing.text_file import Splice
from mdsel_ext.editing.verify.page_edit import PageEdit
from mdsel_ext.editing.verify.regions import file_lines
from mdsel_ext.editing.verify.sites import side_effect
from mdsel_ext.errors import MdselError, bad_argument
from mdsel_ext.model.block import Block, Part
from mdsel_ext.model.page import Page
from mdsel_ext.parts.tables import table_lines, trimmed

_PIPE_ADVICE = "Remove the extra cells, or write `\\|` for a pipe inside a cell."


def change_rows(editable: EditablePage, table: Block, replaced: range, rows: Sequence[str]) -> Attempt:
    """Return the attempt that puts these rows in place of the source lines `replaced`, which may be an empty range."""
    if not table_lines(editable.page, table):
        message = f"The rows of {table.path} cannot be edited, because the table is HTML or its lines do not match "
        message += "its rows. Replace the whole table instead."
        raise MdselError("NOT_EDITABLE", message)
    if not all(map(str.strip, rows)):
        raise bad_argument("A blank line would end the table. Write one row on each line, with no blank lines.")
    index = replaced.start if replaced else replaced.start - 1  # An insertion goes below the line before it.
    editable.require_written_here(index)
    start = editable.line_of(index) if replaced else editable.line_of(index) + 1
    stop, margin = start + len(replaced), margin_of(editable.page, table)
    if editable.page.lines_of(table)[0].startswith("|"):  # New rows get outer pipes, as the header has.
        rows = [row if row.startswith("|") or row.rstrip().endswith("|") else f"| {row} |" for row in rows]
    return Attempt([Splice(start, stop, list(map(margin.applied, rows)))], start, stop, table)


def append_rows(editable: EditablePage, table: Block, rows: Sequence[str], rest: Sequence[str]) -> Attempt:
    """Return the attempt that adds rows to a table, and then the lines `rest` below the table."""
    attempt = change_rows(editable, table, range(table.last + 1, table.last + 1), rows)
    ((start, stop, lines),) = attempt.splices
    return attempt._replace(
        splices=[Splice(start, stop, [*lines, *map(margin_of(editable.page, table).applied, rest)])]
    )


def change_cell(editable: EditablePage, cell: Part, text: Sequence[str]) -> Attempt:
    """Return the attempt that sets a cell's text. Pipes that would divide the cell are escaped."""
    if len(text) > 1:
        raise bad_argument("A cell's text must be one line. Write <br> for a line break.")
    page, table = editable.page, editable.page.blocks[cell.number]
    editable.require_written_here(cell.first)
    value = dialect_of(page).escaped_pipes("".join(text).strip(), before="")
    row, column = table_lines(page, table)[cell.first - table.first], _column_of(cell)
    if column < len(row.cells):
        start, end = trimmed(row.text, row.cells[column])
        if start == end:  # An empty cell has no padding to keep.
            (start, end), value = row.cells[column], f" {value} "
    else:  # The row is written with fewer cells than the header, so the missing ones are added.
        start = end = row.cells[-1][1]
        value = "| " * (column - len(row.cells) + 1) + value
        has_closing_pipe = bool(row.text[end:].strip())
        value = f"{value} " if has_closing_pipe else f" {value}"
    if column == 0 and not value.strip() and len(dialect_of(page).cell_spans(row.text[end:], "")) < len(row.cells):
        start, value = 0, "|"  # Without a pipe before it, the empty cell would be dropped.
    old_text, line = page.source.lines[cell.first], editable.line_of(cell.first)
    new_text = old_text[: row.shift + start] + value + old_text[row.shift + end :]
    return Attempt([Splice(line, line + 1, [new_text])], line, line + 1, table)


def leading_rows(page: Page, table: Block, lines: Sequence[str]) -> Sequence[str]:
    """Return the lines up to the first blank one if they are written like a table's rows, but not as a new table."""
    written, rows = table_lines(page, table), list(takewhile(str.strip, lines))
    if not written or any(re.fullmatch(r"[|\s:]*-[-|\s:]*", line) for line in rows[1:2]):
        return []

    def is_row(line: str) -> bool:
        if line.startswith("|") or written[0].text.startswith("|"):
            return line.startswith("|")
        starts_a_block = re.match(r"[#>]|(?:[-*+]|\d+\.)\s", line)
        return not starts_a_block and len(dialect_of(page).cell_spans(line, header="")) == len(written[0].cells)

    return rows if all(map(is_row, rows)) else []


def require_whole_tables(edit: PageEdit) -> None:
    """Raise EDIT_SPILLS if a table's unchanged rows would become prose, or text would fall beyond its last column."""
    old, new, regions = edit
    in_tables = {new.line_number(index) for index, type in new.verbatim_line_types.items() if type == "block:table"}
    for table in old.blocks_of("block:table"):
        first, last = file_lines(old, table)
        kept = (line for line in range(first, last + 1) if not regions.has_old(line))
        if regions.overlaps_old(first, last) and not in_tables.issuperset(map(regions.shifted, kept)):
            advice = "The header and the line of dashes need the same number of cells, and no line may be blank."
            raise edit.refusal(f"rows of {table.path} would no longer be in a table", advice, table)

    def overfull_rows(page: Page, is_changed: Callable[[int, int], bool]) -> int:
        count = 0
        for table in (table for table in page.blocks_of("block:table") if is_changed(*file_lines(page, table))):
            rows = _cells(page, table)
            count += sum(any(row[len(rows[0]) :]) for row in rows)
        return count

    if overfull_rows(edit.new, edit.regions.overlaps_new) > overfull_rows(edit.old, edit.regions.overlaps_old):
        raise edit.refusal("a row would have more cells than its table has columns", _PIPE_ADVICE)


def require_intact_table(old: Page, new: Page, table: Block, replaced: range, added: int, node: Block) -> None:
    """Raise EDIT_SPILLS if an edit of `node` changes other rows or cells, or puts text beyond the last column.

    The edit has put `added` rows in place of the source lines `replaced`.
    """
    new_table = next((other for other in new.blocks_of("block:table") if other.lines[0] == table.lines[0]), None)
    before = _cells(old, table)
    after = _cells(new, new_table) if new_table else []
    start, stop, width = replaced.start - table.first, replaced.stop - table.first, len(before[0])
    new_rows, other_rows = after[start : start + added], after[:start] + after[start + added :]
    is_intact = len(new_rows) == added and other_rows == before[:start] + before[stop:]
    if is_intact and node.type == "cell":  # The row's other cells must be unchanged. Missing cells count as empty.
        old_row, new_row = (row + [""] * (width - len(row)) for row in (before[start], new_rows[0]))
        del old_row[_column_of(node)], new_row[_column_of(node)]
        is_intact = old_row == new_row
    elif is_intact and any(any(row[width:]) for row in new_rows):
        reason = f"a row has more cells than the table's {width} columns"
        raise side_effect(reason, _PIPE_ADVICE)
    if not is_intact:
        reason = f"other cells of {table.path} would parse differently"
        raise side_effect(reason, "Check the pipes, backslashes and backticks in the new text.")


def _cells(page: Page, table: Block) -> list[list[str]]:
    """Return the Markdown of each cell in each line of a table, including the header and the rule below it."""
    return [[line.text[slice(*span)].strip() for span in line.cells] for line in table_lines(page, table)]


def _column_of(cell: Block) -> int:
    """Return a cell's column, which is the index at the end of its selector."""
    return int(cell.path.rpartition("[")[2].rstrip("]"))
