"""Making Markdown work outside its page, by rewriting its links and adding the definitions that it uses.

A "definition" is a line such as `[label]: URL`, `[^note]: text` or `*[ABBR]: text`. To "relocate" a URL is to rewrite
it for the place where the Markdown is going.

The dialect's scanner finds the links. A `Run` is a few lines of inline text, such as a paragraph, and a
`Mark` is one link, image, definition or comment in it. A mark has three (start, end) ranges in the run's text. For
`[a](b.md)`, `span` covers all of it, `text` covers `a`, and `target` covers `b.md`.
"""

import html
import re
from collections.abc import Callable, Iterator, Sequence

from mdsel_ext.dialects import marks
from mdsel_ext.dialects.marks import Mark, Run
from mdsel_ext.model.block import Block
from mdsel_ext.model.page import Definition, Page
from mdsel_ext.parts.scanning import abbreviations_in, marked_runs
from mdsel_ext.text.html import kind_of_link
from mdsel_ext.text.margins import MARGIN_CHARS, definition_margin, strip_columns
from mdsel_ext.text.urls import BUILT, MARKDOWN, Relocate, percent_encode

Edit = tuple[int, int, str]  # the start and end of a range, and the text that replaces it

_LABEL_AND_COLON = re.compile(r"\[[^\[\]]*\] ?:")


# Accepts a source line's index, and the text and label of an undefined reference. Returns the link's `href` in the
# built HTML, "" if the HTML has only the reference's text, or None if that is unknown.
Destination = Callable[[int, str, str], str | None]


class Relinker:
    """A rewriter of one page's links, which remembers the definitions that the rewritten text refers to.

    Call `rewrite` or `portable_lines` first. Then call `needed_definitions` or `with_definitions` on the result, or on
    part of it.

    Args:
        page: The page that the Markdown comes from.
        relocate: Returns the URL to write in place of each link.
        suffix: Returns what to append to a definition's label, such as `-2`, if the receiving document already uses it.
        comment: The text to write in place of each HTML comment, or None to keep comments.
        destination: Looks up a reference in the page's built HTML, where a plugin may have resolved it.
    """

    def __init__(
        self,
        page: Page,
        relocate: Relocate,
        suffix: Callable[[Definition], str] = lambda _: "",
        comment: str | None = None,
        destination: Destination | None = None,
    ) -> None:
        self._comment = comment
        self._destination: Destination = destination or (lambda *_: None)
        self._page = page
        self._relocate = relocate
        self._suffix = suffix
        # The definitions in use, by the `[label]` or abbreviation that refers to each in the rewritten text.
        self._by_reference: dict[str, Definition] = {}
        self._among_lines: dict[Definition, str] = {}  # the first rewritten line of each definition among the lines
        self._texts: dict[Definition, str] = {}  # the cache of `_definition_text`

    def rewrite(self, first: int, lines: list[str]) -> list[str]:
        """Rewrite the links in `lines`, which stand for the source's lines from index `first`. Return as many lines."""
        rewritten = self._rewrite_links(first, lines)
        for definition in self._definitions_in(range(first, first + len(lines))).values():
            # A block inside a footnote has its lines without the footnote's label.
            starts_here = definition.first >= first and definition.kind != "footnote"
            self._among_lines[definition] = (
                rewritten[definition.first - first] if starts_here else self._definition_text(definition)
            )
        return rewritten

    def _definitions_in(self, indexes: range) -> dict[int, Definition]:
        """Return the definition on each of these source lines that has one."""
        definition_at = self._page.definition_at
        return {index: definition_at[index] for index in filter(definition_at.__contains__, indexes)}

    def portable_lines(self, block: Block, keep_footnotes: bool = False) -> list[str]:
        """Return a block's rewritten lines, with the definitions that the block does not use blanked out.

        With `keep_footnotes`, unused footnotes stay.
        """
        page = self._page
        lines = self.rewrite(block.first, page.lines_of(block))
        enclosing_footnote = block.footnote_start()
        definitions = {
            index: definition
            for index, definition in self._definitions_in(range(block.first, block.last + 1)).items()
            if definition.first != enclosing_footnote and not (keep_footnotes and definition.kind == "footnote")
        }
        if not definitions:
            return lines
        body = "\n".join([line for index, line in enumerate(lines, block.first) if index not in definitions])
        used = self._used_by(body)
        for index, definition in definitions.items():
            if definition not in used:
                self._among_lines.pop(definition, None)
                margin = definition_margin(lines[index - block.first]).rstrip()  # List and quote markers must stay.
                lines[index - block.first] = margin if index == definition.first else ""
        return lines

    def header_of(self, node: Block) -> list[str]:
        """Return the rewritten header and delimiter lines that make a row a table. Other nodes need none."""
        if node.type != "row" or node.parent is None:
            return []
        table = node.parent
        first_two_lines = self._page.lines_of(table._replace(last=table.first + 1))
        return self._rewrite_links(table.first, first_two_lines)

    def _rewrite_links(self, first: int, lines: list[str]) -> list[str]:
        """Rewrite the links in `lines`, which start at the source line `first`, and return as many lines."""
        rewritten = list(lines)
        for run in marked_runs(self._page, first, lines):
            _edit_run(rewritten, first, run, list(self._edits(run)))
        return rewritten

    def needed_definitions(
        self, text: str, unless: Callable[[int, int], bool] = lambda first, last: False
    ) -> list[str]:
        """Return the definitions that some rewritten text uses but does not contain, in source order.

        This includes the definitions that its footnotes use. `unless` receives a definition's first and last line
        indexes, and returns True to leave it out.
        """
        needed = self._used_by(text)
        # `text` may be only some of the rewritten lines, so check that it has each definition's `[label]:`.
        labels_defined = set(_LABEL_AND_COLON.findall(text)) if needed else set()
        nearby = ((item, self._among_lines[item]) for item in needed if item in self._among_lines)
        in_text = {item for item, line in nearby if labels_defined.issuperset(_LABEL_AND_COLON.findall(line)[:1])}
        missing = [item for item in needed if item not in in_text and not unless(item.first, item.last)]
        return [self._definition_text(item) for item in sorted(missing, key=lambda item: item.first)]

    def _used_by(self, text: str) -> dict[Definition, None]:
        """Return the definitions that `text` uses, directly or through footnotes, as an ordered set."""
        used: dict[Definition, None] = {}
        searched = [text] if self._by_reference else []
        for markdown in searched:  # The list grows as footnotes are found.
            references = re.findall(r"\[[^\[\]]*\]", markdown) + abbreviations_in(self._page, markdown)
            for definition in filter(None, map(self._by_reference.get, references)):
                if definition not in used:
                    used[definition] = None
                    if definition.kind == "footnote":
                        searched.append(self._definition_text(definition))
        return used

    def with_definitions(self, text: str) -> str:
        """Return some rewritten text followed by the definitions that it needs."""
        return "\n\n".join([text, *self.needed_definitions(text)])

    def _definition_text(self, definition: Definition) -> str:
        """Return a definition's rewritten Markdown, without the margin of its containers."""
        if definition not in self._texts:
            lines = self._page.source.lines[definition.first : definition.last + 1]
            width = len(definition_margin(lines[0]).expandtabs(self._page.tab))
            rest = [strip_columns(line, width, self._page.tab, MARGIN_CHARS) for line in lines[1:]]
            top = lines[0][lines[0].find("*[" if definition.kind == "abbreviation" else "[") :]
            self._texts[definition] = "\n".join(self._rewrite_links(definition.first, [top, *rest]))
        return self._texts[definition]

    def _edits(self, run: Run) -> Iterator[Edit]:
        """Yield the edits for all the links, labels and comments in a run of lines."""
        handled_to = 0  # the end of the last undefined reference that was edited, whose label is not a reference itself
        for mark in run.marks:
            _, text_end = mark.text
            _, mark_end = mark.span
            if mark.form == marks.COMMENT:
                if self._comment is not None:
                    yield *mark.span, self._comment
            elif mark.form == marks.ATTRIBUTE:
                yield from _attribute_edits(run.text, mark, self._relocate)
            elif mark.form == marks.INLINE:
                yield from self._inline_edits(run, mark)
            elif mark.form == marks.UNDEFINED:
                if text_end >= handled_to and (edits := self._undefined_edits(run, mark)) is not None:
                    handled_to = mark_end
                    yield from edits
            elif mark.definition and (mark.form != marks.REFERENCE or text_end >= handled_to):
                yield from self._label_edits(run.text, mark, mark.definition)
                is_shortcut = mark.form == marks.REFERENCE and mark_end == text_end + 1  # a lone `[text]`
                if is_shortcut and self._suffix(mark.definition):
                    yield from _escape_bracket_before(run, mark)

    def _inline_edits(self, run: Run, mark: Mark) -> Iterator[Edit]:
        """Yield the edit that relocates the URL of `[text](url)`."""
        old = marks.unescaped(run.text[slice(*mark.target)])
        if (new := self._relocate(old, MARKDOWN)) != old:
            yield *mark.target, new

    def _undefined_edits(self, run: Run, mark: Mark) -> list[Edit] | None:
        """Return the edits that make an undefined reference, `[text][label]`, match the built HTML.

        If a plugin resolved the reference, it becomes an inline link. If the HTML shows only its text, the brackets are
        removed. Return None to leave it to the usual rules: the HTML shows it as written, or `[text]` is defined.
        """
        (text_start, text_end), (label_start, label_end), (_, mark_end) = mark.text, mark.target, mark.span
        built = self._destination(run.first, run.text[text_start:text_end], run.text[label_start:label_end])
        if built:
            return [(text_end + len("]"), mark_end, f"({self._built_link(built)})")]
        if built is None or any(other.form == marks.REFERENCE and other.text == mark.text for other in run.marks):
            return None
        if label_start != text_end + len("]["):  # `[a] [b]` with a space is left as it is.
            return []
        return [(text_start - len("["), text_start, ""), (text_end, mark_end, "")]

    def _label_edits(self, text: str, mark: Mark, definition: Definition) -> Iterator[Edit]:
        """Yield the edits for a definition or a use of one: add the label's suffix, and relocate a defined URL."""
        (_, text_end), (_, target_end), (_, mark_end) = mark.text, mark.target, mark.span
        if mark.form == marks.ABBREVIATION:
            self._by_reference[definition.label] = definition
        elif mark.form == marks.DEFINITION:  # `[label]: URL` or `[^label]:`
            if suffix := self._suffix(definition):
                yield text_end, text_end, suffix
            old = text[slice(*mark.target)]
            if definition.kind == "link" and (new := self._relocate(old, MARKDOWN)) != old:
                yield *mark.target, new
        elif label := text[slice(*mark.target)]:  # `[text][label]` or `[^label]`
            suffix = self._suffix(definition)
            self._by_reference[f"[{label}{suffix}]"] = definition
            if suffix:
                yield target_end, target_end, suffix
        else:
            yield from self._use_text_as_label(definition, text[slice(*mark.text)], text_end + len("]"), mark_end)

    def _built_link(self, href: str) -> str:
        """Relocate an `href` from the built HTML, and encode the characters that would end a Markdown link."""
        return percent_encode(self._relocate(href, BUILT), r"[\s()<>]")

    def _use_text_as_label(self, definition: Definition, text: str, start: int, end: int) -> Iterator[Edit]:
        """Record a `[text]` or `[text][]` reference, and yield the edit that adds a label if a suffix is needed.

        `start` and `end` are the range after `[text]`, which is empty or has the `[]`.
        """
        suffix = self._suffix(definition)
        label = f"[{definition.label}{suffix}]" if suffix else f"[{text}]"
        self._by_reference[label] = definition
        if suffix:
            yield max(start, end - len("[]")), end, label  # A space before the empty brackets stays.


class LabelSuffixes:
    """A registry of label suffixes, so that the definitions of many pages can share one document.

    `is_taken` reports the labels that the document already uses.
    """

    def __init__(self, is_taken: Callable[[str], bool] = lambda _: False) -> None:
        self._is_taken = is_taken
        self._suffixes: dict[tuple[str, str], str] = {}  # by the page's name and the label
        self._assigned: set[str] = set()  # the labels that were handed out, with their suffixes
        self._counts: dict[str, int] = {}  # the last number that each label was given

    def suffix(self, namespace: str, definition: Definition) -> str:
        """Return the suffix ("", "-2", "-3"...) that makes a page's label unique. Repeated calls return the same."""
        label = f"^{definition.label}" if definition.kind == "footnote" else definition.label
        if (namespace, label) not in self._suffixes:
            count = self._counts.get(label, 1)
            suffix = f"-{count}" if count > 1 else ""
            while label + suffix in self._assigned or self._is_taken(label + suffix):
                count += 1
                suffix = f"-{count}"
            self._counts[label], self._suffixes[namespace, label] = count, suffix
            self._assigned.add(label + suffix)
        return self._suffixes[namespace, label]


def close_gaps(original_lines: Sequence[str], lines: list[str]) -> str:
    """Join the lines from `portable_lines`, leaving at most one blank line where definitions were removed.

    `original_lines` are the same lines before they were rewritten.
    """
    kept: list[str] = []
    in_gap = False  # whether this is a line that was blanked, or one of the blank lines after it
    for original, line in zip(original_lines, lines, strict=True):
        if line != original and not line.strip():
            line = ""
        in_gap = not line and (in_gap or bool(original.strip()))
        if not in_gap or (kept and kept[-1]):
            kept.append(line)
    return "\n".join(kept).rstrip("\n")


def with_comments_replaced(page: Page, comment: str) -> list[str]:
    """Return the page's source lines with `comment` in place of each HTML comment."""
    lines = list(page.source.lines)
    for run in marked_runs(page, 0, page.source.lines, containing="<!--"):
        _edit_run(lines, 0, run, [(*mark.span, comment) for mark in run.marks if mark.form == marks.COMMENT])
    return lines


def _edit_run(lines: list[str], first: int, run: Run, edits: list[Edit]) -> None:
    """Apply edits to a run in `lines`, which start at the source line `first`. The number of lines stays the same."""
    if edits:
        start, count = run.first - first, run.text.count("\n") + 1
        new = apply_edits(run.text, edits).split("\n")
        lines[start : start + count] = [*new, *[""] * (count - len(new))]  # An edit may remove line breaks.


def relink_html(markup: str, relocate: Relocate) -> str:
    """Relocate the URLs in rendered HTML.

    The HTML no longer shows which links were written in Markdown, so every link and image is taken to be one.
    """
    edits: list[Edit] = []
    for mark in marks.attribute_marks(markup):
        is_markdown = kind_of_link(markup[slice(*mark.text)], mark.syntax) != "file"
        edits += _attribute_edits(markup, mark._replace(syntax=MARKDOWN) if is_markdown else mark, relocate)
    return apply_edits(markup, edits)


def _escape_bracket_before(run: Run, mark: Mark) -> Iterator[Edit]:
    """Yield an edit that escapes the `]` just before a `[text]` reference that is about to get a label.

    Otherwise `[a] [text][label]` would parse as a link from `a` with the label `text`. No escape is needed if the
    earlier brackets are a reference themselves, or a task's checkbox.
    """
    text_before = run.text[: mark.span[0]].removesuffix(" ")
    bracket_at = len(text_before) - 1
    follows_brackets = bracket_at > 0 and text_before.endswith("]") and not text_before.endswith("\\]")
    is_checkbox = bool(marks.CHECKBOX.fullmatch(text_before))
    references_ending_there = (other.definition and other.span[1] == len(text_before) for other in run.marks)
    if follows_brackets and not is_checkbox and not any(references_ending_there):
        yield bracket_at, bracket_at, "\\"


def _attribute_edits(text: str, mark: Mark, relocate: Relocate) -> Iterator[Edit]:
    """Yield the edit that relocates the URL in an HTML attribute, if the URL changes."""
    old = html.unescape(text[slice(*mark.target)])
    if (new := relocate(old, mark.syntax)) != old:
        yield *mark.target, html.escape(new)


def apply_edits(text: str, edits: list[Edit]) -> str:
    """Apply edits to a text in order of position, skipping any that overlaps an earlier one."""
    result, position = list[str](), 0
    for start, end, new in sorted(edits):
        if start >= position:
            result += text[position:start], new
            position = end
    return "".join([*result, text[position:]])
