"""`rename`: a heading's new title, and all that leads to it."""

import re

from mdsel_ext.editing.editable import the_one_match, writable
from mdsel_ext.editing.margins import margin_of
from mdsel_ext.editing.outcome import Outcome
from mdsel_ext.editing.plan import Plan
from mdsel_ext.editing.refactor.embed_selectors import counterparts
from mdsel_ext.editing.refactor.pending import PendingChange
from mdsel_ext.editing.refactor.references import update_references
from mdsel_ext.editing.side_effects import Region, require_no_side_effects
from mdsel_ext.errors import MdselError, bad_argument
from mdsel_ext.model.block import Block
from mdsel_ext.model.page import Page
from mdsel_ext.selectors.pins import pin_of
from mdsel_ext.selectors.renamed import FormerHeading
from mdsel_ext.selectors.syntax import Selector
from mdsel_ext.sources.protocol import PageSource

_ANCHOR = r"(?:<(?:a|span)\s[^<>]*>\s*</(?:a|span)>|\[\]\(#?\)\{[^{}]*\})"
# The author's own ids stay: anchors at either end, and a list of attributes.
_ATTRIBUTES = r"(?: +\{[^{}]*\})?"
_HEADING = re.compile(
    rf"(?:#{{1,6}})?[ \t]*(?:{_ANCHOR}[ \t]*)*(?P<title>.*?)(?:[ \t]*{_ANCHOR})*"
    rf"{_ATTRIBUTES}[ \t]*(?P<closing>(?<!\\)#*){_ATTRIBUTES}[ \t]*"
)


def rename(given: PageSource, selector: str | Selector, title: str, dry_run: bool) -> Outcome:
    title = title.strip()
    if not title or re.search(r"[\0\r\n\ud800-\udfff]", title):
        raise bad_argument("the title must be one line of text.")
    named = writable(given)
    match = the_one_match(named, selector)
    if not match.block.is_section:
        message = f"{match.selector} is no section, so it has no heading to rename."
        raise MdselError(
            "NOT_EDITABLE",
            message,
            suggestions=[match.page.selector_of(s) for s in list(match.page.blocks_of("heading"))[:1]],
        )
    entry = named.entry_of(match.page)
    source = named.whole_site(entry.site)
    page = source.page_at(entry.site, entry.file) or match.page
    section = page.blocks[match.block.number]

    pending = PendingChange(source, entry.site, {})
    _put_title(pending, page, section, title)
    update_references(pending, page)
    new = pending.preview().page(page.file)
    line = section.lines[0]
    require_no_side_effects(page, new, Region(line, line + 1, line + 1), section, entry.display_path, is_a_rename=True)
    renamed = counterparts(page, new).get(section)
    if renamed is None:
        raise MdselError(
            "EDIT_SPILLS", "No file was changed, as the line would no longer be this heading.", file=entry.display_path
        )
    plan = Plan(entry.site.root, pending.rewrites())
    if not dry_run:
        plan.write()
        heading = page.lines_of(section)[: page.heading_stop(section) - section.first]
        named.remember(entry, FormerHeading([name for _, name in section.names], "\n".join(heading), renamed.path))
    return Outcome(plan.files, plan.patch, match.page.selector_of(renamed), pin_of(new, renamed), pending.unmended)


def _put_title(pending: PendingChange, page: Page, section: Block, title: str) -> None:
    index, margin = section.first, margin_of(page, section).first
    line = page.source.lines[index]
    is_underlined = page.heading_stop(section) == index + 2
    found = _HEADING.fullmatch(line, len(margin))
    if not found or not (is_underlined or line.startswith("#", len(margin))):
        message = "This heading is not written with # or with an underline. Edit its section."
        raise MdselError("NOT_EDITABLE", message, file=page.provenance.file_path, line=section.lines[0])
    start, end = found.span("title")
    if is_underlined:
        end = max(end, found.end("closing")) if found["closing"] else end
        underline = page.source.lines[index + 1].rstrip()
        length = len(underline) - len(underline.rstrip("=-"))
        if length == end - start:  # It is as long as the title, and stays so.
            pending.put_in_page(
                page, (index + 1, len(underline) - length), (index + 1, len(underline)), underline[-1] * len(title)
            )
    else:
        title = re.sub(r"(?<!\\)#$", r"\\#", title)  # The parser would take it for a closing mark.
    pending.put_in_page(
        page, (index, start), (index, end), title if start < end or line[start - 1].isspace() else f" {title}"
    )
