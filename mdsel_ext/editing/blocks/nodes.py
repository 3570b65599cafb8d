"""Replacing, deleting or adding to one node: try each way to change its lines, and keep the first safe one.

Each way is an `Attempt`, such as the new text with or without blank lines around it. An attempt is safe if the rest of
the page still parses as it did.
"""

import re
from collections.abc import Iterable, Sequence
from itertools import islice, takewhile

from mdsel_ext.dialects.choice import dialect_of
from mdsel_ext.editing.blocks.action import Action, without_outer_blanks
from mdsel_ext.editing.blocks.code import lost_code_warnings, require_no_misread_fence
from mdsel_ext.editing.blocks.editor import Attempt, BlockEditor
from mdsel_ext.editing.blocks.on_github import require_no_damage_on_github
from mdsel_ext.editing.blocks.tables import append_rows, change_cell, change_rows, leading_rows, require_intact_table
from mdsel_ext.editing.blocks.truncation import check_for_excerpt
from mdsel_ext.editing.change import PendingChange
from mdsel_ext.editing.editable import EditablePage
from mdsel_ext.editing.margins import are_items_of
from mdsel_ext.editing.verify.page_edit import PageEdit, VerifiedEdit
from mdsel_ext.editing.verify.placement import require_kept_blocks, require_same_container
from mdsel_ext.editing.verify.regions import Region, Regions
from mdsel_ext.editing.verify.side_effects import require_no_side_effects
from mdsel_ext.errors import MdselError, bad_argument
from mdsel_ext.model.block import Block, Part, SectionBody
from mdsel_ext.model.page import Page
from mdsel_ext.parts.index import parts_of
from mdsel_ext.selectors.pins import pin_of


def edit_node(change: PendingChange, editable: EditablePage, node: Block, action: Action) -> list[VerifiedEdit]:
    """Add the edit of a node to a change. Return it, or nothing if the node already has the new text."""
    old = editable.page
    if action.name == "replace" and action.lines == without_outer_blanks(old.markdown_of(node)):
        change.new_node = old.selector_of(node), pin_of(old, node)
        return []
    may_be_empty = action.name == "delete" or (action.name == "replace" and node.type == "cell")
    if not action.lines and not may_be_empty:
        raise bad_argument("The new text is empty. Pass some Markdown or, to remove the node, use the option `delete`.")
    require_no_misread_fence(old, node)
    if action.name == "replace":
        change.warnings += check_for_excerpt(old, node, "\n".join(action.lines), action.served)
    verified, enclosing = _first_safe_attempt(change, editable, node, action)
    edit = verified.edit
    if action.name != "delete" or node.type == "cell":
        result = _new_node(edit.new, node, action, enclosing, edit.regions)
        change.new_node = edit.new.selector_of(result), pin_of(edit.new, result)
    if action.name != "delete":
        change.warnings += lost_code_warnings(edit, replaced=node if action.name == "replace" else None)
    elif node.type == "block:item":
        change.warnings += _new_start_warnings(old, node)
    return [verified]


def _new_start_warnings(page: Page, item: Block) -> list[str]:
    """Return a warning if the deletion of a list's first item makes readers see another number at its start."""
    items = list(islice(page.children(item.parent or item), 2))
    numbers = [re.match(r"\s*(\d*)", page.lines_of(other)[0]) for other in items]
    old, new, *_ = (*(found[1] for found in numbers if found), "")
    if item is items[0] and new and new != old and dialect_of(page).starts_lists_as_written:
        return [
            f"{page.provenance.file_path}:{item.lines[0]}: The list now starts at {new}. Renumber it if you want {old}."
        ]
    return []


def _first_safe_attempt(
    change: PendingChange, editable: EditablePage, node: Block, action: Action
) -> tuple[VerifiedEdit, Block]:
    """Add the first attempt that has no side effect to the change, or raise the error of the last one.

    Return the edit, and the old node that encloses it.
    """
    refusals, on_github = [], []
    for splices, start, stop, enclosing, kept in _attempts(editable, node, action):
        change.set_splices(editable.file, splices)
        region = Region(start + 1, stop + 1, stop + 1 + sum(splice.growth for splice in splices))
        edit = PageEdit(editable.page, change.after().read_page(editable.entry), Regions([region]))
        try:
            numbering = require_no_side_effects(edit, [enclosing])
            require_same_container(edit, [enclosing, node] if action.name == "append" else [enclosing])
            if kept:
                require_kept_blocks(edit, kept)
            if enclosing.type == "block:table":
                added = len(edit.regions.new[0]) if node.type == "cell" else len([*takewhile(str.strip, action.lines)])
                replaced = _rows_changed(enclosing if action.name == "append" else node, action)
                require_intact_table(edit.old, edit.new, enclosing, replaced, added, node)
        except MdselError as error:
            refusals.append(error)
            continue
        try:
            require_no_damage_on_github(edit, editable.entry, change.source.reading, node, action)
            return VerifiedEdit(editable.entry, edit, numbering), enclosing
        except MdselError as error:
            on_github.append(error)
    raise (on_github or refusals)[-1]


def _appended(editable: EditablePage, node: Block, lines: Sequence[str]) -> Iterable[Attempt]:
    """Return the attempts to append text. Items or rows at its start join the list or the table that ends the node."""
    page, editor = editable.page, BlockEditor(editable)
    last = _last_block(page, page.blocks[node.number])
    if last and last.type == "block:table" and (rows := leading_rows(page, last, lines)):
        return [append_rows(editable, last, rows, lines[len(rows) :])]
    joins_list = last and last.type == "block:list" and are_items_of(page, last, lines)
    return editor.append(last if last and joins_list else node, lines)


def _last_block(page: Page, node: Block) -> Block | None:
    """Return the block after which text is appended to a node, or None if the node has no block."""
    children = [child for child in page.children(node) if child.placed and child.type != "block:footnote"]
    if node.type == "document":  # Text at the end of the page belongs to its last section.
        sections = [block for block in page.blocks if block.is_section and not block.margins()]
        return _last_block(page, sections[-1] if sections else children[-1]) if children else None
    return next((child for child in reversed(children) if not (node.is_section and child.is_section)), None)


def _attempts(editable: EditablePage, node: Block, action: Action) -> Iterable[Attempt]:
    """Return the ways to apply the action to the node, in the order in which to try them. There is at least one."""
    if isinstance(node, Part) and node.type == "cell" and action.name in ("replace", "delete"):
        return [change_cell(editable, node, action.lines)]
    changes_rows = node.type == "block:table" if action.name == "append" else node.type == "row"
    if changes_rows:
        table = editable.page.blocks[node.number]  # A row has the number of its table.
        return [change_rows(editable, table, _rows_changed(node, action), action.lines)]
    if isinstance(node, Part):
        message = f"The option `{action.name}` does not work on this {node.type}. Use the options `old` and `new`, or "
        message += "replace the node that contains it."
        raise MdselError("NOT_EDITABLE", message, suggestions=[editable.page.selector_of(node.parent or node)])
    editor = BlockEditor(editable)
    if action.name == "delete":
        return editor.delete(node)
    if action.name == "append":
        return _appended(editable, node, action.lines)
    if node.first > node.last:  # A node without lines, such as an empty section body, can only be appended to.
        return editor.append(node, action.lines)
    methods = {"replace": editor.replace, "before": editor.before, "after": editor.after}
    return methods[action.name](node, action.lines)


def _rows_changed(node: Block, action: Action) -> range:
    """Return the source lines of a table that the action replaces. For an insertion, the range is empty."""
    start = node.last + 1 if action.name in ("after", "append") else node.first
    return range(start, start + 1 if action.name in ("replace", "delete") else start)


def _new_node(page: Page, node: Block, action: Action, enclosing: Block, regions: Regions) -> Block:
    """Return the node of the edited page that the outcome reports. `node` and `enclosing` are from the old page.

    This is the first node of the new text. If the text makes no node, as when it is only a definition, or if it
    replaces a section's body, this is the enclosing node.
    """
    if node.type == "document" and action.name == "replace":
        return page.blocks[0]
    if enclosing.type == "block:table":
        start = regions.new[0].start
        if node.type == "cell":
            cells = parts_of(page, "cell").all
            return next(cell for cell in cells if cell.lines[0] == start and cell.path == node.path)
        return next(row for row in parts_of(page, "row").all if row.lines[0] == start)
    if not (isinstance(node, SectionBody) and action.name == "replace"):
        for block in regions.new_blocks(page):
            # The containers of the enclosing node may start on the same line, and are not new.
            if _depth(block.parent or block) >= _depth(enclosing):
                return block
    same_start = (block for block in page.blocks_of(enclosing.type) if block.lines[0] == enclosing.lines[0])
    return next(same_start, page.blocks[0])


def _depth(block: Block) -> int:
    """Return how deeply a block is nested in other blocks, counting itself but no sections."""
    return sum(node.type.startswith("block") for node in block.self_and_ancestors())
