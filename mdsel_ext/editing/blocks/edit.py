"""The steps of an edit: find the node, try each way to change its lines, and write the first safe one."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from mdsel_ext.editing.blocks.editor import Attempt, BlockEditor
from mdsel_ext.editing.blocks.tables import change_cell, change_rows, require_intact_table
from mdsel_ext.editing.editable import EditablePage, single_match, writable
from mdsel_ext.editing.outcome import Outcome
from mdsel_ext.editing.plan import Plan, Rewrite
from mdsel_ext.editing.preview import Preview
from mdsel_ext.editing.side_effects import Region, require_no_side_effects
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
            raise bad_argument("An edit needs exactly one of replace, before, after, append and delete.")
        ((name, text),) = chosen.items()
        if "\0" in text or text != text.encode("utf-8", "replace").decode():
            raise bad_argument("The new text is not valid UTF-8, or contains a NUL character.")
        lines = clean_text(text).split("\n")
        filled = [index for index, line in enumerate(lines) if line.strip()]
        return cls(name, lines[filled[0] : filled[-1] + 1] if filled else [])


def edit(
    pages: PageSource, selector: str | Selector, action: Action, dry_run: bool, only_entries: bool = False
) -> Outcome:
    """Apply the action to the one node that the selector matches.

    A selector can also name another file of the project. `only_entries` refuses files that are not in `pages`.
    """
    source = writable(pages)
    match = single_match(source, selector)
    editable, old, node = EditablePage(source, match.page), match.page, match.block
    if only_entries and source.entries().get(old.namespace) != editable.entry:
        raise MdselError("NOT_EDITABLE", f"{editable.entry.display_path} is not a served page, so it is read-only.")
    warnings = [moved_notice(str(selector), match.selector)] if match.moved else []
    if action.name == "replace" and action.lines == Action.one_of(False, replace=old.markdown_of(node)).lines:
        return Outcome([], "", match.selector, pin_of(old, node), warnings=warnings)
    if not action.lines and action.name != "delete" and (action.name, node.type) != ("replace", "cell"):
        raise bad_argument("The new text is empty. To remove a node, use `delete`.")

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
        page, _ = Preview(entry.site, source.reading, {entry.file: data}, {}).parser.parse(entry._replace(data=data))
        growth = sum(len(splice.lines) - (splice.stop - splice.start) for splice in splices)
        region = Region(start + 1, stop + 1, stop + 1 + growth)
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
    if node.type == ("block:table" if action.name == "append" else "row"):
        return [change_rows(editable, editable.page.blocks[node.number], _rows_changed(node, action), action.lines)]
    if isinstance(node, Part):
        message = f"`{action.name}` does not work on this {node.type}. Edit the node that contains it."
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
        is_cell = node.type == "cell"
        parts = (part for part in parts_of(page, "cell" if is_cell else "row").all if part.lines[0] == region.start)
        return next(part for part in parts if not is_cell or part.path == node.path)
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
        ids = ids_by_line.get(region.shifted(block.lines[0]), [block.id])
        if block.id not in ids and not region.start <= block.lines[0] < region.old_stop:
            yield f"{old.file}: the id {block.id} of another heading is now {ids[0]}. Check the links to that heading."


def _newly_broken_embeds(old: Page, new: Page) -> list[str]:
    """Return a warning for each embed that fails in the new page, but did not in the old one."""
    failed = {embed.selector for embed in old.source.embeds if embed.error}
    errors = (embed.error for embed in new.source.embeds if embed.selector not in failed)
    return [str(MdselError(**error)) for error in errors if error]
