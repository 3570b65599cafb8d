"""The mutable form of a block, used while a page is being parsed."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element

from mdsel_ext.text.margins import Margins

# The type of a draft that contains blocks but does not become a block itself, such as a tab set or a table cell.
GROUP = "group"


@dataclass(eq=False, slots=True)
class Draft:
    """A block under construction. It still refers to the conversion's tree, and has no number or selector yet.

    Its line numbers are indexes into `Source.lines`. `Block` documents the fields that the two classes share.
    """

    type: str
    # What it renders as: elements of the tree (without their tails), and placeholders for raw HTML or fences.
    markup: list[Element | str] = field(default_factory=list)
    # What it contains: runs of visible text, and other drafts.
    content: list[str | Draft] = field(default_factory=list)
    element: Element | None = None  # the element of the tree that gets its `data-mdsel` attributes
    first: int | None = None  # its first and last source lines; None if unknown
    last: int | None = None
    # Raw HTML and fences have no element. Their HTML is at index `slot` of Python-Markdown's stash, a list of finished
    # HTML, and the attributes go on the tag that starts `offset` characters into it.
    slot: int | None = None
    offset: int = 0

    latest_start: int = -1  # the last line at which it, or anything inside it, starts
    inner_last: int | None = None  # the last line of its content, before a closing HTML tag
    inner_starts: Sequence[int] = ()  # the lines at which anything starts directly inside it
    late_start: int | None = None  # where content starts that the parser put into it after its closing HTML tag
    margin: str = ""  # the kind of prefix that it puts before its content's lines, such as `> ` or indentation
    margins: Margins = ()  # the prefixes of the containers around it

    indent: int = 0
    level: int = 0  # from 1 to 6 for a heading
    heading_lines: int = 0
    title: str | None = None
    id: str | None = None
    id_is_given: bool = True  # False if an extension generated the id
    lang: str | None = None
    kind: str | None = None
    rows: list[list[str]] | None = None
    anchors: list[str] = field(default_factory=list)  # the ids found in its text
    fenced: bool = False
    from_html: bool = False  # written as raw HTML
    generated: bool = False  # made by an extension from no Markdown source
    is_added: bool = False  # added to the tree after parsing, like a table of contents

    def children(self) -> list[Draft]:
        return [item for item in self.content if not isinstance(item, str)]

    def with_descendants(self) -> list[Draft]:
        """Return this draft and all its descendants, each before its children."""
        drafts = [self]
        for draft in drafts:
            drafts += draft.children()
        return drafts


def nest_sections(parent: Draft, content: list[str | Draft]) -> list[tuple[Draft, int | None]]:
    """Make `content` the parent's content, moving what follows each heading into that heading's section.

    Return each section, inner ones first, with the first line of the heading that ends it, or None if no heading does.
    """
    parent.content = []
    open_sections: list[Draft] = []
    closed_sections: list[tuple[Draft, int | None]] = []
    for item in content:
        heading = item if isinstance(item, Draft) and item.level and item.first is not None else None
        while heading and open_sections and open_sections[-1].level >= heading.level:
            closed_sections.append((open_sections.pop(), heading.first))
        (open_sections[-1] if open_sections else parent).content.append(item)
        if heading:
            open_sections.append(heading)
    return closed_sections + [(section, None) for section in reversed(open_sections)]
