"""Changing the levels of the headings in moved text, and giving a merged page its one heading."""

import posixpath
import re
from collections.abc import Callable, Iterator

from mdsel_ext.dialects.choice import dialect_of
from mdsel_ext.editing.editable import EditablePage
from mdsel_ext.editing.margins import margin_of
from mdsel_ext.editing.sections.arguments import SectionMove
from mdsel_ext.editing.sections.extent import title_of
from mdsel_ext.embeds.lines import EMBED_MARKER
from mdsel_ext.errors import MdselError
from mdsel_ext.model.block import Block, heading_level
from mdsel_ext.model.page import Page
from mdsel_ext.text.urls import namespace_of

_DEEPEST = 6
# A function from a line of a heading to its new text, or to None if the line goes.
LineEdit = Callable[[str], str | None]


def new_levels(move: SectionMove, level: int) -> dict[Block, int]:
    """Return the level of each moved heading, if the text's first heading gets `level`."""
    page, levels = move.source, dict[Block, int]()
    for top, top_level in _top_levels(move, level):
        shift = top_level - heading_level(top.type)
        inside = (block for block in page.blocks[top.number : top.stop] if block.is_section)
        levels |= {block: max(heading_level(block.type) + shift, 1) for block in inside}
    return levels


def _top_levels(move: SectionMove, level: int) -> Iterator[tuple[Block, int]]:
    """Yield the outermost moved sections with their levels. Those of a merged page all go below its title."""
    if not move.is_merge:
        yield move.section, level
        return
    title = title_of(move.source)
    for section in move.source.children(move.section):
        if section.is_section:
            yield section, level if section is title else level + 1


def heading_edits(editable: EditablePage, levels: dict[Block, int]) -> dict[int, LineEdit]:
    """Return the edit of each source line that the new levels change, by its index."""
    page, edits = editable.page, dict[int, LineEdit]()
    for section, level in levels.items():
        is_embedded = EMBED_MARKER in editable.file.lines[editable.line_of(section.first)]
        if level == heading_level(section.type) or (is_embedded and not editable.is_written_here(section.first)):
            continue  # An embed adjusts its own headings.
        require_possible_level(page, section.title, level, section.lines[0])
        if not (section.placed and editable.is_written_here(section.first)):
            error = editable.not_editable(section.first)
            problem = f"The heading {section.title} would have to become level {level}, but it is not written here."
            error.message = f"{problem} {error.message} Or choose a place where the levels stay the same."
            raise error
        edits |= _with_level(page, section, level)
    return edits


def require_possible_level(page: Page, title: str | None, level: int, line: int) -> None:
    if level > _DEEPEST:
        message = f"The heading {title} would become level {level}, but the deepest level is {_DEEPEST}. "
        message += "Choose a higher place, or move that subsection first."
        raise MdselError("NOT_EDITABLE", message, file=page.provenance.file_path, line=line)


def _with_level(page: Page, section: Block, level: int) -> dict[int, LineEdit]:
    """Rewrite one heading. An underlined one stays so if its new level allows that."""
    first, last, margin = section.first, page.heading_stop(section) - 1, margin_of(page, section).first
    hashes = "#" * level
    if first == last and (old := re.match(r"( *)(#{1,6})", page.source.lines[first][len(margin) :])):
        closing, end = rf"(?<=[ \t]){old[2]}(?=[ \t]*$)", len(margin) + old.end()
        return {first: lambda line: margin + old[1] + hashes + re.sub(closing, hashes, line[end:])}
    if first < last and level <= 2:
        return {last: lambda line: re.sub("[=-]", "=-"[level - 1], line)}
    if last - first != 1:
        message = f"The level of {section.title} cannot be changed. Write it on one line that starts with #."
        raise MdselError("NOT_EDITABLE", message, file=page.provenance.file_path, line=section.lines[0])
    return {
        first: lambda line: f"{margin}{hashes} {_before_closing_hashes(page, line[len(margin) :].strip())}",
        last: lambda _: None,
    }


def _before_closing_hashes(page: Page, title: str) -> str:
    """Escape a title's final `#`, which the parser would drop from a heading that starts with `#`."""
    return re.sub(r"(?<!\\)#$", r"\\#", title) if re.search(f"{dialect_of(page).closing_hashes}$", title) else title


def added_title(page: Page) -> str:
    """Return the title of a page that has no level 1 heading, as MkDocs would choose it."""
    look_up = page.provenance.nav_title
    folder, name = posixpath.split(namespace_of(page.file))
    name = (posixpath.basename(folder) or name if name in ("index", "README") else name).replace("-", " ")
    from_name = name.replace("_", " ").capitalize() if name.islower() else name.replace("_", " ")
    return page.front_matter_title() or (look_up and look_up()) or from_name


def added_heading(page: Page, level: int) -> str:
    """Return the heading for a merged page that has none. The title is plain text, so Markdown in it is escaped."""
    require_possible_level(page, added_title(page), level, 1)
    title = re.sub(r"[\\`*_\[\]{}#]", r"\\\g<0>", added_title(page).replace("&", "&amp;").replace("<", "&lt;"))
    return f"{'#' * level} {title.replace('&amp; ', '& ')}"
