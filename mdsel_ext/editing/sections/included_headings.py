"""The URLs of the headings that move to another page because a tag of include-markdown does."""

import re
from collections import Counter
from collections.abc import Iterator

from mdsel_ext.editing.inclusions import TagUse
from mdsel_ext.editing.refactor.pending import SiteChange
from mdsel_ext.editing.sections.relocation import Relocation
from mdsel_ext.editing.verify.included_ids import heading_ids, id_stem
from mdsel_ext.model.page import Page
from mdsel_ext.site.redirects import Address, MovedUrl

# A heading, an underline or another tag, in a file whose parse does not show what is included.
_POSSIBLE_HEADING = re.compile(r"(?im)^[ \t>]*(?:#|[=-]+\s*$)|<h[1-6]|\{%")


def included_heading_urls(pending: SiteChange, relocation: Relocation) -> list[MovedUrl]:
    """Return the old and new addresses of the included headings. Report each tag whose ids only a build can tell."""
    source, destination = relocation.source_file, relocation.destination_file
    uses = [use for use in pending.inclusions.tags if use.page in pending.lines.files and not use.include.is_exclusion]
    if source == destination or not uses:
        return []
    pages = {path: pending.before.page_at(pending.site, pending.file_at(path)) for use in uses for path in use.paths}
    # Equal titles are numbered across a page and all that it includes.
    parts = [*relocation.new_pages.values(), *(pages[path] for use in uses for path in use.paths)]
    parts_with_stem = Counter(stem for page in parts for stem in set(map(id_stem, heading_ids(page))))

    urls = []
    for use, number in _moved_tags(pending, relocation, uses):
        for path in use.paths:
            page, file = pages[path], pending.inclusions.read(path)
            ids = heading_ids(page) if page and not use.include.delimiters else []
            certain = [id for id in ids if parts_with_stem[id_stem(id)] == 1]
            urls += [MovedUrl(Address(source, id), Address(destination, id)) for id in certain]
            is_whole = page and not (use.include.delimiters or page.directives)
            if certain != ids or (not is_whole and file and _POSSIBLE_HEADING.search(file.text)):
                problem = (
                    f"This tag has moved, and only a build can tell the ids of the headings in {pending.file_at(path)}."
                )
                pending.report(use.written_in, number, f"{problem} Their old URLs may be neither listed nor kept.")
    return urls


def _moved_tags(pending: SiteChange, relocation: Relocation, uses: list[TagUse]) -> Iterator[tuple[TagUse, int]]:
    """Yield each tag that has arrived in the destination, with its line number. One in code includes no headings."""
    source, destination = relocation.source_file, relocation.destination_file
    for use in (use for use in uses if use.page == destination == pending.file_at(use.written_in)):
        number = pending.file(use.written_in).line_at(use.include.span[0]) + 1
        origin = pending.lines.origin_of(destination, number)
        if origin and origin.file == source and not _is_verbatim(relocation.old_pages[source], origin.number):
            yield use, number


def _is_verbatim(page: Page, number: int) -> bool:
    return any(page.line_number(index) == number for index in page.verbatim_line_types)
