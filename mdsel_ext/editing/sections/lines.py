"""Taking lines out of a file and putting others in, while remembering where each line comes from."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from enum import Enum
from typing import NamedTuple

from mdsel_ext.editing.line_origins import FileLine
from mdsel_ext.editing.text_file import Splice, TextFile


class Line(NamedTuple):
    """A line of a new file, with the old line that it is made from, if any."""

    text: str
    origin: FileLine | None = None


class Gap(Enum):
    """A place where lines were taken out or put in. The blank lines around it are tidied."""

    BLANK = "There must be a blank line here, unless this is the start or the end."
    ANY = "No blank line is needed here, but two runs of them must not add up."


Piece = Line | Gap


def line_of(file: TextFile, position: int) -> Line:
    """Return a file's line, whose `position` is counted from 0."""
    return Line(file.lines[position], FileLine(file.path, position + 1))


def tidied(pieces: Sequence[Piece]) -> list[Line]:
    """Return the lines, with the right blank lines in place of each gap."""
    lines: list[Line] = []
    gap: Gap | None = None
    for piece in pieces:
        if isinstance(piece, Gap):
            gap = Gap.BLANK if gap is Gap.BLANK else piece
            continue
        is_after_text = bool(lines and lines[-1].text.strip())
        if piece.text.strip():
            lines += [Line(""), piece] if gap is Gap.BLANK and is_after_text else [piece]
            gap = None
        elif not gap or is_after_text:
            lines.append(piece)
    while gap and lines and not lines[-1].text.strip():
        lines.pop()
    return lines


def rearranged(file: TextFile, removed: Collection[int], inserted: Mapping[int, Sequence[Piece]]) -> list[Line]:
    """Return a file's new lines. `inserted` has the pieces that go before a position, which may be the file's end."""
    pieces: list[Piece] = []
    for position in range(len(file.lines) + 1):
        pieces += [Gap.BLANK, *inserted[position], Gap.BLANK] if position in inserted else []
        if position < len(file.lines):
            pieces.append(Gap.ANY if position in removed else line_of(file, position))
    return tidied(pieces)


def splices_for(file: TextFile, lines: Sequence[Line], moved: Collection[int]) -> Iterator[Splice]:
    """Yield the splices that give a file these lines. A line that stays, and is not among `moved`, is left alone."""
    start, new = 0, list[str]()
    for line in lines:
        position = line.origin.number - 1 if line.origin and line.origin.file == file.path else -1
        if position >= start and position not in moved and line == line_of(file, position):
            yield from [Splice(start, position, new)] if new or start < position else []
            start, new = position + 1, []
        else:
            new.append(line.text)
    yield from [Splice(start, len(file.lines), new)] if new or start < len(file.lines) else []
