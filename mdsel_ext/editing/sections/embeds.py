"""Updating the embeds that show moved text, that are in it, or whose selectors count past it."""

from mdsel_ext import limits
from mdsel_ext.editing.line_origins import FileLine
from mdsel_ext.editing.refactor.embed_selectors import PageMove, updated_selector
from mdsel_ext.editing.refactor.embeds import SelectorWriter
from mdsel_ext.editing.refactor.pending import SiteChange
from mdsel_ext.editing.sections.relocation import Relocation
from mdsel_ext.linking.survey import embed_matches
from mdsel_ext.model.block import Block, heading_level
from mdsel_ext.model.page import Page
from mdsel_ext.model.source import Embed
from mdsel_ext.selectors.addresses import read_selector
from mdsel_ext.selectors.lookup import Match


def update_embeds(pending: SiteChange, reports: bool) -> Relocation:
    """Update the embeds, and return the relocation of the result. With `reports`, list those that need a look.

    An embed's pin can depend on other embeds, so this repeats until nothing changes.
    """
    embeds = [
        (page, embed, place)
        for page in pending.embedding_pages
        for embed in page.source.embeds
        if not embed.error and (place := pending.lines.place_of(page.file, embed.line))
    ]
    writer, written, problems = SelectorWriter(pending), dict[int, str | None](), dict[int, str]()
    for _ in range(limits.EMBED_DEPTH + 2):
        relocation, previous, problems = Relocation(pending), dict(written), {}
        for position, (page, embed, place) in enumerate(embeds):
            matches = embed_matches(pending.before, pending.site, page.file, embed.moved_to or embed.selector)
            selector = _new_selector(pending, relocation, page, embed, place, matches) if matches else embed.selector
            if selector is None:
                problems[position] = (
                    f"The embed {embed.selector} no longer selects the same nodes. Update its selector."
                )
            elif selector != embed.selector and not writer.replace(*place, embed.selector, selector):
                problems[position] = f"This line includes the embed {embed.selector}. Change it there to {selector}."
            elif any(_changes_its_content(relocation, match) for match in matches):
                problems[position] = f"The move changes what the embed {selector} shows. Check this page."
            written |= {position: selector} if selector not in (None, embed.selector) else {}
        if written == previous:
            break
    for position, problem in problems.items() if reports else ():
        _, _, place = embeds[position]
        pending.report(pending.path_of(place.file), place.number, problem)
    return relocation


def _new_selector(
    pending: SiteChange, relocation: Relocation, page: Page, embed: Embed, place: FileLine, matches: list[Match]
) -> str | None:
    """Return the selector that an embed needs at its new place, or None if no selector matches the same nodes."""
    old = matches[0].page
    shows_change = old.file in pending.lines.files or old.file in pending.including_files
    if not shows_change and place.file == page.file:
        return embed.selector
    first = relocation.place_of(old, matches[0].block)
    if first is None:
        return None
    pairs = relocation.counterparts(old, first.page)
    selector = read_selector(pending.before, embed.moved_to or embed.selector, in_embed=True)
    nodes, embedding = [match.block for match in matches], PageMove(page.file, place.file)
    return updated_selector(selector, embedding, old.file, nodes, first.page, pairs)


def _changes_its_content(relocation: Relocation, match: Match) -> bool:
    """Return whether an embedded section gains or loses a subsection, or if their order or nesting changes."""
    place = relocation.place_of(match.page, match.block)
    if place is None or not (match.block.is_section or match.block.parent is None):
        return False
    old = [(section, relocation.place_of(match.page, section)) for section in _sections_in(match.page, match.block)]
    old = [(section, new) for section, new in old if new != place]  # A merged page's title has become `place` itself.
    if [new and new.block for _, new in old] != _sections_in(*place):
        return True
    shifts = {heading_level(new.block.type) - heading_level(section.type) for section, new in old if new}
    own_shift = [heading_level(place.block.type) - heading_level(match.block.type)] * match.block.is_section
    return len(shifts.union(own_shift)) > 1


def _sections_in(page: Page, block: Block) -> list[Block]:
    return [inner for inner in page.descendants(block) if inner.is_section]
