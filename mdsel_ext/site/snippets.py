"""Finding the lines that include a file through pymdownx.snippets, and the files that they name."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from mdsel_ext.disk import Disk, is_below
from mdsel_ext.site.config import YAML_TAG, SiteConfig, as_list

# A line with the marker and a name in quotes, or with the marker alone, which opens or closes a list of names.
_MARKER_LINE = re.compile(
    r"""(?P<margin>[> \t]*)(?P<escape>;*)-+8<-+(?:[ \t]+(?P<quote>["'])(?P<name>.+)(?P=quote))?"""
)
# The line numbers or the section that may follow a file's name.
_SELECTION = re.compile(r"(?i):(?:[-\d:,]*|[a-z][-\w]*)$")


class SnippetLine(NamedTuple):
    """A line that names a snippet."""

    line: int  # Counted from 0.
    span: tuple[int, int]  # The columns of the file's name, without any line numbers or section.
    name: str
    selection: str  # The line numbers or the section that follow the name, without the colon.


def snippet_lines(lines: Sequence[str]) -> Iterator[SnippetLine]:
    """Yield each line of a file that includes a snippet.

    As in the extension, a line in a code block counts too. So does one in a blockquote, because its author means the
    file, although the extension leaves such a line as text.
    """
    in_list = False
    for number, line in enumerate(lines):
        marker = _MARKER_LINE.fullmatch(line) if "8<-" in line else None
        if marker and not marker["name"]:
            in_list ^= not marker["escape"] and ">" not in marker["margin"]
        elif (marker and not marker["escape"] and not in_list) or (in_list and not marker):
            start, end = marker.span("name") if marker else (0, len(line))
            written = line[start:end]
            name = without_selection(written.strip()).strip()
            if name and not name.startswith(";"):
                start += written.index(name)
                yield SnippetLine(number, (start, start + len(name)), name, line[start + len(name) : end].strip(" :"))


def without_selection(name: str) -> str:
    """Remove the line numbers or the section from the end of a snippet's name."""
    return _SELECTION.sub("", name)


class SnippetSearch(NamedTuple):
    """Where the extension looks for a snippet."""

    bases: Sequence[str]  # The full paths of the option `base_path`. Each is a folder or a single file.
    is_restricted: bool  # Whether a snippet must be inside its base.

    def find(self, name: str, disk: Disk) -> tuple[str, str] | None:
        """Return the folder that a snippet's name is relative to and the snippet's path, or None if it is missing."""
        for base in self.bases:
            is_folder = disk.is_folder(base)
            folder = base if is_folder else os.path.dirname(base)
            path = os.path.normpath(os.path.join(folder, name))
            is_allowed = (not self.is_restricted or is_below(path, base)) if is_folder else path == base
            if is_allowed and disk.exists(path):
                return folder, path
        return None


def snippet_options(site: SiteConfig) -> Mapping[str, Any] | None:
    """Return a site's options for pymdownx.snippets, or None if it does not use the extension."""
    found = (options for name, options in (site.extensions or {}).items() if name.startswith("pymdownx.snippets"))
    return next(found, None)


def appended_names(site: SiteConfig) -> list[str]:
    """Return the names of the snippets that the option `auto_append` adds to every page."""
    return list(map(without_selection, as_list((snippet_options(site) or {}).get("auto_append"))))


def snippet_search(site: SiteConfig, page_folder: str) -> SnippetSearch:
    """Return where a page in this folder looks for its snippets, including those that other snippets name."""
    options = snippet_options(site) or {}
    written = options.get("base_path") or "."
    bases = []
    for base in written if isinstance(written, list) else [written]:
        if isinstance(base, Mapping) and base.get(YAML_TAG) == "!relative":
            prefix, _, rest = str(base.get("value")).partition("/")
            base = os.path.join(site.placeholder_folders.get(prefix, page_folder), rest)
        bases.append(os.path.normpath(os.path.join(site.root, str(base))))
    return SnippetSearch(tuple(bases), options.get("restrict_base_path") is not False)
