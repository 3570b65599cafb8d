"""Deciding whether two nodes have the same content.

A pin covers the way in which a table is laid out, and it cannot change because users store it. A diff therefore
compares "fingerprints", which ignore a table's padding, its outer pipes and the number of its dashes.
"""

from mdsel_ext.diffing.changes import own_lines
from mdsel_ext.model.page import Page
from mdsel_ext.parts.tables import table_lines
from mdsel_ext.selectors.lookup import Match
from mdsel_ext.selectors.pins import canonical_form, pin_of
from mdsel_ext.text.hashing import digest


def fingerprint(match: Match) -> str:
    """Return a hash of a node's content. It is the node's pin, unless the node is or contains a table."""
    page, block, _ = match
    return page.derived(_fingerprints_with_tables).get(block.number) or pin_of(page, block)


def own_form(match: Match) -> str:
    """Return a node's Markdown without that of its children, in a form that ignores wrapping and table layout."""
    # The null characters keep cells and rows apart when the lines are joined. No page contains that character.
    rows = ["|" + "\0|".join(cells) + "\0\0" for cells in table_cells(match)]
    return canonical_form(match.page, match.block, enumerate(rows, match.block.first) if rows else own_lines(match))


def table_cells(match: Match) -> list[list[str]]:
    """Return the trimmed cells of each line of a table, with exactly three dashes in each cell of the separator.

    The list is empty for any other block, and for a table that is written as HTML.
    """
    lines = table_lines(match.page, match.block)
    rows = [[line.text[start:end].strip(" \t") for start, end in line.cells] for line in lines]
    if rows:
        rows[1] = [":" * cell.startswith(":") + "---" + ":" * cell.endswith(":") for cell in rows[1]]
    for cells in rows[2:]:  # The parser fills a short row with empty cells, so writing them makes no difference.
        while cells and not cells[-1]:
            cells.pop()
    return rows


def _fingerprints_with_tables(page: Page) -> dict[int, str]:
    """Return the fingerprint of each block that is or contains a table, by block number."""
    numbers = {block.number for table in page.blocks_of("block:table") for block in table.self_and_ancestors()}
    found: dict[int, str] = {}
    for number in sorted(numbers, reverse=True):  # In this order, children come before their parents.
        block = page.blocks[number]
        children = (found.get(child.number) or pin_of(page, child) for child in page.children(block))
        found[number] = digest("\n".join([block.type, " ".join(children), own_form(Match(page, block))]))
    return found
