"""The `edit` command: find the nodes, change their text in memory, verify the site, and write the change."""

from functools import partial

from mdsel_ext.editing.blocks.action import Action, Substitution
from mdsel_ext.editing.blocks.nodes import edit_node
from mdsel_ext.editing.blocks.occurrences import find_occurrences
from mdsel_ext.editing.blocks.substitution import substitute
from mdsel_ext.editing.change import PendingChange, make_change
from mdsel_ext.editing.editable import EditablePage, all_matches, single_match
from mdsel_ext.editing.outcome import Outcome
from mdsel_ext.editing.related import project_folder
from mdsel_ext.editing.source_parts import change_selected
from mdsel_ext.editing.verify.edits import verify_edits
from mdsel_ext.errors import MdselError
from mdsel_ext.model.page import Page
from mdsel_ext.notices.pages import GitHubNotice
from mdsel_ext.selectors.addresses import read_selector
from mdsel_ext.selectors.lookup import moved_notice
from mdsel_ext.selectors.syntax import Selector
from mdsel_ext.sources.files.source import FileSource
from mdsel_ext.sources.protocol import PageSource


def edit(
    pages: PageSource,
    selector: str | Selector,
    action: Action | Substitution,
    dry_run: bool,
    only_served_pages: bool = False,
) -> Outcome:
    """Apply an action to the one node that the selector matches, or replace some text in its matches.

    A selector can name a file of the project that is not one of `pages`. The MCP server sets `only_served_pages` to
    refuse such a file.
    """
    return change_selected(pages, selector, partial(_edit, action, dry_run, only_served_pages))


def _edit(
    action: Action | Substitution, dry_run: bool, only_served_pages: bool, pages: PageSource, selector: str | Selector
) -> Outcome:
    def build(source: FileSource) -> PendingChange:
        matches = [single_match(source, selector)] if isinstance(action, Action) else all_matches(source, selector)
        change = PendingChange(source, project_folder(source, source.entry_of(matches[0].page).site))
        notice = GitHubNotice()
        notice.add_lookup(source, read_selector(source, selector), matches, only_markdown=True)
        change.warnings += notice.warnings()
        change.warnings += (moved_notice(str(selector), match.selector) for match in matches if match.moved)

        def editable(page: Page) -> EditablePage:
            entry = source.entry_of(page)
            if only_served_pages and source.entries().get(page.namespace) != entry:
                message = f"The server edits only the pages that it serves, and {entry.display_path} is not one. "
                message += "Edit the file directly, or restart the server with that file among its paths."
                raise MdselError("NOT_EDITABLE", message)
            return change.editable(page)

        if isinstance(action, Action):
            edits = edit_node(change, editable(matches[0].page), matches[0].block, action)
        else:
            edits = substitute(change, find_occurrences(matches, action, str(selector), editable), action)
            change.warnings += (f"{error.message} It was not searched for the old text." for error in source.errors)
        verify_edits(change, edits)
        change.warnings += change.unmended()
        return change

    return make_change(pages, ["edit", str(selector), action], dry_run, build)
