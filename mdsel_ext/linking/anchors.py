"""The ids in a page's HTML. A link can use only these, although a selector accepts other names too."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from importlib.util import find_spec
from typing import NamedTuple

from mdsel_ext.dialects import marks
from mdsel_ext.dialects.choice import dialect_of
from mdsel_ext.errors import MdselError
from mdsel_ext.model.block import ALIAS, SLUG, Block
from mdsel_ext.model.page import Page
from mdsel_ext.parts.scanning import marked_runs
from mdsel_ext.selectors.addresses import BLOCK_LINK
from mdsel_ext.selectors.lookup import OnePage, find
from mdsel_ext.selectors.syntax import compile
from mdsel_ext.site.config import SiteConfig
from mdsel_ext.sources.renaming import Renaming
from mdsel_ext.text.html import ids_in
from mdsel_ext.text.urls import id_in_fragment
from mdsel_ext.text.words import normal_form

# An id in the source: `{#id}`, or the value of an `id` or `name` attribute.
_WRITTEN_ID = re.compile(r"""\{[^{}]*?#([^\s{}]+)|\b(?:id|name)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>}]+))""")
_LINE_ID = re.compile(r".+-\d+-\d+")
_LINE_OPTIONS = ("line_anchors", "line_spans", "anchor_linenums")


class NodeRef(NamedTuple):
    """A reference to a node that does not keep the node's page in memory."""

    namespace: str
    number: int  # The index in `Page.blocks`. A row, cell, link or image has that of its block.
    selector: str

    @classmethod
    def of(cls, page: Page, block: Block) -> "NodeRef":
        return cls(page.namespace, block.number, page.selector_of(block))

    def renamed(self, renaming: Renaming) -> "NodeRef":
        return NodeRef(renaming.namespace(self.namespace), self.number, renaming.selector(self.selector))


class Anchors:
    """What is needed to check the `#fragment` of a link to one page.

    Attributes:
        document: The page's document node.
        ids: The node for each id in the HTML.
        id_for_name: For each name that only selectors accept, the id of its block, or "" if the block has none.
        header: The page's front matter.
    """

    def __init__(self, page: Page) -> None:
        self.document = NodeRef.of(page, page.blocks[0])
        self.ids: dict[str, NodeRef] = {}
        self.id_for_name: dict[str, str] = {}
        self.header = page.source.header
        self._dialect = dialect_of(page)
        lines = enumerate(page.source.lines)
        prose = "\n".join(line for index, line in lines if page.verbatim_line_types.get(index) != "block:code")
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

    def node_with(self, id: str) -> NodeRef | None:
        """Return the node that a browser shows for an id. Without an id, or for `top`, that is the whole page."""
        return self.ids.get(self._dialect.id_for(id, self.ids) or "") or (
            self.document if id.lower() in ("", "top") else None
        )


def _footnote_references(page: Page) -> Iterator[str]:
    """Yield the id of each footnote reference in a page: `fnref:a`, then `fnref2:a` if it is used again, and so on."""
    runs = marked_runs(page, 0, page.source.lines)
    used = (mark.definition for run in runs for mark in run.marks if mark.form == marks.FOOTNOTE)
    for label, count in Counter(footnote.label for footnote in used if footnote).items():
        yield from (f"fnref{number if number > 1 else ''}:{label}" for number in range(1, count + 1))


def needs_page(fragment: str) -> bool:
    """Return whether a fragment looks like a block link or a line of code, which `Anchors` alone cannot check."""
    return f"#{fragment}".startswith(BLOCK_LINK) or bool(_LINE_ID.fullmatch(id_in_fragment(fragment)))


def block_linked(page: Page, fragment: str) -> Block | None:
    """Return the node that a block link (`#mdsel=SELECTOR`) selects, or None for any other fragment or a miss."""
    anchor = f"#{fragment}"
    with suppress(MdselError):
        if anchor.startswith(BLOCK_LINK):
            selector = compile(anchor.removeprefix(BLOCK_LINK))._replace(namespace=None)
            return next((match.block for match in find(OnePage(page), selector)), None)
    return None


def has_line_ids(site: SiteConfig) -> bool:
    """Return whether a site's config makes the highlighter give ids to lines of code."""
    return any(name in _LINE_OPTIONS for options in (site.extensions or {}).values() for name in options)


def has_line_anchor(page: Page, site: SiteConfig, fragment: str) -> bool | None:
    """Return whether a fragment such as `__codelineno-0-2` names a line of code, or None if that cannot be checked.

    The highlighter makes these ids, so the page is rendered to find them.
    """
    id = id_in_fragment(fragment)
    if id != fragment and not site.has_material_theme and site.config_name:  # Only that theme selects ranges of lines.
        return False
    if not _LINE_ID.fullmatch(id) or (site.config_name and not has_line_ids(site)):
        return False
    if not find_spec("pygments"):
        return None
    with suppress(MdselError):
        return id in page.derived(_rendered_ids)
    return None


def _rendered_ids(page: Page) -> set[str]:
    return ids_in(page.rendering.html(page.blocks[0]))
