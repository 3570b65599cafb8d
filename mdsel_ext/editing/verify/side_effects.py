"""Refusing an edit that has a side effect: one that would alter how the rest of its page parses.

For example, an unclosed code fence in the new text would turn the paragraphs after it into code.
"""

from collections.abc import Collection, Iterable, Iterator
from itertools import zip_longest

from mdsel_ext.dialects.choice import dialect_of
from mdsel_ext.dialects.interface import PAGE_END
from mdsel_ext.editing.definitions import DEFINITION_START, key_of
from mdsel_ext.editing.verify.page_edit import PageEdit
from mdsel_ext.editing.verify.pages import Numbering
from mdsel_ext.editing.verify.regions import file_lines
from mdsel_ext.errors import MdselError
from mdsel_ext.model.block import Block
from mdsel_ext.model.page import Page
from mdsel_ext.parsing.fences import unparsed_fences
from mdsel_ext.selectors.lookup import is_embedded
from mdsel_ext.text.margins import MARGIN_CHARS, strip_margins
from mdsel_ext.text.words import one_line

EDIT_ADVICE = (
    "Look for an unclosed code fence or HTML tag, wrong indentation, a new heading that would take in later blocks, "
    "or two lists that would merge. If you intend the effect, use the option `replace` on a node that contains both "
    "places."
)


def require_no_side_effects(edit: PageEdit, enclosing: Iterable[Block], selected: Collection[Block] = ()) -> Numbering:
    """Raise EDIT_SPILLS unless each node that starts outside the regions keeps its type, lines, text and ancestors.

    The old nodes in `enclosing` contain a change. They, their ancestors and all sections may grow or shrink, so their
    last line and their text are not compared. What is inside the `selected` nodes may pass to another section.
    """
    old, new, regions = edit
    if old.source.header != new.source.header:
        raise edit.refusal("the text at the top of the page would be read as front matter", "Put other text before it.")
    _require_unused_labels(edit)
    around_change = {node for block in enclosing for node in block.self_and_ancestors()}
    counterparts: dict[Block, Block] = {}  # The blocks that have been paired, in both directions.
    old_elements, new_elements = (dialect_of(page).open_elements(page) for page in (old, new))

    def is_unchanged(before: Block, after: Block) -> bool:
        """Return whether the old block `before` has become the new block `after` without a side effect."""
        (first, last), (new_first, new_last) = file_lines(old, before), file_lines(new, after)
        if (before.type, regions.shifted(first)) != (after.type, new_first):
            return False
        if before not in around_change and not before.is_section:
            is_same_text = _comparable_text(old, before) == _comparable_text(new, after)
            if regions.shifted(last) != new_last or not is_same_text:
                return False
        if old_elements.get(before.number) != new_elements.get(after.number):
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

    respaced = _respaced_paragraphs(edit)
    old_blocks = (block for block in _comparable_blocks(old, respaced) if not regions.starts_in_old(old, block))
    new_blocks = (block for block in _comparable_blocks(new, respaced) if not regions.starts_in_new(new, block))
    numbering = {0: 0}
    for before, after in zip_longest(old_blocks, new_blocks):
        if before is None or after is None or not is_unchanged(before, after):
            raise _difference(edit, before, after)
        numbering[before.number] = after.number
    if len(unclosed := new_elements.get(PAGE_END, ())) > len(old_elements.get(PAGE_END, ())):
        raise edit.refusal(f"the element <{unclosed[-1]}> would never be closed", "Keep or add its closing tag.")
    return numbering


def _difference(edit: PageEdit, before: Block | None, after: Block | None) -> MdselError:
    """Return the error for the first two blocks that do not match, with the likeliest cause."""
    old, new, regions = edit
    failing = [index for index in unparsed_fences(new) if regions.has_new(new.line_number(index))]
    advice = EDIT_ADVICE
    if failing:
        advice = f"The new line {new.source.lines[failing[0]].strip()[:80]} does not parse as a code fence. Correct it."
    elif {key_of(item) for item in old.definitions} != {key_of(item) for item in new.definitions}:
        advice = "Check whether it uses a link, footnote or abbreviation definition that the edit adds or removes."
    if before is None:
        return edit.refusal(f"text outside the change would become {after and after.path}", advice)
    return edit.refusal(f"{before.path}, outside the change, would parse differently", advice, before)


def _require_unused_labels(edit: PageEdit) -> None:
    """Raise EDIT_SPILLS if new text gives a label another definition. The parser would silently use only one."""
    old, new, regions = edit
    elsewhere = {
        key_of(definition): definition
        for definition in old.definitions
        if not regions.has_old(old.line_number(definition.first))
    }
    known = {line.strip(MARGIN_CHARS) for line in old.source.lines} if elsewhere else set()
    for index, line in enumerate(new.source.lines if elsewhere else ()):
        start = DEFINITION_START.match(line) if "]" in line and index not in new.line_blocks else None
        is_new = start and line.strip(MARGIN_CHARS) not in known
        if start and is_new and (other := elsewhere.get(start[1] + one_line(start[2]).lower())):
            number = old.line_number(other.first)
            where = f"on line {number}" if number else "in an appended snippet"
            raise edit.refusal(f"the label [{start[2]}] is already defined {where}", "Use another label.")


def _respaced_paragraphs(edit: PageEdit) -> set[Block]:
    """Return the paragraphs of either page that are an item's own text in the other, as its list has no blank lines."""
    old, new, regions = edit
    kept = (item for item in old.blocks_of("block:item") if not regions.starts_in_old(old, item))
    new_items = {item.lines[0]: item for item in new.blocks_of("block:item")}
    found: set[Block] = set()
    for before, after in ((item, new_items.get(regions.shifted(item.lines[0]))) for item in kept):
        for page, item, other_page, other in ((old, before, new, after), (new, after, old, before)):
            if item and other and item.stop > item.number + 1 and (own_text := one_line(other_page.own_text(other))):
                paragraphs = (child for child in page.children(item) if child.type == "block:paragraph")
                is_tight = all(child.type != "block:paragraph" for child in other_page.children(other))
                found.update(child for child in paragraphs if is_tight and one_line(page.text_of(child)) in own_text)
    return found


def _comparable_blocks(page: Page, skipped: Collection[Block]) -> Iterator[Block]:
    """Yield a page's blocks, except implicit and embedded ones. A page may embed the very text that is changed."""
    blocks = (block for block in page.blocks[1:] if block.placed and block not in skipped)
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
