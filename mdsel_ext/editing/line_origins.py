"""Where each line comes from, after a change has moved lines within a file or between files."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from mdsel_ext.files import relative_path


class FileLine(NamedTuple):
    """A line of a Markdown file."""

    file: str  # In `MovedLines`, this is a real path. In `SiteLines`, it is relative to the docs folder.
    number: int  # Counted from 1.


class MovedLines(NamedTuple):
    """The result of moving lines from the first of the full `paths` to the last. There are one or two."""

    paths: Sequence[str]
    origins: Sequence[Sequence[FileLine | None]]  # For each path, the origin of each line. An added line has None.


class SiteLines:
    """The origins of lines, with each file named as one site names it. Other files' lines stay where they are."""

    def __init__(self, moved: MovedLines, docs_dir: str) -> None:
        self.files = [relative_path(path, docs_dir) for path in moved.paths]
        names = dict(zip(map(os.path.realpath, moved.paths), self.files, strict=True))
        self._origins = {
            FileLine(file, number): FileLine(names[origin.file], origin.number)
            for file, lines in zip(self.files, moved.origins, strict=True)
            for number, origin in enumerate(lines, 1)
            if origin
        }
        self._places: dict[FileLine, FileLine] = {}
        for place, origin in self._origins.items():
            if origin not in self._places or place.file == origin.file:
                self._places[origin] = place

    def origin_of(self, file: str, number: int) -> FileLine | None:
        """Return the old place of a line, or None if it is new. Text that is appended to a page has the number 0."""
        line = FileLine(file, number)
        return self._origins.get(line) if number and file in self.files else line

    def place_of(self, file: str, number: int) -> FileLine | None:
        """Return the new place of a line, or None if it is gone. A line that was copied counts as staying."""
        line = FileLine(file, number)
        return self._places.get(line) if number and file in self.files else line


NO_MOVED_LINES = MovedLines((), ())
