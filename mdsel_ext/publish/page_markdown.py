"""A page's published Markdown, which starts with its title, and has no comments and no links that need its source."""

from collections import Counter
from collections.abc import Callable

from mdsel_ext.excerpts.relink import Destination, Relinker, close_gaps
from mdsel_ext.model.block import Block, heading_level
from mdsel_ext.model.page import Definition, Page
from mdsel_ext.publish.line_edits import written_margin
from mdsel_ext.publish.llms_txt import as_heading, as_text
from mdsel_ext.text.margins import MARGIN_CHARS
from mdsel_ext.text.urls import MARKDOWN, Relocate, percent_encode


def page_markdown(
    page: Page,
    title: str,
    toc_marker: str,
    relocate: Relocate,
    suffix: Callable[[Definition], str],
    destination: Destination | None,
) -> str:
    """Return a page's published Markdown. `title` is used if the page has no level 1 heading at its top.

    `toc_marker` is the text that stands for a table of contents. The other arguments are those of `Relinker`.
    """
    relinker = Relinker(page, relocate, suffix, comment="", destination=destination)
    whole_page = page.blocks[0]
    lines = relinker.portable_lines(whole_page, keep_footnotes=True)
    for block in page.blocks_of("block:other"):
        if block.placed and page.markdown_of(block).strip() == toc_marker:
            margin = written_margin(page, block.first, block.margins())
            inner_margin = "".join(char if char in MARGIN_CHARS else " " for char in margin)
            items = _table_of_contents(page, block, relocate)
            lines[block.first - whole_page.first] = margin + f"\n{inner_margin}".join(items)
    top = next((child for child in page.children(whole_page) if child.is_section), None)
    heading = [as_heading(title)]
    if top and top.type == "heading:h1" and top.placed and not page.source.lines[top.first].startswith("<"):
        # The page has a title in Markdown. Move it to the top, above anything that precedes it, such as a logo.
        first, stop = top.first - whole_page.first, page.heading_stop(top) - whole_page.first
        heading = lines[first:stop]
        lines[first:stop] = [""] * (stop - first)
    body = close_gaps(page.lines_of(whole_page), lines).lstrip("\n")
    return relinker.with_definitions("\n".join([*heading, "", body]).rstrip("\n")) + "\n"


def _table_of_contents(page: Page, table: Block, relocate: Relocate) -> list[str]:
    """Return the lines of a nested list of links to the headings that a table of contents shows."""
    shown, headings = page.text_of(table), [heading for heading in page.blocks_of("heading") if heading.id]
    listed = [heading for heading in headings if heading.title and heading.title in shown]
    # The option `toc_depth` leaves out whole levels. A title of such a level may still be part of another title.
    all_counts, listed_counts = (Counter(heading.type for heading in group) for group in (headings, listed))
    lines, open_levels = [], list[int]()
    for heading in listed:
        if 2 * listed_counts[heading.type] > all_counts[heading.type]:
            level = heading_level(heading.type)
            open_levels = [*(other for other in open_levels if other < level), level]
            link = relocate("#" + percent_encode(heading.id or "", r"[\s()<>%]"), MARKDOWN)
            lines.append(f"{' ' * page.tab * (len(open_levels) - 1)}- [{as_text(heading.title)}]({link})")
    return lines
