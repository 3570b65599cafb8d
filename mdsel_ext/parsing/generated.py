"""Expand the blocks that an extension generates without Markdown source, such as mkdocstrings' API reference.

Their HTML is converted to Markdown. That Markdown replaces the directive in the source, as a snippet's text would.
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


def expand_generated(page: Page, document: Draft, stash: Stash, text: TextReader) -> Page:
    """Return the page with each directive replaced by the Markdown that it generated.

    The drafts are updated in place: generated ones get sections, and all later positions are shifted to match.
    """
    source, drafts = page.source, document.with_descendants()
    lines: list[str] = []
    origins: list[int] = []
    # `ends` has the last line of each directive. `shifts[n]` is how far the lines after the first n directives move.
    ends, shifts = [], [0]
    done = 0
    for draft in sorted((draft for draft in drafts if draft.generated), key=lambda draft: draft.first or 0):
        if draft.first is None or draft.last is None or draft.slot is None or draft.first < done:
            draft.content = [text.of_tree(draft.markup, draft.anchors)]
            continue
        lines += source.lines[done : draft.first]
        directive = source.lines[draft.first]
        margin = re.split(r"[^> \t]", directive, maxsplit=1)[0]
        generated = _convert_generated(draft, draft.slot, len(lines), stash, text) or [directive[len(margin) :]]
        lines += [(margin + line).rstrip() for line in generated]
        origins += [*source.origins[done : draft.first], *[source.origins[draft.first]] * len(generated)]
        ends.append(draft.last)
        done = draft.last + 1
        shifts.append(len(lines) - done)

    def moved(first: int, last: int) -> tuple[int, int]:
        """Translate a span of the old source into the expanded source."""
        return first + shifts[bisect_left(ends, first)], last + shifts[bisect_left(ends, last + 1)]

    # `drafts` was listed before the new parts were made, and those already have their final positions.
    for draft in drafts:
        if draft.first is not None and draft.last is not None:
            draft.first, draft.last = moved(draft.first, draft.last)
            draft.margins = [(margin, moved(first, first)[0]) for margin, first in draft.margins]
    definitions = [Definition(kind, label, *moved(first, last)) for kind, label, first, last in page.definitions]
    skipped = [moved(index, index)[0] for index in page.skipped_lines]
    lines, origins = [*lines, *source.lines[done:]], [*origins, *source.origins[done:]]
    expanded = source._replace(lines=lines, origins=origins, body_stop=source.body_stop + shifts[-1], has_made_ids=True)
    return page._replace(source=expanded, definitions=definitions, skipped_lines=skipped, before_generation=source)


class _BalancedHtml:
    """A slice of HTML that balances its tags when `str()` is called. That is slow, and most slices never need it."""

    def __init__(self, markup: str) -> None:
        self._markup = markup

    def __str__(self) -> str:
        from bs4 import BeautifulSoup

        return str(BeautifulSoup(self._markup, "html.parser"))


def _convert_generated(draft: Draft, slot: int, first: int, stash: Stash, text: TextReader) -> list[str]:
    """Return the Markdown lines for the HTML in `slot`, and make its parts the content of `draft`.

    Each heading is one part, and so is the HTML between two headings. `first` is the index that the first returned line
    will have in the expanded source.
    """
    from mdsel_ext.parsing.from_html import to_markdown

    html = stash.html(slot)
    cuts = [0, *(offset for heading in _HEADING.finditer(html) for offset in heading.span()), len(html)]
    lines: list[str] = []
    parts: list[Draft] = []
    for index, (start, end) in enumerate(pairwise(cuts)):
        markup = stash.restore(html[start:end])
        markdown = to_markdown(markup)
        if not markdown:
            continue
        markup = without_decorations(markup)
        part = Draft("block:html", [placeholder(stash.add(_BalancedHtml(markup)))], from_html=True)
        part.content = [text.of_html(markup, part.anchors)]
        # Every second slice is a heading.
        heading = re.match(HTML_TAG, markup) if index % 2 else None
        if heading:
            part.type, part.title = f"heading:{heading['name']}", str(part.content[0])
            part.slot, part.offset = slot, start
            part.level = heading_level(part.type)
            part.id = next((unescape(value) for name, value, _ in attributes_of(heading) if name == "id"), None)
        if lines:
            lines.append("")
        part.first = first + len(lines)
        lines += markdown.split("\n")
        part.last = first + len(lines) - 1
        parts.append(part)
    for section, _ in nest_sections(draft, list(parts)):
        section.last = (section.children() or [section])[-1].last
    wrapper = Element("div")
    wrapper.text = "".join(str(part.markup[0]) for part in parts)
    draft.markup = [wrapper]
    return lines
