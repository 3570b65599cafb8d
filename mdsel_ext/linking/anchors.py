"""The ids in a page's HTML. A link can use only these, although a selector accepts other names too."""

import re
from typing import NamedTuple

from mdsel_ext.model.block import ALIAS, SLUG, Block
from mdsel_ext.model.page import Page
from mdsel_ext.parts import marks
from mdsel_ext.text.words import normal_form

# An id in the source: `{#id}`, or the value of an `id` or `name` attribute.
_WRITTEN_ID = re.compile(r"""\{[^{}]*?#([^\s{}]+)|\b(?:id|name)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>}]+))""")
_COMMENT_OR_TEMPLATE = re.compile(r"<!--|\{\{|\{%")


class NodeRef(NamedTuple):
    """A reference to a node that does not keep the node's page in memory."""

    namespace: str
    number: int  # The index in `Page.blocks`. A row, cell, link or image has that of its block.
    selector: str

    @classmethod
    def of(cls, page: Page, block: Block) -> "NodeRef":
        return cls(page.namespace, block.number, page.selector_of(block))


class Anchors:
    """What is needed to check the `#fragment` of a link to one page.

    Attributes:
        document: The page's document node.
        ids: The node for each id in the HTML.
        id_for_name: For each name that only selectors accept, the id of its block, or "" if the block has none.
        has_directives: Whether the page has lines that only a build expands, such as `::: module`.
        has_comments_or_templates: Whether the page has `<!--`, `{{` or `{%`, which a hook or plugin may replace.
    """

    def __init__(self, page: Page) -> None:
        self.document = NodeRef.of(page, page.blocks[0])
        self.ids: dict[str, NodeRef] = {}
        self.id_for_name: dict[str, str] = {}
        self.has_directives = bool(page.directives)
        lines = enumerate(page.source.lines)
        prose = "\n".join(line for index, line in lines if page.verbatim_line_types.get(index) != "block:code")
        self.has_comments_or_templates = bool(_COMMENT_OR_TEMPLATE.search(prose))
        # Only selectors accept a SLUG (made from a heading's title), or an ALIAS that is only in the front matter.
        ids_in_body = {normal_form("".join(groups)) for groups in _WRITTEN_ID.findall(prose)}
        for block in page.blocks:
            for rank, name in block.names:
                if rank == SLUG or (rank == ALIAS and name not in ids_in_body):
                    self.id_for_name.setdefault(name, block.id or "")
                else:
                    self.ids.setdefault(name, NodeRef.of(page, block))
        if "block:footnote" in page.numbers:
            self.ids.update(dict.fromkeys(_footnote_references(page), self.document))


def _footnote_references(page: Page) -> list[str]:
    """Return the `fnref:` id of each footnote reference in a page."""
    runs = marks.marked_runs(page, 0, page.source.lines)
    used = (mark.definition for run in runs for mark in run.marks if mark.form == marks.FOOTNOTE)
    return [f"fnref:{footnote.label}" for footnote in used if footnote]
