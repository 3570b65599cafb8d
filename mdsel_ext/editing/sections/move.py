"""The command that moves a section or merges a page, from its arguments to the verified change."""

from collections.abc import Iterable

from mdsel_ext.editing.change import PendingChange
from mdsel_ext.editing.line_origins import MovedLines
from mdsel_ext.editing.refactor.anchors import NewAnchors
from mdsel_ext.editing.refactor.move_paths import require_free_urls
from mdsel_ext.editing.refactor.nav_entries import list_new_page, unlist_page
from mdsel_ext.editing.refactor.navigation import update_navigation_files
from mdsel_ext.editing.refactor.pending import SiteChange
from mdsel_ext.editing.refactor.readings import ProjectChange, names_in_links_to
from mdsel_ext.editing.refactor.verification import SiteVerifier
from mdsel_ext.editing.related import project_folder
from mdsel_ext.editing.sections.arguments import SectionMove, Side, read_section_move
from mdsel_ext.editing.sections.embeds import update_embeds
from mdsel_ext.editing.sections.included_headings import included_heading_urls
from mdsel_ext.editing.sections.relocation import Relocation
from mdsel_ext.editing.sections.settings import report_settings_for_old_page
from mdsel_ext.editing.sections.stand_ins import inline_stand_ins, restore_stand_ins
from mdsel_ext.editing.sections.templates import verify_templates
from mdsel_ext.editing.sections.transfer import Transfer
from mdsel_ext.editing.sections.verification import MovedText, MoveVerifier
from mdsel_ext.editing.urls.anchors import kept_ids, remove_anchors
from mdsel_ext.selectors.pins import pin_of
from mdsel_ext.site.plugins import navigation_files
from mdsel_ext.site.redirects import MovedUrl
from mdsel_ext.sources.files.source import FileSource

_ADVICE = (
    "That line includes text from a page that the move changes or deletes. "
    "Make it include a named part of the page, or remove it, and try again."
)


def verified_section_move(source: FileSource, old: str, new: str, side: Side | None, keep_urls: bool) -> PendingChange:
    """Return the change that moves the section or the page `old`, after verifying it."""
    whole_site, move = read_section_move(source, old, new, side)
    site, project = move.site, project_folder(source, move.site)
    if not move.destination:
        require_free_urls(site, [move.destination_file])
    first_step = PendingChange(whole_site, project)
    if stand_ins := inline_stand_ins(first_step, move):
        inlining, first_step = first_step, PendingChange(first_step.after(), project)
        first_step.collect_into(inlining)
        move = move.read_from(first_step.source)
    transfer = Transfer(first_step, move)
    paths = list(dict.fromkeys([move.source_path, move.destination_path]))
    lines = MovedLines(paths, transfer.apply())
    levels = {move.source.line_number(section.first): level for section, level in transfer.levels.items()}
    numbers = range(transfer.extent.start + 1, transfer.extent.stop + 1)
    text = MovedText(numbers, levels, _update_navigation(first_step, move))

    passed = [entry.file for entry in source.entries().values() if entry.site.key == site.key]
    pending = SiteChange.following(first_step, site, project, lines, [*passed, move.destination_file])
    verify_templates(pending, [stand_in.page.file for stand_in in stand_ins])
    _free_kept_anchors(pending, move.destination_file)
    change = _ProjectMove(pending, move.source_path, text)
    change.update()
    change.verify(_ADVICE)
    if not move.destination:
        report_settings_for_old_page(pending, move)
    relocation = change.relocations[pending]
    if place := relocation.place_of(move.source, move.section):
        pending.new_node = place.page.selector_of(place.block), pin_of(*place)
    _warn_of_empty_page(pending, move, relocation)
    change.record_urls(keep_urls)
    if stand_ins:
        restore_stand_ins(pending, move, stand_ins, whole_site)
    return pending


def _update_navigation(change: PendingChange, move: SectionMove) -> set[str]:
    """List a new page, or unlist a merged one, in a step of its own. Return the real paths of the changed files."""
    if move.is_merge:
        unlist_page(change, move.site, move.source.file)
    elif not move.destination:
        list_new_page(change, move.site, move.destination_file, move.source.file, move.section.title or "")
    paths = {replacement.path for replacement in change.replacements()}
    if move.site.nav and not (move.destination or paths or change.unmended() or navigation_files(move.site)):
        problem = (
            f"The navigation does not list {move.source.file}, so it does not list {move.destination_file} either."
        )
        change.warnings.append(f"{problem} Add the new page to `nav` or to `not_in_nav`.")
    change.end_step()
    return paths


def _free_kept_anchors(pending: SiteChange, file: str) -> None:
    """Remove each anchor that `--keep-urls` once added, if a heading on its new page has that id."""
    if page := pending.source.page_at(pending.site, file):
        editable = pending.editable(page)
        remove_anchors(
            pending, editable, kept_ids(editable.file.text) & {block.id for block in page.blocks_of("heading")}
        )


def _warn_of_empty_page(pending: SiteChange, move: SectionMove, relocation: Relocation) -> None:
    left = relocation.new_pages.get(move.source.file)
    if left and not left.text.strip():
        advice = "To remove a page instead, move or merge it by its path."
        pending.warnings.append(f"{left.provenance.file_path} has no text left. {advice}")


class _ProjectMove(ProjectChange):
    """Updating and verifying the references to text that has left the file `path`, in its site and its repository."""

    def __init__(self, own: SiteChange, path: str, text: MovedText) -> None:
        super().__init__(own, path)
        self._text = text
        self.relocations: dict[SiteChange, Relocation] = {}
        self._urls: dict[SiteChange, list[MovedUrl]] = {}

    def update(self) -> None:
        super().update()
        if any(view.has_pinned_links for view in self.relocations):  # Updating the links may have changed those pins.
            super().update()

    def _new_anchors(self, view: SiteChange) -> dict[str, NewAnchors]:
        with self._explained(view):
            return update_embeds(view, reports=False).anchors

    def _old_names(self) -> Iterable[str]:
        is_merged = not self._own.source.disk.exists(self._path)
        return [*super()._old_names(), *(names_in_links_to(self._own.site, self._path) if is_merged else ())]

    def _update_other_references(self, view: SiteChange, page_paths: list[str]) -> None:
        update_navigation_files(view, self._anchors[view])
        self.relocations[view] = update_embeds(view, reports=True)

    def _verifier(self, view: SiteChange, advice: str, titles: Iterable[str]) -> SiteVerifier:
        self.relocations[view] = relocation = Relocation(view)
        is_asked_for = view.is_asked_for
        self._urls[view] = [*relocation.moved_urls(), *included_heading_urls(view, relocation)] if is_asked_for else []
        is_own_file = view.site.is_repository and view.before.site_with_page(self._path) is None
        return MoveVerifier(view, advice, relocation, self._text, compares_pages=view is self._own or is_own_file)

    def _moved_urls(self, view: SiteChange) -> list[MovedUrl]:
        return self._urls[view]
