"""The ids that a page's HTML has. Selectors take more names than these."""

import re
from typing import NamedTuple

from mdsel_ext.model.block import ALIAS, SLUG, Block
from mdsel_ext.model.page import Page
from mdsel_ext.parts import marks
from mdsel_ext.text.words import normal_form

_WRITTEN_ID = re.compile(r"""\{[^{}]*?#([^\s{}]+)|\b(?:id|name)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>}]+))""")
_MARKER = re.compile(r"<!--|\{\{|\{%")


class NodeRef(NamedTuple):
    """What is kept of a link's target, so that its page need not be."""

    namespace: str
    number: int
    selector: str

    @classmethod
    def of(cls, page: Page, block: Block) -> "NodeRef":
        return cls(page.namespace, block.number, page.selector_of(block))


class Anchors:
    def __init__(self, page: Page) -> None:
        self.document = NodeRef.of(page, page.blocks[0])
        self.ids: dict[str, NodeRef] = {}
        self.id_for_name: dict[str, str] = {}  # for each name that only selectors take, its block's id
        self.has_directives = bool(page.directives)
        prose = "\n".join(line for at, line in enumerate(page.source.lines) if page.line_types.get(at) != "block:code")
        self.has_markers = bool(_MARKER.search(prose))  # of the kinds that hooks and plugins replace
        # An alias of the front matter is in no tag.
        written = {normal_form("".join(groups)) for groups in _WRITTEN_ID.findall(prose)}
        for block in page.blocks:
            for rank, name in block.names:
                if rank == SLUG or (rank == ALIAS and name not in written):
                    self.id_for_name.setdefault(name, block.id or "")
                else:
                    self.ids.setdefault(name, NodeRef.of(page, block))
        if "block:footnote" in page.numbers:
            self.ids.update(dict.fromkeys(_footnote_references(page), self.document))


def _footnote_references(page: Page) -> list[str]:
    runs = marks.marked_runs(page, 0, page.source.lines)
    used = (mark.definition for run in runs for mark in run.marks if mark.form == marks.FOOTNOTE)
    return [f"fnref:{footnote.label}" for footnote in used if footnote]
