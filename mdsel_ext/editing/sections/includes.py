"""Updating the lines that include other files, for text that is about to move to another page."""

import os

from mdsel_ext.editing.change import PendingChange
from mdsel_ext.editing.inclusions import Inclusions, SnippetUse
from mdsel_ext.editing.refactor.includes import new_snippet_name, replace_tag_path
from mdsel_ext.editing.sections.arguments import SectionMove
from mdsel_ext.editing.sections.extent import SNIPPET_MARKER
from mdsel_ext.files import relative_path
from mdsel_ext.site.snippets import snippet_search


def update_includes(change: PendingChange, move: SectionMove, extent: range) -> None:
    """Update the includes in the moved lines `extent`, and the snippets that name a part of those lines."""
    if move.stays_in_page or move.site.is_repository:
        return
    entries = [entry for entry in change.source.entries().values() if entry.site.key == move.site.key]
    inclusions, path, new_path = Inclusions(move.site, entries), move.source_path, move.destination_path
    file, search = change.file(path), snippet_search(move.site, os.path.dirname(new_path))
    markers = (SNIPPET_MARKER.fullmatch(file.lines[position]) for position in extent if "8<-" in file.lines[position])
    disk = change.files_after()  # It has the destination's folder, which a snippet's name may be relative to.
    moved_parts = {marker["name"] for marker in markers if marker and marker["edge"].lower() == "start"}
    for use in inclusions.snippets_of(path):
        if use.written_in == path and use.line.line in extent:
            _rename(change, use, new_snippet_name(change, disk, use.line.name, use.folder, use.path, search))
    for entry in entries if moved_parts else ():
        for use in inclusions.snippets_of(entry.path):
            if os.path.realpath(use.path) == file.path and use.line.selection in moved_parts:
                _rename(change, use, relative_path(new_path, use.folder))
    for tag in inclusions.tags:
        if tag.written_in == path and file.line_at(tag.include.span[0]) in extent:
            replace_tag_path(change, move.site, tag, new_path)


def _rename(change: PendingChange, use: SnippetUse, name: str) -> None:
    if name != use.line.name:
        change.replace_in_line(change.file(use.written_in), use.line.line, use.line.span, name)
