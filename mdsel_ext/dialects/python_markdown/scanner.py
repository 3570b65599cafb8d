"""Finding where a page's links, images, references and comments are written, by the rules of Python-Markdown.

The scanner works on "masked" text, a copy in which code and other literal text is replaced by NUL characters. The copy
has the same length, so offsets in it are valid in the original. `dialects/marks.py` explains runs and marks.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from mdsel_ext.dialects.marks import (
    ABBREVIATION,
    AUTOMATIC,
    CHECKBOX,
    DEFINITION,
    FOOTNOTE,
    INLINE,
    REFERENCE,
    UNDEFINED,
    Mark,
    Run,
    attribute_marks,
    comment_marks,
)
from mdsel_ext.dialects.python_markdown.destinations import Destinations
from mdsel_ext.model.page import BARE_LINKS, TASKS, Definition, Page
from mdsel_ext.text.html import HTML_TAG
from mdsel_ext.text.words import one_line

# Brackets that could hold a link's label. The parser replaces code spans before it looks up a label, so a label that
# contains one never matches.
LABEL = re.compile(r"\[(?![^\[\]`]*`[^\[\]`]*`)([^\[\]]+)\]")

# Markdown that is not scanned for links: escapes, code spans and comments.
# Each alternative starts with a fixed character, which lets the search skip quickly over plain text.
_LITERAL = r"\\.|`(?<!``)(`*+).+?`(?<!``)\1(?!`)|<!--(?:(?!<!--).)*?-->"
# Inline maths. This ends in `|` because it is prepended to _LITERAL.
_MATH = r"\$(?!\s)[^$]+(?<!\s)\$|\\\(.+?\\\)|"
_MAY_BE_LITERAL = re.compile(r"[\\`<$]")
# A tag without the `markdown` attribute, so that its content is not parsed as Markdown.
_RAW_HTML_START = re.compile(r"<(?![^>]*\smarkdown\b)")
_BRACKET = re.compile(r"[\[\]]")
# The `[label]` of `[text][label]`.
_SECOND_BRACKETS = re.compile(r"\s?\[([^\[\]]*)\]")
# `[label]: URL`, with the label as group 1 and the URL as group 2.
_DEFINITION = re.compile(r"\[([^\]]*)\]:\s*<?([^\s>]*)")
# The lookbehind in these two patterns skips the `<URL>` of `[text](<URL>)`.
_TAG = re.compile(rf"(?<!\]\(){HTML_TAG}")
_AUTOLINK = re.compile(r"(?i)(?<!\]\()<((?:f|ht)tps?://[^<>\0]*|[^<> !\0]+@[^@<> \0]+)>")
# A plain URL without its trailing punctuation, or an email address, as pymdownx.magiclink links them.
_BARE_LINK = re.compile(
    r"""(?i)(?<![^\s*_~^\[('"\0])(?:(?:ht|f)tps?://|www\.)[^\W_](?:[^\s<\0()\[\]]|\([^\s<\0()]*\)|\[[^\s<\0\[\]]*\])*"""
    r"""(?<![?!.,:;*_~^'"])|(?<![\w/+@.-])[\w+-]+(?:\.[\w+-]+)*@(?:[\w-]+\.)+[a-z]+\b(?![@-])"""
)


class PatternScanner:
    """The scanner for one page. It knows which lines are code or raw HTML, and caches the marks of each run."""

    def __init__(self, page: Page) -> None:
        self._definition_at = page.definition_at
        self._defined = {(definition.kind, definition.label): definition for definition in page.definitions}
        labels = sorted((label for kind, label in self._defined if kind == "abbreviation"), key=len, reverse=True)
        self.abbreviations = re.compile(rf"\b(?:{'|'.join(map(re.escape, labels))})\b") if labels else None
        self._literal = re.compile(_MATH + _LITERAL if page.has_math else _LITERAL, re.DOTALL)
        # The sets below hold indexes into `page.source.lines`.
        self._code_or_math = {index for index, type in page.verbatim_line_types.items() if type != "block:table"}
        # Text that follows a closing tag on the same line is Markdown again, so such a block is not wholly raw.
        paragraphs = {block.first for block in page.blocks_of("block:paragraph") if block.placed}
        raw_blocks = [
            block
            for block in page.blocks_of("block:html")
            if block.placed and _RAW_HTML_START.match(page.source.lines[block.first]) and block.first not in paragraphs
        ]
        self._raw_html = {index for block in raw_blocks for index in range(block.first, block.last + 1)}
        # A new run starts on each of these lines, and on blank lines.
        self._run_starts = (page.block_starts | page.verbatim_line_types.keys()) - self._raw_html
        self._run_starts.update(edge for block in raw_blocks for edge in (block.first, block.last + 1))
        self._run_starts.update(edge for defined in page.definitions for edge in (defined.first, defined.last + 1))
        self._run_starts.update(index + 1 for index in self._code_or_math)
        self._in_comments = set(_comment_lines(page, self._code_or_math | self._raw_html))
        self._has_bare_links = BARE_LINKS in page.inline_rules
        items = page.blocks_of("block:item") if TASKS in page.inline_rules else ()
        self._task_starts = {item.first for item in items if item.kind}  # Only an item with a checkbox has a kind.
        self._cached_runs: dict[tuple[int, str], Run] = {}

    def runs(self, first: int, lines: Sequence[str], containing: str) -> Iterator[Run]:
        """Yield the runs that have marks. See `marked_runs`."""
        run_starts, raw_html, in_comments = self._run_starts, self._raw_html, self._in_comments
        starts = [
            index
            for index, line in enumerate(lines, first)
            if index == first
            or ((index in run_starts or (not line.strip() and index not in raw_html)) and index not in in_comments)
        ]
        for start, stop in pairwise([*starts, first + len(lines)]):
            if start in self._code_or_math:
                continue
            text = "\n".join(lines[start - first : stop - first])
            if containing in text and ("[" in text or "<" in text or (text and self._may_have_bare_marks(text))):
                if (run := self._cached_runs.get((start, text))) is None:
                    run = self._cached_runs[start, text] = Run(start, text, tuple(self._marks(start, text)))
                if run.marks:
                    yield run

    def abbreviations_in(self, text: str) -> list[str]:
        return self.abbreviations.findall(text) if self.abbreviations else []

    def _may_have_bare_marks(self, text: str) -> bool:
        """Return whether a text without brackets or tags may have an abbreviation or a bare link."""
        return bool(self.abbreviations) or (self._has_bare_links and _may_have_bare_links(text))

    def _marks(self, index: int, text: str) -> Iterator[Mark]:
        """Yield the marks in the run that starts at source line `index` and has this text."""
        definition = self._definition_at.get(index)
        if definition and definition.kind == "abbreviation":
            return
        is_markdown = index not in self._raw_html
        masked = self._literal.sub(_mask, text) if is_markdown and _MAY_BE_LITERAL.search(text) else text
        if index in self._task_starts:
            masked = CHECKBOX.sub(_mask, masked, count=1)
        if "<!--" in text:
            yield from self._comments(index, text)
        if definition and definition.first == index and (match := _DEFINITION.search(text)):
            yield Mark(DEFINITION, match.span(), match.span(1), match.span(2), definition=definition)
            if definition.kind == "link":
                return
            label_end = match.end(1) + 1  # A footnote's text is scanned, but its `[^label]` is not a reference.
            masked = "\0" * label_end + masked[label_end:]
        if "<" in masked:
            for link in _AUTOLINK.finditer(masked) if is_markdown else ():
                yield Mark(AUTOMATIC, link.span(), link.span(1), link.span(1))
            yield from attribute_marks(text, masked)
            masked = _TAG.sub(_mask, _AUTOLINK.sub(_mask, masked))
        if is_markdown:
            bracketed = list(self._brackets(text, masked)) if "]" in masked else []
            yield from bracketed
            if self._has_bare_links and _may_have_bare_links(masked):
                yield from _bare_links(masked, bracketed)
            if self.abbreviations:
                without_urls = re.sub(r"\]\([^()]*\)", "", masked)
                for label in self.abbreviations.findall(without_urls):
                    yield Mark(ABBREVIATION, (0, 0), definition=self._defined["abbreviation", label])

    def _comments(self, index: int, text: str) -> Iterator[Mark]:
        """Yield a mark for each HTML comment in a run, except inside code spans, scripts and styles."""
        # In Markdown, a comment is a literal that starts with `<`. In raw HTML, it can be anywhere.
        html_literals = (literal.span() for literal in self._literal.finditer(text) if literal[0].startswith("<"))
        for span in [(0, len(text))] if index in self._raw_html else html_literals:
            yield from comment_marks(text, *span)

    def _brackets(self, text: str, masked: str) -> Iterator[Mark]:
        """Yield the marks that use square brackets: links, images, references and footnote references."""
        destinations = Destinations(masked)
        opened: list[int] = []  # The offsets of the `[` that are still open.
        link_end = 0  # Brackets before this offset belong to a link that was already yielded.
        label_end = 0  # A reference's second brackets cannot start another `[text][label]`, even if it is undefined.
        for bracket in _BRACKET.finditer(masked):
            offset, after = bracket.span()
            if offset < link_end:
                continue
            if bracket[0] == "[":
                opened.append(offset)
                continue
            if not opened:
                continue
            opening = opened.pop()
            inside, content = (opening + 1, offset), text[opening + 1 : offset]
            is_image = masked[opening - 1 : opening] == "!"
            start = opening - 1 if is_image else opening
            if content.startswith("^") and (footnote := self._defined.get(("footnote", content[1:]))):
                yield Mark(FOOTNOTE, (opening, after), inside, inside, definition=footnote)
                continue
            if destination := destinations.at(after):  # [text](URL)
                url, link_end = destination
                yield Mark(INLINE, (start, link_end), inside, url, is_image)
                continue
            if offset >= label_end and (label := _SECOND_BRACKETS.match(masked, after)):  # [text][label] or [text][]
                label_end = label.end()
                definition = self._link_definition(text[slice(*label.span(1))] or content)
                form = REFERENCE if definition else UNDEFINED
                yield Mark(form, (start, label_end), inside, label.span(1), is_image, definition)
                if definition:
                    link_end = label_end
                    continue
            if definition := self._link_definition(content):  # [text]
                yield Mark(REFERENCE, (start, after), inside, (after, after), is_image, definition)

    def _link_definition(self, label: str) -> Definition | None:
        """Return the page's link definition for a label, ignoring case and line wrapping, or None.

        A very long label never matches, and neither does one that contains a code span.
        """
        if len(label) >= 1000 or ("`" in label and not LABEL.match(f"[{label}]")):
            return None
        # In a blockquote, a label that wraps onto the next line contains that line's margin.
        unquoted = re.sub(r"\n[> \t]*", " ", label) if "\n" in label else label
        return self._defined.get(("link", one_line(unquoted).lower()))


def _comment_lines(page: Page, ignored_lines: set[int]) -> Iterator[int]:
    """Yield the indexes of the lines that continue a multi-line comment which is not a block of its own.

    That happens when text follows the comment on its last line. Comments that open on a line in `ignored_lines`
    are ignored.
    """
    opening = None
    for index, line in enumerate(page.source.lines):
        if "-->" in line:
            if opening is not None:
                yield from range(opening + 1, index + 1)
            opening = None
        elif opening is None and line.startswith("<!--") and index not in ignored_lines:
            opening = index


def _may_have_bare_links(text: str) -> bool:
    return "://" in text or "www." in text or "@" in text


def _bare_links(masked: str, bracketed: list[Mark]) -> Iterator[Mark]:
    """Yield a mark for each plain URL or email address that is not already inside a bracketed link."""
    characters = list(masked)
    for start, end in (mark.span for mark in bracketed if mark.form != UNDEFINED):
        characters[start:end] = "\0" * (end - start)
    for link in _BARE_LINK.finditer("".join(characters)):
        yield Mark(AUTOMATIC, link.span(), link.span(), link.span())


def _mask(match: re.Match[str]) -> str:
    return "\0" * len(match[0])
