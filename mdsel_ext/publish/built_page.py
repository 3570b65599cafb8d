"""Editing a page's Markdown to match its built HTML, which decides what is public whichever plugins ran.

A block whose text is in the HTML keeps its author's Markdown. Any other block is left out, and whatever the HTML has in
its place is converted to Markdown.

Terms:
- A run is the text between two block-level tags in the HTML. Runs are numbered in order.
- A passage is a piece of one block's text, such as a paragraph. Its `runs` are None if the HTML lacks it.
- A label is a passage that is the title of a tab or a code block.
- A block is missing if the HTML does not show it as written.
- A gap is a range of runs that belongs to no block that is kept, such as the output of a macro.
- A margin is what containers put to the left of a line: indentation, `>` and list markers.
"""

import posixpath
import re
from collections.abc import Callable, Iterator
from functools import cache, cached_property
from itertools import groupby
from typing import NamedTuple
from urllib.parse import unquote

from mdsel_ext.excerpts.relink import relink_html
from mdsel_ext.model.block import Block
from mdsel_ext.model.page import Page
from mdsel_ext.model.source import Source
from mdsel_ext.parts.tables import table_lines
from mdsel_ext.publish.built_html import PASSWORD_FIELD, content_candidates, key_of, links_in
from mdsel_ext.publish.hidden_markup import HiddenMarkup
from mdsel_ext.publish.matching import Passage, best_match, match
from mdsel_ext.text.html import HTML_TAG
from mdsel_ext.text.margins import ITEM_MARKER, MARGIN_CHARS, strip_margins
from mdsel_ext.text.urls import BUILT

# The start of a directive, template tag, snippet or comment. These are placeholders for content, not prose.
_DIRECTIVE = re.compile(r":::|\{[{%!*]|-+8<-|<!--")
# The h1 that a theme adds to a page without one. It has no id, or one such as Material's `__skip`.
_THEME_TITLE = re.compile(r"""(?s)<h1(?: id=["']?__\w+["']?)?>.*?</h1>""")
_ARTICLE = re.compile(r"(?s)<article\b.*?</article>")


class _LineEdit(NamedTuple):
    """A replacement of the source lines from index `first` up to, but not including, `stop`."""

    first: int
    stop: int
    lines: list[str]

    @property
    def has_text(self) -> bool:
        """Whether the new lines contain anything besides margins."""
        return any(line.strip(MARGIN_CHARS) for line in self.lines)


class _Gap(NamedTuple):
    """A range of runs in the HTML that belongs to none of the blocks that are kept."""

    runs: range
    before: Passage | None  # The passage just before the gap, or None at the start.
    after: Passage | None  # The passage just after the gap, or None at the end.
    replaces: Block | None  # The missing block whose place the gap occupies, if any.


class BuiltPage:
    """A parsed page paired with its built HTML. `original` is the page as parsed, and `page` is what is public.

    `html` is the text of the built file, and `parse` parses an edited source. `content` is the page's HTML before the
    theme was applied, if known. It helps to find the page's content within the theme.
    """

    def __init__(self, original: Page, html: str, parse: Callable[[Source], Page], content: str | None = None) -> None:
        self.original = original
        self._parse = parse
        self.built_html, self.passages = best_match(original, content_candidates(html, content))
        self._hidden_markup = HiddenMarkup(original, self.built_html)
        self._links_in = cache(lambda markup: list(links_in(markup)))
        self._gap_markdown: dict[range, str] = {}  # The results of `_markdown_of`, by the gap's runs.

    @cached_property
    def is_withheld(self) -> bool:
        """Whether the site appears to hide the whole page.

        It does if the HTML shows at most the page's headings, and also has a new password field, lacks most of the
        prose, or has nothing but the title.
        """
        title = next(self.original.blocks_of("heading:h1"), None)
        shown = [passage for passage in self.passages if passage.runs and not passage.is_label]
        if any(not passage.block.is_section for passage in shown):
            return False
        # At most headings are shown. A password field that the author did not write means that the rest is encrypted.
        has_password_field = PASSWORD_FIELD.search(self.built_html.html)
        if has_password_field and not any(map(PASSWORD_FIELD.search, self.original.source.lines)) and self._missing:
            return True
        if self._most_prose_is_absent:
            return True
        if any(passage.block is not title for passage in shown):
            return False
        # At most the title is shown. The page is hidden if blocks are missing and nothing replaces them.
        return bool(self._missing) and not any(edit.has_text for edit in self.edits)

    @cached_property
    def _most_prose_is_absent(self) -> bool:
        """Whether some prose was not found, and at least half of its distinct words are absent from the HTML.

        If the HTML has most of the words, the prose was only reworded.
        """
        page, unmatched = self.original, {passage.block for passage in self.passages if not passage.runs}
        prose = (block for block in unmatched if not block.is_section and block.type != "block:code")
        texts = [page.text_of(block) for block in prose if not _DIRECTIVE.match(page.markdown_of(block).lstrip())]
        words = set(re.findall(r"\w+", " ".join(texts)))
        html_words = re.findall(r"\w+", re.sub(HTML_TAG, " ", self.built_html.html)) if words else ()
        return bool(texts) and len(words.intersection(html_words)) <= len(words) / 2

    @cached_property
    def page(self) -> Page:
        """The page as the site shows it: the original with `edits` applied, parsed again."""
        if not self.edits:
            return self.original
        source = self.original.source
        lines: list[str] = []
        origins: list[int] = []  # The line number in the file of each of `lines`.
        copy_from = 0
        for first, stop, new_lines in self.edits:
            neighbours = [*source.lines[first - 1 : first], *source.lines[stop : stop + 1]]
            # When lines between two blank lines are deleted, delete one of the blank lines too.
            if not new_lines and stop < source.body_stop and not "".join(neighbours).strip():
                stop += 1
            # New lines get the number of the first line that they replace. Inserted ones get that of the line before.
            line_number = source.origins[max(min(first, stop - 1), 0)]
            lines += [*source.lines[copy_from:first], *new_lines]
            origins += [*source.origins[copy_from:first], *[line_number] * len(new_lines)]
            copy_from = max(copy_from, stop)
        lines += source.lines[copy_from:]
        origins += source.origins[copy_from:]
        body_stop = source.body_stop + len(lines) - len(source.lines)
        page = self._parse(source._replace(lines=lines, origins=origins, body_stop=body_stop, has_made_ids=True))
        return page._replace(provenance=page.provenance._replace(layout=self.original.provenance.layout))

    def left_out_lines(self) -> list[int]:
        """Return the line numbers in the file at which a block was left out with no replacement."""
        deleted = {edit.first for edit in self.edits if not edit.has_text}
        blocks = {block for block in self._missing if block.first in deleted}
        blocks.update(passage.block for passage in self.hidden_passages())
        return sorted({block.lines[0] for block in blocks})

    def hidden_passages(self) -> list[Passage]:
        """Return the passages that are not in the HTML, and that nothing in the HTML replaces."""
        deleted = {edit.first for edit in self.edits if not edit.has_text}
        unmatched = [passage for passage in self.passages if not passage.runs]
        return [
            passage
            for passage in unmatched
            if self.is_withheld or any(outer.first in deleted for outer in passage.block.self_and_ancestors())
        ]

    def changes(self, block: Block) -> bool:
        """Return whether any edit affects this block of the original page."""
        return self.changes_lines(block.first, block.last)

    def changes_lines(self, first: int, last: int) -> bool:
        """Return whether any edit affects the original source lines from index `first` to `last`, inclusive."""
        return any(edit.first <= last and first < edit.stop for edit in self.edits)

    def destination(self, index: int, text: str, label: str | None) -> str | None:
        """Return the `href` that the HTML has for the link with this text, in the block at line `index` of `page`.

        Return None if the HTML does not settle the question, in which case the link is treated as written. Pass a
        `label` for a reference link that the page does not define. The result is then "" if the HTML shows the text
        without a link.
        """
        markup = self._html_by_line.get(index)
        if markup is None:
            return None
        # Tags and `:emoji:` codes in the link's Markdown are not part of its text in the HTML.
        key = key_of(re.sub(HTML_TAG + r"|:[\w+-]+:", "", text))
        hrefs = list(dict.fromkeys(href for link_key, href in self._links_in(markup) if link_key == key))
        if label is None:
            return hrefs[0] if key and len(hrefs) == 1 else None
        if hrefs:
            # Of several links with this text, choose the one whose URL ends most like the label.
            wanted = key_of(label or text).lower()
            return max(hrefs, key=lambda href: _common_suffix_length(key_of(unquote(href)).lower(), wanted))
        shows_brackets = re.search(rf"\]\[{re.escape(label)}\]|\]\[\]", markup) or (not label and "][" in markup)
        return None if shows_brackets else ""

    @cached_property
    def _html_by_line(self) -> dict[int, str]:
        """The HTML of the innermost matched block at each line index of `page`."""
        block_html: dict[Block, str] = {}
        for passage in match(self.page, self.built_html) if self.edits else self.passages:
            if passage.runs:
                block_html[passage.block] = block_html.get(passage.block, "") + self.built_html.html_of(passage.runs)
        # Inner blocks come later, so they overwrite the entries of the outer ones.
        ordered = sorted(block_html, key=lambda block: block.number)
        return {index: block_html[block] for block in ordered for index in range(block.first, block.last + 1)}

    @cached_property
    def _missing(self) -> set[Block]:
        """The blocks that the HTML does not show as written. A section here means only its heading."""
        page = self.original
        unmatched = (passage for passage in self.passages if not passage.runs)
        # A code block can stay if only its title (a label) was not found, but a tab cannot.
        missing = {passage.block for passage in unmatched if not passage.is_label or passage.block.type == "block:tab"}
        skipped = set(page.skipped_lines)  # A preprocessor removed or rewrote these lines.
        with_text = {passage.block for passage in self.passages}
        for block in page.blocks:
            if block.placed and block.type.startswith("block") and not _has_children(block):
                has_skipped_lines = skipped and not skipped.isdisjoint(range(block.first, block.last + 1))
                if has_skipped_lines or self._hidden_markup.is_in(block, block in with_text):
                    missing.add(block)
        return self._with_containers(missing)

    def _with_containers(self, missing: set[Block]) -> set[Block]:
        """Add to `missing` the containers that cannot stay without its blocks. Return it without the document and root.

        A container cannot stay if its first line belongs to a missing child, or if none of its content is left.
        """
        page = self.original
        for block in reversed(page.blocks) if missing else ():
            if block.type.startswith("block") and _has_children(block):
                children = list(page.children(block))
                shares_a_line = children[0].first == block.first and block.type != "block:list"
                is_emptied = missing.issuperset(children) and not page.own_text(block)
                if is_emptied or (shares_a_line and children[0] in missing):
                    missing.add(block)
        return {block for block in missing if block.type.startswith(("block", "heading"))}

    @cached_property
    def edits(self) -> list[_LineEdit]:
        """The edits that turn the original source into what the HTML shows, in source order."""
        missing = self._with_containers(self._missing | self._executed_fences())
        replacements: dict[Block, list[str]] = {}
        edits = []
        for gap in self._gaps(missing):
            if markdown := self._markdown_of(gap):
                if gap.replaces:
                    replacements.setdefault(gap.replaces, []).append(markdown)
                else:
                    edits.append(self._insertion(gap.before, markdown))
        outermost = [block for block in missing if _missing_container(block, missing) is block]
        edits += [self._replacement(block, "\n\n".join(replacements.get(block, ()))) for block in outermost]
        edits += [_LineEdit(index, index + 1, []) for index in self.original.skipped_lines]
        for table in self.original.blocks_of("block:table"):
            if not _missing_container(table, missing):
                edits += _without_surplus_cells(self.original, table)
        for definition in self._hidden_markup.changed_abbreviations():
            edits += [_LineEdit(index, index + 1, [""]) for index in range(definition.first, definition.last + 1)]
        # Among the edits that start on one line, insertions come first, and then the longest replacement.
        return sorted(edits, key=lambda edit: (edit.first, edit.first < edit.stop, -edit.stop))

    def _executed_fences(self) -> set[Block]:
        """Return the fenced blocks that the HTML shows next to new content, which may be their output.

        Both the code and its output are then taken from the HTML, as the reader sees them.
        """
        fences = set()
        for gap in self._gaps(self._missing):
            beside = [passage.block for passage in (gap.before, gap.after) if passage and passage.block.fenced]
            if not gap.replaces and self._markdown_of(gap) and beside:
                fences.add(beside[0])
        return fences

    def _gaps(self, missing: set[Block]) -> Iterator[_Gap]:
        """Yield the ranges of the HTML that no kept block accounts for.

        If the edges of the content are unknown, gaps at the start and the end are skipped, as they may be the theme's.
        """
        owners: list[Passage | None] = [None] * len(self.built_html.spans)  # The kept passage that has each run.
        # The first missing block in the gap that follows, or precedes, each kept passage. None means the page's edge.
        missing_after: dict[Passage | None, Block] = {}
        missing_before: dict[Passage | None, Block] = {}
        last_kept, first_missing = None, None  # The latest kept passage, and the first missing block since then.
        for passage in self.passages:
            if container := _missing_container(passage.block, missing):
                missing_after.setdefault(last_kept, container)
                first_missing = first_missing or container
            elif passage.runs:
                owners[passage.runs.start : passage.runs.stop] = [passage] * len(passage.runs)
                if not passage.is_label:
                    if first_missing:
                        missing_before[passage] = first_missing
                    last_kept, first_missing = passage, None
        if first_missing:
            missing_before[None] = first_missing
        for is_free, group in groupby(range(len(owners)), lambda run: owners[run] is None):
            runs = list(group)
            before = owners[runs[0] - 1] if runs[0] else None
            after = owners[runs[-1] + 1] if runs[-1] + 1 < len(owners) else None
            if is_free and (self.built_html.has_known_edges or (before and after)):
                replaces = missing_after.get(before) or missing_before.get(after)
                yield _Gap(range(runs[0], runs[-1] + 1), before, after, replaces)

    def _markdown_of(self, gap: _Gap) -> str:
        """Convert a gap's HTML to Markdown, without the parts that the theme added."""
        from mdsel_ext.parsing.from_html import to_markdown

        if gap.runs not in self._gap_markdown:
            markup = self.built_html.html_around(gap.runs)
            if gap.before is None and not (gap.replaces and gap.replaces.type == "heading:h1"):
                markup = _THEME_TITLE.sub("", markup, count=1)
            if not (gap.replaces or self.built_html.is_exact):
                markup = _ARTICLE.sub("", markup)  # These are the theme's list of other pages.
            self._gap_markdown[gap.runs] = to_markdown(relink_html(markup, self._as_in_source))
        return self._gap_markdown[gap.runs]

    def _as_in_source(self, href: str, syntax: str) -> str:
        """Return a URL of the built HTML as the page's source would have to write it. Under MkDocs it is unchanged."""
        layout, file = self.original.provenance.layout, self.original.file
        if layout is None or layout.base_of(file, syntax) == layout.url_of(file) or href.startswith(("#", "?", "/")):
            return href
        target = layout.target(href, file, BUILT)
        return layout.written_as(target.url, file, syntax) + target.tail if target else href

    def _replacement(self, block: Block, markdown: str) -> _LineEdit:
        """Return the edit that replaces a missing block with `markdown`, or deletes it if that is empty."""
        page, stop = self.original, _stop_of(self.original, block)
        lines = markdown.split("\n") if markdown else []
        if lines and block.type == "block:footnote":
            label = re.match(ITEM_MARKER, page.source.lines[block.first].lstrip("> "))
            # In the HTML, footnotes are list items below a rule. Swap that markup for the footnote's label.
            footnote_text = re.sub(r"^(?:-+\n+)?(?:-|\d+\.) ", "", markdown)
            lines = f"{label[0] if label else ''}{footnote_text}".split("\n")
        # Keep the definitions inside the block, because other blocks may use them.
        for definition in page.definitions:
            if block.first < definition.first < stop and definition.kind != "footnote":
                kept = page.source.lines[definition.first : definition.last + 1]
                lines += ["", *(line.lstrip(MARGIN_CHARS) for line in kept)]
        margin = _margin_before(page, block)
        lines = [(margin + line).rstrip() for line in lines]
        if block.type != "block:item":
            lines = _with_blank_lines(page, block.first, stop, lines, margin)
        return _LineEdit(block.first, stop, lines)

    def _insertion(self, before: Passage | None, markdown: str) -> _LineEdit:
        """Return the edit that inserts `markdown` after the block of `before`, or at the top if that is None."""
        page = self.original
        if before is None:
            return _LineEdit(0, 0, [*markdown.split("\n"), ""])
        margin, stop = _margin_before(page, before.block), _stop_of(page, before.block)
        lines = [(margin + line).rstrip() for line in markdown.split("\n")]
        return _LineEdit(stop, stop, _with_blank_lines(page, stop, stop, lines, margin))


def _without_surplus_cells(page: Page, table: Block) -> list[_LineEdit]:
    """Return the edits that remove the cells beyond the header's last column, which Python-Markdown drops."""
    lines = table_lines(page, table)
    edits = []
    for line in lines:
        width = len(lines[0].cells)
        if any(line.text[start:end].strip() for start, end in line.cells[width:]):
            _, last_cell_end = line.cells[width - 1]
            kept = page.source.lines[line.number][: line.shift + last_cell_end]
            edits.append(_LineEdit(line.number, line.number + 1, [f"{kept}|" if lines[0].text.endswith("|") else kept]))
    return edits


def _missing_container(block: Block, missing: set[Block]) -> Block | None:
    """Return the outermost missing block that is `block` or contains it, or None. Enclosing sections do not count."""
    outermost = None
    for outer in block.self_and_ancestors() if missing else ():
        if outer in missing and (outer is block or not outer.is_section):
            outermost = outer
    return outermost


def _has_children(block: Block) -> bool:
    return block.stop > block.number + 1


def _stop_of(page: Page, block: Block) -> int:
    """Return the index of the line after a block, or after the heading of a section."""
    return page.heading_stop(block) if block.is_section else block.last + 1


def _with_blank_lines(page: Page, first: int, stop: int, lines: list[str], margin: str) -> list[str]:
    """Pad the lines that replace `first` to `stop` with a blank line on each side that lacks one.

    If `lines` is empty, return a blank line only if the two neighbours would otherwise touch.
    """
    source, blank = page.source.lines, [margin.rstrip()]
    before = blank if first > 0 and source[first - 1].strip(MARGIN_CHARS) else []
    after = blank if stop < len(source) and source[stop].strip(MARGIN_CHARS) else []
    if not lines:
        return blank if before and after else []
    return [*before, *lines, *after]


def _margin_before(page: Page, block: Block) -> str:
    """Return the margin that puts a new line in the same containers as the block, with list markers as spaces."""
    line = page.source.lines[block.first]
    content = strip_margins(line, block.first, block.margins(), page.tab)
    return re.sub(r"[^>\s]", " ", line[: max(len(line) - len(content), 0)])


def _common_suffix_length(one: str, other: str) -> int:
    return len(posixpath.commonprefix([one[::-1], other[::-1]]))
