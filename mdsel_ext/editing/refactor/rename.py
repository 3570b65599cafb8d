"""The `rename` command, which gives a heading a new title and updates the references to it."""

import re

from mdsel_ext.editing.editable import single_match, writable
from mdsel_ext.editing.margins import margin_of
from mdsel_ext.editing.outcome import Outcome
from mdsel_ext.editing.plan import Plan
from mdsel_ext.editing.refactor.embed_selectors import counterparts
from mdsel_ext.editing.refactor.pending import PendingChange
from mdsel_ext.editing.refactor.references import update_references
from mdsel_ext.editing.verify.side_effects import TITLE_ADVICE, Region, require_no_side_effects, side_effect
from mdsel_ext.errors import MdselError, bad_argument
from mdsel_ext.model.block import Block
from mdsel_ext.model.page import Page
from mdsel_ext.selectors.pins import pin_of
from mdsel_ext.selectors.renamed import FormerHeading
from mdsel_ext.selectors.syntax import Selector
from mdsel_ext.sources.protocol import PageSource

# An empty element that only carries an id: `<a id="x"></a>`, `<span id="x"></span>` or `[](){#x}`.
_ANCHOR = r"(?:<(?:a|span)\s[^<>]*>\s*</(?:a|span)>|\[\]\(#?\)\{[^{}]*\})"
_ATTRIBUTES = r"(?: +\{[^{}]*\})?"
# A heading's line. `title` excludes the attribute list and the anchors at either end, so the author's ids are kept.
_HEADING = re.compile(
    rf"(?:#{{1,6}})?[ \t]*(?:{_ANCHOR}[ \t]*)*(?P<title>.*?)(?:[ \t]*{_ANCHOR})*"
    rf"{_ATTRIBUTES}[ \t]*(?P<closing>(?<!\\)#*){_ATTRIBUTES}[ \t]*"
)


def rename(pages: PageSource, selector: str | Selector, title: str, dry_run: bool) -> Outcome:
    """Give the section that the selector matches a new title, and update the references in the whole site."""
    title = title.strip()
    if not title or re.search(r"[\0\r\n\ud800-\udfff]", title):
        raise bad_argument(
            "The new title is empty, or has a line break or an invalid character. Pass one line of text."
        )
    source = writable(pages)
    match = single_match(source, selector)
    if not match.block.is_section:
        message = f"{match.selector} is not a section, so it has no heading to rename. Select a section."
        sections = [match.page.selector_of(section) for section in match.page.blocks_of("heading")]
        raise MdselError("NOT_EDITABLE", message, suggestions=sections[:1])
    entry = source.entry_of(match.page)
    whole_site = source.whole_site(entry.site)
    # `source` may cover only some pages. The steps below work on the whole site, and need its copy of the page.
    page = whole_site.page_at(entry.site, entry.file) or match.page
    section = page.blocks[match.block.number]

    pending = PendingChange(whole_site, entry.site, moves={})
    _replace_title(pending, page, section, title)
    update_references(pending, page)
    new = pending.preview().page(page.file)
    line = section.lines[0]
    require_no_side_effects(page, new, Region(line, line + 1, line + 1), section, entry.display_path, is_a_rename=True)
    renamed = counterparts(page, new).get(section)
    if renamed is None:
        raise side_effect("the line would no longer be a heading of this level", TITLE_ADVICE, entry.display_path)
    plan = Plan(entry.site.root, pending.rewrites())
    if not dry_run:
        plan.write()
        # The old heading is stored so that a failed lookup or `check --update` can find the renamed section.
        old_heading = "\n".join(page.lines_of(section)[: page.heading_stop(section) - section.first])
        old_names = [name for _, name in section.names]
        source.remember_heading(entry, FormerHeading(old_names, old_heading, renamed.path))
    return Outcome(plan.files, plan.patch, match.page.selector_of(renamed), pin_of(new, renamed), pending.unmended)


def _replace_title(pending: PendingChange, page: Page, section: Block, title: str) -> None:
    """Add the replacement of the heading's title to the pending change. The rest of its line is kept."""
    index, margin = section.first, margin_of(page, section).first
    line = page.source.lines[index]
    is_underlined = page.heading_stop(section) == index + 2
    heading = _HEADING.fullmatch(line, len(margin))
    if not heading or not (is_underlined or line.startswith("#", len(margin))):
        message = "Only a heading that is written with # or an underline can be renamed. Change this heading in the "
        message += "file, then run `mdsel check --links` to find the links that need an update."
        raise MdselError("NOT_EDITABLE", message, file=page.provenance.file_path, line=section.lines[0])
    start, end = heading.span("title")
    if is_underlined:
        if heading["closing"]:  # In an underlined heading, a final # is part of the title.
            end = max(end, heading.end("closing"))
        underline = page.source.lines[index + 1].rstrip()
        indent = len(underline.rstrip("=-"))
        if len(underline) - indent == end - start:  # An underline that is as long as the title stays so.
            pending.replace_in_page(page, index + 1, (indent, len(underline)), underline[-1] * len(title))
    else:
        title = re.sub(r"(?<!\\)#$", r"\\#", title)  # The parser would read a final # as a closing mark.
    if start == end and not line[start - 1].isspace():  # An empty heading may have no space after its # marks.
        title = f" {title}"
    pending.replace_in_page(page, index, (start, end), title)
