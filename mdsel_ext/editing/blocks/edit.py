"""`edit`: one node replaced, deleted or added to."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mdsel_ext.editing.blocks.editor import Attempt, BlockEditor
from mdsel_ext.editing.blocks.tables import change_cell, change_rows, require_whole_table
from mdsel_ext.editing.editable import EditablePage, the_one_match, writable
from mdsel_ext.editing.outcome import Outcome
from mdsel_ext.editing.plan import Plan, Rewrite
from mdsel_ext.editing.preview import Preview
from mdsel_ext.editing.side_effects import Region, require_no_side_effects, written_lines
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
    name: str  # replace, before, after, append or delete
    lines: Sequence[str]

    @classmethod
    def one_of(cls, delete: bool, **texts: str | None) -> "Action":
        given = {name: text for name, text in {**texts, "delete": "" if delete else None}.items() if text is not None}
        if len(given) != 1:
            raise bad_argument("give exactly one of replace, before, after, append and delete.")
        ((name, text),) = given.items()
        if "\0" in text or text != text.encode("utf-8", "replace").decode():
            raise bad_argument("the text is not UTF-8 text.")
        lines = clean_text(text).split("\n")
        filled = [index for index, line in enumerate(lines) if line.strip()]
        return cls(name, lines[filled[0] : filled[-1] + 1] if filled else [])


def edit(
    given: PageSource, selector: str | Selector, action: Action, dry_run: bool, only_entries: bool = False
) -> Outcome:
    """With `only_entries` it takes no file of the project that is not among the source's pages."""
    source = writable(given)
    match = the_one_match(source, selector)
    editable, node = EditablePage(source, match.page), match.block
    if only_entries and source.entries().get(match.page.namespace) != editable.entry:
        raise MdselError("NOT_EDITABLE", f"{editable.entry.display_path} is none of the served pages.")
    warnings = [moved_notice(str(selector), match.selector)] if match.moved else []
    if action.name == "replace" and action.lines == Action.one_of(False, replace=match.page.markdown_of(node)).lines:
        return Outcome([], "", match.selector, pin_of(match.page, node), warnings=warnings)
    if not action.lines and action.name != "delete" and (action.name, node.type) != ("replace", "cell"):
        raise bad_argument("the text is empty. To take a node away, delete it.")

    attempt, region, data, page = _first_safe_attempt(source, editable, node, action)
    plan = Plan(editable.entry.site.root, [Rewrite(editable.file, data)])
    if not dry_run:
        plan.write()
    made = None if action.name == "delete" and node.type != "cell" else _made(page, node, action, attempt, region)
    warnings += [*_shifted_ids(match.page, page, region), *_new_warnings(match.page, page)]
    return Outcome(
        plan.files, plan.patch, made and page.selector_of(made), made and pin_of(page, made), warnings=warnings
    )


def _first_safe_attempt(
    source: FileSource, editable: EditablePage, node: Block, action: Action
) -> tuple[Attempt, Region, bytes, Page]:
    entry, spill = editable.entry, None
    for attempt in _attempts(editable, node, action):
        data = editable.file.spliced(attempt.splices)
        check_size(len(data), entry.display_path)
        page, _ = Preview(entry.site, source.reading, {entry.file: data}, {}).parser.parse(entry._replace(data=data))
        growth = sum(len(lines) - (stop - start) for start, stop, lines in attempt.splices)
        region = Region(attempt.start + 1, attempt.stop + 1, attempt.stop + 1 + growth)
        try:
            require_no_side_effects(editable.page, page, region, attempt.holder, entry.display_path)
            if attempt.holder.type == "block:table":
                cell = node if isinstance(node, Part) and node.type == "cell" else None
                added = region.new_stop - region.start
                require_whole_table(editable.page, page, attempt.holder, _rows_changed(node, action), added, cell)
            return attempt, region, data, page
        except MdselError as error:
            spill = error
    assert spill, "there is always a way to try"
    raise spill


def _attempts(editable: EditablePage, node: Block, action: Action) -> Iterator[Attempt]:
    if isinstance(node, Part) and node.type == "cell" and action.name in ("replace", "delete"):
        return iter([change_cell(editable, node, action.lines)])
    if node.type == ("block:table" if action.name == "append" else "row"):
        rows = _rows_changed(node, action)
        return iter([change_rows(editable, editable.page.blocks[node.number], rows.start, rows.stop, action.lines)])
    if isinstance(node, Part):
        raise MdselError(
            "NOT_EDITABLE",
            f"A {node.type} cannot take `{action.name}`. Edit what holds it.",
            suggestions=[editable.page.selector_of(node.parent or node)],
        )
    editor = BlockEditor(editable)
    if action.name == "delete":
        return editor.delete(node)
    ways = {"replace": editor.replace, "before": editor.before, "after": editor.after, "append": editor.append}
    return ways[action.name](node, action.lines)


def _rows_changed(node: Block, action: Action) -> range:
    start = node.last + 1 if action.name in ("after", "append") else node.first
    return range(start, start + 1 if action.name in ("replace", "delete") else start)


def _made(page: Page, node: Block, action: Action, attempt: Attempt, region: Region) -> Block:
    """The first node of the new text; or else what holds it, as for text that is only a definition."""
    if node.type == "document" and action.name == "replace":
        return page.blocks[0]
    if attempt.holder.type == "block:table":
        parts = [
            part
            for part in parts_of(page, "cell" if node.type == "cell" else "row").all
            if part.lines[0] == region.start
        ]
        return next(part for part in parts if node.type != "cell" or part.path == node.path)
    depth = _depth(attempt.holder) + 1
    if not (isinstance(node, SectionBody) and action.name == "replace"):
        for block in page.blocks[1:]:
            is_new = region.start <= written_lines(page, block)[0] < region.new_stop and block.type != "root"
            if is_new and _depth(block.parent or block) + 1 >= depth:
                return block
    holders = (block for block in page.blocks_of(attempt.holder.type) if block.lines[0] == attempt.holder.lines[0])
    return next(holders, page.blocks[0])


def _depth(block: Block) -> int:
    return sum(up.type.startswith("block") for up in block.lineage())


def _shifted_ids(old: Page, new: Page, region: Region) -> Iterator[str]:
    """A new heading can take the id of a later one with its title."""
    ids: dict[int, list[str | None]] = {}
    for block in new.blocks_of("heading"):
        ids.setdefault(block.lines[0], []).append(block.id)
    for block in old.blocks_of("heading"):
        now = ids.get(region.moved(block.lines[0]), [block.id])
        if block.id not in now and not region.start <= block.lines[0] < region.old_stop:
            yield f"{old.file}: the id {block.id}, outside the change, is now {now[0]}. Check the links to it."


def _new_warnings(old: Page, new: Page) -> list[str]:
    """Those of embeds that the change broke."""
    failed = {embed.selector for embed in old.source.embeds if embed.error}
    return [
        str(MdselError(**embed.error)) for embed in new.source.embeds if embed.error and embed.selector not in failed
    ]
