"""Finding where a page's links, images, references and comments are written, by watching the inline parser.

markdown-it-py records lines but not columns. So each run is parsed again, with rules that note where they match.
`dialects/marks.py` explains runs and marks.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise

from markdown_it import MarkdownIt, rules_inline
from markdown_it.common.utils import normalizeReference
from markdown_it.helpers import parseLinkDestination, parseLinkLabel
from markdown_it.rules_inline import StateInline

from mdsel_ext.dialects import marks
from mdsel_ext.dialects.github import engine
from mdsel_ext.dialects.github.cells import cell_spans
from mdsel_ext.dialects.marks import Mark, Run, Span
from mdsel_ext.model.block import Block
from mdsel_ext.model.page import Definition, Page
from mdsel_ext.text.columns import QUOTE_MARK
from mdsel_ext.text.margins import MARGIN_CHARS

_MAY_HAVE_MARKS = re.compile(r"[\[<@]|://|www\.")
_DEFINITION = re.compile(r"\[((?:[^\[\]\\]|\\.)*)\]:\s*", re.DOTALL)
_TWO_BRACKETS = re.compile(r"\[([^\[\]]*)\]\[([^\[\]]*)\]")
_SPACE = re.compile(r"\s*")
_SCAN = "scan"  # The key of the `_Scan` in the parser's `env`.


@dataclass
class _Scan:
    """One parse of a run's text, or of one cell in it."""

    text: str
    offset: int  # Where `text` starts in the run.
    links: dict[str, Definition]  # The page's definitions, by their labels as the parser normalises them.
    footnotes: dict[str, Definition]
    found: list[Mark] = field(default_factory=list)

    def add(self, mark: Mark) -> None:
        span, text, target = ((start + self.offset, end + self.offset) for start, end in mark[1:4])
        self.found.append(mark._replace(span=span, text=text, target=target))


class InlineScanner:
    """The scanner for one page. It knows where the page's runs start, and caches the marks of each."""

    def __init__(self, page: Page) -> None:
        self._page = page
        latest_first = page.definitions[::-1]  # The first definition of a label is the one that counts.
        self._links = {normalizeReference(item.label): item for item in latest_first if item.kind == "link"}
        self._footnotes = {item.label.lower(): item for item in latest_first if item.kind == "footnote"}
        self._references = {label: {"href": "", "title": ""} for label in self._links}
        self._blocks = {index: block for block in page.blocks for index in range(block.first, block.last + 1)}
        spans = ((item.first, item.last + 1) for items in (page.blocks, page.definitions) for item in items)
        self._run_starts = {edge for span in spans for edge in span} | page.line_blocks.keys()
        self._run_starts.update(map(page.heading_stop, page.blocks_of("heading")))
        self._cached_runs: dict[tuple[int, str], Run] = {}

    def abbreviations_in(self, text: str) -> list[str]:
        return []

    def runs(self, first: int, lines: Sequence[str], containing: str) -> Iterator[Run]:
        starts = [index for index, line in enumerate(lines, first) if index == first or self._starts_run(index, line)]
        for start, stop in pairwise([*starts, first + len(lines)]):
            text, block = "\n".join(lines[start - first : stop - first]), self._blocks.get(start)
            if block and containing in text and _MAY_HAVE_MARKS.search(text):
                if (run := self._cached_runs.get((start, text))) is None:
                    run = self._cached_runs[start, text] = Run(start, text, tuple(self._marks(start, block, text)))
                if run.marks:
                    yield run

    def _starts_run(self, index: int, line: str) -> bool:
        if index in self._run_starts:
            return True
        block = None if line.strip(MARGIN_CHARS) else self._blocks.get(index)
        return block is not None and block.type != "block:html"

    def _marks(self, index: int, block: Block, text: str) -> Iterator[Mark]:
        """Yield the marks of the run that starts at the source line `index`, in its innermost block."""
        text, definition = _without_quote_marks(block, text), self._page.definition_at.get(index)
        if definition and definition.first == index and (label := _DEFINITION.search(text)):
            url = _destination(text, label.end()) if definition.kind == "link" else (label.end(), label.end())
            yield Mark(marks.DEFINITION, (label.start(), url[1]), label.span(1), url, definition=definition)
            text = " " * label.end() + text[label.end() :] if definition.kind == "footnote" else ""
        if block.type == "block:html" or (
            block.type == "block:code" and re.match(r" {0,3}<", text) and not block.fenced
        ):
            yield from marks.comment_marks(text, 0, len(text))
            yield from marks.attribute_marks(text)
        elif block.type not in ("block:code", "block:math"):
            if any(outer.kind and outer.first == index for outer in block.self_and_ancestors()):
                text = marks.CHECKBOX.sub(lambda checkbox: " " * len(checkbox[0]), text)
            for start, end in cell_spans(text) if block.type == "block:table" else [(0, len(text))]:
                scan = _Scan(text[start:end], start, self._links, self._footnotes)
                env = {_SCAN: scan, engine.REFERENCES: self._references, engine.FOOTNOTES: self._footnotes}
                engine.inline_tokens(_watched_parser(), scan.text, env)
                yield from scan.found


def _without_quote_marks(block: Block, text: str) -> str:
    """Replace the `>` marks of a block's quotes with spaces, so that a link or a tag can go on in the next line."""
    depth = sum(outer.margin == QUOTE_MARK for outer in block.self_and_ancestors()) if ">" in text else 0
    return re.sub(rf"(?m)^(?:[ \t]*>){{1,{depth}}}", lambda margin: " " * len(margin[0]), text) if depth else text


def _destination(text: str, start: int) -> Span:
    """Return the span of the URL that follows an offset, without any angle brackets around it."""
    start = space.end() if (space := _SPACE.match(text, start)) else start
    found = parseLinkDestination(text, start, len(text))
    if not found.ok:
        return start, start
    return (start + 1, found.pos - 1) if text[start] == "<" else (start, found.pos)


# A function that is called after a rule has matched the text from `start` to `state.pos`.
_Note = Callable[[_Scan, StateInline, int], None]
_Rule = Callable[[StateInline, bool], bool]


def _note_link(scan: _Scan, state: StateInline, start: int) -> None:
    text, end, is_image = scan.text, state.pos, scan.text[start] == "!"
    bracket = parseLinkLabel(state, start + is_image)
    inside = start + is_image + 1, bracket
    if text[end - 1] == ")":
        scan.add(Mark(marks.INLINE, (start, end), inside, _destination(text, bracket + 2), is_image))
        return
    label = (bracket + 2, end - 1) if end > bracket + 1 else (end, end)
    definition = scan.links.get(normalizeReference(text[slice(*label)] or text[slice(*inside)]))
    scan.add(Mark(marks.REFERENCE, (start, end), inside, label, is_image, definition))


def _note_autolink(scan: _Scan, state: StateInline, start: int) -> None:
    address = start + 1, state.pos - 1
    scan.add(Mark(marks.AUTOMATIC, (start, state.pos), address, address))


def _note_bare_link(scan: _Scan, state: StateInline, start: int) -> None:
    if not state.pending:  # Plain text would be pending.
        span = start, state.pos
        scan.add(Mark(marks.AUTOMATIC, span, span, span))


def _note_html(scan: _Scan, state: StateInline, start: int) -> None:
    tag = _Scan(scan.text[start : state.pos], scan.offset + start, {}, {}, scan.found)
    for mark in (*marks.comment_marks(tag.text, 0, len(tag.text)), *marks.attribute_marks(tag.text)):
        tag.add(mark)


def _note_footnote(scan: _Scan, state: StateInline, start: int) -> None:
    inside = start + 1, state.pos - 1
    definition = scan.footnotes[state.tokens[-1].content]
    scan.add(Mark(marks.FOOTNOTE, (start, state.pos), inside, inside, definition=definition))


def _undefined_reference(state: StateInline, silent: bool) -> bool:
    """Note a `[text][label]` that no other rule has matched. It stays text."""
    scan = state.env[_SCAN]
    found = None if silent or state.src is not scan.text else _TWO_BRACKETS.match(state.src, state.pos, state.posMax)
    if found and found[2].removeprefix("^").lower() not in scan.footnotes:
        scan.add(Mark(marks.UNDEFINED, found.span(), found.span(1), found.span(2)))
    return False


def _watched(rule: _Rule, note: _Note) -> _Rule:
    def watched_rule(state: StateInline, silent: bool) -> bool:
        start, scan = state.pos, state.env[_SCAN]
        is_matched = rule(state, silent)
        if is_matched and not silent and state.src is scan.text:  # An image's description is parsed as another text.
            note(scan, state, start)
        return is_matched

    return watched_rule


@cache
def _watched_parser() -> MarkdownIt:
    parser = engine.new_inline_parser()
    rules: dict[str, tuple[_Rule, _Note]] = {
        "text": (engine.text_or_bare_link, _note_bare_link),
        "link": (rules_inline.link, _note_link),
        "image": (rules_inline.image, _note_link),
        "footnote": (engine.footnote_reference, _note_footnote),
        "autolink": (rules_inline.autolink, _note_autolink),
        "html_inline": (rules_inline.html_inline, _note_html),
    }
    for name, (rule, note) in rules.items():
        parser.inline.ruler.at(name, _watched(rule, note))
    parser.inline.ruler.push("undefined_reference", _undefined_reference)
    return parser
