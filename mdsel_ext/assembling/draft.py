"""A block while it is being worked out: still tied to the live tree, and not yet numbered."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element

from mdsel_ext.text.margins import Margins

# The type of what groups or bounds blocks but is none itself: a set of tabs, a description, a cell.
GROUP = "group"


@dataclass(eq=False, slots=True)
class Draft:
    type: str
    # What it renders as: elements (without their tails) and text of the tree.
    markup: list[Element | str] = field(default_factory=list)
    # What it holds: runs of visible text, and blocks.
    content: list[str | Draft] = field(default_factory=list)
    element: Element | None = None  # the element of the live tree that takes its attributes
    first: int | None = None
    last: int | None = None
    # With no such element, they go on the tag at this offset of this stash slot.
    slot: int | None = None
    offset: int = 0

    latest: int = -1  # the last line at which anything inside it starts
    inner_last: int | None = None  # the last line before a closing tag
    stops: Sequence[int] = ()  # the lines at which anything starts directly inside it
    margin: str = ""
    margins: Margins = ()

    level: int = 0  # a heading's
    title: str | None = None
    id: str | None = None
    id_is_given: bool = True
    lang: str | None = None
    kind: str | None = None
    rows: list[list[str]] | None = None
    anchors: list[str] = field(default_factory=list)
    fenced: bool = False
    from_html: bool = False  # written as raw HTML
    generated: bool = False  # made by an extension from no Markdown source
    is_added: bool = False  # put into the tree after parsing, as a table of contents is

    def children(self) -> list[Draft]:
        return [item for item in self.content if not isinstance(item, str)]

    def with_descendants(self) -> list[Draft]:
        """Each comes before its children."""
        drafts = [self]
        for draft in drafts:
            drafts += draft.children()
        return drafts


def nest_sections(parent: Draft, content: list[str | Draft]) -> list[tuple[Draft, int | None]]:
    """Make this the parent's content, with all that follows a heading inside it.

    Returns each section, inner ones first, with the first line of the heading that ends it, if one does.
    """
    parent.content = []
    open_sections: list[Draft] = []
    ended: list[tuple[Draft, int | None]] = []
    for item in content:
        heading = item if isinstance(item, Draft) and item.level and item.first is not None else None
        while heading and open_sections and open_sections[-1].level >= heading.level:
            ended.append((open_sections.pop(), heading.first))
        (open_sections[-1] if open_sections else parent).content.append(item)
        if heading:
            open_sections.append(heading)
    return ended + [(section, None) for section in reversed(open_sections)]
