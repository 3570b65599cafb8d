"""Where links, images, references and comments stand in a page's Markdown. Nothing in code is one."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mdsel_ext.model.page import BARE_LINKS, TASKS, Definition, Page
from mdsel_ext.text.html import TAG, attributes_of
from mdsel_ext.text.words import one_line

Span = tuple[int, int]

INLINE = "inline"  # [text](URL)
REFERENCE = "reference"  # [text][label], [text][] or [text]
UNDEFINED = "undefined"  # [text][label] with a label that the page lacks, and that a plugin may know
AUTOMATIC = "automatic"  # <URL>, or a bare URL where an extension makes a link of that
ATTRIBUTE = "attribute"  # a URL in a tag
FOOTNOTE = "footnote"  # [^label]
DEFINITION = "definition"  # the start of a link's or a footnote's
ABBREVIATION = "abbreviation"
COMMENT = "comment"

# What could be a link's label. The parser has put code aside by the time that it looks one up.
LABEL = re.compile(r"\[(?![^\[\]`]*`[^\[\]`]*`)([^\[\]]+)\]")

_LITERAL = r"\\.|(?<!`)(`++).+?(?<!`)\1(?!`)|<!--(?:(?!<!--).)*?-->|<(code|pre|script)\b.*?</\2>"
_MATH = r"\$(?!\s)[^$]+(?<!\s)\$|\\\(.+?\\\)|"
_MAY_BE_LITERAL = re.compile(r"[\\`<$]")
BOX = re.compile(r"\A(?:[>\s]|[-*+:] |\d+[.)] )+\[[ xX]\]")
_RAW_HTML_START = re.compile(r"<(?![^>]*\smarkdown\b)")
_BRACKET = re.compile(r"[\[\]]")
_DESTINATION = re.compile(
    r"""\(\s*(?:<([^<>\n]*)>|((?:[^()\s]|\([^()]*\)| +(?![ "')]))*+))\s*(?:["'][^\n]*?["']\s*)?\)"""
)
_COMMENT = re.compile(r"(?is)<(script|style)\b.*?</\1>|<!--.*?(?:--!?>|\Z)")
_SECOND_BRACKETS = re.compile(r"\s?\[([^\[\]]*)\]")
_DEFINITION = re.compile(r"\[([^\]]*)\]:\s*<?([^\s>]*)")
_TAG = re.compile(rf"(?<!\]\(){TAG}")
_AUTOLINK = re.compile(r"(?i)(?<!\]\()<((?:f|ht)tps?://[^<>\0]*|[^<> !\0]+@[^@<> \0]+)>")
_BARE_LINK = re.compile(
    r"""(?i)(?<![^\s*_~^\[('"\0])(?:(?:ht|f)tps?://|www\.)[^\W_](?:[^\s<\0()\[\]]|\([^\s<\0()]*\)|\[[^\s<\0\[\]]*\])*"""
    r"""(?<![?!.,:;*_~^'"])|(?<![\w/+@.-])[\w+-]+(?:\.[\w+-]+)*@(?:[\w-]+\.)+[a-z]+\b(?![@-])"""
)
_MAY_BE_BARE = re.compile(r"://|www\.|@")
_URL_ATTRIBUTES = ("href", "src", "srcset", "poster", "data")


class Mark(NamedTuple):
    """Its spans are offsets into the text of its run."""

    form: str
    span: Span
    text: Span = (0, 0)  # between its first brackets; for an attribute, the tag's name
    target: Span = (0, 0)  # its URL or its label, as written
    is_image: bool = False
    definition: Definition | None = None


class Run(NamedTuple):
    """Lines that the parser reads as one text. Marks in brackets come in the order in which they close."""

    first: int
    text: str
    marks: Sequence[Mark]


def marked_runs(page: Page, first: int, lines: Sequence[str]) -> Iterator[Run]:
    """Those with marks, among lines that stand for the source's from index `first`."""
    return page.derived(_MarkScanner).runs(first, lines)


def abbreviations_in(page: Page, text: str) -> list[str]:
    pattern = page.derived(_MarkScanner).abbreviations
    return pattern.findall(text) if pattern else []


class _MarkScanner:
    def __init__(self, page: Page) -> None:
        self._definition_at = page.definition_at
        self._defined = {(entry.kind, entry.label): entry for entry in page.definitions}
        labels = sorted((label for kind, label in self._defined if kind == "abbreviation"), key=len, reverse=True)
        self.abbreviations = re.compile(rf"\b(?:{'|'.join(map(re.escape, labels))})\b") if labels else None
        self._literal = re.compile(_MATH + _LITERAL if page.has_math else _LITERAL, re.DOTALL)
        self._not_markdown = {index for index, type in page.line_types.items() if type != "block:table"}
        # Text after a closing tag, on its line, is Markdown again.
        paragraphs = {block.first for block in page.blocks_of("block:paragraph") if block.placed}
        raw_blocks = [
            block
            for block in page.blocks_of("block:html")
            if block.placed and _RAW_HTML_START.match(page.source.lines[block.first]) and block.first not in paragraphs
        ]
        self._raw_html = {index for block in raw_blocks for index in range(block.first, block.last + 1)}
        self._starts = (page.block_starts | page.line_types.keys()) - self._raw_html
        self._starts.update(edge for block in raw_blocks for edge in (block.first, block.last + 1))
        self._starts.update(edge for entry in page.definitions for edge in (entry.first, entry.last + 1))
        self._starts.update(index + 1 for index in self._not_markdown)
        self._in_comments = set(_comment_lines(page, self._not_markdown | self._raw_html))
        self._has_bare_links = BARE_LINKS in page.inline_rules
        items = page.blocks_of("block:item") if TASKS in page.inline_rules else ()
        self._tasks = {item.first for item in items if item.kind}
        self._cached_marks: dict[tuple[int, str], Sequence[Mark]] = {}

    def runs(self, first: int, lines: Sequence[str]) -> Iterator[Run]:
        starts = [index for index, line in enumerate(lines, first) if index == first or self._starts_a_run(index, line)]
        for start, stop in zip(starts, [*starts[1:], first + len(lines)], strict=False):
            text = "" if start in self._not_markdown else "\n".join(lines[start - first : stop - first])
            if "[" in text or "<" in text or (text and (self.abbreviations or self._has_bare_links)):
                if (start, text) not in self._cached_marks:
                    self._cached_marks[start, text] = tuple(self._marks(start, text))
                if marks := self._cached_marks[start, text]:
                    yield Run(start, text, marks)

    def _starts_a_run(self, index: int, line: str) -> bool:
        is_blank = not line.strip() and index not in self._raw_html
        return (is_blank or index in self._starts) and index not in self._in_comments

    def _marks(self, index: int, text: str) -> Iterator[Mark]:
        definition = self._definition_at.get(index)
        if definition and definition.kind == "abbreviation":
            return
        masked = self._literal.sub(_mask, text) if _MAY_BE_LITERAL.search(text) else text
        if index in self._tasks:
            masked = BOX.sub(_mask, masked, count=1)
        if "<!--" in text:
            yield from self._comments(index, text)
        if definition and definition.first == index and (match := _DEFINITION.search(text)):
            yield Mark(DEFINITION, match.span(), match.span(1), match.span(2), definition=definition)
            if definition.kind == "link":
                return
            masked = "\0" * (match.end(1) + 1) + masked[match.end(1) + 1 :]
        is_markdown = index not in self._raw_html
        if "<" in masked:
            for link in _AUTOLINK.finditer(masked) if is_markdown else ():
                yield Mark(AUTOMATIC, link.span(), link.span(1), link.span(1))
            yield from urls_in_tags(text, masked)
            masked = _TAG.sub(_mask, _AUTOLINK.sub(_mask, masked))
        if is_markdown:
            bracketed = list(self._brackets(text, masked)) if "]" in masked else []
            yield from bracketed
            if self._has_bare_links and _MAY_BE_BARE.search(masked):
                yield from _bare_links(masked, bracketed)
            for label in self.abbreviations.findall(re.sub(r"\]\([^()]*\)", "", masked)) if self.abbreviations else ():
                yield Mark(ABBREVIATION, (0, 0), definition=self._defined["abbreviation", label])

    def _comments(self, index: int, text: str) -> Iterator[Mark]:
        in_tags = (literal.span() for literal in self._literal.finditer(text) if literal[0].startswith("<"))
        for span in [(0, len(text))] if index in self._raw_html else in_tags:
            for match in _COMMENT.finditer(text, *span):
                if match[0].startswith("<!--"):
                    yield Mark(COMMENT, match.span())

    def _brackets(self, text: str, masked: str) -> Iterator[Mark]:
        opened: list[int] = []
        link_end = 0
        label_end = 0  # The second brackets of a reference, even of one that failed, are not the first of another.
        for bracket in _BRACKET.finditer(masked):
            at = bracket.start()
            if at >= link_end and bracket[0] == "[":
                opened.append(at)
            if at < link_end or bracket[0] == "[" or not opened:
                continue
            opening = opened.pop()
            inside, written = (opening + 1, at), text[opening + 1 : at]
            is_image = masked[opening - 1 : opening] == "!"
            start = opening - 1 if is_image else opening
            if written.startswith("^") and (footnote := self._defined.get(("footnote", written[1:]))):
                yield Mark(FOOTNOTE, (opening, at + 1), inside, inside, definition=footnote)
                continue
            if inline := _DESTINATION.match(masked, at + 1):
                link_end = inline.end()
                yield Mark(INLINE, (start, link_end), inside, inline.span(inline.lastindex or 0), is_image)
                continue
            if at >= label_end and (label := _SECOND_BRACKETS.match(masked, at + 1)):
                label_end = label.end()
                link = self._link_definition(text[slice(*label.span(1))] or written)
                form = REFERENCE if link else UNDEFINED
                yield Mark(form, (start, label.end()), inside, label.span(1), is_image, link)
                if link:
                    link_end = label.end()
                    continue
            if link := self._link_definition(written):
                yield Mark(REFERENCE, (start, at + 1), inside, (at + 1, at + 1), is_image, link)

    def _link_definition(self, label: str) -> Definition | None:
        if len(label) >= 1000 or ("`" in label and not LABEL.match(f"[{label}]")):
            return None
        # In a quote, a label that is wrapped has the next line's margin in it.
        unquoted = re.sub(r"\n[> \t]*", " ", label) if "\n" in label else label
        return self._defined.get(("link", one_line(unquoted).lower()))


def _comment_lines(page: Page, accounted_for: set[int]) -> Iterator[int]:
    """The later lines of each comment that is no block, as text follows it on its last line."""
    opening = None
    for index, line in enumerate(page.source.lines):
        if "-->" in line:
            yield from range(opening + 1, index + 1) if opening is not None else ()
            opening = None
        elif opening is None and line.startswith("<!--") and index not in accounted_for:
            opening = index


def _bare_links(masked: str, bracketed: list[Mark]) -> Iterator[Mark]:
    characters = list(masked)
    for start, end in (mark.span for mark in bracketed if mark.form != UNDEFINED):
        characters[start:end] = "\0" * (end - start)
    for link in _BARE_LINK.finditer("".join(characters)):
        yield Mark(AUTOMATIC, link.span(), link.span(), link.span())


def urls_in_tags(text: str, masked: str) -> Iterator[Mark]:
    """`masked` is the text with what is to be passed over blanked out."""
    for tag in _TAG.finditer(masked):
        original = _TAG.match(text, *tag.span())
        for name, value, offset in attributes_of(original) if original else ():
            if (name := name.lower()) in _URL_ATTRIBUTES:
                is_image = tag["name"].lower() == "img" or name in ("srcset", "poster")
                for url in re.finditer(r"(?:^|,\s*)([^\s,]+)" if name == "srcset" else r"(?s)(.+)", value):
                    target = offset + url.start(1), offset + url.end(1)
                    yield Mark(ATTRIBUTE, tag.span(), tag.span("name"), target, is_image)


def unescaped(destination: str) -> str:
    return re.sub(r"\\([^\w\s]|_)", r"\1", destination) if "\\" in destination else destination


def _mask(match: re.Match[str]) -> str:
    return "\0" * len(match[0])
