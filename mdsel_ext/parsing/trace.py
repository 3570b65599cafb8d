"""Step three of finding source lines: record the line at which the block parser creates each element.

Python-Markdown splits its input at blank lines into strings, which it calls blocks, and passes them to `parseBlocks`.
In this module, a "block" is such a string. A processor for a container removes the container's "margin" (indentation,
`> ` or a list marker) and calls `parseBlocks` again. So every block is a run of input lines without their margins:

    0  > a
    1
    2  a

    parseBlocks(root, ["> a", "a"])     The blocks are at lines 0 and 2, so the <blockquote> starts at line 0.
        parseBlocks(blockquote, ["a"])  The search starts at line 0, and finds "a" there after the margin "> ".

`upstream.BlockLoop` reports the progress of each call to a Trace:

1. `enter` locates the call's blocks in the input. Each search starts where the previous block ended, so identical
   blocks are never confused.
2. `step` runs after a processor has handled a block. Every element that is new in the tree starts at that block.
3. `leave` moves the enclosing call past the lines that this call parsed.

The "input" is a ParserInput: the preprocessed lines, each with its "span", which is its first and last source line.
Most elements get only a start here. `assembling/place.py` works out where they end.
"""

import re
from collections import defaultdict, deque
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple
from xml.etree.ElementTree import Element

from markdown import Markdown
from markdown.blockprocessors import BlockProcessor, CodeBlockProcessor
from markdown.util import HTML_PLACEHOLDER_RE

from mdsel_ext.errors import MdselError
from mdsel_ext.model.page import Definition
from mdsel_ext.parsing.align import Alignment, LineSpan, ParserInput
from mdsel_ext.site.extensions import is_known_processor
from mdsel_ext.upstream import footnote_texts

# Any run of whitespace, `>` marks, list markers, `:` markers and footnote labels.
_MARGIN = re.compile(r"(?>(?:[\s>]|(?:[-*+:]|[\w#]+[.)])(?=\s)|\[\^[^\]]*\]:)*)")
# The `:` marker that starts a description in a definition list.
_DESCRIPTION = re.compile(r"(?m)^ {0,3}: ")
_CONTAINER_OPENINGS = ("!!!", "???", "===", "///")
# The start of `[link]: url`, `[^footnote]: text` or `*[abbreviation]: text`.
_DEFINITION = re.compile(r"(\*?)\[(\^?)([^\]]*)\] ?:")
# How many non-blank lines a search may pass. Only opening and closing lines can separate one block from the next.
_LOOKAHEAD = 200
# Older versions of pymdownx.blocks loop forever on some unclosed blocks.
_MAX_IDLE_STEPS = 100


@dataclass(slots=True)
class _TracedBlock:
    """A string passed to `parseBlocks`, and its position in the parser input."""

    text: str
    start: int  # its first non-blank line
    stop: int  # the line after its last non-blank line
    is_found: bool
    input: ParserInput | None = None  # the input that `start` and `stop` refer to; None for the call's own


class UnknownStep(NamedTuple):
    """The source lines that a block processor of an unknown extension consumed in one step."""

    first: int
    last: int
    parsed_content: bool  # whether it passed Markdown back to the parser, as the content of a container


class _Call:
    """The state of one call of `parseBlocks`. Its line numbers are indexes into `input.lines`."""

    __slots__ = ("cursor", "end", "idle_steps", "input", "is_found", "own_input", "parent", "parsed_content", "pending")

    def __init__(self, parent: Element, text: ParserInput, cursor: int) -> None:
        self.parent = parent
        self.input = self.own_input = text  # They differ only while the current block has an `input` of its own.
        self.cursor = cursor  # everything before this line has been parsed
        self.end = cursor  # the line after the call's last block
        self.idle_steps = 0  # how many steps in a row left the blocks unchanged
        self.pending: list[_TracedBlock] = []  # the blocks still to parse, in reverse order
        self.is_found = True  # whether the current block was found in the input
        self.parsed_content = False  # whether the current step has made a call for a container's content

    def queue(self, blocks: list[str], first_is_title: bool) -> None:
        """Locate the call's blocks, each after the previous one, and make them pending.

        With `first_is_title`, the first block is not searched for, and is assumed to be the line at the cursor.
        """
        start = self.cursor
        for text in blocks:
            is_title = first_is_title and not self.pending
            block = _TracedBlock(text, start, start + 1, is_found=True) if is_title else self.locate(text, start)
            self.pending.append(block)
            start = block.stop
        self.pending.reverse()
        self.end = max(self.end, start)

    def locate(self, text: str, start: int) -> _TracedBlock:
        """Find a block by searching for its first line, from input line `start` on.

        Prefer a line that has only a margin before that text. Failing that, accept the first line that contains it.
        A block that is blank or is not found gets an empty range at `start`.
        """
        body = text.strip()
        if not body:
            return _TracedBlock(text, start, start, is_found=True)
        lines, line_count = self.input.lines, body.count("\n") + 1
        head = body.partition("\n")[0].rstrip() if line_count > 1 else body
        partial_match, misses = None, 0
        for at in range(start, len(lines)):
            line = lines[at]
            if head not in line:
                misses += 1 if line else 0
                if misses > _LOOKAHEAD:
                    break
            elif line.lstrip() == head or _is_after_margin(line, head):
                return _TracedBlock(text, at, at + line_count, is_found=True)
            elif partial_match is None:
                partial_match = at
        if partial_match is None:
            return _TracedBlock(text, start, start, is_found=False)
        return _TracedBlock(text, partial_match, partial_match + line_count, is_found=True)

    def begin_block(self) -> None:
        """Move the cursor to the next pending block, if there is one."""
        if self.pending:
            block = self.pending[-1]
            self.cursor, self.is_found, self.input = block.start, block.is_found, block.input or self.own_input

    def next_non_blank(self, at: int) -> int:
        lines = self.input.lines
        while at < len(lines) and not lines[at].strip():
            at += 1
        return at

    def span(self, at: int) -> LineSpan | None:
        """Return the source span of input line `at`, or None if it is unknown."""
        spans = self.input.spans
        return spans[at] if self.is_found and 0 <= at < len(spans) else None

    def source_line(self, at: int) -> int | None:
        """Return the source line at which input line `at` starts, or None if it is unknown."""
        span = self.span(at)
        return span[0] if span else None


def _is_after_margin(line: str, head: str) -> bool:
    """Return whether `line` consists of an optional margin followed by `head`."""
    line = line.rstrip()
    return line.endswith(head) and (len(line) == len(head) or bool(_MARGIN.fullmatch(line, 0, len(line) - len(head))))


class Trace:
    """A record of one conversion's block parsing. The positions in its public attributes are source lines.

    `on_descent` is called whenever a call of `parseBlocks` starts, with the parent element of each open call.
    """

    def __init__(self, md: Markdown, alignment: Alignment, on_descent: Callable[[list[Element]], None] | None) -> None:
        self.starts: dict[Element, int | None] = {element: span[0] for element, span in alignment.elements.items()}
        self.ends: dict[Element, int] = {element: span[1] for element, span in alignment.elements.items()}
        # The lines at which anything starts directly inside each element, even if a treeprocessor later replaces it.
        self.inner_starts: dict[Element, list[int]] = defaultdict(list)
        self.indented_code: set[Element] = set()
        self.empty_code: set[Element] = set()  # the empty code blocks made from a first line of only spaces
        # The start of the HTML that a block processor generated, as mkdocstrings does. The key is the HTML's "slot":
        # its index in `md.htmlStash`, which is Python-Markdown's list of finished HTML.
        self.generated: dict[int, int | None] = {}
        self.definitions: list[Definition] = []
        self.unknown_steps: list[UnknownStep] = []

        self._md = md
        self._alignment = alignment
        self._on_descent = on_descent
        self._first_free_slot = md.htmlStash.html_counter
        processors = md.parser.blockprocessors
        self._definition_processors = [
            processors[name] for name in ("reference", "footnote", "abbr") if name in processors
        ]
        self._unknown_processors = [processor for processor in processors if not is_known_processor(processor)]
        self._paragraph = processors["paragraph"] if "paragraph" in processors else None
        self._paragraph_stop = 0  # the input line after the latest paragraph
        self._calls: list[_Call] = []  # the open calls, outermost first
        self._footnotes: dict[str, tuple[ParserInput, int]] = {}  # where each footnote is defined, by label
        self._footnotes_by_text: dict[str, deque[str]] | None = None  # the labels of the footnotes not yet parsed
        # Text that got no `<p>`, and its start line. The key is its parent and the element that it follows, if any.
        self._bare_text: dict[tuple[Element, Element | None], tuple[str, int]] = {}

    def enter(self, parent: Element, blocks: list[str]) -> None:
        """Start following a call of `parseBlocks`: choose the input that its blocks come from, and locate them."""
        if self._calls:
            call = self._nested_call(parent, blocks, self._calls[-1])
        elif parent is self._md.parser.root:
            call = _Call(parent, self._alignment.page, 0)
        else:
            call = self._footnote_call(parent, blocks)
        # md_in_html took the content of `<div markdown>` out of the page's input, so it is an input of its own.
        is_new_html_wrapper = not len(parent) and parent in self._alignment.inputs
        if is_new_html_wrapper:
            call = _Call(parent, self._alignment.inputs[parent], 0)
        # pymdownx.quotes replaces `[!tip]` with the title "Tip", which a search would not find.
        is_new_callout = not len(parent) and bool(parent.get("data-alert"))
        call.queue(blocks, first_is_title=is_new_callout)
        self._calls.append(call)
        call.begin_block()
        if self._on_descent:
            self._on_descent([call.parent for call in self._calls])

    def step(self, blocks: list[str], processor: BlockProcessor) -> None:
        """Record what `processor` did with the current block. `blocks` are the blocks that remain."""
        call = self._calls[-1]
        pending, current = call.pending, call.pending[-1]
        returned: list[_TracedBlock] = []  # the blocks that the processor put back, to be parsed next
        # Usually the processor consumed exactly the current block, and the next pending block comes first.
        if len(blocks) == len(pending) - 1 and (not blocks or blocks[0] is pending[-2].text):
            call.idle_steps, stop = 0, pending.pop().stop
        else:
            stop, returned = self._update_pending(blocks, processor)

        if processor in self._definition_processors:
            self._note_definitions(call, current.start, stop, returned)
        elif current.stop > current.start or not current.is_found:  # The block is not blank.
            created = self._mark_new_elements(call, call.next_non_blank(call.cursor))
            if processor is self._paragraph:
                self._note_paragraph(call, current, created)
            elif processor in self._unknown_processors:
                self._note_unknown_step(call, current.start, stop, returned)
        call.parsed_content = False
        call.begin_block()

    def _note_unknown_step(self, call: _Call, start: int, stop: int, returned: list[_TracedBlock]) -> None:
        """Record the input lines from `start` to `stop`, without those that were parsed first or were put back."""
        start = call.next_non_blank(call.cursor) if start < call.cursor < stop and not call.parsed_content else start
        stop = min([stop, *(block.start for block in returned if block.is_found and block.stop > block.start)])
        first, last = call.span(start), call.span(stop - 1)
        if first and last and start < stop:
            self.unknown_steps.append(UnknownStep(first[0], last[1], call.parsed_content))

    def _update_pending(self, blocks: list[str], processor: BlockProcessor) -> tuple[int, list[_TracedBlock]]:
        """Update the pending blocks after a processor consumed several blocks, or put text back.

        Return the input line at which the consumed blocks stop, and the blocks that were put back. Raise an error if
        the parser has stopped making progress.
        """
        call = self._calls[-1]
        pending, current = call.pending, call.pending[-1]
        is_idle = len(blocks) == len(pending) and blocks[0] is current.text
        call.idle_steps = call.idle_steps + 1 if is_idle else 0
        if call.idle_steps > _MAX_IDLE_STEPS:
            module, start = type(processor).__module__, current.text.strip()[:40]
            problem = f"the page cannot be parsed, because {module} never gets past the text {start!r}."
            raise MdselError("CONVERSION_FAILED", f"{problem} Look there for a block that lacks its closing line.")
        # Count the blocks that the processor did not touch. They end `blocks`, and start the reversed `pending`.
        untouched = min(len(blocks), len(pending) - 1)
        while untouched and pending[untouched - 1].text is not blocks[-untouched]:
            untouched -= 1
        stop = pending[untouched].stop
        del pending[untouched:]
        texts = blocks[: len(blocks) - untouched]
        returned = self._locate_returned(call, texts, stop, isinstance(processor, CodeBlockProcessor)) if texts else []
        pending += reversed(returned)
        return stop, returned

    def leave(self) -> None:
        """Finish the current call, and move the enclosing call's cursor past its lines."""
        call = self._calls.pop()
        if not self._calls:
            self._place_wrapped_text()
        elif self._calls[-1].input is call.own_input:
            self._calls[-1].cursor = call.end

    def _nested_call(self, parent: Element, blocks: list[str], outer: _Call) -> _Call:
        """Return the state for a call that a processor makes while `outer` is running.

        `parent` can be a new container, a container that is being continued, or `outer.parent` itself. The last happens
        when a processor first parses the lines above its own syntax, such as the text above a heading.
        """
        call = _Call(parent, outer.input, outer.cursor)
        call.is_found = outer.is_found
        at = call.next_non_blank(call.cursor)
        is_new_container = parent is not outer.parent and parent not in self.starts
        if is_new_container:
            if parent.tag == "dd":
                at = self._mark_terms(call, outer)
            call.cursor, call.end = at, at + 1  # The container has at least its opening line.
            # Skip the opening line if the content starts with another `!!! note` or the like, which could match it.
            if parent.tag not in ("li", "dd", "blockquote") and blocks[0].lstrip().startswith(_CONTAINER_OPENINGS):
                call.cursor += 1
        self._mark_new_elements(outer, call.next_non_blank(outer.cursor))
        if parent is not outer.parent:
            outer.parsed_content = True
            self.starts.setdefault(parent, call.source_line(at))
        return call

    def _footnote_call(self, parent: Element, blocks: list[str]) -> _Call:
        """Return the state for a call that parses a footnote's text.

        Footnotes are parsed after the page, from text that their extension stored. That text identifies the footnote,
        and so the line of its definition. If no footnote has this text, the call's input is empty.
        """
        if self._footnotes_by_text is None:
            self._footnotes_by_text = defaultdict(deque)
            for label, text in footnote_texts(self._md).items():
                self._footnotes_by_text[text].append(label)
        labels = self._footnotes_by_text["\n\n".join(blocks)]
        label = labels.popleft() if labels else ""
        parser_input, definition_line = self._footnotes.get(label, (ParserInput([]), 0))
        return _Call(parent, parser_input, definition_line)

    def _locate_returned(self, call: _Call, texts: list[str], stop: int, after_code: bool) -> list[_TracedBlock]:
        """Locate the `texts` that a processor put back at the front of the blocks to parse.

        The last one is usually the end of what the processor consumed, so it should end at input line `stop`.
        `after_code` says whether the processor was the one for indented code.
        """
        *earlier, text = texts
        located = [call.locate(other, call.cursor) for other in earlier]
        body = text.strip()
        head, line_count = body.partition("\n")[0].rstrip(), body.count("\n") + 1
        lines, start, end_span = call.input.lines, stop - line_count, call.span(stop - 1)
        if call.cursor <= start < len(lines) and _is_after_margin(lines[start], head):
            located.append(_TracedBlock(text, start, stop, is_found=True))
        elif after_code and end_span and (source := self._alignment.source_lines(end_span[1], line_count)):
            # After indented code, superfences turns placeholders back into fences, whose text is only in the source.
            is_found = _is_after_margin(source.lines[0], head)
            return [*located, _TracedBlock(text, 0, line_count, is_found, input=source)]
        else:
            located.append(call.locate(text, call.cursor))
        return [replace(block, input=call.input) for block in located]

    def _mark_new_elements(self, call: _Call, at: int) -> Element | None:
        """Record input line `at` as the start of every new element. Return the outermost one, or None if none is new.

        The parser only appends, so new elements are the last children of `call.parent`, or of its last known child, and
        so on down. Tables are not entered.
        """
        start, starts = call.source_line(at), self.starts
        created = None
        parent: Element | None = call.parent
        while parent is not None:
            container, parent = parent, None
            for child in reversed(container):
                if child in starts:  # This is the last known child, so look inside it next.
                    parent = child if child.tag != "table" else None
                    break
                created = child if created is None else created
                if start is not None:
                    self.inner_starts[container].append(start)
                fresh = [child]  # The loop appends the child's new descendants as it goes.
                for element in fresh:
                    starts[element] = start
                    if len(element) and element.tag != "table":
                        fresh += [inner for inner in element if inner not in starts]
                if child.tag in ("pre", "div"):
                    self._classify(child, start, call.input.lines[at] if start is not None else "")
        return created

    def _classify(self, element: Element, start: int | None, line: str) -> None:
        """Record whether a new element is indented code, or HTML that an extension generated.

        `start` is the element's first source line, and `line` is the text of its first input line.
        """
        if element.tag == "pre" and not element.attrib and len(element) == 1 and element[0].tag == "code":
            code_elements = self.indented_code if (element[0].text or "").strip() else self.empty_code
            code_elements.add(element)
        elif element.tag == "div" and "///" not in line:  # The author wrote the content of a `/// name` block.
            # The `<div>` is generated if it has only a placeholder for HTML that was stored during block parsing.
            stashed = HTML_PLACEHOLDER_RE.fullmatch(element.text or "")
            if stashed and int(stashed[1]) >= self._first_free_slot:
                self.generated[int(stashed[1])] = start

    def _mark_terms(self, call: _Call, outer: _Call) -> int:
        """Record the starts of a new `<dd>` and of its terms, and return the input line of its `:` marker.

        The terms are the lines above that marker. They are already in the tree when the description is parsed.
        """
        lines, container, block = call.input.lines, outer.parent, outer.pending[-1]
        marker = _DESCRIPTION.search(block.text)
        at = block.start + (block.text[: marker.start()].lstrip().count("\n") if marker else 0)
        self.starts[call.parent] = call.source_line(at)
        # If a blank line separates the terms from their description, they were first parsed as a paragraph.
        term_line = at if at > block.start else self._paragraph_stop
        definition_list = container[-1] if len(container) else container
        # Go up from the `<dd>`, giving each new term the next non-blank line above.
        for term in reversed(definition_list):
            if term is not call.parent:
                if term.tag != "dt" or term in self.starts:
                    break
                above = reversed(range(min(term_line, len(lines))))
                term_line = next((index for index in above if lines[index].strip()), term_line)
                self.starts[term] = call.source_line(term_line)
        return at

    def _note_paragraph(self, call: _Call, block: _TracedBlock, created: Element | None) -> None:
        """Record the last line of the new paragraph `created`. If that is None, record where the bare text starts."""
        first_span, last_span = call.span(block.start), call.span(block.stop - 1)
        if created is not None and last_span:
            self.ends[created], self._paragraph_stop = last_span[1], block.stop
        elif created is None and first_span:
            # In a tight list, the text gets no `<p>`. It goes directly into the item, after any text already there.
            sibling = call.parent[-1] if len(call.parent) else None
            if (call.parent, sibling) in self._bare_text:
                _, start = self._bare_text[call.parent, sibling]
            else:
                start = first_span[0]
                self.inner_starts[call.parent].append(start)
            text = call.parent.text if sibling is None else sibling.tail
            self._bare_text[call.parent, sibling] = (text or "", start)

    def _place_wrapped_text(self) -> None:
        """Correct the start of each `<p>` that was wrapped around an item's text afterwards.

        The parser does that when a list began tight (without blank lines between items) and turns out to be loose.
        """
        for (parent, sibling), (text, start) in self._bare_text.items():
            was_moved = not (parent.text if sibling is None else sibling.tail)
            if was_moved:
                for child in parent:
                    if child.tag == "p" and child not in self.ends and (child.text or "").strip() == text.strip():
                        self.starts[child] = start
                        break
        self._bare_text.clear()

    def _note_definitions(self, call: _Call, start: int, stop: int, returned: list[_TracedBlock]) -> None:
        """Record the link, footnote and abbreviation definitions in the input lines from `start` to `stop`.

        `returned` is the text before and after the definitions, which the processor put back.
        """
        for block in returned:
            if block.start <= start:
                start = max(start, block.stop)
            else:
                stop = min(stop, block.start)
        in_definition, in_footnote = False, False
        for at in range(start, min(stop, len(call.input.lines))):
            line, span = call.input.lines[at], call.span(at)
            match = _DEFINITION.search(line)
            if span and match and _MARGIN.fullmatch(line, 0, match.start()):
                star, caret, name = match.groups()
                is_footnote = bool(caret) and not star and name in footnote_texts(self._md)
                # Other definitions inside a footnote are recorded later, when the footnote's text is parsed.
                if is_footnote or not in_footnote:
                    if is_footnote:
                        kind, label = "footnote", name
                        self._footnotes[label] = call.input, at
                    elif star:
                        kind, label = "abbreviation", name
                    else:  # Without the footnotes extension, `[^name]:` defines a link too.
                        kind, label = "link", (caret + name).strip().lower()
                    self.definitions.append(Definition(kind, label, *span))
                    in_definition, in_footnote = True, is_footnote
                    continue
            # Any other non-blank line continues the latest definition.
            if span and in_definition and line.strip("> "):
                self.definitions[-1] = self.definitions[-1]._replace(last=span[1])
