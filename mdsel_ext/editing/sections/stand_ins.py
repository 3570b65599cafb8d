"""Moving the sections of a page that only stands in for another file, as `--8<-- "CONTRIBUTING.md"` does.

The file's text is put into the page in memory. The move is then made and verified as in any page, and the result goes
back into the file.
"""

import os
from collections.abc import Iterator
from typing import NamedTuple

from mdsel_ext.disk import is_below
from mdsel_ext.editing.change import PendingChange
from mdsel_ext.editing.inclusions import Inclusions
from mdsel_ext.editing.related import Reading, referring_files, related_readings
from mdsel_ext.editing.sections.arguments import SectionMove
from mdsel_ext.editing.sections.extent import extent_of
from mdsel_ext.editing.text_file import Splice, TextFile
from mdsel_ext.editing.verify.links import link_uses
from mdsel_ext.editing.verify.sites import SiteVersions, side_effect
from mdsel_ext.files import relative_path
from mdsel_ext.linking.targets import BROKEN
from mdsel_ext.model.page import Page
from mdsel_ext.site.config import SiteConfig
from mdsel_ext.sources.files.source import FileSource


class StandIn(NamedTuple):
    """A page with nothing in it but its front matter and one snippet, which is a whole file that only it shows."""

    page: Page
    page_file: TextFile
    included: TextFile
    start: int  # The number of lines in the page's front matter.


def inline_stand_ins(change: PendingChange, move: SectionMove) -> list[StandIn]:
    """Put the text of their files into those pages of a move whose selected sections are included."""
    selected = [(move.source, move.section), (move.destination, move.target)]
    pages = dict.fromkeys(page for page, block in selected if page and block and block.is_section)
    stand_ins = [found for page in pages if page.source.includes and (found := _stand_in(change, move.site, page))]
    for _, page_file, included, start in stand_ins:
        change.set_splices(page_file, [Splice(start, len(page_file.lines), included.lines)])
    change.end_step()
    after = change.after() if stand_ins else change.source
    for stand_in in stand_ins:
        _require_same_text(stand_in, stand_in.page, after.page_at(move.site, stand_in.page.file))
    return stand_ins


def _stand_in(change: PendingChange, site: SiteConfig, page: Page) -> StandIn | None:
    editable = change.editable(page)
    body = extent_of(editable, page.blocks[0])
    entries = [entry for entry in change.source.entries().values() if entry.site.key == site.key]
    inclusions = Inclusions(site, entries)
    use = next(
        (use for use in inclusions.snippets_of(editable.entry.path) if use.written_in == editable.entry.path), None
    )
    written = [line for line in editable.file.lines[body.start :] if line.strip()]
    if use is None or use.line.selection or len(written) != 1 or not written[0].startswith("-"):
        return None
    path = os.path.realpath(use.path)
    snippets = (other.path for entry in entries for other in inclusions.snippets_of(entry.path))
    shown = [*snippets, *(path for tag in inclusions.tags for path in tag.paths), *(entry.path for entry in entries)]
    if list(map(os.path.realpath, shown)).count(path) != 1 or not is_below(path, os.path.realpath(site.root)):
        return None
    return StandIn(page, editable.file, change.file(use.path), body.start)


def restore_stand_ins(change: PendingChange, move: SectionMove, stand_ins: list[StandIn], on_disk: FileSource) -> None:
    """Put each page's new text into its file, and its one line back into the page. `on_disk` has the unchanged site."""
    change.end_step()
    inlined = change.after()
    for page, page_file, included, start in stand_ins:
        current, file = change.file(page_file.path), change.file(included.path)
        change.set_splices(file, [Splice(0, len(file.lines), current.lines[start:])])
        change.revert(current)
        if page.file == move.source.file:
            change.write_last(file)
        problem = f"The text of {page.provenance.file_path} is written in {included.display_path}"
        change.warnings.append(f"{problem}, so that is the file which was changed.")
    change.end_step()
    after = change.after()
    for stand_in in stand_ins:
        change.reports.move(stand_in.page_file.path, stand_in.included.path, -stand_in.start)
        _require_same_text(stand_in, *(pages.page_at(move.site, stand_in.page.file) for pages in (inlined, after)))
        for reading in related_readings(on_disk, move.site, stand_in.included.path):
            for path, line, problem in _broken_on_github(change, reading, stand_in.included.path):
                change.report(path, line, problem)


def _require_same_text(stand_in: StandIn, one: Page | None, other: Page | None) -> None:
    texts = {page and "\n".join(page.source.lines[: page.source.body_stop]).strip("\n") for page in (one, other)}
    if len(texts) > 1:
        reason = f"{stand_in.included.display_path} is read differently as a snippet than as a page"
        raise side_effect(reason, "Move the text by hand.", stand_in.page.provenance.file_path)


def _broken_on_github(change: PendingChange, reading: Reading, path: str) -> Iterator[tuple[str, int, str]]:
    """Yield the path, line and message of each link that worked on GitHub, and is in the file or leads to it."""
    sites, stem = SiteVersions(change, reading.site, reading.source), os.path.splitext(os.path.basename(path))[0]
    own = relative_path(path, os.path.realpath(reading.site.root))
    files = referring_files(reading, [stem], [os.path.join(reading.site.root, own)])
    for old, new in sites.other_pairs(files):
        old_origin, new_origin = sites.origins(old.file)
        broken = [
            link.url
            for link in link_uses(old)
            if sites.old_resolver.follow(old_origin, link.url, link.syntax).status == BROKEN
        ]
        for link in link_uses(new):
            target = sites.new_resolver.follow(new_origin, link.url, link.syntax)
            if target.status == BROKEN and link.url not in broken:
                yield sites.path_of(old.file), link.line, f"On GitHub, the link {link.url} is broken: {target.problem}."
