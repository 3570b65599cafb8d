"""The URLs of the headings that move to another page because a tag of include-markdown does."""

import re
from collections import Counter

from mdsel_ext.editing.refactor.pending import SiteChange
from mdsel_ext.editing.sections.relocation import Relocation
from mdsel_ext.editing.verify.included_ids import heading_ids, id_stem
from mdsel_ext.model.block import Block
from mdsel_ext.model.page import Page
from mdsel_ext.parts.links import blocks_by_line
from mdsel_ext.site.redirects import Address, MovedUrl

# A heading, an underline or another tag, in a file whose parse does not show what is included.
_POSSIBLE_HEADING = re.compile(r"(?im)^[ \t>]*(?:#|[=-]+\s*$)|<h[1-6]|\{%")
_ONE_TAG = re.compile(r"(?s)\{%(?:(?!%\}).)*%\}")


def included_heading_urls(pending: SiteChange, relocation: Relocation) -> list[MovedUrl]:
    """Return the old and new addresses of the included headings. Report each tag whose ids only a build can tell."""
    source, destination, tags = relocation.source_file, relocation.destination_file, list(relocation.moved_tags())
    if not tags:
        return []
    uses = [use for use in pending.inclusions.tags if use.page in pending.lines.files and not use.include.is_exclusion]
    pages = {path: pending.before.page_at(pending.site, pending.file_at(path)) for use in uses for path in use.paths}
    # Equal titles are numbered across a page and all that it includes.
    parts = [*relocation.new_pages.values(), *(pages[path] for use in uses for path in use.paths)]
    parts_with_stem = Counter(stem for page in parts for stem in set(map(id_stem, heading_ids(page))))
    old = relocation.old_pages[source]
    blocks = {old.line_number(index): block for index, block in old.derived(blocks_by_line).items()}

    urls = []
    for use, old_line, new_line in tags:
        block = blocks.get(old_line)
        is_as_parsed = block and _is_only_a_tag(old, block) and not use.include.delimiters
        for path in use.paths:
            page, file = pages[path] if is_as_parsed else None, pending.inclusions.read(path)
            ids = heading_ids(page)
            certain = [id for id in ids if parts_with_stem[id_stem(id)] == 1]
            urls += [MovedUrl(Address(source, id), Address(destination, id)) for id in certain]
            may_have_others = (page is None or page.directives) and file and _POSSIBLE_HEADING.search(file.text)
            if certain != ids or may_have_others:
                name = pending.file_at(path)
                problem = f"This tag has moved, and only a build can tell the ids of the headings in {name}."
                pending.report(use.written_in, new_line, f"{problem} Their old URLs may be neither listed nor kept.")
    return urls


def _is_only_a_tag(page: Page, block: Block) -> bool:
    """Return whether a block is a paragraph of one tag. In HTML or a sentence, a # may not start a heading."""
    return block.type == "block:paragraph" and bool(_ONE_TAG.fullmatch(page.markdown_of(block).strip()))
