"""Finding a block again in another version of its page, such as the one that plugins rewrote."""

from mdsel_ext.model.block import Block, Part
from mdsel_ext.model.page import Page
from mdsel_ext.parts.index import parts_of
from mdsel_ext.selectors.lookup import Match
from mdsel_ext.site.privacy import TEMPLATE


def evaluated_template(match: Match, other: Page) -> list[Match]:
    """Return the block of `other` that a templated block has become, as a list that is empty unless exactly one fits.

    A block fits if it has the same type and contains the text between the template tags, in order. Line numbers are not
    used, because evaluating the template may have lost them.
    """
    literals = TEMPLATE.split(match.page.markdown_of(match.block))

    def has_literals(block: Block) -> bool:
        markdown, offset = other.markdown_of(block), 0
        for literal in map(str.strip, literals):
            offset = markdown.find(literal, offset)
            if offset < 0:
                return False
            offset += len(literal)
        return True

    fitting = list(filter(has_literals, other.blocks_of(match.block.type))) if "".join(literals).strip() else []
    return [Match(other, fitting[0], match.moved)] if len(fitting) == 1 else []


def counterparts_in(match: Match, other: Page) -> list[Match]:
    """Return what corresponds to the matched block in `other`, which is another version of its page.

    The counterpart is the block of the same type that starts on the same line, or else the outermost blocks within the
    block's lines. A part, such as a row or a link, is found by its title and text. The list is empty if nothing
    corresponds. Lines are compared by their numbers in the file, which both versions share.
    """
    block, (first, last) = match.block, match.block.lines
    if block.parent is None:  # The match is the whole document.
        return [Match(other, other.blocks[0], match.moved)]
    if isinstance(block, Part):
        # Take the last equal part that does not start after the original.
        earlier = (part for part in parts_of(other, block.type).all if part.lines[0] <= last)
        equal = [part for part in earlier if (part.title, part.content.text) == (block.title, block.content.text)]
        return [Match(other, part, match.moved) for part in equal[-1:]]
    old_on_line = [old for old in match.page.blocks_of(block.type) if old.lines[0] == first]
    new_on_line = [new for new in other.blocks_of(block.type) if new.lines[0] == first]
    # A fence is not paired by its first line, because a plugin may have executed it and added its output.
    if len(new_on_line) == len(old_on_line) and not block.fenced:
        return [Match(other, new_on_line[old_on_line.index(block)], match.moved)]
    if len(old_on_line) > 1:  # All included text has the include's line number, so only the text identifies a block.
        text = match.page.text_of(block)
        return [Match(other, new, match.moved) for new in new_on_line if other.text_of(new) == text][:1]
    inside = {new for new in other.blocks[1:] if new.type != "root" and first <= new.lines[0] <= new.lines[1] <= last}
    return [Match(other, new, match.moved) for new in other.blocks if new in inside and new.parent not in inside]
