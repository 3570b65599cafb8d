"""Updating a site's embeds after a rename or a move."""

from mdsel_ext import limits
from mdsel_ext.editing.preview import Preview
from mdsel_ext.editing.refactor.embed_selectors import updated_selector
from mdsel_ext.editing.refactor.pending import PendingChange
from mdsel_ext.embeds.lines import EMBED_MARKER
from mdsel_ext.linking.survey import embed_matches
from mdsel_ext.model.page import Page
from mdsel_ext.model.source import Embed
from mdsel_ext.selectors.addresses import read_selector


def update_embeds(pending: PendingChange) -> None:
    """Update the selector and the pin of each embed that the change affects, and report those that cannot be updated.

    An embed's pin can depend on other embeds, so this repeats until nothing changes.
    """
    latest: dict[tuple[Page, int], str] = {}  # The latest selector of each updated embed, by its page and line.
    for _ in range(limits.EMBED_DEPTH + 1):
        touched, preview = {*pending.moves, *pending.changed_pages()}, pending.preview()
        affected = [
            (page, embed, _new_selector(pending, page, embed, preview))
            for page in pending.embedding_pages
            for embed in page.source.embeds
            if not embed.error and not touched.isdisjoint([page.file, *embed.files])
        ]
        previous = dict(latest)
        for page, embed, selector in affected:
            if selector and selector != previous.get((page, embed.line), embed.selector):
                latest[page, embed.line] = selector
                _replace_selector(pending, page, embed, selector)
        if latest == previous:
            break
    for page, embed, selector in affected:
        if selector is None:
            problem = f"The embed {embed.selector} no longer selects the same nodes. Update its selector."
            pending.report_unmended(page.provenance.file_path, embed.line, problem)


def _new_selector(pending: PendingChange, page: Page, embed: Embed, preview: Preview) -> str | None:
    """Return the selector that an embed needs after the change, or None if no selector matches the same nodes."""
    current = embed.moved_to or embed.selector
    matches = embed_matches(pending.source, pending.site, page.file, current)
    if not matches:
        return embed.selector
    selector, old = read_selector(pending.source, current, in_embed=True), matches[0].page
    nodes = [match.block for match in matches]
    return updated_selector(selector, page.file, old, nodes, preview.page(old.file), pending.moves)


def _replace_selector(pending: PendingChange, page: Page, embed: Embed, selector: str) -> None:
    """Replace an embed's selector in the page's file, or report the embed if it comes from an included file."""
    file = pending.editable(page).file
    before, marker, after = file.lines[embed.line - 1].partition(EMBED_MARKER)
    if marker and embed.selector in after:
        start = len(before + marker) + after.index(embed.selector)
        pending.replace(file, embed.line - 1, (start, start + len(embed.selector)), selector)
    else:
        problem = f"The file that this line includes has the embed {embed.selector}. Change it there to {selector}."
        pending.report_unmended(file.display_path, embed.line, problem)
