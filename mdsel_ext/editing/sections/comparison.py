"""Comparing the source and the destination with their old versions, block by block."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping

from mdsel_ext.dialects import marks
from mdsel_ext.dialects.choice import dialect_of
from mdsel_ext.editing.sections.extent import ANCHOR_LINE
from mdsel_ext.editing.sections.relocation import Located, Relocation
from mdsel_ext.editing.verify.links import LinkUse, link_uses
from mdsel_ext.editing.verify.pages import PageVerifier
from mdsel_ext.embeds.lines import EMBED_MARKER
from mdsel_ext.errors import MdselError
from mdsel_ext.linking.anchors import Anchors
from mdsel_ext.model.block import SLUG, Block, heading_level
from mdsel_ext.model.page import Page
from mdsel_ext.parts.links import blocks_by_line
from mdsel_ext.parts.scanning import marked_runs
from mdsel_ext.text.words import plural

ADVICE = "Check the text around that line and at both ends of the moved text, such as an unclosed fence or HTML tag."


class BlockComparison:
    """A comparison that raises EDIT_SPILLS at the first difference. Its errors name the old pages' lines.

    `levels` has the new level of each moved heading, by its line in the source. `changing_lines` has the lines of each
    new page that may include other text than before.
    """

    def __init__(
        self,
        relocation: Relocation,
        words: PageVerifier,
        levels: Mapping[int, int],
        changing_lines: Mapping[str, Collection[int]],
    ) -> None:
        self._relocation, self._words, self._levels = relocation, words, levels
        self._lines, self._changing = relocation.lines, changing_lines
        self._old_pages = [page for file, page in relocation.old_pages.items() if file in self._lines.files]

    def link_pairs(self) -> Iterator[tuple[str, str, str, LinkUse]]:
        """Verify both pages. Yield each link's old page, new page, old URL and new use."""
        for page in self._old_pages:
            self._require_no_lost_block(page)
        for page in self._relocation.new_pages.values():
            self._require_unique_ids(page)
            for block in page.blocks:
                if block.type in ("document", "root") or self._may_change(page, block):
                    continue
                if origin := self._relocation.origin_of(block):
                    self._require_same(origin, Located(page, block))
                    pairs = zip(_links(origin), _links(Located(page, block)), strict=False)
                    yield from ((origin.page.file, page.file, old.url, new) for old, new in pairs)
                elif line := self._lines.origin_of(page.file, page.line_number(block.first)):
                    reason = (
                        f"this line of {line.file} would start a {block.type} in {page.file}, which it does not now"
                    )
                    raise self._relocation.sites.refusal(*line, reason, ADVICE)

    def _may_change(self, page: Page, block: Block) -> bool:
        return page.line_number(block.first) in self._changing.get(page.file, ())

    def _require_no_lost_block(self, page: Page) -> None:
        for block in page.blocks:
            place = self._lines.place_of(page.file, page.line_number(block.first))
            is_excused = place and place.number in self._changing.get(place.file, ())
            if block.type in ("document", "root") or is_excused or self._relocation.place_of(page, block):
                continue
            if not ANCHOR_LINE.fullmatch(page.markdown_of(block)):  # Anchors may have been put into the heading.
                raise self._refusal(Located(page, block), "would be lost, or would be read as something else")

    def _require_same(self, old: Located, new: Located) -> None:
        if old.block.is_section:
            self._require_level(old, new)
        old_container, new_container = _container(old.block), _container(new.block)
        origin = new_container and self._relocation.origin_of(new_container)
        if (origin and origin.block) is not old_container or _open_elements(old) != _open_elements(new):
            raise self._refusal(old, "would end up in another container")
        if old.block.type == "block:other" and old.page.markdown_of(old.block) == new.page.markdown_of(new.block):
            return  # It may be a table of contents, which differs from page to page.
        old_links, new_links = _links(old), _links(new)
        if len(old_links) != len(new_links):
            advice = "A label in brackets may have a definition on only one of the two pages. Escape it or rename it."
            raise self._refusal(old, f"would have {plural(len(new_links), 'link')}, and not {len(old_links)}", advice)
        if not self._words.has_same_words(old.page.own_text(old.block), new.page.own_text(new.block)):
            raise self._refusal(old, "would get another text")
        old_notes, new_notes = (page.derived(_notes)[block.number] for page, block in (old, new))
        footnotes = [self._relocation.origin_of(note) for note in new_notes if isinstance(note, Block)]
        is_same = [note for note in old_notes if isinstance(note, Block)] == [note and note.block for note in footnotes]
        if not is_same or any(note not in new_notes for note in old_notes if isinstance(note, str)):
            raise self._refusal(old, "would lose a footnote or an abbreviation, or would get another one")

    def _require_level(self, old: Located, new: Located) -> None:
        number, relocation = old.page.line_number(old.block.first), self._relocation
        level = self._levels.get(number) if old.page.file == relocation.source_file else None
        path = relocation.sites.path_of(new.page.file)
        is_embedded = EMBED_MARKER in relocation.sites.change.file(path).lines[new.block.lines[0] - 1]
        is_included = old.page.source.origins.count(number) > 1 or is_embedded
        if not is_included and heading_level(new.block.type) != (level or heading_level(old.block.type)):
            raise self._refusal(old, f"would become a {new.block.type}")

    def _require_unique_ids(self, page: Page) -> None:
        known = {id for old in self._old_pages for id in _repeated_ids(old)}
        if repeated := sorted(_repeated_ids(page) - known):
            advice = "Change or remove one of the two anchors first."
            raise self._relocation.sites.refusal(
                page.file, None, f"{page.file} would have the id {repeated[0]} twice", advice
            )

    def _refusal(self, old: Located, problem: str, advice: str = ADVICE) -> MdselError:
        reason = f"{old.page.selector_of(old.block)} {problem}"
        return self._relocation.sites.refusal(old.page.file, old.block.lines[0], reason, advice)


def _container(block: Block) -> Block | None:
    """Return the nearest block around this one that is not a section, the root or the document."""
    around = (node for node in block.self_and_ancestors() if node is not block)
    return next((node for node in around if node.type.startswith("block:")), None)


def _open_elements(node: Located) -> tuple[str, ...]:
    return tuple(node.page.derived(dialect_of(node.page).open_elements).get(node.block.number, ()))


def _links(node: Located) -> list[LinkUse]:
    return node.page.derived(_links_by_block)[node.block.number]


def _links_by_block(page: Page) -> dict[int, list[LinkUse]]:
    links = defaultdict(list)
    for link in link_uses(page):
        links[link.block].append(link)
    return links


def _notes(page: Page) -> dict[int, list[Block | str]]:
    """Return the footnotes and the abbreviations that each block uses. The visible text shows neither."""
    footnotes, blocks = {block.first: block for block in page.blocks_of("block:footnote")}, page.derived(blocks_by_line)
    notes: dict[int, list[Block | str]] = defaultdict(list)
    for run in marked_runs(page, 0, page.source.lines):
        for mark in run.marks if run.first in blocks else ():
            if mark.definition and mark.form == marks.ABBREVIATION:
                notes[blocks[run.first].number].append(mark.definition.label)
            elif mark.definition and mark.form == marks.FOOTNOTE and mark.definition.first in footnotes:
                notes[blocks[run.first].number].append(footnotes[mark.definition.first])
    return notes


def _repeated_ids(page: Page) -> set[str]:
    in_html = Anchors(page).ids
    names = ({name for rank, name in block.names if rank != SLUG and name in in_html} for block in page.blocks)
    return {id for id, count in Counter(name for own in names for name in own).items() if count > 1}
