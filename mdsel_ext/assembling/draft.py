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

    def children(self) -> list[Draft]:
        return [item for item in self.content if not isinstance(item, str)]
