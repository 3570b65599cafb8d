"""Expand the blocks that an extension generates without Markdown source, such as mkdocstrings' API reference.

The author writes a directive, such as `::: tides.Boat`, and the extension generates HTML for it. That HTML is converted
to Markdown, which replaces the directive in the source as a snippet's text would.

A draft is a block under construction. The stash is Python-Markdown's list of finished HTML, a slot is an index in that
list, and a placeholder is the text that stands for a slot in the tree.
"""

import re
from bisect import bisect_left
from itertools import pairwise
from xml.etree.ElementTree import Element

from mdsel_ext.assembling.draft import Draft, nest_sections
from mdsel_ext.model.block import heading_level
from mdsel_ext.model.page import Definition, Page
from mdsel_ext.parsing.stash import Stash, placeholder
from mdsel_ext.parsing.visible import TextReader
from mdsel_ext.text.html import HTML_TAG, attributes_of, unescape, without_decorations

_HEADING = re.compile(r"(?s)<(h[1-6])\b[^<>]*>.*?</\1>")


def expand_generated(page: Page, document: Draft, stash: Stash, reader: TextReader) -> Page:
    """Return the page with each directive replaced by the Markdown that it generated.

    The drafts are updated in place: generated ones get sections, and all later positions are shifted to match.
    """
    source, drafts = page.source, document.with_descendants()
    lines: list[str] = []
    origins: list[int] = []  # the line number in the file of each of `lines`
    # `ends` has the last line of each directive. `shifts[n]` is how far the lines after the first n directives move.
    ends, shifts = [], [0]
    done = 0  # how many lines of the old source have been copied or replaced
    for draft in sorted((draft for draft in drafts if draft.generated), key=lambda draft: draft.first or 0):
        if draft.first is None or draft.last is None or draft.slot is None or draft.first < done:
            # The directive was not found, or overlaps the previous one. The block gets only its visible text.
            draft.content = [reader.of_tree(draft.markup, draft.anchors)]
            continue
        lines += source.lines[done : draft.first]
        directive = source.lines[draft.first]
        margin = re.split(r"[^> \t]", directive, maxsplit=1)[0]  # the indentation and `>` marks before the directive
        generated = _convert_generated(draft, draft.slot, len(lines), stash, reader) or [directive[len(margin) :]]
        lines += [(margin + line).rstrip() for line in generated]
        origins += [*source.origins[done : draft.first], *[source.origins[draft.first]] * len(generated)]
        ends.append(draft.last)
        done = draft.last + 1
        shifts.append(len(lines) - done)

    def moved(first: int, last: int) -> tuple[int, int]:
        """Translate a span of the old source into the expanded source. A span that ends with a directive grows."""
        return first + shifts[bisect_left(ends, first)], last + shifts[bisect_left(ends, last + 1)]

    # `drafts` lacks the children that `_convert_generated` added, which already have their final positions.
    for draft in drafts:
        if draft.first is not None and draft.last is not None:
            draft.first, draft.last = moved(draft.first, draft.last)
            draft.margins = [(margin, moved(first, first)[0]) for margin, first in draft.margins]
    definitions = [Definition(kind, label, *moved(first, last)) for kind, label, first, last in page.definitions]
    skipped = [moved(index, index)[0] for index in page.skipped_lines]
    lines, origins = [*lines, *source.lines[done:]], [*origins, *source.origins[done:]]
    expanded = source._replace(lines=lines, origins=origins, body_stop=source.body_stop + shifts[-1], has_made_ids=True)
    return page._replace(
        source=expanded, definitions=definitions, skipped_lines=skipped, source_before_generation=source
    )


class _BalancedHtml:
    """A slice of HTML that balances its tags when `str()` is called. That is slow, and most slices never need it."""

    def __init__(self, markup: str) -> None:
        self._markup = markup

    def __str__(self) -> str:
        from bs4 import BeautifulSoup

        return str(BeautifulSoup(self._markup, "html.parser"))


def _convert_generated(directive: Draft, slot: int, first_line: int, stash: Stash, reader: TextReader) -> list[str]:
    """Convert the HTML that a directive generated to lines of Markdown, and give the directive's draft its children.

    The HTML, which is in `slot`, is sliced before and after each heading. A heading becomes a section, and any other
    slice becomes an HTML block. `first_line` is the index that the first returned line has in the expanded source.
    """
    from mdsel_ext.parsing.from_html import to_markdown

    html = stash.html(slot)
    boundaries = [0, *(offset for heading in _HEADING.finditer(html) for offset in heading.span()), len(html)]
    lines: list[str] = []
    children: list[Draft] = []
    for index, (start, end) in enumerate(pairwise(boundaries)):
        markup = stash.restore(html[start:end])
        markdown = to_markdown(markup)
        if not markdown:
            continue
        markup = without_decorations(markup)
        # Each slice gets a slot of its own, so that it can be rendered without the others.
        child = Draft("block:html", [placeholder(stash.add(_BalancedHtml(markup)))], from_html=True)
        child.content = [reader.of_html(markup, child.anchors)]
        # Every second slice is a heading.
        heading = re.match(HTML_TAG, markup) if index % 2 else None
        if heading:
            child.type, child.title = f"heading:{heading['name']}", str(child.content[0])
            child.slot, child.offset = slot, start  # Its `data-mdsel` attributes go into the original HTML.
            child.level = heading_level(child.type)
            child.id = next((unescape(value) for name, value, _ in attributes_of(heading) if name == "id"), None)
        if lines:
            lines.append("")
        child.first = first_line + len(lines)
        lines += markdown.split("\n")
        child.last = first_line + len(lines) - 1
        children.append(child)
    for section, _ in nest_sections(directive, list(children)):
        if inside := section.children():
            section.last = inside[-1].last
    # Render the directive as a `<div>` of its children's placeholders, so that each child has an element in the tree.
    wrapper = Element("div")
    wrapper.text = "".join(str(child.markup[0]) for child in children)
    directive.markup = [wrapper]
    return lines
