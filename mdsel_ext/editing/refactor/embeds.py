"""Mending the embeds of a site."""

from mdsel_ext import limits
from mdsel_ext.editing.preview import Preview
from mdsel_ext.editing.refactor.embed_selectors import updated_selector
from mdsel_ext.editing.refactor.pending import PendingChange
from mdsel_ext.embeds.lines import MARK
from mdsel_ext.linking.survey import embedded_by
from mdsel_ext.linking.targets import LinkOrigin
from mdsel_ext.model.page import Page
from mdsel_ext.model.source import Embed
from mdsel_ext.selectors.addresses import read_selector


def update_embeds(pending: PendingChange) -> None:
    """An embed's pin can rest on other embeds, so this goes on until nothing changes."""
    written: dict[tuple[Page, int], str] = {}
    for _ in range(limits.EMBED_DEPTH + 1):
        touched, preview = {*pending.moves, *pending.changed_pages()}, pending.preview()
        updated = [
            (page, embed, _updated(pending, page, embed, preview))
            for page in pending.hosts
            for embed in page.source.embeds
            if not embed.error and not touched.isdisjoint([page.file, *embed.files])
        ]
        news = [
            (page, embed, new)
            for page, embed, new in updated
            if new and new != written.get((page, embed.line), embed.selector)
        ]
        for page, embed, new in news:
            written[page, embed.line] = new
            _put(pending, page, embed, new)
        if not news:
            break
    for page, embed, _ in (item for item in updated if item[2] is None):
        pending.report_unmended(
            f"{page.provenance.file_path}:{embed.line}", f"the embed {embed.selector} picks other nodes now."
        )


def _updated(pending: PendingChange, page: Page, embed: Embed, preview: Preview) -> str | None:
    written = embed.moved_to or embed.selector
    matches = embedded_by(pending.source, LinkOrigin.of(page, pending.site), written)
    if not matches:
        return embed.selector
    selector, old = read_selector(pending.source, written, in_embed=True), matches[0].page
    nodes = [match.block for match in matches]
    return updated_selector(selector, page.file, old, nodes, preview.page(old.file), pending.moves)


def _put(pending: PendingChange, page: Page, embed: Embed, selector: str) -> None:
    file = pending.editable(page).file
    line = file.lines[embed.line - 1]
    start = line.find(embed.selector, line.find(MARK) + len(MARK)) if MARK in line else -1
    if start >= 0:
        pending.put(file, embed.line - 1, (start, start + len(embed.selector)), selector)
    else:
        pending.report_unmended(
            f"{file.display_path}:{embed.line}", f"the included embed {embed.selector} should be {selector}."
        )
