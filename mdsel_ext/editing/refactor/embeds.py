"""Mending the embeds of a site."""

from mdsel_ext import limits
from mdsel_ext.editing.preview import Rehearsal
from mdsel_ext.editing.refactor.embed_selectors import mended_selector
from mdsel_ext.editing.refactor.pending import Pending
from mdsel_ext.embeds.lines import MARK
from mdsel_ext.linking.survey import embedded_by
from mdsel_ext.linking.targets import Origin
from mdsel_ext.model.page import Page
from mdsel_ext.model.source import Embed
from mdsel_ext.selectors.addresses import read_selector


def mend_embeds(pending: Pending) -> None:
    """An embed's pin can rest on other embeds, so this goes on until nothing changes."""
    written: dict[tuple[Page, int], str] = {}
    for _ in range(limits.EMBED_DEPTH + 1):
        touched, rehearsal = {*pending.moves, *pending.changed_pages()}, pending.rehearsal()
        mended = [
            (page, embed, _mended(pending, page, embed, rehearsal))
            for page in pending.hosts
            for embed in page.source.embeds
            if not embed.error and not touched.isdisjoint([page.file, *embed.files])
        ]
        news = [
            (page, embed, new)
            for page, embed, new in mended
            if new and new != written.get((page, embed.line), embed.selector)
        ]
        for page, embed, new in news:
            written[page, embed.line] = new
            _put(pending, page, embed, new)
        if not news:
            break
    for page, embed, _ in (item for item in mended if item[2] is None):
        pending.give_up(
            f"{page.provenance.file_path}:{embed.line}", f"the embed {embed.selector} picks other nodes now."
        )


def _mended(pending: Pending, page: Page, embed: Embed, rehearsal: Rehearsal) -> str | None:
    written = embed.moved_to or embed.selector
    matches = embedded_by(pending.source, Origin.of(page, pending.site), written)
    if not matches:
        return embed.selector
    selector, old = read_selector(pending.source, written, in_embed=True), matches[0].page
    nodes = [match.block for match in matches]
    return mended_selector(selector, page.file, old, nodes, rehearsal.page(old.file), pending.moves)


def _put(pending: Pending, page: Page, embed: Embed, selector: str) -> None:
    file = pending.editable(page).file
    line = file.lines[embed.line - 1]
    start = line.find(embed.selector, line.find(MARK) + len(MARK)) if MARK in line else -1
    if start >= 0:
        pending.put(file, embed.line - 1, (start, start + len(embed.selector)), selector)
    else:
        pending.give_up(f"{file.shown}:{embed.line}", f"the included embed {embed.selector} should be {selector}.")
