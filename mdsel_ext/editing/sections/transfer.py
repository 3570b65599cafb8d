"""The first step of a move: taking the lines out of the source and putting them into the destination."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from mdsel_ext.editing.change import PendingChange
from mdsel_ext.editing.definitions import without_margin
from mdsel_ext.editing.line_origins import FileLine
from mdsel_ext.editing.sections.arguments import SectionMove
from mdsel_ext.editing.sections.definitions import Definitions, outermost
from mdsel_ext.editing.sections.extent import ANCHOR_LINE, arrival, extent_of, title_of
from mdsel_ext.editing.sections.front_matter import front_matter_of_new_page, require_no_lost_front_matter
from mdsel_ext.editing.sections.headings import added_heading, heading_edits, new_levels
from mdsel_ext.editing.sections.includes import update_includes
from mdsel_ext.editing.sections.lines import Gap, Line, Piece, line_of, rearranged, splices_for, tidied
from mdsel_ext.editing.text_file import TextFile
from mdsel_ext.errors import MdselError
from mdsel_ext.excerpts.relink import apply_edits
from mdsel_ext.model.page import Definition


class Transfer:
    """The move of some lines, which is checked when this is made. `apply` adds it to the change, as whole steps.

    A `position` counts the lines of the source's file from 0, and an `index` counts the page's source lines.
    """

    def __init__(self, change: PendingChange, move: SectionMove) -> None:
        self._change, self._move, self._page = change, move, move.source
        self._editable = editable = change.editable(move.source)
        if move.is_merge and os.path.islink(editable.entry.path):
            message = f"{move.source.file} is a symlink, so merging it would delete another file. Merge it by hand."
            raise MdselError("NOT_EDITABLE", message, file=editable.entry.display_path)
        require_no_lost_front_matter(move)
        self.extent = extent_of(editable, move.section)
        self._arrival, self._level = arrival(move, move.destination and change.editable(move.destination))
        self.levels = new_levels(move, self._level)
        self._headings = heading_edits(editable, self.levels)
        self._definitions = Definitions(move, editable, self.extent)
        self._indexes: dict[int, list[int]] = defaultdict(list)  # The source lines that each position became.
        for index in range(self._page.source.body_stop):
            self._indexes[editable.line_of(index)].append(index)

    def apply(self) -> list[list[FileLine | None]]:
        """Move the lines, and return the origin of each line of the source and, if it is another, the destination."""
        change, move = self._change, self._move
        if not move.destination:
            change.create(move.destination_path, b"")
        update_includes(change, move, self.extent)
        change.end_step()
        source, path = change.file(move.source_path), move.destination_path
        text, definitions = self._moved_text(source), self._definitions
        unneeded = self._positions_of(item for item in definitions.all if item not in definitions.staying)
        removed = {*self.extent, *unneeded}
        left_behind = self._copies(source, definitions.staying, from_extent=True)
        inserted = {self.extent.start: left_behind}
        if move.stays_in_page:
            place = self.extent.start if self._arrival in self.extent else self._arrival
            inserted[place] = [*text, Gap.BLANK, *inserted.get(place, [])]
        lines = {source.path: [] if move.is_merge else rearranged(source, removed, inserted)}
        if not move.destination:
            text = [*map(Line, front_matter_of_new_page(move)), *text]
            ending = "\r\n" if b"\r\n" in source.data else "\n"
            change.create(path, "".join(line.text + ending for line in text).encode())
            lines[change.file(path).path] = text
        elif not move.stays_in_page:
            destination = change.file(path)
            lines[destination.path] = rearranged(destination, (), {self._arrival: text})
            change.set_splices(destination, list(splices_for(destination, lines[destination.path], ())))
        change.write_last(source)
        if move.is_merge:
            change.delete(source)
        else:
            change.set_splices(source, list(splices_for(source, lines[source.path], self.extent)))
        change.end_step()
        return [[line.origin for line in new] for new in lines.values()]

    def _moved_text(self, file: TextFile) -> list[Line]:
        """Return the lines as they arrive, with the definitions that they need."""
        definitions, edits = self._definitions, self._definitions.edits
        unneeded = self._positions_of(item for item in definitions.all if item not in definitions.going)
        pieces: dict[int, Piece] = {}
        for position in self.extent:
            line, index = line_of(file, position), next(iter(self._indexes[position]), -1)
            text: str | None = line.text
            if index >= 0 and self._editable.is_written_here(index):
                text = self._headings.get(index, str)(apply_edits(line.text, edits.get(index, [])))
            pieces[position] = Gap.ANY if text is None or position in unneeded else line._replace(text=text)
        copies = self._copies(file, definitions.going, from_extent=False)
        return tidied([Gap.BLANK, *self._under_one_heading(pieces), Gap.BLANK, *copies, Gap.BLANK])

    def _under_one_heading(self, pieces: dict[int, Piece]) -> Iterator[Piece]:
        """Yield the pieces, starting with the heading that they all belong to."""
        move, page = self._move, self._page
        title = title_of(page) if move.is_merge else move.section
        if title is None:
            yield from (Line(added_heading(page, self._level)), Gap.BLANK)
        elif move.is_merge or not move.destination:
            first, last = map(self._editable.line_of, (title.first, page.heading_stop(title) - 1))
            start = extent_of(self._editable, title).start
            heading = [piece for at in range(start, last + 1) if isinstance(piece := pieces.pop(at), Line)]
            yield from heading if move.destination else _with_anchors_inside(heading, first - start)
            if above := [pieces.pop(position) for position in range(self.extent.start, start)]:
                yield from (Gap.BLANK, *above, Gap.BLANK)  # What was above a merged page's title goes below it.
        yield from pieces.values()

    def _positions_of(self, definitions: Iterable[Definition]) -> set[int]:
        """Return the positions of those of the definitions that are written in the page's own file."""
        indexes = (index for item in definitions for index in range(item.first, item.last + 1))
        return {self._editable.line_of(index) for index in indexes if self._editable.is_written_here(index)}

    def _copies(self, file: TextFile, definitions: set[Definition], from_extent: bool) -> list[Piece]:
        """Return the lines of those of the definitions that are inside the moved lines, or else outside them."""
        page, pieces, previous = self._page, list[Piece](), None
        edits = {} if from_extent else self._definitions.edits
        for item in outermost(
            item for item in definitions if self._definitions.is_in_extent(item.first) == from_extent
        ):
            position, indexes = self._editable.line_of(item.first), range(item.first, item.last + 1)
            is_with_previous = previous and previous.kind == item.kind and previous.first == previous.last
            pieces += [] if is_with_previous else [Gap.BLANK]
            if self._includes_only_definitions(position) and not any(map(edits.get, self._indexes[position])):
                line = line_of(file, position)  # The snippet stays the one place where these are written.
                pieces += [] if line in pieces else [Gap.BLANK, line, Gap.BLANK]
            else:
                texts = [apply_edits(page.source.lines[index], edits.get(index, [])) for index in indexes]
                origins = (FileLine(file.path, page.line_number(index)) for index in indexes)
                pieces += map(Line, without_margin(page, texts), origins)
            previous = item
        return pieces

    def _includes_only_definitions(self, position: int) -> bool:
        page, indexes = self._page, self._indexes[position]
        is_include = re.match(r"-+8<-+ ", self._editable.file.lines[position])
        kinds = (page.definition_at.get(index) for index in indexes if page.source.lines[index].strip())
        return bool(is_include) and all(item and item.kind != "footnote" for item in kinds)


def _with_anchors_inside(lines: list[Line], count_above: int) -> list[Line]:
    """Put the anchors in the lines above a heading into it. MkDocs takes a title only from the start of a page."""
    above, (heading, *underline) = lines[:count_above], lines[count_above:]
    anchors = "".join(line.text.strip() for line in above if ANCHOR_LINE.fullmatch(line.text))
    title = re.sub(r"^ *(?:#+[ \t]*)?", lambda marks: marks[0] + anchors, heading.text)
    return [*(line for line in above if not ANCHOR_LINE.fullmatch(line.text)), heading._replace(text=title), *underline]
