"""Adapting an excerpt to the embedding page: its heading levels, ids, links and labels.

A label is the name in a link or footnote definition, such as `docs` in `[docs]: URL`. A margin is what containers put
to the left of a line: indentation, `>` and list markers.
"""

import re
from bisect import bisect_right
from collections.abc import Sequence
from functools import partial
from urllib.parse import quote

from mdsel_ext import limits
from mdsel_ext.embeds.links import EmbeddedLinks
from mdsel_ext.excerpts.excerpt import page_out_of_range
from mdsel_ext.excerpts.markdown_pieces import MarkdownPieces
from mdsel_ext.excerpts.relink import LabelSuffixes, Relinker
from mdsel_ext.model.block import EXPLICIT_ID, SLUG, Block, Part
from mdsel_ext.model.page import Page
from mdsel_ext.selectors.syntax import Selector
from mdsel_ext.site.layout import Layout
from mdsel_ext.text.margins import MARGIN_CHARS
from mdsel_ext.text.words import one_line

# A heading's margin and its `#` marks.
_HASHES = re.compile(r"((?:[> \t]|[-*+:] |\d+\. )*)(#{1,6})")
_UNDERLINE = re.compile(r"[> \t]*(?:(=+)|-+) *")
# Matches up to the place where a backslash keeps a line from starting a list, heading, quote, rule or admonition.
_BLOCK_MARKER = re.compile(r"^(?:\d+(?=[.)] )|(?=[#>]|[-+*] |[-*_ ]{3,}$|!!!))")


class Fitter:
    """The adapter of all the excerpts for one embedding page, which keeps their ids and labels from colliding.

    `embedding` is that page, parsed with its embed lines unexpanded. `has_attr_list` says whether `{#id}` sets an
    id there. `comment` replaces each HTML comment in an excerpt, unless it is None.

    In the methods, `page` and `block` are the content to embed, and `lines` has one line for each of the block's.
    `target_index` is the index of the embed's line in the embedding page.
    """

    def __init__(self, embedding: Page, layout: Layout, has_attr_list: bool, comment: str | None) -> None:
        self._comment = comment
        self.definitions: dict[str, int] = {}  # Definitions to append to the page, with their embeds' line numbers.
        self._embedding = embedding
        self._layout = layout
        self._has_attr_list = has_attr_list
        bracketed = re.findall(r"\[([^\[\]]+)\]", "\n".join(embedding.source.lines))
        taken_labels = {one_line(label.lower()) for label in bracketed}
        self._labels = LabelSuffixes(lambda label: label.lower() in taken_labels)
        self._own_abbreviations = {f"*[{item.label}]" for item in embedding.definitions if item.kind == "abbreviation"}
        self._taken_ids = set(embedding.named)
        self._headings = list(embedding.blocks_of("heading"))

    def fit(self, page: Page, block: Block, selector: Selector, target_index: int) -> list[str]:
        """Return the lines of `block`, adapted to the embedding page, and add what they need to `self.definitions`.

        If the embed is inside a code block, nothing is adapted, except that embedded code loses its fences.
        """
        lines = page.lines_of(block)
        if self._embedding.verbatim_line_types.get(target_index) == "block:code":
            return page.text_of(block).split("\n") if block.type == "block:code" else lines

        relocate = EmbeddedLinks(self._layout, page, block, self._embedding.file).relocate
        relinker = Relinker(page, relocate, partial(self._labels.suffix, page.namespace), self._comment)
        lines = relinker.rewrite(block.first, lines)
        if block.type == "cell":  # A cell's text is inline, even if it starts like a block.
            lines = [_BLOCK_MARKER.sub(r"\g<0>\\", lines[0], count=1)]
        # Definitions move to the end of the embedding page, where no container's margin can break them up.
        if block.footnote_start() is None:
            lines = ["" if index in page.definition_at else line for index, line in enumerate(lines, block.first)]
        self._fit_headings(page, block, lines, selector.heading or "shift", target_index)
        self._fit_ids(page, block, lines)
        text = "\n".join([*relinker.header_of(block), *lines]).strip("\n")
        if (selector.max_words or selector.page is not None) and not selector.full and not isinstance(block, Part):
            text = self._excerpt_page(page, block, lines, selector)
        for definition in relinker.needed_definitions(text):
            if definition.partition(":")[0] not in self._own_abbreviations:  # The embedding page's meaning wins.
                self.definitions.setdefault(definition, self._embedding.source.origins[target_index])
        return text.split("\n")

    def _excerpt_page(self, page: Page, block: Block, lines: list[str], selector: Selector) -> str:
        """Split `lines` into excerpt pages of at most `max_words`, and return the one that the selector asks for.

        Any but the last ends with a "Read more" link to the original, if that has a known address.
        """
        pieces = MarkdownPieces(page, block, lines)
        excerpt_pages, wanted = pieces.cut(limits.max_words(selector.max_words)), selector.page or 0
        if wanted >= len(excerpt_pages):
            raise page_out_of_range(page.selector_of(block), len(excerpt_pages), "")
        text = excerpt_pages[wanted].content(pieces.text)
        if wanted == len(excerpt_pages) - 1:
            return text
        anchor = next(
            (f"#{quote(outer.id)}" for outer in block.self_and_ancestors() if outer.is_section and outer.id), ""
        )
        source_url = EmbeddedLinks(self._layout, page, block, self._embedding.file).to_source_page()
        return f"{text}\n\n[Read more]({source_url}{anchor})" if source_url else text

    def _fit_headings(self, page: Page, block: Block, lines: list[str], mode: str, target_index: int) -> None:
        """Adjust the headings in `lines` in place. `mode` is the selector's `heading` option.

        `shift` nests them under the section that contains the embed, if there is one. `omit` removes the block's own
        heading and shifts the rest, and `keep` changes nothing.
        """
        headings = [inner for inner in page.blocks[block.number : block.stop] if inner.is_section and inner.placed]
        if mode == "omit" and headings and headings[0].first == block.first:
            _set_level(lines, 0, None)
            del headings[0]
        levels = [_level(lines, heading.first - block.first) for heading in headings]
        count_above = bisect_right(self._headings, target_index, key=lambda heading: heading.first)
        nearest_first = reversed(self._headings[:count_above])
        enclosing = next((section for section in nearest_first if section.last >= target_index), None)
        if mode != "keep" and enclosing and any(levels):
            subsection_level = _level(self._embedding.source.lines, enclosing.first) + 1
            shift = subsection_level - min(filter(None, levels))
            for heading, level in zip(headings, levels, strict=True):
                if level and shift:
                    _set_level(lines, heading.first - block.first, min(level + shift, 6))

    def _fit_ids(self, page: Page, block: Block, lines: list[str]) -> None:
        """Add a suffix such as `-2` to each id in `lines` that is already in use, editing `lines` in place.

        The embedding page keeps its own ids, so that links to them keep their targets.
        """
        for inner in page.blocks[block.number : block.stop]:
            first = inner.first - block.first
            # All the text that a directive generates, such as an API reference, has the directive's one line number.
            if inner.is_section and page.source.has_made_ids and inner.lines[0] == inner.lines[1]:
                # A generated heading's id identifies the documented object, so only the original page keeps it.
                lines[first] = re.sub(r" \{#[^\s{}]+\}$", "", lines[first])
                continue
            rank, old_id = min(inner.names, default=(None, ""))  # An explicit id ranks before a heading's slug.
            if rank not in (EXPLICIT_ID, SLUG) or not inner.placed:
                continue
            new_id, count = old_id, 1
            while new_id in self._taken_ids:
                count += 1
                new_id = f"{old_id}-{count}"
            self._taken_ids.add(new_id)
            if new_id == old_id:
                continue
            if rank == EXPLICIT_ID:
                # The id is written as `{#name}` or `id="name"`, on the block's first or last line.
                id_attribute = re.compile(rf"""((?:\{{[^{{}}]*#|\sid=["']?){re.escape(old_id)})(?=[\s}}"'>])""")
                for index in {first, first if inner.is_section else inner.last - block.first}:
                    lines[index] = id_attribute.sub(rf"\g<1>-{count}", lines[index], count=1)
            elif self._has_attr_list and _level(lines, first):
                lines[first] = _with_id(lines[first], new_id)


def _with_id(heading: str, id: str) -> str:
    """Return a heading's line with `id` added to its attribute list or to a new one, and without closing `#` marks."""
    line = re.sub(r"\s+#+\s*$", "", heading).rstrip()
    has_attributes = re.search(r" \{[^{}]+\}$", line)
    return f"{line[:-1]} #{id}}}" if has_attributes else f"{line} {{#{id}}}"


def _level(lines: Sequence[str], index: int) -> int:
    """Return the level of the heading at line `index`, or 0 if that line has neither `#` marks nor an underline."""
    if hashes := _HASHES.match(lines[index]):
        return len(hashes[2])
    if index + 1 < len(lines) and (underline := _UNDERLINE.fullmatch(lines[index + 1])):
        return 1 if underline[1] else 2
    return 0


def _set_level(lines: list[str], index: int, level: int | None) -> None:
    """Rewrite the heading at line `index` with `level` hashes, or blank it if `level` is None.

    An underline is blanked rather than removed, so the number of lines stays the same.
    """
    if hashes := _HASHES.match(lines[index]):
        margin, title = hashes[1], lines[index][hashes.end() :]
    else:
        title = lines[index].lstrip(MARGIN_CHARS)
        margin, title = lines[index][: -len(title)], f" {title}"
        if _level(lines, index):
            lines[index + 1] = margin.rstrip()
    lines[index] = "" if level is None else margin + "#" * level + title
