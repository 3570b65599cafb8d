"""Refusing a move that would lose something in the source page's front matter."""

from mdsel_ext.editing.sections.arguments import SectionMove
from mdsel_ext.editing.sections.extent import title_of
from mdsel_ext.errors import MdselError
from mdsel_ext.text.front_matter import parse_front_matter


def require_no_lost_front_matter(move: SectionMove) -> None:
    """Raise NOT_EDITABLE if a merged page has a setting that the destination lacks, or a moved section an alias."""
    page, values = move.source, parse_front_matter(move.source.source.header)
    if move.is_merge and move.destination:
        theirs, title = parse_front_matter(move.destination.source.header), title_of(page)
        if title is None or title.title == page.front_matter_title():  # The title stays, as the section's heading.
            values.pop("title", None)
        if lost := [str(key) for key, value in values.items() if key not in theirs or theirs[key] != value]:
            message = f"Merging {page.file} would lose this in its front matter: {', '.join(lost)}. "
            message += f"Move that to {move.destination_file} or remove it, and try again."
            raise MdselError("NOT_EDITABLE", message, file=page.provenance.file_path, line=1)
    elif isinstance(aliases := values.get("aliases"), dict) and not move.stays_in_page:
        names = {str(name).lstrip("#") for name in aliases}
        moved = page.blocks[move.section.number : move.section.stop]
        if lost := [name for block in moved for name in block.aliases if name in names]:
            message = f"The front matter of {page.file} gives the moved text an alias, which would be lost: "
            message += f'{", ".join(lost)}. Write it in the heading instead, as in <a id="{lost[0]}"></a>.'
            raise MdselError("NOT_EDITABLE", message, file=page.provenance.file_path, line=1)
