"""Finding a block again in another version of its page, such as the one that plugins rewrote."""

from mdsel_ext.model.block import Block, Part
from mdsel_ext.model.page import Page
from mdsel_ext.parts.index import parts_of
from mdsel_ext.selectors.lookup import Match
from mdsel_ext.site.privacy import TEMPLATE


def evaluated_template(match: Match, other: Page) -> list[Match]:
    """The one block that this one can have become, if it is a template. Its line may have been lost on the way."""
    parts = TEMPLATE.split(match.page.markdown_of(match.block))

    def has_its_text(block: Block) -> bool:
        markdown, at = other.markdown_of(block), 0
        for part in map(str.strip, parts):
            at = markdown.find(part, at)
            if at < 0:
                return False
            at += len(part)
        return True

    fitting = list(filter(has_its_text, other.blocks_of(match.block.type))) if "".join(parts).strip() else []
    return [Match(other, fitting[0], match.moved)] if len(fitting) == 1 else []


def counterparts_in(match: Match, other: Page) -> list[Match]:
    """What another version of the page has for the block: one of its type that starts there, or all on its lines."""
    block, (first, last) = match.block, match.block.lines
    if block.parent is None:
        return [Match(other, other.blocks[0], match.moved)]
    if isinstance(block, Part):
        alike = (own for own in parts_of(other, block.type).all if own.lines[0] <= last)
        shown = [own for own in alike if (own.title, own.content.text) == (block.title, block.content.text)]
        return [Match(other, own, match.moved) for own in shown[-1:]]
    same_start = [own for own in match.page.blocks_of(block.type) if own.lines[0] == first]
    rivals = [own for own in other.blocks_of(block.type) if own.lines[0] == first]
    if len(rivals) == len(same_start) and not block.fenced:
        return [Match(other, rivals[same_start.index(block)], match.moved)]
    if len(same_start) > 1:  # Included text has one line for all of it, so the blocks there cannot be told apart.
        text = match.page.text_of(block)
        return [Match(other, own, match.moved) for own in rivals if other.text_of(own) == text][:1]
    inside = {own for own in other.blocks[1:] if own.type != "root" and first <= own.lines[0] <= own.lines[1] <= last}
    return [Match(other, own, match.moved) for own in other.blocks if own in inside and own.parent not in inside]
