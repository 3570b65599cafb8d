"""Lay out a table's converted cells as a pipe table."""

import re
from typing import Any

_ALIGNMENT = re.compile(r"text-align: *(left|center|right)")
_RULES = {"left": ":---", "center": ":---:", "right": "---:"}
_MAX_COLUMNS = 100  # A cell spans no further than this column, so that a small page cannot make a huge table.


def pipe_table(table: Any) -> str:
    """Return the Markdown of a table whose cells have the attribute `markdown`.

    A merged cell's content goes in its first row and column. A table without a header gets an empty one.
    """
    rows = _grid(table)
    width = max(map(len, rows))
    if width * len(rows) > _MAX_COLUMNS * sum(map(len, rows)):  # The parser would pad every row to this width.
        width, last = _MAX_COLUMNS, _MAX_COLUMNS - 1
        rows = [[*row[:last], " ".join(row[last:])] if len(row) > width else row for row in rows]
    first_cells = table.contents[0].contents
    header = rows.pop(0) if all(cell.name == "th" for cell in first_cells[1:] or first_cells) else []
    rules = [_rule(cell) for cell in first_cells[:width]]
    lines = [_line(header + [""] * (width - len(header))), _line(rules + ["---"] * (width - len(rules)))]
    return "\n".join([*lines, *map(_line, rows)])


def _grid(table: Any) -> list[list[str]]:
    rows: list[list[str]] = []
    covered_until: dict[int, int] = {}  # For each column, the first row that no cell above reaches into.
    for number, row in enumerate(table.contents):
        cells: list[str] = []
        for cell in row.contents:
            while covered_until.get(len(cells), 0) > number:
                cells.append("")
            columns = max(1, min(_span(cell, "colspan"), _MAX_COLUMNS - len(cells)))
            for column in range(len(cells), min(len(cells) + columns, _MAX_COLUMNS)):
                covered_until[column] = number + _span(cell, "rowspan")
            cells += [cell["markdown"] + cell["mark"], *[""] * (columns - 1)]
        cells[0] += row["mark"]
        rows.append(cells)
    return rows


def _span(cell: Any, name: str) -> int:
    value = cell.get(name, "")
    return int(value) if value.isdecimal() and len(value) < 6 else 1


def _rule(cell: Any) -> str:
    style = _ALIGNMENT.search(cell.get("style", ""))
    return _RULES.get(style[1] if style else cell.get("align"), "---")


def _line(cells: list[str]) -> str:
    return f"| {' | '.join(cells)} |"
