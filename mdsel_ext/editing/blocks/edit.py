"""The steps of an edit: find the node, try each way to change its lines, and write the first safe one.

Each way is an `Attempt`, such as the new text with or without blank lines around it. An attempt is safe if the rest of
the page still parses as it did.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from mdsel_ext.editing.blocks.editor import Attempt, BlockEditor
from mdsel_ext.editing.blocks.tables import change_cell, change_rows, require_intact_table
from mdsel_ext.editing.editable import EditablePage, single_match, writable
from mdsel_ext.editing.outcome import Outcome
from mdsel_ext.editing.plan import Plan, Rewrite
from mdsel_ext.editing.preview import Preview
from mdsel_ext.editing.verify.side_effects import Region, require_no_side_effects
from mdsel_ext.errors import MdselError, bad_argument
from mdsel_ext.files import check_size, clean_text
from mdsel_ext.model.block import Block, Part, SectionBody
from mdsel_ext.model.page import Page
from mdsel_ext.parts.index import parts_of
from mdsel_ext.selectors.lookup import moved_notice
from mdsel_ext.selectors.pins import pin_of
from mdsel_ext.selectors.syntax import Selector
from mdsel_ext.sources.files.source import FileSource
from mdsel_ext.sources.protocol import PageSource


class Action(NamedTuple):
    """What an edit does, and with which text."""

    name: str  # One of replace, before, after, append and delete.
    lines: Sequence[str]  # The new text, without leading or trailing blank lines.

    @classmethod
    def one_of(cls, delete: bool, **texts: str | None) -> "Action":
        """Return the action that the arguments ask for. Raise BadArgument unless exactly one of them is set."""
        chosen = {name: text for name, text in {**texts, "delete": "" if delete else None}.items() if text is not None}
        if len(chosen) != 1:
            raise bad_argument(
                f"An edit needs exactly one action, but got {' and '.join(chosen) or 'none'}. Pass only one of the "
                "options `replace`, `before`, `after`, `append` and `delete`. On the command line, write for example "
                "--replace TEXT."
            )
        ((name, text),) = chosen.items()
        if "\0" in text:
            raise bad_argument("The new text contains a NUL character. Remove it.")
        if text != text.encode("utf-8", "replace").decode():
            raise bad_argument("The new text is not valid UTF-8. Convert it to UTF-8.")
        lines = clean_text(text).split("\n")
        non_blank = [index for index, line in enumerate(lines) if line.strip()]
        return cls(name, lines[non_blank[0] : non_blank[-1] + 1] if non_blank else [])


def edit(
    pages: PageSource, selector: str | Selector, action: Action, dry_run: bool, only_served_pages: bool = False
) -> Outcome:
    """Apply the action to the one node that the selector matches.

    A selector can name a file of the project that is not one of `pages`. The MCP server sets `only_served_pages` to
    refuse such a file.
    """
    source = writable(pages)
    match = single_match(source, selector)
    editable, old, node = EditablePage(source, match.page), match.page, match.block
    if only_served_pages and source.entries().get(old.namespace) != editable.entry:
        message = f"The server edits only the pages that it serves, and {editable.entry.display_path} is not one. "
        message += "Edit the file directly, or restart the server with that file among its paths."
        raise MdselError("NOT_EDITABLE", message)
    warnings = [moved_notice(str(selector), match.selector)] if match.moved else []
    if action.name == "replace" and action.lines == Action.one_of(False, replace=old.markdown_of(node)).lines:
        return Outcome([], "", match.selector, pin_of(old, node), warnings=warnings)  # The text is the same.
    may_be_empty = action.name == "delete" or (action.name == "replace" and node.type == "cell")
    if not action.lines and not may_be_empty:
        raise bad_argument("The new text is empty. Pass some Markdown or, to remove the node, use the option `delete`.")

    enclosing, region, data, new = _first_safe_attempt(source, editable, node, action)
    plan = Plan(editable.entry.site.root, [Rewrite(editable.file, data)])
    if not dry_run:
        plan.write()
    warnings += [*_shifted_ids(old, new, region), *_newly_broken_embeds(old, new)]
    if action.name == "delete" and node.type != "cell":
        return Outcome(plan.files, plan.patch, warnings=warnings)
    result = _new_node(new, node, action, enclosing, region)
    return Outcome(plan.files, plan.patch, new.selector_of(result), pin_of(new, result), warnings=warnings)


def _first_safe_attempt(
    source: FileSource, editable: EditablePage, node: Block, action: Action
) -> tuple[Block, Region, bytes, Page]:
    """Find the first attempt that has no side effect, or raise the error of the last one.

    Return the node that encloses the change, the changed region, the file's new content and the new page.
    """
    entry, refusals = editable.entry, []
    for splices, start, stop, enclosing in _attempts(editable, node, action):
        data = editable.file.spliced(splices)
        check_size(len(data), entry.display_path)
        preview = Preview(entry.site, source.reading, texts={entry.file: data}, moves={})
        page, _ = preview.parser.parse(entry._replace(data=data))
        growth = sum(len(splice.lines) - (splice.stop - splice.start) for splice in splices)
        region = Region(start + 1, stop + 1, stop + 1 + growth)  # A region counts lines from 1.
        try:
            require_no_side_effects(editable.page, page, region, enclosing, entry.display_path)
            if enclosing.type == "block:table":
                added = region.new_stop - region.start
                require_intact_table(editable.page, page, enclosing, _rows_changed(node, action), added, node)
            return enclosing, region, data, page
        except MdselError as error:
            refusals.append(error)
    raise refusals[-1]


def _attempts(editable: EditablePage, node: Block, action: Action) -> Iterable[Attempt]:
    """Return the ways to apply the action to the node, in the order in which to try them. There is at least one."""
    if isinstance(node, Part) and node.type == "cell" and action.name in ("replace", "delete"):
        return [change_cell(editable, node, action.lines)]
    changes_rows = node.type == "block:table" if action.name == "append" else node.type == "row"
    if changes_rows:
        table = editable.page.blocks[node.number]  # A row has the number of its table.
        return [change_rows(editable, table, _rows_changed(node, action), action.lines)]
    if isinstance(node, Part):
        message = f"The option `{action.name}` does not work on this {node.type}. Replace the node that contains it."
        raise MdselError("NOT_EDITABLE", message, suggestions=[editable.page.selector_of(node.parent or node)])
    editor = BlockEditor(editable)
    if action.name == "delete":
        return editor.delete(node)
    if node.first > node.last:  # A node without lines, such as an empty section body, can only be appended to.
        return editor.append(node, action.lines)
    methods = {"replace": editor.replace, "before": editor.before, "after": editor.after, "append": editor.append}
    return methods[action.name](node, action.lines)


def _rows_changed(node: Block, action: Action) -> range:
    """Return the source lines of a table that the action replaces. For an insertion, the range is empty."""
    start = node.last + 1 if action.name in ("after", "append") else node.first
    return range(start, start + 1 if action.name in ("replace", "delete") else start)


def _new_node(page: Page, node: Block, action: Action, enclosing: Block, region: Region) -> Block:
    """Return the node of the edited page that the outcome reports. `node` and `enclosing` are from the old page.

    This is the first node of the new text. If the text makes no node, as when it is only a definition, or if it
    replaces a section's body, this is the enclosing node.
    """
    if node.type == "document" and action.name == "replace":
        return page.blocks[0]
    if enclosing.type == "block:table":
        if node.type == "cell":
            cells = parts_of(page, "cell").all
            return next(cell for cell in cells if cell.lines[0] == region.start and cell.path == node.path)
        return next(row for row in parts_of(page, "row").all if row.lines[0] == region.start)
    if not (isinstance(node, SectionBody) and action.name == "replace"):
        for block in region.new_blocks(page):
            # The containers of the enclosing node may start on the same line, and are not new.
            if _depth(block.parent or block) >= _depth(enclosing):
                return block
    same_start = (block for block in page.blocks_of(enclosing.type) if block.lines[0] == enclosing.lines[0])
    return next(same_start, page.blocks[0])


def _depth(block: Block) -> int:
    """Return how deeply a block is nested in other blocks, counting itself but no sections."""
    return sum(node.type.startswith("block") for node in block.self_and_ancestors())


def _shifted_ids(old: Page, new: Page, region: Region) -> Iterator[str]:
    """Yield a warning for each heading outside the region whose id changes.

    For example, a new heading "Usage" turns the id of a later one from `usage` into `usage_1`.
    """
    ids_by_line: dict[int, list[str | None]] = {}
    for block in new.blocks_of("heading"):
        ids_by_line.setdefault(block.lines[0], []).append(block.id)
    for block in old.blocks_of("heading"):
        line = block.lines[0]
        new_ids = ids_by_line.get(region.shifted(line), [block.id])
        if block.id not in new_ids and not region.start <= line < region.old_stop:
            change = f"the id {block.id} of another heading is now {new_ids[0]}"
            yield f"{old.file}: {change}. Check the links to that heading."


def _newly_broken_embeds(old: Page, new: Page) -> list[str]:
    """Return a warning for each embed that fails in the new page, but did not in the old one."""
    already_broken = {embed.selector for embed in old.source.embeds if embed.error}
    errors = (embed.error for embed in new.source.embeds if embed.selector not in already_broken)
    return [str(MdselError(**error)) for error in errors if error]
