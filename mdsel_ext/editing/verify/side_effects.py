"""Refusing an edit that has a side effect: one that would alter how the rest of its page parses.

For example, an unclosed code fence in the new text would turn the paragraphs after it into code.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from itertools import zip_longest
from typing import NamedTuple

from mdsel_ext.editing.verify.links import link_uses
from mdsel_ext.editing.verify.pages import Numbering
from mdsel_ext.editing.verify.regions import Regions, file_lines
from mdsel_ext.editing.verify.sites import side_effect
from mdsel_ext.errors import MdselError
from mdsel_ext.model.block import Block
from mdsel_ext.model.page import Page
from mdsel_ext.selectors.lookup import is_embedded
from mdsel_ext.text.margins import strip_margins
from mdsel_ext.text.words import one_line

EDIT_ADVICE = (
    "Look for an unclosed code fence or HTML tag, wrong indentation, a new heading that would take in later blocks, "
    "or two lists that would merge. If you intend the effect, replace a node that contains both places, such as "
    "their section."
)


class PageEdit(NamedTuple):
    """A page before and after an edit of some regions of its file."""

    old: Page
    new: Page
    regions: Regions

    def refusal(self, reason: str, advice: str, block: Block | None = None) -> MdselError:
        """Return the error for damage to the page, or to one of its old blocks."""
        return side_effect(reason, advice, self.old.provenance.file_path, block.lines[0] if block else None)


def require_no_side_effects(
    edit: PageEdit, enclosing: Iterable[Block], advice: str = EDIT_ADVICE, selected: Collection[Block] = ()
) -> Numbering:
    """Raise EDIT_SPILLS unless each node that starts outside the regions keeps its type, lines, text and ancestors.

    The old nodes in `enclosing` contain a change. They, their ancestors and all sections may grow or shrink, so their
    last line and their text are not compared. What is inside the `selected` nodes may pass to another section.
    """
    old, new, regions = edit
    if old.source.header != new.source.header:
        raise edit.refusal("the text at the top of the page would be read as front matter", "Put other text before it.")
    around_change = {node for block in enclosing for node in block.self_and_ancestors()}
    counterparts: dict[Block, Block] = {}  # The blocks that have been paired, in both directions.

    def is_unchanged(before: Block, after: Block) -> bool:
        """Return whether the old block `before` has become the new block `after` without a side effect."""
        (first, last), (new_first, new_last) = file_lines(old, before), file_lines(new, after)
        if (before.type, regions.shifted(first)) != (after.type, new_first):
            return False
        if before not in around_change and not before.is_section:
            is_same_text = _comparable_text(old, before) == _comparable_text(new, after)
            if regions.shifted(last) != new_last or not is_same_text:
                return False
        with_sections = not any(node in selected for node in before.self_and_ancestors())
        lineages = _lineage(before, with_sections), _lineage(after, with_sections)
        return all(pair_up(*pair) for pair in zip_longest(*lineages))

    def pair_up(before: Block | None, after: Block | None) -> bool:
        """Pair an old block with a new one. Return False if their types or titles differ, or either has another pair.

        This detects two lists that merge, and a new heading that takes over the blocks after the change.
        """
        if before is None or after is None or before.type != after.type:
            return False
        if before.title != after.title and not (before in around_change and regions.starts_in_old(old, before)):
            return False
        return counterparts.setdefault(before, after) is after and counterparts.setdefault(after, before) is before

    old_blocks = (block for block in _comparable_blocks(old) if not regions.starts_in_old(old, block))
    new_blocks = (block for block in _comparable_blocks(new) if not regions.starts_in_new(new, block))
    numbering = {0: 0}
    for before, after in zip_longest(old_blocks, new_blocks):
        if before is None or after is None or not is_unchanged(before, after):
            raise edit.refusal(f"{(before or after).path}, outside the change, would parse differently", advice, before)
        numbering[before.number] = after.number
    _require_same_definitions(edit, numbering)
    return numbering


def _require_same_definitions(edit: PageEdit, numbering: Numbering) -> None:
    """Raise EDIT_SPILLS if new text redefines a label, and so changes the URL of a link in a block outside it."""
    old, new, regions = edit
    lines = (new.source.origins[definition.first] for definition in new.definitions if definition.kind == "link")
    if not any(regions.overlaps_new(line, line) for line in lines):
        return
    kept = {(link.block, link.url) for link in link_uses(new)}
    for link in link_uses(old):
        block = old.blocks[link.block]
        is_edited = regions.overlaps_old(link.line, link.line) or regions.overlaps_old(*file_lines(old, block))
        if link.block in numbering and not is_edited and (numbering[link.block], link.url) not in kept:
            reason = f"a link in {block.path}, outside the change, would no longer lead to {link.url}"
            raise edit.refusal(reason, "The new text defines its label again. Use another label.", block)


def require_same_container(edit: PageEdit, enclosing: Block) -> None:
    """Raise EDIT_SPILLS if the new text of an edit's one region would leave its container, or join the one before."""
    old, new, regions = edit
    start = regions.old[0].start
    expected = _container(old, enclosing, start)
    for block in regions.new_blocks(new):
        # A footnote belongs to no container.
        if block.placed and block.footnote_start() is None and _container(new, block, start) != expected:
            reason = f"the new text would become {block.path} instead of staying directly in {enclosing.path}"
            raise edit.refusal(reason, "Check its indentation, and any list marker or > at the start of its lines.")


def require_kept_blocks(edit: PageEdit, kept: Block) -> None:
    """Raise EDIT_SPILLS unless an old block that starts in a region, and all inside it, keep their type and text.

    Such a block has only gained or lost its container's marker.
    """
    old, new, regions = edit
    last_line = regions.shifted(max(file_lines(old, kept)[1] + 1, regions.old[-1].stop)) - 1
    near = (block for block in new.blocks[1:] if regions.new[0].start <= file_lines(new, block)[0] <= last_line)
    found = Counter(_content(new, block) for block in near)
    if Counter(_content(old, block) for block in (kept, *old.descendants(kept))) - found:
        raise edit.refusal(f"{kept.path}, outside the change, would parse differently", EDIT_ADVICE, kept)


def _content(page: Page, block: Block) -> tuple[str, str]:
    """Return a block's type and own text. In a list without blank lines, an item has its paragraph's text itself."""
    is_prose = block.type in ("block:paragraph", "block:item")
    text = one_line(page.own_text(block))
    return "prose" if is_prose and text else block.type, text


def _container(page: Page, block: Block, start: int) -> tuple[str, int] | None:
    """Return the type and first line of the innermost block, at or above this one, that starts before line `start`.

    Sections do not count, so the result is None for a block that is directly in a section.
    """
    for node in block.self_and_ancestors():
        if node.type.startswith("block") and (line := file_lines(page, node)[0]) < start:
            return node.type, line
    return None


def _comparable_blocks(page: Page) -> Iterator[Block]:
    """Yield a page's blocks, except implicit and embedded ones. A page may embed the very text that is changed."""
    blocks = (block for block in page.blocks[1:] if block.placed)
    return (block for block in blocks if not (_is_implicit(page, block) or is_embedded(page, block)))


def _comparable_text(page: Page, block: Block) -> str:
    """Return the text by which to compare a block, or "" if its text may rightly follow the change.

    That is so for a block with an embed, and for `block:other`, which may be a table of contents.
    """
    first, last = block.lines
    if block.type == "block:other" or any(first <= embed.line <= last for embed in page.source.embeds):
        return ""
    return page.text_of(block) if block.type == "block:code" else one_line(page.text_of(block))


def _is_implicit(page: Page, block: Block) -> bool:
    """Return whether a block only wraps its content, and so appears and disappears with it.

    These are the root (all that precedes the first heading), a list and a quote. So is the paragraph that the parser
    puts around the first text of an item or a description when the list has blank lines.
    """
    parent = block.parent
    if block.type != "block:paragraph" or parent is None:
        return block.type in ("root", "block:list", "block:blockquote")
    if parent.type == "block:definition":
        line = strip_margins(page.source.lines[block.first], block.first, parent.margins(), page.tab)
        return line.lstrip().startswith(":")
    return parent.type == "block:item" and block.first == parent.first


def _lineage(block: Block, with_sections: bool) -> Iterator[Block]:
    """Yield the block and its ancestors, except the root, which an edit may add or remove."""
    nodes = (node for node in block.self_and_ancestors() if node.type != "root")
    return (node for node in nodes if with_sections or node is block or not node.is_section)
