"""Summarising a node and its descendants as an outline. Both `read` and `search` use this.

Each node gets a one-line "headline", made of its title and an optional "detail". For example, a tab's headline could be
`pip >> Run this command.`, where the detail is the tab's first paragraph.
"""

from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any, Literal, NamedTuple, NotRequired, Self, TypedDict, get_args

from mdsel_ext.errors import check_choice, check_range
from mdsel_ext.model.block import Block
from mdsel_ext.model.page import Page
from mdsel_ext.text.words import one_line, preview

ContentMode = Literal["none", "markdown", "structured"]
# The separator between the title and the detail in a headline.
_DELIMITERS = {
    "block:definition": "::",
    "block:admonition": ";;",
    "block:tab": ">>",
    "block:code": ">>",
    "block:table": ">>",
}
_MAX_COUNTED = 2_000  # the limit of `children_total`


class OutlineEntry(TypedDict):
    """The description of one node in an outline."""

    selector: str
    type: str
    title: str
    detail: NotRequired[str]
    headline: str


class OutlineChild(OutlineEntry):
    """A node in an outline's `content_tree`."""

    children: list["OutlineChild"]


class ContentProperties(TypedDict):
    """The counts that show how complete an outline is."""

    children_rendered: int  # the descendants that the outline lists
    children_total: int  # those that it would list without limits, counted up to 2,000
    content_truncated: bool  # whether `max_content_length` cut the content


class Outline(OutlineEntry):
    """A node and a summary of what is inside it, as `read` returns it.

    Attributes:
        selector: The node's stable selector.
        type: Its type, such as "heading:h2".
        title: Its title. A node without one has its text, language, kind or type here.
        detail: The first paragraph of a container, or a preview of a code block or table. Other nodes lack this key.
        headline: The title and the detail on one line.
        aliases: Its other names, if it has any.
        content: The descendants' headlines as a nested list. Only with `include_content="markdown"`.
        content_tree: The descendants as nested dictionaries. Only with `include_content="structured"`.
        content_properties: How many descendants are listed. Missing with `include_content="none"`.
    """

    aliases: NotRequired[list[str]]
    content: NotRequired[str]
    content_tree: NotRequired[list[OutlineChild]]
    content_properties: NotRequired[ContentProperties]


class OutlineArguments(TypedDict, total=False):
    """The keyword arguments of `Node.read`, which `read` and `search` on a collection accept too."""

    include_content: ContentMode
    depth: int
    child_limit: int
    max_content_length: int


class OutlineOptions(NamedTuple):
    """The arguments of `Node.read`, with their defaults."""

    include_content: ContentMode = "markdown"
    depth: int = 5
    child_limit: int = 100
    max_content_length: int = 100_000

    def checked(self) -> Self:
        """Return these options, or raise BadArgument if one is outside its range or choices."""
        check_choice("include_content", self.include_content, get_args(ContentMode))
        check_range("depth", self.depth, 0, 10)
        check_range("child_limit", self.child_limit, 1, 1_000)
        check_range("max_content_length", self.max_content_length, 100, 500_000)
        return self


# The defaults of `read`, and those for the outline of a search hit.
READ_VIEW = OutlineOptions()
SEARCH_VIEW = OutlineOptions("none", max_content_length=3_000)


def outline(page: Page, block: Block, view: OutlineOptions) -> Outline:
    """Return a node's outline. The options must already have been checked."""
    result = _entry(page, block)
    if block.aliases:
        result["aliases"] = block.aliases
    if view.include_content == "none":
        return result
    descendants = islice(_walk(page, block, view.depth), view.child_limit)
    entries: list[tuple[int, OutlineEntry]] = [(level, _entry(page, inner)) for level, inner in descendants]
    rendered_count, truncated = len(entries), False
    if view.include_content == "markdown":
        content = "\n".join(f"{'  ' * level}- {entry['headline']}" for level, entry in entries)
        truncated = len(content) > view.max_content_length
        if truncated:
            content = content[: view.max_content_length - 3].rstrip() + "..."
            rendered_count = content.count("\n") + 1
        result["content"] = content
    else:
        result["content_tree"] = _nested(entries)
    total = sum(1 for _ in islice(_walk(page, block, depth=len(page.blocks)), _MAX_COUNTED))  # at any depth
    counts = ContentProperties(children_rendered=rendered_count, children_total=total, content_truncated=truncated)
    result["content_properties"] = counts
    return result


def _nested(entries: list[tuple[int, OutlineEntry]]) -> list[OutlineChild]:
    """Turn (level, entry) pairs, which are in tree order, into a tree."""
    siblings_at: list[list[OutlineChild]] = [[]]  # For each level, the list that the next entry at that level joins.
    for level, entry in entries:
        child: OutlineChild = {**entry, "children": []}
        siblings_at[level].append(child)
        siblings_at[level + 1 :] = [child["children"]]
    return siblings_at[0]


def outline_as_text(result: Mapping[str, Any]) -> str:
    """Format an outline or a search hit as plain text."""
    lines = [" > ".join(result["breadcrumb"]) if result.get("breadcrumb") else result["headline"], result["selector"]]
    if "aliases" in result:
        lines.append(f"Aliases: {', '.join(result['aliases'])}")
    lines += [result[name] for name in ("snippet", "content") if result.get(name)]
    lines += _tree_lines(result.get("content_tree", []), "")
    if counts := result.get("content_properties"):
        lines.append(f"Showing {counts['children_rendered']} of {counts['children_total']} children.")
    return "\n".join(lines)


def _tree_lines(entries: list[OutlineChild], indent: str) -> Iterator[str]:
    """Yield a `content_tree` as the lines of a nested list, each with its selector."""
    for entry in entries:
        yield f"{indent}- {entry['headline']}  <{entry['selector']}>"
        yield from _tree_lines(entry["children"], indent + "  ")


def _walk(page: Page, block: Block, depth: int) -> Iterator[tuple[int, Block]]:
    """Yield the descendants that an outline lists, to `depth` levels, in tree order. Children have level 0."""
    branches = [_listed_children(page, block)] if depth else []
    while branches:
        child = next(branches[-1], None)
        if child is None:
            branches.pop()
        else:
            yield len(branches) - 1, child
            if len(branches) < depth:
                branches.append(_listed_children(page, child))


def _listed_children(page: Page, block: Block) -> Iterator[Block]:
    """Iterate over a block's children, except the paragraph that its own headline already shows."""
    _, lead = _lead_paragraph(page, block)
    return (child for child in page.children(block) if child is not lead)


def _lead_paragraph(page: Page, block: Block) -> tuple[str, Block | None]:
    """Return the text and the block of the first paragraph in a container whose headline shows it.

    In a tight list (one without blank lines), the text of an item or a description is not a paragraph block, so the
    block is None. Nodes that are not such containers return `("", None)`.
    """
    if block.type in ("block:item", "block:definition"):
        paragraphs = page.own_text(block).split("\n\n")
        # In a definition, the first paragraph is the term and the second is its description.
        tight_text = " ".join(paragraphs) if block.type == "block:item" else "".join(paragraphs[1:2])
        if tight_text:
            return tight_text, None
    elif block.type not in ("block:admonition", "block:tab", "block:footnote"):
        return "", None
    paragraph = next((child for child in page.children(block) if child.type == "block:paragraph"), None)
    return (page.text_of(paragraph), paragraph) if paragraph else ("", None)


def _entry(page: Page, block: Block) -> Outline:
    """Return the fields that describe one node, without its descendants."""
    lead_text, _ = _lead_paragraph(page, block)
    title, detail = block.title, one_line(lead_text)
    if block.type == "block:paragraph":
        title = page.text_of(block)
    elif block.type in ("block:item", "block:footnote"):
        title, detail = detail, ""
    elif block.type in ("block:code", "block:table"):
        detail = preview(page.text_of(block))
    elif block.type == "document":
        title = page.title
    type_name = block.type.removeprefix("block:").partition(":")[0]  # such as `list` or `heading`
    title = one_line(title or block.lang or block.kind or "") or type_name
    headline = f"{title} {_DELIMITERS[block.type]} {detail}" if detail else title
    entry = Outline(selector=page.selector_of(block), type=block.type, title=title, detail=detail, headline=headline)
    if not detail:
        del entry["detail"]
    return entry
