"""Adapting an excerpt to the embedding page: its heading levels, ids, links and labels."""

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
        self._abbreviations = {f"*[{item.label}]" for item in embedding.definitions if item.kind == "abbreviation"}
        self._ids = set(embedding.named)
        self._headings = list(embedding.blocks_of("heading"))

    def fit(self, page: Page, block: Block, selector: Selector, index: int) -> list[str]:
        """Return the lines of `block`, adapted to replace line `index` of the embedding page.

        The definitions that those lines need are added to `self.definitions`.
        """
        lines = page.lines_of(block)
        if self._embedding.line_types.get(index) == "block:code":
            return page.text_of(block).split("\n") if block.type == "block:code" else lines

        relocate = EmbeddedLinks(self._layout, page, block, self._embedding.file).relocate
        relinker = Relinker(page, relocate, partial(self._labels.suffix, page.namespace), self._comment)
        lines = relinker.rewrite(block.first, lines)
        if block.type == "cell":  # A cell's text is inline, even if it starts like a block.
            lines = [_BLOCK_MARKER.sub(r"\g<0>\\", lines[0], count=1)]
        # Definitions move to the end of the embedding page, where no container's margin can break them up.
        if block.footnote_start() is None:
            lines = ["" if at in page.definition_at else line for at, line in enumerate(lines, block.first)]
        self._fit_headings(page, block, lines, selector.heading or "shift", index)
        self._fit_ids(page, block, lines)
        text = "\n".join([*relinker.header_of(block), *lines]).strip("\n")
        if (selector.max_words or selector.page is not None) and not selector.full and not isinstance(block, Part):
            text = self._cut(page, block, lines, selector)
        for definition in relinker.needed_definitions(text):
            if definition.partition(":")[0] not in self._abbreviations:
                self.definitions.setdefault(definition, self._embedding.source.origins[index])
        return text.split("\n")

    def _cut(self, page: Page, block: Block, lines: list[str], selector: Selector) -> str:
        """Return the page of `lines` that the selector asks for, with a "Read more" link if more pages follow."""
        pieces = MarkdownPieces(page, block, lines)
        cuts, number = pieces.cut(limits.max_words(selector.max_words)), selector.page or 0
        if number >= len(cuts):
            raise page_out_of_range(page.selector_of(block), len(cuts), "")
        text = cuts[number].content(pieces.text)
        if number + 1 == len(cuts):
            return text
        anchor = next(
            (f"#{quote(outer.id)}" for outer in block.self_and_ancestors() if outer.is_section and outer.id), ""
        )
        source_url = EmbeddedLinks(self._layout, page, block, self._embedding.file).to_source_page()
        return f"{text}\n\n[Read more]({source_url}{anchor})" if source_url else text

    def _fit_headings(self, page: Page, block: Block, lines: list[str], mode: str, index: int) -> None:
        """Adjust the headings in `lines` in place. `mode` is the selector's `heading` option.

        `shift` nests them under the section that contains line `index` of the embedding page. `omit` removes the
        block's own heading and shifts the rest, and `keep` changes nothing.
        """
        headings = [inner for inner in page.blocks[block.number : block.stop] if inner.is_section and inner.placed]
        if mode == "omit" and headings and headings[0].first == block.first:
            _set_level(lines, 0, None)
            del headings[0]
        levels = [_level(lines, heading.first - block.first) for heading in headings]
        above = bisect_right(self._headings, index, key=lambda heading: heading.first)
        current = next((heading for heading in reversed(self._headings[:above]) if heading.last >= index), None)
        if mode != "keep" and current and any(levels):
            shift = _level(self._embedding.source.lines, current.first) + 1 - min(filter(None, levels))
            for heading, level in zip(headings, levels, strict=True):
                if level and shift:
                    _set_level(lines, heading.first - block.first, min(level + shift, 6))

    def _fit_ids(self, page: Page, block: Block, lines: list[str]) -> None:
        """Add a suffix such as `-2` to each id in `lines` that is already in use, editing `lines` in place.

        The embedding page keeps its own ids, so that links to them keep their targets.
        """
        for inner in page.blocks[block.number : block.stop]:
            first = inner.first - block.first
            if inner.is_section and page.source.has_made_ids and inner.lines[0] == inner.lines[1]:
                # A generated heading's id identifies the documented object, so only the original page keeps it.
                lines[first] = re.sub(r" \{#[^\s{}]+\}$", "", lines[first])
                continue
            rank, name = min(inner.names, default=(None, ""))
            if rank not in (EXPLICIT_ID, SLUG) or not inner.placed:
                continue
            new, count = name, 1
            while new in self._ids:
                count += 1
                new = f"{name}-{count}"
            self._ids.add(new)
            if new == name:
                continue
            if rank == EXPLICIT_ID:
                # The id is written as `{#name}` or `id="name"`, on the block's first or last line.
                id_attribute = re.compile(rf"""((?:\{{[^{{}}]*#|\sid=["']?){re.escape(name)})(?=[\s}}"'>])""")
                for at in {first, first if inner.is_section else inner.last - block.first}:
                    lines[at] = id_attribute.sub(rf"\g<1>-{count}", lines[at], count=1)
            elif self._has_attr_list and _level(lines, first):
                # Drop any closing `#` marks, then add the id to the heading's attribute list or start one.
                line = re.sub(r"\s+#+\s*$", "", lines[first]).rstrip()
                lines[first] = f"{line[:-1]} #{new}}}" if re.search(r" \{[^{}]+\}$", line) else f"{line} {{#{new}}}"


def _level(lines: Sequence[str], at: int) -> int:
    """Return the level of the heading at line `at`, or 0 if that line has neither `#` marks nor an underline."""
    if hashes := _HASHES.match(lines[at]):
        return len(hashes[2])
    if at + 1 < len(lines) and (underline := _UNDERLINE.fullmatch(lines[at + 1])):
        return 1 if underline[1] else 2
    return 0


def _set_level(lines: list[str], at: int, level: int | None) -> None:
    """Rewrite the heading at line `at` with `level` hashes, or blank it if `level` is None.

    An underline is blanked rather than removed, so the number of lines stays the same.
    """
    if hashes := _HASHES.match(lines[at]):
        margin, title = hashes[1], lines[at][hashes.end() :]
    else:
        title = lines[at].lstrip(MARGIN_CHARS)
        margin, title = lines[at][: -len(title)], f" {title}"
        if _level(lines, at):
            lines[at + 1] = margin.rstrip()
    lines[at] = "" if level is None else margin + "#" * level + title
