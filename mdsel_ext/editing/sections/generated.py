"""Listing what a move may do to content that is not parsed: docstrings, HTML, and the tags of include-markdown."""

import posixpath
import re
from collections.abc import Iterator
from urllib.parse import urlsplit

from mdsel_ext.editing.inclusions import TagUse
from mdsel_ext.editing.mentions.docstrings import docstring_lines
from mdsel_ext.editing.refactor.pending import SiteChange
from mdsel_ext.editing.sections.relocation import Relocation
from mdsel_ext.editing.verify.included_ids import IncludedIds, heading_ids, id_stem
from mdsel_ext.editing.verify.links import id_in_url, link_uses
from mdsel_ext.model.page import Page
from mdsel_ext.site.includes import includes_in
from mdsel_ext.site.plugins import enabled


def report_generated_content(pending: SiteChange, relocation: Relocation, moved: range, shifts_levels: bool) -> None:
    """Report the directives that need a look. `moved` has the numbers of the moved lines in the source."""
    source, destination = relocation.source_file, relocation.destination_file
    changes_folder = posixpath.dirname(source) != posixpath.dirname(destination)
    concerns = " and ".join([*["heading levels"] * shifts_levels, *["relative links"] * changes_folder])
    page = relocation.old_pages[source]
    for number in (page.line_number(index) for index, _ in docstring_lines(page)):
        if (
            number in moved
            and (concerns or source != destination)
            and (place := pending.lines.place_of(source, number))
        ):
            problem = "A build adds content here, such as docstrings, and it has moved."
            problem += f" Check its {concerns}." if concerns else ""
            problem += " The old URLs of its anchors are neither listed nor kept." if source != destination else ""
            pending.report(pending.path_of(place.file), place.number, problem)
    for block in page.blocks_of("block:html") if shifts_levels else ():
        place = pending.lines.place_of(source, block.lines[0]) if block.lines[0] in moved else None
        if place and re.search(r"(?i)<h[1-6][\s>]", page.markdown_of(block)):
            problem = "This HTML has a heading, which keeps its level, unlike those around it. Check it."
            pending.report(pending.path_of(place.file), place.number, problem)
    for use in (use for use in pending.inclusions.tags if not use.include.is_exclusion):
        number = pending.file(use.written_in).line_at(use.include.span[0]) + 1
        origin = pending.lines.origin_of(pending.file_at(use.written_in), number)
        has_moved = bool(origin and origin.file == source and origin.number in moved)
        for problem in _tag_problems(pending, relocation, use, has_moved, shifts_levels, changes_folder):
            pending.report(use.written_in, number, problem)


def _tag_problems(
    pending: SiteChange, relocation: Relocation, use: TagUse, has_moved: bool, shifts_levels: bool, changes_folder: bool
) -> Iterator[str]:
    for file in map(pending.file_at, use.paths):
        if file == relocation.source_file and relocation.is_merge:
            reason = f"this tag includes {file}, which the merge deletes"
            raise relocation.sites.refusal(pending.file_at(use.written_in), None, reason, "Change the tag first.")
        if file in pending.lines.files:
            yield f"The move changes {file}, which this tag includes. Check this page."
        elif use.page in pending.lines.files and (included := pending.before.page_at(pending.site, file)):
            if has_moved and shifts_levels and included.numbers.get("heading"):
                yield f"The headings in {file} keep their levels, unlike those around them. Set heading-offset."
            anchors = relocation.anchors[relocation.source_file if has_moved else use.page]
            for url in (link.url for link in link_uses(included)):
                is_relative = not (urlsplit(url).scheme or url.startswith(("/", "#")))
                is_to_page = url.startswith("#") and id_in_url(url) not in included.named
                is_separated = (anchors.file_for(url[1:]) or use.page) != use.page or anchors.updated(url[1:]) != url[
                    1:
                ]
                is_left = has_moved and use.page != relocation.source_file and not anchors.file_for(url[1:])
                is_rebased = is_relative and has_moved and changes_folder and not use.rewrites_links
                if is_rebased or (is_to_page and (is_separated or is_left)):
                    yield f"The link {url} in {file} is relative to the page that includes it, and may now be broken."


def may_move_unknown_ids(pending: SiteChange, source: Page | None, moved: range) -> bool:
    """Return whether the moved lines have a directive whose ids cannot be told from its text, such as a macro."""
    if source is None:
        return False
    is_dotted = any(
        plugin.has_dotted_ids and plugin.has_dotted_ids(options) for plugin, options in enabled(pending.site)
    )
    known = {index for index, _ in docstring_lines(source) if is_dotted}
    others = (index for index in source.directives if source.line_number(index) in moved and index not in known)
    return any(not list(includes_in(source.source.lines[index], pending.site)) for index in others)


def note_uncertain_ids(pending: SiteChange, relocation: Relocation) -> None:
    """Note the ids whose page or numbering is unknown, because of the headings in the files that tags include."""
    uses = (use for use in pending.inclusions.tags if use.page in pending.lines.files and not use.include.is_exclusion)
    files = {pending.file_at(path) for use in uses for path in use.paths}
    included = [id for file in files for id in heading_ids(pending.before.page_at(pending.site, file))]
    own = [id for file in pending.lines.files for id in heading_ids(relocation.old_pages.get(file))]
    shared = set(map(id_stem, included)) & set(map(id_stem, own))
    count = len(included) + len(own)
    uncertain = {f"{stem}_{number}" if number else stem for stem in shared for number in range(count)}
    uncertain |= relocation.ids_in_both_halves()
    pending.included_ids |= {file: IncludedIds(set(), uncertain) for file in pending.lines.files if uncertain}
