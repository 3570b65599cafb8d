"""Refusing an edit that would damage a file as GitHub shows it, although the file was read with Python-Markdown."""

import os
import re
from collections import Counter
from collections.abc import Iterable

from mdsel_ext.editing.blocks.action import Action
from mdsel_ext.editing.blocks.tables import require_whole_tables
from mdsel_ext.editing.verify.page_edit import PageEdit
from mdsel_ext.editing.verify.side_effects import require_no_side_effects
from mdsel_ext.errors import MdselError
from mdsel_ext.files import is_inside
from mdsel_ext.model.block import Block, Part
from mdsel_ext.model.page import Page
from mdsel_ext.model.source import Source
from mdsel_ext.notices.pages import GITHUB_ADVICE
from mdsel_ext.sources.files.options import ReadOptions
from mdsel_ext.sources.files.readings import has_own_syntax
from mdsel_ext.sources.protocol import Entry
from mdsel_ext.text.margins import LIST_MARKER, MARGIN_CHARS

# The other types of block come and go with blank lines, and with the blocks around them.
_COUNTED_TYPES = ("block:item", "block:code", "block:table")


def require_no_damage_on_github(
    edit: PageEdit, entry: Entry, reading: ReadOptions, node: Block | None = None, action: Action | None = None
) -> None:
    """Raise EDIT_SPILLS if a file may be meant for GitHub, and an edit would have a side effect there.

    `node` and `action` are given for the edit of one whole node, and not for a substitution.
    """
    advice = _advice_if_protected(edit, entry, reading)
    if advice is None:
        return
    there = PageEdit(_on_github(edit.old), _on_github(edit.new), edit.regions)
    enclosing = [block for block in there.old.blocks if _may_change(there, block)]
    try:
        # A substitution may pass blocks to another section, and the edit's own reading has judged that already.
        require_no_side_effects(there, enclosing, () if action else there.old.blocks[:1])
        require_whole_tables(there)
        if node and action and not isinstance(node, Part):
            _require_no_loss(there, node, action)
            _require_new_blocks(there, edit, node, action)
    except MdselError as error:
        cause = error.message.partition("because ")[2].partition(". ")[0]
        message = f"No file was changed, because the edit would damage the file as GitHub shows it: {cause}. {advice}"
        raise MdselError(error.code, message, file=entry.display_path, line=error.line) from None


def _advice_if_protected(edit: PageEdit, entry: Entry, reading: ReadOptions) -> str | None:
    """Return the advice for a refusal, or None if the file is not meant for GitHub before and after the edit."""
    if edit.old.differs_on_github is not None:
        return None if edit.new.differs_on_github is None else GITHUB_ADVICE
    # A site's page may be a symlink to a file such as the README.
    is_outside_docs = (
        entry.site.config_name and os.path.islink(entry.path) and not is_inside(entry.path, entry.site.docs_dir)
    )
    if is_outside_docs and reading.config is True and not (has_own_syntax(edit.old) or has_own_syntax(edit.new)):
        return f"This page is a symlink to {os.readlink(entry.path)}. Edit that file with --github, or pass --config."
    return None


def _on_github(page: Page) -> Page:
    return page.provenance.on_github() if page.provenance.on_github else _parsed(page.source)


def _parsed(source: Source) -> Page:
    from mdsel_ext.parsing.github.parser import parse

    return parse(source, "cjk")


def _may_change(edit: PageEdit, block: Block) -> bool:
    """Return whether an edit's lines are in a block, or follow a container that may rightly gain them."""
    first, last = block.lines
    if block.margin or block.type in ("block:list", "block:table"):
        lines, following = edit.old.source.lines, block.last + 1
        while following < len(lines) and not lines[following].strip(MARGIN_CHARS):
            following += 1
        last += following - block.last
    return edit.regions.overlaps_old(first, last)


def _require_no_loss(there: PageEdit, node: Block, action: Action) -> None:
    """Refuse to remove blocks that are among a node's lines, if GitHub ends that node before them."""
    first, last = node.lines
    twin = next((block for block in there.old.blocks_of(node.type) if block.lines[0] == first), None)
    # Python-Markdown rightly takes a whole HTML element for one block.
    if twin and action.name in ("replace", "delete") and node.type != "block:html":
        kept = {block.type for block in there.regions.new_blocks(there.new)} | {"block:footnote"}
        for block in there.old.blocks[twin.stop :]:
            if twin.lines[1] < block.lines[0] <= last and block.type not in kept:
                raise there.refusal(f"{block.path} is not part of {node.path} there, and would be lost", "", block)


def _require_new_blocks(there: PageEdit, edit: PageEdit, node: Block, action: Action) -> None:
    """Refuse if the margin that was given to the new text changes which blocks GitHub finds in it."""
    if not action.lines or node.type == "block:table":
        return
    meant = _counts(_parsed(Source.of_text("", "", "", "\n".join(action.lines))).blocks)
    gets_marker = node.type == ("block:list" if action.name == "append" else "block:item")
    meant["block:item"] += gets_marker and not re.match(LIST_MARKER, action.lines[0])
    found, ours = (_counts(one.regions.new_blocks(one.new)) for one in (there, edit))
    if meant - found or found["block:code"] > max(meant["block:code"], ours["block:code"]):
        raise there.refusal("the new text would get an indentation that changes its meaning there", "")


def _counts(blocks: Iterable[Block]) -> Counter[str]:
    return Counter(block.type for block in blocks if block.type in _COUNTED_TYPES)
