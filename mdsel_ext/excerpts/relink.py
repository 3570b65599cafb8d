"""Taking Markdown out of its page: its links are rewritten, and the definitions that it uses come along."""

import html
import re
from collections.abc import Callable, Iterator, Sequence

from mdsel_ext.model.block import Block
from mdsel_ext.model.page import Definition, Page
from mdsel_ext.parts import marks
from mdsel_ext.parts.marks import Mark, Run
from mdsel_ext.text.margins import MARGIN_CHARS, strip_columns
from mdsel_ext.text.urls import Relocate, percent_encode

Edit = tuple[int, int, str]

_SCHEME = re.compile(r"[A-Za-z][\w+.-]*://|mailto:")
_DEFINITION_START = re.compile(r"\*?\[")
_LABEL_AND_COLON = r"\[[^\[\]]*\] ?:"


# Given a line of the source, a link's text and its label if it has one: where a built page has that link lead.
Destination = Callable[[int, str, str | None], str | None]


class Relinker:
    """`suffix` gives what to add to a definition's label, where the label is taken at the destination.

    `comment` is what to write in place of each HTML comment, if they are not to stay.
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
        # The definitions in use, by how the rewritten text refers to them.
        self._by_reference: dict[str, Definition] = {}
        self._among_lines: set[Definition] = set()  # those among the lines that were rewritten
        self._texts: dict[Definition, str] = {}

    def rewrite(self, first: int, lines: list[str]) -> list[str]:
        """Rewrite lines that stand for the source's from index `first`. There are as many afterwards."""
        self._among_lines.update(filter(None, map(self._page.definition_at.get, range(first, first + len(lines)))))
        return self._rewrite(first, lines)

    def portable_lines(self, block: Block, keep_footnotes: bool = False) -> list[str]:
        """The block's lines, rewritten. Those of the definitions that it does not use are blank."""
        page = self._page
        lines = self.rewrite(block.first, page.lines_of(block))
        enclosing_footnote = block.footnote_start()
        definitions = {
            index: definition
            for index in range(block.first, block.last + 1)
            if (definition := page.definition_at.get(index))
            and definition.first != enclosing_footnote
            and not (keep_footnotes and definition.kind == "footnote")
        }
        rest = "\n".join(line for index, line in enumerate(lines, block.first) if index not in definitions)
        used = self._used_by(rest)
        for index, definition in definitions.items():
            if definition not in used:
                self._among_lines.discard(definition)
                lines[index - block.first] = _margin_of(lines[index - block.first]) if index == definition.first else ""
        return lines

    def header_of(self, node: Block) -> list[str]:
        """For a row, the two lines that it needs above it to be a table."""
        if node.type != "row" or node.parent is None:
            return []
        return self._rewrite(node.parent.first, self._page.lines_of(node.parent._replace(last=node.parent.first + 1)))

    def _rewrite(self, first: int, lines: list[str]) -> list[str]:
        rewritten = list(lines)
        for run in marks.marked_runs(self._page, first, lines):
            if edits := list(self._edits(run)):
                start, count = run.first - first, run.text.count("\n") + 1
                new = apply_edits(run.text, edits).split("\n")
                rewritten[start : start + count] = [*new, *[""] * (count - len(new))]
        return rewritten

    def needed(self, text: str, unless: Callable[[int, int], bool] = lambda first, last: False) -> list[str]:
        """The definitions that some rewritten text uses, directly or through footnotes, and does not hold.

        `unless` is given the first and last line of each.
        """
        needed = self._used_by(text)
        openings = set(re.findall(_LABEL_AND_COLON, text))
        nearby = self._among_lines & needed.keys()
        present = {item for item in nearby if openings.issuperset(re.findall(_LABEL_AND_COLON, needed[item])[:1])}
        wanted = (item for item in needed.keys() - present if not unless(item.first, item.last))
        return [needed[item] for item in sorted(wanted, key=lambda item: item.first)]

    def _used_by(self, text: str) -> dict[Definition, str]:
        used: dict[Definition, str] = {}
        searched = [text]
        for part in searched:
            written = re.findall(r"\[[^\[\]]*\]", part) + marks.abbreviations_in(self._page, part)
            for definition in filter(None, map(self._by_reference.get, written)):
                if definition not in used:
                    used[definition] = self._definition_text(definition)
                    if definition.kind == "footnote":
                        searched.append(used[definition])
        return used

    def with_definitions(self, text: str) -> str:
        return "\n\n".join([text, *self.needed(text)])

    def _definition_text(self, definition: Definition) -> str:
        if definition not in self._texts:
            lines = self._page.source.lines[definition.first : definition.last + 1]
            width = len(_DEFINITION_START.split(lines[0], maxsplit=1)[0].expandtabs(self._page.tab))
            rest = [strip_columns(line, width, self._page.tab, MARGIN_CHARS) for line in lines[1:]]
            top = lines[0][lines[0].find("*[" if definition.kind == "abbreviation" else "[") :]
            self._texts[definition] = "\n".join(self._rewrite(definition.first, [top, *rest]))
        return self._texts[definition]

    def _edits(self, run: Run) -> Iterator[Edit]:
        done = 0  # What a plugin made a link of is nothing else.
        for mark in run.marks:
            if mark.form == marks.COMMENT:
                yield from [] if self._comment is None else [(*mark.span, self._comment)]
            elif mark.form == marks.ATTRIBUTE:
                yield from _attribute_edits(run.text, mark, self._relocate)
            elif mark.form == marks.INLINE:
                yield from self._inline_edits(run, mark)
            elif mark.form == marks.UNDEFINED:
                if mark.text[1] >= done and (edits := self._undefined_edits(run, mark)) is not None:
                    done = mark.span[1]
                    yield from edits
            elif mark.definition and (mark.form != marks.REFERENCE or mark.text[1] >= done):
                yield from self._label_edits(run.text, mark, mark.definition)
                if mark.form == marks.REFERENCE and mark.span[1] == mark.text[1] + 1 and self._suffix(mark.definition):
                    yield from _escape_bracket_before(run, mark)

    def _inline_edits(self, run: Run, mark: Mark) -> Iterator[Edit]:
        old = marks.unescaped(run.text[slice(*mark.target)])
        may_be_rewritten = not (mark.is_image or _SCHEME.match(old))
        built = self._destination(run.first, run.text[slice(*mark.text)], None) if may_be_rewritten else None
        new = self._relocate(old, False) if built is None else self._built_link(built)
        if new != old:
            yield *mark.target, new

    def _undefined_edits(self, run: Run, mark: Mark) -> list[Edit] | None:
        """None if the built page has it as it is written."""
        (opening, closing), end = mark.text, mark.span[1]
        built = self._destination(run.first, run.text[opening:closing], run.text[slice(*mark.target)])
        if built:
            return [(closing + 1, end, f"({self._built_link(built)})")]
        if built is None or any(other.form == marks.REFERENCE and other.text == mark.text for other in run.marks):
            return None
        return [(opening - 1, opening, ""), (closing, end, "")] if mark.target[0] == closing + 2 else []

    def _label_edits(self, text: str, mark: Mark, definition: Definition) -> Iterator[Edit]:
        if mark.form == marks.ABBREVIATION:
            self._by_reference[definition.label] = definition
        elif mark.form == marks.DEFINITION:
            yield mark.text[1], mark.text[1], self._suffix(definition)
            if definition.kind == "link":
                yield *mark.target, self._relocate(text[slice(*mark.target)], False)
        elif label := text[slice(*mark.target)]:
            yield self._use_label(definition, label, mark.target[1])
        else:
            yield self._use_text_as_label(definition, text[slice(*mark.text)], mark.text[1] + 1, mark.span[1])

    def _built_link(self, href: str) -> str:
        return percent_encode(self._relocate(href, True), r"[\s()<>]")

    def _use_label(self, definition: Definition, written: str, end: int) -> Edit:
        suffix = self._suffix(definition)
        self._by_reference[f"[{written}{suffix}]"] = definition
        return end, end, suffix

    def _use_text_as_label(self, definition: Definition, text: str, start: int, end: int) -> Edit:
        """`[text]` and `[text][]` have no label of their own, so they get one if it must change."""
        suffix = self._suffix(definition)
        label = f"[{definition.label}{suffix}]" if suffix else f"[{text}]"
        self._by_reference[label] = definition
        # A space may come before the empty brackets.
        return (max(start, end - len("[]")), end, label) if suffix else (start, start, "")


class Labels:
    """Gives out label suffixes, so that the definitions of many pages can share one document."""

    def __init__(self, is_taken: Callable[[str], bool] = lambda _: False) -> None:
        self._is_taken = is_taken
        self._suffixes: dict[tuple[str, str], str] = {}
        self._assigned: set[str] = set()
        self._counts: dict[str, int] = {}

    def suffix(self, namespace: str, definition: Definition) -> str:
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


def close_gaps(written: Sequence[str], lines: list[str]) -> str:
    """Join the lines of `portable_lines`, with at most one blank line where definitions were left out."""
    kept: list[str] = []
    in_gap = False
    for before, line in zip(written, lines, strict=True):
        line = line if line == before or line.strip() else ""
        in_gap = not line and (in_gap or bool(before.strip()))
        if not in_gap or (kept and kept[-1]):
            kept.append(line)
    return "\n".join(kept).rstrip("\n")


def relink_html(markup: str, relocate: Relocate) -> str:
    """Rendered HTML no longer shows which links were raw, so each is first tried as a link to a source file."""
    edits: list[Edit] = []
    for mark in marks.urls_in_tags(markup, markup):
        edits += _attribute_edits(markup, mark, lambda link, _: relocate(link, False))
    return apply_edits(markup, edits)


def _escape_bracket_before(run: Run, mark: Mark) -> Iterator[Edit]:
    """`[text]` is to get a label. Brackets just before it that are no link must not take its text for their label."""
    before = len(run.text[: mark.span[0]].removesuffix(" ")) - 1
    follows_brackets = before > 0 and run.text[before] == "]" and run.text[before - 1] != "\\"
    is_a_box = bool(marks.BOX.fullmatch(run.text, 0, before + 1))
    references_ending_there = (other.definition and other.span[1] == before + 1 for other in run.marks)
    if follows_brackets and not is_a_box and not any(references_ending_there):
        yield before, before, "\\"


def _attribute_edits(text: str, mark: Mark, relocate: Relocate) -> Iterator[Edit]:
    old = html.unescape(text[slice(*mark.target)])
    if (new := relocate(old, True)) != old:
        yield *mark.target, html.escape(new)


def _margin_of(definition_line: str) -> str:
    """What stands left of a definition: a list's marker or a quote's must stay."""
    return _DEFINITION_START.split(definition_line, maxsplit=1)[0].rstrip()


def apply_edits(text: str, edits: list[Edit]) -> str:
    parts, done = list[str](), 0
    for start, end, new in sorted(edits):
        if start >= done:
            parts += text[done:start], new
            done = end
    return "".join([*parts, text[done:]])
