"""Taking Markdown out of its page: its links are rewritten, and the definitions that it uses come along."""

from __future__ import annotations

import html
import re
from collections.abc import Callable, Iterator

from mdsel_ext.model.block import Block
from mdsel_ext.model.page import Definition, Page
from mdsel_ext.text.html import TAG, attributes_of
from mdsel_ext.text.margins import strip_columns
from mdsel_ext.text.urls import Relocate, percent_encode
from mdsel_ext.text.words import one_line

Edit = tuple[int, int, str]

_LITERAL = r"\\.|(?<!`)(`++).+?(?<!`)\1(?!`)|<!--(?:(?!<!--).)*?-->|<(code|pre|script)\b.*?</\2>"
_MATH = r"\$(?!\s)[^$]+(?<!\s)\$|\\\(.+?\\\)|"
_DESTINATION = re.compile(
    r"""\(\s*(?:<([^<>\n]*)>|((?:[^()\s]|\([^()]*\)| +(?![ "')]))*+))\s*(?:["'][^\n]*?["']\s*)?\)"""
)
_COMMENT = re.compile(r"(?is)<(script|style)\b.*?</\1>|<!--.*?(?:--!?>|\Z)")
_SCHEME = re.compile(r"[A-Za-z][\w+.-]*://|mailto:")
_OPENING = r"\[[^\[\]]*\] ?:"
_LABEL = re.compile(r"\s?\[([^\[\]]*)\]")
_DEFINITION = re.compile(r"\[[^\]]*(\]):\s*<?([^\s>]*)")
_TAG = re.compile(rf"(?<!\]\(){TAG}")
_URL_ATTRIBUTES = ("href", "src", "srcset", "poster", "data")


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
        self._defined = {(found.kind, found.label): found for found in page.definitions}
        labels = sorted((found.label for found in self._defined.values() if found.kind == "abbreviation"), key=len)
        self._abbreviations = re.compile(rf"\b(?:{'|'.join(map(re.escape, labels[::-1]))})\b") if labels else None
        # The definitions in use, by how the rewritten text refers to them.
        self._uses: dict[str, Definition] = {}
        self._literal = re.compile(_MATH + _LITERAL if page.has_math else _LITERAL, re.DOTALL)
        self._inside: set[Definition] = set()  # those among the lines that were rewritten
        self._texts: dict[Definition, str] = {}
        self._not_markdown = {index for index, type in page.line_types.items() if type != "block:table"}
        self._raw_html = {
            index
            for block in page.blocks_of("block:html")
            if block.placed and re.match(r"<(?![^>]*\smarkdown\b)", page.source.lines[block.first])
            for index in range(block.first, block.last + 1)
        }

    def rewrite(self, first: int, lines: list[str]) -> list[str]:
        """Rewrite lines that stand for the source's from index `first`. There are as many afterwards."""
        self._inside.update(filter(None, map(self._page.definition_at.get, range(first, first + len(lines)))))
        return self._rewrite(first, lines)

    def portable_lines(self, block: Block, keep_footnotes: bool = False) -> list[str]:
        """The block's lines, rewritten. Those of the definitions that it does not use are blank."""
        page = self._page
        lines = self.rewrite(block.first, page.lines_of(block))
        own = block.footnote_start()
        held = {
            index: found
            for index in range(block.first, block.last + 1)
            if (found := page.definition_at.get(index))
            and found.first != own
            and not (keep_footnotes and found.kind == "footnote")
        }
        rest = "\n".join(line for index, line in enumerate(lines, block.first) if index not in held)
        used = self._used(rest)
        for index, found in held.items():
            if found not in used:
                self._inside.discard(found)
                lines[index - block.first] = _margin_of(lines[index - block.first]) if index == found.first else ""
        return lines

    def _rewrite(self, first: int, lines: list[str]) -> list[str]:
        page, rewritten, start = self._page, list[str](), 0

        def kind(index: int) -> object:
            return index in self._not_markdown, index in self._raw_html, page.definition_at.get(index)

        for end in range(1, len(lines) + 1):
            index = first + end
            goes_on = index in self._raw_html or (
                end < len(lines) and lines[end].strip() and index not in page.block_starts
            )
            if end == len(lines) or not goes_on or kind(index) != kind(index - 1):
                run = self._rewrite_run(first + start, "\n".join(lines[start:end])).split("\n")
                rewritten += [*run, *[""] * (end - start - len(run))]
                start = end
        return rewritten

    def needed(self, text: str) -> list[str]:
        """The definitions that some rewritten text uses, directly or through footnotes, and does not hold."""
        needed = self._used(text)
        openings = set(re.findall(_OPENING, text))
        held = {
            found
            for found in self._inside & needed.keys()
            if openings.issuperset(re.findall(_OPENING, needed[found])[:1])
        }
        return [needed[found] for found in sorted(needed.keys() - held, key=lambda definition: definition.first)]

    def _used(self, text: str) -> dict[Definition, str]:
        used: dict[Definition, str] = {}
        searched = [text]
        for part in searched:
            marks = re.findall(r"\[[^\[\]]*\]", part) + self._abbreviations_in(part)
            for definition in filter(None, map(self._uses.get, marks)):
                if definition not in used:
                    used[definition] = self._definition(definition)
                    if definition.kind == "footnote":
                        searched.append(used[definition])
        return used

    def _abbreviations_in(self, text: str) -> list[str]:
        return self._abbreviations.findall(text) if self._abbreviations else []

    def with_definitions(self, text: str) -> str:
        return "\n\n".join([text, *self.needed(text)])

    def _definition(self, definition: Definition) -> str:
        if definition not in self._texts:
            lines = self._page.source.lines[definition.first : definition.last + 1]
            width = len(re.split(r"\*?\[", lines[0], maxsplit=1)[0].expandtabs(self._page.tab))
            rest = [strip_columns(line, width, self._page.tab, "> \t") for line in lines[1:]]
            top = lines[0][lines[0].find("*[" if definition.kind == "abbreviation" else "[") :]
            self._texts[definition] = "\n".join(self._rewrite(definition.first, [top, *rest]))
        return self._texts[definition]

    def _rewrite_run(self, index: int, text: str) -> str:
        if index in self._not_markdown:
            return text
        edits: list[Edit] = []
        masked = self._literal.sub(lambda found: "\0" * len(found[0]), text)
        if self._comment is not None and "<!--" in text:
            edits += self._comment_edits(index, text, self._comment)
        definition = self._page.definition_at.get(index)
        if definition and definition.kind == "abbreviation":
            return text
        if definition and definition.first == index and (found := _DEFINITION.search(text)):
            edits.append((found.start(1), found.start(1), self._suffix(definition)))
            if definition.kind == "link":
                return _apply(text, [*edits, (*found.span(2), self._relocate(found[2], False))])
            masked = "\0" * found.end(1) + masked[found.end(1) :]
        if "<" in masked:
            edits += _tag_edits(text, masked, self._relocate)
            masked = _TAG.sub(lambda found: "\0" * len(found[0]), masked)
        if index not in self._raw_html:
            if "]" in masked:
                edits += self._brackets(index, text, masked)
            for label in self._abbreviations_in(re.sub(r"\]\([^()]*\)", "", masked)):
                self._uses[label] = self._defined["abbreviation", label]
        return _apply(text, edits)

    def _comment_edits(self, index: int, text: str, replacement: str) -> Iterator[Edit]:
        for literal in re.finditer(r"(?s).+", text) if index in self._raw_html else self._literal.finditer(text):
            if literal[0].startswith("<") or index in self._raw_html:
                for found in _COMMENT.finditer(text, *literal.span()):
                    if found[0].startswith("<!--"):
                        yield *found.span(), replacement

    def _brackets(self, index: int, text: str, masked: str) -> Iterator[Edit]:
        opened: list[int] = []
        done = 0
        for bracket in re.finditer(r"[\[\]]", masked):
            at = bracket.start()
            if at >= done and bracket[0] == "[":
                opened.append(at)
            if at < done or bracket[0] == "[" or not opened:
                continue
            opening = opened.pop()
            inside = text[opening + 1 : at]
            is_image = text[opening - 1 : opening] == "!"
            if inside.startswith("^") and (footnote := self._defined.get(("footnote", inside[1:]))):
                yield self._use(footnote, inside, at)
            elif inline := _DESTINATION.match(masked, at + 1):
                start, end = inline.span(inline.lastindex or 0)
                old, done = re.sub(r"\\([^\w\s]|_)", r"\1", text[start:end]), inline.end()
                built = None if is_image or _SCHEME.match(old) else self._destination(index, inside, None)
                new = self._relocate(old, False) if built is None else self._built_link(built)
                if new != old:
                    yield start, end, new
            elif (label := _LABEL.match(masked, at + 1)) and (
                link := self._link(text[slice(*label.span(1))] or inside)
            ):
                done = label.end()
                written = text[slice(*label.span(1))]
                yield self._use(link, written, done - 1) if written else self._use_text(link, inside, at + 1, done)
            elif (
                label
                and (built := self._destination(index, inside, text[slice(*label.span(1))])) is not None
                and (built or not self._link(inside))
            ):
                done = label.end()
                if built:
                    yield at + 1, done, f"({self._built_link(built)})"
                elif label.start(1) == at + 2:
                    yield from [(opening, opening + 1, ""), (at, done, "")]
            elif link := self._link(inside):
                yield self._use_text(link, inside, at + 1, at + 1)

    def _built_link(self, href: str) -> str:
        return percent_encode(self._relocate(href, True), r"[\s()<>]")

    def _link(self, label: str) -> Definition | None:
        return self._defined.get(("link", one_line(label).lower())) if len(label) < 1000 else None

    def _use(self, definition: Definition, written: str, end: int) -> Edit:
        suffix = self._suffix(definition)
        self._uses[f"[{written}{suffix}]"] = definition
        return end, end, suffix

    def _use_text(self, definition: Definition, text: str, start: int, end: int) -> Edit:
        """`[text]` and `[text][]` have no label of their own, so they get one if it must change."""
        suffix = self._suffix(definition)
        label = f"[{definition.label}{suffix}]" if suffix else f"[{text}]"
        self._uses[label] = definition
        if not suffix:
            return start, start, ""
        # A space may stand before the empty brackets.
        return max(start, end - len("[]")), end, label


class Labels:
    """Gives out label suffixes, so that the definitions of many pages can share one document."""

    def __init__(self, is_taken: Callable[[str], bool] = lambda _: False) -> None:
        self._is_taken = is_taken
        self._suffixes: dict[tuple[str, str], str] = {}
        self._given: set[str] = set()
        self._counts: dict[str, int] = {}

    def suffix(self, namespace: str, definition: Definition) -> str:
        label = f"^{definition.label}" if definition.kind == "footnote" else definition.label
        if (namespace, label) not in self._suffixes:
            count = self._counts.get(label, 1)
            suffix = f"-{count}" if count > 1 else ""
            while label + suffix in self._given or self._is_taken(label + suffix):
                count += 1
                suffix = f"-{count}"
            self._counts[label], self._suffixes[namespace, label] = count, suffix
            self._given.add(label + suffix)
        return self._suffixes[namespace, label]


def close_gaps(written: list[str], lines: list[str]) -> str:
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
    return _apply(markup, list(_tag_edits(markup, markup, lambda link, _: relocate(link, False))))


def _tag_edits(text: str, masked: str, relocate: Relocate) -> Iterator[Edit]:
    for tag in _TAG.finditer(masked):
        written = _TAG.match(text, *tag.span())
        for name, value, offset in attributes_of(written) if written else ():
            if name.lower() in _URL_ATTRIBUTES:
                for url in re.finditer(r"(?:^|,\s*)([^\s,]+)" if name.lower() == "srcset" else r"(?s)(.+)", value):
                    old = html.unescape(url[1])
                    if (new := relocate(old, True)) != old:
                        yield offset + url.start(1), offset + url.end(1), html.escape(new)


def _margin_of(definition_line: str) -> str:
    """What stands left of a definition: a list's marker or a quote's must stay."""
    return re.split(r"\*?\[", definition_line, maxsplit=1)[0].rstrip()


def _apply(text: str, edits: list[Edit]) -> str:
    parts, done = list[str](), 0
    for start, end, new in sorted(edits):
        if start >= done:
            parts += text[done:start], new
            done = end
    return "".join([*parts, text[done:]])
