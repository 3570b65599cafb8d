"""The `rename` command, which gives a heading a new title and updates the references to it."""

import re
from functools import partial

from mdsel_ext.dialects.choice import dialect_of
from mdsel_ext.editing.change import PendingChange, make_change
from mdsel_ext.editing.editable import single_match
from mdsel_ext.editing.headings import title_columns
from mdsel_ext.editing.outcome import Outcome
from mdsel_ext.editing.refactor.embed_selectors import counterparts
from mdsel_ext.editing.refactor.pending import SiteChange
from mdsel_ext.editing.refactor.readings import ProjectChange
from mdsel_ext.editing.related import project_folder
from mdsel_ext.editing.source_parts import change_selected
from mdsel_ext.editing.urls.anchors import remove_anchors
from mdsel_ext.editing.verify.sites import SiteVersions, side_effect
from mdsel_ext.errors import MdselError, bad_argument
from mdsel_ext.model.block import Block, heading_level
from mdsel_ext.model.page import ATTRIBUTE_LISTS, Page
from mdsel_ext.selectors.pins import pin_of
from mdsel_ext.selectors.renamed import FormerHeading
from mdsel_ext.selectors.syntax import Selector
from mdsel_ext.sources.files.source import FileSource
from mdsel_ext.sources.protocol import Entry, PageSource

_ADVICE = "Check the new title for Markdown or HTML that starts a block."


def rename(pages: PageSource, selector: str | Selector, title: str, dry_run: bool, keep_urls: bool = False) -> Outcome:
    """Give the section that the selector matches a new title, and update the references in the whole site."""
    title = title.strip()
    if not title or re.search(r"[\0\r\n\ud800-\udfff]", title):
        raise bad_argument(
            "The new title is empty, or has a line break or an invalid character. Pass one line of text."
        )
    return change_selected(pages, selector, partial(_rename, title, dry_run, keep_urls))


def _rename(title: str, dry_run: bool, keep_urls: bool, pages: PageSource, selector: str | Selector) -> Outcome:
    renamed: list[tuple[FileSource, Entry, FormerHeading]] = []

    def build(source: FileSource) -> PendingChange:
        change, entry, former = _verified_rename(source, selector, title, keep_urls)
        renamed.append((source, entry, former))
        return change

    request = ["rename", str(selector), title, *(["--keep-urls"] if keep_urls else [])]
    outcome = make_change(pages, request, dry_run, build)
    for source, entry, former in () if dry_run else renamed:
        source.remember_heading(entry, former)  # A selector that fails can then suggest the new name.
    return outcome


def _verified_rename(
    source: FileSource, selector: str | Selector, title: str, keep_urls: bool
) -> tuple[PendingChange, Entry, FormerHeading]:
    """Return the change, the entry of the heading's page, and a record of the old heading."""
    match = single_match(source, selector)
    if not match.block.is_section:
        message = f"{match.selector} is not a section, so it has no heading to rename. Select a section."
        around = [node for node in match.block.self_and_ancestors() if node.is_section]
        sections = around or list(match.page.blocks_of("heading"))
        raise MdselError("NOT_EDITABLE", message, suggestions=map(match.page.selector_of, sections[:1]))
    entry = source.entry_of(match.page)
    site, whole_site = entry.site, source.whole_site(entry.site)
    # `source` may cover only some pages. The steps below work on the whole site, and need its copy of the page.
    page = whole_site.page_at(site, entry.file) or match.page
    section = page.blocks[match.block.number]
    passed = [other.file for other in source.entries().values() if other.site.key == site.key]
    pending = SiteChange(whole_site, site, project_folder(source, site), None, [entry.file, *passed])

    # A title that is written with the heading's own marks, as in `## New`, does not repeat them.
    title = re.sub(rf"^#{{{heading_level(section.type)}}}[ \t]+", "", title)
    _replace_title(pending, page, section, title)
    _free_new_ids(pending, page)
    change = ProjectChange(pending, entry.path)
    change.update()
    _, new = next(SiteVersions(pending, site).other_pairs([page.file]))
    renamed = counterparts(page, new).get(section)
    titles = [section.title or "", (renamed and renamed.title) or ""]
    if renamed is None:
        raise side_effect("the line would no longer be a heading of this level", _ADVICE, entry.display_path)
    change.verify(_ADVICE, titles)
    if ATTRIBUTE_LISTS in page.inline_rules:
        pending.warnings += _brace_warnings(title, titles[1], entry)
    pending.end_step()
    data = pending.file(entry.path).data
    change.record_urls(keep_urls)
    if pending.file(entry.path).data != data:  # An anchor was added or removed, and it is part of the pin.
        _, new = next(SiteVersions(pending, site).other_pairs([page.file]))
    pending.new_node = match.page.selector_of(renamed), pin_of(new, new.blocks[renamed.number])
    old_heading = "\n".join(page.lines_of(section)[: page.heading_stop(section) - section.first])
    return pending, entry, FormerHeading([name for _, name in section.names], old_heading, renamed.path)


def _brace_warnings(title: str, shown: str, entry: Entry) -> list[str]:
    """Return a warning if the site hides the braces at the end of a title. Refuse if it shows the attributes too."""
    braces = re.search(r" (\{[^{}#.=]+\})$", title)
    advice = "To show the braces, write a backslash before the opening one."
    if shown.count("{") > title.count("{") and shown.endswith("}") and re.search(r"(?<!\\)\{", title):
        raise side_effect("the heading's attribute list would become part of its title", advice, entry.display_path)
    if braces and not shown.endswith("}"):
        return [f"The site reads {braces[1]} as attributes, so the title is shown without it. {advice}"]
    return []


def _free_new_ids(pending: SiteChange, page: Page) -> None:
    """Remove the kept anchors whose ids the rename gives to headings, before any link is updated to those ids."""
    if any(section.aliases for section in page.blocks_of("heading")):
        _, new = next(SiteVersions(pending, pending.site).other_pairs([page.file]))
        ids = {twin.id for block, twin in counterparts(page, new).items() if twin.id != block.id}
        remove_anchors(pending, pending.editable(page), ids)


def _replace_title(pending: SiteChange, page: Page, section: Block, title: str) -> None:
    """Add the replacement of the heading's title to the pending change. The rest of its line is kept."""
    index = section.first
    line = page.source.lines[index]
    line_count = page.heading_stop(section) - index
    is_underlined = line_count == 2
    if line_count > 2:
        message = "This heading's title is on several lines. Join them with `mdsel edit --old --new`, then rename it."
        raise MdselError("NOT_EDITABLE", message, file=page.provenance.file_path, line=section.lines[0])
    if not (columns := title_columns(page, section)):
        message = "Only a heading that is written with # or an underline can be renamed. Change this heading in the "
        message += "file, then run `mdsel check --links` to find the links that need an update."
        raise MdselError("NOT_EDITABLE", message, file=page.provenance.file_path, line=section.lines[0])
    (start, end), editable = columns, pending.editable(page)
    editable.require_written_here(index)
    if is_underlined:
        underline = page.source.lines[index + 1].rstrip()
        indent = len(underline.rstrip("=-"))
        if len(underline) - indent == end - start:  # An underline that is as long as the title stays so.
            editable.require_written_here(index + 1)
            columns = indent, len(underline)
            pending.replace_in_line(editable.file, editable.line_of(index + 1), columns, underline[-1] * len(title))
    else:
        if re.search(f"{dialect_of(page).closing_hashes}$", title):  # The parser would drop the final #.
            title = re.sub(r"(?<!\\)#$", r"\\#", title)
    if start == end and not line[start - 1].isspace():  # An empty heading may have no space after its # marks.
        title = f" {title}"
    pending.replace_in_line(editable.file, editable.line_of(index), (start, end), title)
