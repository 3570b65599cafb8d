"""Giving a new page the front matter that its text relies on, and refusing a move that would lose some."""

import re
from typing import Any

from mdsel_ext.editing.sections.arguments import SectionMove
from mdsel_ext.editing.sections.extent import title_of
from mdsel_ext.errors import MdselError
from mdsel_ext.site.privacy import TEMPLATE
from mdsel_ext.text.front_matter import parse_front_matter

# The keys that decide how all of a page's text is rendered, and who may read or find it.
_RENDERING_KEYS = ("render_macros", "ignore_macros")
_PRIVACY_KEYS = ("password", "level", "draft", "mdsel", "search")


def require_no_lost_front_matter(move: SectionMove) -> None:
    """Raise NOT_EDITABLE if the moved text has front matter or an alias that it would not have afterwards."""
    page, values = move.source, parse_front_matter(move.source.source.header)
    if move.is_merge and move.destination:
        theirs, title = parse_front_matter(move.destination.source.header), title_of(page)
        if title is None or title.title == page.front_matter_title():  # The title stays, as the section's heading.
            values.pop("title", None)
        if lost := [str(key) for key, value in values.items() if key not in theirs or theirs[key] != value]:
            message = f"Merging {page.file} would lose this in its front matter: {', '.join(lost)}. "
            message += f"Remove that, or give {move.destination_file} the same, and try again."
            raise MdselError("NOT_EDITABLE", message, file=page.provenance.file_path, line=1)
    elif move.destination:
        theirs = parse_front_matter(move.destination.source.header)
        text = page.markdown_of(move.section)
        keys = [*_variables_in(text, values | theirs), *(_RENDERING_KEYS if TEMPLATE.search(text) else ())]
        if differing := [key for key in keys if values.get(key) != theirs.get(key)]:
            message = f"The moved text has template tags, and {move.destination_file} differs in this front matter: "
            message += f"{', '.join(differing)}. Make it the same in both pages, and try again."
            raise MdselError("NOT_EDITABLE", message, file=page.provenance.file_path, line=1)
    if isinstance(aliases := values.get("aliases"), dict) and not move.stays_in_page:
        names = {str(name).lstrip("#") for name in aliases}
        moved = page.blocks[move.section.number : move.section.stop]
        if lost := [name for block in moved for name in block.aliases if name in names]:
            message = f"The front matter of {page.file} gives the moved text an alias, which would be lost: "
            message += f'{", ".join(lost)}. Write it in the heading instead, as in <a id="{lost[0]}"></a>.'
            raise MdselError("NOT_EDITABLE", message, file=page.provenance.file_path, line=1)


def front_matter_of_new_page(move: SectionMove) -> list[str]:
    """Return the lines of front matter that a section needs as a page of its own, as the source has them."""
    header = move.source.source.header
    values = parse_front_matter(header)
    wanted = {*_RENDERING_KEYS, *_PRIVACY_KEYS, *_variables_in(move.source.markdown_of(move.section), values)}
    wanted_values = {key: value for key, value in values.items() if key in wanted}
    if not wanted_values:
        return []
    entries = re.finditer(r"""(?m)^["']?([\w-]+)["']? *:.*(?:\n(?:[ \t].*|- .*|(?=\n[ \t])))*""", header)
    lines = ["---", *"\n".join(entry[0] for entry in entries if entry[1] in wanted).split("\n"), "---"]
    if parse_front_matter("\n".join([*lines, ""])) != wanted_values:
        message = f"The new page needs this front matter, which cannot be copied: {', '.join(wanted_values)}. "
        message += "Create the page with that front matter, and then move the section into it."
        raise MdselError("NOT_EDITABLE", message, file=move.source.provenance.file_path, line=1)
    return [*lines, ""]


def _variables_in(text: str, values: dict[str, Any]) -> list[str]:
    """Return the keys of front matter that a text's template tags may use."""
    names = {name for tag in TEMPLATE.findall(text) for name in re.findall(r"\w+", tag)}
    return [key for key in values if key in names]
